"""Conversions between Arrow tables, pandas objects and plain Python values."""

from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from algorithms.arrays import Labels

type Record = dict[Any, Any]
"""One row of a table, by column name."""

_NULLABLE_DTYPES: dict[pa.DataType, Any] = {
    pa.int64(): pd.Int64Dtype(),
    pa.bool_(): pd.BooleanDtype(),
}


def convert_to_frame(table: pa.Table, sort_by: list[str]) -> pd.DataFrame:
    """Sort and convert a table. Integers and booleans keep their type if some values are null.

    It frees each column after converting it, so a table that the caller does not keep is never
    held twice.
    """
    row_order = pc.sort_indices(table, [(name, "ascending") for name in sort_by])
    columns = dict(zip(table.column_names, table.columns, strict=True))
    del table
    series = {}
    for name in list(columns):
        pa.default_memory_pool().release_unused()
        column = columns.pop(name).take(row_order)
        types_mapper = _NULLABLE_DTYPES.get if column.null_count else None
        series[name] = column.to_pandas(types_mapper=types_mapper)
    return pd.DataFrame(series, copy=False)


def convert_to_records(frame: pd.DataFrame) -> list[Record]:
    """Return a dict for each row, with None for every kind of missing value."""
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


def index_by_protein(names: list[str], labels: Labels) -> pd.Series[int]:
    """Return labels as a Series named `module`, indexed by `protein`."""
    return pd.Series(labels, pd.Index(names, name="protein"), name="module")
