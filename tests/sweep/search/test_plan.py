import pytest

import sweep
from tests.sweep.studies import STRIPES, run_study


def test_plan_rejects_grid_above_trial_limit():
    with pytest.raises(sweep.InputError, match="25,000,000 trials"):
        run_study({"name": STRIPES, "offset": range(5000), "stripes": range(1, 5001)})
