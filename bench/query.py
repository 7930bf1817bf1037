"""A job in terms that every contender can translate. Columns are named as saltjoin names them: "b.2"."""

import pickle
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

# What a peer may know about a column. An integer has 32 bits and an id 64. Money has two decimals.
Kind = Literal["integer", "id", "money", "text", "time"]


@dataclass(frozen=True)
class Table:
    name: str  # A file, or a directory of parts, in the data set's directory.
    kinds: tuple[Kind, ...]
    quoted: bool = False
    names: tuple[str, ...] = ()  # Of the columns, if it is a Parquet file.


@dataclass(frozen=True)
class Step:
    left: str
    right: str
    how: Literal["inner", "left", "asof"] = "inner"
    times: tuple[str, str] = ("", "")  # For an as-of join: the left's column, and the right's that may not be later.


@dataclass(frozen=True)
class Query:
    tables: tuple[Table, ...]
    steps: tuple[Step, ...]
    select: tuple[str, ...]  # With an aggregate, the columns to group by.
    aggregate: Literal["count", "sum"] | None = None
    summed: str = ""
    sort: bool = False  # By the text of the key, which is the first column selected.

    @property
    def suffix(self) -> str:
        """The format of the inputs and of the result. CSV has a header, and TSV has none."""
        return Path(self.tables[0].name).suffix or ".tsv"

    @property
    def csv(self) -> bool:
        return self.suffix == ".csv"

    @property
    def parquet(self) -> bool:
        return self.suffix == ".parquet"

    @property
    def delimiter(self) -> str:
        return "," if self.csv else "\t"

    @property
    def quoted(self) -> bool:
        return any(table.quoted for table in self.tables)

    def columns(self, table: int) -> dict[str, Kind]:
        """An input's columns. In a text file, money that is only copied is text: no peer has to parse it."""
        named = {f"{'abc'[table]}.{place}": kind for place, kind in enumerate(self.tables[table].kinds, 1)}
        return {name: "text" if kind == "money" and name != self.summed else kind for name, kind in named.items()}

    def files(self, directory: Path) -> tuple[tuple[Path, ...], ...]:
        paths = [directory / table.name for table in self.tables]
        return tuple(tuple(sorted(path.iterdir())) if path.is_dir() else (path,) for path in paths)


@dataclass(frozen=True)
class Task:
    """All that a peer's process is told."""

    query: Query
    files: tuple[tuple[Path, ...], ...]  # Of each table.
    output: Path
    threads: int
    memory_mib: int | None
    result_bytes: int

    def save(self, path: Path) -> None:
        path.write_bytes(pickle.dumps(self))

    @property
    def seconds_file(self) -> Path:
        return self.output.with_name("seconds")

    def time_alone(self, work: Callable[["Task"], None]) -> None:
        """A peer's time leaves out the start of Python and its imports."""
        start = time.perf_counter()
        work(self)
        self.seconds_file.write_text(str(time.perf_counter() - start))

    @staticmethod
    def given() -> "Task":
        task: Task = pickle.loads(Path(sys.argv[1]).read_bytes())
        return task
