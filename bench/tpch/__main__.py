"""Checks that saltjoin gives DuckDB's result for each query of TPC-H. `python3 -m bench --only tpch` times them."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from bench.process import RunError, run_timed
from bench.tpch.queries import load_queries
from bench.tpch.tables import provide


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m bench.tpch", description=__doc__)
    parser.add_argument("--saltjoin", default="build/saltjoin", metavar="PATH", help="default build/saltjoin")
    parser.add_argument("--scale", type=float, default=0.05, help="the scale factor (default 0.05)")
    parser.add_argument("flags", nargs="*", help="after --, more flags for each command of saltjoin")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="saltjoin-tpch-") as name:
        scratch = Path(name)
        tables = provide(scratch, options.scale)
        for query in load_queries(options.scale):
            for arguments in query.saltjoin_commands(tables, scratch):
                run_timed([options.saltjoin, *arguments, *options.flags], None, None)
            run_timed(query.duckdb_command(tables, scratch), None, None)
            rows = query.compare_results(scratch)
            if rows == 0:
                raise RunError(f"{query.name} has no rows at this scale, so it checks nothing")
            print(f"{query.name}: {rows} rows, as DuckDB has them")


if __name__ == "__main__":
    try:
        main()
    except (RunError, OSError, subprocess.CalledProcessError) as error:
        sys.exit(str(error))
