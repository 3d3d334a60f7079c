import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from algorithms.consensus.significance import Evidence, compute_q_values


def make_evidence(statistics, sizes=3, novelty=1.0):
    statistics = np.asarray(statistics, float)
    return Evidence(*np.broadcast_arrays(sizes, statistics, novelty))


def draw_null(rng, count=300):
    sizes = rng.choice([3, 4, 6, 9, 15, 40], count)
    return make_evidence(rng.gamma(3, 3 / sizes), sizes)


def test_q_values_are_ratios_of_counts_below_the_tail():
    nulls = [make_evidence(np.arange(20))] * 2
    target = make_evidence([*[1000] * 98, 9.5, 4.5])
    assert compute_q_values(target, nulls)[-2:] == pytest.approx([10 / 99, 15 / 100])


def test_q_value_above_every_null_module_follows_the_lomax_tail():
    # The top 10 of 0..10 exceed 0 by 55 in all.
    q_values = compute_q_values(make_evidence([55]), [make_evidence(np.arange(11))])
    assert q_values == pytest.approx([11 * (55 / 110) ** 10])


def test_variants_count_as_discoveries_by_their_novelty():
    nulls = [make_evidence(np.arange(40))]
    novel, variants = (make_evidence([19.5] * 100, novelty=novelty) for novelty in (1.0, 0.5))
    assert compute_q_values(novel, nulls) == pytest.approx(0.2)
    assert compute_q_values(variants, nulls) == pytest.approx(0.4)


def test_strong_class_admits_no_weak_module_of_another_class():
    nulls = [make_evidence(np.tile(np.arange(20), 2), np.repeat([3, 30], 20))]
    target = make_evidence([*[1000] * 500, 15], [*[30] * 500, 3])
    q_values = compute_q_values(target, nulls)
    assert q_values[:-1].max() < 1e-6
    assert q_values[-1] == 1


def test_class_without_nulls_is_compared_with_the_nearest_class():
    nulls = [make_evidence([*range(20), *range(100, 120)], np.repeat([3, 9], 20))]
    assert compute_q_values(make_evidence([50], 500), nulls) == 1
    assert compute_q_values(make_evidence([500], 500), nulls) < 1e-6


@pytest.mark.parametrize("null_statistics", [[], [2] * 30])
def test_null_graphs_without_a_spread_give_no_q_value_of_zero(null_statistics):
    nulls = [make_evidence(null_statistics)] * 3
    assert compute_q_values(make_evidence([9]), nulls) == pytest.approx([1 / 3])


def test_target_from_the_null_distribution_rarely_has_a_discovery():
    rng = np.random.default_rng(0)
    minima = [
        compute_q_values(draw_null(rng), [draw_null(rng) for _ in range(3)]).min()
        for _ in range(400)
    ]
    assert np.mean(np.array(minima) <= 0.05) <= 0.05


def test_false_discovery_proportion_is_within_the_rate_on_average():
    rng, proportions = np.random.default_rng(0), []
    for _ in range(200):
        target = draw_null(rng, 400)
        target.statistics[:100] += rng.uniform(10, 60, 100) / target.sizes[:100]
        is_kept = compute_q_values(target, [draw_null(rng) for _ in range(3)]) <= 0.05
        assert is_kept[:100].sum() > 30
        proportions.append(is_kept[100:].sum() / is_kept.sum())
    assert np.mean(proportions) <= 0.05


@given(st.integers(0, 999), st.integers(0, 40))
def test_q_values_are_probabilities_that_fall_as_the_statistic_rises(seed, null_count):
    rng = np.random.default_rng(seed)
    target = make_evidence(np.sort(rng.gamma(3, 2, 50)), novelty=rng.uniform(0.3, 1, 50))
    q_values = compute_q_values(target, [draw_null(rng, null_count)])
    assert ((q_values >= 0) & (q_values <= 1)).all()
    assert (np.diff(q_values) <= 0).all()
