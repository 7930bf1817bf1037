"""Calls `saltjoin task`. host/cluster/messages.hpp defines the messages, and host/cluster/wire.hpp the frames."""

import json
import os
import struct
import tempfile
from collections.abc import Generator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from subprocess import PIPE, Popen
from typing import Any, Protocol

Message = dict[str, Any]
Frame = tuple[int, tuple[int, bytes]]  # Partition, then channel and bytes.

FAILED = 1
USAGE = 2

HEAD = "=iIQ"
HEAD_BYTES = struct.calcsize(HEAD)
REPLY_CHANNEL = -1
READ_CHANNEL = -2
ENTRIES_CHANNEL = -3
LIST_CHANNEL = -4
BYTES_CHANNEL = 1


class Reader(Protocol):
    """What the program may ask of the files while it plans."""

    def read(self, name: str, offset: int, size: int) -> bytes: ...

    def listing(self, typed: str) -> Message: ...

    def entries(self, name: str) -> dict[str, bool]: ...

    def permitted_entries(self, name: str) -> dict[str, bool]: ...


class Failure(Exception):
    def __init__(self, message: str, status: int = FAILED) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class Program:
    path: str
    words: tuple[str, ...]
    script: Any = None  # What earlier calls have settled of the command's script. It goes into every request.
    job: int = 0  # Which of the script's jobs is meant.

    def ask(self, kind: str, request: Message, reader: Reader | None = None) -> Any:
        """For the kinds that send no rows."""
        try:
            next(self.stream(kind, request, reader=reader))
        except StopIteration as end:
            return end.value
        raise AssertionError(f"a {kind} task has sent rows")

    def stream(
        self, kind: str, request: Message, environment: Mapping[str, str] = {}, reader: Reader | None = None
    ) -> Generator[Frame, None, Any]:
        """Yields the frames of rows, and returns the reply."""
        command = [self.path, "task", "--kind", kind, "--", *self.words]
        variables = {**os.environ, **environment}
        with tempfile.TemporaryFile() as messages:
            try:
                process = Popen(command, stdin=PIPE, stdout=PIPE, stderr=messages, env=variables)
            except OSError as error:
                raise Failure(f"{self.path}: {error.strerror}; spark.saltjoin.program names the program") from None
            with process:
                try:
                    reply = yield from _converse(process, request | {"script": self.script, "job": self.job}, reader)
                except BaseException:
                    process.kill()
                    raise
            if process.returncode == 0:
                return reply
            messages.seek(0)
            message = messages.read().decode(errors="replace").strip().removeprefix("saltjoin: ")
            raise Failure(message or f"{self.path} ended with {process.returncode}", max(process.returncode, FAILED))


def _converse(process: Popen[bytes], request: Message, reader: Reader | None) -> Generator[Frame, None, Any]:
    assert process.stdout

    def tell(data: bytes) -> None:
        assert process.stdin
        # If the program has ended, its status says why.
        with suppress(BrokenPipeError), open(process.stdin.fileno(), "wb", closefd=False) as pipe:
            pipe.write(data)

    tell(json.dumps(request).encode() + b"\n")
    while len(head := process.stdout.read(HEAD_BYTES)) == HEAD_BYTES:
        channel, partition, size = struct.unpack(HEAD, head)
        data = process.stdout.read(size)
        if len(data) < size:
            break
        if channel == REPLY_CHANNEL:
            return json.loads(data)
        if channel == READ_CHANNEL:
            assert reader
            asked = json.loads(data)
            tell(reader.read(asked["path"], asked["offset"], asked["size"]))
        elif channel == LIST_CHANNEL:
            assert reader
            tell(json.dumps(reader.listing(data.decode())).encode() + b"\n")
        elif channel == ENTRIES_CHANNEL:
            assert reader
            entries = (reader.entries if partition else reader.permitted_entries)(data.decode())
            tell(json.dumps(entries).encode() + b"\n")
        else:
            yield partition, (channel, data)
    return None
