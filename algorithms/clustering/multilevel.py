"""The multilevel optimiser behind Leiden (Traag, Waltman and van Eck 2019) and refinement.

It maximises Σ (w_ij - a·d_i·d_j - b·s_i·s_j) over the pairs of nodes inside modules, where d is a
node's degree and s its size. A cycle moves single nodes, merges each module's nodes into connected
groups, and repeats on the graph of those groups. No step lowers the objective. The groups differ
from cycle to cycle, so a later cycle can leave the local optimum of an earlier one.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from algorithms.arrays import Floats, Graph, Indices, Ints
from algorithms.jit import inner, kernel, step

GAIN_WINDOW_CYCLES = 4
MIN_GAIN = 2e-4
"""The search stops when the last GAIN_WINDOW_CYCLES cycles together gain less than this."""
ROUNDING_TOLERANCE = 1e-15
"""A move must gain more than this."""


class Level(NamedTuple):
    """A graph without loops whose nodes are groups. Weights are fractions of the total degree."""

    indptr: Indices
    indices: Indices
    weights: Floats
    degrees: Floats
    sizes: Floats


class Objective(NamedTuple):
    """The coefficients a and b, and the constraints on a move."""

    degree_penalty: float
    size_penalty: float
    max_size: float
    can_add_modules: bool
    """If true, a node may leave for a new module, and every resulting module is connected."""


def build_level(graph: Graph, degrees: Floats, total_degree: float) -> Level:
    """Return the finest level of graph. `degrees` may include edges that graph lacks."""
    return Level(
        graph.indptr.astype(np.uint32),
        graph.indices.astype(np.uint32),
        graph.data / total_degree,
        degrees / total_degree,
        np.ones(len(degrees)),
    )


def optimize_modules(
    level: Level, modules: Ints, objective: Objective, *, max_cycles: int, seed: int
) -> Indices:
    """Improve a partition.

    Args:
        level: Result of `build_level`.
        modules: The initial module of each node, below the node count.
        objective: What to maximise.
        max_cycles: Maximum number of cycles.
        seed: Seed for the order in which nodes are visited.

    Returns:
        The module of each node. Unless modules can be added, these are among the initial ids.
    """
    result = modules.astype(np.uint32)
    random_state = np.random.SeedSequence(seed).generate_state(1, np.uint64).astype(np.uint64)
    gains: list[float] = []
    while len(gains) < max_cycles:
        gains.append(_run_cycle(level, result, objective, random_state))
        if len(gains) >= GAIN_WINDOW_CYCLES and sum(gains[-GAIN_WINDOW_CYCLES:]) < MIN_GAIN:
            break
    return result


@kernel
def _run_cycle(
    level: Level, modules: Indices, objective: Objective, random_state: NDArray[np.uint64]
) -> float:
    """Improve modules in place, on this level and all coarser ones, and return the gain."""
    node_count, gain = len(modules), 0.0
    coarse_nodes, coarse_modules = np.arange(node_count).astype(np.uint32), modules.copy()
    while True:
        order = _shuffle_nodes(len(coarse_modules), random_state)
        gain += _move_nodes(level, coarse_modules, node_count, order.copy(), objective)
        groups, group_count = _group_nodes(level, coarse_modules, order, objective)
        if group_count == len(groups):
            break
        group_modules = np.empty(group_count, np.uint32)
        for node in range(len(groups)):
            group_modules[groups[node]] = coarse_modules[node]
        for node in range(node_count):
            coarse_nodes[node] = groups[coarse_nodes[node]]
        level, coarse_modules = _contract_graph(level, groups, group_count), group_modules
    # No two groups of a module gain by merging, so making each a module loses nothing.
    for node in range(node_count):
        group = coarse_nodes[node]
        modules[node] = group if objective.can_add_modules else coarse_modules[group]
    return gain


@step
def _shuffle_nodes(node_count: int, random_state: NDArray[np.uint64]) -> Indices:
    """Return a random permutation, from Knuth's 64-bit linear congruential generator."""
    order, state = np.empty(node_count, np.uint32), random_state[0]
    for node in range(node_count):
        state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
        index = ((state >> np.uint64(32)) * np.uint64(node + 1)) >> np.uint64(32)
        order[node] = order[index]
        order[index] = node
    random_state[0] = state
    return order


class _Totals(NamedTuple):
    """The sums over each module or group, and one node's edge weight to each."""

    degrees: Floats
    sizes: Floats
    links: Floats
    """All 0 between nodes."""
    linked: Indices
    """The indices at which `links` is not 0."""


@step
def _allocate_totals(count: int) -> _Totals:
    linked = np.empty(count + 1, np.uint32)
    return _Totals(np.zeros(count), np.zeros(count), np.zeros(count), linked)


@inner
def _add_link(totals: _Totals, linked_count: int, index: int, weight: float) -> int:
    """Add weight to one link, without a branch. Return the new length of `linked`."""
    previous = totals.links[index]
    totals.links[index], totals.linked[np.uint32(linked_count)] = previous + weight, index
    return linked_count + int((previous == 0) & (weight > 0))


@inner
def _add_node(totals: _Totals, index: int, degree: float, size: float) -> None:
    totals.degrees[index] += degree
    totals.sizes[index] += size


@inner
def _compute_join_gain(
    totals: _Totals, index: int, degree: float, size: float, objective: Objective
) -> float:
    degree_term = objective.degree_penalty * degree * totals.degrees[index]
    size_term = objective.size_penalty * size * totals.sizes[index]
    gain: float = totals.links[index] - degree_term - size_term
    return gain


