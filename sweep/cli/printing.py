"""Nested fields as text for a terminal."""

import json
from collections.abc import Mapping
from typing import Any


def print_record(fields: Mapping[str, Any], *, as_json: bool) -> None:
    """Print nested fields, as JSON or one a line."""
    if as_json:
        print(json.dumps(fields, indent=2))
    else:
        _print_fields(fields)


def _print_fields(fields: Mapping[str, Any], indent: str = "") -> None:
    for key, value in fields.items():
        if isinstance(value, Mapping) and value:
            print(f"{indent}{key}:")
            _print_fields(value, f"{indent}  ")
        elif isinstance(value, list) and value:
            print(f"{indent}{key}:", *value, sep=f"\n{indent}  ")
        elif isinstance(value, float):
            print(f"{indent}{key}: {value:.6g}")
        else:
            print(f"{indent}{key}: {'none' if value in (None, [], {}) else value}")
