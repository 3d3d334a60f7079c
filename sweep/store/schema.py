"""The columns of the store's tables, and how each table is built from the objects of a run."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from algorithms.arrays import Graph, Labels
from algorithms.consensus import Consensus
from algorithms.consensus.hierarchy import Hierarchy, build_hierarchy
from algorithms.graph import build_graph, list_edges
from algorithms.groups import build_groups
from sweep.errors import InputError
from sweep.inputs.references import Reference
from sweep.methods.method import Method
from sweep.scores import Scorer
from sweep.trial import Outcome, Proposal, Trial

FORMAT_VERSION = 1

_ARROW_TYPES = {bool: pa.bool_(), int: pa.int64(), float: pa.float64(), str: pa.string()}

# The trials table has these columns, with the parameters and then the scores between the groups.
_LEADING_COLUMNS = {"trial_id": pa.string(), "method": pa.string()}
_MIDDLE_COLUMNS = {
    "seed": pa.int64(),
    "perturbation": pa.string(),
    "fraction": pa.float64(),
    "achieved_fraction": pa.float64(),
    "replicate": pa.int64(),
    "null_graph": pa.int64(),
    "components": pa.string(),
    "twin_id": pa.string(),
    "status": pa.string(),
    "error": pa.string(),
    "seconds": pa.float64(),
}
_TRAILING_COLUMNS = {"step_versions": pa.string()}
"""Add a new column here and in `build_trial_row`. It is null in the rows of older stores."""

TRIAL_IDS_SCHEMA = pa.schema({"trial_id": pa.string()})
LABELS_SCHEMA = pa.schema({"trial_id": pa.string(), "labels": pa.list_(pa.int32())})
REFERENCES_SCHEMA = pa.schema(
    {
        "reference": pa.string(),
        "group": pa.string(),
        "title": pa.string(),
        "nodes": pa.list_(pa.int32()),
    }
)
CONSENSUS_SCHEMA = pa.schema(
    {
        "module": pa.int32(),
        "size": pa.int32(),
        "support": pa.float64(),
        "cohesiveness": pa.float64(),
        "nodes": pa.list_(pa.int32()),
        "proteins": pa.list_(pa.string()),
        "confidence": pa.list_(pa.float64()),
        "q_value": pa.float64(),
        "parents": pa.list_(pa.int32()),
        "depth": pa.int32(),
    }
)
PROPOSALS_SCHEMA = pa.schema(
    {
        "search_id": pa.string(),
        "method": pa.string(),
        "sampler": pa.string(),
        "number": pa.int64(),
        "trial_id": pa.string(),
        "objectives": pa.list_(pa.string()),
        "values": pa.list_(pa.float64()),
        "feasible": pa.bool_(),
    }
)


def get_parameter_columns(columns: list[str]) -> list[str]:
    """Return the parameters among the columns of a trials table."""
    return columns[len(_LEADING_COLUMNS) : columns.index(next(iter(_MIDDLE_COLUMNS)))]


def get_trial_sort_columns(columns: list[str]) -> list[str]:
    """Return the columns by which trials are sorted, and so ties between them are broken."""
    return ["method", *get_parameter_columns(columns), "trial_id"]


def select_trials(table: pa.Table, trial_ids: pa.Array | pa.ChunkedArray) -> pa.Table:
    """Return the rows of table whose trial_id is among trial_ids."""
    return table.filter(pc.is_in(table["trial_id"], trial_ids))


def build_trials_schema(
    methods: Iterable[Method], scorer: Scorer, stored: pa.Schema | None = None
) -> pa.Schema:
    """Return the columns of the trials table. Its metadata holds the scorer's signature.

    Args:
        methods: Each of their parameters gets a column.
        scorer: Each of its scores gets a column.
        stored: The schema of an existing store, whose columns are all kept.

    Raises:
        InputError: Two columns would have the same name.
    """
    if clashes := _MIDDLE_COLUMNS.keys() & scorer.columns.keys():
        raise InputError(
            f"the results already have a column {min(clashes)!r}. Rename the reference."
        )
    old = {f.name: f.type for f in stored or () if f.name not in _TRAILING_COLUMNS}
    parameters = {name: old.pop(name) for name in (get_parameter_columns(list(old)) if old else ())}
    scores = {name: _ARROW_TYPES[score.type] for name, score in scorer.columns.items()}
    others = _MIDDLE_COLUMNS | old | scores | _TRAILING_COLUMNS
    for method in methods:
        for name, python_type in method.parameter_types.items():
            arrow_type = _ARROW_TYPES[python_type]
            is_reserved = name in _LEADING_COLUMNS or name in others
            if is_reserved or parameters.setdefault(name, arrow_type) != arrow_type:
                raise InputError(
                    f"{method.name}: the results already have a column {name!r} of another type. "
                    "Rename the parameter, or choose another --out."
                )
    return pa.schema(_LEADING_COLUMNS | parameters | others, {"scoring": scorer.signature})


def build_trial_row(trial: Trial, outcome: Outcome, study_seed: int) -> dict[str, Any]:
    """Return the row of the trials table for a finished trial."""
    return {
        "trial_id": trial.id,
        "method": trial.method,
        **trial.values,
        "seed": study_seed,
        **trial.preparation.variant._asdict(),
        "achieved_fraction": outcome.achieved_fraction,
        "twin_id": trial.twin and trial.twin.id,
        "status": "failed" if outcome.error else "ok",
        "error": outcome.error,
        "seconds": outcome.seconds,
        **outcome.scores,
        "step_versions": trial.step_versions,
    }


def build_labels_table(labels: Mapping[str, Labels]) -> pa.Table:
    """Return the rows of the labels table for the labels of some trials, by trial id."""
    values = np.stack(list(labels.values()))
    offsets = np.arange(0, values.size + 1, values.shape[1], dtype=np.int32)
    lists = pa.ListArray.from_arrays(offsets, values.ravel())
    return pa.table([list(labels), lists], schema=LABELS_SCHEMA)


def build_proposals_table(proposals: Iterable[Proposal]) -> pa.Table:
    """Return the rows of the search table for some proposals."""
    return pa.Table.from_pylist([proposal._asdict() for proposal in proposals], PROPOSALS_SCHEMA)


def build_reference_table(reference: Reference) -> pa.Table:
    """Return the rows of the references table for one reference."""
    groups = reference.groups
    nodes = pa.ListArray.from_arrays(groups.indptr.astype(np.int32), groups.indices)
    names = [reference.name] * len(nodes)
    return pa.table([names, reference.ids, reference.titles, nodes], schema=REFERENCES_SCHEMA)


def build_consensus_table(consensus: Consensus, names: list[str]) -> pa.Table:
    """Return the consensus table: a row for each module, best first, with members in lists."""
    offsets, nodes = consensus.groups.indptr.astype(np.int32), consensus.groups.indices
    sizes = np.diff(offsets)
    columns = [np.arange(len(sizes)), sizes, consensus.support, consensus.cohesiveness]
    for values in nodes, pa.array(names).take(nodes), consensus.confidence:
        columns.append(pa.ListArray.from_arrays(offsets, values))
    q_values = pa.array(consensus.q_values, from_pandas=True)  # NaN becomes null
    columns += [q_values, *_build_hierarchy_columns(consensus.hierarchy)]
    return pa.table(columns, schema=CONSENSUS_SCHEMA)


def migrate_consensus_table(table: pa.Table, node_count: int) -> pa.Table:
    """Add the columns that release 0.1.0 did not write: null q-values, and the hierarchy."""
    if "q_value" in table.column_names:
        return table
    hierarchy = build_hierarchy(build_groups(table["nodes"].to_pylist(), node_count))
    columns = [*table.columns, pa.nulls(len(table)), *_build_hierarchy_columns(hierarchy)]
    return pa.table(columns, schema=CONSENSUS_SCHEMA)


def _build_hierarchy_columns(hierarchy: Hierarchy) -> list[pa.Array]:
    parents, depths = hierarchy
    offsets = parents.indptr.astype(np.int32)
    return [pa.ListArray.from_arrays(offsets, parents.indices), pa.array(depths)]


def build_network_tables(names: list[str], graph: Graph) -> tuple[pa.Table, pa.Table]:
    """Return the nodes table and the edges table."""
    source, target, weight = list_edges(graph)
    nodes = {"node": np.arange(len(names), dtype=np.int32), "name": names}
    ends = {"source": source.astype(np.int32), "target": target.astype(np.int32)}
    return pa.table(nodes), pa.table(ends | {"weight": weight})


def restore_graph(names: Sequence[str], edges_table: pa.Table) -> Graph:
    """Return the graph that an edges table describes."""
    return build_graph(len(names), *(column.to_numpy() for column in edges_table.columns))
