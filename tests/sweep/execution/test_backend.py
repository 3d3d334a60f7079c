import os
import time
from pathlib import Path
from textwrap import dedent

import joblib
import psutil
import pytest

import sweep
from benchmarks.kills import get_command_line
from sweep.config.study import Limits
from sweep.execution import backend
from sweep.execution.backend import ExecutionOptions, ExecutorFactory
from sweep.execution.ray_backend.connection import is_ray_running
from sweep.execution.worker import Worker
from tests.graphs import BARBELL
from tests.sweep.processes import select_running, wait_until
from tests.sweep.studies import STRIPES, get_run_counts, make_study, read_all_labels, run_study

TWO_GIGABYTE_METHOD = sweep.Method(
    "large", sweep.Parameters, cluster=lambda graph, _: graph.indptr[1:], memory=lambda _: 2e9
)
SLEEPING_METHOD = """
    import random, time
    import sweep

    class RepeatParameters(sweep.Parameters):
        offset: int = 0
        repeat: int = 0

    class Sampler:
        def draw_labels(self, node_count):
            time.sleep(0.02)
            return [random.randrange(9) for _ in range(node_count)]

    def prepare(graph, *, offset):
        return Sampler()

    def cluster(graph, sampler, *, seed):
        random.seed(seed)
        return sampler.draw_labels(graph.shape[0])

    METHOD = sweep.Method("sleeping", RepeatParameters, prepare=prepare, cluster=cluster)
"""


def create_factory(**options):
    return ExecutorFactory(Worker(BARBELL, {}), ExecutionOptions(**options), Limits(), 0)


@pytest.fixture
def two_idle_cpus(monkeypatch):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 2)
    monkeypatch.setattr(backend, "_measure_idle_time", lambda: 2 * time.monotonic())
    monkeypatch.setattr(backend, "UTILIZATION_WINDOW_SECONDS", 0.1)


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs affinity masks")
def test_start_executor_keeps_the_worker_count_within_the_affinity_mask():
    original_mask = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(original_mask)])
    try:
        with create_factory() as factory:
            assert factory.start_executor().worker_count == 1
    finally:
        os.sched_setaffinity(0, original_mask)


def test_run_reduces_the_worker_count_to_fit_the_free_memory(monkeypatch, capsys):
    monkeypatch.setattr(backend, "measure_free_memory", lambda: 5 * 10**9)
    results = sweep.run(make_study({"name": TWO_GIGABYTE_METHOD}), backend="local", workers=8)
    assert results.manifest["last_run"]["workers"] == 2
    assert "Memory admits 2 of 8 workers, at 2.3 GB each." in capsys.readouterr().err


@pytest.mark.parametrize(
    ("free_gigabytes", "limits", "expected"),
    [(5, {"memory_gb": 1.5}, "limits.memory_gb allows 1.5"), (1, {}, "the machine has free 1.0")],
)
def test_run_rejects_a_method_that_fits_no_worker(monkeypatch, free_gigabytes, limits, expected):
    monkeypatch.setattr(backend, "measure_free_memory", lambda: free_gigabytes * 10**9)
    with pytest.raises(sweep.InputError, match=f"about 2.3 GB, and {expected} GB"):
        run_study({"name": TWO_GIGABYTE_METHOD}, limits=limits)
    assert not Path("out").exists()


def test_run_rejects_a_time_limit_on_the_local_backend():
    with pytest.raises(sweep.InputError, match="Use the ray backend"):
        run_study({"name": STRIPES}, limits={"trial_seconds": 5})


@pytest.mark.usefixtures("two_idle_cpus")
@pytest.mark.parametrize(
    "obstacle",
    [None, "local backend", "one worker", "idle worker", "busy machine", "few trials remain"],
)
def test_should_start_ray_only_if_it_would_save_time(monkeypatch, obstacle):
    if obstacle == "busy machine":
        monkeypatch.setattr(backend, "_measure_idle_time", lambda: 0.0)
    with create_factory(
        backend="local" if obstacle == "local backend" else "auto",
        workers=1 if obstacle == "one worker" else 2,
    ) as factory:
        executor = factory.start_executor()
        if obstacle != "idle worker":
            executor.idle_slots.clear()
        time.sleep(2 * backend.UTILIZATION_WINDOW_SECONDS)
        remaining_count = 2 if obstacle == "few trials remain" else 10**9
        assert factory.should_start_ray(executor, 1000, remaining_count) == (obstacle is None)


@pytest.mark.usefixtures("two_idle_cpus")
def test_auto_moves_prepared_values_to_a_private_ray_and_cleans_it_up(monkeypatch):
    Path("sleeping.py").write_text(dedent(SLEEPING_METHOD))
    grid = {"name": "sleeping:METHOD", "offset": [0, 1], "repeat": range(29)}
    expected, environment = read_all_labels(run_study(grid, out="local")), dict(os.environ)
    monkeypatch.setattr(backend, "RAY_OVERHEAD_SECONDS", 0.1)
    results = run_study(grid, backend="auto")
    last_run = results.manifest["last_run"]
    assert (last_run["backend"], last_run["decompositions"]) == ("ray", 2)
    assert get_run_counts(results) == (58, 0, 0)
    assert read_all_labels(results) == expected
    assert dict(os.environ) == environment
    assert not is_ray_running()
    # tqdm's lock starts multiprocessing's resource tracker, which lives as long as this process.
    descendants = psutil.Process().children(recursive=True)
    ray_processes = [p for p in descendants if "resource_tracker" not in get_command_line(p)]
    wait_until(lambda: not select_running(ray_processes))
