"""The body of the functions that the build makes from the command's tables."""

from collections.abc import Mapping, Sequence

from saltjoin import _native
from saltjoin._inputs import Input, arrow_inputs, input_arguments, table_arguments
from saltjoin._job import Job, shown
from saltjoin._keywords import Form, Keyword, encoded
from saltjoin._result import Result
from saltjoin._skew import Skew, skew_of


def call(command: str, inputs: Sequence[Input], keywords: Sequence[Keyword]) -> Result | Skew | str:
    if len(inputs) == 2:  # There is only one join, so a list has the parts of its key.
        keywords = [it._replace(form=Form.LIST) if it.name == "on" else it for it in keywords]
    return _start(command, input_arguments(inputs), inputs, keywords)


def call_sql(query: str | None, tables: Mapping[str, Input] | None, keywords: Sequence[Keyword]) -> Result | Skew | str:
    tables = tables or {}
    arguments = [argument for name, source in tables.items() for argument in table_arguments(name, source)]
    if query is not None:
        arguments.append(("QUERY", encoded("the query", query)))
    return _start("sql", arguments, list(tables.values()), keywords)


def _start(
    command: str, arguments: list[tuple[str, bytes]], inputs: Sequence[Input], keywords: Sequence[Keyword]
) -> Result | Skew | str:
    arguments += [argument for keyword in keywords for argument in keyword.arguments()]
    job = Job(_native.start(command, arguments, arrow_inputs(inputs)))
    # Waiting for the first rows lets most failures be raised here, and not through the library that reads the result.
    if job.wait(_native.Until.ROWS) is _native.Phase.HAS_ROWS or job.native.outcome.text is None:
        return Result(job)
    outcome = job.native.outcome
    text = shown(outcome.text or b"")
    return text if outcome.skew is None else skew_of(outcome.skew, text)
