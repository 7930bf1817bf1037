"""Signals and a rival job, just before each file call in turn."""

import contextlib
import itertools
import signal
import subprocess
from functools import partial

from harness import JOIN, Fault, ProgramTest
from outputs import NEW_FILE, NEW_PARTS, OUTPUTS, OVER_FILE, OVER_PARTS

OUTPUT_CALLS = "create write close link rename mkdir remove"
COMMAND = f"{JOIN} --batch-size 300 --threads 2"


def setUpModule():
    # A shell starts background jobs with SIGINT ignored, and the program would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)


class Interruptions(ProgramTest):
    def setUp(self):
        super().setUp()
        self.joined = self.write_orders(50, 7)

    def signal_at_each_call(self, number, output):
        fault = Fault(OUTPUT_CALLS, signal=number)
        for result, call in self.at_each_call(
            f"{COMMAND} {output.flags}", fault, partial(self.reset, "result", output.old)
        ):
            self.assertIn(result.status, (-number, 128 + number, 0), result.messages)
            whole = output.is_whole(self, self.joined)
            self.assertTrue(whole or (result.status != 0 and output.is_old(self)), (call, self.files("result")))

            again = "--overwrite" if whole and not output.old else ""
            self.assert_status(self.saltjoin(f"{COMMAND} {output.flags} {again}"), 0)
            self.assertTrue(output.is_whole(self, self.joined), call)
            self.assertEqual(self.names("result"), [output.name], call)

    def test_kill_leaves_the_old_output_or_the_whole_new_one(self):
        for output in OUTPUTS:
            with self.subTest(output.flags):
                self.signal_at_each_call(signal.SIGKILL, output)

    def test_interrupt_and_terminate_do_too(self):
        for number, output in itertools.product((signal.SIGINT, signal.SIGTERM), (OVER_FILE, OVER_PARTS)):
            with self.subTest(output.flags, signal=number):
                self.signal_at_each_call(number, output)

    def race_at_each_call(self, output):
        """Yields the results of a paused job and of a rival that ran meanwhile, and whose rows the output holds."""
        self.write({"rival.csv": self.read("products.csv").replace(b"item", b"rival")})
        for at in itertools.count(1):
            self.reset("result", output.old)
            first, paused = self.start_and_pause(f"{COMMAND} {output.flags}", Fault(OUTPUT_CALLS, at=at))
            if not paused:
                self.assert_status(self.finish(first), 0)
                self.assertGreater(at, 1)
                return
            rival = self.start(f"{COMMAND.replace('products', 'rival')} {output.flags}")
            with contextlib.suppress(subprocess.TimeoutExpired):  # It may wait for the first job instead.
                rival.wait(2)
            results = (self.resume(first), self.finish(rival))
            whole = [output.is_whole(self, rows) for rows in (self.joined, self.joined.replace(b"item", b"rival"))]
            self.assertIn(True, whole, (at, results))
            self.assertEqual(self.names("result"), [output.name], at)
            yield results, whole.index(True)

    def test_of_two_jobs_one_wins_and_the_other_is_refused(self):
        for output in (NEW_FILE, NEW_PARTS):
            with self.subTest(output.flags):
                for results, winner in self.race_at_each_call(output):
                    self.assert_status(results[winner], 0)
                    self.assert_status(results[1 - winner], 2, "result/out")

    def test_two_jobs_that_overwrite_never_mix_their_rows(self):
        for output in (OVER_FILE, OVER_PARTS):
            with self.subTest(output.flags):
                for results, winner in self.race_at_each_call(output):
                    self.assert_status(results[winner], 0)
                    self.assertIn(results[1 - winner].status, (0, 2), results)
