from collections import Counter

import pytest
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution

from sweep.search.firefly.cube import create_axis


@pytest.mark.parametrize(
    ("distribution", "value_count"),
    [
        (FloatDistribution(1, 2, step=0.1), 11),
        (CategoricalDistribution(["single", None, "ward"]), 3),
        (IntDistribution(-4, 8, step=3), 5),
    ],
)
def test_axis_gives_each_value_an_equal_cell(distribution, value_count):
    axis = create_axis(distribution)
    counts = Counter(axis.decode_coordinate((index + 0.5) / 330) for index in range(330))
    assert list(counts.values()) == [330 // value_count] * value_count
    assert {axis.decode_coordinate(0), axis.decode_coordinate(1)} <= set(counts)
    assert all(axis.decode_coordinate(axis.encode_value(value)) == value for value in counts)


def test_log_axis_has_geometric_mean_at_centre():
    axis = create_axis(FloatDistribution(1e-4, 1, log=True))
    assert (axis.decode_coordinate(0.5), axis.encode_value(0.1)) == pytest.approx((0.01, 0.75))
