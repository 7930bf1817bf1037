"""The tables that a script writes: their types, and what a kill or a full disk leaves of a warehouse."""

import datetime
import errno
import os
import signal
from decimal import Decimal

import pyarrow as pa

from harness import DEVICE, Fault
from typed import TypedTest

DECLARE = (
    "CREATE TABLE t (v STRING) PARTITIONED BY (hr INT) STORED AS TEXTFILE; CREATE TABLE u (v STRING) LOCATION 'wh/u';"
)
ROWS = "VALUES ('new', 1), ('new', 2), ('new', 4)"
OLD = {
    "other.csv": b"a\n1\n",
    "t/_README": b"about",
    "t/notes.txt": b"about",
    "t/hr=01/000000_0": b"old\n",
    "t/hr=01/000001_0_copy_1": b"old\n",
    "t/hr=01/.000000_0.crc": b"sum",
    "t/hr=01/_logs/history": b"mine",
    "t/hr=2/000000_0": b"old\n",
    "t/hr=3/000000_0": b"old\n",
    "u/.owner": b"me",
    "u/a.txt": b"old\n",
    "u/b.txt": b"old\n",
}
PARTS = {"t/_SUCCESS": b"", **{f"t/hr={hour}/part-00000": b"new\n" for hour in ("01", "2", "4")}}


def without(files, *starts):
    return {name: rows for name, rows in files.items() if not name.startswith(starts)}


NEW_U = without(OLD, "u/a", "u/b") | {"u/_SUCCESS": b"", "u/part-00000": b"new\n"}
SCRIPTS = {
    f"{DECLARE} INSERT OVERWRITE t {ROWS}": without(OLD, "t/hr=01/0", "t/hr=01/.0", "t/hr=2") | PARTS,
    f"{DECLARE} INSERT INTO t {ROWS}": OLD | PARTS,
    f"{DECLARE} INSERT OVERWRITE u VALUES ('new')": NEW_U,
    "DROP TABLE u; CREATE TABLE u STORED AS TEXTFILE AS SELECT 'new' AS v": NEW_U,
}


def by_partition(files):
    """A hidden draft is no part of the warehouse. A table's own _SUCCESS is a partition of its own here."""
    found = {}
    for name, rows in files.items():
        if ".saltjoin-" not in name:
            found.setdefault(name if name == "t/_SUCCESS" else name.rpartition("/")[0], {})[name] = rows
    return found


