"""Which device `--device auto` takes, given the rates in a card's verdict."""

import os

from ptx_harness import JOIN, TOTAL, PtxTest

GB = 10**9


class Choice(PtxTest):
    def setUp(self):
        super().setUp()
        self.generate(100_000, 10)

    def planned(self, command, order_bytes):
        os.truncate(self.root / "orders.tsv", order_bytes)  # A plan reads only an input's start.
        result = self.saltjoin(f"{command} --threads 1 --explain")
        self.assertEqual((result.status, result.counts.get("contexts", 0)), (0, 0), result.messages)
        return result.out.split()[1].decode()

    def test_a_small_job_starts_neither_the_test_nor_cuda(self):
        self.verdict_path.unlink()
        result = self.saltjoin(JOIN)
        self.assertEqual((result.status, result.report["device"], result.processes), (0, "cpu", []))
        self.assertEqual(list(self.verdict_path.parent.iterdir()), [])

    def test_the_card_is_taken_once_its_gain_pays_for_its_start(self):
        self.set_rates(cpu=100, gpu=500, start_seconds=8)
        self.assertEqual([self.planned(JOIN, size) for size in (GB // 2, 2 * GB)], ["cpu", "gpu"])

    def test_a_slow_card_or_a_slow_bus_loses_at_any_size(self):
        for rates in ({"gpu": 90}, {"gpu": 5000, "pcie": 90}):
            with self.subTest(rates):
                self.set_rates(cpu=100, **rates)
                self.assertEqual(self.planned(JOIN, 100 * GB), "cpu")

    def test_joins_and_totals_each_have_their_rates(self):
        self.set_rates(cpu=100, gpu=500)
        self.edit_verdict({"gpu total MB/s a thread": 50})
        self.assertEqual([self.planned(command, GB) for command in (JOIN, TOTAL)], ["gpu", "cpu"])

    def test_what_a_job_does_with_its_rows_counts_too(self):
        self.set_rates(cpu=100, gpu=500, start_seconds=1)
        for command, device in {
            f"{TOTAL} --order key": "gpu",
            f"{JOIN} --order key": "gpu",
            f"{JOIN} --strategy repartition": "gpu",
            f"{JOIN} --distinct-on b.2": "gpu",
            f"{JOIN} --duplicates b=first": "gpu",
            f"{JOIN} --limit 10": "cpu",
            f"{JOIN} --order-by b.2 --limit 10": "gpu",
            f"{TOTAL} --limit 10": "gpu",
        }.items():
            with self.subTest(command):
                self.assertEqual(self.planned(command, GB), device)

    def test_a_job_runs_on_a_card_that_wins(self):
        self.generate(1000, 10)
        self.let_the_card_win()
        result = self.saltjoin(JOIN)
        self.assertEqual((result.report["device"], len(result.processes)), ("gpu", 1))
        self.assertEqual(result.out, self.saltjoin(f"{JOIN} --device cpu").out)

    def test_a_card_that_others_have_filled_is_left_to_them(self):
        self.generate(1000, 10)
        self.let_the_card_win()
        result = self.saltjoin(JOIN, cards="crowded")
        self.assertEqual((result.status, result.report["device"]), (0, "cpu"))
        self.assertRegex(result.messages, "others have left only .* of the GPU's 16G; the job runs on the CPU")
        self.on_gpu(JOIN, cards="crowded")
