"""The steps from partitions to a consensus, and the formulas that rank and test modules."""

from collections.abc import Sequence
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from algorithms.arrays import Floats, Graph, Ints, Ints32
from algorithms.consensus.candidates import collect_candidates, trim_modules
from algorithms.consensus.hierarchy import Hierarchy, build_hierarchy
from algorithms.consensus.selection import select_groups
from algorithms.consensus.significance import Evidence, compute_q_values
from algorithms.consensus.statistics import EdgeStatistics, compute_edge_statistics
from algorithms.consensus.support import Replicates, compute_recurrence
from algorithms.groups import Groups, compute_group_sizes

MAX_CANDIDATE_TRIALS = 200
"""The first trials, whose modules are candidates. A module that recurs is in one of these."""
SYSTEM_WEIGHT = 250
MAX_SYSTEM_SIZE = 150
"""The term for large systems stops growing at this size."""
MIN_SYSTEM_NODE_COUNT = 1500
"""In that term a smaller network counts as this large, so that size alone does not rank."""
MAX_NULL_SUPPORT_THRESHOLD = 0.2
MIN_MODULE_LIMIT = 200
"""`max_modules_per_protein` never allows fewer modules than this."""


class Criteria(NamedTuple):
    """Which candidates to select. The fields are keys of a study's [consensus] table."""

    min_size: int = 3
    min_support: float = 0.2
    min_score: float = 0.0
    max_overlap: float = 0.7
    trim_size: int | None = None

    def relax_for_null(self) -> Criteria:
        """Return thresholds under which a null graph has modules of all sizes to compare with."""
        min_support = min(self.min_support, MAX_NULL_SUPPORT_THRESHOLD)
        return self._replace(min_size=min(self.min_size, 3), min_support=min_support, min_score=0.0)


class Selection(NamedTuple):
    """The modules of one graph, best first. Confidence has a value for each of groups.indices."""

    groups: Groups
    support: Floats
    cohesiveness: Floats
    confidence: Floats
    evidence: Evidence


class Consensus(NamedTuple):
    """The kept modules, best first. The q-values are NaN if no null graph was given."""

    groups: Groups
    support: Floats
    cohesiveness: Floats
    confidence: Floats
    q_values: Floats
    hierarchy: Hierarchy
    passed_count: int
    """The number of modules before `max_modules_per_protein` was applied."""


def select_modules(graph: Graph, replicates: Replicates, criteria: Criteria) -> Selection:
    """Pool the modules of many trials, and select those that are good and not redundant.

    Args:
        graph: Adjacency matrix of a network or a null graph.
        replicates: The partitions of graph and of its perturbed copies. Without a copy, each
            partition counts as a replicate.
        criteria: The thresholds.

    Returns:
        The modules, best first. They do not depend on how the partitions number their modules.
    """
    if trim_size := criteria.trim_size:
        replicates = [[trim_modules(graph, x, trim_size) for x in trials] for trials in replicates]
    if len(replicates) == 1:  # every module would match itself
        replicates = [[labels] for labels in replicates[0]]
    partitions = islice(chain.from_iterable(replicates), MAX_CANDIDATE_TRIALS)
    groups = collect_candidates(partitions, graph.shape[0], criteria.min_size)
    support, persistence, confidence = compute_recurrence(groups, replicates)
    sizes, edges = compute_group_sizes(groups), compute_edge_statistics(graph, groups)
    score = persistence * edges.density * np.sqrt(sizes) * edges.cohesiveness**0.25
    min_novelty = np.maximum(
        _divide_threshold(criteria.min_support, support),
        _divide_threshold(criteria.min_score, score),
    )
    ranking_score = support * _compute_ranking_score(edges, sizes, graph.shape[0])
    rows, novelty = select_groups(groups, ranking_score, min_novelty, criteria.max_overlap)
    statistics = support * np.sqrt(edges.density) * edges.surprise / sizes
    return Selection(
        groups[rows],
        support[rows],
        edges.cohesiveness[rows],
        _select_entries(groups, confidence, rows),
        Evidence(sizes[rows], statistics[rows], novelty),
    )


def build_consensus(
    selection: Selection,
    nulls: Sequence[Evidence],
    *,
    max_fdr: float,
    max_modules_per_protein: float | None = None,
) -> Consensus:
    """Keep the modules with a q-value of at most max_fdr, and arrange them in a hierarchy.

    Args:
        selection: Result of `select_modules` on the network.
        nulls: The evidence of the same on each null graph. Without any, every module is kept.
        max_fdr: The false discovery rate.
        max_modules_per_protein: Of the modules that pass, keep this many per node: those with
            the highest test statistic · novelty.
    """
    q_values = np.full(len(selection.support), np.nan)
    if nulls:
        q_values = compute_q_values(selection.evidence, nulls)
    rows = np.flatnonzero(np.isnan(q_values) | (q_values <= max_fdr))
    passed_count = len(rows)
    if max_modules_per_protein:
        limit = int(max_modules_per_protein * selection.groups.shape[1])
        priority = (selection.evidence.statistics * selection.evidence.novelty)[rows]
        rows = np.sort(rows[np.argsort(-priority, kind="stable")[: max(limit, MIN_MODULE_LIMIT)]])
    groups = selection.groups[rows]
    return Consensus(
        groups,
        selection.support[rows],
        selection.cohesiveness[rows],
        _select_entries(selection.groups, selection.confidence, rows),
        q_values[rows],
        build_hierarchy(groups),
        passed_count,
    )


def _compute_ranking_score(edges: EdgeStatistics, sizes: Ints32, node_count: int) -> Floats:
    """Add a term for dense complexes to one for large systems, so that both scales rank high."""
    density, cohesiveness, mean_weight, surprise = edges
    complex_term = cohesiveness**0.8 * density**1.3 * mean_weight * np.sqrt(surprise)
    share = np.minimum(sizes, MAX_SYSTEM_SIZE) / max(node_count, MIN_SYSTEM_NODE_COUNT)
    # The last factor is 0 for the whole network, whose cohesiveness is high in any graph.
    system_term = SYSTEM_WEIGHT * cohesiveness * share * (1 - (sizes / node_count) ** 4)
    ranking_score: Floats = complex_term + system_term
    return ranking_score


def _divide_threshold(threshold: float, values: Floats) -> Floats:
    """Return the novelty at which values · novelty equals threshold."""
    return threshold / np.maximum(values, 1e-300)


def _select_entries(groups: Groups, values: Floats, rows: Ints) -> Floats:
    """Return the values, one for each entry of groups.indices, that belong to groups[rows]."""
    return csr_array((values, groups.indices, groups.indptr), shape=groups.shape)[rows].data
