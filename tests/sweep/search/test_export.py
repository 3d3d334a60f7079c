import optuna
import pytest
from optuna.distributions import IntDistribution
from optuna.trial import TrialState

from tests.sweep.search.helpers import ADMSC_RANGES
from tests.sweep.studies import STRIPES, run_study


@pytest.mark.parametrize("sampler", ["grid", "tpe"])
def test_repeated_export_gives_one_study_that_optuna_can_analyze(sampler):
    entry = ADMSC_RANGES | {"beta": [1, 2], "k": {"low": 2, "high": 6}, "max_size": [None, 99]}
    results = run_study(entry, search={"sampler": sampler, "trials": 15})
    for _ in range(2):
        results.to_optuna("admsc", storage="sqlite:///study.db")
    study = optuna.load_study(study_name=None, storage="sqlite:///study.db")
    assert len(study.trials) == len(results.trials)
    assert study.best_value == results.best()["modularity"]
    assert optuna.importance.get_param_importances(study).keys() == {"beta", "k", "max_size"}


def test_export_keeps_searched_range():
    entry = {"name": STRIPES, "stripes": {"low": 1, "high": 99, "log": True}}
    (trial,) = run_study(entry, search={"sampler": "random", "trials": 1}).to_optuna().trials
    assert trial.distributions == {"stripes": IntDistribution(1, 99, log=True)}


def test_export_keeps_failures_and_constraint_violations(monkeypatch):
    monkeypatch.setenv("BROKEN_STRIPES", "2")
    entry = {"name": STRIPES, "stripes": [1, 2, 3]}
    search = {"sampler": "random", "constraints": {"n_modules": {"max": 2}}}
    study = run_study(entry, search=search).to_optuna()
    assert {t.params["stripes"]: (t.state, t.constraints) for t in study.trials} == {
        1: (TrialState.COMPLETE, {"violation": 0}),
        2: (TrialState.FAIL, {}),
        3: (TrialState.COMPLETE, {"violation": 0.5}),
    }
