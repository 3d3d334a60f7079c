"""The last round of complete linkage, on the matrix of the remaining clusters.

The matrix holds lower bounds on squared distances, each within the sketch's `max_error` of the true
value. The bounds decide a merge when no other pair is within that error. Otherwise the candidates
are compared by exact keys. Bounds are float32 viewed as int32, which preserves their order and
vectorises better.
"""

from typing import NamedTuple

import numpy as np

from algorithms import simd
from algorithms.arrays import Floats32, Ints, Ints32
from algorithms.jit import inner, kernel, step
from algorithms.linkage.complete.sketch import (
    BLOCK_ROWS,
    TILE_ROWS,
    Sketch,
    build_sketch,
    compute_tile,
    load_lanes,
)
from algorithms.linkage.keys import MAX_KEY, Clusters, compute_cluster_key, decode_distance_range
from algorithms.simd import WIDE_LANE_COUNT

type Bounds = Ints32
_MAX_BOUND = 2**31 - 1
_NOT_CACHED = 0


class _State(NamedTuple):
    bounds: Bounds
    row_minima: Bounds
    """A lower bound on the minimum of each row."""
    absorbed_mask: Bounds
    """_MAX_BOUND for absorbed clusters, else 0. A bitwise OR with a row excludes them."""
    merges: Bounds
    """Rows (kept, absorbed)."""
    applied: Ints
    """The number of merges applied to each row. Applying them lazily avoids writes to columns."""
    next_member: Ints
    """A merged cluster is a linked list of the round's initial clusters, terminated by -1."""


def merge_remaining_clusters(clusters: Clusters, dimensions: int, k: int) -> Ints:
    """Merge clusters until k remain.

    Args:
        clusters: More than k clusters.
        dimensions: Number of coordinates before padding.
        k: Number of clusters to leave.

    Returns:
        For each cluster, the cluster that absorbed it, or itself.
    """
    cluster_count, point_count = len(clusters.indptr) - 1, len(clusters.points)
    sketch = build_sketch(clusters.points, np.arange(point_count + 1), dimensions)
    # The padding has distance 0, so it raises no bound of the last cluster.
    cluster_of = np.full(len(sketch.rows), cluster_count - 1)
    cluster_of[:point_count] = np.repeat(np.arange(cluster_count), np.diff(clusters.indptr))
    bounds = np.zeros((cluster_count, cluster_count), np.float32)
    _compute_bounds(
        sketch,
        cluster_of,
        simd.allocate_aligned_zeros((BLOCK_ROWS, WIDE_LANE_COUNT), np.float32),
        bounds,
    )
    np.fill_diagonal(bounds.view(np.int32), _MAX_BOUND)
    state = _State(
        bounds.view(np.int32),
        row_minima=bounds.view(np.int32).min(axis=1),
        absorbed_mask=np.zeros(cluster_count, np.int32),
        merges=np.empty((cluster_count - k, 2), np.int32),
        applied=np.zeros(cluster_count, np.int64),
        next_member=np.full(cluster_count, -1),
    )
    _merge_closest_pairs(clusters, state, sketch.max_error)
    parent = np.arange(cluster_count)
    parent[state.merges[:, 1]] = state.merges[:, 0]
    return parent


