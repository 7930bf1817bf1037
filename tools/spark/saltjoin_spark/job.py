"""One job on the driver, from its arguments to its published output and its summary."""

import json
import re
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import Any, BinaryIO, TextIO

from py4j.protocol import Py4JJavaError
from pyspark import cloudpickle
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

import saltjoin_spark
from saltjoin_spark.output import Draft, draft_of
from saltjoin_spark.permissions import is_open_to_everyone, is_reachable_by_everyone
from saltjoin_spark.program import USAGE, Failure, Message, Program
from saltjoin_spark.stages import LateKey, Stages
from saltjoin_spark.storage import Part, Storage, is_within

# Then executors need only the program, and not this package.
cloudpickle.register_pickle_by_value(saltjoin_spark)  # type: ignore[no-untyped-call]

ERRORS = (Failure, Py4JJavaError, PySparkException, OSError)
MOST_REPORT_BYTES = 4 << 20


def run(spark: SparkSession, words: Sequence[str], messages: TextIO, rows: BinaryIO | None = None) -> int:
    """Runs `join`, `aggregate`, `select` or `sql`, and returns the exit status. `rows` stands for standard output."""
    try:
        storage = Storage(spark.sparkContext)
        program = Program(setting(spark, "program", "saltjoin"), tuple(words))
        # The program reads all of a script here, and refuses it if a cluster cannot run one of its jobs.
        read = program.ask("read", {}, storage)
        for number in range(read["jobs"]):
            own = replace(program, script=read["script"], job=number)
            Job(spark, storage, own, messages, rows or sys.stdout.buffer).run()
    except ERRORS as error:
        failure = as_failure(error)
        print(f"saltjoin: {failure}", file=messages)
        return failure.status
    return 0


def setting(spark: SparkSession, name: str, default: str) -> str:
    return spark.conf.get(f"spark.saltjoin.{name}", default) or default


def as_failure(error: Exception) -> Failure:
    """Spark's log has the stack traces."""
    if isinstance(error, Failure):
        return error
    text = str(error.java_exception.toString() if isinstance(error, Py4JJavaError) else error)
    own = re.search(r"^[\w.]*Failure: (.*)", text, re.MULTILINE)
    return Failure(own[1] if own else text.strip().partition("\n")[0])


