import json

import pytest

import sweep
from tests.sweep.processes import run_python
from tests.sweep.studies import BARBELL_LINES, CONFIGS_DIRECTORY


def test_run_finds_the_planted_modules_of_the_demo_and_show_repeats_the_summary(run_command):
    study_file = CONFIGS_DIRECTORY / "demo.toml"
    status, stdout, stderr = run_command("run", study_file, "--backend", "local")
    assert status == 0
    assert "synthetic" in stdout
    assert "Decompositions: 6 computed, 228 reused." in stdout
    header, best_row = (line.split() for line in stdout.splitlines()[3:5])
    assert best_row[header.index("k")] == "20"
    assert "trials/s" in stderr
    assert run_command("show", "runs/demo") == (0, stdout, "")


def test_run_applies_the_default_study_to_a_network_file(run_command, barbell_file, monkeypatch):
    reported = []
    monkeypatch.setattr(sweep.Results, "report", lambda results: reported.append(results))
    status, stdout, _ = run_command("run", barbell_file)
    assert status == 0
    assert "0.4231" in stdout  # the modularity of the two cliques
    assert [set(results.trials["method"]) for results in reported] == [{"admsc", "leiden"}]


def test_run_exits_with_status_1_if_a_trial_fails(run_command, barbell_file, tmp_path, monkeypatch):
    monkeypatch.setenv("BROKEN_STRIPES", "2")
    entry = "[[methods]]\nname = 'tests.sweep.studies:STRIPES'\nstripes = [2, 3]"
    (tmp_path / "study.toml").write_text(entry)
    status, stdout, _ = run_command("run", "study.toml", "--network", barbell_file)
    assert status == 1
    assert "1 failed, and the next run retries them: OSError: no stripes today" in stdout


@pytest.mark.parametrize(
    ("components", "extra_rows", "expected_message"),
    [
        ("largest", [], "nodes outside largest component: 2"),
        ("all", ["x\t2", "y\t2"], "10 proteins"),
    ],
)
def test_cluster_prints_tsv_and_reports_dropped_proteins(
    run_command, barbell_file, components, extra_rows, expected_message
):
    barbell_file.write_text("\n".join(["x\ty", *BARBELL_LINES]))
    status, stdout, stderr = run_command(
        "cluster", barbell_file, "--method", "admsc", "k=2", f"components={components}"
    )
    clique_rows = [f"{letter}{i}\t{module}" for module, letter in enumerate("ab") for i in "1234"]
    assert (status, stdout.splitlines()) == (0, ["protein\tmodule", *clique_rows, *extra_rows])
    assert expected_message in stderr


def test_cluster_escapes_a_name_that_is_a_spreadsheet_formula(run_command, barbell_file):
    barbell_file.write_text(barbell_file.read_text().replace("a1", "=1+1"))
    assert "\n'=1+1\t0\n" in run_command("cluster", barbell_file, "k=2")[1]


def test_inspect_prints_the_network_summary_as_json_or_text(run_command, barbell_file):
    barbell_file.write_text("\n".join([*BARBELL_LINES, "a2\ta2", "x\ty"]))
    summary = json.loads(run_command("inspect", barbell_file, "--json")[1])
    expected = {
        "nodes": 10,
        "edges": 14,
        "weighted": False,
        "components": 2,
        "largest_component": 8,
    }
    assert {key: summary[key] for key in expected} == expected
    assert sum(summary["dropped"].values()) == 1
    assert "largest_component: 8" in run_command("inspect", barbell_file)[1]


@pytest.mark.usefixtures("barbell_file")
@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        ("run missing.toml", "missing.toml"),
        ("run missing.tsv", "missing.tsv"),
        ("run bar.tsv --workers 0", "1 or more"),
        ("run bar.tsv --out bar.tsv", "another --out"),
        ("cluster bar.tsv k", "KEY=VALUE"),
        ("cluster bar.tsv k=[2,3]", "one value"),
        ("cluster bar.tsv --method kmeans", "unknown method"),
        ("show .", "not a result store"),
    ],
)
def test_main_exits_with_status_2_on_invalid_input(run_command, arguments, expected_message):
    status, stdout, stderr = run_command(*arguments.split())
    assert (status, stdout) == (2, "")
    assert expected_message in stderr


def test_cli_import_loads_no_scientific_library():
    code = "import sys, sweep.cli; print({'numpy', 'pydantic', 'ray'} & set(sys.modules))"
    assert run_python(code) == "set()\n"