@inner
def _find_best_link(
    totals: _Totals, linked_count: int, degree: float, size: float, objective: Objective
) -> tuple[int, float]:
    """Return the linked index that a node gains most by joining, and that gain. Clear the links."""
    target, best = totals.linked[0], -np.inf
    for position in range(linked_count):
        index = totals.linked[position]
        gain = _compute_join_gain(totals, index, degree, size, objective)
        totals.links[index] = 0
        if gain > best and totals.sizes[index] + size <= objective.max_size:
            target, best = index, gain
    return target, best


@step
def _move_nodes(
    level: Level, modules: Indices, module_count: int, queue: Indices, objective: Objective
) -> float:
    """Move each queued node to its best module, and queue its neighbours outside that module."""
    indptr, indices, weights, degrees, sizes = level
    node_count, totals = len(modules), _allocate_totals(module_count)
    for node in range(node_count):
        _add_node(totals, modules[node], degrees[node], sizes[node])
    unused, unused_count = np.empty(module_count + 1, np.uint32), 0
    for module in range(module_count):
        unused[unused_count] = module
        unused_count += totals.sizes[module] == 0
    is_queued, head, tail, length = np.ones(node_count, np.bool_), 0, 0, node_count
    gain = 0.0
    while length:
        node, head, length = queue[head], head + 1 if head + 1 < node_count else 0, length - 1
        current, degree, size, linked_count = modules[node], degrees[node], sizes[node], 0
        is_queued[node] = False
        for edge in range(indptr[node], indptr[node + 1]):
            linked_count = _add_link(totals, linked_count, modules[indices[edge]], weights[edge])
        _add_node(totals, current, -degree, -size)
        current_gain = _compute_join_gain(totals, current, degree, size, objective)
        target, best = _find_best_link(totals, linked_count, degree, size, objective)
        if best < 0 and objective.can_add_modules and totals.sizes[current] > 0:
            target, best = unused[unused_count - 1], 0.0
        if best <= current_gain + ROUNDING_TOLERANCE:
            _add_node(totals, current, degree, size)
            continue
        unused_count -= totals.sizes[target] == 0
        _add_node(totals, target, degree, size)
        unused[unused_count] = current
        unused_count += totals.sizes[current] == 0
        modules[node] = target
        gain += 2 * (best - current_gain)
        for edge in range(indptr[node], indptr[node + 1]):
            neighbour = indices[edge]
            if not is_queued[neighbour] and modules[neighbour] != target:
                queue[tail], is_queued[neighbour] = neighbour, True
                tail, length = tail + 1 if tail + 1 < node_count else 0, length + 1
    return gain


@step
def _group_nodes(
    level: Level, modules: Indices, order: Indices, objective: Objective
) -> tuple[Indices, int]:
    """Merge each ungrouped node into the best group of its module. Return the groups' labels."""
    indptr, indices, weights, degrees, sizes = level
    node_count, totals = len(order), _allocate_totals(len(order))
    representatives = np.arange(node_count).astype(np.uint32)
    for node in range(node_count):
        _add_node(totals, node, degrees[node], sizes[node])
    for node in order:
        if totals.sizes[node] > sizes[node]:  # another node has joined it
            continue
        linked_count = 0
        for edge in range(indptr[node], indptr[node + 1]):
            if modules[indices[edge]] == modules[node]:
                group = representatives[indices[edge]]
                linked_count = _add_link(totals, linked_count, group, weights[edge])
        target, best = _find_best_link(totals, linked_count, degrees[node], sizes[node], objective)
        if best > 0:
            representatives[node] = target
            _add_node(totals, target, degrees[node], sizes[node])
    numbers, group_count = np.empty(node_count, np.uint32), 0
    for node in range(node_count):
        numbers[node] = group_count
        group_count += representatives[node] == node
    for node in range(node_count):
        representatives[node] = numbers[representatives[node]]
    return representatives, group_count


@step
def _contract_graph(level: Level, groups: Indices, group_count: int) -> Level:
    """Return the graph whose nodes are the groups."""
    indptr, indices, weights, degrees, sizes = level
    totals, capacity = _allocate_totals(group_count), indptr[len(groups)]
    first_node, next_node = np.full(group_count, -1), np.full(len(groups), -1)
    for node in range(len(groups)):
        next_node[node], first_node[groups[node]] = first_node[groups[node]], node
        _add_node(totals, groups[node], degrees[node], sizes[node])
    coarse_indptr, end = np.zeros(group_count + 1, np.uint32), 0
    coarse_indices, coarse_weights = np.empty(capacity, np.uint32), np.empty(capacity)
    for group in range(group_count):
        node, linked_count = first_node[group], 0
        totals.links[group] = 1  # never listed in `linked`, so inner edges are dropped
        while node >= 0:
            for edge in range(indptr[node], indptr[node + 1]):
                linked_count = _add_link(totals, linked_count, groups[indices[edge]], weights[edge])
            node = next_node[node]
        for position in range(linked_count):
            other = totals.linked[position]
            coarse_indices[end + position] = other
            coarse_weights[end + position], totals.links[other] = totals.links[other], 0
        end += linked_count
        coarse_indptr[group + 1], totals.links[group] = end, 0
    return Level(coarse_indptr, coarse_indices, coarse_weights, totals.degrees, totals.sizes)
