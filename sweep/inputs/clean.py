"""The one cleaning step, which every source of edges goes through."""

import hashlib
import json
from itertools import compress

import numpy as np

from algorithms.arrays import Floats, Graph, Ints, Mask
from algorithms.graph import build_graph, extract_subgraph
from sweep.config.network import NetworkSettings
from sweep.errors import InputError
from sweep.inputs.names import list_name_warnings
from sweep.inputs.network import Network, RawEdges, Report, format_examples
from sweep.inputs.vocabulary import MISSING_NAMES


def clean_edges(raw: RawEdges, settings: NetworkSettings) -> Network:
    """Make a simple undirected graph over sorted names. No result depends on the rows' order."""
    report = raw.report
    if raw.weight is None and (settings.weighted or settings.min_weight is not None):
        key = "weighted = true" if settings.weighted else "min_weight"
        raise InputError(
            f"{raw.origin} has no weights, which {key} needs. Remove that setting, or say where "
            "the weights are: columns = [source, target, weight]."
        )
    report.rows = len(raw.source) + sum(report.dropped.values())
    report.warnings += list_name_warnings(raw)
    names = _list_node_names(raw)
    graph = _build_simple_graph(raw, names, settings.min_weight)
    names, graph = _select_components(names, graph, settings, report)
    weighted = raw.weight is not None
    return Network(
        names, graph, weighted, raw.origin, raw.checksum, _compute_digest(names, graph), report
    )


def _list_node_names(raw: RawEdges) -> list[str]:
    """Return the sorted names, without those seen only beside a missing one, such as "Total"."""
    missing = np.array([name in MISSING_NAMES for name in raw.names], np.bool_)
    if missing.any():
        broken = missing[raw.source] | missing[raw.target]
        for rows, state in ((broken, True), (~broken, False)):
            missing[raw.source[rows]] = missing[raw.target[rows]] = state
    return sorted(compress(raw.names, ~missing))


def _build_simple_graph(raw: RawEdges, names: list[str], min_weight: float | None) -> Graph:
    keys, weight = _filter_edges(raw, names, min_weight)
    if not len(keys):
        reasons = ", ".join(f"{reason}: {count:,}" for reason, count in raw.report.dropped.items())
        fix = "Check its rows and columns."
        if raw.weight is not None and "below_min_weight" in reasons:
            fix = f"Lower min_weight: the largest weight is {raw.weight.max():g}."
        raise InputError(f"{raw.origin} has no edges{reasons and f' left ({reasons})'}. {fix}")
    if min_weight and weight is not None and min_weight < 1 < weight.min():
        raw.report.warnings.append(
            f"min_weight = {min_weight:g} drops nothing: weights run from {weight.min():g} to "
            f"{weight.max():g}. Give it on that scale."
        )
    raw.keep_rows(np.zeros(len(raw.source), np.bool_))  # frees them before memory peaks
    keys, weight = _merge_duplicates(keys, weight, names, raw.report)
    low, high = (ends.astype(np.int32) for ends in np.divmod(keys, len(names)))
    del keys
    # With the higher end first, each row of the matrix is filled in order and needs no sorting.
    return build_graph(len(names), high, low, 1.0 if weight is None else weight)


def _filter_edges(
    raw: RawEdges, names: list[str], min_weight: float | None
) -> tuple[Ints, Floats | None]:
    """Return each usable row as the key low * len(names) + high, with its weight."""
    node = {name: at for at, name in enumerate(names)}
    nodes = np.array([node.get(name, -1) for name in raw.names], np.int32)
    source, target = nodes[raw.source], nodes[raw.target]
    low, high = np.minimum(source, target), np.maximum(source, target, out=target)
    del source
    faults: dict[str, Mask] = {"missing_name": low < 0, "self_loop": low == high}
    if raw.weight is not None:
        faults |= {
            "zero_weight": raw.weight == 0,
            "below_min_weight": raw.weight < (min_weight or 0),
        }
    keep = np.ones(len(low), np.bool_)
    for reason, fault in faults.items():
        raw.report.reject_rows(reason, fault, keep)
    keys = low[keep].astype(np.int64) * len(names) + high[keep]
    return keys, None if raw.weight is None else raw.weight[keep]


def _merge_duplicates(
    keys: Ints, weight: Floats | None, names: list[str], report: Report
) -> tuple[Ints, Floats | None]:
    """Return each key once, sorted, with its largest weight."""
    if weight is not None:
        weight = weight[np.argsort(keys)]
    keys.sort()
    starts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
    report.record_drop("duplicate", len(keys) - len(starts))
    keys = keys[starts]
    if weight is None:
        return keys, None
    largest = np.maximum.reduceat(weight, starts)
    conflicts = keys[largest != np.minimum.reduceat(weight, starts)]
    report.weight_conflicts = len(conflicts)
    if len(conflicts):
        low, high = divmod(int(conflicts[0]), len(names))
        report.warnings.append(
            f"Pairs listed with different weights keep the largest: {len(conflicts):,}, "
            f"such as {names[low]} and {names[high]}."
        )
    return keys, largest


def _select_components(
    names: list[str], graph: Graph, settings: NetworkSettings, report: Report
) -> tuple[list[str], Graph]:
    """Count the components and keep those asked for. A tie goes to the one with the first name."""
    from scipy.sparse.csgraph import connected_components

    # In a symmetric matrix the strong components are the components, and need no transpose.
    count, component = connected_components(graph, connection="strong")
    size = np.bincount(component)[component]
    report.components, report.largest_component = int(count), int(size.max())
    if settings.components == "all" or count == 1:
        return names, graph
    inside = component == component[size.argmax()]
    largest = extract_subgraph(graph, np.flatnonzero(inside))
    outside = [names[node] for node in np.flatnonzero(~inside)]
    report.components = 1
    report.record_drop("edges_outside_largest_component", (graph.nnz - largest.nnz) // 2)
    report.record_drop("nodes_outside_largest_component", len(outside))
    report.dropped_nodes = format_examples(outside)
    return [names[node] for node in np.flatnonzero(inside)], largest


def _compute_digest(names: list[str], graph: Graph) -> str:
    digest = hashlib.sha256(json.dumps(names).encode())
    for array, layout in ((graph.indptr, "<i4"), (graph.indices, "<i4"), (graph.data, "<f8")):
        digest.update(np.ascontiguousarray(array, layout).data)
    return digest.hexdigest()
