import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import igraph
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components

from algorithms.clustering.leiden import cluster_graph, compute_weighting
from algorithms.graph import list_edges, replace_weights
from algorithms.labels import renumber_modules
from algorithms.metrics.structure import compute_modularity, sum_module_edges
from algorithms.synthetic import planted_scale_free
from tests.graphs import (
    BARBELL,
    load_yeast,
    make_barbell,
    make_clique,
    make_path,
    make_scale_free,
    make_union,
    randomise_weights,
)

CLIQUES = [0] * 4 + [1] * 4


def run_leiden(graph, **parameters):
    return renumber_modules(cluster_graph(graph, compute_weighting(graph), **parameters)).tolist()


@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_defaults_find_cliques_at_any_weight_scale(scale):
    assert run_leiden(BARBELL * scale) == CLIQUES
    assert run_leiden(BARBELL * scale, quality="cpm") == CLIQUES


def test_graph_without_edges_gives_singletons():
    empty = make_union(make_path(1), make_path(1), make_path(1))
    assert run_leiden(empty) == [0, 1, 2]


@pytest.mark.parametrize(("quality", "threshold"), [("cpm", 5 / 16), ("modularity", 2 / 13)])
def test_leiden_splits_cliques_at_analytic_resolution(quality, threshold):
    assert run_leiden(BARBELL * 5, quality=quality, resolution=0.99 * threshold) == [0] * 8
    assert run_leiden(BARBELL * 5, quality=quality, resolution=1.01 * threshold) == CLIQUES


@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_relative_cpm_scales_resolution_by_upper_quartile_weight(scale):
    graph, threshold = make_barbell(bridge=0.5) * scale, 0.5 / 16
    assert run_leiden(graph, quality="relative_cpm", resolution=0.99 * threshold) == [0] * 8
    assert run_leiden(graph, quality="relative_cpm", resolution=1.01 * threshold) == CLIQUES


def test_cpm_gives_singletons_above_maximum_weight():
    assert run_leiden(make_clique(4) * 0.5, quality="cpm", resolution=0.6) == [0, 1, 2, 3]


def test_leiden_is_reproducible_in_threads_and_after_pickling():
    graph = make_scale_free(400, links=5)
    weighted = pickle.loads(pickle.dumps(compute_weighting(graph)))
    expected = [run_leiden(graph, seed=seed) for seed in range(8)]
    with ThreadPoolExecutor(4) as pool:
        actual = pool.map(lambda seed: cluster_graph(graph, weighted, seed=seed), range(8))
    assert [renumber_modules(labels).tolist() for labels in actual] == expected
    assert expected[0] != expected[1]


@given(
    st.integers(0, 999),
    st.sampled_from(["modularity", "relative_cpm"]),
    st.sampled_from([0, 0.02, 0.3, 1, 4]),
    st.integers(1, 3),
)
def test_leiden_modules_are_connected(seed, quality, resolution, iterations):
    graph = make_union(randomise_weights(make_scale_free(150, seed=seed), seed=seed), make_path(9))
    labels = np.array(
        run_leiden(graph, quality=quality, resolution=resolution, iterations=iterations, seed=seed)
    )
    is_inner = labels[:, None] == labels
    assert connected_components(graph.toarray() * is_inner)[0] == labels.max() + 1


@pytest.mark.parametrize(
    ("quality", "resolution"), [("modularity", 1), ("modularity", 4), ("cpm", 0.01), ("cpm", 0.2)]
)
def test_leiden_quality_matches_igraph(quality, resolution):
    graph = randomise_weights(planted_scale_free(800, 12, mixing=0.4, mean_degree=8, seed=0)[0])
    adjacency, degrees = graph.toarray(), graph.sum(axis=1)
    expected_weights = np.outer(degrees, degrees) / degrees.sum() if quality == "modularity" else 1
    gains = adjacency - resolution * expected_weights
    np.fill_diagonal(gains, 0)

    def compute_mean_quality(partitions):
        return np.mean([gains[np.equal.outer(labels, labels)].sum() for labels in partitions])

    source, target, weight = list_edges(graph)
    copy = igraph.Graph(np.column_stack([source, target]).tolist())
    random.seed(0)
    peer = [
        copy.community_leiden(quality, weight, resolution=resolution, n_iterations=10).membership
        for _ in range(6)
    ]
    own = [run_leiden(graph, quality=quality, resolution=resolution, seed=s) for s in range(6)]
    assert compute_mean_quality(own) >= 0.995 * compute_mean_quality(peer)


def test_shared_neighbours_scale_each_weight():
    weights = replace_weights(
        BARBELL, compute_weighting(BARBELL * 6, shared_neighbours=True).weights
    )
    assert (weights[0, 1], weights[1, 2], weights[0, 4]) == pytest.approx((6, 6, 6 / 4))


def test_leiden_reaches_expected_modularity_on_yeast(data):
    graph = load_yeast(data)
    partitions = (np.int32(run_leiden(graph, seed=seed)) for seed in range(8))
    scores = [compute_modularity(sum_module_edges(graph, labels)) for labels in partitions]
    assert np.mean(scores) == pytest.approx(0.575, abs=0.003)
