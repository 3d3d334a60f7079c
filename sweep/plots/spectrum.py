"""Plots of the network's degrees, and of the eigenpairs that ADMSC computes from it."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from algorithms.arrays import Floats
from algorithms.clustering.admsc import decompose_graph
from algorithms.graph import extract_subgraph, find_components
from sweep.errors import InputError
from sweep.methods.invocation import reject_unconverged
from sweep.plots.style import (
    MAX_VECTOR_POINTS,
    MUTED_COLOR,
    SERIES_COLORS,
    add_legend,
    get_or_create_axes,
    get_series_style,
    label_axes,
    make_integer_locator,
)
from sweep.plots.trials import describe_trial, select_trial
from sweep.results.snapshot import Snapshot

MIN_EXTRA_EIGENVALUES = 8
MAX_LINEAR_OUTLIER_RATIO = 10
"""The ratio of the largest coordinate to the 90th percentile from which the scales are asinh."""
_NO_LARGE_COMPONENT_MESSAGE = (
    "this plot needs a component of at least 4 proteins, and the network has none."
)


def plot_degrees(snapshot: Snapshot, *, ax: Axes | None = None) -> Axes:
    """Plot the network's degree distribution on log scales.

    Args:
        ax: The axes to draw on. By default those of a new pyplot figure.

    Returns:
        The axes.
    """
    degrees = np.diff(snapshot.graph.indptr)
    values, counts = np.unique(degrees[degrees > 0], return_counts=True)
    ax = get_or_create_axes(ax)
    ax.loglog(values, counts, ls="", ms=4, **get_series_style(0))
    return label_axes(ax, "Degree distribution", "Interaction partners", "Proteins")


@reject_unconverged()
def plot_eigenvalues(
    snapshot: Snapshot, trial_id: str | None = None, *, ax: Axes | None = None
) -> Axes:
    """Plot the k smallest eigenvalues of an ADMSC trial, and the next ones to show any eigengap.

    A store keeps no eigenpairs, so each call computes an eigendecomposition.

    Args:
        trial_id: An ADMSC trial on the unperturbed network. By default the best.
        ax: The axes to draw on. By default those of a new pyplot figure.

    Returns:
        The axes.

    Raises:
        InputError: There is no such trial, no component has 4 proteins, or the eigensolver does
            not converge.
    """
    trial = select_trial(snapshot, trial_id, "admsc")
    beta, k = float(trial["beta"]), int(trial["k"])
    count = max(k, len(find_components(snapshot.graph).large)) + max(MIN_EXTRA_EIGENVALUES, k // 4)
    if not (spectra := decompose_graph(snapshot.graph, beta=beta, k=count).eigenpairs):
        raise InputError(_NO_LARGE_COMPONENT_MESSAGE)
    values = np.sort(np.concatenate([spectrum.values for spectrum in spectra]))[:count]
    ranks = np.arange(1, len(values) + 1)

    ax = get_or_create_axes(ax)
    ax.plot(ranks[:k], values[:k], ls="", ms=4, label=f"Used at k = {k}", **get_series_style(0))
    ax.plot(ranks[k:], values[k:], "o", ms=4, mfc="none", mec="grey", label="The next ones")
    ax.xaxis.set_major_locator(make_integer_locator())
    add_legend(ax)
    title = f"Smallest eigenvalues of the diffusion matrix, β = {beta:g}"
    return label_axes(ax, title, "Rank", "Eigenvalue")


@reject_unconverged()
def plot_diffusion_map(
    snapshot: Snapshot, trial_id: str | None = None, *, ax: Axes | None = None
) -> Axes:
    """Plot the largest component at D^(-β/2) v for eigenvectors 2 and 3, coloured by module.

    A store keeps no eigenpairs, so each call computes an eigendecomposition.

    Args:
        trial_id: An ADMSC trial on the unperturbed network. By default the best.
        ax: The axes to draw on. By default those of a new pyplot figure.

    Returns:
        The axes.

    Raises:
        InputError: There is no such trial, no component has 4 proteins, or the eigensolver does
            not converge.
    """
    trial = select_trial(snapshot, trial_id, "admsc")
    if not (components := find_components(snapshot.graph).large):
        raise InputError(_NO_LARGE_COMPONENT_MESSAGE)
    nodes = max(components, key=len)
    (spectrum,) = decompose_graph(
        extract_subgraph(snapshot.graph, nodes), beta=float(trial["beta"]), k=3
    ).eigenpairs
    points = spectrum.vectors[:, 1:3] / spectrum.vectors[:, :1]  # the first vector is D^(β/2) 1
    labels = snapshot.read_labels(trial["trial_id"])[nodes]
    colored_modules = np.unique(labels[labels >= 0])[: len(SERIES_COLORS)]

    ax, is_dense = get_or_create_axes(ax), len(nodes) > MAX_VECTOR_POINTS
    options: dict[str, Any] = {"ls": "", "ms": 3 if is_dense else 4, "mew": 0}
    options["rasterized"] = is_dense
    for index, module in enumerate(colored_modules):
        style = get_series_style(index)
        ax.plot(*points[labels == module].T, label=f"Module {module}", **options, **style)
    if len(others := points[~np.isin(labels, colored_modules)]):
        ax.plot(*others.T, "o", color=MUTED_COLOR, zorder=1, label="Smaller modules", **options)
    add_legend(ax, outside=True)
    _rescale_for_outliers(ax, points)
    suffix = " (asinh scale)" if ax.get_xscale() == "asinh" else ""
    title = f"Diffusion map\n{describe_trial(snapshot, trial)}"
    return label_axes(ax, title, f"Slowest mode{suffix}", f"Second slowest mode{suffix}")


def _rescale_for_outliers(ax: Axes, points: Floats) -> None:
    """Set asinh scales if outliers would make the other points overlap on linear scales."""
    upper_deciles, maxima = np.quantile(abs(points), [0.9, 1], axis=0)
    if (maxima < MAX_LINEAR_OUTLIER_RATIO * upper_deciles).all():
        return
    linear_widths = 10 ** np.floor(np.log10(np.maximum(upper_deciles, 1e-4 * maxima)))
    ax.set_xscale("asinh", linear_width=linear_widths[0])
    ax.set_yscale("asinh", linear_width=linear_widths[1])
    for axis, width, values in zip((ax.xaxis, ax.yaxis), linear_widths, points.T, strict=True):
        powers = 10 * width * 10.0 ** np.arange(5)
        ticks = np.concatenate([-powers[::-1], [0], powers])
        ticks = ticks[(values.min() <= ticks) & (ticks <= values.max())]
        axis.set_ticks(ticks, [f"{tick:g}".replace("-", "−") for tick in ticks])
    ax.minorticks_off()
