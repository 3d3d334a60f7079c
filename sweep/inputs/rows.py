"""Rows of text cells: finding the delimiter of some lines, and splitting them."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from algorithms.arrays import Ints, Mask
from sweep.inputs.arrow import Strings, make_strings, take_elements, wrap_numbers

SPACES = " "
DELIMITER_NAMES = {"\t": "tabs", ";": "semicolons", ",": "commas", SPACES: "spaces"}
MAX_CSV_COLUMNS = 200
"""Arrow's reader is slow on more columns than this."""

_WORD = re.compile(r'"((?:[^"]|"")*)"(?!\S)|(\S+)')


class Line(NamedTuple):
    """One row, for looking at closely. Its fields are trimmed, and the last is not empty."""

    number: int
    text: str
    fields: list[str]

    def get_field(self, column: int) -> str:
        """Return a field, which is empty past the end of the row."""
        return self.fields[column] if column < len(self.fields) else ""


@dataclass(frozen=True)
class Rows:
    """Many rows, for working on in bulk. Cell (i, j) is cells[starts[i] + j · stride]."""

    numbers: Ints
    starts: Ints
    widths: Ints
    stride: int
    cells: Strings
    """The last one is empty, and stands for every cell past the end of a row."""

    @classmethod
    def from_columns(cls, numbers: Ints, columns: Sequence[pa.ChunkedArray]) -> Self:
        """Return the rows of some string columns."""
        cells = pa.concat_arrays(
            [*(c for column in columns for c in column.chunks), make_strings([""])]
        )
        count = len(numbers)
        return cls(numbers, np.arange(count), np.full(count, len(columns)), count, cells)

    @classmethod
    def from_lists(cls, numbers: Ints, rows: list[list[str]]) -> Self:
        """Return rows of any widths."""
        widths = np.array(list(map(len, rows)), np.int64)
        return cls(numbers, widths.cumsum() - widths, widths, 1, make_strings([*chain(*rows), ""]))

    @property
    def fields(self) -> pa.ListArray:
        """The untrimmed cells of each row."""
        offsets = np.append(0, self.widths.cumsum())
        columns = np.arange(offsets[-1]) - offsets[:-1].repeat(self.widths)
        cells = take_elements(self.cells, self.starts.repeat(self.widths) + columns * self.stride)
        return pa.ListArray.from_arrays(wrap_numbers(offsets).cast(pa.int32()), cells)

    def get_widths(self) -> Ints:
        """Return the number of fields in each row."""
        return self.widths

    def get_column(self, column: int) -> Strings:
        """Return one trimmed field of each row, which is empty past the end of the row."""
        if 1 < self.stride == len(self.starts) and column < self.widths[0]:  # a whole column
            return pc.utf8_trim_whitespace(self.cells.slice(column * self.stride, self.stride))
        indices = np.where(
            self.widths > column, self.starts + column * self.stride, len(self.cells) - 1
        )
        return pc.utf8_trim_whitespace(take_elements(self.cells, indices))

    def select_rows(self, keep: Mask | slice) -> Rows:
        """Return some of the rows."""
        return replace(
            self, numbers=self.numbers[keep], starts=self.starts[keep], widths=self.widths[keep]
        )

    def list_lines(self, delimiter: str = SPACES) -> list[Line]:
        """Return every row, with its cells joined by delimiter as its text."""
        lines = []
        for number, cells in zip(self.numbers.tolist(), self.fields.to_pylist(), strict=True):
            fields = [cell.strip() for cell in cells]
            if "#" in fields[2:]:  # a comment after the row
                del fields[fields.index("#", 2) :]
            while fields and not fields[-1]:
                fields.pop()
            lines.append(Line(number, delimiter.join(cells).strip(), fields))
        return lines


