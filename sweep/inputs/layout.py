"""Telling the titles and the header of an edge list from its first edges."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import dropwhile

from sweep.inputs import presets, vocabulary
from sweep.inputs.rows import SPACES, Line
from sweep.inputs.table import Table
from sweep.inputs.vocabulary import is_number, is_text, normalize_name

MAX_TITLE_LINES = 30
CLOSE_ROWS = 20

_YEAR = re.compile(r"\(?(19|20)\d\d\)?")


@dataclass(frozen=True)
class Layout:
    """The top of a table. Guessed lines were skipped because their names seemed not to recur."""

    titles: list[Line]
    header: Line | None
    body: list[Line]
    width: int
    guessed: list[Line]


def find_layout(table: Table, requested: Sequence[int | str]) -> Layout:
    """Split the first rows into titles, a header and edges. Requested columns mark the header."""
    head, width = table.head, _find_modal_width(table.head)
    names = {normalize_name(column) for column in requested if isinstance(column, str)}
    if table.has_header:
        return Layout([], head[0], head[1:], max(len(line.fields) for line in head), [])
    top = head[:MAX_TITLE_LINES]
    for index, line in enumerate(top):
        if presets.name_headerless_columns(line.fields) and not presets.find_preset(head[0].fields):
            return Layout(head[:index], None, head[index:], max(width, len(line.fields)), [])
        below = [row for row in head[index + 1 :] if row.fields != line.fields]
        header = _align_header(line, below, width, table.delimiter)
        is_certain = header and _is_certain_header(header, below, names)
        if header and (is_certain or _is_probable_header(header, below)):
            guessed = head[:index] if is_certain else [*head[:index], header]
            return Layout(head[:index], header, below, max(width, len(header.fields)), guessed)
        is_edge_like = _has_recurring_name(line, below) or _has_weight(line, width)
        if is_edge_like and not _is_title(line, below, width):
            break

    count = 0
    while count < min(len(top), len(head) - 1) and _is_title(top[count], head[count + 1 :], width):
        count += 1
    titles, body = head[:count], head[count:]
    header = _find_commented_header(table, body, width, names)
    return Layout(titles, header, body, max(width, len(header.fields) if header else 0), titles)


def _find_commented_header(
    table: Table, body: list[Line], width: int, names: set[str]
) -> Line | None:
    for comment in reversed(table.comments):
        if comment.number < body[0].number:
            line = table.uncomment_line(comment)
            ends = sum(map(vocabulary.is_endpoint_name, line.fields))
            fits = len(line.fields) == width and (ends > 1 or _has_column_names(line, names))
            if fits or presets.find_preset(line.fields):
                return line
    return None


def _find_modal_width(lines: list[Line]) -> int:
    """Return the commonest number of fields above one. Ties go to the lower lines."""
    widths = Counter(len(line.fields) for line in reversed(lines) if len(line.fields) > 1)
    return max(widths, key=widths.__getitem__, default=2)


def _align_header(line: Line, below: list[Line], width: int, delimiter: str) -> Line | None:
    """Return the line with a field over each column, or None if it cannot be a header."""
    if len(line.fields) == width - 1 > 1 and below and _has_row_names(line, below):
        return line._replace(fields=["", *line.fields])  # R leaves its row names unnamed
    if sum(map(bool, line.fields)) < 2 or (delimiter == SPACES and len(line.fields) != width):
        return None
    # A title with a comma in it has too few fields, and says more than a header does.
    if len(line.fields) < width and not all(map(vocabulary.is_endpoint_name, line.fields)):
        return None
    return line


def _has_row_names(line: Line, below: list[Line]) -> bool:
    """Tell whether the first column is distinct, and either counts the rows or has no header."""
    names = [row.get_field(0) for row in below]
    is_counted = all(map(str.isdigit, names)) and all(is_text(row.get_field(2)) for row in below)
    is_headed = sum(map(vocabulary.is_endpoint_name, line.fields)) > 1
    return len(set(names)) == len(names) and (is_counted or (is_headed and names[0].isdigit()))


def _has_column_names(line: Line, names: set[str]) -> bool:
    return bool(names) and names <= set(map(normalize_name, line.fields))


def _list_numeric_column_labels(line: Line, below: list[Line]) -> list[str]:
    """Return the fields, after the first two, that stand over a column of numbers."""
    return [
        field
        for column, field in enumerate(line.fields[2:], 2)
        if is_number(below[0].get_field(column))
        and not any(is_text(row.get_field(column)) for row in below[:CLOSE_ROWS])
    ]


def _is_certain_header(line: Line, below: list[Line], names: set[str]) -> bool:
    first_row = below[0].fields if below else []
    if _has_column_names(line, names) or presets.find_preset(line.fields, first_row):
        return True
    if below and _is_positional_header(line, below):
        return True
    labels = _list_numeric_column_labels(line, below) if below else []
    return any(vocabulary.rank_weight_name(label) is not None for label in labels)


def _is_probable_header(line: Line, below: list[Line]) -> bool:
    if not below:
        return sum(map(vocabulary.is_endpoint_name, line.fields)) > 1
    if _has_recurring_name(line, below):
        return False
    if labels := _list_numeric_column_labels(line, below):
        return all(is_text(label) and not label[0].isdigit() for label in labels)
    fields = enumerate(line.fields)
    return sum(_is_endpoint_label(field, below, column) for column, field in fields) > 1


def _is_endpoint_label(field: str, below: list[Line], column: int) -> bool:
    """Tell whether a field reads as the name of a column of proteins, unlike those under it."""
    values = (row.get_field(column) for row in below[:CLOSE_ROWS])
    if vocabulary.is_endpoint_name(field):
        return vocabulary.get_name_pattern(field) not in map(vocabulary.get_name_pattern, values)
    return vocabulary.has_endpoint_word(field) and not any(
        map(vocabulary.has_endpoint_word, values)
    )


def _is_positional_header(line: Line, below: list[Line]) -> bool:
    """Tell whether a line is the 0, 1, 2 that pandas writes over unnamed columns."""
    fields = [field for field in line.fields if field]
    if fields != [str(column) for column in range(len(fields))]:
        return False
    column = line.fields.index("0")
    return not any(is_number(row.get_field(column)) for row in below)


def _has_recurring_name(line: Line, below: list[Line]) -> bool:
    ends = set(filter(None, line.fields[:2]))
    return any(not ends.isdisjoint(row.fields[:2]) for row in below)


def _is_title(line: Line, below: list[Line], width: int) -> bool:
    if has_title_words(line) and (
        len(line.fields) != width or not _has_recurring_name(line, below)
    ):
        return not any(has_title_words(row) for row in below[MAX_TITLE_LINES:])
    body = dropwhile(lambda row: len(row.fields) != width, below)
    shapes = {width, *(len(row.fields) for row in body)}
    fits = len(line.fields) in shapes and sum(map(bool, line.fields)) > 1
    return not (fits or _has_weight(line, width) or _has_recurring_name(line, below))


def _has_weight(line: Line, width: int) -> bool:
    """Tell whether a line has two names and a weight. In "Yeast DIP 2004" the number is a year."""
    value = line.get_field(2)
    return is_number(value) and (len(line.fields) <= width or not _YEAR.fullmatch(value))


def has_title_words(line: Line) -> bool:
    """Tell whether a line starts as "Yeast network" does, or as "Protein A Protein B"."""
    first = line.get_field(0)
    repeats = (
        len(line.fields) > 3 and first == line.get_field(2) and vocabulary.is_endpoint_name(first)
    )
    return repeats or any(map(vocabulary.is_title_word, line.fields[:2]))
