"""A table as a directory of Parquet parts, which is appended to or replaced atomically.

A replacement is staged in `.NAME.new` and installed by two renames: `NAME` to `.NAME.old`, then
`.NAME.new` to `NAME`. The staged table is the valid one after the first rename, or while the
store's commit file exists. Only files named as parts are ever read or deleted.
"""

import errno
import itertools
import re
import time
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from sweep.files import sync_directory, write_atomically
from sweep.store.parquet import compute_checksum, encode_table, make_corruption_error, read_table

MAX_PART_BYTES = 64 * 2**20
"""In memory."""
MAX_SMALL_PARTS = 8
SMALL_PART_BYTES = 2**20
"""On disk."""

_PART_NAME = re.compile(r"part-\d+-[0-9a-f]{8}\.parquet")
_DRAFT_NAME = re.compile(rf"\.{_PART_NAME.pattern}\.draft")


def is_intact(part: Path) -> bool:
    """Compare a part with the checksum in its name, which is far faster than decoding it."""
    return part.stem.endswith(compute_checksum(part.read_bytes()))


def verify_part(part: Path) -> None:
    """Raise InputError for a corrupt part. Page checksums do not cover headers or the footer."""
    if not is_intact(part):
        raise make_corruption_error(part)


class PartitionedTable:
    """One table of a store.

    Args:
        directory: The directory of the parts.
        commit_file: While this file exists, a staged table replaces the installed one.
        key: The columns that identify a row. Without a key, the table is always written as one
            part. Either way, a part that was copied or restored from a backup repeats no row.
    """

    def __init__(self, directory: Path, commit_file: Path, key: list[str] | None = None) -> None:
        self.directory, self._commit_file, self._key = directory, commit_file, key
        self._staged = directory.with_name(f".{directory.name}.new")
        self._replaced = directory.with_name(f".{directory.name}.old")

    def list_parts(self) -> list[Path]:
        """List the valid parts, oldest first. Raises FileNotFoundError if there is no directory."""
        directory = self._staged if self._is_staged_valid() else self.directory
        return sorted(path for path in directory.iterdir() if _PART_NAME.fullmatch(path.name))

    def exists(self) -> bool:
        """Return whether the table has a part."""
        return self.directory.exists() and bool(self.list_parts())

    def read_schema(self) -> pa.Schema:
        """Return the schema of the newest part."""
        return pq.read_schema(self.list_parts()[-1])

    def has_mixed_schemas(self) -> bool:
        """Return whether the parts differ in columns or metadata, as those of two stores may."""
        return not _are_identical(list(map(pq.read_schema, self.list_parts())))

    def read(self, columns: list[str] | None = None, *, prefer: Collection[str] = ()) -> pa.Table:
        """Read each row once.

        Args:
            columns: They must include the key. If given, the file checksums are not verified.
            prefer: Names of parts. If the table has any of them, its other parts are ignored.

        Raises:
            FileNotFoundError: The table is missing, or was replaced during the call.
            InputError: A part is corrupt.
        """
        if not (parts := self.list_parts()):
            raise FileNotFoundError(errno.ENOENT, "no parts", self.directory)
        parts = [part for part in parts if part.name in prefer] or parts
        parts = parts if self._key else parts[-1:]
        for part in parts if columns is None else ():
            verify_part(part)
        table = _concatenate_parts([read_table(part, columns) for part in parts])
        return _drop_duplicates(table, self._key) if self._key and len(parts) > 1 else table

    def count_rows(self) -> int:
        """Count the rows of all parts, duplicates included."""
        return sum(pq.read_metadata(part).num_rows for part in self.list_parts())

    def append(self, table: pa.Table) -> None:
        """Add a part, whose schema must be the table's."""
        _write_part(self.directory, table)

    def replace(self, tables: Iterable[pa.Table], schema: pa.Schema) -> None:
        """Replace all rows. Columns of schema that a table lacks are null."""
        try:
            self.stage(tables, schema)
            self._install_staged()
        finally:
            self.recover()  # on a full disk, this frees the staged parts

    def compact(self) -> None:
        """Merge the parts if most are small. The threshold grows with the table's size."""
        parts = self.list_parts()
        total_bytes = sum(part.stat().st_size for part in parts)
        if len(parts) > MAX_SMALL_PARTS + total_bytes // SMALL_PART_BYTES:
            self.replace(map(read_table, parts), self.read_schema())

    def stage(self, tables: Iterable[pa.Table], schema: pa.Schema) -> list[str]:
        """Write a replacement, which `recover` installs if the commit file exists by then.

        Returns:
            The names of its parts.
        """
        self.recover()
        self._staged.mkdir()
        buffered, buffered_bytes = [schema.empty_table()], 0
        for table in tables:
            if buffered_bytes >= MAX_PART_BYTES:
                _write_part(self._staged, pa.concat_tables(buffered))
                buffered, buffered_bytes = [], 0
            buffered.append(conform_table(table, schema))
            buffered_bytes += table.nbytes
        _write_part(self._staged, pa.concat_tables(buffered))
        return [part.name for part in self._staged.iterdir()]

    def recover(self) -> None:
        """Install a valid staged table, and delete all other staged, replaced and draft parts."""
        if self._is_staged_valid():
            self._install_staged()
        for directory in self._staged, self._replaced:
            if directory.exists():
                self._remove_directory(directory)
        for path in self.directory.glob(".*"):
            if _DRAFT_NAME.fullmatch(path.name):
                path.unlink()

    def _is_staged_valid(self) -> bool:
        is_half_installed = self._replaced.exists() and not self.directory.exists()
        return (is_half_installed or self._commit_file.exists()) and self._staged.exists()

    def _install_staged(self) -> None:
        if self.directory.exists():
            self.directory.rename(self._replaced)
        self._staged.rename(self.directory)
        sync_directory(self.directory.parent)

    def _remove_directory(self, directory: Path) -> None:
        """Delete a directory's parts, and move the user's files back to the table's directory."""
        for path in list(directory.iterdir()):
            if _PART_NAME.fullmatch(path.name) or _DRAFT_NAME.fullmatch(path.name):
                path.unlink()
            else:
                path.rename(self.directory / path.name)
        directory.rmdir()


