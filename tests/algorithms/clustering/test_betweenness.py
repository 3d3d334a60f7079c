import igraph
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from algorithms.clustering.betweenness import build_dendrogram, compute_edge_betweenness
from algorithms.clustering.dendrogram import cut_dendrogram
from algorithms.graph import list_edges
from algorithms.labels import renumber_modules
from algorithms.metrics.structure import compute_modularity, sum_module_edges
from tests.graphs import (
    BARBELL,
    EDGE_CASES,
    build_from_pairs,
    make_clique,
    make_grid,
    make_path,
    make_scale_free,
    make_union,
    randomise_weights,
)


def convert_to_igraph(graph):
    return igraph.Graph(graph.shape[0], np.column_stack(list_edges(graph)[:2]).tolist())


@pytest.mark.parametrize(
    "graph", [BARBELL, make_path(2), make_path(12), make_grid(6, 7), make_scale_free(80, links=3)]
)
def test_edge_betweenness_matches_igraph_and_is_unbiased(graph):
    expected, nodes = convert_to_igraph(graph).edge_betweenness(), np.arange(graph.shape[0])
    assert compute_edge_betweenness(graph, nodes) == pytest.approx(expected)
    estimates = [compute_edge_betweenness(graph, np.array([node])) for node in nodes]
    assert np.mean(estimates, axis=0) == pytest.approx(expected)


@given(st.integers(2, 25), st.integers(2, 8), st.integers(0, 999))
def test_exact_dendrogram_matches_igraph_without_ties(size, clique_size, seed):
    graph = randomise_weights(
        make_union(make_scale_free(size, links=3, seed=seed), make_clique(clique_size)), seed=seed
    )
    expected = convert_to_igraph(graph).community_edge_betweenness(
        weights=list_edges(graph)[2].tolist()
    )
    dendrogram = build_dendrogram(graph)
    for k in (None, *range(2, size + clique_size + 1)):
        membership = expected.as_clustering(k).membership
        assert np.array_equal(
            renumber_modules(cut_dendrogram(graph, dendrogram, k=k)), renumber_modules(membership)
        )


def test_exact_dendrogram_matches_igraph_on_karate_club():
    club = igraph.Graph.Famous("Zachary")
    graph, expected = build_from_pairs(34, club.get_edgelist()), club.community_edge_betweenness()
    for k in (None, 2, 3, 4):
        membership = expected.as_clustering(k).membership
        assert np.array_equal(
            renumber_modules(cut_dendrogram(graph, build_dendrogram(graph), k=k)),
            renumber_modules(membership),
        )


@pytest.mark.parametrize("samples", [None, 2])
@pytest.mark.parametrize("graph", EDGE_CASES.values(), ids=EDGE_CASES)
def test_default_cut_maximises_modularity(graph, samples):
    dendrogram = build_dendrogram(graph, samples=samples)
    scores = [
        compute_modularity(sum_module_edges(graph, cut_dendrogram(graph, dendrogram, k=k + 1)))
        for k in range(graph.shape[0])
    ]
    sums = sum_module_edges(graph, cut_dendrogram(graph, dendrogram))
    assert compute_modularity(sums) == pytest.approx(max(scores))


@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_dendrogram_is_independent_of_weight_scale(scale):
    assert cut_dendrogram(BARBELL, build_dendrogram(BARBELL * scale)).tolist() == [0] * 4 + [1] * 4


def test_dendrogram_without_edges_gives_singletons():
    empty = make_union(make_path(1), make_path(1))
    assert cut_dendrogram(empty, build_dendrogram(empty)).tolist() == [0, 1]


def test_dendrogram_depends_on_seed_only_when_sampling():
    graph = make_scale_free(40)
    assert np.array_equal(
        build_dendrogram(graph).merges, build_dendrogram(graph, samples=40, seed=1).merges
    )
    first, again, other = (
        build_dendrogram(graph, samples=5, seed=seed).merges for seed in (0, 0, 1)
    )
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_sampled_dendrogram_finds_planted_modules_with_batched_removals():
    planted = np.arange(160) // 40
    probability = np.where(planted[:, None] == planted, 0.4, 0.005)
    drawn = np.random.default_rng(0).random(probability.shape) < probability
    graph = build_from_pairs(160, np.argwhere(np.triu(drawn, 1)))
    assert np.array_equal(
        renumber_modules(cut_dendrogram(graph, build_dendrogram(graph, samples=32))), planted
    )
