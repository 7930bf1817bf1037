"""What a job may ask of the CUDA runtime. On a card, each of these calls takes time that no kernel hides."""

from ptx_harness import JOIN, TOTAL, PtxTest

KIB = 1 << 10


class Budgets(PtxTest):
    def calls_for_each_batch(self, command):
        """A job with more batches pays the same for its start and its end, so the difference leaves those out."""
        batch_bytes, counts, batches = 16 * KIB, [], []
        for orders in (10_000, 20_000):
            self.generate(orders, 100)
            counts.append(self.on_gpu(f"{command} --threads 1 --batch-size {batch_bytes}").counts)
            batches.append((self.root / "orders.tsv").stat().st_size / batch_bytes)
        return {name: round((counts[1][name] - counts[0][name]) / (batches[1] - batches[0])) for name in counts[0]}

    def test_a_plain_join_waits_and_copies_little_for_each_batch(self):
        each = self.calls_for_each_batch(JOIN)
        self.assertGreater(each["waits"], 0)
        self.assertLessEqual(each["waits"], 6)
        self.assertLessEqual(each["small_copies"], 6)
        self.assertEqual(each["idle_waits"], 0)

    def test_text_crosses_the_bus_once_each_way_and_from_pinned_memory(self):
        self.generate(20_000, 100)
        result = self.on_gpu(JOIN)
        read = sum(counters["bytes_read"] for counters in result.report["inputs"])
        self.assertLess(result.counts["bytes_to_device"], read + 16 * KIB)
        self.assertLess(result.counts["bytes_to_host"], len(result.out) + 16 * KIB)
        self.assertLess(result.counts["pageable_bytes"], 16 * KIB)

    def test_a_total_brings_back_its_groups_and_not_its_rows(self):
        self.generate(20_000, 100)
        self.assertLess(self.on_gpu(f"{TOTAL} --threads 1").counts["bytes_to_host"], 64 * KIB)
