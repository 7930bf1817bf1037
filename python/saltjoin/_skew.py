"""What skew returns."""

import os
from dataclasses import dataclass, field

from saltjoin import _native


@dataclass(frozen=True)
class HeavyKey:
    key: tuple[str, ...]
    """The text of each part. Bytes that are not UTF-8 are escaped as in a file's name."""
    rows: tuple[int, ...]
    """Its rows in each input."""
    joined_rows: int
    """With one input, its rows."""
    share: float
    """Its part of all joined rows."""


@dataclass(frozen=True)
class SkewInput:
    path: str
    rows: int
    distinct_keys: int
    null_keys: int
    """The rows whose key is null."""


@dataclass(frozen=True)
class Skew:
    """How rows are spread over their keys. All counts are exact, and str() gives what the command prints."""

    top: tuple[HeavyKey, ...]
    """The heaviest keys, heaviest first."""
    inputs: tuple[SkewInput, ...]
    joined_rows: int
    """With one input, its rows."""
    salted_keys: int
    strategy: str | None
    """What join would take; None with one input."""
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text


def skew_of(found: _native.Skew, text: str) -> Skew:
    inputs = tuple(SkewInput(os.fsdecode(it.path), it.rows, it.distinct_keys, it.null_keys) for it in found.inputs)
    top = tuple(
        HeavyKey(
            key=tuple(map(os.fsdecode, rows.key)),
            rows=(rows.left, rows.right)[: len(inputs)],
            joined_rows=rows.weight,
            share=rows.weight / max(found.total_weight, 1),
        )
        for rows in found.top
    )
    return Skew(top, inputs, found.total_weight, found.salted_keys, found.strategy or None, text)
