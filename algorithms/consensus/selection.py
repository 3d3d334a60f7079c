"""Greedy selection of groups by a score that falls as similar groups are selected.

A group's novelty is its members' mean of 1 / (1 + Σ r²), over the selected groups that contain the
member, where r is the smaller size over the larger. A variant of a selected group therefore has
novelty near 1/2, and a much larger or smaller group near 1. Novelty never rises, so it is
recomputed only for the group at the top of the heap.
"""

import heapq
from typing import NamedTuple

import numpy as np

from algorithms.arrays import Floats, Ints, Ints32
from algorithms.groups import Groups
from algorithms.jit import kernel, step

NOVELTY_EXPONENT = 1.5


class _SelectedGroups(NamedTuple):
    """A linked list for each node, of the entries of `indices` at which selected groups hold it."""

    first_entries: Ints
    next_entries: Ints
    owners: Ints
    shared_counts: Ints
    """For each group; all 0 between calls of `_compare_with_selected`."""


def select_groups(
    groups: Groups, score: Floats, min_novelty: Floats, max_overlap: float
) -> tuple[Ints, Floats]:
    """Repeatedly select the group with the highest score · novelty^NOVELTY_EXPONENT.

    Args:
        groups: The candidates. Ties go to the first.
        score: A value of 0 or more for each.
        min_novelty: A group is dropped when its novelty is below this value of its own.
        max_overlap: A group is dropped when its Jaccard index to a selected one is above this.

    Returns:
        The selected rows in order, and the novelty at which each was selected.
    """
    rows, novelty = np.empty(len(score), np.int64), np.empty(len(score))
    count = _run_selection(
        groups.indptr,
        groups.indices,
        groups.shape[1],
        score,
        min_novelty,
        float(max_overlap),
        rows,
        novelty,
    )
    return rows[:count], novelty[:count]


@kernel
def _run_selection(
    indptr: Ints32,
    indices: Ints32,
    node_count: int,
    score: Floats,
    min_novelty: Floats,
    max_overlap: float,
    rows: Ints,
    novelties: Floats,
) -> int:
    next_entries, owners = np.full(len(indices), -1), np.full(len(indices), -1)
    selected = _SelectedGroups(
        np.full(node_count, -1), next_entries, owners, np.full(len(score), 0)
    )
    heap, count = [(-score[group], group) for group in range(len(score))], 0
    heapq.heapify(heap)
    while heap:
        _, group = heapq.heappop(heap)
        novelty, overlap = _compare_with_selected(indptr, indices, group, selected)
        if overlap > max_overlap or novelty < min_novelty[group]:
            continue
        item = -score[group] * novelty**NOVELTY_EXPONENT, group
        if heap and heap[0] < item:
            heapq.heappush(heap, item)
            continue
        rows[count], novelties[count], count = group, novelty, count + 1
        for entry in range(indptr[group], indptr[group + 1]):
            next_entries[entry], owners[entry] = selected.first_entries[indices[entry]], group
            selected.first_entries[indices[entry]] = entry
    return count


@step
def _compare_with_selected(
    indptr: Ints32, indices: Ints32, group: int, selected: _SelectedGroups
) -> tuple[float, float]:
    """Return a group's novelty, and its highest Jaccard index to a selected group."""
    first_entries, next_entries, owners, shared_counts = selected
    nodes = indices[indptr[group] : indptr[group + 1]]
    novelty = overlap = 0.0
    for node in nodes:
        entry, divisor = first_entries[node], 1.0
        while entry >= 0:
            other = owners[entry]
            other_size = indptr[other + 1] - indptr[other]
            shared_counts[other] += 1
            overlap = max(
                overlap, shared_counts[other] / (len(nodes) + other_size - shared_counts[other])
            )
            divisor += (min(len(nodes), other_size) / max(len(nodes), other_size)) ** 2
            entry = next_entries[entry]
        novelty += 1 / divisor
    for node in nodes:
        entry = first_entries[node]
        while entry >= 0:
            shared_counts[owners[entry]], entry = 0, next_entries[entry]
    return novelty / len(nodes), overlap
