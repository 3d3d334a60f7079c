"""The one writer of a store.

Trials are appended as they finish, labels before rows. The manifest and the study's tables are
replaced together, in one commit. If the store holds a finished study, that happens only when the
new one finishes. Otherwise it also happens at the start, and readers follow the run as it goes.
"""

import errno
import itertools
import json
import logging
import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from filelock import FileLock, Timeout

from algorithms.arrays import Labels
from sweep.errors import InputError
from sweep.files import write_atomically
from sweep.inputs import Network
from sweep.inputs.references import Reference
from sweep.store import repair, schema
from sweep.store.parquet import read_table
from sweep.store.reader import Manifest, Store
from sweep.store.tables import MAX_PART_BYTES
from sweep.store.validation import validate_directory, validate_network
from sweep.trial import Outcome, Proposal, Trial

FLUSH_INTERVAL_SECONDS = 2.0
MAX_FLUSH_TIME_SHARE = 0.1
"""On a slow disk, flushes become rarer so that they take at most this share of the run."""

logger = logging.getLogger(__name__)


@contextmanager
def open_store(
    directory: Path, network: Network, manifest: Manifest, trials_schema: pa.Schema
) -> Iterator[StoreWriter]:
    """Lock, validate and repair a store, or create one. Exiting flushes the buffered trials.

    Args:
        directory: The store's directory.
        network: The network of the run.
        manifest: The manifest of the run.
        trials_schema: The columns of the trials table, if the store has none yet.

    Raises:
        InputError: The directory is not a store for network, is locked, or cannot be written.
    """
    store = Store(directory)
    with ExitStack() as stack:
        with _explain_write_errors(directory):
            validate_directory(store)
            directory.mkdir(parents=True, exist_ok=True)
            try:
                stack.enter_context(FileLock(store.lock_file, timeout=0))
            except Timeout:
                raise InputError(
                    f"another run is writing to {directory}. Wait for it, or choose another --out."
                ) from None
            validate_network(store, network)
            writer = StoreWriter(store, network, manifest, trials_schema)
        stack.callback(writer.flush)
        yield writer


