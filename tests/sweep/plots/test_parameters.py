import pytest
from matplotlib.figure import Figure

from tests.sweep.plots.helpers import (
    DEFAULT_VARIANT,
    create_axes,
    get_line_data,
    select_default_variant,
)


@pytest.mark.parametrize(
    ("score", "best", "colormap"),
    [("modularity", "max", "viridis"), ("size_cv", "min", "viridis_r")],
)
def test_landscape_draws_one_variant_and_marks_its_best(grid_results, ax, score, best, colormap):
    grid_results.plot.landscape(score, ax=ax, **DEFAULT_VARIANT)
    trials, (mesh,) = select_default_variant(grid_results), ax.collections
    assert mesh.get_array().ravel().tolist() == trials[score].tolist()
    assert mesh.get_cmap().name == colormap
    ((k, beta),) = ax.lines[0].get_xydata()
    marked = trials[(trials["k"] == k) & (trials["beta"] == beta)]
    assert marked[score].item() == trials[score].agg(best)


def test_landscape_defaults_to_the_variant_of_the_best_trial(grid_results, ax):
    trials = grid_results.top(None).query("method == 'admsc'")
    linkage, refine = trials.iloc[0][["linkage", "refine"]]
    expected = trials[(trials["linkage"] == linkage) & (trials["refine"] == refine)]
    values = grid_results.plot.landscape(ax=ax).collections[0].get_array().ravel()
    assert values.tolist() == expected.sort_values(["beta", "k"])["modularity"].tolist()


def test_landscape_scatters_a_search_and_marks_its_best_feasible_trial(search_results, ax):
    search_results.plot.landscape(ax=ax)
    trials, best = search_results.current, search_results.best()
    points = ax.collections[0].get_offsets().tolist()
    assert sorted(points) == sorted(trials[["k", "beta"]].to_numpy(float).tolist())
    assert best["modularity"] < trials["modularity"].max()
    assert ax.lines[0].get_xydata().tolist() == [[best["k"], best["beta"]]]


@pytest.mark.parametrize("is_subplot", [True, False])
def test_against_k_draws_modularity_above_size_cv(grid_results, is_subplot):
    ax = Figure().subplots() if is_subplot else Figure().add_axes((0.1, 0.1, 0.8, 0.8))
    grid_results.plot.against_k(beta=[1.0, 1.4], ax=ax, **DEFAULT_VARIANT)
    top, bottom = ax.figure.axes
    assert bottom.get_position().y1 < top.get_position().y0
    trials = select_default_variant(grid_results).query("beta == 1.4")
    for panel, score in (top, "modularity"), (bottom, "size_cv"):
        lines = get_line_data(panel)
        assert list(lines) == ["admsc, β = 1, complete", "admsc, β = 1.4, complete"]
        expected = trials[["k", score]].to_numpy(float)
        assert lines["admsc, β = 1.4, complete"].tolist() == expected.tolist()


def test_against_k_reduces_many_settings_to_the_best_of_each_variant(grid_results, ax):
    lines = get_line_data(grid_results.plot.against_k("modularity", beta=[1.4, 1.8], ax=ax))
    maxima = {("kmeans" if "kmeans" in n else "complete", "refined" in n): lines[n] for n in lines}
    trials = grid_results.top(None).query("beta > 1")
    expected = trials.groupby(["linkage", "refine"])["modularity"].max().to_dict()
    assert len(lines) == 4
    assert {variant: points[:, 1].max() for variant, points in maxima.items()} == expected


def test_against_k_adds_beta_1_for_the_best_variant(grid_results, ax):
    best, control, *others = get_line_data(grid_results.plot.against_k("cohesion", ax=ax))
    beta = grid_results.top(None, "cohesion").query("method == 'admsc'")["beta"].iloc[0]
    assert control == best.replace(f"β = {beta:g},", "β = 1,") != best
    assert len(others) == 3


@pytest.mark.parametrize(("score", "best"), [("modularity", "max"), ("size_cv", "min")])
def test_against_beta_draws_and_annotates_the_best_k(grid_results, ax, score, best):
    grid_results.plot.against_beta(score, ax=ax, **DEFAULT_VARIANT)
    trials = select_default_variant(grid_results)
    expected = trials.loc[trials.groupby("beta")[score].agg(f"idx{best}")].set_index("beta")
    assert dict(get_line_data(ax)["admsc, complete"]) == expected[score].to_dict()
    annotations = {text.xy[0]: text.get_text() for text in ax.texts}
    assert annotations == {beta: f"k={k}" for beta, k in expected["k"].items()}


@pytest.mark.parametrize("name", ["against_k", "against_beta"])
def test_points_are_connected_for_a_grid_but_not_for_a_search(grid_results, search_results, name):
    for results, expected in (grid_results, "-"), (search_results, "None"):
        ax = getattr(results.plot, name)(ax=create_axes())
        assert {line.get_linestyle() for line in ax.lines} == {expected}
