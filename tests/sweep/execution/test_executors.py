"""The contract of the `Executor` protocol, which every implementation must pass."""

import os
import signal
import sys
import time
from concurrent.futures import Future
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from threadpoolctl import threadpool_info

import sweep
from sweep.execution.ray_backend.executor import RayExecutor
from sweep.execution.ray_backend.proxy import open_proxy
from sweep.execution.resources import ResourceRequest
from sweep.execution.threads import ThreadExecutor
from sweep.execution.worker import Worker
from tests.graphs import BARBELL
from tests.sweep.execution.trials import create_trials
from tests.sweep.processes import TIMEOUT_SECONDS, wait_until

WORKER_COUNT = 2
PREPARED_LENGTH = 100_000
"""Too large for Ray to inline, so that the value goes through the object store."""


class ProbeParameters(sweep.Parameters):
    prepare_action: str = "none"
    action: str = "none"
    path: str = ""
    stripes: int = 2


def perform_action(action, path="", arrays=()):
    match action:
        case "raise":
            raise OSError("injected")
        case "exit":
            sys.exit("injected")
        case "crash":
            os.kill(os.getpid(), signal.SIGKILL)
        case "block":  # until the test deletes the file
            Path(path).touch()
            deadline = time.monotonic() + TIMEOUT_SECONDS
            while Path(path).exists() and time.monotonic() < deadline:
                time.sleep(0.02)
        case "report writable":
            raise ValueError([array.flags.writeable for array in arrays])
        case "report threads":
            raise ValueError({pool["num_threads"] for pool in threadpool_info()})


def prepare(graph, *, prepare_action):
    perform_action(prepare_action)
    return np.arange(PREPARED_LENGTH)


def cluster(graph, indices, *, action, path, stripes):
    perform_action(action, path, [graph.data, indices])
    return np.zeros(graph.shape[0], int) if indices is None else indices[: graph.shape[0]] % stripes


PROBE = sweep.Method(
    "probe", ProbeParameters, prepare=prepare, cluster=cluster, version="1", thread_safe=True
)


@pytest.fixture(scope="module")
def proxy():
    with open_proxy(None, WORKER_COUNT) as proxy:
        yield proxy


@pytest.fixture(scope="class", params=["local", "ray"])
def backend(request):
    return request.param


@pytest.fixture(scope="class")
def executor(request, backend):
    """An executor whose workers have started. The tests of a class share it."""
    worker = Worker(BARBELL, {PROBE.name: PROBE})
    if backend == "local":
        executor = ThreadExecutor(worker, WORKER_COUNT)
    else:
        resources = ResourceRequest(None, 0, float("inf"))
        executor = RayExecutor(request.getfixturevalue("proxy"), worker, resources)
    with closing(executor):
        wait_for_idle_workers(executor)
        yield executor


def wait_for_idle_workers(executor):
    def are_all_idle():
        executor.update_pool()
        return len(executor.idle_slots) == WORKER_COUNT

    wait_until(are_all_idle)


def run_preparation(executor, **values):
    """Run the shared step on the first worker, and return its result and handle."""
    (trial,) = create_trials(PROBE, [values])
    future, handle = executor.submit_preparation(executor.idle_slots[0], trial.preparation)
    return future.result(TIMEOUT_SECONDS), handle


def run_trials(executor, handle, *values, slot_index=0):
    trials = list(create_trials(PROBE, values))
    future = executor.submit_trials(executor.idle_slots[slot_index], trials, handle)
    return future.result(TIMEOUT_SECONDS)


def submit_action(executor, slot, action, path=""):
    trials = list(create_trials(PROBE, [{"action": action, "path": str(path)}]))
    return executor.submit_trials(slot, trials, None)


def make_stripes(stripe_count):
    return [index % stripe_count for index in range(BARBELL.shape[0])]