class StoreWriter:
    """Adds the trials of one study to a locked store. Get one from `open_store`.

    Attributes:
        store: For reading what has been flushed.
        trials_schema: The columns of the trials table.
        stored_ids: The trials that earlier runs completed.
        study_ids: The trials of this study so far, stored or not, as an ordered set.
    """

    def __init__(
        self, store: Store, network: Network, manifest: Manifest, trials_schema: pa.Schema
    ) -> None:
        self.store, self._manifest, self._node_count = store, manifest, len(network.names)
        self._keeps_finished_study = _prepare_store(store, network, manifest, trials_schema)
        self.stored_ids, unlabeled_ids, self._unscored_ids = repair.reconcile_trials(store)
        self._replaceable_ids = unlabeled_ids | self._unscored_ids
        self.trials_schema = store.trials.read_schema()
        self.study_ids: dict[str, None] = {}
        self._references = store.references.read()
        self._searches: dict[str, list[Proposal]] = {}
        for row in store.search.read().sort_by("number").to_pylist():
            self._searches.setdefault(row["search_id"], []).append(Proposal(**row))
        self._is_search_table_stale = False
        self._buffer = _Buffer()
        self._next_flush_time = time.monotonic() + FLUSH_INTERVAL_SECONDS

    def replace_trials(self, tables: Iterable[pa.Table], trials_schema: pa.Schema) -> None:
        """Replace all rows of the trials table. A finished study keeps the rows that it had."""
        with _explain_write_errors(self.store.directory):
            if self._keeps_finished_study:
                self._freeze_finished_study()
            self.store.trials.replace(tables, trials_schema)
        self.trials_schema = trials_schema

    def begin_study(self, references: Sequence[Reference]) -> None:
        """Start the manifest's study. References of earlier studies with other names are kept."""
        names = pa.array([reference.name for reference in references], pa.string())
        others = self._references.filter(pc.invert(pc.is_in(self._references["reference"], names)))
        self._references = pa.concat_tables(
            [others, *map(schema.build_reference_table, references)]
        )
        with _explain_write_errors(self.store.directory):
            if self._keeps_finished_study:
                self.store.unfinished_marker.touch()
            else:
                self._commit(self._manifest, None)

    def include_trial(self, trial_id: str) -> None:
        """Count a trial, stored or not, as part of the study."""
        self.study_ids[trial_id] = None
        self._buffer.study_ids.append(trial_id)

    def add_trials(self, finished: Iterable[tuple[Trial, Outcome]]) -> None:
        """Buffer finished trials, and flush if the buffer is full or the interval has passed."""
        buffer, seed = self._buffer, self._manifest["study"]["seed"]
        for trial, outcome in finished:
            if outcome.labels is not None:
                buffer.labels[trial.id] = outcome.labels
            buffer.rows.append(schema.build_trial_row(trial, outcome, seed))
        is_full = 4 * len(buffer.labels) * self._node_count >= MAX_PART_BYTES
        if is_full or time.monotonic() >= self._next_flush_time:
            self.flush()

    def add_proposal(self, proposal: Proposal) -> None:
        """Record a search's next proposal. A resumed search replays the recorded ones."""
        history = self._searches.setdefault(proposal.search_id, [])
        if history[proposal.number : proposal.number + 1] != [proposal]:
            # If it differs from the record, a retried trial or new scores changed the search.
            self._is_search_table_stale |= proposal.number < len(history)
            history[proposal.number :] = [proposal]
            self._buffer.proposals.append(proposal)

    def read_labels(self, trial_ids: Collection[str]) -> dict[str, Labels]:
        """Return the labels of those of trial_ids that succeeded, flushed or not."""
        buffered = {
            key: self._buffer.labels[key] for key in trial_ids if key in self._buffer.labels
        }
        return buffered | dict(self.store.iterate_labels(set(trial_ids) - buffered.keys()))

    def read_scores(self, columns: list[str]) -> dict[str, Mapping[str, Any]]:
        """Return some scores of each trial in `stored_ids`, by trial id."""
        table = self.store.trials.read(list(dict.fromkeys(["trial_id", *columns])))
        return {
            row["trial_id"]: row for row in table.to_pylist() if row["trial_id"] in self.stored_ids
        }

    def read_study_trials(self) -> pa.Table:
        """Flush, and return the rows of this study's trials."""
        self.flush()
        return schema.select_trials(
            self.store.trials.read(), pa.array(list(self.study_ids), pa.string())
        )

    def flush(self) -> None:
        """Write the buffered trials."""
        start_time = time.monotonic()
        # Swapped first: if this flush is interrupted, the next must not write the same rows.
        buffer, self._buffer = self._buffer, _Buffer()
        with _explain_write_errors(self.store.directory):
            if not self._keeps_finished_study:
                self._write_progress(buffer)
            # A trial that was recomputed for its scores has labels in the store already.
            if labels := {k: v for k, v in buffer.labels.items() if k not in self._unscored_ids}:
                self.store.labels.append(schema.build_labels_table(labels))
            if buffer.rows:
                self._write_rows(pa.Table.from_pylist(buffer.rows, self.trials_schema))
        duration = time.monotonic() - start_time
        self._next_flush_time = start_time + max(
            FLUSH_INTERVAL_SECONDS, duration / MAX_FLUSH_TIME_SHARE
        )

    def finish_study(self, entries: Manifest, consensus: pa.Table | None) -> None:
        """Make this study the store's finished one.

        Args:
            entries: Added to the manifest. `last_run` marks it as finished.
            consensus: The consensus table, if the study has one.
        """
        self.flush()
        with _explain_write_errors(self.store.directory):
            self.store.trials.compact()
            self.store.labels.compact()
            self._commit(self._manifest | entries, consensus)

    def _freeze_finished_study(self) -> None:
        """Replace the ids in `current` by their rows, unless it holds rows already."""
        current = self.store.current.read(prefer=self.store.read_manifest().get("parts", ()))
        if current.schema == schema.TRIAL_IDS_SCHEMA:
            rows = schema.select_trials(self.store.trials.read(), current["trial_id"])
            self.store.current.replace([rows], rows.schema)

    def _write_progress(self, buffer: _Buffer) -> None:
        if buffer.study_ids:
            self.store.current.append(pa.table([buffer.study_ids], schema=schema.TRIAL_IDS_SCHEMA))
        if self._is_search_table_stale:
            self.store.search.replace([self._build_search_table()], schema.PROPOSALS_SCHEMA)
            self._is_search_table_stale = False
        elif buffer.proposals:
            self.store.search.append(schema.build_proposals_table(buffer.proposals))

    def _write_rows(self, rows: pa.Table) -> None:
        if self._replaceable_ids.isdisjoint(rows["trial_id"].to_pylist()):
            self.store.trials.append(rows)
            return
        others = (
            part.filter(pc.invert(pc.is_in(part["trial_id"], rows["trial_id"])))
            for part in map(read_table, self.store.trials.list_parts())
        )
        self.replace_trials(itertools.chain(others, [rows]), self.trials_schema)

    def _build_search_table(self) -> pa.Table:
        return schema.build_proposals_table(itertools.chain(*self._searches.values()))

    def _commit(self, manifest: Manifest, consensus: pa.Table | None) -> None:
        store = self.store
        contents = {
            store.current: pa.table([list(self.study_ids)], schema=schema.TRIAL_IDS_SCHEMA),
            store.search: self._build_search_table(),
            store.references: self._references,
            store.consensus: consensus or schema.CONSENSUS_SCHEMA.empty_table(),
        }
        try:
            parts = []
            for table, content in contents.items():
                parts += table.stage([content], content.schema)
            if "last_run" in manifest:
                # Copying a store over an older copy leaves the parts of both studies.
                manifest = manifest | {"parts": parts}
            write_atomically(store.commit_file, _encode_manifest(manifest))
            store.unfinished_marker.unlink(missing_ok=True)
        finally:
            repair.complete_commit(store)


