import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sweep
from sweep.objective import mark_pareto_front
from tests.sweep.studies import STRIPES, run_study


@given(st.lists(st.tuples(*[st.integers(0, 4)] * 3), min_size=1, max_size=30))
def test_mark_pareto_front_marks_exactly_the_undominated_rows(rows):
    gains = np.array(rows, float)
    is_dominated = [((gains >= row).all(axis=1) & (gains > row).any(axis=1)).any() for row in gains]
    assert (~mark_pareto_front(gains)).tolist() == is_dominated


def test_objective_rejects_agreement_score_without_average():
    with pytest.raises(sweep.InputError, match=r"ari .* needs `average` under \[search\]"):
        run_study({"name": STRIPES}, search={"objective": "ari"})
