import numpy as np
import pytest

import sweep
from sweep.plots import partition
from tests.sweep.plots.helpers import INVALID_MATHTEXT, create_axes, get_line_data, render_figure
from tests.sweep.studies import run_study


def test_sizes_draws_a_bar_for_each_module(grid_results, ax):
    heights = [barbell_file.get_height() for barbell_file in grid_results.plot.sizes(ax=ax).patches]
    assert heights == grid_results.modules().value_counts().tolist()
    assert ax.get_yscale() == "linear"


def test_sizes_draws_many_skewed_modules_as_steps_on_a_log_scale(ax):
    method = sweep.Method("skewed", sweep.Parameters, cluster=lambda g, _: np.arange(300).clip(99))
    (steps,) = run_study({"name": method}).plot.sizes(ax=ax).patches
    assert steps.get_data().values.tolist() == [100] + [1] * 200
    assert ax.get_yscale() == "log"


def test_adjacency_sorts_by_module_and_outlines_each(grid_results, ax):
    order = grid_results.labels().argsort(kind="stable")
    expected = grid_results.graph.toarray()[order][:, order]
    assert np.array_equal(grid_results.plot.adjacency(ax=ax).images[0].get_array(), expected)
    ends = [outline.vertices.max() for outline in ax.collections[0].get_paths()]
    assert ends == np.bincount(grid_results.labels()).cumsum().tolist()


def test_adjacency_bins_a_large_network(grid_results, ax, monkeypatch):
    monkeypatch.setattr(partition, "MAX_BIN_COUNT", 30)
    order = grid_results.labels().argsort(kind="stable")
    blocks = grid_results.graph.toarray()[order][:, order].reshape(30, 10, 30, 10)
    expected = blocks.sum(axis=(1, 3)) / (100 - 10 * np.eye(30))
    assert np.allclose(grid_results.plot.adjacency(ax=ax).images[0].get_array(), expected)


def test_enrichment_labels_each_module_with_its_best_group_without_mathtext(search_results, ax):
    render_figure(search_results.plot.enrichment(reference="known", ax=ax))
    tests = search_results.enrichment().query("reference == 'known'")
    expected = tests.loc[tests.groupby("module")["fdr"].idxmin()].sort_values("fdr")
    assert get_line_data(ax)["known"][:, 0] == pytest.approx(-np.log10(expected["fdr"]))
    assert expected["group"].str.startswith(INVALID_MATHTEXT).all()
    names = expected["group"] + " (" + expected["module"].astype(str) + ")"
    assert [text.get_text() for text in ax.get_yticklabels()] == names.tolist()


def test_enrichment_filters_by_reference_and_truncates_a_long_title(search_results, ax):
    search_results.plot.enrichment(reference="partial", ax=ax)
    module = search_results.modules()["c4p2"]
    assert [text.get_text() for text in ax.get_yticklabels()] == [f"{'x' * 43}… ({module})"]
    with pytest.raises(sweep.InputError, match="Choose from: known, partial"):
        search_results.plot.enrichment(reference="missing", ax=create_axes())
