import numpy as np
import pytest

from algorithms.metrics.agreement import compute_agreement
from tests.sweep.studies import (
    STRIPES,
    get_decomposition_count,
    get_run_counts,
    read_all_labels,
    read_plain_table,
    run_study,
)

GRID = {"name": "admsc", "beta": [1, 2], "k": [2, 3, 6]}


def test_second_run_computes_only_new_trials():
    assert get_run_counts(run_study(GRID)) == (6, 0, 0)
    assert get_run_counts(run_study(GRID)) == (0, 6, 0)
    entries = GRID | {"k": [2, 3, 6, 9]}, {"name": STRIPES}
    extended = run_study(*entries)
    assert get_run_counts(extended) == (3, 6, 0)
    table = read_plain_table("out/trials")
    assert len(table) == len(set(table["trial_id"].to_pylist())) == 9
    assert table["stripes"].drop_null().to_pylist() == [2]
    assert extended.trials["k"].dtype == "Int64"
    assert read_all_labels(extended) == read_all_labels(run_study(*entries, out="fresh"))


def test_overlapping_entries_compute_each_trial_once():
    results = run_study(GRID, GRID | {"k": [6, 7]})
    assert (get_run_counts(results), len(read_plain_table("out/trials"))) == ((8, 0, 0), 8)


@pytest.mark.parametrize(
    ("variable", "failed_count"), [("BROKEN_STRIPES", 2), ("BROKEN_OFFSET", 3)]
)
def test_failed_trial_is_stored_as_row_and_retried(monkeypatch, variable, failed_count):
    grid = {"name": STRIPES, "offset": [1, 2], "stripes": [2, 3, 4]}
    monkeypatch.setenv(variable, "2")
    for computed_count in 6, failed_count:
        results = run_study(grid)
        assert get_run_counts(results) == (computed_count, 6 - computed_count, failed_count)
        assert (
            results.trials["error"].str.match("OSError: no (stripes|offsets)").sum() == failed_count
        )
    monkeypatch.delenv(variable)
    assert get_run_counts(results := run_study(grid)) == (failed_count, 6 - failed_count, 0)
    assert read_plain_table("out/trials")["status"].to_pylist() == ["ok"] * 6
    assert len(read_all_labels(results)) == 6


def test_robustness_stage_decomposes_each_graph_once_per_beta_and_scores_against_twin():
    grid = GRID | {"k": [4, 6]}
    noise = {"perturbation": ["replace", "rewire"], "fraction": [0.1, 0.4], "replicates": 2}
    results = run_study(grid, robustness=noise | {"of": "all"})
    assert get_run_counts(results) == (4 + 4 * 8, 0, 0)
    assert get_decomposition_count(results) == 2 + 2 * 8
    labels, trials = read_all_labels(results), results.trials.set_index("trial_id")
    for trial_id, row in trials[trials["perturbation"] != "none"].iterrows():
        twin = trials.loc[row["twin_id"]]
        assert twin[["beta", "k", "perturbation"]].tolist() == [row.beta, row.k, "none"]
        agreement = compute_agreement(np.int32(labels[twin.name]), np.int32(labels[trial_id]))
        assert row["ari"] == agreement["ari"]
        assert row["achieved_fraction"] == pytest.approx(row["fraction"], abs=0.002)
    best_only = run_study(grid, robustness=noise, out="best", workers=1)
    assert set(best_only.trials["twin_id"].dropna()) == {results.best()["trial_id"]}
    assert read_all_labels(best_only).items() <= labels.items()
    assert get_run_counts(run_study(grid, robustness=noise | {"of": 2})) == (0, 4 + 2 * 8, 0)
