import numpy as np
import pytest

import sweep
from tests.sweep.studies import STRIPES, StripeParameters, run_study

AVERAGE = {"fraction": 0.2, "replicates": 3}


@pytest.mark.parametrize(("sampler", "proposal_count"), [("grid", 0), ("tpe", 4)])
def test_averaged_objective_is_mean_over_its_replicates(sampler, proposal_count):
    results = run_study(
        {"name": "admsc", "beta": [1, 2], "k": [4, 6]},
        search={"sampler": sampler, "objective": "ari", "average": AVERAGE},
        robustness={"fraction": 0.9, "replicates": 1},
    )
    means = results.trials[results.trials["fraction"] == 0.2].groupby("twin_id")["ari"].mean()
    assert (len(means), len(results.search)) == (4, proposal_count)
    assert results.best()[["trial_id", "ari"]].tolist() == [means.idxmax(), means.max()]
    assert results.to_optuna().best_value == means.max()
    for proposal in results.search.itertuples():
        assert proposal.values[0] == pytest.approx(means[proposal.trial_id])


@pytest.mark.parametrize(("sampler", "proposal_values"), [("grid", []), ("random", [[2]])])
def test_averaged_objective_does_not_rank_trial_with_failed_replicate(sampler, proposal_values):
    calls = []

    def fail_on_most_replicates(graph, _, *, stripes):
        calls.append(stripes)
        if stripes == 9 and calls.count(9) > 2:
            raise ArithmeticError
        return np.arange(graph.shape[0]) % stripes

    method = sweep.Method("flaky", StripeParameters, cluster=fail_on_most_replicates, version="1")
    search = {"sampler": sampler, "objective": "n_modules", "average": AVERAGE}
    results = run_study({"name": method, "stripes": [2, 9]}, search=search)
    assert results.top()["stripes"].tolist() == [2]
    assert [list(values) for values in results.search["values"].dropna()] == proposal_values


def test_averaged_objective_has_no_best_trial_if_all_trials_failed(monkeypatch):
    monkeypatch.setenv("BROKEN_STRIPES", "2")
    search = {"average": {}, "constraints": {"coverage": {"min": 0.5}}}
    results = run_study({"name": STRIPES}, search=search)
    with pytest.raises(sweep.InputError, match="OSError: no stripes"):
        results.best()
