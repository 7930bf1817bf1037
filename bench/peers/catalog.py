"""Who saltjoin is timed against, and with which settings."""

import importlib.metadata
from dataclasses import dataclass


@dataclass(frozen=True)
class Peer:
    name: str
    module: str
    package: str | None  # What it imports beyond the standard library.
    settings: str
    joins: bool = True  # Whether it gives the job's result, or is only a yardstick.

    def version(self) -> str | None:
        """None if it is not installed."""
        if self.package is None:
            return ""
        distributions = importlib.metadata.packages_distributions().get(self.package)
        return importlib.metadata.version(distributions[0]) if distributions else None


TYPED = (
    "column types given (32-bit integers, or 64 for sparse ids; amounts as text, or decimal where summed),"
    " quoting off unless needed"
)

DUCKDB = Peer(
    "DuckDB",
    "with_duckdb",
    "duckdb",
    f"one `COPY` over `read_csv` or `read_parquet`, no sniffing, {TYPED}, `preserve_insertion_order=false`,"
    " lookup table as build side",
)
POLARS = Peer(
    "Polars",
    "with_polars",
    "polars",
    f"a scan to a sink on the streaming engine, {TYPED}, `maintain_order` off",
)
CLICKHOUSE = Peer(
    "ClickHouse",
    "with_clickhouse",
    "chdb",
    f"one `INSERT INTO FUNCTION file` over `file` in chDB, {TYPED}, `parallel_hash`, lookup table as build side",
)
CUDF = Peer("cuDF", "with_cudf", "cudf", f"`read_csv`, `merge`, `to_csv` with a memory pool, {TYPED}")
FLOOR = Peer("floor", "floor", None, "reads the inputs and writes as many bytes as the result, on all cores", False)
GUNZIP = Peer("gunzip", "gunzip", "isal", "only decompresses the gzip inputs, with ISA-L on all cores", False)

PEERS = (DUCKDB, POLARS, CLICKHOUSE, CUDF, FLOOR, GUNZIP)
