"""Scoring stored trials again from their labels, without clustering."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from algorithms.arrays import Graph
from algorithms.metrics.agreement import compute_agreement
from sweep.scores import Scorer
from sweep.store.parquet import read_table
from sweep.store.reader import Store
from sweep.trial import parse_step_versions
from sweep.variant import GRAPH_CACHE_SIZE, GraphVariant


def rescore_trials(
    store: Store, graph: Graph, scorer: Scorer, schema: pa.Schema
) -> Iterator[pa.Table]:
    """Yield all rows of the trials table with scorer's scores, for one part of labels at a time.

    The scores are null where they cannot be computed: for a trial without labels, and for one
    whose graph was built by another version of its perturbation.
    """
    trials = store.trials.read()
    trials = trials.drop_columns([name for name in scorer.columns if name in trials.column_names])
    row_indices = {key: index for index, key in enumerate(trials["trial_id"].to_pylist())}
    build_graph = lru_cache(GRAPH_CACHE_SIZE)(
        lambda variant, seed: variant.build_graph(graph, seed)[0]
    )
    for part in map(read_table, store.labels.list_parts()):
        indices = [row_indices.pop(trial_id) for trial_id in part["trial_id"].to_pylist()]
        selected = trials.take(np.array(indices, np.int64))
        twins = dict(store.iterate_labels(pc.drop_null(selected["twin_id"]).to_pylist()))
        rows = selected.to_pylist()
        for row, stored_labels in zip(rows, part["labels"], strict=True):
            variant, labels = GraphVariant.from_row(row), np.array(stored_labels.values)
            versions = parse_step_versions(row.get("step_versions"))
            is_rebuildable = all(versions[step] == v for step, v in variant.step_versions.items())
            if is_rebuildable and len(labels) == graph.shape[0]:
                row |= scorer.score_labels(build_graph(variant, row["seed"]), labels)
            if row["twin_id"] in twins:
                row |= compute_agreement(twins[row["twin_id"]], labels)
        yield pa.Table.from_pylist(rows, schema)
    yield trials.take(np.array(list(row_indices.values()), np.int64))
