"""The [robustness] table, and the perturbation settings that `search.average` shares."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator

from sweep.config.model import Model, OneOrMore
from sweep.errors import InputError

Fraction = Annotated[float, Field(ge=0, le=1)]


class Noise(Model):
    """The perturbed graphs to run on: `replicates` for each `perturbation` and `fraction`."""

    perturbation: OneOrMore[Literal["replace", "rewire", "remove", "add"]] = ("replace",)
    fraction: OneOrMore[Fraction] = (0.05,)
    replicates: int = Field(default=10, ge=1, le=100_000)

    @property
    def perturbed_graph_count(self) -> int:
        """The number of perturbed graphs."""
        return len(set(self.perturbation)) * len(set(self.fraction)) * self.replicates


class RobustnessSettings(Noise):
    """The trials to repeat on perturbed graphs (`of`), and whether to add null graphs (`null`)."""

    fraction: OneOrMore[Fraction] = (0.05, 0.1, 0.2, 0.4)
    of: Literal["best", "all"] | int = "best"
    null: bool = False

    @field_validator("of", mode="before")
    @classmethod
    def _validate_trial_selection(cls, of: Any) -> Any:
        if of not in ("best", "all") and not (type(of) is int and of > 0):
            raise InputError(f'{of!r} should be "best", "all", or how many of the best trials.')
        return of

    @property
    def count_per_method(self) -> int | None:
        """The number of each method's best trials that are repeated, or None for all trials."""
        return None if self.of == "all" else 1 if self.of == "best" else self.of

    def with_baseline(self) -> Self:
        """Return a copy with fraction 0, where a trial differs from its twin only in its seed."""
        return self.model_copy(update={"fraction": (0.0, *self.fraction)})

    def count_graphs(self, *, is_randomized: bool) -> int:
        """Return the number of graphs that a trial is repeated on, null graphs included.

        Args:
            is_randomized: Whether the trial's labels depend on its seed, which adds fraction 0.
        """
        count = (self.with_baseline() if is_randomized else self).perturbed_graph_count
        return count + self.null * (count + self.replicates)
