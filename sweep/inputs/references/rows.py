"""A file of groups in memory, with the network's protein for each id in its cells."""

import json
import re
import shlex
import sys
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sweep.errors import InputError
from sweep.inputs.references.aliases import MISSING_IDS
from sweep.inputs.references.layouts import Column, find_columns
from sweep.inputs.references.listing import check_size
from sweep.inputs.references.matching import Matcher
from sweep.inputs.table import Line, Table

_SEPARATORS = re.compile(r"[\s,;|]+")
_BRACKETS = "[]{}()'\""  # as Python and JSON print a list


class Row(NamedTuple):
    """A line's number, its cells up to the last that is not empty, and the count of all cells."""

    number: int
    cells: list[str]
    width: int

    def get_cell(self, column: int | None) -> str:
        """Return a cell, which is empty past the end of the row, or if column is None."""
        return self.cells[column] if column is not None and column < len(self.cells) else ""


class GroupFile:
    """The rows of a table under its header. Only the network tells members from other cells."""

    def __init__(self, table: Table, matcher: Matcher, member_regex: str, key_prefix: str) -> None:
        self.table, self.member_regex, self.key_prefix = table, member_regex, key_prefix
        self.header: list[str] = []
        self.rows = _read_rows(table)
        cells = {cell for row in self.rows for cell in row.cells}
        if member_regex:
            ids = {name for cell in cells for name in re.findall(member_regex, cell)}
        else:
            ids = cells.union(*map(_SEPARATORS.split, filter(_SEPARATORS.search, cells)))
            ids.update([name for item in ids if "/" in item for name in item.split("/")])
            ids.update([item.strip(_BRACKETS) for item in ids])
        self.matches = matcher.match_ids(ids - MISSING_IDS)

    def apply_header(self, header: Line, members: Sequence[Column]) -> None:
        """Keep the rows under header, and align its names with them. Raises InputError."""
        rows = [r for r in self.rows if r.number > header.number and r.cells != header.fields]
        if not rows:
            raise self.table.make_error(header.number, "no rows follow the header. Check the file.")
        self.header, self.rows = self.align_header(header.fields, rows, members), rows
        for row in rows:
            if len(row.cells) > len(self.header) and self.find_nodes(*row.cells):
                raise self.table.make_error(
                    row.number,
                    f"the row has {len(row.cells)} cells, and the header {len(self.header)}. "
                    "Put quotes around a name that holds the delimiter.",
                )

    def align_header(
        self, names: list[str], rows: list[Row], members: Sequence[Column]
    ) -> list[str]:
        """Return names, after an empty name for R's row names if rows start with them."""
        if sum(len(row.cells) == len(names) + 1 for row in rows) <= len(rows) / 2:
            return names
        columns, row_names = find_columns(names, *members), {row.get_cell(0) for row in rows}
        before, after = (any(self.count_nodes(rows, i + step) for i in columns) for step in (0, 1))
        is_shifted = after or not before or all(map(str.isdigit, row_names))
        return ["", *names] if is_shifted and len(row_names) == len(rows) else names

    def split_members(self, cells: Iterable[str]) -> list[str]:
        """Return the ids in cells. A cell is a list of ids unless it matches as a whole."""
        known, ids = self.matches.node, []
        for cell in cells:
            if cell in known:
                ids.append(cell)
            elif self.member_regex:
                ids += re.findall(self.member_regex, cell)
            else:
                for item in _SEPARATORS.split(cell):
                    if item in known:
                        ids.append(item)
                    elif "/" in item and len(self.matches.get_nodes(item.split("/"))) > 1:
                        ids += item.split("/")
                    else:
                        ids.append(item.strip(_BRACKETS))
        return [name for name in ids if name not in MISSING_IDS]

    def find_nodes(self, *cells: str) -> set[int]:
        """Return the nodes that cells list."""
        return self.matches.get_nodes(self.split_members(cells))

    def count_nodes(self, rows: list[Row], column: int) -> int:
        """Count the distinct nodes in a column of rows."""
        return len(self.find_nodes(*{row.get_cell(column) for row in rows}))

    def get_column_name(self, column: int) -> str:
        """Return a column's name in the header, or else its number from 1."""
        return "".join(self.header[column : column + 1]) or f"column {column + 1}"

    def format_setting(self, key: str, value: object) -> str:
        """Return a setting as it is typed: a line of a study file, or an argument in a shell."""
        if self.key_prefix:
            return shlex.quote(f"{self.key_prefix}{key}={json.dumps(value, ensure_ascii=False)}")
        return f"{key} = {json.dumps(value, ensure_ascii=False)}"

    def format_columns(self, *columns: int) -> str:
        """Return the setting that selects columns: by name if that is unique, else by number."""
        names = [self.get_column_name(column) for column in columns]
        is_unique = all(self.header.count(name) == 1 for name in names)
        return self.format_setting("columns", names if is_unique else [i + 1 for i in columns])

    def make_columns_error(
        self, problem: str, groups: Sequence[int], members: Sequence[int]
    ) -> InputError:
        """Return an error with the first rows, and a setting for each candidate pair of columns."""
        shown = [self.header] * bool(self.header) + [row.cells for row in self.rows[:3]]
        excerpts = [" | ".join(" ".join(c.split())[:30] for c in cells[:12]) for cells in shown]
        settings = [self.format_columns(g, m) for g in groups for m in members if g != m]
        target = "the command" if self.key_prefix else "its [references.NAME] table"
        return self.table.make_error(
            self.rows[0].number,
            "\n    ".join([f"{problem}. The file starts with:", *excerpts])
            + f"\nAdd the columns [group, members] to {target}, for instance:\n    "
            + "\n    ".join(settings[:4])
            + f"\nIf each line is a group, add {self.format_setting('format', 'lines')} instead.",
        )


def _read_rows(table: Table) -> list[Row]:
    rows, cell_count = [], 0
    for block in table.iterate_rows(0):
        check_size(table.name, cell_count := cell_count + int(block.get_widths().sum()))
        for number, fields in zip(block.numbers.tolist(), block.fields.to_pylist(), strict=True):
            cells = [sys.intern(field.strip()) for field in fields]
            if "#" in cells[2:]:  # a comment after the row
                del cells[cells.index("#", 2) :]
            while cells and not cells[-1]:
                cells.pop()
            rows.append(Row(number, cells, len(fields)))
    return rows
