"""Times saltjoin, its peers and the floor, file to file, and judges the targets.

Exit status: 0 if no target was missed, 1 if one was, 2 for wrong usage, 3 if saltjoin failed or results differ.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path

from bench.arena import Arena, OutOfTimeError, Rules
from bench.chart import chart
from bench.datasets import DataStore
from bench.jobs import Jobs
from bench.peers.catalog import CLICKHOUSE, CUDF, PEERS
from bench.process import RunError
from bench.results import Results, markdown
from bench.targets import Check, Venue, Verdict, cpu_checks, gpu_checks, warm_up_gpu

TEMPORARY_DATA_BYTES = 16 << 30  # Without --data; enough to keep what the next checks need.


def positive(text: str) -> float:
    if not float(text) > 0:
        raise ValueError(text)
    return float(text)


def count(text: str) -> int:
    return int(positive(str(int(text))))


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python3 -m bench", description=__doc__)
    add = parser.add_argument
    add("--device", choices=("cpu", "gpu"), default="cpu", help="whose targets to check (default cpu)")
    add("--only", default="*", metavar="NAMES", help="checks to run, such as plain,salt-*")
    add("--list", action="store_true", help="name the checks and stop")
    add("--scale", type=positive, default=1, help="multiplies all row counts; the targets are meant for 1")
    add(
        "--runs",
        type=count,
        default=3,
        metavar="N",
        help="runs of saltjoin, the floor and, on the CPU, the fastest peer (default 3; more for short jobs)",
    )
    add("--peer-runs", type=count, default=1, metavar="N", help="runs of the other peers (default 1)")
    add("--peers-from", type=Path, metavar="FILE", help="take the peers' figures from an earlier results.json")
    add("--saltjoin", type=Path, default=Path("build/saltjoin"), metavar="PATH", help="default build/saltjoin")
    add("--data", type=Path, metavar="DIR", help="keep the inputs here for later runs (20 GB at scale 1)")
    add("--out", type=Path, default=Path("build/benchmark"), metavar="DIR", help="for results.md, .json and .svg")
    add("--deadline", type=positive, metavar="SECONDS", help="stop then, and leave the other checks unjudged")
    return parser


def describe(options: argparse.Namespace, versions: dict[str, str]) -> dict[str, str]:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / (1 << 30)
    info = subprocess.run([options.saltjoin, "info"], capture_output=True, text=True, check=True)
    setting = {
        "Machine": f"{model[1] if model else os.uname().machine}, {len(os.sched_getaffinity(0))} cores, {memory:.0f}G",
        "Method": f"whole process, file to file, in turns; inputs in the page cache, no sync; scale {options.scale:g}",
        "Start-up": "counted for saltjoin; all others are timed without the start of Python and its imports",
        "Agreement": "saltjoin must give the same text in every run of a job, and each peer its rows in any order",
        "saltjoin": "; ".join(info.stdout.splitlines()),
    }
    for peer in PEERS:
        if peer.name in versions:
            setting[f"{peer.name} {versions[peer.name]}".strip()] = peer.settings
        elif peer is not (CLICKHOUSE if options.device == "gpu" else CUDF):  # The GPU bundle has no ClickHouse.
            setting[peer.name] = "MISSING, not installed"
    return setting


def judge(name: str, check: Check) -> list[Verdict]:
    """Also prints the verdicts, so that they are seen even if the benchmark is stopped later."""
    verdicts: list[Verdict] = []
    try:
        verdicts.extend(check())
    except (RunError, OSError, subprocess.CalledProcessError) as error:
        verdicts.append(Verdict(str(error), "", "", "failed"))
    except OutOfTimeError:
        return [*verdicts, Verdict("out of time", "", "", "not judged")]
    for each in verdicts:
        outcome = "" if each.status == "shown" else f" ({', '.join(filter(None, (each.target, each.status)))})"
        print(f"{name}: {each.what}: {each.measured}{outcome}", file=sys.stderr)
    return verdicts


def make_venue(options: argparse.Namespace, scratch: Path, earlier: Results, versions: dict[str, str]) -> Venue:
    deadline = time.monotonic() + options.deadline if options.deadline else None
    # Time on a GPU node is short.
    fastest_peer_runs = max(options.peer_runs, options.runs if options.device == "cpu" else 1)
    rules = Rules(options.saltjoin, scratch, options.runs, options.peer_runs, fastest_peer_runs, deadline)
    data = DataStore(options.data or scratch, options.saltjoin, None if options.data else TEMPORARY_DATA_BYTES)
    arena = Arena(rules, data, {taken.key: taken for taken in earlier.measurements})
    return Venue(arena, Jobs(options.scale), tuple(peer for peer in PEERS if peer.name in versions))


def publish(results: Results, directory: Path) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    results.save(directory / "results.json")
    (directory / "results.md").write_text(markdown(results))
    (directory / "results.svg").write_text(chart(results))


def main() -> int:
    parser = make_parser()
    options = parser.parse_args()
    options.saltjoin = options.saltjoin.absolute()
    if not options.list and not options.saltjoin.is_file():
        parser.error(f"{options.saltjoin} is missing: run `make build`, or give --saltjoin")
    if options.peers_from and not options.peers_from.is_file():
        parser.error(f"--peers-from: {options.peers_from} is missing")
    earlier = Results.load(options.peers_from) if options.peers_from else Results({}, {}, {}, [])
    versions = {peer.name: version for peer in PEERS if (version := peer.version()) is not None} | earlier.versions
    if options.data:
        options.data.mkdir(parents=True, exist_ok=True)

    with tempfile.TemporaryDirectory(prefix="saltjoin-bench-", dir=options.data) as scratch:
        venue = make_venue(options, Path(scratch), earlier, versions)
        checks = gpu_checks(venue) if options.device == "gpu" else cpu_checks(venue)
        patterns = options.only.split(",")
        for pattern in patterns:
            if not any(fnmatch(name, pattern) for name in checks):
                parser.error(f"--only: no check is called {pattern}; there are {', '.join(checks)}")
        chosen = [name for name in checks if any(fnmatch(name, pattern) for pattern in patterns)]
        if options.list:
            print("\n".join(chosen))
            return 0
        results = Results(describe(options, versions), versions, {}, [])
        if options.device == "gpu":
            with suppress(RunError, OutOfTimeError):  # The first check meets it again, and reports it.
                warm_up_gpu(venue)
        for name in chosen:
            results.verdicts[name] = judge(name, checks[name])
            results.measurements[:] = (each for each in venue.arena.measurements.values() if each.times or each.error)
            publish(results, options.out)

    print(markdown(results), end="")
    return 3 if results.tally()["failed"] else 1 if results.tally()["missed"] else 0


if __name__ == "__main__":
    sys.exit(main())
