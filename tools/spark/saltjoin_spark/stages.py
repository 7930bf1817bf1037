"""A plan as Spark jobs. Each stage runs to its end, and its reports are judged before the next begins."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from pyspark import RDD, Broadcast
from pyspark.sql import SparkSession

from saltjoin_spark.executor import MergeReports, Reports, Tasks
from saltjoin_spark.output import write_parts
from saltjoin_spark.program import Failure, Frame, Message, Program
from saltjoin_spark.shares import Shares
from saltjoin_spark.storage import Storage

Result = TypeVar("Result")


@dataclass
class Source:
    """An input's files, or what a shuffle has brought, with the lookup sides of the steps that follow in its tasks."""

    input: int
    shuffled: RDD[Frame] | None = None
    first_step: int = 0
    lookups: list[Broadcast[list[Frame]]] = field(default_factory=list)


def greatest(name: str, reports: list[Message]) -> list[int]:
    """The greatest number at each place of the reports' lists."""
    return [max(numbers) for numbers in zip(*(report[name] for report in reports), strict=True)]


class Stages:
    def __init__(self, spark: SparkSession, storage: Storage, program: Program, planned: Message) -> None:
        self.plan: Message = planned["plan"]
        self.reports: list[Message] = []  # Those that count, in the order of the stages and their tasks.
        self._spark = spark
        self._context = spark.sparkContext
        self._storage = storage
        self._program = program
        self._inputs = [Shares(shares) for shares in planned["shares"]]
        self._broadcasts: list[Broadcast[list[Frame]]] = []

    def write_result(self, directory: str) -> None:
        rows = Source(0)
        steps = self.plan["steps"]
        for number, step in enumerate(steps):
            right = Source(number + 1)
            if step["partitions"] == 0:
                self._broadcasts.append(self._context.broadcast(self._run("send", [right], number, RDD.collect)[0]))
                rows.lookups.append(self._broadcasts[-1])
                continue
            if step["may_salt"]:
                samples = [report["sample"] for report in self._run("sample", [right, rows], number, RDD.count)[1]]
                step["hot_keys"] = self._program.ask("choose", {"plan": self.plan, "step": number, "samples": samples})
            rows = Source(0, self._run("send", [right, rows], number, self._shuffler(step["partitions"]))[0], number)
        scales = []
        if self.plan["reducers"] != 0:
            partials, reports = self._run("combine", [rows], len(steps), self._shuffler(self.plan["reducers"]))
            rows = Source(0, partials, len(steps))
            scales = greatest("scales", reports)
        self._write(rows, directory, scales)

    def _write(self, rows: Source, directory: str, scales: list[int]) -> None:
        """A Parquet column's decimals may follow from its values. If the parts then differ, all are written again."""

        def run(digits: list[int]) -> list[Message]:
            write = partial(write_parts, self._spark, directory=directory, plan=self.plan)
            return self._run("write", [rows], len(self.plan["steps"]), write, scales=scales, digits=digits)[1]

        reports = run([])
        if any(report["decimals"] != reports[0]["decimals"] for report in reports):
            del self.reports[-len(reports) :]
            run(greatest("digits", reports))

    def close(self) -> None:
        for broadcast in self._broadcasts:
            broadcast.destroy()

    def with_places(self, message: str) -> str:
        """Fills in the lines that a task could not know."""

        def place(match: re.Match[str]) -> str:
            number = ord(match[1]) - ord("a")
            if number >= len(self._inputs):
                return match[0]
            return self._inputs[number].place_of(int(match[2]) + int(match[3]) - 1)

        return re.sub(r"<([a-z])@(\d+)>:(\d+)", place, message)

    def _shuffler(self, partitions: int) -> Callable[[RDD[Frame]], RDD[Frame]]:
        def shuffle(frames: RDD[Frame]) -> RDD[Frame]:
            shuffled = frames.partitionBy(partitions, int)
            self._context.runJob(shuffled, lambda _: (), [0])  # Runs the senders. Spark keeps what they sent.
            return shuffled

        return shuffle

    def _shares_of(self, source: Source) -> list[list[Message]]:
        if source.shuffled is None:
            return self._inputs[source.input].all
        return [[]] * source.shuffled.getNumPartitions()

    def _run(
        self,
        kind: str,
        sources: list[Source],
        end_step: int,
        action: Callable[[RDD[Frame]], Result],
        **settled: list[int],
    ) -> tuple[Result, list[Message]]:
        """Runs one stage, and runs it again for as long as a cut turns out to be wrong."""
        common = {"plan": self.plan, "end_step": end_step, **settled}
        while True:
            assignments = [
                {"input": source.input, "share": share, "first_step": source.first_step, "counts_broadcasts": at == 0}
                for source in sources
                for at, share in enumerate(self._shares_of(source))
            ]
            feeds: list[RDD[Any]] = [
                source.shuffled or self._storage.blocks(self._shares_of(source)) for source in sources
            ]
            none: Reports = {}
            collected = self._context.accumulator(none, MergeReports())
            tasks = Tasks(self._program, kind, common, assignments, sources[-1].lookups, collected)
            result = action(self._context.union(feeds).mapPartitionsWithIndex(tasks))
            reports = [collected.value[number] for number in range(len(assignments))]
            if self._judge(sources, reports):
                self.reports += reports if kind != "sample" else []
                return result, reports

    def _judge(self, sources: list[Source], reports: list[Message]) -> bool:
        """Whether all cuts held. An error counts only if those before it did: a wrong one makes good rows seem bad."""
        all_held = True
        for source in sources:
            count = len(self._shares_of(source))
            own, reports = reports[:count], reports[count:]
            shares = self._inputs[source.input]
            if source.shuffled is None:
                shares.lines = [report["lines"] for report in own]
            first = next((report for report in own if report["error"] or report["ends_inside_row"]), None)
            if first and first["ends_inside_row"]:
                shares.undo_wrong_cuts(own)
                all_held = False
            elif first and all_held:
                raise Failure(self.with_places(first["error"]))
        return all_held
