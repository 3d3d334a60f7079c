import igraph
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from algorithms.clustering.dendrogram import cut_dendrogram
from algorithms.clustering.newman import merge_greedily
from algorithms.graph import list_edges
from algorithms.labels import renumber_modules
from algorithms.metrics.structure import compute_modularity, sum_module_edges
from tests.graphs import (
    BARBELL,
    EDGE_CASES,
    load_yeast,
    make_path,
    make_scale_free,
    make_union,
    randomise_weights,
)


def run_newman(graph, k=None):
    return renumber_modules(cut_dendrogram(graph, merge_greedily(graph), k=k)).tolist()


@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_newman_finds_cliques_at_any_weight_scale(scale):
    assert run_newman(BARBELL * scale) == [0] * 4 + [1] * 4


def test_newman_gives_singletons_without_edges():
    empty = make_union(make_path(1), make_path(1), make_path(1))
    assert run_newman(empty) == run_newman(empty, k=2) == [0, 1, 2]


@given(st.integers(2, 30), st.integers(2, 10), st.integers(0, 999))
def test_newman_cuts_match_igraph(size, path_size, seed):
    graph = randomise_weights(
        make_union(make_scale_free(size, links=3, seed=seed), make_path(path_size)), seed=seed
    )
    source, target, weight = list_edges(graph)
    expected = igraph.Graph(np.column_stack([source, target]).tolist()).community_fastgreedy(weight)
    dendrogram = merge_greedily(graph)
    for k in (None, *range(2, size + path_size + 1)):
        membership = expected.as_clustering(k).membership
        assert np.array_equal(
            renumber_modules(cut_dendrogram(graph, dendrogram, k=k)), renumber_modules(membership)
        )


@pytest.mark.parametrize("graph", EDGE_CASES.values(), ids=EDGE_CASES)
def test_newman_default_cut_maximises_modularity(graph):
    dendrogram = merge_greedily(graph)
    scores = [
        compute_modularity(sum_module_edges(graph, cut_dendrogram(graph, dendrogram, k=k + 1)))
        for k in range(graph.shape[0])
    ]
    sums = sum_module_edges(graph, cut_dendrogram(graph, dendrogram))
    assert compute_modularity(sums) == pytest.approx(max(scores))


def test_newman_reaches_expected_modularity_on_yeast(data):
    graph = load_yeast(data)
    labels = cut_dendrogram(graph, merge_greedily(graph))
    assert compute_modularity(sum_module_edges(graph, labels)) == pytest.approx(0.530, abs=0.001)
