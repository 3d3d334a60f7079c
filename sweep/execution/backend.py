"""Choosing and starting the executor of a run."""

import logging
import time
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from typing import Literal, Self, get_args

import joblib
import psutil

from sweep.config.study import Limits
from sweep.errors import InputError, describe_unknown
from sweep.execution.compilation import monitor_compilation
from sweep.execution.executor import Executor
from sweep.execution.ray_backend.connection import check_address, is_ray_running
from sweep.execution.ray_backend.executor import RayExecutor
from sweep.execution.ray_backend.proxy import open_proxy
from sweep.execution.resources import ResourceRequest, measure_free_memory
from sweep.execution.threads import ThreadExecutor
from sweep.execution.worker import Worker

type Backend = Literal["auto", "local", "ray"]

RAY_OVERHEAD_SECONDS = 10.0
"""The approximate cost of starting and stopping Ray."""
UTILIZATION_WINDOW_SECONDS = 3.0
MIN_UNUSED_CPU_SHARE = 0.25
"""Threads that leave less of their CPUs unused are never replaced by Ray."""

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class ExecutionOptions:
    """Where the user asks a study to run. None of it changes a result.

    Raises:
        InputError: A value is invalid, or two contradict each other.
    """

    backend: Backend = "auto"
    address: str | None = None
    workers: int | None = None

    def __post_init__(self) -> None:
        if self.backend not in (backends := get_args(Backend.__value__)):
            raise InputError(describe_unknown("backend", self.backend, backends))
        if self.workers is not None and self.workers < 1:
            raise InputError(f"workers = {self.workers} is invalid. Use 1 or more.")
        if self.address and self.backend == "local":
            raise InputError('address needs Ray. Remove it, or remove backend = "local".')
        if self.address and is_ray_running():
            raise InputError("this process is already connected to Ray. Remove the address.")

    @property
    def joins_cluster(self) -> bool:
        """Whether the workers go to a Ray that the user started."""
        return self.backend != "local" and (bool(self.address) or is_ray_running())


class ExecutorFactory:
    """Starts a run's executors, and stops them when its context exits.

    `auto` starts with threads. If they leave CPUs unused, as code that holds the GIL does, and
    the estimated saving exceeds RAY_OVERHEAD_SECONDS, `should_start_ray` returns true.

    Args:
        worker: What the executors run.
        options: The user's choice of backend.
        limits: The study's [limits].
        method_bytes: The memory that one trial needs.

    Attributes:
        request: What the run asks of each machine.
        local_worker_count: The workers that this machine admits.

    Raises:
        InputError: The address is unreachable, or the limits or the memory rule the backend out.
    """

    def __init__(
        self, worker: Worker, options: ExecutionOptions, limits: Limits, method_bytes: int
    ) -> None:
        if limits.trial_seconds and options.backend == "local":
            raise InputError("threads cannot enforce limits.trial_seconds. Use the ray backend.")
        if options.address:
            check_address(options.address)
        self._worker, self._options, self._has_timeout = worker, options, bool(limits.trial_seconds)
        memory_limit = limits.memory_gb and limits.memory_gb * 1e9
        self.request = ResourceRequest(options.workers, method_bytes, memory_limit)
        self._cpu_count: int = joblib.cpu_count()  # within affinity masks and container quotas
        self.local_worker_count = options.workers or self._cpu_count
        if not options.joins_cluster:
            self.local_worker_count = _admit_workers(self.request, self.local_worker_count)

    def __enter__(self) -> Self:
        self._stack, self._window = ExitStack(), _UtilizationWindow()
        self._compilation = self._stack.enter_context(monitor_compilation())
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def start_executor(self) -> Executor:
        """Start the executor that the options ask for."""
        if self._options.backend == "ray" or self._options.joins_cluster or self._has_timeout:
            return self.start_ray_executor()
        self._window = _UtilizationWindow()
        return self._stack.enter_context(
            closing(ThreadExecutor(self._worker, self.local_worker_count))
        )

    def start_ray_executor(self) -> Executor:
        """Start actors on the user's cluster, or else on a private Ray."""
        logger.info("Starting workers on Ray.")
        request = self.request
        if not self._options.joins_cluster:
            request = replace(request, memory_limit=float("inf"))  # its CPUs are admitted already
        proxy = self._stack.enter_context(
            open_proxy(self._options.address, self.local_worker_count)
        )
        return self._stack.enter_context(closing(RayExecutor(proxy, self._worker, request)))

    def should_start_ray(
        self, executor: Executor, finished_count: int, remaining_count: int
    ) -> bool:
        """Return whether moving from executor to Ray would finish the remaining trials sooner.

        Args:
            executor: The running executor.
            finished_count: The trials that finished since the last call.
            remaining_count: The trials that the study still has.
        """
        window = self._window
        cpu_count = min(executor.worker_count, self._cpu_count, remaining_count)
        if (
            self._options.backend != "auto"
            or not isinstance(executor, ThreadExecutor)
            or cpu_count < 2
        ):
            return False
        window.trial_count += finished_count
        # Compiling is serial but happens once, and idle workers would be idle on Ray too.
        if self._compilation.was_active_since(window.start_time) or executor.idle_slots:
            self._window = _UtilizationWindow()
            return False
        seconds = time.monotonic() - window.start_time
        if seconds < UTILIZATION_WINDOW_SECONDS or not window.trial_count:
            return False
        next_window = self._window = _UtilizationWindow()
        unused_cpu_seconds = seconds * cpu_count - (next_window.process_time - window.process_time)
        # Ray could not use the CPUs that other programs keep busy either.
        idle_cpu_seconds = next_window.idle_time - window.idle_time
        unused_seconds = min(unused_cpu_seconds, idle_cpu_seconds) / cpu_count
        saved_seconds = unused_seconds * remaining_count / window.trial_count
        return (
            unused_seconds > MIN_UNUSED_CPU_SHARE * seconds and saved_seconds > RAY_OVERHEAD_SECONDS
        )


def _admit_workers(request: ResourceRequest, requested_count: int) -> int:
    free_bytes = measure_free_memory()
    if not (count := request.count_admitted_workers(requested_count, free_bytes)):
        raise request.make_memory_error(free_bytes)
    if count < requested_count:
        gigabytes = request.worker_bytes / 1e9
        logger.info(
            f"Memory admits {count} of {requested_count} workers, at {gigabytes:.1f} GB each."
        )
    return count


def _measure_idle_time() -> float:
    return psutil.cpu_times().idle


@dataclass
class _UtilizationWindow:
    start_time: float = field(default_factory=time.monotonic)
    process_time: float = field(default_factory=time.process_time)
    idle_time: float = field(default_factory=lambda: _measure_idle_time())
    trial_count: int = 0
