"""Runs contenders in turns, remembers what they took, and insists that their results agree."""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, replace
from pathlib import Path

from bench.datasets import DataStore
from bench.digest import BLOCK_BYTES, bytes_digest, parquet_digest, rows_digest
from bench.jobs import Job
from bench.peers.catalog import Peer
from bench.process import RunError, Usage, run_apart, run_timed
from bench.query import Task
from bench.runs import Measurement, Run

# One short run is mostly noise, so saltjoin repeats it until either of these is reached.
STEADY_SECONDS = 0.5
MOST_SHORT_RUNS = 9


class OutOfTimeError(Exception):
    """The deadline has passed."""


@dataclass(frozen=True)
class Rules:
    saltjoin: Path
    scratch: Path  # For results and spills.
    runs: int
    peer_runs: int
    fastest_peer_runs: int
    deadline: float | None  # Of time.monotonic().


def read_into_cache(files: tuple[tuple[Path, ...], ...]) -> None:
    block = bytearray(BLOCK_BYTES)
    for path in (path for table in files for path in table):
        with path.open("rb", buffering=0) as file:
            while file.readinto(block):
                pass


class Arena:
    def __init__(self, rules: Rules, data: DataStore, stored: dict[str, Measurement]) -> None:
        self.rules = rules
        self.measurements: dict[Run, Measurement] = {}
        self.data_root = data.root
        self._data = data
        self._stored = stored
        self._result_bytes: dict[Job, int] = {}

    def seconds_left(self) -> float | None:
        if self.rules.deadline is None:
            return None
        left = self.rules.deadline - time.monotonic()
        if left <= 0:
            raise OutOfTimeError
        return left

    def measure(self, *runs: Run) -> list[Measurement]:
        """List saltjoin before the floor, which needs the size of its result.

        Raises RunError if saltjoin fails or results differ. A peer's failure is only noted in its measurement.
        """
        for run in runs:
            if run.peer and run.peer.joins and run.key in self._stored:
                self.measurements.setdefault(run, replace(self._stored[run.key], stored=True))
            self.measurements.setdefault(run, Measurement(run.key, run.job.title, run.contender))
        compared_jobs = {run.job for run in runs if run.peer and run.peer.joins}
        while due := [run for run in runs if self._is_due(run, compared_jobs, runs)]:
            self.seconds_left()
            self._data.provide([run.job.data for run in due])
            for run in due:
                self._take_turn(run, run.job in compared_jobs)
        for run in runs:
            if not run.peer and self.measurements[run].error:
                raise RunError(f"{run.contender}: {self.measurements[run].error}")
        for job in {run.job for run in runs}:
            self._check_agreement(job)
        return [self.measurements[run] for run in runs]

    def measure_in_turns(self, *runs: Run) -> list[Measurement]:
        """For a ratio between jobs of saltjoin. One that was timed before is timed again, only for this result."""
        earlier = {run: self.measurements[run] for run in runs if not run.peer and run in self.measurements}
        self.measurements |= {run: replace(taken, times=[]) for run, taken in earlier.items()}
        try:
            return self.measure(*runs)
        finally:
            self.measurements |= earlier

    def starts_cuda(self, run: Run) -> bool:
        """Whether saltjoin asks the loader for the driver's library, which shows also where there is none."""
        self._data.provide([run.job.data])
        command = self._saltjoin_command(run)
        traced = subprocess.run(command, env=os.environ | {"LD_DEBUG": "files"}, capture_output=True, check=True)
        return b"libcuda.so" in traced.stderr

    def _saltjoin_command(self, run: Run) -> list[str]:
        return [str(self.rules.saltjoin), *run.saltjoin_arguments(self._data.directory(run.job.data))]

    def _is_fastest_peer(self, run: Run, runs: tuple[Run, ...]) -> bool:
        """Among those with which a repeated run of saltjoin is compared."""
        if all(other.peer or other.once or other.job != run.job for other in runs):
            return False
        rivals = [other for other in runs if other.job == run.job and other.peer and other.peer.joins]
        finished = [other for other in rivals if self.measurements[other].times]
        return run == min(finished, key=lambda other: self.measurements[other].seconds, default=None)

    def _is_due(self, run: Run, compared_jobs: set[Job], runs: tuple[Run, ...]) -> bool:
        taken = self.measurements[run]
        unchecked = not run.peer and run.job in compared_jobs and not taken.rows_digest
        wanted = 1 if run.once else self.rules.runs
        if run.peer and run.peer.joins:
            wanted = self.rules.fastest_peer_runs if self._is_fastest_peer(run, runs) else self.rules.peer_runs
        if not run.once and not run.peer and sum(taken.times) < STEADY_SECONDS:
            wanted = max(wanted, MOST_SHORT_RUNS)
        return (len(taken.times) < wanted or unchecked) and not taken.error and not taken.stored

    def _take_turn(self, run: Run, compare_rows: bool) -> None:
        taken = self.measurements[run]
        files = run.job.query.files(self._data.directory(run.job.data))
        cores = sorted(os.sched_getaffinity(0))[: run.cores]
        read_into_cache(files)
        with tempfile.TemporaryDirectory(dir=self.rules.scratch) as scratch:
            output = Path(scratch, f"result{run.job.query.suffix}")
            try:
                if run.peer:
                    result_bytes = self._result_bytes.get(run.job, 0)
                    task = Task(run.job.query, files, output, len(cores), run.memory_mib, result_bytes)
                    usage = self._run_peer(run.peer, task, cores)
                else:
                    usage = self._run_saltjoin(run, output, cores)
            except RunError as error:
                taken.error = str(error)
                print(f"  {run.job.title}: {run.contender}: {error}", file=sys.stderr)
                self.seconds_left()
                return
            print(f"  {run.job.title}: {run.contender}: {usage.seconds:.3f} s", file=sys.stderr)
            taken.times.append(usage.seconds)
            taken.peak_bytes = max(taken.peak_bytes, usage.peak_bytes)
            taken.result_bytes = output.stat().st_size if output.exists() else 0
            if compare_rows and not taken.rows_digest and (not run.peer or run.peer.joins):
                taken.rows_digest = self._rows_digest(run, output)

    def _run_peer(self, peer: Peer, task: Task, cores: list[int]) -> Usage:
        saved = task.output.with_name("task")
        task.save(saved)
        usage = run_timed([sys.executable, "-m", f"bench.peers.{peer.module}", str(saved)], cores, self.seconds_left())
        return replace(usage, seconds=float(task.seconds_file.read_text()))

    def _run_saltjoin(self, run: Run, output: Path, cores: list[int]) -> Usage:
        taken = self.measurements[run]
        report = output.with_name("report.json")
        command = [*self._saltjoin_command(run), "--quiet", "--report", str(report), "--temp-dir", str(output.parent)]
        if run.job.to_pipe:
            with subprocess.Popen(["wc", "-l"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as counter:
                assert counter.stdin
                usage = run_timed(command, cores, self.seconds_left(), counter.stdin.fileno())
                taken.piped_rows = int(counter.communicate()[0])
        else:
            usage = run_timed([*command, "-o", str(output)], cores, self.seconds_left())
            self._result_bytes[run.job] = output.stat().st_size
            may_vary = run.job.query.parquet or run.job.in_any_order  # In Parquet, where row groups end.
            digest = "" if may_vary else bytes_digest(output)
            if taken.bytes_digest not in ("", digest):
                raise RunError(f"one run gave {taken.bytes_digest}, the next {digest}")
            taken.bytes_digest = digest
        taken.report = json.loads(report.read_text())
        return usage

    def _rows_digest(self, run: Run, output: Path) -> str:
        same_bytes = self.measurements[run].bytes_digest
        for other in self.measurements.values():
            if same_bytes and other.bytes_digest == same_bytes and other.rows_digest:
                return other.rows_digest
        query = run.job.query
        if query.parquet:
            return run_apart(parquet_digest, output)
        return rows_digest(output, query.csv, query.quoted, query.delimiter if query.sort else None)

    def _check_agreement(self, job: Job) -> None:
        """saltjoin must give the same bytes under all flags, and a peer the same rows."""
        taken = [measurement for run, measurement in self.measurements.items() if run.job == job]
        for results in (
            {each.bytes_digest: each.contender for each in taken if each.bytes_digest},
            {each.rows_digest: each.contender for each in taken if each.rows_digest},
        ):
            if len(results) > 1:
                raise RunError("results differ: " + "; ".join(f"{who}: {what}" for what, who in results.items()))
