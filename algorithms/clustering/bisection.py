"""Recursive spectral bisection (Fiedler 1973).

A part is split by the eigenvector of the second smallest eigenvalue of its own D - A, or of I -
D^(-1/2) A D^(-1/2). The split with the highest modularity gain is applied next. No split depends on
k, so one sequence of splits is valid for every k up to its length.
"""

import heapq
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Literal, NamedTuple

import numpy as np
from scipy.sparse.csgraph import breadth_first_order, connected_components

from algorithms.arrays import Floats, Graph, Ints, Mask
from algorithms.graph import extract_subgraph, find_components, iter_large_subgraphs
from algorithms.spectral import ConvergenceError, compute_smallest_eigenpairs

type Threshold = Literal["zero", "median"]

TIE_TOLERANCE = 1e-8
"""Values are equal if they differ by at most this fraction of the largest."""
GAIN_DECIMALS = 12
"""Gains are rounded to this many decimals, so that rounding errors break no tie."""


class Splits(NamedTuple):
    """The splits that all trials on one graph share. Split i creates the module node_count + i."""

    labels: Ints
    """Each node's module after the last split."""
    parents: Ints
    """The module that each split divided."""
    component_count: int
    """The number of large components."""
    max_k: int
    """The largest k that `cluster_graph` accepts."""


class _Candidate(NamedTuple):
    """A part and its split. The best sorts first, and ties go to the part with the first node."""

    loss: float
    first_node: int
    nodes: Ints
    graph: Graph
    side: Mask


def compute_splits(graph: Graph, *, k: int, threshold: Threshold, normalized: bool) -> Splits:
    """Compute the splits that `cluster_graph` needs.

    Args:
        graph: Adjacency matrix.
        k: Largest number of modules that will be requested.
        threshold: Whether the Fiedler vector is cut at zero or at its median.
        normalized: Whether to use the normalised Laplacian.

    Returns:
        Splits that are valid for this k and every smaller one.

    Raises:
        ConvergenceError: A Fiedler vector cannot be computed accurately.
    """
    components = find_components(graph)
    parts = list(zip(components.large, iter_large_subgraphs(graph, components), strict=True))
    moves = _iter_splits(graph, parts, threshold, normalized)
    labels, parents = components.labels.copy(), list[int]()
    for moved in islice(moves, max(k - len(parts), 0)):
        parents.append(labels[moved[0]])
        labels[moved] = len(labels) + len(parents) - 1
    return Splits(labels, np.array(parents, np.int64), len(parts), k)


def cluster_graph(graph: Graph, splits: Splits, *, k: int) -> Ints:
    """Split the large components into k modules, by undoing the later splits.

    Args:
        graph: Adjacency matrix.
        splits: Result of `compute_splits(graph)`.
        k: Number of modules, not counting fragments.

    Returns:
        A module id for each node, or UNASSIGNED.

    Raises:
        ValueError: k exceeds `splits.max_k`.
    """
    if k > splits.max_k:
        raise ValueError(f"k = {k} exceeds the splits' max_k = {splits.max_k}.")
    node_count = graph.shape[0]
    module = np.arange(node_count + len(splits.parents))
    for index in range(max(k - splits.component_count, 0), len(splits.parents)):
        module[node_count + index] = module[splits.parents[index]]
    return np.where(splits.labels < node_count, splits.labels, module[splits.labels])


def halve_graph(graph: Graph) -> Mask:
    """Split a graph at the median of its normalised Fiedler vector.

    If that vector does not converge, the breadth-first order of the nodes is used instead.

    Args:
        graph: Adjacency matrix of n ≥ 2 nodes. It need not be connected.

    Returns:
        A mask of ⌈n/2⌉ nodes.
    """
    try:
        return _split_at_median(graph, partial(compute_fiedler_vector, normalized=True))
    except ConvergenceError:
        return _split_at_median(graph, _rank_breadth_first)


def compute_fiedler_vector(graph: Graph, *, normalized: bool) -> Floats:
    """Compute the Fiedler vector, independently of the basis that the solver returns.

    It is the projection onto the eigenspace of the first node with the longest projection. That
    fixes the sign, and the choice within a repeated eigenvalue.

    Args:
        graph: Adjacency matrix of a connected graph.
        normalized: Whether to use the normalised Laplacian.

    Returns:
        The vector, scaled so that its largest entry is +1.

    Raises:
        ConvergenceError: The vector cannot be computed accurately.
    """
    is_star = 2 < graph.nnz == 2 * np.diff(graph.indptr).max()
    if is_star and (normalized or np.ptp(graph.data) == 0):
        return _compute_star_fiedler_vector(graph)
    eigenpairs = compute_smallest_eigenpairs(graph, beta=float(normalized), count=2)
    basis = eigenpairs.get_leading_vectors(2)[:, 1:]
    squared_norms = np.einsum("ij,ij->i", basis, basis)
    node = _find_first_maximum(squared_norms)
    vector: Floats = basis @ basis[node] / squared_norms[node]
    return vector


