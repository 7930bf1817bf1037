"""A plan as Spark jobs. Each stage runs to its end, and its reports are judged before the next begins."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from pyspark import RDD, Broadcast
from pyspark.sql import SparkSession

from saltjoin_spark.executor import MergeReports, Reports, Tasks
from saltjoin_spark.program import BYTES_CHANNEL, Failure, Frame, Message, Program
from saltjoin_spark.shares import Shares
from saltjoin_spark.storage import Part, Storage

Result = TypeVar("Result")


class StartAgain(Failure):
    """A task has met what the start of an input did not show: a key of JSON Lines, or a value of another type."""

    def __init__(self, message: str, late_keys: list[int], misfits: list[Message]) -> None:
        super().__init__(message)
        self.late_keys = late_keys
        self.misfits = misfits


def greatest(name: str, reports: list[Message]) -> list[int]:
    """The greatest number at each place of the reports' lists."""
    return [max(numbers) for numbers in zip(*(report[name] for report in reports if report[name]), strict=True)]


class Stages:
    def __init__(self, spark: SparkSession, storage: Storage, program: Program, planned: Message) -> None:
        self.plan: Message = planned["plan"]
        self.reports: list[Message] = []  # Those that count, in the order of the stages and their tasks.
        self._context = spark.sparkContext
        self._storage = storage
        self._program = program
        self._inputs = [Shares(shares) for shares in planned["shares"]]
        self._last = len(self.plan["stages"]) - 1
        # What each earlier stage has sent is in one of these two.
        self._shuffles: dict[int, RDD[Frame]] = {}
        self._broadcasts: dict[int, Broadcast[list[Frame]]] = {}

    def write_result(self, directory: str) -> list[Part]:
        """A typed column's decimals may follow from its values. If the parts then differ, all are written again."""
        self._send_all()
        write = partial(self._storage.write_parts, directory=directory)
        parts, reports = self._run("write", self._last, write)
        if len({tuple(report["decimals"]) for report in reports if report["decimals"]}) > 1:
            del self.reports[-len(reports) :]
            parts, _ = self._run("write", self._last, write, digits=greatest("digits", reports))
        return parts

    def collect_result(self) -> list[bytes]:
        self._send_all()
        return [
            data for _, (channel, data) in self._run("write", self._last, RDD.collect)[0] if channel == BYTES_CHANNEL
        ]

    def close(self) -> None:
        for broadcast in self._broadcasts.values():
            broadcast.destroy()

    def with_places(self, message: str) -> str:
        """Fills in the lines that a task could not know."""

        def place(match: re.Match[str]) -> str:
            number, position, line = map(int, match.groups())
            return self._inputs[number].place_of(position + line - 1) if number < len(self._inputs) else match[0]

        return re.sub(r"<(\d+)@(\d+)>:(\d+)", place, message)

    def _send_all(self) -> None:
        for number, stage in enumerate(self.plan["stages"][:-1]):
            if stage["partitions"] == 0:
                self._broadcasts[number] = self._context.broadcast(self._run("send", number, RDD.collect)[0])
                continue
            if stage["may_salt"]:
                samples = [report["sample"] for report in self._run("sample", number, RDD.count)[1]]
                stage["hot_keys"] = self._program.ask(
                    "choose", {"plan": self.plan, "stage": number, "samples": samples}
                )
            self._shuffles[number], reports = self._run("send", number, partial(self._shuffle, stage["partitions"]))
            stage["scales"] = greatest("scales", reports)

    def _shuffle(self, partitions: int, frames: RDD[Frame]) -> RDD[Frame]:
        shuffled = frames.partitionBy(partitions, int)
        shuffled._jrdd.isEmpty()  # Runs the senders, and needs no Python worker of its own. Spark keeps what they sent.
        # A union of shuffles with one partitioner would merge their partitions. These two steps make Spark forget it.
        return RDD(shuffled._jrdd.zipWithUniqueId().keys(), self._context, shuffled._jrdd_deserializer)

    def _shares_of(self, feed: Message) -> list[list[Message]]:
        """One for each of the feed's tasks."""
        if feed["kind"] == "table":
            return self._inputs[feed["source"]].all
        return [[]] * (self._shuffles[feed["source"]].getNumPartitions() if feed["kind"] == "shuffle" else 1)

    def _records_of(self, feed: Message) -> RDD[Any]:
        if feed["kind"] == "shuffle":
            return self._shuffles[feed["source"]]
        return self._storage.blocks(self._shares_of(feed))

    def _run(
        self, kind: str, number: int, action: Callable[[RDD[Frame]], Result], **settled: list[int]
    ) -> tuple[Result, list[Message]]:
        """Runs one stage, and runs it again for as long as a cut turns out to be wrong."""
        stage = self.plan["stages"][number]
        common = {"plan": self.plan, "stage": number, **settled}
        broadcasts = {sender: self._broadcasts[sender] for feed in stage["feeds"] for sender in feed["broadcasts"]}
        while True:
            assignments = [
                {"feed": place, "share": share, "is_first": at == 0}
                for place, feed in enumerate(stage["feeds"])
                for at, share in enumerate(self._shares_of(feed))
            ]
            none: Reports = {}
            collected = self._context.accumulator(none, MergeReports())
            tasks = Tasks(self._program, kind, common, assignments, broadcasts, collected)
            records = self._context.union([self._records_of(feed) for feed in stage["feeds"]])
            assert records.getNumPartitions() == len(assignments)
            result = action(records.mapPartitionsWithIndex(tasks))
            reports = [collected.value[task] for task in range(len(assignments))]
            if self._judge(stage, reports):
                self.reports += reports if kind != "sample" else []
                return result, reports

    def _judge(self, stage: Message, reports: list[Message]) -> bool:
        """Whether all cuts held. An error counts only if those before it did: a wrong one makes good rows seem bad."""
        # Several feeds may read one input, so no cut is undone before each has found its own reports.
        own_reports = []
        for feed in stage["feeds"]:
            count = len(self._shares_of(feed))
            own_reports.append(reports[:count])
            reports = reports[count:]
        for_undoing = {}
        for feed, own in zip(stage["feeds"], own_reports, strict=True):
            if feed["kind"] == "table":
                self._inputs[feed["source"]].note_lines(own)
            first = first_failure(own, stage["enough_rows"])
            if first and first["ends_inside_row"]:
                for_undoing[feed["source"]] = own
            elif first and not for_undoing:
                message = self.with_places(first["error"])
                if first["has_late_key"]:
                    raise StartAgain(message, [feed["source"]], [])
                if first["misfits"]:
                    raise StartAgain(message, [], [misfit for report in own for misfit in report["misfits"]])
                raise Failure(message)
        for table, own in for_undoing.items():
            self._inputs[table].undo_wrong_cuts(own)
        return not for_undoing


def first_failure(reports: list[Message], enough_rows: int) -> Message | None:
    """What happens after the rows that a limit keeps does not count."""
    rows = 0
    for report in reports:
        rows += report["rows_sent"]
        if 0 < enough_rows <= rows:
            break
        if report["error"] or report["ends_inside_row"]:
            return report
    return None
