"""Exact distances as integer keys, which define a strict order on all pairs of points.

A key holds the distance in multiples of DISTANCE_RESOLUTION, then a code of the pair's indices.
Distances that differ only by rounding therefore tie, and a tie goes to the earlier pair. The key of
two clusters is the maximum key of their pairs. No two points are more than 2 apart.
"""

from typing import NamedTuple

import numpy as np

from algorithms import simd
from algorithms.arrays import Floats, Ints
from algorithms.jit import inner, kernel

DISTANCE_RESOLUTION = 2.0**-33
CODE_BITS = 28
MAX_KEY = 2**63 - 1
"""Greater than the key of any pair."""

LANE_COUNT = 8
_load = simd.make_loader(LANE_COUNT)


class Clusters(NamedTuple):
    """Points sorted by cluster: cluster a is rows indptr[a] to indptr[a + 1]."""

    points: Floats
    """Padded with zeros to a multiple of LANE_COUNT columns."""
    indices: Ints
    """The index of each row in the input, which breaks ties."""
    indptr: Ints


@inner
def compute_squared_distance(points: Floats, i: int, j: int) -> float:
    """Return the squared distance of rows i and j. Unlike a cosine, it resolves tiny angles."""
    difference = simd.subtract(_load(points, i, 0), _load(points, j, 0))
    sums = simd.multiply(difference, difference)
    for axis in range(LANE_COUNT, points.shape[1], LANE_COUNT):
        difference = simd.subtract(_load(points, i, axis), _load(points, j, axis))
        sums = simd.add(sums, simd.multiply(difference, difference))
    return simd.sum_lanes(sums)  # type: ignore[no-any-return]


@inner
def compute_squared_norm(points: Floats, i: int) -> float:
    """Return the squared norm of row i."""
    sums = simd.multiply(_load(points, i, 0), 0)
    for axis in range(0, points.shape[1], LANE_COUNT):
        sums = simd.add(sums, simd.multiply(_load(points, i, axis), _load(points, i, axis)))
    return simd.sum_lanes(sums)  # type: ignore[no-any-return]


@inner
def decode_distance_range(key: int) -> tuple[float, float]:
    """Return a lower and an upper bound on the distance of a pair with this key."""
    steps = key >> CODE_BITS
    return max(steps - 1, 0) * DISTANCE_RESOLUTION, (steps + 1) * DISTANCE_RESOLUTION


@inner
def compute_cluster_key(
    points: Floats, indices: Ints, indptr: Ints, a: int, b: int, max_key: int
) -> int:
    """Return the key of clusters a and b, or return early with any key above max_key."""
    key = 0
    for i in range(indptr[a], indptr[a + 1]):
        for j in range(indptr[b], indptr[b + 1]):
            steps = int(np.sqrt(compute_squared_distance(points, i, j)) / DISTANCE_RESOLUTION + 0.5)
            low, high = min(indices[i], indices[j]), max(indices[i], indices[j])
            code = (high * (high - 1) // 2 + low) & ((1 << CODE_BITS) - 1)
            key = max(key, steps << CODE_BITS | code)
        if key > max_key:
            break
    return key


@kernel
def compute_cluster_keys(clusters: Clusters, pairs: Ints, out: Ints) -> None:
    """Write the key of each pair of clusters to out."""
    points, indices, indptr = clusters
    for i in range(len(out)):
        out[i] = compute_cluster_key(points, indices, indptr, pairs[i, 0], pairs[i, 1], MAX_KEY)
