import pytest

from sweep.errors import InputError

OBO = """format-version: 1.2

[Term]
id: GO:1
name: child
namespace: cellular_component
alt_id: GO:11
relationship: part_of GO:2 ! parent
relationship: regulates GO:4

[Term]
id: GO:2
name: parent
namespace: cellular_component
is_a: GO:3 {source="x"} ! top

[Term]
id: GO:3
name: top
namespace: cellular_component
is_a: GO:2 ! a cycle must not hang

[Term]
id: GO:4
name: regulated

[Term]
id: GO:5
is_obsolete: true

[Term]
id: GO:6
namespace: molecular_function
is_obsolete: true
replaced_by: GO:7

[Term]
id: GO:7
is_obsolete: true
replaced_by: GO:1

[Term]
id: GO:8
is_obsolete: true
replaced_by: GO:8

[Typedef]
id: part_of
is_a: GO:4
"""


def format_annotation(
    symbol, term="GO:1", evidence="IDA", qualifier="", synonyms="", taxon="taxon:1"
):
    cells = "DB", f"id{symbol}", symbol, qualifier, term, "PMID:1", evidence, "", "C", "", synonyms
    return "\t".join([*cells, "protein", taxon, "20200101", "DB", "", ""]) + "\n"


THREE = (
    "!gaf-version: 2.2\n"
    + format_annotation("A")
    + format_annotation("B", "GO:11")
    + format_annotation("C", qualifier="part_of")
)


@pytest.fixture
def load_gaf(read_references, write_file):
    return lambda text, **settings: read_references(
        text, ontology=write_file(OBO, "go.obo"), **settings
    )


def test_annotations_are_filtered_and_propagated(load_gaf, format_groups):
    dropped = format_annotation("D", qualifier="NOT|part_of") + format_annotation(
        "E", evidence="IPI"
    )
    bp, cc, mf = load_gaf(
        THREE + dropped + format_annotation("F", "GO:5") + format_annotation("G", "GO:9")
    )
    assert (bp.name, cc.name, mf.name) == ("r_bp", "r_cc", "r_mf")
    assert (format_groups(cc), cc.titles) == (["ABC"] * 3, ["child", "parent", "top"])
    assert cc.summary()["dropped_rows"] == dict.fromkeys(
        ["NOT", "evidence IPI", "obsolete term", "term not in the ontology"], 1
    )
    assert "GO:9" in cc.summary()["warnings"][0]
    assert "no group left" in bp.summary()["warnings"][-1]


def test_exclude_evidence_replaces_default_codes(load_gaf, format_groups):
    text = THREE + format_annotation("D", evidence="IEA") + format_annotation("E", evidence="IMP")
    assert format_groups(load_gaf(text, exclude_evidence=["imp"])[1])[0] == "ABCD"


def test_term_is_kept_when_most_genes_are_outside_network(load_gaf, format_groups):
    assert (
        format_groups(load_gaf(THREE + "".join(format_annotation(f"x{i}") for i in range(10)))[1])[
            0
        ]
        == "ABC"
    )


def test_synonym_matches_unless_it_is_another_genes_name(load_gaf, format_groups):
    text = (
        format_annotation("x", synonyms="y|D")
        + format_annotation("z", synonyms="E")
        + format_annotation("E", evidence="ND")
    )
    assert (
        format_groups(load_gaf(THREE + text + format_annotation("w", synonyms="v|F|G"))[1])[0]
        == "ABCD"
    )


def test_species_selects_one_taxon_and_pooling_warns(load_gaf, format_groups):
    text = THREE + format_annotation("D", taxon="taxon:2|taxon:1")
    assert "pooled" in load_gaf(text)[1].summary()["warnings"][0]
    assert format_groups(load_gaf(text, species=1)[1])[0] == "ABC"


