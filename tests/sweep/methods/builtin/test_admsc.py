import pandas as pd
import pytest

from sweep.errors import InputError
from sweep.methods.builtin.admsc import ADMSC
from tests.graphs import make_path, make_union
from tests.sweep.studies import get_yeast_settings, run_study


def test_memory_estimate_counts_matrix_of_largest_component():
    def estimate_gigabytes(graph, linkage):
        return ADMSC.memory(graph, k=5, linkage=linkage, distance="angular") / 1e9

    assert estimate_gigabytes(make_path(20_000), "average") == pytest.approx(3.2, abs=0.05)
    assert estimate_gigabytes(make_path(20_000), "ward") < 0.05
    four_components = make_union(*[make_path(5000)] * 4)
    assert estimate_gigabytes(four_components, "average") == pytest.approx(0.2, abs=0.05)


def test_check_rejects_trial_of_several_hours():
    with pytest.raises(InputError, match="about 5 hours"):
        ADMSC.check(make_path(100_000), k=6000, linkage="ward", distance="angular")


def test_yeast_grid_matches_scipy_reference(data):
    entry = {"name": "admsc", "beta": [1, 1.4], "k": range(2, 101, 8)}
    results = run_study(entry, network=get_yeast_settings(data))
    expected = pd.read_csv(data / "yeast_dip_admsc_grid.csv")
    merged = results.trials.merge(expected, on=["beta", "k"], suffixes=("", "_expected"))
    assert len(merged) == 26
    for score in "modularity", "size_cv":
        assert list(merged[score]) == pytest.approx(list(merged[f"{score}_expected"]), abs=1e-5)
    assert results.best()[["beta", "k"]].tolist() == [1.4, 34]


def test_refinement_exceeds_published_scores_on_yeast(data):
    entry = {"name": "admsc", "k": [12, 14, 16], "balance": 0.1}
    best = run_study(entry, network=get_yeast_settings(data)).best()
    assert best["modularity"] >= 0.56
    assert best["size_cv"] <= 0.2
