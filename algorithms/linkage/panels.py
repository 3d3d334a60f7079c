"""Exact distances from a few points to all points, for the linkages that work row by row.

A panel holds WIDE_LANE_COUNT points, transposed. A cost is a squared Euclidean distance or a
Manhattan distance, summed from differences in float64.
"""

import numpy as np

from algorithms import simd
from algorithms.arrays import Floats, Ints
from algorithms.jit import kernel, step
from algorithms.linkage.keys import MAX_KEY
from algorithms.linkage.tree import TIE_TOLERANCE
from algorithms.simd import WIDE_LANE_COUNT

_load = simd.make_loader(WIDE_LANE_COUNT)


def build_panels(points: Floats) -> Floats:
    """Return panels, in which panels[p, axis, lane] is points[p·WIDE_LANE_COUNT + lane, axis]."""
    point_count, dimensions = points.shape
    full_count, remainder = divmod(point_count, WIDE_LANE_COUNT)
    panels = simd.allocate_aligned_zeros((full_count + 1, dimensions, WIDE_LANE_COUNT), np.float64)
    full = points[: point_count - remainder].reshape(full_count, WIDE_LANE_COUNT, dimensions)
    panels[:full_count] = full.swapaxes(1, 2)
    panels[full_count, :, :remainder] = points[point_count - remainder :].T
    return panels


def allocate_rows(row_count: int, panels: Floats) -> Floats:
    """Return a buffer for the costs from row_count points to all points of the panels."""
    return simd.allocate_aligned_zeros((row_count, len(panels) * WIDE_LANE_COUNT), np.float64)


@kernel
def compute_costs(sources: Floats, panels: Floats, manhattan: bool, out: Floats) -> None:
    """Write the costs from each source to its row of out."""
    zeros = np.full((1, WIDE_LANE_COUNT), 0.0)
    for p in range(len(panels)):
        panel = panels[p]
        for i in range(len(sources)):
            sums = _load(zeros, 0, 0)
            for axis in range(len(panel)):
                difference = simd.subtract(_load(panel, axis, 0), sources[i, axis])
                if manhattan:
                    sums = simd.add(sums, simd.maximum(difference, simd.multiply(difference, -1)))
                else:
                    sums = simd.add(sums, simd.multiply(difference, difference))
            simd.store(out, i, p * WIDE_LANE_COUNT, sums)


@step
def copy_point(panels: Floats, source: int, target: int) -> None:
    """Copy the point in column source to column target."""
    for axis in range(panels.shape[1]):
        value = panels[source // WIDE_LANE_COUNT, axis, source % WIDE_LANE_COUNT]
        panels[target // WIDE_LANE_COUNT, axis, target % WIDE_LANE_COUNT] = value


@step
def find_nearest(row: Floats, ids: Ints, end: int) -> tuple[int, float]:
    """Return the smallest id that ties with the minimum of row[:end], and that minimum."""
    bits, min_bits, first_id = row.view(np.int64), MAX_KEY, MAX_KEY
    for c in range(end):  # the integer view has the same order, and vectorises
        min_bits = min(min_bits, bits[c])
    minimum = np.int64(min_bits).view(np.float64)
    for c in range(end):
        point_id = ids[c]
        first_id = min(first_id, point_id if row[c] <= minimum + TIE_TOLERANCE else MAX_KEY)
    return first_id, minimum
