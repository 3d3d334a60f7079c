"""Plots that compare trials: under perturbation, by method, by proposal, and on two scores."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from sweep.errors import InputError, describe_unknown
from sweep.plots.style import (
    MAX_VECTOR_POINTS,
    MUTED_COLOR,
    SERIES_COLORS,
    add_legend,
    get_display_name,
    get_or_create_axes,
    get_series_style,
    label_axes,
    label_rows,
    make_integer_locator,
    wrap_text,
)
from sweep.plots.trials import describe_trial, group_trials, rank_candidates, resolve_score
from sweep.results.robustness import compute_curves
from sweep.results.selection import get_objective, select_pareto_front, select_top_trials
from sweep.results.snapshot import Snapshot

MAX_CURVE_COUNT = len(SERIES_COLORS)
MAX_BAND_COUNT = 4
"""With more curves, only the first has a confidence band, because the bands would overlap."""


def plot_robustness(
    snapshot: Snapshot,
    score: str = "ari",
    *,
    perturbation: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot a score's mean and 95% band against the percentage of edges perturbed.

    Curves on null graphs are dashed. Above seven curves, only the study's first perturbation and
    seven trials are drawn, each method's best first.

    Args:
        score: The score.
        perturbation: The only perturbation to draw. By default all.
        ax: The axes to draw on. By default those of a new pyplot figure.

    Returns:
        The axes.

    Raises:
        InputError: The study has no replicates, or no such score or perturbation.
    """
    curves, table = compute_curves(snapshot, score), rank_candidates(snapshot)
    table = table[table["trial_id"].isin(curves["trial_id"])]
    rank_in_method = table.groupby("method").cumcount()
    table = table.loc[rank_in_method.sort_values(kind="stable").index[:MAX_CURVE_COUNT]]
    perturbations = _list_perturbations(snapshot, curves, perturbation)
    if len(perturbations) * len(table) > MAX_CURVE_COUNT:
        perturbations = perturbations[:1]
    has_all_bands = len(perturbations) * len(table) <= MAX_BAND_COUNT

    if score in ("ari", "nmi"):  # with few replicates, Student's interval exceeds their range
        curves[["low", "high"]] = curves[["low", "high"]].clip(min(0, curves["mean"].min()), 1)

    ax = get_or_create_axes(ax)
    for index, ((_, trial), kind) in enumerate(product(table.iterrows(), perturbations)):
        name = describe_trial(snapshot, trial) + (f": {kind}" if len(perturbations) > 1 else "")
        rows = curves[(curves["trial_id"] == trial["trial_id"]) & (curves["perturbation"] == kind)]
        has_band = has_all_bands or index == 0
        _draw_curve(ax, rows[~rows["null"]], index, has_band=has_band, label=name)
        _draw_curve(ax, rows[rows["null"]], index, has_band=has_band, ls="--", mfc="white")
    if curves["null"].any():
        ax.plot([], [], "o--", c="grey", ms=4, mfc="white", label="The same on null graphs")
    ax.xaxis.set_major_locator(make_integer_locator())
    add_legend(ax)
    title = f"Robustness ({', '.join(perturbations)})\nMeans, with 95% intervals"
    title += "" if has_all_bands else " for the first"
    return label_axes(ax, title, "Edges perturbed (%)", get_display_name(score))


def _list_perturbations(snapshot: Snapshot, curves: pd.DataFrame, only: str | None) -> list[str]:
    """Return [only] or, if it is None, the perturbations in curves in the study's order."""
    available = curves["perturbation"].unique().tolist()
    if only:
        if only not in available:
            raise InputError(describe_unknown("perturbation", only, available))
        return [only]
    configured = settings.perturbation if (settings := snapshot.robustness_settings) else ()
    return [name for name in dict.fromkeys([*configured, *available]) if name in available]


def _draw_curve(
    ax: Axes, curve: pd.DataFrame, index: int, *, has_band: bool, **line_options: Any
) -> None:
    style, percent = get_series_style(index), 100 * curve["fraction"]
    if has_band:
        ax.fill_between(percent, curve["low"], curve["high"], fc=style["color"], alpha=0.15, lw=0)
    ax.plot(percent, curve["mean"], ms=4, lw=1.2, **style | line_options)


