"""What may stand for an input."""

import os
from typing import TypeAlias

from saltjoin._keywords import encoded

Path: TypeAlias = str | os.PathLike[str]
Input: TypeAlias = Path


def input_argument(source: Input) -> tuple[str, bytes]:
    return "INPUT", encoded("an input", os.fsdecode(source))
