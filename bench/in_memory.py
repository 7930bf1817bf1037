"""Joins Arrow tables in memory, beside Polars and DuckDB. It needs the wheel; run it as `python3 -m bench.in_memory`.

Each contender starts from the same two pyarrow tables, and ends with the whole result in memory. The peers may give
the rows in any order.
"""

import argparse
import statistics
import time
from collections.abc import Callable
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
    rows = (
        [name, f"{statistics.median(taken):.2f}", f"{min(taken):.2f} to {max(taken):.2f}"]
        for name, taken in times.items()
    )
    print(table(("Contender", "Median, s", "Spread"), rows))
    ours, *peers = map(statistics.median, times.values())
    print(f"\nsaltjoin is {min(peers) / ours:.2f} times as fast as the fastest peer; the target is 1.25.")


if __name__ == "__main__":
    main()
