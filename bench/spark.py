"""Times saltjoin-spark beside Spark SQL on one local cluster, and measures how salting balances its tasks."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import zlib
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from pyspark.sql import SparkSession

from saltjoin_spark.job import run

ORDERS = 40_000_000
PRODUCTS = 2_000_000
WARM_UP_SCALE = 0.02

Contender = Callable[[Path, Path], None]  # Joins the files in one directory, and writes another.


def with_saltjoin(spark: SparkSession, flags: str, data: Path, out: Path) -> None:
    words = ["join", f"{data}/orders.tsv", f"{data}/products.tsv", "-o", f"{out}/", "--report", f"{out}.json"]
    if run(spark, words + f"--on 2=1 --how left --select a.1,b.2,a.3 --quiet {flags}".split(), sys.stderr) != 0:
        sys.exit(1)


def with_sql(spark: SparkSession, hint: str, data: Path, out: Path) -> None:
    """Fields stay text, as in saltjoin."""
    orders = spark.read.csv(f"{data}/orders.tsv", "id string, product string, amount string", sep="\t")
    products = spark.read.csv(f"{data}/products.tsv", "id string, name string, price string", sep="\t")
    query = f"SELECT {hint} a.id, b.name, a.amount FROM {{a}} a LEFT JOIN {{b}} b ON a.product = b.id"
    spark.sql(query, a=orders, b=products).write.csv(str(out), sep="\t")


def part_checksum(part: Path) -> int:
    with part.open("rb") as rows:
        return sum(map(zlib.crc32, rows))


def time_all(contenders: dict[str, Contender], data: Path, runs: int) -> dict[str, list[float]]:
    """Takes turns, and checks that all write the same rows."""
    out = data.with_name("out")
    seconds: dict[str, list[float]] = {name: [] for name in contenders}
    checksums = set()
    for turn in range(runs):
        for name, contender in contenders.items():
            start = time.perf_counter()
            contender(data, out)
            seconds[name].append(time.perf_counter() - start)
            if turn == 0:
                with ProcessPoolExecutor() as pool:
                    checksums.add(sum(pool.map(part_checksum, out.glob("part-*"))))
            shutil.rmtree(out)
    if len(checksums) != 1:
        sys.exit("the results differ")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--saltjoin", type=Path, default="build/saltjoin")
    parser.add_argument("--scale", type=float, default=1, help="1 is 40M orders and 2M products")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    program = str(options.saltjoin.resolve())

    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    settings: dict[str, str | float | bool | None] = {
        "spark.driver.memory": "2g",
        "spark.executor.memory": "2g",
        "spark.log.level": "ERROR",
        "spark.ui.enabled": False,
        "spark.ui.showConsoleProgress": False,
        "spark.saltjoin.program": program,
    }
    builder = SparkSession.builder.master("local-cluster[2,1,2048]").config(map=settings)
    with tempfile.TemporaryDirectory() as scratch, builder.getOrCreate() as spark:

        def generate(scale: float, flags: str = "") -> Path:
            sizes = f"--orders {round(ORDERS * scale)} --products {round(PRODUCTS * scale)} --missing 0.02 {flags}"
            subprocess.run(
                [program, "gen", "retail", *sizes.split(), "-o", f"{scratch}/in/", "--overwrite"], check=True
            )
            return Path(scratch, "in")

        contenders: dict[str, Contender] = {
            "saltjoin-spark": partial(with_saltjoin, spark, ""),
            "saltjoin-spark --strategy repartition": partial(with_saltjoin, spark, "--strategy repartition"),
            "Spark SQL": partial(with_sql, spark, ""),
            "Spark SQL, BROADCAST hint": partial(with_sql, spark, "/*+ BROADCAST(b) */"),
        }
        time_all(contenders, generate(WARM_UP_SCALE * options.scale), 1)
        for name, seconds in time_all(contenders, generate(options.scale), options.runs).items():
            print(f"{name}: median {statistics.median(seconds):.1f} s of", *(f"{run:.1f}" for run in seconds))

        data = generate(options.scale, "--hot 0.5")
        for salts in ("auto", "off"):
            flags = f"--strategy repartition --partitions 16 --salts {salts}"
            [[took]] = time_all({salts: partial(with_saltjoin, spark, flags)}, data, 1).values()
            [step] = json.loads(Path(scratch, "out.json").read_text())["steps"]
            load = step["largest_partition_rows"] / step["mean_partition_rows"]
            print(f"half the rows on one key, {flags}: largest task {load:.2f} x the mean, {took:.1f} s")


if __name__ == "__main__":
    main()
