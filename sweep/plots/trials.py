"""Selecting the trials that a plot shows, and describing them in its title and legend."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd
from pandas.api.types import is_bool_dtype, is_list_like, is_numeric_dtype

from sweep.errors import InputError, describe_unknown
from sweep.objective import Objective
from sweep.plots.style import get_display_name
from sweep.ranking import rank_trials
from sweep.results.selection import get_objective, select_best_trial, select_top_trials
from sweep.results.snapshot import Snapshot

type TrialRow = pd.Series[Any]


def resolve_score(snapshot: Snapshot, score: str | None = None) -> str:
    """Return score, or for None the first objective. Raises InputError for an unknown score."""
    return next(iter(get_objective(snapshot, score).signs))


def rank_candidates(
    snapshot: Snapshot, score: str | None = None, where: Mapping[str, Any] | None = None
) -> pd.DataFrame:
    """Rank the successful, unperturbed trials, including those that violate a constraint.

    Args:
        snapshot: The store.
        score: The score to rank by. None uses the study's objective.
        where: The accepted value, or list of values, of `method` and of parameters.

    Returns:
        The trials with a `feasible` column: feasible ones first, then by score.

    Raises:
        InputError: score or a key of where is unknown, or no trial matches.
    """
    unconstrained = Objective(get_objective(snapshot, score).signs, {})
    table = rank_trials(snapshot.current, unconstrained, snapshot.search_settings.average)
    if table.empty:
        raise InputError(f"{snapshot.path} has no finished trial of its study to plot.")
    table = table.assign(feasible=table.index.isin(select_top_trials(snapshot, by=score).index))
    for name, values in (where or {}).items():
        if name not in (valid_names := ["method", *snapshot.parameters]):
            raise InputError(describe_unknown("parameter", name, valid_names))
        table = table[table[name].isin(values if is_list_like(values) else [values])]
        if table.empty:
            raise InputError(f"no finished trial has {where}. Take values from results.current.")
    return table.sort_values("feasible", ascending=False, kind="stable")


def select_swept_trials(table: pd.DataFrame, *parameters: str) -> pd.DataFrame:
    """Return the trials of the methods that have several numeric values of each parameter.

    Raises:
        InputError: No method does.
    """
    for name in parameters:
        if is_numeric := name in table and is_numeric_dtype(table[name]):
            table = table[table[name].notna()]
            table = table[table.groupby("method")[name].transform("nunique") > 1]
        if not is_numeric or table.empty:
            raise InputError(
                "this plot needs a method with trials at several values of "
                f"{' and '.join(parameters)}. Give {name} a list or a range in the study."
            )
    return table


def select_trial(snapshot: Snapshot, trial_id: str | None, method: str | None = None) -> TrialRow:
    """Return the row of a successful trial on the unperturbed network.

    Args:
        snapshot: The store.
        trial_id: The trial. None selects the best.
        method: The method that the trial must have. None accepts any.

    Raises:
        InputError: There is no such trial.
    """
    if trial_id is None and method is None:
        return select_best_trial(snapshot)
    if trial_id is None:
        table = rank_candidates(snapshot)
        if (table := table[table["method"] == method]).empty:
            raise InputError(f"this plot needs a trial of {method}. Add that method to the study.")
        return table.iloc[0]
    table = snapshot.trials[snapshot.trials["trial_id"] == trial_id]
    if table.empty or table["status"].iloc[0] != "ok":
        raise InputError(
            f"{snapshot.path} has no finished trial {trial_id!r}. Take an id from its trials."
        )
    trial = table.iloc[0]
    if _is_perturbed_or_null(trial) or method not in (None, trial["method"]):
        raise InputError(
            f"this plot needs a trial of {method or 'any method'} on the network itself, "
            f"but {trial_id} is {describe_trial(snapshot, trial)}."
        )
    return trial


def find_varying_parameters(table: pd.DataFrame, parameters: Iterable[str]) -> list[str]:
    """Return the parameters that have several values within the trials of one method."""
    by_method = table.groupby("method")
    return [name for name in parameters if by_method[name].nunique(dropna=False).max() > 1]


def find_categorical_parameters(table: pd.DataFrame, parameters: Iterable[str]) -> list[str]:
    """Return the parameters that are boolean or not numeric, such as refine and linkage."""
    return [p for p in parameters if is_bool_dtype(table[p]) or not is_numeric_dtype(table[p])]


def group_trials(table: pd.DataFrame, parameters: Iterable[str] = ()) -> list[pd.DataFrame]:
    """Group trials by method and parameters, in order of each group's first row."""
    return [group for _, group in table.groupby(["method", *parameters], sort=False, dropna=False)]


def select_matching_trials(
    table: pd.DataFrame, trial: TrialRow, parameters: Iterable[str]
) -> pd.DataFrame:
    """Return the rows that equal trial in method and parameters. Null matches null."""
    for name in ("method", *parameters):
        table = table[table[name].isna() if pd.isna(trial[name]) else table[name] == trial[name]]
    return table


def format_setting(trial: TrialRow, parameters: Iterable[str]) -> str:
    """Format a trial's method and parameters, such as "admsc, β = 1.4, kmeans, refined"."""
    terms = [trial["method"]]
    for name in parameters:
        if pd.isna(value := trial[name]) or (name == "balance" and not value):
            continue
        if name == "refine":
            terms += ["refined"] if value else []
        elif isinstance(value, str):
            terms.append(value if name in ("linkage", "distance") else f"{name} = {value}")
        else:
            text = f"{value:.4g}" if isinstance(value, float) else value
            terms.append(f"{get_display_name(name)} = {text}")
    return ", ".join(terms)


def describe_trial(snapshot: Snapshot, trial: TrialRow) -> str:
    """Format a trial's method, beta, k, refine and each parameter that varies for that method."""
    same_method = snapshot.current[snapshot.current["method"] == trial["method"]]
    shown = {"beta", "k", "refine", *find_varying_parameters(same_method, snapshot.parameters)}
    text = format_setting(trial, [name for name in snapshot.parameters if name in shown])
    return f"{text}, on a perturbed or null graph" if _is_perturbed_or_null(trial) else text


def _is_perturbed_or_null(trial: TrialRow) -> bool:
    return bool(trial["perturbation"] != "none" or pd.notna(trial["null_graph"]))
