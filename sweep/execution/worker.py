"""The worker, which runs methods and scores their labels for every executor."""

import time
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

import scipy.linalg  # noqa: F401  (loads SciPy's own BLAS, so that thread limits reach it)

from algorithms.arrays import Graph, Labels
from algorithms.igraph_access import lock_generator
from algorithms.metrics.agreement import compute_agreement
from sweep.execution.readonly import make_readonly
from sweep.methods.dependencies import uses_package
from sweep.methods.invocation import compute_labels, run_prepare
from sweep.methods.method import Method
from sweep.scores import Scorer
from sweep.trial import Outcome, Preparation, Trial
from sweep.variant import GRAPH_CACHE_SIZE, GraphVariant


class PreparationResult(NamedTuple):
    """What the driver learns of a shared step, without fetching its value."""

    byte_count: int
    error: str | None = None


@dataclass
class Worker:
    """Runs preparations and trials on one network.

    Attributes:
        graph: The network's graph.
        methods: The study's methods, by name.
        scorer: The study's scores.
        study_seed: The seed of perturbed and null graphs.
    """

    graph: Graph
    methods: Mapping[str, Method]
    scorer: Scorer = field(default_factory=Scorer)
    study_seed: int = 0

    def __post_init__(self) -> None:
        self.graph, _ = make_readonly(self.graph)
        self._get_variant = lru_cache(GRAPH_CACHE_SIZE)(self._build_variant)
        # Its own cache, since the copies of a null graph would evict it before all are built.
        self._get_base_graph = lru_cache(GRAPH_CACHE_SIZE)(self._build_base_graph)
        # igraph has one generator for the process, so a user's calls to it are never thread-safe.
        self._concurrent_methods = {
            name
            for name, method in self.methods.items()
            if method.thread_safe and not uses_package((method.prepare, method.cluster), "igraph")
        }

    def get_graph(self, variant: GraphVariant) -> Graph:
        """Return a read-only variant of the graph, from the cache if it was used recently."""
        return self._get_variant(variant)[0]

    def compute_prepared_value(self, preparation: Preparation) -> tuple[Any, int]:
        """Return a shared step's read-only value and its bytes, or raise the method's exception."""
        name, values, seed, variant = preparation
        with self._lock_method(name):
            graph = self.get_graph(variant)
            return make_readonly(run_prepare(self.methods[name], graph, dict(values), seed))

    def compute_labels(self, trial: Trial, prepared: Any) -> Labels:
        """Return a trial's labels, or raise the method's exception."""
        with self._lock_method(trial.method):
            graph = self.get_graph(trial.preparation.variant)
            return compute_labels(
                self.methods[trial.method], graph, prepared, trial.values, trial.seed
            )

    def run_preparation(self, preparation: Preparation) -> tuple[PreparationResult, Any]:
        """Run a shared step, and return its result and value. An exception becomes the error."""
        try:
            value, byte_count = self.compute_prepared_value(preparation)
        except (Exception, SystemExit) as error:
            return PreparationResult(0, _format_error(error)), None
        return PreparationResult(byte_count), value

    def run_trials(self, trials: Sequence[Trial], prepared: Any) -> list[Outcome]:
        """Run and score trials that share a preparation. An exception fails only its trial."""
        with self._lock_method(trials[0].method):  # so that waiting counts as no trial's time
            return [self._run_trial(trial, prepared) for trial in trials]

    def _run_trial(self, trial: Trial, prepared: Any) -> Outcome:
        start_time = time.perf_counter()
        try:
            labels = self.compute_labels(trial, prepared)
            graph, achieved_fraction = self._get_variant(trial.preparation.variant)
            scores = self.scorer.score_labels(graph, labels)
            if trial.twin:
                scores |= compute_agreement(trial.twin.labels, labels)
        except (Exception, SystemExit) as error:
            return Outcome(time.perf_counter() - start_time, None, {}, _format_error(error))
        return Outcome(time.perf_counter() - start_time, labels, scores, None, achieved_fraction)

    def _build_variant(self, variant: GraphVariant) -> tuple[Graph, float | None]:
        base_graph = self._get_base_graph(variant.null_graph)
        return make_readonly(variant.perturb_graph(base_graph, self.study_seed))[0]

    def _build_base_graph(self, null_graph: int | None) -> Graph:
        return GraphVariant(null_graph=null_graph).build_graph(self.graph, self.study_seed)[0]

    def _lock_method(self, name: str) -> AbstractContextManager[None]:
        """Serialise the methods that are not thread-safe, any of which may seed igraph."""
        return nullcontext() if name in self._concurrent_methods else lock_generator()


def _format_error(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"
