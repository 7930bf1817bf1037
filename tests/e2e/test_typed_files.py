"""Parquet, ORC and Arrow files: their parts, row groups, damage and size."""

import random
import struct
import unittest
import uuid
from datetime import date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq

from harness import DEVICE
from typed import TypedTest

FORMATS = ("parquet", "orc", "arrow")
TIME = ("/usr/bin/time", "--format=%M", "--output=peak")


class Reading(TypedTest):
    def test_formats_are_known_by_content(self):
        for kind in (*FORMATS, "arrows"):
            self.put(f"t.{kind}", {"k": [1, 2], "v": ["x", None]})
            (self.root / f"t.{kind}").replace(self.root / "t.csv")
            self.assertEqual(self.text("select t.csv --select v,k"), ["v,k", "x,1", ",2"])
            self.assertEqual(self.text("aggregate t.csv --agg count"), ["count", "2"])

    def test_parts_are_matched_by_name_and_widened(self):
        self.put("d/1.parquet", {"id": pa.array([1], pa.int32()), "p": [Decimal("1.5")]})
        self.put("d/2.parquet", {"id": pa.array([], pa.string())})
        self.put("d/3.orc", {"note": ["new"], "p": [Decimal("10.25")], "id": [2**40]})
        self.assert_columns(
            self.table("select d"),
            id=(pa.int64(), [1, 2**40]),
            p=(pa.decimal128(4, 2), [Decimal("1.50"), Decimal("10.25")]),
            note=(pa.string(), [None, "new"]),
        )
        self.assert_refused("select d --select '1 / (p - 10.25):q'", 1, "d/3.orc: row 1")
        self.put("d/4.parquet", {"id": [True]})
        self.assert_refused("select d", 1, "d/4.parquet", "d/3.orc", "bool", "int64")

    def test_partition_columns_follow_the_files_own(self):
        self.put("d/year=2024/zone=a%2Fb/0.parquet", {"n": [1]})
        self.put("d/year=2025/zone=__HIVE_DEFAULT_PARTITION__/0.parquet", {"n": [2]})
        self.assertEqual(self.text("select d"), ["n,year,zone", "1,2024,a/b", "2,2025,"])
        self.assertEqual(self.table("select d --types year:int32")["year"].type, pa.int32())

    def test_layouts_are_read_as_their_values(self):
        words = pa.array(["x", None, "a text of more than twelve bytes"] * 50)
        lists = pa.array([[1, 2], None, [3, None]] * 50, pa.list_(pa.int8(), 2))
        ids = pa.array([uuid.UUID(int=7).bytes] * 150, pa.uuid())
        columns = {"coded": words.dictionary_encode(), "view": words.cast(pa.string_view()), "pair": lists, "id": ids}
        self.put("t.arrow", columns, max_chunksize=40)
        plain = pa.table(columns | {"coded": words, "view": words})
        self.assertEqual(self.table("select t.arrow --batch-size 500", "out.arrow"), plain)

    def test_int96_keeps_its_value(self):
        far = pa.array([datetime(9999, 12, 31, 23, 59, 59), datetime(1, 1, 1)])
        fine = pa.array([1, 2], pa.timestamp("ns"))
        self.put("t.parquet", {"far": far, "fine": fine}, use_deprecated_int96_timestamps=True, store_schema=False)
        self.assertEqual(self.table("select t.parquet"), pa.table({"far": far, "fine": fine}))

    def test_int96_that_overflowed_in_spark(self):
        micros, day = 9089380393200000000, 86400 * 10**6
        days, rest = divmod(2**64 - micros - 2440588 * day, day)
        options = {"use_deprecated_int96_timestamps": True, "compression": "none", "store_schema": False}
        self.put("t.parquet", {"at": pa.array([None, 0], pa.timestamp("us"))}, **options)
        epoch = struct.pack("<qi", 0, 2440588)
        self.write({"t.parquet": self.read("t.parquet").replace(epoch, struct.pack("<qi", -rest * 1000, -days))})
        self.assertEqual(self.table("select t.parquet")["at"].cast(pa.int64()).to_pylist(), [None, micros])

    def test_int96_never_loses_digits_unsaid(self):
        late = pa.array([0] * 9000 + [1], pa.timestamp("ns"))
        nested = pa.ListArray.from_arrays(range(9002), late)
        self.put("t.parquet", {"flat": late, "nested": nested}, use_deprecated_int96_timestamps=True)
        for name in ("flat", "nested"):
            self.assert_refused(f"select t.parquet --select {name}", 1, "t.parquet", name, "nanoseconds")

    def test_a_code_must_be_in_its_dictionary_unless_it_is_padding(self):
        self.put("t.parquet", {"n": [7, 8, 9] * 4 + [9]}, compression="none")
        whole = (self.root / "t.parquet").read_bytes()
        codes = bytes([0b00100100, 0b01001001, 0b10010010, 0b00000010])  # Two bits each, and three of padding.
        self.assertEqual(whole.count(codes), 1)
        self.write({"t.parquet": whole.replace(codes, codes[:3] + bytes([0b11111110]))})
        self.assertEqual(self.text("aggregate t.parquet --agg sum(n)")[1], "105")
        self.write({"t.parquet": whole.replace(codes, codes[:3] + bytes([0b00000011]))})
        self.assert_refused("aggregate t.parquet --agg sum(n)", 1, "not in its dictionary")

    def test_a_damaged_file_is_named(self):
        for kind in FORMATS:
            self.put(f"t.{kind}", {"k": range(1000)})
            self.write({f"t.{kind}": self.read(f"t.{kind}")[:-20]})
            self.assert_refused(f"select t.{kind}", 1, f"t.{kind}: ", "damaged or cut short")
        self.put("t.parquet", {"k": range(1000)}, write_page_checksum=True, compression="none")
        self.write({"t.parquet": self.read("t.parquet").replace(b"\x07" + bytes(7), b"\x08" + bytes(7), 1)})
        self.assert_refused("select t.parquet -o out.csv", 1, "t.parquet: ", "damaged")
        self.write({"t.parquet": b"PARE" + bytes(40) + b"\x08\0\0\0PARE"})
        self.assert_refused("select t.parquet", 1, "t.parquet: ", "encrypted")

    def test_text_and_typed_files_do_not_mix_in_one_input(self):
        self.put("d/1.parquet", {"k": [1]})
        self.write({"d/2.csv": b"k\n2\n"})
        self.assert_refused("select d", 1, "d/2.csv")
        self.assert_status(self.saltjoin("select - --header all", feed=self.read("d/1.parquet")), 1, "Parquet", "pipe")

    def test_inspect_and_explain_tell_what_the_footers_do(self):
        self.put("t.parquet", {"k": range(10), "day": [date.today()] * 10}, row_group_size=4)
        described = self.text("inspect t.parquet")
        for line in ("format: Parquet", "rows: 10, in 3 row groups", "  2 'day': date"):
            self.assertIn(line, described)
        self.assertIn("scan t.parquet, 10 rows: a.k", self.text("select t.parquet --select k --explain")[-1])


