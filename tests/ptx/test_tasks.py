"""A cluster's task on a card that does not serve. The tests talk to `saltjoin task` as saltjoin-spark does."""

import sys
from dataclasses import replace

from ptx_harness import PROGRAM, SOURCES, PtxTest

sys.path.append(str(SOURCES / "tools/spark"))
from saltjoin_spark.program import Failure, Program  # noqa: E402

ROWS = b"1\ttea\n2\tjam\n1\toil\n"


class Files:
    def read(self, _name, offset, size):
        return ROWS[offset : offset + size]

    def listing(self, typed):
        file = {"path": typed, "end": len(ROWS), "modified": 0, "folders": ""}
        return {"root": typed, "files": [file], "log": [], "folders": []}

    def permitted_entries(self, _name):
        return {}


class Tasks(PtxTest):
    def setUp(self):
        super().setUp()
        self.let_the_card_win()

    def combine(self, device, is_retry=False, **settings):
        """Plans a count of each key, and runs its first task. Gives the frames of partial totals, and the report."""
        path = self.root / "rows.tsv"
        path.write_bytes(ROWS)
        words = f"aggregate {path} --group-by 1 --agg count --device {device} -o {self.root}/out/"
        program = Program(str(PROGRAM), tuple(words.split()))
        program = replace(program, script=program.ask("read", {}, Files())["script"])
        program = replace(program, script=program.ask("settle", {}, Files())["script"])
        survey = {"output": str(self.root / "out"), "output_exists": False, "late_keys": [], "misfits": []}
        survey |= {"split_bytes": 1 << 20, "broadcast_bytes": 1 << 20, "cores": 1}
        planned = program.ask("plan", survey, Files())
        program = replace(program, script=planned["script"])
        share = [portion | {"local_path": str(path)} for portion in planned["shares"][0][0]]
        assignment = {"plan": planned["plan"], "stage": 0, "feed": 0, "share": share, "directory": str(self.root)}
        assignment["is_retry"] = is_retry
        task, frames = program.stream("send", assignment, self.environment(**settings)), []
        try:
            while True:
                frames.append(next(task))
        except StopIteration as end:
            return frames, end.value

    def test_a_task_takes_a_card_that_starts(self):
        frames, report = self.combine("auto")
        self.assertEqual((report["device"], report["error"], len(frames)), ("gpu", "", 1))

    def test_a_task_that_is_too_small_for_its_card_takes_the_cpu(self):
        self.set_rates(cpu=100, gpu=1000, start_seconds=0.5)
        self.assertEqual(self.combine("auto")[1]["device"], "cpu")

    def test_a_task_never_takes_a_card_that_has_failed(self):
        self.edit_verdict({"result": "failed", "cause": "planted"})
        self.assertEqual(self.combine("auto")[1]["device"], "cpu")
        with self.assertRaisesRegex(Failure, "PTX interpreter.* has failed its test .planted."):
            self.combine("gpu")

    def test_a_task_that_sees_a_wrong_result_fails_and_withdraws_the_verdict(self):
        """Not every flipped bit breaks a rule that a job checks, so it flips one after each launch until one does."""
        passed = self.verdict_path.read_text()
        with self.assertRaisesRegex(Failure, "wrong result"):
            for launch in range(1, 30):
                self.verdict_path.write_text(passed)
                try:
                    self.combine("auto", flip_at=launch)
                except Failure as failure:
                    if "wrong result" in str(failure):
                        raise
        self.assertEqual(self.verdict()["result"], "failed")

    def test_a_task_takes_the_cpu_if_its_card_does_not_start(self):
        expected, _ = self.combine("cpu")
        for cards in ("busy", "full", "old", ""):
            with self.subTest(cards):
                frames, report = self.combine("auto", cards=cards)
                self.assertEqual((report["device"], report["error"], frames), ("cpu", "", expected))

    def test_a_task_takes_the_cpu_if_its_card_fails_before_a_row_is_sent(self):
        frames, report = self.combine("auto", fail_at=30)
        self.assertEqual((report["device"], frames), ("cpu", self.combine("cpu")[0]))

    def test_a_second_attempt_takes_the_gpu_only_if_it_must(self):
        self.assertEqual(self.combine("auto", is_retry=True)[1]["device"], "cpu")
        self.assertEqual(self.combine("gpu", is_retry=True)[1]["device"], "gpu")

    def test_a_task_that_must_take_the_gpu_fails_so_that_spark_tries_another(self):
        with self.assertRaisesRegex(Failure, "busy"):
            self.combine("gpu", cards="busy")
