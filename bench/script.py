"""Times examples/latest_orders.hql beside PySpark and DuckDB. It needs PySpark, a JRE and DuckDB.

    python3 -m bench.script build/saltjoin [--only days partitions] [--scale 0.1]

The contenders take turns on the same cores, each as a process of its own, and all must write the same rows. A peer's
time leaves out the start of its interpreter and of its JVM, its imports, and the making of Spark's metastore.
"""

import argparse
import json
import os
import resource
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bench.process import run_apart, run_timed

SCRIPT = Path(__file__).resolve().parents[1] / "examples/latest_orders.hql"
ORDERS = 40_000_000
PRODUCTS = 2_000_000
ORDER_FILES = 8
MOST_OPEN_FILES = 256
MEMORY_MEGABYTES = 512
TABLE = "warehouse/latest_orders"

HIVE_TEXT = "delimiter e'\\x01', header false, nullstr '\\N', quote ''"
READ_HIVE_TEXT = "delim = e'\\x01', header = false, nullstr = '\\N', quote = '', auto_detect = false"
DUCKDB_JOB = f"""COPY (
    SELECT order_id, name AS product, status, (qty * price)::DECIMAL(14, 2) AS amount, updated_at, order_date AS day
    FROM (
        SELECT *, row_number() OVER (PARTITION BY order_id ORDER BY updated_at DESC) AS newness
        FROM read_csv('raw/orders/*', {READ_HIVE_TEXT}, columns = {{order_id: 'BIGINT', product_id: 'INTEGER',
            qty: 'INTEGER', status: 'VARCHAR', updated_at: 'TIMESTAMP', order_date: 'DATE'}})
    ) LEFT JOIN read_csv('raw/products/*', {READ_HIVE_TEXT},
        columns = {{product_id: 'INTEGER', name: 'VARCHAR', price: 'DECIMAL(10, 2)'}}) USING (product_id)
    WHERE newness = 1
) TO '{TABLE}' (FORMAT parquet, PARTITION_BY (day))"""


@dataclass(frozen=True)
class Took:
    seconds: float
    cpu_seconds: float
    peak_bytes: int = 0


def generate(scale: float, days: int) -> None:
    """Four rows to three orders, in no order. No two rows of an order have one time, and 2% have no product."""
    import duckdb

    rows, products = int(ORDERS * scale), max(int(PRODUCTS * scale), 1)
    for folder in ("raw/orders", "raw/products"):
        Path(folder).mkdir(parents=True)
    duckdb.execute("SET enable_progress_bar = false")
    for file in range(ORDER_FILES):
        duckdb.execute(f"""COPY (
            SELECT id, hash(id, 1) % {int(products * 1.02)}, 1 + hash(n, 2) % 9,
                ['new', 'paid', 'shipped', 'returned', NULL][1 + (hash(n, 3) % 5)::INTEGER],
                day + to_seconds(n // {rows * 3 // 4} * 86400 + (hash(n, 4) % 86400)::INTEGER), day
            FROM (
                SELECT range AS n, n % {rows * 3 // 4} AS id, DATE '2024-01-01' + (hash(id) % {days})::INTEGER AS day
                FROM range({rows}) WHERE hash(n, 5) % {ORDER_FILES} = {file}
            ) ORDER BY hash(n, 6)
        ) TO 'raw/orders/{file:06}_0' ({HIVE_TEXT})""")
    duckdb.execute(f"""COPY (
        SELECT range, 'Product ' || hash(range) % 1000000007, (1 + hash(range, 1) % 49999)::DECIMAL(10, 0) * 0.01
        FROM range({products})
    ) TO 'raw/products/000000_0' ({HIVE_TEXT})""")


def digest() -> tuple[int, ...]:
    """The rows of the table, its partitions, and a sum of hashes. Spark marks its timestamps as being in UTC."""
    import duckdb

    duckdb.execute("SET enable_progress_bar = false")
    found = duckdb.execute(f"""
        SELECT count(*), count(DISTINCT day), sum(hash(order_id, product, status, amount, epoch_us(updated_at), day))
        FROM read_parquet('{TABLE}/day=*/[!._]*', hive_partitioning = true)""").fetchone()
    return tuple(found or ())


def cpu_seconds_of(process: int) -> float:
    user, system = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def timed(process: int, work: Callable[[], object]) -> Took:
    start, cpu = time.perf_counter(), cpu_seconds_of(process)
    work()
    return Took(time.perf_counter() - start, cpu_seconds_of(process) - cpu)


