"""Spill files: private, gone afterwards, and a clear error when their disk is full."""

import errno
import json
import os
import stat
from functools import partial
from pathlib import Path

from harness import JOIN, Fault, ProgramTest, ever_further

SPILLING = f"{JOIN} --memory 16M --gpu-memory 16M --temp-dir spill -o result/out.csv"


class Spilling(ProgramTest):
    def setUp(self):
        super().setUp()
        self.joined = self.write_orders(3000, 3000, padding=12000)
        self.reset("spill")
        self.reset("result")

    def test_the_result_is_right_and_no_file_is_left(self):
        self.assert_status(self.saltjoin(f"{SPILLING} --report job.json"), 0)
        self.assertGreater(json.loads(self.read("job.json"))["spilled_bytes"], 0)
        self.assertTrue(self.read("result/out.csv") == self.joined)
        self.assertEqual(self.names("spill"), [])

    def test_files_are_private_and_gone_after_a_kill(self):
        process, paused = self.start_and_pause(SPILLING, Fault("write", "spill", at=2), umask=0)
        self.assertTrue(paused)
        links = Path(f"/proc/{process.pid}/fd").iterdir()
        modes = {
            stat.S_IMODE(link.stat().st_mode) for link in links if os.readlink(link).startswith(f"{self.root}/spill/")
        }
        process.kill()
        self.finish(process)
        self.assertEqual(modes, {0o600})
        self.assertEqual(self.names("spill") + self.names("result"), [])

    def test_a_full_or_failing_disk_names_the_flag(self):
        for fault in (Fault("write", "spill", errno.ENOSPC), Fault("read", "spill", errno.EIO)):
            with self.subTest(fault):
                for result, _ in self.at_each_call(SPILLING, fault, partial(self.reset, "result"), ever_further):
                    self.assert_status(result, 1, "--temp-dir" if fault.errno == errno.ENOSPC else "spill")
                    self.assertEqual(self.names("spill") + self.names("result"), [])
