"""The cost of a study, extrapolated from a few of its trials."""

import time
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from threadpoolctl import threadpool_limits

from sweep.config.consensus import ConsensusSettings
from sweep.errors import InputError
from sweep.methods.invocation import is_randomized
from sweep.runner.pool import sample_pool_shape
from sweep.runner.resolution import ResolvedStudy, count_robustness_trials
from sweep.search.space import ParameterSpace
from sweep.trial import Trial

SAMPLE_SIZE = 5
ROW_BYTES = 70
MAX_REPEATED_SECONDS = 15
"""A faster measurement is repeated, because the first one also loads the kernels."""


class _UnitCosts(NamedTuple):
    trial_seconds: float
    preparation_seconds: float
    trial_bytes: float


def estimate_study(resolved: ResolvedStudy) -> dict[str, Any]:
    """Return the fields that `--dry-run` prints, for the whole study, stored or not.

    For a search, a robustness study or a consensus, the counts are maxima.

    Raises:
        InputError: A method's shared step fails on the network.
    """
    trial_count = preparation_count = seconds = byte_count = 0.0
    for space in resolved.plan.spaces:
        with threadpool_limits(1):
            costs = _measure_costs(resolved, space)
        trials, preparations = _count_work(resolved, space)
        trial_count, preparation_count = trial_count + trials, preparation_count + preparations
        seconds += trials * costs.trial_seconds + preparations * costs.preparation_seconds
        byte_count += trials * costs.trial_bytes
    factory = resolved.executor_factory
    return {
        "trials": round(trial_count),
        "decompositions": round(preparation_count),
        "workers": factory.local_worker_count,
        "estimated_core_seconds": _round_estimate(seconds),
        "estimated_seconds": _round_estimate(seconds / factory.local_worker_count),
        "estimated_gb_a_worker": _round_estimate(factory.request.worker_bytes / 1e9),
        "estimated_store_mb": _round_estimate(byte_count / 1e6),
    }


def _count_work(resolved: ResolvedStudy, space: ParameterSpace) -> tuple[float, float]:
    """Return the number of trials and preparations of a space, on all graphs."""
    plan, budget = resolved.plan, resolved.study.search.trials
    trial_count, preparation_count = space.count_trials(budget), space.count_preparations(budget)
    counts = np.array([trial_count, preparation_count], float)
    total = counts * (1 + len(resolved.average_variants))
    if settings := resolved.study.robustness:
        points = space.iterate_arguments(space.method.uses_seed, "refine")
        randomized = any(is_randomized(space.method, resolved.network.graph, p) for p in points)
        repeated_share = count_robustness_trials(settings, plan) / plan.max_trial_count
        repeated = np.minimum(counts, trial_count * repeated_share)
        total = total + repeated * settings.count_graphs(is_randomized=randomized)
    consensus = resolved.study.consensus
    if consensus and consensus.includes_method(space.method.name):
        total = total + counts * _count_consensus_repeats(resolved, consensus)
    return float(total[0]), float(total[1])


def _count_consensus_repeats(resolved: ResolvedStudy, settings: ConsensusSettings) -> float:
    """Return the mean number of trials that the consensus adds for each pooled parameter set."""
    budget, robustness = resolved.study.search.trials, resolved.study.robustness
    spaces = (s for s in resolved.plan.spaces if settings.includes_method(s.method.name))
    set_count, copy_count = (
        sum(s.count_trials(budget) for s in spaces),
        len(resolved.average_variants),
    )
    if robustness and count_robustness_trials(robustness, resolved.plan) >= set_count:
        copy_count += robustness.perturbed_graph_count
    pooled_count, graph_count = sample_pool_shape(
        set_count, 1 + (settings.replicates or copy_count)
    )
    own_copy_count = graph_count - 1 if settings.replicates else 0
    return (
        pooled_count
        / set_count
        * (own_copy_count + graph_count * settings.requested_null_graph_count)
    )


def _measure_costs(resolved: ResolvedStudy, space: ParameterSpace) -> _UnitCosts:
    trials = _sample_trials(resolved, space)
    for _ in range(2):
        start_time = time.perf_counter()
        result, prepared = resolved.worker.run_preparation(trials[0].preparation)
        if result.error:
            raise InputError(f"{space.method.name} fails on this network: {result.error}")
        if (preparation_seconds := time.perf_counter() - start_time) > MAX_REPEATED_SECONDS:
            break
    outcomes = resolved.worker.run_trials(trials, prepared)
    if sum(outcome.seconds for outcome in outcomes) < MAX_REPEATED_SECONDS:
        outcomes = resolved.worker.run_trials(trials, prepared)
    sizes = [len(pa.compress(o.labels.data, "zstd")) for o in outcomes if o.labels is not None]
    trial_seconds = fmean(outcome.seconds for outcome in outcomes)
    return _UnitCosts(trial_seconds, preparation_seconds, ROW_BYTES + fmean(sizes or [0]))


def _sample_trials(resolved: ResolvedStudy, space: ParameterSpace) -> list[Trial]:
    """Return trials at the median of the shared parameters, and spread over the others."""
    shared = {name: space.get_quantile(name, 0.5) for name in space.method.shared_parameters}
    trials = {}
    for index in range(SAMPLE_SIZE):
        own = {name: space.get_quantile(name, (index + 0.5) / SAMPLE_SIZE) for name in space.axes}
        trial = next(resolved.plan.iterate_trials(space, own | shared))
        trials[trial.id] = trial
    return list(trials.values())


def _round_estimate(number: float) -> float:
    return float(f"{number:.2g}")
