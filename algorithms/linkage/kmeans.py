"""k-means by Lloyd's algorithm with greedy k-means++ seeding; k-medians for Manhattan distance.

The costs from every centre to every point are stored, so a round recomputes only those of the
centres that moved. Few move in late rounds.
"""

import numpy as np

from algorithms.arrays import Floats, Ints, Mask
from algorithms.jit import kernel
from algorithms.linkage.panels import allocate_rows, build_panels, compute_costs

MAX_ROUNDS = 300
MAX_IMPROVED_COST_RATIO = 1 - 1e-9
"""A cost replaces an earlier one only below this fraction of it, so that rounding breaks no tie."""


def cluster_by_kmeans(points: Floats, sizes: Floats, k: int, *, manhattan: bool, seed: int) -> Ints:
    """Cluster weighted points by k-means or k-medians.

    Args:
        points: More than k distinct points.
        sizes: The multiplicity of each point.
        k: Number of clusters.
        manhattan: Whether to run k-medians on Manhattan distances.
        seed: Seed for the initial centres.

    Returns:
        For each point, the index of the first point of its cluster.
    """
    panels = build_panels(points)
    costs = _seed_centres(points, panels, sizes, k, manhattan, seed)
    new_costs, min_costs = allocate_rows(k, panels), np.empty(len(points))
    labels = np.full(len(points), k)
    for _ in range(MAX_ROUNDS):
        previous, labels = labels, np.empty_like(labels)
        _assign_points(costs, min_costs, labels)
        _fill_empty_clusters(labels, min_costs, k)
        if not len(changed := np.flatnonzero(labels != previous)):
            break
        moved = np.zeros(k + 1, np.bool_)
        moved[labels[changed]] = moved[previous[changed]] = True
        compute_centres = _compute_medians if manhattan else _compute_means
        centres = compute_centres(points, sizes, labels, moved[:k])
        compute_costs(centres, panels, manhattan, new_costs)
        costs[moved[:k]] = new_costs[: len(centres)]
    representatives: Ints = np.unique(labels, return_index=True)[1][labels]
    return representatives


def _seed_centres(
    points: Floats, panels: Floats, sizes: Floats, k: int, manhattan: bool, seed: int
) -> Floats:
    """Return the costs from k initial centres, each the best of 2 + ln k points drawn by cost."""
    draws = np.random.default_rng(seed).random((k, 2 + int(np.log(k))))
    costs, candidate_costs = allocate_rows(k, panels), allocate_rows(draws.shape[1], panels)
    min_costs, cumulative = np.full(len(points), np.inf), sizes.cumsum()
    for centre, draw in enumerate(draws):
        candidates = cumulative.searchsorted(draw * cumulative[-1], side="right")
        compute_costs(points[candidates], panels, manhattan, candidate_costs)
        best = _choose_candidate(candidate_costs, sizes, min_costs, cumulative, np.zeros(len(draw)))
        costs[centre] = candidate_costs[best]
    return costs


@kernel
def _choose_candidate(
    candidate_costs: Floats, sizes: Floats, min_costs: Floats, cumulative: Floats, totals: Floats
) -> int:
    """Return the candidate that gives the lowest total cost, and update min_costs."""
    for i in range(len(sizes)):
        for row in range(len(candidate_costs)):
            totals[row] += sizes[i] * min(min_costs[i], candidate_costs[row, i])
    best, total = 0, 0.0
    for row in range(len(candidate_costs)):
        if totals[row] < totals[best] * MAX_IMPROVED_COST_RATIO:
            best = row
    for i in range(len(sizes)):
        min_costs[i] = min(min_costs[i], candidate_costs[best, i])
        total = cumulative[i] = total + sizes[i] * min_costs[i]
    return best


@kernel
def _assign_points(costs: Floats, min_costs: Floats, labels: Ints) -> None:
    """Assign each point to the centre of lowest cost."""
    for i in range(len(labels)):
        min_costs[i] = np.inf
    for centre in range(len(costs)):
        for i in range(len(labels)):
            if costs[centre, i] < min_costs[i] * MAX_IMPROVED_COST_RATIO:
                min_costs[i], labels[i] = costs[centre, i], centre


def _fill_empty_clusters(labels: Ints, min_costs: Floats, k: int) -> None:
    """Move to each empty cluster the point of highest cost that is not a singleton."""
    while not (counts := np.bincount(labels, minlength=k)).all():
        cost = np.where(counts[labels] > 1, min_costs, -1)
        labels[np.argmax(cost >= cost.max() * MAX_IMPROVED_COST_RATIO)] = counts.argmin()


def _compute_means(points: Floats, sizes: Floats, labels: Ints, selected: Mask) -> Floats:
    sums, totals = np.zeros((len(selected), points.shape[1])), np.zeros(len(selected))
    _sum_points(points, sizes, labels, selected, sums, totals)
    return sums[selected] / totals[selected, None]


@kernel
def _sum_points(
    points: Floats, sizes: Floats, labels: Ints, selected: Mask, sums: Floats, totals: Floats
) -> None:
    for i in range(len(labels)):
        label, size = labels[i], sizes[i]
        if selected[label]:
            totals[label] += size
            for axis in range(points.shape[1]):
                sums[label, axis] += size * points[i, axis]


def _compute_medians(points: Floats, sizes: Floats, labels: Ints, selected: Mask) -> Floats:
    members = np.repeat(np.arange(len(labels)), sizes.astype(np.int64))
    member_labels = labels[members]
    return np.array(
        [np.median(points[members[member_labels == c]], axis=0) for c in np.flatnonzero(selected)]
    )
