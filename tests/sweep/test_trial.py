import random
from pathlib import Path

import pytest

import sweep
from tests.sweep.studies import (
    BARBELL_LINES,
    STRIPES,
    StripeParameters,
    get_run_counts,
    read_all_labels,
    run_study,
)


def compute_trial_ids(*methods, **settings):
    return run_study(*methods, **settings).current["trial_id"].tolist()


def test_trial_ids_match_pinned_values(barbell_file):
    """If this fails, the trials of every existing store would be recomputed."""
    grid = {"name": "admsc", "beta": [1, 1.4], "k": 2}
    expected = ["7c5463e524ebec4811d6", "4e9e1cdcac6cbb8018cf"]
    assert compute_trial_ids(grid, network=barbell_file) == expected
    assert compute_trial_ids(grid, network=barbell_file, seed=1)[0] == "bea06f87ae3ca05d05e0"


def test_trial_id_ignores_spelling_and_explicit_defaults():
    explicit = {"name": "ADMSC", "linkage": "complete", "k": 33.0, "beta": -0.0}
    assert compute_trial_ids(explicit) == compute_trial_ids({"name": "admsc", "beta": 0})


def test_trial_ids_and_labels_ignore_line_and_column_order(barbell_file):
    lines = ["\t".join(line.split()[::-1]) for line in BARBELL_LINES]
    random.Random(0).shuffle(lines)
    (shuffled_file := Path("shuffled.tsv")).write_text("\n".join(lines))
    grid = {"name": "admsc", "k": range(1, 9)}
    expected = read_all_labels(run_study(grid, network=barbell_file))
    assert read_all_labels(run_study(grid, network=shuffled_file, out="shuffled")) == expected


def test_trial_id_ignores_new_parameter_at_its_default():
    class ExtendedParameters(StripeParameters):
        extra: float = 0.5

    functions = {"prepare": STRIPES.prepare, "cluster": STRIPES.cluster}
    old = sweep.Method("stripes", StripeParameters, **functions, version="1")
    new = sweep.Method("stripes", ExtendedParameters, **functions, version="1")
    expected = compute_trial_ids({"name": old, "stripes": 3})
    assert compute_trial_ids({"name": new, "stripes": 3}) == expected


def test_trial_id_changes_with_helper_or_constant_in_closure():
    def make_entry(helper, stripes):
        def cluster_graph(graph, _):
            return helper(graph.indptr[1:]) % stripes

        return {"name": sweep.Method("mine", sweep.Parameters, cluster=cluster_graph)}

    def halve_values(values):
        return values // 2

    def double_values(values):
        return values * 2

    assert get_run_counts(run_study(make_entry(halve_values, 3))) == (1, 0, 0)
    assert get_run_counts(run_study(make_entry(halve_values, 3))) == (0, 1, 0)
    assert get_run_counts(run_study(make_entry(double_values, 3))) == (1, 0, 0)
    assert get_run_counts(run_study(make_entry(halve_values, 4))) == (1, 0, 0)


@pytest.mark.parametrize(
    "helper_source",
    [
        "def get_count(): return N",
        "class C:\n  n = N\ndef get_count(): return C.n",
        "class C:\n  @staticmethod\n  def n(): return N\ndef get_count(): return C.n()",
        "D = {'a': lambda: N}\ndef get_count(): return D['a']()",
    ],
    ids=["function", "class_attribute", "static_method", "lambda_in_dict"],
)
def test_trial_id_changes_when_notebook_redefines_helper(helper_source):
    namespace = {"__name__": "__main__"}
    exec("def cluster_graph(graph, _): return graph.indptr[1:] % get_count()", namespace)
    method = sweep.Method("mine", sweep.Parameters, cluster=namespace["cluster_graph"])
    for module_count, computed_count in (2, 1), (2, 0), (3, 1):
        exec(helper_source.replace("N", str(module_count)), namespace)
        results = run_study({"name": method})
        assert results.best()["n_modules"] == module_count
        assert get_run_counts(results)[0] == computed_count
