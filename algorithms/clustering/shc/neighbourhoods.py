"""Sums over each point's ε-neighbourhood, and the components of the ε-graph, without its edges.

This is a dual traversal of a k-d tree. Two boxes that are entirely farther apart than ε are
skipped, and two that are entirely within ε are linked in one step, so only pairs near distance ε
cost time. Points and boxes are rows of the same tables, points first. A box's values are the total
of its points' values, and its sums are propagated to its points at the end.
"""

from typing import NamedTuple

import numpy as np

from algorithms import simd
from algorithms.arrays import Floats, Ints
from algorithms.clustering.shc.kdtree import (
    LANE_COUNT,
    MAX_LEAF_SIZE,
    KdTree,
    build_kdtree,
    compute_distance_bounds,
    load_lanes,
)
from algorithms.jit import inner, kernel, step

_load_leaf = simd.make_loader(MAX_LEAF_SIZE)


class _Tables(NamedTuple):
    """A row for each point and each box."""

    values: Floats
    sums: Floats
    """The total of the values of the rows that a row is linked to."""
    roots: Ints
    """A union-find forest of the links."""


def sum_neighbourhoods(points: Floats, values: Floats, epsilon: float) -> tuple[Floats, Ints]:
    """Sum values over the points closer than ε to each point, itself included.

    Args:
        points: A row of coordinates for each point.
        values: A row for each point. The first column must be positive.
        epsilon: Radius of a neighbourhood.

    Returns:
        The sums, and for each point a representative point of its component in the ε-graph.
    """
    (point_count, dimensions), width = points.shape, values.shape[1]
    tree, box_count = build_kdtree(points)
    coordinates = np.zeros((dimensions, point_count + MAX_LEAF_SIZE))
    coordinates[:, :point_count] = points[tree.order].T
    shape = 2, point_count + box_count, simd.pad_length(width, LANE_COUNT)
    table, sums = simd.allocate_aligned_zeros(shape, np.float64)
    table[:point_count, :width] = values[tree.order]
    roots = np.arange(point_count + box_count)
    stack, masks = np.empty((2 * box_count, 2), np.int64), np.empty(MAX_LEAF_SIZE, np.int64)
    max_squared = np.nextafter(min(epsilon, 1e150) ** 2, 0.0)
    _accumulate_sums(tree, coordinates, max_squared, _Tables(table, sums, roots), stack, masks)
    inverse_order = np.empty(point_count, np.int64)
    inverse_order[tree.order] = np.arange(point_count)
    return sums[inverse_order, :width], tree.order[roots[inverse_order]]


@kernel
def _accumulate_sums(
    tree: KdTree, coordinates: Floats, max_squared: float, tables: _Tables, stack: Ints, masks: Ints
) -> None:
    """Total the values up the tree, link the rows within ε, and propagate the sums down."""
    values, sums, roots = tables
    point_count, row_count, parent = len(tree.order), len(roots), tree.parent
    for point in range(point_count):
        _add_row(values, parent[point], values, point)
    for row in range(row_count - 1, point_count, -1):
        _add_row(values, parent[row], values, row)
    _traverse_box_pairs(tree, coordinates, max_squared, tables, stack, masks)
    for index in range(point_count + 1, row_count + point_count):
        row = index if index < row_count else index - row_count  # boxes top-down, then points
        if sums[parent[row], 0] > 0:
            _add_row(sums, row, sums, parent[row])
            _unite_sets(roots, row, parent[row])
    for point in range(point_count):
        roots[point] = roots[roots[point]]


@step
def _traverse_box_pairs(
    tree: KdTree, coordinates: Floats, max_squared: float, tables: _Tables, stack: Ints, masks: Ints
) -> None:
    """Link each pair of points within ε once, through the largest boxes that allow it."""
    order, start, stop, child, low, high, _ = tree
    stack[0, 0], stack[0, 1], depth = 0, 0, 1
    while depth:
        depth -= 1
        a, b = stack[depth, 0], stack[depth, 1]
        nearest, farthest = compute_distance_bounds(low, high, a, b)
        if nearest > max_squared:
            continue
        if stop[a] - start[a] > stop[b] - start[b]:
            a, b = b, a  # b is the larger box, which is split or fills the lanes
        if farthest <= max_squared and a == b:
            _add_row(tables.sums, len(order) + a, tables.values, len(order) + a)
        elif farthest <= max_squared:
            _link_rows(tables, len(order) + a, len(order) + b)
        elif not child[b]:
            _mark_neighbours(coordinates, max_squared, start[a], stop[a], start[b], masks)
            _link_leaves(tree, tables, a, b, masks)
        elif a == b:
            for pair in range(3):
                stack[depth, 0], stack[depth, 1] = child[a] + pair // 2, child[a] + (pair > 0)
                depth += 1
        else:
            for half in range(2):
                stack[depth, 0], stack[depth, 1] = a, child[b] + half
                depth += 1


@step
def _mark_neighbours(
    coordinates: Floats, max_squared: float, start: int, stop: int, leaf_start: int, masks: Ints
) -> None:
    """For each point in start:stop, set a bit for each neighbour in the leaf at leaf_start."""
    for point in range(start, stop):
        squares = simd.multiply(_load_leaf(coordinates, 0, leaf_start), 0.0)
        for axis in range(len(coordinates)):
            difference = simd.subtract(
                _load_leaf(coordinates, axis, leaf_start), coordinates[axis, point]
            )
            squares = simd.add(squares, simd.multiply(difference, difference))
        masks[point - start] = simd.compare_less_equal(squares, max_squared)


@step
def _link_leaves(tree: KdTree, tables: _Tables, a: int, b: int, masks: Ints) -> None:
    """Link each point of leaf a to the points of leaf b whose bits are set in its mask."""
    start, leaf_start, box = tree.start[a], tree.start[b], len(tree.order) + b
    full_mask = (1 << (tree.stop[b] - leaf_start)) - 1
    for point in range(start, tree.stop[a]):
        mask = masks[point - start] & full_mask
        if a == b:
            _add_row(tables.sums, point, tables.values, point)
            mask &= (1 << (point - start)) - 1
        if mask == full_mask:
            _link_rows(tables, point, box)
            continue
        while mask:
            _link_rows(tables, point, leaf_start + simd.count_trailing_zeros(mask))
            mask &= mask - 1


@inner
def _link_rows(tables: _Tables, a: int, b: int) -> None:
    """Make all the points of one row neighbours of all those of another."""
    _add_row(tables.sums, a, tables.values, b)
    _add_row(tables.sums, b, tables.values, a)
    _unite_sets(tables.roots, a, b)


@inner
def _add_row(target: Floats, row: int, source: Floats, source_row: int) -> None:
    for column in range(0, target.shape[1], LANE_COUNT):
        total = simd.add(load_lanes(target, row, column), load_lanes(source, source_row, column))
        simd.store(target, row, column, total)


@inner
def _unite_sets(roots: Ints, a: int, b: int) -> None:
    """Join two sets by Rem's algorithm. A row points to an earlier one, so a root is a point."""
    while roots[a] != roots[b]:
        if roots[a] < roots[b]:
            a, b = b, a
        parent_row = roots[a]
        roots[a] = roots[b]
        a = parent_row
