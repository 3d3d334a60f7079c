import dataclasses

import numpy as np
import pytest
from scipy import stats

import sweep
from algorithms.graph import build_graph, list_edges
from algorithms.perturbation import build_null_graph
from algorithms.synthetic import planted_scale_free
from tests.sweep.studies import STRIPES, make_study, run_study

ENTRY = {"name": "admsc", "k": 6}
NOISE = {"fraction": 0.2, "replicates": 3}


def draw_random_labels(graph, _, *, seed):
    return np.random.default_rng(seed).integers(5, size=graph.shape[0])


def test_compare_pairs_methods_on_same_graphs():
    entries = {"name": STRIPES}, {"name": dataclasses.replace(STRIPES, name="copy")}
    noise = {"perturbation": ["replace", "rewire"], "fraction": [0.1, 0.4], "replicates": 3}
    results = run_study(*entries, robustness=noise | {"null": True})
    differences = results.compare(*results.top()["trial_id"], "modularity")
    assert (len(differences), differences["mean"].abs().max()) == (12, 0)
    assert results.robustness("modularity").query("fraction > 0").eval("high > low").all()


def test_curves_have_student_intervals_and_trapezoid_areas(run_command):
    grid = {"name": "admsc", "beta": [1, 2], "k": [4, 6]}
    results = run_study(grid, robustness={"fraction": [0.1, 0.4], "replicates": 4, "null": True})
    trials = results.trials
    curves = results.robustness("modularity").set_index(["null", "fraction"])
    values = trials.loc[trials["null_graph"].isna() & (trials["fraction"] == 0.4), "modularity"]
    interval = stats.ttest_1samp(values, 0).confidence_interval()
    assert curves.loc[(False, 0.4), ["low", "high"]].tolist() == pytest.approx(list(interval))
    assert curves.loc[(False, 0), "mean"] == pytest.approx(results.best()["modularity"])
    assert curves.loc[(False, 0), "low"] > curves.loc[(True, 0), "high"] + 0.2
    areas = results.robustness_area("modularity").set_index("null")["mean"]
    assert areas[True] == pytest.approx(np.trapezoid(curves["mean"][True], [0, 0.1, 0.4]) / 0.4)
    assert "Agreement with the unperturbed trial" in run_command("show", "out")[1]


def test_curve_of_randomized_method_starts_at_agreement_between_seeds():
    method = sweep.Method("random", sweep.Parameters, cluster=draw_random_labels)
    results = run_study({"name": method}, ENTRY, robustness=NOISE | {"null": True})
    starts = results.robustness().query("fraction == 0").groupby("method")["mean"]
    assert starts.get_group("random").tolist() == pytest.approx([0, 0], abs=0.02)
    assert starts.get_group("admsc").tolist() == [1, 1]
    assert set(results.trials.query("fraction == 0")["method"]) == {"random"}


def test_curves_exclude_replicates_of_averaged_objective():
    noise = {"fraction": [0.4, 0.8], "replicates": 3}
    expected = run_study(ENTRY, robustness=noise).robustness_area()
    averaged = run_study(ENTRY, robustness=noise, search={"average": {"replicates": 5}})
    assert averaged.robustness_area().equals(expected)


def test_show_prints_ari_at_each_fraction(run_command):
    results = run_study(ENTRY, robustness=NOISE)
    *_, header, first_row, last_row = run_command("show", "out")[1].split("\n\n")[2].splitlines()
    column = header.split().index("ari")
    expected = results.trials["ari"].mean()
    assert [first_row.split()[column], last_row.split()[column]] == ["1.000", f"{expected:.3f}"]


def test_area_of_rewired_network_does_not_exceed_null():
    graph, _ = planted_scale_free(600, 8, mixing=0.2, mean_degree=8, seed=0)
    study = make_study(ENTRY | {"k": 8}, robustness={"fraction": [0.1, 0.4], "null": True})
    rewired = build_null_graph(graph, np.random.default_rng(1))
    results = sweep.run(study, "out", network=rewired, backend="local", progress=False)
    for score in "modularity", "ari":
        observed, null = results.robustness_area(score).sort_values("null").itertuples()
        assert observed.low < null.high


def test_stability_excludes_baseline_replicates():
    results = run_study(ENTRY | {"refine": True}, robustness=NOISE)
    assert results.stability().modules.equals(results.stability(fraction=0.2).modules)
    assert results.stability(fraction=0).modules.mean() > results.stability().modules.mean()


def test_stability_ranks_planted_modules_above_spurious_ones():
    """The edges among planted modules 10 to 19 are rewired, so only modules 0 to 9 remain."""
    graph, planted = planted_scale_free(1000, 20, mixing=0.25, mean_degree=10, seed=0)
    source, target, _ = list_edges(graph)
    is_rewired = (planted[source] >= 10) & (planted[target] >= 10)
    selected, kept = (build_graph(1000, source[m], target[m]) for m in (is_rewired, ~is_rewired))
    graph = (build_null_graph(selected, np.random.default_rng(0)) + kept).sign()
    study = make_study(ENTRY | {"k": 20}, robustness={"fraction": 0.1})
    results = sweep.run(study, "out", network=graph, backend="local", progress=False)
    modules, (stability, confidence) = results.modules(), results.stability()
    is_planted_protein = planted[modules.index.astype(int)] < 10
    planted_shares = modules.groupby(modules).apply(
        lambda m: is_planted_protein[modules == m.name].mean()
    )
    for values, is_planted in (stability, planted_shares > 0.5), (confidence, is_planted_protein):
        statistic = stats.mannwhitneyu(values[is_planted], values[~is_planted]).statistic
        assert statistic / (is_planted.sum() * (~is_planted).sum()) >= 0.9


def test_robustness_and_stability_reject_study_without_replicates():
    results = run_study(ENTRY)
    for method in results.robustness, results.stability:
        with pytest.raises(sweep.InputError, match=r"under \[robustness\]"):
            method()
