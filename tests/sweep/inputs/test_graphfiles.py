import gzip
import json
from contextlib import suppress

import igraph
import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import mmwrite

from sweep.config.network import NetworkSettings
from sweep.errors import InputError
from sweep.inputs import files, load_network

EDGES = [("007", "x&y", 0.5), ("NA", "x&y", 2.0), ("NA", "β COP", 0.25)]
NETWORKX_GRAPH = nx.Graph([(source, target, {"weight": w}) for source, target, w in EDGES])
IGRAPH_GRAPH = igraph.Graph.TupleList(EDGES, weights=True)
WRITERS = [
    ("graphml", lambda path: nx.write_graphml(NETWORKX_GRAPH, path)),
    ("graphml", lambda path: IGRAPH_GRAPH.write_graphml(str(path))),
    ("gml", lambda path: nx.write_gml(NETWORKX_GRAPH, path)),
    ("gml", lambda path: IGRAPH_GRAPH.write_gml(str(path))),
    ("net", lambda path: nx.write_pajek(NETWORKX_GRAPH, path)),
    ("net", lambda path: IGRAPH_GRAPH.write_pajek(str(path))),
    ("gexf", lambda path: nx.write_gexf(NETWORKX_GRAPH, path)),
    ("cyjs", lambda path: path.write_text(json.dumps(nx.cytoscape_data(NETWORKX_GRAPH)))),
]
BANNER = "%%MatrixMarket matrix coordinate"
VERTICES = '*Vertices 3\n1 "A"\n2 B 0.1 0.2\n3 "C"\n'

