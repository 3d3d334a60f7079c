from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse.csgraph import laplacian

from algorithms.clustering import bisection
from algorithms.graph import extract_subgraph, find_components
from algorithms.labels import renumber_modules
from algorithms.metrics.structure import compute_modularity, sum_module_edges
from algorithms.spectral import ConvergenceError, Eigenpairs, compute_smallest_eigenpairs
from tests import graphs
from tests.graphs import (
    BARBELL,
    EDGE_CASES,
    build_from_pairs,
    make_clique,
    make_path,
    make_star,
    make_union,
)

SPLIT_RULES = list(product(["zero", "median"], [False, True]))
parametrize_rules = pytest.mark.parametrize(("threshold", "normalized"), SPLIT_RULES)


def run_bisection(graph, k, threshold="zero", normalized=True, max_k=None):
    splits = bisection.compute_splits(
        graph, k=max_k or k, threshold=threshold, normalized=normalized
    )
    return renumber_modules(bisection.cluster_graph(graph, splits, k=k)).tolist()


def compute_dense_fiedler_vector(graph, normalized):
    return np.linalg.eigh(laplacian(graph.toarray(), normed=normalized))[1][:, 1]


def run_dense_reference(graph, k, normalized):
    """Try the sign split of every module, and keep the one with the highest modularity."""
    labels = np.zeros(graph.shape[0], np.int32)
    for new in range(1, k):
        candidates = []
        for module in np.flatnonzero(np.bincount(labels) > 1):
            nodes, candidate = np.flatnonzero(labels == module), labels.copy()
            vector = compute_dense_fiedler_vector(extract_subgraph(graph, nodes), normalized)
            candidate[nodes[vector > 0]] = new
            candidates.append(candidate)
        labels = max(
            candidates, key=lambda candidate: compute_modularity(sum_module_edges(graph, candidate))
        )
    return renumber_modules(labels).tolist()


@st.composite
def draw_graph(draw):
    size = draw(st.integers(2, 14))
    endpoints = st.integers(0, size - 1)
    pairs = {
        (min(p), max(p)) for p in draw(st.lists(st.tuples(endpoints, endpoints))) if p[0] != p[1]
    }
    graph = build_from_pairs(size, sorted(pairs))
    return graphs.make_read_only(
        graphs.randomise_weights(graph, decades=draw(st.sampled_from([0, 1, 6])))
    )


@parametrize_rules
def test_bisection_finds_cliques(threshold, normalized):
    assert run_bisection(BARBELL, 2, threshold, normalized) == [0] * 4 + [1] * 4
    assert (
        run_bisection(make_union(BARBELL, BARBELL), 4, threshold, normalized)
        == np.repeat(range(4), 4).tolist()
    )


@pytest.mark.parametrize("normalized", [False, True])
@pytest.mark.parametrize("size", [60, 400])
def test_sign_splits_match_dense_reference(size, normalized):
    graph = graphs.randomise_weights(graphs.make_scale_free(size, links=4))
    assert run_bisection(graph, 7, "zero", normalized) == run_dense_reference(graph, 7, normalized)


@pytest.mark.parametrize("normalized", [False, True])
def test_median_split_matches_dense_reference(normalized):
    graph = graphs.randomise_weights(graphs.make_scale_free(400, links=4))
    vector = compute_dense_fiedler_vector(graph, normalized)
    assert (
        run_bisection(graph, 2, "median", normalized)
        == renumber_modules(vector > np.median(vector)).tolist()
    )


def test_bisection_excludes_fragments_from_k():
    graph = make_union(make_path(2), BARBELL, make_path(1))
    assert run_bisection(graph, 2) == [2, 2] + [0] * 4 + [1] * 4 + [-1]
    assert run_bisection(make_union(BARBELL, BARBELL), 1) == [0] * 8 + [1] * 8
    assert run_bisection(build_from_pairs(3, []), 2) == [-1] * 3


@pytest.mark.parametrize(("weights", "expected"), [([5, 1], [1, 1, 0]), ([1, 5], [1, 0, 0])])
def test_sign_split_assigns_zero_entries_to_minimise_cut(weights, expected):
    graph = build_from_pairs(3, [(0, 1), (1, 2)], weights)
    side = bisection._split_at_zero(graph, lambda _: np.array([1.0, 0, -1]), graph.sum(axis=1))
    assert side.tolist() == expected


