"""Stopping a run between two steps, rather than wherever a signal arrives."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from sweep.errors import Interrupted

DUPLICATE_SIGNAL_SECONDS = 0.5
"""Signals this close count as one: `timeout` and `uv run` forward what their group has received."""


@contextmanager
def defer_signals(store_directory: Path) -> Iterator[Callable[[], None]]:
    """Record SIGINT and SIGTERM, and yield a function that raises Interrupted if one arrived.

    A second signal raises at once.
    """
    received: list[tuple[int, float]] = []

    def raise_if_signaled() -> None:
        if received:
            raise Interrupted(store_directory, received[0][0])

    def record_signal(number: int, _: Any) -> None:
        received.append((number, now := time.monotonic()))
        if now - received[0][1] > DUPLICATE_SIGNAL_SECONDS:
            raise_if_signaled()

    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number in signal.SIGINT, signal.SIGTERM:
                stack.callback(signal.signal, number, signal.signal(number, record_signal))
        try:
            yield raise_if_signaled
        except Exception:
            raise_if_signaled()  # a signal to a whole job ends Ray too, which causes the error
            raise
        raise_if_signaled()
