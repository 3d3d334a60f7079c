"""The reference groups that modules are enriched for."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from algorithms.arrays import Ints
from algorithms.groups import Groups, build_groups, convert_labels_to_groups
from algorithms.metrics.enrichment import compute_enrichment
from algorithms.metrics.overlap import index_groups
from sweep.errors import InputError
from sweep.results.snapshot import Snapshot

MAX_TERMS_PER_MODULE = 3
_GO_ASPECT_SUFFIXES = ("_bp", "_cc", "_mf")


def build_enrichment_table(snapshot: Snapshot, trial_id: str, max_fdr: float) -> pd.DataFrame:
    """Test each module of a trial against each group of each of the study's references.

    The background is the proteins that have an edge, since no other can be in a module.

    Returns:
        A row for each pair whose FDR, within its reference, is at most max_fdr; by module and p.

    Raises:
        InputError: The study has no reference, or the trial has no labels.
    """
    if not snapshot.manifest["references"]:
        raise InputError(
            f"the study in {snapshot.path} has no reference. Add one and run it again."
        )
    modules, groups = convert_labels_to_groups(snapshot.read_labels(trial_id)), snapshot.references
    background = np.flatnonzero(np.diff(snapshot.graph.indptr))
    table = pd.concat(
        _test_reference(modules, groups.filter(pc.equal(groups["reference"], name)), background)
        for name in snapshot.manifest["references"]
    )
    table = table[table["fdr"] <= max_fdr]
    return table.sort_values(["module", "p"], kind="stable", ignore_index=True)


def _test_reference(modules: Groups, reference: pa.Table, background: Ints) -> pd.DataFrame:
    groups = build_groups(reference["nodes"].to_pylist(), modules.shape[1])[:, background]
    tests = pd.DataFrame(compute_enrichment(modules[:, background], index_groups(groups))._asdict())
    titles = reference.drop_columns("nodes").take(tests.pop("group").to_numpy()).to_pandas()
    return pd.concat([tests.pop("module"), titles, tests], axis=1)


def annotate_modules(
    tests: pd.DataFrame, references: Iterable[str], max_fdr: float
) -> pd.DataFrame:
    """Name each module's most enriched GO terms, and its most similar group of other references.

    Args:
        tests: The result of `build_enrichment_table` at an FDR of 1.
        references: The names of the references.
        max_fdr: GO terms above it are left out.
    """
    tests = tests.assign(name=tests["title"].where(tests["title"] != "", tests["group"]))
    columns = {}
    for reference in references:
        rows = tests[tests["reference"] == reference]
        if reference.endswith(_GO_ASPECT_SUFFIXES):
            rows = rows[rows["fdr"] <= max_fdr].groupby("module").head(MAX_TERMS_PER_MODULE)
            columns[f"{reference}_terms"] = rows.groupby("module")["name"].agg("; ".join)
        else:
            union = rows["module_size"] + rows["group_size"] - rows["overlap"]
            rows = rows.assign(jaccard=rows["overlap"] / union)
            rows = rows.sort_values("jaccard", kind="stable").drop_duplicates("module", keep="last")
            best = rows.set_index("module")
            columns[f"{reference}_best"] = best["name"]
            columns[f"{reference}_jaccard"] = best["jaccard"]
    return pd.DataFrame(columns)
