"""Formatting values as text. The templates use these functions as Jinja filters."""

import re
from collections.abc import Iterable
from numbers import Integral
from typing import Any

import pandas as pd

_ROOT_PATTERN = r"(?:/|[A-Za-z]:\\)"
_DIRECTORY_PATTERN = re.compile(
    rf"""(?<=['"]){_ROOT_PATTERN}[^'"\n]*[/\\]"""  # a quoted path may contain spaces
    rf"""|(?<![\w./<)]){_ROOT_PATTERN}(?!/)[^\s'",;]*[/\\]"""
)


def format_number(value: Any) -> str:
    """Format an integer in full, a float to three decimals, and a missing value as a dash."""
    if pd.isna(value):
        return "–"
    return f"{value:,}" if isinstance(value, Integral) else f"{value:z,.3f}"


def format_percent(fraction: float) -> str:
    """Format a fraction as a whole percentage. Only 0 gives "0%", and only 1 gives "100%"."""
    if 0 < fraction < 0.01:
        return "under 1%"
    return "over 99%" if 0.99 < fraction < 1 else f"{fraction:.0%}"


def format_exact_percent(fraction: float) -> str:
    """Format a fraction from the study file as a percentage, to six significant digits."""
    return f"{100 * fraction:g}%"


def format_parameter(value: Any) -> str:
    """Format a parameter's value: a lower-case boolean, six significant digits, or text."""
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:g}" if isinstance(value, float) else strip_directories(str(value))


def format_count(count: int, noun: str) -> str:
    """Format a count with its noun, such as "1 module" or "1,200 modules"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_list(items: Iterable[str]) -> str:
    """Join one or more items as "a, b and c"."""
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def strip_directories(text: str) -> str:
    """Replace each absolute path in text by its file name, because reports are shared."""
    return _DIRECTORY_PATTERN.sub("", text)
