"""Which trials a consensus pools, on the network and on each null graph."""

import logging
from dataclasses import dataclass
from typing import Self

import pandas as pd

from sweep.config.consensus import ConsensusSettings
from sweep.config.study import Study
from sweep.frames import convert_to_records
from sweep.ranking import drop_baseline_replicates, select_candidates
from sweep.search.plan import TrialPlan
from sweep.trial import Trial
from sweep.variant import ORIGINAL_GRAPH, GraphVariant, iterate_perturbed_variants

MAX_POOLED_TRIALS = 1000
"""A larger study is sampled, which bounds both the memory and the trials on null graphs."""
MIN_POOLED_GRAPHS = 8
"""Sampling drops perturbed graphs down to this many graphs before it drops parameter sets."""

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class TrialPool:
    """Parameter sets, each of which is pooled on the network and on the same perturbed graphs.

    Attributes:
        plan: Creates the trials.
        trials: The parameter sets, as trials on the network itself.
        perturbed_variants: The copies of the network.
        components: The study's `network.components`.
    """

    plan: TrialPlan
    trials: list[Trial]
    perturbed_variants: list[GraphVariant]
    components: str

    @classmethod
    def from_trials(
        cls, table: pd.DataFrame, plan: TrialPlan, study: Study, settings: ConsensusSettings
    ) -> Self:
        """Select among the rows of a study's trials. A sample depends on their ids alone."""
        table = table[table["method"].map(settings.includes_method).astype(bool)]
        components, twins = study.network.components, select_candidates(table)
        if settings.noise:
            variants = list(iterate_perturbed_variants(settings.noise, components))
        else:
            variants = _list_complete_variants(table, study, twins["trial_id"])
        set_count, graph_count = sample_pool_shape(len(twins), 1 + len(variants))
        if set_count * graph_count < len(twins) * (1 + len(variants)):
            logger.info(
                f"The consensus pools a sample: {set_count:,} of {len(twins):,} parameter sets, "
                f"on {graph_count:,} of {1 + len(variants):,} graphs."
            )
        rows = convert_to_records(twins.sort_values("trial_id")[:set_count])
        return cls(
            plan, list(map(plan.restore_trial, rows)), variants[: graph_count - 1], components
        )

    def list_variants(self, null_graph: int | None) -> list[GraphVariant]:
        """List a null graph, or for None the network, and then its perturbed copies."""
        variants = [ORIGINAL_GRAPH, *self.perturbed_variants]
        if null_graph is None:
            return variants
        return [v._replace(null_graph=null_graph, components=self.components) for v in variants]

    def list_trial_ids(self, null_graph: int | None) -> list[list[str]]:
        """List the id of each parameter set on each of `list_variants(null_graph)`."""
        return [
            [self.plan.move_trials([trial], variant)[0].id for trial in self.trials]
            for variant in self.list_variants(null_graph)
        ]


def sample_pool_shape(set_count: int, graph_count: int) -> tuple[int, int]:
    """Return how many of a study's parameter sets, and of its graphs, are pooled."""
    graph_count = min(graph_count, max(MIN_POOLED_GRAPHS, MAX_POOLED_TRIALS // max(set_count, 1)))
    return min(set_count, MAX_POOLED_TRIALS // graph_count), graph_count


def _list_complete_variants(
    table: pd.DataFrame, study: Study, twin_ids: pd.Series[str]
) -> list[GraphVariant]:
    """List the perturbed graphs that every twin ran on. On any other, a scale may be missing."""
    table = drop_baseline_replicates(table, study.robustness, study.search.average)
    graphs = table[table["twin_id"].isin(twin_ids)].groupby(
        ["replicate", "perturbation", "fraction"]
    )
    rows = graphs.first()[graphs.size() == len(twin_ids)].reset_index()
    return list(map(GraphVariant.from_row, convert_to_records(rows)))
