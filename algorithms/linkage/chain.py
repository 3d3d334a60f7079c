"""Average, Ward and complete linkage by the nearest-neighbour chain algorithm.

Under these criteria no merge brings a cluster closer to a third, so two clusters that are each
other's nearest neighbours can merge at once. The chain follows nearest neighbours to such a pair.

Euclidean Ward computes distances from the clusters' centroids. The other criteria store a row of
distances for each cluster, but a point is pending, without a row, until the chain approaches it. It
is then compared only with the other pending points, since the existing rows hold the rest. So each
distance is computed once, and the rows of absorbed clusters are reused.

Columns stay in this order: pending points, other clusters, and from `end` on absorbed clusters.
"""

from typing import NamedTuple

import numpy as np

from algorithms.arrays import Floats, Ints
from algorithms.jit import inner, kernel, step
from algorithms.linkage.panels import (
    allocate_rows,
    build_panels,
    compute_costs,
    copy_point,
    find_nearest,
)
from algorithms.linkage.tree import TIE_TOLERANCE, MergeTree, allocate_tree
from algorithms.simd import WIDE_LANE_COUNT

AVERAGE, COMPLETE, WARD, CENTROIDS = range(4)
CRITERIA = {"average": AVERAGE, "complete": COMPLETE, "ward": WARD}

BATCH_SIZE = 16
"""Pending points whose rows are computed together. It affects the speed, never the result."""
HALF_CHORD_SCALE = 0.5 + 1e-14
"""Just above 0.5, so that opposite points are exactly π apart, where arcsin magnifies rounding."""


class _State(NamedTuple):
    criterion: int
    rows: Floats
    """Distances, infinite from a cluster to itself. Under CENTROIDS there is one row."""
    centroids: Floats
    panels: Floats
    sizes: Floats
    ids: Ints
    """The first point of the cluster in each column."""
    columns: Ints
    """The inverse of ids."""
    slots: Ints
    """The row of the cluster in each column."""
    free_slots: Ints
    """The unused rows are free_slots[end - pending :]."""
    applied: Ints
    """The number of merges applied to each row. Applying them lazily avoids writes to columns."""
    merges: Floats
    """Rows (column kept, column absorbed, their two sizes, their distance)."""


