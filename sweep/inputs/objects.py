"""Edges from Python objects: igraph and NetworkX graphs, SciPy sparse matrices and DataFrames."""

import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from algorithms.arrays import Floats
from sweep.config.network import NetworkSettings
from sweep.errors import InputError
from sweep.inputs.edgelist import read_table_network
from sweep.inputs.network import RawEdges
from sweep.inputs.weights import check_weights


def read_object(source: Any, settings: NetworkSettings) -> RawEdges:
    """Return the edges of a graph, a matrix or a table, which is left unchanged."""
    if _is_instance(source, "pandas", "DataFrame"):
        return read_table_network(source, settings)
    if sparse.issparse(source):
        return _convert_matrix(source, settings)
    if _is_instance(source, "igraph", "Graph"):
        named = "name" in source.vs.attributes()
        nodes = source.vs["name"] if named else make_index_names(source.vcount())
        weights = source.es["weight"] if "weight" in source.es.attributes() else []
        return convert_graph("igraph graph", nodes, source.get_edgelist(), weights, settings)
    if _is_instance(source, "networkx", "Graph"):
        index = {node: at for at, node in enumerate(source)}
        edges = list(source.edges(data="weight"))
        pairs = [(index[one], index[other]) for one, other, _ in edges]
        return convert_graph("NetworkX graph", index, pairs, [edge[2] for edge in edges], settings)
    raise InputError(
        f"a value of type {type(source).__name__} is not a network. Give a path, an igraph or "
        "NetworkX graph, a SciPy sparse matrix or a pandas DataFrame of edges."
    )


def _is_instance(value: object, module: str, name: str) -> bool:
    # A library that was never imported has made no objects.
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def convert_graph(
    origin: str,
    nodes: Iterable[object],
    pairs: list[tuple[int, int]],
    weights: Sequence[object],
    settings: NetworkSettings,
) -> RawEdges:
    """Return the edges of a graph whose nodes have distinct names. A weight may be None."""
    names = list(map(format_attribute, nodes))
    for name, count in Counter(filter(None, names)).most_common(1):
        if count > 1:
            raise InputError(f"{origin}: {count} nodes are named {name!r}. Give each its own name.")
    source, target = np.array(pairs, np.int32).reshape(-1, 2).T
    raw = RawEdges(origin, names, source, target)
    if settings.weighted is not False and any(weight is not None for weight in weights):
        raw.weight = convert_weights(raw, weights)
    return raw


def _convert_matrix(matrix: Any, settings: NetworkSettings) -> RawEdges:
    origin = "SciPy sparse matrix"
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or matrix.dtype.kind == "c":
        raise InputError(
            f"{origin} of {matrix.dtype} with shape {matrix.shape} is no adjacency matrix. "
            "Give a square matrix of real numbers."
        )
    adjacency = sparse.csr_array(matrix, dtype=np.float64, copy=True)
    adjacency.sum_duplicates()
    adjacency.eliminate_zeros()
    # The mirror image in a symmetric matrix is no duplicate to report.
    symmetric = (adjacency - adjacency.T).nnz == 0
    entries = sparse.coo_array(sparse.triu(adjacency) if symmetric else adjacency)
    raw = RawEdges(origin, make_index_names(matrix.shape[0]), entries.row, entries.col)
    weighted = settings.min_weight is not None or bool((entries.data != 1).any())
    if weighted if settings.weighted is None else settings.weighted:
        raw.weight = convert_weights(raw, entries.data)
    return raw


def make_index_names(count: int) -> list[str]:
    """Name nodes by position. Padding makes the sorted names keep the order of the nodes."""
    return [str(node).zfill(len(str(count - 1))) for node in range(count)]


def format_attribute(value: object) -> str:
    """Spell an attribute as a file would. igraph holds every number as a float, or NaN for none."""
    if isinstance(value, float):
        return "" if np.isnan(value) else str(value).removesuffix(".0")
    return "" if value is None else str(value)


def convert_weights(raw: RawEdges, values: Any) -> Floats:
    """Return one value an edge as weights, and name the edge of any that cannot be one."""

    def describe_edge(row: int) -> str:
        ends = f"{raw.names[raw.source[row]]} - {raw.names[raw.target[row]]}"
        return f"{raw.origin}, edge {ends}: weight {values[row]}"

    try:
        weights = np.asarray(values, np.float64).reshape(len(values))
    except TypeError, ValueError:
        weights = np.array([_parse_number(value) for value in values])
    check_weights(weights, describe_edge)
    return weights


def _parse_number(value: Any) -> float:
    try:
        return float(value)
    except TypeError, ValueError:
        return np.nan
