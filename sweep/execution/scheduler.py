"""The scheduler, which keeps workers busy, computes each preparation once and bounds its queue.

When a worker dies during a batch, the batch's trials run again one at a time. So only a trial that
crashes its worker accumulates failures, and after MAX_ATTEMPTS it is stored as failed.
"""

import itertools
import math
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from operator import attrgetter
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

from sweep.errors import ClusterError
from sweep.execution.cache import CacheEntry, PreparationCache
from sweep.execution.executor import Executor, ValueHandle, WorkerSlot
from sweep.execution.worker import PreparationResult
from sweep.methods.method import Method
from sweep.trial import Outcome, Trial

type FinishedTrials = list[tuple[Trial, Outcome]]

TARGET_BATCH_SECONDS = 0.2
"""Long enough to hide the cost of a call, and short enough that workers finish together."""
MAX_BATCH_SIZE = 500
MAX_BATCH_GROWTH = 4
MAX_GROUP_SIZE = 2_000
POLL_TIMEOUT_SECONDS = 0.1
"""The longest wait for a result, after which `run_trials` yields an empty list."""
MAX_ATTEMPTS = 3


@dataclass(eq=False)
class _TrialGroup:
    """Queued trials that share a preparation."""

    trials: deque[Trial]
    entry: CacheEntry
    batch_size: int = 1
    failure_count: int = 0
    """How often its only trial has crashed a worker."""


class _Call(NamedTuple):
    slot: WorkerSlot
    group: _TrialGroup
    trials: list[Trial]
    """Empty for a preparation."""
    handle: ValueHandle | None
    start_time: float