def in_duckdb() -> Took:
    import duckdb

    Path("warehouse").mkdir()
    duckdb.execute(f"SET threads = {len(os.sched_getaffinity(0))}")
    duckdb.execute("SET preserve_insertion_order = false; SET enable_progress_bar = false")
    duckdb.execute("SET partitioned_write_max_open_files = 400")
    return timed(os.getpid(), lambda: duckdb.execute(DUCKDB_JOB))


def in_pyspark() -> Took:
    """Runs the very script, with a metastore in a folder of its own."""
    from pyspark.sql import SparkSession

    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    with tempfile.TemporaryDirectory() as metastore:
        settings: dict[str, str | float | bool | None] = {
            "spark.driver.memory": "4g",
            "spark.driver.extraJavaOptions": f"-Dderby.system.home={metastore}",
            "spark.log.level": "ERROR",
            "spark.ui.enabled": False,
            "spark.ui.showConsoleProgress": False,
            "spark.sql.session.timeZone": "UTC",
            "spark.sql.warehouse.dir": str(Path("warehouse").resolve()),
            "raw": str(Path("raw").resolve()),
        }
        builder = SparkSession.builder.master(f"local[{len(os.sched_getaffinity(0))}]").enableHiveSupport()
        with builder.config(map=settings).getOrCreate() as spark:
            spark.sql("SHOW TABLES").collect()
            lines = [line for line in SCRIPT.read_text().splitlines() if not line.startswith("--")]
            statements = "\n".join(lines).split(";")[:-1]
            java = spark.sparkContext._jvm.java.lang.ProcessHandle.current().pid()  # type: ignore[union-attr]
            return timed(java, lambda: [spark.sql(statement) for statement in statements])


def in_saltjoin(program: str, *flags: str, before: tuple[str, ...] = ()) -> Took:
    command = [*before, program, "sql", "-f", str(SCRIPT), "--warehouse=warehouse", "--define=raw=raw", *flags]
    start = resource.getrusage(resource.RUSAGE_CHILDREN)
    usage = run_timed([*command, "--device=cpu", "--quiet"], None, None)
    end = resource.getrusage(resource.RUSAGE_CHILDREN)
    return Took(usage.seconds, end.ru_utime + end.ru_stime - start.ru_utime - start.ru_stime, usage.peak_bytes)


def race(contenders: dict[str, tuple[Callable[[], Took], int]]) -> None:
    """Each contender comes with its number of runs."""
    times: dict[str, list[Took]] = {name: [] for name in contenders}
    digests = {}
    for turn in range(max(runs for _, runs in contenders.values())):
        for name, (contender, runs) in contenders.items():
            if turn >= runs:
                continue
            shutil.rmtree("warehouse", ignore_errors=True)
            times[name].append(contender())
            if turn == 0:
                digests[name] = run_apart(digest)
    if len(set(digests.values())) != 1:
        sys.exit(f"the results differ: {json.dumps(digests)}")
    rows, partitions, _ = digests.popitem()[1]
    print(f"All have written the same {rows:,} rows in {partitions:,} partitions.\n")
    print("| Contender | Least seconds | Least CPU seconds | Most memory |\n| --- | --- | --- | --- |")
    for name, own in times.items():
        clock, cpu = min(took.seconds for took in own), min(took.cpu_seconds for took in own)
        peak = max(took.peak_bytes for took in own)
        print(f"| {name} | {clock:.2f} | {cpu:.2f} | {f'{peak >> 20}M' if peak else ''} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", type=Path)
    parser.add_argument("--only", nargs="+", choices=("days", "partitions"), default=["days", "partitions"])
    parser.add_argument("--scale", type=float, default=1, help="multiplies the rows")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--spark-runs", type=int, default=1, help="0 leaves PySpark out")
    options = parser.parse_args()
    program = str(options.program.resolve())
    few_files = ("sh", "-c", f'ulimit -n {MOST_OPEN_FILES} && exec "$@"', "sh")
    plain = (lambda: in_saltjoin(program), options.runs)
    for name in options.only:
        print(f"\n## {name}\n", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            run_apart(generate, options.scale, 365 if name == "days" else 20_000)
            contenders: dict[str, tuple[Callable[[], Took], int]] = {"saltjoin": plain}
            if name == "partitions":
                contenders[f"saltjoin, {MEMORY_MEGABYTES}M and {MOST_OPEN_FILES} open files"] = (
                    lambda: in_saltjoin(program, f"--memory={MEMORY_MEGABYTES}M", before=few_files),
                    options.runs,
                )
            else:
                contenders["DuckDB"] = (lambda: run_apart(in_duckdb), options.runs)
                if options.spark_runs:
                    contenders["PySpark"] = (lambda: run_apart(in_pyspark), options.spark_runs)
            race(contenders)


if __name__ == "__main__":
    main()
