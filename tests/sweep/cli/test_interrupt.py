import os
import signal

import pytest

from sweep.cli.interrupt import format_resume_command
from tests.sweep.fault_injection import assert_study_resumes, read_trial_rows, write_faulty_study
from tests.sweep.processes import DISABLE_TIMED_FLUSHES, wait_for_exit, wait_until


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM], ids=lambda s: s.name)
def test_signal_stores_finished_trials_and_prints_the_resume_command(
    tmp_path, faults, start_driver, signal_number
):
    study_file = write_faulty_study(tmp_path)
    faults.inject(stripes2="hang")  # the exit must not wait for this thread
    # The last --out wins, so nothing connects to this URL.
    url = "https://alice:hunter2@localhost/net.tsv?token=secret"
    options = "--out", "out", "--backend", "local", "--workers", "1"
    driver = start_driver(
        "run", study_file, f"--out={url}", *options, setup_code=DISABLE_TIMED_FLUSHES
    )
    wait_until(lambda: faults.read_calls("stripes2"), driver)
    os.killpg(driver.pid, signal_number)
    stderr = wait_for_exit(driver, 128 + signal_number)
    assert stderr.splitlines()[-3:] == [  # a warning of a leaked semaphore would come last
        "Stopped. Finished trials are in out; run the same again to resume.",
        f"    sweep run {study_file} --out=https://localhost/net.tsv {' '.join(options)}",
        "Credentials (a URL's user, password or query) were removed. Add them again.",
    ]
    assert [row["stripes"] for row in read_trial_rows("out")] == [1]
    faults.clear("stripes2")
    assert_study_resumes(study_file, stored_count=1)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["--network", "https://u:p@host/a.tsv?key=1"], "--network https://host/a.tsv"),
        (["--network=https://u:p@host:8443/a.tsv"], "--network=https://host:8443/a.tsv"),
        (["https:/u:p@host/a.tsv?key=1"], "https:/host/a.tsv"),
        (["HTTPS://u:p@s@host/a@1.tsv#key"], "HTTPS://host/a@1.tsv"),
        (["--reference", "ftp://host?key=a@b/c\nd"], "--reference ftp://host"),
    ],
)
def test_format_resume_command_removes_credentials(arguments, expected):
    command, note = format_resume_command(["run", *arguments]).splitlines()
    assert command == f"    sweep run {expected}"
    assert "were removed" in note


def test_format_resume_command_keeps_arguments_without_credentials():
    arguments = ["run", "a@b c?.toml", "--address", "head:6379", "--network=https://host/a@1.tsv"]
    assert format_resume_command(arguments) == (
        "    sweep run 'a@b c?.toml' --address head:6379 --network=https://host/a@1.tsv"
    )
