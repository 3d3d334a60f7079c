"""Exiting on a second signal while native code keeps Python's signal handlers from running.

A Python handler needs the GIL and the main thread. The C handler behind it needs neither, and
writes the signal number to the descriptor of `signal.set_wakeup_fd`. A thread reads that inside a
kernel that has released the GIL and calls only libc.
"""

import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

import numpy as np
from numba import types
from numpy.typing import NDArray

from algorithms.jit import kernel
from sweep.runner.signals import DUPLICATE_SIGNAL_SECONDS

GRACE_SECONDS = 1
"""For the Python handler, if it can run, to commit the finished trials and exit first."""

_SIGINT, _SIGTERM, _STDERR = int(signal.SIGINT), int(signal.SIGTERM), 2
_CLOCK = time.CLOCK_MONOTONIC
_read = types.ExternalFunction("read", types.intp(types.intc, types.voidptr, types.uintp))
_write = types.ExternalFunction("write", types.intp(types.intc, types.voidptr, types.uintp))
_clock_gettime = types.ExternalFunction("clock_gettime", types.intc(types.intc, types.voidptr))
_sleep = types.ExternalFunction("sleep", types.uintc(types.uintc))
_exit = types.ExternalFunction("_exit", types.void(types.intc))

# Signals to a method's forked child must not count as signals to this process.
os.register_at_fork(after_in_child=partial(signal.set_wakeup_fd, -1))


@contextmanager
def force_exit_on_second_signal(message: str) -> Iterator[None]:
    """Exit with status 128 + the first signal's number after a second SIGINT or SIGTERM.

    No cleanup runs. A store stays consistent, because each commit is an atomic rename.

    Args:
        message: Written to stderr before the exit.
    """
    encoded = np.frombuffer(os.fsencode(message), np.uint8)
    read_fd, write_fd = os.pipe()
    os.set_blocking(write_fd, False)
    watch = partial(_watch_signals, read_fd, encoded, DUPLICATE_SIGNAL_SECONDS, GRACE_SECONDS)
    stop_watching = partial(os.write, write_fd, b"\0")  # a forked child would prevent end of file
    stop_watching()
    watch()  # returns at once, having loaded the kernel before a worker can take the GIL
    thread = threading.Thread(target=watch, name="sweep-signals", daemon=True)
    thread.start()
    with ExitStack() as stack:
        stack.callback(os.close, read_fd)
        stack.callback(os.close, write_fd)
        stack.callback(thread.join)
        stack.callback(stop_watching)
        stack.callback(signal.set_wakeup_fd, signal.set_wakeup_fd(write_fd))
        yield


@kernel
def _watch_signals(
    read_fd: int, message: NDArray[np.uint8], duplicate_seconds: float, grace_seconds: int
) -> None:
    """Read signal numbers until a zero byte, and exit the process at the second stop signal."""
    number, timespec = np.empty(1, np.uint8), np.empty(2, np.int64)
    first_number, first_time = 0, 0.0
    while True:
        if _read(read_fd, number.ctypes, 1) < 0:  # EINTR: the signal was delivered to this thread
            continue
        if not number[0]:
            return
        if number[0] != _SIGINT and number[0] != _SIGTERM:
            continue
        _clock_gettime(_CLOCK, timespec.ctypes)
        now = timespec[0] + timespec[1] / 1e9
        if not first_number:
            first_number, first_time = number[0], now
        elif now - first_time > duplicate_seconds:
            _sleep(grace_seconds)
            _write(_STDERR, message.ctypes, len(message))
            _exit(128 + first_number)
