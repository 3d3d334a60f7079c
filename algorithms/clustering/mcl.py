"""MCL: Markov clustering (van Dongen 2000), with the default pruning of the `mcl` program.

Row i of the flow matrix M is the distribution of a random walk from node i. A round squares M,
prunes each row, raises its entries to the power `inflation` and normalises it to sum 1. In the
limit, each node flows to the attractors of its module.

Rows are squared one panel at a time, with one row in each vector lane, so that a row of M is read
once for all lanes that need it. Every scratch array is zero between panels.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.sparse.csgraph import connected_components

from algorithms import simd
from algorithms.arrays import Floats32, Graph, Ints, Ints32, Labels, Mask
from algorithms.jit import kernel, step

MIN_ENTRY = 1e-4
MAX_SELECTED_ENTRIES = 1100
"""A row keeps its entries of at least MIN_ENTRY, up to this many."""
MIN_KEPT_MASS = 0.9
MAX_RECOVERED_ENTRIES = 1400
"""A row that would keep less than MIN_KEPT_MASS keeps up to this many entries instead."""
MIN_INFLATED_RATIO = 1e-5
"""An inflated entry below this fraction of its row's maximum is dropped, which `mcl` does not do.

It would add at most a tenth of MIN_ENTRY to the next square.
"""
MIN_RECOVERED_ENTRY = MIN_INFLATED_RATIO**2
CONVERGENCE_TOLERANCE = 1e-4
"""A row has converged when its chaos, entry count · (max - Σ entry²), is below this."""
MAX_ROUNDS = 1000
"""Stops the rare flows that are periodic."""
BISECTION_STEPS = 16
"""Steps of the search for a row's smallest kept entry, which locate it within 0.05%."""
MIN_ATTRACTOR_RATIO = 0.99
"""A row's attractor is its first node with at least this fraction of the row's maximum."""
LANE_COUNT = 16

# Row indices of `pruning`, which has a column for each lane. A lane keeps its COUNT entries ≥ HIGH,
# then entries ≥ LOW until it has QUOTA. `_count_entries` writes COUNT and SUM.
LOW, HIGH, MIDDLE, QUOTA, COUNT, SUM = range(6)

_load = simd.make_loader(LANE_COUNT)


class _Flow(NamedTuple):
    """A sparse matrix whose rows, and the entries in each, are stored in any order."""

    starts: Ints
    sizes: Ints
    indices: Ints32
    values: Floats32


class _Panel(NamedTuple):
    """LANE_COUNT dense rows, transposed, and a buffer for the nodes where any is nonzero."""

    values: Floats32
    nodes: Ints32
    is_listed: Mask


def find_markov_clusters(graph: Graph, *, inflation: float) -> Labels:
    """Cluster a graph by MCL.

    Args:
        graph: Adjacency matrix.
        inflation: Exponent above 1. Higher values give smaller modules.

    Returns:
        A label for each node. A node that flows to several modules joins the first.
    """
    node_count = graph.shape[0]
    if not graph.nnz:
        return np.arange(node_count, dtype=np.int32)
    flow, attractors = _build_initial_flow(graph), np.arange(node_count)
    factors, product = _allocate_panel(node_count), _allocate_panel(node_count)
    pruning = np.zeros((SUM + 1, LANE_COUNT), np.float32)
    for _ in range(MAX_ROUNDS):
        order, squared = _order_by_attractor(attractors), _allocate_square(flow)
        chaos = _run_round(
            flow, squared, order, float(inflation), attractors, factors, product, pruning
        )
        flow = squared
        if chaos < CONVERGENCE_TOLERANCE:
            break
    links: Graph = csr_array(
        (np.ones(node_count), (np.arange(node_count), attractors)), shape=graph.shape
    )
    labels: Labels = connected_components(links, directed=False)[1]
    return labels


def _build_initial_flow(graph: Graph) -> _Flow:
    """Give each node a loop with the weight of its heaviest edge, and normalise each row."""
    row_maxima = np.repeat(graph.max(axis=1).toarray().ravel(), np.diff(graph.indptr))
    relative = csr_array((graph.data / row_maxima, graph.indices, graph.indptr), shape=graph.shape)
    walk = csr_array(relative + diags_array(np.ones(graph.shape[0])))
    indptr = walk.indptr.astype(np.int64)
    values = walk.data / np.repeat(walk.sum(axis=1), np.diff(indptr))
    indices = walk.indices.astype(np.int32)
    return _Flow(indptr[:-1], np.diff(indptr), indices, values.astype(np.float32))


