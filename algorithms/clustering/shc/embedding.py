"""The embedding of a graph on a sphere, and the modules that its closures define."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from algorithms.arrays import UNASSIGNED, Floats, Graph, Ints
from algorithms.clustering.shc.dynamics import synchronise_points
from algorithms.graph import find_components, iter_large_subgraphs
from algorithms.similarity import compute_edge_similarity
from algorithms.spectral import Eigenpairs, compute_smallest_eigenpairs


class Embedding(NamedTuple):
    """The eigenvectors that all trials with the same graph and η share."""

    labels: Ints
    """A representative node of each node's module before any part is split, or UNASSIGNED."""
    parts: tuple[tuple[Ints, Eigenpairs], ...]
    """The nodes and eigenpairs of each large component. Each is embedded separately."""
    max_dimensions: int
    """The largest number of dimensions that can be requested."""

    def iter_points(self, dimensions: int) -> Iterator[tuple[Ints, Floats]]:
        """Normalise the rows of each part. No row is 0, as the first vector is positive.

        Args:
            dimensions: Number of eigenvectors. The last one's whole eigenspace is included.

        Yields:
            The nodes of each part, and their unit rows.

        Raises:
            ValueError: dimensions exceeds `max_dimensions`.
        """
        if dimensions > self.max_dimensions:
            raise ValueError(
                f"dimensions = {dimensions} exceeds the embedding's "
                f"max_dimensions = {self.max_dimensions}."
            )
        for nodes, eigenpairs in self.parts:
            rows = np.ascontiguousarray(eigenpairs.get_leading_vectors(dimensions))
            yield nodes, rows / np.linalg.norm(rows, axis=1, keepdims=True)


def embed_graph(graph: Graph, *, eta: float, dimensions: int) -> Embedding:
    """Compute the top eigenvectors of D^(-1/2) S D^(-1/2), where S is the edge similarity.

    Args:
        graph: Adjacency matrix.
        eta: As in `compute_edge_similarity`.
        dimensions: Largest number of dimensions that will be requested.

    Returns:
        An embedding that is valid for this number of dimensions and every smaller one.

    Raises:
        ConvergenceError: The eigenvectors cannot be computed accurately.
    """
    components = find_components(graph)
    labels, parts = components.labels, []
    subgraphs = iter_large_subgraphs(graph, components)
    for nodes, component in zip(components.large, subgraphs, strict=True):
        similarity = compute_edge_similarity(component, eta=eta)
        # At η = 0 the similarity graph can be disconnected. The rule for fragments applies again.
        pieces = find_components(similarity)
        labels[nodes] = np.where(pieces.labels == UNASSIGNED, nodes, nodes[pieces.labels])
        piece_graphs = iter_large_subgraphs(similarity, pieces)
        for members, piece in zip(pieces.large, piece_graphs, strict=True):
            eigenpairs = compute_smallest_eigenpairs(piece, beta=1.0, count=dimensions)
            parts.append((nodes[members], _canonicalise_basis(eigenpairs)))
    return Embedding(labels, tuple(parts), dimensions)


def cluster_graph(graph: Graph, embedding: Embedding, *, epsilon: float, dimensions: int) -> Ints:
    """Split the large components into their ε-closures.

    Args:
        graph: Adjacency matrix.
        embedding: Result of `embed_graph(graph)`.
        epsilon: Points closer than this are neighbours.
        dimensions: Number of eigenvectors.

    Returns:
        For each node, a representative node of its module, or UNASSIGNED.

    Raises:
        ValueError: dimensions exceeds `embedding.max_dimensions`.
    """
    labels = embedding.labels.copy()
    for nodes, points in embedding.iter_points(dimensions):
        labels[nodes] = nodes[synchronise_points(points, epsilon)]
    return labels


def compute_neighbour_distance(embedding: Embedding, *, dimensions: int, count: int) -> float:
    """Compute the mean distance from an embedded point to its nearest neighbours.

    Args:
        embedding: Result of `embed_graph`.
        dimensions: Number of eigenvectors.
        count: Number of neighbours of each point.

    Returns:
        The mean, or 0 if no node is embedded.

    Raises:
        ValueError: dimensions exceeds `embedding.max_dimensions`.
    """
    from scipy.spatial import KDTree

    distances = [np.empty(0)]
    for _, points in embedding.iter_points(dimensions):
        ranks = list(range(2, min(count + 1, len(points)) + 1))
        distances.append(np.mean(KDTree(points).query(points, ranks)[0], axis=1))
    means = np.concatenate(distances)
    return float(means.mean()) if len(means) else 0.0


def _canonicalise_basis(eigenpairs: Eigenpairs) -> Eigenpairs:
    """Replace the basis of each repeated eigenvalue by orthonormal projections of fixed vectors.

    The sine acts on each coordinate, so the basis matters, and the solver's basis depends on the
    number of vectors requested. Signs do not matter, as the sine is odd.
    """
    vectors = eigenpairs.vectors.copy()
    starts = np.flatnonzero(np.diff(eigenpairs.values, prepend=-np.inf) >= eigenpairs.min_gap)
    for start, stop in pairwise([*starts, len(eigenpairs.values)]):
        if stop - start > 1:
            basis = vectors[:, start:stop]
            probes = np.random.default_rng(0).standard_normal(basis.shape)
            basis[:] = basis @ np.linalg.qr(basis.T @ probes).Q
    return eigenpairs._replace(vectors=vectors)
