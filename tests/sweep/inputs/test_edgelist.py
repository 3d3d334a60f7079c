import csv
import io
import re

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from sweep.errors import InputError
from sweep.inputs import files, table

WEIGHTED = {"A B": 0.7, "B C": 0.5, "C D": 1.0}
PLAIN = dict.fromkeys(WEIGHTED, 1.0)
ROWS = "A B 0.7\nB C 0.5\nC D 1\n"
TABS, COMMAS = ROWS.replace(" ", "\t"), ROWS.replace(" ", ",")


@pytest.mark.parametrize(
    "text",
    [
        ROWS,
        TABS,
        COMMAS.rstrip(),
        TABS.replace("\n", "\r\n"),
        TABS.replace("\n", "\r"),
        "\ufeff" + COMMAS,
        "A;B;0,7\nB;C;0,5\nC;D;1\n",
        "A B 0,7\nB C 0,5\nC D 1,0\n",
        'A,B,"0,7"\nB,C,"0,5"\nC,D,1\n',
        "\n\nA,B,0.7\n,,\n  \nB,C,0.5\nC,D,1\n\n",
        " A , B , 0.7 \nB\xa0, C,.5\nC,D,+1e0\n",
        "  A   B  0.7\nB\xa0C 0.5 \nC D 1\n",
        "A\tB\t0.7\nB C 0.5\nC\t\tD\t1\n",
        '"A","B","0.7"\n"B" , "C" ,0.5\nC,D,1\n',
        '"A" "B" 0.7\n"B"  "C" 0.5\n"C" "D" 1\n',
        ",A,B,0.7,\n,B,C,0.5,\n,C,D,1,\n",
        "x,y,z\n" + COMMAS,
        "SOURCE,TARGET,WEIGHT\n" + COMMAS,
        "Protein A Protein B Score\n" + ROWS,
        "Yeast screen, May 2020\n\nBait\tPrey\tScore\n" + TABS,
        "Yeast network,,\nExported,2020-05-01,\n,,\nsource,target,weight\n" + COMMAS,
        "Yeast protein network\n" + ROWS,
        "sep=,\n" + COMMAS,
        "# one\n% two\nA B 0.7 # three\n// four\nB C 0.5\nC D 1\n",
        "```\n" + COMMAS + "```\n",
        "# note\n" * 50 + "#node1\tnode2\tyear\tscore\nA\tB\t1999\t.7\nB\tC\t2001\t.5\nC\tD\t2\t1",
        "weight,to,from\n0.7,A,B\n0.5,B,C\n1,C,D\n",
        "id,gene_a,gene_b,pmid,confidence\n1,A,B,11,0.7\n2,B,C,12,0.5\n3,C,D,13,1\n",
        "protein1 protein2 fusion combined_score\nA B 0 0.7\nB C 0 0.5\nC D 0 1\n",
        ",source,target,weight\n0,A,B,0.7\n1,B,C,0.5\n2,C,D,1\n",
        ",0,1,2\n0,A,B,0.7\n1,B,C,0.5\n2,C,D,1\n",
        '"from" "to" "weight"\n"1" "A" "B" 0.7\n"2" "B" "C" 0.5\n"3" "C" "D" 1\n',
        "source,target,weight\nA,B,0.7\n\ufeffsource,target,weight\nB,C,0.5\nC,D,1\n",
        "A B {'weight': 0.7}\nB C {'color': 'red', 'weight': np.float64(0.5)}\nC D {'weight': 1}\n",
        'from,to,weight,note\nA,B,0.7,"one,\n\n# two"\nB,C,0.5,\nC,D,1,"three\nfour"\n',
        "from,to,p.adjust,cor\nA,B,0.01,0.7\nB,C,0.02,0.5\nC,D,0.03,1\n",
        ",A,B,C,D\nA,0,0.7,0,0\nB,0.7,0,0.5,0\nC,0,0.5,0,1\nD,0,0,1,0\n",
        "A B C D\nA 1 0.7 0 0\nB 0 1 0.5 0\nC 0 0 1 1\nD 0 0 0 1\n",
        "A;B;C;D\n0;0,7;0;0\n0,7;0;0,5;0\n0;0,5;0;1\n0;0;1;0\n",
        ("source\ttarget\tweight\n" + TABS).encode("utf-16"),
        "A 0.7 B\nB 0.5 C\nC 1 D\n",
        COMMAS + "Total,,2.2\n",
    ],
)
def test_edge_list_variants_give_same_weighted_network(read_network, get_edge_weights, text):
    network = read_network(text)
    assert get_edge_weights(network) == WEIGHTED
    assert network.names == list("ABCD")
    assert network.weighted