def _compute_star_fiedler_vector(graph: Graph) -> Floats:
    """Use the closed form, as the solver takes O(n³) on an eigenvalue of multiplicity n - 2.

    The eigenvectors are zero at the hub, and orthogonal to the square roots of the leaves' weights.
    """
    fraction = graph.sum(axis=1) / (graph.data.sum() / 2)
    fraction[np.diff(graph.indptr).argmax()] = 0
    squared_norms = np.where(fraction > 0, 1 - fraction, 0)
    node = _find_first_maximum(squared_norms)
    vector: Floats = -np.sqrt(fraction * fraction[node]) / squared_norms[node]
    vector[node] = 1
    return vector


def _find_first_maximum(values: Floats) -> int:
    return int(np.argmax(values >= (1 - TIE_TOLERANCE) * values.max()))


def _iter_splits(
    graph: Graph, parts: list[tuple[Ints, Graph]], threshold: Threshold, normalized: bool
) -> Iterator[Ints]:
    """Yield the nodes that each split moves, highest gain first. Parts are solved lazily."""
    degree = graph.sum(axis=1)
    compute_vector = partial(compute_fiedler_vector, normalized=normalized)
    total, heap = degree.sum(), list[_Candidate]()
    while True:
        for nodes, part in parts:
            volume = degree[nodes] / total
            if threshold == "zero":
                side = _split_at_zero(part, compute_vector, volume)
            else:
                side = _split_at_median(part, compute_vector)
            cut_weight = _compute_cut_weight(part, side) / total
            gain = 2 * (volume[side].sum() * volume[~side].sum() - cut_weight)
            loss = -round(gain, GAIN_DECIMALS)
            heapq.heappush(heap, _Candidate(loss, nodes[0], nodes, part, side))
        if not heap:
            return
        best = heapq.heappop(heap)
        yield best.nodes[best.side]
        sides = np.flatnonzero(best.side), np.flatnonzero(~best.side)
        parts = [
            (best.nodes[half], extract_subgraph(best.graph, half))
            for half in sides
            if len(half) > 1
        ]


def _split_at_zero(graph: Graph, compute_vector: Callable[[Graph], Floats], degree: Floats) -> Mask:
    """Split by sign. All zero entries join the side that gives the smaller cut."""
    component_count, component = connected_components(graph, directed=False)
    if component_count > 1:
        return _balance_components(np.bincount(component, degree).astype(np.float64))[component]
    entries = compute_vector(graph)
    # If the weights span many orders of magnitude, every negative entry can be within rounding.
    if entries.min() >= -TIE_TOLERANCE:
        return entries > TIE_TOLERANCE
    return _choose_smaller_cut(graph, entries > TIE_TOLERANCE, entries >= -TIE_TOLERANCE)


def _balance_components(volumes: Floats) -> Mask:
    """Assign each component, largest first, to the lighter side. Equal sides gain the most."""
    side, loads = np.zeros(len(volumes), np.bool_), [0.0, 0.0]
    for component in _argsort_descending(volumes):
        side[component] = lighter = loads[1] < (1 - TIE_TOLERANCE) * loads[0]
        loads[int(lighter)] += volumes[component]
    return side


def _split_at_median(graph: Graph, compute_vector: Callable[[Graph], Floats]) -> Mask:
    """Mark ⌈n/2⌉ nodes: whole components, largest first, then part of the next one."""
    _, component = connected_components(graph, directed=False)
    order = np.lexsort((component, -np.bincount(component)[component]))
    half = (len(order) + 1) // 2
    side = _make_mask(len(order), order[:half])
    nodes = np.flatnonzero(component == component[order[half]])
    if marked_count := np.count_nonzero(side[nodes]):
        part = extract_subgraph(graph, nodes)
        entries = compute_vector(part)
        candidates = (
            _make_mask(len(nodes), _argsort_descending(signed)[:marked_count])
            for signed in (entries, -entries)
        )
        side[nodes] = _choose_smaller_cut(part, *candidates)
    return side


def _argsort_descending(values: Floats) -> Ints:
    """Return the indices by decreasing value, with ties in index order."""
    order = np.argsort(-values)
    is_lower = np.diff(values[order], prepend=values.max()) < -TIE_TOLERANCE * np.abs(values).max()
    return order[np.lexsort((order, is_lower.cumsum()))]


def _make_mask(node_count: int, nodes: Ints) -> Mask:
    return np.bincount(nodes, minlength=node_count) > 0


def _compute_cut_weight(graph: Graph, side: Mask) -> float:
    """Sum the weights between the two sides."""
    return float(side @ (graph @ ~side))


def _choose_smaller_cut(graph: Graph, first: Mask, second: Mask) -> Mask:
    threshold = (1 - TIE_TOLERANCE) * _compute_cut_weight(graph, first)
    return second if _compute_cut_weight(graph, second) < threshold else first


def _rank_breadth_first(graph: Graph) -> Floats:
    return np.argsort(breadth_first_order(graph, 0, return_predecessors=False)).astype(np.float64)
