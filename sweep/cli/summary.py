"""The summary of a study that `sweep run` and `sweep show` print."""

import textwrap

from sweep.results.consensus import describe_consensus
from sweep.results.robustness import compute_curves, find_replicate_ids
from sweep.results.selection import get_objective, select_pareto_front, select_top_trials
from sweep.results.snapshot import Snapshot
from sweep.store.reader import Store

LINE_WIDTH = 100
MAX_TRIAL_ROWS = 10
MAX_MODULE_ROWS = 5
MAX_ERROR_ROWS = 5
_SCORE_COLUMNS = ["n_modules", "coverage", "modularity", "size_cv"]


def print_summary(snapshot: Snapshot) -> None:
    """Print the consensus, the best trials, the failures, the last run's counts and the report."""
    manifest, trials = snapshot.manifest, snapshot.current
    if "consensus" in manifest:
        _print_consensus(snapshot)
    print(f"{manifest['network']['origin']}: {len(trials):,} trials in {snapshot.path}")
    if snapshot.has_unfinished_run:
        print("A later run has not finished. These are the results of the last finished one.")
    _print_best_trials(snapshot)
    if snapshot.robustness_settings:
        _print_robustness(snapshot)
    for error, count in trials["error"].value_counts().head(MAX_ERROR_ROWS).items():
        print(f"\n{count:,} failed, and the next run retries them: {error}")
    if run := manifest.get("last_run"):
        backend = f" ({run['backend']}, workers: {run['workers']})" if run["backend"] else ""
        print(
            f"\nTrials: {run['computed']:,} computed, {run['already_stored']:,} already stored, "
            f"{run['failed']:,} failed, in {run['seconds']:.1f} s{backend}.\n"
            f"Decompositions: {run['decompositions']:,} computed, {run['reused']:,} reused."
        )
    store = Store(snapshot.path)
    report = store.report_file
    if report.exists() and report.stat().st_mtime >= store.manifest_file.stat().st_mtime:
        print(f"Report: {report}")  # an older one describes another run


def _print_consensus(snapshot: Snapshot) -> None:
    print(textwrap.fill(f"Consensus: {describe_consensus(snapshot)}", LINE_WIDTH))
    if len(best := snapshot.consensus.head(MAX_MODULE_ROWS)):
        scores = snapshot.manifest["consensus"]
        if shown := [name for name in scores if name.endswith(("f_measure", "composite"))]:
            print(", ".join(f"{name} {scores[name]:.3f}" for name in shown))
        table = best[["module", "size", "support"]].assign(
            q_value=best["q_value"].map("{:.1e}".format, na_action="ignore").fillna("untested"),
            proteins=best["proteins"].map(" ".join),
        )
        print(table.to_string(index=False, float_format="{:.3f}".format, max_colwidth=60))
    print()


def _print_best_trials(snapshot: Snapshot) -> None:
    objective = get_objective(snapshot)
    if len(objective.signs) > 1:
        title, top = "Pareto front of", select_pareto_front(snapshot)
    else:
        title, top = "Best trials by", select_top_trials(snapshot, MAX_TRIAL_ROWS)
    if top.empty:
        if objective.constraints and (snapshot.current["status"] == "ok").any():
            print("\nNo trial meets the constraints.")
        return
    hidden = () if top["refine"].any() else ("refine", "balance")
    parameters = [n for n in snapshot.parameters if n not in hidden and top[n].notna().any()]
    composites = [f"{name}_composite" for name in snapshot.manifest["references"]]
    scores = list(dict.fromkeys([*_SCORE_COLUMNS, *composites, *objective.columns]))
    table = top[["trial_id", "method", *parameters]].astype("string").fillna("").join(top[scores])
    print(f"\n{title} {', '.join(objective.signs)}:")
    print(table.to_string(index=False, float_format="{:.4f}".format))


def _print_robustness(snapshot: Snapshot) -> None:
    best_ids = select_top_trials(snapshot).drop_duplicates("method")[["trial_id"]]
    if not any(find_replicate_ids(snapshot, trial_id) for trial_id in best_ids["trial_id"]):
        return
    points = best_ids.merge(compute_curves(snapshot).rename(columns={"mean": "ari"}))
    print("\nAgreement with the unperturbed trial, for each method's best (95% interval):")
    points = points.astype({"fraction": str})
    print(points.to_string(index=False, float_format="{:.3f}".format))
