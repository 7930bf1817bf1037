"""The tests of this folder use the installed wheel, as its users do."""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

import saltjoin

PROGRAM = Path(saltjoin.__file__).parent / "bin/saltjoin"
HANG_SECONDS = 60

ORDERS = "order_id,product_id,qty\n1,7,2\n2,8,0\n3,9,5\n4,7,1\n"
PRODUCTS = "id,name\n7,tea\n8,jam\n"


class ModuleTest(unittest.TestCase):
    """Each test runs in a folder of its own, which holds orders.csv and products.csv."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)
        Path("orders.csv").write_text(ORDERS)
        Path("products.csv").write_text(PRODUCTS)

    def new_files(self):
        return set(os.listdir()) - {"orders.csv", "products.csv"}

    def wait_until(self, holds):
        deadline = time.monotonic() + HANG_SECONDS
        while not holds():
            self.assertLess(time.monotonic(), deadline, "it never came to hold")
            time.sleep(0.01)

    @contextlib.contextmanager
    def python(self, script):
        # A shell's background job inherits that Ctrl-C is ignored.
        script = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n" + script
        with subprocess.Popen(
            [sys.executable, "-c", script],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        ) as process:
            try:
                yield process
            finally:
                process.kill()

    def output_of(self, script):
        with self.python(script) as process:
            output, _ = process.communicate(timeout=HANG_SECONDS)
        self.assertEqual(process.returncode, 0, output)
        return output


def command(*words):
    return subprocess.run([PROGRAM, *words], capture_output=True, text=True, timeout=HANG_SECONDS)


def threads():
    return len(os.listdir("/proc/self/task"))
