"""The spellings of one id, and files of aliases: STRING's, or any two-column map."""

import re
from collections import Counter, defaultdict
from collections.abc import Set
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sweep.errors import InputError
from sweep.inputs.table import Table

MISSING_IDS = frozenset(["", "-", "#N/A", "#REF!", "#NAME?", "#VALUE!"])

# Both regexes apply to lower-case text, in Python and in Arrow.
# STRING's taxon number, the apostrophe that escapes a spreadsheet formula, or a float's ".0".
_AFFIX = r"^(?:\d+\.([^\d])|'([-=+@])|(\d+)\.0$)"
# A UniProt, Ensembl, RefSeq or TAIR id with an isoform, chain or version. NKX2-1 is none of them.
_VARIANT = (
    r"^([opq]\d[a-z\d]{3}\d|[a-nr-z]\d(?:[a-z][a-z\d]{2}\d){1,2}|ens[a-z]*\d{6,}"
    r"|[anwxy][mpr]_\d+|at[1-5cm]g\d{5})(?:[-.]\d+|[-:]pro_\d+)$"
)
_match_affix, _match_variant = re.compile(_AFFIX).match, re.compile(_VARIANT).match


def make_loose_key(name: str) -> str:
    """Return an id without letter case and prefix, and an integer without float notation."""
    if "e+" in name and re.fullmatch(r"[1-9](\.\d{1,4})?e\+0[5-9]", name):  # R's 1e+05
        return str(round(float(name)))
    match = _match_affix(key := name.lower())
    return (match[1] or match[2] or match[3]) + key[match.end() :] if match else key


def make_canonical_key(name: str) -> str:
    """Return an id's loose key without isoform, chain and version."""
    match = _match_variant(key := make_loose_key(name))
    return match[1] if match else key


def read_aliases(path: Path, canonical_keys: Set[str]) -> list[tuple[str, str]]:
    """Return the pairs of ids with one of canonical_keys. STRING's files have millions more."""
    table = Table(path)
    if all(len(line.fields) < 2 for line in table.head):
        raise InputError(f"{path.name} has one column. Aliases need two ids on each line.")
    numbers = [line.fields[0] for line in table.head[1:] if len(line.fields) > 2]
    has_row_names = any(numbers == [str(i + s) for i in range(len(numbers) or 1)] for s in (0, 1))
    # pyarrow.array would import pandas, which takes longer than reading most files.
    data = "\0".join(canonical_keys).encode(errors="replace")
    buffers = [None, pa.py_buffer(np.array([0, len(data)], np.int32)), pa.py_buffer(data)]
    keys = pc.split_pattern(pa.Array.from_buffers(pa.string(), 1, buffers), "\0").flatten()
    pairs: list[tuple[str, str]] = []
    for rows in table.iterate_rows(0):
        columns = [rows.get_column(column + has_row_names) for column in (0, 1)]
        loose = (pc.replace_substring_regex(pc.utf8_lower(c), _AFFIX, r"\1\2\3") for c in columns)
        canonical = (pc.replace_substring_regex(column, _VARIANT, r"\1") for column in loose)
        mask = pc.or_(*(pc.is_in(column, value_set=keys) for column in canonical))
        pairs += zip(*(column.filter(mask).to_pylist() for column in columns), strict=True)
    return [pair for pair in pairs if MISSING_IDS.isdisjoint(pair)]


def translate_ids(
    pairs: list[tuple[str, str]], ids: Set[str], names: Set[str]
) -> dict[str, set[str]]:
    """Return the names that each id may stand for.

    One side of pairs lists proteins and the other their aliases, so that an id and a name may both
    be aliases. The proteins are on the side that resolves more ids, or else on the first.
    """
    results = (_resolve_ids(side, ids, names) for side in (pairs, [pair[::-1] for pair in pairs]))
    return max(results, key=lambda found: sum(len(choice) == 1 for choice in found.values()))


def _resolve_ids(
    pairs: list[tuple[str, str]], ids: Set[str], names: Set[str]
) -> dict[str, set[str]]:
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for protein, alias in pairs:
        if alias in ids or alias in names:
            votes[alias][protein] += 1
    proteins = {protein for protein, _ in pairs}

    def find_owners(key: str) -> list[str]:
        # STRING repeats an alias for each source, so a gene's own name outvotes a stray synonym.
        if key in proteins or key not in votes:
            return [key]
        max_count = max(votes[key].values())
        return [protein for protein, count in votes[key].items() if count == max_count]

    names_by_owner = defaultdict(set)
    for name in names:
        if len(owners := find_owners(name)) == 1:
            names_by_owner[owners[0]].add(name)
    # An owner outside the network makes an id as ambiguous as one inside does.
    return {
        key: {name for owner in owners for name in names_by_owner.get(owner, [owner])}
        for key, owners in zip(ids, map(find_owners, ids), strict=True)
        if any(owner in names_by_owner for owner in owners)
    }
