"""The [search] table: the sampler that proposes trials, and the objective that ranks them."""

from typing import Any, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from sweep.config.model import Model, OneOrMore
from sweep.config.robustness import Noise
from sweep.errors import InputError


class Bounds(Model):
    """The inclusive range of a score in which a trial is feasible."""

    min: float | None = None
    max: float | None = None

    @model_validator(mode="after")
    def _validate_bounds(self) -> Self:
        if self.min is None and self.max is None:
            raise InputError("a constraint needs min, max or both.")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise InputError(f"min = {self.min:g} is above max = {self.max:g}. Swap them.")
        return self


class SearchSettings(Model):
    """The [search] table. The grid sampler uses only `objective`, `constraints` and `average`.

    Search ids hash the names and the order of these fields.
    """

    sampler: Literal["grid", "random", "tpe", "firefly", "ladder"] = "grid"
    objective: OneOrMore[str] = ("modularity",)
    constraints: dict[str, Bounds] = Field(default_factory=dict)
    average: Noise | None = None
    trials: int = Field(default=100, ge=1, le=100_000)
    over: OneOrMore[str] | None = None
    batch: PositiveInt = 8
    timeout: PositiveFloat | None = None
    patience: PositiveInt | None = None
    options: dict[str, Any] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _validate_sampler(self) -> Self:
        sampler_keys = self.model_fields_set - {"objective", "constraints", "average"}
        if sampler_keys and "sampler" not in sampler_keys:
            raise InputError(
                f"{min(sampler_keys)} needs a sampler, or the whole grid would run. "
                'Add sampler = "tpe", "firefly", "random" or "ladder".'
            )
        return self
