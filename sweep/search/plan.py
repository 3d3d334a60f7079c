"""From a study's parameter spaces to its trials, on the network and on its variants."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from algorithms.arrays import Labels
from sweep.errors import InputError
from sweep.inputs import Network
from sweep.methods.invocation import check_values, estimate_memory
from sweep.methods.method import Method
from sweep.methods.parameters import Values, canonicalize_values
from sweep.search.space import ParameterSpace
from sweep.trial import Preparation, Trial, TrialFactory, Twin
from sweep.variant import GraphVariant

type LabelReader = Callable[[Collection[str]], Mapping[str, Labels]]
"""Returns the labels of those of the given trials that succeeded."""

MAX_TRIAL_COUNT = 20_000_000
"""The ids of more trials would fill the driver's memory."""


def validate_trial_count(trial_count: int) -> None:
    """Raise InputError if trial_count is above MAX_TRIAL_COUNT."""
    if trial_count > MAX_TRIAL_COUNT:
        raise InputError(
            f"the study has {trial_count:,} trials, above the limit of {MAX_TRIAL_COUNT:,}. "
            "Use larger steps or fewer replicates, or split it."
        )


class TrialPlan:
    """Creates a study's trials lazily. Iterating yields the grids of all its spaces.

    Args:
        spaces: One for each [[methods]] entry.
        network: The network to cluster.
        seed: The study's seed.
        budget: The number of proposals for each space that has proposed parameters.

    Attributes:
        methods: The spaces' methods, by name.
        max_trial_count: On the network itself.
        worker_bytes: The most memory that any trial needs.

    Raises:
        InputError: There are too many trials, two methods share a name, or a method's check fails.
    """

    def __init__(
        self, spaces: Sequence[ParameterSpace], network: Network, seed: int, budget: int = 1
    ) -> None:
        self.spaces, self.network, self.seed = spaces, network, seed
        self.max_trial_count = sum(space.count_trials(budget) for space in spaces)
        validate_trial_count(self.max_trial_count)
        self.methods: dict[str, Method] = {}
        self.worker_bytes = 0
        for space in spaces:
            method = space.method
            if self.methods.setdefault(method.name, method) is not method:
                raise InputError(f"two methods are named {method.name!r}. Rename one.")
            for values in space.iterate_arguments(method.check):
                check_values(method, network.graph, values)
            for values in space.iterate_arguments(method.memory):
                method_bytes = estimate_memory(method, network.graph, values)
                self.worker_bytes = max(self.worker_bytes, method_bytes)
        self._factories = {
            name: TrialFactory(method, network.digest, seed)
            for name, method in self.methods.items()
        }

    def __iter__(self) -> Iterator[Trial]:
        for space in self.spaces:
            yield from self.iterate_trials(space)

    def get_method_version(self, name: str) -> str:
        """Return the version that is in the ids of a method's trials."""
        return self._factories[name].method_version

    def iterate_trials(
        self, space: ParameterSpace, proposal: Values | None = None
    ) -> Iterator[Trial]:
        """Yield a space's grid, or the part of it under a proposal, grouped by preparation."""
        method, factory = space.method, self._factories[space.method.name]
        shared_names = method.shared_parameters
        own_names = [name for name in space.axes if name not in shared_names]
        for shared in space.iterate_points(shared_names, proposal):
            preparation = self._create_preparation(space, shared)
            for own in space.iterate_points(own_names, proposal):
                values = canonicalize_values(method.parameters, shared | own)
                yield factory.create_trial(values, preparation)

    def restore_trial(self, row: Mapping[Any, Any]) -> Trial:
        """Return the trial on the network itself that has a stored row's method and parameters."""
        method, factory = self.methods[row["method"]], self._factories[row["method"]]
        values = {name: row[name] for name in method.parameter_types}
        values = dict(canonicalize_values(method.parameters, values))
        return factory.create_trial(values, factory.create_preparation(values))

    def move_trials(self, trials: Sequence[Trial], variant: GraphVariant) -> list[Trial]:
        """Return trials, which must agree on the shared parameters, on another graph."""
        method, factory = self.methods[trials[0].method], self._factories[trials[0].method]
        values = dict(trials[0].values)
        if method.largest:
            values[method.largest] = max(trial.values[method.largest] for trial in trials)
        preparation = factory.create_preparation(values, variant)
        return [factory.create_trial(trial.values, preparation) for trial in trials]

    def iterate_repeats(
        self, trials: Iterable[Trial], variants: Sequence[GraphVariant], read_labels: LabelReader
    ) -> Iterator[Trial]:
        """Yield each trial on each variant, grouped by preparation.

        A perturbed trial carries its twin's labels, and is left out if its twin failed.
        """
        shared_names = {name: method.shared_parameters for name, method in self.methods.items()}
        groups: dict[object, list[Trial]] = defaultdict(list)
        for trial in trials:
            groups[trial.method, *(trial.values[n] for n in shared_names[trial.method])].append(
                trial
            )
        for group in groups.values():
            for base, adjacent in itertools.groupby(variants, lambda variant: variant.unperturbed):
                yield from self._iterate_group_repeats(group, base, list(adjacent), read_labels)

    def _iterate_group_repeats(
        self,
        group: list[Trial],
        base: GraphVariant,
        variants: list[GraphVariant],
        read_labels: LabelReader,
    ) -> Iterator[Trial]:
        twins = self.move_trials(group, base)
        if variants == [base]:
            yield from twins
            return
        labels = read_labels([twin.id for twin in twins])
        for variant in variants:
            for trial, twin in zip(self.move_trials(group, variant), twins, strict=True):
                if twin.id in labels:
                    yield trial._replace(twin=Twin(twin.id, labels[twin.id]))

    def _create_preparation(self, space: ParameterSpace, shared: Values) -> Preparation:
        """Prepare for the largest value that any space with these shared values asks for."""
        method, values = space.method, dict(shared)
        if method.largest:
            values[method.largest] = max(
                max(other.axes[method.largest])
                for other in self.spaces
                if other is space
                or (other.method is method and all(v in other.axes[n] for n, v in shared.items()))
            )
        return self._factories[method.name].create_preparation(values)
