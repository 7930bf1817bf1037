"""Filters, arithmetic and totals over typed columns give the same, however a file lays its values out."""

import random
from datetime import date, datetime, timedelta
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq

from typed import TypedTest

ROWS = 3000
SMALL_GROUPS = {"row_group_size": 100}
LAYOUTS = {
    "bytes.parquet": {},
    "integers.parquet": {"store_decimal_as_integer": True, "data_page_version": "2.0", **SMALL_GROUPS},
    "plain.parquet": {"use_dictionary": False},
    "mixed.parquet": {"dictionary_pagesize_limit": 40, "data_page_size": 50, "write_batch_size": 7},
    "deltas.parquet": {"use_dictionary": False, "column_encoding": {"n": "DELTA_BINARY_PACKED"}, "compression": "zstd"},
    "sliced.orc": {"batch_size": 500},
    "sliced.arrow": {"max_chunksize": 701},
}


def sample_table():
    draw = random.Random(23)

    def column(kind, make, nulls=0.1):
        return pa.array([None if draw.random() < nulls else make() for _ in range(ROWS)], kind)

    return pa.table(
        {
            "id": pa.array(range(ROWS), pa.int32()),
            "n": column(pa.int64(), lambda: draw.randint(-9, 9)),
            "big": column(pa.int64(), lambda: draw.choice((2**63 - 1, -(2**63), 2**61, -(2**31), 5))),
            "price": column(pa.decimal128(15, 2), lambda: Decimal(draw.randint(-(10**7), 10**7)).scaleb(-2)),
            "rate": column(pa.decimal128(4, 3), lambda: Decimal(draw.randint(-100, 100)).scaleb(-3), 0),
            "wide": column(pa.decimal128(30, 1), lambda: Decimal(draw.choice((1, -25, 10**25))).scaleb(-1)),
            "x": column(pa.float64(), lambda: draw.choice((0.0, -0.0, 1.5, -2.0, float("nan"), float("inf")))),
            "day": column(pa.date32(), lambda: date(1969, 12, 1) + timedelta(draw.randrange(60))),
            "due": column(pa.date32(), lambda: date(1969, 12, 1) + timedelta(draw.randrange(60))),
            "at": column(pa.timestamp("us"), lambda: datetime(draw.choice((1999, 2024, 2024, 2030)), 5, 1)),
            "flag": column(pa.string(), lambda: draw.choice(("A", "N", "", "é"))),
            "mode": column(pa.string(), lambda: f"mode {draw.randrange(12)}"),
            "paid": column(pa.bool_(), lambda: draw.random() < 0.3),
            "small": column(pa.int8(), lambda: draw.randint(-128, 127)),
            "none": column(pa.int64(), lambda: 0, 1),
        }
    )


