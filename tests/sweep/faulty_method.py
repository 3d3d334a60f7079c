"""A user's method that logs each call and applies injected faults.

It imports no test module, so that it can be copied beside a study file.
"""

import ctypes
import os
import signal
import time
from pathlib import Path

import numpy as np

import sweep

FAULT_DIRECTORY = Path(os.environ.get("FAULT_DIRECTORY", "faults"))
"""Holds the call log and, for each faulty step, a file of that name with the fault's name."""


def apply_fault(step):
    with (FAULT_DIRECTORY / "log").open("a") as log:
        log.write(f"{step} {os.getppid()} {Path(__file__).exists():d}\n")
    fault_file = FAULT_DIRECTORY / step
    match fault_file.read_text() if fault_file.exists() else None:
        case "crash":
            os.kill(os.getpid(), signal.SIGKILL)
        case "crash once":
            fault_file.unlink()
            os.kill(os.getpid(), signal.SIGKILL)
        case "exhaust memory":
            np.empty(2**62, np.uint8)
        case "hold GIL":
            hold_gil()
        case "hang":
            while fault_file.exists():
                time.sleep(0.02)


def hold_gil():
    """Log the step "native", then block for 10 minutes in a call that no signal interrupts."""
    libc = ctypes.PyDLL(None)  # unlike CDLL, it does not release the GIL
    line = b"native 0 1\n"
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM})
    log_fd = os.open(FAULT_DIRECTORY / "log", os.O_WRONLY | os.O_APPEND)
    libc.write(log_fd, line, len(line))
    libc.sleep(600)


class Parameters(sweep.Parameters):
    offset: int = 0
    stripes: int = 2


def prepare(graph, *, offset):
    apply_fault("prepare")
    return np.arange(100_000) + offset  # too large for Ray to inline, so only its node has it


def cluster(graph, indices, *, stripes):
    apply_fault(f"stripes{stripes}")
    return indices[: graph.shape[0]] // 3 % stripes


FAULTY = sweep.Method("faulty", Parameters, prepare=prepare, cluster=cluster, version="1")
