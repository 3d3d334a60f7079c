import pytest

from algorithms.consensus import Criteria
from sweep.config.consensus import ConsensusSettings
from sweep.errors import InputError


def test_consensus_settings_have_algorithm_defaults():
    assert ConsensusSettings().model_dump(include=set(Criteria._fields)) == Criteria()._asdict()


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("min_size", 1),
        ("min_support", 2),
        ("min_score", -1),
        ("max_overlap", 2),
        ("max_fdr", 0),
        ("max_fdr", 5),
        ("null_graph_count", 0),
        ("replicates", -1),
    ],
)
def test_consensus_settings_reject_value_out_of_range(key, value):
    with pytest.raises(InputError, match=key):
        ConsensusSettings.parse({key: value})
