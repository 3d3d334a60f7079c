import igraph
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components

from algorithms.graph import list_edges
from algorithms.synthetic import plant_modules, planted_scale_free


@given(
    modules=st.integers(1, 8),
    size=st.integers(10, 40),
    mixing=st.floats(0, 1),
    mean_degree=st.floats(2, 9),
    seed=st.integers(0, 99),
)
def test_planted_graph_is_simple_and_connected(modules, size, mixing, mean_degree, seed):
    nodes = modules * size + modules // 2
    graph, labels = planted_scale_free(
        nodes, modules, mixing=mixing, mean_degree=mean_degree, seed=seed
    )
    assert (graph != graph.T).nnz == 0
    assert not graph.diagonal().any()
    assert set(graph.data) == {1}
    assert connected_components(graph)[0] == 1
    assert graph.nnz // 2 == round(nodes * mean_degree / 2)
    assert len(np.bincount(labels)) == modules
    assert set(np.bincount(labels)) <= {size, size + 1}


@pytest.mark.parametrize("mixing", [0.05, 0.2, 0.5])
def test_mixing_equals_fraction_of_edges_between_modules(mixing):
    graph, labels = planted_scale_free(2000, 20, mixing=mixing, mean_degree=10, seed=0)
    source, target, _ = list_edges(graph)
    assert np.mean(labels[source] != labels[target]) == pytest.approx(mixing)


def test_planted_degrees_follow_power_law():
    graph, _ = planted_scale_free(20_000, 4, mixing=0.2, mean_degree=10, seed=0)
    fit = igraph.power_law_fit(np.diff(graph.indptr).tolist(), xmin=20)
    assert fit.alpha == pytest.approx(2.5, abs=0.25)


def test_planted_graph_is_determined_by_seed():
    first, again, other = (
        planted_scale_free(300, 5, mixing=0.2, mean_degree=6, seed=seed)[0] for seed in (1, 1, 2)
    )
    assert (first != again).nnz == 0
    assert (first != other).nnz > 0


def test_plant_modules_adds_cliques_and_keeps_the_background():
    background, _ = planted_scale_free(200, 1, mixing=0, mean_degree=4, seed=0)
    graph, labels = plant_modules(background, [5, 8], density=1, seed=0)
    assert np.bincount(labels + 1).tolist() == [187, 5, 8]
    is_planted = (labels[:, None] == labels) & (labels >= 0) & ~np.eye(200, dtype=bool)
    assert np.array_equal(graph.toarray(), np.maximum(background.toarray(), is_planted))
