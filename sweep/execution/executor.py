"""The interface between the scheduler and a pool of workers."""

from collections.abc import Sequence
from concurrent.futures import Future
from typing import Any, NamedTuple, Protocol

from sweep.execution.worker import PreparationResult
from sweep.trial import Outcome, Preparation, Trial

type ValueHandle = Any
"""An executor's reference to a prepared value, which lives as long as the handle."""


class WorkerSlot(NamedTuple):
    """A worker, which runs one call at a time."""

    node: str
    actor: Any = None


class Executor(Protocol):
    """A pool of workers. tests/sweep/execution/test_executors.py holds its contract.

    An exception in a method is part of a call's result. A future fails only if its worker died or
    its prepared value was lost.

    Attributes:
        name: The backend's name in the manifest.
        idle_slots: The scheduler pops a slot for each call, and appends it when the call ends.
    """

    name: str
    idle_slots: list[WorkerSlot]

    @property
    def worker_count(self) -> int:
        """The number of workers, started or starting."""

    def update_pool(self) -> None:
        """Add the workers that have started to `idle_slots`, and remove those of lost nodes."""

    def submit_preparation(
        self, slot: WorkerSlot, preparation: Preparation
    ) -> tuple[Future[PreparationResult], ValueHandle]:
        """Start a shared step.

        Args:
            slot: A worker that has no running call.
            preparation: The step to run.

        Returns:
            The step's future, and a handle to its value that is valid on every worker.
        """

    def submit_trials(
        self, slot: WorkerSlot, trials: Sequence[Trial], handle: ValueHandle | None
    ) -> Future[list[Outcome]]:
        """Start trials that share a preparation.

        Args:
            slot: A worker that has no running call.
            trials: Run in order.
            handle: That of the finished preparation, or None if the method has no `prepare`.

        Returns:
            The future of one outcome for each trial.
        """

    def adopt_value(self, value: Future[Any]) -> ValueHandle:
        """Return a handle to a value that a thread prepared."""

    def describe_failure(self, error: BaseException) -> str | None:
        """Return how a failed future's worker died, or None if only its prepared value was lost.

        Raises:
            BaseException: error itself, if the run cannot continue.
        """

    def replace_worker(self, slot: WorkerSlot) -> None:
        """Discard a worker that died or timed out, and start another."""

    def close(self) -> None:
        """Stop the workers, without waiting for their running calls."""
