"""Lower bounds on all pairwise distances, computed in float32 tiles and never stored.

A sketched squared distance is one dot product, of (x, |x|², 1) and (-2y, 1, |y|²). The norms are
reduced by the worst rounding error, so it is never above the true value and at most `max_error`
below. With centroids for x and y, and mean squared norms, it bounds the mean squared distance of
two clusters, and so their maximum.
"""

from typing import Any, NamedTuple

import numpy as np

from algorithms import simd
from algorithms.arrays import Floats, Floats32, Ints
from algorithms.jit import inner, kernel
from algorithms.linkage.keys import compute_squared_norm
from algorithms.simd import WIDE_LANE_COUNT

TILE_ROWS = 4
"""Rows that are multiplied with a panel at once."""
BLOCK_ROWS = 512
"""Rows that stay in cache during a pass over the panels."""

load_lanes = simd.make_loader(WIDE_LANE_COUNT)


class Sketch(NamedTuple):
    """The two factors, padded to a multiple of WIDE_LANE_COUNT items."""

    rows: Floats32
    panels: Floats32
    """The other factor, transposed WIDE_LANE_COUNT items at a time."""
    max_error: float


def build_sketch(points: Floats, indptr: Ints, dimensions: int) -> Sketch:
    """Build the factors of the sketched distances.

    Args:
        points: A padded row for each point.
        indptr: Item a is points[indptr[a] : indptr[a + 1]].
        dimensions: Number of coordinates before padding.

    Returns:
        The sketch of the items.
    """
    item_count = simd.pad_length(len(indptr) - 1, WIDE_LANE_COUNT)
    rows = simd.allocate_aligned_zeros((item_count, dimensions + 2), np.float32)
    panels = simd.allocate_aligned_zeros(
        (item_count // WIDE_LANE_COUNT, dimensions + 2, WIDE_LANE_COUNT), np.float32
    )
    error = 2.0**-23 * (dimensions + 8)
    max_norm = _fill_factors(points, indptr, 1 - error, rows, panels)
    return Sketch(rows, panels, 4 * error * max_norm)


@kernel
def _fill_factors(
    points: Floats, indptr: Ints, norm_scale: float, rows: Floats32, panels: Floats32
) -> float:
    """Fill both factors, and return the largest squared norm."""
    dimensions = rows.shape[1] - 2
    sums, max_norm = np.empty(dimensions), 0.0
    for a in range(len(indptr) - 1):
        weight, norm = 1 / (indptr[a + 1] - indptr[a]), 0.0
        for axis in range(dimensions):
            sums[axis] = 0
        for i in range(indptr[a], indptr[a + 1]):
            norm += compute_squared_norm(points, i) * weight
            for axis in range(dimensions):
                sums[axis] += points[i, axis]
        panel, lane = divmod(a, WIDE_LANE_COUNT)
        for axis in range(dimensions):
            rows[a, axis] = sums[axis] * weight
        for axis in range(dimensions):
            panels[panel, axis, lane] = -2 * rows[a, axis]
        rows[a, dimensions] = panels[panel, dimensions + 1, lane] = norm * norm_scale
        rows[a, dimensions + 1] = panels[panel, dimensions, lane] = 1
        max_norm = max(max_norm, norm)
    return max_norm


@inner
def compute_tile(rows: Floats32, i: int, panel: Floats32) -> tuple[Any, Any, Any, Any]:
    """Return the sketched squared distances from TILE_ROWS rows, starting at i, to a panel."""
    i = np.uint32(i)  # type: ignore[assignment]  # omits checks for a negative index
    a = b = c = d = simd.multiply(load_lanes(panel, 0, 0), 0)
    for axis in range(rows.shape[1]):
        lanes = load_lanes(panel, axis, 0)
        a = simd.add(a, simd.multiply(lanes, rows[i, axis]))
        b = simd.add(b, simd.multiply(lanes, rows[i + 1, axis]))
        c = simd.add(c, simd.multiply(lanes, rows[i + 2, axis]))
        d = simd.add(d, simd.multiply(lanes, rows[i + 3, axis]))
    return a, b, c, d
