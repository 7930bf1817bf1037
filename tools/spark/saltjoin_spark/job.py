"""A command on the driver: each of its jobs, from its arguments to its published output and its summary."""

import json
import os
import re
import sys
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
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
from saltjoin_spark.stages import Stages, StartAgain
from saltjoin_spark.storage import Part, Storage, is_within

# Then executors need only the program, and not this package.
cloudpickle.register_pickle_by_value(saltjoin_spark)  # type: ignore[no-untyped-call]

ERRORS = (Failure, Py4JJavaError, PySparkException, OSError)
MOST_REPORT_BYTES = 4 << 20


def run(spark: SparkSession, words: Sequence[str], messages: TextIO, rows: BinaryIO | None = None) -> int:
    """Runs `join`, `aggregate`, `select` or `sql`, and returns the exit status. `rows` stands for standard output."""
    try:
        _run_statements(spark, words, messages, rows or sys.stdout.buffer)
    except ERRORS as error:
        failure = as_failure(error)
        print(f"saltjoin: {failure}", file=messages)
        return failure.status
    return 0


def _run_statements(spark: SparkSession, words: Sequence[str], messages: TextIO, rows: BinaryIO) -> None:
    """All of a script is read first, and refused if a cluster cannot run one of its jobs."""
    storage = Storage(spark.sparkContext)
    program = Program(setting(spark, "program", "saltjoin"), tuple(words))
    read = program.ask("read", {"scratch_name": f".saltjoin-scratch-{uuid.uuid4().hex}"}, storage)
    for table in read["tables"]:
        _refuse_unwritable_table(storage, table, read["warehouse"])
    script = read["script"]
    with ExitStack() as scratch:
        if read["scratch"]:
            scratch.callback(storage.delete, storage.absolute(read["scratch"]))
            storage.make_private_directory(storage.absolute(read["scratch"]))
        for numbers in read["statements"]:
            # The jobs of a multi-insert are all complete before any is published.
            with ExitStack() as drafts:
                jobs = []
                for number in numbers:
                    options = replace(program, script=script, job=number).ask("settle", {}, storage)
                    script = options.pop("script")
                    if options:
                        jobs.append(Job(spark, replace(program, script=script, job=number), options, messages, rows))
                        script = jobs[-1].complete(drafts)
                for job in jobs:
                    job.publish()