@kernel
def _compute_bounds(sketch: Sketch, cluster_of: Ints, farthest: Floats32, bounds: Floats32) -> None:
    """Reduce the distances of all points to the maximum for each pair of clusters."""
    rows = sketch.rows
    for row_start in range(0, len(rows), BLOCK_ROWS):
        for column_start in range(row_start, len(rows), WIDE_LANE_COUNT):
            end = min(row_start + BLOCK_ROWS, column_start + WIDE_LANE_COUNT)
            panel = sketch.panels[column_start // WIDE_LANE_COUNT]
            first = cluster_of[row_start]
            cluster_count = cluster_of[end - 1] + 1 - first
            for i in range(row_start, end, TILE_ROWS):
                tile = compute_tile(rows, i, panel)
                for row in range(TILE_ROWS):
                    a = cluster_of[i + row] - first
                    simd.store(farthest, a, 0, simd.maximum(tile[row], load_lanes(farthest, a, 0)))
            for lane in range(WIDE_LANE_COUNT):
                target = bounds[cluster_of[column_start + lane], first:]
                for a in range(cluster_count):
                    target[a] = max(target[a], farthest[a, lane])
            for a in range(cluster_count):
                simd.store(farthest, a, 0, simd.multiply(load_lanes(farthest, a, 0), 0))
    for row_start in range(0, len(bounds), 16):  # mirror in strips, for cache locality
        for b in range(row_start, len(bounds)):
            for a in range(row_start, min(row_start + 16, b)):
                bounds[a, b] = bounds[b, a]


@kernel
def _merge_closest_pairs(clusters: Clusters, state: _State, max_error: float) -> None:
    bounds, row_minima, absorbed_mask, merges, _, next_member = state
    key_cache = np.full((0, 0), _NOT_CACHED)
    merge_count = total_tie_count = 0
    while merge_count < len(merges):
        lowest = _find_minimum(row_minima, absorbed_mask)
        a = _find_column(row_minima, absorbed_mask, lowest)
        _update_row(state, a, merge_count)
        if row_minima[a] != lowest:
            continue
        b = _find_column(bounds[a], absorbed_mask, lowest)
        ceiling = _round_to_bound(np.int32(lowest).view(np.float32) + max_error, 1)
        if _count_bounds_up_to(row_minima, absorbed_mask, ceiling) > 2:
            # With many ties the same candidates recur, so their keys are worth caching.
            if total_tie_count > 8 * len(bounds) and not len(key_cache):
                key_cache = np.full((len(bounds), len(bounds)), _NOT_CACHED)
            a, b, tie_count = _resolve_ties(clusters, state, key_cache, a, b, merge_count)
            total_tie_count += tie_count
        _update_row(state, b, merge_count)
        kept, absorbed = bounds[a], bounds[b]
        for c in range(len(kept)):
            kept[c] = max(kept[c], absorbed[c])
        merges[merge_count, 0], merges[merge_count, 1], absorbed_mask[b] = a, b, _MAX_BOUND
        merge_count += 1
        while next_member[a] >= 0:
            a = next_member[a]
        next_member[a] = b


@step
def _update_row(state: _State, c: int, merge_count: int) -> None:
    """Apply the outstanding merges to row c, and recompute its minimum."""
    row, merges = state.bounds[c], state.merges
    for merge in range(state.applied[c], merge_count):
        a, b = np.uint32(merges[merge, 0]), np.uint32(merges[merge, 1])
        row[a] = max(row[a], row[b])
    state.applied[c], state.row_minima[c] = merge_count, _find_minimum(row, state.absorbed_mask)


@inner
def _round_to_bound(squared: float | np.float32, direction: int) -> int:
    """Round a squared distance to a bound above (direction 1) or below (-1) it."""
    return max(np.float32(squared).view(np.int32) + direction, 0)  # type: ignore[return-value]


@step
def _find_minimum(row: Bounds, absorbed_mask: Bounds) -> int:
    minimum = np.int32(_MAX_BOUND)
    for i in range(len(row)):
        minimum = min(minimum, np.int32(row[i] | absorbed_mask[i]))
    return minimum  # type: ignore[return-value]


@step
def _find_column(row: Bounds, absorbed_mask: Bounds, bound: int) -> int:
    column = np.int32(0)
    for i in range(len(row)):
        column = max(column, np.int32(i if np.int32(row[i] | absorbed_mask[i]) == bound else 0))
    return int(column)


@step
def _count_bounds_up_to(row: Bounds, absorbed_mask: Bounds, ceiling: int) -> int:
    count = 0
    for i in range(len(row)):
        count += np.int32(row[i] | absorbed_mask[i]) <= np.int32(ceiling)  # type: ignore[assignment]
    return count


@step
def _resolve_ties(
    clusters: Clusters, state: _State, key_cache: Ints, a: int, b: int, merge_count: int
) -> tuple[int, int, int]:
    """Return the pair with the smallest exact key, given a candidate, and the number compared."""
    bounds, row_minima, absorbed_mask = state.bounds, state.row_minima, state.absorbed_mask
    best, tie_count = _compute_exact_key(clusters, state, key_cache, a, b), 0
    ceiling = _round_to_bound(decode_distance_range(best)[1] ** 2, 1)
    for c in range(len(bounds)):
        if row_minima[c] | absorbed_mask[c] <= ceiling:
            _update_row(state, c, merge_count)
            for d in range(c):
                is_candidate = bounds[c, d] | absorbed_mask[d] <= ceiling
                if is_candidate and (c != max(a, b) or d != min(a, b)):
                    key = _compute_exact_key(clusters, state, key_cache, c, d)
                    tie_count += 1
                    if key < best:
                        a, b, best = c, d, key
    return a, b, tie_count


@step
def _compute_exact_key(clusters: Clusters, state: _State, key_cache: Ints, a: int, b: int) -> int:
    """Return the exact key of two clusters, and raise their bound to it.

    Unless it is empty, key_cache stores the keys of the round's initial clusters.
    """
    points, indices, indptr = clusters
    key, i = 0, a
    while i >= 0:
        j = b
        while j >= 0:
            pair_key = key_cache[i, j] if len(key_cache) else _NOT_CACHED
            if pair_key == _NOT_CACHED:
                pair_key = compute_cluster_key(points, indices, indptr, i, j, MAX_KEY)
                if len(key_cache):
                    key_cache[i, j] = pair_key
            key, j = max(key, pair_key), state.next_member[j]
        i = state.next_member[i]
    bound = max(state.bounds[a, b], _round_to_bound(decode_distance_range(key)[0] ** 2, -1))
    state.bounds[a, b] = state.bounds[b, a] = bound
    return key
