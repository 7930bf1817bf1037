"""Results in partition folders."""

from unittest import mock

from cluster import ClusterTest
from saltjoin_spark.storage import Storage

SEVERAL_TASKS = "20k"  # Of orders.csv.
BY_DAY = "select @/orders.csv --partition-by day,city"


class PartitionTest(ClusterTest):
    def setUp(self):
        super().setUp()
        self.write_orders(range(1, 4))

    def write_orders(self, days, amount="2.50"):
        cities = ["Oslo", "a/b", ""]
        rows = (f"{row},2024-03-0{days[row % len(days)]},{cities[row // 7 % 3]},{amount}\n" for row in range(2000))
        self.write("orders.csv", ["id,day,city,amount\n", *rows])

    def test_the_folders_and_rows_of_one_machine(self):
        self.on_one_machine(f"{BY_DAY} --compress zst")
        got = self.on_cluster(f"{BY_DAY} --compress zst", splitSize=SEVERAL_TASKS)
        self.assertEqual(got.status, 0, got.messages)
        self.assertEqual(self.files_in("out").keys(), self.files_in("single").keys())
        self.assertEqual(self.lines_of("out"), self.lines_of("single"))

    def test_only_the_written_partitions_are_replaced(self):
        for mounted in (False, True):
            self.write_orders(range(1, 4))
            self.assertEqual(self.on_cluster(f"{BY_DAY} --out-format parquet").status, 0)
            (self.out / "day=2024-03-03/city=Oslo").chmod(0o750)
            before = self.files_in("out")
            self.write_orders(range(3, 5), amount="7.00")
            got = self.on_cluster(f"{BY_DAY} --out-format parquet", "-o @/out/ --overwrite-partitions", mounted)
            self.assertEqual(got.status, 0, got.messages)
            after = self.files_in("out")
            kept = {name.split("/")[0] for name in before if before[name] == after[name]}
            self.assertEqual(kept, {"_SUCCESS", "day=2024-03-01", "day=2024-03-02"})
            self.assertEqual(sum(b"7.00" in line for line in self.lines_of("out")), 2000)
            self.assertEqual((self.out / "day=2024-03-03/city=Oslo").stat().st_mode & 0o777, 0o750)

    def test_a_rename_that_fails_takes_back_those_before_it(self):
        self.assertEqual(self.on_cluster(BY_DAY).status, 0)
        before = self.files_in("out")
        self.write_orders(range(3), amount="7.00")
        exchange = Storage.exchange

        def fail_at_the_last_day(storage, name, other):
            if "day=2024-03-02" in other:
                raise OSError("the disk has failed")
            return exchange(storage, name, other)

        for mounted in (False, True):
            with self.subTest(mounted=mounted), mock.patch.object(Storage, "exchange", fail_at_the_last_day):
                got = self.on_cluster(BY_DAY, "-o @/out/ --overwrite-partitions", mounted)
                self.assertEqual((got.status, got.messages), (1, "saltjoin: the disk has failed\n"))
                self.assertEqual(self.files_in("out"), before)

    def test_a_job_that_fails_or_is_refused_changes_no_partition(self):
        self.assertEqual(self.on_cluster(BY_DAY).status, 0)
        self.write("out/day=2024-03-03/city=Oslo/notes.txt", ["mine"])
        before = self.files_in("out")
        for options, status, named in (
            ("", 2, "notes.txt"),
            ("--where '1 / (id - 1999) < 0'", 1, "orders.csv:2001"),
            ("--max-partitions 8", 1, "over 8 partitions"),
            ("--out-format parquet", 2, "another format"),
        ):
            with self.subTest(options):
                got = self.on_cluster(f"{BY_DAY} {options}", "-o @/out/ --overwrite-partitions")
                self.assertEqual(got.status, status, got.messages)
                self.assertIn(named, got.messages)
                self.assertEqual(self.files_in("out"), before)