class Layouts(TypedTest):
    def setUp(self):
        super().setUp()
        self.rows = sample_table()
        self.put("whole.arrow", self.rows)
        coded = self.rows.set_column(10, "flag", self.rows["flag"].dictionary_encode())
        for name, options in LAYOUTS.items():
            self.put(name, coded if name.endswith(".arrow") else self.rows, **options)

    def same_in_all(self, command):
        expected = self.text(command.replace("@", "whole.arrow"))
        for name in LAYOUTS:
            with self.subTest(name, command=command):
                self.assertEqual(self.text(command.replace("@", name)), expected)
        return expected

    def test_filters_keep_the_same_rows(self):
        for condition in (
            "n >= 3 and price < 100.5",
            "not (n < 0 or rate = 0.05) and day <> due",
            "not (n in (1, 2.0, 3.5) and day > '1970-01-01')",
            "big > 4.5 or big <= -9223372036854775808",
            "wide < 1 and n is not null",
            "x = 0 or x > 1e300",
            "at between '2024-01-01' and '2025-01-01' and none is null",
            "flag = '' or not (mode like '%1' or flag is null)",
            "price * rate > n - 1 and upper(flag) in ('A', 'É')",
            "paid and small < 100",
            "length(flag || mode) = 7 and day < due",
        ):
            lines = self.same_in_all(f'select @ --where "{condition}" --select id,price,day,flag,mode')
            self.assertTrue(20 < len(lines) < ROWS, condition)

    def test_filters_and_totals_are_those_of_python(self):
        groups = {}
        for row in self.rows.to_pylist():
            if row["paid"] and row["small"] is not None and row["small"] < 100 and row["rate"] > Decimal("-0.05"):
                groups.setdefault(row["n"], []).append(row["id"])
        expected = [f"{'' if n is None else n},{len(ids)},{sum(ids)},{max(ids)}" for n, ids in groups.items()]
        where = "paid and small < 100 and rate > -0.05"
        lines = self.same_in_all(f"aggregate @ --where '{where}' --group-by n --agg 'count,sum(id),max(id)'")
        self.assertEqual(lines[1:], expected)

    def test_runs_of_one_key_give_its_totals(self):
        keys = [None if row // 5 % 40 == 7 else row // 5 % 300 * 10**12 for row in range(ROWS)]
        self.put("runs.parquet", {"key": keys, "n": list(range(ROWS))})
        sums = {}
        for row, key in enumerate(keys):
            sums[key] = sums.get(key, 0) + row
        totals = self.table("aggregate runs.parquet --group-by key --agg 'sum(n):n'")
        self.assertEqual(list(zip(*totals.to_pydict().values(), strict=True)), list(sums.items()))

    def test_columns_pass_a_join_to_a_typed_output_unchanged(self):
        self.write({"twice.csv": b"k,word\n1,one\n2,two\n2,again\n"})
        names = ["id", "big", "price", "rate", "wide", "day", "at", "flag", "mode", "none"]
        words = {1: ["one"], 2: ["two", "again"]}
        rows = self.rows.to_pylist()
        expected = [
            {name: row[name] for name in names} | {"word": word} for row in rows for word in words.get(row["n"], [None])
        ]
        for name in LAYOUTS:
            for output in ("out.parquet", "out.arrow"):
                with self.subTest(name, output=output):
                    join = f"join {name} twice.csv --on n=k --types b=k:int64 --how left"
                    joined = self.table(f"{join} --select {','.join(names)},word", output)
                    self.assertEqual(joined.to_pylist(), expected)

    def test_keys_of_a_join_drop_only_rows_without_a_match(self):
        for key, values in (
            ("n", "-9, 4"),
            ("big", f"5, {2**61}"),
            ("day", "DATE '1970-01-02', NULL"),
            ("flag", "'é', ''"),
        ):
            keys = ", ".join(f"({value})" for value in values.split(", "))
            joined = f"SELECT id FROM '@' JOIN (VALUES {keys}) AS v(k) ON {key} = k ORDER BY id"
            lines = self.same_in_all(f'sql "{joined}"')
            self.assertEqual(lines, self.text(f"sql \"SELECT id FROM 'whole.arrow' WHERE {key} IN ({values})\""))
            self.assertGreater(len(lines), 20)

    def test_arithmetic_stays_exact_beyond_64_bits(self):
        self.same_in_all("select @ --select 'price * (1 - rate) * (1 + rate):a,n + rate:b,none * 2:c'")
        lines = self.same_in_all("select @ --select 'big * n - big:a'")
        pairs = zip(self.rows["big"].to_pylist(), self.rows["n"].to_pylist(), strict=True)
        self.assertEqual(lines[1:], ['""' if None in (big, n) else str(big * n - big) for big, n in pairs])

    def test_totals_and_the_order_of_groups_are_the_same(self):
        totals = "count,count(n),sum(price * (1 - rate)),avg(price),sum(none),min(day),max(n),min(at),max(none)"
        for groups in ("", "--group-by flag", "--group-by mode,flag", "--group-by n", "--group-by paid,day"):
            self.same_in_all(f"aggregate @ {groups} --agg '{totals}' --where 'rate > -0.09'")
        lines = self.same_in_all("aggregate @ --agg 'sum(big),sum(price)'")
        sums = (sum(filter(None, self.rows[name].to_pylist())) for name in ("big", "price"))
        self.assertEqual(lines[1], ",".join(map(str, sums)))

    def test_dropped_rows_are_counted_and_hide_no_fault(self):
        kept = sum(n == 2 for n in self.rows["n"].to_pylist())
        zero = self.rows["n"].to_pylist().index(0)
        self.write({"ids.csv": b"id\n1\n"})
        for name in LAYOUTS:
            with self.subTest(name):
                _, report = self.report(f"join {name} ids.csv --on id --filter 'a=n = 2' --agg count")
                counts = report["inputs"][0]
                self.assertEqual(counts["filtered_rows"] + counts["pruned_rows"], ROWS - kept)
                self.assert_refused(f"select {name} --where '1 / n > 0 and id > 2900'", 1, f"row {zero + 1}:")
                late = f"aggregate {name} --where 'id > 1500' --agg 'sum(1 / (id - 2500) / (id - 2950))'"
                self.assert_refused(f"{late} --threads 2", 1, "row 2501:")


class Stripes(TypedTest):
    def test_only_stripes_without_a_match_are_left_unread(self):
        rows = range(4096)
        columns = {
            "n": [row - 2000 for row in rows],
            "s": [None if row >= 3072 else f"k{row:04}" for row in rows],
            "p": [Decimal(row - 2000).scaleb(-2) for row in rows],
            "day": [date(1969, 1, 1) + timedelta(row) for row in rows],
        }
        self.put("t.orc", columns, stripe_size=1, batch_size=1024)
        self.put("plain.parquet", columns, write_statistics=False)
        for condition, stripes in (
            ("n = -977 or n = -976", 2),
            ("n > 2095", 4),
            ("s >= 'k2048'", 3),
            ("s is null", 3),
            ("p <= -9.77", 3),
            ("year(day) = 1969", 3),
            ("n + 1 = 3", 0),
        ):
            with self.subTest(condition):
                lines, report = self.report(f'select t.orc --where "{condition}"')
                self.assertEqual(lines, self.text(f'select plain.parquet --where "{condition}"'))
                self.assertEqual(report["inputs"][0]["pruned_rows"], 1024 * stripes)


class Pages(TypedTest):
    def test_only_pages_without_a_match_are_left_unread(self):
        rows = range(4000)
        columns = {
            "n": [row - 2000 for row in rows],
            "s": [None if row >= 3000 else f"k{row:04}" for row in rows],
            "x": [float("nan") if row == 700 else row / 2 for row in rows],
            "list": [[row] for row in rows],
        }
        self.put("t.parquet", columns, write_page_index=True, max_rows_per_page=500, write_batch_size=500)
        self.put("plain.parquet", columns)
        for condition, pages in (
            ("n = -1501 or n = -1500", 6),
            ("n >= 0 and s < 'k2500'", 7),
            ("s is null", 6),
            ("x < 100", 7),
            ("x > 1900", 0),
            ("n + 1 = 3", 0),
        ):
            with self.subTest(condition):
                lines, report = self.report(f'select t.parquet --where "{condition}"')
                self.assertEqual(lines, self.text(f'select plain.parquet --where "{condition}"'))
                counts = report["inputs"][0]
                self.assertEqual((counts["pruned_rows"], counts["rows_read"]), (500 * pages, 4000 - 500 * pages))

    def test_written_pages_and_their_statistics_are_right(self):
        draw = random.Random(5)
        rows = range(70_000)
        words = ["".join(draw.choices("abcé ", k=draw.randrange(90))) for _ in range(50)]
        source = pa.table(
            {
                "prefixed": [None if row % 97 == 0 else f"{draw.choice(words)}{draw.randrange(10**6)}" for row in rows],
                "coded_at_first": [words[row % 7] if row < 30_000 else f"{row}{words[row % 50]}" for row in rows],
                "late_nulls": pa.array([None if row > 50_000 else -row for row in rows], pa.int32()),
                "money": pa.array([Decimal(row % 300 - 200).scaleb(-2) for row in rows], pa.decimal128(9, 2)),
                "wide": pa.array([Decimal((row - 60_000) ** 5) for row in rows], pa.decimal128(25, 0)),
                "x": [float("nan") if row == 5 else row / 4 - 1 for row in rows],
            }
        )
        self.put("in.arrow", source)
        for codec in ("snappy", "zst", "none"):
            with self.subTest(codec):
                written = self.table(f"select in.arrow --compress {codec}")
                self.assertEqual(written.drop("x"), source.drop("x"))
                pq.read_table(self.root / "out.parquet", page_checksum_verification=True)
                group = pq.read_metadata(self.root / "out.parquet").row_group(0)
                for column, values in enumerate(source.slice(0, group.num_rows).to_pydict().values()):
                    known = group.column(column).statistics
                    numbers = [value for value in values if value is not None and value == value]
                    self.assertEqual((known.min, known.max), (min(numbers), max(numbers)))
                    self.assertEqual(known.null_count, values.count(None))
        self.assertEqual(self.text("diff in.arrow out.parquet")[1:], [])
