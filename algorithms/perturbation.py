"""Random changes to a fraction of a graph's edges. None creates a loop or a duplicate edge.

An edge is encoded as the key low · node_count + high, where low < high are its endpoints.
"""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from algorithms.arrays import Floats, Graph, Ints, Mask
from algorithms.graph import build_graph, list_edges
from algorithms.jit import kernel

MAX_STALLED_ROUNDS = 30
"""Rewiring stops after this many consecutive rounds without a swap."""
MAX_ROUNDS = 200
NULL_GRAPH_ROUNDS = 20
HASH_MULTIPLIER = 0x61C8864680B583EB
"""2^64 / φ², for Fibonacci hashing."""


def remove_edges(graph: Graph, fraction: float, rng: Generator) -> tuple[Graph, float]:
    """Remove a fraction of the edges. Arguments and result are as in PERTURBATIONS."""
    count = round(fraction * _count_edges(graph))
    return _exchange_edges(graph, count, 0, rng), count / _count_edges(graph)


def add_edges(graph: Graph, fraction: float, rng: Generator) -> tuple[Graph, float]:
    """Add edges between uniformly drawn non-adjacent nodes, with weights drawn from the graph's.

    Arguments and result are as in PERTURBATIONS.
    """
    count = min(round(fraction * _count_edges(graph)), _count_non_edges(graph))
    return _exchange_edges(graph, 0, count, rng), count / _count_edges(graph)


def replace_edges(graph: Graph, fraction: float, rng: Generator) -> tuple[Graph, float]:
    """Remove a fraction of the edges, and add as many that the graph did not have.

    Arguments and result are as in PERTURBATIONS.
    """
    count = min(round(fraction * _count_edges(graph)), _count_non_edges(graph))
    return _exchange_edges(graph, count, count, rng), count / _count_edges(graph)


def rewire_edges(graph: Graph, fraction: float, rng: Generator) -> tuple[Graph, float]:
    """Swap endpoints until a fraction of the edges is new. Degrees and weights are preserved.

    Arguments and result are as in PERTURBATIONS.
    """
    node_count, (keys, weight) = graph.shape[0], _encode_graph(graph)
    original_keys, is_rewired = keys.copy(), np.zeros(len(keys), np.bool_)
    target_count, stalled_rounds = round(fraction * len(keys)), 0
    for _ in range(MAX_ROUNDS):
        remaining = target_count - int(is_rewired.sum())
        if remaining <= 0 or stalled_rounds >= MAX_STALLED_ROUNDS:
            break
        # Pair original edges. If that stalls, as among one hub's edges, pair them with new ones.
        old, new = (rng.permutation(np.flatnonzero(mask)) for mask in (~is_rewired, is_rewired))
        if (stalled_rounds or remaining == 1) and len(new):
            count = min(len(old), len(new))
            pairs, max_swaps = np.array([old[:count], new[:count]]), remaining
        else:
            pairs, max_swaps = _pair_items(old), (remaining + 1) // 2
        excluded = np.append(original_keys, keys[is_rewired])
        swapped = _swap_endpoints(keys, node_count, pairs, excluded, max_swaps, rng)
        is_rewired[swapped] = True
        stalled_rounds = 0 if swapped.size else stalled_rounds + 1
    return _decode_graph(node_count, keys, weight), float(is_rewired.mean())


PERTURBATIONS: dict[str, Callable[[Graph, float, Generator], tuple[Graph, float]]] = {
    "replace": replace_edges,
    "rewire": rewire_edges,
    "remove": remove_edges,
    "add": add_edges,
}
"""The perturbations by name. Each takes a graph, a fraction of its edges and a generator.

Each returns the new graph and the achieved fraction. That is below the requested fraction if the
graph has too few non-edges or valid swaps.
"""


