"""The body of the functions that the build makes from the command's tables."""

from collections.abc import Sequence

from saltjoin import _native
from saltjoin._inputs import Input, input_argument
from saltjoin._job import Job, shown
from saltjoin._keywords import Keyword
from saltjoin._result import Result
from saltjoin._skew import Skew, skew_of


def call(command: str, inputs: Sequence[Input], keywords: Sequence[Keyword]) -> Result | Skew | str:
    arguments = [argument for keyword in keywords for argument in keyword.arguments()]
    arguments += map(input_argument, inputs)
    job = Job(_native.start(command, arguments))
    job.wait()
    outcome = job.native.outcome
    if outcome.text is None:
        return Result(job)
    text = shown(outcome.text)
    return text if outcome.skew is None else skew_of(outcome.skew, text)
