"""Several cards, cards that do not start, and errors of the CUDA runtime."""

import os

from ptx_harness import JOIN, TOTAL, PtxTest

BROKEN_CARDS = ("busy", "full", "old")


class Cards(PtxTest):
    def setUp(self):
        super().setUp()
        self.generate(40, 10)

    def test_a_job_starts_only_the_card_that_it_uses(self):
        self.assertEqual(self.on_gpu(JOIN, cards="ready,ready,busy,ready").counts["contexts"], 1)

    def test_a_small_job_starts_none_unless_it_is_told_to(self):
        result = self.saltjoin(JOIN)
        self.assertEqual((result.status, result.report["device"], result.counts), (0, "cpu", {}))

    def test_auto_plans_the_gpu_for_large_inputs_unless_the_host_would_sort_them(self):
        self.generate(100_000, 10)
        os.truncate(self.root / "orders.tsv", 1 << 30)  # A plan reads only an input's start.
        for command, device in {
            JOIN: "gpu",
            f"{TOTAL} --order key": "gpu",
            f"{JOIN} --order key": "gpu",
            f"{JOIN} --strategy repartition": "gpu",
            f"{JOIN} --distinct-on b.2": "cpu",
            f"{JOIN} --duplicates b=first": "cpu",
        }.items():
            with self.subTest(command):
                result = self.saltjoin(f"{command} --threads 1 --explain")
                self.assertRegex(result.out.decode(), f"^device {device} ", result.messages)
                self.assertEqual(result.counts.get("contexts", 0), 0)

    def test_info_lists_a_card_that_does_not_start(self):
        lines = self.saltjoin("info", cards="busy,ready").out.decode().splitlines()
        self.assertRegex(lines[1], "^GPU 0: .* 16G of memory, 0 bytes free$")
        self.assertRegex(lines[2], "^GPU 1: .* 16G of memory, 16G free$")

    def test_a_card_without_memory_pools_serves(self):
        self.on_gpu(JOIN, cards="without-pools")

    def test_a_card_that_does_not_start_fails_a_job_that_asks_for_it(self):
        for cards, cause in zip(
            (*BROKEN_CARDS, ""), ("busy", "out of memory", "no code", "no NVIDIA GPU"), strict=True
        ):
            with self.subTest(cards):
                result = self.saltjoin(f"{JOIN} --device gpu", cards=cards)
                self.assertEqual((result.status, result.out), (1, b""))
                self.assertIn(cause, result.messages)

    def test_an_error_at_any_call_ends_the_job_cleanly(self):
        command = f"{JOIN} --device gpu --threads 1 -o joined.tsv"
        output = self.root / "joined.tsv"
        calls = self.saltjoin(command).counts["calls"]
        expected = output.read_bytes()
        failures = 0
        for call in range(1, calls + 1):
            output.unlink(missing_ok=True)
            result = self.saltjoin(command, fail_at=call)
            place = f"at call {call} of {calls}: {result.messages}"
            self.assertEqual((result.counts["pinned_bytes"], result.counts["device_bytes"]), (0, 0), place)
            if result.status == 0:  # Only the calls that give things back were left.
                self.assertEqual(output.read_bytes(), expected, place)
            else:
                self.assertEqual((result.status, output.exists()), (1, False), place)
                self.assertIn("GPU", result.messages, place)
                failures += 1
        self.assertGreater(failures, calls // 2)
