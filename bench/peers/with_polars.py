"""The job as one lazy query of Polars."""

import polars as pl

from bench.query import Step, Task

TYPES = {
    "integer": pl.Int32(),
    "id": pl.Int64(),
    "money": pl.Decimal(18, 2),
    "text": pl.String(),
    "time": pl.Datetime("ms"),
}


def scan(task: Task, table: int) -> pl.LazyFrame:
    query = task.query
    if query.parquet:
        names = dict(zip(query.tables[table].names, query.columns(table), strict=True))
        return pl.scan_parquet(list(task.files[table]), glob=False).rename(names)
    return pl.scan_csv(
        list(task.files[table]),
        schema={name: TYPES[kind] for name, kind in query.columns(table).items()},
        has_header=False,
        skip_lines=int(query.csv),
        separator=query.delimiter,
        quote_char='"' if query.tables[table].quoted else None,
        glob=False,
    )


def join(left: pl.LazyFrame, right: pl.LazyFrame, step: Step) -> pl.LazyFrame:
    if step.how != "asof":
        return left.join(right, left_on=step.left, right_on=step.right, how=step.how, maintain_order="none")
    time, since = step.times  # join_asof needs both sides sorted by these, and keeps the rows without a match.
    nearest = left.sort(time).join_asof(
        right.sort(since), left_on=time, right_on=since, by_left=step.left, by_right=step.right, check_sortedness=False
    )
    return nearest.drop_nulls(since)


def main(task: Task) -> None:
    query = task.query
    rows = scan(task, 0)
    for table, step in enumerate(query.steps, 1):
        rows = join(rows, scan(task, table), step)
    if query.aggregate:
        rows = rows.group_by(query.select).agg(pl.len() if query.aggregate == "count" else pl.sum(query.summed))
    else:
        rows = rows.select(query.select)
    if query.sort:
        rows = rows.sort(pl.col(query.select[0]).cast(pl.String))
    if query.parquet:
        rows.sink_parquet(task.output, compression="snappy", maintain_order=query.sort, engine="streaming")
        return
    rows.sink_csv(
        task.output,
        separator=query.delimiter,
        include_header=query.csv,
        quote_style="necessary" if query.quoted else "never",
        maintain_order=query.sort,
        engine="streaming",
    )


if __name__ == "__main__":
    Task.given().time_alone(main)