@dataclass
class _Buffer:
    study_ids: list[str] = field(default_factory=list)
    proposals: list[Proposal] = field(default_factory=list)
    labels: dict[str, Labels] = field(default_factory=dict)
    rows: list[dict[str, Any]] = field(default_factory=list)


def _prepare_store(
    store: Store, network: Network, manifest: Manifest, trials_schema: pa.Schema
) -> bool:
    """Repair a store and create what it lacks. Return whether it holds an intact finished study."""
    repair.complete_commit(store)
    damaged_tables = repair.quarantine_corrupt_files(store)
    is_finished = "last_run" in (store.find_manifest() or {})
    if not store.manifest_file.exists() and not store.has_parts():
        write_atomically(store.manifest_file, _encode_manifest(manifest))  # marks it as a store
    repair.restore_network(store, network)
    schemas = {
        store.trials: trials_schema,
        store.labels: schema.LABELS_SCHEMA,
        store.current: schema.TRIAL_IDS_SCHEMA,
        store.search: schema.PROPOSALS_SCHEMA,
        store.references: schema.REFERENCES_SCHEMA,
        store.consensus: schema.CONSENSUS_SCHEMA,
    }
    for table, table_schema in schemas.items():
        if not table.exists():
            if is_finished and table not in damaged_tables:
                logger.warning(f"{table.directory} is missing or empty, and is written again.")
            table.replace((), table_schema)
            damaged_tables.add(table)
    return is_finished and damaged_tables <= {store.labels}


def _encode_manifest(manifest: Manifest) -> bytes:
    return json.dumps(manifest, indent=2).encode()


@contextmanager
def _explain_write_errors(directory: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        advice = "Choose another --out."
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            advice = "The stored trials are intact. Free some space, and run again to resume."
        raise InputError(f"cannot write to {directory}: {error.strerror}. {advice}") from None