class TestExecutor:
    def test_name_is_that_of_the_backend(self, executor, backend):
        assert executor.name == backend

    def test_update_pool_does_not_replace_a_busy_worker(self, executor):
        slot = executor.idle_slots.pop()
        executor.update_pool()
        counts = executor.worker_count, len(executor.idle_slots)
        executor.idle_slots.append(slot)
        assert counts == (WORKER_COUNT, WORKER_COUNT - 1)

    def test_submit_preparation_reports_the_size_of_the_value(self, executor):
        result, _ = run_preparation(executor)
        assert result == (pytest.approx(8 * PREPARED_LENGTH, rel=0.01), None)

    @pytest.mark.parametrize(("action", "name"), [("raise", "OSError"), ("exit", "SystemExit")])
    def test_submit_preparation_returns_an_exception_as_the_error(self, executor, action, name):
        result, _ = run_preparation(executor, prepare_action=action)
        assert result.error == f"{name}: injected"

    @pytest.mark.parametrize("slot_index", range(WORKER_COUNT))
    def test_submit_trials_returns_scored_outcomes_in_order_on_any_worker(
        self, executor, slot_index
    ):
        _, handle = run_preparation(executor)
        counts = [3, 2, 4]
        values = ({"stripes": count} for count in counts)
        outcomes = run_trials(executor, handle, *values, slot_index=slot_index)
        assert [outcome.labels.tolist() for outcome in outcomes] == list(map(make_stripes, counts))
        assert [outcome.scores["n_modules"] for outcome in outcomes] == counts

    def test_submit_trials_passes_none_without_a_handle(self, executor):
        (outcome,) = run_trials(executor, None, {})
        assert outcome.labels.tolist() == make_stripes(1)

    def test_submit_trials_fails_only_the_trials_that_raise(self, executor):
        outcomes = run_trials(executor, None, {"action": "raise"}, {}, {"action": "exit"})
        expected = ["OSError: injected", None, "SystemExit: injected"]
        assert [outcome.error for outcome in outcomes] == expected

    def test_submit_trials_passes_a_read_only_graph_and_value(self, executor):
        _, handle = run_preparation(executor)
        (outcome,) = run_trials(executor, handle, {"action": "report writable"})
        assert outcome.error == "ValueError: [False, False]"

    def test_submit_trials_limits_native_thread_pools_to_one_thread(self, executor):
        (outcome,) = run_trials(executor, None, {"action": "report threads"})
        assert outcome.error == "ValueError: {1}"

    def test_submit_trials_runs_calls_on_different_workers_concurrently(self, executor, tmp_path):
        slots = {tmp_path / str(index): slot for index, slot in enumerate(executor.idle_slots)}
        futures = [submit_action(executor, slot, "block", path) for path, slot in slots.items()]
        wait_until(lambda: all(path.exists() for path in slots))
        assert not any(future.done() for future in futures)
        for path in slots:
            path.unlink()
        assert [future.result(TIMEOUT_SECONDS)[0].error for future in futures] == [None, None]

    def test_adopt_value_returns_a_handle_to_the_value(self, executor):
        (value := Future()).set_result(np.arange(PREPARED_LENGTH) // 4)
        (outcome,) = run_trials(executor, executor.adopt_value(value), {})
        assert outcome.labels.tolist() == [0, 0, 0, 0, 1, 1, 1, 1]

    def test_describe_failure_raises_an_error_that_is_not_a_workers(self, executor):
        with pytest.raises(sweep.InputError, match="fatal"):
            executor.describe_failure(sweep.InputError("fatal"))

    def test_replace_worker_restores_the_pool_and_keeps_prepared_values(self, executor, backend):
        _, handle = run_preparation(executor)
        if backend == "local":  # a thread cannot crash or be stopped without its process
            with pytest.raises(RuntimeError, match="cannot be replaced"):
                executor.replace_worker(executor.idle_slots[0])
        else:
            slot = executor.idle_slots.pop(0)
            error = submit_action(executor, slot, "crash").exception(TIMEOUT_SECONDS)
            assert executor.describe_failure(error) == "its worker crashed or was killed"
            executor.replace_worker(slot)
            wait_for_idle_workers(executor)
            assert slot not in executor.idle_slots
        for slot_index in range(WORKER_COUNT):
            (outcome,) = run_trials(executor, handle, {}, slot_index=slot_index)
            assert outcome.labels.tolist() == make_stripes(2)


class TestClose:
    def test_close_does_not_wait_for_a_running_call(self, executor, backend, tmp_path):
        future = submit_action(executor, executor.idle_slots.pop(), "block", tmp_path / "running")
        wait_until((tmp_path / "running").exists)
        executor.close()
        if backend == "ray":  # a thread cannot be stopped
            assert "killed" in executor.describe_failure(future.exception(TIMEOUT_SECONDS))
        else:
            assert future.running()
        (tmp_path / "running").unlink()
