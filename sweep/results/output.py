"""Writing exports and reports without destroying an input, a store or an earlier output."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from sweep.errors import InputError
from sweep.files import write_atomically
from sweep.store.reader import Manifest, Store


def write_output(file: str | Path | TextIO, text: str) -> None:
    """Write text to an open file, or atomically to a path as UTF-8.

    Raises:
        InputError: The path cannot be written. An existing file is then unchanged.
    """
    if not isinstance(file, str | Path):
        file.write(text)
        return
    path = Path(file)
    try:
        if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
            path.write_text(text, "utf-8")  # a device or a pipe, or else this raises the cause
        else:
            write_atomically(path.resolve(), text.encode())
    except OSError as error:
        raise InputError(f"cannot write {file}: {error.strerror}. Choose another path.") from None


def validate_output_path(path: Path, manifest: Manifest, *, is_report: bool) -> None:
    """Raise InputError if path is an input of the manifest's study, or a file of any store."""
    if path.is_file() and _is_input(path, manifest):
        raise InputError(f"{path} is an input of the study. Choose another output path.")
    for target in {path.absolute(), path.resolve()}:
        for store in map(Store, list(target.parents)[:2]):
            if _is_reserved(target, store, is_report) and store.has_parts():
                raise InputError(
                    f"{path} belongs to the store {store.directory}. Choose another output path."
                )


def _is_reserved(path: Path, store: Store, is_report: bool) -> bool:
    if path == store.report_file:
        return not is_report
    directories = [table.directory for table in store.tables]
    files = store.manifest_file, store.nodes_file, store.edges_file, store.lock_file
    return path in (*files, store.commit_file, *directories) or path.parent in directories


def _is_input(path: Path, manifest: Manifest) -> bool:
    if any(other.exists() and other.samefile(path) for other in _iterate_input_paths(manifest)):
        return True
    # The checksums recognise an input that was moved, downloaded, or copied with its store.
    checksums = [
        entry["checksum"] for entry in (manifest["network"], *manifest["references"].values())
    ]
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() in checksums


def _iterate_input_paths(manifest: Manifest) -> Iterator[Path]:
    study = manifest["study"]
    yield from map(Path, manifest.get("source_files", ()))
    for table in study["network"], *study["references"].values():
        yield from (Path(table[key]) for key in ("path", "aliases", "ontology") if table.get(key))
