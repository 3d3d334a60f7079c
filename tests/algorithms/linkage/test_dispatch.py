from itertools import product
from typing import get_args
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist, pdist

from algorithms.clustering import admsc
from algorithms.labels import renumber_modules
from algorithms.linkage import Distance, Linkage, chain, cluster_points, kmeans
from tests import graphs

DISTANCES = get_args(Distance.__value__)
parametrize_all_linkages = pytest.mark.parametrize(
    ("linkage", "distance"), list(product(get_args(Linkage.__value__), DISTANCES))
)
parametrize_hierarchical_linkages = pytest.mark.parametrize(
    ("linkage", "distance"), list(product(["complete", "average", "ward", "single"], DISTANCES))
)


def normalise_rows(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def make_points(point_count, dimensions, seed):
    """Unit rows, many of them repeated."""
    rng = np.random.default_rng(seed)
    distinct = normalise_rows(rng.normal(size=(point_count, dimensions)))
    return distinct[rng.integers(point_count, size=2 * point_count)]


def run_scipy_linkage(points, k, linkage, distance):
    distances = pdist(points, "cityblock" if distance == "manhattan" else "euclidean")
    if distance == "angular" and linkage != "ward":
        distances = 2 * np.arcsin(np.minimum(distances / 2, 1))
    return renumber_modules(
        hierarchy.fcluster(hierarchy.linkage(distances, linkage), k, "maxclust")
    )


@parametrize_hierarchical_linkages
@given(st.integers(2, 200), st.integers(2, 20), st.integers(1, 30), st.integers(0, 1000))
def test_hierarchical_linkages_match_scipy(linkage, distance, point_count, dimensions, k, seed):
    points = make_points(point_count, dimensions, seed)
    k = min(k, len(np.unique(points, axis=0)))
    actual = cluster_points(points, k=k, linkage=linkage, distance=distance, seed=0)
    np.testing.assert_array_equal(
        renumber_modules(actual), run_scipy_linkage(points, k, linkage, distance)
    )


@parametrize_hierarchical_linkages
def test_linkages_match_dense_reference_in_admsc(linkage, distance):
    graph = graphs.randomise_weights(graphs.make_scale_free(150, links=4))
    degree = graph.sum(axis=1)
    operator = (np.diag(degree) - graph.toarray()) / np.outer(degree, degree) ** 0.7
    rows = np.linalg.eigh(operator).eigenvectors[:, 1:9] / degree[:, None] ** 0.7
    expected = run_scipy_linkage(
        normalise_rows(rows) if distance == "angular" else rows, 9, linkage, distance
    )
    decomposition = admsc.decompose_graph(graph, beta=1.4, k=20)
    actual = admsc.cluster_graph(graph, decomposition, k=9, linkage=linkage, distance=distance)
    np.testing.assert_array_equal(renumber_modules(actual), expected)


@pytest.mark.parametrize(
    ("distance", "metric", "compute_centre"),
    [("euclidean", "euclidean", np.mean), ("manhattan", "cityblock", np.median)],
)
@given(st.integers(40, 200), st.integers(2, 20), st.integers(1, 12), st.integers(0, 1000))
def test_kmeans_assigns_each_point_to_nearest_centre(
    distance, metric, compute_centre, point_count, dimensions, k, seed
):
    points = make_points(point_count, dimensions, seed)
    labels = renumber_modules(
        cluster_points(points, k=k, linkage="kmeans", distance=distance, seed=seed)
    )
    assert labels.max() == k - 1
    costs = cdist(points, [compute_centre(points[labels == c], axis=0) for c in range(k)], metric)
    np.testing.assert_allclose(costs[np.arange(len(points)), labels], costs.min(axis=1), atol=1e-8)


def test_kmeans_is_determined_by_seed():
    first, again, other = (
        cluster_points(
            make_points(200, 5, 0), k=9, linkage="kmeans", distance="angular", seed=seed
        ).tolist()
        for seed in (1, 1, 2)
    )
    assert first == again != other


def test_kmeans_fills_empty_cluster_with_costliest_non_singleton():
    labels = np.array([0, 0, 0, 2])
    kmeans._fill_empty_clusters(labels, np.array([1.0, 3.0, 2.0, 9.0]), 3)
    assert labels.tolist() == [0, 1, 0, 2]


@parametrize_all_linkages
def test_linkages_break_ties_independently_of_max_k(linkage, distance):
    large = [graphs.make_ring(400), graphs.make_grid(19, 19), graphs.make_spider(8, 40)]
    for graph in [*graphs.EDGE_CASES.values(), *large]:
        for_max_k = admsc.decompose_graph(graph, beta=1, k=30)
        for k in (1, 2, 3, 7):
            first, second = (
                admsc.cluster_graph(graph, decomposition, k=k, linkage=linkage, distance=distance)
                for decomposition in (for_max_k, admsc.decompose_graph(graph, beta=1, k=k))
            )
            np.testing.assert_array_equal(renumber_modules(first), renumber_modules(second))
            np.testing.assert_array_equal(first < 0, np.diff(graph.indptr) == 0)


@pytest.mark.parametrize("linkage", ["complete", "average", "ward"])
@pytest.mark.parametrize("batch", [1, 5, 1000])
def test_chain_breaks_ties_independently_of_batch_size(linkage, batch):
    lattice = np.array(list(product(range(4), repeat=4))) / 6
    options = {"k": 11, "linkage": linkage, "distance": "manhattan", "seed": 0}
    expected = cluster_points(lattice, **options)
    with mock.patch.object(chain, "BATCH_SIZE", batch):
        np.testing.assert_array_equal(cluster_points(lattice, **options), expected)
