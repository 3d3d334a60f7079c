import csv
import io
import json

import networkx as nx
import pytest

from tests.sweep.studies import STRIPES, read_plain_table, run_study, write_reference

NAMES = ["<script>alert(1)</script>", "=1+1", "007", "x&y", "beta'COP", "nan", "2310009E13", "é"]


@pytest.fixture
def results(barbell_file):
    text = barbell_file.read_text()
    for old, new in zip([f"{c}{i}" for c in "ab" for i in "1234"], NAMES, strict=True):
        text = text.replace(old, new)
    barbell_file.write_text(text)
    return run_study(
        {"name": "admsc", "k": 2, "beta": [1, 2]},
        {"name": "leiden"},
        network=barbell_file,
        robustness={"fraction": 0.1, "replicates": 3, "null": True},
        references=write_reference("\t".join(NAMES[:4]) + "\n" + "\t".join(NAMES[4:])),
        consensus={},
    )


def test_tsv_keeps_names_as_text_and_escapes_formulas(run_command, results):
    rows = list(csv.DictReader(io.StringIO(run_command("export", "out")[1]), delimiter="\t"))
    assert {row["protein"] for row in rows} == {name.replace("=", "'=") for name in NAMES}
    assert list(rows[0]) == ["protein", "module", "confidence", "stability"]


def test_graphml_preserves_names_and_types_for_networkx(run_command, results):
    for options in [], ["--consensus"]:
        assert run_command("export", "out", "--format=graphml", "-o", "m.graphml", *options)[0] == 0
        graph = nx.read_graphml("m.graphml")
        nodes = {data["name"]: data for _, data in graph.nodes(data=True)}
        assert nodes.keys() == set(NAMES)
        assert [type(nodes["007"][key]) for key in ("module", "confidence")] == [int, float]
        assert nodes["=1+1"]["module"] == nodes["007"]["module"] != nodes["nan"]["module"]
        assert [weight for *_, weight in graph.edges(data="weight")] == [1.0] * 13


def test_consensus_gmt_has_stored_modules_and_scores(run_command, results, barbell_file):
    stored = read_plain_table("out/consensus")["proteins"].to_pylist()
    assert sorted(map(sorted, stored)) == sorted([sorted(NAMES[:4]), sorted(NAMES[4:])])
    run_command("export", "out", "--consensus", "--format", "gmt", "-o", "pooled.gmt")
    stdout = run_command("score", barbell_file, "pooled.gmt", "--reference=known.txt", "--json")[1]
    assert json.loads(stdout) == results.manifest["consensus"]
    assert results.manifest["consensus"]["known_composite"] == 3
    assert "Consensus: 2 modules" in run_command("show", "out")[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--consensus", "Add [consensus]"),
        ("--trial abc", "no finished trial 'abc'"),
        ("--trial abc --consensus", "either"),
        ("-o no/such/directory", "cannot write"),
    ],
)
def test_export_rejects_invalid_arguments(run_command, arguments, message):
    run_study({"name": STRIPES})
    status, _, stderr = run_command("export", "out", *arguments.split())
    assert status == 2
    assert message in stderr
