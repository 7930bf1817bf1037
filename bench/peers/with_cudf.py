"""The job as data frames of cuDF, whole in GPU memory."""

import csv
from typing import Any

import cudf  # type: ignore[import-not-found, unused-ignore]
import rmm  # type: ignore[import-not-found, unused-ignore]

from bench.query import Task

TYPES = {"integer": "int32", "id": "int64", "money": cudf.Decimal64Dtype(18, 2), "text": "str"}


def read(task: Task, table: int) -> Any:
    query = task.query
    columns = query.columns(table)
    used = {*query.select, query.summed, *(key for step in query.steps for key in (step.left, step.right))}
    parts = [
        cudf.read_csv(
            file,
            sep=query.delimiter,
            header=None,
            skiprows=int(query.csv),
            names=list(columns),
            usecols=[name for name in columns if name in used],
            dtype={name: TYPES[kind] for name, kind in columns.items()},
            quoting=csv.QUOTE_MINIMAL if query.tables[table].quoted else csv.QUOTE_NONE,
        )
        for file in task.files[table]
    ]
    return cudf.concat(parts, ignore_index=True) if len(parts) > 1 else parts[0]


def main(task: Task) -> None:
    rmm.reinitialize(pool_allocator=True)
    query = task.query
    rows = read(task, 0)
    for table, step in enumerate(query.steps, 1):
        rows = rows.merge(read(task, table), left_on=step.left, right_on=step.right, how=step.how)
    if query.aggregate:
        groups = rows.groupby(list(query.select), sort=False)
        rows = (groups.size().rename("n") if query.aggregate == "count" else groups[query.summed].sum()).reset_index()
    else:
        rows = rows[list(query.select)]
    if query.sort:
        rows = rows.astype({query.select[0]: "str"}).sort_values(query.select[0])
    rows.to_csv(
        task.output,
        sep=query.delimiter,
        header=query.csv,
        index=False,
        quoting=csv.QUOTE_MINIMAL if query.quoted else csv.QUOTE_NONE,
        chunksize=10_000_000,
    )


if __name__ == "__main__":
    Task.given().time_alone(main)
