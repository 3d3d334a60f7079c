import igraph
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from algorithms.labels import renumber_modules
from algorithms.metrics.agreement import compute_agreement, compute_survival

partitions = st.lists(st.integers(-1, 4), min_size=20, max_size=20).map(renumber_modules)


@given(partitions, partitions)
def test_agreement_matches_igraph(first, second):
    memberships = [np.where(x < 0, 5 + np.arange(20), x).tolist() for x in (first, second)]
    for name, igraph_name in ("ari", "adjusted_rand"), ("nmi", "nmi"), ("vi", "vi"):
        expected = igraph.compare_communities(*memberships, igraph_name)
        assert compute_agreement(first, second)[name] == pytest.approx(
            1 if np.isnan(expected) else expected, abs=1e-9
        )


def test_survival_gives_module_jaccard_and_node_retention():
    jaccard, retention = compute_survival(
        np.int32([0, 0, 0, 1, 1, 2]), np.int32([0, 0, 1, 1, 1, -1])
    )
    assert jaccard == pytest.approx([2 / 3, 2 / 3, 1])
    assert retention == pytest.approx([0.5, 0.5, 0, 1, 1, 1])
