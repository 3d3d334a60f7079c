import hashlib
import json
import struct

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from algorithms.synthetic import planted_scale_free
from sweep.config.network import NetworkSettings
from sweep.errors import InputError
from sweep.inputs import load_network


def test_load_network_keeps_largest_weight_of_duplicates(read_network, get_edge_weights):
    network = read_network("A B 0.9\nB A 0.4\nB C 0.5\n")
    assert get_edge_weights(network) == {"A B": 0.9, "B C": 0.5}
    assert network.report.dropped == {"duplicate": 1}
    assert network.report.weight_conflicts == 1
    assert "A and B" in network.report.warnings[0]


def test_report_counts_each_dropped_row_under_one_reason(read_network, get_edge_weights):
    network = read_network(
        "A,B,0.7\nz,A,0\nq,q,1\nB,C,0.69\nw,-,1\n#N/A,A,1\nB,A,0.7\n", min_weight=0.7
    )
    assert get_edge_weights(network) == {"A B": 0.7}
    assert network.names == ["A", "B", "C", "q", "z"]
    summary = json.loads(json.dumps(network.summary()))
    assert summary["dropped"] == {
        "missing_name": 2,
        "self_loop": 1,
        "zero_weight": 1,
        "below_min_weight": 1,
        "duplicate": 1,
    }
    assert (summary["rows"], summary["components"], summary["largest_component"]) == (7, 4, 2)
    assert "(lines 5, 6)" in summary["warnings"][0]


def test_load_network_warns_of_min_weight_on_wrong_scale(read_network):
    (warning,) = read_network("A B 150\nB C 999\n", min_weight=0.7).report.warnings
    assert "drops nothing: weights run from 150 to 999" in warning


def test_largest_component_reports_dropped_nodes_and_edges(
    read_network, get_edge_weights, barbell_lines
):
    network = read_network("\n".join(["x y", *barbell_lines]), components="largest")
    assert set(get_edge_weights(network)) == set(barbell_lines)
    assert network.report.dropped == {
        "edges_outside_largest_component": 1,
        "nodes_outside_largest_component": 2,
    }
    assert network.report.dropped_nodes == "x, y"


@pytest.mark.parametrize("text", ["A Z\nB C\n", "C B\nZ A\n"])
def test_largest_component_breaks_tie_by_first_name(read_network, text):
    assert read_network(text, components="largest").names == ["A", "Z"]


def test_load_network_warns_of_corrupted_names_and_keeps_them(read_network):
    network = read_network("TP53 1-Mar\nTP53 Tp53\n2-Sep MYC\nMYC 2.31E+19\nMYC SEPT2\nMYC Oct-4\n")
    dates, numbers, cases = network.report.warnings
    assert "dates" in dates
    assert "'1-Mar', '2-Sep' (lines 1, 3)" in dates
    assert "'2.31E+19' (line 4)" in numbers
    assert "'TP53', 'Tp53'" in cases
    assert {"1-Mar", "2-Sep", "TP53", "Tp53"} < set(network.names)


def test_digest_hashes_a_fixed_byte_layout(read_network):
    content = b'["A", "\\u00e9"]' + struct.pack("<3i2i2d", 0, 1, 2, 1, 0, 0.5, 0.5)
    assert read_network("é A 0.5\n").digest == hashlib.sha256(content).hexdigest()


NAMES = st.sampled_from(["a", "B", "c", "10", "9", "é", "Z"])


@given(
    rows=st.lists(st.tuples(NAMES, NAMES, st.sampled_from([0, 0.5, 1, 3])), max_size=20),
    random=st.randoms(),
    components=st.sampled_from(["all", "largest"]),
)
def test_load_network_matches_networkx_in_any_row_order(
    read_network, get_edge_weights, rows, random, components
):
    rows = [*rows, ("a", "B", 1)]
    expected = nx.Graph()
    expected.add_nodes_from(name for row in rows for name in row[:2])
    kept = (row for row in rows if row[0] != row[1] and row[2])
    expected.add_weighted_edges_from(sorted(kept, key=lambda row: row[2]))
    if components == "largest":
        parts = nx.connected_components(expected)
        expected = expected.subgraph(min(parts, key=lambda part: (-len(part), min(part))))

    def format_rows(rows):
        return "from to weight\n" + "".join(f"{a} {b} {w}\n" for a, b, w in rows)

    network = read_network(format_rows(rows), components=components)
    assert network.names == sorted(expected)
    assert get_edge_weights(network) == {
        " ".join(sorted(e)): w for *e, w in expected.edges(data="weight")
    }
    assert network.report.components == nx.number_connected_components(expected)
    assert network.graph.has_canonical_format
    assert network.graph.indices.dtype == network.graph.indptr.dtype == np.int32
    shuffled = [(*random.sample(row[:2], 2), row[2]) for row in random.sample(rows, len(rows))]
    assert read_network(format_rows(shuffled), components=components).digest == network.digest


def test_synthetic_network_keeps_order_of_planted_labels(read_network):
    network = load_network(NetworkSettings(synthetic={"seed": 3}))
    graph, _ = planted_scale_free(1000, 20, mixing=0.2, mean_degree=8, seed=3)
    assert (network.graph != graph).nnz == 0
    assert network.origin == "synthetic scale-free network with 20 planted modules (seed 3)"
    assert network.checksum is None
    assert read_network("A B\n", synthetic={}).names == ["A", "B"]


def test_load_network_rejects_missing_source():
    with pytest.raises(InputError, match="--network"):
        load_network(NetworkSettings())


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"columns": [0, 1]}, "by number from 1"),
        ({"columns": [1]}, "the source, the target"),
        ({"columns": ["a", "a"]}, "different columns"),
        ({"columns": "ab"}, "should list"),
        ({"weighted": False, "min_weight": 1}, "Remove one"),
        ({"synthetic": {"nodes": 50}}, "too few for 20 modules"),
    ],
)
def test_network_settings_reject_invalid_values(table, message):
    with pytest.raises(InputError, match=message):
        NetworkSettings.parse(table)
