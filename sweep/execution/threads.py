"""The executor whose workers are threads of this process."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from threadpoolctl import threadpool_limits

from sweep.execution.executor import WorkerSlot
from sweep.execution.worker import PreparationResult, Worker
from sweep.trial import Outcome, Preparation, Trial


class ThreadExecutor:
    """Threads, which run in parallel inside kernels. A value's handle is a future."""

    name = "local"

    def __init__(self, worker: Worker, worker_count: int) -> None:
        self._worker, self.worker_count = worker, worker_count
        self.idle_slots = [WorkerSlot("local")] * worker_count
        self._blas_limits = threadpool_limits(1)
        # BLAS has one limit for the process, but OpenMP one for each thread.
        self._pool = ThreadPoolExecutor(
            worker_count, "sweep-worker", threadpool_limits, (1, "openmp")
        )

    def update_pool(self) -> None:
        """Do nothing: the pool has a fixed size."""

    def submit_preparation(
        self, slot: WorkerSlot, preparation: Preparation
    ) -> tuple[Future[PreparationResult], Future[Any]]:
        """Start a shared step."""
        handle: Future[Any] = Future()

        def run_preparation() -> PreparationResult:
            result, value = self._worker.run_preparation(preparation)
            handle.set_result(value)
            return result

        return self._pool.submit(run_preparation), handle

    def submit_trials(
        self, slot: WorkerSlot, trials: Sequence[Trial], handle: Future[Any] | None
    ) -> Future[list[Outcome]]:
        """Start trials."""
        return self._pool.submit(self._worker.run_trials, trials, handle and handle.result())

    def adopt_value(self, value: Future[Any]) -> Future[Any]:
        """Return value, which is a handle already."""
        return value

    def describe_failure(self, error: BaseException) -> str | None:
        """Raise error: a thread cannot die without its process."""
        raise error

    def replace_worker(self, slot: WorkerSlot) -> None:
        """Raise RuntimeError: a thread cannot be stopped, which is why a time limit needs Ray."""
        raise RuntimeError("a thread cannot be replaced")

    def close(self) -> None:
        """Release the threads, without waiting for the calls of an interrupted run."""
        self._pool.shutdown(wait=False, cancel_futures=True)
        self._blas_limits.restore_original_limits()
