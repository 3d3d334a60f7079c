"""Selecting the best trials of a snapshot's study."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from sweep.config.search import SearchSettings
from sweep.errors import InputError
from sweep.objective import Objective, mark_pareto_front
from sweep.ranking import rank_trials
from sweep.results.snapshot import Snapshot
from sweep.scores import Score

type ScoreNames = str | Sequence[str] | None
"""Scores that replace the study's objective. Its constraints still apply."""


def get_objective(snapshot: Snapshot, by: ScoreNames = None) -> Objective:
    """Return the objective of the study, or of `by`. Raises InputError for an unknown score."""
    settings = snapshot.search_settings
    if by:
        settings = SearchSettings.parse(dict(settings) | {"objective": by})
    directions = snapshot.manifest["scores"]
    scores = {name: Score(float, direction == "more") for name, direction in directions.items()}
    return Objective.from_settings(settings, scores)


def select_top_trials(
    snapshot: Snapshot, count: int | None = None, by: ScoreNames = None
) -> pd.DataFrame:
    """Return up to count trials that meet the constraints, best first."""
    average = snapshot.search_settings.average
    return rank_trials(snapshot.current, get_objective(snapshot, by), average, count)


def select_best_trial(snapshot: Snapshot, by: ScoreNames = None) -> pd.Series[Any]:
    """Return the row of the best trial. Raises InputError, with the cause, if there is none."""
    if not (top := select_top_trials(snapshot, 1, by)).empty:
        return top.iloc[0]
    trials = snapshot.current
    if snapshot.search_settings.constraints and (trials["status"] == "ok").any():
        raise InputError(f"no trial in {snapshot.path} meets the constraints. Relax them.")
    errors = trials["error"].dropna()
    cause = f"Its trials failed: {errors.iloc[0]}" if len(errors) else "Run it again."
    raise InputError(f"{snapshot.path} has no finished trial of its study. {cause}")


def select_pareto_front(snapshot: Snapshot, by: ScoreNames = None) -> pd.DataFrame:
    """Return the trials that meet the constraints and that no other such trial dominates."""
    trials = select_top_trials(snapshot, by=by)
    gains = np.array(get_objective(snapshot, by).compute_gains(trials), float).T
    return trials[mark_pareto_front(gains)]


def resolve_trial_id(snapshot: Snapshot, trial_id: str | None) -> str:
    """Return trial_id, or for None the best trial's id. Raises InputError for any other type."""
    if trial_id is not None and not isinstance(trial_id, str):
        raise InputError('name a trial by its id, such as results.best()["trial_id"].')
    return trial_id or str(select_best_trial(snapshot)["trial_id"])
