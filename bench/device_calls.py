"""What TPC-H from text asks of a card and of its host, as the PTX build counts it. It needs no GPU.

The calls are the difference between two sizes of batch, and the times that between two scales. Both leave out what a
job pays only once.
Exit status: 0 if no target was missed, and 1 if one was.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from bench.process import RunError, run_timed
from bench.results import table
from bench.targets import Verdict, at_most
from bench.tpc.queries import Query, load_queries, tables_in
from bench.tpc.tables import Tables

CALL_SCALE, BATCH_BYTES = 0.01, (256 << 10, 64 << 10)
MOST_CALLS = {"q1": 35}  # Any other query may make 80.
# The large tables have over 1M at both scales, so finding their kinds takes the same time.
TIME_SCALES, TIMED_QUERIES = (0.05, 0.4), ("q1", "q3", "q9")


def count(program: str, query: Query, scratch: Path, *flags: str) -> Counter[str]:
    """The runtime's counts, with the CPU engine's time and the result's size. Raises RunError if the engines differ."""
    counts_file, output = scratch / "counts.json", scratch / "result.csv"
    os.environ["SALTJOIN_PTX_COUNTS"] = str(counts_file)
    on_cpu = run_timed(query.saltjoin_command(program, output, ["--threads=1", "--device=cpu", *flags]), None, None)
    result = output.read_bytes()
    run_timed(query.saltjoin_command(program, output, ["--threads=1", "--device=gpu", *flags]), None, None)
    if output.read_bytes() != result:
        raise RunError(f"{query.name}: the engines give different results")
    counts = Counter[str](json.loads(counts_file.read_text().splitlines()[-1]))
    counts.update(cpu_engine_nanoseconds=round(on_cpu.cpu_seconds * 1e9), result_bytes=len(result))
    return counts


def calls_of(program: str, query: Query, scratch: Path) -> Iterator[Verdict]:
    few, many = (count(program, query, scratch, f"--batch-size={size}") for size in BATCH_BYTES)
    largest = max(tables_in(query.directory, query.sql), key=lambda path: path.stat().st_size)
    explain = query.saltjoin_command(program, scratch / "unused.csv", ["--explain"])
    readings = subprocess.run(explain, capture_output=True, text=True, check=True).stdout.count(f"scan {largest}")
    batches = readings * largest.stat().st_size * (1 / BATCH_BYTES[1] - 1 / BATCH_BYTES[0])
    calls = sum(many[kind] - few[kind] for kind in ("launches", "waits", "copies")) / batches
    what = f"{query.name}: launches, waits and copies for each batch of {largest.stem}"
    yield at_most(
        what + (f", in each of {readings} scans" if readings > 1 else ""), calls, MOST_CALLS.get(query.name, 80), ""
    )
    returned = (few["bytes_to_host"] - few["result_bytes"]) / few["bytes_to_device"]
    yield Verdict(f"{query.name}: bytes that come back beside the result", f"{returned:.2%} of those sent", "", "shown")


def verdicts(program: str, names: list[str] | None, data: Path, scratch: Path) -> Iterator[Verdict]:
    def queries(scale: float) -> list[Query]:
        every = load_queries(Tables("tpc-h", scale, is_text=True), data)
        return [query for query in every if names is None or query.name in names]

    for query in queries(CALL_SCALE):
        yield from calls_of(program, query, scratch)
    for pair in zip(*map(queries, TIME_SCALES), strict=True):
        if pair[0].name in TIMED_QUERIES:
            small, large = (count(program, query, scratch) for query in pair)
            ours, theirs = (large[kind] - small[kind] for kind in ("host_nanoseconds", "cpu_engine_nanoseconds"))
            yield at_most(f"{pair[0].name}: the host's CPU time against the CPU engine's", ours / theirs, 0.25)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m bench.device_calls", description=__doc__)
    parser.add_argument("program", metavar="PATH", help="build/saltjoin-ptx, which `make test-ptx` builds")
    parser.add_argument("--only", type=lambda names: names.split(","), metavar="NAMES", help="such as q1,q9")
    parser.add_argument("--data", type=Path, metavar="DIR", help="keep the tables here")
    options = parser.parse_args()
    run_timed(
        [options.program, "sql", "SELECT 1", "--device=gpu", "--quiet", "-o", os.devnull], None, None
    )  # Its self-test.
    with tempfile.TemporaryDirectory(prefix="saltjoin-calls-") as scratch:
        found = list(verdicts(options.program, options.only, options.data or Path(scratch), Path(scratch)))
    print(
        table(("What", "Measured", "Target", "Verdict"), ((it.what, it.measured, it.target, it.status) for it in found))
    )
    return int(any(verdict.status == "missed" for verdict in found))


if __name__ == "__main__":
    sys.exit(main())
