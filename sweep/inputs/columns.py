"""Choosing the columns of a table that hold the source, the target and the weight."""

import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations
from statistics import median
from typing import NamedTuple

from sweep.config.network import NetworkSettings
from sweep.errors import InputError, describe_unknown
from sweep.inputs import vocabulary
from sweep.inputs.network import Report, format_examples
from sweep.inputs.vocabulary import is_number, is_text, normalize_name

SHOWN_ROWS = 3
MAX_COMPARED_COLUMNS = 20

_PAIRS = {"source": "target", "from": "to", "bait": "prey", "src": "dst", "1": "2", "a": "b"}
_SIF_RELATIONS = {"pp", "pd"}


class Columns(NamedTuple):
    """Indices, from 0."""

    source: int
    target: int
    weight: int | None = None


@dataclass(frozen=True)
class Sample:
    """The first values of each column of a table, and the columns' names, which may be empty."""

    origin: str
    names: list[str]
    values: list[list[str]]

    def get_label(self, column: int) -> str:
        """Return a column's name, or else its number."""
        return self.names[column] or f"column {column + 1}"

    def is_numeric(self, column: int) -> bool:
        """Tell whether a column holds numbers. Text among them is then refused, not ignored."""
        return any(map(is_number, self.values[column]))

    def count_shared_names(self, column: int, other: int) -> int:
        """Count the values of two columns that could be the same protein."""
        shared = set(self.values[column]) & set(self.values[other])
        return sum(is_text(value) or value.isdigit() for value in shared)

    def make_error(self, cause: str, *suggested: int) -> InputError:
        """Return an error that shows the first rows, and a `columns` line that can be pasted."""
        rows = [*[self.names] * any(self.names), *list(zip(*self.values, strict=True))[:SHOWN_ROWS]]
        shown = "".join(f"\n  {' | '.join(row)[:120]}" for row in rows)
        is_named = all(self.names[c] and self.names.count(self.names[c]) == 1 for c in suggested)
        columns = [self.names[column] if is_named else column + 1 for column in suggested]
        return InputError(
            f"{self.origin}: {cause}. It starts:{shown}\nIf it has an edge in each row, name the "
            "source, the target and any weight under [network], or after the command, as in:\n"
            f"  columns = {json.dumps(columns, ensure_ascii=False)}"
        )


def choose_columns(sample: Sample, settings: NetworkSettings, report: Report) -> Columns:
    """Take the columns that the settings give, else those that names and values point to."""
    if settings.columns:
        chosen = [locate_column(sample, column) for column in settings.columns]
        if len(set(chosen)) < len(chosen):
            raise InputError(f"columns = {list(settings.columns)} gives one column twice.")
        columns = Columns(*chosen)
    else:
        columns = Columns(*_find_endpoints_by_name(sample) or _find_endpoints_by_values(sample))
    if settings.weighted is False:
        return columns._replace(weight=None)
    if columns.weight is None and (settings.weighted or not settings.columns):
        return columns._replace(weight=find_weight_column(sample, *columns[:2], report))
    return columns


def locate_column(sample: Sample, column: int | str) -> int:
    """Return the index of a column that is given by name, or by number from 1."""
    if isinstance(column, int):
        if column > len(sample.names):
            raise InputError(
                f"{sample.origin} has {len(sample.names)} columns, so no column {column}. "
                "Correct columns, which counts from 1."
            )
        return column - 1
    for normalize in (str, normalize_name):
        found = [i for i, name in enumerate(sample.names) if normalize(name) == normalize(column)]
        if len(found) == 1:
            return found[0]
    if found or not any(sample.names):
        raise InputError(
            f"{sample.origin} has {'several columns' if found else 'no header with a column'} "
            f"named {column!r}. Give columns by number, such as [1, 2]."
        )
    raise InputError(
        f"{sample.origin}: {describe_unknown('column', column, filter(None, sample.names))}"
    )


def _find_endpoints_by_name(sample: Sample) -> tuple[int, int] | None:
    """Return the first two columns whose names make a pair, such as "Gene A" and "Gene B"."""
    ends = {
        column: normalize_name(name)
        for column, name in enumerate(sample.names)
        if (vocabulary.is_endpoint_name(name) or vocabulary.has_endpoint_word(name))
        and not re.fullmatch(r"(v|var|col|column|field)\d+", normalize_name(name))
    }
    for source, name in ends.items():
        partners = {
            name[: match.start()] + other + name[match.end() :]
            for one, other in _PAIRS.items()
            for match in re.finditer(one, name)
        }
        for target in (column for column in ends if ends[column] in partners):
            return source, target
    return None


