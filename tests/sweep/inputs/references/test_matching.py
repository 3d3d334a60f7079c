import pytest

from sweep.config.reference import ReferenceSettings
from sweep.errors import InputError
from sweep.inputs.references import load_references
from sweep.inputs.references.matching import Matcher

STRING = ["9606.ENSP1", "9606.ENSP2", "9606.ENSP3"]
ALIASES = """#string_protein_id\talias\tsource
9606.ENSP1\tTP53\tHGNC
9606.ENSP1\tTP53\tUniProt
9606.ENSP1\tP04637\tUniProt
9606.ENSP1\tMDM2\tsynonym
9606.ENSP1\tp53 family\tname
9606.ENSP2\tMDM2\tHGNC
9606.ENSP2\tMDM2\tUniProt
9606.ENSP2\tTWIN\tsynonym
9606.ENSP3\tATM\tHGNC
9606.ENSP3\tFAR\tsynonym
9606.ENSP9\tTWIN\tsynonym
9606.ENSP9\tFAR\tHGNC
9606.ENSP9\tFAR\tUniProt
"""


def test_matcher_ignores_case_and_prefix_if_unambiguous():
    found = Matcher(["4932.YAL1", "Dl", "dl", "7"], None).match_ids(
        ["yal1", "dl", "DL", "007", "1.7"]
    )
    assert (found.node, found.ambiguous) == ({"yal1": 0, "dl": 2}, {"DL"})


def test_id_type_mismatch_error_shows_ids_of_both_sides(read_references):
    with pytest.raises(InputError, match=r"0 of its 3 ids.*'TP53'.*'9606.ENSP1'.*aliases"):
        read_references("TP53 MDM2 ATM", names=STRING)


def test_small_network_matching_little_of_large_reference_gives_no_warning(read_references):
    (reference,) = read_references("A B C D E\n" + "\n".join(f"x{i} y{i}" for i in range(100)))
    assert (reference.ids, reference.summary()["warnings"]) == (["line 1"], [])


def test_network_aliases_apply_unless_reference_has_its_own(write_file):
    path, aliases = write_file("TP53 MDM2 ATM TWIN"), write_file(ALIASES, "aliases.txt")
    for own, networks in (None, aliases), (aliases, write_file("x y", "other.txt")):
        settings = ReferenceSettings(path=path, aliases=own)
        summary = load_references("r", settings, STRING, networks)[0].summary()
        assert (summary["share_matched"], summary["matched_by"]) == (0.75, {"alias": 3})
        assert "TWIN" in summary["warnings"][0]


def test_alias_resolves_to_protein_with_most_sources(write_file):
    found = Matcher(STRING, write_file(ALIASES)).match_ids(["mdm2", "TWIN", "FAR"])
    assert (found.node, found.ambiguous) == ({"mdm2": 1}, {"TWIN"})


def test_two_aliases_of_one_protein_match(write_file):
    assert Matcher(["ATM", "TP53"], write_file(ALIASES)).match_ids(["P04637"]).node == {"P04637": 1}


@pytest.mark.parametrize("step", [1, -1])
def test_id_map_works_in_either_direction(write_file, step):
    pairs = ["from to", "p A", "q A", "r B", "s B", "s C", "t -", "- C"]
    path = write_file("\n".join(",".join(pair.split()[::step]) for pair in pairs))
    assert Matcher(list("ABC"), path).match_ids("pqrst").node == {"p": 0, "q": 0, "r": 1}


def test_matcher_rejects_aliases_with_one_column(write_file):
    with pytest.raises(InputError, match="one column"):
        Matcher(["A"], write_file("A\nB")).match_ids(["x"])


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("P04637", "P04637-2"),
        ("A0A024R161", "A0A024R161-PRO_0000000001"),
        ("P04637-2", "P04637-3"),
        ("ENSG00000141510", "ENSG00000141510.18"),
        ("9606.ENSP00000269305", "ENSP00000269305.4"),
        ("NP_000537", "NP_000537.3"),
        ("AT1G01010", "At1g01010.1"),
        ("5683", "5683.0"),
        ("100000", "1e+05"),
    ],
)
def test_variants_of_an_id_match_in_both_directions(first, second):
    for name, other in (first, second), (second, first):
        assert Matcher([name], None).match_ids([other]).node == {other: 0}


def test_symbols_with_suffixes_stay_distinct():
    ids = ["NKX2-1", "YAL001C-A", "F54D5.1", "5683.5", "2310009E13"]
    assert not Matcher(["NKX2", "YAL001C", "F54D5", "5683", "2310009"], None).match_ids(ids).node


def test_isoform_prefers_exact_then_canonical_node():
    matcher = Matcher(["P04637", "P04637-2", "Q00987-1", "Q00987-2"], None)
    found = matcher.match_ids(["P04637-2", "P04637-3", "Q00987"])
    assert (found.node, found.ambiguous) == ({"P04637-2": 1, "P04637-3": 0}, {"Q00987"})


def test_isoform_in_module_file_does_not_duplicate_listed_protein(read_modules):
    assert read_modules("P04637 A\nP04637-2 B", names=["A", "B", "P04637"])[0] == ["AP04637", "B"]


def test_aliases_match_variants_and_keep_isoform_specific_rows(write_file):
    text = "P04637-1,A\nP04637-2,B\nQ00987,C\nENSG00000141510.18,D\n7157.0,E"
    ids = ["P04637-2", "Q00987-3", "ENSG00000141510", "7157"]
    found = Matcher(list("ABCDE"), write_file(text)).match_ids(ids)
    assert found.node == dict(zip(ids, [1, 2, 3, 4], strict=True))


def test_aliases_skip_row_names(write_file):
    path = write_file('"","symbol","entrez"\n"1","p","2"\n"2","q","1"')
    assert Matcher(["1", "2"], path).match_ids("pq").node == {"p": 1, "q": 0}
