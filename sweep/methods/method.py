"""The declaration of a clustering method."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any

from numpy.typing import ArrayLike

from sweep.errors import InputError, describe_unknown, prefix_errors
from sweep.methods.parameters import (
    Parameters,
    Values,
    get_arguments,
    get_parameter_types,
    list_named_parameters,
)


@dataclass(frozen=True, eq=False)
class Method:
    """A way to cluster a graph, split so that trials can share the costly step.

    Each function gets, by keyword, the parameters that it names, and `seed` if it names that.

    Attributes:
        name: The value of the `method` column.
        parameters: The parameter model.
        cluster: `cluster(graph, prepared, ...)` returns an integer for each node; a negative one
            is unassigned.
        prepare: `prepare(graph, ...)` runs once for all trials that agree on the parameters that
            it names.
        largest: A parameter of `prepare` whose largest value in the study serves all smaller ones.
        module_count: The parameter that sets the number of modules. `max_size` overrides it to
            split a module.
        check: `check(graph, ...)` raises InputError, before any trial, for unusable values.
        memory: `memory(graph, ...)` returns the bytes that a worker needs.
        uses_seed: `uses_seed(graph, ...)` returns whether the seed changes the labels. By default
            it does if `prepare` or `cluster` names it.
        ladder: The parameter that the ladder sampler raises, and a function from
            `(prepared, values)` to its start and step.
        version: Part of every trial id. By default, a hash of the functions' source.
        thread_safe: Whether the functions may run in several threads at once.

    Raises:
        InputError: The model is invalid, or a function requires an argument that is no parameter.
    """

    name: str
    parameters: type[Parameters]
    _: KW_ONLY
    cluster: Callable[..., ArrayLike]
    prepare: Callable[..., Any] | None = None
    largest: str | None = None
    module_count: str | None = None
    check: Callable[..., None] | None = None
    memory: Callable[..., float] | None = None
    uses_seed: Callable[..., bool] | None = None
    ladder: tuple[str, Callable[[Any, Values], tuple[float, float]]] | None = None
    version: str | None = None
    thread_safe: bool = False

    def __post_init__(self) -> None:
        with prefix_errors(self.name):
            _validate_declaration(self)

    @property
    def parameter_types(self) -> Mapping[str, type]:
        """The type of each parameter."""
        return get_parameter_types(self.parameters)

    @property
    def shared_parameters(self) -> list[str]:
        """The parameters on which trials must agree to share a prepared value."""
        return [
            n for n in list_named_parameters(self.parameters, self.prepare) if n != self.largest
        ]


def _validate_declaration(method: Method) -> None:
    if not (isinstance(method.parameters, type) and issubclass(method.parameters, Parameters)):
        raise InputError("its parameter model must extend sweep.Parameters.")
    types = method.parameter_types
    if method.module_count and types.get(method.module_count) is not int:
        raise InputError(f"module_count = {method.module_count!r} must name an int parameter.")
    for function in method.prepare, method.cluster, method.check, method.memory, method.uses_seed:
        positional_count = 2 if function is method.cluster else 1
        for name, argument in list(get_arguments(function).items())[positional_count:]:
            is_variadic = argument.kind in (argument.VAR_POSITIONAL, argument.VAR_KEYWORD)
            is_required = argument.default is argument.empty and not is_variadic
            if is_required and name not in (*types, "seed"):
                raise InputError(describe_unknown("parameter", name, types))
