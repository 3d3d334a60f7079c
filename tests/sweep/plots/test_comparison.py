from itertools import accumulate

import pytest

from sweep.plots import comparison
from tests.sweep.plots.helpers import get_line_data


def test_robustness_draws_each_curve_and_its_null(grid_results, ax):
    grid_results.plot.robustness("modularity", perturbation="remove", ax=ax)
    curves = grid_results.robustness("modularity")
    curves = curves.query("method == 'leiden' and perturbation == 'remove'")
    index = [line.get_label() for line in ax.lines].index("leiden")
    for is_null, line in zip([False, True], ax.lines[index : index + 2], strict=True):
        assert line.get_xdata().tolist() == [0, 10, 30]
        assert line.get_ydata().tolist() == curves.loc[curves["null"] == is_null, "mean"].tolist()
        assert line.get_linestyle() == ("--" if is_null else "-")
    assert len(ax.collections) == 6  # 3 methods, each with a band on the network and on the null


def test_robustness_draws_bands_only_for_the_first_of_many_curves(grid_results, ax):
    grid_results.plot.robustness(ax=ax)
    assert len(ax.get_legend().get_texts()) == 3 * 2 + 1
    assert len(ax.collections) == 2


def test_robustness_keeps_the_first_perturbation_above_the_curve_limit(
    grid_results, ax, monkeypatch
):
    monkeypatch.setattr(comparison, "MAX_CURVE_COUNT", 2)
    grid_results.plot.robustness(ax=ax)
    assert ax.get_title("left").startswith("Robustness (replace)")
    methods = {name.split(",")[0] for name in ax.get_legend_handles_labels()[1][:-1]}
    assert methods == {"admsc", "leiden"}


def test_methods_draws_the_best_trial_of_each_method(grid_results, ax):
    expected = grid_results.top(None).groupby(["method", "refine"])["modularity"].max()
    widths = [barbell_file.get_width() for barbell_file in grid_results.plot.methods(ax=ax).patches]
    assert widths == sorted(expected, reverse=True)


def test_methods_draws_the_given_trials_in_order(grid_results, ax):
    trials = grid_results.top(None, "size_cv").iloc[[-1, 0]]
    grid_results.plot.methods("size_cv", trial_ids=trials["trial_id"], ax=ax)
    assert [barbell_file.get_width() for barbell_file in ax.patches] == trials["size_cv"].tolist()


def test_search_draws_each_proposal_and_the_best_feasible_so_far(search_results, ax):
    points, running_best = search_results.plot.search(ax=ax).lines
    trials = search_results.search[["trial_id"]].merge(search_results.current)
    assert points.get_ydata().tolist() == trials["modularity"].tolist()
    feasible = trials.loc[trials["n_modules"] >= 7, "modularity"]
    expected = list(accumulate(feasible, max))
    assert running_best.get_ydata()[feasible.index] == pytest.approx(expected)
    assert running_best.get_label() == "admsc, random"


def test_search_uses_a_new_color_for_each_call_on_the_same_axes(search_results, ax):
    search_results.plot.search(ax=ax)
    search_results.plot.search(ax=ax)
    first_points, first_best, second_points, second_best = (line.get_color() for line in ax.lines)
    assert first_points == first_best != second_points == second_best


def test_pareto_marks_the_non_dominated_trials(grid_results, ax):
    lines = get_line_data(grid_results.plot.pareto(ax=ax))
    points = lines["All trials"].tolist()
    assert sorted(points) == sorted(
        grid_results.top(None)[["size_cv", "modularity"]].values.tolist()
    )
    dominated = {
        (x, y) for x, y in points for a, b in points if a <= x and b >= y and (a, b) != (x, y)
    }
    front = {tuple(point) for name in lines if "Front" in name for point in lines[name]}
    assert front == set(map(tuple, points)) - dominated
