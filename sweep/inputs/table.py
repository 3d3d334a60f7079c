"""The one table reader: delimited text, a workbook's sheet, Parquet or a DataFrame, as text rows.

It knows delimiters, quotes, comments and empty rows, and nothing of networks or references.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from sweep.errors import InputError
from sweep.inputs import frames, rows
from sweep.inputs.arrow import match_pattern, split_bytes, take_elements
from sweep.inputs.files import Block, get_format_suffix, read_blocks
from sweep.inputs.rows import Line, Rows, split_rows
from sweep.inputs.vocabulary import SPREADSHEET_ERRORS, is_text

__all__ = ["SAMPLE_ROWS", "Line", "Rows", "Table", "quote_excerpt"]

SAMPLE_ROWS = 500
MAX_LISTED_COMMENTS = 20
MAX_CELL_LINES = 1000
"""A quote that no later line closes within this many is an ordinary character."""
FORMATS_BY_SUFFIX = {".xlsx": "xlsx", ".parquet": "parquet", ".pq": "parquet"}

_PADDING = r'[\s\pZ\pC,;"]*'  # white space, invisible characters, delimiters and quotes
_COMMENT = "[#%!]|//|```"
_ERROR_CELL = "|".join(map(re.escape, SPREADSHEET_ERRORS))

_IS_ALPHANUMERIC = np.array([bytes([byte]).isalnum() for byte in range(256)])


class Table:
    """A table that is read once: `head` shows its first rows, then `iterate_rows` yields all.

    Args:
        source: A file or a DataFrame.
        format: "xlsx" or "parquet", for such a file with another suffix.
        sheet: The sheet of a workbook, by name or by number from 1.
        find_delimiter: Takes the first lines of a text file.
        rewrite: A regular expression and its replacement, for each line of a text file.

    Attributes:
        has_header: Whether the first row is certainly the header. It is then number 0.
        sheet: The title of the sheet that is read.
    """

    def __init__(
        self,
        source: Path | Any,
        *,
        format: str | None = None,
        sheet: int | str | None = None,
        find_delimiter: Callable[[list[str]], str] = rows.find_delimiter,
        rewrite: tuple[str, str] | None = None,
    ) -> None:
        is_file = isinstance(source, Path)
        self.name = source.name if is_file else "DataFrame"
        if format not in FORMATS_BY_SUFFIX.values():
            format = FORMATS_BY_SUFFIX.get(get_format_suffix(source)) if is_file else "DataFrame"
        self.format, self.has_header = format, format in ("parquet", "DataFrame")
        self.comments: list[Line] = []
        self.sheet, self.delimiter, self._rewrite, self._comment_count = None, "\t", rewrite, 0
        if self.has_header:
            self._batches = frames.read_parquet(source) if is_file else frames.read_frame(source)
        elif format == "xlsx":
            self.sheet, block = frames.read_sheet(source, sheet)
            self._batches = self._split_blocks([block], lambda _: "\t")
        else:
            self._batches = self._split_blocks(read_blocks(source), find_delimiter)
        self._batches, first_batches = _peek_items(self._batches, lambda batch: len(batch.numbers))
        sample = (batch.select_rows(slice(SAMPLE_ROWS)) for batch in first_batches)
        self.head = [line for batch in sample for line in batch.list_lines(self.delimiter)]
        del self.head[SAMPLE_ROWS:]
        if not self.head:
            state = "holds only comments" if self.comments else "is empty"
            raise InputError(f"{self.name} {state}. Check that it is the right file, and whole.")

    @property
    def location(self) -> str:
        """What precedes a row's number in a message."""
        return f"{self.name}, {'row' if self.has_header else 'line'}"

    def iterate_rows(self, first_line: int) -> Iterator[Rows]:
        """Yield the rows from a line on, a block at a time."""
        for batch in self._batches:
            if batch.numbers[-1] >= first_line:
                yield batch.select_rows(slice(np.searchsorted(batch.numbers, first_line), None))

    def uncomment_line(self, comment: Line) -> Line:
        """Return the row that a comment would be without its mark, as in "#node1 node2"."""
        text = re.sub(f"({_COMMENT})+[ ]*", "", comment.text, count=1)
        (line,) = split_rows(np.array([comment.number]), text.encode(), self.delimiter).list_lines()
        return line._replace(text=comment.text)

    def make_error(self, line: int, message: str) -> InputError:
        """Return an error that names this file and a line."""
        return InputError(f"{self.location} {line}: {message}")

    def describe_skipped_lines(self, **kinds: list[Line]) -> list[str]:
        """Describe the comments read so far, and other lines of the kinds given, in order."""
        skipped = {
            line.number: f"line {line.number} ({kind}): {quote_excerpt(line.text)}"
            for kind, lines in {"comment": self.comments, **kinds}.items()
            for line in lines
        }
        unlisted_count = self._comment_count - len(self.comments)
        more = [f"{unlisted_count:,} more comment lines"] if unlisted_count else []
        return [skipped[number] for number in sorted(skipped) if number] + more

    def _split_blocks(
        self, blocks: Iterable[Block], find_delimiter: Callable[[list[str]], str]
    ) -> Iterator[Rows]:
        content = filter(None, map(self._remove_comments, self._join_multiline_cells(blocks)))
        parts, first_parts = _peek_items(content, lambda lines: len(lines[0]))
        lines = (line for _, data in first_parts for line in data.split(b"\n", SAMPLE_ROWS))
        sample = [line.decode() for line in islice(lines, SAMPLE_ROWS)]
        self.delimiter = delimiter = find_delimiter(sample)
        # R quotes all text, and writes a missing value as a bare NA.
        bare_words = re.split(r"[\s,;]+", re.sub(r'"[^"]*"', "", " ".join(sample)))
        is_quoted = any('"' in line for line in sample) and not any(map(is_text, bare_words))
        for numbers, data in parts:
            if is_quoted and b"NA" in data:
                data = re.sub(f"(?<![^\n{delimiter}])NA(?![^\n{delimiter}])".encode(), b'""', data)
            yield split_rows(numbers, data, delimiter)

    def _join_multiline_cells(self, blocks: Iterable[Block]) -> Iterator[Block]:
        """Replace each line feed inside a quoted cell by a space."""
        pending: list[bytes] = []  # from a quote that the previous block left open
        for numbers, data in blocks:
            if self._rewrite:
                data = re.sub(self._rewrite[0].encode(), self._rewrite[1].encode(), data)
            if not pending and b'"' not in data:
                yield Block(numbers, data)
                continue
            lines, first_line = pending + data.split(b"\n"), int(numbers[0]) - len(pending)
            is_start, opening = np.ones(len(lines), np.bool_), None
            for index in (index for index, line in enumerate(lines) if line.count(b'"') % 2):
                if opening is not None and self._is_one_row(
                    lines[opening : index + 1], first_line + opening
                ):
                    lines[opening] = b" ".join(lines[opening : index + 1])
                    is_start[opening + 1 : index + 1], opening = False, None
                else:
                    opening = index
            stop = (
                len(lines) if opening is None or len(lines) - opening > MAX_CELL_LINES else opening
            )
            starts, pending = np.flatnonzero(is_start[:stop]), lines[stop:]
            if len(starts):
                yield Block(starts + first_line, b"\n".join([lines[i] for i in starts.tolist()]))
            pending_line = first_line + stop
        if pending:
            yield Block(np.arange(len(pending)) + pending_line, b"\n".join(pending))

    def _is_one_row(self, lines: list[bytes], number: int) -> bool:
        """Tell whether the first line opens a cell that the last one closes."""
        first, *others = (line.decode() for line in lines)
        mark = next((mark for mark in "\t,;" if re.search(f'{mark}"([^"]|"")*$', first)), None)
        mark = mark or next((mark for mark in "\t,;" if mark in others[-1]), " ")
        opens = re.search(f'(^|{mark})"([^"]|"")*$', first)
        if not opens or re.match(_COMMENT, first) or len(others) > MAX_CELL_LINES:
            return False
        if not re.match(f'([^"]|"")*"($|{mark})', others[-1]):
            return False
        mark_count = re.sub('"[^"]*"', "", " ".join([first, *others])).count(mark)
        if 2 * sum(
            0 < mark_count == first.count(mark) == line.count(mark) for line in others
        ) > len(others):
            raise self.make_error(
                number,
                f"a quote in {quote_excerpt(first)} closes only on line {number + len(others)}, "
                "and the lines between look like rows. Remove the quotes, or the line breaks.",
            )
        return True

    def _remove_comments(self, lines: Block) -> Block | None:
        """Remove comments and empty rows. Return None if no line is left."""
        numbers, data = lines
        codes = np.frombuffer(b"\n%b\n" % data, np.uint8)
        if _IS_ALPHANUMERIC[codes[np.flatnonzero(codes[:-1] == ord("\n")) + 1]].all():
            return lines
        text = split_bytes(data)
        is_error = match_pattern(text, f"^{_PADDING}({_ERROR_CELL})")
        is_comment = match_pattern(text, f"^{_PADDING}({_COMMENT})") & ~is_error
        is_row = ~is_comment & ~match_pattern(text, f"^{_PADDING}$")
        comments, content = np.flatnonzero(is_comment), np.flatnonzero(is_row)
        self._comment_count += len(comments)
        listed = comments[: max(0, MAX_LISTED_COMMENTS - len(self.comments))]
        # The last comment above the rows may be their header, however long the preamble is.
        listed = np.union1d(listed, comments[comments < content.min(initial=len(text))][-1:])
        # Leading tabs stay: they are the empty cells before a header that starts with a mark.
        self.comments += [
            Line(int(numbers[i]), text[i].as_py().rstrip().lstrip(" "), []) for i in listed
        ]
        if len(content) < len(text):
            data = "\n".join(take_elements(text, content).to_pylist()).encode()
        return Block(numbers[content], data) if len(content) else None


def _peek_items[Item](
    items: Iterator[Item], count_rows: Callable[[Item], int]
) -> tuple[Iterator[Item], list[Item]]:
    """Return an iterator over all items, and the first few, which hold SAMPLE_ROWS rows."""
    first_items: list[Item] = []
    for item in items:
        first_items.append(item)
        if sum(map(count_rows, first_items)) >= SAMPLE_ROWS:
            break
    return chain(first_items, items), first_items


def quote_excerpt(text: str) -> str:
    """Quote the start of a text for a message."""
    return repr(text if len(text) <= 60 else text[:57] + "...")
