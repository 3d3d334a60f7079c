"""Maximum-weight matching in a sparse bipartite graph."""

import numpy as np
from scipy.sparse import csr_array, eye_array, hstack

from algorithms.arrays import Floats, Ints32

MAX_DENSE_ENTRIES = 250_000
"""Up to this size SciPy's dense solver is the faster one."""


def compute_max_matching_weight(indptr: Ints32, indices: Ints32, weights: Floats) -> float:
    """Return the greatest sum of entries of a CSR matrix, no two in one row or column.

    Args:
        indptr: CSR row offsets.
        indices: CSR column indices.
        weights: CSR entries. Those that are not positive are ignored.
    """
    from scipy.optimize import linear_sum_assignment  # slow to import, and only references need it
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    entries = np.flatnonzero(weights > 0)
    row_ids, rows = np.unique(np.searchsorted(indptr, entries, "right"), return_inverse=True)
    column_ids, columns = np.unique(indices[entries], return_inverse=True)
    shape = len(row_ids), len(column_ids)
    if shape[0] * shape[1] <= MAX_DENSE_ENTRIES:
        matrix = np.zeros(shape)
        matrix[rows, columns] = weights[entries]
        return float(matrix[linear_sum_assignment(matrix, maximize=True)].sum())
    # The sparse solver matches every row, so each gets a column of its own and 1 is added to all.
    shifted = csr_array((weights[entries] + 1, (rows, columns)), shape=shape)
    padded = csr_array(hstack([shifted, eye_array(shape[0])]))
    matched = padded[min_weight_full_bipartite_matching(padded, maximize=True)]
    return float((matched - 1).sum())
