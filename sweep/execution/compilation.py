"""Listeners for Numba's compiler: one tracks its activity, one serialises it across processes."""

import logging
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock
from numba.core import event

logger = logging.getLogger(__name__)


class CompilationMonitor:
    """Tracks when Numba compiles, as opposed to loading from its cache."""

    def __init__(self) -> None:
        self._depth, self._last_event_time = 0, -math.inf

    def notify(self, numba_event: Any) -> None:
        """Record the start or end of a compilation, and log the first."""
        if self._last_event_time == -math.inf:
            logger.info("Compiling kernels. This happens once; later runs load them from disk.")
        self._depth += 1 if numba_event.is_start else -1
        self._last_event_time = time.monotonic()

    def was_active_since(self, start_time: float) -> bool:
        """Return whether anything was compiled after start_time, on the monotonic clock."""
        return self._depth > 0 or self._last_event_time > start_time


event.Listener.register(CompilationMonitor)


@contextmanager
def monitor_compilation() -> Iterator[CompilationMonitor]:
    """Install a CompilationMonitor for the block."""
    with event.install_listener("numba:compile", monitor := CompilationMonitor()):
        yield monitor


@event.Listener.register
class _CompilerLockListener:
    def __init__(self, lock: FileLock) -> None:
        self._lock = lock

    def notify(self, numba_event: Any) -> None:
        (self._lock.acquire if numba_event.is_start else self._lock.release)()


def lock_compilation(directory: Path) -> None:
    """Extend Numba's compiler lock by a file lock in directory, so that a kernel compiles once."""
    lock = FileLock(directory / "sweep-compile.lock")
    event.register("numba:compiler_lock", _CompilerLockListener(lock))
