"""Cytoscape's JSON formats: CX, CX2 and Cytoscape.js."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sweep.inputs import files
from sweep.inputs.graphfiles.attributes import AttributedGraph, check_network_count

_ENDPOINT_KEYS = {"source", "target"}

type _Aspects = defaultdict[str, list[Any]]


@contextmanager
def _load_document(path: Path) -> Iterator[Any]:
    """Yield a JSON document, and convert the errors of an unexpected structure to ValueError."""
    try:
        yield json.loads(files.read_text(path))
    except (AttributeError, TypeError, RecursionError) as error:
        raise ValueError(f"its JSON has an unexpected structure: {error}") from None


def _format_value(value: object) -> str:
    # JSON can escape an unpaired surrogate, which no output file could hold.
    return str(value).encode().decode()


def _format_values(values: dict[str, Any]) -> dict[str, str]:
    return {key: _format_value(value) for key, value in values.items() if value is not None}


def parse_cx(path: Path) -> AttributedGraph:
    """Parse CX2, or CX if the descriptor has no CXVersion. Aspects may come in fragments."""
    aspects: _Aspects = defaultdict(list)
    with _load_document(path) as blocks:
        for block in blocks:
            for name, elements in block.items():
                aspects[name] += elements if isinstance(elements, list) else [elements]
        for status in aspects["status"]:
            if status.get("success") is False:
                raise ValueError(f"its status reports a failed export: {status.get('error')!r}")
        check_network_count(len(aspects["cySubNetworks"] or aspects["subNetworks"]))
        iterate = _iterate_cx2_elements if aspects["CXVersion"] else _iterate_cx1_elements
        graph = AttributedGraph()
        for node, values in iterate(aspects, "node"):
            node_id = node["id" if aspects["CXVersion"] else "@id"]
            graph.add_node(_format_value(node_id), _format_values(values))
        for edge, values in iterate(aspects, "edge"):
            if values.get("__isMetaEdge") not in (True, "true"):
                source, target = _format_value(edge["s"]), _format_value(edge["t"])
                graph.edges.append((source, target, _format_values(values)))
        graph.group_ids = {str(group.get("@id", group.get("id"))) for group in aspects["cyGroups"]}
        return graph


def _iterate_cx2_elements(aspects: _Aspects, domain: str) -> Iterator[tuple[Any, dict[str, Any]]]:
    """Yield each node or edge with its values, after applying declared aliases and defaults."""
    declarations = {
        name: declaration
        for fragment in aspects["attributeDeclarations"]
        for name, declaration in fragment.get(f"{domain}s", {}).items()
    }
    names = {declaration.get("a", name): name for name, declaration in declarations.items()}
    defaults = {name: declaration.get("v") for name, declaration in declarations.items()}
    for element in aspects[f"{domain}s"]:
        values = (element.get("v") or {}).items()
        yield element, defaults | {names.get(key, key): value for key, value in values}


def _iterate_cx1_elements(aspects: _Aspects, domain: str) -> Iterator[tuple[Any, dict[str, Any]]]:
    """Yield each node or edge with its values, which a separate aspect lists by owner ("po")."""
    values: defaultdict[int, dict[str, Any]] = defaultdict(dict)
    for attribute in aspects[f"{domain}Attributes"]:
        owners = attribute["po"]
        for owner in owners if isinstance(owners, list) else [owners]:
            values[owner][str(attribute["n"])] = attribute.get("v")
    for element in aspects[f"{domain}s"]:
        own = {"name": element.get("n"), "represents": element.get("r")}
        yield element, own | values[element["@id"]]


def parse_cyjs(path: Path) -> AttributedGraph:
    """Parse Cytoscape.js JSON, whose elements are one list or are split into nodes and edges."""
    graph = AttributedGraph()
    with _load_document(path) as document:
        elements = document["elements"]
        if isinstance(elements, dict):
            nodes, edges = elements.get("nodes", []), elements.get("edges", [])
        else:
            edges = [element for element in elements if element["data"].keys() >= _ENDPOINT_KEYS]
            nodes = [element for element in elements if _ENDPOINT_KEYS - element["data"].keys()]
        for values in (_format_values(node["data"]) for node in nodes):
            graph.add_node(values.pop("id"), values)
            if "parent" in values:
                graph.group_ids.add(values["parent"])
        for values in (_format_values(edge["data"]) for edge in edges):
            graph.edges.append((values.pop("source"), values.pop("target"), values))
    return graph
