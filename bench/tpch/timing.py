"""Times each query on saltjoin and on DuckDB, in turns. The time of several commands is their sum."""

import statistics
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.arena import Arena, read_into_cache
from bench.process import run_timed
from bench.tpch.queries import load_queries
from bench.tpch.tables import provide


@dataclass(frozen=True)
class Timing:
    query: str
    commands: int
    ours: float
    theirs: float


def time_queries(arena: Arena, scale: float, flags: list[str]) -> Iterator[Timing]:
    """Raises RunError if a result differs from DuckDB's."""
    rules = arena.rules
    tables = provide(arena.data_root, scale)
    read_into_cache((tuple(tables.iterdir()),))

    def seconds(commands: list[list[str]]) -> float:
        return sum(run_timed(command, None, arena.seconds_left()).seconds for command in commands)

    for query in load_queries(scale):
        with tempfile.TemporaryDirectory(dir=rules.scratch) as name:
            scratch = Path(name)
            commands = [[str(rules.saltjoin), *each, *flags] for each in query.saltjoin_commands(tables, scratch)]
            ours = statistics.median(seconds(commands) for _ in range(rules.runs))
            theirs = statistics.median(seconds([query.duckdb_command(tables, scratch)]) for _ in range(rules.peer_runs))
            query.compare_results(scratch)
        yield Timing(query.name, len(commands), ours, theirs)
