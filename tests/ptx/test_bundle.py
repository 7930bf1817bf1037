"""Rehearses both steps of the GPU bundle on the PTX build, with few tests and few rows."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from ptx_harness import BUILD, HANG_SECONDS, SOURCES, PtxTest

# The PTX build has no large tests, so a small one takes their place.
FEW_TESTS = ("Engines.Write*", "Engines.Derive*", "JoinCases.*/Gpu")


class Bundle(PtxTest):
    @classmethod
    def setUpClass(cls):
        cls.bundle = Path(tempfile.mkdtemp(prefix="saltjoin-bundle-"))
        cls.addClassCleanup(shutil.rmtree, cls.bundle)
        command = [SOURCES / "bench/make-bundle.sh", "--ptx", BUILD, cls.bundle]
        subprocess.run(command, env=os.environ | {"XZ_OPT": "-0"}, check=True, stdout=subprocess.DEVNULL)

    def step(self, *words, sanitizer='shift 4; exec "$@"', sanitizer_name="", seconds=HANG_SECONDS, **settings):
        """A script stands in for compute-sanitizer, which needs a driver."""
        script = self.root / "compute-sanitizer"
        script.write_text(f"#!/bin/sh\n{sanitizer}\n")
        script.chmod(0o755)
        environment = self.environment(**settings)
        environment |= {"PATH": f"{self.root}:{os.environ['PATH']}", "OUT": "results", "STEP_SECONDS": str(seconds)}
        environment["SANITIZER"] = sanitizer_name
        done = subprocess.run(
            [self.bundle / "gpu-check.sh", *words], cwd=self.root, env=environment, capture_output=True, text=True
        )
        return done.returncode, done.stdout + done.stderr

    def test_check_runs_each_part_in_turn(self):
        status, said = self.step("check", *FEW_TESTS)
        self.assertEqual(status, 0, said)
        self.assertRegex(
            said,
            r"- self-test: passed\n- engine tests: 1 passed\n- large inputs: 1 passed\n- checked kernels: 2 passed\n"
            r"- sanitizer: 1 passed\n- other tests: \d\d+ passed\n$",
        )

    def test_a_sanitizer_that_has_checked_nothing_is_a_finding(self):
        for cause, settings in {
            "does not support": {"sanitizer": "echo '========= Error: Device not supported'"},
            "is not installed": {"sanitizer_name": "no-such-program"},
        }.items():
            with self.subTest(cause):
                status, said = self.step("check", "Engines.Write*", "none", "none", cards="busy", **settings)
                self.assertEqual(status, 1, said)
                self.assertRegex(said, f"- sanitizer: NOT RUN, since .*{cause}")

    def test_only_a_machine_without_a_card_has_no_gpu(self):
        status, said = self.step("check", cards="")
        self.assertEqual(status, 2, said)
        self.assertIn("no GPU can be used here", said)

    def test_a_failing_kernel_is_a_finding_and_spoils_only_its_process(self):
        status, said = self.step("check", "Engines.AFull*:Engines.Write*", "none", "none", fail_at=60)
        self.assertEqual(status, 1, said)
        self.assertIn("- first join: FAILED: saltjoin: the GPU failed", said)
        self.assertIn("- engine tests: FAILED in 1 of 12 processes, 1 passed", said)
        self.assertIn("- other tests: NOT ALL RUN", said)

    def test_a_process_that_hangs_is_stopped(self):
        status, said = self.step("check", "none", "none", "none", sanitizer="exec sleep 600", seconds=10, cards="busy")
        self.assertEqual(status, 1, said)
        self.assertIn("- sanitizer: UNFINISHED", said)

    def test_bench_prints_each_row_as_it_ends(self):
        _, said = self.step("bench", "--scale", "0.0001", "--only", "glance-*")
        self.assertRegex(said, r"\nglance-plain: .* saltjoin --device cpu: [\d.]+x \([\d.]+ to [\d.]+\)\n")
        log = (self.root / "results/benchmark.log").read_text()
        self.assertLess(log.index("glance-plain: "), log.rindex("  total per product"))
        self.assertNotIn("failed", (self.root / "results/results.md").read_text())

    def test_with_the_second_archive_the_program_reads_and_writes_parquet(self):
        (self.root / "rows.csv").write_text("n\n7\n")

        def select(*words):
            command = ["./saltjoin", "select", *words, "--device=cpu", "--quiet"]
            return subprocess.run(command, cwd=self.root, capture_output=True, text=True)

        shutil.unpack_archive(self.bundle / "programs.tar.xz", self.root)
        shutil.unpack_archive(self.bundle / "arrow.tar.xz", self.root)
        self.assertEqual(select("rows.csv", "--output=rows.parquet").stderr, "")
        self.assertEqual(select("rows.parquet").stdout, "n\n7\n")
        (self.root / "lib/libsaltjoin_arrow.so").unlink()
        self.assertNotEqual(select("rows.parquet").returncode, 0)

    def test_bench_spends_no_time_on_a_card_that_fails(self):
        status, said = self.step("bench", cards="busy")
        self.assertEqual(status, 1, said)
        self.assertRegex(said, r"- first join: FAILED: .*busy\n$")
