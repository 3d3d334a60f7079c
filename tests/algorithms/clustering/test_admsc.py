import pickle

import igraph
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import cut_tree, linkage

from algorithms.arrays import UNASSIGNED
from algorithms.clustering import admsc
from algorithms.graph import list_edges
from tests import graphs
from tests.graphs import BARBELL, EDGE_CASES, make_union


def list_modules(labels):
    return sorted(np.flatnonzero(labels == label).tolist() for label in set(labels) - {UNASSIGNED})


def run_admsc(graph, k, *, beta=1.4, max_k=None):
    return admsc.cluster_graph(graph, admsc.decompose_graph(graph, beta=beta, k=max_k or k), k=k)


def make_modules(*sizes):
    return list_modules(np.repeat(range(len(sizes)), sizes))


def compute_scores(graph, labels):
    _, labels, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    network = igraph.Graph(np.column_stack(list_edges(graph)[:2]).tolist())
    return network.modularity(labels.tolist()), sizes.std(ddof=1) / sizes.mean()


@given(st.integers(20, 450), st.floats(0, 2), st.integers(3, 15), st.integers(0, 1000))
def test_admsc_matches_dense_reference(node_count, beta, k, seed):
    graph = graphs.randomise_weights(
        graphs.make_scale_free(node_count, links=4, seed=seed), decades=0.5, seed=seed
    )
    degree = graph.sum(axis=1)
    operator = (np.diag(degree) - graph.toarray()) / np.outer(degree, degree) ** (beta / 2)
    rows = np.linalg.eigh(operator).eigenvectors[:, 1:k]
    expected = cut_tree(linkage(rows, "complete", "cosine"), k).ravel()
    assert list_modules(run_admsc(graph, k, beta=beta)) == list_modules(expected)


@pytest.mark.parametrize("beta", [0, 1, 2])
@pytest.mark.parametrize("name", EDGE_CASES)
def test_admsc_reuses_pickled_decomposition_for_every_k(name, beta):
    graph = EDGE_CASES[name]
    node_count = graph.shape[0]
    decomposition = pickle.loads(
        pickle.dumps(admsc.decompose_graph(graph, beta=beta, k=node_count + 1))
    )
    for k in range(1, node_count + 2):
        labels = admsc.cluster_graph(graph, decomposition, k=k)
        np.testing.assert_array_equal(labels == UNASSIGNED, np.diff(graph.indptr) == 0)
        np.testing.assert_array_equal(labels, run_admsc(graph, k, beta=beta))


@pytest.mark.parametrize(
    ("graph", "k", "expected"),
    [
        pytest.param(BARBELL, 1, make_modules(8), id="one module"),
        pytest.param(BARBELL, 2, make_modules(4, 4), id="two cliques"),
        pytest.param(BARBELL, 20, make_modules(*[1] * 8), id="k above the node count"),
        pytest.param(
            make_union(graphs.make_path(2), BARBELL),
            2,
            make_modules(2, 4, 4),
            id="a fragment is outside k",
        ),
        pytest.param(
            make_union(BARBELL, graphs.make_path(1)), 2, make_modules(4, 4), id="an isolated node"
        ),
        pytest.param(make_union(BARBELL, BARBELL), 4, make_modules(4, 4, 4, 4), id="two copies"),
        pytest.param(
            make_union(BARBELL, BARBELL),
            3,
            make_modules(4, 4, 8),
            id="a tie goes to the first component",
        ),
        pytest.param(
            make_union(BARBELL, BARBELL, BARBELL),
            2,
            make_modules(8, 8, 8),
            id="more components than k",
        ),
        pytest.param(
            make_union(BARBELL, graphs.make_barbell(0.1)),
            3,
            make_modules(8, 4, 4),
            id="smaller eigenvalue first",
        ),
        pytest.param(
            make_union(*[graphs.make_path(3)] * 3), 5, make_modules(3, 3, 3), id="only fragments"
        ),
        pytest.param(graphs.build_from_pairs(3, []), 2, [], id="no edges"),
        pytest.param(
            graphs.make_path(5), 2, make_modules(3, 2), id="a zero row joins its first neighbour"
        ),
    ],
)
def test_admsc_finds_expected_modules(graph, k, expected):
    assert list_modules(run_admsc(graph, k)) == expected
    assert list_modules(run_admsc(graph, k, max_k=k + 5)) == expected


def test_admsc_labels_zero_rows_from_their_neighbours():
    # The second eigenvector is antisymmetric on the two long legs, and zero on nodes 0, 11 and 12.
    graph = graphs.build_from_pairs(
        13, [*zip(*list_edges(graphs.make_spider(2, 5))[:2], strict=True), (0, 11), (11, 12)]
    )
    assert list_modules(run_admsc(graph, 2)) == [[0, 1, 2, 3, 4, 5, 11, 12], [6, 7, 8, 9, 10]]


@pytest.mark.parametrize("name", ["star", "clique", "ring"])
@pytest.mark.parametrize("k", [2, 3, 4])
def test_admsc_returns_k_modules_when_k_splits_an_eigenspace(name, k):
    assert len(list_modules(run_admsc(EDGE_CASES[name], k))) == k


@pytest.mark.parametrize(
    "graph",
    [
        graphs.make_ring(900),
        graphs.make_path(701),
        graphs.make_grid(25, 25),
        graphs.make_spider(20, 30),
    ],
    ids=["ring", "path", "grid", "spider"],
)
def test_admsc_breaks_ties_independently_of_max_k(graph):
    decomposition = admsc.decompose_graph(graph, beta=1, k=60)
    for k in (2, 3, 7, 12, 30):
        labels = admsc.cluster_graph(graph, decomposition, k=k)
        assert list_modules(labels) == list_modules(run_admsc(graph, k, beta=1))


def test_admsc_rejects_k_above_max_k():
    with pytest.raises(ValueError, match=r"k = 3 exceeds .* max_k = 2"):
        run_admsc(BARBELL, 3, max_k=2)


def test_admsc_matches_reference_grid_on_yeast(data):
    yeast = graphs.load_yeast(data)
    table = np.genfromtxt(data / "yeast_dip_admsc_grid.csv", delimiter=",", names=True)
    for beta in (1.0, 1.4, 2.0):
        decomposition = admsc.decompose_graph(yeast, beta=beta, k=100)
        for row in table[(table["beta"] == beta) & np.isin(table["k"], [2, 3, 34, 100])]:
            actual = compute_scores(
                yeast, admsc.cluster_graph(yeast, decomposition, k=int(row["k"]))
            )
            assert actual == pytest.approx((row["modularity"], row["size_cv"]), abs=1e-5)


def test_admsc_labels_are_independent_of_max_k_on_yeast(data):
    yeast = graphs.load_yeast(data)
    decomposition = admsc.decompose_graph(yeast, beta=1.4, k=319)
    modularity, _ = compute_scores(yeast, admsc.cluster_graph(yeast, decomposition, k=319))
    assert modularity == pytest.approx(0.356, abs=5e-4)
    for k in (34, 100):
        labels = admsc.cluster_graph(yeast, decomposition, k=k)
        assert list_modules(labels) == list_modules(run_admsc(yeast, k))


def test_admsc_labels_are_independent_of_eigenspace_basis_on_yeast(data):
    yeast = graphs.load_yeast(data)
    decomposition = admsc.decompose_graph(yeast, beta=0, k=150)
    labels = admsc.cluster_graph(yeast, decomposition, k=86)
    assert list_modules(labels) == list_modules(run_admsc(yeast, 86, beta=0))
