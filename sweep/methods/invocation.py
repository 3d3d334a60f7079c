"""Calling a method's functions for a graph and a set of validated parameter values."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from algorithms.arrays import UNASSIGNED, Graph, Labels
from algorithms.labels import renumber_modules
from sweep.errors import InputError, prefix_errors
from sweep.methods.method import Method
from sweep.methods.parameters import Values, call_with_values, get_arguments
from sweep.methods.postprocess import postprocess_labels

GRAPH_BYTES_PER_ENTRY = 100
"""For the copies of the graph that any method makes."""


def check_values(method: Method, graph: Graph, values: Values) -> None:
    """Raise InputError if the method cannot cluster graph with values."""
    if method.check:
        with prefix_errors(method.name):
            call_with_values(method.check, graph, values={**values, "seed": 0})


def estimate_memory(method: Method, graph: Graph, values: Values) -> int:
    """Return the bytes that a worker needs for one trial."""
    own_bytes = method.memory and call_with_values(
        method.memory, graph, values={**values, "seed": 0}
    )
    return int(own_bytes or 0) + GRAPH_BYTES_PER_ENTRY * graph.nnz


def is_randomized(method: Method, graph: Graph, values: Values) -> bool:
    """Return whether a trial gives other labels under another seed."""
    if values["refine"]:
        return True
    if method.uses_seed:
        return bool(call_with_values(method.uses_seed, graph, values=values))
    return "seed" in get_arguments(method.prepare) or "seed" in get_arguments(method.cluster)


def run_prepare(method: Method, graph: Graph, values: Values, seed: int) -> Any:
    """Return the value of the method's shared step, or None if it has none."""
    if method.prepare is None:
        return None
    return call_with_values(method.prepare, graph, values={**values, "seed": seed})


def compute_labels(
    method: Method, graph: Graph, prepared: Any, values: Values, seed: int
) -> Labels:
    """Run a trial's own step, and then `max_size` and `refine` as values ask.

    Raises:
        ValueError: The method did not return one integer for each node.
    """

    def split_module(subgraph: Graph, part_count: int) -> Labels:
        own = {**values, method.module_count: part_count} if method.module_count else values
        return _run_cluster(method, subgraph, run_prepare(method, subgraph, own, seed), own, seed)

    labels = _run_cluster(method, graph, prepared, values, seed)
    return postprocess_labels(graph, labels, values, seed, split_module)


def _run_cluster(method: Method, graph: Graph, prepared: Any, values: Values, seed: int) -> Labels:
    values = {**values, "seed": seed}
    modules = np.asarray(call_with_values(method.cluster, graph, prepared, values=values))
    if modules.shape != graph.shape[:1] or modules.dtype.kind not in "iub":
        raise ValueError(
            f"{method.name} must return one integer for each of the {graph.shape[0]} nodes, "
            f"but returned {modules.dtype} of shape {modules.shape}."
        )
    has_edge = np.diff(graph.indptr) > 0
    return renumber_modules(np.where(has_edge, modules.astype(np.int64), UNASSIGNED))


@contextmanager
def reject_unconverged() -> Iterator[None]:
    """Turn the eigensolver's failure into an InputError, where no trial row can record it."""
    from algorithms.spectral import ConvergenceError

    try:
        yield
    except ConvergenceError as error:
        raise InputError(str(error)) from None
