"""The consensus of a study, from the stored labels of its pooled trials."""

import logging
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from algorithms.consensus import Consensus, Criteria, Selection, build_consensus, select_modules
from sweep.config.consensus import ConsensusSettings
from sweep.runner.pool import TrialPool
from sweep.runner.resolution import ResolvedStudy
from sweep.search.plan import LabelReader
from sweep.variant import GraphVariant

MIN_EDGE_COUNT = 50
MIN_REWIRED_FRACTION = 0.5
"""A null graph that keeps more of the network's edges also keeps its modules."""
MAX_THREADS = 4
"""Each holds the labels of one graph's pooled trials."""

logger = logging.getLogger(__name__)


class NullPlan(NamedTuple):
    """The null graphs to run. If the study asks for some and there are none, the reason."""

    null_graphs: range
    untested_reason: str | None = None


class ConsensusOutcome(NamedTuple):
    """The modules, and the manifest's `significance` entry."""

    modules: Consensus
    significance: dict[str, Any]


def plan_null_graphs(resolved: ResolvedStudy, settings: ConsensusSettings) -> NullPlan:
    """Return the requested null graphs, unless rewiring cannot randomise the network."""
    graph = resolved.network.graph
    if not settings.requested_null_graph_count:
        return NullPlan(range(0))
    if (edge_count := graph.nnz // 2) < MIN_EDGE_COUNT:
        return NullPlan(
            range(0),
            f"the network is too small to rewire: it has {edge_count} edges, and null graphs "
            f"need {MIN_EDGE_COUNT}",
        )
    null_graph = resolved.worker.get_graph(GraphVariant(null_graph=0))
    rewired_fraction = 1 - (graph.sign() * null_graph.sign()).nnz / graph.nnz
    if rewired_fraction < MIN_REWIRED_FRACTION:
        return NullPlan(
            range(0),
            "the network is too dense, or its degrees are too uneven, to rewire: keeping the "
            f"degrees changes {rewired_fraction:.0%} of its edges, and null graphs need "
            f"{MIN_REWIRED_FRACTION:.0%}",
        )
    return NullPlan(range(settings.requested_null_graph_count))


def compute_consensus(
    resolved: ResolvedStudy,
    settings: ConsensusSettings,
    pool: TrialPool,
    null_plan: NullPlan,
    succeeded_ids: list[str],
    read_labels: LabelReader,
) -> ConsensusOutcome:
    """Select modules on the network and on each null graph, and keep the significant ones.

    A trial is used only if it succeeded on all of them, so that they are compared like with like.

    Args:
        resolved: The study.
        settings: Its [consensus] table.
        pool: The trials, which have all run.
        null_plan: The null graphs that they ran on.
        succeeded_ids: The study's trials that have labels.
        read_labels: Reads their labels. Several threads call it.
    """
    null_graphs, untested_reason = null_plan
    trial_ids = {n: np.array(pool.list_trial_ids(n), np.str_) for n in (None, *null_graphs)}
    has_labels = np.isin(list(trial_ids.values()), succeeded_ids)
    is_used = has_labels.all(axis=0)
    if dropped_count := np.count_nonzero(has_labels[0] & ~is_used):
        if is_used.any():
            logger.warning(
                f"The consensus omits {dropped_count:,} trials that failed on a null graph."
            )
        else:
            is_used, null_graphs = has_labels[0], range(0)
            untested_reason = "every pooled trial failed on a null graph"

    def select_on_graph(null_graph: int | None, criteria: Criteria) -> Selection:
        rows = [
            ids[used].tolist() for ids, used in zip(trial_ids[null_graph], is_used, strict=True)
        ]
        labels = read_labels([trial_id for row in rows for trial_id in row])
        replicates = [[labels[trial_id] for trial_id in row] for row in rows if row]
        graph = resolved.worker.get_graph(pool.list_variants(null_graph)[0])
        return select_modules(graph, replicates, criteria)

    criteria = Criteria(**settings.model_dump(include=set(Criteria._fields)))
    thread_count = min(resolved.executor_factory.local_worker_count, MAX_THREADS)
    with threadpool_limits(1), ThreadPoolExecutor(thread_count) as threads:
        future = threads.submit(select_on_graph, None, criteria)
        nulls = list(
            threads.map(
                lambda n: select_on_graph(n, criteria.relax_for_null()).evidence, null_graphs
            )
        )
        selection = future.result()
    modules = build_consensus(
        selection,
        nulls,
        max_fdr=settings.max_fdr,
        max_modules_per_protein=settings.max_modules_per_protein,
    )
    significance = {
        "pooled_trial_count": int(is_used.sum()),
        "null_graph_count": len(nulls),
        "candidate_count": len(selection.support),
        "passed_count": modules.passed_count,
        "untested_reason": untested_reason,
    }
    return ConsensusOutcome(modules, significance)
