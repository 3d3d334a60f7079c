"""The base model of the study file's tables, and the formatting of validation errors."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from sweep.errors import InputError, describe_unknown

_EXPECTED_BY_ERROR_TYPE = {
    "tuple_type": "a list. Write [a, b] for values, and [[name]] above each table of a list",
    "model_type": "a table, written { key = value } or under a [heading]",
}


class Model(BaseModel):
    """A frozen table of settings. An unknown key or an invalid value raises InputError."""

    model_config = ConfigDict(
        frozen=True, allow_inf_nan=False, defer_build=True, hide_input_in_errors=True
    )

    @model_validator(mode="before")
    @classmethod
    def _reject_unknown_keys(cls, table: Any) -> Any:
        if isinstance(table, Mapping) and cls.model_config.get("extra") != "allow":
            for key in table:
                if key not in cls.model_fields:
                    raise InputError(describe_unknown("key", key, cls.model_fields))
        return table

    if not TYPE_CHECKING:  # type checkers keep the signature that the fields define

        def __init__(self, /, **table):
            try:
                super().__init__(**table)
            except ValidationError as error:
                raise InputError(format_validation_error(error)) from None

        __init__.__pydantic_base_init__ = True  # else pydantic would call it for nested tables

    @classmethod
    def parse(cls, table: Mapping[str, Any], *, directory: Path = Path()) -> Self:
        """Validate a table of settings.

        Args:
            table: The values by key.
            directory: The base of relative paths.

        Returns:
            The model, with absolute paths.

        Raises:
            InputError: A key is unknown or missing, or a value is invalid.
        """
        try:
            return cls.model_validate(table, context=directory)
        except ValidationError as error:
            raise InputError(format_validation_error(error)) from None


def _resolve_path(path: Path, info: ValidationInfo) -> Path:
    return Path(info.context or "", path.expanduser()).absolute()


FilePath = Annotated[Path, AfterValidator(_resolve_path)]
"""An absolute path. A relative one is resolved against the study file's directory."""


def _wrap_scalar(value: Any) -> Any:
    return [value] if isinstance(value, str | int | float) else value


type OneOrMore[Item] = Annotated[
    tuple[Item, ...], Field(min_length=1), BeforeValidator(_wrap_scalar)
]
"""A non-empty list, or a scalar that stands for a list of one item."""


def is_column_list(columns: Any, *lengths: int) -> bool:
    """Return whether columns lists different columns, by name or by number from 1."""
    return (
        isinstance(columns, list | tuple)
        and all(isinstance(c, str) or (type(c) is int and c > 0) for c in columns)
        and len(set(columns)) == len(columns) in lengths
    )


def format_validation_error(error: ValidationError) -> str:
    """Return a message with the key, the value and the violated rule of the first error."""
    detail = error.errors()[0]
    parts = (f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in detail["loc"])
    key = "".join(parts)[1:]
    if detail["type"] == "value_error":
        return f"{key}{': ' if key else ''}{detail['ctx']['error']}"
    if expected := _EXPECTED_BY_ERROR_TYPE.get(detail["type"]):
        return f"{key} should be {expected}."
    if detail["type"] == "missing":
        return f"{key} is required."
    return f"{key} = {detail['input']!r}: {detail['msg'].replace('Input should', 'it should')}."
