"""Joins Arrow tables in memory, beside Polars and DuckDB. It needs the wheel; run it as `python3 -m bench.in_memory`.

Each contender starts from the same two pyarrow tables, and ends with the whole result in memory. The peers may give
the rows in any order.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import duckdb
import polars
import pyarrow

import saltjoin
from bench.results import table

JOIN = "SELECT order_id, name, amount FROM orders LEFT JOIN products ON product_id = id"


def make_tables(orders: int, products: int) -> tuple[Any, Any]:
    """Ids are sparse, products are picked evenly, and one order in a hundred has none."""
    queries = (
        f"SELECT i AS order_id, (hash(i) % {products * 101 // 100})::BIGINT * 7919 AS product_id, "
        f"(hash(i, 1) % 50000) / 100 AS amount FROM range({orders}) AS t(i)",
        f"SELECT i * 7919 AS id, 'Wool planter ' || i AS name FROM range({products}) AS t(i) ORDER BY hash(i, 2)",
    )
    first, second = (pyarrow.table(duckdb.sql(query)) for query in queries)
    return first, second


def with_saltjoin(orders: Any, products: Any) -> Any:
    keywords: dict[str, Any] = {"on": "product_id=id", "how": "left", "select": "order_id,name,amount", "device": "cpu"}
    return pyarrow.table(saltjoin.join(orders, products, **keywords))


def with_polars(orders: Any, products: Any, engine: Any) -> Any:
    joined = polars.LazyFrame(orders).join(polars.LazyFrame(products), left_on="product_id", right_on="id", how="left")
    return joined.select("order_id", "name", "amount").collect(engine=engine)


def with_duckdb(orders: Any, products: Any) -> Any:
    with duckdb.connect(config={"preserve_insertion_order": False}) as connection:
        connection.execute("SET enable_progress_bar = false")
        connection.register("orders", orders)
        connection.register("products", products)
        return connection.sql(JOIN).to_arrow_table()


CONTENDERS: dict[str, Callable[[Any, Any], Any]] = {
    "saltjoin": with_saltjoin,
    "Polars, streaming engine": lambda orders, products: with_polars(orders, products, "streaming"),
    "Polars, in-memory engine": lambda orders, products: with_polars(orders, products, "in-memory"),
    "DuckDB": with_duckdb,
}


def digest(result: Any) -> tuple[int, int]:
    hashes = polars.DataFrame(result).hash_rows()
    return len(hashes), int(hashes.sum())


def peak_mib(name: str, orders: int, products: int) -> int:
    """Of a process that joins once, with its inputs and its result. The peak of making the inputs is forgotten."""
    tables = make_tables(orders, products)
    Path("/proc/self/clear_refs").write_text("5")
    CONTENDERS[name](*tables)
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) // 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--orders", type=int, default=40_000_000)
    parser.add_argument("--products", type=int, default=2_000_000)
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    tables = make_tables(arguments.orders, arguments.products)
    if len({digest(join(*tables)) for join in CONTENDERS.values()}) != 1:  # This also warms each one up.
        raise SystemExit("The results differ.")
    times: dict[str, list[float]] = {name: [] for name in CONTENDERS}
    for _ in range(arguments.runs):
        for name, join in CONTENDERS.items():
            start = time.perf_counter()
            result = join(*tables)
            times[name].append(time.perf_counter() - start)
            del result
    del tables
    rows = []
    for name, taken in times.items():
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            peak = process.submit(peak_mib, name, arguments.orders, arguments.products).result()
        rows.append([name, f"{statistics.median(taken):.2f}", f"{min(taken):.2f} to {max(taken):.2f}", f"{peak:,}M"])
    print(table(("Contender", "Median, s", "Spread", "Peak memory"), rows))
    ours, *peers = times.values()
    leads = [theirs / own for theirs, own in zip(min(peers, key=statistics.median), ours, strict=True)]
    print(
        f"\nsaltjoin is {statistics.median(leads):.2f} times as fast as the fastest peer "
        f"({min(leads):.2f} to {max(leads):.2f}); the target is 1.25, in no more memory than DuckDB's."
    )


if __name__ == "__main__":
    main()
