"""Times JSON Lines, a Delta Lake table and `diff` beside their peers. It needs the packages of requirements.txt.

    python3 -m bench.lakes build/saltjoin [--only json delta diff]

The contenders take turns, each as a process of its own, and all must give the same result.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import duckdb

from bench.process import run_timed

DELTA_FILES = 10_000
DELTA_COMMITS = 1_000
DELTA_FILE_ROWS = 1_000

POLARS_JOIN = """
orders = pl.scan_ndjson('orders.jsonl', schema={'order_id': pl.Int64, 'product_id': pl.Int32, 'amount': pl.Float64})
products = pl.scan_csv('products.csv', schema={'id': pl.Int32, 'name': pl.String, 'price': pl.String})
joined = orders.join(products, left_on='product_id', right_on='id', how='left')
joined.select('order_id', 'name', 'amount').sink_csv('out.csv', maintain_order=False)"""
CLICKHOUSE_JOIN = """INSERT INTO FUNCTION file('out.csv', CSVWithNames) SELECT order_id, name, amount
FROM file('orders.jsonl', JSONEachRow, 'order_id Int64, product_id Int32, amount Decimal(9, 2)') o
LEFT JOIN file('products.csv', CSVWithNames, 'id Int32, name String, price String') p ON product_id = id"""
DUCKDB_JOIN = """SELECT order_id, name, amount
FROM read_ndjson('orders.jsonl', columns = {order_id: 'BIGINT', product_id: 'INTEGER', amount: 'DOUBLE'})
LEFT JOIN read_csv('products.csv', types = {id: 'INTEGER'}) ON product_id = id"""
DUCKDB_DIFF = """SELECT coalesce(a.order_id, b.order_id) AS order_id, a.product_id, b.product_id, a.amount, b.amount
FROM read_csv('orders.csv', types = {product_id: 'INTEGER', amount: 'DECIMAL(9, 2)'}) a
FULL JOIN 'changed.parquet' b ON a.order_id = b.order_id
WHERE a.product_id IS DISTINCT FROM b.product_id OR a.amount IS DISTINCT FROM b.amount"""


@dataclass(frozen=True)
class Race:
    """Each contender writes out.csv in the current folder. `digest` is a select list that sums that file up."""

    contenders: dict[str, list[str]]
    digest: str


def in_python(imports: str, script: str) -> list[str]:
    """It notes in the file `seconds` what the script took after its imports, on the clock and on the CPU."""
    before = "import time; start = time.perf_counter(), time.process_time()"
    after = "open('seconds', 'w').write(f'{time.perf_counter() - start[0]} {time.process_time() - start[1]}')"
    return [sys.executable, "-c", "\n".join((imports, before, script, after))]


def in_duckdb(select: str) -> list[str]:
    statement = f"SET preserve_insertion_order = false; SET enable_progress_bar = false; COPY ({select}) TO 'out.csv'"
    return in_python("import duckdb", f"duckdb.execute({statement!r})")


def in_saltjoin(program: str, command: str) -> list[str]:
    return [program, *command.split(), "--device", "cpu", "--quiet", "-o", "out.csv"]


def generate(program: str, orders: int) -> None:
    sizes = ["--orders", str(orders), "--products", str(max(orders // 20, 1))]
    subprocess.run([program, "gen", "retail", *sizes, "--format", "csv", "--quiet"], check=True)


def json_race(program: str, scale: float) -> Race:
    generate(program, int(20e6 * scale))
    subprocess.run([program, "select", "orders.csv", "--quiet", "-o", "orders.jsonl"], check=True)
    join = "join orders.jsonl products.csv --on product_id=id --how left --select order_id,name,amount"
    contenders = {
        "saltjoin": in_saltjoin(program, join),
        "DuckDB": in_duckdb(DUCKDB_JOIN),
        "Polars": in_python("import polars as pl", POLARS_JOIN),
        "ClickHouse": in_python("import chdb", f"chdb.query({CLICKHOUSE_JOIN!r})"),
    }
    return Race(contenders, "count(*), sum(hash(order_id, name, amount))")


def delta_race(program: str, scale: float) -> Race:
    """The log has no checkpoint, so every commit is read. `plain` holds the same files."""
    rows = int(DELTA_FILE_ROWS * scale)
    duckdb.execute(f"COPY (SELECT range AS id, range % 97 AS qty FROM range({rows})) TO 'part.parquet'")
    part = Path("part.parquet").read_bytes()
    fields: list[object] = [{"name": name, "type": "long", "nullable": True, "metadata": {}} for name in ("id", "qty")]
    bounds = {"minValues": {"id": 0, "qty": 0}, "maxValues": {"id": rows - 1, "qty": 96}}
    statistics = json.dumps({"numRecords": rows, "nullCount": {"id": 0, "qty": 0}} | bounds)
    actions: list[object] = [
        {"protocol": {"minReaderVersion": 1, "minWriterVersion": 2}},
        {"metaData": {"schemaString": json.dumps({"type": "struct", "fields": fields}), "partitionColumns": []}},
    ]
    Path("table/_delta_log").mkdir(parents=True)
    Path("plain").mkdir()
    for version in range(DELTA_COMMITS):
        for number in range(version, DELTA_FILES, DELTA_COMMITS):
            name = f"part-{number:05}.parquet"
            Path("table", name).write_bytes(part)
            Path("plain", name).hardlink_to(Path("table", name))
            actions.append({"add": {"path": name, "size": len(part), "modificationTime": version, "stats": statistics}})
        Path(f"table/_delta_log/{version:020}.json").write_text("".join(json.dumps(each) + "\n" for each in actions))
        actions.clear()
    planning = run_timed([program, "select", "table", "--explain"], None, None, subprocess.DEVNULL)
    print(f"The table is planned in {planning.seconds:.2f} s.\n")
    total = "--group-by qty --agg sum(id):total"
    contenders = {folder: in_saltjoin(program, f"aggregate {folder} {total}") for folder in ("table", "plain")}
    return Race(contenders, "count(*), sum(total)")


def diff_race(program: str, scale: float) -> Race:
    generate(program, int(40e6 * scale))
    duckdb.execute("""COPY (
        SELECT order_id, product_id, (amount + (order_id % 100 = 7)::INTEGER)::DECIMAL(9, 2) AS amount
        FROM read_csv('orders.csv', types = {product_id: 'INTEGER', amount: 'DECIMAL(9, 2)'}) ORDER BY hash(order_id)
    ) TO 'changed.parquet'""")
    expect_difference = ["sh", "-c", '"$@"; [ $? = 4 ]', "sh"]
    diff = expect_difference + in_saltjoin(program, "diff orders.csv changed.parquet --key order_id")
    contenders = {"saltjoin": diff, "saltjoin, 256M": [*diff, "--memory", "256M"], "DuckDB": in_duckdb(DUCKDB_DIFF)}
    return Race(contenders, "count(*), sum(hash(order_id))")


RACES: dict[str, Callable[[str, float], Race]] = {"json": json_race, "delta": delta_race, "diff": diff_race}


def time_once(command: list[str]) -> tuple[float, float]:
    """The seconds on the clock, and those of the CPU."""
    Path("out.csv").unlink(missing_ok=True)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = run_timed(command, None, None).seconds
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if command[0] == sys.executable:
        clock, cpu = map(float, Path("seconds").read_text().split())
        return clock, cpu
    return seconds, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def run(race: Race, runs: int) -> None:
    times: dict[str, list[tuple[float, float]]] = {name: [] for name in race.contenders}
    digests = set()
    for turn in range(runs):
        for name, command in race.contenders.items():
            times[name].append(time_once(command))
            if turn == 0:
                digests.add(duckdb.execute(f"SELECT {race.digest} FROM 'out.csv'").fetchone())
    if len(digests) != 1:
        sys.exit(f"the results differ: {digests}")
    print("| Contender | Least seconds | Least CPU seconds |\n| --- | --- | --- |")
    for name, own in times.items():
        clock, cpu = map(min, zip(*own, strict=True))
        print(f"| {name} | {clock:.2f} | {cpu:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", type=Path)
    parser.add_argument("--only", nargs="+", choices=RACES, default=list(RACES))
    parser.add_argument("--scale", type=float, default=1, help="multiplies the rows")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    duckdb.execute("SET enable_progress_bar = false")
    program = str(options.program.resolve())
    for name in options.only:
        print(f"\n## {name}\n", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            run(RACES[name](program, options.scale), options.runs)


if __name__ == "__main__":
    main()