@pytest.mark.parametrize(
    "text",
    [
        "A B\nB C\nC D\n",
        "node1 node2\nA B\nB C\nC D\n",
        "source,target\nA,B\nB,C\nC,D\n",
        "Official Symbol Interactor A\tOfficial Symbol Interactor B\nA\tB\nB\tC\nC\tD\n",
        "Yeast bait;Human prey\nA;B\nB;C\nC;D\n",
        "V1,V2\nA,B\nB,C\nC,D\n",
        "0,1\nA,B\nB,C\nC,D\n",
        "Yeast network\nA B\nB C\nC D\n",
        "Yeast DIP\nA\tB\nB\tC\nC\tD\n",
        "Yeast DIP\nfrom to\nA B\nB C\nC D\n",
        "Yeast DIP 2004\nA B\nB C\nC D\n",
        "Partners of A and B\nA B\nB C\nC D\n",
        "A B literature\nB C two hybrid, twice\nC D literature\n",
        "A B two hybrid\nC D pulldown\nB C two hybrid\nC D pulldown\nC D pulldown\n",
        "A B {}\nB C {}\nC D {}\n",
        "A pp B\nB pp C\nC pd D\n",
        "A\tbinds\tB\nB\tbinds\tC\nC\tinhibits\tD\n",
        "source,target,pubmed_id\nA,B,11\nB,C,12\nC,D,13\n",
        *(
            f"source,target,{name}\nA,B,0.01\nB,C,0.002\nC,D,0.03\n"
            for name in ("P", "p.adjust", "adj_p", "E-value", "FDR", "Bonferroni", "p_value_score")
        ),
        "source,target,curated\nA,B,0\nB,C,1\nC,D,1\n",
        "source,target,count,length\nA,B,3,4\nB,C,5,6\nC,D,7,8\n",
        '"from","to"\n"A","B"\n"B","C"\n"C",NA\nNA,"A"\n"C","D"\n',
        '"","A","B","C","D"\n"A",0,1,0,0\n"B",1,0,1,0\n"C",0,1,0,1\n"D",0,0,1,0\n',
        'A\tB\t"stray\nB\tC\tnote\nC\tD\tnote\n',
    ],
)
def test_edge_list_variants_give_same_unweighted_network(read_network, get_edge_weights, text):
    network = read_network(text)
    assert get_edge_weights(network) == PLAIN
    assert not network.weighted


@pytest.mark.parametrize("first", ["x y", "TOR1 TOR2", "TOA1 TOA2", "IDH1 IDH2", "0 7", "NA nan"])
def test_first_edge_is_not_read_as_header(read_network, get_edge_weights, barbell_lines, first):
    network = read_network("\n".join([first, *barbell_lines]))
    assert set(get_edge_weights(network)) == {first, *barbell_lines}
    assert network.report.skipped_lines == []


def test_proteins_named_like_columns_are_read_as_edges(read_network, get_edge_weights):
    assert len(get_edge_weights(read_network("node1 node2\nnode2 node3\n"))) == 2
    assert len(get_edge_weights(read_network("gene1 gene2\ngene3 gene4\n"))) == 2
    assert list(get_edge_weights(read_network("source target\nnode1 node2\n"))) == ["node1 node2"]
    assert list(get_edge_weights(read_network("gene1 gene2\ngeneA geneB\n"))) == ["geneA geneB"]
    assert get_edge_weights(read_network("ID1 ID2 score\nID1 MYC 2\n")) == {"ID1 MYC": 2}


def test_unrecognized_header_gives_warning(read_network):
    (warning,) = read_network("Köder Beute\nA B\n").report.warnings
    assert "Line 1, 'Köder Beute', could be a header" in warning


def test_names_are_not_parsed_as_numbers_or_nulls(read_network):
    names = ["nan", "NA", "null", "None", "007", "7", "2310009E13", "x&y", "beta'COP", '"x']
    network = read_network(
        "".join(f"{a}\t{b}\n" for a, b in zip(names, names[1:] + names, strict=False))
    )
    assert network.names == sorted(names)
    assert network.graph.nnz == 2 * len(names)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("gene1,gene2\n5682,5683.0\n5683,1e+05\n5682,NA\n", ["100000 5683", "5682 5683"]),
        ("from\tto\n1\t5682\t5683\n2\t5683\t5684\n", ["5682 5683", "5683 5684"]),
        ("P12345 Q8Z101\nQ8Z101 nan\nNone P12345\n", ["P12345 Q8Z101"]),
        ('"from","to"\n"A","NA"\n"A",NA\n', ["A NA"]),
        ("0,1,0,0\n1,0,1,0\n0,1,0,1\n0,0,1,0\n", ["1 2", "2 3", "3 4"]),
    ],
)
def test_ids_that_r_or_pandas_respelled_are_restored(
    read_network, get_edge_weights, text, expected
):
    network = read_network(text)
    assert (list(get_edge_weights(network)), network.weighted) == (expected, False)


