"""The texts of the queries, and the commands that run them."""

import re
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bench.peers.catalog import Peer
from bench.process import RunError
from bench.tpc.tables import Tables

TEXTS = Path(__file__).resolve().parents[2] / "build" / "tpc-texts"
QUERY_COUNTS = {"tpc-h": 22, "tpc-ds": 99}


@dataclass(frozen=True)
class Query:
    name: str
    sql: str
    tables: Tables
    directory: Path  # Of the tables.

    def saltjoin_command(self, program: str, output: Path, flags: list[str]) -> list[str]:
        reading = [f"--warehouse={self.directory}", *self.tables.saltjoin_flags()]
        return [program, "sql", self.sql, *reading, "--quiet", "--overwrite", "-o", str(output), *flags]

    def peer_command(self, peer: Peer, output: Path) -> list[str]:
        return [sys.executable, "-m", f"bench.tpc.{peer.module}", str(self.directory), self.sql, str(output)]


def tables_in(directory: Path, sql: str) -> list[Path]:
    """The files whose names stand in the query."""
    return [path for path in directory.iterdir() if re.search(rf"\b{path.stem}\b", sql, re.IGNORECASE)]


def seconds_file(output: Path) -> Path:
    return output.with_name("seconds")


def time_alone(run: Callable[[Path, str, Path], None]) -> None:
    """For a peer's process, as `peer_command` starts it. Its time leaves out the start of Python and its imports."""
    directory, sql, output = Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3])
    start = time.perf_counter()
    run(directory, sql, output)
    seconds_file(output).write_text(str(time.perf_counter() - start))


def load_queries(tables: Tables, root: Path) -> list[Query]:
    """Makes the tables below `root` too. Each query is the first statement under its title."""
    path = TEXTS / f"{tables.suite}.sql"
    if not path.exists():
        raise RunError(f"{path} is missing; `make tpc-texts` downloads it")
    text = re.sub(r"(?m)^#.*\n", "", path.read_text())
    text = re.sub(
        r"\bc_last_review_date\b", "c_last_review_date_sk", text
    )  # One text has an older name of that column.
    found = re.findall(r"(?m)^-- TPC-\w+ (\d+)\n-+\n([^;]+);", text)
    if len(found) != QUERY_COUNTS[tables.suite]:
        raise RunError(f"{path} has {len(found)} queries")
    directory = tables.provide(root)
    return [Query(f"q{number}", sql.strip(), tables, directory) for number, sql in found]
