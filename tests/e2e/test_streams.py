"""Pipes at both ends, and compressed files that another implementation writes or reads."""

import bz2
import contextlib
import gzip
import json
import os
import signal
import subprocess

from harness import HEADER, JOIN, ProgramTest


class Streams(ProgramTest):
    def test_standard_input_on_either_side(self):
        joined = self.write_orders(20000, 9000)
        for flags in ("", "--verify", "--strategy repartition --batch-size 4K"):
            for name in ("orders.csv", "products.csv"):
                with self.subTest(name, flags=flags):
                    self.assert_prints(
                        self.saltjoin(f"{JOIN.replace(name, '-')} {flags}", feed=self.read(name)), joined
                    )

    def test_compressed_standard_input(self):
        joined = self.write_orders(20000, 7)
        for compress in (gzip.compress, bz2.compress):
            packed = compress(self.read("orders.csv"))
            self.assert_prints(self.saltjoin("join - products.csv --on product", feed=packed), joined)
            self.assert_status(
                self.saltjoin("join - products.csv --on product", feed=packed[:-3]), 1, "-: ", "truncated"
            )

    def test_standard_input_cannot_be_read_twice(self):
        self.assert_status(self.saltjoin("join - - --on 1", feed=b"1\t2\n"), 2)

    def test_both_inputs_are_pipes(self):
        joined = self.write_orders(20000, 9000)
        script = 'exec "$1" join <(cat orders.csv) <(cat products.csv) "${@:3}"'
        self.assert_prints(self.saltjoin("join --on product", wrapper=("bash", "-c", script, "bash")), joined)

    def test_standard_output_may_be_a_file_that_already_holds_something(self):
        joined = self.write_orders(3000, 7)
        for flags in (0, os.O_APPEND):
            self.write({"log": b"before\n"})
            with open(os.open(self.root / "log", os.O_WRONLY | flags), "wb", buffering=0) as log:
                log.seek(0, os.SEEK_END)
                self.assert_status(self.saltjoin(f"{JOIN} --batch-size 1K --threads 4", stdout=log), 0)
                log.write(b"after\n")
            self.assertTrue(self.read("log") == b"before\n" + joined + b"after\n")

    def test_a_reader_that_leaves_ends_the_job_quietly(self):
        self.write({"in.tsv": b"key\tvalue\n" * 100000})  # Ten billion pairs.
        process = self.start("join in.tsv in.tsv --on 1")
        self.assertEqual(process.stdout.readline(), b"key\tvalue\tvalue\n")
        process.stdout.close()
        result = self.finish(process)
        self.assertEqual((result.status, result.messages), (-signal.SIGPIPE, ""))

    def test_an_endless_row_is_refused_after_a_bounded_read(self):
        for start, filler in ((b"", b"x"), (b"1,2\n" * 200, b","), (b"1,2\n" * 200 + b'3,"', b"x\n")):
            with self.subTest(filler):
                command = "aggregate - --columns k,v --delimiter , --agg count --max-row-size 1M --batch-size 1M"
                process = self.start(f"{command} --threads 2", stdin=subprocess.PIPE, bufsize=0)
                sent = 0
                with contextlib.suppress(BrokenPipeError):
                    process.stdin.write(start)
                    while sent < 64 << 20:
                        sent += process.stdin.write(filler * 65536)
                line = start.count(b"\n") + 1
                self.assert_status(self.finish(process), 1, f":{line}:")
                self.assertLess(sent, 64 << 20)

    def test_gzip_output_is_standard(self):
        joined = self.write_orders(20000, 7)
        self.assert_status(self.saltjoin(f"{JOIN} --batch-size 16K -o out.csv.gz --report job.json"), 0)
        self.assertTrue(gzip.decompress(self.read("out.csv.gz")) == joined)
        self.assertEqual(json.loads(self.read("job.json"))["rows_written"], 20000)

        self.assert_status(self.saltjoin(f"{JOIN} --batch-size 16K -o out/ --compress gz --part-size 8K"), 0)
        parts = [name for name in self.names("out") if name != "_SUCCESS"]
        self.assertEqual(parts[:2], ["part-00000.csv.gz", "part-00001.csv.gz"])
        rows = b"".join(gzip.decompress(self.read(f"out/{name}")).removeprefix(HEADER) for name in parts)
        self.assertTrue(HEADER + rows == joined)

    def test_an_empty_gzip_output_is_still_gzip(self):
        self.write({"in.tsv": b"1\t2\n"})
        self.assert_status(self.saltjoin("join in.tsv in.tsv --on 1 --how anti -o out.gz"), 0)
        self.assertNotEqual(self.read("out.gz"), b"")
        self.assertEqual(gzip.decompress(self.read("out.gz")), b"")
