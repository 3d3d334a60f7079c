"""The axes of the unit cube: each maps one parameter's values to coordinates in [0, 1]."""

import math
from typing import Any

from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)


class NumericAxis:
    """Numbers on a linear or log scale. With a step, the bounds get a full cell like any value."""

    def __init__(self, distribution: FloatDistribution | IntDistribution) -> None:
        self._low, self._high = distribution.low, distribution.high
        self._step, self._is_log = distribution.step, distribution.log
        self._is_integer = isinstance(distribution, IntDistribution)
        margin = (self._step or 0) / 2
        self._start = self._apply_scale(self._low - margin)
        self._length = self._apply_scale(self._high + margin) - self._start

    def encode_value(self, value: Any) -> float:
        """Return the coordinate of value, or NaN if it is out of range."""
        if not isinstance(value, int | float) or not self._low <= value <= self._high:
            return math.nan
        value = self._round_to_step(value)  # 0.1 * 3 and 0.3 must have one coordinate
        return (self._apply_scale(value) - self._start) / (self._length or 1)

    def decode_coordinate(self, coordinate: float) -> float:
        """Return the allowed value at coordinate."""
        scaled = self._start + coordinate * self._length
        value = self._round_to_step(math.exp(scaled) if self._is_log else scaled)
        value = min(max(value, self._low), self._high)
        return value if self._is_integer else float(value)

    def _apply_scale(self, value: float) -> float:
        return math.log(value) if self._is_log else value

    def _round_to_step(self, value: float) -> float:
        low, step = self._low, self._step
        return low + round((value - low) / step) * step if step else value


class CategoricalAxis:
    """Unordered choices, in cells of equal width."""

    def __init__(self, distribution: CategoricalDistribution) -> None:
        self._distribution, self._choices = distribution, distribution.choices

    def encode_value(self, value: Any) -> float:
        """Return the centre of value's cell, or NaN if it is not a choice."""
        try:
            return (self._distribution.to_internal_repr(value) + 0.5) / len(self._choices)
        except ValueError:
            return math.nan

    def decode_coordinate(self, coordinate: float) -> Any:
        """Return the choice whose cell contains coordinate."""
        return self._choices[min(int(coordinate * len(self._choices)), len(self._choices) - 1)]


def create_axis(distribution: BaseDistribution) -> NumericAxis | CategoricalAxis:
    """Return the axis of a parameter. Raises TypeError for any other kind of distribution."""
    if isinstance(distribution, CategoricalDistribution):
        return CategoricalAxis(distribution)
    if isinstance(distribution, FloatDistribution | IntDistribution):
        return NumericAxis(distribution)
    raise TypeError(f"FireflySampler takes floats, integers and categories, not {distribution}.")
