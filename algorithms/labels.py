"""Operations on label arrays, including the canonical numbering of modules."""

import numpy as np
from numpy.typing import ArrayLike

from algorithms.arrays import UNASSIGNED, Ints, Labels


def renumber_modules(modules: ArrayLike) -> Labels:
    """Number modules from 0 by decreasing size, and break ties by first member.

    Args:
        modules: An integer id for each node. A negative id marks an unassigned node.

    Returns:
        The canonical labels.
    """
    ids, first_members, inverse, sizes = np.unique(
        modules, return_index=True, return_inverse=True, return_counts=True
    )
    rank = np.empty(len(ids), np.int32)
    rank[np.lexsort((first_members, -sizes, ids < 0))] = np.arange(len(ids))
    rank[ids < 0] = UNASSIGNED
    return rank[inverse]


def list_members(labels: Labels) -> list[Ints]:
    """Return the sorted nodes of each module, in label order."""
    return np.split(labels.argsort(kind="stable"), np.bincount(labels + 1).cumsum())[1:-1]


def assign_singletons(labels: Labels) -> Labels:
    """Return a copy of labels in which each unassigned node is a new module, numbered last."""
    labels, is_unassigned = labels.copy(), labels == UNASSIGNED
    labels[is_unassigned] = labels.max() + 1 + np.arange(np.count_nonzero(is_unassigned))
    return labels
