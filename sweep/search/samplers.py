"""Proposals from an Optuna sampler, through ask and tell on an in-memory study."""

import inspect
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import optuna
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)
from optuna.samplers import BaseSampler, RandomSampler, TPESampler
from optuna.trial import TrialState

from sweep.config.search import SearchSettings
from sweep.errors import InputError, describe_unknown, prefix_errors
from sweep.methods.parameters import Values
from sweep.objective import Objective, ScoreValues
from sweep.search.firefly import FireflySampler
from sweep.search.space import ParameterSpace

type Point = tuple[Any, ...]
"""The values of the proposed parameters."""

SAMPLERS: dict[str, type[BaseSampler]] = {
    "firefly": FireflySampler,
    "random": RandomSampler,
    "tpe": TPESampler,
}
"""To add a sampler, add its class here and its name to `SearchSettings.sampler`."""

MAX_REPEATED_PROPOSALS = 5
"""After this many in a row, a random new point replaces the sampler's."""
MAX_DRAWS_PER_POINT = 50
"""If this many random draws for each known point find no new one, the space is exhausted."""


class OptunaProposer:
    """Asks a sampler until it proposes a new point. A repeat is told its earlier scores."""

    def __init__(
        self, space: ParameterSpace, settings: SearchSettings, objective: Objective, seed: int
    ) -> None:
        self._space, self._objective = space, objective
        self._point_count = space.proposal_count
        self._distributions = build_distributions(space)
        self._fallback_sampler = RandomSampler(seed=(seed + 1) % 2**32)
        with silence_optuna():
            sampler = _create_sampler(settings, seed % 2**32)
            self._study = optuna.create_study(sampler=sampler, directions=objective.directions)
        self._scores: dict[Point, ScoreValues | None] = {}
        self._pending: dict[Point, list[optuna.Trial]] = {}

    def propose_values(self) -> Values | None:
        """Return values that were not proposed before, or None if the space is exhausted."""
        if len(self._scores) + len(self._pending) >= self._point_count:
            return None
        for repeat_count in range(MAX_REPEATED_PROPOSALS + 1):
            if repeat_count == MAX_REPEATED_PROPOSALS and not self._enqueue_new_point():
                self._point_count = 0
                break
            trial = self._study.ask(self._distributions)
            if (point := self._snap_point(trial.params)) in self._scores:
                self._finish_trial(trial, self._scores[point])
            elif point in self._pending:
                self._pending[point].append(trial)
            else:
                self._pending[point] = [trial]
                return dict(zip(self._distributions, point, strict=True))
        return None

    def record_scores(self, scores: Sequence[ScoreValues | None]) -> None:
        """Take the scores of the proposals since the last call. A failed one has None."""
        for (point, trials), point_scores in zip(self._pending.items(), scores, strict=True):
            self._scores[point] = point_scores
            for trial in trials:
                self._finish_trial(trial, point_scores)
        self._pending = {}

    def _finish_trial(self, trial: optuna.Trial, scores: ScoreValues | None) -> None:
        with silence_optuna():
            if scores is None:
                self._study.tell(trial, state=TrialState.FAIL)
                return
            if self._objective.constraints:
                trial.set_constraint("violation", self._objective.compute_violation(scores))
            self._study.tell(trial, [scores[name] for name in self._objective.signs])

    def _snap_point(self, values: Values) -> Point:
        return tuple(self._space.snap_value(name, values[name]) for name in self._distributions)

    def _enqueue_new_point(self) -> bool:
        draw, dummy = self._fallback_sampler.sample_independent, optuna.create_trial(value=0)
        for _ in range(MAX_DRAWS_PER_POINT * (len(self._scores) + len(self._pending) + 1)):
            values = {n: draw(self._study, dummy, n, d) for n, d in self._distributions.items()}
            point = self._snap_point(values)
            if point not in self._scores and point not in self._pending:
                self._study.enqueue_trial(values)
                return True
        return False


def build_distributions(space: ParameterSpace) -> dict[str, BaseDistribution]:
    """Describe the proposed parameters to Optuna. A list is a set of categories."""
    distributions: dict[str, BaseDistribution] = {}
    for name in space.proposed:
        axis, value_range = space.axes[name], space.ranges.get(name)
        if value_range is None:
            distributions[name] = CategoricalDistribution(axis)
            continue
        log, step = value_range.log, value_range.step
        if space.method.parameter_types[name] is int:
            distributions[name] = IntDistribution(axis[0], axis[-1], log, int(step or 1))
        else:
            distributions[name] = FloatDistribution(axis[0], axis[-1], log, step)
    return distributions


@contextmanager
def silence_optuna() -> Iterator[None]:
    """Suppress Optuna's log line for each study and trial, then restore the caller's level."""
    level = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(logging.ERROR)
    try:
        yield
    finally:
        optuna.logging.set_verbosity(level)


def _create_sampler(settings: SearchSettings, seed: int) -> BaseSampler:
    # A ladder over a space without proposed parameters comes here too, for its only point.
    sampler_class: Any = SAMPLERS.get(settings.sampler, RandomSampler)
    options = dict(inspect.signature(sampler_class).parameters)
    del options["seed"]
    with prefix_errors("search.options"):
        for name, value in settings.options.items():
            if name not in options:
                raise InputError(describe_unknown(f"{settings.sampler} option", name, options))
            takes_function = "Callable" in str(options[name].annotation)
            must_be_positive = name in ("n_ei_candidates", "prior_weight")
            if (
                isinstance(value, str | list | dict)
                or takes_function
                or (must_be_positive and not value > 0)
            ):
                raise InputError(f"{name} cannot be {value!r}.")
        try:
            sampler: BaseSampler = sampler_class(seed=seed, **settings.options)
        except (TypeError, ValueError) as error:
            raise InputError(str(error)) from None
    return sampler
