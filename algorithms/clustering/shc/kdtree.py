"""A k-d tree of bounding boxes, cheap enough to rebuild whenever the points move.

Points, in tree order, and boxes share one numbering of rows: box b is row point_count + b.
"""

from typing import NamedTuple

import numpy as np

from algorithms import simd
from algorithms.arrays import Floats, Ints
from algorithms.jit import inner, kernel, step

MAX_LEAF_SIZE = 32
"""The distances from one point to the points of a leaf fill one vector."""
LANE_COUNT = 8
load_lanes = simd.make_loader(LANE_COUNT)


class KdTree(NamedTuple):
    """Boxes around ranges of points. Box 0 is the root, and children come after their parent."""

    order: Ints
    """The point indices, leaf by leaf."""
    start: Ints
    stop: Ints
    child: Ints
    """The first of a box's two adjacent children, or 0 for a leaf."""
    low: Floats
    high: Floats
    parent: Ints
    """For each row, the row of the smallest box that contains it."""


def build_kdtree(points: Floats) -> tuple[KdTree, int]:
    """Return the tree of the rows of `points`, and its number of boxes."""
    point_count, width = len(points), simd.pad_length(points.shape[1], LANE_COUNT)
    rows = np.zeros((point_count, width))
    rows[:, : points.shape[1]] = points
    start, stop, child = np.empty((3, 2 * point_count), np.int64)
    low, high = np.empty((2, 2 * point_count, width))
    parent = np.empty(3 * point_count, np.int64)
    tree = KdTree(np.arange(point_count), start, stop, child, low, high, parent)
    return tree, _build_boxes(tree, rows)


@kernel
def _build_boxes(tree: KdTree, points: Floats) -> int:
    """Bisect each box's longest side until the leaves are small. Midpoints separate clusters."""
    order, start, stop, child, low, high, parent = tree
    point_count, box, box_count = len(order), 0, 1
    start[0], stop[0] = 0, point_count
    while box < box_count:
        axis = _fit_box(tree, points, box)
        if stop[box] - start[box] <= MAX_LEAF_SIZE:
            child[box] = 0
            for point in range(start[box], stop[box]):
                parent[point] = point_count + box
        else:
            middle = _partition_box(tree, points, box, axis, (low[box, axis] + high[box, axis]) / 2)
            child[box] = box_count
            start[box_count], stop[box_count] = start[box], middle
            start[box_count + 1], stop[box_count + 1] = middle, stop[box]
            child_row = point_count + box_count
            parent[child_row] = parent[child_row + 1] = point_count + box
            box_count += 2
        box += 1
    return box_count


@step
def _fit_box(tree: KdTree, points: Floats, box: int) -> int:
    """Shrink a box to its points, and return the axis of its longest side."""
    order, start, stop, _, low, high, _ = tree
    for column in range(0, points.shape[1], LANE_COUNT):
        upper = load_lanes(points, order[start[box]], column)
        negated_lower = simd.multiply(upper, -1.0)
        for index in range(start[box] + 1, stop[box]):
            point = load_lanes(points, order[index], column)
            upper = simd.maximum(upper, point)
            negated_lower = simd.maximum(negated_lower, simd.multiply(point, -1.0))
        simd.store(high, box, column, upper)
        simd.store(low, box, column, simd.multiply(negated_lower, -1.0))
    longest = 0
    for axis in range(points.shape[1]):
        if high[box, axis] - low[box, axis] > high[box, longest] - low[box, longest]:
            longest = axis
    return longest


@step
def _partition_box(tree: KdTree, points: Floats, box: int, axis: int, pivot: float) -> int:
    """Move a box's points below the pivot to its front, and return where the others start."""
    order, start, stop = tree.order, int(tree.start[box]), int(tree.stop[box])
    middle = start
    for index in range(start, stop):
        point = order[index]
        order[index], order[middle] = order[middle], point
        middle += points[point, axis] < pivot
    return middle if middle > start else (start + stop) // 2  # identical points split anywhere


@inner
def compute_distance_bounds(low: Floats, high: Floats, a: int, b: int) -> tuple[float, float]:
    """Return the minimum and maximum squared distance between boxes a and b."""
    near = far = simd.multiply(load_lanes(low, a, 0), 0.0)
    for column in range(0, low.shape[1], LANE_COUNT):
        low_a, high_a = load_lanes(low, a, column), load_lanes(high, a, column)
        low_b, high_b = load_lanes(low, b, column), load_lanes(high, b, column)
        gap = simd.maximum(simd.subtract(low_a, high_b), simd.subtract(low_b, high_a))
        gap = simd.maximum(gap, 0.0)
        span = simd.maximum(simd.subtract(high_a, low_b), simd.subtract(high_b, low_a))
        near = simd.add(near, simd.multiply(gap, gap))
        far = simd.add(far, simd.multiply(span, span))
    return simd.sum_lanes(near), simd.sum_lanes(far)
