from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist

from algorithms.labels import renumber_modules
from algorithms.linkage.complete import cluster_by_complete_linkage, rounds, sparse


def draw_gaussian(rng, point_count, dimensions):
    return rng.normal(size=(point_count, dimensions))


def draw_clustered(rng, point_count, dimensions):
    """Clusters at many scales, down to distances that float32 cannot resolve."""
    centres, cluster = draw_gaussian(rng, 8, dimensions), rng.integers(8, size=point_count)
    return (
        centres[cluster] + draw_gaussian(rng, point_count, dimensions) * 0.1 ** cluster[:, None] * 3
    )


def draw_duplicated(rng, point_count, dimensions):
    distinct = draw_gaussian(rng, point_count // 4 + 1, dimensions)
    return distinct[rng.integers(len(distinct), size=point_count)]


def draw_lattice(rng, point_count, dimensions):
    return rng.integers(1, 5, size=(point_count, min(dimensions, 6))).astype(float)


def make_points(generate, seed, point_count, dimensions):
    points = generate(np.random.default_rng(seed), point_count, dimensions)
    return points / np.linalg.norm(points, axis=1).max()


def run_scipy_linkage(points, k):
    """SciPy's linkage on the distances' ranks, with ties in the documented order of pairs."""
    _, first, inverse = np.unique(points, axis=0, return_index=True, return_inverse=True)
    if len(first) <= k:
        return renumber_modules(inverse)
    low, high = (first[end] for end in np.triu_indices(len(first), 1))
    steps = np.floor(pdist(points[first]) * 2**33 + 0.5)
    ranks = np.lexsort((np.minimum(low, high), np.maximum(low, high), steps)).argsort()
    return renumber_modules(fcluster(linkage(ranks + 1.0, "complete"), k, "maxclust")[inverse])


parametrize_generators = pytest.mark.parametrize(
    "generate", [draw_gaussian, draw_clustered, draw_duplicated, draw_lattice]
)


@parametrize_generators
@given(
    seed=st.integers(0, 2**32),
    point_count=st.integers(1, 300),
    dimensions=st.integers(2, 40),
    k=st.integers(1, 40),
    max_dense=st.sampled_from([1, 30, 1000]),
    neighbours=st.sampled_from([1, 20]),
)
def test_complete_linkage_matches_scipy_for_any_round_sizes(
    generate, seed, point_count, dimensions, k, max_dense, neighbours
):
    points = make_points(generate, seed, point_count, dimensions)
    with (
        mock.patch.object(rounds, "MAX_DENSE_CLUSTERS", max_dense),
        mock.patch.object(sparse, "MEAN_NEIGHBOUR_COUNT", neighbours),
    ):
        labels = renumber_modules(cluster_by_complete_linkage(points, k))
    assert labels.tolist() == run_scipy_linkage(points, k).tolist()


@parametrize_generators
def test_complete_linkage_matches_scipy_across_several_blocks(generate):
    points = make_points(generate, 0, 1700, 6)
    labels = renumber_modules(cluster_by_complete_linkage(points, 25))
    assert labels.tolist() == run_scipy_linkage(points, 25).tolist()


@given(seed=st.integers(0, 2**32), k=st.integers(2, 30))
def test_complete_linkage_matches_scipy_cosine_without_ties(seed, k):
    points = np.random.default_rng(seed).normal(size=(200, 9))
    expected = fcluster(linkage(points, "complete", "cosine"), k, "maxclust")
    unit = points / np.linalg.norm(points, axis=1, keepdims=True)
    labels = renumber_modules(cluster_by_complete_linkage(unit, k))
    assert labels.tolist() == renumber_modules(expected).tolist()


def test_complete_linkage_breaks_ties_among_equidistant_points():
    points = np.eye(120)
    labels = renumber_modules(cluster_by_complete_linkage(points, 7))
    assert labels.tolist() == run_scipy_linkage(points, 7).tolist()
