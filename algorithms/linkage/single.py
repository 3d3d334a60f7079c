"""Single linkage: Prim's minimum spanning tree, one row of distances at a time."""

import numpy as np

from algorithms.arrays import Floats, Ints
from algorithms.jit import kernel
from algorithms.linkage.panels import (
    allocate_rows,
    build_panels,
    compute_costs,
    copy_point,
    find_nearest,
)
from algorithms.linkage.tree import TIE_TOLERANCE, MergeTree, allocate_tree
from algorithms.simd import WIDE_LANE_COUNT


def build_spanning_tree(points: Floats, *, manhattan: bool) -> MergeTree:
    """Merge points by single linkage.

    Args:
        points: A row for each point.
        manhattan: Whether distances are Manhattan instead of Euclidean.

    Returns:
        All merges, which are the edges of a minimum spanning tree.
    """
    point_count, panels, tree = len(points), build_panels(points), allocate_tree(len(points))
    tree_distance, source = np.full(point_count, np.inf), np.zeros(point_count, np.int64)
    row, ids = allocate_rows(1, panels), np.arange(point_count)
    _grow_tree(points, panels, manhattan, row, ids, tree_distance, source, tree)
    return tree


@kernel
def _grow_tree(
    points: Floats,
    panels: Floats,
    manhattan: bool,
    row: Floats,
    ids: Ints,
    tree_distance: Floats,
    source: Ints,
    tree: MergeTree,
) -> None:
    """Add the nearest point to the tree until it has all points.

    For c < end, point ids[c] is outside the tree, at tree_distance[c] from its point source[c].
    """
    newest = column = 0
    for merge in range(len(points) - 1):
        end = len(points) - 1 - merge
        copy_point(panels, end, column)
        ids[column], source[column] = ids[end], source[end]
        tree_distance[column] = tree_distance[end]
        compute_costs(
            points[newest : newest + 1], panels[: end // WIDE_LANE_COUNT + 1], manhattan, row
        )
        for c in range(end):
            distance = row[0, c] if manhattan else np.sqrt(row[0, c])
            if distance < tree_distance[c] - TIE_TOLERANCE:
                tree_distance[c], source[c] = distance, newest
        newest, tree.heights[merge] = find_nearest(tree_distance, ids, end)
        for c in range(end):
            column = c if ids[c] == newest else column
        tree.kept[merge], tree.absorbed[merge] = source[column], newest
