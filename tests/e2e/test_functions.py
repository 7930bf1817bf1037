"""Nested columns of typed files in expressions and outputs, the ordered aggregates at size, and the manual's list."""

import re
import statistics
from datetime import date, datetime, timezone
from decimal import Decimal
from pathlib import Path

import pyarrow as pa

from typed import TypedTest

PLACE = pa.struct([("City", pa.string()), ("since", pa.date32()), ("seen", pa.timestamp("us", "UTC"))])
LINE = pa.struct([("price", pa.decimal128(6, 2)), ("weight", pa.float32()), ("code", pa.binary())])
PLACES = [{"City": 'Å"s', "since": date(2024, 2, 29), "seen": datetime(2024, 3, 1, 8, tzinfo=timezone.utc)}, None]
LINES = [[{"price": Decimal("9.50"), "weight": 0.5, "code": b"\0\xff"}, None], []]
STOCK = [[(7, ["a", None]), (10, [])], None]


class Nested(TypedTest):
    def put_shops(self, name):
        self.put(
            name,
            {
                "id": [1, 2],
                "place": pa.array(PLACES, PLACE),
                "lines": pa.array(LINES, pa.list_(LINE)),
                "stock": pa.array(STOCK, pa.map_(pa.int32(), pa.list_(pa.string()))),
            },
        )

    def test_parts_are_read_with_their_types(self):
        for name in ("shops.parquet", "shops.orc"):
            with self.subTest(name):
                self.put_shops(name)
                table = self.table(
                    f'sql "SELECT place.city, place.since + 1 AS day, lines[0].price, lines.weight, stock[7][0] AS a, '
                    f"size(stock) AS n, crc32(lines[0].code) AS c FROM '{name}' WHERE place.seen < current_timestamp\""
                )
                self.assertEqual(
                    list(table.to_pylist()[0].values()),
                    ['Å"s', date(2024, 3, 1), Decimal("9.50"), [0.5, None], "a", 2, 0x6CDBFD72],
                )
                self.assertEqual(table.schema.field("price").type, pa.decimal128(6, 2))

    def test_computed_values_are_written_as_they_were_read(self):
        self.put_shops("shops.parquet")
        query = (
            "SELECT collect_list(place) AS places, first(lines) AS lines, max_by(stock, -id) AS stock, "
            "collect_set(id * 0.5) AS halves, str_to_map('a:1,b') AS pairs FROM 'shops.parquet'"
        )
        expected = {
            "places": PLACES[:1],
            "lines": LINES[0],
            "stock": STOCK[0],
            "halves": [Decimal("0.5"), Decimal("1.0")],
            "pairs": [("a", "1"), ("b", None)],
        }
        for output in ("out.parquet", "out.orc", "out.arrow"):
            with self.subTest(output):
                self.assertEqual(self.table(f'sql "{query}"', output).to_pylist(), [expected])

    def test_a_map_explodes_into_typed_keys_and_values(self):
        self.put_shops("shops.parquet")
        table = self.table("sql \"SELECT id, explode_outer(stock) FROM 'shops.parquet'\"")
        self.assertEqual(table.to_pydict(), {"id": [1, 1, 2], "key": [7, 10, None], "value": [["a", None], [], None]})

    def test_an_insert_gives_a_list_its_declared_type(self):
        script = "CREATE TABLE t (xs ARRAY<DECIMAL(4,1)>) USING parquet; INSERT INTO t SELECT split('1,2.25', ',')"
        self.assert_status(self.run_words(f'sql "{script}" --warehouse w'), 0)
        table = self.table("sql 'SELECT xs FROM t' --warehouse w")
        self.assertEqual(table.to_pydict(), {"xs": [[Decimal("1.0"), Decimal("2.3")]]})

    def test_an_unknown_field_is_refused(self):
        self.put_shops("shops.parquet")
        self.assert_refused("sql \"SELECT place.town FROM 'shops.parquet'\"", 2, "column 14", "'town'", "City: text")


class AtSize(TypedTest):
    def test_ordered_aggregates_are_the_same_for_any_threads_and_memory(self):
        groups = {}
        lines = ["id,k,x,pad\n"]
        for row in range(120_000):
            key, value = row % 3 if row % 2 else 0, row * 7919 % 10_007
            groups.setdefault(key, []).append((value, row))
            lines.append(f"{row},{key},{value},{'p' * 200}\n")
        self.write({"t.csv": "".join(lines).encode()})
        expected = ["k,a,b,c,d,e,f,g"] + [
            f"{key},{statistics.median(x for x, _ in rows):g},{rows[0][0]},{rows[-1][0]},{min(rows)[1]},"
            f"{rows[len(rows) // 2][1]},{len({x for x, _ in rows})},200"
            for key, rows in sorted(groups.items())
        ]
        query = (
            "SELECT k, median(x) AS a, first(x) AS b, last(x) AS c, min_by(id, x) AS d, "
            "collect_list(id)[count(*) div 2] AS e, size(collect_set(x)) AS f, length(last(pad)) AS g "
            "FROM 't.csv' GROUP BY k ORDER BY k"
        )
        for options in ("--threads 1", "--threads 4 --memory 64M"):
            with self.subTest(options):
                self.assertEqual(self.text(f'sql "{query}" {options}'), expected)

    def test_each_row_draws_the_same_for_any_threads_and_output(self):
        self.write({"t.csv": b"id\n" + b"".join(b"%d\n" % row for row in range(300_000))})
        expected = self.text("select t.csv --select 'id,rand():r' --threads 1")[1:]
        self.assertEqual(len({line.split(",")[1] for line in expected}), len(expected))
        self.text("select t.csv --select 'id,rand():r' --threads 4 --part-size 1M -o out/")
        parts = [path.read_text().splitlines() for path in sorted((self.root / "out").glob("part-*"))]
        self.assertTrue([line for part in parts for line in part if line != "id,r"] == expected)


class Manual(TypedTest):
    def test_lists_the_functions_as_the_help_does(self):
        page = (Path(__file__).resolve().parents[2] / "docs/functions.md").read_text()
        rows = re.findall(r"^\| `(\w+\(.*?)` \| (.*) \|$", page, re.MULTILINE)
        in_manual = [f"{example} {meaning.replace('`', '')}" for example, meaning in rows]
        listed = self.saltjoin("sql --help").out.decode().split("\nFunctions: ", 1)[1]
        in_help = [" ".join(entry.split()) for entry in re.findall(r"^  \w.*\n(?:    .*\n)*", listed, re.MULTILINE)]
        self.assertGreater(len(in_help), 100)
        self.assertEqual(in_manual, in_help)
