"""A full disk or a write error, at each call in turn, on the output and on side files."""

import errno
from functools import partial

from harness import JOIN, Fault, ProgramTest
from outputs import NEW_FILE, NEW_PARTS, OUTPUTS

SMALL_BATCHES = f"{JOIN} --batch-size 200 --threads 2"


class WriteFaults(ProgramTest):
    def setUp(self):
        super().setUp()
        self.joined = self.write_orders(60, 7)

    def sweep(self, output, flags, fault):
        prepare = partial(self.reset, "result", output.old)
        return self.at_each_call(f"{SMALL_BATCHES} {output.flags} {flags}", fault, prepare)

    def assert_untouched(self, output):
        self.assertEqual(self.files("result"), output.old)
        self.assertEqual(self.names("result"), [output.name] if output.old else [])

    def test_a_failed_write_names_the_output_and_keeps_the_old_one(self):
        for output in OUTPUTS:
            with self.subTest(output.flags):
                for result, _ in self.sweep(output, "", Fault("write", errno=errno.ENOSPC)):
                    self.assert_status(result, 1, "result/out", "No space left")
                    self.assert_untouched(output)

    def test_a_failure_of_any_other_call_leaves_the_old_output_or_the_whole_new_one(self):
        fault = Fault("create close link rename mkdir fsync", errno=errno.EIO)
        for output in OUTPUTS:
            with self.subTest(output.flags):
                for result, call in self.sweep(output, "--sync", fault):
                    if result.status == 0:
                        self.assertNotEqual(call.kind, "fsync", result.messages)
                        self.assertTrue(output.is_whole(self, self.joined), call)
                        continue
                    self.assert_status(result, 1, "result")
                    # The last call of --sync comes after the output is in its place.
                    if not (call.kind == "fsync" and output.is_whole(self, self.joined)):
                        self.assert_untouched(output)

    def test_a_failed_write_to_a_side_file_publishes_nothing(self):
        self.write({"orders.csv": self.read("orders.csv") + b"o,gone\nshort\n" * 20})

        def prepare():
            self.reset("result")
            self.reset("side")

        for flags in ("--unmatched a=side/rows.csv", "--rejects side/rows.csv"):
            command = f"{SMALL_BATCHES} {NEW_FILE.flags} --bad-rows skip {flags}"
            with self.subTest(flags):
                for result, call in self.at_each_call(command, Fault("write", errno=errno.ENOSPC), prepare):
                    self.assert_status(result, 1, "side/rows.csv" if call.path.parts[0] == "side" else "result/out.csv")
                    self.assertEqual(self.names("result") + self.names("side"), [])

    def test_a_failed_write_of_compressed_output(self):
        for name in ("result/out.csv.gz", "result/out.csv.zst"):
            fault = Fault("write", errno=errno.EIO)
            for result, _ in self.at_each_call(f"{SMALL_BATCHES} -o {name}", fault, partial(self.reset, "result")):
                self.assert_status(result, 1, name)
                self.assertEqual(self.names("result"), [])

    def test_a_failed_write_of_the_report(self):
        fault = Fault("write", errno=errno.ENOSPC)
        for result, _ in self.at_each_call(f"{JOIN} --report side/job.json", fault, partial(self.reset, "side")):
            self.assert_status(result, 1, "side/job.json")
            self.assertEqual(self.names("side"), [])

    def test_a_report_that_cannot_be_written_leaves_the_old_output(self):
        self.reset("result", {"out.csv": b"older"})
        result = self.saltjoin(f"{JOIN} -o result/out.csv --overwrite --report /dev/full")
        self.assert_status(result, 1, "/dev/full", "No space left")
        self.assertEqual(self.files("result"), {"out.csv": b"older"})

    def test_a_full_standard_output(self):
        with open("/dev/full", "wb") as full:
            self.assert_status(self.saltjoin(JOIN, stdout=full), 1, "standard output", "No space left")

    def test_a_file_size_limit_is_an_error_and_no_signal(self):
        self.reset("result")
        self.write_orders(1000, 7)
        result = self.saltjoin(f"{JOIN} {NEW_FILE.flags}", wrapper=("sh", "-c", 'ulimit -f 1 && exec "$@"', "sh"))
        self.assert_status(result, 1, "result/out.csv")
        self.assertEqual(self.names("result"), [])

    def test_short_and_interrupted_calls_lose_nothing(self):
        for fault in (Fault("read write"), Fault("read write", errno=errno.EINTR)):
            with self.subTest(fault):
                for result, call in self.sweep(NEW_FILE, "", fault):
                    self.assert_status(result, 0)
                    self.assertTrue(NEW_FILE.is_whole(self, self.joined), call)

    def test_sync_flushes_the_data_then_publishes_then_flushes_the_directory(self):
        for output in (NEW_FILE, NEW_PARTS):
            self.reset("result")
            self.assert_status(self.saltjoin(f"{SMALL_BATCHES} {output.flags} --sync", Fault("fsync link rename")), 0)
            calls = [(call.kind, str(call.path)) for _, call in sorted(self.calls().items())]
            published = max(at for at, (kind, _) in enumerate(calls) if kind != "fsync")
            flushed = [path for kind, path in calls[:published] if kind == "fsync"]
            self.assertGreaterEqual(len(flushed), len(self.files("result")), calls)
            self.assertIn(("fsync", "result"), calls[published:])
