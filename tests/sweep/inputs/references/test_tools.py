"""Module files as other tools write them. Each holds the modules AB and CD."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sweep.errors import InputError

FILES = {
    "table.wgcna": "gene\tmoduleColor\nA\tblue\nB\tblue\nC\tgrey60\nD\tgrey60\nE\tgrey\n",
    "table.tissues": "A\tgrey\nB\tgrey\nC\twhite\nD\twhite\n",
    "wgcna.txt": "nodeName\taltName\tnodeAttr[nodesPresent, ]\n"
    "p1\tA\ttan\np2\tB\ttan\np3\tC\tcyan\np4\tD\tcyan\np5\tE\tgrey\n",
    "gmt.gmt": "M1\tna\tA\tB\nM2\tna\tC\tD\nNot.Correlated\tna\tE\n",
    "hidef.nodes": "Cluster0-0\t5\tA B C D E\t0\nCluster1-0\t2\tA B\t9\nCluster1-1\t2\tC D\t9\n",
    "infomap.tree": '# v2.8.0\n# path flow name node_id\n1:1:1 0.3 "A" 1\n1:2:1 0.3 "B" 2\n'
    '2:1 0.2 "C" 3\n2:2 2e-05 "D" 4\n',
    "infomap.ftree": '1:1 0.3 "A" 1\n1:2 0.3 "B" 2\n2:1 0.2 "C" 3\n2:2 0.2 "D" 4\n'
    "*Links undirected\n*Links root 0 0 1 2\n1 2 0.1\n",
    "infomap.clu": "# module level 1\n# node_id module flow\nA 1 0.3\nB 1 0.3\nC 2 0.2\nD 2 0.2\n",
    "json.json": '{"communities": [["A", "B"], ["C", "D"]], "algorithm": "E", "overlap": false}',
    "json.txt": '{\n "x": ["A", "B"],\n "y": ["C", "D"]\n}',
    "json.lists": '[["A", "B"], ["C", "D"]]',
    "mcode.csv": '"MCODE::Clusters (2)","MCODE::Score (2)","name"\n"Cluster 1","4.0","A"\n'
    '"Cluster 1","4.0","B"\n"Cluster 2","3.0","C"\n"Cluster 2","3.0","D"\n"","0.0","E"\n',
    "mcode.txt": "MCODE App Results\nDate: 1 May 2020\n\nParameters:\n   Network Scoring:\n"
    "   Cluster Finding:\n      Haircut: true  Fluff: false\n\n"
    "Cluster\tScore (Density*#Nodes)\tNodes\tEdges\tNode IDs\n1\t2\t2\t1\tA, B\n2\t2\t2\t1\tC, D\n",
    "clustermaker.csv": "__glayCluster,display name,name\n1,A,p1\n1,B,p2\n2,C,p3\n2,D,p4\n,E,p5\n",
    "gephi.csv": "Id,Label,timeset,modularity_class\n0,A,,0\n1,B,,0\n2,C,,1\n3,D,,1\n",
    "clusterprofiler.tsv": "ID\tDescription\tGeneRatio\tgeneID\tCount\n"
    "GO:1\tGO:1\tE binding\t2/4\tA/B\t2\nGO:2\tGO:2\tring\t2/4\tC/D\t2\n",
    "clusterprofiler.csv": "ID,Description,setSize,core_enrichment\nx,one,9,A/B\ny,two,9,C/D\n",
}


@pytest.mark.parametrize("name", FILES)
def test_tool_layout_gives_its_modules_without_warning(read_modules, name):
    modules, summary = read_modules(FILES[name], name)
    assert (modules, summary["warnings"]) == (["AB", "CD"], [])
    assert summary["format"] == name.partition(".")[0]


def test_mcode_node_may_be_in_several_clusters(read_modules):
    text = "MCODE::Clusters,name\nCluster 1,A\nCluster 1|Cluster 2,B\nCluster 2,C\n"
    assert read_modules(text)[0] == ["AB", "BC"]


def test_pajek_partition_needs_vertex_numbers_or_aliases(read_modules, write_file):
    text = "*Partition modules\n*Vertices 3\n2\n1\n2\n"
    assert read_modules(text, "a.clu", ["1", "2", "3"])[0] == ["13", "2"]
    aliases = write_file('1 "C"\n2 "B"\n3 "A"', "vertices.txt")
    assert read_modules(text, "a.clu", list("ABC"), aliases)[0] == ["AC", "B"]
    with pytest.raises(InputError, match="Set aliases"):
        read_modules(text, "a.clu", ["0", "1", "2"])
    with pytest.raises(InputError, match="no Pajek partition"):
        read_modules(text[:-2], "a.clu", ["1", "2"])


def test_json_takes_integer_ids(read_modules):
    assert read_modules('{"communities": [[1, 2], [3]]}', names=list("123"))[0] == ["12", "3"]


@pytest.mark.parametrize("text", ['{"communities": [[["A", "B"]]]}', '{"A": 1}', '[["A"', "7"])
def test_json_rejects_other_structures(read_modules, text):
    with pytest.raises(InputError, match=r"lists of ids|as JSON"):
        read_modules(text, "modules.json")


PIECES = [*'AB1z \t,;"#\n[]/', "", "-1", "protein", "module", "GO:1"]
EDITS = st.lists(st.tuples(st.integers(0, 200), st.integers(0, 9), st.sampled_from(PIECES)))


@settings(max_examples=80, derandomize=True, deadline=None)
@given(st.sampled_from(sorted(FILES)), EDITS, st.sampled_from([None, None, [1, 2], ["module", 1]]))
def test_mutated_file_gives_modules_or_input_error(read_modules, name, edits, columns):
    text = FILES[name]
    for start, length, piece in edits:
        text = text[:start] + piece + text[start + length :]
    with suppress(InputError):
        assert set("".join(read_modules(text, name, columns=columns)[0])) <= set(text.upper())