def build_chain_tree(points: Floats, sizes: Floats, linkage: str, distance: str) -> MergeTree:
    """Merge points by average, Ward or complete linkage.

    Args:
        points: A row for each distinct point.
        sizes: The multiplicity of each point.
        linkage: A key of CRITERIA.
        distance: "angular", "euclidean" or "manhattan". Ward uses chords instead of angles.

    Returns:
        All merges.
    """
    point_count = len(points)
    criterion = CENTROIDS if linkage == "ward" and distance != "manhattan" else CRITERIA[linkage]
    uses_angles = distance == "angular" and criterion != CENTROIDS
    points = points * (HALF_CHORD_SCALE if uses_angles else 1)
    # Nearby points tend to share their largest axis, so in this order they share cache lines.
    ids = points.argmax(axis=1).argsort()
    panels, tree = build_panels(points[ids]), allocate_tree(point_count)
    chain = np.zeros(point_count, np.int64)
    # About half of these pages are never written, and so use no memory.
    rows = allocate_rows(1 if criterion == CENTROIDS else point_count, panels)
    slots, free_slots, applied = np.tile(np.arange(point_count), (3, 1))
    columns, merges = ids.argsort(), np.empty((point_count, 5))
    state = _State(
        criterion,
        rows,
        points,
        panels,
        sizes[ids],
        ids,
        columns,
        slots,
        free_slots,
        applied,
        merges,
    )
    pending, end, length = 0 if criterion == CENTROIDS else point_count, point_count, 1
    priority, buffer = ids.astype(np.float64), allocate_rows(BATCH_SIZE, panels)
    while end > 1:
        if pending:
            order = priority[:pending].argpartition(min(BATCH_SIZE, pending) - 1)
            batch = np.sort(order[:BATCH_SIZE])
            sources, pending_panels = points[ids[batch]], panels[: pending // WIDE_LANE_COUNT + 1]
            width = len(pending_panels) * WIDE_LANE_COUNT
            block = buffer.ravel()[: len(batch) * width].reshape(len(batch), width)
            _compute_distances(sources, pending_panels, distance, block)
            _activate_batch(state, batch, block, pending, end)
            pending -= len(batch)
        end, length = _follow_chain(state, tree, chain, priority, pending, end, length)
    return tree


def _compute_distances(sources: Floats, panels: Floats, distance: str, out: Floats) -> None:
    """Write distances to out. For unit rows, half the angle is arcsin(chord / 2)."""
    compute_costs(sources, panels, distance == "manhattan", out)
    if distance != "manhattan":
        _take_square_roots(out.ravel(), 1.0 if distance == "angular" else np.inf)
    if distance == "angular":
        np.arcsin(out, out=out)


@kernel
def _take_square_roots(values: Floats, max_value: float) -> None:
    for i in range(len(values)):
        values[i] = np.sqrt(min(values[i], max_value))


@kernel
def _activate_batch(state: _State, batch: Ints, block: Floats, pending: int, end: int) -> None:
    """Assign rows to the pending points in the sorted columns `batch`, and move those last."""
    criterion, rows, _, _, sizes, _, _, slots, free_slots, applied, _ = state
    first = pending - len(batch)
    for i in range(len(batch)):
        slot = slots[batch[i]] = free_slots[end - pending + i]
        row, distances, size = rows[slot], block[i], sizes[batch[i]]
        for c in range(pending):
            row[c] = distances[c]
        for c in range(pending if criterion == WARD else 0):
            row[c] *= np.sqrt(_compute_ward_factor(size, sizes[c]))
        row[batch[i]], applied[slot] = np.inf, len(sizes) - end
    for i in range(len(batch) - 1, -1, -1):
        _swap_columns(state, batch[i], first + i)
    for c in range(first, end):
        row = rows[slots[c]]
        for i in range(len(batch) - 1, -1, -1):
            a, b = np.uint32(batch[i]), np.uint32(first + i)
            row[a], row[b] = row[b], row[a]
    for new in range(first, pending):
        row = rows[slots[new]]
        for c in range(np.uint32(pending), np.uint32(end)):
            row[c] = rows[np.uint32(slots[c]), new]


@kernel
def _follow_chain(
    state: _State,
    tree: MergeTree,
    chain: Ints,
    priority: Floats,
    pending: int,
    end: int,
    length: int,
) -> tuple[int, int]:
    """Merge until the chain reaches a pending point, and return the new end and chain length.

    A tie goes to the chain's previous cluster, then to the smallest id.
    """
    columns = state.columns
    while end > 1:
        a, b = chain[length - 1], chain[max(length - 2, 0)]
        row = _update_row(state, columns[a], end)
        c, minimum = find_nearest(row, state.ids, end)
        if row[columns[b]] <= minimum + TIE_TOLERANCE or _contains_cluster(chain, length, c):
            a, b, height = min(a, b), max(a, b), row[columns[b]]
            merge = len(chain) - end
            tree.kept[merge], tree.absorbed[merge], tree.heights[merge] = a, b, height
            _merge_clusters(state, columns[a], columns[b], height, pending, end)
            end, length = end - 1, max(length - 2, 1)  # chain[0] is 0, which is never absorbed
        elif columns[c] >= pending:
            chain[length] = c
            length += 1
        else:
            for column in range(pending):
                priority[column] = row[column]
            priority[columns[c]] = -1
            break
    return end, length


@step
def _contains_cluster(chain: Ints, length: int, c: int) -> bool:
    """Return whether cluster c is in the chain. Near ties can lead back to it."""
    found = False
    for i in range(length):
        found |= chain[i] == c
    return found


@step
def _update_row(state: _State, c: int, end: int) -> Floats:
    """Apply the outstanding merges to the row of the cluster in column c, and return that row."""
    criterion, rows, centroids, panels, sizes, ids, _, slots, _, applied, merges = state
    size, point_count = sizes[c], len(sizes)
    row: Floats = rows[0 if criterion == CENTROIDS else slots[c]]
    if criterion == CENTROIDS:
        source = centroids[ids[c] : ids[c] + 1]
        compute_costs(source, panels[: end // WIDE_LANE_COUNT + 1], criterion != CENTROIDS, rows)
        for other in range(end):
            row[other] = np.sqrt(row[other] * _compute_ward_factor(size, sizes[other]))
        row[c] = np.inf
        return row
    for merge in range(np.uint32(applied[slots[c]]), np.uint32(point_count - end)):
        a, b = np.uint32(merges[merge, 0]), np.uint32(merges[merge, 1])
        parts = merges[merge, 2], merges[merge, 3], size
        row[a] = _combine_distances(criterion, row[a], row[b], merges[merge, 4], parts)
        row[b] = row[np.uint32(point_count - 1 - merge)]
    applied[slots[c]] = point_count - end
    return row


@step
def _merge_clusters(state: _State, a: int, b: int, height: float, pending: int, end: int) -> None:
    """Merge the cluster in column b into that in column a, and move the last cluster to b."""
    criterion, _, centroids, panels, sizes, ids, _, slots, free_slots, applied, merges = state
    size_a, size_b, merge_count = sizes[a], sizes[b], len(sizes) - end
    if criterion == CENTROIDS:
        kept, absorbed = centroids[ids[a]], centroids[ids[b]]
        for axis in range(len(kept)):
            kept[axis] += (absorbed[axis] - kept[axis]) * size_b / (size_a + size_b)
            panels[a // WIDE_LANE_COUNT, axis, a % WIDE_LANE_COUNT] = kept[axis]
    else:
        kept, absorbed = _update_row(state, a, end), _update_row(state, b, end)
        for c in range(end):
            kept[c] = _combine_distances(
                criterion, kept[c], absorbed[c], height, (size_a, size_b, sizes[c])
            )
        kept[b], applied[slots[a]] = kept[end - 1], merge_count + 1
        free_slots[end - 1 - pending] = slots[b]
        for i, value in enumerate((float(a), float(b), size_a, size_b, height)):
            merges[merge_count, i] = value
    sizes[a] += size_b
    _swap_columns(state, b, end - 1)


@step
def _swap_columns(state: _State, a: int, b: int) -> None:
    """Swap two columns, except in the rows. The panels keep only the point that moves to a."""
    _, _, _, panels, sizes, ids, columns, slots, _, _, _ = state
    copy_point(panels, b, a)
    slots[a], slots[b] = slots[b], slots[a]
    sizes[a], sizes[b] = sizes[b], sizes[a]
    ids[a], ids[b] = ids[b], ids[a]
    columns[ids[a]], columns[ids[b]] = a, b


@inner
def _compute_ward_factor(a: float, b: float) -> float:
    """Return the ratio of Ward's squared distance to the centroids', for cluster sizes a and b."""
    return 2 * a * b / (a + b)


@inner
def _combine_distances(
    criterion: int, to_a: float, to_b: float, height: float, sizes: tuple[float, float, float]
) -> float:
    """Return the distance from a cluster c to the union of a and b (Lance and Williams)."""
    a, b, c = sizes
    if criterion == AVERAGE:
        return (a * to_a + b * to_b) * (1 / (a + b))
    if criterion == COMPLETE:
        return max(to_a, to_b)
    squared = ((a + c) * to_a * to_a + (b + c) * to_b * to_b - c * height * height) / (a + b + c)
    return np.sqrt(squared)  # type: ignore[no-any-return]
