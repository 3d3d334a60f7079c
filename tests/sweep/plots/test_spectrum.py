from pathlib import Path

import numpy as np
import pytest
import scipy.linalg

import sweep
from sweep.plots import spectrum
from tests.sweep.plots.helpers import (
    create_axes,
    get_line_data,
    render_figure,
    select_default_variant,
)
from tests.sweep.studies import run_study


def run_on_paths(*edge_counts):
    """Run ADMSC on disjoint path graphs and one isolated protein."""
    edges = [f"c{c}p{i}\tc{c}p{i + 1}" for c, count in enumerate(edge_counts) for i in range(count)]
    (network := Path("paths.tsv")).write_text("\n".join([*edges, "z\tz"]))
    return run_study({"name": "admsc", "beta": 1, "k": 1}, network=network)


def test_eigenvalues_and_diffusion_map_match_a_dense_solver(grid_results):
    trial_id = (
        select_default_variant(grid_results).query("beta == 1.4 and k == 6")["trial_id"].item()
    )
    adjacency = grid_results.graph.toarray()
    degrees = adjacency.sum(axis=1)
    values, vectors = scipy.linalg.eigh(np.diag(degrees) - adjacency, np.diag(degrees**1.4))

    lines = get_line_data(grid_results.plot.eigenvalues(trial_id, ax=create_axes()))
    assert lines["Used at k = 6"][:, 1] == pytest.approx(values[:6], abs=1e-8)
    assert lines["The next ones"][:, 1] == pytest.approx(values[6:14], abs=1e-8)

    lines = get_line_data(grid_results.plot.diffusion_map(trial_id, ax=create_axes()))
    expected = vectors[grid_results.labels(trial_id) == 2, 1:3] / vectors[0, 0]
    assert abs(lines["Module 2"]) == pytest.approx(abs(expected), abs=1e-5)


def test_degrees_counts_every_protein_and_edge(grid_results, ax):
    degrees, counts = grid_results.plot.degrees(ax=ax).lines[0].get_xydata().T
    assert (counts.sum(), degrees @ counts) == (300, grid_results.graph.nnz)


def test_plots_handle_a_disconnected_network():
    plot = run_on_paths(5, 8, 1).plot
    degrees, eigenvalues, diffusion_map, sizes, adjacency = axes = [
        method(ax=create_axes())
        for method in (
            plot.degrees,
            plot.eigenvalues,
            plot.diffusion_map,
            plot.sizes,
            plot.adjacency,
        )
    ]
    for ax in axes:
        render_figure(ax)
    assert degrees.lines[0].get_xydata().tolist() == [[1, 6], [2, 11]]
    # The normalised Laplacian of a path of m edges has the eigenvalues 1 - cos(πj / m).
    expected = np.sort([1 - np.cos(np.pi * j / m) for m in (5, 8) for j in range(m + 1)])
    values = np.concatenate([line.get_ydata() for line in eigenvalues.lines])
    assert values == pytest.approx(expected[:10], abs=1e-8)
    assert sum(map(len, get_line_data(diffusion_map).values())) == 9
    assert [barbell_file.get_height() for barbell_file in sizes.patches] == [9, 6, 2]
    row_sums = adjacency.images[0].get_array().sum(axis=1)
    assert np.flatnonzero(row_sums == 0).tolist() == [17]  # the unassigned protein is last


@pytest.mark.parametrize("name", ["eigenvalues", "diffusion_map"])
def test_spectral_plot_raises_without_a_component_of_4_proteins(name, ax):
    with pytest.raises(sweep.InputError, match="component of at least 4 proteins"):
        getattr(run_on_paths(2, 2).plot, name)(ax=ax)


def test_diffusion_map_uses_asinh_scales_only_for_outliers(grid_results, monkeypatch):
    ax = grid_results.plot.diffusion_map(ax=create_axes())
    assert (ax.get_yscale(), ax.get_xlabel()) == ("linear", "Slowest mode")
    monkeypatch.setattr(spectrum, "MAX_LINEAR_OUTLIER_RATIO", 1)
    ax = grid_results.plot.diffusion_map(ax=create_axes())
    assert (ax.get_yscale(), ax.get_xlabel()) == ("asinh", "Slowest mode (asinh scale)")
