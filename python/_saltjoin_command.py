"""The `saltjoin` command of the wheel. It lies outside the package, whose import would slow every start."""

import os
import sys


def main() -> None:
    os.execv(os.path.join(os.path.dirname(__file__), "saltjoin", "bin", "saltjoin"), sys.argv)
