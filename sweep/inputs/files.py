"""A file, compressed or not, as bytes or as blocks of whole lines, within the input limits."""

import hashlib
import io
import lzma
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from compression import zstd
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
import webencodings
from isal import isal_zlib
from xopen import xopen

from algorithms.arrays import Ints
from sweep.errors import InputError
from sweep.inputs.network import format_examples

MAX_BYTES = 32 * 2**30
MAX_WHOLE_BYTES = 2**30
"""For the formats that are held in memory at once."""
MAX_LINES = 50_000_000
MAX_LINE_LENGTH = 2**24
BLOCK_BYTES = 2**23

_COMPRESSION_SUFFIXES = ".gz", ".xz", ".bz2", ".zst", ".zip"
_READ_ERRORS: tuple[Any, ...] = (
    OSError,
    EOFError,
    NotImplementedError,
    zlib.error,
    isal_zlib.error,
    lzma.LZMAError,
    zstd.ZstdError,
    zipfile.BadZipFile,
)


class Block(NamedTuple):
    """Whole lines in UTF-8, joined by line feeds, and their numbers."""

    numbers: Ints
    data: bytes


def compute_checksum(path: Path) -> str:
    """Return the SHA-256 of a file as it is stored."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def get_format_suffix(path: Path) -> str:
    """Return the suffix under any compression's, in lower case."""
    is_compressed = path.suffix.lower() in _COMPRESSION_SUFFIXES
    return (Path(path.stem) if is_compressed else path).suffix.lower()


def read_blocks(path: Path) -> Iterator[Block]:
    """Yield a file's text. A file on course to pass a limit is measured first, which is quick."""
    is_measured = False
    for block, projected_load in _iterate_blocks(path):
        if projected_load > 1 and not is_measured:
            is_measured = all(_iterate_blocks(path))
        yield block


def read_all_bytes(path: Path) -> bytes:
    """Return a file's decompressed bytes."""
    with _open_decompressed(path) as (_, stream):
        check_whole_size(path, len(data := stream.read(MAX_WHOLE_BYTES + 1)))
    return data


def read_text(path: Path) -> str:
    """Return a file's text, with line feeds as its line ends."""
    with _explain_decoding_error(path):
        text, _ = webencodings.decode(read_all_bytes(path), "utf-8", "strict")
    return io.StringIO(text, newline=None).read()


def _iterate_blocks(path: Path) -> Iterator[tuple[Block, float]]:
    """Yield each block, and the share of the limits that the whole file would use at this rate."""
    stored_size, size, line_count, partial_line = get_stored_size(path), 0, 0, ""
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    with _open_decompressed(path) as (file, stream), _explain_decoding_error(path):
        chunks = iter(partial(stream.read, BLOCK_BYTES), b"")
        for text in map(newlines.decode, webencodings.iter_decode(chunks, "utf-8", "strict")[0]):
            lines, line_end, partial_line = (partial_line + text).rpartition("\n")
            if line_end:
                block = make_block(lines, path, line_count + 1)
                line_count, size = line_count + len(block.numbers), size + len(lines)
                yield block, check_limits(path, size, line_count) * stored_size / file.tell()
            if len(partial_line) > MAX_LINE_LENGTH:
                raise InputError(
                    f"{path.name}, line {line_count + 1} is longer than the limit of "
                    f"{MAX_LINE_LENGTH:,} characters. Put each row on a line of its own."
                )
        yield make_block(partial_line, path, line_count + 1), 0


def make_block(lines: str, path: Path, first_line: int) -> Block:
    """Normalise text, in which invisible marks and decomposed accents would split a name in two."""
    if "\0" in lines:
        raise InputError(f"{path.name} is binary, or text in UTF-16 without a byte-order mark.")
    lines = unicodedata.normalize("NFC", lines.replace("\ufeff", "").replace("\u200b", ""))
    data = lines.encode()
    line_count = np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")) + 1
    return Block(np.arange(line_count) + first_line, data)


@contextmanager
def _explain_decoding_error(path: Path) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError as error:
        context = error.object[max(error.start - 20, 0) : error.end].splitlines()[-1]
        raise InputError(
            f"{path.name} is not {error.encoding.upper()} text at {context!r}. Save it as UTF-8."
        ) from None


@contextmanager
def _open_decompressed(path: Path) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """Yield a file as it is stored, and decompressed."""
    get_stored_size(path)
    is_zip = path.suffix.lower() == ".zip"
    try:
        with (
            path.open("rb") as file,
            _open_zip_member(path, file) if is_zip else xopen(file, "rb", threads=0) as stream,
        ):
            yield file, stream
    except _READ_ERRORS as error:
        raise InputError(
            f"{path.name} cannot be unpacked or read ({error}). Download it again, or correct its "
            "suffix."
        ) from None


def _open_zip_member(path: Path, file: IO[bytes]) -> IO[bytes]:
    """Open the only file. macOS adds hidden ones, and IntAct one of pairs that do not interact."""
    archive = zipfile.ZipFile(file)
    files = (m for m in archive.infolist() if not m.is_dir() and "/." not in f"/{m.filename}")
    members = {member.filename: member for member in files}
    for name in list(members):
        members.pop(f"{name.removesuffix('.txt')}_negative.txt", None)
    if len(members) != 1:
        names = format_examples(list(members)) or "no file"
        raise InputError(f"{path.name} holds {names}. Unpack it and give the one file to read.")
    (member,) = members.values()
    if member.flag_bits & 1:
        raise InputError(f"{path.name} is encrypted. Unpack it first.")
    check_limits(path, member.file_size, 0)
    return archive.open(member)


def make_parse_error(path: Path, kind: str, cause: object) -> InputError:
    """Return the error for a file that a library's parser refuses."""
    return InputError(
        f"{path.name} cannot be read as {kind} ({str(cause).rstrip('.')}). "
        "Check that the file is whole, or set format to what it is."
    )


def get_stored_size(path: Path) -> int:
    """Return a file's size. Refuse anything that is no file, or past the limit."""
    try:
        size = path.stat().st_size
    except OSError as error:
        raise InputError(f"{path}: {str(error.strerror).lower()}. Check the path.") from None
    if not path.is_file():
        kind = "a directory" if path.is_dir() else "a pipe or a device"
        raise InputError(f"{path} is {kind}. Give the path of a file.")
    check_limits(path, size, 0)
    return size


def check_whole_size(path: Path, size: int) -> None:
    """Refuse a file that is too large to be held in memory at once."""
    if size > MAX_WHOLE_BYTES:
        raise InputError(
            f"{path.name} holds more than the limit of {MAX_WHOLE_BYTES / 2**30:g} GiB for its "
            "format. Save it as an edge list."
        )


def check_limits(path: Path, size: int, line_count: int) -> float:
    """Return the share of the limits in use, and refuse more than all."""
    load = max(size / MAX_BYTES, line_count / MAX_LINES)
    if load > 1:
        limit = f"{MAX_LINES:,} lines" if line_count > MAX_LINES else f"{MAX_BYTES / 2**30:g} GiB"
        raise InputError(
            f"{path.name} holds more than the limit of {limit}. "
            "Filter it first, for instance to one species or to confident edges."
        )
    return load
