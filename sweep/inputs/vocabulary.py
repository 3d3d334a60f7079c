"""The words that people name columns with, and the spellings of numbers and of nothing."""

import re

SPREADSHEET_ERRORS = ("#N/A", "#REF!", "#NAME?", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!")
MISSING_NAMES = frozenset(["", "-", *SPREADSHEET_ERRORS])
_MISSING_VALUES = MISSING_NAMES | {"NA", "N/A", "NULL", "NONE", "?", "."}

_LONG_END = (
    "(node|protein|gene|interactor|partner|symbol|name|source|target|bait|prey)s?"
    "|vertex|locus|identifier|accession|uniprot|entrez|ensembl|destination|molecule|regulator"
)
_END = (
    f"{_LONG_END}|prot|orf|id|src|tgt|dst|dest|from|to|head|tail|start|end|first|second|left|right"
    "|item|entity|tf|column|col|var|field"
)
_QUALIFIER = "official|systematic|preferred|string|query|array|kb|ac|acc|for|of|one|two"
_WEIGHTS = (
    "combinedscore",
    "(edge)?weights?",
    "(confidence)?scores?|confidence|conf|probability|prob|pint|strength|w",
    ".*(weight|score|confidence|probability|similarity).*"
    "|(pearson|spearman)?(corr?|correlation)|pearson|spearman|pcc|rho",
)
"""The allow-list, in order of priority."""
_NOT_WEIGHTS = (
    "(adj|adjusted|raw|nominal|corrected|bh|min)?[pqe](val(ue)?s?)?(adj|adjust(ed)?|corr(ected)?|bh)?"
    "|.*(pubmed|pmid|year|date|taxon|taxid|organism|species|[pqe]val|fdr|distance|type|index|rank).*"
    "|.*(bonferroni|holm|hochberg|signif|expect|directed|direction|flag|molecular|error).*"
    "|.*ids?|(is|has)[a-z]+(?<!score)|ref(erence)?s?|publication|sign?|bh|dist|fwer|pep"
)
_TITLE = "network|interactome|interactions?|edges?|edgelist|list|table|data(set)?|ppis?|export(ed)?"
_TITLE += "|generated|created|downloaded|report|version|sheet"

# Wider than what parses, so that a column of "90%" is refused rather than taken for text.
_NUMBER = re.compile(
    r"[-+−<>(']?([\d.,' \xa0\u202f]*\d\.?(e[-+]?\d+)?\s?[%)]?|nan|inf(inity)?)", re.I
)


def normalize_name(name: str) -> str:
    """Return a column name without case, spacing and punctuation."""
    return re.sub(r"[\W_]+", "", name.lower())


def is_endpoint_name(name: str) -> bool:
    """Tell whether a name consists of column words alone, as "Protein A" and "node1" do.

    It takes one suffix at most, because TOA1 and TOR2 are genes.
    """
    pattern = rf"({_QUALIFIER})*({_END})({_END}|{_QUALIFIER})*[abxy012]?|v\d"
    return len(name) < 60 and bool(re.fullmatch(pattern, normalize_name(name)))


def has_endpoint_word(name: str) -> bool:
    """Tell whether a column word is one of the words of a name, as in "Yeast bait"."""
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    return len(words) > 1 and any(re.fullmatch(f"{_LONG_END}|id", word) for word in words)


def get_name_pattern(name: str) -> str:
    """Return what "node1" shares with "node23", and "geneA" with "geneC"."""
    return re.sub(r"(\d+)$|[a-z]$", lambda end: "0" if end[1] else "a", normalize_name(name))


def rank_weight_name(name: str) -> int | None:
    """Return how surely a name means a weight, from 0 for the surest, or None if it does not."""
    ranks = (
        rank for rank, names in enumerate(_WEIGHTS) if re.fullmatch(names, normalize_name(name))
    )
    return None if is_non_weight_name(name) else next(ranks, None)


def is_non_weight_name(name: str) -> bool:
    """Tell whether a name means numbers that are no confidences, such as years or p-values."""
    return bool(re.fullmatch(_NOT_WEIGHTS, normalize_name(name)))


def is_title_word(word: str) -> bool:
    """Tell whether a word is one that titles use, and that names no protein."""
    return bool(re.fullmatch(_TITLE, word.lower().strip(":.,")))


def is_number(value: str) -> bool:
    """Tell whether a value is meant as a number."""
    return bool(_NUMBER.fullmatch(value))


def is_text(value: str) -> bool:
    """Tell whether a value is neither a number nor a mark for a missing one."""
    return not is_number(value) and value.upper() not in _MISSING_VALUES
