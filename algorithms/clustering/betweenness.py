"""Girvan-Newman clustering: remove the edge of highest betweenness, recompute, and repeat.

Path lengths count hops, and an edge's score is its betweenness divided by its weight. A removal
changes no path outside its own component, so components are kept in a heap, keyed by their highest
score.
"""

import heapq
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import breadth_first_order, connected_components

from algorithms.arrays import Floats, Graph, Ints
from algorithms.clustering.dendrogram import Dendrogram, make_dendrogram
from algorithms.graph import extract_subgraph, list_edges
from algorithms.jit import kernel, step

type Indices = NDArray[np.uint32]
"""Unsigned, so that Numba omits its check for negative indices."""

EDGES_PER_REMOVAL = 500
"""A sampled round removes one extra edge per this many edges.

For the same time, more sources improve the result more than recomputing after each removal.
"""

HOP_BIN_COUNT = 4
PATH_CREDITS = np.tri(HOP_BIN_COUNT) - np.eye(HOP_BIN_COUNT) / 2
"""An edge's credit for a path, by the hops before and after it, each capped at the last bin.

The two directions of a path sum to 1, so all sources together give exact betweenness. The credit
goes to the direction that starts farther from the edge; otherwise the edges around a sampled source
would score highest.
"""

SECONDS_PER_EDGE_VISIT = 2.4e-9
"""Per source, edge and round, averaged over a whole run on a protein network."""


class _Component(NamedTuple):
    """A connected component of the remaining graph."""

    nodes: Ints
    graph: Graph


def build_dendrogram(graph: Graph, *, samples: int | None = None, seed: int = 0) -> Dendrogram:
    """Remove every edge, and record the splits in reverse order as merges.

    Args:
        graph: Adjacency matrix.
        samples: A component with more nodes is scored from this many random sources, drawn again in
            each round. None gives exact betweenness.
        seed: Seed for drawing the sources.

    Returns:
        The dendrogram.
    """
    if not graph.nnz:
        return make_dendrogram([], [])
    normalised = graph / graph.sum()
    degree = normalised.sum(axis=1)
    merges, gains = [], []
    rng = np.random.default_rng(seed)
    for small, large in _iter_splits(normalised, samples or graph.shape[0], rng):
        cut_weight = normalised[small][:, large].sum()
        merges.append((small[0], large[0]))
        gains.append(2 * (cut_weight - degree[small].sum() * degree[large].sum()))
    return make_dendrogram(merges[::-1], gains[::-1])


def estimate_seconds(graph: Graph, samples: int | None) -> float:
    """Estimate the run time of `build_dendrogram`.

    Args:
        graph: Adjacency matrix.
        samples: As in `build_dendrogram`.

    Returns:
        Seconds on one core.
    """
    _, component = connected_components(graph, directed=False)
    node_counts = np.bincount(component)
    edge_counts = np.bincount(component, np.diff(graph.indptr)) / 2
    source_counts = np.minimum(node_counts, samples or graph.shape[0])
    # Each split ends a round early, so the number of rounds grows with the nodes.
    sampled_rounds = np.minimum(edge_counts, EDGES_PER_REMOVAL + node_counts / 2)
    exact_rounds = edge_counts * source_counts / node_counts  # in components too small to sample
    rounds = np.minimum(edge_counts, sampled_rounds + exact_rounds)
    removals = 4 * edge_counts  # each costs about as much as four sources
    return SECONDS_PER_EDGE_VISIT * float(edge_counts @ (source_counts * rounds + removals))


def _iter_splits(graph: Graph, samples: int, rng: np.random.Generator) -> Iterator[list[Ints]]:
    """Yield the nodes on the two sides of each split, the smaller side first."""
    heap: list[tuple[float, int, Ints, _Component]] = []
    pieces = _split_components(_Component(np.arange(graph.shape[0]), graph.copy()))
    while True:
        for piece in pieces:
            if piece.graph.nnz:
                score, endpoints = _find_central_edges(piece.graph, samples, rng)
                heapq.heappush(heap, (-score, piece.nodes[0], endpoints, piece))
        if not heap:
            return
        _, _, endpoints, component = heapq.heappop(heap)
        pieces = _remove_edges_until_split(component, endpoints)
        if len(pieces) > 1:
            yield sorted((piece.nodes for piece in pieces), key=len)


def _find_central_edges(graph: Graph, samples: int, rng: np.random.Generator) -> tuple[float, Ints]:
    """Return the highest score, and the endpoints of the edges to remove in this round."""
    node_count = graph.shape[0]
    source, target, weight = list_edges(graph)
    sources, removal_count = np.arange(node_count), 1
    if node_count > samples:
        sources = rng.choice(node_count, samples, replace=False)
        removal_count += len(weight) // EDGES_PER_REMOVAL
    scores = compute_edge_betweenness(graph, sources) / weight
    top = np.argsort(-scores, kind="stable")[:removal_count]
    return scores[top[0]], np.column_stack([source[top], target[top]])