class Job:
    def __init__(self, spark: SparkSession, storage: Storage, program: Program, messages: TextIO, rows: BinaryIO) -> None:
        self._start = time.monotonic()
        self._spark = spark
        self._storage = storage
        self._program = program
        self._messages = messages
        self._rows = rows
        self._options: Message = self._program.ask("check", {})
        self._output = self._options["output"] and self._storage.absolute(self._options["output"])
        self._report = self._options["report"] and self._storage.absolute(self._options["report"])
        self._roots = [self._storage.matches(self._storage.absolute(path)) for path in self._options["inputs"]]
        self._stages: Stages | None = None
        self._refuse_overlaps()
        self._refuse_other_file_as_report()
        self._is_report_private = bool(self._report) and self._has_private_input()  # It may quote their rows.

    def run(self) -> None:
        try:
            outcome = self._publish()
        except ERRORS as error:
            failure = as_failure(error)
            self._tell(self._finish(status=failure.status, error=str(failure)))
            raise
        self._tell(outcome)

    def _size(self, name: str, default: str) -> int:
        jvm: Any = self._spark.sparkContext._jvm
        return int(jvm.org.apache.spark.network.util.JavaUtils.byteStringAsBytes(setting(self._spark, name, default)))

    def _refuse_overlaps(self) -> None:
        taken = [root for roots in self._roots for root in roots]
        for place in filter(None, (self._output, self._report)):
            for other in taken:
                if is_within(place, other) or is_within(other, place):
                    raise Failure(f"{place}: the output is, holds or lies in {other}; choose another place", USAGE)
            taken.append(place)
        if self._report and self._storage.is_directory(self._report):
            raise Failure(f"{self._report}: is a directory; name a file", USAGE)

    def _refuse_other_file_as_report(self) -> None:
        if not self._report or self._options["overwrite"] or not self._storage.exists(self._report):
            return
        start = self._storage.read(self._report, 0, min(self._storage.size(self._report), MOST_REPORT_BYTES))
        if not self._program.ask("recognise", {"text": start.decode(errors="replace")}):
            why = "already exists, and is not a report of saltjoin's; --overwrite replaces it"
            raise Failure(f"{self._report}: {why}", USAGE)

    def _has_private_input(self) -> bool:
        storage = self._storage
        return not all(
            is_open_to_everyone(storage, root) and is_reachable_by_everyone(storage, root, self._report)
            for roots in self._roots
            for root in roots
        )

    def _survey(self) -> Message:
        listings = [
            self._storage.listing(self._storage.absolute(typed), roots)
            for typed, roots in zip(self._options["inputs"], self._roots, strict=True)
        ]
        paths = [self._storage.absolute(typed) for typed in self._options["inputs"]]
        logs = [f"{path}/_delta_log" for path in paths]
        return {
            "files": [files for files, _ in listings],
            "logs": [self._storage.log_files(log) for log in logs],
            "roots": paths,
            "output": self._output,
            "folders": [folders for _, folders in listings],
            "output_exists": bool(self._output) and self._storage.exists(self._output),
            "late_keys": [],
            "split_bytes": max(self._size("splitSize", "256m"), 1),
            "broadcast_bytes": self._size("broadcastSize", "128m"),
            "cores": self._spark.sparkContext.defaultParallelism,
        }

    def _publish(self) -> Message:
        """If JSON Lines show a new key, the job starts again with all keys of that input."""
        survey = self._survey()
        while True:
            try:
                return self._attempt(survey)
            except LateKey as late:
                if late.table in survey["late_keys"]:
                    raise
                survey["late_keys"].append(late.table)

    def _attempt(self, survey: Message) -> Message:
        planned = self._program.ask("plan", survey, self._storage)
        stages = self._stages = Stages(self._spark, self._storage, self._program, planned)
        with ExitStack() as stack:
            stack.enter_context(closing(stages))
            if not self._output:
                blocks = stages.collect_result()
                outcome = self._approve(stages, survey)
                self._rows.writelines(blocks)
                self._rows.flush()
                return outcome
            draft = stack.enter_context(draft_of(self._storage, self._output))
            parts = stages.write_result(draft.attempts)
            self._refuse_too_many_partitions(parts)
            outcome = self._approve(stages, survey)
            publishing = stages.plan["publishing"]
            partitions = draft.take_parts(parts, stages.plan["extension"], are_added=publishing == "add")
            self._place(draft, publishing, partitions, survey["output_exists"])
        return outcome

    def _refuse_too_many_partitions(self, parts: list[Part]) -> None:
        """Each task has seen only its own."""
        most = self._options["max_partitions"]
        if len({part.folders for part in parts} - {""}) > most:
            raise Failure(f"{self._options['output']}: the result has over {most:,} partitions; --max-partitions allows more")

    def _approve(self, stages: Stages, survey: Message) -> Message:
        """Only when all tasks have ended is it known that no input has changed, and that no limit is exceeded."""
        self._storage.refuse_changed([file for files in survey["files"] for file in files])
        outcome = self._finish()
        if outcome["error"]:
            raise Failure(stages.with_places(outcome["error"]))
        outcome["warnings"] = [stages.with_places(warning) for warning in outcome["warnings"]]
        outcome["report"] = json.dumps(json.loads(outcome["report"]) | {"warnings": outcome["warnings"]})
        return outcome

    def _place(self, draft: Draft, publishing: str, partitions: list[str], has_existed: bool) -> None:
        if publishing == "replace" or not self._storage.exists(self._output):
            draft.publish(replaces=has_existed)
            return
        moves = self._program.ask("place", {"output": self._output, "partitions": partitions}, self._storage)
        draft.merge(moves, adds=publishing == "add")

    def _finish(self, **failure: int | str) -> Message:
        so_far = {"plan": self._stages.plan, "reports": self._stages.reports} if self._stages else {}
        outcome: Message = self._program.ask("finish", {**so_far, **failure, "seconds": time.monotonic() - self._start})
        return outcome

    def _tell(self, outcome: Message) -> None:
        for warning in outcome["warnings"]:
            print(f"saltjoin: warning: {warning}", file=self._messages)
        if not self._options["quiet"]:
            print(outcome["summary"], end="", file=self._messages)
        if not self._report:
            return
        report = json.loads(outcome["report"])
        for step in report["steps"]:
            if step["strategy"] == "broadcast":  # Each task matches its own share of those rows.
                step["left" if step["indexes_left"] else "right"] |= {"matched": None, "unmatched": None}
        with draft_of(self._storage, self._report, self._is_report_private) as draft:
            self._storage.write(draft.path, json.dumps(report, indent=2).encode() + b"\n")
            draft.publish(replaces=True, is_private=self._is_report_private)
