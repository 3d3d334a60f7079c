import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import sweep
from sweep.config.network import NetworkSettings
from sweep.errors import InputError
from sweep.inputs import load_network

ROWS = [(0, 1, 0.5), (2, 1, 2.0), (2, 3, 1.0)]


def load_object(source, **settings):
    return load_network(NetworkSettings(**settings), source)


def make_matrix(rows):
    source, target, weight = zip(*rows, strict=True)
    return sparse.coo_array((weight, (source, target)), shape=(4, 4))


BUILDERS = [
    lambda rows: nx.Graph([(a, b, {"weight": w}) for a, b, w in rows]),
    lambda rows: nx.MultiDiGraph([(a, b, {"weight": w}) for a, b, w in rows * 2]),
    lambda rows: igraph.Graph.TupleList(rows, weights=True),
    lambda rows: igraph.Graph([r[:2] for r in rows], edge_attrs={"weight": [r[2] for r in rows]}),
    make_matrix,
    lambda rows: sparse.csr_matrix(make_matrix(rows) + make_matrix(rows).T),
]
FRAMES = [
    pd.DataFrame,
    lambda rows: pd.DataFrame([r[::-1] for r in rows], columns=["weight", "target", "source"]),
]


@pytest.mark.parametrize("build", BUILDERS + FRAMES)
def test_object_gives_same_network_as_file(read_network, build):
    text = "0 1 0.5\n2 1 2\n2 3 1\n"
    assert load_object(build(ROWS)).digest == read_network(text).digest
    assert (
        load_object(build(ROWS), weighted=False).digest == read_network(text, weighted=False).digest
    )


@pytest.mark.parametrize("build", BUILDERS)
@pytest.mark.parametrize("weight", [-0.3, np.nan, np.inf])
def test_invalid_weight_error_names_edge(build, weight):
    with pytest.raises(InputError, match=f"edge 0 - 3: weight {weight} is"):
        load_object(build([*ROWS, (0, 3, weight)]))


@pytest.mark.parametrize("build", FRAMES)
@pytest.mark.parametrize(
    ("weight", "fault"), [(-0.3, "-0.3 is negative"), (np.nan, "'' is missing"), (np.inf, "inf is")]
)
def test_invalid_weight_error_names_row(build, weight, fault):
    with pytest.raises(InputError, match=f"row 4: weight {fault}"):
        load_object(build([*ROWS, (0, 3, weight)]))


@pytest.mark.parametrize(
    "convert", [nx.to_scipy_sparse_array, lambda graph: igraph.Graph(list(graph.edges))]
)
def test_cluster_keeps_order_of_unnamed_nodes(convert):
    modules = sweep.cluster(convert(nx.barbell_graph(6, 0)), k=2)
    assert modules.index.astype(int).tolist() == list(range(12))
    assert modules.tolist() == [0] * 6 + [1] * 6


@pytest.mark.parametrize("convert", [nx.Graph, igraph.Graph.TupleList, pd.DataFrame])
def test_cluster_indexes_modules_by_node_name(convert, barbell_lines):
    modules = sweep.cluster(convert([tuple(line.split()) for line in barbell_lines]), k=2)
    assert modules.to_dict() == {f"{c}{i}": "ab".index(c) for c in "ab" for i in range(1, 5)}


def test_load_network_keeps_isolated_nodes():
    graph = nx.path_graph("AB")
    graph.add_node("Z")
    network = load_object(graph)
    assert (network.names, network.weighted) == (["A", "B", "Z"], False)


def test_symmetric_matrix_has_no_duplicates_and_is_not_modified():
    adjacency = sparse.csr_array(([1, 0, 1], [1, 2, 0], [0, 2, 3, 3]), shape=(3, 3), dtype=float)
    network = load_object(adjacency)
    assert (network.report.dropped, network.weighted, adjacency.nnz) == ({}, False, 3)


def test_frame_is_read_as_adjacency_matrix(get_edge_weights):
    frame = pd.DataFrame([[0, 2, 0], [0, 0, 3], [0, 0, 0]], index=list("abc"), columns=list("abc"))
    assert get_edge_weights(load_object(frame)) == {"a b": 2, "b c": 3}


def test_missing_ids_in_frame_do_not_turn_others_into_decimals(get_edge_weights):
    network = load_object(pd.DataFrame({"gene1": [7, 8, 9], "gene2": [8, None, 7]}))
    assert list(get_edge_weights(network)) == ["7 8", "7 9"]
    assert network.report.dropped == {"missing_name": 1}


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (nx.Graph([(1, "1")]), "2 nodes are named '1'"),
        (nx.Graph([("A", "B", {"weight": 1}), ("B", "C")]), "edge B - C: weight None"),
        (nx.Graph([("A", "B", {"weight": "high"})]), "weight high"),
        (nx.Graph(), "no edges"),
        (igraph.Graph(3), "no edges"),
        (pd.DataFrame(), "no edges"),
        (sparse.csr_array((2, 3)), "square"),
        (np.eye(3), "ndarray is not a network"),
    ],
)
def test_load_network_rejects_invalid_object(source, message):
    with pytest.raises(InputError, match=message):
        load_object(source)
