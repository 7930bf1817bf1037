"""Times queries on saltjoin, against its peers or its other engine."""

import os
import statistics
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from bench.arena import Arena, read_into_cache
from bench.peers.catalog import DUCKDB, Peer
from bench.process import RunError, Usage, run_apart, run_timed
from bench.tpc.queries import Query, load_queries, seconds_file
from bench.tpc.results import check_result, read_rows
from bench.tpc.tables import Tables

NEAR = 1.25  # A peer that takes so many times as long as the fastest runs only once.
# A peer is stopped after so many times as long as the fastest, and some seconds for its start.
PATIENCE, PATIENT_SECONDS = 3, 3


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
        lead = statistics.median(second / first for first, second in zip(own, other, strict=False))
        peaks = (max(usage.peak_bytes for usage in runs) for runs in (ours, theirs))
        return Timing(query, statistics.median(own), statistics.median(other), lead, *peaks)


def queries_with_output(arena: Arena, tables: Tables) -> Iterator[tuple[Query, Path]]:
    queries = load_queries(tables, arena.data_root)
    read_into_cache((tuple(queries[0].directory.iterdir()),))
    with tempfile.TemporaryDirectory(dir=arena.rules.scratch) as scratch:
        yield from ((query, Path(scratch, "result.csv")) for query in queries)


@dataclass(frozen=True)
class Contest:
    by_peer: dict[Peer, Timing]  # Of those that finished.
    failures: dict[Peer, str]

    @property
    def fastest(self) -> Peer:
        return min(self.by_peer, key=lambda peer: self.by_peer[peer].theirs)


def time_peer(query: Query, peer: Peer, output: Path, timeout: float | None) -> Usage:
    usage = run_timed(query.peer_command(peer, output), None, timeout)
    return replace(usage, seconds=float(seconds_file(output).read_text()))


def time_query(arena: Arena, query: Query, output: Path, flags: list[str], others: list[Peer]) -> Contest:
    """DuckDB runs in every turn, and another peer for as long as it is near the fastest.

    Raises RunError if saltjoin's result differs from DuckDB's. Another peer must only give as many rows.
    """
    program = str(arena.rules.saltjoin)
    ours: list[Usage] = []
    theirs: dict[Peer, list[Usage]] = {peer: [] for peer in (DUCKDB, *others)}
    failures = {}
    for turn in range(arena.rules.runs):
        theirs[DUCKDB].append(time_peer(query, DUCKDB, output, arena.seconds_left()))
        rows = len(read_rows(output))
        least = min(usage.seconds for runs in theirs.values() for usage in runs)
        for peer in others:
            if peer in failures or (turn != 0 and min(usage.seconds for usage in theirs[peer]) > NEAR * least):
                continue
            try:
                usage = time_peer(query, peer, output, PATIENT_SECONDS + PATIENCE * least)
                if len(read_rows(output)) != rows:
                    raise RunError("another number of rows")
                theirs[peer].append(usage)
            except RunError as error:
                failures[peer] = str(error)
        ours.append(run_timed(query.saltjoin_command(program, output, flags), None, arena.seconds_left()))
    run_apart(check_result, query, program, output, flags)
    timings = {peer: Timing.of(query.name, ours, runs) for peer, runs in theirs.items() if peer not in failures}
    return Contest(timings, failures)


def time_queries(arena: Arena, tables: Tables, flags: list[str], others: list[Peer]) -> Iterator[Contest]:
    for query, output in queries_with_output(arena, tables):
        yield time_query(arena, query, output, flags, others)


def measure_queries(arena: Arena, tables: Tables, flags: list[str]) -> Iterator[tuple[str, Usage]]:
    """Runs each query once. Raises RunError if a result differs from DuckDB's."""
    program = str(arena.rules.saltjoin)
    for query, output in queries_with_output(arena, tables):
        usage = run_timed(query.saltjoin_command(program, output, flags), None, arena.seconds_left())
        run_apart(check_result, query, program, output, flags)
        yield query.name, usage


def time_engines(arena: Arena, tables: Tables, cores: int) -> Iterator[Timing]:
    """`ours` is the GPU engine's time, and `theirs` the CPU engine's. Raises RunError if their results differ."""
    rules = arena.rules
    chosen_cores = sorted(os.sched_getaffinity(0))[:cores]
    for query, output in queries_with_output(arena, tables):
        times: dict[str, list[Usage]] = {"gpu": [], "cpu": []}
        results = set()
        for device in list(times) * rules.runs:
            command = query.saltjoin_command(str(rules.saltjoin), output, ["--device", device])
            times[device].append(run_timed(command, chosen_cores, arena.seconds_left()))
            results.add(output.read_bytes())
        if len(results) != 1:
            raise RunError(f"{query.name}: the engines give different results")
        yield Timing.of(query.name, times["gpu"], times["cpu"])
