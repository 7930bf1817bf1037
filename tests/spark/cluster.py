"""One real cluster for all tests, and the means to compare a job on it with the same job on one machine.

`make test-spark` sets SALTJOIN_PROGRAM.
"""

import atexit
import functools
import gzip
import io
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path

from pyspark.sql import SparkSession

from saltjoin_spark.job import run

PROGRAM = os.environ["SALTJOIN_PROGRAM"]
SCRATCH = Path(tempfile.mkdtemp(prefix="saltjoin-spark-")).resolve()
atexit.register(shutil.rmtree, SCRATCH, ignore_errors=True)

# The same files under a scheme that only Hadoop can open.
MOUNT = "viewfs://test/scratch"
GPU = "GPU-of-the-test"


@functools.cache
def session():
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_DIRS=str(SCRATCH))
    quick_start = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    # Spark assigns each task this GPU. No driver knows it, so the program takes the CPU.
    gpus = SCRATCH / "gpus"
    gpus.write_text(f"#!/bin/sh\necho '{json.dumps({'name': 'gpu', 'addresses': [GPU]})}'\n")
    gpus.chmod(0o755)
    settings = {
        **{f"spark.{holder}.resource.gpu.amount": "1" for holder in ("worker", "executor", "task")},
        "spark.worker.resource.gpu.discoveryScript": str(gpus),
        "spark.driver.host": "127.0.0.1",
        "spark.driver.extraJavaOptions": quick_start,
        "spark.executor.extraJavaOptions": quick_start,
        "spark.log.level": "OFF",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.shuffle.io.maxRetries": "0",  # A killed executor does not come back.
        "spark.hadoop.fs.viewfs.mounttable.test.link./scratch": SCRATCH.as_uri(),
    }
    spark = SparkSession.builder.master("local-cluster[2,1,2048]").config(map=settings).getOrCreate()
    atexit.register(spark.stop)
    return spark


@dataclass(frozen=True)
class Result:
    status: int
    messages: str
    report: dict | None
    parts: list[bytes]
    printed: bytes = b""


class ClusterTest(unittest.TestCase):
    """In a command, @ stands for the test's directory."""

    def setUp(self):
        self.root = Path(tempfile.mkdtemp(dir=SCRATCH))
        self.out = self.root / "out"

    def write(self, name, lines):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_bytes("".join(lines).encode("latin-1"))

    def script(self, text):
        """To stand in for the program. Its third argument is the kind of task."""
        path = self.root / "script"
        path.write_text("#!/bin/bash\n" + text.format(program=PROGRAM, root=self.root))
        path.chmod(0o755)
        return str(path)

    def result(self, status, messages, name, printed=b""):
        report = self.root / f"{name}.json"
        paths = sorted((self.root / name).glob("part-*"))
        parts = [gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes() for path in paths]
        return Result(status, messages, json.loads(report.read_text()) if report.exists() else None, parts, printed)

    def on_one_machine(self, command):
        words = shlex.split(f"{command} -o @/single/ --report @/single.json --overwrite".replace("@", str(self.root)))
        done = subprocess.run([PROGRAM, *words], capture_output=True, text=True)
        return self.result(done.returncode, done.stderr, "single")

    def on_cluster(
        self, command, output="-o @/out/ --overwrite", mounted=False, report="--report @/out.json", **settings
    ):
        for name, value in ({"program": PROGRAM, "splitSize": "256m", "broadcastSize": "256m"} | settings).items():
            session().conf.set(f"spark.saltjoin.{name}", value)
        root = f"{MOUNT}/{self.root.name}" if mounted else str(self.root)
        messages, printed = io.StringIO(), io.BytesIO()
        status = run(session(), shlex.split(f"{command} {output} {report}".replace("@", root)), messages, printed)
        self.assertEqual([path.name for path in self.root.rglob(".*saltjoin*")], [])
        return self.result(status, messages.getvalue(), "out", printed.getvalue())

    def files_in(self, name):
        folder = self.root / name
        return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    def lines_of(self, name):
        done = subprocess.run([PROGRAM, "select", self.root / name], capture_output=True, check=True)
        return sorted(done.stdout.splitlines())

    def assert_same_rows(self, command, header=False, **settings):
        """Also compares the counters. Gives the cluster's result."""
        expected, got = self.on_one_machine(command), self.on_cluster(command, **settings)
        self.assertEqual((expected.status, got.status), (0, 0), expected.messages + got.messages)
        self.assertTrue((self.out / "_SUCCESS").exists())
        self.assertGreater(expected.report["rows_written"], 0)
        if header:
            self.assertEqual({part.split(b"\n")[0] for part in got.parts}, {expected.parts[0].split(b"\n")[0]})
        rows = [sorted(row for part in run.parts for row in part.split(b"\n")[header:-1]) for run in (expected, got)]
        self.assertTrue(rows[0] == rows[1], f"{len(rows[1])} lines, expected {len(rows[0])}")
        self.assertEqual(counts(got.report, got.report), counts(expected.report, got.report))
        return got

    def assert_same_failure(self, command, **settings):
        expected, got = self.on_one_machine(command), self.on_cluster(command, **settings)
        self.assertEqual(expected.status, 1)
        self.assertEqual((got.status, got.report["error"]), (1, expected.report["error"]))
        self.assertIn(got.report["error"], got.messages)
        self.assertFalse(self.out.exists())
        return got.report["error"]


def counts(report, of_cluster):
    """Those that depend on no strategy."""
    steps = [
        (step["rows_joined"], step["left"], step["right"] if same["strategy"] != "broadcast" else step["right"]["rows"])
        for step, same in zip(report["steps"], of_cluster["steps"], strict=True)
    ]
    inputs = [counters | {"path": None} for counters in report["inputs"]]
    return inputs, steps, [report[name] for name in ("rows_written", "bytes_written", "groups", "bad_numbers")]
