"""Restoring the invariants of a store after an interrupted run, or after damage to its files."""

import logging
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from sweep.errors import InputError
from sweep.files import sync_directory, write_atomically
from sweep.inputs import Network
from sweep.store.parquet import compute_checksum, encode_table, read_table
from sweep.store.reader import Store
from sweep.store.schema import LABELS_SCHEMA, build_network_tables
from sweep.store.tables import PartitionedTable, is_intact

logger = logging.getLogger(__name__)


def complete_commit(store: Store) -> None:
    """Install the staged tables and manifest if the commit file exists, and else discard them."""
    for table in store.tables:
        table.recover()
    if store.commit_file.exists():
        store.commit_file.replace(store.manifest_file)
        sync_directory(store.directory)


def quarantine_corrupt_files(store: Store) -> set[PartitionedTable]:
    """Move corrupt and duplicated files to damaged/, and return the tables that lost rows."""
    if store.manifest_file.exists() and not store.find_manifest():
        _quarantine_file(store, store.manifest_file, "is damaged")
    damaged_tables = set()
    for table in filter(PartitionedTable.exists, store.tables):
        parts = table.list_parts()
        checksums = {part.stem[-8:] for part in parts}
        for path in set(table.directory.glob("[!._]*")).difference(parts):
            if path.is_file() and compute_checksum(path.read_bytes()) in checksums:
                _quarantine_file(store, path, "is a copy of another part")
            else:
                logger.warning(f"{path} is ignored, but other Parquet readers may fail on it.")
        for part in parts:
            if not is_intact(part):
                _quarantine_file(store, part, "is damaged")
                damaged_tables.add(table)
    return damaged_tables


def _quarantine_file(store: Store, path: Path, reason: str) -> None:
    store.quarantine_directory.mkdir(exist_ok=True)
    path.replace(store.quarantine_directory / f"{path.parent.name}-{time.time_ns()}-{path.name}")
    logger.warning(f"{path} {reason}, and was moved to {store.quarantine_directory}.")


def restore_network(store: Store, network: Network) -> None:
    """Write the nodes and the edges, unless their files are intact."""
    tables = build_network_tables(network.names, network.graph)
    for path, table in zip((store.nodes_file, store.edges_file), tables, strict=True):
        if path.exists():
            with suppress(InputError):
                if read_table(path).equals(table):
                    continue
            logger.warning(f"{path} is damaged, and is written again.")
        write_atomically(path, encode_table(table))


def reconcile_trials(store: Store) -> tuple[set[str], set[str], set[str]]:
    """Remove duplicated rows and labels that have no row, and give all trials one schema.

    Returns:
        Three disjoint sets of trial ids: the complete trials; those without labels, which failed
        or lost them; and those without scores, whose labels were missing during a rescoring.
    """
    for table, columns in (store.trials, ["trial_id"]), (store.search, ["search_id", "number"]):
        if table.count_rows() > len(table.read(columns)):
            logger.warning(f"{table.directory} has duplicated rows. One of each is kept.")
        elif table.has_mixed_schemas():
            logger.warning(f"{table.directory} has parts with different schemas. They are merged.")
        else:
            continue
        table.replace([merged := table.read()], merged.schema)
    rows = store.trials.read(["trial_id", "status", "n_modules"])
    succeeded = rows["trial_id"].filter(pc.equal(rows["status"], "ok"))
    _roll_back_partial_commit(store.labels, succeeded)
    has_labels = pc.is_in(succeeded, store.labels.read(["trial_id"])["trial_id"])
    labeled = succeeded.filter(has_labels)
    labeled_ids = set(labeled.to_pylist())
    if lost_count := len(succeeded) - len(labeled_ids):
        logger.warning(
            f"{store.labels.directory} lacks the labels of {lost_count:,} trials. Their rows are "
            "kept, and a study that includes them recomputes them."
        )
    if store.labels.count_rows() > len(labeled_ids):
        store.labels.replace(_select_labels(store.labels, set(labeled_ids)), LABELS_SCHEMA)
    has_no_scores = pc.is_null(rows["n_modules"])
    unscored_ids = labeled_ids.intersection(rows["trial_id"].filter(has_no_scores).to_pylist())
    unlabeled = rows["trial_id"].filter(pc.invert(pc.is_in(rows["trial_id"], labeled)))
    labeled_ids -= unscored_ids
    return labeled_ids, set(unlabeled.to_pylist()), unscored_ids


def _roll_back_partial_commit(labels: PartitionedTable, succeeded: pa.ChunkedArray) -> None:
    """Delete the newest labels if none has a row. A rewrite would need space for all others."""
    *earlier, newest = labels.list_parts()
    if earlier and not pc.any(pc.is_in(succeeded, read_table(newest, ["trial_id"])[0])).as_py():
        newest.unlink()


def _select_labels(labels: PartitionedTable, remaining: set[str]) -> Iterator[pa.Table]:
    """Yield one row for each id in remaining, a part at a time."""
    for part in map(read_table, labels.list_parts()):
        trial_ids = part["trial_id"].to_pylist()
        yield part.filter(pa.array([trial_id in remaining for trial_id in trial_ids], pa.bool_()))
        remaining.difference_update(trial_ids)