class Pruning(TypedTest):
    def test_only_row_groups_without_a_match_are_left_unread(self):
        rows = range(40)
        columns = {
            "n": rows,
            "x": [float("nan") if row == 5 else row / 2 for row in rows],
            "s": [None if row >= 30 else f"k{row:02}" for row in rows],
            "p": [Decimal(row - 20).scaleb(-1) for row in rows],
            "at": [datetime(2000 + row, 1, 1) for row in rows],
        }
        self.put("t.parquet", columns, row_group_size=10)
        self.put("plain.parquet", columns, write_statistics=False)
        for condition, pruned in (
            ("n = 10", 30),
            ("n < 10 or n > 29", 20),
            ("not n between 10 and 29", 20),
            ("n in (9, 40)", 30),
            ("n in (35, -1, 12, null)", 20),
            ("s in ('k15', 'a', 'z')", 30),
            ("x in (2.5, 100)", 30),
            ("n not in (1, 2)", 0),
            ("n <> 3", 0),
            ("x > 100", 0),
            ("x < 5", 30),
            ("s >= 'k20'", 30),
            ("s is null", 30),
            ("p > -0.15 and p <= 0", 20),
            ("year(at) = 2015", 30),
            ("at >= '2029-01-01'", 20),
            ("n + 1 = 3", 0),
        ):
            with self.subTest(condition):
                lines, report = self.report(f'select t.parquet --where "{condition}"')
                self.assertEqual(lines, self.text(f'select plain.parquet --where "{condition}"'))
                self.assertEqual(
                    (report["inputs"][0]["pruned_rows"], report["inputs"][0]["rows_read"]), (pruned, 40 - pruned)
                )

    def test_pruning_hides_no_fault_and_moves_no_row_number(self):
        self.put("t.parquet", {"n": range(40)}, row_group_size=10)
        self.assert_refused("select t.parquet --where '1 / (n - 3) < 5 and n > 30'", 1, "row 4")
        self.assert_refused("select t.parquet --where 'n > 30 and 1 / (n - 33) < 5'", 1, "row 34")

    def test_partition_folders_rule_files_out(self):
        for year in (2023, 2024, 2025):
            self.put(f"d/year={year}/0.orc", {"n": [year, 0]})
        self.write({"ns.csv": b"n\n2024\n2025\n"})
        for options in (
            "--where 'year = 2024'",
            "--filter \"a=year like '%4'\"",
            "--types a=year:int32 --where 'year * 2 = 4048'",
        ):
            lines, report = self.report(f"join d ns.csv --on n {options}")
            self.assertEqual((lines, report["inputs"][0]["pruned_rows"]), (["n,year", "2024,2024"], 4))


