"""`Results`, the user's view of a store. Each member delegates to a function over its snapshot."""

import html
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

import pandas as pd

from algorithms.arrays import Graph, Labels
from sweep.frames import index_by_protein
from sweep.results import annotation, modules, robustness, selection
from sweep.results.consensus import build_membership_table, describe_consensus
from sweep.results.export import export_modules
from sweep.results.modules import ProteinMembership
from sweep.results.robustness import Stability
from sweep.results.searches import export_search
from sweep.results.snapshot import Snapshot
from sweep.store.reader import Manifest, Store

if TYPE_CHECKING:
    import optuna

    from sweep.plots import Plots


def load(path: str | os.PathLike[str]) -> Results:
    """Open a result store, finished or not.

    Args:
        path: The store's directory.

    Returns:
        Its last finished study or, if it has none, the trials of the running one so far.

    Raises:
        InputError: The directory is not a store, or one of its files is missing or corrupt.
    """
    return Results(Snapshot(Path(path), Store(Path(path)).read_contents()))


class Results:
    """The results of a study. A later run into the same store does not change them.

    A `trial_id` of None means the best trial. A member raises `InputError` if the study lacks
    what it needs, such as a successful trial, a reference, replicates or a consensus.
    """

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot

    def __repr__(self) -> str:
        return f"<Results of {len(self.trials):,} trials in {self.path}>"

    def _repr_html_(self) -> str:
        network, top = self.manifest["network"], self.top(5).dropna(axis=1, how="all")
        title = f"{network['origin']}: {network['nodes']:,} proteins, {len(self.current):,} trials"
        page = f"<p><b>{html.escape(title)}</b>.</p>"
        if "consensus" in self.manifest:
            page += f"<p>{html.escape(describe_consensus(self.snapshot))}</p>"
            page += self.consensus.head().drop(columns=["nodes", "confidence"]).to_html(index=False)
        top = top.drop(columns=["seed", "perturbation", "status"], errors="ignore")
        return f"{page}<p>The best trials:</p>{top.to_html(index=False)}"

    @property
    def path(self) -> Path:
        """The store's directory."""
        return self.snapshot.path

    @property
    def manifest(self) -> Manifest:
        """The content of study.json."""
        return self.snapshot.manifest

    @property
    def trials(self) -> pd.DataFrame:
        """Every stored trial, sorted by method and parameters."""
        return self.snapshot.trials

    @property
    def current(self) -> pd.DataFrame:
        """The trials of this study, without those that other studies left in the store."""
        return self.snapshot.current

    @property
    def search(self) -> pd.DataFrame:
        """The proposals of this study's searches, in order."""
        return self.snapshot.proposals

    @property
    def consensus(self) -> pd.DataFrame:
        """The consensus modules, best first. Their scores are in `manifest["consensus"]`."""
        return self.snapshot.consensus

    @property
    def memberships(self) -> pd.DataFrame:
        """A row for each protein and consensus module that holds it, from fine to coarse."""
        return build_membership_table(self.snapshot)

    @property
    def names(self) -> list[str]:
        """The proteins, in node order."""
        return self.snapshot.names

    @property
    def graph(self) -> Graph:
        """The adjacency matrix of the cleaned network."""
        return self.snapshot.graph

    @property
    def plot(self) -> Plots:
        """The figures, such as `plot.landscape()`."""
        from sweep.plots import Plots  # imports Matplotlib

        return Plots(self.snapshot)

    def top(self, count: int | None = 10, by: str | Sequence[str] | None = None) -> pd.DataFrame:
        """Return the best trials that meet the constraints.

        Args:
            count: The maximum number of rows. None returns all.
            by: Scores to rank by instead of the study's objective.
        """
        return selection.select_top_trials(self.snapshot, count, by)

    def best(self, by: str | None = None) -> pd.Series[Any]:
        """Return the row of the best trial, by the study's objective or by the score `by`."""
        return selection.select_best_trial(self.snapshot, by)

    def pareto(self, by: Sequence[str] | None = None) -> pd.DataFrame:
        """Return the Pareto front of the study's objectives, or of the scores `by`."""
        return selection.select_pareto_front(self.snapshot, by)

    def to_optuna(self, search: str | None = None, storage: Any = None) -> optuna.Study:
        """Return a search, or a method's grid, as an Optuna study.

        Args:
            search: A method's name or a search id. By default the first.
            storage: An Optuna storage, such as "sqlite:///study.db" for optuna-dashboard.
        """
        return export_search(self.snapshot, search, storage)

    def labels(self, trial_id: str | None = None) -> Labels:
        """Return a trial's module for each node, as an array; -1 is unassigned."""
        return self.snapshot.read_labels(self._resolve_id(trial_id))

    def modules(self, trial_id: str | None = None) -> pd.Series[int]:
        """Return a trial's module for each protein, as a Series; -1 is unassigned."""
        return index_by_protein(self.names, self.labels(trial_id))

    def members(self, trial_id: str | None = None) -> pd.DataFrame:
        """Return each protein's module, with confidence and stability if there are replicates."""
        return modules.build_member_table(self.snapshot, self._resolve_id(trial_id))

    def module_table(self, trial_id: str | None = None, fdr: float = 0.05) -> pd.DataFrame:
        """Return a row for each module of a trial, with its GO terms up to `fdr`."""
        return modules.build_module_table(self.snapshot, self._resolve_id(trial_id), fdr)

    def where(self, protein: str, trial_id: str | None = None) -> ProteinMembership:
        """Return a protein's module, and its partners over the replicates or the best trials."""
        return modules.locate_protein(self.snapshot, protein, self._resolve_id(trial_id))

    def enrichment(self, trial_id: str | None = None, fdr: float = 0.05) -> pd.DataFrame:
        """Return a row for each module and each reference group it is enriched for, up to `fdr`."""
        return annotation.build_enrichment_table(self.snapshot, self._resolve_id(trial_id), fdr)

    def robustness(self, score: str = "ari") -> pd.DataFrame:
        """Return a score's mean and 95% interval at each fraction, for each trial and its null."""
        return robustness.compute_curves(self.snapshot, score)

    def robustness_area(self, score: str = "ari") -> pd.DataFrame:
        """Return the area under each robustness curve over its width, with a 95% interval."""
        return robustness.compute_areas(self.snapshot, score)

    def compare(self, first: str, second: str, score: str = "ari") -> pd.DataFrame:
        """Return trial first's score minus trial second's, paired on the same perturbed graphs."""
        return robustness.compare_trials(self.snapshot, first, second, score)

    def stability(self, trial_id: str | None = None, fraction: float | None = None) -> Stability:
        """Return module stability and protein confidence, at one fraction or over all."""
        return robustness.compute_stability(self.snapshot, self._resolve_id(trial_id), fraction)

    def export(
        self,
        file: str | Path | TextIO,
        format: str = "tsv",
        trial_id: str | None = None,
        *,
        consensus: bool = False,
    ) -> None:
        """Write modules for other tools.

        Args:
            file: A path or an open text file. It must not be an input or a file of a store.
            format: One of the formats of `sweep export`.
            trial_id: The trial whose modules are written.
            consensus: Write the consensus instead of a trial.
        """
        export_modules(self.snapshot, file, format, trial_id, consensus=consensus)

    def report(self, path: str | Path | None = None) -> Path:
        """Write the report to path, by default report.html in the store, and return its path."""
        from sweep.report import write_report  # imports Matplotlib

        return write_report(self.snapshot, Path(path) if path else None)

    def _resolve_id(self, trial_id: str | None) -> str:
        return selection.resolve_trial_id(self.snapshot, trial_id)
