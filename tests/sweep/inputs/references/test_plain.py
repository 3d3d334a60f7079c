import io
import json
import pickle
import re
import shlex
import tomllib

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sweep
from sweep.errors import InputError
from sweep.files import write_tsv
from sweep.inputs.references import listing, load_modules

PAIRS = [(p, g) for g, group in (("x", "ABC"), ("y", "CDEF")) for p in group]


def format_table(pattern, header=""):
    return header + "".join(
        pattern.format(p=p, g=g, i=i) + "\n" for i, (p, g) in enumerate(PAIRS, 1)
    )


@pytest.mark.parametrize(
    "text",
    [
        "A B C \nC D E F",
        "\ufeffA\tB\tC\t\r\n\t\t\t\r\nC\tD\tE\tF\r\n",
        '"A","B","C",\n"C","D","E","F"',
        "A, B, C\nC D\tE;F",
        "Protein complexes\n# from a paper\na b c c\nC D E F # the large one",
        "['A', 'B', 'C']\n['C', 'D', 'E', 'F']",
        "x: A B C\ny: C D E F",
        "1 A B C\n2 C D E F",
        "Cluster 1: p q r s t\nCluster 2: A B C\nCluster 3: C D E F",
        "the x\tA;B;C\nthe y\tC D E F",
        "complex\tmembers\nx\tA\tB\tC\ny\tC\tD\tE\tF",
        "complex,subunit 1,subunit 2,subunit 3,subunit 4\nx,A,B,C,\ny,C,D,E,F",
        'Cluster,Size,Members\n1,3,"A B C"\n2,4,"C D E F"',
        "A\tGO:1\nB\tGO:1\nC\tGO:1, GO:2\nD\tGO:2\nE\tGO:2\nF\tGO:2",
        format_table("{p}\t{g}"),
        format_table("{p}\tthe {g}").replace(" ", "\xa0", 1),
        format_table("{g} {p}", "# gene clusters\n"),
        format_table("{g} {p}", "module protein\n# gene sets\n") + "NaN G\nNaN H\n",
        format_table("GO:1,{g},{p}", "GO_id,Complex,ORF\n"),
        format_table("{g} {p}"),
        format_table("{p};the {g}", "Protein complexes\n\nwho;where\n"),
        format_table("{p}\t{g}", "#protein\tmodule\n") + "G\t-1\nH\tNA\n",
        format_table("0,{g},0.5,{p}", ",cluster,score,gene\n"),
        format_table("n{p}\t{p}\t{g}\tGO:1", "ORF\tName\tComplex\tGO_id\n"),
        format_table("{p}\t{p}\t{g}", "ORF\tName\tComplex\n"),
        format_table('"{i}" "{p}" "{g}"', '"gene" "module"\n'),
        format_table("{i}\t{g}\t{p}", "cluster\tgene\n"),
        format_table('"{i}","{p}","{g}"', '"","who","where"\n'),
        format_table("{p}\t{g}\t0.5{i}", "gene\tcluster\tmembership\n"),
        format_table("{p},{p}{i},{g}", "Id,Label,Assembly\n"),
        format_table("{p}\t{g}\t{i}\tHuman", "Symbol\tAssembly\tLength\tHost\n"),
        format_table("{p},{g},part_of", "gene,term,qualifier\n") + "G,x,NOT part_of\n",
        format_table("{p}\t{g}", "genes\tmodules\n") + "G\tNot.Correlated\n",
        'protein,module\nA,1\nB,1.0\nC,"[1, 2]"\nD,2\nE,[2]\nF,2\nG,[]',
        "what\tsize\twho\nx\t3\tA/B/C\ny\t4\tC/D/E/F",
    ],
)
def test_layouts_give_same_groups(text, read_references, format_groups, read_modules):
    assert format_groups(read_references(text)[0]) == read_modules(text)[0] == ["ABC", "CDEF"]


def test_gmt_separates_names_and_descriptions_from_members(read_references, format_groups):
    (reference,) = read_references("G\t\tA\tB\tC\tD\nH\tsecond\tC\tD\tE\n", "sets.GMT")
    assert format_groups(reference) == ["ABCD", "CDE"]
    assert (reference.ids, reference.titles) == (["G", "H"], ["G", "second"])


@pytest.mark.parametrize(
    "text",
    [
        "x\tA\tB\tC\ny\tC\tD\tE\tF",
        "x\tA\tB\tC\ny\tunmatched\tC\tD\tE\tF",
        "G\tG\tA\tB\tC\nH\tH\tC\tD\tE\tF",
        "x\t\tA,1.0\tB,0.5\tC,1.0\ny\t\tC\tD\tE\tF",
    ],
)
def test_gmt_second_column_is_a_member_only_if_it_matches(read_modules, text):
    assert read_modules(text, "sets.gmt")[0] == ["ABC", "CDEF"]


