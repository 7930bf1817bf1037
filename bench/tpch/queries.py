"""Turns the entries of queries.toml into command lines, and compares their results."""

import csv
import itertools
import shlex
import string
import sys
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from pathlib import Path

import tomllib

from bench.process import RunError
from bench.tpch.tables import LAYOUTS, columns_of, path_of

FLOAT_TOLERANCE = Decimal("0.005")


def same_field(ours: str, theirs: str, is_float: bool) -> bool:
    """Numbers may differ in how many decimals they print."""
    try:
        return abs(Decimal(ours) - Decimal(theirs)) <= (FLOAT_TOLERANCE if is_float else 0)
    except InvalidOperation:
        return ours == theirs


def read_rows(path: Path) -> list[list[str]]:
    with path.open(newline="") as file:
        return list(csv.reader(file))


@dataclass(frozen=True)
class Query:
    name: str
    sql: str
    steps: dict[str, str]  # The last is called `result`.
    floats: list[str]

    def saltjoin_commands(self, tables: Path, scratch: Path) -> list[list[str]]:
        """The arguments of each step, which writes a CSV file of its name in `scratch`."""
        return [self._arguments(step, tables, scratch) for step in self.steps]

    def duckdb_command(self, tables: Path, scratch: Path) -> list[str]:
        return [sys.executable, "-m", "bench.tpch.with_duckdb", str(tables), self.sql, str(scratch / "duckdb.csv")]

    def compare_results(self, scratch: Path) -> int:
        """Returns the number of rows, or raises RunError if the two results differ in any value or in order."""
        (names, *ours), (_, *theirs) = read_rows(scratch / "result.csv"), read_rows(scratch / "duckdb.csv")
        floats = [name in self.floats for name in names]
        if len(ours) != len(theirs):
            raise RunError(f"{self.name}: saltjoin has {len(ours)} rows, and DuckDB {len(theirs)}")
        for our_row, their_row in zip(ours, theirs, strict=True):
            if len(our_row) != len(their_row) or not all(map(same_field, our_row, their_row, floats)):
                raise RunError(f"{self.name}: saltjoin has the row {our_row} where DuckDB has {their_row}")
        return len(ours)

    def _arguments(self, step: str, tables: Path, scratch: Path) -> list[str]:
        command, *words = shlex.split(self.steps[step])
        inputs = list(itertools.takewhile(lambda word: not word.startswith("--"), words))
        arguments = [command]
        for letter, name in zip(string.ascii_lowercase, inputs, strict=False):
            if name in LAYOUTS:
                arguments += [str(path_of(name, tables)), f"--delimiter={letter}=|", f"--quote={letter}=none"]
                arguments.append(f"--columns={letter}={','.join(columns_of(name))}")
            else:
                arguments += [str(scratch / f"{name}.csv"), f"--header={letter}"]
        return [*arguments, *words[len(inputs) :], "--quiet", "--overwrite", "-o", str(scratch / f"{step}.csv")]


def load_queries(scale: float) -> list[Query]:
    text = Path(__file__).with_suffix(".toml").read_text().replace("SCALE", f"{scale:g}")
    return [
        Query(name, entry["sql"], entry["steps"], entry.get("floats", []))
        for name, entry in tomllib.loads(text).items()
    ]
