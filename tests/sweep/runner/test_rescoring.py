import pytest

import sweep
from sweep.scores import Scorer
from tests.sweep.studies import (
    STRIPES,
    get_run_counts,
    read_plain_table,
    run_study,
    write_reference,
)

GRID = {"name": "admsc", "k": [1, 2]}
REFERENCE_TEXT = "A1 A2 A3 A4\nb1 b2 b3\n"


def test_changed_rho_rescores_without_clustering(barbell_file):
    barbell_file.write_text(barbell_file.read_text().replace("\n", "\t1\n") + "\t0.5")
    for rho, computed_count, cohesion in (1, 1, 2 * 12 / 13), (0, 0, 2 * 12 / 12.5):
        results = run_study(GRID | {"k": 2}, network=barbell_file, scores={"rho": rho})
        assert get_run_counts(results)[0] == computed_count
        assert read_plain_table("out/trials")["cohesion"].to_pylist() == pytest.approx([cohesion])


def test_added_or_changed_reference_rescores_without_clustering(barbell_file):
    run_study(GRID, network=barbell_file)
    for text, jaccard in (REFERENCE_TEXT, 7 / 8), ("a1 a2 a3 a4\nb1 b2 b3 b4", 1):
        tables = {"references": write_reference(text), "search": {"objective": "known_jaccard_c"}}
        results = run_study(GRID, network=barbell_file, **tables)
        assert get_run_counts(results) == (0, 2, 0)
        assert results.best()[["k", "known_jaccard_c"]].tolist() == pytest.approx([2, jaccard])
        assert read_plain_table("out/trials")["known_composite"].null_count == 0
    assert read_plain_table("out/references")["nodes"].to_pylist() == [[0, 1, 2, 3], [4, 5, 6, 7]]
    fresh = run_study(GRID, network=barbell_file, out="fresh", **tables)
    assert results.trials.drop(columns="seconds").equals(fresh.trials.drop(columns="seconds"))


def test_restored_reference_scores_trials_that_ran_without_it(barbell_file):
    references = write_reference(REFERENCE_TEXT)
    run_study(GRID, network=barbell_file, references=references)
    trials = run_study(GRID | {"k": 3}, network=barbell_file).trials
    assert trials["known_mmr"].isna().tolist() == [False, False, True]
    trials = run_study(GRID, network=barbell_file, references=references).trials
    assert trials["known_mmr"].isna().tolist() == [False, False, False]


def test_rescoring_rebuilds_perturbed_and_null_graphs():
    noise = {"perturbation": ["replace", "rewire"], "fraction": [0.1, 0.4], "replicates": 2}
    before = run_study({"name": STRIPES}, robustness=noise | {"null": True}).trials
    after = run_study({"name": STRIPES}, scores={"rho": 1}).trials
    assert after.drop(columns="cohesion").equals(before.drop(columns="cohesion"))


def test_failed_rescoring_leaves_results_unchanged(run_command, barbell_file, monkeypatch):
    expected = run_study(GRID, network=barbell_file).trials
    monkeypatch.setattr(Scorer, "score_labels", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        run_study(GRID, network=barbell_file, references=write_reference(REFERENCE_TEXT))
    assert sweep.load("out").trials.equals(expected)
    assert sweep.load("out").current.equals(expected)
    assert run_command("show", "out")[0] == 0
