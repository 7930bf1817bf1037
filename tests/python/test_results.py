"""What a notebook does with a result, and the inputs that it gives."""

from decimal import Decimal
from html.parser import HTMLParser
from pathlib import Path

import pyarrow

import saltjoin
from support import ModuleTest

HOSTILE = "<script>alert(1)</script> & \x1b[2J"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.texts.append(data)


class Showing(ModuleTest):
    def test_the_schema_and_the_first_rows_use_up_nothing(self):
        result = saltjoin.join("orders.csv", "products.csv", on="product_id=id", how="left", select="order_id,name")
        self.assertEqual(result.schema, {"order_id": "int64", "name": "text"})
        for _ in range(2):
            cells = [[cell.strip() for cell in line.split("│")] for line in repr(result).splitlines()]
            self.assertEqual(cells[3:7], [["1", "tea"], ["2", "jam"], ["3", "NULL"], ["4", "tea"]])
            self.assertIn("jam", Page(result._repr_html_()).texts)
        self.assertEqual(result.to_arrow()["name"].to_pylist(), ["tea", "jam", None, "tea"])
        self.assertIn("have been read", repr(result))
        self.assertEqual(list(result.schema), ["order_id", "name"])

    def test_a_long_result_shows_only_its_start(self):
        result = saltjoin.select(pyarrow.table({"n": range(5_000_000)}))
        lines = [line.strip() for line in repr(result).splitlines()]
        self.assertEqual(lines[3:-1], [*map(str, range(10)), "⋮"])
        self.assertEqual(result.to_arrow()["n"].to_pylist()[::2_000_000], [0, 2_000_000, 4_000_000])

    def test_names_and_values_stay_text(self):
        result = saltjoin.select(pyarrow.table({"<b>x</b>": [HOSTILE], "items": [[1, None]]}))
        page = Page(result._repr_html_())
        self.assertEqual(page.tags, {"div", "table", "thead", "tbody", "tr", "th", "td", "p"})
        self.assertLessEqual({"<b>x</b>", HOSTILE.replace("\x1b", r"\x1B"), "[1,null]"}, set(page.texts))
        self.assertNotIn("\x1b", repr(result))

    def test_results_without_rows_to_show(self):
        self.assertEqual(repr(saltjoin.select("orders.csv", where="qty > 9")).splitlines()[-1], "0 rows")
        written = saltjoin.select("orders.csv", output="copy.csv")
        self.assertEqual((repr(written), written._repr_html_()), ("<saltjoin.Result: 4 rows written>", None))
        with self.assertRaisesRegex(saltjoin.UsageError, "gone to the output"):
            written.to_arrow()


class Frames(ModuleTest):
    TABLE = pyarrow.table({"price": [Decimal("0.07"), Decimal("1234567.89")], "id": [2**62 + 1, None]})

    def test_polars_keeps_the_types(self):
        self.assertEqual(saltjoin.select(self.TABLE).to_polars().to_dict(as_series=False), self.TABLE.to_pydict())

    def test_pandas_gets_floats_for_decimals_unless_it_is_asked_not_to(self):
        frame = saltjoin.select(self.TABLE).to_pandas()
        self.assertEqual((str(frame["price"].dtype), list(frame["price"])), ("float64", [0.07, 1234567.89]))
        self.assertEqual(frame["id"][0], 2**62 + 1)
        exact = saltjoin.select(self.TABLE).to_pandas(exact_decimals=True)
        self.assertEqual(list(exact["price"]), self.TABLE["price"].to_pylist())

    def test_a_late_failure_is_the_jobs_own_error(self):
        result = saltjoin.select(pyarrow.table({"n": range(5_000_000)}), select="1 / (n - 4999999)")
        with self.assertRaisesRegex(saltjoin.Error, "zero"):
            result.to_arrow()


class Lists(ModuleTest):
    def test_a_list_for_one_join_is_a_key_of_several_parts(self):
        pairs = pyarrow.table({"product_id": [7, 7], "qty": [1, 5], "tag": ["x", "y"]})
        result = saltjoin.join("orders.csv", pairs, on=["product_id", "qty"], select="order_id,tag")
        self.assertEqual(result.to_arrow().to_pydict(), {"order_id": [4], "tag": ["x"]})

    def test_an_input_may_be_a_list_of_paths(self):
        Path("more").mkdir()
        Path("more/1.csv").write_text("id,name\n9,oil\n")
        paths = [Path("more"), "products.csv"]
        self.assertEqual(saltjoin.select(paths).to_arrow()["id"].to_pylist(), [9, 7, 8])
        self.assertEqual(saltjoin.join("orders.csv", paths, on="product_id=id").to_arrow().num_rows, 4)
        tables = {"a": paths, "b": ["more/*.csv", "products.csv"]}
        counts = saltjoin.sql("SELECT count(*) n, sum(b.id) s FROM a, b", tables=tables)
        self.assertEqual(counts.to_arrow().to_pylist(), [{"n": 9, "s": 72}])

    def test_no_output_touches_a_listed_input(self):
        Path("more").mkdir()
        Path("more/1.csv").write_text("id,name\n9,oil\n")
        for keywords in ({"output": "products.csv"}, {"output": "more/2.csv"}, {"report": "products.csv"}):
            with self.assertRaisesRegex(saltjoin.UsageError, "the input"):
                saltjoin.select(["more", "products.csv"], overwrite=True, **keywords)

    def test_a_list_has_only_paths_that_exist(self):
        self.assertRaisesRegex(saltjoin.UsageError, "empty", saltjoin.select, [])
        self.assertRaisesRegex(TypeError, "only paths", saltjoin.select, ["orders.csv", pyarrow.table({})])
        self.assertRaisesRegex(saltjoin.Error, "absent.csv", saltjoin.select, ["orders.csv", "absent.csv"])
