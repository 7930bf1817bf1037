"""What a job may ask of the CUDA runtime. On a card, each of these calls takes time that no kernel hides."""

import os

from ptx_harness import JOIN, TOTAL, PtxTest

KIB = 1 << 10
MIB = 1 << 20


class Budgets(PtxTest):
    def calls_for_each_batch(self, command, products=100):
        """A job with more batches pays the same for its start and its end, so the difference leaves those out."""
        batch_bytes, counts, batches = 16 * KIB, [], []
        for orders in (10_000, 20_000):
            self.generate(orders, products)
            counts.append(self.on_gpu(f"{command} --threads 1 --batch-size {batch_bytes}").counts)
            batches.append((self.root / "orders.tsv").stat().st_size / batch_bytes)
        return {name: round((counts[1][name] - counts[0][name]) / (batches[1] - batches[0])) for name in counts[0]}

    def test_a_plain_join_waits_and_copies_little_for_each_batch(self):
        """As in the benchmark, a batch's output is under twice its text, so it fits one block."""
        each = self.calls_for_each_batch(JOIN.replace("b.2", "b.3"))
        self.assertGreater(each["waits"], 0)
        self.assertLessEqual(each["waits"], 6)
        self.assertLessEqual(each["small_copies"], 6)
        self.assertEqual(each["idle_waits"], 0)

    def test_a_total_for_each_lookup_row_needs_few_calls(self):
        each = self.calls_for_each_batch(TOTAL.replace("b.2", "a.2,b.2"))
        self.assertLessEqual(each["launches"], 20)
        self.assertLessEqual(each["waits"], 7)

    def test_a_repartition_in_input_order_needs_few_calls(self):
        for keys, products in {"none is hot": 5000, "all are hot": 100}.items():
            with self.subTest(keys):
                each = self.calls_for_each_batch(f"{JOIN} --strategy repartition", products)
                self.assertLessEqual(each["launches"], 35)
                self.assertLessEqual(each["waits"], 14)

    def test_a_filtered_total_of_expressions_needs_few_calls_however_many_they_are(self):
        """It has the shape of TPC-H's first query."""
        sums = ", ".join(f"sum(_c2 * (1 - _c2) * ({term} + _c0)), avg(_c2 + {term})" for term in range(4))
        (self.root / "q.sql").write_text(f"SELECT _c1, {sums} FROM 'orders.tsv' WHERE _c2 > 9 GROUP BY 1 ORDER BY 1")
        each = self.calls_for_each_batch("sql -f q.sql", products=4)
        self.assertLessEqual(each["launches"] + each["waits"] + each["copies"], 35)

    def test_only_the_rows_that_stay_leave_the_device(self):
        self.generate(20_000, 100)
        (self.root / "q.sql").write_text("""
            SELECT _c0 FROM (SELECT *, row_number() OVER (PARTITION BY _c1 ORDER BY _c2, _c0) n FROM 'orders.tsv')
            WHERE n = 1 ORDER BY 1""")
        lookups = "join products.tsv orders.tsv --on 1=2 --duplicates b=last"
        for command in ("select orders.tsv --distinct-on 2", lookups, "sql -f q.sql"):
            with self.subTest(command):
                self.assertLess(self.on_gpu(f"{command} --threads 1").counts["bytes_to_host"], 32 * KIB)

    def test_a_sorted_result_leaves_the_device_once(self):
        self.generate(40_000, 100)
        for order in ("--order key", "--order-by number(a.3):desc,b.2", "--partitions 2"):
            with self.subTest(order):
                result = self.on_gpu(f"{JOIN} {order} --threads 2 --batch-size 32K")
                self.assertLess(result.counts["bytes_to_host"], 1.1 * len(result.out))

    def test_a_sort_beyond_the_devices_memory_is_merged_on_the_host(self):
        orders = (f"{order:0500}\t{order * 7 % 100}\t1.00\n" for order in range(12_000))
        (self.root / "orders.tsv").write_text("".join(orders))
        (self.root / "products.tsv").write_text("".join(f"{product}\tname\t1\n" for product in range(100)))
        result = self.on_gpu(f"{JOIN} --order key --threads 2 --gpu-memory 16M")
        self.assertGreater(result.counts["bytes_to_host"], len(result.out) + 6 * 12_000)

    def test_the_best_rows_and_groups_leave_the_others_on_the_device(self):
        """What does come back is a sample of the first values, whose size is fixed."""
        self.generate(20_000, 20_000)
        totals = "aggregate orders.tsv --group-by 1 --agg sum(3):sales"
        best_rows = "select orders.tsv --order-by number(a.3):desc"
        for command in (best_rows, f"{totals} --order-by sales:desc", totals):
            with self.subTest(command):
                result = self.on_gpu(f"{command} --limit 10 --threads 1")
                self.assertLess(result.counts["bytes_to_host"], 32 * KIB)

    def test_text_crosses_the_bus_once_each_way_and_from_pinned_memory(self):
        self.generate(20_000, 100)
        result = self.on_gpu(JOIN)
        read = sum(counters["bytes_read"] for counters in result.report["inputs"])
        self.assertLess(result.counts["bytes_to_device"], read + 16 * KIB)
        self.assertLess(result.counts["bytes_to_host"], len(result.out) + 16 * KIB)
        self.assertLess(result.counts["pageable_bytes"], 16 * KIB)

    def test_typed_columns_cross_the_bus_as_they_are(self):
        rows = 20_000
        lines = (f"{row},2024-01-{row % 28 + 1:02},{'AB'[row % 2]}\n" for row in range(rows))
        (self.root / "t.csv").write_text("n,day,flag\n" + "".join(lines))
        self.on_gpu("select t.csv -o t.parquet")
        result = self.on_gpu("aggregate t.parquet --group-by flag --agg sum(n),max(day)")
        self.assertEqual(result.out.splitlines()[1:], [b"A,99990000,2024-01-27", b"B,100000000,2024-01-28"])
        self.assertLess(result.counts["bytes_to_device"], 1.1 * rows * (8 + 4 + 4))
        self.assertEqual(result.counts["pageable_bytes"], 0)

    def test_a_total_brings_back_its_groups_and_not_its_rows(self):
        self.generate(20_000, 100)
        self.assertLess(self.on_gpu(f"{TOTAL} --threads 1").counts["bytes_to_host"], 64 * KIB)

    def test_a_query_keeps_its_rows_on_the_device_between_its_operators(self):
        self.generate(20_000, 100)
        (self.root / "q.sql").write_text("""
            SELECT p._c1, sum(o._c2) AS n FROM 'orders.tsv' o JOIN 'products.tsv' p ON o._c1 = p._c0
            WHERE o._c2 > 1 GROUP BY 1 ORDER BY n, 1""")
        result = self.on_gpu("sql -f q.sql --threads 1")
        self.assertGreater(len(result.out.splitlines()), 50)
        self.assertLess(result.counts["bytes_to_host"], 64 * KIB)

    def test_a_spilled_build_side_is_not_pinned_whole(self):
        rows = "".join(f"{product}\t{'x' * 2000}\t1\n" for product in range(30_000))
        (self.root / "products.tsv").write_text(rows)
        (self.root / "orders.tsv").write_text("".join(f"{order}\t{order * 7}\t1.00\n" for order in range(100)))
        result = self.on_gpu(f"{JOIN} --memory 32M --gpu-memory 200M --partitions 1")
        self.assertGreater(result.report["spilled_bytes"], 0)
        self.assertLess(result.counts["most_pinned_bytes"], 32 * MIB)

    def test_a_wait_sleeps_if_its_core_has_other_work(self):
        self.generate(1000, 10)
        self.assertEqual(self.on_gpu(f"{JOIN} --threads 1").counts["sleeping_waits"], 0)
        self.addCleanup(os.sched_setaffinity, 0, os.sched_getaffinity(0))
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
        for flags in ("--threads 8", "--threads 1 --compress gz"):
            with self.subTest(flags):
                self.assertGreater(self.on_gpu(f"{JOIN} {flags}").counts["sleeping_waits"], 10)

    def test_a_tiny_job_pins_little(self):
        self.generate(10, 10)
        for command in (JOIN, TOTAL, f"{JOIN} --order key", f"{JOIN} --strategy repartition"):
            with self.subTest(command):
                self.assertLess(self.on_gpu(f"{command} --threads 16").counts["most_pinned_bytes"], 4 * MIB)

    def test_a_large_join_pins_little_on_many_threads(self):
        """Its text and its result have the benchmark's proportions, in long rows, which are quicker to interpret."""
        orders = (f"{order:0500}\t{order % 100}\t1.00\n" for order in range(300_000))
        (self.root / "orders.tsv").write_text("".join(orders))
        (self.root / "products.tsv").write_text("".join(f"{product}\t{'x' * 450}\t1\n" for product in range(100)))
        result = self.on_gpu(f"{JOIN} --threads 32 --memory 16G")
        self.assertEqual(result.report["threads"], 32)
        self.assertLess(result.counts["most_pinned_bytes"], 300 * MIB)
