import numpy as np

from sweep.methods.registry import find_method
from sweep.search.space import ParameterSpace
from tests.sweep.studies import run_study


def build_axis(name, setting):
    return ParameterSpace.from_entry(find_method("admsc"), {name: setting}).axes[name]


def test_range_has_inclusive_bounds_and_exact_decimal_steps():
    expected = tuple(n / 10 for n in range(10, 21))
    assert build_axis("beta", {"low": 1, "high": 2, "step": 0.1}) == expected
    assert build_axis("beta", {"low": 0, "high": 1, "step": 0.3}) == (0, 0.3, 0.6, 0.9)
    assert build_axis("k", {"low": 2, "high": 5}) == (2, 3, 4, 5)


def test_axis_values_are_typed_and_distinct():
    assert repr(build_axis("beta", [1, 1.0, 2])) == "(1.0, 2.0)"
    assert repr(build_axis("k", np.arange(2, 4))) == repr(build_axis("k", range(2, 4))) == "(2, 3)"


def test_shared_parameter_on_log_scale_is_rounded_to_two_digits_and_exhausted():
    entry = {"name": "admsc", "k": 2, "beta": {"low": 1, "high": 2, "log": True}}
    betas = run_study(entry, search={"sampler": "random"}).trials["beta"]
    assert betas.tolist() == [n / 10 for n in range(10, 21)]