def test_invalid_gaf_error_names_the_cause(load_gaf, read_references, write_file, read_modules):
    with pytest.raises(InputError, match="need the ontology"):
        read_references(THREE)
    with pytest.raises(InputError, match="OBO format"):
        read_references(THREE, ontology=write_file("<owl/>", "go.owl"))
    with pytest.raises(InputError, match=r"line 5: .* is no annotation"):
        load_gaf(THREE + format_annotation("D")[:12])
    with pytest.raises(InputError, match=r"line 1: .* is no annotation"):
        load_gaf(format_annotation("D").replace("\tC\t", "\t") + THREE)
    with pytest.raises(InputError, match="as a reference"):
        read_modules(THREE)


def test_obsolete_term_is_replaced_across_chain_and_aspect(load_gaf, format_groups):
    moved = format_annotation("D", "GO:6").replace("\tC\t", "\tF\t")
    cc = load_gaf(THREE + moved + format_annotation("E", "GO:8"))[1]
    assert (format_groups(cc)[0], cc.summary()["dropped_rows"]) == ("ABCD", {"obsolete term": 1})


ROWS = [(gene, "", "part_of", "IDA") for gene in "123"]
ROWS += [("4", "NOT", "part_of", "IDA"), ("5", "", "colocalizes_with", "IDA")]
ROWS += [("6", "", "part_of", "IPI"), ("7", "", "part_of", "IEA")]
ECO = {"IDA": "ECO:0000314", "IPI": "ECO:0000353", "IEA": "ECO:0000256"}
RELATIONS = {"part_of": "BFO:0000050", "colocalizes_with": "RO:0002325"}
GAF = "DB\t{gene}\ts{gene}\t{qualifier}\tGO:1\tPMID:1\t{code}\t\tC\t\t\tprotein\ttaxon:1\n"
GPAD1 = "DB\t{gene}\t{qualifier}\tGO:1\tPMID:1\t{eco}\t\t\t20200101\tDB\t\t\n"
GPAD2 = "DB:{gene}\t{negation}\t{relation}\tGO:1\tPMID:1\t{eco}\t\t\t2020-01-01\tDB\t\t\n"
GENE2GO = "9606\t{gene}\tGO:1\t{code}\t{spaced}\tchild\t-\tComponent\n"
GENE2GO_HEADER = "#tax_id\tGeneID\tGO_ID\tEvidence\tQualifier\tGO_term\tPubMed\tCategory\n"
NUMBERS = list("12345678")


def format_rows(pattern):
    return "".join(
        pattern.format(
            gene=gene,
            code=code,
            eco=ECO[code],
            negation=negation,
            relation=RELATIONS[relation],
            qualifier=f"{negation}|{relation}".strip("|"),
            spaced=f"{negation} {relation}".strip(),
        )
        for gene, negation, relation, code in ROWS
    )


@pytest.mark.parametrize(
    "pattern",
    [GAF, GPAD1, GPAD2, GENE2GO, GPAD1.replace("{eco}", "ECO:1")[:-1] + "go_evidence={code}\n"],
)
def test_annotation_formats_apply_same_filters(load_gaf, format_groups, pattern):
    cc = load_gaf(format_rows(pattern), names=NUMBERS)[1]
    assert format_groups(cc, NUMBERS) == ["123"] * 3
    reasons = ["NOT", "colocalizes_with", "evidence IPI", "evidence IEA"]
    assert cc.summary()["dropped_rows"] == dict.fromkeys(reasons, 1)


def test_gpad_warns_about_unknown_evidence_class(load_gaf):
    cc = load_gaf(format_rows(GPAD2.replace("{eco}", "ECO:1")), names=NUMBERS)[1]
    assert "no GO code for ECO:1" in cc.summary()["warnings"][0]


def test_gene2go_without_ontology_gives_one_reference(read_references, format_groups):
    text = GENE2GO_HEADER + format_rows(GENE2GO) + "10090\t8\tGO:1\tIDA\t-\tchild\t-\tComponent\n"
    (reference,) = read_references(text, names=NUMBERS, species=9606)
    assert (reference.name, reference.titles) == ("r", ["child"])
    assert format_groups(reference, NUMBERS) == ["123"]
    assert reference.summary()["dropped_rows"]["other species"] == 1