def _find_endpoints_by_values(sample: Sample) -> tuple[int, int]:
    """Return the first two columns, or the two of the first three that share names."""
    filled = [column for column, values in enumerate(sample.values) if any(values)]
    if len(filled) > 2 and any(sample.names) and not sample.names[filled[0]]:
        del filled[0]  # the row names that pandas and R write
    if len(filled) < 2:
        raise InputError(
            f"{sample.origin} has only one column. An edge list has two protein names a row, "
            "separated by a tab, a comma, a semicolon or spaces."
        )
    first, second = filled[:2]
    textual = [c for c in filled[:MAX_COMPARED_COLUMNS] if any(map(is_text, sample.values[c]))]
    pairs = [pair for pair in combinations(textual, 2) if sample.count_shared_names(*pair)]
    if filled[2:] and set(sample.values[second]) <= _SIF_RELATIONS:
        pairs.insert(0, (first, filled[2]))
    elif sample.count_shared_names(first, second):
        pairs.insert(0, (first, second))
    source, target = pairs[0] if pairs else (first, second)
    if others := [pair for pair in pairs if len(set(pair) & {source, target}) == 1]:
        cause = f"{sample.get_label(max(others[0]))} has protein names too"
        raise sample.make_error(
            f'{cause}; for several partners a row, set format = "sif"', source, target
        )
    if target not in filled[:3] or (
        len(filled) > 3 and not (pairs and set(textual) & set(filled[1:4]))
    ):
        raise sample.make_error("it is unclear which columns hold the two proteins", source, target)
    return source, target


def list_weight_names(names: Iterable[str]) -> list[str]:
    """Return the names that share the highest priority on the allow-list of weights."""
    ranks = [(vocabulary.rank_weight_name(name), name) for name in names]
    best_rank = min((rank for rank, _ in ranks if rank is not None), default=-1)
    return [name for rank, name in ranks if rank == best_rank]


def find_weight_column(sample: Sample, source: int, target: int, report: Report) -> int | None:
    """Return the column with a weight's name, or else the third of exactly three."""
    others = [
        c for c, values in enumerate(sample.values) if c not in (source, target) and any(values)
    ]
    numeric = list(filter(sample.is_numeric, others))
    if best_names := list_weight_names(sample.names[column] for column in numeric):
        found = [column for column in numeric if sample.names[column] in best_names]
        if len(found) > 1:
            labels = format_examples(list(map(sample.get_label, found)))
            raise sample.make_error(f"{labels} could each be the weight", source, target, found[0])
        return found[0]
    others = [column for column in others if column > min(source, target)]
    numeric = [column for column in numeric if column in others]
    if numeric and numeric[0] == others[0] and source != target:
        name, values = sample.names[third := others[0]], sample.values[others[0]]
        if not name and len(others) > 1:
            cause = f"{sample.get_label(third)} may or may not be the weight"
            raise sample.make_error(
                f"{cause} (a decimal comma splits one in two)", source, target, third
            )
        is_flag = name and set(values) <= {"0", "1"}
        if len(others) == 1 and not is_flag and not vocabulary.is_non_weight_name(name):
            if _are_p_values(values):
                cause = f"{sample.get_label(third)} looks like p-values or e-values, not weights"
                raise sample.make_error(cause, source, target)
            return third
    if numeric:
        report.warnings.append(
            f"The numbers in {format_examples(list(map(sample.get_label, numeric)))} are not used. "
            f"To take weights from one, give its name or number: columns = [{source + 1}, "
            f"{target + 1}, {numeric[0] + 1}]."
        )
    return None


def _are_p_values(values: Sequence[str]) -> bool:
    """Tell whether numbers are mostly tiny, and span more decades than confidences do."""
    with suppress(ValueError):
        numbers = [float(value.replace(",", ".")) for value in values]
        positive = [number for number in numbers if number > 0]
        return (
            median(numbers) < 0.05 and max(positive) <= 10 and max(positive) > 1e6 * min(positive)
        )
    return False
