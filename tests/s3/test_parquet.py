"""Parquet, ORC and Arrow files in the store."""

import io

import pyarrow as pa
import pyarrow.parquet as pq

from store import StoreTest

ROWS = 200_000
ORDERS = pa.table(
    {
        "id": pa.array(range(ROWS), pa.int64()),
        "key": pa.array((row % 3 for row in range(ROWS)), pa.int16()),
        "note": [f"{row:060}" for row in range(ROWS)],
    }
)


def parquet_bytes(table):
    """About 14M for all orders, so they are read in ranges and not whole."""
    file = io.BytesIO()
    pq.write_table(table, file, row_group_size=ROWS // 10, compression="none", use_dictionary=False)
    return file.getvalue()


class ParquetTest(StoreTest):
    def setUp(self):
        super().setUp()
        self.put("orders/shop=a/part", parquet_bytes(ORDERS))

    def test_a_join_from_and_to_the_store(self):
        self.put("names.csv", b"key,name\n0,tea\n1,jam\n2,oil\n")
        self.output_of(
            "join @/orders/ @/names.csv --on key --select 'a.*,name' -o @/out/ --out-format parquet --part-size 1M"
        )
        marker, *parts = self.keys("out")
        self.assertEqual((marker, parts[:2]), ("out/_SUCCESS", ["out/part-00000.parquet", "out/part-00001.parquet"]))
        got = pa.concat_tables(pq.read_table(pa.BufferReader(self.get(part))) for part in parts)
        self.assertTrue(got.select(ORDERS.column_names).equals(ORDERS))
        self.assertEqual(got.slice(1, 1).select(["shop", "name"]).to_pylist(), [{"shop": "a", "name": "jam"}])

    def test_each_format_comes_back_as_it_went(self):
        for name in ("x.parquet", "x.orc", "x.arrow"):
            with self.subTest(name):
                self.output_of(f"select @/orders/ --select id,key,note -o @/{name}")
                self.output_of(f"select @/{name} -o back.parquet --overwrite")
                self.assertTrue(pq.read_table(self.root / "back.parquet").equals(ORDERS))

    def test_row_groups_that_a_filter_rules_out_are_not_fetched(self):
        self.assertEqual(self.output_of("select @/orders/ --where 'id = 77777' --select id,key"), b"id,key\n77777,2\n")
        self.assertLess(self.requests.count("GET @/orders/shop%3Da/part"), 10)
        self.assertIn("GET @/orders/shop%3Da/part", self.requests)

    def test_a_file_that_is_replaced_fails_the_job(self):
        self.put("a.parquet", parquet_bytes(ORDERS))
        self.before_request("GET @/a.parquet", 7, lambda: self.put("a.parquet", parquet_bytes(ORDERS.slice(1))))
        self.assertIn("@/a.parquet: the object was replaced", self.error_of("select @/a.parquet -o @/out.parquet"))
        self.assertNotIn("out.parquet", self.keys())