def build_null_graph(graph: Graph, rng: Generator) -> Graph:
    """Randomise a graph by double edge swaps, and shuffle its weights.

    Args:
        graph: Adjacency matrix.
        rng: Source of randomness.

    Returns:
        A graph with the same degrees and the same multiset of weights.
    """
    node_count, (keys, weight) = graph.shape[0], _encode_graph(graph)
    for _ in range(NULL_GRAPH_ROUNDS):
        pairs = _pair_items(rng.permutation(len(keys)))
        _swap_endpoints(keys, node_count, pairs, keys, len(keys), rng)
    return _decode_graph(node_count, keys, rng.permutation(weight))


def _count_edges(graph: Graph) -> int:
    return graph.nnz // 2


def _count_non_edges(graph: Graph) -> int:
    return graph.shape[0] * (graph.shape[0] - 1) // 2 - _count_edges(graph)


def _encode_graph(graph: Graph) -> tuple[Ints, Floats]:
    source, target, weight = list_edges(graph)
    return source * graph.shape[0] + target, weight


def _encode_edges(node_count: int, source: Ints, target: Ints) -> Ints:
    return np.where(source < target, source * node_count + target, target * node_count + source)


def _decode_graph(node_count: int, keys: Ints, weight: Floats) -> Graph:
    low, high = np.divmod(keys, node_count)
    return build_graph(node_count, low, high, weight)


def _mark_new_keys(keys: Ints, excluded: Ints) -> Mask:
    """Mark the first occurrence of each key that is not in `excluded`."""
    table = np.full(1 << (2 * (keys.size + len(excluded))).bit_length(), -1)
    _insert_keys(table, excluded)
    return _insert_keys(table, keys.ravel()).reshape(keys.shape)


@kernel
def _insert_keys(table: Ints, keys: Ints) -> Mask:
    """Add keys to a hash set with linear probing and -1 in its free slots. Mark the new ones."""
    is_new, mask = np.empty(len(keys), np.bool_), len(table) - 1
    for index in range(len(keys)):
        slot = (keys[index] * HASH_MULTIPLIER >> 32) & mask
        while table[slot] != -1 and table[slot] != keys[index]:
            slot = (slot + 1) & mask
        is_new[index], table[slot] = table[slot] == -1, keys[index]
    return is_new


def _exchange_edges(graph: Graph, remove_count: int, add_count: int, rng: Generator) -> Graph:
    node_count, (keys, weight) = graph.shape[0], _encode_graph(graph)
    kept, new = rng.permutation(len(keys))[remove_count:], np.empty(0, np.int64)
    while len(new) < add_count:
        free_count = _count_non_edges(graph) - len(new)
        draw_count = (add_count - len(new)) * node_count**2 // free_count
        source, target = rng.integers(node_count, size=(2, min(draw_count, 8 * len(keys) + 64)))
        new = np.append(new, _encode_edges(node_count, source, target)[source != target])
        new = new[_mark_new_keys(new, keys)][:add_count]
    new_weight = np.append(weight[kept], rng.choice(weight, add_count))
    return _decode_graph(node_count, np.append(keys[kept], new), new_weight)


def _pair_items(items: Ints) -> Ints:
    return items[: len(items) // 2 * 2].reshape(2, -1)


def _swap_endpoints(
    keys: Ints, node_count: int, pairs: Ints, excluded: Ints, max_swaps: int, rng: Generator
) -> Ints:
    """Turn edges a-b and c-d into a-d and c-b where both are valid. Return the swapped pairs."""
    (a, c), (b, d) = np.divmod(keys[pairs], node_count)
    c, d = np.where(rng.random(len(c)) < 0.5, (c, d), (d, c))
    new = np.array([_encode_edges(node_count, a, d), _encode_edges(node_count, c, b)])
    is_valid = _mark_new_keys(new, excluded).all(axis=0) & (a != d) & (c != b)
    chosen = np.flatnonzero(is_valid)[:max_swaps]
    keys[pairs[:, chosen]] = new[:, chosen]
    return pairs[:, chosen]
