import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from algorithms.groups import build_groups
from algorithms.metrics.overlap import OVERLAP_SCORES, compute_overlap_scores, index_groups

NODE_COUNT = 12
set_lists = st.lists(st.sets(st.integers(0, NODE_COUNT - 1), min_size=1), max_size=8)


def score_sets(modules, groups, node_count=NODE_COUNT):
    index = pickle.loads(pickle.dumps(index_groups(build_groups(groups, node_count))))
    return compute_overlap_scores(build_groups(modules, node_count), index)


def compute_jaccard(a, b):
    return len(a & b) / len(a | b)


def compute_affinity(a, b):
    return len(a & b) ** 2 / (len(a) * len(b))


def divide_or_zero(numerator, denominator):
    return numerator / denominator if denominator else 0


def solve_dense_matching(weights):
    return weights[linear_sum_assignment(weights, maximize=True)].sum()


def compute_reference_scores(modules, groups):
    def average_best_matches(sets, others, measure):
        best = [
            len(a) * max((measure(a, b) for b in others), default=0) for a in sets if len(a) > 1
        ]
        return divide_or_zero(sum(best), sum(map(len, sets)))

    all_modules = modules + [{node} for node in set(range(NODE_COUNT)).difference(*modules)]
    large = [module for module in modules if len(module) >= 3]
    t, w = (
        np.reshape([measure(r, p) for r in groups for p in large], (len(groups), len(large)))
        for measure in (lambda a, b: len(a & b), compute_affinity)
    )
    recall = divide_or_zero((w > 0.25).any(axis=1).sum(), len(groups))
    precision = divide_or_zero((w > 0.25).any(axis=0).sum(), len(large))
    sensitivity = divide_or_zero(t.max(axis=1, initial=0).sum(), sum(map(len, groups)))
    accuracy = (sensitivity * divide_or_zero(t.max(axis=0, initial=0).sum(), t.sum())) ** 0.5
    mmr = divide_or_zero(solve_dense_matching(w * (w > 0.2)), len(groups))
    return {
        "jaccard_c": average_best_matches(all_modules, groups, compute_jaccard),
        "pr_c": average_best_matches(all_modules, groups, compute_affinity),
        "jaccard_g": average_best_matches(groups, all_modules, compute_jaccard),
        "pr_g": average_best_matches(groups, all_modules, compute_affinity),
        "fraction": recall,
        "precision": precision,
        "f_measure": divide_or_zero(2 * recall * precision, recall + precision),
        "accuracy": accuracy,
        "mmr": mmr,
        "composite": recall + accuracy + mmr,
    }


@given(set_lists, set_lists)
def test_overlap_scores_match_their_definitions(modules, groups):
    assert score_sets(modules, groups) == pytest.approx(compute_reference_scores(modules, groups))


@pytest.mark.parametrize("order", [1, -1])
def test_overlap_scores_count_pair_for_jaccard_but_not_as_complex(order):
    result = score_sets([{0, 1, 2}, {3, 4}], [{0, 1, 2}, {2, 3, 4}][::order], 5)
    assert result["jaccard_c"] == pytest.approx(13 / 15)
    assert (result["fraction"], result["precision"], result["mmr"]) == (0.5, 1, 0.5)


def test_affinity_thresholds_are_exclusive():
    assert score_sets([{0, 1, 2, 3}], [{2, 3, 4, 5}])["fraction"] == 0
    assert score_sets([{0, 1, 2, 3}], [{2, 3, 4, 5}])["mmr"] == 0.25
    assert score_sets([{0, 1, 2, 3}], [{2, 3, 4, 5, 6}])["mmr"] == 0


@pytest.mark.parametrize("modules", [[], [set()]])
def test_overlap_scores_are_zero_for_empty_input(modules):
    assert score_sets(modules, []) == dict.fromkeys(OVERLAP_SCORES, 0)
