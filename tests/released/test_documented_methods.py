"""The built-in methods and their parameters in release 0.1.0."""

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist

import sweep


@pytest.fixture(scope="module")
def weights(network_file):
    graph = nx.read_weighted_edgelist(network_file)
    return nx.to_numpy_array(graph, sorted(graph))


def assert_same_partition(labels, expected):
    assert (
        pd.factorize(np.array(labels))[0].tolist() == pd.factorize(np.array(expected))[0].tolist()
    )


def compute_diffusion_map(weights, beta, k):
    degrees = weights.sum(axis=1)
    scaling = np.diag(degrees ** (-beta / 2))
    return scaling @ np.linalg.eigh(scaling @ (np.diag(degrees) - weights) @ scaling)[1][:, 1:k]


@pytest.mark.parametrize("linkage", ["complete", "average", "ward", "single"])
@pytest.mark.parametrize("distance", ["angular", "euclidean", "manhattan"])
def test_admsc_matches_scipy(network_file, weights, linkage, distance):
    points = compute_diffusion_map(weights, beta=1.7, k=7)
    if distance == "angular":
        chords = pdist(points / np.linalg.norm(points, axis=1, keepdims=True))
        distances = chords if linkage == "ward" else 2 * np.arcsin(chords / 2)
    else:
        distances = pdist(points, distance.replace("manhattan", "cityblock"))
    labels = sweep.cluster(network_file, beta=1.7, k=7, linkage=linkage, distance=distance)
    expected = hierarchy.fcluster(hierarchy.linkage(distances, linkage), 7, "maxclust")
    assert_same_partition(labels, expected)


@pytest.mark.parametrize("normalized", [True, False])
@pytest.mark.parametrize("threshold", ["zero", "median"])
def test_bisection_splits_the_fiedler_vector(network_file, weights, threshold, normalized):
    vector = compute_diffusion_map(weights, beta=float(normalized), k=2)[:, 0]
    labels = sweep.cluster(
        network_file, "bisection", k=2, threshold=threshold, normalized=normalized
    )
    assert_same_partition(labels, vector > (0 if threshold == "zero" else np.median(vector)))


@pytest.mark.parametrize("k", [None, 9])
@pytest.mark.parametrize(
    ("method", "function"),
    [("newman", "community_fastgreedy"), ("betweenness", "community_edge_betweenness")],
)
def test_dendrogram_methods_match_igraph(network_file, weights, method, function, k):
    graph = igraph.Graph.Weighted_Adjacency(weights, "undirected")
    expected = getattr(graph, function)(weights="weight").as_clustering(k).membership
    assert_same_partition(sweep.cluster(network_file, method, k=k), expected)


@pytest.mark.parametrize(
    ("method", "parameters"),
    [
        ("admsc", {"k": 8, "linkage": "kmeans"}),
        ("betweenness", {"samples": 32}),
        ("leiden", {"quality": "modularity", "resolution": 1}),
        ("leiden", {"quality": "cpm", "resolution": 0.5}),
        ("leiden", {"quality": "relative_cpm"}),
        ("mcl", {"inflation": 2}),
        ("shc", {"epsilon": 0.5, "eta": 0.5, "dimensions": 8}),
    ],
)
def test_method_recovers_the_cliques(clique_file, cliques, method, parameters):
    expected = {protein: module for module, clique in enumerate(cliques) for protein in clique}
    assert sweep.cluster(clique_file, method, **parameters).to_dict() == expected


@pytest.mark.parametrize(
    ("method", "parameters", "module_count"),
    [
        ("admsc", {}, 33),
        ("bisection", {}, 2),
        ("leiden", {"resolution": 0}, 1),
        ("leiden", {"quality": "cpm", "resolution": 1000}, 90),
        ("shc", {"epsilon": 2.1}, 1),
        ("shc", {"dimensions": 1}, 1),
    ],
)
def test_method_gives_the_documented_module_count(network_file, method, parameters, module_count):
    assert sweep.cluster(network_file, method, **parameters).nunique() == module_count


def test_shc_ignores_weights_only_at_eta_1(network_file):
    def cluster(eta, weighted):
        return sweep.cluster(network_file, "shc", epsilon=0.1, eta=eta, weighted=weighted).tolist()

    assert cluster(1, True) == cluster(1, False)
    assert cluster(0.2, True) != cluster(0.2, False)


def test_mcl_gives_more_modules_at_a_higher_inflation(network_file):
    low, high = (sweep.cluster(network_file, "mcl", inflation=value) for value in (1.4, 5))
    assert low.nunique() < high.nunique()


def test_refine_balance_and_max_size_improve_their_scores(run_study):
    plain, refined, balanced, limited = (
        run_study({"name": "bisection", "k": 7} | parameters).best()
        for parameters in ({}, {"refine": True}, {"balance": 1.0}, {"max_size": 10})
    )
    assert refined["modularity"] > plain["modularity"]
    assert balanced["refine"]
    assert balanced["size_cv"] < plain["size_cv"] / 2
    assert limited["largest_module"] <= 10 < plain["largest_module"]
