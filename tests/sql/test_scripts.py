"""DuckDB reads the tables that a script has written."""

from support import QueryTest, run_saltjoin

COLUMNS = "n INT, s STRING, m DECIMAL(6,2), b BOOLEAN, t TIMESTAMP"
TYPES = "{n: 'INTEGER', s: 'VARCHAR', m: 'DECIMAL(6,2)', b: 'BOOLEAN', t: 'TIMESTAMP'}"
ROWS = """VALUES (1, 'a,"b"', 1.5, true, TIMESTAMP '2024-03-01 10:00:00.5', 'a/b'), (NULL, '', NULL, NULL, NULL, 'c'),
    (3, NULL, 0, false, NULL, 'c')"""
READERS = {
    "PARQUET": "read_parquet(?, hive_partitioning = true)",
    "JSONFILE": f"read_ndjson(?, hive_partitioning = true, columns = {TYPES})",
    "TEXTFILE": f"read_csv(?, hive_partitioning = true, columns = {TYPES}, delim = e'\\x01', nullstr = '\\N', "
    "quote = '', header = false, auto_detect = false)",
}


class ScriptTest(QueryTest):
    def test_duckdb_finds_the_rows_that_were_inserted(self):
        expected = self.duckdb.execute(f"FROM ({ROWS}) ORDER BY ALL").fetchall()
        for stored_as, reader in READERS.items():
            with self.subTest(stored_as):
                declare = f"CREATE TABLE {stored_as} ({COLUMNS}) PARTITIONED BY (p STRING) STORED AS {stored_as}"
                done = run_saltjoin(f"{declare}; INSERT INTO {stored_as} {ROWS}", f"--warehouse={self.root}")
                self.assertEqual(done.returncode, 0, done.stderr)
                parts = str(self.root / stored_as.lower() / "*/part-*")
                self.assertEqual(self.duckdb.execute(f"FROM {reader} ORDER BY ALL", [parts]).fetchall(), expected)
