"""Queries on a cluster. tests/cluster_sql_test.cpp has more shapes of plans, without Spark."""

import json
import shlex
import subprocess

from cluster import PROGRAM, ClusterTest

SEVERAL_TASKS = "20k"  # Of sales.csv.


def sql(query):
    return f"sql {shlex.quote(query)} --warehouse @/shop"


class QueryTest(ClusterTest):
    def setUp(self):
        super().setUp()
        self.write_sales({})
        self.write("shop/stores.csv", ["store,city\n", *(f"{store},c{store % 4}\n" for store in range(1, 30))])

    def write_sales(self, changes):
        """Row N is on line N + 2, and half of the rows have store 1."""
        rows = {row: f"{row},{row % 37 if row % 2 else 1},{row % 13}.5\n" for row in range(3000)} | changes
        self.write("shop/sales.csv", ["id,store,amount\n", *rows.values()])

    def assert_prints_the_same(self, query, **settings):
        got = self.on_cluster(sql(query), output="", splitSize=SEVERAL_TASKS, **settings)
        self.assertEqual(got.status, 0, got.messages)
        self.assertEqual(got.printed, b"".join(self.on_one_machine(sql(query)).parts))
        return got

    def test_a_tree_with_every_kind_of_exchange(self):
        got = self.assert_prints_the_same(
            """WITH ranked AS (SELECT *, rank() OVER (PARTITION BY amount ORDER BY id) AS place FROM sales)
            SELECT city, sum(amount), count(DISTINCT place) FROM ranked FULL JOIN stores USING (store)
            WHERE coalesce(place, 9) > (SELECT min(place) FROM ranked) GROUP BY city
            UNION SELECT 'none', 0, 0 ORDER BY 2 DESC LIMIT 5""",
            mounted=True,
        )
        self.assertEqual([hot["key"] for step in got.report["steps"] for hot in step["hot_keys"]], [["1"]])

    def test_a_plain_select_keeps_its_order_and_has_one_header(self):
        self.assertEqual(self.assert_prints_the_same("SELECT * FROM sales WHERE id > 9").report["rows_written"], 2990)

    def test_a_fault_names_its_line_unless_a_limit_ends_before_it(self):
        self.write_sales({2900: "2900,3,many\n"})
        query = "SELECT amount * 2 FROM (SELECT *, row_number() OVER (PARTITION BY store ORDER BY id) n FROM sales) "
        error = self.assert_same_failure(sql(query + "WHERE n > 1"), splitSize=SEVERAL_TASKS)
        self.assertIn("sales.csv:2902: 'many'", error)
        self.assert_prints_the_same("SELECT id FROM sales WHERE amount * 2 > 3 LIMIT 10")

    def test_a_key_of_json_lines_that_comes_late(self):
        rows = [*({"id": row, "note": "x" * 500} for row in range(2500)), {"id": -1, "late": True}]
        self.write("shop/events.jsonl", [json.dumps(row) + "\n" for row in rows])
        got = self.on_cluster(sql("SELECT * FROM events WHERE id < 0"), output="")
        self.assertEqual(got.printed, b"id,note,late\n-1,,true\n", got.messages)

    def test_a_late_value_changes_the_type_of_all_parts(self):
        self.write("shop/codes.csv", ["code,note\n", *(f"{row},{'x' * 500}\n" for row in range(2500)), "A1,y\n"])
        got = self.on_cluster(sql("SELECT code FROM codes") + " --out-format parquet", splitSize="700k")
        self.assertEqual((got.status, len(got.parts)), (0, 2), got.messages)
        self.assertEqual(self.lines_of("out"), sorted([b"code", b"A1", *(b"%d" % row for row in range(2500))]))

    def test_all_tasks_have_one_present(self):
        query = "SELECT count(DISTINCT now) AS n FROM (SELECT if(id < 0, NULL, current_timestamp()) AS now FROM sales)"
        self.assertEqual(self.on_cluster(sql(query), output="", splitSize=SEVERAL_TASKS).printed, b"n\n1\n")

    def test_orc_goes_in_and_out(self):
        subprocess.run([PROGRAM, "select", "sales.csv", "--quiet", "-o", "old.orc"], cwd=self.root / "shop", check=True)
        command = sql("SELECT store, sum(amount) AS total FROM old GROUP BY 1") + " --out-format orc"
        self.assertEqual(self.on_cluster(command, mounted=True).status, 0)
        self.on_one_machine(command)
        self.assertEqual(self.lines_of("out"), self.lines_of("single"))

    def test_what_a_cluster_cannot_do_is_refused_before_any_job_runs(self):
        for command, named in (
            (sql("SELECT 1; EXPLAIN SELECT * FROM sales"), "EXPLAIN"),
            (sql("SELECT 1; SELECT * FROM '-'"), "standard input"),
            (sql("SELECT 1; SELECT * FROM absent"), "no table 'absent'"),
            (sql("SELECT 1") + " --verify", "--verify"),
            (sql("SELECT 1") + " --out-format parquet", "standard output"),
        ):
            with self.subTest(command):
                got = self.on_cluster(command, output="", report="")
                self.assertEqual((got.status, got.printed), (2, b""), got.messages)
                self.assertIn(named, got.messages)