def conform_table(table: pa.Table, schema: pa.Schema) -> pa.Table:
    """Return table with the columns of schema. Those that it lacks are null."""
    present = set(table.column_names)
    columns = [table[f.name] if f.name in present else pa.nulls(len(table), f.type) for f in schema]
    return pa.Table.from_arrays(columns, schema=schema)


def _write_part(directory: Path, table: pa.Table) -> None:
    # No name is used twice, so a reader never mixes the parts of two generations.
    content = encode_table(table)
    name = f"part-{time.time_ns()}-{compute_checksum(content)}.parquet"
    write_atomically(directory / name, content)


def _are_identical(schemas: Sequence[pa.Schema]) -> bool:
    return all(schema.equals(schemas[0], check_metadata=True) for schema in schemas)


def _concatenate_parts(tables: Sequence[pa.Table]) -> pa.Table:
    """Concatenate tables. If their schemas differ, keep all columns and drop the metadata."""
    if _are_identical([table.schema for table in tables]):
        return pa.concat_tables(tables)
    names = tables[-1].column_names
    for table in tables:
        for previous, name in itertools.pairwise(table.column_names):
            if name not in names:  # its position tells a parameter from a score
                names.insert(names.index(previous) + 1, name)
    merged = pa.concat_tables(tables, promote_options="default")
    return merged.select(names).replace_schema_metadata()


def _drop_duplicates(table: pa.Table, key: list[str]) -> pa.Table:
    """Keep the last row of each key."""
    indexed = table.select(key).append_column("_row", pa.array(np.arange(len(table))))
    last_rows = indexed.group_by(key, use_threads=False).aggregate([("_row", "max")])["_row_max"]
    return table if len(last_rows) == len(table) else table.take(last_rows.sort())
