"""Totals and searches that the CPU engine reaches by a short way, against the same work done in Python."""

import operator
import random
import unittest
from collections import defaultdict
from decimal import Decimal

import pyarrow as pa

from harness import DEVICE
from typed import TypedTest

PRODUCTS = 270_000  # From 256K on, and with a far larger probe side, orders are totalled before they are joined.
ORDERS = 600_000
AMOUNTS = ("1.50", "-2.25", "7", "0.5", "19.99", "1234567.89")
RARE_AMOUNTS = ("", "0.125", "1e2", " 3", "9" * 17)


def csv_bytes(header, rows):
    return "".join(",".join(map(str, row)) + "\n" for row in [header, *rows]).encode()


def numbers(line):
    return tuple(Decimal(field) if field else None for field in line.split(","))


def rising_keys():
    """Runs of each key, which straddle the batches. All but the first stop rising somewhere."""
    keys = [row // 3 * 7 for row in range(9000)]
    return {
        "rising": keys,
        "falling at the end": [*keys, 700],
        "in two rising halves": keys + keys[::2],
        "with a null": [*keys[:5000], None, *keys[5000:]],
        "from below zero": [-(2**63), *(key - 9000 for key in keys)],
    }


class KeysInOrder(TypedTest):
    def assert_sums(self, name, keys, flags):
        sums = defaultdict(int)
        for row, key in enumerate(keys):
            sums["" if key is None else key] += row
        lines = self.text(f"aggregate {name} --group-by key --agg 'sum(n)' {flags}")
        self.assertEqual(lines[1:], [f"{key},{total}" for key, total in sums.items()])

    def test_groups_are_whole_however_the_workers_share_the_rows(self):
        for title, keys in rising_keys().items():
            self.put("t.parquet", {"key": keys, "n": list(range(len(keys)))}, row_group_size=500)
            rows = (("" if key is None else key, row) for row, key in enumerate(keys))
            self.write({"t.csv": csv_bytes(("key", "n"), rows)})
            for name in ("t.parquet", "t.csv"):
                for threads in (1, 2, 4):
                    with self.subTest(title, name=name, threads=threads):
                        self.assert_sums(name, keys, f"--threads {threads} --batch-size 4K")

    def test_texts_of_one_number_are_groups_of_their_own(self):
        keys = ["7", "8", "08", "8", "9", "100000000", "9"]
        self.write({"t.csv": csv_bytes(("key", "n"), zip(keys, range(len(keys)), strict=True))})
        self.assert_sums("t.csv", keys, "")


class NotIn(TypedTest):
    def test_a_null_on_either_side_leaves_a_row_out_unless_the_subquery_is_empty(self):
        self.put("t.parquet", {"id": [1, 2, 3, 4], "x": [10, 20, None, 30], "y": [1, 1, 2, 2]})
        self.put("s.parquet", {"x": [10, 10, None, 40], "y": [1, 1, 2, 3]})
        for test, ids in (
            ("x NOT IN (SELECT x FROM s WHERE y <> 2)", "24"),
            ("x NOT IN (SELECT x FROM s)", ""),
            ("x NOT IN (SELECT x FROM s WHERE y > 9)", "1234"),
            ("x NOT IN (SELECT x FROM s WHERE s.y = t.y)", "2"),
            ("x NOT IN (SELECT x FROM s WHERE s.y = t.y + 2)", "1234"),
            ("(x, y) NOT IN (SELECT x, y FROM s)", "2"),
            ("(x, y) NOT IN (SELECT x, y FROM s WHERE y <> 2)", "234"),
        ):
            for condition in (test, f"{test} OR id < 0"):  # Only the first is an anti join.
                with self.subTest(condition):
                    lines = self.text(f"sql 'SELECT id FROM t WHERE {condition} ORDER BY id' --warehouse .")
                    self.assertEqual("".join(lines[1:]), ids)


@unittest.skipUnless(DEVICE == "cpu", "a device has no such ways")
class TotalsBeforeTheJoin(TypedTest):
    def orders(self, ids, amounts):
        """A third have one product, and some have none."""
        dice = random.Random(27)
        products = (ids[0] if row % 3 == 0 else 5 if row % 50 == 1 else dice.choice(ids) for row in range(ORDERS))
        return [(product, dice.choice(amounts[dice.random() < 0.01])) for product in products]

    def assert_totals(self, files, orders, how):
        totals = defaultdict(list)
        for product, amount in orders:
            if product != 5 or how == "left":
                totals[product].append(amount)
        expected = []
        for product, amounts in totals.items():
            values = [int(Decimal(amount).scaleb(3)) for amount in amounts if amount not in ("", None)]
            expected.append((product, len(amounts), len(values), Decimal(f"{sum(values)}e-3") if values else None))
        totalled = "--group-by product --agg count,count(amount),sum(amount)"
        lines, report = self.report(f"join {files} --on product=id --how {how} {totalled}")
        self.assertTrue(list(map(numbers, lines[1:])) == expected)
        self.assertEqual(report["steps"][0]["rows_joined"], sum(map(len, totals.values())))

    def test_text_with_dense_or_sparse_ids_and_odd_amounts(self):
        for step, how in ((1, "inner"), (34_000_000_000_007, "left")):
            with self.subTest(step=step):
                ids = range(10, 10 + PRODUCTS * step, step)
                orders = self.orders(ids, (AMOUNTS, RARE_AMOUNTS))
                padded = ((*order, "." * 20) for order in orders)
                self.write({"o.csv": csv_bytes(("product", "amount", "note"), padded)})
                self.write({"p.csv": csv_bytes(("id",), zip(ids))})
                self.assert_totals("o.csv p.csv", orders, how)

    def test_parquet_with_nulls_and_sums_beyond_64_bits(self):
        ids = range(-(2**62), 2**62, 2**63 // PRODUCTS)
        orders = self.orders(ids, ((3, -4, 2**40), (None, 2**63 - 1)))
        products, amounts = zip(*orders, strict=True)
        self.put("o.parquet", {"product": products, "amount": amounts, "note": pa.array(range(ORDERS))})
        self.put("p.parquet", {"id": ids})
        self.assert_totals("o.parquet p.parquet", orders, "inner")

    def test_a_bad_amount_is_a_fault_only_in_a_row_that_is_joined(self):
        self.write({"p.csv": csv_bytes(("id",), zip(range(PRODUCTS)))})
        orders = [(row % PRODUCTS, "1.00000") for row in range(ORDERS)]
        command = "join o.csv p.csv --on product=id --group-by id --agg sum(amount) --limit 1"
        self.write({"o.csv": csv_bytes(("product", "amount"), [*orders, (-1, "many")])})
        self.assertEqual(self.text(command)[1], "0,3.00000")
        self.write({"o.csv": csv_bytes(("product", "amount"), [*orders, (1, "many")])})
        self.assert_refused(command, 1, "o.csv", "600002", "many")


class OneColumnInManyPlaces(TypedTest):
    def test_a_text_that_is_filtered_computed_with_and_totalled_keeps_its_own_decimals(self):
        dice = random.Random(23)
        rows = [(row // 5000, dice.choice(AMOUNTS[2:3] if row < 5000 else (*AMOUNTS, ""))) for row in range(15_000)]
        self.write({"t.csv": csv_bytes(("k", "v"), [*rows, (2, "0.125"), (2, "9" * 20)])})
        lines = self.text("sql \"SELECT k, sum(v), sum(v * (1 - v)), max(v + 1) FROM 't.csv' WHERE v < 20 GROUP BY k\"")
        kept = defaultdict(list)
        for key, text in [*rows, (2, "0.125")]:
            kept[key] += [Decimal(text)] if text and Decimal(text) < 20 else []
        expected = [(key, sum(vs), sum(v * (1 - v) for v in vs), max(vs) + 1) for key, vs in kept.items()]
        self.assertEqual(sorted(map(numbers, lines[1:])), expected)
        self.assertEqual(self.text("sql \"SELECT DISTINCT v, v + 1 FROM 't.csv' WHERE v > 5 AND v < 9\"")[1:], ["7,8"])


class ExistsWithAnInequality(TypedTest):
    def test_each_comparison_with_nulls_on_both_sides(self):
        dice = random.Random(21)
        left, right = (
            [(dice.choice((None, *range(30))), dice.choice((None, 1, 2, 3))) for _ in range(rows)] for rows in (200, 60)
        )
        for name, rows in {"l": left, "r": right}.items():
            keys, values = zip(*rows, strict=True)
            self.put(f"{name}.parquet", {"n": range(len(rows)), "k": keys, "v": values})
        for sign, holds in {"<>": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt}.items():
            found = [
                None not in (key, value) and any(key == k and v is not None and holds(value, v) for k, v in right)
                for key, value in left
            ]
            for word, wanted in {"EXISTS": True, "NOT EXISTS": False}.items():
                with self.subTest(f"{word} {sign}"):
                    query = f"SELECT n FROM l WHERE {word} (SELECT 1 FROM r WHERE r.k = l.k AND l.v {sign} r.v)"
                    expected = [str(row) for row, is_found in enumerate(found) if is_found == wanted]
                    self.assertEqual(self.text(f'sql "{query} ORDER BY 1" --warehouse .')[1:], expected)
                    self.assertIn(" passes", "".join(self.text(f'sql "EXPLAIN {query}" --warehouse .')))
