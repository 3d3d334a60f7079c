"""A hierarchy as a spanning tree of the points, and its cut into k clusters."""

from typing import NamedTuple

import numpy as np

from algorithms.arrays import Floats, Ints
from algorithms.linkage.keys import DISTANCE_RESOLUTION

TIE_TOLERANCE = DISTANCE_RESOLUTION
"""Distances this close are equal, so that rounding decides no merge."""


class MergeTree(NamedTuple):
    """Merges in the order they were found, which need not be by height."""

    kept: Ints
    absorbed: Ints
    """Every point but one is absorbed once."""
    heights: Floats


def allocate_tree(point_count: int) -> MergeTree:
    """Return an uninitialised tree for the merges of point_count points."""
    count = point_count - 1
    return MergeTree(np.empty(count, np.int64), np.empty(count, np.int64), np.empty(count))


def cut_tree(tree: MergeTree, k: int) -> Ints:
    """Apply the lowest merges, and break ties in the order of the tree.

    Args:
        tree: All merges.
        k: Number of clusters to leave.

    Returns:
        For each point, the index of a representative point of its cluster.
    """
    order = tree.heights.argsort()
    rank = (np.diff(tree.heights[order], prepend=0) > TIE_TOLERANCE).cumsum()
    parent = np.arange(len(order) + 1)
    applied = order[np.lexsort((order, rank))][: len(parent) - k]
    parent[tree.absorbed[applied]] = tree.kept[applied]
    return find_roots(parent)


def find_roots(parent: Ints) -> Ints:
    """Return the root of each item in a forest, where a root is its own parent."""
    while not np.array_equal(grandparent := parent[parent], parent):
        parent = grandparent
    return parent
