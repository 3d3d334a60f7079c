"""Detection of identical points, such as the leaves of one hub, so that each is clustered once."""

from typing import NamedTuple

import numpy as np

from algorithms import simd
from algorithms.arrays import Floats, Ints
from algorithms.jit import kernel
from algorithms.linkage.keys import LANE_COUNT, compute_squared_distance

DUPLICATE_TOLERANCE = 1e-9
"""Points of the unit ball within this distance are identical."""


class CollapsedPoints(NamedTuple):
    """Points, and which of them are identical."""

    points: Floats
    """All points, centred, and padded with zeros to a multiple of LANE_COUNT columns."""
    position: Floats
    """Their projections on a line."""
    order: Ints
    """The point indices by increasing position."""
    representatives: Ints
    """For each point, the first point that is identical to it."""


def collapse_duplicates(points: Floats) -> CollapsedPoints:
    """Find identical points, by comparing those whose projections on a line are close.

    Args:
        points: A row for each point of the unit ball.

    Returns:
        The centred points, their projections and their representatives.
    """
    points = _centre_points(points)
    direction = np.random.default_rng(0).normal(size=points.shape[1])
    position = points @ (direction / np.linalg.norm(direction))
    order = position.argsort()
    representatives = np.arange(len(points))
    _assign_representatives(points, position, order, representatives)
    return CollapsedPoints(points, position, order, representatives)


def _centre_points(points: Floats) -> Floats:
    """Move the densest region to the origin, where float32 is most precise, and pad the rows."""
    point_count, dimensions = points.shape
    sample = np.sort(points[:: point_count // 32 + 1], axis=0)
    centred = np.zeros((point_count, simd.pad_length(dimensions, LANE_COUNT)))
    np.subtract(points, sample[len(sample) // 2], out=centred[:, :dimensions])
    return centred


@kernel
def _assign_representatives(
    points: Floats, position: Floats, order: Ints, representatives: Ints
) -> None:
    """Set each point's representative to the first point that is identical to it."""
    distinct, count = np.empty(len(order), np.int64), 0
    first = np.empty(len(order), np.int64)
    for i in order:
        index = count - 1
        while index >= 0 and position[i] - position[distinct[index]] <= DUPLICATE_TOLERANCE:
            squared = compute_squared_distance(points, i, distinct[index])
            if squared <= DUPLICATE_TOLERANCE * DUPLICATE_TOLERANCE:
                break
            index -= 1
        else:
            index, distinct[count], first[count] = count, i, i
            count += 1
        representatives[i], first[index] = index, min(first[index], i)
    for i in order:
        representatives[i] = first[representatives[i]]
