"""Gives each call in function_calls.py to Spark and to saltjoin. Spark reads saltjoin's answers from Parquet."""

import math
import os
import re
import subprocess
import time
import unittest
from decimal import Decimal

from pyspark.errors import PySparkException

from cluster import PROGRAM, SCRATCH, session
from function_calls import CALLS, FAULTS

# Spark has no such functions, or draws other numbers.
NOT_COMPARED = {"number", "text", "rand", "random"}
# The libraries of Java and of C may differ in the last bits of these, and Spark does not sum exactly.
ROUGH = ("pow", "exp", "ln", "log10", "std", "var")


def saltjoin(*words):
    return subprocess.run([PROGRAM, "sql", *words], capture_output=True, text=True)


def comparable(value):
    """A number keeps its kind, and a decimal its scale."""
    if isinstance(value, list):
        return [comparable(item) for item in value]
    if isinstance(value, float):
        return "NaN" if math.isnan(value) else (float, value)
    return (Decimal, str(value)) if isinstance(value, Decimal) else value


def are_same(call, got, expected):
    if call.startswith(ROUGH) and isinstance(got, float) and isinstance(expected, float):
        return math.isclose(got, expected, rel_tol=1e-14) or comparable(got) == comparable(expected)
    return comparable(got) == comparable(expected)


class Functions(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        os.environ["TZ"] = "UTC"
        time.tzset()
        for name, value in {
            "session.timeZone": "UTC",
            "shuffle.partitions": "1",
            "codegen.wholeStage": "false",
            "codegen.factoryMode": "NO_CODEGEN",  # Compiling takes far longer than these few rows do.
        }.items():
            cls.addClassCleanup(session().conf.unset, f"spark.sql.{name}")
            session().conf.set(f"spark.sql.{name}", value)

    def test_give_sparks_values(self):
        for number, table in enumerate(CALLS):
            with self.subTest(table.name):
                path = str(SCRATCH / f"calls-{number}.parquet")
                done = saltjoin(table.sql(), "-o", path, "--quiet")
                self.assertEqual(done.returncode, 0, done.stderr)
                expected, got = session().sql(table.sql()).collect(), session().read.parquet(path).collect()
                self.assertEqual(len(got), len(expected))
                self.assertGreater(len(expected), 0)
                differences = [
                    f"row {theirs[0]}: {call} is {ours[f'c{n}']!r}, and {theirs[f'c{n}']!r} in Spark"
                    for ours, theirs in zip(got, expected, strict=True)
                    for n, call in enumerate(table.calls)
                    if not are_same(call, ours[f"c{n}"], theirs[f"c{n}"])
                ]
                self.assertFalse(differences, "\n" + "\n".join(differences[:30]))

    def test_fail_where_spark_does(self):
        for call in FAULTS:
            with self.subTest(call):
                self.assertIn(saltjoin(f"SELECT {call}").returncode, (1, 2))
                with self.assertRaises(PySparkException):
                    session().sql(f"SELECT {call}").collect()

    def test_are_all_in_the_table_of_calls(self):
        listed = saltjoin("--help").stdout.split("\nFunctions: ", 1)[1]
        names = set(re.findall(r"^  (\w+)\(", listed, re.MULTILINE))
        names.update(name for others in re.findall(r"\(also\s([^)]*)\)", listed) for name in re.findall(r"\w+", others))
        self.assertGreater(len(names), 100)
        called = set(re.findall(r"(\w+)\(", " ".join(table.sql() for table in CALLS)))
        self.assertEqual(names - called, NOT_COMPARED)
