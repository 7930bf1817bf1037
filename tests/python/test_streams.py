"""Arrow streams as inputs and as the result."""

import datetime
import gc
import itertools
import re
import signal
from decimal import Decimal
from pathlib import Path

import duckdb
import pandas
import polars
import pyarrow
import pyarrow.parquet

import saltjoin
from support import HANG_SECONDS, ModuleTest, command, threads

ORDERS = pyarrow.table({"order_id": [1, 2, 3, 4], "product_id": [7, 8, 9, 7]})
PRODUCTS = pyarrow.table({"id": [7, 8], "name": ["tea", "jam"]})
JOINED = {"order_id": [1, 2, 3, 4], "name": ["tea", "jam", None, "tea"]}
BATCH = pyarrow.record_batch({"n": range(100_000)})


def joined(orders=ORDERS, products=PRODUCTS, **keywords):
    return saltjoin.join(orders, products, on="product_id=id", how="left", select="order_id,name", **keywords)


def rows_of(result):
    return pyarrow.table(result).to_pydict()


def stream_of(batches):
    return pyarrow.RecordBatchReader.from_batches(BATCH.schema, batches)


class Inputs(ModuleTest):
    def test_each_library_gives_inputs(self):
        for name, convert in {
            "a table in pieces": lambda table: pyarrow.Table.from_batches(table.to_batches(max_chunksize=1)),
            "a reader": pyarrow.Table.to_reader,
            "pandas": pyarrow.Table.to_pandas,
            "Polars": polars.DataFrame,
            "two relations of one DuckDB connection": duckdb.from_arrow,
            "a result": saltjoin.select,
        }.items():
            with self.subTest(name):
                self.assertEqual(rows_of(joined(convert(ORDERS), convert(PRODUCTS))), JOINED)

    def test_a_table_meets_text_and_parquet(self):
        pyarrow.parquet.write_table(PRODUCTS, "products.parquet")
        for products in ("products.csv", "products.parquet"):
            self.assertEqual(rows_of(joined(products=products)), JOINED)
        words = ["--on", "product_id=id", "--select", "name", "-o", "out.parquet"]
        self.assertEqual(command("join", "orders.csv", "products.parquet", *words).returncode, 0)
        self.assertEqual(pyarrow.parquet.read_table("out.parquet").to_pydict(), {"name": ["tea", "jam", "tea"]})

    def test_values_and_types_pass_unchanged(self):
        table = pyarrow.table(
            {
                "small": pyarrow.array([0, 1, None, 255], pyarrow.uint8()),
                "text": ["skipped", "", None, 'é,"\n'],
                "truth": [False, True, None, False],
                "price": [None, Decimal("1.50"), None, Decimal("-20.25")],
                "at": pyarrow.array([0, 1, None, 2], pyarrow.timestamp("us", "Europe/Oslo")),
                "day": [None, datetime.date(2024, 2, 29), None, datetime.date.min],
                "nested": [None, [{"x": 0.5}], None, []],
            }
        ).slice(1)
        self.assertEqual(pyarrow.table(saltjoin.select(table)), table)
        self.assertEqual(pyarrow.table(saltjoin.select(table.slice(0, 0))), table.slice(0, 0))

    def test_categories_are_their_values(self):
        frame = polars.DataFrame({"city": polars.Series(["Oslo", None, "Oslo"], dtype=polars.Categorical)})
        counted = saltjoin.aggregate(frame, group_by="city", agg="count")
        self.assertEqual(rows_of(counted), {"city": ["Oslo", None], "count": [2, 1]})

    def test_a_reader_serves_jobs_that_read_twice(self):
        for keywords in ({"verify": True}, {"max_rows": 4}):
            self.assertEqual(rows_of(joined(ORDERS.to_reader(), PRODUCTS.to_reader(), **keywords)), JOINED)
        reader = ORDERS.to_reader()
        self.assertEqual(rows_of(saltjoin.join(reader, reader, on="product_id", agg="count")), {"count": [6]})

    def test_skew_and_inspect_take_a_table(self):
        self.assertEqual(saltjoin.skew(ORDERS, key="product_id", top=1).top[0].key, ("7",))
        self.assertRegex(saltjoin.inspect(ORDERS), "product_id.*: int64")

    def test_a_stream_that_fails_fails_the_job(self):
        def batches():
            yield BATCH
            raise ValueError("the source has dried up")

        with self.assertRaisesRegex(saltjoin.Error, "<pyarrow.RecordBatchReader>: .*dried up"):
            saltjoin.select(stream_of(batches()), output="out.csv")
        self.assertEqual(self.new_files(), set())

    def test_what_is_no_table_is_refused(self):
        with self.assertRaisesRegex(TypeError, "__arrow_c_stream__"):
            saltjoin.select({"n": [1]})
        with self.assertRaisesRegex(saltjoin.Error, "<polars.Series>: its rows cannot be read"):
            saltjoin.select(polars.Series([1]))


