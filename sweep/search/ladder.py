"""The hierarchical search of the SHC paper: raise one parameter in equal steps."""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np
from threadpoolctl import threadpool_limits

from algorithms.graph import find_components
from sweep.config.search import SearchSettings
from sweep.errors import InputError
from sweep.methods.invocation import reject_unconverged, run_prepare
from sweep.methods.parameters import Values
from sweep.objective import ScoreValues
from sweep.search.plan import TrialPlan
from sweep.search.space import ParameterSpace


class LadderProposer:
    """Raises a parameter until each component is one module, or to the top of its range.

    The method's `ladder` gives the start and the step. Values below the range are skipped.

    Raises:
        InputError: The method has no ladder, or the space varies another parameter.
    """

    def __init__(self, plan: TrialPlan, space: ParameterSpace, settings: SearchSettings) -> None:
        method, graph = space.method, plan.network.graph
        if method.ladder is None:
            raise InputError(
                f"{method.name} has no ladder, which is for shc's epsilon. Choose a sampler from: "
                "firefly, grid, random, tpe."
            )
        self._name, compute_start_and_step = method.ladder
        value_range = space.ranges.get(self._name)
        varies_only_name = space.proposed == (self._name,) and space.grid_size == 1
        if not value_range or not varies_only_name or settings.options:
            raise InputError(
                f"{method.name}: the ladder takes a range of {self._name}, one value of every "
                "other parameter, and no options. Or choose from: firefly, grid, random, tpe."
            )
        (trial,) = plan.iterate_trials(space, {self._name: value_range.low})
        with threadpool_limits(1), reject_unconverged():
            prepared = run_prepare(
                method, graph, dict(trial.preparation.values), trial.preparation.seed
            )
        start, step = compute_start_and_step(prepared, trial.values)
        self._values = _iterate_steps(start, step, value_range.low, value_range.high)
        components = find_components(graph).labels
        self._component_count = len(np.unique(components[components >= 0]))

    def propose_values(self) -> Values | None:
        """Return the next value, or None after the last."""
        return next(({self._name: value} for value in self._values), None)

    def record_scores(self, scores: Sequence[ScoreValues | None]) -> None:
        """Stop once a trial has one module for each component."""
        if any(row and row["n_modules"] <= self._component_count for row in scores):
            self._values = iter(())


def _iterate_steps(start: float, step: float, low: float, high: float) -> Iterator[float]:
    """Yield each start + n·step from low to high, or else the bound that is nearest to start."""
    first_index = max(math.ceil((low - start) / step), 0) if step > 0 else 0
    yield min(max(start + first_index * step, low), high)
    if start + step > start:
        values = (start + index * step for index in itertools.count(first_index + 1))
        yield from itertools.takewhile(lambda value: value <= high, values)