def _refuse_unwritable_table(storage: Storage, typed: str, warehouse: str) -> None:
    path = storage.absolute(typed)
    if storage.exists(path) and not storage.is_directory(path):
        raise Failure(f"{typed}: writing a table that is one file cannot work on a cluster: tasks write parts", USAGE)
    for name, folder in (
        ("the warehouse", warehouse and storage.absolute(warehouse)),
        ("the current folder", os.getcwd()),
    ):
        if folder and is_within(folder, path):
            raise Failure(f"{typed}: is or holds {name}, so it is not written as a table", USAGE)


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
    def __init__(
        self, spark: SparkSession, program: Program, options: Message, messages: TextIO, rows: BinaryIO
    ) -> None:
        self._start = time.monotonic()
        self._spark = spark
        self._storage = Storage(spark.sparkContext)
        self._program = program
        self._options = options
        self._messages = messages
        self._rows = rows
        self._output = self._options["output"] and self._storage.absolute(self._options["output"])
        self._report = self._options["report"] and self._storage.absolute(self._options["report"])
        self._roots = [self._storage.matches(self._storage.absolute(path)) for path in self._options["inputs"]]
        self._stages: Stages | None = None
        self._outcome: Message = {}
        self._show: Callable[[], None] = lambda: None
        self._refuse_overlaps()
        self._refuse_other_file_as_report()
        self._is_report_private = bool(self._report) and self._has_private_input()  # It may quote their rows.

    def complete(self, drafts: ExitStack) -> Any:
        """Runs the job, and gives what is then settled of its script. Its draft lasts until `drafts` is closed."""
        survey = self._survey()
        with self._reporting_failure():
            while True:
                try:
                    with ExitStack() as attempt:
                        self._outcome, self._show = self._attempt(survey, attempt)
                        drafts.push(attempt.pop_all())
                    return self._program.script
                except StartAgain as again:
                    if again.late_keys and again.late_keys[0] not in survey["late_keys"]:
                        survey |= {"late_keys": survey["late_keys"] + again.late_keys, "misfits": []}
                    elif any(misfit not in survey["misfits"] for misfit in again.misfits):
                        survey["misfits"] += again.misfits
                    else:
                        raise

    def publish(self) -> None:
        with self._reporting_failure():
            self._show()
        self._tell(self._outcome)

    @contextmanager
    def _reporting_failure(self) -> Iterator[None]:
        try:
            yield
        except ERRORS as error:
            failure = as_failure(error)
            self._tell(self._finish(status=failure.status, error=str(failure)))
            raise

    def _size(self, name: str, default: str) -> int:
        jvm: Any = self._spark.sparkContext._jvm
        return int(jvm.org.apache.spark.network.util.JavaUtils.byteStringAsBytes(setting(self._spark, name, default)))

    def _refuse_overlaps(self) -> None:
        taken = [root for roots in self._roots for root in roots]
        for place in filter(None, (self._output, self._report)):
            # A script may read the table that it writes, since all is read before anything is replaced.
            for other in [] if place is self._output and self._options["writes_table"] else taken:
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
        return {
            "output": self._output,
            "output_exists": bool(self._output) and self._storage.exists(self._output),
            "split_bytes": max(self._size("splitSize", "256m"), 1),
            "broadcast_bytes": self._size("broadcastSize", "128m"),
            "cores": self._spark.sparkContext.defaultParallelism,
            "late_keys": [],
            "misfits": [],
        }

    def _attempt(self, survey: Message, drafts: ExitStack) -> tuple[Message, Callable[[], None]]:
        """Gives the job's outcome, and the step that shows its result."""
        planned = self._program.ask("plan", survey, self._storage)
        self._program = replace(self._program, script=planned["script"])
        self._stages = Stages(self._spark, self._storage, self._program, planned)
        with closing(self._stages) as stages:
            if not self._output:
                blocks = stages.collect_result()
                return self._approve(stages), lambda: self._print(blocks)
            draft = drafts.enter_context(draft_of(self._storage, self._output))
            parts = stages.write_result(draft.attempts)
        self._refuse_too_many_partitions(parts)
        outcome = self._approve(stages)
        request = {"output": self._output, "parts": draft.take_parts(parts, stages.plan["extension"])}
        return outcome, lambda: self._place(draft, request)

    def _refuse_too_many_partitions(self, parts: list[Part]) -> None:
        """Each task has seen only its own."""
        most = self._options["max_partitions"]
        if len({part.folders for part in parts} - {""}) > most:
            raise Failure(
                f"{self._options['output']}: the result has over {most:,} partitions; --max-partitions allows more"
            )

    def _approve(self, stages: Stages) -> Message:
        """Only when all tasks have ended is it known that no input has changed, and that no limit is exceeded."""
        # An output was listed only for its types, and other jobs may be writing its other partitions.
        is_read = not self._output or any(is_within(root, self._output) for roots in self._roots for root in roots)
        listed = self._storage.listed
        self._storage.refuse_changed([it for it in listed if is_read or not it["path"].startswith(f"{self._output}/")])
        outcome = self._finish()
        if outcome["error"]:
            raise Failure(stages.with_places(outcome["error"]))
        outcome["warnings"] = [stages.with_places(warning) for warning in outcome["warnings"]]
        outcome["report"] = json.dumps(json.loads(outcome["report"]) | {"warnings": outcome["warnings"]})
        return outcome

    def _print(self, blocks: list[bytes]) -> None:
        self._rows.writelines(blocks)
        self._rows.flush()

    def _place(self, draft: Draft, request: Message) -> None:
        if self._storage.exists(self._output):
            draft.merge(self._program.ask("place", request, self._storage))
        else:
            draft.publish(replaces=False)
        if self._options["older_file"]:
            self._storage.delete(self._storage.absolute(self._options["older_file"]))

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
