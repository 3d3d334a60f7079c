"""The similarity of an edge's endpoints, from their common neighbours."""

import numpy as np
from scipy.sparse import csr_array

from algorithms.arrays import Floats, Graph, Ints, Ints32
from algorithms.graph import replace_weights
from algorithms.jit import kernel


def compute_edge_similarity(graph: Graph, *, eta: float) -> Graph:
    """Compute η (|I| + 1) / min(n_i, n_j) + (1 - η) (Σ_I w_ik)(Σ_I w_jk) / (d_i d_j) for each edge.

    I is the set of common neighbours of i and j, n counts neighbours, and d sums weights.

    Args:
        graph: Adjacency matrix.
        eta: Weight η of the first term, from 0 to 1.

    Returns:
        A graph with weights in (0, 1]. Only η = 0 removes edges: those that are in no triangle.
    """
    node_count, indptr = graph.shape[0], graph.indptr.astype(np.int64)
    source = np.repeat(np.arange(node_count), np.diff(indptr))
    weights = graph.data / graph.data.max(initial=0)
    fractions = weights / np.bincount(source, weights)[source]
    values = np.zeros(len(fractions))
    indices = graph.indices.astype(np.int32)
    _compare_endpoints(indptr, indices, fractions, float(eta), values, np.zeros(node_count))
    half = replace_weights(graph, values)
    return csr_array(half + half.T)


@kernel
def _compare_endpoints(
    indptr: Ints, indices: Ints32, fractions: Floats, eta: float, values: Floats, row: Floats
) -> None:
    """Compute each edge at its endpoint of higher degree, so only the shorter row is scanned."""
    for i in range(len(row)):
        for edge in range(indptr[i], indptr[i + 1]):
            row[indices[edge]] = fractions[edge]
        for edge in range(indptr[i], indptr[i + 1]):
            j = indices[edge]
            count_j, count_i = indptr[j + 1] - indptr[j], indptr[i + 1] - indptr[i]
            if count_j > count_i or (count_j == count_i and j > i):
                continue
            common_count, sum_i, sum_j = 0, 0.0, 0.0
            for entry in range(indptr[j], indptr[j + 1]):
                fraction = row[indices[entry]]
                common_count += fraction > 0
                sum_i += fraction
                sum_j += fractions[entry] * (fraction > 0)
            values[edge] = eta * (common_count + 1) / count_j + (1 - eta) * sum_i * sum_j
        for edge in range(indptr[i], indptr[i + 1]):
            row[indices[edge]] = 0.0
