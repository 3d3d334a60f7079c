"""An adjacency matrix saved as a table, with or without the names of its rows and columns."""

import numpy as np
import pyarrow.compute as pc

from sweep.config.network import NetworkSettings
from sweep.errors import InputError
from sweep.inputs.arrow import take_elements
from sweep.inputs.network import RawEdges, Report
from sweep.inputs.rows import Line
from sweep.inputs.table import SAMPLE_ROWS, Table
from sweep.inputs.vocabulary import is_number, normalize_name
from sweep.inputs.weights import WeightParser

MIN_SIZE = 3
COMPARED_ROWS = 20


def read_matrix(table: Table, settings: NetworkSettings, report: Report) -> RawEdges | None:
    """Return the edges of a table if it is a matrix, and else None without reading its rows."""
    if not (shape := _find_shape(table.head)):
        return None
    names, first_line, offset = shape
    parser, parts, row_count, size = WeightParser(table.location), [], 0, len(names)
    for rows in table.iterate_rows(first_line):
        row_names = rows.get_column(0).to_pylist() if offset else None
        expected = names[row_count : row_count + len(rows.numbers)]
        is_ordered = not row_names or list(map(_simplify_name, row_names)) == list(
            map(_simplify_name, expected)
        )
        if rows.widths.min() < size + offset or len(expected) < len(rows.numbers) or not is_ordered:
            raise _make_shape_error(table)
        names[row_count : row_count + len(expected)] = row_names or expected
        indices = rows.starts[:, None] + np.arange(offset, offset + size) * rows.stride
        cells = pc.utf8_trim_whitespace(take_elements(rows.cells, indices.ravel()))
        values = parser.parse_weights(cells, rows.numbers.repeat(size))
        source, target = np.divmod(entries := np.flatnonzero(values), size)
        parts.append((source + row_count, target, values[entries]))
        row_count += len(expected)
    parser.check_ambiguity()
    if row_count != size or len(set(names)) < size:
        raise _make_shape_error(table)
    source, target, weight = map(np.concatenate, zip(*parts, strict=True))
    is_weighted = settings.weighted is not False and (settings.weighted or (weight != 1).any())
    if (
        is_weighted
        and not settings.weighted
        and len(weight) == size * (size - 1)
        and (source != target).all()
    ):
        raise InputError(
            f"{table.name} is 0 only on its diagonal, as a matrix of distances is. If larger "
            "values mean stronger edges, set weighted = true."
        )
    report.format = "matrix"
    return RawEdges(
        table.name, names, source, target, weight if is_weighted else None, report=report
    )


def _find_shape(head: list[Line]) -> tuple[list[str], int, int] | None:
    """Return the names, the first row's number, and the number of columns with row names."""
    for start, offset in (1, 1), (1, 0), (0, 0), (2, 1):
        body = head[start:]
        size = len(body[0].fields) - offset if body else 0
        if (
            size < MIN_SIZE
            or len(body) < min(size, SAMPLE_ROWS - start) - offset * size // 2
            or len(body) > size
        ):
            continue
        count = min(len(body), COMPARED_ROWS)
        corner = [
            [line.get_field(offset + column) for column in range(count)] for line in body[:count]
        ]
        names = head[start - 1].fields[-size:] if start else [str(n + 1) for n in range(size)]
        if len(set(names)) < size or not all(is_number(cell) for row in corner for cell in row):
            continue
        if offset:
            row_names = {_simplify_name(line.fields[0]) for line in body}
            is_matrix = len(row_names.intersection(map(_simplify_name, names))) > 0.7 * len(body)
        else:  # rounding may differ in the last digits
            is_matrix = all(
                corner[i][j][:8] == corner[j][i][:8] for i in range(count) for j in range(i)
            )
            is_matrix &= size > MIN_SIZE or bool(start)
        if is_matrix:
            return names, body[0].number, offset
    return None


def _simplify_name(name: str) -> str:
    """Undo what R does to a column's name: an X before a digit, and dots for other characters."""
    return normalize_name(name).lstrip("x")


def _make_shape_error(table: Table) -> InputError:
    return InputError(
        f"{table.name} looks like an adjacency matrix, but its rows and columns are not the same "
        "distinct proteins in the same order."
    )
