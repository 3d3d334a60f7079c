import igraph
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components

from algorithms.clustering import mcl
from algorithms.labels import renumber_modules
from algorithms.metrics.structure import compute_modularity, sum_module_edges
from tests import graphs
from tests.graphs import (
    BARBELL,
    EDGE_CASES,
    build_from_pairs,
    make_clique,
    make_path,
    make_read_only,
    make_star,
    make_union,
)


def run_mcl(graph, inflation=2.0):
    return renumber_modules(mcl.find_markov_clusters(make_read_only(graph), inflation=inflation))


def run_dense_reference(graph, inflation):
    """MCL on a dense float64 matrix, without pruning."""
    flow = graph.toarray()
    flow += np.diag(np.where(flow.any(axis=1), flow.max(axis=1), 1))
    for _ in range(200):
        flow /= flow.sum(axis=1, keepdims=True)
        flow = (flow @ flow) ** inflation
        flow[flow < 1e-100] = 0
    return renumber_modules(connected_components(flow > 1e-3 * flow.max(axis=1, keepdims=True))[1])


def prune_row(row):
    """The pruning rule, by sorting. Ties go to the first node."""
    order = np.argsort(-row, kind="stable")
    kept = order[: min(mcl.MAX_SELECTED_ENTRIES, np.count_nonzero(row >= mcl.MIN_ENTRY))]
    return kept if row[kept].sum() >= mcl.MIN_KEPT_MASS else order[: mcl.MAX_RECOVERED_ENTRIES]


def run_one_round(graph):
    node_count, flow = graph.shape[0], mcl._build_initial_flow(graph)
    squared, pruning = (
        mcl._allocate_square(flow),
        np.zeros((mcl.SUM + 1, mcl.LANE_COUNT), np.float32),
    )
    panels = mcl._allocate_panel(node_count), mcl._allocate_panel(node_count)
    mcl._run_round(
        flow, squared, np.arange(node_count), 1.0, np.arange(node_count), *panels, pruning
    )
    return flow, squared


def convert_to_dense(flow):
    matrix = np.zeros((len(flow.sizes),) * 2)
    for row, start, size in zip(matrix, flow.starts, flow.sizes, strict=True):
        row[flow.indices[start : start + size]] = flow.values[start : start + size]
    return matrix


@given(st.integers(2, 90), st.integers(0, 99), st.sampled_from([1.4, 2.0, 3.0, 5.0]))
def test_mcl_matches_unpruned_reference_on_small_graphs(size, seed, inflation):
    graph = graphs.randomise_weights(graphs.make_scale_free(size, links=3, seed=seed), seed=seed)
    assert run_mcl(graph, inflation).tolist() == run_dense_reference(graph, inflation).tolist()


def test_round_prunes_like_sorting():
    graph = graphs.randomise_weights(graphs.make_scale_free(2000, links=50), decades=0.5)
    flow, squared = run_one_round(graph)
    assert {mcl.MAX_SELECTED_ENTRIES, mcl.MAX_RECOVERED_ENTRIES} <= set(squared.sizes)
    assert squared.sizes.min() < mcl.MAX_SELECTED_ENTRIES
    for exact, actual in zip(
        (walk := convert_to_dense(flow)) @ walk, convert_to_dense(squared), strict=True
    ):
        kept = np.sort(exact[prune_row(exact)])
        np.testing.assert_allclose(np.sort(actual[actual > 0]), kept / kept.sum(), rtol=1e-3)
        np.testing.assert_allclose(actual[actual > 0], exact[actual > 0] / kept.sum(), rtol=1e-3)


def test_round_keeps_exactly_the_quota_of_tied_entries():
    graph = make_star(3000)
    assert set(run_one_round(graph)[1].sizes) == {mcl.MAX_RECOVERED_ENTRIES}
    assert not run_mcl(graph).any()


def test_mcl_finds_expected_modules():
    assert run_mcl(BARBELL).tolist() == [0] * 4 + [1] * 4
    assert run_mcl(make_union(make_clique(40), make_path(2), make_path(1))).tolist() == [0] * 40 + [
        1,
        1,
        2,
    ]
    assert run_mcl(build_from_pairs(3, [])).tolist() == [0, 1, 2]


def test_mcl_assigns_node_between_attractors_to_the_first():
    assert run_mcl(make_path(5)).tolist() == [0, 0, 0, 1, 1]


@pytest.mark.parametrize("inflation", [1.1, 2.0, 30.0])
@pytest.mark.parametrize("name", EDGE_CASES)
def test_mcl_respects_components_at_any_weight_scale(name, inflation):
    graph = EDGE_CASES[name]
    labels = run_mcl(graph, inflation)
    assert len(set(zip(labels, connected_components(graph)[1], strict=True))) == labels.max() + 1
    for scale in (2.0**-900, 2.0**900):
        assert run_mcl(graph * scale, inflation).tolist() == labels.tolist()


def test_mcl_approximates_unpruned_reference_on_larger_graph():
    graph = graphs.randomise_weights(graphs.make_scale_free(400, links=5))
    actual, exact = run_mcl(graph).tolist(), run_dense_reference(graph, 2.0).tolist()
    assert igraph.compare_communities(actual, exact, "adjusted_rand") > 0.99


def test_mcl_matches_mcl_program_on_yeast(data):
    labels = run_mcl(graph := graphs.load_yeast(data))
    assert labels.max() + 1 == pytest.approx(1219, abs=2)
    assert compute_modularity(sum_module_edges(graph, labels)) == pytest.approx(0.286, abs=1e-3)
