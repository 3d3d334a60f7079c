"""Plots of the modules of one trial."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import PowerNorm

from algorithms.arrays import UNASSIGNED, Floats, Graph, Ints
from algorithms.metrics.structure import compute_module_sizes
from sweep.errors import InputError, describe_unknown
from sweep.plots.style import (
    MUTED_COLOR,
    SERIES_COLORS,
    add_legend,
    get_or_create_axes,
    get_series_style,
    label_axes,
    label_rows,
    make_integer_locator,
    wrap_text,
)
from sweep.plots.trials import describe_trial, select_trial
from sweep.results.annotation import build_enrichment_table
from sweep.results.snapshot import Snapshot

MAX_BAR_COUNT = 100
"""More module sizes are drawn as one filled step line."""
MAX_LINEAR_SIZE_RATIO = 30
"""The ratio of the largest to the median module size above which the scale is logarithmic."""
MAX_BIN_COUNT = 300
MAX_ENRICHED_MODULES = 15
MAX_FDR = 0.05
MAX_GROUP_NAME_LENGTH = 44


def plot_module_sizes(
    snapshot: Snapshot, trial_id: str | None = None, *, ax: Axes | None = None
) -> Axes:
    """Plot the size of each module of a trial, largest first.

    Args:
        trial_id: A trial on the unperturbed network. By default the best.
        ax: The axes to draw on. By default those of a new pyplot figure.

    Returns:
        The axes.

    Raises:
        InputError: There is no such trial, or it has no module.
    """
    trial = select_trial(snapshot, trial_id)
    if not len(sizes := compute_module_sizes(snapshot.read_labels(trial["trial_id"]))):
        raise InputError(f"trial {trial['trial_id']} has no module. Choose another trial_id.")
    ax = get_or_create_axes(ax)
    if len(sizes) <= MAX_BAR_COUNT:
        ax.bar(range(len(sizes)), sizes, color=SERIES_COLORS[0])
    else:
        ax.stairs(sizes, np.arange(len(sizes) + 1) - 0.5, fill=True, color=SERIES_COLORS[0])
    ax.xaxis.set_major_locator(make_integer_locator())
    ax.yaxis.set_major_locator(make_integer_locator())
    if is_skewed := sizes.max() > MAX_LINEAR_SIZE_RATIO * np.median(sizes):
        ax.set(yscale="log", ylim=(0.7, None))
    title = f"Sizes of {len(sizes):,} modules, CV {trial['size_cv']:.2f}"
    title += f"\n{describe_trial(snapshot, trial)}"
    return label_axes(ax, title, "Module", "Proteins (log scale)" if is_skewed else "Proteins")


def plot_adjacency(
    snapshot: Snapshot, trial_id: str | None = None, *, ax: Axes | None = None
) -> Axes:
    """Plot the unweighted adjacency matrix sorted by module, and outline the modules.

    Above 300 proteins, a pixel is the edge density between two bins of consecutive proteins.

    Args:
        trial_id: A trial on the unperturbed network. By default the best.
        ax: The axes to draw on. By default those of a new pyplot figure.

    Returns:
        The axes.

    Raises:
        InputError: There is no such trial.
    """
    trial = select_trial(snapshot, trial_id)
    labels = snapshot.read_labels(trial["trial_id"])
    node_order = np.lexsort((labels, labels == UNASSIGNED))
    density = _compute_binned_density(snapshot.graph, node_order.argsort())
    color_limit = np.quantile(density[density > 0], 0.98) if density.any() else 1

    ax = get_or_create_axes(ax, 5.6)
    norm, extent = PowerNorm(0.6, 0, color_limit), (0, len(labels), len(labels), 0)
    image = ax.imshow(density, "Greys", norm, extent=extent, origin="upper", interpolation="none")
    extend = "max" if color_limit < density.max() else "neither"
    ax.figure.colorbar(
        image, ax=ax, shrink=0.7, extend=extend, label="Share of pairs that interact"
    )
    bounds = np.append(0, compute_module_sizes(labels).cumsum())
    corners = np.column_stack([bounds[:-1], bounds[1:]])[:, [[0, 0], [0, 1], [1, 1], [1, 0]]]
    ax.add_collection(PolyCollection(list(corners), fc="none", ec=SERIES_COLORS[1], lw=0.7))
    title = f"Interactions within and between modules\n{describe_trial(snapshot, trial)}"
    return label_axes(ax, title, *["Proteins, in order of module"] * 2)


def _compute_binned_density(graph: Graph, node_ranks: Ints) -> Floats:
    """Return the edge density between each two bins of nodes with consecutive ranks."""
    bin_count = min(len(node_ranks), MAX_BIN_COUNT)
    node_bins, edges = node_ranks * bin_count // len(node_ranks), graph.tocoo()
    cells = node_bins[edges.row] * bin_count + node_bins[edges.col]
    edge_counts = np.bincount(cells, minlength=bin_count**2).reshape(bin_count, bin_count)
    bin_sizes = np.bincount(node_bins)
    pair_counts = np.outer(bin_sizes, bin_sizes) - np.diag(bin_sizes)
    density: Floats = edge_counts / np.maximum(pair_counts, 1)
    return density


def plot_enrichment(
    snapshot: Snapshot,
    trial_id: str | None = None,
    *,
    reference: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot -log10 FDR of a trial's 15 most enriched modules, each labelled with its best group.

    Args:
        trial_id: A trial on the unperturbed network. By default the best.
        reference: The only reference to take groups from. By default all.
        ax: The axes to draw on. By default those of a new pyplot figure.

    Returns:
        The axes.

    Raises:
        InputError: There is no such trial or reference, or no module has an FDR of 0.05 or less.
    """
    trial, references = select_trial(snapshot, trial_id), list(snapshot.manifest["references"])
    table = build_enrichment_table(snapshot, trial["trial_id"], MAX_FDR)
    if reference is not None:
        if reference not in references:
            raise InputError(describe_unknown("reference", reference, references))
        table = table[table["reference"] == reference]
    if table.empty:
        raise InputError(
            f"no module of trial {trial['trial_id']} is enriched at an FDR of {MAX_FDR}."
        )
    table = table.sort_values("fdr", kind="stable").drop_duplicates("module")
    top = table[:MAX_ENRICHED_MODULES].reset_index(drop=True)

    ax = get_or_create_axes(ax, 1.6 + 0.26 * len(top))
    significance = -np.log10(top["fdr"].clip(lower=np.finfo(float).tiny))
    for index, name in enumerate(references):
        if len(rows := top.index[top["reference"] == name]):
            ax.hlines(rows, 0, significance[rows], MUTED_COLOR, lw=1)
            ax.plot(significance[rows], rows, ls="", label=name, **get_series_style(index))
    groups = top["title"].where(top["title"].fillna("") != "", top["group"]).map(_truncate_name)
    label_rows(ax, [f"{g} ({module})" for g, module in zip(groups, top["module"], strict=True)])
    ax.set_xlim(left=0)
    add_legend(ax, inner_location="lower right")
    title = f"Top {len(top)} of {len(table):,} enriched modules"
    title += f"\n{wrap_text(describe_trial(snapshot, trial), 42)}"
    return label_axes(ax, title, "−log₁₀ FDR", "Best group (module)")


def _truncate_name(name: str) -> str:
    return name if len(name) <= MAX_GROUP_NAME_LENGTH else f"{name[: MAX_GROUP_NAME_LENGTH - 1]}…"
