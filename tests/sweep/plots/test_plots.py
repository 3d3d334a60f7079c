"""What all methods of `results.plot` have in common."""

import pydoc
import subprocess
import sys

import matplotlib
import numpy as np
import pytest

import sweep
from tests.sweep.plots.helpers import INVALID_MATHTEXT, create_axes, get_line_data, render_figure
from tests.sweep.studies import STRIPES, run_study

TITLE_AND_X_LABEL_PREFIXES = {
    "landscape": ("Modularity of admsc", "k,"),
    "against_k": ("Modularity and size CV against k", "k,"),
    "against_beta": ("The best trial at each β", "β"),
    "degrees": ("Degree distribution", "Interaction partners"),
    "eigenvalues": ("Smallest eigenvalues", "Rank"),
    "diffusion_map": ("Diffusion map", "Slowest mode"),
    "sizes": ("Sizes of 6 modules", "Module"),
    "adjacency": ("Interactions within and between modules", "Proteins"),
    "enrichment": ("Top 5 of 5 enriched modules", "−log₁₀ FDR"),
    "robustness": ("Robustness (replace, remove)", "Edges perturbed (%)"),
    "methods": ("The best trial of each method", "Modularity"),
    "search": ("Each proposal, and the best so far", "Proposal"),
    "pareto": ("Pareto front", "Size CV (less is better)"),
}
PLOT_NAMES = set(TITLE_AND_X_LABEL_PREFIXES)
SEARCH_RESULTS_PLOT_NAMES = {"search", "enrichment"}


@pytest.mark.parametrize("name", sorted(PLOT_NAMES))
def test_plot_labels_the_given_axes_and_keeps_rc_params(name, grid_results, search_results, ax):
    rc_params = dict(dict.items(matplotlib.rcParams))  # RcParams.items() would import pyplot
    results = search_results if name in SEARCH_RESULTS_PLOT_NAMES else grid_results
    assert getattr(results.plot, name)(ax=ax) is ax
    render_figure(ax)
    title, x_label = TITLE_AND_X_LABEL_PREFIXES[name]
    assert ax.get_title("left").startswith(title)
    assert "".join(panel.get_xlabel() for panel in ax.figure.axes).startswith(x_label)
    assert dict(dict.items(matplotlib.rcParams)) == rc_params


def test_plot_imports_matplotlib_lazily_and_pyplot_only_without_ax(grid_results):
    script = f"""
import sys, sweep
results = sweep.load({str(grid_results.path)!r})
assert "matplotlib" not in sys.modules
from matplotlib.figure import Figure
for name in {sorted(PLOT_NAMES - SEARCH_RESULTS_PLOT_NAMES)}:
    getattr(results.plot, name)(ax=Figure().subplots())
assert "matplotlib.pyplot" not in sys.modules
import matplotlib
matplotlib.use("agg")
assert results.plot.sizes() is sys.modules["matplotlib.pyplot"].gca()
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("name", "first_argument"), [("landscape", "score"), ("eigenvalues", "trial_id")]
)
def test_help_shows_the_signature_and_docstring(grid_results, name, first_argument):
    text = "".join(pydoc.plain(pydoc.render_doc(getattr(grid_results.plot, name))).split())
    assert f"{name}({first_argument}:str|None=None,*,ax:" in text
    assert f"Args:{first_argument}:" in text


class CustomParameters(sweep.Parameters):
    beta: float = 1.0
    k: int = 2
    mode: str = "default"


def test_plots_show_string_parameters_of_a_custom_method_without_mathtext():
    method = sweep.Method("custom", CustomParameters, cluster=lambda g, _, k: np.arange(300) % k)
    modes = [INVALID_MATHTEXT, INVALID_MATHTEXT + "!"]
    results = run_study({"name": method, "beta": [1, 2], "k": [2, 3], "mode": modes})
    for name in "landscape", "against_k", "against_beta", "sizes":
        ax = getattr(results.plot, name)(ax=create_axes())
        render_figure(ax)
        assert f"mode = {INVALID_MATHTEXT}" in " ".join([ax.get_title("left"), *get_line_data(ax)])


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("landscape", "several values of beta and k"),
        ("against_k", "several values of k"),
        ("against_beta", "several values of beta"),
        ("eigenvalues", "a trial of admsc"),
        ("diffusion_map", "a trial of admsc"),
        ("enrichment", "no reference"),
        ("robustness", "no such perturbed replicates"),
        ("methods", "two methods .* but has 1"),
        ("search", "no finished search"),
        ("pareto", "two finished trials .* has 1"),
    ],
)
def test_plot_raises_for_missing_data_before_drawing(name, message, barbell_file, ax):
    results = run_study({"name": "leiden"}, network=barbell_file)
    with pytest.raises(sweep.InputError, match=message):
        getattr(results.plot, name)(ax=ax)
    assert not ax.has_data()
    assert ax.figure.axes == [ax]


def test_plots_raise_if_every_trial_failed(barbell_file, ax, monkeypatch):
    monkeypatch.setenv("BROKEN_STRIPES", "2")
    with pytest.warns(sweep.SweepWarning, match="1 of 1 trials"):
        results = run_study({"name": STRIPES}, network=barbell_file)
    messages = {
        "robustness": "no such perturbed",
        "search": "no finished search",
        "pareto": "has 0",
    }
    for name in PLOT_NAMES - {"degrees"}:
        with pytest.raises(sweep.InputError, match=messages.get(name, "no finished trial of its")):
            getattr(results.plot, name)(ax=ax)


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("landscape", {"score": "modularty"}, "Did you mean 'modularity'"),
        ("against_k", {"linkge": "ward"}, "Did you mean 'linkage'"),
        ("against_k", {"linkage": "ward"}, "no finished trial has {'linkage': 'ward'}"),
        ("sizes", {"trial_id": "missing"}, "no finished trial 'missing'"),
        ("methods", {"trial_ids": ["missing"]}, "'missing' is not a finished"),
        ("robustness", {"perturbation": "add"}, "Choose from: remove, replace"),
        ("pareto", {"by": ["modularity"]}, r"by = \['modularity'\] must name two scores"),
    ],
)
def test_plot_rejects_invalid_argument(grid_results, ax, name, arguments, message):
    with pytest.raises(sweep.InputError, match=message):
        getattr(grid_results.plot, name)(**arguments, ax=ax)


@pytest.mark.parametrize(
    ("name", "query", "message"),
    [
        ("eigenvalues", "method == 'admsc' and fraction > 0", "on a perturbed or null graph"),
        ("diffusion_map", "method == 'leiden' and perturbation == 'none'", "of admsc .* is leiden"),
        ("adjacency", "perturbation == 'none' and null_graph.notna()", "on the network itself"),
        ("sizes", "status == 'failed'", "no finished trial"),
    ],
)
def test_plot_rejects_unsuitable_trial(grid_results, ax, name, query, message):
    trials = grid_results.current.query(query).sort_values("null_graph", na_position="first")
    with pytest.raises(sweep.InputError, match=message):
        getattr(grid_results.plot, name)(trials["trial_id"].iloc[0], ax=ax)
