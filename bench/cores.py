"""What many threads cost, and what bounds a job on many cores. Run it as `python3 -m bench.cores`.

Each job runs on 2 threads and on 32, however few cores there are. CPU time and memory then show the cost of the
threads themselves, and the report's serial time shows the bound of Amdahl's law.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from bench.results import table

JOIN = "join retail/orders.tsv retail/products.tsv --on 2=1"
LEFT_JOIN = f"{JOIN} --how left --select a.1,b.2,a.3"
JOBS = {
    "left join": f"{LEFT_JOIN} -o out.tsv",
    "left join to a directory": f"{LEFT_JOIN} -o out/",
    "total per product": f"{JOIN} --group-by a.2,b.2 --agg sum(a.3) -o out.tsv",
    "sorted by key": f"{LEFT_JOIN} --order key -o out.tsv",
    "large x large": f"{LEFT_JOIN.replace('retail/', 'large/')} -o out.tsv",
    "top 10 of the left join": f"{LEFT_JOIN} --order-by number(a.3):desc --limit 10 -o out.tsv",
}
DATA = {"retail": (40, 2), "large": (20, 20)}  # Millions of orders and of products.
FEW, MANY = 2, 32


@dataclass(frozen=True)
class Cost:
    cpu_seconds: float
    peak_mib: float
    serial_seconds: float


def run_once(program: Path, job: str, threads: int, folder: Path) -> Cost:
    flags = f"--device cpu --threads {threads} --quiet --report report.json"
    child = subprocess.Popen([program, *job.split(), *flags.split()], cwd=folder)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode != 0:
        raise SystemExit(f"saltjoin {job}: status {child.returncode}")
    subprocess.run(["rm", "-rf", "out", "out.tsv"], cwd=folder, check=True)
    report = json.loads((folder / "report.json").read_text())
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, report["seconds"] - report["parallel_seconds"])


def median(costs: list[Cost]) -> Cost:
    return Cost(
        statistics.median(cost.cpu_seconds for cost in costs),
        statistics.median(cost.peak_mib for cost in costs),
        statistics.median(cost.serial_seconds for cost in costs),
    )


def row(name: str, few: Cost, many: Cost) -> list[str]:
    serial = few.serial_seconds / few.cpu_seconds
    return [
        name,
        f"{few.cpu_seconds:.1f}, {many.cpu_seconds:.1f} ({many.cpu_seconds / few.cpu_seconds:.2f}x)",
        f"{few.peak_mib:,.0f}M, {many.peak_mib:,.0f}M ({many.peak_mib / few.peak_mib:.2f}x)",
        f"{serial:.1%}",
        ", ".join(f"{1 / max(serial, 1 / cores):.0f}x" for cores in (16, 64)),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--saltjoin", type=Path, default=Path("build/saltjoin"))
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--scale", type=float, default=1)
    options = parser.parse_args()
    program = options.saltjoin.resolve()
    rows = []
    with tempfile.TemporaryDirectory(prefix="saltjoin-cores-") as name:
        folder = Path(name)
        for data, millions in DATA.items():
            orders, products = (round(size * 1e6 * options.scale) for size in millions)
            sizes = f"--orders {orders} --products {products} --missing 0.02"
            subprocess.run([program, "gen", "retail", *sizes.split(), "--quiet", "-o", f"{folder / data}/"], check=True)
        for title, job in JOBS.items():
            turns = [[run_once(program, job, threads, folder) for threads in (FEW, MANY)] for _ in range(options.runs)]
            rows.append(row(title, median([turn[0] for turn in turns]), median([turn[1] for turn in turns])))
    threads = f"on {FEW} and {MANY} threads"
    header = ("Job", f"CPU seconds {threads}", f"Memory {threads}", "Serial share", "Most speed-up on 16 and 64 cores")
    print(table(header, rows))


if __name__ == "__main__":
    main()
