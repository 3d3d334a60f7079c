import pytest

from sweep.methods.registry import BUILT_IN
from tests.released.pins import STUDIES, compute_labels, read_pins


@pytest.mark.parametrize("step", STUDIES)
def test_labels_change_only_with_the_step_version(step, tmp_path):
    computed, pinned = compute_labels(step, tmp_path), read_pins()[step]
    assert computed.keys() == pinned.keys(), (
        "Trial ids changed. If a version was raised, run `python -m tests.released.pins`."
    )
    assert computed == pinned, f"Labels changed under the same ids. Raise the version of {step}."


def test_every_built_in_method_is_pinned():
    assert BUILT_IN.keys() <= STUDIES.keys()