def test_gmt_size_in_second_column_is_not_a_numeric_member(read_modules):
    names = list("123456")
    assert read_modules("x\t2\t5\t6\ny\t1\t4", "a.gmt", names)[0] == ["56", "4"]
    assert read_modules("x\t1\t5\t6\ny\t3\t4", "a.gmt", names)[0] == ["156", "34"]


@pytest.mark.parametrize(
    "text",
    [
        "gene\tmodule\n1\t4\t1\n2\t5\t1\n3\t6\t2",
        ",gene,module\n1,4,1\n2,5,1\n3,6,2",
        "module\tkME\n4\t1\t0.9\n5\t1\t0.8\n6\t2\t0.9",
    ],
)
def test_row_names_are_members_only_without_a_member_column(read_modules, text):
    assert read_modules(text, names=list("123456"))[0] == ["45", "6"]


@pytest.mark.parametrize(
    ("text", "names", "expected"),
    [
        (format_table("{p} {g} 0.5"), "ABCDEF", ["ABC", "CDEF"]),
        ("gene,module,cluster\nA,x,1\nB,x,2\nC,y,2", "ABC", ["AB", "C"]),
        ("gene,paralog gene,module\nA,C,x\nB,D,x", "ABCD", ["AB"]),
        ("who,site,it's\nA,x,1\nB,x,2\nC,y,2", "ABC", ["AB", "C"]),
        ("1 1 7\n2 1 8\n3 1 9\n4 2 6\n5 2 5", "123456789", ["123", "45"]),
        ("name,__mclCluster,__glayCluster\nA,1,1\nB,1,2", "AB", ["AB"]),
    ],
)
def test_ambiguous_columns_error_suggests_a_working_setting(read_modules, text, names, expected):
    with pytest.raises(InputError, match="The file starts with") as error:
        read_modules(text, names=list(names))
    line = next(line for line in str(error.value).splitlines() if "module_columns=" in line)
    (setting,) = shlex.split(line)
    columns = tomllib.loads(setting)["module_columns"]
    assert read_modules(text, names=list(names), columns=columns)[0] == expected


@pytest.mark.parametrize(
    "text",
    [
        "who,length\nA,230\nB,271\nC,312",
        "A\t1.5\nB\t-0.3\nC\t2.25",
        "gene,mean,padj\nA,1.5,0.01\nB,2.5,0.01\nC,3.5,1e-9",
    ],
)
def test_load_modules_rejects_table_of_measurements(read_modules, text):
    with pytest.raises(InputError, match="unclear which column holds groups"):
        read_modules(text)


@pytest.mark.parametrize("columns", [["Where", "who"], [3, 2], ["where", 2]])
@pytest.mark.parametrize("header", ["Title\nrow\twho\twhere\tbin\n", "who\twhere\tbin\n"])
def test_columns_select_group_and_members(read_references, format_groups, header, columns):
    (reference,) = read_references(format_table("{i}\t{p}\t{g}\t0", header), columns=columns)
    assert (format_groups(reference), reference.ids) == (["ABC", "CDEF"], ["x", "y"])
    assert reference.summary()["share_matched"] == 1


@pytest.mark.parametrize("suffix", [".parquet", ".xlsx"])
@pytest.mark.parametrize("names", [["gene", "cluster"], ["who", "where"]])
def test_load_modules_reads_parquet_and_workbook(tmp_path, suffix, names):
    frame, path = (
        pd.DataFrame(zip([5, 6, 7], "xxy", strict=True), columns=names),
        tmp_path / f"m{suffix}",
    )
    frame.to_parquet(path) if suffix == ".parquet" else frame.to_excel(path, index=False)
    modules, summary = load_modules(path, ["5", "6", "7"])
    assert (modules.toarray().tolist(), summary["warnings"]) == ([[1, 1, 0], [0, 0, 1]], [])


def test_score_takes_module_columns_and_module_format(write_file):
    network = write_file("A B\nB C\nC D", "network.txt")
    modules = write_file("A C\nB C\nD C")
    assert sweep.score(network, modules, module_columns=[2, 1])["n_modules"] == 1
    assert sweep.score(network, modules, module_format="lines")["n_modules"] == 3
    with pytest.raises(InputError, match="module_columns: 2 should list"):
        sweep.score(network, modules, module_columns=2)


def test_gmt_is_recognized_without_suffix(read_references):
    (reference,) = read_references(
        "".join(f"s{i}\tabout {i}\tA\tB\t{p}\n" for i, p in enumerate("CDEFGH"))
    )
    assert (reference.titles[0], reference.summary()["share_matched"]) == ("about 0", 1)


