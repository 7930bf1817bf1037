"""A result's Arrow table as a pandas data frame."""

from typing import Any


def pandas_frame(table: Any, exact_decimals: bool) -> Any:
    import pandas
    import pyarrow

    for number, field in enumerate(table.schema):
        if pyarrow.types.is_decimal(field.type) and not exact_decimals:
            # Arrow's direct cast can miss the nearest float.
            table = table.set_column(number, field.name, table[number].cast(pyarrow.string()).cast(pyarrow.float64()))
    frame = table.to_pandas()
    for number, field in enumerate(table.schema):
        # pandas would make floats of integers with nulls, which changes those of over 15 digits.
        if pyarrow.types.is_integer(field.type) and table[number].null_count:
            nullable = pandas.api.types.pandas_dtype(str(field.type).replace("u", "U").replace("int", "Int"))
            frame[field.name] = table[number].to_pandas(types_mapper={field.type: nullable}.get)
    return frame
