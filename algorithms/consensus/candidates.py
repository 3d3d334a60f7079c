"""The distinct modules of many partitions."""

from collections.abc import Iterable

import numpy as np
from scipy.sparse import csr_array

from algorithms.arrays import UNASSIGNED, Graph, Ints32, Labels, Mask
from algorithms.groups import Groups, compute_group_sizes, convert_labels_to_groups
from algorithms.jit import kernel


def trim_modules(graph: Graph, labels: Labels, min_size: int) -> Labels:
    """Unassign each node with under two neighbours in its module, if that has min_size nodes."""
    trimmed, sizes = labels.copy(), np.bincount(labels + 1)
    _unassign_leaves(graph.indptr, graph.indices, labels, sizes[labels + 1] >= min_size, trimmed)
    return trimmed


def collect_candidates(partitions: Iterable[Labels], node_count: int, min_size: int) -> Groups:
    """Return the distinct modules of min_size or more nodes, in an order that they determine."""
    distinct: set[bytes] = set()
    for modules in map(convert_labels_to_groups, partitions):
        rows = np.flatnonzero(compute_group_sizes(modules) >= min_size)
        members = modules.indices.astype(">i4").tobytes()  # big-endian bytes sort as numbers do
        starts, stops = (4 * modules.indptr[rows + shift] for shift in (0, 1))
        bounds = zip(starts.tolist(), stops.tolist(), strict=True)
        distinct.update([members[start:stop] for start, stop in bounds])
    ordered = sorted(distinct)
    indptr = np.cumsum([0, *(len(row) // 4 for row in ordered)], dtype=np.int32)
    indices = np.frombuffer(b"".join(ordered), ">i4").astype(np.int32)
    return csr_array((np.ones_like(indices), indices, indptr), shape=(len(ordered), node_count))


@kernel
def _unassign_leaves(
    indptr: Ints32, indices: Ints32, labels: Labels, is_eligible: Mask, trimmed: Labels
) -> None:
    for node in range(len(labels)):
        if is_eligible[node]:
            inner_count = 0
            for neighbour in indices[indptr[node] : indptr[node + 1]]:
                inner_count += labels[neighbour] == labels[node]
            if inner_count < 2:
                trimmed[node] = UNASSIGNED
