import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from algorithms.clustering.refinement import refine_partition
from algorithms.labels import renumber_modules
from algorithms.metrics.structure import compute_modularity, compute_module_sizes, sum_module_edges
from algorithms.synthetic import planted_scale_free
from tests.graphs import (
    BARBELL,
    make_clique,
    make_path,
    make_scale_free,
    make_union,
    randomise_weights,
)


def compute_objective(graph, labels, module_count, balance):
    sizes = np.bincount(labels, minlength=module_count)
    return (
        compute_modularity(sum_module_edges(graph, labels))
        - balance * sizes.var() / sizes.mean() ** 2
    )


@given(st.integers(0, 1000), st.integers(2, 8), st.sampled_from([0, 0.1, 3]))
def test_refinement_never_lowers_objective(seed, module_count, balance):
    graph = randomise_weights(make_scale_free(60, seed=seed))
    start = renumber_modules(np.random.default_rng(seed).integers(module_count, size=60))
    once = refine_partition(graph, start, balance=balance, max_size=None, seed=seed)
    values = [
        compute_objective(graph, labels, start.max() + 1, balance) for labels in (start, once)
    ]
    assert values[1] > values[0]
    if len(set(once)) == start.max() + 1:
        twice = refine_partition(graph, once, balance=balance, max_size=None, seed=seed + 1)
        assert compute_objective(graph, twice, start.max() + 1, balance) >= values[1] - 1e-12


def test_refinement_moves_only_the_mislabelled_node():
    graph = make_union(BARBELL, make_path(1), make_clique(3))
    labels = np.int32([1, 0, 0, 0, 1, 1, 1, 1, -1, 2, 2, 2])
    refined = refine_partition(graph, labels, balance=0.1, max_size=None, seed=0)
    assert refined.tolist() == [0, 0, 0, 0, 1, 1, 1, 1, -1, 2, 2, 2]


def test_refinement_merges_groups_where_single_moves_fail():
    """Each planted module starts in two halves, and only merging them helps."""
    graph, planted = planted_scale_free(600, 6, mixing=0.05, mean_degree=12, seed=0)
    halves = refine_partition(
        graph, renumber_modules(planted * 2 + np.arange(600) % 2), balance=9, max_size=50, seed=0
    )
    merged = refine_partition(graph, halves, balance=0, max_size=None, seed=0)
    assert (
        compute_modularity(sum_module_edges(graph, merged))
        >= compute_modularity(sum_module_edges(graph, renumber_modules(planted))) - 1e-3
    )


def test_refinement_respects_balance_and_max_size():
    graph, start = make_scale_free(500), renumber_modules(np.arange(500) % 10)

    def compute_refined_sizes(balance, max_size=None, seed=0):
        return compute_module_sizes(
            refine_partition(graph, start, balance=balance, max_size=max_size, seed=seed)
        )

    assert compute_refined_sizes(3).std() < compute_refined_sizes(0).std() / 2
    assert max(compute_refined_sizes(0, 55, seed).max() for seed in range(10)) == 55
