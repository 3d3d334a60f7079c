"""Tables with typed cells, spelled as a text file would: workbooks, Parquet and DataFrames."""

import warnings
import zipfile
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from sweep.errors import InputError
from sweep.inputs import files
from sweep.inputs.rows import Rows

BATCH_ROWS = 2**18


def read_sheet(path: Path, requested: int | str | None) -> tuple[str, files.Block]:
    """Return the title and the text of a sheet; by default of the only one that is not empty."""
    import pandas as pd

    if not find_spec("openpyxl"):
        raise InputError(
            f"{path.name} needs the excel extra: pip install 'ppi-sweep[excel]'. "
            "Or save the sheet as CSV."
        )
    files.get_stored_size(path)
    # openpyxl warns of the styles that it skips, and has no one exception for a damaged file.
    try:
        with (
            warnings.catch_warnings(action="ignore", category=UserWarning),
            path.open("rb") as file,
        ):
            files.check_whole_size(path, sum(m.file_size for m in zipfile.ZipFile(file).infolist()))
            book = pd.ExcelFile(file, engine="openpyxl")
            title = _select_sheet(path, book, requested)
            cells = pd.read_excel(book, title, header=None, dtype=str, na_filter=False)
    except InputError:
        raise
    except Exception as error:
        raise files.make_parse_error(path, "an xlsx workbook", error) from None
    text = cells.replace(r"\s+", " ", regex=True).to_csv(
        sep="\t", header=False, index=False, lineterminator="\n"
    )
    return title, files.make_block(text, path, 1)


def _select_sheet(path: Path, book: Any, requested: int | str | None) -> str:
    titles: list[str] = book.sheet_names
    if requested is None:
        found = [title for title in titles if any(map(any, book.book[title].values))] or titles[:1]
    else:
        found = [title for number, title in enumerate(titles, 1) if requested in (number, title)]
    if len(found) != 1:
        raise InputError(
            f"{path.name} has the sheets {', '.join(map(repr, titles))}. "
            "Set sheet to one of them, by name or by number from 1."
        )
    return found[0]


def read_parquet(path: Path) -> Iterator[Rows]:
    """Yield the header of a Parquet file as row 0, and then its rows."""
    from pyarrow import parquet

    files.get_stored_size(path)
    try:
        with parquet.ParquetFile(path) as file:
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            files.check_limits(path, sum(g.total_byte_size for g in groups), file.metadata.num_rows)
            # pandas stores its index as a column, which is neither a protein nor a weight.
            names = [name for name in file.schema_arrow.names if not name.startswith("__index_")]
            batches = file.iter_batches(BATCH_ROWS, columns=names)
            yield from _convert_batches(names, (batch.columns for batch in batches))
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise files.make_parse_error(path, "Parquet", error) from None


def read_frame(frame: Any) -> Iterator[Rows]:
    """Yield the header of a DataFrame as row 0, and then its rows."""
    if len(frame) > 2 and frame.index.equals(frame.columns) and frame.index.dtype.kind != "i":
        frame = frame.rename_axis("").reset_index()  # the row names of an adjacency matrix
    parts = (frame.iloc[start : start + BATCH_ROWS] for start in range(0, len(frame), BATCH_ROWS))
    batches = (
        [pa.array(c if c.dtype.kind in "iuf" else c.astype("string")) for _, c in part.items()]
        for part in parts
    )
    return _convert_batches([n if isinstance(n, str) else "" for n in frame.columns], batches)


def _convert_batches(names: list[str], batches: Iterable[list[pa.Array]]) -> Iterator[Rows]:
    """Spell 7.0, which pandas makes of an id beside a gap, as 7, and nested values as nothing."""
    yield Rows.from_lists(np.zeros(1, np.int64), [names])
    start = 1
    for columns in filter(None, batches):
        plain = (pa.nulls(len(c)) if pa.types.is_nested(c.type) else c for c in columns)
        text = [pa.chunked_array([c]).cast(pa.string()).fill_null("") for c in plain]
        yield Rows.from_columns(np.arange(len(text[0])) + start, text)
        start += len(text[0])
