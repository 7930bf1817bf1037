"""The job as one COPY statement of DuckDB."""

import duckdb

from bench.query import Query, Task

TYPES = {"integer": "INTEGER", "id": "BIGINT", "money": "DECIMAL(9, 2)", "text": "VARCHAR", "time": "TIMESTAMP"}


def literal(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def scan(task: Task, table: int) -> str:
    query = task.query
    files = ", ".join(map(literal, task.files[table]))
    if query.parquet:
        named = zip(query.tables[table].names, query.columns(table), strict=True)
        renamed = ", ".join(f'{stored} AS "{name}"' for stored, name in named)
        return f"(SELECT {renamed} FROM read_parquet([{files}]))"
    columns = ", ".join(f"'{name}': '{TYPES[kind]}'" for name, kind in query.columns(table).items())
    quote = literal('"' if query.tables[table].quoted else "")
    return (
        f"read_csv([{files}], columns = {{{columns}}}, auto_detect = false, header = {query.csv},"
        f" delim = {literal(query.delimiter)}, quote = {quote}, escape = {quote})"
    )


def select(task: Task) -> str:
    query = task.query
    columns = [f'"{name}"' for name in query.select]
    if query.aggregate:
        columns.append("count(*)" if query.aggregate == "count" else f'sum("{query.summed}")')
    sql = f"SELECT {', '.join(columns)} FROM {scan(task, 0)} t0"
    for table, step in enumerate(query.steps, 1):
        sql += f' {step.how} JOIN {scan(task, table)} t{table} ON "{step.left}" = "{step.right}"'
        if step.how == "asof":
            sql += f' AND "{step.times[0]}" >= "{step.times[1]}"'
    if query.aggregate:
        sql += " GROUP BY ALL"
    if query.sort:
        sql += f" ORDER BY {columns[0]}::VARCHAR"
    return sql


def output_format(query: Query) -> str:
    if query.parquet:
        return "FORMAT parquet, COMPRESSION snappy"
    quote = literal('"' if query.quoted else "")
    return f"FORMAT csv, DELIMITER {literal(query.delimiter)}, HEADER {query.csv}, QUOTE {quote}"


def main(task: Task) -> None:
    settings: dict[str, str | bool | int | float | list[str]] = {
        "threads": task.threads,
        "preserve_insertion_order": task.query.sort,
        "temp_directory": str(task.output.parent / "duckdb"),
        "disabled_optimizers": "join_order,build_side_probe_side",
    }
    if task.memory_mib:
        settings["memory_limit"] = f"{task.memory_mib}MiB"
    with duckdb.connect(config=settings) as connection:
        connection.execute("SET enable_progress_bar = false")
        connection.execute(f"COPY ({select(task)}) TO {literal(task.output)} ({output_format(task.query)})")


if __name__ == "__main__":
    Task.given().time_alone(main)