def _allocate_panel(node_count: int) -> _Panel:
    values = simd.allocate_aligned_zeros((node_count, LANE_COUNT), np.float32)
    return _Panel(values, np.empty(node_count + 1, np.int32), np.zeros(node_count, np.bool_))


def _order_by_attractor(attractors: Ints) -> Ints:
    """Order the rows by attractor, so that the rows of a panel share most of their columns."""
    second_order = attractors[attractors]
    return np.lexsort((attractors, second_order, second_order[second_order]))


def _allocate_square(flow: _Flow) -> _Flow:
    """Allocate for the worst case. Only the pages that are written use memory."""
    max_row_size = min(MAX_RECOVERED_ENTRIES, len(flow.sizes))
    capacity = np.minimum(flow.sizes * flow.sizes.max(), max_row_size).sum()
    starts, sizes = np.empty_like(flow.starts), np.empty_like(flow.sizes)
    return _Flow(starts, sizes, np.empty(capacity, np.int32), np.empty(capacity, np.float32))


@kernel
def _run_round(
    flow: _Flow,
    squared: _Flow,
    order: Ints,
    inflation: float,
    attractors: Ints,
    factors: _Panel,
    product: _Panel,
    pruning: Floats32,
) -> float:
    """Write the next flow to `squared`, and each row's attractor. Return the maximum chaos."""
    chaos, end = 0.0, 0
    for first in range(0, len(order), LANE_COUNT):
        rows = order[first : first + LANE_COUNT]
        intermediates = factors.nodes[: _scatter_rows(flow, rows, factors)]
        reached = product.nodes[: _list_reached_nodes(flow, intermediates, product)]
        _multiply_panel(flow, intermediates, factors, product.values)
        _choose_thresholds(product.values, reached, pruning)
        start = end
        for lane in range(len(rows)):
            squared.starts[rows[lane]], squared.sizes[rows[lane]] = start, 0
            start += int(pruning[QUOTA, lane])
        _gather_rows(product, reached, pruning, rows, squared)
        for row in rows:
            chaos = max(chaos, _inflate_row(squared, row, end, inflation, attractors))
            end += squared.sizes[row]
    return chaos


@step
def _scatter_rows(flow: _Flow, rows: Ints, panel: _Panel) -> int:
    """Write each row to its lane. List the nodes where any is nonzero, and return their number."""
    count = 0
    for lane in range(len(rows)):
        start = flow.starts[rows[lane]]
        for entry in range(start, start + flow.sizes[rows[lane]]):
            node = flow.indices[entry]
            panel.values[node, lane] = flow.values[entry]
            panel.nodes[count] = node
            count += not panel.is_listed[node]
            panel.is_listed[node] = True
    return count


@step
def _list_reached_nodes(flow: _Flow, rows: Ints32, panel: _Panel) -> int:
    """List the nonzero columns of rows, or all nodes if that is faster. Return their number."""
    node_count, entry_count, count = len(panel.is_listed), 0, 0
    for row in rows:
        entry_count += flow.sizes[row]
    if entry_count > node_count:
        for node in range(node_count):
            panel.nodes[node] = node
        return node_count
    for row in rows:
        for entry in range(flow.starts[row], flow.starts[row] + flow.sizes[row]):
            node = flow.indices[entry]
            panel.nodes[count] = node
            count += not panel.is_listed[node]
            panel.is_listed[node] = True
    return count


@step
def _multiply_panel(flow: _Flow, rows: Ints32, factors: _Panel, sums: Floats32) -> None:
    """Add factors · M to the sums, and clear the factors."""
    for row in rows:
        factor, start = _load(factors.values, row, 0), flow.starts[row]
        simd.store(factors.values, row, 0, simd.multiply(factor, 0))
        factors.is_listed[row] = False
        # With unsigned indices, Numba omits its check for negative ones.
        for entry in range(np.uint64(start), np.uint64(start + flow.sizes[row])):
            node, term = flow.indices[entry], simd.multiply(factor, flow.values[entry])
            simd.store(sums, node, 0, simd.add(_load(sums, node, 0), term))


@step
def _choose_thresholds(sums: Floats32, nodes: Ints32, pruning: Floats32) -> None:
    """Set each lane's thresholds and quota: by selection, then by recovery where it is needed."""
    for lane in range(LANE_COUNT):
        pruning[LOW, lane], pruning[QUOTA, lane] = MIN_ENTRY, MAX_SELECTED_ENTRIES
    _bisect_thresholds(sums, nodes, pruning)
    needs_recovery = False
    for lane in range(LANE_COUNT):
        tie_count = pruning[QUOTA, lane] - pruning[COUNT, lane]
        if pruning[SUM, lane] + tie_count * pruning[LOW, lane] < MIN_KEPT_MASS:
            pruning[LOW, lane], pruning[QUOTA, lane] = MIN_RECOVERED_ENTRY, MAX_RECOVERED_ENTRIES
            needs_recovery = True
    if needs_recovery:
        _bisect_thresholds(sums, nodes, pruning)


