import signal
from pathlib import Path

import pytest

from sweep.errors import Interrupted
from sweep.runner import signals


@pytest.mark.parametrize(
    ("duplicate_seconds", "expected_steps"), [(60, [1, 2]), (-1, [])], ids=["duplicate", "repeated"]
)
def test_defer_signals_raises_after_the_block_unless_the_signal_is_repeated(
    monkeypatch, duplicate_seconds, expected_steps
):
    monkeypatch.setattr(signals, "DUPLICATE_SIGNAL_SECONDS", duplicate_seconds)
    original_handler, finished_steps = signal.getsignal(signal.SIGTERM), []

    def run_steps():
        with signals.defer_signals(Path("out")):
            for step in 1, 2:
                signal.raise_signal(signal.SIGTERM)
                finished_steps.append(step)

    with pytest.raises(Interrupted):
        run_steps()
    assert finished_steps == expected_steps
    assert signal.getsignal(signal.SIGTERM) == original_handler


def test_defer_signals_reports_the_signal_instead_of_a_later_error():
    def fail_after_signal():
        with signals.defer_signals(Path("out")):
            signal.raise_signal(signal.SIGTERM)
            raise ConnectionError

    with pytest.raises(Interrupted) as raised:
        fail_after_signal()
    assert raised.value.signal == signal.SIGTERM
