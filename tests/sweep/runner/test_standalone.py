import json
from pathlib import Path

import pytest

import sweep
from tests.sweep.studies import SMALL_NETWORK, run_study


def test_cluster_returns_labels_of_same_trial_in_study():
    results = run_study({"name": "admsc", "beta": 1.2, "k": [6, 40]})
    modules = sweep.cluster(None, beta=1.2, k=6, **SMALL_NETWORK)
    assert modules.equals(results.modules(results.trials["trial_id"][0]))


@pytest.mark.parametrize(
    "lines",
    [
        [f"hub\tleaf{i}" for i in range(20_000)],
        [f"p{i}\tp{i + 1}\t1e{(-12, 12)[i // 20 % 2]}" for i in range(400)],
    ],
    ids=["star", "weights"],
)
def test_cluster_reports_eigensolver_failure_as_input_error(run_command, lines):
    Path("network.tsv").write_text("\n".join(lines))
    status, stdout, stderr = run_command("cluster", "network.tsv", "k=3")
    assert (status, stdout) == (2, "")
    assert "eigenvectors" in stderr


def test_score_of_cluster_output_equals_scores_of_its_trial(run_command, barbell_file, monkeypatch):
    monkeypatch.setattr("sweep.report.page.draw_figures", lambda _: [])
    Path("Known complexes.txt").write_text("A1 A2 A3 A4\nb1 b2 b3\n")
    Path("modules.tsv").write_text(run_command("cluster", barbell_file, "k=2")[1])
    option = "--reference", "Known complexes.txt"
    status, stdout, stderr = run_command("score", barbell_file, "modules.tsv", *option, "--json")
    assert run_command("run", barbell_file, *option)[0] == status == 0
    assert "known_complexes: 2 groups; 7 of 7 ids matched" in stderr
    scores = json.loads(stdout)
    assert scores == pytest.approx(sweep.load("runs/bar").best()[list(scores)].to_dict())
    assert len(scores) == 16
