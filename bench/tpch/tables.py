"""TPC-H's tables, as `tpchgen-cli` writes them: no header, no quotes, and a bar after every field."""

import shutil
import subprocess
import sys
from pathlib import Path

from bench.process import RunError

SQL_TYPES = {"i": "INTEGER", "m": "DECIMAL(15, 2)", "d": "DATE", "t": "VARCHAR"}

# For each table, the prefix of its columns, and their names with a letter of SQL_TYPES.
LAYOUTS = {
    "region": ("r", "regionkey:i name:t comment:t"),
    "nation": ("n", "nationkey:i name:t regionkey:i comment:t"),
    "supplier": ("s", "suppkey:i name:t address:t nationkey:i phone:t acctbal:m comment:t"),
    "customer": ("c", "custkey:i name:t address:t nationkey:i phone:t acctbal:m mktsegment:t comment:t"),
    "part": ("p", "partkey:i name:t mfgr:t brand:t type:t size:i container:t retailprice:m comment:t"),
    "partsupp": ("ps", "partkey:i suppkey:i availqty:i supplycost:m comment:t"),
    "orders": (
        "o",
        "orderkey:i custkey:i orderstatus:t totalprice:m orderdate:d orderpriority:t clerk:t shippriority:i comment:t",
    ),
    "lineitem": (
        "l",
        "orderkey:i partkey:i suppkey:i linenumber:i quantity:m extendedprice:m discount:m tax:m returnflag:t"
        " linestatus:t shipdate:d commitdate:d receiptdate:d shipinstruct:t shipmode:t comment:t",
    ),
}


def columns_of(table: str) -> dict[str, str]:
    """Names and SQL types, with a last column for the nothing that follows the last bar."""
    prefix, layout = LAYOUTS[table]
    columns = (column.split(":") for column in f"{layout} end:t".split())
    return {f"{prefix}_{name}": SQL_TYPES[kind] for name, kind in columns}


def path_of(table: str, directory: Path) -> Path:
    return directory / f"{table}.tbl"


def generator() -> str | None:
    """None if it is not installed, beside this Python or on the path."""
    return shutil.which("tpchgen-cli", path=Path(sys.executable).parent) or shutil.which("tpchgen-cli")


def provide(root: Path, scale: float) -> Path:
    """The tables' directory below `root`, which is made unless it is there."""
    directory = root / f"tpch_scale={scale:g}"
    if directory.exists():
        return directory
    program = generator()
    if program is None:
        raise RunError("tpchgen-cli is not installed; bench/tpch/requirements.txt lists it")
    draft = root / f".{directory.name}"
    shutil.rmtree(draft, ignore_errors=True)
    subprocess.run([program, "--scale-factor", f"{scale:g}", "--output-dir", draft, "--quiet"], check=True)
    return draft.rename(directory)
