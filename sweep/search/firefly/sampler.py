"""The sampler, and how it moves a firefly."""

import math
from itertools import filterfalse, islice
from numbers import Integral, Real
from typing import Any
from zlib import crc32

import numpy as np
from optuna import Study
from optuna.distributions import BaseDistribution
from optuna.samplers import BaseSampler
from optuna.search_space import intersection_search_space
from optuna.trial import FrozenTrial, TrialState

from algorithms.arrays import Floats
from sweep.search.firefly.swarm import Distributions, Firefly, Swarm, acquire_swarm

STEP_WIDTH_FACTORS = 1.2 ** np.arange(64)[:, None]
"""A random step to a visited position is drawn again, with its width times the next factor."""
MAX_STEP_WIDTH = 2.0
"""After reflection, a step of this width is uniform over the cube from any position."""


class FireflySampler(BaseSampler):
    """Move x toward each brighter y by attractiveness·exp(-absorption·r²)·(y - x), then at random.

    Trial n belongs to firefly n mod `fireflies`, whose position is that of its last completed
    trial. Brighter means less constraint violation or, at equal violation, Pareto-dominating. The
    sampler is stateless: a new one with the same seed continues a stored study exactly.

    Args:
        seed: With a trial's number, it fixes that trial's random draws.
        fireflies: The size of the swarm. Each starts at a random point.
        attractiveness: The fraction of the distance to a brighter firefly that is moved at r = 0.
        absorption: The rate at which attraction decays with the distance r in the unit cube.
        randomness: The width of the uniform random step, as a fraction of each range.

    Raises:
        ValueError: An argument has the wrong type or is out of range.
    """

    def __init__(
        self,
        *,
        seed: int | None = None,
        fireflies: int = 12,
        attractiveness: float = 0.3,
        absorption: float = 1.0,
        randomness: float = 0.15,
    ) -> None:
        if seed is not None:
            _validate_option("seed", seed, Integral, 0)
        _validate_option("fireflies", fireflies, Integral, 1)
        _validate_option("attractiveness", attractiveness, Real, 0, 1)
        _validate_option("absorption", absorption, Real, 0)
        _validate_option("randomness", randomness, Real, 0, 1)
        self._entropy = np.random.SeedSequence(seed).entropy
        self._fireflies, self._attractiveness = int(fireflies), attractiveness
        self._absorption, self._randomness = absorption, randomness

    def infer_relative_search_space(self, study: Study, trial: FrozenTrial) -> Distributions:
        """Return the parameters that the last completed trials share, or else the first trial's."""
        trials = study.get_trials(deepcopy=False)
        complete = (other for other in reversed(trials) if other.state == TrialState.COMPLETE)
        if recent := list(islice(complete, self._fireflies)):
            space = intersection_search_space(recent)
        else:
            space = trials[0].distributions if trials else {}
        return {name: space[name] for name in sorted(space) if not space[name].single()}

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: Distributions
    ) -> dict[str, Any]:
        """Move the trial's firefly, to an unvisited position if any candidate is one."""
        if not search_space:
            return {}
        with acquire_swarm(study, search_space, self._fireflies) as swarm:
            positions = self._draw_positions(swarm, trial.number)
            unvisited = filterfalse(swarm.has_visited, map(swarm.decode_position, positions))
            return next(unvisited, None) or swarm.decode_position(positions[0])

    def sample_independent(
        self,
        study: Study,
        trial: FrozenTrial,
        param_name: str,
        param_distribution: BaseDistribution,
    ) -> Any:
        """Move along one parameter that is new or conditional, among the trials that have it."""
        with acquire_swarm(study, {param_name: param_distribution}, self._fireflies) as swarm:
            return swarm.decode_position(self._draw_positions(swarm, trial.number)[0])[param_name]

    def _draw_positions(self, swarm: Swarm, trial_number: int) -> list[list[float]]:
        """Return candidate positions for a trial's firefly, in order of increasing step width."""
        # The names give independent draws to parameters that are sampled one by one.
        key = trial_number, crc32(repr(list(swarm.axes)).encode())
        rng = np.random.default_rng(np.random.SeedSequence(self._entropy, spawn_key=key))
        draws, positions = rng.random((2, len(STEP_WIDTH_FACTORS), len(swarm.axes)))
        if firefly := swarm.fireflies.get(trial_number % self._fireflies):
            position = self._apply_attraction(swarm, firefly, rng)
            widths = np.minimum(self._randomness * STEP_WIDTH_FACTORS, MAX_STEP_WIDTH)
            categorical = np.where(draws < widths, positions, position)
            numeric = _reflect_into_cube(position + widths * (draws - 0.5))
            positions = np.where(swarm.is_categorical, categorical, numeric)
        candidates: list[list[float]] = positions.tolist()
        return candidates

    def _apply_attraction(self, swarm: Swarm, firefly: Firefly, rng: np.random.Generator) -> Floats:
        """Return firefly's position after a move toward each that dominates it, the best last."""
        position, is_categorical = np.array(firefly.position), swarm.is_categorical
        dominating = sorted(other for other in swarm.fireflies.values() if other.dominates(firefly))
        for target in np.array([other.position for other in dominating]):
            offset = np.where(is_categorical, target != position, target - position)
            attraction = self._attractiveness * math.exp(-self._absorption * (offset @ offset))
            # Categories cannot be interpolated, so attraction is the probability of a switch.
            categorical = np.where(rng.random(len(position)) < attraction, target, position)
            position = np.where(is_categorical, categorical, position + attraction * offset)
        return position


def _reflect_into_cube(positions: Floats) -> Floats:
    """Reflect coordinates at 0 and 1. Clipping would concentrate proposals on the bounds."""
    return np.asarray(1 - abs(1 - abs(positions)))


def _validate_option(name: str, value: Any, kind: type, low: float, high: float = math.inf) -> None:
    number: Any = value if isinstance(value, kind) and not isinstance(value, bool) else math.nan
    if not low <= number <= high or number == math.inf:
        expected = "an integer" if kind is Integral else "a finite number"
        limits = f"from {low} to {high}" if high < math.inf else f"of at least {low}"
        raise ValueError(f"{name} must be {expected} {limits}, not {value!r}.")
