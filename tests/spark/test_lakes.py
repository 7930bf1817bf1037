"""Delta Lake tables and JSON Lines on a cluster."""

import json
import subprocess

from cluster import PROGRAM, ClusterTest


class LakeTest(ClusterTest):
    def setUp(self):
        super().setUp()
        self.write("names.csv", ["key,name\n", *(f"{key},n{key}\n" for key in range(3, 40))])

    def test_json_lines_in_several_tasks(self):
        rows = ({"id": row, "key": row % 50, "addr": {"city": str(row % 7)}} for row in range(3000))
        self.write("a.jsonl", [json.dumps(row) + "\n" for row in rows])
        command = "join @/a.jsonl @/names.csv --on key --how left --select id,addr.city,name --out-format jsonl"
        self.assert_same_rows(f"{command} --partitions 2", splitSize="64k", broadcastSize="0")

    def test_a_delta_table(self):
        for part in range(3):
            self.write("rows.csv", ["key\n", *(f"{key}\n" for key in range(part * 10, part * 10 + 10))])
            output = self.root / f"t/{part}.parquet"
            subprocess.run([PROGRAM, "select", self.root / "rows.csv", "-o", output, "--quiet"], check=True)
        schema = {"type": "struct", "fields": [{"name": "key", "type": "long"}, {"name": "day", "type": "date"}]}
        actions = [
            {"protocol": {"minReaderVersion": 1}},
            {"metaData": {"schemaString": json.dumps(schema), "partitionColumns": ["day"]}},
            *({"add": {"path": f"{n}.parquet", "partitionValues": {"day": f"2024-03-0{n + 1}"}}} for n in range(3)),
        ]
        self.write(f"t/_delta_log/{0:020}.json", [json.dumps(action) + "\n" for action in actions])
        self.write(f"t/_delta_log/{1:020}.json", [json.dumps({"remove": {"path": "1.parquet"}})])
        got = self.assert_same_rows("join @/t @/names.csv --on key", header=True, splitSize="1k")
        self.assertEqual((got.report["rows_written"], got.report["inputs"][0]["version"]), (17, 1))
        got = self.assert_same_rows("join @/t @/names.csv --on key --as-of a=0", header=True, mounted=True)
        self.assertEqual(got.report["rows_written"], 27)
        query = "SELECT day, count(*) FROM t JOIN names USING (key) WHERE key > (SELECT min(key) FROM t) GROUP BY 1"
        got = self.on_cluster(f"sql '{query} ORDER BY 1' --table t=@/t --table names=@/names.csv", "", mounted=True)
        self.assertEqual(got.printed, b"day,count(*)\n2024-03-01,7\n2024-03-03,10\n", got.messages)
