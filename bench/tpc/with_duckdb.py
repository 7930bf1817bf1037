"""Runs one query on DuckDB, over views of the files."""

import os
from pathlib import Path

import duckdb

from bench.peers.with_duckdb import literal
from bench.tpc.queries import tables_in, time_alone
from bench.tpc.tables import columns_of


def connect(tables: Path, sql: str) -> duckdb.DuckDBPyConnection:
    """It has a view of each table whose name stands in the query, and sorts nulls as Spark does."""
    threads = len(os.sched_getaffinity(0))
    connection = duckdb.connect(config={"threads": threads, "default_null_order": "nulls_first_on_asc_last_on_desc"})
    connection.execute("SET enable_progress_bar = false")
    for path in tables_in(tables, sql):
        source = f"read_parquet({literal(path)})"
        if path.suffix == ".tbl":
            columns = ", ".join(f"'{name}': '{kind}'" for name, kind in columns_of(path.stem).items())
            layout = "auto_detect = false, header = false, delim = '|', quote = '', escape = ''"
            source = f"read_csv({literal(path)}, columns = {{{columns}}}, {layout})"
        connection.execute(f"CREATE VIEW {path.stem} AS FROM {source}")
    return connection


def main(tables: Path, sql: str, output: Path) -> None:
    with connect(tables, sql) as connection:
        connection.execute(f"COPY ({sql}\n) TO {literal(output)} (FORMAT csv, HEADER true)")


if __name__ == "__main__":
    time_alone(main)
