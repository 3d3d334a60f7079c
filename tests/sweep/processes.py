"""Starting Python and `sweep` as child processes, and monitoring them."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from subprocess import PIPE
from textwrap import dedent

import psutil

TIMEOUT_SECONDS = 120
EXIT_TIMEOUT_SECONDS = 40
"""Below the 60 s after which Ray's processes exit by themselves if their GCS is dead."""
POLL_INTERVAL_SECONDS = 0.05
ENABLE_SIGINT = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
"""A shell's background job, as a test run may be, passes on an ignored SIGINT."""
DISABLE_TIMED_FLUSHES = "from sweep.store import writer; writer.FLUSH_INTERVAL_SECONDS = 1e6"


def run_python(code, **environment):
    """Run code in a new interpreter, and return its stdout."""
    command = [sys.executable, "-c", dedent(code)]
    return subprocess.check_output(command, env=os.environ | environment, text=True)


def spawn_driver(*arguments, setup_code="", command_prefix=(), **options):
    """Start `sweep` in a process group of its own, after it has executed setup_code."""
    code = f"{ENABLE_SIGINT}\n{setup_code}\nfrom sweep.cli import main\nmain()"
    command = [*command_prefix, sys.executable, "-c", code, *arguments]
    return psutil.Popen(command, stdout=PIPE, stderr=PIPE, text=True, process_group=0, **options)


def wait_until(condition, driver=None, timeout=TIMEOUT_SECONDS):
    """Return the first true value of condition(). Fail if driver exits before that."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert driver is None or driver.poll() is None, driver.communicate()
        assert time.monotonic() < deadline, f"the condition was false for {timeout} s"
        time.sleep(POLL_INTERVAL_SECONDS)
    return value


def wait_for_exit(driver, expected_status, timeout=TIMEOUT_SECONDS):
    """Check that driver exits with expected_status and no traceback, and return its stderr."""
    _, stderr = driver.communicate(timeout=timeout)
    assert (driver.returncode, "Traceback" in stderr) == (expected_status, False), stderr
    return stderr


def select_running(processes):
    running = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                running.append(process)
    return running
