import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from algorithms.consensus.selection import select_groups
from algorithms.groups import build_groups


def select_literally(sets, scores, min_novelty, max_overlap):
    selected, novelties = [], []

    def compute_novelty(group):
        ratios = {
            i: min(len(group), len(sets[i])) / max(len(group), len(sets[i])) for i in selected
        }
        divisors = [1 + sum(ratios[i] ** 2 for i in selected if node in sets[i]) for node in group]
        return np.mean(np.reciprocal(np.array(divisors, float)))

    def is_eligible(index):
        overlaps = (len(sets[index] & sets[i]) / len(sets[index] | sets[i]) for i in selected)
        is_distinct = index not in selected and max(overlaps, default=0) <= max_overlap
        return is_distinct and compute_novelty(sets[index]) >= min_novelty

    while eligible := list(filter(is_eligible, range(len(sets)))):
        best = max(eligible, key=lambda i: scores[i] * compute_novelty(sets[i]) ** 1.5)
        novelties.append(compute_novelty(sets[best]))
        selected.append(best)
    return selected, novelties


@given(
    st.lists(st.frozensets(st.integers(0, 11), min_size=2), max_size=15),
    st.sampled_from([0, 0.4321]),
    st.sampled_from([0, 0.5, 1]),
    st.integers(0, 99),
)
def test_select_groups_equals_the_literal_greedy_rule(sets, min_novelty, max_overlap, seed):
    scores = np.random.default_rng(seed).random(len(sets))
    thresholds = np.full(len(sets), float(min_novelty))
    rows, novelty = select_groups(build_groups(sets, 12), scores, thresholds, max_overlap)
    expected_rows, expected_novelty = select_literally(sets, scores, min_novelty, max_overlap)
    assert rows.tolist() == expected_rows
    assert novelty == pytest.approx(expected_novelty)