class Writing(TypedTest):
    def test_orc_gets_the_nearest_types_that_lose_nothing(self):
        self.put(
            "t.parquet",
            {
                "u8": pa.array([255], pa.uint8()),
                "u64": pa.array([2**64 - 1], pa.uint64()),
                "l": [[1.5]],
                "t": pa.array([1], pa.time64("us")),
            },
        )
        self.assert_columns(
            self.table("select t.parquet --select u8,u64,l", "out.orc"),
            u8=(pa.int16(), [255]),
            u64=(pa.decimal128(20, 0), [Decimal(2**64 - 1)]),
            l=(pa.list_(pa.float64()), [[1.5]]),
        )
        self.assert_refused("select t.parquet -o all.orc", 2, "'t'", "time(us)")

    def test_a_logical_type_that_arrow_lacks_is_kept(self):
        self.put(
            "t.parquet", {"at": pa.array([1], pa.time64("us"))}, store_schema=False, write_time_adjusted_to_utc=True
        )
        self.assertEqual(self.table("select t.parquet"), self.get("t.parquet"))
        self.assertIn("isAdjustedToUTC=true", str(pq.ParquetFile(self.root / "out.parquet").schema))

    def test_an_empty_result_has_its_columns(self):
        self.put("t.parquet", {"k": [1]})
        for kind in FORMATS:
            self.assert_columns(self.table("select t.parquet --where 'k > 1'", f"out.{kind}"), k=(pa.int64(), []))
            self.assertEqual(self.text(f"select out.{kind}"), ["k"])

    def test_parts_and_standard_output(self):
        self.put("t.parquet", {"k": range(50_000)})
        for kind in FORMATS:
            self.text(f"select t.parquet -o {kind}/ --out-format {kind} --part-size 40K --compress none")
            parts = [name for name in self.names(kind) if name != "_SUCCESS"]
            self.assertGreater(len(parts), 1 if kind != "orc" else 0)
            self.assertEqual(pa.concat_tables(self.get(f"{kind}/{name}") for name in parts), self.get("t.parquet"))
        self.write({"piped.parquet": self.saltjoin("select t.parquet --out-format parquet").out})
        self.assertEqual(self.get("piped.parquet"), self.get("t.parquet"))

    def test_codecs(self):
        self.put("t.parquet", {"k": [1]})
        for options, codec in (
            ("", "SNAPPY"),
            ("--compress zst", "ZSTD"),
            ("--compress gz", "GZIP"),
            ("--compress none", "UNCOMPRESSED"),
        ):
            self.table(f"select t.parquet {options}")
            self.assertEqual(pq.read_metadata(self.root / "out.parquet").row_group(0).column(0).compression, codec)
        self.assert_refused("select t.parquet --compress snappy -o out.arrow", 2, "zst")
        self.assert_refused("select t.parquet --compress snappy -o out.csv", 2, "text")

    def test_unmatched_rows_may_be_typed_too(self):
        self.put("a.parquet", {"k": pa.array([1, 2], pa.int16()), "v": [[1], [2]]})
        self.write({"b.csv": b"k\n1\n3\n"})
        self.text("join a.parquet b.csv --on k --unmatched a=lost.parquet --unmatched b=unused.arrow --verify")
        self.assertEqual(self.get("lost.parquet"), self.get("a.parquet").slice(1))
        self.assert_columns(self.get("unused.arrow"), k=(pa.int64(), [3]))

    def test_text_that_is_not_utf8_is_refused(self):
        self.write({"t.csv": b"name\ncaf\xe9\n"})
        self.assert_refused("select t.csv --header all -o out.parquet", 1, "UTF-8", "--encoding")
        self.assertEqual(self.names("."), ["t.csv"])


