"""Numba's disk cache, keyed on the source of the whole package.

Numba keys a kernel on its own file only, although the machine code includes helpers and constants
from other files. It also numbers a kernel's data files in one shared index, so two processes that
compile for different CPUs or signatures can claim the same file. Here every entry has its own
files, whose name includes the package digest, the CPU and the signature.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from hashlib import blake2b
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile


def _read_sources(directory: Traversable) -> Iterator[bytes]:
    for entry in sorted(directory.iterdir(), key=lambda entry: entry.name):
        if entry.name.endswith(".py") and entry.is_file():
            yield entry.name.encode() + entry.read_bytes()
        elif entry.name != "__pycache__" and entry.is_dir():
            yield from _read_sources(entry)


def _compute_digest(content: bytes) -> str:
    return blake2b(content, digest_size=8).hexdigest()


def _compute_package_digest() -> str:
    return _compute_digest(b"\0".join(_read_sources(files("algorithms"))))


_PACKAGE_DIGEST = _compute_package_digest()


class _EntryFiles:
    """The cache files of one kernel, with the interface of Numba's `IndexDataCacheFile`."""

    def __init__(self, directory: str, filename_base: str, source_stamp: bytes) -> None:
        self._directory, self._source_stamp = directory, source_stamp
        self._filename_base = f"{filename_base}.{_PACKAGE_DIGEST}"

    def load(self, key: Any) -> Any:
        return self._open_entry(key).load(key)

    def save(self, key: Any, data: Any) -> None:
        # After an upgrade under a running process, the code may mix both versions.
        if _compute_package_digest() == _PACKAGE_DIGEST:
            self._remove_obsolete_entries()
            self._open_entry(key).save(key, data)

    def _open_entry(self, key: Any) -> Any:
        name = f"{self._filename_base}.{_compute_digest(repr(key).encode())}"
        return IndexDataCacheFile(self._directory, name, self._source_stamp)

    def _remove_obsolete_entries(self) -> None:
        kernel_prefix = self._filename_base.rpartition("-")[0] + "-"  # a line number follows
        for entry in os.scandir(self._directory):
            if entry.name.startswith(kernel_prefix) and _PACKAGE_DIGEST not in entry.name:
                with suppress(OSError):  # another process or user may own or have removed it
                    os.unlink(entry)  # noqa: PTH108


class KernelCache(FunctionCache):  # type: ignore[misc]
    """The disk cache of one kernel, in the directory that Numba chooses."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        source_stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _EntryFiles(self.cache_path, self._impl.filename_base, source_stamp)
