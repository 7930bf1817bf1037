"""A warehouse on S3."""

import signal

from store import StoreTest

DECLARE = "CREATE TABLE t (v STRING) PARTITIONED BY (hr INT) STORED AS TEXTFILE;"
ROWS = "VALUES ('new', 1), ('new', 4)"
# Hive leaves no _SUCCESS.
OLD = {
    "wh/other.csv": b"a\n1\n",
    "wh/t/_README": b"about",
    "wh/t/hr=01/.owner": b"me",
    "wh/t/hr=01/000000_0": b"old\n",
    "wh/t/hr=2/part-00000": b"old\n",
}
ADDED = OLD | {"wh/t/_SUCCESS": b"", "wh/t/hr=1/part-00000": b"new\n", "wh/t/hr=4/part-00000": b"new\n"}
REPLACED = {key: rows for key, rows in ADDED.items() if key != "wh/t/hr=01/000000_0"}


def command(script):
    return f'sql "{script}" --warehouse @/wh --quiet --out-delimiter ,'


class ScriptTest(StoreTest):
    def setUp(self):
        super().setUp()
        self.restore()

    def restore(self):
        self.client.delete_dir_contents(self.bucket)
        for key, rows in OLD.items():
            self.put(key, rows)

    def content(self):
        return {key: self.get(key) for key in self.keys() if "saltjoin-" not in key}

    def kill_before(self, request, script):
        jobs = []

        def kill():
            jobs[0].kill()
            raise PermissionError

        self.before_request(request, 1, kill)
        jobs.append(self.start(command(script)))
        self.finish(jobs[0], -signal.SIGKILL)
        for claim in (key for key in self.keys() if "saltjoin-claim" in key):
            self.client.delete_file(f"{self.bucket}/{claim}")  # The next job would wait a minute for it.

    def test_tables_are_made_added_to_and_made_anew(self):
        script = (
            "CREATE DATABASE d; DROP TABLE IF EXISTS d.u; CREATE TABLE d.u AS SELECT a FROM other;"
            "INSERT INTO d.u SELECT a + 1 FROM d.u; INSERT INTO d.u SELECT a + 2 FROM d.u; SELECT * FROM d.u"
        )
        for _ in range(2):
            self.assertEqual(self.output_of(command(script)), b"a\n1\n2\n3\n4\n")
        self.output_of(command("DROP TABLE other; CREATE TABLE other AS SELECT * FROM d.u"))
        self.assertEqual(self.output_of(command("SELECT sum(a) AS a FROM other")), b"a\n10\n")
        self.assertEqual([key for key in self.keys() if "saltjoin" in key or key.endswith(".csv")], [])

    def test_only_the_data_of_written_partitions_is_replaced(self):
        emptied = "INSERT OVERWRITE t PARTITION (hr = 2) SELECT v FROM t WHERE false"
        self.output_of(command(f"{DECLARE} INSERT OVERWRITE t {ROWS}; {emptied}"))
        self.assertEqual(self.content(), REPLACED | {"wh/t/hr=2/part-00000": b""})

    def test_a_multi_insert_reads_what_was_there_before_it(self):
        inserts = "FROM t INSERT OVERWRITE t SELECT 'new', hr INSERT OVERWRITE DIRECTORY '@/out' SELECT v"
        self.output_of(command(f"{DECLARE} {inserts}"))
        self.assertEqual(self.get("out/part-00000"), b"old\nold\n")
        self.assertEqual(self.output_of(command(f"{DECLARE} SELECT * FROM t")), b"v,hr\nnew,1\nnew,2\n")

    def test_a_kill_before_the_last_step_leaves_the_old_table(self):
        self.kill_before("saltjoin-claim", f"{DECLARE} INSERT OVERWRITE t {ROWS}")
        self.assertTrue(any("_temporary" in key for key in self.keys()))
        self.assertEqual(self.content(), OLD)
        self.assertEqual(self.output_of(command(f"{DECLARE} SELECT count(*) AS n FROM t")), b"n\n2\n")

    def test_a_kill_in_the_last_step_is_repaired_before_the_next_script_reads(self):
        for verb, whole, rows in (("OVERWRITE", REPLACED, b"3"), ("INTO", ADDED, b"4")):
            for request in ("PUT @/wh/t/hr", "PUT @/wh/t/_SUCCESS"):
                with self.subTest(verb=verb, request=request):
                    self.restore()
                    self.kill_before(request, f"{DECLARE} INSERT {verb} t {ROWS}")
                    self.assertIn("_temporary", self.error_of(command(f"{DECLARE} SELECT * FROM t")))
                    self.output_of(command(f"{DECLARE} INSERT INTO t SELECT count(*), 2 FROM t"))
                    self.assertEqual(self.content(), whole | {"wh/t/hr=2/part-00001": rows + b"\n"})
                    self.assertEqual([key for key in self.keys() if "saltjoin" in key], [])
