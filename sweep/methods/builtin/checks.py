"""The `check` functions that several methods share."""

from algorithms.arrays import Graph
from sweep.errors import InputError


def check_k(graph: Graph, *, k: int | None) -> None:
    """Raise InputError if the module count k exceeds the graph's node count."""
    if k is not None and k > (node_count := graph.shape[0]):
        raise InputError(
            f"k = {k} is above the network's {node_count} proteins. Use k ≤ {node_count}."
        )
