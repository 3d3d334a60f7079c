import pytest

import sweep
from tests.sweep.studies import StripeParameters


def test_method_rejects_required_argument_that_is_no_parameter():
    with pytest.raises(sweep.InputError, match="Did you mean 'stripes'"):
        sweep.Method("mine", StripeParameters, cluster=lambda graph, _, strips: strips)
