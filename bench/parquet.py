"""Writes the Parquet inputs and reads the Parquet results, both with DuckDB."""

from pathlib import Path

import duckdb

from bench.peers.with_duckdb import TYPES
from bench.query import Table

SETTINGS = "SET enable_progress_bar = false"


def write_table(source: Path, table: Table, target: Path) -> None:
    """Converts a TSV file. The writer keeps its defaults, which include Snappy."""
    columns = {name: TYPES[kind] for name, kind in zip(table.names, table.kinds, strict=True)}
    with duckdb.connect() as connection:
        connection.execute(SETTINGS)
        rows = connection.read_csv(
            str(source), columns=columns, auto_detect=False, header=False, sep="\t", quotechar="", escapechar=""
        )
        rows.write_parquet(str(target))


def count_and_checksum(path: Path) -> tuple[int, int]:
    """Hashes each row's values as text, since the writers choose different widths for a sum."""
    with duckdb.connect() as connection:
        connection.execute(SETTINGS)
        rows = connection.read_parquet(str(path))
        values = ", ".join(f"#{place}::VARCHAR" for place in range(1, len(rows.columns) + 1))
        ((count, checksum),) = rows.project(f"hash({values}) AS h").aggregate("count(*), sum(h)").fetchall()
    return count, checksum or 0
