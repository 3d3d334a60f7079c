"""What a trial is, and its outcome. Its id determines its seed, and so its result."""

from collections import defaultdict
from collections.abc import Mapping
from hashlib import blake2b
from typing import Any, NamedTuple

from algorithms.arrays import Labels
from sweep.methods.fingerprint import get_method_version
from sweep.methods.method import Method
from sweep.methods.parameters import Values, get_defaults, list_named_parameters
from sweep.methods.postprocess import get_postprocess_versions
from sweep.variant import ORIGINAL_GRAPH, GraphVariant

FIRST_VERSION = "1"


class Preparation(NamedTuple):
    """One call of a method's shared step. It is the key of the cache of prepared values."""

    method: str
    values: tuple[tuple[str, Any], ...]
    seed: int
    variant: GraphVariant


class Twin(NamedTuple):
    """A perturbed trial's counterpart on the unperturbed graph."""

    id: str
    labels: Labels


class Trial(NamedTuple):
    """One clustering."""

    id: str
    values: Values
    preparation: Preparation
    step_versions: str | None = None
    """The steps that are past their first version, as in "leiden=2 refine=3"."""
    twin: Twin | None = None

    @property
    def method(self) -> str:
        """The name of the trial's method."""
        return self.preparation.method

    @property
    def seed(self) -> int:
        """The seed of the trial's own step."""
        return _derive_seed(self.id)


class Outcome(NamedTuple):
    """A trial's labels and scores, or its error."""

    seconds: float
    labels: Labels | None
    scores: dict[str, float | None]
    error: str | None = None
    achieved_fraction: float | None = None


class Proposal(NamedTuple):
    """One step of a search, and the best trial under it."""

    search_id: str
    method: str
    sampler: str
    number: int
    trial_id: str
    objectives: list[str]
    values: list[float] | None
    """The objectives' scores, or None if all its trials failed."""
    feasible: bool


class TrialFactory:
    """Creates the trials of one method, on one network, under one study seed.

    Attributes:
        method_version: The method's version when the factory was created.
    """

    def __init__(self, method: Method, network_digest: str, study_seed: int) -> None:
        self._method, self.method_version = method, get_method_version(method)
        self._names, self._defaults = (
            sorted(method.parameter_types),
            get_defaults(method.parameters),
        )
        self._prefix = f"{network_digest}|{method.name!r}|{self.method_version!r}|{study_seed}"

    def create_trial(self, values: Values, preparation: Preparation) -> Trial:
        """Return the trial with these canonical values, on the graph of preparation."""
        variant = preparation.variant
        versions = variant.step_versions | get_postprocess_versions(self._method, values)
        trial_id = self._compute_hash(values, self._names, variant, versions)
        step_versions = _format_step_versions({self._method.name: self.method_version, **versions})
        return Trial(trial_id, values, preparation, step_versions or None)

    def create_preparation(
        self, values: Values, variant: GraphVariant = ORIGINAL_GRAPH
    ) -> Preparation:
        """Return the shared step for these values. Its seed does not depend on `largest`."""
        method = self._method
        names = list_named_parameters(method.parameters, method.prepare)
        digest = self._compute_hash(values, sorted(method.shared_parameters), variant, {})
        seed = _derive_seed(digest[::-1])
        return Preparation(method.name, tuple((n, values[n]) for n in names), seed, variant)

    def _compute_hash(
        self, values: Values, names: list[str], variant: GraphVariant, versions: Mapping[str, str]
    ) -> str:
        # Defaults and first versions are left out, so that a new parameter or step changes no id.
        text = self._prefix
        if variant != ORIGINAL_GRAPH:
            text += f"|{tuple(variant)}"
        for name in names:
            if (value := values[name]) != self._defaults.get(name, ...):
                text += f"|{name}={value + 0.0 if type(value) is float else value!r}"  # no -0.0
        if raised_versions := versions and _format_step_versions(versions):
            text += f"|{raised_versions}"
        return blake2b(text.encode(), digest_size=10).hexdigest()


def parse_step_versions(text: str | None) -> Mapping[str, str]:
    """Return the version of each step, from the `step_versions` of a trial."""
    pairs = (item.rpartition("=")[::2] for item in (text or "").split())
    return defaultdict(lambda: FIRST_VERSION, pairs)


def _format_step_versions(versions: Mapping[str, str]) -> str:
    return " ".join(f"{step}={v}" for step, v in versions.items() if v != FIRST_VERSION)


def _derive_seed(digest: str) -> int:
    return int(digest[:8], 16) >> 1  # 31 bits, which every library accepts
