import numpy as np
import pytest
from scipy.stats import poisson

from algorithms.consensus.statistics import compute_edge_statistics
from algorithms.graph import build_graph, list_edges
from algorithms.groups import build_groups
from tests.graphs import BARBELL, make_clique, make_ring, make_union


def test_edge_statistics_equal_worked_values_on_barbell():
    statistics = compute_edge_statistics(BARBELL, build_groups([[0, 1, 2, 3], [1, 5, 6]], 8))
    expected_edges = (3 * 4 * 3 + 3 * 3 * 3) / 26  # Σ d_i d_j / Σd over the clique's pairs
    assert statistics.density == pytest.approx([1, 1 / 3])
    assert statistics.cohesiveness == pytest.approx([6 / (6 + 1 + 8), 1 / (1 + 7 + 6)])
    assert statistics.mean_weight.tolist() == [1, 1]
    assert statistics.surprise == pytest.approx(
        [6 * np.log(6 / expected_edges) - 6 + expected_edges, 0]
    )


def test_surprise_is_close_below_the_poisson_tail():
    graph = make_union(make_clique(8), make_ring(400))
    (surprise,) = compute_edge_statistics(graph, build_groups([range(8)], 408)).surprise
    exact = -poisson.logsf(28 - 1, 28 * 7 * 7 / graph.nnz)
    assert exact - 3 < surprise < exact


def test_surprise_rises_with_inner_weight_but_only_logarithmically():
    ring, pair = make_ring(1000), build_groups([[0, 1]], 1000)

    def compute_surprise(weight):
        graph = build_graph(1000, *list_edges(ring)[:2], [weight, *[1] * 999])
        return compute_edge_statistics(graph, pair).surprise[0]

    light, heavy, huge = map(compute_surprise, (1, 1e3, 1e6))
    assert light < heavy < huge < 2 * heavy
