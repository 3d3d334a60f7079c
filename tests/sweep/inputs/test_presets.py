import io

import pandas as pd
import pytest

from sweep.config.network import NetworkSettings
from sweep.errors import InputError
from sweep.inputs import load_network


def format_tsv(*rows):
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


STRING = """protein1 protein2 neighborhood experimental combined_score
4932.A 4932.B 0 500 699
4932.B 4932.C 0 0 700
4932.C 4932.D 0 41 950
"""
EXPORT = format_tsv(
    ["#node1", "node2", "node1_string_id", "node2_string_id", "homology", "combined_score"],
    ["A", "B", "9606.P1", "9606.P2", 0, 0.72],
    ["B", "C", "9606.P2", "9606.P3", 0, 1],
)
BIOGRID = format_tsv(
    [
        "#BioGRID Interaction ID",
        *(
            f"{kind} Interactor {side}"
            for kind in ("Entrez Gene", "Official Symbol")
            for side in "AB"
        ),
        "Experimental System Type",
        "Organism ID Interactor A",
        "Organism ID Interactor B",
        "Score",
    ],
    [1, 11, 12, "A", "B", "physical", 9606, 9606, "-"],
    [2, 12, 11, "B", "A", "physical", 9606, 9606, -3.5],
    [3, 12, 13, "B", "C", "physical", 9606, 9606, "-"],
    [4, 11, 14, "A", "G", "genetic", 9606, 9606, "-"],
    [5, 11, 15, "A", "m", "physical", 9606, 10090, "-"],
    [6, 16, 15, "C", "m", "physical", 10090, 10090, "-"],
    [7, 11, 11, "A", "A", "physical", 9606, 9606, "-"],
    [8, 11, "-", "A", "-", "physical", 9606, 9606, "-"],
)
BIOPLEX = format_tsv(
    [f'"{name}"' for name in "GeneA GeneB UniprotA UniprotB SymbolA SymbolB pW pNI pInt".split()],  # noqa: SIM905
    [1, 2, "P1", "P2-2", "A", "B", 1e-9, 0.25, 0.75],
    [1, 3, "P1", "UNKNOWN", "A", "C", 1e-9, 0.125, 0.875],
)


def make_mitab_row(one, other, *, taxon=9606, kind="association", score="-", negative="false"):
    return [
        *(f"uniprotkb:P0000{end}" for end in (one, other)),
        *(f"intact:EBI-{end}|entrez gene/locuslink:{end}" for end in (one, other)),
        *(f"psi-mi:x(display_long)|uniprotkb:G{end}(gene name)" for end in (one, other)),
        *['psi-mi:"MI:0018"(two hybrid)', "Doe et al. (1999)", "pubmed:1"],
        *["taxid:9606(human)|taxid:9606(Homo sapiens)", f"taxid:{taxon}"],
        *[f'psi-mi:"MI:0000"({kind})', "-", "-", score, *"-" * 20, negative],
    ]


MITAB = format_tsv(
    make_mitab_row(1, 2, score="author score:high|intact-miscore:0.56"),
    make_mitab_row(2, 3, taxon=10090),
    make_mitab_row(1, 4, kind="synthetic lethality (sensu BioGRID)"),
    make_mitab_row(1, 5, negative="true"),
)


