"""Scores that need only the graph. An unassigned node counts as a module of its own."""

from typing import NamedTuple

import numpy as np

from algorithms.arrays import Floats, Graph, Ints, Ints32, Labels
from algorithms.groups import Groups
from algorithms.jit import kernel
from algorithms.labels import assign_singletons


class EdgeSums(NamedTuple):
    """Sums for each module, then for each unassigned node. An edge counts at both endpoints."""

    inner_weight: Floats
    weight: Floats
    inner_edges: Floats
    edges: Floats


def sum_module_edges(graph: Graph, labels: Labels) -> EdgeSums:
    """Sum the inner and the incident edges of every module, in one pass.

    Args:
        graph: Adjacency matrix.
        labels: A partition of its nodes.

    Returns:
        The sums by weight and by count.
    """
    labels = assign_singletons(labels)
    sums = np.zeros((len(EdgeSums._fields), labels.max() + 1))
    _accumulate_edge_sums(graph.indptr, graph.indices, graph.data, labels, sums)
    return EdgeSums(*sums)


@kernel
def _accumulate_edge_sums(
    indptr: Ints32, indices: Ints32, weights: Floats, labels: Labels, sums: Floats
) -> None:
    for node in range(len(labels)):
        module, inner_weight, weight, inner_edges = labels[node], 0.0, 0.0, 0
        for edge in range(indptr[node], indptr[node + 1]):
            is_inner = labels[indices[edge]] == module
            inner_weight += is_inner * weights[edge]
            weight += weights[edge]
            inner_edges += is_inner
        sums[0, module] += inner_weight
        sums[1, module] += weight
        sums[2, module] += inner_edges
        sums[3, module] += indptr[node + 1] - indptr[node]


def sum_group_edges(graph: Graph, groups: Groups) -> EdgeSums:
    """Sum the inner and the incident edges of groups that may overlap.

    Args:
        graph: Adjacency matrix.
        groups: Sets of its nodes.

    Returns:
        The sums of each group. Nodes in no group get no entry.
    """
    members, sums = groups.astype(np.float64), []
    for matrix in graph, graph.sign():
        adjacent = members @ matrix
        sums += [adjacent.multiply(members).sum(axis=1), adjacent.sum(axis=1)]
    return EdgeSums(*sums)


def compute_modularity(sums: EdgeSums) -> float:
    """Return Σ inner / total - (degree / 2·total)², or 0 for a graph without edges."""
    total = sums.weight.sum()
    if not total:
        return 0.0
    return float(sums.inner_weight.sum() / total - np.square(sums.weight / total).sum())


def compute_cohesion(sums: EdgeSums, *, rho: float) -> float:
    """Compute Σ ρ·2m / (2m + b) + (1 - ρ)·2W / (2W + B) over the modules.

    Args:
        sums: They give m and W, the number and weight of a module's inner edges, and b and B, those
            of its boundary edges.
        rho: Weight ρ of the term that counts edges.

    Returns:
        The cohesion.
    """
    has_edges = sums.edges > 0
    by_count = (sums.inner_edges[has_edges] / sums.edges[has_edges]).sum()
    by_weight = (sums.inner_weight[has_edges] / sums.weight[has_edges]).sum()
    return float(rho * by_count + (1 - rho) * by_weight)


def compute_module_sizes(labels: Labels) -> Ints:
    """Return the number of members of each module."""
    return np.bincount(labels + 1)[1:]


def compute_size_cv(sizes: Ints) -> float:
    """Return the sample standard deviation of the sizes over their mean, or 0 for one module."""
    return float(sizes.std(ddof=1) / sizes.mean()) if len(sizes) > 1 else 0.0
