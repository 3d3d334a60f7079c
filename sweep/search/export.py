"""Finished trials as an Optuna study, for Optuna's plots, importances and dashboard."""

from collections.abc import Mapping
from typing import Any

import joblib
import optuna
import pandas as pd
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)
from optuna.trial import FrozenTrial, TrialState

from sweep.frames import Record, convert_to_records
from sweep.objective import Objective
from sweep.search.samplers import silence_optuna


def create_optuna_study(
    name: str, trials: pd.DataFrame, ranges: Mapping[str, Any], objective: Objective, storage: Any
) -> optuna.Study:
    """Return an Optuna study with one finished trial for each row of trials.

    Args:
        name: The prefix of the study's name.
        trials: Rows of the trials table.
        ranges: For each exported parameter, its range as the manifest has it, or None.
        objective: Gives the directions, the values and the constraint violation.
        storage: An Optuna storage or its URL. None keeps the study in memory.
    """
    distributions = {key: _infer_distribution(trials[key], ranges[key]) for key in ranges}
    rows = convert_to_records(trials)
    # The name depends on the content, so a second export to one storage adds no duplicates.
    digest = joblib.hash([[row[key] for key in ("trial_id", *objective.columns)] for row in rows])
    with silence_optuna():
        study = optuna.create_study(
            study_name=f"{name}-{digest[:8]}",
            directions=objective.directions,
            storage=storage,
            load_if_exists=True,
        )
    new_rows = rows[len(study.trials) :]
    study.add_trials(_create_trial(row, distributions, objective) for row in new_rows)
    study.set_user_attr("objectives", list(objective.signs))
    return study


def _infer_distribution(
    values: pd.Series[Any], value_range: Mapping[str, Any] | None
) -> BaseDistribution:
    """Return a distribution that contains both values and value_range."""
    if values.dtype.kind not in "if" or values.isna().any():
        choices = [None if pd.isna(value) else value for value in values.unique().tolist()]
        return CategoricalDistribution(choices)
    low, high, is_log = values.min(), values.max(), False
    if value_range:
        low, high = min(low, value_range["low"]), max(high, value_range["high"])
        is_log = bool(value_range["log"] and low > 0)
    if values.dtype.kind == "i":
        return IntDistribution(int(low), int(high), is_log)
    return FloatDistribution(low, high, is_log)


def _create_trial(
    row: Record, distributions: dict[str, BaseDistribution], objective: Objective
) -> FrozenTrial:
    state, values, constraints = TrialState.FAIL, None, None
    if row["status"] == "ok":
        state, values = TrialState.COMPLETE, [row[name] for name in objective.signs]
        if objective.constraints:
            constraints = {"violation": objective.compute_violation(row)}
    return optuna.create_trial(
        state=state,
        values=values,
        constraints=constraints,
        params={name: row[name] for name in distributions},
        distributions=distributions,
        user_attrs={"trial_id": row["trial_id"]},
    )
