import pytest

from sweep.errors import InputError
from sweep.methods.builtin.shc import ShcParameters
from sweep.methods.parameters import validate_values
from tests.sweep.studies import STRIPES, run_study


@pytest.mark.parametrize(("name", "value"), [("epsilon", 0), ("eta", 1.5), ("dimensions", 0)])
def test_validate_values_rejects_shc_parameter_out_of_range(name, value):
    with pytest.raises(InputError, match=f"^{name} = {value}"):
        validate_values(ShcParameters, {name: value})


def test_balance_alone_enables_refine():
    assert run_study({"name": STRIPES, "balance": 0.5}).trials["refine"].tolist() == [True]


def test_balance_without_refine_is_reset_to_zero():
    trials = run_study({"name": STRIPES, "refine": [False, True], "balance": [0.1, 0.5]}).trials
    assert trials[["refine", "balance"]].values.tolist() == [[False, 0], [True, 0.1], [True, 0.5]]
