"""The formats and the keys of [network] and [references] in release 0.1.0."""

import bz2
import gzip
import hashlib
import json
import lzma
import threading
import zipfile
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import igraph
import networkx as nx
import pandas as pd
import pytest
import scipy.io

import sweep
from algorithms.synthetic import planted_scale_free

EDGES = pd.DataFrame({"source": ["A", "B"], "target": ["B", "C"], "weight": [0.5, 0.25]})
EDGE_LIST = EDGES.to_csv(index=False).encode()
MITAB_ROW = (
    "uniprotkb:P0000{0}\tintact:EBI-{1}\tentrez gene/locuslink:{0}\tentrez gene/locuslink:{1}|"
    "uniprotkb:P0000{1}\tuniprotkb:S{0}(gene name)\tuniprotkb:S{1}(gene name)\t-\t-\t-\t"
    'taxid:9606\ttaxid:9606\tpsi-mi:"MI:0000"({2})\t-\t-\t{3}' + "\t-" * 20 + "\t{4}\n"
)
BIOGRID_COLUMNS = (
    "Official Symbol,Systematic Name,Entrez Gene,SWISS-PROT Accessions,BioGRID ID,Organism ID"
)
FILES = {
    "edges.txt": "from to weight other\nA B 0.5 7\nB C 0.25 8\nD E 0.1 9\n",
    "dirty.txt": "from,to,weight\nA,B,1\nB,A,2\nfrom,to,weight\nA,A,1\n-,B,1\nB,C,0\nD,E,1\n",
    "edges.sif": "A pp B C\n",
    "string.txt": "protein1 protein2 experimental combined_score\n4932.Y1 4932.Y2 300 900\n",
    "web.tsv": "#node1\tnode2\tnode1_string_id\tnode2_string_id\tcombined_score\n"
    "S1\tS2\t4932.Y1\t4932.Y2\t0.9\n",
    "bioplex.tsv": "GeneA\tGeneB\tUniprotA\tUniprotB\tSymbolA\tSymbolB\tpW\tpNI\tpInt\n"
    "1\t2\tP00001\tP00002\tS1\tS2\t0.05\t0.2\t0.75\n",
    "biogrid.txt": "".join(
        f"{column} Interactor A\t{column} Interactor B\t" for column in BIOGRID_COLUMNS.split(",")
    )
    + "Experimental System Type\n"
    + "".join(
        f"S{a}\tS{b}\tY{a}\tY{b}\t{a}\t{b}\tP0000{a}\tP0000{b}\t10{a}\t10{b}\t{taxa}\t{kind}\n"
        for a, b, taxa, kind in [
            (1, 2, "559292\t559292", "physical"),
            (2, 3, "559292\t559292", "genetic"),
            (1, 4, "559292\t9606", "physical"),
            (4, 5, "9606\t9606", "physical"),
        ]
    ),
    "mitab.txt": MITAB_ROW.format(1, 2, "association", "intact-miscore:0.6", "false")
    + MITAB_ROW.format(1, 3, "association", "-", "false")
    + MITAB_ROW.format(1, 4, "genetic interaction", "-", "false")
    + MITAB_ROW.format(1, 5, "association", "-", "true"),
    "groups.txt": "P01 P02 P03\nP04 P05 P06 P07\nP08 P09 P10 X1 X2 X3 X4\n",
    "groups.gmt": "one\ttitle\tP01\tP02\tP03\n",
    "table.csv": "ORF,pathway\n"
    + "".join(
        f"P{row}{protein},{group}\n"
        for row, group in enumerate(["0", "-1", "NA", "NaN", "unassigned", "noise", ""])
        for protein in "123"
    ),
    "corum5.txt": "complex_id,complex_name,organism,subunits_gene_name\n1,one,Human,P01;P02;P03\n",
    "corum.txt": "ComplexID\tComplexName\tOrganism\tsubunits(UniProt IDs)\n"
    "1\tone\tHuman\tP01;P02;P03\n2\ttwo\tMouse\tP04;P05;P06;P07\n",
    "portal.tsv": "#Complex ac\tRecommended name\tTaxonomy identifier\tExpanded participant list\n"
    "CPX-1\tone\t9606\tP01(1)|P02-2(1)|P03(2)|CHEBI:1(1)\n",
    "other_ids.txt": "X1 X2 X3\n",
    "aliases.tsv": "P01\tX1\nP02\tX2\nP03\tX3\n",
    "go.obo": "".join(
        f"[Term]\nid: GO:000000{number}\nname: term {number}\nnamespace: {namespace}\n{line}\n\n"
        for number, namespace, line in [
            (1, "biological_process", ""),
            (2, "biological_process", "is_a: GO:0000001\nalt_id: GO:0000009"),
            (3, "biological_process", "relationship: part_of GO:0000001"),
            (4, "cellular_component", ""),
            (5, "molecular_function", ""),
        ]
    ),
    "go.gaf": "".join(
        f"DB\tP0{protein}\tP0{protein}\t{qualifier}\tGO:000000{term}\tPMID:1\t{evidence}\t\t{aspect}"
        "\t\t\tprotein\ttaxon:9606\t20200101\tDB\t\t\n"
        for proteins, qualifier, term, evidence, aspect in [
            ("12", "", 9, "IDA", "P"),
            ("3", "", 3, "IDA", "P"),
            ("4", "NOT", 1, "IDA", "P"),
            ("1234", "", 4, "IDA", "C"),
            ("12345", "", 5, "IDA", "F"),
            *((str(6 + i), "", 5, code, "F") for i, code in enumerate(["IEA", "IPI", "ND", "RCA"])),
        ]
        for protein in proteins
    ),
}


