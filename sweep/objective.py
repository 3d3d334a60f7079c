"""The order of trials: first by constraint violation, then by the objective scores."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np

from algorithms.arrays import Floats, Mask
from sweep.config.search import Bounds, SearchSettings
from sweep.errors import InputError, describe_unknown
from sweep.scores import AGREEMENT_SCORES, Score

if TYPE_CHECKING:
    from pandas import DataFrame

type ScoreValues = Mapping[str, Any]
"""A trial's scores by name."""


@dataclass(frozen=True)
class Objective:
    """The scores to optimise, and the constraints.

    Attributes:
        signs: 1 for each score to maximise and -1 for each to minimise, in order of priority.
        constraints: The bounds of each constrained score.
    """

    signs: dict[str, int]
    constraints: Mapping[str, Bounds]

    @classmethod
    def from_settings(cls, settings: SearchSettings, scores: Mapping[str, Score]) -> Self:
        """Look up the scores that settings names.

        Raises:
            InputError: A score is unknown, or needs `average`.
        """
        for name in (*settings.objective, *settings.constraints):
            if name not in scores:
                raise InputError(describe_unknown("score", name, scores))
            if name in AGREEMENT_SCORES and not settings.average:
                raise InputError(
                    f"{name} compares perturbed trials with their twins, so it needs `average` "
                    "under [search], such as average = { fraction = 0.05 }."
                )
        signs = {name: 1 if scores[name].more_is_better else -1 for name in settings.objective}
        return cls(signs, settings.constraints)

    @property
    def columns(self) -> list[str]:
        """The scores that are optimised or constrained."""
        return list({**self.signs, **self.constraints})

    @property
    def directions(self) -> list[Literal["minimize", "maximize"]]:
        """The direction of each optimised score, as Optuna names it."""
        return ["maximize" if sign > 0 else "minimize" for sign in self.signs.values()]

    def compute_violation(self, scores: ScoreValues | DataFrame) -> Any:
        """Sum the excess over each bound, relative to that bound. 0 is feasible."""
        violation: Any = 0.0
        for name, bounds in self.constraints.items():
            for sign, bound in (-1, bounds.min), (1, bounds.max):
                if bound is not None:
                    violation += np.maximum(sign * (scores[name] - bound), 0) / (abs(bound) or 1)
        return violation

    def compute_gains(self, scores: ScoreValues | DataFrame) -> list[Any]:
        """Return the optimised scores, negated where less is better."""
        return [sign * scores[name] for name, sign in self.signs.items()]

    def compute_sort_key(self, scores: ScoreValues | None) -> tuple[float, ...]:
        """Return a key that sorts trials from worst to best. A failed trial's scores are None."""
        if scores is None:
            return (-math.inf,)
        return -self.compute_violation(scores), *self.compute_gains(scores)

    def improves_on(self, scores: ScoreValues | None, other: ScoreValues | None) -> bool:
        """Return whether scores has less violation than other, or the same and a higher gain."""
        key, other_key = self.compute_sort_key(scores), self.compute_sort_key(other)
        if key[0] != other_key[0]:
            return key[0] > other_key[0]
        return any(gain > other_gain for gain, other_gain in zip(key, other_key, strict=True))


def mark_pareto_front(gains: Floats) -> Mask:
    """Mark the rows of gains that no other row dominates."""
    is_on_front = np.zeros(len(gains), np.bool_)
    remaining = np.lexsort(-gains.T[::-1])
    while len(remaining):
        rows, best = gains[remaining], gains[remaining[0]]
        is_on_front[remaining[(rows == best).all(axis=1)]] = True
        remaining = remaining[(rows > best).any(axis=1)]
    return is_on_front
