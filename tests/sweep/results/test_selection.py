import pytest

import sweep
from tests.sweep.search.helpers import ADMSC_RANGES
from tests.sweep.studies import run_study

GRID = {"name": "admsc", "beta": [1, 2], "k": [2, 3, 6]}
PARETO_SEARCH = {"sampler": "firefly", "objective": ["modularity", "n_modules"]}


def test_best_considers_only_current_study():
    assert run_study(GRID).best()["k"] == 6
    subset = run_study(GRID | {"k": [2, 3]})
    assert (len(subset.trials), subset.best()["k"]) == (6, 3)
    assert subset.best("size_cv")["size_cv"] == subset.current["size_cv"].min()


def test_pareto_front_matches_optuna(run_command):
    results = run_study(ADMSC_RANGES, search=PARETO_SEARCH | {"trials": 16})
    expected = {trial.user_attrs["trial_id"] for trial in results.to_optuna().best_trials}
    assert 1 < len(expected) < 16
    assert set(results.pareto()["trial_id"]) == expected
    assert "Pareto front of modularity, n_modules" in run_command("show", "out")[1]


def test_best_and_show_report_that_no_trial_meets_constraints(run_command):
    results = run_study(GRID, search=PARETO_SEARCH | {"constraints": {"modularity": {"min": 2}}})
    with pytest.raises(sweep.InputError, match="meets the constraints"):
        results.best()
    assert "No trial meets" in run_command("show", "out")[1]
