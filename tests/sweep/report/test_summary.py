import json
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest

import sweep
from sweep.report import summary
from tests.sweep.report.helpers import FAILING_METHOD, ParsedReport
from tests.sweep.studies import STRIPES, run_study


def test_summary_states_the_best_trial_and_the_runner_up(full_results, full_report):
    text = full_report.sections["best_trial"]
    scores = full_results.top(None).groupby("method")["modularity"].max()
    assert "The best partition has 3 modules and comes from leiden" in text
    assert f"Its modularity is {scores['leiden']:.3f}, the highest of 5 trials" in text
    assert "The modules hold 5 to 12 proteins each." in text
    assert f"It leads admsc by {scores['leiden'] - scores['admsc']:.3f}" in text
    assert "One module holds" not in text


def test_summary_compares_robustness_with_the_null(full_results, full_report):
    def get_means(score, fraction):
        curves = full_results.robustness(score).query("method == 'leiden'")
        return curves[curves["fraction"] == fraction].sort_values("null")["mean"]

    text = full_report.sections["best_trial"]
    mean, null_mean = get_means("ari", 0.05)
    assert f"With 5% of the edges replaced, the new modules agree with these at {mean:.3f}" in text
    assert f"the same degrees give {null_mean:.3f}" in text
    modularity, null_modularity = get_means("modularity", 0)
    assert f"a modularity of {null_modularity:.3f} against this network's {modularity:.3f}" in text
    assert "It is more stable than chance." in text
    assert "100% of the proteins are in modules that recur" in text


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        (0.7, 0.8, "above"),
        (0.5, 0.8, "overlapping"),
        (0.1, 0.5, "overlapping"),
        (0.1, 0.3, "below"),
    ],
)
def test_compare_with_null_needs_disjoint_intervals(low, high, expected):
    area = {"low": low, "high": high, "low_null": 0.4, "high_null": 0.6}
    assert summary._compare_with_null(area) == expected


def test_summary_does_not_call_a_random_network_stable(parse_report):
    edges = nx.gnm_random_graph(200, 1000, seed=0).edges
    (network := Path("random.tsv")).write_text("\n".join(f"p{a}\tp{b}" for a, b in edges))
    robustness = {"fraction": 0.1, "replicates": 5, "null": True}
    results = run_study({"name": "leiden"}, network=network, robustness=robustness)
    assert "Its stability cannot be told from chance." in parse_report(results).sections["answer"]


def test_compute_stable_fraction_weights_modules_by_size():
    modules = pd.DataFrame({"size": [5, 3, 2], "stability": [0.49, 0.5, 0.9]})
    assert summary._compute_stable_fraction(modules) == 0.5


@pytest.mark.parametrize("robustness", [{"replicates": 2}, {"replicates": 1, "null": True}])
def test_summary_calls_stability_untested_without_a_null_interval(
    parse_report, barbell_file, robustness
):
    report = parse_report(
        run_study({"name": "leiden"}, network=barbell_file, robustness=robustness)
    )
    assert "Its stability was not tested against chance." in report.sections["answer"]


def test_summary_states_a_minimized_objective_a_tie_and_an_infeasible_method(
    parse_report, barbell_file
):
    search = {"objective": ["size_cv", "modularity"], "constraints": {"n_modules": {"max": 2}}}
    methods = {"name": "leiden"}, {"name": "newman"}, {"name": STRIPES, "stripes": 3}
    text = parse_report(run_study(*methods, network=barbell_file, search=search)).sections["answer"]
    assert "Its size_cv is 0.000, the lowest of 2 trials with n_modules ≤ 2." in text
    assert "It ties with newman" in text
    assert "It is one of 2 best trade-offs between size_cv and modularity." in text
    assert "No trial of stripes meets the constraints." in text


def test_summary_states_that_no_trial_is_feasible(barbell_file):
    search = {"constraints": {"modularity": {"min": 0.9}}}
    report = ParsedReport(
        run_study({"name": "leiden"}, network=barbell_file, search=search).report()
    )
    assert list(report.sections) == ["answer", "network", "methods"]
    assert "No trial meets the constraints, 0.9 ≤ modularity" in report.sections["answer"]


def test_summary_states_that_every_trial_failed(barbell_file):
    results = run_study({"name": FAILING_METHOD}, network=barbell_file, robustness={}, consensus={})
    report = ParsedReport(results.report())
    assert "There is no best partition, because trials failed." in report.sections["answer"]
    assert "1 of 1 trial failed." in report.sections["answer"]
    assert "No modules: no pooled trial succeeded" in report.sections["consensus"]
    assert str(Path.cwd()) not in report.html


def test_summary_of_an_empty_partition_has_no_module_table(parse_report, barbell_file):
    method = sweep.Method("empty", sweep.Parameters, cluster=lambda graph, _: [-1] * 8)
    sections = parse_report(
        run_study({"name": method}, network=barbell_file, robustness={"replicates": 2})
    ).sections
    assert ". 0% of the proteins are in a module." in sections["answer"]
    assert "recur" not in sections["answer"]
    assert "modules" not in sections


def test_summary_warns_of_a_module_with_most_proteins(parse_report, barbell_file):
    method = sweep.Method("skewed", sweep.Parameters, cluster=lambda graph, _: [0] * 6 + [1, 2])
    report = parse_report(run_study({"name": method}, network=barbell_file))
    assert "One module holds 75%" in report.sections["answer"]


def test_summary_warns_of_an_unfinished_run(parse_report, barbell_file, full_report):
    manifest_file = run_study({"name": "leiden"}, network=barbell_file).path / "study.json"
    manifest = json.loads(manifest_file.read_text())
    del manifest["last_run"]
    manifest_file.write_text(json.dumps(manifest))
    assert "The run has not finished." in parse_report(sweep.load("out")).sections["answer"]
    assert "The run has not finished." not in full_report.sections["answer"]
