import pytest

import sweep
from sweep.config.default import add_default_methods


@pytest.mark.parametrize(
    ("node_count", "beta_count", "max_k", "replicates"),
    [(13, 5, 12, 5), (10_000, 5, 60, 5), (10_001, 3, 32, 3)],
)
def test_default_grid_depends_on_the_network_size(node_count, beta_count, max_k, replicates):
    study = add_default_methods(sweep.Study(), node_count)
    admsc = study.methods[0]
    assert (len(admsc.beta), max(admsc.k)) == (beta_count, max_k)
    assert study.robustness.replicates == replicates