@pytest.mark.parametrize(
    ("text", "settings", "expected"),
    [
        (STRING, {"min_weight": 0.7}, {"4932.B 4932.C": 0.7, "4932.C 4932.D": 0.95}),
        (STRING, {"channel": "experimental", "ids": "systematic"}, {"A B": 0.5, "C D": 0.041}),
        (STRING, {"columns": [1, 2, 4], "min_weight": 0.1}, {"4932.A 4932.B": 0.5}),
        (STRING, {"format": "edgelist", "min_weight": 900}, {"4932.C 4932.D": 950}),
        (STRING, {"weighted": False, "ids": "systematic"}, {"A B": 1, "B C": 1, "C D": 1}),
        ("protein1 protein2 combined_score\nA B 0.7\nB C 1\n", {}, {"A B": 0.7, "B C": 1}),
        ("".join(f"\t\t{line}\n" for line in EXPORT.splitlines()), {}, {"A B": 0.72, "B C": 1}),
        (EXPORT, {}, {"A B": 0.72, "B C": 1}),
        (EXPORT, {"ids": "string"}, {"9606.P1 9606.P2": 0.72, "9606.P2 9606.P3": 1}),
        (BIOGRID, {"ids": "entrez"}, {"11 12": 1, "12 13": 1}),
        (BIOGRID, {"physical": False}, {"A B": 1, "A G": 1, "B C": 1}),
        (BIOGRID, {"species": 10090}, {"C m": 1}),
        (BIOGRID, {"columns": [2, 3]}, {"11 12": 1, "12 13": 1}),
        (MITAB, {}, {"P00001 P00002": 1, "P00002 P00003": 1}),
        (MITAB, {"species": 9606, "ids": "symbol"}, {"G1 G2": 1}),
        (MITAB, {"physical": False, "ids": "entrez"}, {"1 2": 1, "1 4": 1, "2 3": 1}),
        (MITAB, {"weighted": True, "ids": "uniprot"}, {"P00001 P00002": 0.56}),
        (BIOPLEX, {}, {"A B": 0.75, "A C": 0.875}),
        (BIOPLEX, {"ids": "uniprot"}, {"P1 P2-2": 0.75}),
    ],
    ids=range(19),
)
def test_preset_filters_select_expected_edges(
    read_network, get_edge_weights, text, settings, expected
):
    assert get_edge_weights(read_network(text, **settings)) == expected


def make_tab3_row(one, other, system="Two-hybrid", kind="physical"):
    return [
        7,
        11,
        12,
        21,
        22,
        "-",
        "-",
        one,
        other,
        "-",
        "-",
        system,
        kind,
        "Doe",
        1,
        9606,
        9606,
        *"-" * 20,
    ]


def edit_mitab_row(row, cells):
    return [cells.get(index, cell) for index, cell in enumerate(row)]


SAINT_HEADER = ["Bait", "Prey", "PreyGene", "AvgP", "SaintScore", "logOddsScore", "BFDR"]
BIOGRID_ALT_ID = "biogrid:9|entrez gene/locuslink:E(z)|entrez gene/locuslink:Dmel_CG6502"
LAYOUTS = {
    "cytoscape": (
        "SUID,interaction,name\n1,pp,A (pp) l(2)gl\n2,pp,A (interacts with) C\n",
        {"A l(2)gl": 1, "A C": 1},
    ),
    "stringapp": ("name,stringdb::fusion,stringdb::score\nA (pp) B,0.1,0.9\n", {"A B": 0.9}),
    "saint": (
        format_tsv(
            SAINT_HEADER, ["A", "P2", "B", 0.5, 0.9, 2, 0], ["B", "P3", "C", 0.5, 0.8, 1, 0]
        ),
        {"A B": 0.9, "B C": 0.8},
    ),
    "saint with accessions as baits": (
        format_tsv(
            SAINT_HEADER, ["P1", "P2", "B", 0.5, 0.9, 2, 0], ["P2", "P3", "C", 0, 0.8, 1, 0]
        ),
        {"P1 P2": 0.9, "P2 P3": 0.8},
    ),
    "pathway commons": (
        format_tsv(
            ["PARTICIPANT_A", "INTERACTION_TYPE", "PARTICIPANT_B", "INTERACTION_PUBMED_ID"],
            ["A", "in-complex-with", "B", 11],
            ["A", "controls-expression-of", "C", 12],
            ["CHEBI:15422", "interacts-with", "A", 13],
            [],
            ["PARTICIPANT", "PARTICIPANT_TYPE", "PARTICIPANT_NAME"],
            ["A", "ProteinReference", "A_HUMAN"],
        ),
        {"A B": 1},
    ),
    "hippie": (
        format_tsv(
            ["A_HUMAN", 1, "B_HUMAN", 2, 0.7, "pmids:1"], ["A_HUMAN", 1, "", 3, 0.6, "pmids:1"]
        ),
        {"A_HUMAN B_HUMAN": 0.7, "3 A_HUMAN": 0.6},
    ),
    "string without header": (
        STRING.partition("\n")[2],
        {"4932.A 4932.B": 0.699, "4932.B 4932.C": 0.7, "4932.C 4932.D": 0.95},
    ),
    "biogrid without header": (
        format_tsv(
            make_tab3_row("A", "B"),
            make_tab3_row("A", "C", "Negative Genetic", "genetic"),
            make_tab3_row("A", "D", "Affinity Capture-RNA"),
            make_tab3_row("A", "E", "Co-localization"),
        ),
        {"A B": 1},
    ),
    "mitab": (
        format_tsv(
            make_mitab_row(1, 2),
            make_mitab_row(1, 3, kind="colocalization"),
            make_mitab_row(1, 4, kind="mutual enhancement"),
            edit_mitab_row(make_mitab_row(1, 5), {21: 'psi-mi:"MI:0320"(ribonucleic acid)'}),
            edit_mitab_row(make_mitab_row(1, 6), {1: 'chebi:"CHEBI:15422"'}),
        ),
        {"P00001 P00002": 1},
    ),
}


