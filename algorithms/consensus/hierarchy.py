"""Containment among overlapping groups."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from algorithms.arrays import Ints32
from algorithms.groups import Groups, compute_group_sizes

MIN_CONTAINMENT = 0.75
"""A larger group contains a smaller one if it holds this fraction of its members."""


class Hierarchy(NamedTuple):
    """A directed acyclic graph over groups."""

    parents: csr_array
    """Row i has the groups that contain group i, and contain no other group that does."""
    depths: Ints32
    """0 for a group without parents, else one more than its deepest parent's."""


def build_hierarchy(groups: Groups) -> Hierarchy:
    """Find the parents and the depth of each group."""
    sizes, shared = compute_group_sizes(groups), (groups @ groups.T).tocoo()
    child, parent = shared.coords
    is_contained = (sizes[parent] > sizes[child]) & (shared.data >= MIN_CONTAINMENT * sizes[child])
    pairs = child[is_contained], parent[is_contained]
    containers = csr_array((np.ones(is_contained.sum(), np.bool_), pairs), shape=shared.shape)
    parents = csr_array(containers > containers @ containers)
    parents.sort_indices()
    depths = np.zeros(len(sizes), np.int32)
    for group in np.argsort(-sizes):
        parent_indices = parents.indices[parents.indptr[group] : parents.indptr[group + 1]]
        depths[group] = depths[parent_indices].max(initial=-1) + 1
    return Hierarchy(parents, depths)
