"""Small studies and methods for testing the framework."""

import os
from itertools import combinations
from pathlib import Path

import numpy as np
import pyarrow.dataset

import sweep

CONFIGS_DIRECTORY = Path(__file__).parents[2] / "configs"
BARBELL_LINES = [f"{c}{i}\t{c}{j}" for c in "ab" for i, j in combinations("1234", 2)] + ["a1\tb1"]
SMALL_NETWORK = {"synthetic": {"nodes": 300, "modules": 6}}


def make_study(*methods, network=SMALL_NETWORK, **tables):
    if isinstance(network, Path):
        network = {"path": network}
    return sweep.Study.parse({"network": network, "methods": methods, **tables})


def run_study(*methods, out="out", backend="local", workers=None, **tables):
    return sweep.run(
        make_study(*methods, **tables), out, backend=backend, workers=workers, progress=False
    )


def get_yeast_settings(data):
    return {"path": data / "networks" / "yeast_dip.txt", "components": "largest"}


def get_run_counts(results):
    last_run = results.manifest["last_run"]
    return last_run["computed"], last_run["already_stored"], last_run["failed"]


def get_decomposition_count(results):
    return results.manifest["last_run"]["decompositions"]


def read_files(directory):
    return {path: path.read_bytes() for path in Path(directory).rglob("*") if path.is_file()}


def write_reference(text):
    """Write known.txt, and return the [references] table that names it."""
    Path("known.txt").write_text(text)
    return {"known": {"path": "known.txt"}}


def summarize_results(results):
    """Return a comparable value that depends on every table of a store."""
    trials = results.current.drop(columns="seconds").dropna(axis=1, how="all")
    return (
        results.best()["trial_id"],
        trials.sort_index(axis=1).to_json(),
        results.search.to_json(),
        results.consensus["proteins"].to_json(),
        results.enrichment(fdr=1).to_json(),
        results.modules().to_json(),
    )


def read_plain_table(directory):
    """Read a table's directory with pyarrow alone, as another program would."""
    return pyarrow.dataset.dataset(directory).to_table()


def read_all_labels(results):
    rows = read_plain_table(results.path / "labels").to_pylist()
    labels = {row["trial_id"]: row["labels"] for row in rows}
    assert len(labels) == len(rows)
    return labels


class StripeParameters(sweep.Parameters):
    offset: int = 0
    stripes: int = 2


def prepare_stripes(graph, *, offset):
    """Return each node's index plus offset. Raises if offset equals $BROKEN_OFFSET."""
    if os.environ.get("BROKEN_OFFSET") == str(offset):
        raise OSError("no offsets today")
    return np.arange(graph.shape[0]) + offset


def cut_stripes(graph, positions, *, stripes):
    """Assign runs of 3 nodes to the modules in turn. Raises if stripes equals $BROKEN_STRIPES."""
    if os.environ.get("BROKEN_STRIPES") == str(stripes):
        raise OSError("no stripes today")
    assert not positions.flags.writeable
    assert not graph.data.flags.writeable
    return positions // 3 % stripes


STRIPES = sweep.Method("stripes", StripeParameters, prepare=prepare_stripes, cluster=cut_stripes)