class Large(TypedTest):
    def test_every_kind_of_join_with_a_hot_key(self):
        dice = random.Random(3)
        left = [dice.choice((7, 7, None, dice.randrange(3000))) for _ in range(20_000)]
        right = {key: f"p{key}" for key in range(0, 4000, 3)} | {7: "hot"}
        self.put("a.parquet", {"k": pa.array(left, pa.int32()), "row": range(len(left))}, row_group_size=3000)
        self.put("b.orc", {"k": list(right), "name": list(right.values())})
        pairs = [(key, row, right.get(key)) for row, key in enumerate(left)]
        matched = [pair for pair in pairs if pair[2]]
        unused = [(key, None, right[key]) for key in sorted(right.keys() - set(left))]
        expected = {
            "inner": matched,
            "left": pairs,
            "right": matched + unused,
            "full": pairs + unused,
            "semi": [pair[:2] for pair in matched],
            "anti": [pair[:2] for pair in pairs if not pair[2]],
        }
        for how, rows in expected.items():
            for options in ("--batch-size 20K", "--partitions 5 --salts 3"):
                with self.subTest(how=how, options=options):
                    table = self.table(f"join a.parquet b.orc --on k --how {how} {options}")
                    self.assertTrue(list(zip(*table.to_pydict().values(), strict=True)) == rows)

    @unittest.skipUnless(DEVICE == "cpu", "the host build keeps its device memory in the process")
    def test_a_row_group_larger_than_the_memory_limit(self):
        rows = 1_500_000
        table = pa.table({"k": range(rows), "v": [f"{row:0100}" for row in range(rows)]})
        self.put("t.parquet", table, row_group_size=rows)
        command = "select t.parquet --order-by k:desc --memory 128M --temp-dir . -o out.parquet --report job.json"
        self.assert_status(self.saltjoin(command, wrapper=TIME), 0)
        self.assertLessEqual(int(self.read("peak")) * 1024, 1.25 * (128 << 20))
        self.assertNotIn(b'"spilled_bytes": 0', self.read("job.json"))
        self.assertTrue(self.get("out.parquet").sort_by("k") == table)
        self.put("t.arrow", table)
        self.assert_refused("select t.arrow --memory 128M -o out.csv", 1, "t.arrow", "raise --memory")
