"""A round of complete linkage that considers only close pairs.

The round lists every pair of clusters up to a maximum key. A merged cluster is within that key only
of the common neighbours of its parts, so the list suffices for every merge up to that key.
"""

import numpy as np

from algorithms import simd
from algorithms.arrays import Floats, Ints, Ints32
from algorithms.jit import kernel, step
from algorithms.linkage.complete.sketch import (
    BLOCK_ROWS,
    TILE_ROWS,
    Sketch,
    build_sketch,
    compute_tile,
)
from algorithms.linkage.keys import (
    Clusters,
    compute_cluster_key,
    compute_cluster_keys,
    decode_distance_range,
)
from algorithms.simd import WIDE_LANE_COUNT

MEAN_NEIGHBOUR_COUNT = 12
"""Close pairs to list per cluster. It affects the speed, never the result."""

_REMOVED = -1


def merge_close_clusters(clusters: Clusters, dimensions: int, position: Floats, k: int) -> Ints:
    """Merge the closest clusters.

    Args:
        clusters: More than k clusters, sorted by position.
        dimensions: Number of coordinates before padding.
        position: For each cluster, the projection of one of its points on a line.
        k: Minimum number of clusters to leave.

    Returns:
        For each cluster, the cluster that absorbed it, or itself.
    """
    cluster_count = len(position)
    max_key = _sample_max_key(clusters, cluster_count)
    sketch = build_sketch(clusters.points, clusters.indptr, dimensions)
    capacity, pair_count = 0, cluster_count * MEAN_NEIGHBOUR_COUNT
    while pair_count > capacity:
        capacity = pair_count
        pairs, keys = np.empty((capacity + 1, 2), np.int32), np.empty(capacity + 1, np.int64)
        pair_count = _list_close_pairs(clusters, sketch, position, max_key, pairs, keys)
    parent = np.arange(cluster_count)
    _merge_sorted_pairs(pairs.take(keys[:pair_count].argsort(), axis=0), parent, cluster_count - k)
    return parent


def _sample_max_key(clusters: Clusters, cluster_count: int) -> int:
    """Return a pair's key such that a cluster has about MEAN_NEIGHBOUR_COUNT smaller keys."""
    first = np.arange(cluster_count)
    offsets = np.random.default_rng(0).integers(1, cluster_count, cluster_count)
    second = (first + offsets) % cluster_count
    keys = np.empty(cluster_count, np.int64)
    compute_cluster_keys(clusters, np.column_stack([first, second]), keys)
    rank = min(MEAN_NEIGHBOUR_COUNT, cluster_count - 1)
    return int(np.partition(keys, rank)[rank])


@kernel
def _list_close_pairs(
    clusters: Clusters, sketch: Sketch, position: Floats, max_key: int, pairs: Ints32, keys: Ints
) -> int:
    """List the pairs with key ≤ max_key, up to the buffers' capacity, and count all of them."""
    points, indices, indptr = clusters
    max_distance = decode_distance_range(max_key)[1]
    hits = np.empty(BLOCK_ROWS * WIDE_LANE_COUNT, np.int64)
    cluster_count, pair_count = len(position), 0
    for row_start in range(0, cluster_count, BLOCK_ROWS):
        row_stop = min(row_start + BLOCK_ROWS, cluster_count)
        for column_start in range(row_start, cluster_count, WIDE_LANE_COUNT):
            if position[column_start] - position[row_stop - 1] > max_distance:
                break
            end = min(row_stop, column_start + WIDE_LANE_COUNT)
            hit_count = _screen_pairs(
                sketch, row_start, end, column_start // WIDE_LANE_COUNT, max_distance, hits
            )
            for hit in range(hit_count):
                a, b = hits[hit] // WIDE_LANE_COUNT, column_start + hits[hit] % WIDE_LANE_COUNT
                if a < b < cluster_count:
                    slot = min(pair_count, len(keys) - 1)
                    pairs[slot, 0], pairs[slot, 1] = a, b
                    keys[slot] = compute_cluster_key(points, indices, indptr, a, b, max_key)
                    pair_count += keys[slot] <= max_key
    return pair_count


@step
def _screen_pairs(
    sketch: Sketch, row_start: int, end: int, panel: int, max_distance: float, hits: Ints
) -> int:
    """List row·WIDE_LANE_COUNT + lane of each pair possibly within max_distance, and count them."""
    rows, lanes = sketch.rows, sketch.panels[panel]
    max_squared = np.float32(max_distance * max_distance * (1 + 2**-20))
    count = 0
    for i in range(row_start, end, TILE_ROWS):
        a, b, c, d = compute_tile(rows, i, lanes)
        masks = (
            simd.compare_less_equal(a, max_squared),
            simd.compare_less_equal(b, max_squared),
            simd.compare_less_equal(c, max_squared),
            simd.compare_less_equal(d, max_squared),
        )
        for row in range(TILE_ROWS):
            mask = masks[row]
            while mask:
                hits[count] = (i + row) * WIDE_LANE_COUNT + simd.count_trailing_zeros(mask)
                count += 1
                mask &= mask - 1
    return count


@kernel
def _merge_sorted_pairs(pairs: Ints32, parent: Ints, max_merges: int) -> None:
    """Merge along the pairs, which are sorted by key, setting the parent of absorbed clusters."""
    incident, indptr, ends = _build_incidence_lists(pairs, len(parent))
    shared = np.full(len(parent), _REMOVED)
    for pair in range(len(pairs)):
        a, b = pairs[pair, 0], pairs[pair, 1]
        if max_merges and a != _REMOVED:
            pairs[pair, 0] = _REMOVED
            _absorb_cluster(pairs, incident, indptr, ends, a, b, shared)
            parent[b] = a
            max_merges -= 1


@step
def _build_incidence_lists(pairs: Ints32, cluster_count: int) -> tuple[Ints32, Ints, Ints]:
    """List the pairs of each cluster a in incident[indptr[a] : ends[a]]."""
    indptr, ends = np.full(cluster_count + 1, 0), np.full(cluster_count, 0)
    for pair in range(len(pairs)):
        indptr[pairs[pair, 0] + 1] += 1
        indptr[pairs[pair, 1] + 1] += 1
    for a in range(cluster_count):
        ends[a] = indptr[a]
        indptr[a + 1] += indptr[a]
    incident = np.empty(2 * len(pairs), np.int32)
    for pair in range(len(pairs)):
        for end in range(2):
            incident[ends[pairs[pair, end]]] = pair
            ends[pairs[pair, end]] += 1
    return incident, indptr, ends


@step
def _absorb_cluster(
    pairs: Ints32, incident: Ints32, indptr: Ints, ends: Ints, a: int, b: int, shared: Ints
) -> None:
    """Merge b into a. For each common neighbour keep the later pair, and remove all others."""
    for entry in range(indptr[b], ends[b]):
        pair = incident[entry]
        if pairs[pair, 0] != _REMOVED:
            shared[pairs[pair, 0] + pairs[pair, 1] - b] = entry
            pairs[pair, 0] = _REMOVED
    end = indptr[a]
    for entry in range(indptr[a], ends[a]):
        pair = incident[entry]
        if pairs[pair, 0] != _REMOVED:
            c = pairs[pair, 0] + pairs[pair, 1] - a
            pairs[pair, 0] = _REMOVED
            if indptr[b] <= shared[c] < ends[b]:  # else it is stale, from an earlier merge
                pair = incident[end] = max(pair, incident[shared[c]])
                pairs[pair, 0], pairs[pair, 1] = a, c
                end += 1
    ends[a] = end
