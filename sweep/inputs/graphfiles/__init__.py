"""Readers of graph files, by format name.

A parser raises ValueError with the cause alone, and `_read_graph` adds the file and the format.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from sweep.config.network import NetworkSettings
from sweep.errors import InputError
from sweep.inputs import files
from sweep.inputs.graphfiles.attributes import AttributedGraph, convert_attributed_graph
from sweep.inputs.graphfiles.gml import parse_gml
from sweep.inputs.graphfiles.json_formats import parse_cx, parse_cyjs
from sweep.inputs.graphfiles.matrix_market import read_matrix_market
from sweep.inputs.graphfiles.pajek import parse_pajek
from sweep.inputs.graphfiles.xml_formats import parse_gexf, parse_graphml, parse_xgmml
from sweep.inputs.network import RawEdges

_PARSERS: dict[str, Callable[[Path], AttributedGraph]] = {
    "cx": parse_cx,
    "cyjs": parse_cyjs,
    "gexf": parse_gexf,
    "gml": parse_gml,
    "graphml": parse_graphml,
    "pajek": parse_pajek,
    "xgmml": parse_xgmml,
}


def _read_graph(format: str, path: Path, settings: NetworkSettings) -> RawEdges:
    try:
        return convert_attributed_graph(_PARSERS[format](path), path.name, format, settings)
    except InputError:
        raise
    except KeyError as error:
        raise files.make_parse_error(path, format, f"an element has no {error}") from None
    except ValueError as error:
        raise files.make_parse_error(path, format, error) from None


READERS: dict[str, Callable[[Path, NetworkSettings], RawEdges]] = {
    **{format: partial(_read_graph, format) for format in _PARSERS},
    "mtx": read_matrix_market,
}
FORMATS_BY_SUFFIX = {f".{format}": format for format in READERS} | {
    ".cx2": "cx",
    ".net": "pajek",
    ".paj": "pajek",
}
