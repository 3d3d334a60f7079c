"""The steps that follow any method's labels: `max_size`, then `refine`."""

import math
from collections.abc import Callable

import numpy as np

from algorithms.arrays import Graph, Ints, Labels
from algorithms.clustering.refinement import refine_partition
from algorithms.graph import extract_subgraph
from algorithms.labels import assign_singletons, list_members, renumber_modules
from algorithms.metrics.structure import compute_module_sizes
from sweep.methods.method import Method
from sweep.methods.parameters import Values

type ModuleSplitter = Callable[[Graph, int], Labels]
"""Clusters a module's subgraph, into about the given number of parts if the method takes one."""

POSTPROCESS_VERSIONS = {"max_size": "1", "refine": "2"}
"""Raise a step's version when its labels change."""
MAX_PART_SHARE = 0.9
"""A split that leaves a larger share of a module in one part is replaced by a bisection."""


def get_postprocess_versions(method: Method, values: Values) -> dict[str, str]:
    """Return the version of each step that values turn on."""
    versions = {step: version for step, version in POSTPROCESS_VERSIONS.items() if values[step]}
    if values["max_size"]:
        conventional_name = "k" if method.parameter_types.get("k") is int else None
        if method.module_count != conventional_name:  # it changes how modules are split
            versions["module_count"] = str(method.module_count)
    return versions


def postprocess_labels(
    graph: Graph, labels: Labels, values: Values, seed: int, split_module: ModuleSplitter
) -> Labels:
    """Apply the steps that values turn on."""
    if max_size := values["max_size"]:
        labels = _limit_module_sizes(graph, labels, max_size, split_module)
    if values["refine"]:
        labels = refine_partition(
            graph, labels, balance=values["balance"], max_size=max_size, seed=seed
        )
        labels = renumber_modules(labels)
    return labels


def _limit_module_sizes(
    graph: Graph, labels: Labels, max_size: int, split_module: ModuleSplitter
) -> Labels:
    """Cluster each module above max_size again, on its own subgraph, until none is left."""
    pending = _find_oversized_modules(graph, np.arange(len(labels)), labels, max_size)
    labels, module_count = labels.copy(), labels.max() + 1
    while pending:
        nodes, module_graph = pending.pop()
        parts = _split_or_bisect(module_graph, max_size, split_module)
        labels[nodes] = module_count + parts
        module_count += parts.max() + 1
        pending += _find_oversized_modules(module_graph, nodes, parts, max_size)
    return renumber_modules(labels)


def _find_oversized_modules(
    graph: Graph, nodes: Ints, labels: Labels, max_size: int
) -> list[tuple[Ints, Graph]]:
    oversized = (module for module in list_members(labels) if len(module) > max_size)
    return [(nodes[module], extract_subgraph(graph, module)) for module in oversized]


def _split_or_bisect(graph: Graph, max_size: int, split_module: ModuleSplitter) -> Labels:
    """Split a module's subgraph. A node without an edge in it becomes a module of its own."""
    node_count = graph.shape[0]
    if not graph.nnz:
        return np.arange(node_count, dtype=np.int32)
    parts = split_module(graph, math.ceil(node_count / max_size))
    if compute_module_sizes(parts).max(initial=0) > max(MAX_PART_SHARE * node_count, max_size):
        from algorithms.clustering.bisection import halve_graph  # imports the eigensolver

        return renumber_modules(halve_graph(graph).astype(np.int32))
    return assign_singletons(parts)