def test_summary_counts_dropped_groups_by_reason(read_references, format_groups):
    text = "A B C\nC B A z\nA B z\nA B C D E\nD E F x y z\nF G H w x y z"
    (reference,) = read_references(text, max_size=4)
    assert format_groups(reference) == ["ABC", "DEF"]
    assert json.loads(json.dumps(reference.summary()))["dropped"] == {
        "same proteins as an earlier group": 1,
        "fewer than 3 proteins in the network": 1,
        "more than 4 proteins in the network": 1,
        "under 50% of its proteins in the network": 1,
    }
    assert len(read_references(text, min_size=2, min_present=0)[0].ids) == 5


def test_digest_depends_only_on_matched_content(read_references, format_groups):
    first, same, other = (read_references(text)[0] for text in ("A B C", "c,b,a,z\r\n", "A B D"))
    assert first.digest == same.digest != other.digest
    assert first.checksum != same.checksum
    assert format_groups(pickle.loads(pickle.dumps(first))) == ["ABC"]


def test_load_modules_keeps_modules_of_any_size(read_modules):
    found, summary = read_modules("A B\nA B\nC\nD z E\nx y")
    assert found == ["AB", "AB", "C", "DE"]
    assert (summary["overlapping_proteins"], summary["matched"]) == (2, 5)
    assert "left out: 3" in summary["warnings"][0]


def test_singletons_and_one_pair_are_not_read_as_table(read_modules):
    names = [f"p{i}" for i in range(30)]
    assert read_modules("\n".join(["p0 p1", *names[2:]]), names=names)[0] == ["p0p1", *names[2:]]


def test_genes_named_like_columns_are_not_read_as_header(read_modules):
    assert read_modules("SET C1orf2 A B\nC D E")[0] == ["AB", "CDE"]
    assert read_modules("SET SRC\nA B", names=["A", "B", "SET", "SRC"])[0] == ["SETSRC", "AB"]


EDGE_CASE_NAMES = [
    "nan",
    "NA",
    "null",
    "007",
    "7",
    "0",
    "1",
    "2310009E13",
    "x&y",
    "beta'COP",
    "=a",
    "-b",
]
EDGE_CASE_NAMES += ["@c", "a b", "a,b", "a;b", 'a"b', "a|b"]


@given(st.lists(st.integers(-1, 3), min_size=len(EDGE_CASE_NAMES), max_size=len(EDGE_CASE_NAMES)))
def test_load_modules_reads_exported_tsv(read_modules, labels):
    labels[0] = 0
    pairs = list(zip(EDGE_CASE_NAMES, labels, strict=True))
    write_tsv(text := io.StringIO(), [("protein", "module"), *pairs])
    expected = {"".join(name for name, at in pairs if at == label) for label in {*labels} - {-1}}
    assert set(read_modules(text.getvalue(), names=EDGE_CASE_NAMES)[0]) == expected


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("protein,module\nA,x\nB,\nC,", "lines 3, 4 have an empty cell"),
        ("A\tx\nB\tX\nC\tx.", "differ only in case.*X, x, x."),
        ("x,y\nA,D\nB,E\nC,F", "transpose"),
        ("A B C\n%p A B", "Lines 2 start with a protein"),
    ],
)
def test_ambiguous_layout_gives_warning(read_modules, text, warning):
    assert re.search(warning, " ".join(read_modules(text, names=[*"ABCDEF", "%p"])[1]["warnings"]))


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        ("", {}, "is empty"),
        ("protein,module", {}, "no rows follow the header"),
        ("protein,module\nA,-1", {}, "puts no protein in a group"),
        ("A B\nC D", {}, "no group to score .fewer than 3 proteins in the network: 2"),
        ("A B 1\nA C 1\nA D 1\nB C 1", {}, "line 1: it is unclear"),
        (format_table("{p} {g} 0.5"), {}, r"columns = \[2, 1\]"),
        ("protein,module\nA,x\nB,x\nC,x, large\nD,y", {}, "line 4: the row has 3 cells"),
        ("A B C", {"name": "x.gmt", "columns": [1, 2]}, "columns needs"),
        ("A x", {"columns": [1, 1]}, "two different columns"),
        ("A x", {"columns": [3, 1]}, "unknown column 3.*1, 2"),
        ("who,where\nA,x", {"columns": ["were", "who"]}, "Did you mean 'where'"),
        ("who,set,set\nA,x,y", {"columns": ["set", "who"]}, "several columns are named"),
        ("A B C", {"species": 9606}, "species needs"),
        ("A B C", {"ontology": "go.obo"}, "ontology needs"),
        ("A B C", {"format": "corum"}, "no header or row has the columns of corum"),
        ("format-version: 1.2\n[Term]\nid: GO:1", {}, "is an ontology"),
    ],
)
def test_invalid_reference_error_names_the_cause(read_references, text, settings, message):
    with pytest.raises(InputError, match=message):
        read_references(text, **settings)


def test_load_references_rejects_too_many_cells(read_references, monkeypatch):
    monkeypatch.setattr(listing, "MAX_CELLS", 5)
    with pytest.raises(InputError, match="limit of 5 cells"):
        read_references("A B C\nD E F")