@pytest.fixture(autouse=True)
def write_input_files(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)


def read_edges(source, **keys):
    """Return the cleaned network as text, such as "A-B:0.5 B-C:1"."""
    study = sweep.Study(network=keys, methods=[{"name": "newman"}])
    results = sweep.run(study, "store", network=source, backend="local", progress=False)
    names, graph = results.names, nx.from_scipy_sparse_array(results.graph)
    return " ".join(f"{names[a]}-{names[b]}:{w:g}" for a, b, w in graph.edges(data="weight"))


def make_graph():
    return nx.from_pandas_edgelist(EDGES, edge_attr="weight")


def write_zip(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("edges.csv", EDGE_LIST)


@pytest.mark.parametrize("is_recognised", [True, False])
@pytest.mark.parametrize(
    ("format_name", "suffix", "write"),
    [
        ("edgelist", ".gz", lambda path: path.write_bytes(gzip.compress(EDGE_LIST))),
        ("edgelist", ".xz", lambda path: path.write_bytes(lzma.compress(EDGE_LIST))),
        ("edgelist", ".bz2", lambda path: path.write_bytes(bz2.compress(EDGE_LIST))),
        ("edgelist", ".zip", write_zip),
        ("xlsx", ".xlsx", lambda path: EDGES.to_excel(path, index=False)),
        ("parquet", ".parquet", EDGES.to_parquet),
        ("parquet", ".pq", EDGES.to_parquet),
        ("graphml", ".graphml", lambda path: nx.write_graphml(make_graph(), path)),
        ("gml", ".gml", lambda path: nx.write_gml(make_graph(), path)),
        ("pajek", ".net", lambda path: nx.write_pajek(make_graph(), path)),
    ],
)
def test_network_format_is_recognised_or_set(format_name, suffix, write, is_recognised):
    write(path := Path(f"network{suffix}"))
    keys = {} if is_recognised else {"format": format_name}
    assert read_edges(path, **keys) == "A-B:0.5 B-C:0.25"


@pytest.mark.parametrize(
    ("path", "keys", "expected"),
    [
        ("edges.txt", {"components": "all"}, "A-B:0.5 B-C:0.25 D-E:0.1"),
        ("edges.txt", {"components": "largest"}, "A-B:0.5 B-C:0.25"),
        ("edges.txt", {"min_weight": 0.25}, "A-B:0.5 B-C:0.25"),
        ("edges.txt", {"weighted": False}, "A-B:1 B-C:1 D-E:1"),
        ("edges.txt", {"columns": ["from", "to"]}, "A-B:1 B-C:1 D-E:1"),
        ("edges.txt", {"columns": [1, 2, "other"]}, "A-B:7 B-C:8 D-E:9"),
        ("edges.sif", {"format": "sif"}, "A-B:1 A-C:1"),
        ("string.txt", {"format": "string"}, "4932.Y1-4932.Y2:0.9"),
        ("string.txt", {"format": "edgelist"}, "4932.Y1-4932.Y2:900"),
        ("string.txt", {"ids": "systematic", "channel": "experimental"}, "Y1-Y2:0.3"),
        ("web.tsv", {"channel": "combined_score"}, "S1-S2:0.9"),
        ("web.tsv", {"ids": "string"}, "4932.Y1-4932.Y2:0.9"),
        ("bioplex.tsv", {"format": "bioplex"}, "S1-S2:0.75"),
        ("bioplex.tsv", {"ids": "entrez"}, "1-2:0.75"),
        ("bioplex.tsv", {"ids": "uniprot"}, "P00001-P00002:0.75"),
        ("biogrid.txt", {"format": "biogrid", "species": "main"}, "S1-S2:1"),
        ("biogrid.txt", {"ids": "systematic", "physical": False}, "Y1-Y2:1 Y2-Y3:1"),
        ("biogrid.txt", {"ids": "entrez", "species": "all"}, "1-2:1 1-4:1 4-5:1"),
        ("biogrid.txt", {"ids": "uniprot", "species": 9606}, "P00004-P00005:1"),
        ("biogrid.txt", {"ids": "biogrid"}, "101-102:1"),
        ("mitab.txt", {"format": "mitab"}, "P00001-intact:EBI-2:1 P00001-intact:EBI-3:1"),
        ("mitab.txt", {"ids": "primary", "weighted": True}, "P00001-intact:EBI-2:0.6"),
        ("mitab.txt", {"ids": "uniprot", "min_weight": 0.5}, "P00001-P00002:0.6"),
        ("mitab.txt", {"ids": "entrez"}, "1-2:1 1-3:1"),
        ("mitab.txt", {"ids": "symbol"}, "S1-S2:1 S1-S3:1"),
    ],
)
def test_network_keys_select_the_edges(path, keys, expected):
    assert read_edges(path, **keys) == expected


@pytest.mark.parametrize("sheet", ["second", 2])
def test_sheet_selects_by_name_or_number(sheet):
    with pd.ExcelWriter("book.xlsx") as writer:
        EDGES.to_excel(writer, sheet_name="first", index=False)
        EDGES[1:].to_excel(writer, sheet_name="second", index=False)
    assert read_edges("book.xlsx", sheet=sheet) == "B-C:0.25"


def test_matrix_market_names_are_row_numbers_from_1():
    scipy.io.mmwrite("matrix.mtx", nx.to_scipy_sparse_array(make_graph()))
    assert read_edges("matrix.mtx") == read_edges("matrix.mtx", format="mtx") == "1-2:0.5 2-3:0.25"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (EDGES, "A-B:0.5 B-C:0.25"),
        (make_graph(), "A-B:0.5 B-C:0.25"),
        (igraph.Graph.DataFrame(EDGES, directed=False, use_vids=False), "A-B:0.5 B-C:0.25"),
        (nx.to_scipy_sparse_array(make_graph()), "0-1:0.5 1-2:0.25"),
    ],
)
def test_python_object_gives_names_and_weights(source, expected):
    assert read_edges(source) == expected


