"""The command line."""

import sys

USAGE = """\
Examples:
  spark-submit --master yarn "$(command -v saltjoin-spark.py)" join orders/ products.tsv --on 2=1 -o joined/
  saltjoin-spark aggregate hdfs:///logs/visits --group-by 2 --agg count -o hdfs:///totals/visits/
  saltjoin-spark sql -f nightly.hql --warehouse hdfs:///shop/warehouse/ --define day=2024-03-01

Join, aggregate, select or run SQL on an Apache Spark cluster.

Usage: saltjoin-spark join|aggregate|select ARGUMENTS -o DIR/
       saltjoin-spark sql ARGUMENTS

'saltjoin COMMAND --help' lists the arguments. Spark's configuration may set:
  spark.saltjoin.program        saltjoin on the driver and the executors (default: found on PATH)
  spark.saltjoin.splitSize      The most input for one task (default 256m)
  spark.saltjoin.broadcastSize  The most lookup text to broadcast (default 128m)
"""


def main() -> int:
    words = sys.argv[1:]
    if not words or {"-h", "--help"} & set(words):
        print(USAGE, end="", file=sys.stdout if words else sys.stderr)
        return 0 if words else 2

    # Only now, so that the help needs no Spark.
    try:
        from pyspark.sql import SparkSession
    except ModuleNotFoundError as error:
        print(f"saltjoin: {error}; run saltjoin-spark.py with spark-submit, or install pyspark", file=sys.stderr)
        return 1

    from saltjoin_spark.job import run

    with SparkSession.builder.getOrCreate() as spark:
        return run(spark, words, sys.stderr)
