"""Resuming a store after corruption, a killed driver or a full disk."""

import shutil
import signal
import subprocess
from pathlib import Path

import pytest

import sweep
from benchmarks import kills
from sweep.store import reader
from tests.sweep.fault_injection import (
    TRIAL_COUNT,
    assert_study_resumes,
    read_trial_rows,
    write_faulty_study,
)
from tests.sweep.processes import DISABLE_TIMED_FLUSHES, wait_for_exit
from tests.sweep.studies import STRIPES, get_run_counts, make_study, read_all_labels, run_study

GRID = {"name": STRIPES, "stripes": range(1, 13)}
FLUSH_EVERY_BATCH = """
from sweep.store.writer import StoreWriter
add_trials = StoreWriter.add_trials
StoreWriter.add_trials = lambda self, finished: (add_trials(self, finished), self.flush())
"""
FLUSH_THEN_CRASH = """
import itertools, signal
from sweep.store.writer import StoreWriter
add_trials, counter = StoreWriter.add_trials, itertools.count(1)

def add_trials_then_crash(self, finished):
    for item in finished:
        add_trials(self, [item])
        if (count := next(counter)) == {flushed_count}:
            self.flush()
        elif count == {flushed_count} + 2:
            signal.raise_signal(signal.SIGKILL)

StoreWriter.add_trials = add_trials_then_crash
"""


@pytest.fixture(scope="module")
def template_store(tmp_path_factory):
    directory = tmp_path_factory.mktemp("store")
    run_study(GRID | {"stripes": range(1, 7)}, out=directory)
    run_study(GRID, out=directory)
    return directory


@pytest.fixture
def results(template_store, tmp_path):
    """GRID's store in out/. The newest part of its trials and labels has stripes 7 to 12."""
    return sweep.load(shutil.copytree(template_store, tmp_path / "out"))


def truncate_content(content):
    return content[: len(content) // 2]


def flip_bit(content, index=60):
    return content[:index] + bytes([content[index] ^ 0x10]) + content[index + 1 :]


@pytest.mark.parametrize("corrupt", [truncate_content, flip_bit])
@pytest.mark.parametrize(
    ("pattern", "recomputed_count"),
    [("trials/*", 6), ("labels/*", 6), ("current/*", 0), ("nodes.*", 0), ("edges.*", 0)],
)
def test_corrupt_file_is_reported_and_run_recomputes_its_content(
    results, run_command, capsys, corrupt, pattern, recomputed_count
):
    labels, rows = read_all_labels(results), read_trial_rows("out")
    path = max(Path("out").glob(pattern))
    path.write_bytes(corrupt(path.read_bytes()))
    newest_id = next(row["trial_id"] for row in rows if row["stripes"] == 12)
    export = ["export", "--format", "graphml", "--trial", newest_id]
    command = ["show"] if path.parent.name in ("trials", "current") else export
    status, _, stderr = run_command(*command, "out")
    assert status == 2
    assert f"{path} is damaged. Run its study again" in stderr
    repaired = sweep.run(make_study(GRID), "out", backend="local")
    assert f"{path} is damaged" in capsys.readouterr().err
    assert get_run_counts(repaired) == (recomputed_count, 12 - recomputed_count, 0)
    assert (read_all_labels(repaired), read_trial_rows("out")) == (labels, rows)


@pytest.mark.usefixtures("results")
def test_missing_trials_table_is_reported_and_run_recomputes_it(run_command, monkeypatch):
    shutil.rmtree("out/trials")
    monkeypatch.setattr(reader, "READ_RETRY_SECONDS", 0)
    status, _, stderr = run_command("show", "out")
    assert status == 2
    assert "out/trials is missing or empty" in stderr
    assert get_run_counts(run_study(GRID)) == (12, 0, 0)


def test_run_deletes_labels_without_rows_and_rewrites_no_other_part(results):
    labels = read_all_labels(results)
    *earlier_parts, orphaned_part = sorted(Path("out/labels").iterdir())
    max(Path("out/trials").iterdir()).unlink()
    assert read_all_labels(run_study(GRID)) == labels
    assert set(earlier_parts) < set(Path("out/labels").iterdir())
    assert not orphaned_part.exists()


@pytest.mark.parametrize(
    ("name", "flushed_count"),
    [("grid", 210), ("search", 21)],  # in the robustness stage, and inside a batch of proposals
)
def test_run_resumes_a_killed_driver_to_an_equal_store(tmp_path, start_driver, name, flushed_count):
    experiment = kills.KillExperiment(tmp_path, name)
    setup_code = DISABLE_TIMED_FLUSHES + FLUSH_THEN_CRASH.format(flushed_count=flushed_count)
    options = "--out", "out", "--backend", "local"
    driver = start_driver("run", experiment.study_file, *options, setup_code=setup_code)
    wait_for_exit(driver, -signal.SIGKILL)
    assert experiment.resume_run(tmp_path / "out") == (flushed_count, 0)


@pytest.mark.usefixtures("faults")
def test_run_reports_a_full_disk_and_resumes(tmp_path, start_driver):
    study_file = write_faulty_study(tmp_path)
    Path("small").mkdir()
    script = 'mount -t tmpfs -o size=120k none small; "$@" || s=$?; cp -a small/out out; exit $s'
    prefix = ["unshare", "--map-root-user", "--mount", "sh", "-ec", script, "sh"]
    if not shutil.which("unshare") or subprocess.run([*prefix, "mkdir", "small/out"]).returncode:
        pytest.skip("needs a mount namespace")
    Path("out").rmdir()
    options = "--out", "small/out", "--backend", "local"
    driver = start_driver(
        "run", study_file, *options, setup_code=FLUSH_EVERY_BATCH, command_prefix=prefix
    )
    assert "cannot write to small/out: No space left on device" in wait_for_exit(driver, 2)
    stored_count = len(read_trial_rows("out"))
    assert 0 < stored_count < TRIAL_COUNT
    resumed = assert_study_resumes(study_file, stored_count)
    expected = sweep.run(study_file, "uninterrupted", backend="local", progress=False)
    assert read_all_labels(resumed) == read_all_labels(expected)
