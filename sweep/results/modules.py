"""A trial's partition as tables: by protein, by module, and around one protein.

Each function raises InputError if the trial has no labels.
"""

import difflib
from typing import NamedTuple

import numpy as np
import pandas as pd

from algorithms.metrics.structure import compute_module_sizes, sum_module_edges
from sweep.errors import InputError
from sweep.frames import index_by_protein
from sweep.results.annotation import annotate_modules, build_enrichment_table
from sweep.results.robustness import compute_stability, find_replicate_ids
from sweep.results.selection import select_top_trials
from sweep.results.snapshot import Snapshot

MAX_COMPARED_TRIALS = 100
"""The best trials that a protein's partners are counted over, if its trial has no replicates."""


class ProteinMembership(NamedTuple):
    """A protein's module, and the proteins that share a module with it in other trials.

    Attributes:
        module: Its module, or -1.
        confidence: The mean share of its module's other members that stay with it.
        partners: For each other protein, its `module`, `same_module`, and the share of the other
            trials in which both are `together`.
    """

    module: int
    confidence: float
    partners: pd.DataFrame


def build_member_table(snapshot: Snapshot, trial_id: str) -> pd.DataFrame:
    """Return a row for each protein, with confidence and stability if the trial has replicates."""
    table = index_by_protein(snapshot.names, snapshot.read_labels(trial_id)).to_frame()
    if find_replicate_ids(snapshot, trial_id):
        stability = compute_stability(snapshot, trial_id)
        table["confidence"] = stability.proteins
        table["stability"] = table["module"].map(stability.modules)
    return table.reset_index()


def build_module_table(snapshot: Snapshot, trial_id: str, max_fdr: float = 0.05) -> pd.DataFrame:
    """Return a row for each module, with its stability and annotations if the study has them.

    Density is the share of its pairs that are edges. Conductance is its boundary weight over the
    smaller of the two sides' degrees. GO terms above max_fdr are left out.
    """
    labels = snapshot.read_labels(trial_id)
    sizes, sums = compute_module_sizes(labels), sum_module_edges(snapshot.graph, labels)
    inner_weight, degree = sums.inner_weight[: len(sizes)], sums.weight[: len(sizes)]
    smaller_degree = np.minimum(degree, sums.weight.sum() - degree)
    columns = {
        "size": sizes,
        "density": sums.inner_edges[: len(sizes)] / np.maximum(sizes * (sizes - 1), 1),
        "conductance": (degree - inner_weight) / np.where(smaller_degree > 0, smaller_degree, 1),
    }
    table = pd.DataFrame(columns).rename_axis("module")
    if find_replicate_ids(snapshot, trial_id):
        table["stability"] = compute_stability(snapshot, trial_id).modules
    if references := snapshot.manifest["references"]:
        tests = build_enrichment_table(snapshot, trial_id, max_fdr=1)
        table = table.join(annotate_modules(tests, references, max_fdr))
    members = index_by_protein(snapshot.names, labels).reset_index().groupby("module")["protein"]
    return table.join(members.agg(list).rename("proteins"))


def locate_protein(snapshot: Snapshot, protein: str, trial_id: str) -> ProteinMembership:
    """Find a protein's module and partners. Raises InputError for an unknown protein."""
    names = snapshot.names
    if protein not in names:
        nearest = difflib.get_close_matches(protein.upper(), names, n=3)
        raise InputError(f"no protein {protein!r}. The nearest names: {nearest or names[:3]}.")
    node, labels = names.index(protein), snapshot.read_labels(trial_id)
    other_ids = find_replicate_ids(snapshot, trial_id) or list(
        select_top_trials(snapshot, MAX_COMPARED_TRIALS)["trial_id"]
    )
    together, trial_count = np.zeros(len(names)), 0
    for _, other in snapshot.store.iterate_labels(other_ids):
        together += (other == other[node]) & (other >= 0)
        trial_count += 1
    same_module = (labels == labels[node]) & (labels >= 0)
    partners = index_by_protein(names, labels).to_frame()
    partners = partners.assign(same_module=same_module, together=together / max(trial_count, 1))
    partners = partners[same_module | (together > 0)].drop(protein, errors="ignore")
    partners = partners.sort_values("together", ascending=False, kind="stable")
    confidence = partners.loc[partners["same_module"], "together"].mean()
    return ProteinMembership(int(labels[node]), float(confidence), partners)
