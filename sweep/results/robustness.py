"""Statistics over perturbed replicates: curves, the areas under them, and module stability.

Each public function raises InputError if the study lacks the replicates, or the score.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from algorithms.metrics.agreement import compute_survival
from sweep.errors import InputError, describe_unknown
from sweep.frames import index_by_protein
from sweep.ranking import drop_baseline_replicates, mark_replicates
from sweep.results.selection import select_top_trials
from sweep.results.snapshot import Snapshot

_CURVE_KEYS = ["trial_id", "method", "perturbation", "null"]
_SELF_AGREEMENT = {"ari": 1.0, "nmi": 1.0, "vi": 0.0}


class Stability(NamedTuple):
    """How much of a partition its replicates keep.

    Attributes:
        modules: Each module's mean best Jaccard index with a replicate's modules.
        proteins: Each protein's mean share of its module's other members that stay with it.
    """

    modules: pd.Series[float]
    proteins: pd.Series[float]


def compute_curves(snapshot: Snapshot, score: str = "ari") -> pd.DataFrame:
    """Return score's mean and 95% interval at each fraction, for each trial and its null."""
    return _summarize_values(_collect_points(snapshot, score), [*_CURVE_KEYS, "fraction"])


def compute_areas(snapshot: Snapshot, score: str = "ari") -> pd.DataFrame:
    """Return the mean height of each curve, by the trapezoid rule, with its 95% interval."""
    points, keys = _collect_points(snapshot, score), [*_CURVE_KEYS, "replicate"]
    previous = points.groupby(keys)[["fraction", "value"]].shift()
    width = points["fraction"] - previous["fraction"]
    area = width * (points["value"] + previous["value"]) / 2
    trapezoids = points[keys].assign(width=width, area=area).groupby(keys)
    point_counts = trapezoids.size()
    sums = trapezoids.sum()[point_counts == point_counts.max()]  # a partial curve would mislead
    heights = (sums["area"] / sums["width"]).rename("value").reset_index()
    return _summarize_values(heights, _CURVE_KEYS)


def compare_trials(snapshot: Snapshot, first: str, second: str, score: str) -> pd.DataFrame:
    """Return the mean of first's score minus second's on the same graphs, with its interval."""
    points = _collect_points(snapshot, score)
    if missing := {first, second} - set(points["trial_id"]):
        raise _make_no_replicates_error(f"trial {min(missing)}")
    keys = ["perturbation", "null", "fraction"]
    values = points.set_index(["trial_id", *keys, "replicate"])["value"]
    return _summarize_values(pd.Series(values[first] - values[second]).dropna().reset_index(), keys)


def find_replicate_ids(
    snapshot: Snapshot, trial_id: str, fraction: float | None = None
) -> list[str]:
    """List a trial's successful replicates at fraction, or at all that the study lists."""
    trials = _select_robustness_trials(snapshot)
    trials = trials[(trials["twin_id"] == trial_id) & (trials["status"] == "ok")]
    if fraction is not None:
        trials = trials[trials["fraction"] == fraction]
    elif settings := snapshot.robustness_settings:
        trials = drop_baseline_replicates(trials, settings)
    return sorted(trials["trial_id"])


def compute_stability(
    snapshot: Snapshot, trial_id: str, fraction: float | None = None
) -> Stability:
    """Average over a trial's replicates at fraction, or over all of them."""
    if not (replicate_ids := find_replicate_ids(snapshot, trial_id, fraction)):
        raise _make_no_replicates_error(f"trial {trial_id}")
    labels = snapshot.read_labels(trial_id)
    module_sums, node_sums, count = np.zeros(labels.max() + 1), np.zeros(len(labels)), 0
    for _, replicate in snapshot.store.iterate_labels(replicate_ids):
        jaccard, retained = compute_survival(labels, replicate)
        module_sums, node_sums, count = module_sums + jaccard, node_sums + retained, count + 1
    proteins = index_by_protein(snapshot.names, labels).index
    return Stability(
        pd.Series(module_sums / count, name="stability").rename_axis("module"),
        pd.Series(node_sums / count, proteins, name="confidence").where(labels >= 0),
    )


def _select_robustness_trials(snapshot: Snapshot) -> pd.DataFrame:
    """Leave out the replicates and null graphs that [robustness], if given, did not ask for."""
    trials, settings = snapshot.current, snapshot.robustness_settings
    is_requested = trials["null_graph"].isna()
    if settings:
        if settings.null:
            is_requested |= (trials["null_graph"] == trials["replicate"]).fillna(False)
        is_requested &= mark_replicates(trials, settings.with_baseline())
    return trials[is_requested | trials["fraction"].isna()]


def _collect_points(snapshot: Snapshot, score: str) -> pd.DataFrame:
    """List each replicate's score under the id of the trial on the real network that it repeats.

    A curve that was not measured at fraction 0 starts there at the score of its twin.
    """
    if score not in snapshot.manifest["scores"]:
        raise InputError(describe_unknown("score", score, snapshot.manifest["scores"]))
    trials, keys = _select_robustness_trials(snapshot), ["method", *snapshot.parameters]
    trials = trials[trials["status"] == "ok"]
    twins = trials[trials["perturbation"] == "none"]
    origins = twins.loc[twins["null_graph"].isna(), ["trial_id", *keys]]
    if (settings := snapshot.robustness_settings) and settings.count_per_method:
        # The consensus may have run other trials on the same graphs, without a seed baseline.
        repeated = select_top_trials(snapshot).groupby("method").head(settings.count_per_method)
        origins = origins[origins["trial_id"].isin(repeated["trial_id"])]
    rows = trials[trials["perturbation"] != "none"].drop(columns="trial_id").merge(origins, on=keys)
    if rows.empty:
        raise _make_no_replicates_error(f"the study in {snapshot.path}")
    rows = rows.assign(null=rows["null_graph"].notna(), value=rows[score].astype(float))
    start = _SELF_AGREEMENT.get(score, rows["twin_id"].map(twins.set_index("trial_id")[score]))
    is_unmeasured = rows.groupby(_CURVE_KEYS)["fraction"].transform("min") > 0
    columns = [*_CURVE_KEYS, "replicate", "fraction"]
    points = pd.concat([rows, rows.assign(fraction=0.0, value=start)[is_unmeasured]])
    points = points.drop_duplicates(columns)[[*columns, "value"]]
    return points.astype({"value": float}).sort_values(columns)


def _summarize_values(rows: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    """Return the mean `value` of each group, with Student's 95% interval."""
    from scipy.special import stdtrit

    table = rows.groupby(list(keys))["value"].agg(["mean", "sem", "count"]).reset_index()
    margin = stdtrit(table["count"] - 1, 0.975) * table.pop("sem")
    table = table.rename(columns={"count": "replicates"})
    return table.assign(low=table["mean"] - margin, high=table["mean"] + margin)


def _make_no_replicates_error(subject: str) -> InputError:
    return InputError(
        f"{subject} has no such perturbed replicates. "
        "Ask for them under [robustness], and run again."
    )