@step
def _bisect_thresholds(sums: Floats32, nodes: Ints32, pruning: Floats32) -> None:
    """Narrow LOW and HIGH to the smallest entry within QUOTA, by bisection in all lanes."""
    _count_entries(sums, nodes, _load(pruning, LOW, 0), pruning)
    exceeds_quota = False
    for lane in range(LANE_COUNT):
        if pruning[COUNT, lane] > pruning[QUOTA, lane]:
            pruning[HIGH, lane], exceeds_quota = 2, True
        else:
            pruning[HIGH, lane], pruning[QUOTA, lane] = pruning[LOW, lane], pruning[COUNT, lane]
    if not exceeds_quota:
        return
    for _ in range(BISECTION_STEPS):
        for lane in range(LANE_COUNT):
            pruning[MIDDLE, lane] = math.sqrt(np.float64(pruning[LOW, lane]) * pruning[HIGH, lane])
        _count_entries(sums, nodes, _load(pruning, MIDDLE, 0), pruning)
        for lane in range(LANE_COUNT):
            bound = LOW if pruning[COUNT, lane] > pruning[QUOTA, lane] else HIGH
            pruning[bound, lane] = pruning[MIDDLE, lane]
    _count_entries(sums, nodes, _load(pruning, HIGH, 0), pruning)


@step
def _count_entries(sums: Floats32, nodes: Ints32, threshold: simd.Lanes, pruning: Floats32) -> None:
    """Count and sum the entries of each lane that reach its threshold."""
    count = mass = simd.multiply(threshold, 0)
    for node in nodes:
        values = _load(sums, node, 0)
        kept = simd.compare_greater_equal(values, threshold)
        count, mass = simd.add(count, kept), simd.add(mass, simd.multiply(values, kept))
    simd.store(pruning, COUNT, 0, count)
    simd.store(pruning, SUM, 0, mass)


@step
def _gather_rows(panel: _Panel, nodes: Ints32, pruning: Floats32, rows: Ints, flow: _Flow) -> None:
    """Append the entries that each lane keeps to its row, and clear the panel."""
    low = _load(pruning, LOW, 0)
    for node in nodes:
        lanes = simd.compare_less_equal(low, _load(panel.values, node, 0))
        while lanes:
            lane = simd.count_trailing_zeros(lanes)
            lanes &= lanes - 1
            value, row = panel.values[node, lane], rows[lane]
            if value < pruning[HIGH, lane]:
                if pruning[COUNT, lane] == pruning[QUOTA, lane]:
                    continue
                pruning[COUNT, lane] += 1
            entry = flow.starts[row] + flow.sizes[row]
            flow.indices[entry], flow.values[entry] = node, value
            flow.sizes[row] += 1
        simd.store(panel.values, node, 0, simd.multiply(low, 0))
        panel.is_listed[node] = False


@step
def _inflate_row(flow: _Flow, row: int, start: int, inflation: float, attractors: Ints) -> float:
    """Inflate a row and move it to offset `start`. Return its chaos before inflation."""
    entries = range(flow.starts[row], flow.starts[row] + flow.sizes[row])
    maximum, mass, squares = np.float32(0), 0.0, 0.0
    for entry in entries:
        value = flow.values[entry]
        maximum, mass = max(maximum, value), mass + value
        squares += np.float64(value) * value
    chaos = flow.sizes[row] * (maximum / mass - squares / (mass * mass))
    floor = maximum * MIN_INFLATED_RATIO ** (1 / inflation)
    end, mass, attractor = start, 0.0, len(attractors)
    for entry in entries:
        node, value = flow.indices[entry], flow.values[entry]
        if value >= MIN_ATTRACTOR_RATIO * maximum:
            attractor = min(attractor, node)
        if value >= floor:
            flow.indices[end], flow.values[end] = node, (value / maximum) ** np.float32(inflation)
            mass += flow.values[end]
            end += 1
    for entry in range(start, end):
        flow.values[entry] *= np.float32(1 / mass)
    flow.starts[row], flow.sizes[row], attractors[row] = start, end - start, attractor
    return float(chaos)
