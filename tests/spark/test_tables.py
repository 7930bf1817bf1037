"""Spark reads the tables that a script has written, and a script reads those that Spark has."""

import subprocess

from cluster import PROGRAM, ClusterTest, session

COLUMNS = "n INT, s STRING, m DECIMAL(6,2), f DOUBLE, b BOOLEAN, d DATE, t TIMESTAMP"
ROWS = """VALUES (1, 'a,"b" \\\\c', 1.5, 0.25, true, DATE '2024-02-29', TIMESTAMP '2024-03-01 10:00:00.5', 'a/b'),
    (NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)"""


class TablesTest(ClusterTest):
    def sql(self, script):
        done = subprocess.run([PROGRAM, "sql", script, "--quiet"], capture_output=True, text=True, timeout=120)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def test_each_reads_what_the_other_has_written(self):
        spark = session()
        spark.conf.set("spark.sql.session.timeZone", "UTC")
        self.addCleanup(spark.conf.unset, "spark.sql.session.timeZone")
        expected = sorted(map(tuple, spark.sql(ROWS).collect()), key=repr)
        for source in ("parquet", "orc", "csv", "json"):
            with self.subTest(source):
                storage = f"USING {source} PARTITIONED BY (p) LOCATION '{self.root / source}'"
                declare = f"CREATE TABLE t ({COLUMNS}, p STRING) {storage}"
                self.sql(f"{declare}; INSERT OVERWRITE t {ROWS}")
                spark.sql(declare)
                try:
                    spark.sql("MSCK REPAIR TABLE t")
                    self.assertEqual(sorted(map(tuple, spark.table("t").collect()), key=repr), expected)
                    spark.sql(f"INSERT INTO t {ROWS}")
                finally:
                    spark.sql("DROP TABLE t")
                copies = "SELECT count(*) AS copies FROM t GROUP BY n, s, m, f, b, d, t, p"
                self.assertEqual(self.sql(f"{declare}; {copies}"), "copies\n2\n2\n")
