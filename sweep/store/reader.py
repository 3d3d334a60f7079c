"""The layout of a store, and reading it, also while a run writes to it."""

import json
import time
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from algorithms.arrays import Labels
from sweep.errors import InputError
from sweep.store.parquet import open_table, read_table
from sweep.store.schema import FORMAT_VERSION
from sweep.store.tables import PartitionedTable, verify_part

type Manifest = dict[str, Any]
"""The content of study.json."""

MAX_READ_RETRIES = 20
READ_RETRY_SECONDS = 0.05


class StoreContents(NamedTuple):
    """Everything but the labels, as of one moment."""

    manifest: Manifest
    tables: dict[str, pa.Table]
    """By the stem of the file or directory name."""
    has_unfinished_run: bool
    """Whether a run was started after the one that the manifest describes."""


class Store:
    """The files of the store in a directory."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.manifest_file = directory / "study.json"
        self.nodes_file = directory / "nodes.parquet"
        self.edges_file = directory / "edges.parquet"
        self.report_file = directory / "report.html"
        self.lock_file = directory / ".lock"
        self.unfinished_marker = directory / ".unfinished"
        self.commit_file = directory / ".study.json.new"
        """The next manifest. While it exists, it and the staged tables are the valid ones."""
        self.quarantine_directory = directory / "damaged"
        self.trials = self._define_table("trials", ["trial_id"])
        self.labels = self._define_table("labels", ["trial_id"])
        self.current = self._define_table("current", ["trial_id"])
        """The ids of the trials that belong to the manifest's study, or their frozen rows."""
        self.search = self._define_table("search", ["search_id", "number"])
        self.references = self._define_table("references")
        self.consensus = self._define_table("consensus")
        self.study_tables = self.current, self.search, self.references, self.consensus
        """The tables that are replaced together with the manifest."""
        self.tables = (self.trials, self.labels, *self.study_tables)

    def _define_table(self, name: str, key: list[str] | None = None) -> PartitionedTable:
        return PartitionedTable(self.directory / name, self.commit_file, key)

    def has_parts(self) -> bool:
        """Return whether the directory holds trials or labels, whatever its manifest."""
        return any(t.directory.is_dir() and t.exists() for t in (self.trials, self.labels))

    def find_manifest(self) -> Manifest | None:
        """Return the manifest, or None if study.json is missing, corrupt or another program's.

        Raises:
            InputError: The store has a newer format.
        """
        match _read_json(self.commit_file) or _read_json(self.manifest_file):
            case {"format_version": int(version)} if version > FORMAT_VERSION:
                raise InputError(
                    f"{self.directory} has store format {version}, and this version reads up to "
                    f"{FORMAT_VERSION}. Upgrade ppi-sweep."
                )
            case {"format_version": int(), "study": {}, "network": {"digest": str()}} as manifest:
                return dict(manifest)
        return None

    def read_manifest(self) -> Manifest:
        """Return the manifest, or raise InputError if there is no valid one."""
        if manifest := self.find_manifest():
            return manifest
        if self.has_parts():
            raise InputError(
                f"{self.manifest_file} is missing or damaged. Run the study again with this "
                "--out to restore it; the stored trials are kept."
            )
        raise InputError(
            f"{self.directory} is not a result store: it has no valid study.json. "
            "Name the directory that `sweep run` wrote."
        )

    def read_contents(self) -> StoreContents:
        """Read the manifest and the tables that belong to it.

        Raises:
            InputError: The directory is not a store, or a file is missing or corrupt.
        """
        for attempt in _iterate_read_attempts():
            with attempt:
                manifest = self.read_manifest()
                # Trials come before `current`, which the writer freezes before it changes them.
                tables = {"trials": self.trials.read()}
                for table in self.study_tables:
                    tables[table.directory.name] = table.read(prefer=manifest.get("parts", ()))
                tables |= {p.stem: read_table(p) for p in (self.nodes_file, self.edges_file)}
                if self.read_manifest() == manifest:
                    return StoreContents(manifest, tables, self.unfinished_marker.exists())
        raise InputError(f"{self.directory} changes faster than it can be read. Try again.")

    def iterate_labels(self, trial_ids: Collection[str]) -> Iterator[tuple[str, Labels]]:
        """Yield the id and labels of each of trial_ids that has labels, in any order.

        Raises:
            InputError: The labels table is missing, or a part that is needed is corrupt.
        """
        remaining = set(trial_ids)
        for attempt in _iterate_read_attempts():
            with attempt:
                for part in reversed(self.labels.list_parts()):  # the newest are the likeliest
                    if remaining:
                        yield from _take_labels(part, remaining)
                return


def _read_json(path: Path) -> Any:
    with suppress(FileNotFoundError, NotADirectoryError, ValueError):
        return json.loads(path.read_bytes())


def _iterate_read_attempts() -> Iterator[AbstractContextManager[None]]:
    """Yield a context for each attempt. A file is missing briefly while its table is replaced."""
    for _ in range(MAX_READ_RETRIES):
        yield suppress(FileNotFoundError)
        time.sleep(READ_RETRY_SECONDS)
    yield _explain_missing_file()


@contextmanager
def _explain_missing_file() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise InputError(
            f"{error.filename} is missing or empty. Run its study again to write it."
        ) from None


def _take_labels(part: Path, remaining: set[str]) -> Iterator[tuple[str, Labels]]:
    """Yield a part's trials that are in remaining, and remove them from it."""
    verify_once = cache(verify_part)
    with open_table(part) as file:
        for row_group in range(file.num_row_groups):
            trial_ids = file.read_row_group(row_group, ["trial_id"])[0].to_pylist()
            if not remaining.isdisjoint(trial_ids):
                verify_once(part)
                labels = file.read_row_group(row_group, ["labels"])[0]
                for row, trial_id in enumerate(trial_ids):
                    if trial_id in remaining:
                        remaining.remove(trial_id)
                        yield trial_id, np.array(labels[row].values)
