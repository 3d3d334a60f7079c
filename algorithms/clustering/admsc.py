"""ADMSC: adjustable diffusion matrix-based spectral clustering (Inoue, Li and Kurata 2010).

Each node is embedded as its row of eigenvectors 2 to k of D^(-β/2) (D - A) D^(-β/2), in order of
increasing eigenvalue. Clustering the rows, in the paper by complete linkage on their angles, gives
k modules.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import dijkstra

from algorithms.arrays import Floats, Graph, Ints, Mask
from algorithms.graph import Components, extract_subgraph, find_components, iter_large_subgraphs
from algorithms.linkage import Distance, Linkage, cluster_points
from algorithms.spectral import Eigenpairs, compute_smallest_eigenpairs

MIN_ROW_NORM = 1e-8
"""A row of unit eigenvectors with at most this norm is zero within the solver's error."""


class Decomposition(NamedTuple):
    """The eigendecomposition that all trials with the same graph and β share."""

    components: Components
    eigenpairs: tuple[Eigenpairs, ...]
    """One entry for each large component. Empty if k leaves nothing to split."""
    split_order: Ints
    """The large component that gets each additional module, after each has one."""
    max_k: int
    """The largest k that `cluster_graph` accepts."""


def decompose_graph(graph: Graph, *, beta: float, k: int) -> Decomposition:
    """Compute the eigenvectors that `cluster_graph` needs.

    Args:
        graph: Adjacency matrix.
        beta: Degree exponent β.
        k: Largest number of modules that will be requested.

    Returns:
        A decomposition that is valid for this k and every smaller one.

    Raises:
        ConvergenceError: The eigenvectors cannot be computed accurately.
    """
    components = find_components(graph)
    split_count = k - len(components.large)
    if split_count <= 0 or not components.large:
        return Decomposition(components, (), np.empty(0, np.int64), k)
    # One unit for all components keeps their eigenvalues comparable.
    unit = float(graph.data.mean())
    eigenpairs = tuple(
        compute_smallest_eigenpairs(subgraph, beta=beta, count=split_count + 1, unit=unit)
        for subgraph in iter_large_subgraphs(graph, components)
    )
    return Decomposition(components, eigenpairs, _order_splits(eigenpairs)[:split_count], k)


def cluster_graph(
    graph: Graph,
    decomposition: Decomposition,
    *,
    k: int,
    linkage: Linkage = "complete",
    distance: Distance = "angular",
    seed: int = 0,
) -> Ints:
    """Split the large components into k modules.

    Args:
        graph: Adjacency matrix.
        decomposition: Result of `decompose_graph(graph)`.
        k: Number of modules, not counting fragments.
        linkage: How the embedded nodes are clustered.
        distance: Distance between embedded nodes.
        seed: Seed for k-means.

    Returns:
        For each node, a representative node of its module, or UNASSIGNED.

    Raises:
        ValueError: k exceeds `decomposition.max_k`.
    """
    components, eigenpairs, split_order, max_k = decomposition
    if k > max_k:
        raise ValueError(f"k = {k} exceeds the decomposition's max_k = {max_k}.")
    labels = components.labels.copy()
    split_counts = np.bincount(split_order[: max(k - len(components.large), 0)])
    for component in np.flatnonzero(split_counts):
        nodes, count = components.large[component], int(split_counts[component]) + 1
        split = partial(cluster_points, k=count, linkage=linkage, distance=distance, seed=seed)
        if distance == "angular":
            rows = eigenpairs[component].get_leading_vectors(count)[:, 1:]
            representatives = _split_by_angle(graph, nodes, rows, split)
        else:
            representatives = split(_compute_diffusion_map(eigenpairs[component], count))
        labels[nodes] = nodes[representatives]
    return labels


def _order_splits(eigenpairs: tuple[Eigenpairs, ...]) -> Ints:
    """Return the component of each nonzero eigenvalue, smallest first. Ties go to the first."""
    values = np.concatenate([pairs.values[1:] for pairs in eigenpairs])
    counts = [len(pairs.values) - 1 for pairs in eigenpairs]
    component = np.repeat(np.arange(len(eigenpairs)), counts)
    order = values.argsort(kind="stable")
    min_gap = min(pairs.min_gap for pairs in eigenpairs)
    rank = (np.diff(values[order], prepend=0) >= min_gap).cumsum()
    return component[order][np.lexsort((component[order], rank))]


def _compute_diffusion_map(eigenpairs: Eigenpairs, count: int) -> Floats:
    """Return D^(-β/2) v, scaled into the unit ball."""
    vectors = eigenpairs.get_leading_vectors(count)
    null_vector = vectors[:, :1]
    rows: Floats = vectors[:, 1:] * (null_vector.min() / null_vector)
    values = eigenpairs.values[1 : vectors.shape[1]]
    boundaries = np.flatnonzero(np.diff(values) >= eigenpairs.min_gap)
    for columns in np.split(np.arange(rows.shape[1]), boundaries + 1):
        if len(columns) > 1:
            rotation = _compute_canonical_rotation(vectors[:, columns + 1])
            rows[:, columns] = rows[:, columns] @ rotation
    rows /= np.sqrt(np.einsum("ij,ij->i", rows, rows).max())
    return rows


def _compute_canonical_rotation(basis: Floats) -> Floats:
    """Return the rotation that maps any basis of an eigenspace to the same one, up to signs.

    Manhattan distances depend on the basis, and the solver's basis is arbitrary.
    """
    probes = np.random.default_rng(0).normal(size=basis.shape)
    return np.linalg.qr(basis.T @ probes).Q


def _split_by_angle(
    graph: Graph, nodes: Ints, rows: Floats, split: Callable[[Floats], Ints]
) -> Ints:
    """Cluster the normalised rows of one component, then label the nodes whose rows are zero."""
    norms = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    has_angle = norms > MIN_ROW_NORM
    if has_angle.all():
        return split(rows / norms[:, None])
    nonzero = np.flatnonzero(has_angle)
    labels = np.empty(len(nodes), np.int64)
    labels[nonzero] = nonzero[split(rows[nonzero] / norms[nonzero, None])]
    _propagate_labels(extract_subgraph(graph, nodes), labels, has_angle)
    return labels


def _propagate_labels(graph: Graph, labels: Ints, is_labelled: Mask) -> None:
    """Give each unlabelled node the label of its first neighbour closest to a labelled node."""
    hops = dijkstra(graph, indices=np.flatnonzero(is_labelled), unweighted=True, min_only=True)
    for node in hops.argsort()[is_labelled.sum() :]:
        neighbours = graph.indices[graph.indptr[node] : graph.indptr[node + 1]]
        labels[node] = labels[neighbours[hops[neighbours].argmin()]]
