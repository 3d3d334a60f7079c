"""Plots of a score against beta and k.

A setting is a method with a value for each parameter that is not on an axis. A variant is a method
with a value for each categorical parameter.
"""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize

from sweep.plots.style import (
    MAX_VECTOR_POINTS,
    add_legend,
    add_lower_panel,
    get_display_name,
    get_or_create_axes,
    get_series_style,
    label_axes,
    make_integer_locator,
)
from sweep.plots.trials import (
    find_categorical_parameters,
    find_varying_parameters,
    format_setting,
    group_trials,
    rank_candidates,
    resolve_score,
    select_matching_trials,
    select_swept_trials,
)
from sweep.results.selection import get_objective
from sweep.results.snapshot import Snapshot

K_AXIS_LABEL = "k, the number of modules asked for"
MAX_LINE_COUNT = 6
MAX_LABELED_VALUES = 11
"""Up to this many values of beta or k each get a tick or an annotation."""
MIN_GRID_DENSITY = 0.6
"""The fraction of (beta, k) combinations that must have a trial to be drawn as a grid."""


def plot_landscape(
    snapshot: Snapshot, /, score: str | None = None, *, ax: Axes | None = None, **where: Any
) -> Axes:
    """Plot a heat map of a score over beta and k, with a star at the best trial.

    The method and categorical parameters are the best trial's. Each point shows the best score
    over the other parameters.

    Args:
        score: The score. By default the study's first objective.
        ax: The axes to draw on. By default those of a new pyplot figure.
        **where: Filters on method and parameters, such as `linkage="kmeans"` or `beta=[1, 1.4]`.

    Returns:
        The axes.

    Raises:
        InputError: A name is unknown, or no method has matching trials at several beta and k.
    """
    score = resolve_score(snapshot, score)
    table, parameters = _select_sweep(snapshot, score, where, "beta", "k")
    best, categorical = table.iloc[0], find_categorical_parameters(table, parameters)
    table = select_matching_trials(table, best, categorical)
    title = f"{get_display_name(score)} of {format_setting(best, categorical)}"
    if optimized := find_varying_parameters(table, [p for p in parameters if p not in categorical]):
        title += f", at the best {' and '.join(map(get_display_name, optimized))}"

    ax, sign = get_or_create_axes(ax), get_objective(snapshot, score).signs[score]
    _draw_heat_map(ax, table.drop_duplicates(["beta", "k"]), score, sign)
    if best["feasible"]:
        ax.plot(best["k"], best["beta"], "*", ms=14, mfc="white", mec="black", clip_on=False)
        title += f"\n★ Best: {best[score]:.4g} at β = {best['beta']:g}, k = {best['k']}"
    ax.xaxis.set_major_locator(make_integer_locator())
    for axis, name in (ax.xaxis, "k"), (ax.yaxis, "beta"):
        values = np.unique(table[name].to_numpy(float))
        is_well_spaced = (np.diff(values) > np.ptp(values) / 20).all()
        if len(values) <= MAX_LABELED_VALUES and is_well_spaced:
            axis.set_ticks(values)
    return label_axes(ax, title, K_AXIS_LABEL, "β")


def plot_against_k(
    snapshot: Snapshot, /, score: str | None = None, *, ax: Axes | None = None, **where: Any
) -> Axes:
    """Plot a score against k: a line for each setting or, if they exceed six, for each variant.

    Args:
        score: The score. By default modularity, with size_cv in a second panel below.
        ax: The axes to draw on. By default those of a new pyplot figure.
        **where: Filters on method and parameters, such as `linkage="kmeans"` or `beta=[1, 1.4]`.

    Returns:
        The axes, or the upper of the two panels.

    Raises:
        InputError: A name is unknown, or no method has matching trials at several k.
    """
    scores = [score] if score else ["modularity", "size_cv"]
    table, parameters = _select_sweep(snapshot, score, where, "k")
    lines = _select_lines_over_k(table, parameters)

    ax = get_or_create_axes(ax, 4.2 if score else 5.2)
    panels = [ax] if score else [ax, add_lower_panel(ax)]
    for panel, column in zip(panels, scores, strict=True):
        for index, (name, line) in enumerate(lines.items()):
            is_one_setting = not find_varying_parameters(line, parameters)
            _draw_series(panel, line[["k", column]], index, name, is_connected=is_one_setting)
        label_axes(panel, "", K_AXIS_LABEL if panel is panels[-1] else "", get_display_name(column))
    ax.xaxis.set_major_locator(make_integer_locator())
    add_legend(ax)
    title = f"{get_display_name(score) if score else 'Modularity and size CV'} against k"
    return label_axes(ax, title, ax.get_xlabel(), ax.get_ylabel())


def plot_against_beta(
    snapshot: Snapshot, /, score: str | None = None, *, ax: Axes | None = None, **where: Any
) -> Axes:
    """Plot the best score at each beta for up to six variants, and annotate the best with its k.

    Args:
        score: The score. By default the study's first objective.
        ax: The axes to draw on. By default those of a new pyplot figure.
        **where: Filters on method and parameters, such as `linkage="kmeans"` or `k=[20, 30]`.

    Returns:
        The axes.

    Raises:
        InputError: A name is unknown, or no method has matching trials at several beta.
    """
    score = resolve_score(snapshot, score)
    table, parameters = _select_sweep(snapshot, score, where, "beta")
    categorical = find_categorical_parameters(table, parameters)
    variants = _select_best_variants(table, categorical)
    lines = [variant.drop_duplicates("beta") for variant in variants]

    ax = get_or_create_axes(ax)
    for index, (variant, line) in enumerate(zip(variants, lines, strict=True)):
        name = format_setting(line.iloc[0], categorical)
        _draw_series(ax, line[["beta", score]], index, name, is_connected=_is_grid(variant))
    if "k" in table and table["k"].nunique() > 1:
        _annotate_k(ax, lines[0] if len(lines[0]) <= MAX_LABELED_VALUES else lines[0][:1], score)
    add_legend(ax)
    return label_axes(ax, "The best trial at each β", "β", get_display_name(score))