@pytest.mark.parametrize(("text", "expected"), LAYOUTS.values(), ids=LAYOUTS)
def test_layout_gives_only_its_protein_interactions(read_network, get_edge_weights, text, expected):
    assert get_edge_weights(read_network(text)) == expected


def test_mitab_symbols_keep_their_brackets_and_colons(read_network):
    cells = {
        3: BIOGRID_ALT_ID,
        4: 'uniprotkb:"His2A:CG31618"(gene name)',
        5: "entrez gene/locuslink:x(gene name synonym)",
    }
    text = format_tsv(edit_mitab_row(make_mitab_row(1, 2), cells))
    assert read_network(text, ids="symbol").names == ["E(z)", "His2A:CG31618"]


def test_biogrid_report_accounts_for_every_row(read_network):
    summary = (network := read_network(BIOGRID)).summary()
    reasons = [
        "genetic",
        "cross_species",
        "other_species",
        "missing_name",
        "self_loop",
        "duplicate",
    ]
    assert network.names == ["A", "B", "C"]
    assert summary["dropped"] == dict.fromkeys(reasons, 1)
    assert (summary["format"], summary["rows"], summary["edges"]) == ("biogrid", 8, 2)
    assert (summary["species"], summary["species_kept"]) == ({"9606": 7, "10090": 2}, "9606")


def test_name_shared_by_two_species_gives_warning(read_network):
    assert "become one node: C." in read_network(BIOGRID, species="all").report.warnings[0]


@pytest.mark.parametrize("header", ["", "#ID(s) interactor A\tID(s) interactor B\n", "a\tb\n"])
def test_mitab_needs_no_header_and_lists_its_species(read_network, header):
    report = read_network(header + MITAB).report
    assert (report.format, report.species) == ("mitab", {"9606": 4, "10090": 1})
    assert report.dropped == {"negative": 1, "genetic": 1}


@pytest.mark.parametrize(
    "text", [BIOGRID, BIOPLEX, EXPORT, STRING.replace(" ", "\t")], ids=range(4)
)
def test_preset_is_recognized_in_every_table_format(read_network, text, tmp_path):
    frame = pd.read_csv(io.StringIO(text), sep="\t", dtype=str)
    frame.to_parquet(tmp_path / "net.parquet")
    frame.to_excel(tmp_path / "net.xlsx", index=False)
    frame.to_csv(tmp_path / "net.csv", sep=";")
    for source in [frame, *tmp_path.iterdir()]:
        assert load_network(NetworkSettings(), source).digest == read_network(text).digest


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        (STRING, {"min_weight": 700}, "the largest weight is 0.95"),
        (STRING, {"channel": "experiments"}, "Did you mean 'experimental'"),
        (STRING, {"ids": "symbol"}, "Choose from: string, systematic"),
        (STRING, {"physical": True}, "physical applies to the formats biogrid, mitab"),
        (BIOGRID, {"species": 4932}, "taxon ids: 9606, 10090"),
        (BIOGRID + "9\t11\t12\tA\tB\tphys", {}, "line 10: .* too few columns"),
        (
            format_tsv([1, *make_mitab_row(1, 2)], [2, *make_mitab_row(2, 3)]),
            {},
            "MITAB with columns added",
        ),
        ("A B\n", {"species": 9606}, "species applies to"),
        ("A B\n", {"sheet": 1}, "sheet applies to"),
        ("A B\n", {"format": "biogrid"}, "no header with the columns"),
    ],
    ids=range(10),
)
def test_load_network_rejects_settings_that_do_not_fit_file(read_network, text, settings, message):
    with pytest.raises(InputError, match=message):
        read_network(text, **settings)