def test_frequent_null_mark_among_words_is_kept_with_a_warning(read_network):
    (warning,) = read_network("A NA\nB NA\nC NA\nA B\n").report.warnings
    assert "may mark missing values, but are kept as proteins: 'NA' (lines 1, 2, 3)" in warning


def test_names_are_unicode_normalized(read_network):
    assert read_network("\xe9 a\ne\u0301 b\n").names == ["a", "b", "\xe9"]


def test_report_lists_skipped_lines_and_columns(read_network):
    report = read_network("My screen\n# note\n\nbait\tprey\tscore\n" + TABS).report
    assert report.skipped_lines == [
        "line 1 (title): 'My screen'",
        "line 2 (comment): '# note'",
        r"line 4 (header): 'bait\tprey\tscore'",
    ]
    assert report.columns == {"source": "bait", "target": "prey", "weight": "score"}
    assert report.delimiter == "tabs"


def test_report_counts_unlisted_comments(read_network):
    assert read_network(ROWS + "# note\n" * 25).report.skipped_lines[-1] == "5 more comment lines"


def test_columns_are_selected_by_name_or_number(read_network, get_edge_weights):
    text = "n,eins,zwei,p,q\n1,A,B,0.7,9\n2,B,C,0.5,9\n3,C,D,1,9\n"
    assert get_edge_weights(read_network(text, columns=["EINS", "zwei", "p"])) == WEIGHTED
    assert get_edge_weights(read_network(text, columns=[3, 2, 4])) == WEIGHTED
    assert get_edge_weights(read_network(text, columns=[2, 3])) == PLAIN
    assert get_edge_weights(read_network(text, columns=[2, 3, 4], weighted=False)) == PLAIN
    assert get_edge_weights(read_network("x y\nA B\nB C\nC D\n", columns=["x", "y"])) == PLAIN
    assert "The numbers in p, q are not used" in read_network(text).report.warnings[0]


def test_unweighted_reading_ignores_invalid_weights(read_network, get_edge_weights):
    assert get_edge_weights(read_network("A B -1\nB C NaN\nC D\n", weighted=False)) == PLAIN