class ScriptTest(TypedTest):
    def words(self, script, *flags):
        return ["sql", script, "--warehouse=wh", "--quiet", "--out-delimiter=,", f"--device={DEVICE}", *flags]

    def sql(self, script, *flags):
        result = self.saltjoin(self.words(script, *flags))
        self.assert_status(result, 0)
        return result.out.decode()

    def restore(self):
        self.reset("wh", OLD)

    def test_a_killed_script_leaves_each_partition_old_or_new(self):
        fault = Fault("rename,mkdir,link,remove", "wh", signal=signal.SIGKILL)
        for script, whole in SCRIPTS.items():
            old, new = by_partition(OLD), by_partition(whole)
            for result, call in self.at_each_call(self.words(script), fault, self.restore):
                self.assert_status(result, -signal.SIGKILL)
                left = by_partition(self.files("wh"))
                for folder in left | old | new:
                    self.assertIn(left.get(folder), (old.get(folder), new.get(folder)), (script, call))
                if "INTO" not in script:
                    self.sql(script)
                    self.assertEqual(self.files("wh"), whole)
            self.assertEqual(self.files("wh"), whole)

    def test_a_full_disk_leaves_the_old_warehouse(self):
        fault = Fault("create,write,rename,mkdir,link", "wh", errno=errno.ENOSPC)
        for script, whole in SCRIPTS.items():
            failures = 0
            for result, call in self.at_each_call(self.words(script), fault, self.restore):
                failures += "No space left" in result.messages
                self.assertEqual(self.files("wh"), {0: whole, 1: OLD}[result.status], (script, call, result.messages))
            self.assertGreater(failures, 4)

    def test_a_multi_insert_reads_what_was_there_before_it(self):
        self.restore()
        inserts = "FROM u INSERT OVERWRITE TABLE u SELECT 'new' LIMIT 1 INSERT INTO t PARTITION (hr = 9) SELECT v"
        self.assertEqual(self.sql(f"{DECLARE} {inserts}; SELECT v FROM t WHERE hr = 9"), "v\nold\nold\n")
        self.assertEqual(self.read("wh/u/part-00000"), b"new\n")

    def test_a_dropped_file_gives_way_to_the_new_table(self):
        self.restore()
        self.sql(
            "CREATE TABLE kept AS SELECT * FROM other; DROP TABLE other; CREATE TABLE other (a STRING) STORED AS ORC;"
            "INSERT INTO other SELECT a + 1 FROM kept; INSERT INTO other VALUES ('x')"
        )
        self.assertEqual(self.sql("SELECT * FROM other"), "a\n2\nx\n")
        self.assertEqual(self.names("wh"), ["kept", "other", "t", "u"])

    def test_files_get_the_declared_types(self):
        columns = {
            "TINYINT": (pa.int8(), 1),
            "INT": (pa.int32(), 1),
            "BIGINT": (pa.int64(), 1),
            "FLOAT": (pa.float32(), 1.0),
            "DOUBLE": (pa.float64(), 1.0),
            "DECIMAL(5,2)": (pa.decimal128(5, 2), Decimal(1)),
            "VARCHAR(9)": (pa.string(), "1"),
            "BOOLEAN": (pa.bool_(), True),
        }
        declared = ", ".join(f"c{at} {name}" for at, name in enumerate(columns))
        self.write({"wh/one.csv": b"n\n1\n"})
        for value, expected in (("n", [value for _, value in columns.values()]), ("NULL", [None] * len(columns))):
            self.sql(
                f"CREATE TABLE t ({declared}); INSERT OVERWRITE t SELECT {', '.join([value] * len(columns))} FROM one"
            )
            table = self.get("wh/t/part-00000.parquet")
            self.assertEqual(table.schema.types, [kind for kind, _ in columns.values()])
            self.assertEqual(list(table.to_pylist()[0].values()), expected)

    def test_typed_files_are_read_by_name_and_cast(self):
        self.put("wh/t/d=2024-03-01/a.parquet", {"B": pa.array([1], pa.int8()), "a": ["07"], "unused": [1.5]})
        self.put("wh/u/000000_0.orc", {"_col0": [1], "_col1": ["x"]})
        declare = "CREATE TABLE t (a INT, b DECIMAL(3,1), late STRING) PARTITIONED BY (d DATE);"
        self.assertEqual(
            self.sql(f"{declare} SELECT * FROM t WHERE d > '2024-02-01'"), "a,b,late,d\n7,1.0,,2024-03-01\n"
        )
        self.assertEqual(self.sql("CREATE TABLE u (n INT, s STRING) STORED AS ORC; SELECT s, n FROM u"), "s,n\nx,1\n")

    def test_new_files_fit_the_older_ones(self):
        noon = datetime.datetime(2024, 3, 1, 12)
        self.put(
            "wh/t/day=1/a.parquet", {"at": pa.array([noon], pa.timestamp("us", "UTC")), "n": pa.array([1], "int16")}
        )
        self.sql("INSERT INTO t VALUES ('2024-03-02 12:00:00', 2, 2)")
        self.sql(
            "CREATE TABLE t (at TIMESTAMP, n INT) PARTITIONED BY (day INT); "
            "INSERT INTO t SELECT at, 3, 3 FROM t LIMIT 1"
        )
        self.assertEqual(self.get("wh/t/day=2/part-00000.parquet").schema, self.get("wh/t/day=1/a.parquet").schema)
        self.assertEqual(self.sql("SELECT count(DISTINCT at) AS times, sum(n) AS n FROM t"), "times,n\n2,6\n")
        for columns, phrase in (("(at INT, n INT)", "would not fit"), ("(at INT) STORED AS ORC", "is Parquet")):
            result = self.saltjoin(
                self.words(f"CREATE TABLE t {columns} PARTITIONED BY (day INT); INSERT INTO t (day) VALUES (4)")
            )
            self.assert_status(result, 2, phrase)

    def test_lists_maps_and_structs_are_carried(self):
        row = {"l": [1, None], "m": [("k", "v")], "s": {"a": 1}}
        schema = pa.schema(
            {"l": pa.list_(pa.int32()), "m": pa.map_(pa.string(), pa.string()), "s": pa.struct({"a": pa.int64()})}
        )
        self.put("wh/t/a.parquet", pa.Table.from_pylist([row], schema))
        self.sql(
            "CREATE TABLE t (l ARRAY<INT>, m MAP<STRING,STRING>, s STRUCT<a:BIGINT>) STORED AS PARQUET;"
            "CREATE TABLE u LIKE t STORED AS ORC; INSERT INTO u SELECT * FROM t; INSERT INTO u (l) VALUES (NULL)"
        )
        self.assertEqual(self.get("wh/u/part-00000.orc").to_pylist(), [row])
        self.assertEqual(self.get("wh/u/part-00001.orc").schema, self.get("wh/u/part-00000.orc").schema)

    def test_a_delta_table_is_never_written(self):
        self.write({"wh/t/_delta_log/00000000000000000000.json": b"{}\n"})
        for script in ("DROP TABLE t; CREATE TABLE t AS SELECT 1 AS n", "INSERT OVERWRITE DIRECTORY 'wh/t/x' SELECT 1"):
            self.assert_status(self.saltjoin(self.words(script)), 2, "Delta Lake")
        self.assertEqual(list(self.files("wh")), ["t/_delta_log/00000000000000000000.json"])

    def test_a_table_without_a_warehouse_is_private_and_goes_with_the_script(self):
        self.reset("tmp")
        os.mkfifo(self.root / "pipe")
        script = "CREATE TABLE t AS SELECT 1 AS n; SELECT * FROM t JOIN 'pipe' USING (n)"
        for ending in (signal.SIGTERM, 0):
            job = self.start(["sql", script, "--temp-dir=tmp", "--quiet", f"--device={DEVICE}"])
            with (self.root / "pipe").open("wb", buffering=0) as pipe:
                [folder] = (self.root / "tmp").iterdir()
                self.assertEqual(folder.stat().st_mode & 0o777, 0o700)
                pipe.write(b"n\n1\n")
                if ending:
                    job.send_signal(ending)
                    job.wait()
            self.assert_status(self.finish(job), -ending)
            self.assertEqual(self.names("tmp"), [])

    def test_explaining_a_script_writes_nothing(self):
        self.restore()
        plans = self.sql("CREATE TABLE a AS SELECT 1 AS n; INSERT INTO a SELECT n + 1 FROM a", "--explain")
        self.assertEqual((plans.count("write wh/a/"), self.files("wh")), (2, OLD))
