"""Runs one query on DuckDB, over views of the text files. Its arguments are the tables, the SQL and the output."""

import os
import sys
from pathlib import Path

import duckdb

from bench.peers.with_duckdb import literal
from bench.tpch.tables import LAYOUTS, columns_of, path_of


def main(tables: Path, sql: str, output: Path) -> None:
    with duckdb.connect(config={"threads": len(os.sched_getaffinity(0))}) as connection:
        connection.execute("SET enable_progress_bar = false")
        for table in LAYOUTS:
            columns = ", ".join(f"'{name}': '{kind}'" for name, kind in columns_of(table).items())
            connection.execute(
                f"CREATE VIEW {table} AS FROM read_csv({literal(path_of(table, tables))}, columns = {{{columns}}},"
                " auto_detect = false, header = false, delim = '|', quote = '', escape = '')"
            )
        connection.execute(f"COPY ({sql}) TO {literal(output)} (FORMAT csv, HEADER true)")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
