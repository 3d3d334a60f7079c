"""Kill a driver or a worker at seeded times, resume, and compare with an uninterrupted run.

    python benchmarks/kills.py [KILL_COUNT]

Drivers flush 50 times as often as usual here, so that many kills interrupt a write.
"""

import random
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import psutil
import pyarrow.dataset

import sweep
from sweep.execution.ray_backend.connection import start_private_ray

BASE_STUDY = """
[network]
synthetic = { nodes = 600, modules = 12 }

[[methods]]
name = "admsc"
beta = { low = 1.0, high = 2.0, step = 0.1 }
k = { low = 2, high = 20 }
"""
STUDIES = {
    "grid": BASE_STUDY + "[robustness]\nfraction = [0.1]\nreplicates = 4\n[consensus]\n",
    "search": BASE_STUDY + '[search]\nsampler = "tpe"\ntrials = 48\nbatch = 4\n',
}
DRIVER_CODE = """
from sweep.cli import main
from sweep.store import writer
writer.FLUSH_INTERVAL_SECONDS /= 50
main()
"""
POLL_INTERVAL_SECONDS = 0.02


class ResumeResult(NamedTuple):
    stored_count: int
    """The trials that the resumed run found in the store."""
    difference_count: int
    """The rows that were lost, duplicated or changed."""


class KillExperiment:
    """A study, and the rows that an uninterrupted run of it stores."""

    def __init__(self, directory, name):
        self._directory, self._name = directory, name
        self.study_file = directory / f"{name}.toml"
        self.study_file.write_text(STUDIES[name])
        self._run_study(store_directory := directory / f"{name}-uninterrupted")
        self._expected_rows = count_rows(store_directory)

    @cached_property
    def run_seconds(self):
        """The time from the creation of a driver's store to its exit."""
        driver = self._start_driver(self._directory / f"{self._name}-timed", "local")
        start_time = time.monotonic()
        assert driver.wait() == 0
        return time.monotonic() - start_time

    def kill_driver(self, store_directory, time_fraction, *, backend):
        """Kill a driver after time_fraction of `run_seconds`. Return whether it was running."""
        delay = time_fraction * self.run_seconds
        driver = self._start_driver(store_directory, backend)
        time.sleep(delay)
        if driver.poll() is None:
            driver.kill()
        return driver.wait() < 0

    def kill_worker(self, store_directory, time_fraction):
        """Kill an actor of a run on this process's Ray. Return whether there was one to kill."""
        delay, earlier_actors = time_fraction * self.run_seconds, find_actors(psutil.Process())
        is_finished, is_killed = threading.Event(), threading.Event()

        def find_new_actors():
            return find_actors(psutil.Process()) - earlier_actors

        def kill_after_delay():
            while not is_finished.wait(POLL_INTERVAL_SECONDS):
                if any(map(is_busy, find_new_actors())):
                    break
            if not is_finished.wait(delay):
                with suppress(KeyError, psutil.NoSuchProcess):
                    find_new_actors().pop().kill()
                    is_killed.set()

        (thread := threading.Thread(target=kill_after_delay)).start()
        try:
            assert not self._run_study(store_directory, "ray")["failed"]
        finally:
            is_finished.set()
            thread.join()
        return is_killed.is_set()

    def resume_run(self, store_directory):
        stored_count = self._run_study(store_directory)["already_stored"]
        rows, expected = count_rows(store_directory), self._expected_rows
        return ResumeResult(stored_count, (rows - expected).total() + (expected - rows).total())

    def _start_driver(self, store_directory, backend):
        """Start a driver, and wait until it begins its trials."""
        arguments = ["run", self.study_file, "--out", store_directory, "--backend", backend]
        command, null = [sys.executable, "-c", DRIVER_CODE, *arguments], subprocess.DEVNULL
        driver = psutil.Popen(command, stdout=null, stderr=null)

        def has_started():
            if backend == "ray":
                return any(map(is_busy, find_actors(driver)))
            return store_directory.exists()

        while driver.poll() is None and not has_started():
            time.sleep(POLL_INTERVAL_SECONDS)
        return driver

    def _run_study(self, store_directory, backend="local"):
        results = sweep.run(self.study_file, store_directory, backend=backend, progress=False)
        return results.manifest["last_run"]


def count_rows(store_directory):
    """Count each distinct row of every table, as a plain Parquet reader sees them."""
    return Counter(
        repr((name, row | {"seconds": None}))
        for name in ("trials", "labels", "search", "current", "consensus")
        for row in pyarrow.dataset.dataset(store_directory / name).to_table().to_pylist()
    )


def get_command_line(process):
    with suppress(psutil.Error):
        return " ".join(process.cmdline())
    return ""


def find_actors(driver):
    descendants = driver.children(recursive=True)
    return {process for process in descendants if "ray::WorkerActor" in get_command_line(process)}


def is_busy(actor):
    """Ray appends the name of the running method to an actor's process title."""
    return "WorkerActor.run_" in get_command_line(actor)


def main(kill_count=50):
    rng, rows = random.Random(0), []
    with tempfile.TemporaryDirectory() as directory:
        experiments = [KillExperiment(Path(directory), name) for name in STUDIES]

        def repeat_kill(target, remaining_count, kill):
            """Draw times until remaining_count kills have interrupted a run."""
            while remaining_count:
                experiment, time_fraction = rng.choice(experiments), rng.random()
                store_directory = Path(tempfile.mkdtemp(dir=directory), "out")
                if kill(experiment, store_directory, time_fraction):
                    result = experiment.resume_run(store_directory)
                    rows.append({"target": target, **result._asdict()})
                    print(len(rows), rows[-1], file=sys.stderr)
                    remaining_count -= 1
                else:  # its runs are shorter than the measured one
                    experiment.run_seconds *= max(time_fraction, 0.5)

        ray_count, worker_count = kill_count // 12, kill_count // 3
        local_count = kill_count - ray_count - worker_count
        for backend, count in ("local", local_count), ("ray", ray_count):
            kill = partial(KillExperiment.kill_driver, backend=backend)
            repeat_kill(f"driver, {backend}", count, kill)
        with start_private_ray(2):
            repeat_kill("worker", worker_count, KillExperiment.kill_worker)
    groups = pd.DataFrame(rows).groupby("target")
    print(
        groups.agg(
            kills=("stored_count", "size"),
            min_stored=("stored_count", "min"),
            max_stored=("stored_count", "max"),
            differences=("difference_count", "sum"),
        )
    )
    return any(row["difference_count"] for row in rows)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
