"""The job as one INSERT statement of ClickHouse, which chDB runs in this process."""

import chdb

from bench.query import Query, Task

TYPES = {"integer": "Int32", "id": "Int64", "money": "Decimal(9, 2)", "text": "String", "time": "DateTime('UTC')"}


def literal(text: object) -> str:
    return "'" + str(text).replace("\\", "\\\\").replace("'", "\\'") + "'"


def column(name: str) -> str:
    """A dot would name a field of a nested column."""
    return name.replace(".", "_")


def scan(task: Task, table: int) -> str:
    query = task.query
    first, *others = task.files[table]
    files = literal(first.with_name("*") if others else first)
    if query.parquet:
        named = zip(query.tables[table].names, query.columns(table), strict=True)
        renamed = ", ".join(f"{stored} AS {column(name)}" for stored, name in named)
        return f"(SELECT {renamed} FROM file({files}, Parquet))"
    columns = ", ".join(f"{column(name)} {TYPES[kind]}" for name, kind in query.columns(table).items())
    return f"file({files}, {'CSVWithNames' if query.csv else 'TabSeparatedRaw'}, {literal(columns)})"


def select(task: Task) -> str:
    query = task.query
    columns = list(map(column, query.select))
    if query.aggregate:
        columns.append("count()" if query.aggregate == "count" else f"sum({column(query.summed)})")
    sql = f"SELECT {', '.join(columns)} FROM {scan(task, 0)} t0"
    for table, step in enumerate(query.steps, 1):
        sql += f" {step.how} JOIN {scan(task, table)} t{table} ON {column(step.left)} = {column(step.right)}"
        if step.how == "asof":
            sql += f" AND {column(step.times[0])} >= {column(step.times[1])}"
    if query.aggregate:
        sql += " GROUP BY ALL"
    if query.sort:
        sql += f" ORDER BY toString({columns[0]})"
    return sql


def output_format(query: Query) -> str:
    """ClickHouse's CSV quotes every text, so a job without quotes takes the format that can leave them out."""
    if query.parquet:
        return "Parquet"
    if query.csv:
        return "CSVWithNames" if query.quoted else "CustomSeparatedWithNames"
    return "TabSeparatedRaw"


def needs_nulls(query: Query) -> bool:
    """Without them, which is faster, a missing row has empty texts as it should, but also zeros for numbers."""
    lookups = (query.columns(table) for table, step in enumerate(query.steps, 1) if step.how == "left")
    return any(columns.get(name, "text") != "text" for columns in lookups for name in query.select)


def main(task: Task) -> None:
    settings = {
        "max_threads": task.threads,
        "join_algorithm": "parallel_hash,hash",
        "join_use_nulls": int(needs_nulls(task.query)),
        "query_plan_join_swap_table": "false",
        "query_plan_optimize_join_order_limit": 0,
        "input_format_with_names_use_header": 0,
        "input_format_tsv_detect_header": 0,
        "date_time_input_format": "basic",
        "format_custom_escaping_rule": "Raw",
        "format_custom_field_delimiter": ",",
        "format_tsv_null_representation": "",
        "output_format_decimal_trailing_zeros": 1,
        "output_format_parquet_compression_method": "snappy",
    }
    connection = chdb.connect()  # type: ignore[no-untyped-call, unused-ignore]
    connection.query("SET " + ", ".join(f"{name} = {literal(value)}" for name, value in settings.items()))
    connection.query(f"INSERT INTO FUNCTION file({literal(task.output)}, {output_format(task.query)}) {select(task)}")
    connection.close()


if __name__ == "__main__":
    Task.given().time_alone(main)