def test_sign_split_assigns_zero_entries_to_negative_side_on_equal_cuts():
    assert run_bisection(make_path(5), 2) == [1, 1, 0, 0, 0]
    assert run_bisection(make_star(6), 2) == [0, 1, 0, 0, 0, 0]


def test_sign_split_balances_components_of_disconnected_part():
    graph = make_union(make_clique(4), make_clique(3), make_clique(3), make_path(2))
    side = bisection._split_at_zero(graph, None, graph.sum(axis=1))
    assert side.tolist() == [False] * 4 + [True] * 6 + [False] * 2


@parametrize_rules
@pytest.mark.parametrize("name", EDGE_CASES)
def test_bisection_is_independent_of_basis_and_weight_scale(
    name, threshold, normalized, monkeypatch
):
    def rotate_eigenpairs(graph, **options):
        values, vectors, min_gap = compute_smallest_eigenpairs(graph, **options)
        rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(len(values) - 1,) * 2))[0]
        return Eigenpairs(
            values, np.column_stack([vectors[:, 0], -vectors[:, 1:] @ rotation]), min_gap
        )

    expected = run_bisection(EDGE_CASES[name], 5, threshold, normalized)
    monkeypatch.setattr(bisection, "compute_smallest_eigenpairs", rotate_eigenpairs)
    assert run_bisection(EDGE_CASES[name] * 1e-30, 5, threshold, normalized) == expected


@settings(max_examples=60)
@given(draw_graph(), st.sampled_from(SPLIT_RULES), st.integers(1, 14))
def test_bisection_returns_k_modules_independently_of_max_k(graph, rule, k):
    large = find_components(graph).large
    nodes = np.concatenate([np.empty(0, int), *large])
    labels = run_bisection(graph, k, *rule)
    assert len(set(np.take(labels, nodes))) == min(max(k, len(large)), len(nodes))
    assert run_bisection(graph, k, *rule, max_k=14) == labels


def test_bisection_rejects_k_above_max_k():
    with pytest.raises(ValueError, match=r"k = 3 exceeds .* max_k = 2"):
        run_bisection(BARBELL, 3, max_k=2)


@settings(max_examples=100)
@given(draw_graph())
def test_halve_graph_marks_half_of_the_nodes(graph):
    assert bisection.halve_graph(graph).sum() == (graph.shape[0] + 1) // 2


def test_halve_graph_keeps_components_whole_where_possible():
    assert bisection.halve_graph(build_from_pairs(3, [])).tolist() == [True, True, False]
    graph = make_union(make_path(2), make_clique(4), make_path(2))
    assert bisection.halve_graph(graph).tolist() == [0, 0, 1, 1, 1, 1, 0, 0]
    assert bisection.halve_graph(BARBELL).tolist() == [True] * 4 + [False] * 4


def test_halve_graph_falls_back_on_convergence_error(monkeypatch):
    def raise_error(*_, **__):
        raise ConvergenceError

    monkeypatch.setattr(bisection, "compute_smallest_eigenpairs", raise_error)
    assert renumber_modules(bisection.halve_graph(make_path(6))).tolist() == [0, 0, 0, 1, 1, 1]


@pytest.mark.parametrize(("decades", "normalized"), [(0, False), (0, True), (2, False), (2, True)])
def test_fiedler_vector_of_star_is_an_eigenvector(decades, normalized):
    graph = graphs.randomise_weights(make_star(9), decades=decades)
    matrix = laplacian(graph.toarray(), normed=normalized)
    vector = bisection.compute_fiedler_vector(graph, normalized=normalized)
    assert vector.max() == pytest.approx(1)
    np.testing.assert_allclose(matrix @ vector, np.linalg.eigvalsh(matrix)[1] * vector, atol=1e-12)


def test_halve_graph_skips_solver_on_star(monkeypatch):
    monkeypatch.delattr(bisection, "compute_smallest_eigenpairs")
    assert bisection.halve_graph(make_star(20_000)).sum() == 10_000
