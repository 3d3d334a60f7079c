"""The report's summary: the best trial, the best of the other methods, and its robustness."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd

from sweep.frames import Record, convert_to_records
from sweep.ranking import select_candidates
from sweep.results.modules import build_module_table
from sweep.results.robustness import compute_areas, compute_curves, find_replicate_ids
from sweep.results.selection import get_objective, select_pareto_front, select_top_trials
from sweep.results.snapshot import Snapshot

type NullComparison = Literal["above", "below", "overlapping", "untested"]

MIN_MODULE_STABILITY = 0.5
"""The stability from which a module counts as stable."""
_CONDUCTANCE_TOLERANCE = 1e-12


@dataclass(frozen=True)
class RobustnessCurve:
    """The adjusted Rand index of the best trial with its replicates under one perturbation.

    Attributes:
        perturbation: The perturbation's name.
        points: A record for each fraction above 0, with `mean`, `low` and `high`, and the same
            keys with the suffix `_null` for the null graphs.
        baseline: The mean at fraction 0, which is below 1 if the labels depend on the seed.
        null_comparison: The 95% interval of the curve's area, relative to that on null graphs.
    """

    perturbation: str
    points: list[Record]
    baseline: float
    null_comparison: NullComparison


@dataclass(frozen=True)
class ReportSummary:
    """What the report shows of the best trial. Trials are records from `build_trial_records`.

    Attributes:
        best_trial: The best trial.
        runners_up: The best trial of each other pair of `method` and `refine`, best first.
        infeasible_methods: The methods whose successful trials all violate the constraints.
        feasible_count: The number of unperturbed trials that meet the constraints.
        pareto_front: The trials on the front. Empty if there is one objective.
        modules: The rows of the best trial's module table.
        isolated_module_count: The number of those modules with conductance 0.
        curves: A curve for each perturbation. Empty if the best trial has no replicates.
        stable_fraction: The fraction of assigned proteins that are in stable modules.
        null_modularity: The mean modularity of the same parameters on unperturbed null graphs.
    """

    best_trial: Record
    runners_up: list[Record]
    infeasible_methods: list[str]
    feasible_count: int
    pareto_front: list[Record]
    modules: list[Record]
    isolated_module_count: int
    curves: list[RobustnessCurve]
    stable_fraction: float | None
    null_modularity: float | None


def build_summary(snapshot: Snapshot) -> ReportSummary | None:
    """Summarise the best trial. Return None if no successful trial meets the constraints."""
    if (feasible := select_top_trials(snapshot)).empty:
        return None
    best_by_method = feasible.drop_duplicates(["method", "refine"])
    best_trial, *runners_up = build_trial_records(best_by_method, snapshot.parameters)
    trial_id, methods = best_trial["trial_id"], set(select_candidates(snapshot.current)["method"])
    is_multi_objective = len(get_objective(snapshot).signs) > 1
    front = select_pareto_front(snapshot) if is_multi_objective else feasible[:0]
    modules = build_module_table(snapshot, trial_id).reset_index()
    curves = _build_curves(snapshot, trial_id) if find_replicate_ids(snapshot, trial_id) else []
    return ReportSummary(
        best_trial=best_trial,
        runners_up=runners_up,
        infeasible_methods=sorted(methods - set(feasible["method"])),
        feasible_count=len(feasible),
        pareto_front=build_trial_records(front, snapshot.parameters),
        modules=convert_to_records(modules),
        isolated_module_count=int((modules["conductance"] < _CONDUCTANCE_TOLERANCE).sum()),
        curves=curves,
        stable_fraction=_compute_stable_fraction(modules) if curves and len(modules) else None,
        null_modularity=_compute_null_modularity(snapshot, trial_id) if curves else None,
    )


def build_trial_records(trials: pd.DataFrame, parameters: list[str]) -> list[Record]:
    """Convert trials to records for the templates.

    Args:
        trials: Rows of the trials table.
        parameters: Its parameter columns.

    Returns:
        Each row's columns, with `display_name` (the method, and whether it is refined) and
        `parameters` (the other values that affect its labels).
    """
    records = convert_to_records(trials)
    for trial in records:
        hidden = ["refine"] if trial["refine"] else ["refine", "balance"]
        trial["display_name"] = f"refined {trial['method']}" if trial["refine"] else trial["method"]
        trial["parameters"] = {
            name: trial[name]
            for name in parameters
            if trial[name] is not None and name not in hidden
        }
    return records


def _compute_stable_fraction(modules: pd.DataFrame) -> float:
    sizes = modules["size"]
    return float(sizes[modules["stability"] >= MIN_MODULE_STABILITY].sum() / sizes.sum())


def _compute_null_modularity(snapshot: Snapshot, trial_id: str) -> float | None:
    points = compute_curves(snapshot, "modularity")
    points = points[(points["trial_id"] == trial_id) & points["null"] & (points["fraction"] == 0)]
    return float(points["mean"].iloc[0]) if len(points) else None


def _build_curves(snapshot: Snapshot, trial_id: str) -> list[RobustnessCurve]:
    points = _join_null_rows(compute_curves(snapshot), trial_id, ["perturbation", "fraction"])
    areas = convert_to_records(_join_null_rows(compute_areas(snapshot), trial_id, ["perturbation"]))
    comparisons = {area["perturbation"]: _compare_with_null(area) for area in areas}
    return [
        RobustnessCurve(
            str(name), convert_to_records(rows[1:]), rows["mean"].iloc[0], comparisons[name]
        )
        for name, rows in points.groupby("perturbation")
        if len(rows) > 1 and name in comparisons
    ]


def _join_null_rows(table: pd.DataFrame, trial_id: str, keys: list[str]) -> pd.DataFrame:
    """Left-join a trial's rows with its rows on null graphs, whose columns get `_null`."""
    rows = table[table["trial_id"] == trial_id]
    return rows[~rows["null"]].merge(rows[rows["null"]], "left", keys, suffixes=("", "_null"))


def _compare_with_null(area: Record) -> NullComparison:
    if area["low"] is None or area["low_null"] is None:
        return "untested"
    if area["low"] > area["high_null"]:
        return "above"
    return "below" if area["high"] < area["low_null"] else "overlapping"
