"""Times one whole process."""

import os
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

Result = TypeVar("Result")


class RunError(Exception):
    """A contender did not finish its job."""


@dataclass(frozen=True)
class Usage:
    seconds: float
    peak_bytes: int  # Resident. Linux starts a child's count at its parent's, so no figure is below the harness's.
    cpu_seconds: float


def run_apart(work: Callable[..., Result], *arguments: object) -> Result:
    """Runs it in another process, so that its memory does not count towards the peak of every later child."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(work, *arguments).result()


def run_timed(command: list[str], cores: list[int] | None, timeout: float | None, stdout: int | None = None) -> Usage:
    ours = os.sched_getaffinity(0)
    with tempfile.TemporaryFile() as messages:
        os.sched_setaffinity(0, cores or ours)  # The child inherits it.
        start = time.perf_counter()
        try:
            child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=stdout, stderr=messages)
        finally:
            os.sched_setaffinity(0, ours)
        watchdog = threading.Timer(timeout or threading.TIMEOUT_MAX, os.kill, (child.pid, signal.SIGKILL))
        watchdog.daemon = True
        watchdog.start()
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        watchdog.cancel()
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode != 0:
            messages.seek(0)
            last_words = " ".join(messages.read().decode(errors="replace").split())[-400:]
            out_of_time = timeout is not None and seconds >= timeout
            raise RunError("stopped at the deadline" if out_of_time else f"status {child.returncode}: {last_words}")
    return Usage(seconds, usage.ru_maxrss * 1024, usage.ru_utime + usage.ru_stime)