class Scheduler:
    """Feeds an executor's workers from a stream of trials.

    Args:
        start_executor: Called when there is a first trial to run.
        methods: The study's methods, by name.
        timeout: The seconds after which a call's worker is replaced.

    Attributes:
        executor: The running executor, once there has been a trial.
    """

    executor: Executor

    def __init__(
        self,
        start_executor: Callable[[], Executor],
        methods: Mapping[str, Method],
        timeout: float | None = None,
    ) -> None:
        self._start_next_executor: Callable[[], Executor] | None = start_executor
        self._methods, self._timeout = methods, timeout or math.inf
        self._backend_name: str | None = None
        self._preparation_count = self._prepared_trial_count = self._peak_worker_count = 0
        self._cache = PreparationCache()
        self._groups: list[_TrialGroup] = []
        self._unprepared_groups: deque[_TrialGroup] = deque()
        self._calls: dict[Future[Any], _Call] = {}
        self._done_futures: SimpleQueue[Future[Any]] = SimpleQueue()
        self._finished: FinishedTrials = []

    def run_trials(self, trials: Iterable[Trial]) -> Iterator[FinishedTrials]:
        """Yield lists of finished trials with their outcomes. A list may be empty.

        Args:
            trials: Read lazily. Those that share a preparation should be adjacent.

        Raises:
            ClusterError: Ray failed. Every trial whose outcome had arrived was yielded first.
        """
        try:
            yield from self._run_groups(_group_by_preparation(trials))
        except ClusterError:
            for future, call in self._calls.items():
                if call.trials and future.done() and not future.exception():
                    self._finish_batch(call.group, call.trials, future.result())
            if self._finished:  # if the first executor failed to start, `executor` is unset
                yield self._finished
            raise

    def switch_executor(self, start_executor: Callable[[], Executor]) -> None:
        """Continue on another executor, with the prepared values, once the running calls end."""
        self._start_next_executor = start_executor

    def get_statistics(self) -> dict[str, Any]:
        """Return where trials ran, and how many preparations were computed and reused."""
        return {
            "backend": self._backend_name,
            "workers": self._peak_worker_count,
            "decompositions": self._preparation_count,
            "reused": max(self._prepared_trial_count - self._preparation_count, 0),
        }

    def _run_groups(self, source: Iterator[deque[Trial]]) -> Iterator[FinishedTrials]:
        while self._calls or self._groups or self._finished or self._queue_group(source):
            if self._start_next_executor:
                self._activate_executor(self._start_next_executor)
            while self.executor.idle_slots and self._advance_queue(source):
                pass
            finished, self._finished = self._finished, []
            yield finished  # after the submissions, so that the workers run while the caller does
            # Only after the caller has checked for a signal, which may have ended the cluster too.
            self.executor.update_pool()
            self._peak_worker_count = max(self._peak_worker_count, self.executor.worker_count)
            if self._calls or self._groups:
                self._collect_results()

    def _activate_executor(self, start_executor: Callable[[], Executor]) -> None:
        while self._calls:  # first, as start-up may draw from `random`, which a trial has seeded
            self._collect_results()
        self.executor, self._start_next_executor = start_executor(), None
        self._backend_name = self.executor.name
        for entry in {*self._cache, *(group.entry for group in self._groups)}:
            entry.handle = entry.handle and self.executor.adopt_value(entry.handle)

    def _advance_queue(self, source: Iterator[deque[Trial]]) -> bool:
        """Submit one call or queue one more group. Return false if neither is possible."""
        if self._unprepared_groups:
            self._submit_preparation(self._unprepared_groups.popleft())
            return True
        # With a group queued for each worker, the next value is ready before these trials run out.
        worker_count = self.executor.worker_count
        if len(self._groups) < worker_count and self._queue_group(source):
            return True
        if ready := [group for group in self._groups if group.entry.result]:
            node = self.executor.idle_slots[-1].node
            self._submit_batch(next((g for g in ready if node in g.entry.nodes), ready[0]))
            return True
        # A worker never waits for another's preparation while the plan has other work.
        return len(self._groups) < 2 * worker_count and self._queue_group(source)

    def _queue_group(self, source: Iterator[deque[Trial]]) -> bool:
        if (trials := next(source, None)) is None:
            return False
        preparation = trials[0].preparation
        group = _TrialGroup(trials, CacheEntry(preparation))
        if self._methods[preparation.method].prepare is None:
            group.entry.result = PreparationResult(0)
        else:
            self._prepared_trial_count += len(trials)
            if cached := self._cache.get_entry(preparation):
                group.entry = cached
            else:
                self._cache.add_entry(group.entry)
                self._unprepared_groups.append(group)
        self._groups.append(group)
        return True

    def _submit_preparation(self, group: _TrialGroup) -> None:
        slot, entry = self.executor.idle_slots.pop(), group.entry
        future, entry.handle = self.executor.submit_preparation(slot, entry.preparation)
        self._track_call(future, slot, group, [])

    def _submit_batch(self, group: _TrialGroup) -> None:
        batch = [group.trials.popleft() for _ in range(min(group.batch_size, len(group.trials)))]
        if not group.trials:
            self._groups.remove(group)
        if error := group.entry.result and group.entry.result.error:
            self._finish_batch(group, batch, [Outcome(0.0, None, {}, error)] * len(batch))
        else:
            slot = self.executor.idle_slots.pop()
            future = self.executor.submit_trials(slot, batch, group.entry.handle)
            self._track_call(future, slot, group, batch)

    def _track_call(
        self, future: Future[Any], slot: WorkerSlot, group: _TrialGroup, trials: list[Trial]
    ) -> None:
        group.entry.nodes.add(slot.node)
        self._calls[future] = _Call(slot, group, trials, group.entry.handle, time.monotonic())
        future.add_done_callback(self._done_futures.put)

    def _collect_results(self) -> None:
        with suppress(Empty):
            self._receive_result(self._done_futures.get(timeout=POLL_TIMEOUT_SECONDS))
            while True:
                self._receive_result(self._done_futures.get_nowait())
        while self._calls:  # the oldest comes first
            future, call = next(iter(self._calls.items()))
            if future.done() or time.monotonic() - call.start_time < self._timeout:
                break
            del self._calls[future]
            self._retry_call(call, f"it passed the time limit of {self._timeout:g} s")

    def _receive_result(self, future: Future[Any]) -> None:
        if (call := self._calls.pop(future, None)) is None:  # it had timed out
            return
        if error := future.exception():
            self._retry_call(call, self.executor.describe_failure(error))
            return
        self.executor.idle_slots.append(call.slot)
        if call.trials:
            self._finish_batch(call.group, call.trials, future.result())
        else:
            call.group.entry.result = future.result()
            self._preparation_count += 1

    def _finish_batch(
        self, group: _TrialGroup, batch: list[Trial], outcomes: list[Outcome]
    ) -> None:
        self._finished += zip(batch, outcomes, strict=True)
        trial_seconds = max(sum(outcome.seconds for outcome in outcomes) / len(batch), 1e-9)
        target_size = int(TARGET_BATCH_SECONDS / trial_seconds)
        group.batch_size = max(1, min(target_size, MAX_BATCH_GROWTH * len(batch), MAX_BATCH_SIZE))

    def _retry_call(self, call: _Call, death_cause: str | None) -> None:
        """Queue a call again after its worker died or, without a cause, its value was lost."""
        group, entry = call.group, call.group.entry
        if death_cause:
            self.executor.replace_worker(call.slot)
        else:
            self.executor.idle_slots.append(call.slot)
        error = f"{MAX_ATTEMPTS} attempts failed: {death_cause or 'its prepared value was lost'}"
        is_value_lost = not death_cause and call.handle and call.handle is entry.handle
        if not call.trials or is_value_lost:
            entry.failure_count += 1
            entry.handle, entry.nodes = None, set()
            entry.result = (
                PreparationResult(0, error) if entry.failure_count >= MAX_ATTEMPTS else None
            )
            if not entry.result:
                self._unprepared_groups.append(group)
        is_trial_failure = len(call.trials) == 1 and bool(death_cause or not call.handle)
        if (failure_count := group.failure_count + is_trial_failure) >= MAX_ATTEMPTS:
            outcome = Outcome(time.monotonic() - call.start_time, None, {}, error)
            self._finish_batch(group, call.trials, [outcome])
        else:
            self._groups[:0] = [
                _TrialGroup(deque([t]), entry, 1, failure_count) for t in call.trials
            ]


def _group_by_preparation(trials: Iterable[Trial]) -> Iterator[deque[Trial]]:
    for _, group in itertools.groupby(trials, attrgetter("preparation")):
        yield from map(deque, itertools.batched(group, MAX_GROUP_SIZE, strict=False))
