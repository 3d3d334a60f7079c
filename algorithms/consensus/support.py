"""How well each group recurs in the partitions of replicate graphs.

A group's match in a partition is the module with the highest Jaccard index to it, among those that
share at least two nodes with it. Its match in a replicate is the best of its matches in that
replicate's partitions, so a module loses nothing by existing at one scale only.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from algorithms.arrays import Floats, Indices, Ints32, Labels
from algorithms.groups import Groups
from algorithms.jit import inner, kernel

type Replicates = Sequence[Sequence[Labels]]
"""For the graph and each of its perturbed copies, the labels of every trial on it."""


class Recurrence(NamedTuple):
    """The agreement of groups with their matches. A missing match counts 0."""

    support: Floats
    """The mean Jaccard index over the replicates."""
    persistence: Floats
    """The mean Jaccard index over all partitions."""
    confidence: Floats
    """For each entry of `groups.indices`, the fraction of replicates whose match contains it."""


def compute_recurrence(groups: Groups, replicates: Replicates) -> Recurrence:
    """Match groups in each replicate. Ties go to the first partition, then to the first member."""
    sums = Recurrence(*(np.zeros(count) for count in (groups.shape[0],) * 2 + (groups.nnz,)))
    indptr, indices = groups.indptr.astype(np.uint32), groups.indices.astype(np.uint32)
    for partitions in replicates:
        # With module 0 for the unassigned nodes, the kernel needs no branch for them.
        labels = np.add(partitions, 1).astype(np.uint32)
        sizes = np.array([np.bincount(row, minlength=len(row) + 1) for row in labels], np.int32)
        _accumulate_matches(indptr, indices, labels, sizes, sums)
    replicate_count, partition_count = len(replicates) or 1, sum(map(len, replicates)) or 1
    return Recurrence(
        sums.support / replicate_count,
        sums.persistence / partition_count,
        sums.confidence / replicate_count,
    )


@kernel
def _accumulate_matches(
    indptr: Indices, indices: Indices, partitions: Indices, module_sizes: Ints32, sums: Recurrence
) -> None:
    """Add the matches in one replicate."""
    support, persistence, confidence = sums
    group_count, shared = len(support), np.zeros(module_sizes.shape[1], np.int32)
    best_jaccard = np.zeros(group_count)
    best_partition, best_module = np.zeros(group_count, np.int32), np.zeros(group_count, np.int32)
    for partition in range(len(partitions)):
        labels, sizes = partitions[partition], module_sizes[partition]
        for group in range(group_count):
            start, stop = indptr[group], indptr[group + 1]
            module, jaccard = _find_match(indices, start, stop, labels, sizes, shared)
            persistence[group] += jaccard
            if jaccard > best_jaccard[group]:
                best_jaccard[group] = jaccard
                best_partition[group], best_module[group] = partition, module
    for group in range(group_count):
        if best_jaccard[group] > 0:
            support[group] += best_jaccard[group]
            for entry in range(indptr[group], indptr[group + 1]):
                module = partitions[best_partition[group], indices[entry]]
                confidence[entry] += module == best_module[group]


@inner
def _find_match(
    indices: Indices, start: int, stop: int, labels: Indices, sizes: Ints32, shared: Ints32
) -> tuple[int, float]:
    """Return the match of indices[start:stop] and its Jaccard index. `shared` is 0 outside."""
    for entry in range(start, stop):
        shared[labels[indices[entry]]] += 1
    shared[0] = 0
    match, best_count, best_union = 0, 0, 1
    for entry in range(start, stop):
        module = labels[indices[entry]]
        count = shared[module]
        union = sizes[module] + stop - start - count
        shared[module] = 0
        if (count > 1) & (count * best_union > best_count * union):
            match, best_count, best_union = module, count, union
    return match, best_count / best_union
