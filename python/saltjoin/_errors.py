"""The command's failures and warnings."""

from typing import Any


class Error(Exception):
    """A job has failed, and has published nothing. Its text is the command's message.

    Attributes:
        status: The command's exit status.
        report: What was counted up to the failure, if the job had begun.
    """

    status: int = 1
    report: dict[str, Any] | None = None


class UsageError(Error):
    """Wrong usage, such as an unknown column or a refused output."""

    status = 2


class VerificationError(Error):
    """The second run of `verify` gave another result."""

    status = 3


class JobWarning(UserWarning):
    """What the command would print as a warning."""


ERRORS_BY_STATUS = {error.status: error for error in (Error, UsageError, VerificationError)}
