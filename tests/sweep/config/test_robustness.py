import pytest

import sweep


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"fraction": [0.1, 5]}, r"fraction\[2\] = 5: .* less than or equal to 1"),
        ({"perturbation": "shuffle"}, "'replace', 'rewire', 'remove' or 'add'"),
        ({"of": 0}, '"best", "all", or how many'),
    ],
)
def test_robustness_settings_reject_invalid_value(table, message):
    with pytest.raises(sweep.InputError, match=message):
        sweep.Study(robustness=table)