# Each of these files holds the path A - B - C, with the weights 0.5 and 1.
PATH_FILES = {
    "defaults.graphml": """<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
        <key id="k0" for="all" attr.name="name"/>
        <key id="k1" attr.name="weight"><default>1</default></key>
        <key id="k2" for="node" attr.name="weight"><default>7</default></key><graph>
        <edge source="n0" target="n1" sourceport="p"><data key="k1">0.5</data></edge>
        <node id="n0"><data key="k0"> A </data><port name="p"/></node>
        <edge source="n1" target="n2"/>
        <node id="n1"><data key="k0">B</data></node><node id="n2"><data key="k0">C</data></node>
        </graph></graphml>""",
    "cytoscape.graphml": """\n<?xml version="1.0"?><graphml><graph>
        <node id="1"><data key="s">A</data></node><node id="2"><data key="s">B</data></node>
        <node id="3"><data key="s">C</data></node>
        <edge source="1" target="2"><data key="w">0.5</data></edge>
        <edge source="2" target="3"><data key="w">1</data></edge></graph>
        <key id="s" for="node" attr.name="shared name"/><key id="w" for="node" attr.name="score"/>
        </graphml>""",
    "one_key_id.graphml": """<graphml><key id="k" for="edge" attr.name="weight"/>
        <key id="k" for="node" attr.name="name"/><graph><node id="1"><data key="k">A</data></node>
        <node id="2"><data key="k">B</data></node><node id="3"><data key="k">C</data></node>
        <edge source="1" target="2"><data key="k">0.5</data></edge>
        <edge source="2" target="3"><data key="k">1</data></edge></graph></graphml>""",
    "undeclared.graphml": """<graphml><graph><node id="A"/>
        <edge source="A" target="B"><data key="weight">0.5</data></edge>
        <edge source="B" target="C"><data key="weight">1</data></edge></graph></graphml>""",
    "yed_nested.graphml": """<graphml xmlns:y="http://www.yworks.com/xml/graphml">
        <key id="d" for="node" yfiles.type="nodegraphics"/><key id="weight" for="edge"/><graph>
        <node id="g"><data key="d"><y:GroupNode><y:NodeLabel>A</y:NodeLabel></y:GroupNode></data>
        <graph><node id="g::0"><data key="d"><y:ShapeNode><y:NodeLabel hasText="false"/>
        <y:NodeLabel>A<y:LabelModel/></y:NodeLabel></y:ShapeNode></data></node>
        <node id="g::1"><data key="d"><y:ShapeNode><y:NodeLabel>B</y:NodeLabel></y:ShapeNode></data>
        </node><edge source="g::0" target="g::1"><data key="weight">0.5</data></edge></graph></node>
        <node id="n"><data key="d"><y:SVGNode><y:NodeLabel>C</y:NodeLabel></y:SVGNode></data></node>
        <edge source="g::1" target="n"><data key="weight">1</data></edge></graph></graphml>""",
    "group.xgmml": """<graph xmlns="http://www.cs.rpi.edu/XGMML"
        xmlns:xlink="http://www.w3.org/1999/xlink"><node id="-1" label="A"/><node label="C"/>
        <node id="g" label="Group"><att><graph><node xlink:href="#-1"/><node id="-2" label="B"/>
        <edge source="-1" target="-2" weight="0.5"/></graph></att></node>
        <edge source="-2" target="C"><att name="weight" type="real" value="1"/>
        <att name="pmids" type="list"><att name="pmids" value="7"/></att></edge>
        <edge source="g" target="C"><att name="__isMetaEdge" type="boolean" value="1"/></edge>
        </graph>""",
    "hierarchy.gexf": """<gexf xmlns="http://gexf.net/1.3"><graph><attributes class="node">
        <attribute id="0" title="name"><default>C</default></attribute></attributes><nodes>
        <node id="g"><nodes><node id="0"><attvalues><attvalue for="0" value="A"/></attvalues></node>
        </nodes></node><node id="1" pid="h"><attvalues><attvalue for="0" value="B"/></attvalues>
        </node><node id="2"/><node id="h"/></nodes><edges><edge source="0" target="1" weight="0.5"/>
        <edge source="1" target="2"/></edges></graph></gexf>""",
    "aliases.cx2": """[{"CXVersion": "2.0", "hasFragments": true}, {"attributeDeclarations": [
        {"nodes": {"name": {"d": "string", "a": "n"}}},
        {"edges": {"score": {"d": "double", "a": "s", "v": 1}}}]},
        {"nodes": [{"id": 0, "v": {"n": "A"}}]}, {"edges": [{"id": 0, "s": 0, "t": 1,
        "v": {"s": 0.5}}, {"id": 1, "s": 1, "t": 2}]}, {"nodes": [{"id": 1, "v": {"n": "B"}},
        {"id": 2, "v": {"n": "C"}}]}, {"status": [{"error": "", "success": true}]}]""",
    "attributes.cx": """[{"numberVerification": [{"longNumber": 281474976710655}]},
        {"nodes": [{"@id": 0, "n": "A"}, {"@id": 1, "n": "B"}, {"@id": 2}, {"@id": 3}]},
        {"edges": [{"@id": 0, "s": 0, "t": 1}, {"@id": 1, "s": 1, "t": 2}]},
        {"nodeAttributes": [{"po": 2, "n": "name", "v": "C"}]}, {"cyGroups": [{"@id": 3}]},
        {"edgeAttributes": [{"po": 0, "n": "weight", "v": "0.5", "d": "double"},
        {"po": [1], "n": "weight", "v": "1", "d": "double"}]}]""",
    "list.cyjs": """{"elements": [{"data": {"id": "1", "shared_name": "A", "parent": "g"}},
        {"data": {"source": "1", "target": "2", "weight": 0.5}}, {"data": {"id": "g"}},
        {"data": {"id": "2", "shared_name": "B"}}, {"data": {"id": "3", "shared_name": "C"}},
        {"data": {"source": "2", "target": "3", "weight": 1}}]}""",
    "yed.gml": """# comment\nCreator "yFiles" graph [ node [ id -1 label "&#65;" graphics [ x 1 ] ]
        node [ id 2 label "B" ] node [ id 3 label "C" ] node [ id 4 label "A" isGroup 1 ]
        edge [ source -1 target 2 value 0.5 ] edge [ source 2 target 3 value 1 ] ]""",
    "blank_lines.net": f"*Network x\n\n% comment\n{VERTICES}\n*Edges\n1 2 0.5\n\n*ARCS 1\n3 2",
    "parameters.net": f'{VERTICES}*Arcs\n*Edges\n1 2 0.5 c Blue\n2 3 l "w 3" w 2',
    "relations.net": f'{VERTICES}*Edges :1 "x"\n1 2 0.5\n*Arcs:2 "y"\n*Arcs\n2: 2 3 1 [1-5]',
    "lists.net": f"{VERTICES}*Edgeslist\n2 3\n1\n*Edges\n1 2 0.5\n*Arcslist\n3 2 3",
    "matrix.net": f"{VERTICES}*Matrix\n0 0.5 0\n0.5 0\n1\n0.0 1 0",
    "two_mode.net": '*Vertices 3 2\n1 "A"\n2 "C"\n3 "B"\n*Matrix\n0.5\n1',
    "project.paj": f"*Network x\n{VERTICES}*Edges\n1 2 .5\n2 3\n*Partition y\n*Vertices 3\n1\n1\n2",
}
MATRIX_FILES = {
    "general.mtx": f"{BANNER} real general\n% comment\n\n3 3 2\n1\t2 5e-1 \n3 2 1",
    "array.mtx": "%%MatrixMarket matrix array real symmetric\n3 3\n0\n.5\n0\n0\n1\n0\n",
}


