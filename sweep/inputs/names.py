"""Names that a program has changed. Only certain repairs are made; the others get a warning."""

import re
from collections import Counter
from collections.abc import Callable
from decimal import Decimal

import numpy as np

from sweep.errors import InputError
from sweep.inputs.network import RawEdges, format_examples
from sweep.inputs.vocabulary import MISSING_NAMES

_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|sept|oct|nov|dec)"
_DATE = re.compile(
    rf"\d\d?[-/. ]+{_MONTH}([-/ ]\d+)?|{_MONTH}-(0\d|\d{{4}})"
    r"|\d{4}-\d\d-\d\d( 00:00:00)?|\d\d?/\d\d?/\d\d(\d\d)?|\d\d?\.\d\d?\.\d{4}",
    re.IGNORECASE,
)
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d\d", re.IGNORECASE)
_NULL = re.compile(r"NA|N/A|<NA>|NaN|nan|None|NULL|null")
_DECIMAL = re.compile(r"\d{1,15}\.0+|\d(\.\d+)?e\+[01]\d", re.ASCII)
"""As pandas prints an integer beside a gap, and as R prints a round one."""
_ACCESSION = re.compile(
    r"[\d.,E+e]+|\d+\.\w.*|[A-Z]\d[A-Z\d]{3}\d\S*|Y[A-P][LR]\d{3}\S+"
    r"|[A-Za-z_:-]+\d{4}\S*|AT.G\d+"
)
"""A number, or an id of STRING, UniProt, SGD, or a database such as Ensembl."""
MIN_ACCESSION_SHARE = 0.9
MAX_SILENT_NULL_ROWS = 2
_RESTORE = "Restore them from the original data, with the column formatted as text."


def normalize_names(raw: RawEdges) -> None:
    """Spell numeric ids as integers, and empty the marks of missing values among ids.

    Raises:
        InputError: A spreadsheet has rounded numeric ids.
    """
    names = [name for name in raw.names if name not in MISSING_NAMES and not _NULL.fullmatch(name)]
    nulls, replacements = (
        [index for index, name in enumerate(raw.names) if _NULL.fullmatch(name)],
        {},
    )
    if sum(map(bool, map(_ACCESSION.fullmatch, names))) > MIN_ACCESSION_SHARE * len(names):
        replacements = {raw.names[index]: "" for index in nulls}
        if rounded := [
            i for i, name in enumerate(raw.names) if re.fullmatch(r"\d([.,]\d+)?E\+\d+", name)
        ]:
            raise InputError(
                f"{raw.origin}: a spreadsheet has rounded the ids "
                f"{_describe_suspects(raw, rounded)}, so different proteins may share one. "
                f"{_RESTORE}"
            )
    elif (
        nulls
        and (np.isin(raw.source, nulls) | np.isin(raw.target, nulls)).sum() > MAX_SILENT_NULL_ROWS
    ):
        raw.report.warnings.append(
            "Some names may mark missing values, but are kept as proteins: "
            f"{_describe_suspects(raw, nulls)}."
        )
    decimals = {name: Decimal(name) for name in names if _DECIMAL.fullmatch(name)}
    if all(value == int(value) for value in decimals.values()):
        replacements |= {name: str(int(value)) for name, value in decimals.items()}
    if replacements:
        index: dict[str, int] = {}
        codes = np.array(
            [index.setdefault(replacements.get(n, n), len(index)) for n in raw.names], np.int32
        )
        raw.names, raw.source, raw.target = list(index), codes[raw.source], codes[raw.target]


def list_name_warnings(raw: RawEdges) -> list[str]:
    """Return a warning for each kind of suspect name, with examples and their lines."""
    spellings = Counter(map(str.casefold, raw.names))
    checks: dict[str, Callable[[str], object]] = {
        f"look like dates that a spreadsheet made of gene names: {{}}. {_RESTORE}": _DATE.fullmatch,
        f"look like numbers that a spreadsheet made of ids: {{}}. {_RESTORE}": _ROUNDED.fullmatch,
        "differ only in letter case, and stay different proteins: {}.": (
            lambda name: spellings[name.casefold()] > 1
        ),
        "hold a quote, a comment mark or a control character, which is kept: {}.": (
            lambda name: '"' in name or " #" in name or not name.isprintable()
        ),
        "are missing, so their rows are dropped: {}.": MISSING_NAMES.__contains__,
    }
    return [
        "Some names " + message.format(_describe_suspects(raw, suspects))
        for message, is_suspect in checks.items()
        if (suspects := [at for at, name in enumerate(raw.names) if is_suspect(name)])
    ]


def _describe_suspects(raw: RawEdges, suspects: list[int]) -> str:
    names = format_examples(sorted(repr(raw.names[at]) for at in suspects))
    if raw.lines is None:
        return names
    lines = raw.lines[np.isin(raw.source, suspects) | np.isin(raw.target, suspects)]
    return f"{names} (line{'s' * (len(lines) > 1)} {format_examples(lines)})"