def plot_methods(
    snapshot: Snapshot,
    score: str | None = None,
    *,
    trial_ids: Sequence[str] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot a bar for each method's best feasible trial, with and without refinement.

    Args:
        score: The score. By default the study's first objective.
        trial_ids: The trials to draw instead, in this order.
        ax: The axes to draw on. By default those of a new pyplot figure.

    Returns:
        The axes.

    Raises:
        InputError: The score or a trial id is unknown, or there are fewer than two bars.
    """
    score = resolve_score(snapshot, score)
    table, title = rank_candidates(snapshot, score), "The best trial of each method"
    if trial_ids is None:
        table = table[table["feasible"]].drop_duplicates(["method", "refine"])
    else:
        table, title = table.set_index("trial_id", drop=False), "Trials compared"
        for trial_id in trial_ids:
            if trial_id not in table.index:
                raise InputError(f"{trial_id!r} is not a finished, unperturbed trial of the study.")
        table = table.loc[list(trial_ids)]
    if len(table) < 2:
        raise InputError(
            "this plot needs two methods with a trial that meets the constraints, or two "
            f"trial_ids, but has {len(table)}. Add a baseline such as leiden to the study."
        )
    ax = get_or_create_axes(ax, 1.3 + 0.42 * len(table))
    bars = ax.barh(range(len(table)), table[score].astype(float), 0.65, color=SERIES_COLORS[0])
    ax.bar_label(bars, fmt="%.4g", padding=3, fontsize="small")
    label_rows(ax, [wrap_text(describe_trial(snapshot, row), 36) for _, row in table.iterrows()])
    ax.margins(x=0.14)
    return label_axes(ax, title, get_display_name(score), "")


def plot_search(snapshot: Snapshot, *, ax: Axes | None = None) -> Axes:
    """Plot each proposal's first objective, and the running best of the feasible proposals.

    Args:
        ax: The axes to draw on. By default those of a new pyplot figure. Each call on the same
            axes uses new colours, so that several stores can be compared.

    Returns:
        The axes.

    Raises:
        InputError: The study has no finished search.
    """
    if snapshot.proposals.empty:
        raise InputError(
            f"the study in {snapshot.path} has no finished search. Set sampler under [search]."
        )
    score = resolve_score(snapshot)
    select_better = np.fmax if get_objective(snapshot).signs[score] > 0 else np.fmin
    ax = get_or_create_axes(ax)
    for (method, _), proposals in snapshot.proposals.groupby(["method", "search_id"]):
        values = np.array(
            [np.nan if v is None or not len(v) else v[0] for v in proposals["values"]]
        )
        is_feasible = proposals["feasible"].fillna(False).to_numpy(bool)
        running_best = select_better.accumulate(np.where(is_feasible, values, np.nan))
        numbers, name = proposals["number"] + 1, f"{method}, {proposals['sampler'].iloc[0]}"
        style = get_series_style(len(ax.get_legend_handles_labels()[0]))
        is_dense = len(values) > MAX_VECTOR_POINTS
        ax.plot(numbers, values, ls="", ms=4, mew=0, alpha=0.45, rasterized=is_dense, **style)
        ax.step(numbers, running_best, where="post", label=name, markevery=[-1], **style)
    ax.xaxis.set_major_locator(make_integer_locator())
    add_legend(ax, outside=True)
    return label_axes(ax, "Each proposal, and the best so far", "Proposal", get_display_name(score))


def plot_pareto_front(
    snapshot: Snapshot, by: Sequence[str] | None = None, *, ax: Axes | None = None
) -> Axes:
    """Plot the feasible trials on two scores, and mark their Pareto front.

    Args:
        by: The scores on the y and x axes. By default the study's first two objectives, or its
            only objective and size_cv.
        ax: The axes to draw on. By default those of a new pyplot figure.

    Returns:
        The axes.

    Raises:
        InputError: by is not two known scores, or there are fewer than two feasible trials.
    """
    scores = list(get_objective(snapshot, by).signs)
    if by is None:
        scores = list(dict.fromkeys([*scores, "size_cv", "modularity"]))[:2]
    if len(scores) != 2:
        raise InputError(f'by = {by!r} must name two scores, such as ["modularity", "size_cv"].')
    if len(table := select_top_trials(snapshot, by=scores)) < 2:
        raise InputError(
            "this plot needs at least two finished trials that meet the constraints, "
            f"but the study has {len(table)}."
        )
    front, columns = select_pareto_front(snapshot, scores), scores[::-1]

    ax, is_dense = get_or_create_axes(ax), len(table) > MAX_VECTOR_POINTS
    options: dict[str, Any] = {"ms": 2 if is_dense else 4, "mew": 0, "rasterized": is_dense}
    ax.plot(*table[columns].to_numpy(float).T, "o", c=MUTED_COLOR, label="All trials", **options)
    ax.step(*front[columns].to_numpy(float).T, where="pre", color="grey", lw=0.8)
    for index, group in enumerate(group_trials(front)):
        name, style = f"Front: {group['method'].iloc[0]}", get_series_style(index)
        ax.plot(*group[columns].to_numpy(float).T, ls="", ms=5, label=name, **style)
    add_legend(ax, outside=True)
    directions = snapshot.manifest["scores"]
    axis_labels = (f"{get_display_name(name)} ({directions[name]} is better)" for name in columns)
    return label_axes(ax, "Pareto front", *axis_labels)
