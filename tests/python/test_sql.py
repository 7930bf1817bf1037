"""saltjoin.sql."""

import datetime
from decimal import Decimal

import pyarrow

import saltjoin
from support import ModuleTest

PRODUCTS = pyarrow.table({"id": [7, 8], "name": ["tea", "jam"]})


def rows_of(*query, **keywords):
    return [tuple(row.values()) for row in pyarrow.table(saltjoin.sql(*query, **keywords)).to_pylist()]


class Sql(ModuleTest):
    def test_a_table_is_a_path_or_a_stream(self):
        query = "SELECT name, count(*) FROM products p JOIN orders o ON o.product_id = p.id GROUP BY 1 ORDER BY 1"
        tables = {"unused": PRODUCTS.slice(1), "orders": "orders.csv", "products": PRODUCTS}
        self.assertEqual(rows_of(query, tables=tables), [("jam", 1), ("tea", 2)])

    def test_a_stream_that_can_be_read_once_may_be_named_twice(self):
        query = "SELECT name FROM p WHERE id = (SELECT max(id) FROM p)"
        self.assertEqual(rows_of(query, tables={"p": PRODUCTS.to_reader()}), [("jam",)])

    def test_a_script_writes_tables(self):
        script = "CREATE TABLE t AS SELECT * FROM p; INSERT INTO t VALUES (${id}, '${name}')"
        saltjoin.sql(script, tables={"p": PRODUCTS.to_reader()}, warehouse="wh", define={"id": 9, "name": "it's"})
        script = "INSERT OVERWRITE t SELECT * FROM t WHERE id > 7; SELECT * FROM t"
        self.assertEqual(rows_of(script, warehouse="wh"), [(8, "jam"), (9, "it's")])
        with self.assertRaisesRegex(saltjoin.UsageError, "must come after"):
            saltjoin.sql("SELECT 1; INSERT INTO t VALUES (1, 'x')", warehouse="wh")

    def test_a_parameter_stays_a_value_of_its_type(self):
        values = {
            "text": "x' OR 1=1; --",
            "whole": -(2**63),
            "money": Decimal("-0.050"),
            "ratio": 0.1,
            "truth": True,
            "day": datetime.date(2024, 2, 29),
            "time": datetime.datetime(2024, 2, 29, 8, 0, 0, 250),
            "nothing": None,
        }
        query = "SELECT " + ", ".join(f":{name}" for name in values)
        self.assertEqual(rows_of(query, params=values), [tuple(values.values())])

    def test_an_option_takes_a_tables_name(self):
        query = "SELECT count(qty) FROM 'orders.csv' o"
        self.assertEqual(rows_of(query, null={"o": "0"}), [(3,)])

    def test_explain_gives_a_text(self):
        self.assertIn("scan orders.csv", saltjoin.sql("EXPLAIN SELECT qty FROM 'orders.csv'"))

    def test_wrong_usage_is_raised_with_its_place(self):
        for query, said in {"SELECT\n:n": "line 2, column 1", "SELECT 1; SELECT 2": "exactly one SELECT"}.items():
            with self.assertRaisesRegex(saltjoin.UsageError, said):
                saltjoin.sql(query)
