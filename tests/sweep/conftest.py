import sys

import pytest

from sweep.cli import main
from tests.sweep import faulty_method
from tests.sweep.fault_injection import FaultInjector
from tests.sweep.processes import select_running, spawn_driver
from tests.sweep.studies import BARBELL_LINES


@pytest.fixture(autouse=True)
def change_to_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def barbell_file(tmp_path):
    path = tmp_path / "bar.tsv"
    path.write_text("\n".join(BARBELL_LINES))
    return path


@pytest.fixture
def run_command(monkeypatch, capsys):
    """Run `sweep` in this process, and return its exit status, stdout and stderr."""

    def run_command(*arguments):
        monkeypatch.setattr(sys, "argv", ["sweep", *map(str, arguments)])
        monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")  # so that it is put back afterwards
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return run_command


@pytest.fixture
def faults(tmp_path, monkeypatch):
    """Control `faulty_method`, in this process and in those that it starts."""
    injector = FaultInjector(tmp_path / "faults")
    monkeypatch.setenv("FAULT_DIRECTORY", str(injector.directory))
    monkeypatch.setattr(faulty_method, "FAULT_DIRECTORY", injector.directory)
    return injector


@pytest.fixture
def start_driver():
    """Return `spawn_driver`, and kill the drivers that a failed test leaves running."""
    drivers = []

    def start_driver(*arguments, **options):
        drivers.append(spawn_driver(*arguments, **options))
        return drivers[-1]

    yield start_driver
    for driver in select_running(drivers):
        driver.kill()
