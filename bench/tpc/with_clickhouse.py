"""Runs one query of TPC-H on ClickHouse, in chDB, over views of the files."""

import os
from pathlib import Path

import chdb

from bench.peers.with_clickhouse import literal
from bench.tpc.queries import tables_in, time_alone
from bench.tpc.tables import columns_of

SETTINGS = {
    "join_use_nulls": 1,  # As in standard SQL.
    "format_csv_delimiter": "|",
    "format_csv_allow_double_quotes": 0,
    "input_format_csv_detect_header": 0,
    "input_format_csv_trim_whitespaces": 0,
    "engine_file_truncate_on_insert": 1,
}


def source(path: Path) -> str:
    if path.suffix == ".parquet":
        return f"file({literal(path)}, Parquet)"
    columns = ", ".join(f"{name} {kind}" for name, kind in columns_of(path.stem).items())
    return f"file({literal(path)}, CSV, {literal(columns)})"


def main(tables: Path, sql: str, output: Path) -> None:
    settings = SETTINGS | {"max_threads": len(os.sched_getaffinity(0))}
    connection = chdb.connect()  # type: ignore[no-untyped-call, unused-ignore]
    connection.query("SET " + ", ".join(f"{name} = {literal(value)}" for name, value in settings.items()))
    for path in tables_in(tables, sql):
        connection.query(f"CREATE VIEW {path.stem} AS SELECT * FROM {source(path)}")
    standard = sql.replace("AS STRING", "AS String")  # Its types have only one spelling.
    connection.query(f"INSERT INTO FUNCTION file({literal(output)}, CSVWithNames) {standard}")
    connection.close()


if __name__ == "__main__":
    time_alone(main)
