"""Injecting faults into a study of `faulty_method`, and inspecting the store that it leaves."""

import shutil
from typing import NamedTuple

import sweep
from tests.sweep import faulty_method
from tests.sweep.studies import get_run_counts, read_plain_table

TRIAL_COUNT = 60
STUDY = """
[network]
synthetic = { nodes = 300, modules = 6 }

[[methods]]
name = "faulty_method:FAULTY"
offset = [0, 1, 2]
stripes = { low = 1, high = 20 }
"""


class MethodCall(NamedTuple):
    step: str
    """`prepare`, or `stripesN` for a trial with stripes = N."""
    parent_pid: int
    """On Ray, that of the worker's raylet."""
    has_source_file: bool
    """Whether the worker could see the method's file."""


class FaultInjector:
    def __init__(self, directory):
        self.directory = directory
        directory.mkdir()
        (directory / "log").touch()

    def inject(self, **fault_by_step):
        """Make each step apply a fault that `faulty_method.apply_fault` names."""
        for step, fault in fault_by_step.items():
            (self.directory / step).write_text(fault)

    def clear(self, *steps):
        """Remove the faults of steps, which also ends their hanging calls."""
        for step in steps:
            (self.directory / step).unlink()

    def read_calls(self, step=None):
        rows = map(str.split, (self.directory / "log").read_text().splitlines())
        calls = (MethodCall(name, int(pid), has_file == "1") for name, pid, has_file in rows)
        return [call for call in calls if step in (None, call.step)]


def write_faulty_study(directory, extra_toml=""):
    """Write STUDY and the method's module, and return the study file."""
    shutil.copy(faulty_method.__file__, directory)
    (study_file := directory / "study.toml").write_text(STUDY + extra_toml)
    return study_file


def read_trial_rows(store_directory):
    """Return the trials as a plain Parquet reader sees them, without the `seconds` column."""
    table = read_plain_table(f"{store_directory}/trials")
    return table.drop_columns("seconds").sort_by("trial_id").to_pylist()


def assert_study_resumes(study_file, stored_count):
    """Run the study into out/, and check that it computes only the trials that are not stored."""
    results = sweep.run(study_file, "out", backend="local", progress=False)
    assert get_run_counts(results) == (TRIAL_COUNT - stored_count, stored_count, 0)
    return results
