"""The 22 queries of TPC-H give DuckDB's rows, in its order."""

import csv
import shlex

from bench.tpc.queries import load_queries
from bench.tpc.results import duckdb_rows, first_difference
from bench.tpc.tables import Tables
from cluster import ClusterTest

SCALE = 0.01
BROADCAST_SIZE = "1m"  # The small tables fit, and the three large ones are shuffled.


class TpcTest(ClusterTest):
    def test_all_queries(self):
        strategies = set()
        with_rows = 0
        for query in load_queries(Tables("tpc-h", SCALE), self.root):
            with self.subTest(query.name):
                command = shlex.join(["sql", query.sql, "--warehouse", str(query.directory)])
                got = self.on_cluster(command, output="", broadcastSize=BROADCAST_SIZE)
                self.assertEqual(got.status, 0, got.messages)
                rows = list(csv.reader(got.printed.decode().splitlines()))[1:]
                self.assertIsNone(first_difference(rows, duckdb_rows(query, query.sql)))
                strategies |= {step["strategy"] for step in got.report["steps"]}
                with_rows += bool(rows)
        self.assertEqual(strategies, {"broadcast", "repartition"})
        self.assertGreaterEqual(with_rows, 20)
