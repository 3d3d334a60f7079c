import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from algorithms.clustering import shc
from algorithms.clustering.shc.dynamics import MAX_ROUNDS, synchronise_points
from algorithms.clustering.shc.neighbourhoods import sum_neighbourhoods
from algorithms.graph import list_edges
from algorithms.labels import renumber_modules
from algorithms.similarity import compute_edge_similarity
from tests import graphs
from tests.graphs import BARBELL, EDGE_CASES

seeds = st.integers(0, 10**6)


def compute_reference_similarity(graph, eta):
    weights = graph.toarray()
    neighbours = [set(np.flatnonzero(row)) for row in weights]
    degree, similarity = weights.sum(axis=1), np.zeros_like(weights)
    for i, j in zip(*graph.nonzero(), strict=True):
        common = list(neighbours[i] & neighbours[j])
        by_count = (len(common) + 1) / min(len(neighbours[i]), len(neighbours[j]))
        by_weight = weights[i, common].sum() * weights[j, common].sum() / (degree[i] * degree[j])
        similarity[i, j] = eta * by_count + (1 - eta) * by_weight
    return similarity


def compute_reference_points(graph, eta, dimensions):
    similarity = compute_reference_similarity(graph, eta)
    scale = similarity.sum(axis=1) ** -0.5
    rows = np.linalg.eigh(scale[:, None] * similarity * scale)[1][:, ::-1][:, :dimensions]
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def compute_reference_closures(points, epsilon, max_rounds=MAX_ROUNDS):
    labels, ids = np.empty(len(points), int), np.arange(len(points))
    for round_number in range(1, max_rounds + 1):
        linked = cdist(points, points) < epsilon
        count, component = connected_components(linked)
        is_active = np.ones(len(points), bool)
        for members in (np.flatnonzero(component == c) for c in range(count)):
            if round_number == max_rounds or linked[np.ix_(members, members)].all():
                labels[ids[members]], is_active[members] = ids[members[0]], False
        if not is_active.any():
            break
        pairs = zip(points[is_active], linked[is_active], strict=True)
        points = np.array([x + np.sin(points[near] - x).mean(axis=0) for x, near in pairs])
        ids = ids[is_active]
    return renumber_modules(labels)


def run_shc(graph, *, epsilon=0.003, eta=0.5, dimensions=3, max_dimensions=None):
    embedding = shc.embed_graph(graph, eta=eta, dimensions=max_dimensions or dimensions)
    labels = shc.cluster_graph(graph, embedding, epsilon=epsilon, dimensions=dimensions)
    return renumber_modules(labels).tolist()


def make_clustered_points(seed, point_count, dimensions):
    """Points around a few centres, at several scales, with exact copies among them."""
    rng = np.random.default_rng(seed)
    centres = rng.uniform(-0.5, 0.5, (5, dimensions))[rng.integers(5, size=point_count)]
    spread = 10 ** rng.uniform(-3, -0.5, (point_count, 1)) / dimensions**0.5
    points = centres + spread * rng.standard_normal((point_count, dimensions))
    return points[rng.integers(point_count, size=point_count)]


def test_similarity_gives_expected_values_on_barbell():
    similarity = compute_edge_similarity(BARBELL, eta=0.5)
    assert similarity[1, 2] == pytest.approx((3 / 3 + 4 / 9) / 2)
    assert similarity[0, 1] == pytest.approx((3 / 3 + 4 / 12) / 2)
    assert similarity[0, 4] == pytest.approx((1 / 4 + 0) / 2)


@given(seeds, st.sampled_from([0, 0.3, 1]), st.sampled_from([1e-200, 1, 1e200]))
def test_similarity_matches_formula_at_any_weight_scale(seed, eta, scale):
    graph = graphs.make_union(graphs.make_path(1), graphs.make_scale_free(40, links=5, seed=seed))
    graph = graphs.randomise_weights(graph, decades=3, seed=seed)
    similarity = compute_edge_similarity(graphs.make_read_only(graph * scale), eta=eta)
    np.testing.assert_allclose(
        similarity.toarray(), compute_reference_similarity(graph, eta), rtol=1e-12
    )
    assert similarity.data.min() > 0
    assert similarity.indices.dtype == np.int32
    assert similarity.has_sorted_indices


@given(seeds, st.integers(1, 600), st.sampled_from([1, 2, 3, 8, 30]), st.floats(-3, 0.5))
def test_sum_neighbourhoods_matches_brute_force(seed, size, dimensions, exponent):
    points, epsilon = make_clustered_points(seed, size, dimensions), 10**exponent
    values = np.random.default_rng(seed).integers(1, 100, (size, 11)).astype(float)
    linked = cdist(points, points) < epsilon
    sums, component = sum_neighbourhoods(points, values, epsilon)
    assert np.array_equal(sums, linked @ values)
    assert np.array_equal(
        renumber_modules(component), renumber_modules(connected_components(linked)[1])
    )


def test_sum_neighbourhoods_handles_duplicates_beyond_leaf_size():
    points = np.repeat([[0.0], [1.0]], 200, axis=0)
    sums, component = sum_neighbourhoods(points, np.ones((400, 1)), 0.5)
    assert (sums == 200).all()
    assert renumber_modules(component).tolist() == [0] * 200 + [1] * 200


