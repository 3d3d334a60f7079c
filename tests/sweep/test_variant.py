import pytest

from tests.sweep.studies import SMALL_NETWORK, run_study


@pytest.mark.parametrize(("components", "max_coverage"), [("all", 0.8), ("largest", 0.7)])
def test_proteins_disconnected_by_perturbation_are_unassigned(components, max_coverage):
    noise = {"perturbation": "remove", "fraction": [0.8, 1], "replicates": 1}
    network = SMALL_NETWORK | {"components": components}
    trials = run_study({"name": "admsc", "k": 3}, network=network, robustness=noise).trials
    sparse, edgeless = trials.dropna(subset="fraction").sort_values("fraction").to_dict("records")
    assert (sparse["n_modules"] == 3) == (components == "largest")
    assert 0.3 < sparse["coverage"] < max_coverage
    assert (edgeless["status"], edgeless["coverage"], edgeless["modularity"]) == ("ok", 0, 0)
