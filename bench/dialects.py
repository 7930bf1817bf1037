"""Times one join on the same rows, written as plain CSV, Spark's CSV, PostgreSQL's COPY text and quoted TSV.

    python3 -m bench.dialects build/saltjoin [--baseline OLDER_PROGRAM]

The status is 1 if `--escape quoted` misses its target.
"""

import argparse
import filecmp
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

PRODUCTS = 10_000
MOST_FOR_ESCAPE_QUOTED = 1.3


@dataclass(frozen=True)
class Dialect:
    name: str
    flags: tuple[str, ...]
    field: Callable[[str], str]
    delimiter: str = ","


def needs_quotes(text: str) -> bool:
    return '"' in text or "," in text


def rfc_4180(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if needs_quotes(text) else text


def spark(text: str) -> str:
    return '"' + text.replace('"', '\\"') + '"' if needs_quotes(text) else text


PLAIN = Dialect("plain CSV", (), rfc_4180)
QUOTED = Dialect("--escape quoted", ("--escape", "a=quoted"), spark)
ALL = Dialect("--escape all", ("--escape", "a=all"), lambda text: text.replace(",", "\\,"))
QUOTED_TSV = Dialect("quoted TSV", ("--delimiter", "a=\t", "--quote", 'a="', "--out-delimiter", ","), rfc_4180, "\t")


def note(row: int) -> str:
    """A tenth of the notes hold a quote, and another tenth a comma."""
    return {0: f'a pipe {row % 90}" wide', 1: f"boxed, {row % 90} each"}.get(row % 10, f"order note {row % 90}")


def write_orders(path: Path, dialect: Dialect, rows: int) -> None:
    notes = [dialect.field(note(row)) for row in range(90)]
    with path.open("w") as file:
        line = dialect.delimiter.join(["{}"] * 4) + "\n"
        file.write(line.format("id", "product", "note", "amount"))
        file.writelines(
            line.format(row, row * 7919 % PRODUCTS, notes[row % 90], f"{row % 1000}.50") for row in range(rows)
        )


def cpu_seconds(command: list[str | Path]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def least_seconds(contenders: list[tuple[Path, Dialect]], rows: int, runs: int, folder: Path) -> list[float]:
    """The contenders take turns, and all must give the same result."""
    products = folder / "products.csv"
    products.write_text("product,name\n" + "".join(f"{product},item {product}\n" for product in range(PRODUCTS)))
    commands: list[list[str | Path]] = []
    for number, (program, dialect) in enumerate(contenders):
        orders = folder / f"orders-{number}.txt"
        write_orders(orders, dialect, rows)
        options = ["--on", "product", "--device", "cpu", "--quiet", "--overwrite", *dialect.flags]
        commands.append([program, "join", orders, products, *options, "-o", folder / f"out-{number}.csv"])
    rounds = [[cpu_seconds(command) for command in commands] for _ in range(runs)]
    if not all(filecmp.cmp(commands[0][-1], command[-1], shallow=False) for command in commands[1:]):
        sys.exit("the results differ")
    return [min(seconds) for seconds in zip(*rounds, strict=True)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", type=Path)
    parser.add_argument("--baseline", type=Path, help="another build, to time on the plain CSV and the TSV")
    parser.add_argument("--rows", type=int, default=5_000_000)
    parser.add_argument("--runs", type=int, default=7)
    options = parser.parse_args()
    contenders = [(options.program, dialect) for dialect in (PLAIN, QUOTED, ALL, QUOTED_TSV)]
    if options.baseline:
        contenders += [(options.baseline, replace(each, name=f"{each.name}, baseline")) for each in (PLAIN, QUOTED_TSV)]
    with tempfile.TemporaryDirectory() as folder:
        seconds = least_seconds(contenders, options.rows, options.runs, Path(folder))
    print("| Orders as | CPU seconds | Against plain CSV |\n| --- | --- | --- |")
    for (_, dialect), taken in zip(contenders, seconds, strict=True):
        print(f"| {dialect.name} | {taken:.2f} | {taken / seconds[0]:.2f}x |")
    return int(seconds[1] > MOST_FOR_ESCAPE_QUOTED * seconds[0])


if __name__ == "__main__":
    sys.exit(main())
