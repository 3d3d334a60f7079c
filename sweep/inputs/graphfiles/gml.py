"""GML, through igraph."""

import re
import tempfile
import warnings
from pathlib import Path
from typing import Any

from sweep.inputs import files
from sweep.inputs.graphfiles.attributes import AttributedGraph, check_network_count, decode_entities
from sweep.inputs.objects import format_attribute


def parse_gml(path: Path) -> AttributedGraph:
    """Parse GML. Attributes that are lists, such as `graphics`, are ignored."""
    import igraph

    text = files.read_text(path)
    check_network_count(len(re.findall(r"^graph\s*\[", text, re.MULTILINE)))
    # igraph reads only real files, and warns of each attribute that it ignores.
    with tempfile.TemporaryDirectory() as directory, warnings.catch_warnings(action="ignore"):
        # igraph decodes only XML's five entities. This escape leaves all to decode_entities.
        (copy := Path(directory, "network")).write_text(text.replace("&", "&amp;"), "utf-8")
        try:
            parsed = igraph.Graph.Read_GML(str(copy))
        except (igraph.InternalError, NotImplementedError) as error:
            raise ValueError(re.sub(r"^Error at \S+ ", "", str(error))) from None
    graph = AttributedGraph()
    for values in map(_format_values, parsed.vs):
        node_id = values.pop("id", None) or f"unnumbered {len(graph.nodes) + 1}"
        graph.add_node(node_id, values, is_group=values.get("isGroup") == "1")  # as yEd marks them
    node_ids = list(graph.nodes)
    graph.edges = [(node_ids[e.source], node_ids[e.target], _format_values(e)) for e in parsed.es]
    return graph


def _format_values(element: Any) -> dict[str, str]:
    values = element.attributes().items()
    return {
        key: decode_entities(text) for key, value in values if (text := format_attribute(value))
    }
