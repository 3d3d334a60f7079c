"""Parameter models, and binding parameter values to the functions that name them."""

import inspect
from annotationlib import Format
from collections.abc import Callable, Collection, Mapping
from functools import cache
from types import NoneType
from typing import Annotated, Any, Literal, TypeAliasType, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, ValidationError

from sweep.config.model import format_validation_error
from sweep.errors import InputError, describe_unknown

type Values = Mapping[str, Any]
"""Parameter values by name."""


class Parameters(BaseModel):
    """The base of a method's parameter model. Fields are bool, int, float or str, or None."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)

    refine: bool = False
    balance: float = Field(default=0.0, ge=0)
    max_size: PositiveInt | None = None


@cache
def get_parameter_types(model: type[Parameters]) -> Mapping[str, type]:
    """Return the type of each parameter, the model's own before those of `Parameters`.

    Raises:
        InputError: A field has an unsupported type, or is named `seed`.
    """
    types, fields = {}, model.model_fields
    for name in sorted(fields, key=Parameters.model_fields.__contains__):
        leaf_types = _collect_leaf_types(fields[name].annotation) - {NoneType}
        if len(leaf_types) != 1 or not leaf_types <= {bool, int, float, str} or name == "seed":
            raise InputError(
                f"{name} cannot be a parameter. Each must be one of bool, int, float and str, "
                "and the name seed is reserved."
            )
        types[name] = leaf_types.pop()
    return types


def _collect_leaf_types(annotation: Any) -> set[type]:
    if isinstance(annotation, TypeAliasType):
        return _collect_leaf_types(annotation.__value__)
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Literal:
        return {type(choice) for choice in arguments}
    if origin is Annotated:
        return _collect_leaf_types(arguments[0])
    if origin is None or (isinstance(origin, type) and issubclass(origin, Collection)):
        return {annotation}
    return {leaf for argument in arguments for leaf in _collect_leaf_types(argument)}


def get_defaults(model: type[Parameters]) -> Values:
    """Return the default of each parameter that has one."""
    return {n: field.default for n, field in model.model_fields.items() if not field.is_required()}


def validate_values(model: type[Parameters], values: Values) -> Values:
    """Return a typed value for every parameter. `balance` alone turns `refine` on.

    Raises:
        InputError: A name is unknown or a value is invalid.
    """
    types = get_parameter_types(model)
    if not values.keys() <= types.keys():
        raise InputError(
            describe_unknown("parameter", next(n for n in values if n not in types), types)
        )
    if "refine" not in values and "balance" in values:
        values = {"refine": True, **values}
    try:
        return vars(model.model_validate(values))
    except ValidationError as error:
        raise InputError(format_validation_error(error)) from None


def canonicalize_values(model: type[Parameters], values: Values) -> Values:
    """Validate values, and reset those without effect, so that equal trials have one id."""
    values = validate_values(model, values)
    return values if values["refine"] or not values["balance"] else {**values, "balance": 0.0}


@cache
def get_arguments(function: Callable[..., Any] | None) -> Mapping[str, inspect.Parameter]:
    """Return a function's arguments by name, without evaluating their annotations."""
    if function is None:
        return {}
    return inspect.signature(function, annotation_format=Format.STRING).parameters


def list_named_parameters(
    model: type[Parameters], function: Callable[..., Any] | None
) -> list[str]:
    """List the parameters that a function takes after its graph, in the model's order."""
    argument_names = list(get_arguments(function))[1:]
    return [name for name in get_parameter_types(model) if name in argument_names]


def call_with_values(function: Callable[..., Any], *positional: Any, values: Values) -> Any:
    """Call function with the positional arguments, and those of values that it names."""
    names = list(get_arguments(function))[len(positional) :]
    return function(*positional, **{name: values[name] for name in names if name in values})
