"""What may stand for an input."""

import itertools
import os
import string
import sys
from collections.abc import Sequence
from typing import Protocol, TypeAlias, TypeGuard

from saltjoin import _native
from saltjoin._errors import UsageError
from saltjoin._keywords import encoded


class ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: None = None, /) -> object: ...


Path: TypeAlias = str | os.PathLike[str]
Input: TypeAlias = Path | Sequence[Path] | ArrowStream
Argument: TypeAlias = tuple[str, bytes]

# Their rows are in memory already. Holding their batches tells the planner their size, and lets it read them twice.
TABLES = ("pandas.DataFrame", "polars.DataFrame", "pyarrow.RecordBatch", "pyarrow.Table")


def input_arguments(sources: Sequence[Input]) -> list[Argument]:
    arguments = []
    for letter, source in zip(itertools.cycle(string.ascii_lowercase), sources):
        path, listed = _path_of(source, letter)
        arguments += [("INPUT", path), *listed]
    return arguments


def table_arguments(name: str, source: Input) -> list[Argument]:
    """A stream's path has the table's name too, since a query tells its tables apart by their paths."""
    if not isinstance(name, str) or not name or "=" in name:
        raise UsageError(f"tables: a key of the dict is a name without an equals sign, not {name!r}")
    key = encoded("tables", name)
    path, listed = _path_of(source, name)
    return [("--table", key + b"=" + path + (b" " + key if _is_stream(source) else b"")), *listed]


def _path_of(source: Input, owner: str) -> tuple[bytes, list[Argument]]:
    """A list and a stream get a path that only names them. A list also has an argument for each of its own."""
    if isinstance(source, str | bytes | os.PathLike):
        return encoded("an input", os.fsdecode(source)), []
    if _is_stream(source):
        return _name(source).encode(), []
    if not isinstance(source, Sequence):
        raise TypeError(f"an input is a path, a list of paths, or has __arrow_c_stream__, which {_name(source)} lacks")
    if not all(isinstance(path, str | bytes | os.PathLike) for path in source):
        raise TypeError("a list that is an input holds only paths")
    if not source:
        raise UsageError("an input's list of paths is empty")
    if len(source) == 1:
        return _path_of(source[0], owner)
    name = f"<the {len(source)} paths of {owner}>".encode(errors="backslashreplace")
    return name, [(_native.list_argument(name.decode()), _path_of(path, owner)[0]) for path in source]


def _is_stream(source: object) -> TypeGuard[ArrowStream]:
    return hasattr(source, "__arrow_c_stream__")


def arrow_inputs(sources: Sequence[Input]) -> dict[int, _native.ArrowInput]:
    """Opens the inputs that are streams, and gives them by their numbers."""
    streams = {number: it for number, it in enumerate(sources) if _is_stream(it)}
    opened: dict[int, _native.ArrowInput] = {}
    for number, source in reversed(streams.items()):
        if id(source) in opened:
            continue
        opened[id(source)] = stream = _native.ArrowInput(source.__arrow_c_stream__(), _name(source))
        if _is_held(source, [it for other, it in streams.items() if other < number]):
            while stream.hold_next_batch():
                pass
    return {number: opened[id(source)] for number, source in streams.items()}


def _is_held(source: ArrowStream, earlier: list[ArrowStream]) -> bool:
    """Whether all its batches are taken before the job begins."""
    if any(_is_a(source, table) for table in TABLES) or any(it is source for it in earlier):
        return True
    # A connection of DuckDB's has one open result at a time.
    return _is_relation(source) and any(map(_is_relation, earlier))


def _is_relation(source: ArrowStream) -> bool:
    return _is_a(source, "duckdb.DuckDBPyRelation")


def _is_a(source: ArrowStream, kind: str) -> bool:
    """It imports nothing, since the user need not have that library."""
    module, name = kind.split(".")
    return isinstance(source, getattr(sys.modules.get(module), name, ()))


def _name(source: object) -> str:
    return f"<{type(source).__module__.split('.')[0]}.{type(source).__name__}>"