def test_url_with_its_sha256_is_downloaded(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    Path("edges.csv").write_bytes(EDGE_LIST)
    with HTTPServer(("127.0.0.1", 0), SimpleHTTPRequestHandler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/edges.csv"
        edges = read_edges(None, path=url, sha256=hashlib.sha256(EDGE_LIST).hexdigest())
    assert edges == "A-B:0.5 B-C:0.25"


def test_synthetic_network_equals_planted_scale_free(run_study):
    values = {"nodes": 200, "modules": 4, "mixing": 0.1, "mean_degree": 10, "seed": 3}
    graph, labels = planted_scale_free(**values)
    results = run_study({"name": "newman"}, network={"path": None, "synthetic": values})
    assert (results.graph != graph).nnz == 0
    assert pd.Series(labels).value_counts().tolist() == [50] * 4
    sources, targets = graph.nonzero()
    assert len(sources) / 200 == pytest.approx(10, rel=0.1)
    assert (labels[sources] != labels[targets]).mean() == pytest.approx(0.1, abs=0.03)


def test_path_takes_precedence_over_synthetic():
    assert read_edges(None, path="edges.sif", synthetic={"nodes": 200}) == "A-B:1 A-C:1"


@pytest.mark.parametrize(
    ("arguments", "reasons"),
    [
        (["dirty.txt"], "repeated_header missing_name self_loop zero_weight duplicate"),
        (["edges.txt", "min_weight=0.2"], "below_min_weight"),
        (["biogrid.txt"], "genetic cross_species other_species"),
        (["mitab.txt", "weighted=true"], "negative genetic missing_weight"),
    ],
)
def test_inspect_counts_each_dropped_row_under_its_reason(run_command, arguments, reasons):
    summary = json.loads(run_command("inspect", "--json", *arguments).out)
    assert summary["dropped"] == dict.fromkeys(reasons.split(), 1)


def test_inspect_counts_conflicts_and_smaller_components(run_command):
    summary = json.loads(run_command("inspect", "dirty.txt", "--json", "components=largest").out)
    assert summary["weight_conflicts"] == summary["dropped"]["edges_outside_largest_component"] == 1
    assert summary["dropped"]["nodes_outside_largest_component"] == 3


def read_groups(network, **keys):
    """Return the nodes of each group, as matched to the network, by reference."""
    study = sweep.Study(network=network, methods=[{"name": "newman"}], references={"known": keys})
    trial = sweep.run(study, "store", backend="local", progress=False).best()
    groups = pd.read_parquet("store/references").groupby("reference")["nodes"]
    assert all(trial[f"{reference}_jaccard_g"] > 0 for reference in groups.groups)
    return {name: sorted("".join(map(str, nodes)) for nodes in rows) for name, rows in groups}


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"path": "groups.txt", "format": "lines"}, ["123", "4567"]),
        ({"path": "groups.txt", "min_size": 4}, ["4567"]),
        ({"path": "groups.txt", "max_size": 3, "min_present": 0.4}, ["123", "8910"]),
        ({"path": "groups.gmt", "format": "gmt"}, ["123"]),
        ({"path": "table.csv", "format": "table"}, ["123"]),
        ({"path": "corum.txt"}, ["4567"]),
        ({"path": "corum5.txt"}, ["123"]),
        ({"path": "corum.txt", "format": "corum", "species": "Human"}, ["123"]),
        ({"path": "portal.tsv", "format": "complexportal", "species": 9606}, ["123"]),
        ({"path": "other_ids.txt", "aliases": "aliases.tsv"}, ["123"]),
    ],
)
def test_reference_keys_select_the_groups(network_file, keys, expected):
    assert read_groups({"path": network_file}, **keys) == {"known": expected}


def test_reference_uses_the_aliases_of_the_network(network_file):
    network = {"path": network_file, "aliases": "aliases.tsv"}
    assert read_groups(network, path="other_ids.txt") == {"known": ["123"]}


@pytest.mark.parametrize(
    ("keys", "expected"),
    [({}, "12345"), ({"format": "gaf", "species": 9606, "exclude_evidence": ["ND"]}, "12345679")],
)
def test_gaf_gives_a_reference_for_each_aspect(network_file, keys, expected):
    groups = read_groups({"path": network_file}, path="go.gaf", ontology="go.obo", **keys)
    assert groups == {"known_bp": ["123"], "known_cc": ["1234"], "known_mf": [expected]}


def test_reference_option_takes_the_ontology_after_its_gaf(run_command, network_file):
    references = "--reference", "go.gaf", "--reference", "go.obo"
    scores = json.loads(run_command("score", network_file, "groups.gmt", *references, "--json").out)
    assert [scores[f"go_{aspect}_jaccard_g"] for aspect in ("bp", "cc", "mf")] == [1, 0.75, 0.6]
