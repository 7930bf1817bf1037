import unittest

from saltjoin_spark.executor import assigned_cards


class AssignedCards(unittest.TestCase):
    def test_are_sparks_own_if_the_executor_sees_all(self):
        self.assertEqual(assigned_cards(["2", "0"], None), "2,0")

    def test_are_positions_among_those_that_the_executor_sees(self):
        self.assertEqual(assigned_cards(["1"], "4,6"), "6")
        self.assertEqual(assigned_cards(["1", "0"], "GPU-a,GPU-b"), "GPU-b,GPU-a")

    def test_keep_their_names(self):
        self.assertEqual(assigned_cards(["GPU-b"], "GPU-a,GPU-b"), "GPU-b")

    def test_are_none_beyond_that_list_or_without_an_assignment(self):
        self.assertEqual(assigned_cards(["2"], "4,6"), "")
        self.assertEqual(assigned_cards(["0"], ""), "")
        self.assertEqual(assigned_cards([], "4,6"), "")
