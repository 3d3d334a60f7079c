"""How a run ends after one of Ray's servers dies."""

import ctypes
from contextlib import suppress

import psutil
import pytest

from tests.sweep.fault_injection import assert_study_resumes, read_trial_rows, write_faulty_study
from tests.sweep.processes import (
    DISABLE_TIMED_FLUSHES,
    EXIT_TIMEOUT_SECONDS,
    select_running,
    wait_for_exit,
    wait_until,
)

PR_SET_CHILD_SUBREAPER = 36
RAY_OPTIONS = "--out", "out", "--backend", "ray", "--workers", "1"
RUN_ON_CALLERS_RAY = """
import os, ray, sweep
from sweep.execution.ray_backend.connection import start_private_ray
with start_private_ray(1):
    del os.environ["RAY_AUTH_TOKEN"]  # Ray has read it, so the run must not depend on it
    try:
        sweep.run("study.toml", "out", progress=False)
    except sweep.InputError as error:
        print(ray.is_initialized(), error)
raise SystemExit
"""


@pytest.fixture
def become_subreaper():
    """Adopt orphans, as `systemd --user` does. Ray's workers then miss their raylet's death."""
    prctl = getattr(ctypes.CDLL(None), "prctl", lambda *_: None)  # only Linux has it
    prctl(PR_SET_CHILD_SUBREAPER, 1)
    yield
    prctl(PR_SET_CHILD_SUBREAPER, 0)


def find_descendants(driver, title_suffix):
    """Return the descendants whose program name or process title ends with title_suffix."""
    matches = []
    for process in driver.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if "".join(process.cmdline()[:1]).strip().endswith(title_suffix):
                matches.append(process)
    return matches


def kill_server(driver, title_suffix):
    """Kill one of the driver's descendants once it has started, and return all of them."""
    server, *_ = wait_until(lambda: find_descendants(driver, title_suffix), driver)
    descendants = driver.children(recursive=True)
    server.kill()
    return descendants


def assert_server_death_ends_run(driver, study_file, title_suffix, expected):
    descendants = kill_server(driver, title_suffix)
    stderr = wait_for_exit(driver, 2, EXIT_TIMEOUT_SECONDS)
    assert expected in stderr.partition("error: Ray failed: ")[2]
    assert stderr.endswith(f"resume.\n    sweep run {study_file} {' '.join(RAY_OPTIONS)}\n")
    wait_until(lambda: not select_running(descendants), timeout=EXIT_TIMEOUT_SECONDS)


@pytest.mark.usefixtures("become_subreaper")
@pytest.mark.parametrize(
    ("title_suffix", "expected"),
    [("RuntimeEnvAgent", "its agents"), ("/gcs_server", "GCS")],
    ids=["agent", "GCS"],
)
def test_run_stores_finished_trials_when_a_private_ray_dies(
    tmp_path, faults, start_driver, title_suffix, expected
):
    study_file = write_faulty_study(tmp_path)
    faults.inject(stripes2="hang")
    driver = start_driver("run", study_file, *RAY_OPTIONS, setup_code=DISABLE_TIMED_FLUSHES)
    wait_until(lambda: faults.read_calls("stripes2"), driver)
    assert read_trial_rows("out") == []
    assert_server_death_ends_run(driver, study_file, title_suffix, expected)
    faults.clear("stripes2")
    assert_study_resumes(study_file, stored_count=1)


def test_run_fails_when_the_raylet_dies_during_startup(tmp_path, start_driver):
    driver = start_driver("run", study_file := write_faulty_study(tmp_path), *RAY_OPTIONS)
    assert_server_death_ends_run(driver, study_file, "/raylet", "raylet")


@pytest.mark.parametrize(
    ("title_suffix", "expected"),
    [("/raylet", "True Ray failed: the raylet"), ("/gcs_server", "False Ray failed: its GCS")],
    ids=["raylet", "GCS"],
)
def test_run_raises_and_the_interpreter_survives_when_the_callers_ray_dies(
    tmp_path, faults, start_driver, title_suffix, expected
):
    write_faulty_study(tmp_path)
    faults.inject(stripes2="hang")
    driver = start_driver(setup_code=f"{DISABLE_TIMED_FLUSHES}\n{RUN_ON_CALLERS_RAY}")
    wait_until(lambda: faults.read_calls("stripes2"), driver)
    kill_server(driver, title_suffix)
    stdout, stderr = driver.communicate(timeout=EXIT_TIMEOUT_SECONDS)
    assert (driver.returncode, len(read_trial_rows("out"))) == (0, 1), stderr
    assert expected in stdout