@given(seeds, st.sampled_from([2, 3, 30]), st.floats(-3, 0), st.sampled_from([1, 3, MAX_ROUNDS]))
def test_synchronise_points_matches_dense_reference(seed, dimensions, exponent, max_rounds):
    points, epsilon = make_clustered_points(seed, 300, dimensions), 10**exponent
    actual = synchronise_points(points, epsilon, max_rounds=max_rounds)
    assert np.array_equal(
        renumber_modules(actual), compute_reference_closures(points, epsilon, max_rounds)
    )
    assert np.array_equal(actual[actual], actual)


def test_synchronise_points_does_not_link_at_exactly_epsilon():
    assert synchronise_points(np.array([[0.0], [0.25]]), 0.25).tolist() == [0, 1]


@pytest.mark.parametrize(("size", "eta", "dimensions"), [(80, 0.2, 3), (500, 0.5, 3), (500, 1, 30)])
def test_shc_matches_dense_reference(size, eta, dimensions):
    graph = graphs.randomise_weights(graphs.make_scale_free(size, links=4))
    points = compute_reference_points(graph, eta, dimensions)
    for epsilon in (1e-4, 0.003, 0.03, 0.1, 0.3, 0.5, 0.8):
        actual = run_shc(graph, epsilon=epsilon, eta=eta, dimensions=dimensions)
        assert actual == compute_reference_closures(points, epsilon).tolist()


@pytest.mark.parametrize(("epsilon", "dimensions"), [(0.001, 3), (0.003, 3), (0.2, 30)])
def test_shc_matches_dense_reference_on_yeast_with_larger_embedding(data, epsilon, dimensions):
    graph = graphs.load_yeast(data)
    [(_, points)] = shc.embed_graph(graph, eta=0.5, dimensions=dimensions).iter_points(dimensions)
    actual = run_shc(graph, epsilon=epsilon, dimensions=dimensions, max_dimensions=50)
    assert actual == compute_reference_closures(points, epsilon).tolist()


def test_embedding_basis_is_independent_of_max_dimensions():
    # Equal paths on a scale-free graph repeat an eigenvalue, and the solver still iterates.
    core = np.column_stack(list_edges(graphs.make_scale_free(900, links=4))[:2])
    paths = [(899 + i if i % 12 else 0, 900 + i) for i in range(48)]
    graph = graphs.build_from_pairs(948, [*core, *paths])
    [(_, few)], [(_, many)] = (
        shc.embed_graph(graph, eta=0.5, dimensions=d).iter_points(3) for d in (3, 40)
    )
    assert few.shape == (948, 5)  # the null vector, one equal on all paths, and three repeats
    np.testing.assert_allclose(few * np.sign((few * many).sum(axis=0)), many, atol=1e-7)


def test_shc_splits_each_large_component_separately():
    graph = graphs.make_union(BARBELL, graphs.make_path(3), graphs.make_path(1), BARBELL)
    expected = [0] * 4 + [1] * 4 + [4] * 3 + [-1] + [2] * 4 + [3] * 4
    assert run_shc(graph, epsilon=0.5, dimensions=2) == expected


def test_shc_makes_node_in_no_triangle_a_singleton_at_eta_zero():
    graph = graphs.make_union(
        graphs.build_from_pairs(4, [(0, 1), (0, 2), (1, 2), (2, 3)]), graphs.make_path(3)
    )
    assert run_shc(graph, eta=0) == [0, 0, 0, 2, 1, 1, 1]


@pytest.mark.parametrize("graph", [*EDGE_CASES.values(), graphs.build_from_pairs(3, [])])
def test_shc_labels_every_connected_node_at_extreme_parameters(graph):
    has_edges = np.diff(graph.indptr) > 0
    components = renumber_modules(np.where(has_edges, connected_components(graph)[1], -1)).tolist()
    assert run_shc(graph, epsilon=1e300) == run_shc(graph, dimensions=1) == components
    for values in ({}, {"eta": 0}, {"eta": 1}, {"dimensions": 100}, {"epsilon": 1e-300}):
        assert np.array_equal(np.array(run_shc(graph, **values)) >= 0, has_edges)


def test_shc_rejects_dimensions_above_max_dimensions():
    with pytest.raises(ValueError, match=r"dimensions = 3 exceeds .* max_dimensions = 2"):
        shc.cluster_graph(
            BARBELL, shc.embed_graph(BARBELL, eta=0.5, dimensions=2), epsilon=0.1, dimensions=3
        )


@pytest.mark.parametrize("count", [1, 3, 4, 100])
def test_neighbour_distance_matches_brute_force(count):
    graph = graphs.randomise_weights(graphs.make_scale_free(60))
    points = compute_reference_points(graph, 0.5, 3)
    expected = np.sort(cdist(points, points))[:, 1 : count + 1].mean()
    embedding = shc.embed_graph(graph, eta=0.5, dimensions=5)
    assert shc.compute_neighbour_distance(embedding, dimensions=3, count=count) == pytest.approx(
        expected
    )


def test_neighbour_distance_is_zero_without_large_component():
    embedding = shc.embed_graph(graphs.make_path(2), eta=0.5, dimensions=3)
    assert shc.compute_neighbour_distance(embedding, dimensions=3, count=3) == 0
