"""How well modules match a reference's groups. Both may overlap.

With t = |C∩G| for a module C and a group G, every score follows from t, the Jaccard index
t / |C∪G| and the affinity ω = t² / (|C||G|). A node in no module counts as a module of its own.
The four size-weighted means are Song and Singh's (2009); the others are Nepusz, Yu and
Paccanaro's (2012), and ignore modules of fewer than three nodes.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from algorithms.arrays import Floats, Ints32
from algorithms.groups import Groups, compute_group_sizes
from algorithms.jit import kernel
from algorithms.metrics.matching import compute_max_matching_weight

OVERLAP_SCORES = (
    *("jaccard_c", "pr_c", "jaccard_g", "pr_g"),
    *("fraction", "precision", "f_measure", "accuracy", "mmr", "composite"),
)
MIN_COMPLEX_SIZE = 3
MATCH_AFFINITY_THRESHOLD = 0.25
"""A module and a group match if their affinity exceeds this."""
MMR_AFFINITY_THRESHOLD = 0.2
"""The maximum matching ratio pairs only those whose affinity exceeds this."""

# Rows of the tables of best values. The last two count only modules large enough to be complexes.
_JACCARD, _AFFINITY, _SHARED, _MATCHED = range(4)


class GroupIndex(NamedTuple):
    """A reference prepared for scoring: the groups of each node, and the size of each group."""

    memberships: csr_array
    sizes: Ints32


def index_groups(groups: Groups) -> GroupIndex:
    """Return the index of a reference's groups, which any number of comparisons can share."""
    return GroupIndex(groups.T.tocsr(), compute_group_sizes(groups))


def compute_overlap_scores(modules: Groups, reference: GroupIndex) -> dict[str, float]:
    """Score modules against a reference.

    Args:
        modules: The modules to score.
        reference: Result of `index_groups`, on the same nodes.

    Returns:
        A value for each name in OVERLAP_SCORES. A ratio with a denominator of 0 is 0.
    """
    shared, module_sizes = modules @ reference.memberships, compute_group_sizes(modules)
    module_best, group_best = np.zeros((4, len(module_sizes))), np.zeros((4, len(reference.sizes)))
    mmr_weights = np.zeros(shared.nnz)
    pairs = shared.indptr, shared.indices, shared.data
    total_overlap = _compare_pairs(
        *pairs, module_sizes, reference.sizes, module_best, group_best, mmr_weights
    )
    is_unassigned = np.ones(modules.shape[1], np.int32)
    is_unassigned[modules.indices] = 0
    if unassigned_count := int(is_unassigned.sum()):
        # A singleton inside G has Jaccard index and affinity 1 / |G|.
        floor = (is_unassigned @ reference.memberships > 0) / np.maximum(reference.sizes, 1)
        np.maximum(group_best[:_SHARED], floor, out=group_best[:_SHARED])

    member_count, group_count = int(reference.sizes.sum()), len(reference.sizes)
    by_module = _compute_weighted_means(module_best, module_sizes, modules.nnz + unassigned_count)
    by_group = _compute_weighted_means(group_best, reference.sizes, member_count)
    fraction = _divide_or_zero(group_best[_MATCHED].sum(), group_count)
    complex_count = int((module_sizes >= MIN_COMPLEX_SIZE).sum())
    precision = _divide_or_zero(module_best[_MATCHED].sum(), complex_count)
    f_measure = _divide_or_zero(2 * fraction * precision, fraction + precision)
    sensitivity = _divide_or_zero(group_best[_SHARED].sum(), member_count)
    accuracy = math.sqrt(sensitivity * _divide_or_zero(module_best[_SHARED].sum(), total_overlap))
    matching = compute_max_matching_weight(shared.indptr, shared.indices, mmr_weights)
    mmr = _divide_or_zero(matching, group_count)
    composite = fraction + accuracy + mmr
    values = *by_module, *by_group, fraction, precision, f_measure, accuracy, mmr, composite
    return dict(zip(OVERLAP_SCORES, values, strict=True))


def _compute_weighted_means(best: Floats, weights: Ints32, total: float) -> list[float]:
    """Return the mean best Jaccard index and affinity, in which a singleton scores 0."""
    sums = (best[:_SHARED] * (weights * (weights > 1))).sum(axis=1)
    return [_divide_or_zero(value, total) for value in sums]


def _divide_or_zero(numerator: float, denominator: float) -> float:
    return float(numerator / denominator) if denominator else 0.0


@kernel
def _compare_pairs(
    indptr: Ints32,
    indices: Ints32,
    shared: Ints32,
    module_sizes: Ints32,
    group_sizes: Ints32,
    module_best: Floats,
    group_best: Floats,
    mmr_weights: Floats,
) -> float:
    """Write the best values of each side and the weights for mmr, and return ΣΣ t."""
    total_overlap = 0.0
    for module in range(len(module_sizes)):
        size = float(module_sizes[module])
        for pair in range(indptr[module], indptr[module + 1]):
            group, t = indices[pair], float(shared[pair])
            jaccard = t / (size + group_sizes[group] - t)
            affinity = t * t / (size * group_sizes[group])
            is_complex = 1.0 if size >= MIN_COMPLEX_SIZE else 0.0
            is_match = affinity > MATCH_AFFINITY_THRESHOLD
            values = jaccard, affinity, is_complex * t, is_complex * is_match
            for row in range(len(values)):
                module_best[row, module] = max(module_best[row, module], values[row])
                group_best[row, group] = max(group_best[row, group], values[row])
            total_overlap += is_complex * t
            mmr_weights[pair] = is_complex * affinity * (affinity > MMR_AFFINITY_THRESHOLD)
    return total_overlap
