"""Runs the PTX build in a fresh directory, and reads what its runtime has counted. ctest sets SALTJOIN_BUILD."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path

BUILD = Path(os.environ["SALTJOIN_BUILD"])
PROGRAM = BUILD / "saltjoin-ptx"
SOURCES = Path(__file__).resolve().parents[2]

HANG_SECONDS = 600
JOIN = "join orders.tsv products.tsv --on 2=1 --how left --select a.1,b.2,a.3"
TOTAL = "join orders.tsv products.tsv --on 2=1 --group-by b.2 --agg sum(a.3)"


@dataclass(frozen=True)
class Result:
    status: int
    out: bytes
    messages: str
    report: dict
    counts: dict  # See runtime/controls.hpp. It is empty if CUDA was never called.


class PtxTest(unittest.TestCase):
    def setUp(self):
        self.root = Path(tempfile.mkdtemp(prefix="saltjoin-ptx-"))
        self.addCleanup(shutil.rmtree, self.root)

    def generate(self, orders, products):
        options = f"gen retail --orders {orders} --products {products} -o ./ --overwrite --quiet"
        subprocess.run([PROGRAM, *options.split()], cwd=self.root, check=True)

    def environment(self, **settings):
        """`cards="busy"` stands for SALTJOIN_PTX_CARDS=busy."""
        inherited = {name: value for name, value in os.environ.items() if name != "CUDA_VISIBLE_DEVICES"}
        return inherited | {f"SALTJOIN_PTX_{name.upper()}": str(value) for name, value in settings.items()}

    def saltjoin(self, command, **settings):
        report, counts = self.root / "report.json", self.root / "counts.json"
        for path in (report, counts):
            path.unlink(missing_ok=True)
        words = command.split() + (["--report", str(report)] if command != "info" else [])
        environment = self.environment(counts=counts, **settings)
        done = subprocess.run(
            [PROGRAM, *words], cwd=self.root, env=environment, capture_output=True, timeout=HANG_SECONDS
        )
        written = (json.loads(path.read_text()) if path.exists() else {} for path in (report, counts))
        return Result(done.returncode, done.stdout, done.stderr.decode(), *written)

    def on_gpu(self, command, **settings):
        """Also checks that the job gives the CPU engine's bytes, and gives back all that it took."""
        result = self.saltjoin(f"{command} --device gpu", **settings)
        self.assertEqual(result.status, 0, result.messages)
        self.assertTrue(result.out == self.saltjoin(f"{command} --device cpu").out, "the engines differ")
        self.assertEqual((result.counts["pinned_bytes"], result.counts["device_bytes"]), (0, 0))
        return result
