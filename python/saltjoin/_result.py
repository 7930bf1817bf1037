"""What join, aggregate, select, sql and diff return."""

import shutil
import threading
import weakref
from collections.abc import Callable
from typing import Any

from saltjoin._errors import UsageError
from saltjoin._frames import pandas_frame
from saltjoin._html import html_of
from saltjoin._job import Job, shown
from saltjoin._native import Excerpt, Phase, Until

ALREADY_READ = "the result is a stream, and has been read; to use it twice, keep it, as in result.to_arrow()"
SHOWN_ROWS = 10


class Result:
    """A job's rows and its report.

    Without `output`, it is an Arrow stream that can be read once, and the job goes on as it is read. The job stops, and
    publishes nothing, if the result is closed or dropped before its end.
    """

    def __init__(self, job: Job) -> None:
        self._job = job
        self._claim = threading.Lock()  # The stream that takes the first batch holds it for good.

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """The rows, in their own types whichever are requested."""
        self._require_stream()
        if self._claim.locked():
            raise UsageError(ALREADY_READ)
        return self._job.native.capsule(_Reader(self._job, self._claim))

    @property
    def schema(self) -> dict[str, str]:
        """The type of each column, such as `int64` or `decimal(9,2)`, by its name."""
        self._require_stream()
        return {shown(column.name): column.type for column in self._job.native.preview(0).columns}

    def to_arrow(self) -> Any:
        """Reads all rows into a `pyarrow.Table`."""
        import pyarrow

        return self._read(lambda: pyarrow.RecordBatchReader.from_stream(self).read_all())

    def to_polars(self) -> Any:
        """Reads all rows into a `polars.DataFrame`."""
        import polars

        return self._read(lambda: polars.DataFrame(self))

    def to_pandas(self, *, exact_decimals: bool = False) -> Any:
        """Reads all rows into a `pandas.DataFrame`. Decimals become float64, or else objects of `decimal.Decimal`."""
        import pandas  # noqa: F401  # If it is missing, the rows must not be used up first.

        return pandas_frame(self.to_arrow(), exact_decimals)

    def __repr__(self) -> str:
        """Shows the first rows, and uses none up."""
        shown_now = self._excerpt_or_state()
        if isinstance(shown_now, str):
            return f"<saltjoin.Result: {shown_now}>"
        return shown_now.draw(shutil.get_terminal_size((120, 24)).columns).rstrip("\n")

    def _repr_html_(self) -> str | None:
        shown_now = self._excerpt_or_state()
        return None if isinstance(shown_now, str) else html_of(shown_now)

    def _excerpt_or_state(self) -> Excerpt | str:
        if not self._job.native.has_stream:
            rows = self.report["rows_written"]
            return f"{rows:,} row{'' if rows == 1 else 's'} written"
        if self._claim.locked():
            return "its rows have been read"
        return self._job.native.preview(SHOWN_ROWS) if self._job.stop.alive else "closed"

    def _require_stream(self) -> None:
        if not self._job.native.has_stream:
            raise UsageError("the rows have gone to the output; a job without one gives a stream")

    def _read(self, read: Callable[[], Any]) -> Any:
        """Only a text passes through the reading library, so a failure of the job is raised again as itself."""
        try:
            return read()
        except Exception:
            if self._job.native.wait_for_end(0):
                self._job.wait(Until.END)
            raise

    @property
    def report(self) -> dict[str, Any]:
        """What `--report` writes. It waits for the job's end, and raises the job's failure."""
        if self._job.wait(Until.END) is Phase.HAS_ROWS:
            raise UsageError("the report comes at the job's end, and over 1G of rows are waiting; read them first")
        report = self._job.report()
        assert report is not None
        return report

    def close(self) -> None:
        """Stops the job, unless it has ended."""
        self._job.stop()

    def __enter__(self) -> "Result":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class _Reader:
    """Lives as long as one exported stream. DuckDB takes some for the schema alone, so only reading claims the rows."""

    def __init__(self, job: Job, claim: threading.Lock) -> None:
        self._job = job
        self._claim = claim
        self._stop_at_release: weakref.finalize[[], _Reader] | None = None

    def wait_for_batch(self) -> None:
        if self._stop_at_release is None:
            if not self._claim.acquire(blocking=False):
                raise UsageError(ALREADY_READ)
            self._stop_at_release = weakref.finalize(self, self._job.stop)  # Nobody else can have the rest.
        self._job.wait(Until.ROWS)

    def interrupt(self) -> None:
        """Leaves no finalizer for the stream's release, since one would swallow the pending Ctrl-C."""
        self._job.stop()
        if self._stop_at_release is not None:
            self._stop_at_release.detach()
