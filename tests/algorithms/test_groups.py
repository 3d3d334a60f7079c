import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from algorithms.groups import build_groups, convert_labels_to_groups


@given(st.lists(st.integers(-1, 4), max_size=12))
def test_convert_labels_to_groups_gives_a_row_per_module(labels):
    groups = convert_labels_to_groups(np.array(labels, np.int32))
    rows = [[int(label == row) for label in labels] for row in range(max([-1, *labels]) + 1)]
    assert groups.toarray().tolist() == rows
    assert groups.has_sorted_indices
    assert groups.indices.dtype == groups.indptr.dtype == np.int32


def test_build_groups_sorts_and_deduplicates_members():
    groups = build_groups([[2, 0, 2], []], 3)
    assert groups.toarray().tolist() == [[1, 0, 1], [0, 0, 0]]
    assert (groups.indices.tolist(), groups.indices.dtype) == ([0, 2], np.int32)
