"""Watches a running job from the caller's thread, where Python's warnings and signals belong."""

import json
import os
import sys
import warnings
import weakref
from types import FrameType
from typing import Any

from saltjoin import _native
from saltjoin._errors import ERRORS_BY_STATUS, JobWarning
from saltjoin._native import Phase, Until

# Python runs a signal's handler only between two waits.
WAIT_MILLISECONDS = 50
# A job that takes longer to stop, say in a call to a dead server, is left to end by itself. It will publish nothing.
STOP_MILLISECONDS = 800


class Job:
    """The job stops when this object is dropped, or when the interpreter ends."""

    def __init__(self, native: _native.Job) -> None:
        self.native = native
        self._has_said_messages = False
        self.stop = weakref.finalize(self, _stop, native, os.getpid())

    def wait(self, until: Until) -> Phase:
        """Returns HAS_ROWS or ENDED. Whatever is raised meanwhile, such as KeyboardInterrupt, stops the job."""
        try:
            while (phase := self._wait_briefly(until)) in (Phase.RUNNING, Phase.COMPLETE):
                if phase is Phase.COMPLETE:
                    self.native.allow_publishing()
        except BaseException:
            self.stop()
            raise
        if phase is Phase.ENDED:
            self._conclude()
        return phase

    def report(self) -> dict[str, Any] | None:
        text = self.native.outcome.report
        return None if text is None else dict(json.loads(text))

    def _wait_briefly(self, until: Until) -> Phase:
        phase = self.native.wait(until, WAIT_MILLISECONDS)
        for text in self.native.take_warnings():
            warnings.warn(shown(text), JobWarning, stacklevel=_levels_in_package())
        return phase

    def _conclude(self) -> None:
        outcome = self.native.outcome
        if outcome.messages and not self._has_said_messages:
            self._has_said_messages = True
            sys.stderr.write(shown(outcome.messages))
        if outcome.status != 0:
            error = ERRORS_BY_STATUS[outcome.status](shown(outcome.error))
            error.report = self.report()
            raise error


def shown(text: bytes) -> str:
    return text.decode(errors="backslashreplace")


def _stop(native: _native.Job, process: int) -> None:
    if os.getpid() == process:  # A forked child has none of the job's threads.
        native.request_stop()
        native.wait_for_end(STOP_MILLISECONDS)


def _levels_in_package() -> int:
    """The stack level at which a warning of our caller names the user's line."""
    frame: FrameType | None = sys._getframe(1)
    level = 1
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
        level += 1
    return level
