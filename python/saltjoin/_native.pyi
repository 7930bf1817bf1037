"""The extension module. The headers in python/native explain its parts."""

from enum import Enum

class KeyRows:
    key: list[bytes]
    left: int
    right: int
    weight: int

class SkewInput:
    path: bytes
    rows: int
    distinct_keys: int
    null_keys: int

class Skew:
    inputs: list[SkewInput]
    top: list[KeyRows]
    total_weight: int
    salted_keys: int
    strategy: str

class Outcome:
    status: int
    error: bytes
    text: bytes | None
    messages: bytes
    report: str | None
    skew: Skew | None

class Column:
    name: bytes
    label: str
    type: str
    aligns_right: bool

class Excerpt:
    columns: list[Column]
    rows: list[list[str | None]]
    def count_line(self, shown_columns: int, /) -> str: ...
    def draw(self, width: int, /) -> str: ...

class Phase(Enum):
    RUNNING = ...
    HAS_ROWS = ...
    COMPLETE = ...
    ENDED = ...

class Until(Enum):
    ROWS = ...
    END = ...

class ArrowInput:
    def __init__(self, capsule: object, name: str, /) -> None: ...
    def hold_next_batch(self) -> bool: ...

class Job:
    has_stream: bool
    outcome: Outcome
    def wait(self, until: Until, milliseconds: int, /) -> Phase: ...
    def wait_for_end(self, milliseconds: int, /) -> bool: ...
    def take_warnings(self) -> list[bytes]: ...
    def allow_publishing(self) -> None: ...
    def request_stop(self) -> None: ...
    def preview(self, most_rows: int, /) -> Excerpt: ...
    def capsule(self, reader: object, /) -> object: ...

def start(command: str, arguments: list[tuple[str, bytes]], inputs: dict[int, ArrowInput], /) -> Job: ...
def list_argument(input: str, /) -> str: ...
def version_line() -> str: ...
