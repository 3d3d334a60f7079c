"""A hierarchy of modules, built once and cut for each k."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse.csgraph import connected_components

from algorithms.arrays import Graph, Ints, Labels
from algorithms.graph import build_graph

MODULARITY_TOLERANCE = 1e-12
"""Modularities this close differ only by rounding."""


class Dendrogram(NamedTuple):
    """The merges that lead from single nodes to a graph's components."""

    merges: Ints
    """A row for each merge, in order, with one node of each of the two modules."""
    peak: int
    """The number of merges after which modularity is highest."""


def make_dendrogram(merges: ArrayLike, gains: ArrayLike) -> Dendrogram:
    """Make a dendrogram, and locate its modularity peak. Ties go to fewer modules.

    Args:
        merges: As in `Dendrogram.merges`.
        gains: The change in modularity at each merge.

    Returns:
        The dendrogram.
    """
    modularity = np.cumsum(np.append(0.0, gains))
    peak = np.flatnonzero(modularity >= modularity.max() - MODULARITY_TOLERANCE)[-1]
    return Dendrogram(np.asarray(merges, np.int64).reshape(-1, 2), int(peak))


def cut_dendrogram(graph: Graph, dendrogram: Dendrogram, *, k: int | None = None) -> Labels:
    """Cut a dendrogram into modules.

    Args:
        graph: The graph that the dendrogram was built from.
        dendrogram: Its merges.
        k: Number of modules, not counting isolated nodes, or None for the modularity peak. A k
            below the number of components gives the components.

    Returns:
        A label for each node. An isolated node is a module of its own.
    """
    leaf_count = int(np.count_nonzero(np.diff(graph.indptr)))
    merge_count = dendrogram.peak if k is None else max(leaf_count - k, 0)
    forest = build_graph(graph.shape[0], *dendrogram.merges[:merge_count].T)
    return connected_components(forest, directed=False)[1]
