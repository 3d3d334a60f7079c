"""Pajek networks. igraph stops at a blank line, and has neither relations nor default weights."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from sweep.inputs import files
from sweep.inputs.graphfiles.attributes import (
    AttributedGraph,
    Attributes,
    check_network_count,
    check_node_count,
    decode_entities,
)

_VERTEX = re.compile(r'(\S+)\s*(?:"([^"]*)"|([^\s"]\S*)|$)')
# What may follow the endpoints in place of a weight: a drawing parameter or a time interval.
_EDGE_PARAMETER = re.compile(
    r"[wcpsal]|[hak][12]|ap|l[prca]|lphi|fos|font|size|\[.*", re.IGNORECASE
)
# The other objects of a project file. Each has a *Vertices section of its own.
_OTHER_OBJECTS = ("*partition", "*vector", "*permutation", "*cluster", "*hierarchy")
_NO_ATTRIBUTES: Attributes = {}


@dataclass
class _Section:
    """A line that starts with an asterisk, and the numbered lines up to the next such line."""

    keyword: str
    arguments: list[str]
    lines: list[tuple[int, str]] = field(default_factory=list)


def parse_pajek(path: Path) -> AttributedGraph:
    """Parse a network or project file. The result is the union of all relations."""
    sections = _split_sections(files.read_text(path))
    check_network_count(sum(section.keyword == "*vertices" for section in sections))
    if not sections or sections[0].keyword != "*vertices" or not sections[0].arguments:
        raise ValueError("it does not start with *Vertices and a node count")
    node_count = int(sections[0].arguments[0])
    check_node_count(path, node_count)
    node_ids = map(str, range(1, node_count + 1))
    graph = AttributedGraph(dict.fromkeys(node_ids, _NO_ATTRIBUTES), default_weight="1")
    for section in sections:
        if section.keyword == "*matrix":
            graph.edges += _parse_matrix(section, node_count, sections[0].arguments[1:])
            continue
        for line_number, line in section.lines:
            try:
                _parse_line(graph, section.keyword, line)
            except ValueError as error:
                raise ValueError(f"line {line_number}: {error}") from None
    return graph


def _split_sections(text: str) -> list[_Section]:
    """Return the sections that describe a network, without comments and blank lines."""
    sections: list[_Section] = []
    is_network = True
    for line_number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line.startswith("*"):
            keyword, *arguments = line.partition("%")[0].lower().replace(":", " :").split()
            if keyword == "*network" or keyword in _OTHER_OBJECTS:
                is_network = keyword == "*network"
            elif is_network:
                sections.append(_Section(keyword, arguments))
        elif line and is_network and not line.startswith("%"):
            if not sections:
                raise ValueError(f"line {line_number} comes before *Vertices")
            sections[-1].lines.append((line_number, line))
    return sections


def _parse_line(graph: AttributedGraph, keyword: str, line: str) -> None:
    """Add a line's vertex label or edges to graph."""
    if keyword == "*vertices":
        if not (vertex := _VERTEX.match(line)):
            raise ValueError("the label has no closing quote")
        node_id = _parse_node_id(graph, vertex[1])
        if graph.nodes[node_id]:
            raise ValueError(f"vertex {node_id} is listed twice")
        graph.nodes[node_id] = {"label": decode_entities(vertex[2] or vertex[3] or "")}
        return
    match keyword, re.sub(r"^\d+:", "", line).split():  # "2:" assigns a line to relation 2
        case "*edges" | "*arcs" | "*links", [source, target, *rest]:
            has_weight = rest and not _EDGE_PARAMETER.fullmatch(rest[0])
            targets, values = [target], {"weight": rest[0]} if has_weight else _NO_ATTRIBUTES
        case "*edgeslist" | "*arcslist", [source, *targets]:
            values = _NO_ATTRIBUTES
        case _:
            raise ValueError(f"{line[:40]!r} is not a supported line under {keyword}")
    source = _parse_node_id(graph, source)
    graph.edges += [(source, _parse_node_id(graph, target), values) for target in targets]


def _parse_node_id(graph: AttributedGraph, token: str) -> str:
    if (node_id := token.lstrip("0")) not in graph.nodes:
        raise ValueError(f"{token[:40]!r} is not a vertex number from 1 to {len(graph.nodes)}")
    return node_id


def _parse_matrix(
    section: _Section, node_count: int, mode_sizes: list[str]
) -> Iterator[tuple[str, str, Attributes]]:
    """Yield the non-zero entries. In a two-mode network, the rows are the first mode."""
    offset = int(mode_sizes[0]) if mode_sizes else 0
    row_count, column_count = offset or node_count, node_count - offset
    entries = [entry for _, line in section.lines for entry in line.split()]
    if offset < 0 or len(entries) != row_count * column_count:
        raise ValueError(f"*Matrix has {len(entries)} entries, not {row_count} by {column_count}")
    for index, entry in enumerate(entries):
        if float(entry):
            row, column = divmod(index, column_count)
            yield str(row + 1), str(offset + column + 1), {"weight": entry}
