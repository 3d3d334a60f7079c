import igraph
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from algorithms.graph import list_edges
from algorithms.labels import renumber_modules
from algorithms.metrics.structure import (
    compute_cohesion,
    compute_modularity,
    compute_module_sizes,
    compute_size_cv,
    sum_module_edges,
)
from tests.graphs import BARBELL, make_barbell, make_scale_free, randomise_weights

HALVES = np.repeat(np.int32([0, 1]), 4)


def test_modularity_gives_expected_values_on_barbell():
    assert compute_modularity(sum_module_edges(BARBELL, HALVES)) == pytest.approx(11 / 26)
    sums = sum_module_edges(make_barbell(0.5) * 1000, HALVES)
    assert compute_modularity(sums) == pytest.approx(0.46)


@given(st.lists(st.integers(-1, 5), min_size=30, max_size=30), st.integers(0, 100))
def test_modularity_matches_igraph_with_unassigned_nodes_as_singletons(modules, seed):
    graph, labels = randomise_weights(make_scale_free(30, seed=seed)), renumber_modules(modules)
    source, target, weight = list_edges(graph)
    membership = [label if label >= 0 else 6 + node for node, label in enumerate(labels)]
    expected = igraph.Graph(list(zip(source, target, strict=True))).modularity(membership, weight)
    assert compute_modularity(sum_module_edges(graph, labels)) == pytest.approx(expected)


def test_size_cv_uses_sample_deviation_and_excludes_unassigned_nodes():
    sizes = compute_module_sizes(np.int32([0, 0, 0, 1, -1]))
    assert compute_size_cv(sizes) == pytest.approx(2**0.5 / 2)
    assert compute_size_cv(compute_module_sizes(np.int32([0, 0]))) == 0


def test_cohesion_mixes_edge_count_and_weight_by_rho():
    sums = sum_module_edges(make_barbell(0.5), HALVES)
    expected = 2 * (0.25 * 12 / 13 + 0.75 * 12 / 12.5)
    assert compute_cohesion(sums, rho=0.25) == pytest.approx(expected)
