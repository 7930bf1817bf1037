"""What runs on an executor: one call of the program for each of Spark's tasks."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pyspark import Accumulator, AccumulatorParam, Broadcast, TaskContext

from saltjoin_spark.program import Frame, Message, Program

Reports = dict[int, Message]  # By task, so that one which runs twice counts once.


class MergeReports(AccumulatorParam[Reports]):
    def zero(self, value: Reports) -> Reports:
        return {}

    def addInPlace(self, value1: Reports, value2: Reports) -> Reports:
        value1.update(value2)
        return value1


def is_local(path: str) -> bool:
    return path.startswith("/")


def extents_of(file: Message) -> list[tuple[int, int]]:
    """Where the bytes that a task needs of a file begin and end."""
    return file["extents"] or ([(file["portion"]["begin"], file["end"])] if file["end"] else [])


def fetch_share(share: list[Message], blocks: Iterator[bytes], directory: Path) -> list[Message]:
    """A file that the program cannot open comes in blocks, and becomes a sparse file with the same offsets."""
    fetched = []
    for number, file in enumerate(share):
        local_path = file["path"]
        if not is_local(local_path):
            local_path = str(directory / f"file-{number}")
            with open(local_path, "wb") as copy:
                for begin, end in extents_of(file):
                    copy.seek(begin)
                    while copy.tell() < end:
                        copy.write(next(blocks))
        fetched.append(file | {"local_path": local_path})
    return fetched


def spool(frames: Iterable[Frame], directory: Path) -> None:
    for _, (channel, data) in frames:
        with (directory / str(channel)).open("ab") as file:
            file.write(data)


def assigned_cards(addresses: Iterable[str], visible: str | None) -> str:
    """Gives a task's CUDA_VISIBLE_DEVICES. Where the executor has one already, Spark's numbers are positions in it."""
    if visible is None:
        return ",".join(addresses)
    by_position = {str(position): card for position, card in enumerate(visible.split(","))}
    cards = (by_position.get(address) if address.isdigit() else address for address in addresses)
    return ",".join(filter(None, cards))


@dataclass(frozen=True)
class Tasks:
    program: Program
    kind: str
    common: Message
    assignments: list[Message]  # What differs from task to task.
    broadcasts: dict[int, Broadcast[list[Frame]]]  # By the stage that has sent their rows.
    reports: Accumulator[Reports]

    def __call__(self, number: int, records: Iterable[Any]) -> Iterator[Frame]:
        context = TaskContext.get()
        assert context
        gpu = context.resources().get("gpu")
        cards = assigned_cards(gpu.addresses if gpu else [], os.environ.get("CUDA_VISIBLE_DEVICES"))
        environment = {"CUDA_VISIBLE_DEVICES": cards}
        disks = os.environ["SPARK_LOCAL_DIRS"].split(",")
        with tempfile.TemporaryDirectory(prefix="saltjoin-", dir=disks[number % len(disks)]) as name:
            directory = Path(name)
            assignment = self.common | self.assignments[number]
            assignment.update(directory=name, cores=context.cpus(), is_retry=context.attemptNumber() > 0)
            records = iter(records)
            assignment["share"] = fetch_share(assignment["share"], records, directory)
            spool(records, directory)
            for stage in assignment["plan"]["stages"][assignment["stage"]]["feeds"][assignment["feed"]]["broadcasts"]:
                spool(self.broadcasts[stage].value, directory)
            report = yield from self.program.stream(self.kind, assignment, environment)
        self.reports.add({number: report})
