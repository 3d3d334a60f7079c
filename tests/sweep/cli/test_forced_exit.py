import os
import signal
import subprocess
from contextlib import suppress

import pytest

from sweep.runner.signals import DUPLICATE_SIGNAL_SECONDS
from tests.sweep.fault_injection import assert_study_resumes, read_trial_rows, write_faulty_study
from tests.sweep.processes import EXIT_TIMEOUT_SECONDS, run_python, wait_until

SHORTEN_FLUSH_INTERVAL = "from sweep.store import writer; writer.FLUSH_INTERVAL_SECONDS = 0.1"
SIGNAL_TWICE = """
    import os, signal
    from sweep.cli import forced_exit

    def signal_twice(signal_number, duplicate_seconds, in_child):
        forced_exit.DUPLICATE_SIGNAL_SECONDS = duplicate_seconds
        with forced_exit.force_exit_on_second_signal("forced"):
            if in_child and os.fork():
                os.wait()
                return
            signal.raise_signal(signal_number), signal.raise_signal(signal_number)
            if in_child:
                os._exit(0)

    def print_exit_status(name, *arguments):
        if not os.fork():
            signal_twice(*arguments)
            os._exit(0)
        print(f"{name}: {os.waitstatus_to_exitcode(os.wait()[1])}", flush=True)

    forced_exit.GRACE_SECONDS = 0
    for signal_number in signal.SIGTERM, signal.SIGUSR1:
        signal.signal(signal_number, lambda *_: None)
    with forced_exit.force_exit_on_second_signal(""):  # loads the kernel once for all cases
        pass
    print_exit_status("repeated", signal.SIGTERM, -1.0, False)
    print_exit_status("duplicate", signal.SIGTERM, 1e6, False)
    print_exit_status("other signal", signal.SIGUSR1, -1.0, False)
    print_exit_status("forked child", signal.SIGTERM, -1.0, True)
"""


def repeat_signal_until_exit(driver, signal_number):
    """Send a signal at intervals too long for a duplicate, and return the driver's stderr."""
    interval = 2 * DUPLICATE_SIGNAL_SECONDS
    for _ in range(int(EXIT_TIMEOUT_SECONDS / interval)):
        os.killpg(driver.pid, signal_number)
        with suppress(subprocess.TimeoutExpired):
            return driver.communicate(timeout=interval)[1]
    pytest.fail(f"the driver ignored signal {signal_number}")


def test_run_exits_on_second_sigterm_while_a_thread_holds_the_gil(tmp_path, faults, start_driver):
    study_file = write_faulty_study(tmp_path)
    faults.inject(stripes2="hang")
    options = "--out", "out", "--backend", "local", "--workers", "1"
    driver = start_driver("run", study_file, *options, setup_code=SHORTEN_FLUSH_INTERVAL)
    wait_until(lambda: faults.read_calls("stripes2") and read_trial_rows("out"), driver)
    faults.inject(stripes3="hold GIL")
    faults.clear("stripes2")
    wait_until(lambda: faults.read_calls("native"), driver)
    stderr = repeat_signal_until_exit(driver, signal.SIGTERM)
    assert driver.returncode == 143
    assert stderr.endswith(f"resume.\n    sweep run {study_file} {' '.join(options)}\n")
    faults.clear("stripes3")
    assert_study_resumes(study_file, stored_count=len(read_trial_rows("out")))


def test_cluster_exits_on_second_sigint_during_a_native_call(
    tmp_path, barbell_file, faults, start_driver
):
    write_faulty_study(tmp_path)
    faults.inject(stripes2="hold GIL")
    driver = start_driver("cluster", barbell_file, "--method", "faulty_method:FAULTY")
    wait_until(lambda: faults.read_calls("native"), driver)
    stderr = repeat_signal_until_exit(driver, signal.SIGINT)
    assert (driver.returncode, stderr.splitlines()[-1]) == (130, "Stopped.")


def test_force_exit_on_second_signal_counts_only_repeated_stop_signals():
    expected = ["repeated: 143", "duplicate: 0", "other signal: 0", "forked child: 0"]
    assert run_python(SIGNAL_TWICE).splitlines() == expected