def make_graphml(body):
    return f'<graphml><graph><node id="A"/><node id="B"/>{body}</graph></graphml>'


def make_edge(**values):
    data = "".join(f'<data key="{key}">{value}</data>' for key, value in values.items())
    return f'<edge source="A" target="B">{data}</edge>'


@pytest.mark.parametrize(("suffix", "write"), WRITERS)
def test_load_network_reads_graph_files_written_by_other_libraries(
    read_network, get_edge_weights, tmp_path, monkeypatch, suffix, write
):
    write(path := tmp_path / f"net.{suffix}")
    data = path.read_bytes()
    network = read_network(data, path.name)
    assert get_edge_weights(network) == {f"{source} {target}": w for source, target, w in EDGES}
    assert (network.checksum, network.report.warnings) == (files.compute_checksum(path), [])
    assert read_network(data, "net.dat", format=network.report.format).digest == network.digest
    compressed = gzip.compress(b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"))
    assert read_network(compressed, f"{path.name}.gz").digest == network.digest
    with pytest.raises(InputError, match=f"cut.{suffix}"):
        read_network(data[:40], f"cut.{suffix}")
    monkeypatch.setattr(files, "MAX_WHOLE_BYTES", 1000)
    with pytest.raises(InputError, match="more than the limit"):
        read_network(gzip.compress(b" " * 1001), f"{path.name}.gz")


@pytest.mark.parametrize("name", PATH_FILES)
def test_graph_file_gives_expected_names_and_weights(read_network, get_edge_weights, name):
    network = read_network(PATH_FILES[name], name)
    assert (network.names, get_edge_weights(network)) == (list("ABC"), {"A B": 0.5, "B C": 1})
    assert not read_network(PATH_FILES[name], name, weighted=False).weighted


@pytest.mark.parametrize("encoding", ["utf-16", "iso-8859-1"])
def test_xml_is_read_in_its_declared_encoding(read_network, encoding):
    body = make_graphml('<edge source="A" target="é"/>')
    data = f'<?xml version="1.0" encoding="{encoding}"?>{body}'.encode(encoding)
    assert read_network(data, "net.graphml").names == ["A", "B", "é"]


@pytest.mark.parametrize(
    ("labels", "expected", "warning"),
    [
        (['"A"', '"A "'], ["1", "2"], "2 nodes share the value 'A'"),
        (['"A"', '""'], ["1", "2"], "node 2 lacks it"),
        (['"7.0"', '"7"'], ["1", "2"], "2 nodes share the value '7'"),
        (['"5683.0"', '"&auml;&amp;#38;"'], ["5683", "ä&#38;"], ""),
    ],
)
def test_attribute_gives_names_only_if_all_are_distinct(read_network, labels, expected, warning):
    nodes = " ".join(f"node [ id {i} label {label} ]" for i, label in enumerate(labels, 1))
    network = read_network(f"graph [ {nodes} edge [ source 1 target 2 ] ]", "net.gml")
    assert network.names == expected
    assert warning in "".join(network.report.warnings)


@pytest.mark.parametrize("attribute", ["length", "pvalue", "e_value", "FDR", "is_directed"])
def test_other_edge_attribute_is_weight_only_if_selected(read_network, get_edge_weights, attribute):
    text = make_graphml(make_edge(**{attribute: 3}, SUID=7, confidence="high"))
    network = read_network(text, "net.graphml")
    assert not network.weighted
    assert f"in {attribute} are not used" in network.report.warnings[0]
    for columns in ([1, 2, attribute], ["source", "target", attribute.lower()], [1, 2, 3]):
        assert get_edge_weights(read_network(text, "net.graphml", columns=columns)) == {"A B": 3}


def test_columns_select_only_the_weight(read_network):
    text = make_graphml(make_edge(weight=3))
    assert not read_network(text, "net.graphml", columns=[1, 2]).weighted
    assert read_network(text, "net.graphml", columns=[1, 2], weighted=True).weighted
    for columns, message in ([1, 3], "only select its weight"), ([1, 2, "wieght"], "'weight'"):
        with pytest.raises(InputError, match=message):
            read_network(text, "net.graphml", columns=columns)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("net.net", "*Vertices 2\n*Edges\n1 2"),
        ("net.gexf", '<gexf><graph><edges><edge source="1" target="2"/></edges></graph></gexf>'),
        ("net.cyjs", '{"elements": [{"data": {"source": 1, "target": 2, "weight": true}}]}'),
        (
            "net.xgmml",
            '<graph><edge source="1" target="2"><att name="score" type="boolean" value="1"/>'
            "</edge></graph>",
        ),
    ],
)
def test_default_weights_and_flags_give_unweighted_network(read_network, name, text):
    network = read_network(text, name)
    assert (network.names, network.weighted) == (["1", "2"], False)


