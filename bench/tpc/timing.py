"""Times queries on saltjoin, against DuckDB or its other engine."""

import os
import statistics
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from bench.arena import Arena, read_into_cache
from bench.process import RunError, Usage, run_apart, run_timed
from bench.tpc.queries import Query, load_queries
from bench.tpc.results import check_result
from bench.tpc.tables import Tables


@dataclass(frozen=True)
class Timing:
    query: str
    ours: float
    theirs: float
    lead: float  # The median of the ratios of runs that were next to each other.
    our_bytes: int
    their_bytes: int

    @staticmethod
    def of(query: str, ours: list[Usage], theirs: list[Usage]) -> "Timing":
        own, other = ([usage.seconds for usage in runs] for runs in (ours, theirs))
        lead = statistics.median(second / first for first, second in zip(own, other, strict=True))
        peaks = (max(usage.peak_bytes for usage in runs) for runs in (ours, theirs))
        return Timing(query, statistics.median(own), statistics.median(other), lead, *peaks)


def queries_with_output(arena: Arena, tables: Tables) -> Iterator[tuple[Query, Path]]:
    queries = load_queries(tables, arena.data_root)
    read_into_cache((tuple(queries[0].directory.iterdir()),))
    with tempfile.TemporaryDirectory(dir=arena.rules.scratch) as scratch:
        yield from ((query, Path(scratch, "result.csv")) for query in queries)


def time_queries(arena: Arena, tables: Tables, flags: list[str]) -> Iterator[Timing]:
    """Raises RunError if a result differs from DuckDB's."""
    rules = arena.rules
    for query, output in queries_with_output(arena, tables):
        ours, theirs = [], []
        for _ in range(rules.runs):
            usage = run_timed(query.duckdb_command(output), None, arena.seconds_left())
            theirs.append(replace(usage, seconds=float(output.with_name("seconds").read_text())))
            command = query.saltjoin_command(str(rules.saltjoin), output, flags)
            ours.append(run_timed(command, None, arena.seconds_left()))
        run_apart(check_result, query, str(rules.saltjoin), output, flags)
        yield Timing.of(query.name, ours, theirs)


def measure_queries(arena: Arena, tables: Tables, flags: list[str]) -> Iterator[tuple[str, Usage]]:
    """Runs each query once. Raises RunError if a result differs from DuckDB's."""
    program = str(arena.rules.saltjoin)
    for query, output in queries_with_output(arena, tables):
        usage = run_timed(query.saltjoin_command(program, output, flags), None, arena.seconds_left())
        run_apart(check_result, query, program, output, flags)
        yield query.name, usage


def time_engines(arena: Arena, tables: Tables, names: tuple[str, ...], cores: int) -> Iterator[Timing]:
    """`ours` is the GPU engine's time, and `theirs` the CPU engine's. Raises RunError if their results differ."""
    rules = arena.rules
    chosen_cores = sorted(os.sched_getaffinity(0))[:cores]
    for query, output in queries_with_output(arena, tables):
        if query.name not in names:
            continue
        times: dict[str, list[Usage]] = {"gpu": [], "cpu": []}
        results = set()
        for device in list(times) * rules.runs:
            command = query.saltjoin_command(str(rules.saltjoin), output, ["--device", device])
            times[device].append(run_timed(command, chosen_cores, arena.seconds_left()))
            results.add(output.read_bytes())
        if len(results) != 1:
            raise RunError(f"{query.name}: the engines give different results")
        yield Timing.of(query.name, times["gpu"], times["cpu"])
