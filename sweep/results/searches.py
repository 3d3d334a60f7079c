"""A snapshot's searches and grids as Optuna studies."""

from typing import TYPE_CHECKING, Any

from sweep.errors import InputError, describe_unknown
from sweep.ranking import average_scores, select_candidates
from sweep.results.selection import get_objective
from sweep.results.snapshot import Snapshot

if TYPE_CHECKING:
    import optuna


def export_search(snapshot: Snapshot, search: str | None, storage: Any) -> optuna.Study:
    """Return one search, or one method's grid, as an Optuna study.

    Args:
        snapshot: The store.
        search: A method's name or a search id. None selects the first.
        storage: An Optuna storage or its URL. None keeps the study in memory.

    Raises:
        InputError: The study has no such search.
    """
    from sweep.search.export import create_optuna_study  # imports Optuna

    searches, trials = snapshot.manifest["searches"], snapshot.current
    methods = {search_id: entry["method"] for search_id, entry in searches.items()}
    methods = methods or {method: method for method in trials["method"].unique()}
    key = next((key for key, method in methods.items() if search in (None, key, method)), None)
    if key is None:
        raise InputError(describe_unknown("search", search, {*methods, *methods.values()}))
    if searches:
        proposals = snapshot.proposals[snapshot.proposals["search_id"] == key]
        trials, ranges = proposals[["trial_id"]].merge(trials), searches[key]["proposed"]
    else:
        trials = select_candidates(trials[trials["method"] == key])
        ranges = {n: None for n in snapshot.parameters if trials[n].nunique(dropna=False) > 1}
    objective = get_objective(snapshot)
    if average := snapshot.search_settings.average:
        trials = average_scores(trials, snapshot.current, objective.columns, average)
    return create_optuna_study(methods[key], trials, ranges, objective, storage)
