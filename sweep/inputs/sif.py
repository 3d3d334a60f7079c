"""Cytoscape's SIF: a node, then a relation and any number of partners, or nothing."""

import re
from pathlib import Path

import numpy as np

from sweep.config.network import NetworkSettings
from sweep.inputs import vocabulary
from sweep.inputs.layout import MAX_TITLE_LINES, has_title_words
from sweep.inputs.network import RawEdges, Report
from sweep.inputs.rows import DELIMITER_NAMES, SPACES, Line
from sweep.inputs.table import Table, quote_excerpt

_DECIMAL = re.compile(r"-?\d?[.,]\d+")


def read_sif(path: Path, settings: NetworkSettings) -> RawEdges:
    """Read a SIF file. Every relation makes an edge."""
    table = Table(path, find_delimiter=_find_delimiter)
    titles = _find_titles(table.head)
    relations = {line.get_field(1) for line in table.head} - {""}
    index: dict[str, int] = {}
    edges = []
    for rows in table.iterate_rows(table.head[len(titles)].number):
        for line in rows.list_lines(table.delimiter):
            partners = list(filter(None, line.fields[2:]))
            _check_line(table, line, partners, relations)
            node, *others = (
                index.setdefault(name, len(index)) for name in [line.get_field(0), *partners]
            )
            edges += [(node, other, line.number) for other in others]
    source, target, lines = np.array(edges, np.int32).reshape(-1, 3).T
    report = Report(
        "sif",
        delimiter=DELIMITER_NAMES[table.delimiter],
        columns={"source": "column 1", "target": "column 3 and later"},
        skipped_lines=table.describe_skipped_lines(title=titles),
    )
    return RawEdges(table.name, list(index), source, target, lines=lines, report=report)


def _find_delimiter(lines: list[str]) -> str:
    """Return the tab if there is one, so that names can hold spaces."""
    return "\t" if any("\t" in line.strip() for line in lines) else SPACES


def _find_titles(head: list[Line]) -> list[Line]:
    """Return the top lines down to the last title or header. Its second word is no relation."""
    count = 0
    for at, line in enumerate(head[:-1][:MAX_TITLE_LINES]):
        if line.get_field(1) and any(
            line.get_field(1) == row.get_field(1) for row in head[at + 1 :]
        ):
            break
        header = all(map(vocabulary.is_endpoint_name, (line.get_field(0), line.get_field(2))))
        if header or has_title_words(line) or any(map(vocabulary.is_title_word, line.text.split())):
            count = at + 1
    return head[:count]


def _check_line(table: Table, line: Line, partners: list[str], relations: set[str]) -> None:
    if any(map(_DECIMAL.fullmatch, partners)):
        fault = 'has a weight, which SIF cannot hold. Set format = "edgelist".'
    elif not partners and (
        line.get_field(1) or relations.intersection(line.get_field(0).split()[1:])
    ):
        fault = (
            "is neither a lone node nor a node, a relation and partners, separated by "
            f'{DELIMITER_NAMES[table.delimiter]}. For two proteins a row, set format = "edgelist".'
        )
    else:
        return
    raise table.make_error(line.number, f"{quote_excerpt(line.text)} {fault}")