def test_ambiguous_decimal_comma_is_resolved_by_another_value(read_network, get_edge_weights):
    assert get_edge_weights(read_network("A;B;1,234\nB;C;0,5\n")) == {"A B": 1.234, "B C": 0.5}


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        ("A B 1\n\nB C -0.3\n", {}, "net.txt, line 3: weight -0.3 is negative.*weighted = false"),
        ("x y NaN\nB C 1\n", {}, "line 1: weight NaN is not a finite number"),
        ("A B 1\nB C inf\n", {}, "line 2: weight inf is not a finite number"),
        ("x y NA\nB C 1\n", {}, "line 1: weight NA is not a plain number"),
        ("x y 0.9x\nB C 1\n", {}, "line 1: weight 0.9x is not a plain number"),
        ("x y 1\np q high\nB C 1\n", {}, "line 2: weight high is not a plain number"),
        ("A B 90%\nB C 50%\n", {}, "line 1: weight 90% is not a plain number"),
        ("A B 1\nB C\nC D 1\n", {}, "line 2: weight '' is missing"),
        ("A;B;950\nB;C;1,234\n", {}, "line 2: weight 1,234 is ambiguous"),
        ("A;B;0,5\nB;C;1.234\n", {}, "line 2: weight 1.234 is ambiguous"),
        ("A,B,1\nB,C,0,7\nC,D,1\n", {}, "line 2: 'B,C,0,7' has more than the 3 columns"),
        (",a,b,c,d\nx,0,1,1,0\ny,1,0,0,1\nz,1,0,0,1\n", {}, "unclear which columns"),
        ("gene,score\n" + "".join(f"g{i},0.{i % 7}\n" for i in range(20)), {}, "holds numbers"),
        ("A,B,0,7\nB,C,1,5\nC,D,0,2\n", {}, "decimal comma"),
        ("x y 0.5\nA B\nB C\n", {}, "line 1: 'x y 0.5' has more than the 2 columns"),
        ("A B\nheat shock B\nB C\n", {}, r"line 2: .* columns = \[1, 2\]"),
        ("A\tB\nC\nB\tD\n", {}, "line 2: 'C' has too few columns"),
        ('A,B,"one\nC,D,two"\nB,C,x\n', {}, "line 1: a quote .* closes only on line 2"),
        ("A\nB\nC\n", {}, "only one column"),
        ("source,target\n", {}, "a header but no edges"),
        ("A A\n", {}, r"no edges left \(self_loop: 1\)"),
        (",a,b,c\na,0,1,1\nc,1,0,0\nb,1,0,0\n", {}, "matrix, but its rows and columns"),
        (",a,b,c\na,0,2,3\nb,2,0,4\nc,3,4,0\n", {}, "matrix of distances"),
        ("a,b,c\n1,0.2,-0.3\n0.2,1,0.4\n-0.3,0.4,1\n", {}, "line 2: weight -0.3 .* correlations"),
        ("5682 -2.7\n5683 0.6\n5684 1.5\n", {}, "column 2 holds numbers"),
        (",baseMean,stat\nA,1.5,2\nB,2.5,3\nC,3.5,4\n", {}, "baseMean"),
        ("".join(f"{i} {900 + i % 3}\n" for i in range(30)), {}, "column 1 holds numbers"),
        ("A B 0.0\nB C 2e-57\nC D 1e-5\n", {}, r"(?s)e-values.*A \| B \| 0.0.*columns = \[1, 2\]$"),
        ("B C 1 manual\nA B 0.7 11\n", {}, r"(?s)may or may not.*columns = \[1, 2, 3\]$"),
        ("1,x,y,A,B\n2,z,w,B,C\n", {}, r"(?s)unclear which.*columns = \[4, 5\]$"),
        ("gene1,gene2\n1E+08,5683\n5683,5684\n", {}, r"rounded the ids '1E\+08' \(line 2\)"),
        ("a 0.5\nb 0.2\nc 0.1\n", {}, "list of scores"),
        ("A B C\nB C D\n", {}, "column 3 has protein names too"),
        ("A pp B C\nB pp C A\n", {}, "several partners a row"),
        ("from,to,hgscore,zscore\nA,B,1,2\n", {}, "hgscore, zscore could each be the weight"),
        ("from,to\nA,B\n", {"columns": ["from", "too"]}, "Did you mean 'to'"),
        ("from,to\nA,B\n", {"columns": ["from", 1]}, "one column twice"),
        ("A,B\n", {"columns": ["from", "to"]}, "no header"),
        ("A,B\n", {"columns": [1, 3]}, "no column 3"),
        ("A,B\n", {"weighted": True}, "no weights, which weighted = true needs"),
        ("A,B\n", {"min_weight": 0.5}, "no weights, which min_weight needs"),
        (ROWS, {"min_weight": 2}, "Lower min_weight"),
    ],
)
def test_invalid_edge_list_error_names_the_cause(read_network, text, settings, message):
    with pytest.raises(InputError, match=message):
        read_network(text, **settings)


def test_skipped_line_is_rejected_if_its_name_recurs_after_sample(read_network):
    filler = "".join(f"a{i} b{i}\n" for i in range(table.SAMPLE_ROWS))
    with pytest.raises(InputError, match=r"line 1: 'SRC DST' looks like a header .* 'SRC'"):
        read_network(f"SRC DST\n{filler}SRC a1\n")


@pytest.mark.parametrize("length", [1, 7, 30])
def test_block_length_changes_neither_edges_nor_line_numbers(
    read_network, get_edge_weights, monkeypatch, length
):
    monkeypatch.setattr(files, "BLOCK_BYTES", length)
    header = "source,target,weight\r\n"
    text = f'# note\r\n\r\n{header}A,B,0.7\r\n{header}"B\r\n\r\n",C,0.5\r\nC,D,1\r\n'
    assert get_edge_weights(read_network(text)) == WEIGHTED
    with pytest.raises(InputError, match="line 10: weight -1 "):
        read_network(text + "D,E,-1\r\n")


@given(
    rows=st.lists(
        st.tuples(*[st.from_regex(r"""[A-C][a-cé ,;'"]{0,4}[0-9]""", fullmatch=True)] * 2),
        min_size=1,
        max_size=8,
    ),
    delimiter=st.sampled_from("\t,; "),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_edge_list_reads_output_of_csv_module(
    read_network, get_edge_weights, rows, delimiter, quoting
):
    # Between spaces, a comma or semicolon may be taken for the delimiter.
    assume(delimiter != " " or not any(re.search("[,;]", name) for row in rows for name in row))
    rows = [*rows, ("A1", "A2")]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, quoting=quoting)
    writer.writerows([("source", "target"), *rows])
    expected = {" ".join(sorted(row)) for row in rows if row[0] != row[1]}
    assert set(get_edge_weights(read_network(text.getvalue()))) == expected


@given(st.lists(st.sampled_from([*'AB10.,;"#- \t\n\n\r\xa0\x1f', "source", "weight"]), max_size=30))
def test_arbitrary_text_gives_network_or_input_error(read_network, pieces):
    try:
        network = read_network("".join(pieces))
    except InputError:
        return
    assert network.graph.data.min() > 0
