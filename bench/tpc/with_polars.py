"""Runs one query of TPC-H through the SQL of Polars, on its streaming engine."""

from pathlib import Path

import polars as pl

from bench.tpc.queries import tables_in, time_alone
from bench.tpc.tables import columns_of

TYPES = {"INTEGER": pl.Int32(), "DECIMAL(15, 2)": pl.Decimal(15, 2), "DATE": pl.Date(), "VARCHAR": pl.String()}


def scan(path: Path) -> pl.LazyFrame:
    if path.suffix == ".parquet":
        return pl.scan_parquet(path, glob=False)
    schema = {name: TYPES[kind] for name, kind in columns_of(path.stem).items()}
    return pl.scan_csv(path, schema=schema, has_header=False, separator="|", quote_char=None, glob=False)


def main(tables: Path, sql: str, output: Path) -> None:
    context = pl.SQLContext({path.stem: scan(path) for path in tables_in(tables, sql)})
    context.execute(sql).sink_csv(output, engine="streaming")


if __name__ == "__main__":
    time_alone(main)
