"""The values that one [[methods]] entry allows for each parameter."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from sweep.config.search import SearchSettings
from sweep.config.study import Range
from sweep.errors import InputError, prefix_errors
from sweep.methods.method import Method
from sweep.methods.parameters import Values, list_named_parameters, validate_values

MAX_VALUES_PER_PARAMETER = 1_000_000
MIN_DEFAULT_STEP_COUNT = 50
"""A searched range of a shared parameter that has no step gets at least this many steps."""


@dataclass(frozen=True)
class ParameterSpace:
    """A method, and the validated values of each of its parameters.

    Attributes:
        method: The entry's method.
        axes: Each parameter's values, or the two ends of a range without a step. The shared
            parameters come first.
        ranges: The parameters that were given as ranges.
        proposed: The parameters that a sampler chooses. The others form a grid under a proposal.
    """

    method: Method
    axes: dict[str, tuple[Any, ...]]
    ranges: dict[str, Range]
    proposed: tuple[str, ...]

    @classmethod
    def from_entry(
        cls, method: Method, entry: Values, search: SearchSettings | None = None
    ) -> Self:
        """Expand the value, list or range that entry gives each parameter.

        Raises:
            InputError: A parameter is unknown, or a value or range is invalid.
        """
        searched = () if not search or search.sampler == "grid" else search.over or entry
        ranges, listed = {}, {}
        with prefix_errors(method.name):
            for name, setting in entry.items():
                with prefix_errors(name):
                    if isinstance(setting, Mapping | Range):
                        ranges[name] = _complete_range(method, name, setting, name in searched)
                    value_type = method.parameter_types.get(name)
                    listed[name] = _list_values(ranges.get(name, setting), value_type)
            first = {name: values[0] for name, values in listed.items()}
            axes = {n: (value,) for n, value in validate_values(method.parameters, first).items()}
            for name, values in listed.items():
                typed = (
                    validate_values(method.parameters, first | {name: v})[name] for v in values
                )
                axes[name] = tuple(dict.fromkeys(typed))
        axes = {name: axes[name] for name in (*method.shared_parameters, *method.parameter_types)}
        return cls(method, axes, ranges, tuple(n for n in axes if n in searched and axes[n][1:]))

    @property
    def grid_size(self) -> int:
        """The number of points in the grid under one proposal."""
        return math.prod(len(axis) for name, axis in self.axes.items() if name not in self.proposed)

    @property
    def proposal_count(self) -> float:
        """The number of distinct proposals, which is infinite over a continuous range."""
        return math.prod(map(self._count_values, self.proposed))

    def count_trials(self, budget: int) -> int:
        """Return the maximum number of trials under a budget of proposals."""
        return self.grid_size * int(min(self.proposal_count, budget))

    def count_preparations(self, budget: int) -> int:
        """Return the maximum number of shared steps under a budget of proposals."""
        shared = self.method.shared_parameters
        proposed = math.prod(self._count_values(name) for name in shared if name in self.proposed)
        fixed = math.prod(len(self.axes[name]) for name in shared if name not in self.proposed)
        return fixed * int(min(proposed, budget)) if self.method.prepare else 0

    def get_quantile(self, name: str, quantile: float) -> Any:
        """Return the value at a quantile, from 0 to below 1, of a parameter's axis."""
        return self.axes[name][int(quantile * len(self.axes[name]))]

    def snap_value(self, name: str, value: Any) -> Any:
        """Return the allowed value that is nearest to a sampler's."""
        if not (value_range := self.ranges.get(name)):
            return value
        if value_range.step:
            return self.axes[name][round((value - value_range.low) / value_range.step)]
        if name in self.method.shared_parameters and type(value) is float:
            return min(max(float(f"{value:.2g}"), value_range.low), value_range.high)
        return value

    def iterate_points(
        self, names: Iterable[str], fixed: Values | None = None
    ) -> Iterator[dict[str, Any]]:
        """Yield each combination of the named parameters' values, except those that are fixed."""
        axes = {n: (fixed[n],) if fixed and n in fixed else self.axes[n] for n in names}
        for values in itertools.product(*axes.values()):
            yield dict(zip(axes, values, strict=True))

    def iterate_arguments(
        self, function: Callable[..., Any] | None, *names: str
    ) -> Iterator[Values]:
        """Yield each combination of the parameters that function takes, and of names."""
        return self.iterate_points(
            [*list_named_parameters(self.method.parameters, function), *names]
        )

    def _count_values(self, name: str) -> float:
        if not (value_range := self.ranges.get(name)) or value_range.step:
            return len(self.axes[name])
        is_integer = self.method.parameter_types[name] is int
        return value_range.high - value_range.low + 1 if is_integer else math.inf


def _complete_range(method: Method, name: str, setting: Values | Range, is_searched: bool) -> Range:
    """Add the step that a range needs: 1 for integers, and a round one for a shared parameter."""
    value_range = setting if isinstance(setting, Range) else Range.parse(setting)
    if value_range.step or (value_range.log and is_searched) or value_range.low == value_range.high:
        return value_range
    if not value_range.log and method.parameter_types.get(name) is not float:
        return value_range.model_copy(update={"step": 1})
    if not is_searched:
        raise InputError(
            "a grid over this range needs a step. Add one, list the values, or let a sampler "
            "under [search] choose them."
        )
    if name not in method.shared_parameters:
        return value_range
    max_step = (value_range.high - value_range.low) / MIN_DEFAULT_STEP_COUNT
    round_steps = (float(f"{digit}e{math.floor(math.log10(max_step))}") for digit in (5, 2, 1))
    step = next((step for step in round_steps if step <= max_step * 1.000001), max_step)
    return value_range.model_copy(update={"step": step})


def _list_values(setting: Any, value_type: type | None) -> Sequence[Any]:
    if isinstance(setting, Range):
        if not setting.step:
            return setting.low, setting.high
        if (count := setting.count_values()) > MAX_VALUES_PER_PARAMETER:
            raise InputError(
                f"the range has more than {MAX_VALUES_PER_PARAMETER:,} values. Use a larger step."
            )
        return [setting.get_value(index) for index in range(count)]
    if isinstance(setting, np.ndarray | np.generic):
        setting = setting.tolist()
    values = setting if isinstance(setting, list | tuple | range) else [setting]
    if not values:
        raise InputError("the list is empty. Give at least one value.")
    if value_type in (int, float) and any(type(value) is bool for value in values):
        raise InputError("it takes a number, not true or false.")
    return values
