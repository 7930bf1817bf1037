"""Times queries on saltjoin, against DuckDB or its other engine. The time of several commands is their sum."""

import os
import statistics
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.arena import Arena, read_into_cache
from bench.process import RunError, run_timed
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


def time_engines(arena: Arena, scale: float, names: tuple[str, ...], cores: int) -> Iterator[Timing]:
    """`ours` is the GPU engine's time, and `theirs` the CPU engine's. Raises RunError if their results differ."""
    rules = arena.rules
    tables = provide(arena.data_root, scale)
    read_into_cache((tuple(tables.iterdir()),))
    chosen_cores = sorted(os.sched_getaffinity(0))[:cores]
    queries = {query.name: query for query in load_queries(scale)}
    for query in (queries[name] for name in names):
        times: dict[str, list[float]] = {"gpu": [], "cpu": []}
        results = set()
        with tempfile.TemporaryDirectory(dir=rules.scratch) as name:
            steps = query.saltjoin_commands(tables, Path(name))
            for device in list(times) * rules.runs:
                commands = ([str(rules.saltjoin), *step, "--device", device] for step in steps)
                times[device].append(
                    sum(run_timed(each, chosen_cores, arena.seconds_left()).seconds for each in commands)
                )
                results.add(Path(name, "result.csv").read_bytes())
        if len(results) != 1:
            raise RunError(f"{query.name}: the engines give different results")
        yield Timing(query.name, len(steps), statistics.median(times["gpu"]), statistics.median(times["cpu"]))