def _select_sweep(
    snapshot: Snapshot, score: str | None, where: dict[str, Any], *axis_parameters: str
) -> tuple[pd.DataFrame, list[str]]:
    """Return the ranked trials that sweep axis_parameters, and the other parameters to display."""
    table = select_swept_trials(rank_candidates(snapshot, score, where), *axis_parameters)
    parameters = [name for name in snapshot.parameters if name not in axis_parameters]
    shown = {"refine", *where, *find_varying_parameters(table, parameters)}
    return table, [name for name in parameters if name in shown]


def _is_grid(table: pd.DataFrame) -> bool:
    """Return whether most (beta, k) combinations have a trial, which a sampler rarely achieves."""
    pairs = table.filter(["beta", "k"]).drop_duplicates()
    return bool(len(pairs) >= MIN_GRID_DENSITY * pairs.nunique().to_numpy().prod())


def _select_lines_over_k(table: pd.DataFrame, parameters: list[str]) -> dict[str, pd.DataFrame]:
    """Return the trials of each line by legend text: every setting, or each variant's best."""
    if len(table.drop_duplicates(["method", *parameters])) <= MAX_LINE_COUNT:
        # Sorting by parameters, not by score, gives a setting the same colour in every figure.
        settings = group_trials(table.sort_values(["method", *parameters]), parameters)
        return {format_setting(setting.iloc[0], parameters): setting for setting in settings}
    categorical, lines = find_categorical_parameters(table, parameters), {}
    for variant in _select_best_variants(table, categorical):
        best = variant.iloc[0]
        line = select_matching_trials(variant, best, parameters)
        if 2 * len(line) < variant["k"].nunique():  # a sampler skipped most k of this setting
            name = f"{format_setting(best, categorical)}, best at each k"
            lines[name] = variant.drop_duplicates("k")
            continue
        lines[format_setting(best, parameters)] = line
        if len(lines) == 1 and "beta" in parameters:
            control = best.copy()
            control["beta"] = 1.0  # the control of the ADMSC paper
            if len(control_line := select_matching_trials(variant, control, parameters)) > 1:
                lines[format_setting(control, parameters)] = control_line
    return lines


def _select_best_variants(table: pd.DataFrame, categorical: list[str]) -> list[pd.DataFrame]:
    """Return up to MAX_LINE_COUNT variants, best first, chosen round-robin over the methods."""
    variants = group_trials(table, categorical)
    methods = pd.Series([variant["method"].iloc[0] for variant in variants])
    rank_in_method = methods.groupby(methods).cumcount()
    return [variants[i] for i in sorted(rank_in_method.argsort(kind="stable")[:MAX_LINE_COUNT])]


def _draw_heat_map(ax: Axes, points: pd.DataFrame, score: str, sign: int) -> None:
    """Draw better scores brighter. The worst decile is clipped, for contrast near the optimum."""
    points = points[["beta", "k", score]].astype(float)
    values = points[score]
    low, high = values.quantile([0.1, 1] if sign > 0 else [0, 0.9])
    scale = ScalarMappable(Normalize(low, high), "viridis" if sign > 0 else "viridis_r")
    options: dict[str, Any] = {"norm": scale.norm, "cmap": scale.cmap}
    if points[["beta", "k"]].nunique().min() > 1 and _is_grid(points):
        grid = points.pivot_table(score, "beta", "k")
        ax.pcolormesh(grid.columns, grid.index, grid, rasterized=True, **options)
    else:
        area = np.clip(20_000 / len(points), 4, 50)
        options["rasterized"] = len(points) > MAX_VECTOR_POINTS
        ax.scatter(points["k"][::-1], points["beta"][::-1], area, values[::-1], lw=0, **options)
    colorbar = ax.figure.colorbar(scale, ax=ax, extend="min" if sign > 0 else "max")
    colorbar.set_label(get_display_name(score), parse_math=False)


def _draw_series(
    ax: Axes, points: pd.DataFrame, index: int, name: str, *, is_connected: bool
) -> None:
    """Draw column 1 against column 0. A line through sampled points would suggest a trend."""
    x, y = points.sort_values(points.columns[0]).to_numpy(float).T
    options = get_series_style(index)
    if is_connected:
        options |= {"lw": 1.2, "markevery": len(points) // 25 + 1}
    else:
        options |= {"ls": "", "rasterized": len(points) > MAX_VECTOR_POINTS}
    ax.plot(x, y, label=name, ms=4, zorder=2 - index / 100, **options)  # series 0 is on top


def _annotate_k(ax: Axes, points: pd.DataFrame, score: str) -> None:
    options: dict[str, Any] = {"textcoords": "offset points", "ha": "center", "fontsize": "x-small"}
    background = {"fc": "white", "ec": "none", "pad": 0.5}
    for beta, value, k in points[["beta", score, "k"]].dropna().itertuples(index=False):
        ax.annotate(f"k={k}", (beta, value), (0, 6), bbox=background, **options)
    ax.margins(0.07, 0.1)
