"""The positions of the fireflies, and all visited positions, derived from a study's trials.

Trial n belongs to firefly n mod the swarm's size, whose position is that of its last completed
trial. So a swarm depends only on the trials, not on when or in what order it read them.
"""

import math
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from optuna import Study
from optuna.distributions import BaseDistribution
from optuna.study import StudyDirection
from optuna.trial import FrozenTrial, TrialState

from sweep.search.firefly.cube import CategoricalAxis, create_axis

type Distributions = dict[str, BaseDistribution]
type Position = tuple[float, ...]
"""A point of the unit cube."""

MAX_CACHED_SWARMS = 256
"""For one study. Ranges that differ in every trial would otherwise grow the cache without limit."""


class Firefly(NamedTuple):
    """A completed trial. Fireflies sort from worst to best."""

    feasibility: float
    """The negated constraint violation: 0 is feasible."""
    gains: tuple[float, ...]
    """The objective values, negated where less is better."""
    trial_number: int
    position: Position

    def dominates(self, other: Firefly) -> bool:
        """Return whether it has less violation than other, or the same and Pareto-dominates it."""
        if self.feasibility != other.feasibility:
            return self.feasibility > other.feasibility
        pairs = zip(self.gains, other.gains, strict=True)
        return self.gains != other.gains and all(gain >= other_gain for gain, other_gain in pairs)


class Swarm:
    """The trials of a study that lie in one search space. A finished trial is read only once.

    Attributes:
        axes: By parameter name, sorted.
        is_categorical: A flag for each axis.
        fireflies: Those that have a completed trial, by index.
    """

    def __init__(self, space: Distributions, size: int) -> None:
        self.axes = {name: create_axis(space[name]) for name in sorted(space)}
        self.is_categorical = np.array([isinstance(a, CategoricalAxis) for a in self.axes.values()])
        self.fireflies: dict[int, Firefly] = {}
        self._size = size
        self._visited: set[Position] = set()
        self._read_count = 0
        self._unfinished_indices: list[int] = []

    def read_trials(self, study: Study) -> None:
        """Read the trials that are new, or were unfinished at the last call."""
        trials = study.get_trials(deepcopy=False)
        indices = [*self._unfinished_indices, *range(self._read_count, len(trials))]
        for index in indices:
            self._add_trial(trials[index], study.directions)
        self._read_count = len(trials)
        self._unfinished_indices = [i for i in indices if not trials[i].state.is_finished()]

    def decode_position(self, position: Sequence[float]) -> dict[str, Any]:
        """Return the parameter values at position."""
        pairs = zip(self.axes.items(), position, strict=True)
        return {name: axis.decode_coordinate(coordinate) for (name, axis), coordinate in pairs}

    def has_visited(self, values: Mapping[str, Any]) -> bool:
        """Return whether a trial in any state has these parameter values."""
        return self._encode_values(values) in self._visited

    def _add_trial(self, trial: FrozenTrial, directions: list[StudyDirection]) -> None:
        if any(map(math.isnan, position := self._encode_values(trial.params))):
            return
        self._visited.add(position)
        previous = self.fireflies.get(index := trial.number % self._size)
        is_latest = previous is None or previous.trial_number < trial.number
        if trial.state == TrialState.COMPLETE and is_latest:
            violation = sum(max(value, 0) for value in trial.constraints.values())
            gains = tuple(
                value if direction == StudyDirection.MAXIMIZE else -value
                for value, direction in zip(trial.values, directions, strict=True)
            )
            self.fireflies[index] = Firefly(-violation, gains, trial.number, position)

    def _encode_values(self, values: Mapping[str, Any]) -> Position:
        return tuple(
            axis.encode_value(values[name]) if name in values else math.nan
            for name, axis in self.axes.items()
        )


# The cache is outside the sampler, so that a sampler can be pickled and can serve several studies.
_SWARM_CACHE: WeakKeyDictionary[Study, dict[str, Swarm]] = WeakKeyDictionary()
_SWARM_CACHE_LOCK = threading.Lock()


@contextmanager
def acquire_swarm(study: Study, space: Distributions, size: int) -> Iterator[Swarm]:
    """Yield the up-to-date swarm of study in space, under a lock."""
    with _SWARM_CACHE_LOCK:
        swarms, key = _SWARM_CACHE.setdefault(study, {}), repr((space, size))
        swarms[key] = swarm = swarms.pop(key, None) or Swarm(space, size)
        if len(swarms) > MAX_CACHED_SWARMS:
            del swarms[next(iter(swarms))]  # the least recently used
        swarm.read_trials(study)
        yield swarm
