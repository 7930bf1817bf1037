"""Makes the inputs with `saltjoin gen`, and converts them where a job needs gzip or Parquet."""

import gzip
import itertools
import os
import shutil
import subprocess
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from bench.digest import line_ranges
from bench.process import run_apart
from bench.query import Table

GZIP_PARTS = 16
GZIP_LEVEL = 3  # Level 6 would take longer to make than the whole workload takes to run.


@dataclass(frozen=True)
class DataSet:
    arguments: str  # Of `saltjoin gen`.
    gzip_orders: bool = False  # Whether orders.tsv becomes orders/, a directory of gzip parts.
    parquet: tuple[Table, ...] = ()  # The Parquet files that replace the TSV files of the same stems.

    @property
    def name(self) -> str:
        form = "_gzip" if self.gzip_orders else "_parquet" if self.parquet else ""
        return self.arguments.replace(" --", "_").replace(" ", "=") + form


def compress_range(source: Path, start: int, end: int, part: Path) -> None:
    with source.open("rb") as text:
        part.write_bytes(gzip.compress(os.pread(text.fileno(), end - start, start), GZIP_LEVEL, mtime=0))


def split_into_gzip_parts(source: Path) -> None:
    directory = source.with_suffix("")
    directory.mkdir()
    starts, ends = zip(*line_ranges(source, 0, source.stat().st_size // GZIP_PARTS + 1), strict=True)
    parts = [directory / f"part-{number:05}{source.suffix}.gz" for number in range(len(starts))]
    with ProcessPoolExecutor() as pool:
        list(pool.map(compress_range, itertools.repeat(source), starts, ends, parts))
    source.unlink()


def convert_to_parquet(directory: Path, table: Table) -> None:
    from bench.parquet import write_table  # Not at the top: only the Parquet checks need DuckDB.

    source = (directory / table.name).with_suffix(".tsv")
    write_table(source, table, directory / table.name)
    source.unlink()


class DataStore:
    """A directory of data sets. Past `room_bytes`, those that were used longest ago are deleted."""

    def __init__(self, root: Path, saltjoin: Path, room_bytes: int | None) -> None:
        self.root = root
        self._saltjoin = saltjoin
        self._room_bytes = room_bytes
        self._bytes_by_age: dict[DataSet, int] = {}

    def directory(self, data: DataSet) -> Path:
        return self.root / data.name

    def provide(self, needed: list[DataSet]) -> None:
        for data in needed:
            if not self.directory(data).exists():
                self._generate(data)
            self._bytes_by_age.pop(data, None)
            self._bytes_by_age[data] = sum(file.stat().st_size for file in self.directory(data).rglob("*"))
        for data in [data for data in self._bytes_by_age if data not in needed]:
            if self._room_bytes is not None and sum(self._bytes_by_age.values()) > self._room_bytes:
                shutil.rmtree(self.directory(data))
                del self._bytes_by_age[data]

    def _generate(self, data: DataSet) -> None:
        draft = self.root / f".{data.name}"
        shutil.rmtree(draft, ignore_errors=True)
        subprocess.run([self._saltjoin, "gen", *data.arguments.split(), "--quiet", "-o", draft], check=True)
        if data.gzip_orders:
            split_into_gzip_parts(draft / "orders.tsv")
        for table in data.parquet:
            run_apart(convert_to_parquet, draft, table)
        for file in draft.rglob("*"):  # Or the kernel would write it out in the middle of a timed run.
            descriptor = os.open(file, os.O_RDONLY)
            os.fsync(descriptor)
            os.close(descriptor)
        draft.rename(self.directory(data))
