from itertools import permutations

import numpy as np
import pytest
from scipy.sparse import csr_array

from algorithms.metrics.matching import compute_max_matching_weight


@pytest.mark.parametrize("max_dense_entries", [0, 100])
@pytest.mark.parametrize("density", [0, 0.2, 0.6, 1])
def test_max_matching_weight_equals_exhaustive_search(density, max_dense_entries, monkeypatch):
    monkeypatch.setattr("algorithms.metrics.matching.MAX_DENSE_ENTRIES", max_dense_entries)
    rng = np.random.default_rng(0)
    for _ in range(30):
        weights = rng.integers(-1, 5, (5, 5)) / 4 * (rng.random((5, 5)) < density)
        sparse = csr_array(weights)
        expected = weights.clip(0)[range(5), list(permutations(range(5)))].sum(axis=1).max()
        assert compute_max_matching_weight(sparse.indptr, sparse.indices, sparse.data) == expected
