"""What join, aggregate and select return."""

from typing import Any

from saltjoin._job import Job


class Result:
    """A job that has ended."""

    def __init__(self, job: Job) -> None:
        self._job = job

    @property
    def report(self) -> dict[str, Any]:
        """What `--report` writes."""
        report = self._job.report()
        assert report is not None
        return report