def _remove_edges_until_split(component: _Component, endpoints: Ints) -> list[_Component]:
    """Remove edges in place, and return the one or two components that remain."""
    graph = component.graph
    for source, target in endpoints:
        graph[source, target] = graph[target, source] = 0
        graph.eliminate_zeros()
        reached = breadth_first_order(graph, source, return_predecessors=False)
        if len(reached) < len(component.nodes):
            return _split_components(component)
    return [component]


def _split_components(component: _Component) -> list[_Component]:
    _, labels = connected_components(component.graph, directed=False)
    groups = np.split(labels.argsort(kind="stable"), np.bincount(labels).cumsum()[:-1])
    return [
        _Component(component.nodes[group], extract_subgraph(component.graph, group))
        for group in groups
    ]


def compute_edge_betweenness(graph: Graph, sources: Ints) -> Floats:
    """Compute, for each edge, Σ over node pairs of the fraction of shortest paths that use it.

    Args:
        graph: Adjacency matrix of a connected graph.
        sources: Start nodes. All nodes give the exact value, and a random sample an unbiased
            estimate.

    Returns:
        A value for each edge, in the order of `list_edges`.
    """
    node_count, arcs = graph.shape[0], np.arange(graph.nnz)
    indptr, indices = graph.indptr.astype(np.uint32), graph.indices.astype(np.uint32)
    # The search is branch-free, and so writes one entry past the end.
    queue, dag_arcs = np.empty(node_count + 1, np.uint32), np.empty((graph.nnz + 1, 2), np.uint32)
    depth, path_counts = np.empty(node_count, np.uint32), np.empty(node_count)
    dependencies = np.empty((node_count, HOP_BIN_COUNT))
    scores = np.zeros(graph.nnz)
    _accumulate_betweenness(
        indptr, indices, sources, queue, dag_arcs, depth, path_counts, dependencies, scores
    )
    reverse = graph.indices.argsort(kind="stable")
    scores += scores[reverse]
    return scores[arcs < reverse] * (node_count / len(sources))


@kernel
def _accumulate_betweenness(
    indptr: Indices,
    indices: Indices,
    sources: Ints,
    queue: Indices,
    dag_arcs: Indices,
    depth: Indices,
    path_counts: Floats,
    dependencies: Floats,
    scores: Floats,
) -> None:
    """Run Brandes' algorithm from each source, and add each arc's credit to scores."""
    for source in sources:
        for node in range(len(depth)):
            depth[node], path_counts[node] = len(depth), 0.0
        depth[source], path_counts[source], queue[0] = 0, 1.0, source
        arc_count = _list_dag_arcs(indptr, indices, queue, dag_arcs, depth)
        for index in range(arc_count):
            path_counts[indices[dag_arcs[index, 1]]] += path_counts[dag_arcs[index, 0]]
        _accumulate_credits(indices, dag_arcs, arc_count, depth, path_counts, dependencies, scores)


@step
def _list_dag_arcs(
    indptr: Indices, indices: Indices, queue: Indices, dag_arcs: Indices, depth: Indices
) -> int:
    """List each (node, arc) of the shortest-path DAG, breadth first, and return their number."""
    tail, arc_count = np.uint64(1), np.uint64(0)
    for head in range(len(depth)):
        node = queue[head]
        next_depth = depth[node] + np.uint32(1)
        for arc in range(indptr[node], indptr[node + np.uint32(1)]):
            neighbour = indices[arc]
            old_depth = depth[neighbour]
            depth[neighbour] = min(old_depth, next_depth)
            queue[tail] = neighbour
            tail += np.uint64(old_depth > next_depth)
            dag_arcs[arc_count, 0], dag_arcs[arc_count, 1] = node, arc
            arc_count += np.uint64(old_depth >= next_depth)
    return np.int64(arc_count)  # type: ignore[return-value]


@step
def _accumulate_credits(
    indices: Indices,
    dag_arcs: Indices,
    arc_count: int,
    depth: Indices,
    path_counts: Floats,
    dependencies: Floats,
    scores: Floats,
) -> None:
    """Traverse the DAG in reverse, and add each arc's credit to scores.

    dependencies[v, h] is the sum of 1 / path_counts[t] over the paths of h hops from v to any t.
    """
    for node in range(len(depth)):
        for hops in range(HOP_BIN_COUNT):
            dependencies[node, hops] = 0.0 if hops else 1 / path_counts[node]
    for index in range(arc_count - 1, -1, -1):
        node, arc = dag_arcs[index, 0], dag_arcs[index, 1]
        neighbour, hops_before, total = indices[arc], min(depth[node], HOP_BIN_COUNT - 1), 0.0
        for hops in range(HOP_BIN_COUNT):
            dependency = dependencies[neighbour, hops]
            total += PATH_CREDITS[hops_before, hops] * dependency
            dependencies[node, min(hops + 1, HOP_BIN_COUNT - 1)] += dependency
        scores[arc] += path_counts[node] * total
