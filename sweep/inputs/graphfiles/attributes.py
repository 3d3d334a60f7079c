"""The graph that every parser returns, and the choice of names and weights among its attributes."""

import html
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from sweep.config.network import NetworkSettings
from sweep.errors import InputError, describe_unknown
from sweep.inputs.columns import list_weight_names
from sweep.inputs.network import RawEdges, Report, format_examples
from sweep.inputs.objects import convert_graph
from sweep.inputs.vocabulary import is_number

MAX_NODE_COUNT = 5_000_000

_NAME_ATTRIBUTES = ("name", "shared name", "label", "nodelabel", "represents", "id")
_ENDPOINTS = {"source", "target"}
_EDGE_ID_ATTRIBUTES = {"id", "suid", "key", "networkx_key", *_ENDPOINTS}

type Attributes = Mapping[str, str]


@dataclass
class AttributedGraph:
    """Nodes by id, and edges as (source id, target id, attributes). All values are text.

    Attributes:
        group_ids: The nodes that contain other nodes.
        default_weight: The format's weight for an edge without one, if other edges have one.
    """

    nodes: dict[str, Attributes] = field(default_factory=dict)
    edges: list[tuple[str, str, Attributes]] = field(default_factory=list)
    group_ids: set[str] = field(default_factory=set)
    default_weight: str = ""

    def add_node(self, node_id: str, attributes: Attributes, *, is_group: bool = False) -> None:
        """Add a node. A repeated node_id is an error, because it would merge two nodes."""
        if node_id in self.nodes:
            raise ValueError(f"two nodes have the id {node_id!r}")
        self.nodes[node_id] = attributes
        if is_group:
            self.group_ids.add(node_id)


def convert_attributed_graph(
    graph: AttributedGraph, origin: str, format: str, settings: NetworkSettings
) -> RawEdges:
    """Return the edges of a graph, with the names and weights that its attributes give."""
    report = Report(format)
    endpoint_ids = {node_id for edge in graph.edges for node_id in edge[:2]}
    if group_ids := sorted(graph.group_ids - endpoint_ids):
        report.warnings.append(f"Group nodes are not proteins: {format_examples(group_ids)}.")
    for node_id in group_ids:
        graph.nodes.pop(node_id, None)
    undeclared_ids = sorted(endpoint_ids - graph.nodes.keys())
    attribute, names = _choose_names(graph.nodes, report)
    if attribute is None:
        names += undeclared_ids
    elif undeclared_ids:
        raise ValueError(f"edges refer to undeclared node ids: {format_examples(undeclared_ids)}")
    report.columns = dict.fromkeys(("source", "target"), f"node {attribute or 'id'}")
    weights = []
    if weight_name := _choose_weight_name(graph, origin, settings, report):
        report.columns["weight"] = weight_name
        default = graph.default_weight if weight_name == "weight" else ""
        weights = [edge[2].get(weight_name, default) or "''" for edge in graph.edges]
    indices = {node_id: index for index, node_id in enumerate(chain(graph.nodes, undeclared_ids))}
    pairs = [(indices[source], indices[target]) for source, target, _ in graph.edges]
    raw = convert_graph(origin, names, pairs, weights, settings)
    raw.report = report
    return raw


def _choose_names(nodes: dict[str, Attributes], report: Report) -> tuple[str | None, list[str]]:
    """Return the first attribute that names all nodes distinctly, or None, and the names."""
    available = dict.fromkeys(chain.from_iterable(nodes.values()))
    for candidate in _NAME_ATTRIBUTES:
        for attribute in (key for key in available if key.lower().replace("_", " ") == candidate):
            values = (node.get(attribute, "").strip() for node in nodes.values())
            names = [re.sub(r"^(\d+)\.0$", r"\1", value) for value in values]
            if len(set(names) - {""}) == len(names):
                return attribute, names
            if any(names):
                report.warnings.append(
                    f"The node attribute {attribute!r} is not used for names, because "
                    f"{_describe_name_conflict(nodes, names)}."
                )
    return None, list(nodes)


def _describe_name_conflict(node_ids: Iterable[str], names: list[str]) -> str:
    if "" in names:
        return f"node {list(node_ids)[names.index('')]} lacks it"
    name, count = Counter(names).most_common(1)[0]
    return f"{count} nodes share the value {name!r}"


def _choose_weight_name(
    graph: AttributedGraph, origin: str, settings: NetworkSettings, report: Report
) -> str | None:
    """Return the edge attribute that `columns` selects, else the one named as a weight."""
    available = list(dict.fromkeys(chain.from_iterable(edge[2] for edge in graph.edges)))
    columns = settings.columns or ()
    if columns and {str(end).lower() for end in columns[:2]} not in ({"1", "2"}, _ENDPOINTS):
        raise InputError(
            f'{origin} is a graph, so columns can only select its weight: [1, 2, "attribute"].'
        )
    if settings.weighted is False or (len(columns) == 2 and not settings.weighted):
        return None
    if len(columns) == 3:
        by_number = dict(enumerate(available, 3))
        choices = by_number | {name.lower(): name for name in available} | {n: n for n in available}
        if columns[2] not in choices:
            unknown = describe_unknown("edge attribute", columns[2], available)
            raise InputError(f"{origin}: {unknown}")
        return choices[columns[2]]
    numeric = [
        name
        for name in available
        if name.lower() not in _EDGE_ID_ATTRIBUTES
        and any(is_number(edge[2].get(name, "").strip()) for edge in graph.edges)
    ]
    # "value" is the customary name in GML.
    weight_name, *others = list_weight_names(numeric) or ["value" if "value" in numeric else ""]
    if others:
        raise InputError(
            f"{origin}: {weight_name}, {format_examples(others)} could each be the weight. "
            f'Choose one: columns = [1, 2, "{weight_name}"].'
        )
    if numeric and not weight_name:
        report.warnings.append(
            f"The numbers in {format_examples(numeric)} are not used. To take weights from an "
            'edge attribute, set columns = [1, 2, "attribute"].'
        )
    return weight_name or None


def decode_entities(text: str) -> str:
    """Decode the likes of &#228; and &auml;. Unlike html.unescape, require the semicolon."""
    return re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), text)


def check_network_count(count: int) -> None:
    """Refuse a file with several networks, whose union or first member would be a misreading."""
    if count > 1:
        raise ValueError(f"it holds {count} networks; export the one to read on its own")


def check_node_count(path: Path, count: int) -> None:
    """Refuse the size that a header states before anything is allocated for it."""
    if count > MAX_NODE_COUNT:
        raise InputError(
            f"{path.name} states {count:,} nodes, more than the limit of {MAX_NODE_COUNT:,}. "
            "Filter it first, or correct its header."
        )
