"""Graph construction, subgraphs, the weight scale and connected components."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from algorithms.arrays import UNASSIGNED, Floats, Graph, Ints

MIN_NODE_COUNT = 4
"""A component with fewer nodes is a fragment."""
MAX_SIZE_RATIO = 10
"""A component is also a fragment if the largest one has more than this many times its nodes."""


def build_graph(
    node_count: int, source: ArrayLike, target: ArrayLike, weight: ArrayLike = 1.0
) -> Graph:
    """Build a graph from undirected edges, which must be distinct and contain no loop.

    Args:
        node_count: Number of nodes.
        source: One endpoint of each edge.
        target: The other endpoint of each edge.
        weight: Weight of each edge, or one weight for all.

    Returns:
        The symmetric adjacency matrix.
    """
    endpoints = np.array([source, target], np.int32)
    weights = np.broadcast_to(np.asarray(weight, np.float64), endpoints.shape)
    coordinates = endpoints.ravel(), endpoints[::-1].ravel()
    return csr_array((weights.ravel(), coordinates), shape=(node_count, node_count))


def list_edges(graph: Graph) -> tuple[Ints, Ints, Floats]:
    """List each edge once, with source < target, sorted by source and then target.

    Returns:
        The arrays source, target and weight.
    """
    source = np.repeat(np.arange(graph.shape[0]), np.diff(graph.indptr))
    is_upper = source < graph.indices
    return source[is_upper], graph.indices[is_upper].astype(np.int64), graph.data[is_upper]


def replace_weights(graph: Graph, weights: Floats) -> Graph:
    """Return a graph that shares graph's edges, with a weight for each entry of `graph.data`."""
    return csr_array((weights, graph.indices, graph.indptr), shape=graph.shape)


def extract_subgraph(graph: Graph, nodes: Ints) -> Graph:
    """Extract an induced subgraph.

    Args:
        graph: Adjacency matrix.
        nodes: Sorted, distinct node indices.

    Returns:
        The subgraph, or `graph` itself if `nodes` holds every node.
    """
    return graph if len(nodes) == graph.shape[0] else graph[nodes][:, nodes]


def compute_weight_scale(graph: Graph) -> float:
    """Compute the unit for parameters that must not depend on the scale of the weights.

    A quartile is less sensitive than the mean to many low-confidence edges and to a few outliers.

    Returns:
        The upper quartile of the weights, or 1 for a graph without edges.
    """
    return float(np.quantile(graph.data, 0.75)) if graph.nnz else 1.0


class Components(NamedTuple):
    """The connected components of a graph, as the methods that split a graph treat them.

    Only large components are split. Each other component is a fragment: one module, which does not
    count towards k. An isolated node is unassigned.
    """

    labels: Ints
    """The first node of each node's component, or UNASSIGNED.

    A method that also labels its modules by a member node can write them into a copy of this array.
    """
    large: tuple[Ints, ...]
    """The sorted nodes of each large component, in order of first node."""


def find_components(graph: Graph) -> Components:
    """Label the connected components, and list those that are large enough to split.

    Returns:
        The labels and the large components.
    """
    _, component = connected_components(graph, directed=False)
    _, first_nodes, sizes = np.unique(component, return_index=True, return_counts=True)
    labels = np.where(sizes > 1, first_nodes, UNASSIGNED)[component]
    is_large = (sizes >= MIN_NODE_COUNT) & (sizes * MAX_SIZE_RATIO >= sizes.max(initial=0))
    nodes = np.flatnonzero(is_large[component])
    nodes = nodes[labels[nodes].argsort(kind="stable")]
    starts = np.flatnonzero(labels[nodes] == nodes)
    return Components(labels, tuple(np.split(nodes, starts)[1:]))


def iter_large_subgraphs(graph: Graph, components: Components) -> Iterator[Graph]:
    """Extract the large components, in time linear in the size of the graph.

    Args:
        graph: Adjacency matrix.
        components: Result of `find_components(graph)`.

    Yields:
        The subgraph of each entry of `components.large`.
    """
    if len(components.large) < 2:
        yield from (extract_subgraph(graph, nodes) for nodes in components.large)
        return
    order = np.concatenate(components.large)
    blocks, start = graph[order][:, order], 0
    for nodes in components.large:
        stop = start + len(nodes)
        yield blocks[start:stop, start:stop]
        start = stop


def keep_largest_component(graph: Graph) -> Graph:
    """Remove the edges outside the largest component. Ties go to the one with the first node.

    Returns:
        A graph with the same nodes.
    """
    component_count, component = connected_components(graph, connection="strong")
    if component_count == 1:
        return graph
    source, target, weight = list_edges(graph)
    is_kept = component[source] == component[np.bincount(component)[component].argmax()]
    return build_graph(graph.shape[0], source[is_kept], target[is_kept], weight[is_kept])
