"""Sets of nodes that may overlap: a reference's complexes, or a clustering's modules."""

from collections.abc import Collection, Sequence
from itertools import chain

import numpy as np
from scipy.sparse import csc_array, csr_array

from algorithms.arrays import UNASSIGNED, Ints32, Labels

type Groups = csr_array
"""A row for each group and a column for each node: int32 ones at sorted int32 indices."""


def convert_labels_to_groups(labels: Labels) -> Groups:
    """Return the groups with a row for each module. An unassigned node is in no group."""
    is_assigned = labels != UNASSIGNED
    indptr = np.zeros(len(labels) + 1, np.int32)
    np.cumsum(is_assigned, out=indptr[1:])
    modules = labels[is_assigned].astype(np.int32, copy=False)
    shape = (int(labels.max(initial=UNASSIGNED)) + 1, len(labels))
    return csc_array((np.ones_like(modules), modules, indptr), shape=shape).tocsr()


def build_groups(member_lists: Sequence[Collection[int]], node_count: int) -> Groups:
    """Build groups from lists of nodes.

    Args:
        member_lists: The nodes of each group. A repeated member counts once.
        node_count: Number of nodes in the graph.

    Returns:
        A row for each list.
    """
    indptr = np.cumsum([0, *map(len, member_lists)], dtype=np.int32)
    indices = np.fromiter(chain.from_iterable(member_lists), np.int32, indptr[-1])
    shape = len(member_lists), node_count
    groups = csr_array((np.ones_like(indices), indices, indptr), shape=shape)
    groups.sum_duplicates()
    groups.data[:] = 1
    return groups


def compute_group_sizes(groups: Groups) -> Ints32:
    """Return the number of members of each group."""
    return np.diff(groups.indptr)
