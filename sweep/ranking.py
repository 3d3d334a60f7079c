"""Filtering and ranking the rows of a trials table."""

import pandas as pd

from sweep.config.robustness import Noise
from sweep.objective import Objective


def select_candidates(trials: pd.DataFrame) -> pd.DataFrame:
    """Return the trials that succeeded on the unperturbed network."""
    is_unperturbed = (trials["perturbation"] == "none") & trials["null_graph"].isna()
    return trials[is_unperturbed & (trials["status"] == "ok")]


def mark_replicates(trials: pd.DataFrame, noise: Noise) -> pd.Series[bool]:
    """Mark the perturbed trials that noise asks for."""
    return (
        trials["perturbation"].isin(noise.perturbation)
        & trials["fraction"].isin(noise.fraction)
        & (trials["replicate"] < noise.replicates)
    )


def drop_baseline_replicates(trials: pd.DataFrame, *requests: Noise | None) -> pd.DataFrame:
    """Drop the replicates at fraction 0, which measure seed noise, unless a request lists them."""
    is_kept = trials["fraction"] != 0
    for noise in filter(None, requests):
        is_kept |= mark_replicates(trials, noise)
    return trials[is_kept]


def average_scores(
    table: pd.DataFrame, trials: pd.DataFrame, scores: list[str], noise: Noise
) -> pd.DataFrame:
    """Replace some scores in table by their means over the replicates in trials.

    A row is dropped unless all the replicates that noise asks for succeeded.
    """
    groups = trials[mark_replicates(trials, noise) & (trials["status"] == "ok")].groupby("twin_id")
    means = groups[scores].mean()[groups.size() == noise.perturbed_graph_count]
    table = table[table["trial_id"].isin(means.index)]
    return table.assign(
        **{name: table["trial_id"].map(means[name]).astype(float) for name in scores}
    )


def rank_trials(
    trials: pd.DataFrame, objective: Objective, average: Noise | None, count: int | None = None
) -> pd.DataFrame:
    """Return the candidates that meet the constraints, best first.

    Args:
        trials: The rows of a study.
        objective: The order.
        average: If given, the objective's scores are means over these replicates.
        count: The maximum number of rows.
    """
    # Ranking only the columns that decide spares a large table two copies.
    columns = ["trial_id", "status", "perturbation", "null_graph", *objective.columns]
    table = select_candidates(trials[columns])
    if average:
        table = average_scores(table, trials, objective.columns, average)
    if objective.constraints:
        table = table[objective.compute_violation(table) == 0]
    ascending = [sign < 0 for sign in objective.signs.values()]
    table = table.sort_values(list(objective.signs), ascending=ascending, kind="stable")[:count]
    return trials.loc[table.index].assign(**{name: table[name] for name in objective.columns})
