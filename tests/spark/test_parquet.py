"""Parquet that Spark has written, and Parquet for Spark to read."""

import functools
import subprocess

from cluster import PROGRAM, SCRATCH, ClusterTest, session

COLUMNS = [
    "id",
    "int(if(id % 2 = 0, 7, nullif(id % 300, 5))) AS key",
    "decimal(id) / 4 AS price",
    "double(id) / 3 AS weight",
    "if(id % 9 = 0, null, sha2(string(id), 512)) AS note",
    "date_add(date'2024-02-28', int(id % 5)) AS day",
    "timestamp_micros(id * 1000001) AS seen",
    "array(named_struct('odd', id % 2 = 1, 'size', smallint(id))) AS sizes",
]
SEVERAL_TASKS = "400k"  # Of the orders, whose two files have about 1M uncompressed.


@functools.cache
def orders(timestamps):
    """Two files of several row groups each."""
    path = SCRATCH / f"orders-{timestamps}"
    session().conf.set("spark.sql.parquet.outputTimestampType", timestamps)
    rows = session().range(0, 6000, 1, 2).selectExpr(*COLUMNS)
    rows.write.option("parquet.block.size", 60_000).option("compression", "none").parquet(str(path))
    return path


class ParquetTest(ClusterTest):
    def setUp(self):
        super().setUp()
        self.write("names.csv", ["key,name\n", *(f"{key},n{key}\n" for key in range(3, 310))])

    def link_orders(self, timestamps="TIMESTAMP_MICROS"):
        for number, part in enumerate(sorted(orders(timestamps).glob("part-*"))):
            (self.root / f"orders/half={number}").mkdir(parents=True)
            (self.root / f"orders/half={number}/part.parquet").hardlink_to(part)

    def assert_same_table(self, command, **settings):
        command += " --out-format parquet"
        expected, got = self.on_one_machine(command), self.on_cluster(command, **settings)
        self.assertEqual((expected.status, got.status), (0, 0), expected.messages + got.messages)
        self.assertGreater(got.report["rows_written"], 0)
        self.assertEqual(got.report["rows_written"], expected.report["rows_written"])
        self.assertEqual(got.report["inputs"][0]["rows_read"], expected.report["inputs"][0]["rows_read"])
        self.assertTrue(self.lines_of("out") == self.lines_of("single"))
        return got

    def test_spark_reads_back_its_own_types_and_values(self):
        self.link_orders()
        command = "join @/orders @/names.csv --on key --how left --select 'a.*,name' --partitions 2"
        got = self.assert_same_table(command, splitSize=SEVERAL_TASKS)
        self.assertEqual(got.report["salted_keys"], 1)
        written = session().read.parquet(str(orders("TIMESTAMP_MICROS")))
        read = session().read.parquet(str(self.out))
        self.assertEqual(read.dtypes, [*written.dtypes, ("half", "bigint"), ("name", "string")])
        self.assertTrue(sorted(read.drop("half", "name").collect()) == sorted(written.collect()))

    def test_row_groups_are_shared_out_of_files_that_only_hadoop_can_open(self):
        self.link_orders("INT96")
        command = "join @/orders @/names.csv --on key --where 'id >= 900' --select note,seen,sizes,half,name"
        got = self.assert_same_table(f"{command} --compress zst", mounted=True, splitSize=SEVERAL_TASKS)
        self.assertGreater(len(got.parts), 2)
        self.assertGreater(got.report["inputs"][0]["pruned_rows"], 0)

    def test_totals_of_typed_columns(self):
        self.link_orders()
        totals = "--group-by day --agg 'count,sum(price),sum(weight),max(seen)'"
        self.assert_same_table(f"join @/names.csv @/orders --on key {totals}", splitSize=SEVERAL_TASKS)

    def test_all_parts_get_the_same_decimals(self):
        # One part gets the only group, and the other has no value to take its decimals from.
        self.write("sales.csv", ["key,amount\n", "1,2\n", "1,0.125\n"])
        self.assert_same_table("aggregate @/sales.csv --group-by key --agg 'sum(amount):total' --partitions 2")
        types = [session().read.parquet(str(part)).dtypes[1] for part in sorted(self.out.glob("part-*.parquet"))]
        self.assertEqual(types, [("total", "decimal(38,3)")] * 2)

    def test_an_error_gives_its_file_and_row(self):
        self.link_orders()
        for options in ("", "--how right --salts off"):
            with self.subTest(options):
                total = "--agg 'sum(id / (id - 5900))'"
                error = self.assert_same_failure(
                    f"join @/orders @/names.csv --on key {total} {options}", splitSize=SEVERAL_TASKS
                )
                self.assertIn("half=1/part.parquet: row 2901", error)

    def test_arrow_files_are_refused_by_name(self):
        subprocess.run([PROGRAM, "select", "names.csv", "--select", "key", "--quiet", "-o", "n.arrow"], cwd=self.root)
        got = self.on_cluster("select @/n.arrow")
        self.assertEqual(got.status, 2, got.messages)
        self.assertIn("Arrow cannot work on a cluster", got.messages)