def find_delimiter(lines: list[str]) -> str:
    """Return the tab, semicolon or comma that most lines hold, or else SPACES."""
    lines = [re.sub(r'"[^"]*"', "_", line).strip(" ") for line in lines]
    for delimiter in sorted("\t;,", key=lambda mark: -sum(mark in line.strip() for line in lines)):
        rows = [line.split(delimiter) for line in lines if delimiter in line.strip()]
        # Titles lack the delimiter too, but unlike rows they differ in their number of words.
        others = Counter(len(line.split()) for line in lines if delimiter not in line.strip())
        del others[1]
        is_frequent = len(rows) >= max(others.values(), default=1)
        if is_frequent and not _is_whitespace_separated(lines, rows, delimiter):
            return delimiter
    return SPACES


def _is_whitespace_separated(lines: list[str], rows: list[list[str]], delimiter: str) -> bool:
    """Tell whether white space separates the columns, although most lines hold the delimiter."""
    if delimiter == "\t":
        # Typed by hand: tabs mixed with spaces, or repeated to line up the columns.
        tabbed = [index for index, line in enumerate(lines) if "\t" in line.strip()]
        body = lines[tabbed[0] : tabbed[-1] + 1]
        is_ragged = len({line.strip().count("\t") for line in body}) > 1
        return is_ragged and len({len(line.split()) for line in body}) == 1
    # The delimiter lies inside a later column, as in "A B 0,7".
    shared = {row[0].strip() for row in rows} & {row[1].strip() for row in rows}
    return not shared and all(len(row[0].split()) > 2 for row in rows)


def split_rows(numbers: Ints, data: bytes, delimiter: str) -> Rows:
    """Split lines, one for each number. Arrow reads those of one width, and `csv` any others."""
    if (columns := _read_regular_lines(data, delimiter)) and len(columns[0]) == len(numbers):
        return Rows.from_columns(numbers, columns)
    return Rows.from_lists(
        numbers, [_split_line(line, delimiter) for line in data.decode().split("\n")]
    )


def _read_regular_lines(data: bytes, delimiter: str) -> list[pa.ChunkedArray] | None:
    """Return the columns. A stray quote joins lines, so the caller must check their length."""
    first_line = data[: data.find(b"\n") % (len(data) + 1)].decode()
    names = list(map(str, range(len(_split_line(first_line, delimiter)))))
    if delimiter == SPACES and (not data.isascii() or b"\t" in data):
        return None
    if b'"' in data and (f'{delimiter} "'.encode() in data or b'\n "' in b"\n" + data):
        return None  # Arrow keeps the quotes that follow padding
    if not 0 < len(names) <= MAX_CSV_COLUMNS or data[data.rfind(b"\n") + 1 :].count(b'"') % 2:
        return None
    # Threads parse chunks, and a stray quote in a chunk's last line would go unnoticed.
    chunk_size = len(data) + 1 if b'"' in data else len(data) // 2 + 2**16
    with suppress(pa.ArrowInvalid):
        table = arrow_csv.read_csv(
            pa.BufferReader(data),
            arrow_csv.ReadOptions(column_names=names, block_size=chunk_size),
            arrow_csv.ParseOptions(delimiter=delimiter),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), check_utf8=False
            ),
        )
        # Between spaces, an empty cell is padding.
        if delimiter != SPACES or all(pc.min(pc.binary_length(c)).as_py() for c in table.columns):
            return list(table.columns)
    return None


def _split_line(line: str, delimiter: str) -> list[str]:
    """Split one line. If its quotes do not pair up, they are ordinary characters."""
    if '"' not in line:
        return line.split(None if delimiter == SPACES else delimiter)
    if delimiter == SPACES:
        return [word or quoted.replace('""', '"') for quoted, word in _WORD.findall(line)]
    # Padding after a closing quote. Whole fields are matched, to spare the quotes inside them.
    line = re.sub(f'((?:^|{delimiter}) *"(?:[^"]|"")*") *(?={delimiter}|$)', r"\1", line)
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        return line.split(delimiter)
