"""Decompresses the gzip inputs with ISA-L, several at once, and drops the text."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from isal import igzip

from bench.query import Task


def drain(file: Path) -> None:
    block = bytearray(1 << 20)
    with igzip.IGzipFile(file) as text:  # type: ignore[no-untyped-call, unused-ignore]
        while text.readinto(block):
            pass


def main(task: Task) -> None:
    with ThreadPoolExecutor(task.threads) as pool:
        list(pool.map(drain, [file for files in task.files for file in files if file.suffix == ".gz"]))


if __name__ == "__main__":
    Task.given().time_alone(main)