@pytest.mark.parametrize("name", MATRIX_FILES)
def test_matrix_market_names_nodes_by_row_number(read_network, get_edge_weights, name):
    assert get_edge_weights(read_network(MATRIX_FILES[name], name)) == {"1 2": 0.5, "2 3": 1}


@pytest.mark.parametrize("symmetry", ["general", "symmetric"])
def test_matrix_market_reads_file_from_scipy(read_network, get_edge_weights, tmp_path, symmetry):
    mmwrite(path := tmp_path / "a.mtx", nx.to_scipy_sparse_array(NETWORKX_GRAPH), symmetry=symmetry)
    network = read_network(path.read_bytes(), path.name)
    assert get_edge_weights(network) == {"1 2": 0.5, "2 3": 2, "3 4": 0.25}


def test_matrix_market_counts_repeated_pattern_entry_as_duplicate(read_network):
    network = read_network(f"{BANNER} pattern symmetric\n3 3 2\n2 1\n2 1", "net.mtx")
    assert (network.weighted, network.report.dropped) == (False, {"duplicate": 1})


NESTED_ENTITIES = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(9))
INVALID_FILES = [
    ("graphml", make_graphml("<hyperedge/>"), "<hyperedge>"),
    ("graphml", make_graphml("<locator/>"), "<locator>"),
    ("graphml", make_graphml("</graph><graph>"), "holds 2 networks"),
    ("graphml", make_graphml('<node id="A"/>'), "two nodes have the id 'A'"),
    ("graphml", make_graphml('<edge source="A"/>'), "has no 'target'"),
    ("graphml", make_graphml(make_edge(weight=-1)), "edge A - B: weight -1 is negative"),
    ("graphml", make_graphml(make_edge(weight="0,5")), "weight 0,5 is not"),
    ("graphml", make_graphml(make_edge(weight=1) + make_edge()), "weight '' is not"),
    ("graphml", PATH_FILES["group.xgmml"], "root element is <graph>"),
    ("graphml", '<?xml version="1.0" encoding="none"?><graphml/>', "unknown encoding"),
    (
        "graphml",
        f'<!DOCTYPE graphml [<!ENTITY e0 "{"x" * 999}">{NESTED_ENTITIES}]><graphml>&e9;</graphml>',
        "amplification",
    ),
    (
        "xgmml",
        '<!DOCTYPE graph [<!ENTITY e SYSTEM "net.xgmml">]><graph>&e;</graph>',
        "undefined entity",
    ),
    ("cx2", PATH_FILES["aliases.cx2"].replace('s": true}]', 's": false}]'), "failed export"),
    ("cx2", PATH_FILES["aliases.cx2"].replace('"t": 2', '"t": 9'), "undeclared node ids: 9"),
    ("cx2", PATH_FILES["aliases.cx2"].replace('"A"', r'"\ud800"'), "surrogates"),
    ("cx", '[{"cySubNetworks": [{}, {}]}]', "holds 2 networks"),
    ("cx", "[1]", "unexpected structure"),
    ("cyjs", "[" * 500_000, "cannot be read as cyjs"),
    ("gml", "graph [ ]\ngraph [ ]", "holds 2 networks"),
    ("net", "*Vertices 2000000000\n*Edges\n1 2\n", "more than the limit"),
    ("net", "1 2\n", r"line 1 comes before \*Vertices"),
    ("net", f"{VERTICES}*Edges\n0 1", "line 6: '0' is not a vertex number from 1 to 3"),
    ("net", f"{VERTICES}*Edges\n1 2 NA\n2 3 0.5", "weight NA is not"),
    ("net", f"{VERTICES}*Events\nAE 1 2", r"line under \*events"),
    ("net", f"{VERTICES}*Matrix\n0 1 0", "3 entries, not 3 by 3"),
    ("net", f"{VERTICES}1 D", "vertex 1 is listed twice"),
    ("net", '*Vertices 1\n1 "A B', "no closing quote"),
    ("paj", f"{VERTICES}*Network y\n{VERTICES}", "holds 2 networks"),
    ("mtx", f"{BANNER} real general\n2000000000 2000000000 1\n1 2 1\n", "than the limit"),
    ("mtx", f"{BANNER} real general\n3 3 9000000000\n1 2 1\n", "9,000,000,000 real"),
    ("mtx", f"{BANNER} real general\n3 4 1\n1 2 1\n", "3 by 4"),
    ("mtx", f"{BANNER} real general\n3 3 2\n1 2 1\n", "cannot be read"),
    ("mtx", f"{BANNER} real general\n3 3 1\n1 2 -1\n", "edge 1 - 2: weight -1.0"),
    ("mtx", f"{BANNER} real general\n3 3 1\n1 2 1,5\n", "'1 2 1,5' is not a valid real"),
    ("mtx", f"{BANNER} integer general\n3 3 1\n1 2 1.5\n", "not a valid integer"),
    ("mtx", f"{BANNER} real skew-symmetric\n3 3 1\n2 1 1\n", "skew-symmetric"),
]


