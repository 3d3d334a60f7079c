"""Safe file writes: atomic replacement, and TSV that a spreadsheet does not execute."""

import csv
import os
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TextIO

_FORMULA_PREFIXES = ("=", "+", "-", "@", "\t", "\r")


def write_atomically(path: Path, content: bytes | memoryview) -> None:
    """Write content to a hidden draft, flush it to disk, and rename it to path."""
    draft = path.with_name(f".{path.name}.draft")  # Parquet readers skip names with a leading dot
    try:
        with draft.open("wb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    sync_directory(path.parent)


def sync_directory(directory: Path) -> None:
    """Flush a directory's entries to disk, so that a rename in it survives a power loss."""
    if os.name == "posix":
        descriptor = os.open(directory, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def write_tsv(file: TextIO, rows: Iterable[Sequence[Any]]) -> None:
    """Write rows as TSV. Text that a spreadsheet would run as a formula gets an apostrophe."""
    writer = csv.writer(file, delimiter="\t", lineterminator="\n")
    writer.writerows(map(_escape_formula, row) for row in rows)


def _escape_formula(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_PREFIXES) else cell
