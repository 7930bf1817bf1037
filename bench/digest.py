"""Checksums by which results are compared, so that no two need be on disk at once."""

import os
import re
import zlib
from array import array
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

BLOCK_BYTES = 1 << 20
SORT_SAMPLE = 16  # Order is checked on one row in so many.
NEEDLESS_QUOTES = re.compile(rb'(?<![^,\n])"([^",\n]*)"(?![^,\n])')  # ClickHouse puts them around every text in CSV.


def line_ranges(path: Path, start: int, range_bytes: int) -> list[tuple[int, int]]:
    """Cuts a file, from `start` on, at the first line end after every `range_bytes`."""
    size = path.stat().st_size
    ranges = []
    with path.open("rb") as file:
        while start < size:
            file.seek(start + range_bytes)
            file.readline()
            ranges.append((start, min(file.tell(), size)))
            start = ranges[-1][1]
    return ranges


def block_checksum(path: Path, start: int) -> int:
    with path.open("rb") as file:
        return zlib.crc32(os.pread(file.fileno(), BLOCK_BYTES, start))


def bytes_digest(path: Path) -> str:
    size = path.stat().st_size
    with ProcessPoolExecutor() as pool:
        checksums = array("L", pool.map(partial(block_checksum, path), range(0, size, BLOCK_BYTES), chunksize=32))
    return f"{size} bytes, checksum {zlib.crc32(checksums):08x}"


def digest_range(
    path: Path, quoted: bool, key_end: bytes | None, span: tuple[int, int]
) -> tuple[int, int, list[bytes]]:
    """Gives the rows, their checksum, and a few keys that ascend if and only if the sampled ones do."""
    with path.open("rb") as file:
        text = os.pread(file.fileno(), span[1] - span[0], span[0]).removesuffix(b"\n")
    rows = (b"".join(NEEDLESS_QUOTES.split(text)) if quoted else text).split(b"\n")
    keys = [row.partition(key_end)[0] for row in rows[::SORT_SAMPLE]] if key_end else []
    return len(rows), sum(map(zlib.crc32, rows)), keys[:1] + keys[-1:] if keys == sorted(keys) else [b"1", b"0"]


def rows_digest(path: Path, header: bool, quoted: bool, sorted_up_to: str | None) -> str:
    """The same for any order of the rows; with `sorted_up_to`, for any in which the text before it ascends."""
    with path.open("rb") as file:
        start = len(file.readline()) if header else 0
    digest = partial(digest_range, path, quoted, sorted_up_to.encode() if sorted_up_to else None)
    with ProcessPoolExecutor() as pool:
        parts = list(pool.map(digest, line_ranges(path, start, BLOCK_BYTES), chunksize=8))
    keys = [key for _, _, ends in parts for key in ends]
    order = "" if keys == sorted(keys) else ", out of order"
    return f"{sum(part[0] for part in parts)} rows, checksum {sum(part[1] for part in parts):x}{order}"


def parquet_digest(path: Path) -> str:
    """The same for any order of the rows, and any width of their types."""
    from bench.parquet import count_and_checksum  # Not at the top: only the Parquet checks need DuckDB.

    rows, checksum = count_and_checksum(path)
    return f"{rows} rows, checksum {checksum:x}"
