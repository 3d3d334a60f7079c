"""What the edges of a graph say about each group. No value depends on the scale of the weights."""

from typing import NamedTuple

import numpy as np
from scipy.special import kl_div

from algorithms.arrays import Floats, Graph, Ints32
from algorithms.graph import compute_weight_scale, replace_weights
from algorithms.groups import Groups, compute_group_sizes
from algorithms.jit import kernel

BOUNDARY_PENALTY = 2
"""Boundary weight added for each member, in units of the weight scale, as in ClusterONE."""


class EdgeStatistics(NamedTuple):
    """A value for each group. Weights are in units of the weight scale."""

    density: Floats
    """Inner weight / pairs of members."""
    cohesiveness: Floats
    """Inner weight / (inner weight + boundary weight + BOUNDARY_PENALTY · size)."""
    mean_weight: Floats
    """Of the inner edges."""
    surprise: Floats
    """Chernoff's bound on -log P(as many inner edges), in a random graph with the same degrees.

    An edge counts log(1 + weight) over the mean of that, which limits the effect of outliers.
    Degrees sum those counts, so heavy edges that their endpoints explain are no surprise.
    """


def compute_edge_statistics(graph: Graph, groups: Groups) -> EdgeStatistics:
    """Measure groups of two or more nodes."""
    weight_scale = compute_weight_scale(graph)
    weights = graph.data / weight_scale
    log_weights = np.log1p(weights)
    edge_values = np.column_stack([np.ones_like(weights), weights, log_weights * len(weights)])
    edge_values[:, 2] /= log_weights.sum()
    sums = np.zeros((3, groups.shape[0]))
    _sum_inner_edges(groups.indptr, groups.indices, graph.indptr, graph.indices, edge_values, sums)
    edge_count, weight, observed = sums / 2
    sizes, degrees = (
        compute_group_sizes(groups),
        replace_weights(graph, edge_values[:, 2]).sum(axis=1),
    )
    expected = ((groups @ degrees) ** 2 - groups @ degrees**2) / (2 * max(graph.nnz, 1))
    total_weight = groups @ (graph.sum(axis=1) / weight_scale)
    return EdgeStatistics(
        density=2 * weight / sizes / (sizes - 1),
        cohesiveness=weight / (total_weight - weight + BOUNDARY_PENALTY * sizes),
        mean_weight=weight / np.maximum(edge_count, 1),
        surprise=kl_div(np.maximum(observed, expected), expected),
    )


@kernel
def _sum_inner_edges(
    group_indptr: Ints32,
    group_indices: Ints32,
    indptr: Ints32,
    indices: Ints32,
    edge_values: Floats,
    sums: Floats,
) -> None:
    """Sum each column of edge_values over each group's inner edges, at both endpoints."""
    is_member = np.zeros(len(indptr) - 1, np.bool_)
    for group in range(len(group_indptr) - 1):
        nodes = group_indices[group_indptr[group] : group_indptr[group + 1]]
        for node in nodes:
            is_member[node] = True
        for node in nodes:
            for edge in range(indptr[node], indptr[node + 1]):
                if is_member[indices[edge]]:
                    for column in range(len(sums)):
                        sums[column, group] += edge_values[edge, column]
        for node in nodes:
            is_member[node] = False
