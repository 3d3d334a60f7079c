"""The score columns. To add a score, add it to `STRUCTURE_SCORES` and raise `SCORES_VERSION`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from algorithms.arrays import UNASSIGNED, Graph, Ints, Labels
from algorithms.groups import Groups, convert_labels_to_groups
from algorithms.metrics import structure
from algorithms.metrics.overlap import OVERLAP_SCORES, compute_overlap_scores
from sweep.inputs.references import Reference

SCORES_VERSION = 2
"""Raise this when a score is added or its value changes. Stored trials are then scored again."""


class ModuleStatistics(NamedTuple):
    """What the structure scores are computed from."""

    sizes: Ints
    sums: structure.EdgeSums
    coverage: float
    is_partition: bool
    rho: float


class Score(NamedTuple):
    """A column of the trials table that judges a set of modules."""

    type: type
    more_is_better: bool
    compute: Callable[[ModuleStatistics], float | None] | None = None


STRUCTURE_SCORES = {
    "n_modules": Score(int, True, lambda s: len(s.sizes)),
    "largest_module": Score(int, False, lambda s: int(s.sizes.max(initial=0))),
    "coverage": Score(float, True, lambda s: s.coverage),
    "modularity": Score(
        float, True, lambda s: structure.compute_modularity(s.sums) if s.is_partition else None
    ),
    "size_cv": Score(float, False, lambda s: structure.compute_size_cv(s.sizes)),
    "cohesion": Score(float, True, lambda s: structure.compute_cohesion(s.sums, rho=s.rho)),
}
AGREEMENT_SCORES = {"ari": Score(float, True), "nmi": Score(float, True), "vi": Score(float, False)}
"""Of a perturbed trial with its twin."""


@dataclass(frozen=True)
class Scorer:
    """Computes the structure scores, and the overlap scores for each reference.

    Attributes:
        rho: The weight of edge counts, against edge weights, in cohesion.
        references: Each adds a column for each of the overlap scores.
    """

    rho: float = 0.5
    references: tuple[Reference, ...] = ()

    @property
    def columns(self) -> dict[str, Score]:
        """Every score column of a study with this scorer."""
        overlaps = (f"{r.name}_{name}" for r in self.references for name in OVERLAP_SCORES)
        return STRUCTURE_SCORES | AGREEMENT_SCORES | dict.fromkeys(overlaps, Score(float, True))

    @property
    def signature(self) -> str:
        """A text that changes whenever a score of the same labels would."""
        references = sorted(f"{r.name}={r.digest}" for r in self.references)
        return " ".join([f"version={SCORES_VERSION}", f"rho={self.rho}", *references])

    def score_labels(self, graph: Graph, labels: Labels) -> dict[str, float | None]:
        """Return the scores of a partition of graph."""
        sizes, sums = (
            structure.compute_module_sizes(labels),
            structure.sum_module_edges(graph, labels),
        )
        coverage = int(sizes[sizes > 1].sum()) / len(labels)
        scores = _score_structure(ModuleStatistics(sizes, sums, coverage, True, self.rho))
        return (
            scores | self._score_overlaps(convert_labels_to_groups(labels))
            if self.references
            else scores
        )

    def score_groups(self, graph: Graph, groups: Groups) -> dict[str, float | None]:
        """Return the scores of modules that may overlap. If they do, modularity is None."""
        node_count, sizes = graph.shape[0], np.diff(groups.indptr).astype(np.int64)
        if len(np.unique(groups.indices)) == groups.nnz:
            labels = np.full(node_count, UNASSIGNED, np.int32)
            labels[groups.indices] = np.repeat(np.arange(len(sizes)), sizes)
            return self.score_labels(graph, labels)
        sums = structure.sum_group_edges(graph, groups)
        coverage = len(np.unique(groups[sizes > 1].indices)) / node_count
        scores = _score_structure(ModuleStatistics(sizes, sums, coverage, False, self.rho))
        return scores | self._score_overlaps(groups)

    def _score_overlaps(self, modules: Groups) -> dict[str, float]:
        return {
            f"{reference.name}_{name}": value
            for reference in self.references
            for name, value in compute_overlap_scores(modules, reference.index).items()
        }


def _score_structure(statistics: ModuleStatistics) -> dict[str, float | None]:
    return {n: score.compute(statistics) for n, score in STRUCTURE_SCORES.items() if score.compute}
