"""GraphML, XGMML and GEXF, on the standard XML parser.

igraph and NetworkX lose nested graphs or keys for all domains, and neither reads XGMML. Expat
limits entity expansion, and ElementTree resolves no external entity.
"""

import io
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, iterparse

from sweep.inputs import files
from sweep.inputs.graphfiles.attributes import AttributedGraph, Attributes, check_network_count

_CYTOSCAPE_REGISTERED = "{http://www.cytoscape.org}registered"
_XLINK_HREF = "{http://www.w3.org/1999/xlink}href"
_YED_LABEL = "NodeLabel"
_OWN_ATTRIBUTES = ("name", "label", "weight")


@dataclass
class _Keys:
    """The declared attribute names and default values of one domain, "node" or "edge"."""

    names: dict[str, str] = field(default_factory=dict)
    defaults: dict[str, str] = field(default_factory=dict)

    def declare_key(self, element: Element, name_attribute: str) -> None:
        key_id = element.attrib["id"]
        name = self.names[key_id] = element.get(name_attribute, key_id)
        if default := element.findtext("default"):
            self.defaults[name] = default

    def resolve_keys(self, values: Attributes) -> Attributes:
        return self.defaults | {self.names.get(key, key): value for key, value in values.items()}


def _iterate_elements(path: Path, root_tag: str) -> Iterator[Element]:
    """Yield each element at its end tag, without the root's namespace, then free it if possible."""
    data = files.read_all_bytes(path).lstrip()
    try:
        _, root = next(iterparse(io.BytesIO(data), ["start"]))
        namespace, brace, tag = root.tag.rpartition("}")
        if tag != root_tag:
            raise ValueError(f"its root element is <{tag}>, not <{root_tag}>")
        for _, element in iterparse(io.BytesIO(data)):
            element.tag = element.tag.removeprefix(namespace + brace)
            yield element
            if element.tag in ("node", "edge"):
                element.clear()
    except (ParseError, LookupError) as error:  # the latter for an unknown encoding
        raise ValueError(error) from None


def parse_graphml(path: Path) -> AttributedGraph:
    """Parse GraphML. The nodes and edges of nested graphs belong to the result."""
    graph, keys = AttributedGraph(), {"node": _Keys(), "edge": _Keys()}
    for element in _iterate_elements(path, "graphml"):
        match element.tag:
            case "key":
                for domain, declared in keys.items():
                    if element.get("for", "all") in (domain, "all"):
                        declared.declare_key(element, "attr.name")
                    else:  # Cytoscape 2 declares the keys of edges for nodes
                        key_id = element.attrib["id"]
                        declared.names.setdefault(key_id, element.get("attr.name", key_id))
            case "node":
                values = _get_graphml_data(element)
                labels = (label.text for label in element.iterfind(f"data//{{*}}{_YED_LABEL}"))
                if text := next((text for text in labels if text and text.strip()), None):
                    values[_YED_LABEL] = text
                is_group = element.find("graph") is not None
                graph.add_node(element.attrib["id"], values, is_group=is_group)
            case "edge":
                graph.edges.append((*_get_endpoints(element), _get_graphml_data(element)))
            case "hyperedge":
                raise ValueError("it has a <hyperedge>; only edges between two nodes are supported")
            case "locator":
                raise ValueError("it has a <locator>; graphs in other files are not supported")
            case "graphml":
                check_network_count(len(element.findall("graph")))
    return _resolve_keys(graph, keys)


def _get_graphml_data(element: Element) -> dict[str, str]:
    return {data.attrib["key"]: data.text or "" for data in element.findall("data")}


def _get_endpoints(edge: Element) -> tuple[str, str]:
    return edge.attrib["source"], edge.attrib["target"]


def _resolve_keys(graph: AttributedGraph, keys: dict[str, _Keys]) -> AttributedGraph:
    """Replace key ids with names. This comes last, since Cytoscape 2 writes its keys last."""
    for node_id, values in graph.nodes.items():
        graph.nodes[node_id] = keys["node"].resolve_keys(values)
    for index, (source, target, values) in enumerate(graph.edges):
        graph.edges[index] = source, target, keys["edge"].resolve_keys(values)
    return graph


def parse_gexf(path: Path) -> AttributedGraph:
    """Parse GEXF. Time intervals are ignored."""
    graph, keys = AttributedGraph(default_weight="1"), {"node": _Keys(), "edge": _Keys()}
    for element in _iterate_elements(path, "gexf"):
        match element.tag:
            case "attributes" if declared := keys.get(element.attrib["class"]):
                for attribute in element.findall("attribute"):
                    declared.declare_key(attribute, "title")
            case "node":
                values = _get_values(element, "attvalues/attvalue", "for")
                is_group = element.find("nodes/node") is not None
                graph.add_node(element.attrib["id"], values, is_group=is_group)
                if "pid" in element.attrib:
                    graph.group_ids.add(element.attrib["pid"])
            case "edge":
                values = _get_values(element, "attvalues/attvalue", "for")
                graph.edges.append((*_get_endpoints(element), values))
            case "gexf":
                check_network_count(len(element.findall("graph")))
    return _resolve_keys(graph, keys)


def parse_xgmml(path: Path) -> AttributedGraph:
    """Parse XGMML, without the meta-edges that Cytoscape draws to a collapsed group."""
    graph, network_count = AttributedGraph(), 0
    for element in _iterate_elements(path, "graph"):
        if _XLINK_HREF in element.attrib:  # a reference to an element that is defined elsewhere
            continue
        match element.tag:
            case "node":
                node_id = element.get("id") or element.attrib["label"]
                is_group = element.find("att/graph/node") is not None
                graph.add_node(node_id, _get_values(element, "att", "name"), is_group=is_group)
            case "edge":
                values = _get_values(element, "att", "name")
                if values.get("__isMetaEdge") != "true":
                    graph.edges.append((*_get_endpoints(element), values))
            case "graph":
                network_count += element.get(_CYTOSCAPE_REGISTERED) == "1"
    check_network_count(network_count)
    return graph


def _get_values(element: Element, child_path: str, key_attribute: str) -> dict[str, str]:
    """Return a GEXF or XGMML element's own attributes, and those that its children give."""
    values = {key: element.attrib[key] for key in _OWN_ATTRIBUTES if key in element.attrib}
    for child in element.findall(child_path):
        if (key := child.get(key_attribute)) and (value := child.get("value")) is not None:
            # XGMML writes flags as 0 and 1, which must not pass for weights.
            is_flag = child.get("type") == "boolean"
            values[key] = str(value.lower() in ("1", "true")).lower() if is_flag else value
    return values
