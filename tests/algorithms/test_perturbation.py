import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from algorithms.graph import list_edges
from algorithms.perturbation import (
    PERTURBATIONS,
    add_edges,
    build_null_graph,
    replace_edges,
    rewire_edges,
)
from tests.graphs import (
    EDGE_CASES,
    make_barbell,
    make_clique,
    make_path,
    make_scale_free,
    make_star,
    randomise_weights,
)


def get_edge_set(graph):
    return set(zip(*list_edges(graph)[:2], strict=True))


@pytest.mark.parametrize("name", PERTURBATIONS)
@given(st.sampled_from(sorted(EDGE_CASES)), st.floats(0, 1), st.integers(0, 999))
def test_perturbation_keeps_graph_simple_and_reports_achieved_fraction(
    name, graph_name, fraction, seed
):
    graph = EDGE_CASES[graph_name]
    changed, achieved = PERTURBATIONS[name](graph, fraction, np.random.default_rng(seed))
    old, new = get_edge_set(graph), get_edge_set(changed)
    assert changed.nnz == 2 * len(new)
    assert (changed != changed.T).nnz == 0
    assert set(changed.data) <= set(graph.data)
    assert len(old - new) == (0 if name == "add" else round(achieved * len(old)))
    assert len(new - old) == (0 if name == "remove" else round(achieved * len(old)))
    assert achieved * len(old) <= fraction * len(old) + 1.5


@pytest.mark.parametrize("name", PERTURBATIONS)
@pytest.mark.parametrize("fraction", [0, 0.05, 0.5, 1])
def test_perturbation_achieves_any_fraction_on_sparse_graph(name, fraction):
    _, achieved = PERTURBATIONS[name](make_scale_free(999), fraction, np.random.default_rng(0))
    assert achieved == pytest.approx(fraction, abs=0.002)


@given(
    st.sampled_from([make_barbell(0.5), randomise_weights(make_scale_free(80))]),
    st.integers(0, 999),
)
def test_rewiring_and_null_graph_preserve_degrees_and_weights(graph, seed):
    rng = np.random.default_rng(seed)
    for changed in rewire_edges(graph, 1, rng)[0], build_null_graph(graph, rng):
        assert np.diff(changed.indptr).tolist() == np.diff(graph.indptr).tolist()
        assert sorted(changed.data) == sorted(graph.data)
        assert get_edge_set(changed) != get_edge_set(graph)


def test_null_graph_shuffles_weights_even_without_valid_swap():
    graph = randomise_weights(make_clique(6))
    shuffled = build_null_graph(graph, np.random.default_rng(0))
    assert sorted(shuffled.data) == sorted(graph.data)
    assert shuffled.data.tolist() != graph.data.tolist()


def test_perturbation_achieves_zero_without_valid_change():
    rng = np.random.default_rng(0)
    for perturb_graph in rewire_edges, add_edges, replace_edges:
        assert perturb_graph(make_clique(5), 1, rng)[1] == 0
    assert rewire_edges(make_star(50), 1, rng)[1] == 0


def test_add_edges_draws_pairs_uniformly():
    added = [
        min(
            get_edge_set(add_edges(make_path(5), 0.25, np.random.default_rng(seed))[0])
            - get_edge_set(make_path(5))
        )
        for seed in range(600)
    ]
    counts = np.unique(added, axis=0, return_counts=True)[1]
    assert counts == pytest.approx([100] * 6, abs=30)