class Results(ModuleTest):
    def test_each_library_reads_the_result(self):
        self.assertEqual(polars.DataFrame(joined()).to_dict(as_series=False), JOINED)
        self.assertEqual(pandas.DataFrame.from_arrow(joined())["order_id"].tolist(), JOINED["order_id"])
        result = joined()
        self.assertEqual(duckdb.sql("SELECT sum(order_id) FROM result WHERE name = 'tea'").fetchall(), [(5,)])
        self.assertEqual(result.report["rows_written"], 4)

    def test_dense_and_sparse_stretches_keep_their_order(self):
        kept = [n for n in range(1_500_000) if n // 200_000 % 2 == 0 or n % 1000 == 0]
        rows = pyarrow.table({"n": range(1_500_000)})
        where = "n % 400000 < 200000 or n % 1000 = 0"
        self.assertEqual(rows_of(saltjoin.select(rows, where=where))["n"], kept)
        self.assertEqual(rows_of(saltjoin.select(rows, where=where, limit=300_000))["n"], kept[:300_000])

    def test_text_has_the_type_of_its_kind_unless_it_is_given_another(self):
        result = saltjoin.select("orders.csv", select="order_id,qty", types="order_id:text", limit=1)
        self.assertEqual(rows_of(result), {"order_id": ["1"], "qty": [2]})

    def test_the_report_may_come_before_the_rows(self):
        result = saltjoin.select(stream_of([BATCH] * 50))
        self.assertEqual(result.report["rows_written"], 5_000_000)
        self.assertEqual(pyarrow.table(result), pyarrow.Table.from_batches([BATCH] * 50))

    def test_it_is_read_once(self):
        result = joined()
        first, second = (pyarrow.RecordBatchReader.from_stream(result) for _ in range(2))
        self.assertEqual(first.read_all().to_pydict(), JOINED)
        self.assertRaisesRegex(OSError, "has been read", second.read_all)
        self.assertRaisesRegex(saltjoin.UsageError, "has been read", rows_of, result)
        self.assertRaisesRegex(saltjoin.UsageError, "gone to the output", rows_of, joined(output="out.csv"))

    def test_side_files_come_with_its_end(self):
        result = joined(unmatched={"a": "lost.csv"})
        self.assertFalse(Path("lost.csv").exists())
        rows_of(result)
        self.assertEqual(Path("lost.csv").read_text(), "order_id,product_id\n3,9\n")

    def test_an_endless_result_is_made_as_it_is_read_and_stops_when_dropped(self):
        rows_of(joined(BATCH.rename_columns(["product_id"]).append_column("order_id", BATCH["n"])))
        idle = threads()
        result = saltjoin.join(
            stream_of(itertools.repeat(BATCH)), PRODUCTS, on="n=id", how="left", unmatched={"a": "lost.csv"}
        )
        reader = pyarrow.RecordBatchReader.from_stream(result)
        del result
        self.assertEqual(reader.read_next_batch()["name"][7].as_py(), "tea")
        del reader
        gc.collect()
        self.wait_until(lambda: threads() <= idle)
        self.assertEqual(self.new_files(), set())

    def test_a_closed_result_does_not_pass_for_a_whole_one(self):
        with saltjoin.select(stream_of(itertools.repeat(BATCH))) as result:
            reader = pyarrow.RecordBatchReader.from_stream(result)
            reader.read_next_batch()
        self.assertRaisesRegex(OSError, "cancelled", reader.read_all)

    def test_a_late_failure_reaches_the_reader(self):
        has_begun = False

        def batches():
            while not has_begun:
                yield BATCH
            raise ValueError("the source has dried up")

        result = saltjoin.select(stream_of(batches()))
        has_begun = True
        self.assertRaisesRegex(OSError, "dried up", rows_of, result)
        with self.assertRaisesRegex(saltjoin.Error, "dried up"):
            _ = result.report

    def test_the_interpreter_ends_beside_an_unread_result(self):
        script = (
            "import itertools, pyarrow, saltjoin\n"
            "batch = pyarrow.record_batch({'n': range(100_000)})\n"
            "result = saltjoin.select(pyarrow.RecordBatchReader.from_batches(batch.schema, itertools.repeat(batch)))\n"
            "reader = pyarrow.RecordBatchReader.from_stream(result)\n"
            "print(reader.read_next_batch()['n'][5])"
        )
        self.assertEqual(self.output_of(script), "5\n")

    def test_ctrl_c_stops_a_reader_that_waits(self):
        """After the first rows, the filter lets none pass."""
        script = (
            "import pyarrow, saltjoin\n"
            "batch, other = (pyarrow.record_batch({'n': [n] * 100_000}) for n in (1, 0))\n"
            "source = pyarrow.RecordBatchReader.from_batches(batch.schema, iter(lambda: batch, None))\n"
            "result = saltjoin.select(source, where='n = 1')\n"
            "batch = other\n"
            "try:\n"
            "    try: print('reading', flush=True); pyarrow.table(result)\n"
            "    except OSError: print('swallowed'); print('and gone on')\n"
            "except KeyboardInterrupt: print('interrupted')"
        )
        with self.python(script) as process:
            self.assertEqual(process.stdout.readline(), "reading\n")
            process.send_signal(signal.SIGINT)
            self.assertEqual(process.wait(HANG_SECONDS), 0)
            self.assertEqual(process.stdout.read().splitlines()[-1], "interrupted")


class Manual(ModuleTest):
    def test_the_examples_run(self):
        project = Path(__file__).resolve().parents[2]
        for page in ("README.md", "docs/python.md"):
            with self.subTest(page):
                command("gen", "retail", "--orders", "1K", "--products", "100", "--format", "csv", "--overwrite")
                blocks = re.findall(r"^```python\n(.*?)^```", (project / page).read_text(), re.MULTILINE | re.DOTALL)
                self.assertIn("shape:", self.output_of("".join(blocks)))
