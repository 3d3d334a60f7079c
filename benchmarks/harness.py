"""Helpers that the benchmarks share: timing calls and processes, and printing tables."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from algorithms.labels import renumber_modules

BENCHMARKS_DIRECTORY = Path(__file__).parent
CONFIGS_DIRECTORY = BENCHMARKS_DIRECTORY.parent / "configs"


class ResourceUsage(NamedTuple):
    seconds: float
    """Wall-clock time, including the interpreter's start-up."""
    megabytes: float
    """The peak resident memory of the largest single process."""
    cpu_seconds: float
    """User and system time, of the process and of the children that it waited for."""


def measure_command(*command):
    """Run a command and return its ResourceUsage. Exit if it fails."""
    start_time = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{process.args} exited with status {process.returncode}")
    seconds, cpu_seconds = time.perf_counter() - start_time, usage.ru_utime + usage.ru_stime
    return ResourceUsage(seconds, usage.ru_maxrss / 1024, cpu_seconds)


def measure_study(directory, name, study_text, *options):
    """Return the ResourceUsage of `sweep run` on study_text, with the store in directory/name."""
    (study := Path(directory, f"{name}.toml")).write_text(study_text)
    store = Path(directory, name)
    return measure_command(sys.executable, "-m", "sweep", "run", study, "--out", store, *options)


def time_call(function, repeat_count=3):
    """Return the minimum wall-clock seconds of repeat_count calls, and the last result."""
    seconds = []
    for _ in range(repeat_count):
        start_time = time.perf_counter()
        result = function()
        seconds.append(time.perf_counter() - start_time)
    return min(seconds), result


def format_toml(**values):
    return "".join(f"{key} = {json.dumps(value)}\n" for key, value in values.items())


def is_same_partition(first, second):
    return np.array_equal(renumber_modules(first), renumber_modules(second))


def print_table(rows):
    print(pd.DataFrame(rows).to_string(index=False, float_format="{:.4g}".format), end="\n\n")
