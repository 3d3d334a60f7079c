"""Kuramoto dynamics among points closer than ε, until every point is in a closure.

A closure is a connected component of the ε-graph that is a clique. Coincident points are merged
into one point, whose mass is their number.
"""

import numpy as np

from algorithms.arrays import Floats, Ints
from algorithms.clustering.shc.neighbourhoods import sum_neighbourhoods

MAX_ROUNDS = 1000
COINCIDENCE_TOLERANCE = 1e-10
"""Points coincide if no coordinate differs by more than this fraction of ε."""


def synchronise_points(points: Floats, epsilon: float, *, max_rounds: int = MAX_ROUNDS) -> Ints:
    """Move each point x by the mean of sin(y - x) over its neighbours y, until it is in a closure.

    Args:
        points: A row for each point.
        epsilon: Points closer than this are neighbours.
        max_rounds: In the last round, every component counts as a closure.

    Returns:
        For each point, the index of a representative point of its closure.
    """
    parent = np.arange(len(points))
    ids = parent.copy()
    mass: Ints = np.ones(len(points), np.int64)
    for remaining in reversed(range(max_rounds)):
        order, run = _group_coincident_points(points, COINCIDENCE_TOLERANCE * epsilon)
        starts = np.flatnonzero(np.diff(run, prepend=-1))
        first = order[starts]
        parent[ids[order]] = ids[first][run]
        points, ids, mass = points[first], ids[first], np.add.reduceat(mass[order], starts)

        component, neighbour_mass, shift = _compute_shifts(points, mass, epsilon)
        is_open = np.zeros(len(points), np.bool_)
        is_open[component[neighbour_mass < np.bincount(component, mass)[component]]] = remaining > 0
        is_active = is_open[component]
        parent[ids[~is_active]] = ids[component[~is_active]]
        if not is_active.any():
            break
        points, ids, mass = (points + shift)[is_active], ids[is_active], mass[is_active]
    while (parent != parent[parent]).any():
        parent = parent[parent]
    return parent


def _group_coincident_points(points: Floats, tolerance: float) -> tuple[Ints, Ints]:
    """Sort the points by a fixed projection. Return that order, and each point's run in it."""
    order = (points @ np.sqrt(np.arange(2, points.shape[1] + 2))).argsort()
    differs = (abs(np.diff(points[order], axis=0)) > tolerance).any(axis=1)
    return order, np.append(0, differs.cumsum())


def _compute_shifts(points: Floats, mass: Ints, epsilon: float) -> tuple[Ints, Floats, Floats]:
    """Return each point's component, the mass of its neighbourhood, and its shift.

    As sin(y - x) = sin y cos x - cos y sin x, only sums over the neighbourhood are needed.
    """
    sin, cos = np.sin(points), np.cos(points)
    values = np.column_stack([np.ones(len(points)), sin, cos]) * mass[:, None]
    sums, component = sum_neighbourhoods(points, values, epsilon)
    boundary = 1 + points.shape[1]
    neighbour_mass, sines, cosines = sums[:, :1], sums[:, 1:boundary], sums[:, boundary:]
    return component, neighbour_mass[:, 0], (sines * cos - cosines * sin) / neighbour_mass
