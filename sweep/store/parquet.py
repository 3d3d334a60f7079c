"""Single Parquet files with checksums."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from sweep.errors import InputError

ROW_GROUP_BYTES = 4 * 2**20
"""A row group is the smallest unit that can be read."""


def encode_table(table: pa.Table) -> memoryview:
    """Return the content of a compressed Parquet file with page checksums."""
    row_group_size = max(1, len(table) * ROW_GROUP_BYTES // max(table.nbytes, 1))
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, row_group_size, compression="zstd", write_page_checksum=True)
    return memoryview(sink.getvalue())


def compute_checksum(content: bytes | memoryview) -> str:
    """Return the CRC-32 of content as 8 hexadecimal digits."""
    return f"{zlib.crc32(content):08x}"


def read_table(path: Path, columns: list[str] | None = None) -> pa.Table:
    """Read some columns of a Parquet file, by default all. Raises as `open_table` does."""
    with open_table(path) as file:
        return file.read(columns)


@contextmanager
def open_table(path: Path) -> Iterator[pq.ParquetFile]:
    """Open a Parquet file, whose pages are verified as they are read.

    Raises:
        InputError: The file is corrupt.
        OSError: The file cannot be read.
    """
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            yield file
    except FileNotFoundError as error:
        error.filename = path  # Arrow leaves it unset
        raise
    except (pa.ArrowException, OSError, UnicodeError) as error:
        if getattr(error, "errno", None) or isinstance(error, MemoryError):
            raise
        raise make_corruption_error(path) from None


def make_corruption_error(path: Path) -> InputError:
    """Return the error for a corrupt file of a store."""
    return InputError(f"{path} is damaged. Run its study again to recompute its content.")
