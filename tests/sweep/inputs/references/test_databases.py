import pytest

from sweep.errors import InputError

HEADERS = [
    "ComplexID\tComplexName\tOrganism\tsubunits(UniProt IDs)\tsubunits(Gene name)\tComment\n",
    "complex_id\tcomplex_name\torganism\tsubunits_uniprot_id\tsubunits_gene_name\tcomment\n",
]
ROWS = """1\tfirst\tHuman\tP1;P2;P3\tA;;B;C\t"two
lines"
2\tsecond\tMouse\tQ1;Q2;Q3;Q4\td;e;f;g\t5" long
"""
PORTAL = """#Complex ac\tRecommended name\tTaxonomy identifier\tExpanded participant list
CPX-1\tfirst\t562\tA-2(1)|B-PRO_01(2)|[C,D](0)|CHEBI:1(1)|URS00000000AB_562(1)|A(1)
"""


@pytest.mark.parametrize("header", HEADERS)
def test_corum_selects_best_matching_ids_and_species(read_references, format_groups, header):
    (human,) = read_references(header + ROWS)
    assert (format_groups(human), human.ids, human.titles) == (["ABC"], ["1"], ["first"])
    assert human.summary()["dropped_rows"] == {"species Mouse": 1}
    assert format_groups(read_references(header + ROWS, species="mouse")[0]) == ["DEFG"]
    assert read_references(header + ROWS, names=["Q1", "Q2", "Q3"])[0].ids == ["2"]


def test_complex_portal_drops_non_protein_participants(read_references, format_groups):
    (reference,) = read_references(PORTAL, species=562)
    assert (format_groups(reference), reference.ids) == (["ABCD"], ["CPX-1"])
    assert reference.summary()["share_matched"] == 1
    strain = "CPX-2\tsecond\t83333\tE(1)|F(1)|G(1)"
    assert format_groups(read_references("A title\n" + PORTAL + strain)[0]) == ["ABCD", "EFG"]


@pytest.mark.parametrize(
    ("rows", "settings", "message"),
    [
        (ROWS, {"species": "Rat"}, "unknown species 'Rat'.*Human, Mouse"),
        (ROWS + "3\tcut off", {}, "line 5: the row has 2 cells"),
        ("", {}, "no rows follow"),
    ],
)
def test_invalid_database_error_names_the_cause(read_references, rows, settings, message):
    with pytest.raises(InputError, match=message):
        read_references(HEADERS[0] + rows, **settings)


def test_corum_cut_to_names_keeps_rows_of_one_name_apart(read_references, format_groups):
    text = 'ComplexName\tComment\tsubunits(Gene name)\nx\t"a\nb"\tA;B;C\nx\tNone\t(D,E);F;None\n'
    (reference,) = read_references(text)
    assert (format_groups(reference), reference.summary()["share_matched"]) == (["ABC", "DEF"], 1)
    with pytest.raises(InputError, match="species needs a column"):
        read_references(text, species="Human")


def test_columns_keep_the_filters_of_a_recognized_layout(read_references, format_groups):
    columns = ["complex_name", "subunits_gene_name"]
    (reference,) = read_references(HEADERS[1] + ROWS, columns=columns, species="Mouse")
    assert (format_groups(reference), reference.ids) == (["DEFG"], ["second"])


@pytest.mark.parametrize("entity", ["", "R-HSA-9\tprotein [cytosol]\t"])
def test_reactome_selects_best_matching_species(read_references, format_groups, entity):
    rows = [(p, "HSA", "Homo sapiens") for p in "ABC"] + [("x", "MMU", "Mus musculus")]
    text = "".join(
        f"{p}\t{entity}R-{code}-1\thttps://example.org/1\tA, B and D\tIEA\t{species}\n"
        for p, code, species in rows
    )
    (reference,) = read_references(text)
    assert (format_groups(reference), reference.titles) == (["ABC"], ["A, B and D"])
    assert reference.summary()["species"] == "Homo sapiens"