@pytest.mark.parametrize(
    ("suffix", "text", "message"), INVALID_FILES, ids=[case[2] for case in INVALID_FILES]
)
def test_load_network_rejects_invalid_graph_file(read_network, suffix, text, message):
    with pytest.raises(InputError, match=message):
        read_network(text, f"net.{suffix}")


FRAGMENTS = st.sampled_from(["", "null", "[]", "nan", *'-0.e \n\0"*<>&[]{},:é'])


@pytest.mark.parametrize("suffix", ["graphml", "xgmml", "gexf", "cx", "cyjs", "gml", "net", "mtx"])
@given(data=st.data())
def test_mutated_graph_file_gives_network_or_input_error(read_network, suffix, data):
    texts = PATH_FILES | MATRIX_FILES
    name = data.draw(st.sampled_from([name for name in texts if f".{suffix}" in name]))
    start = data.draw(st.integers(0, len(texts[name])))
    end = start + data.draw(st.integers(0, 8))
    with suppress(InputError):
        read_network(texts[name][:start] + data.draw(FRAGMENTS) + texts[name][end:], name)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("YeastS.net", (2361, 6646, 2224)),
        ("bio-yeast.mtx", (1458, 1948, 1458)),
        ("galFiltered.gml", (331, 361, 249)),
        ("galFiltered.graphml", (331, 361, 249)),
    ],
)
def test_public_graph_files_have_expected_counts(data, name, expected):
    summary = load_network(NetworkSettings(path=data / "formats" / name)).summary()
    assert (summary["nodes"], summary["edges"], summary["largest_component"]) == expected
    assert summary["rows"] == summary["edges"] + sum(summary["dropped"].values())
