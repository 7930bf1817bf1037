"""Scripts that declare and write tables leave the same rows in the same partitions as on one machine."""

import shlex
import shutil
import subprocess

from cluster import PROGRAM, ClusterTest

SEVERAL_TASKS = "20k"  # Of the orders.
DECLARATIONS = """
CREATE EXTERNAL TABLE orders (id BIGINT, product INT, day STRING, amount DECIMAL(9, 2)) LOCATION '${data}/orders';
CREATE TABLE IF NOT EXISTS sales (name STRING, total DECIMAL(19, 2)) PARTITIONED BY (day STRING) STORED AS PARQUET;
"""
NIGHTLY = """
CREATE TEMPORARY TABLE latest AS
SELECT * FROM orders WHERE day >= '${from}' QUALIFY row_number() OVER (PARTITION BY id % 1500 ORDER BY id DESC) = 1;
INSERT OVERWRITE TABLE sales PARTITION (day)
SELECT name, sum(amount) * ${factor}, day FROM latest JOIN products ON product = products.id GROUP BY name, day;
"""


class ScriptTest(ClusterTest):
    """The cluster has the warehouse `shop`, and one machine has a copy of it."""

    def setUp(self):
        super().setUp()
        rows = (f"{row}\x01{row % 9 if row % 2 else 1}\x01d{row % 3}\x01{row % 50}.25\n" for row in range(2000))
        self.write("orders/000000_0", [*rows, "2000\x012\x01\\N\x01\\N\n"])
        self.write("shop/products.csv", ["id,name\n", *(f"{product},p{product}\n" for product in range(1, 8))])
        shutil.copytree(self.root / "shop", self.root / "copy")

    def run_script(self, text, options="", status=0, **settings):
        """Gives the cluster's result."""
        self.write("job.hql", [DECLARATIONS, text])
        command = f"sql -f {self.root}/job.hql --define data=@ {options} --warehouse"
        alone = shlex.split(f"{command} @/copy".replace("@", str(self.root)))
        done = subprocess.run([PROGRAM, *alone], capture_output=True)
        got = self.on_cluster(f"{command} @/shop", output="", report="", splitSize=SEVERAL_TASKS, **settings)
        self.assertEqual((done.returncode, got.status), (status, status), done.stderr.decode() + got.messages)
        self.assertEqual(got.printed, done.stdout)
        self.assertEqual(self.folders_in("shop"), self.folders_in("copy"))
        return got

    def folders_in(self, name):
        return {path.relative_to(self.root / name) for path in (self.root / name).rglob("*") if path.is_dir()}

    def test_a_nightly_job_overwrites_only_its_partitions(self):
        self.run_script(NIGHTLY, "--define from=d0 --define factor=1")
        self.write("shop/sales/day=d2/_notes", ["mine"])
        before = self.files_in("shop/sales")
        self.run_script(NIGHTLY, "--define from=d1 --define factor=2", mounted=True)
        after = self.files_in("shop/sales")
        changed = {name for name in before if before[name] != after[name]}
        self.assertEqual(changed, {"day=d1/part-00000.parquet", "day=d2/part-00000.parquet"})
        self.assertEqual(self.lines_of("shop/sales"), self.lines_of("copy/sales"))
        self.assertEqual(len(self.lines_of("shop/sales")), 1 + 9)

    def test_rows_are_added_and_a_table_may_replace_itself(self):
        got = self.run_script("""
            INSERT INTO sales PARTITION (day) SELECT 'a', amount, day FROM orders;
            FROM orders
            INSERT INTO sales PARTITION (day = 'd1') SELECT 'b', amount WHERE id < 1900
            INSERT OVERWRITE DIRECTORY '${data}/export' SELECT day, count(*) GROUP BY day;
            INSERT OVERWRITE TABLE sales PARTITION (day = 'd2') SELECT name, total FROM sales WHERE false;
            INSERT OVERWRITE TABLE sales PARTITION (day = 'd0') SELECT 'c', total + 1 FROM sales WHERE day = 'd0';
            DROP TABLE products;
            CREATE TABLE products AS SELECT day, name, count(*) AS n, sum(total) AS total FROM sales GROUP BY 1, 2;
            SELECT * FROM products ORDER BY 1, 2""")
        self.assertEqual(
            [line.split(b",")[2] for line in got.printed.splitlines()[1:]], [b"1", b"667", b"667", b"1900"]
        )
        self.assertEqual(sorted(self.files_in("shop/sales/day=d1")), ["part-00000.parquet", "part-00001.parquet"])
        self.assertFalse((self.root / "shop/products.csv").exists())

    def test_a_statement_that_fails_changes_nothing_and_ends_the_script(self):
        self.run_script("INSERT INTO sales VALUES ('a', 1, 'd0'), ('b', 2, 'd1')")
        before = self.files_in("shop")
        failing = """
            FROM orders
            INSERT OVERWRITE TABLE sales PARTITION (day) SELECT 'x', amount, day
            INSERT OVERWRITE DIRECTORY '${data}/export' SELECT 1 / (id - 1990);
            INSERT INTO sales VALUES ('c', 3, 'd0')"""
        self.assertIn("orders/000000_0:1991", self.run_script(failing, status=1).messages)
        self.assertEqual(self.files_in("shop"), before)

    def test_what_a_cluster_cannot_write_is_refused_before_the_first_statement(self):
        for statement, named in (
            ("INSERT OVERWRITE TABLE products SELECT 1, 'x'", "a table that is one file"),
            ("INSERT OVERWRITE DIRECTORY '@' SELECT 1", "holds the warehouse"),
            ("INSERT OVERWRITE LOCAL DIRECTORY '@/export' SELECT 1", "LOCAL DIRECTORY"),
        ):
            script = shlex.quote(f"CREATE TABLE first AS SELECT 1 AS n; {statement}")
            got = self.on_cluster(f"sql {script} --warehouse @/shop", output="", report="")
            self.assertEqual((got.status, self.folders_in("shop")), (2, set()), got.messages)
            self.assertIn(named, got.messages)

    def test_partitions_that_a_filter_rules_out_get_no_task(self):
        self.run_script("INSERT INTO sales VALUES ('a', 1, 'd0'), ('b', 2, 'd1')")
        for name in ("shop", "copy"):
            self.write(f"{name}/sales/day=d0/part-00000.parquet", ["damaged"])
        got = self.run_script("SELECT name FROM sales WHERE day = 'd1'; SELECT count(*) FROM sales WHERE day = 'd9'")
        self.assertEqual(got.printed, b"name\nb\ncount(*)\n0\n")
