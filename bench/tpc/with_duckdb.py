"""Runs one query on DuckDB, over views of the files. Its arguments are the tables, the SQL and the output.

The file `seconds` beside the output gets its time, without the start of Python and its imports.
"""

import os
import re
import sys
import time
from pathlib import Path

import duckdb

from bench.peers.with_duckdb import literal
from bench.tpc.tables import columns_of


def connect(tables: Path, sql: str) -> duckdb.DuckDBPyConnection:
    """It has a view of each table whose name stands in the query, and sorts nulls as Spark does."""
    threads = len(os.sched_getaffinity(0))
    connection = duckdb.connect(config={"threads": threads, "default_null_order": "nulls_first_on_asc_last_on_desc"})
    connection.execute("SET enable_progress_bar = false")
    for path in tables.iterdir():
        if not re.search(rf"\b{path.stem}\b", sql, re.IGNORECASE):
            continue
        source = f"read_parquet({literal(path)})"
        if path.suffix == ".tbl":
            columns = ", ".join(f"'{name}': '{kind}'" for name, kind in columns_of(path.stem).items())
            layout = "auto_detect = false, header = false, delim = '|', quote = '', escape = ''"
            source = f"read_csv({literal(path)}, columns = {{{columns}}}, {layout})"
        connection.execute(f"CREATE VIEW {path.stem} AS FROM {source}")
    return connection


def main(tables: Path, sql: str, output: Path) -> None:
    start = time.perf_counter()
    with connect(tables, sql) as connection:
        connection.execute(f"COPY ({sql}\n) TO {literal(output)} (FORMAT csv, HEADER true)")
    output.with_name("seconds").write_text(str(time.perf_counter() - start))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
