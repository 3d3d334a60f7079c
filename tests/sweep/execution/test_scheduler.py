import itertools
from collections import Counter
from concurrent.futures import Future
from contextlib import closing
from threading import Timer

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sweep.errors import ClusterError
from sweep.execution import cache
from sweep.execution.executor import WorkerSlot
from sweep.execution.scheduler import MAX_ATTEMPTS, MAX_GROUP_SIZE, Scheduler
from sweep.execution.threads import ThreadExecutor
from sweep.execution.worker import PreparationResult, Worker
from sweep.trial import Outcome
from tests.graphs import BARBELL
from tests.sweep.execution.trials import create_trials
from tests.sweep.studies import STRIPES, read_all_labels, run_study

METHODS = {STRIPES.name: STRIPES}
ADMSC_GRID = {"name": "admsc", "beta": [1, 1.2, 1.4, 1.6, 2], "k": range(2, 12)}
ADMSC_ENTRIES = ADMSC_GRID, ADMSC_GRID | {"k": 20}
MAX_POLL_COUNT = 10_000


class FakeExecutor:
    """Resolves each future at once. A trial's scores are its parameter values.

    Args:
        crashing_values: (parameter, value) pairs. A call with one of them crashes its worker.
        transient_faults: By poll number, "crash", or "loss" for the loss of all prepared values.
    """

    name = "fake"

    def __init__(self, worker_count=1, crashing_values=(), transient_faults=()):
        self.worker_count = worker_count
        self.idle_slots = [WorkerSlot(str(node)) for node in range(worker_count)]
        self.crashing_values, self.transient_faults = set(crashing_values), dict(transient_faults)
        self.poll_count = self.replacement_count = 0
        self.handles, self.submitted_trials = set(), []

    def update_pool(self):
        self.poll_count += 1
        assert self.poll_count < MAX_POLL_COUNT, "the scheduler does not terminate"

    def submit_preparation(self, slot, preparation):
        handle = self.adopt_value(None)
        return self.create_future(PreparationResult(1), handle, preparation.values), handle

    def submit_trials(self, slot, trials, handle):
        self.submitted_trials += trials
        outcomes = [Outcome(1e-6, None, trial.values) for trial in trials]
        values = [("stripes", trial.values["stripes"]) for trial in trials]
        return self.create_future(outcomes, handle, values)

    def adopt_value(self, value):
        self.handles.add(handle := object())
        return handle

    def describe_failure(self, error):
        return "it crashed" if isinstance(error, ChildProcessError) else None

    def replace_worker(self, slot):
        self.replacement_count += 1
        self.idle_slots.append(slot)

    def create_future(self, result, handle, values):
        future, fault = Future(), self.transient_faults.pop(self.poll_count, None)
        if fault == "loss":
            self.handles.clear()
        if fault == "crash" or self.crashing_values.intersection(values):
            future.set_exception(ChildProcessError())
        elif handle not in self.handles:
            future.set_exception(LookupError())
        else:
            future.set_result(result)
        return future


def create_stripe_trials(*stripe_counts):
    return list(create_trials(STRIPES, ({"stripes": count} for count in stripe_counts)))


def run_to_completion(scheduler, trials):
    return list(itertools.chain.from_iterable(scheduler.run_trials(trials)))


def get_preparation_counts(results):
    last_run = results.manifest["last_run"]
    return last_run["decompositions"], last_run["reused"]


@pytest.fixture(scope="module")
def serial_results(tmp_path_factory):
    return run_study(*ADMSC_ENTRIES, out=tmp_path_factory.mktemp("store"), workers=1)


def test_run_prepares_each_beta_once_and_gives_equal_labels_for_any_worker_count(serial_results):
    results = run_study(*ADMSC_ENTRIES, workers=3)
    assert get_preparation_counts(results) == get_preparation_counts(serial_results) == (5, 50)
    assert read_all_labels(results) == read_all_labels(serial_results)


def test_run_recomputes_evicted_preparations_and_gives_equal_labels(serial_results, monkeypatch):
    monkeypatch.setattr(cache, "MAX_CACHE_BYTES", 1)
    results = run_study(*ADMSC_ENTRIES, workers=1)
    assert get_preparation_counts(results) == (10, 45)
    assert read_all_labels(results) == read_all_labels(serial_results)


def test_run_trials_reads_a_bounded_prefix_of_an_infinite_stream():
    counter = itertools.count(1)
    trials = create_trials(STRIPES, ({"stripes": count} for count in counter))
    with closing(ThreadExecutor(Worker(BARBELL, METHODS), 2)) as executor:
        scheduler = Scheduler(lambda: executor, METHODS)
        (_, outcome), *_ = next(filter(None, scheduler.run_trials(trials)))
    assert outcome.error is None
    assert next(counter) - 1 <= 4 * MAX_GROUP_SIZE + 1
    assert scheduler.get_statistics()["decompositions"] == 1


def test_run_trials_starts_no_executor_without_trials():
    scheduler = Scheduler(lambda: pytest.fail("an executor was started"), METHODS)
    assert run_to_completion(scheduler, []) == []
    assert scheduler.get_statistics()["backend"] is None


@given(
    st.sets(st.tuples(st.sampled_from(["offset", "stripes"]), st.integers(0, 29)), max_size=4),
    st.dictionaries(
        st.integers(1, 12), st.sampled_from(["crash", "loss"]), max_size=MAX_ATTEMPTS - 1
    ),
)
def test_run_trials_fails_only_crashing_trials_after_bounded_attempts(
    crashing_values, transient_faults
):
    executor = FakeExecutor(3, crashing_values, transient_faults)
    grid = ({"offset": offset, "stripes": count} for offset in range(4) for count in range(30))
    trials = list(create_trials(STRIPES, grid))
    finished = run_to_completion(Scheduler(lambda: executor, METHODS), trials)
    assert Counter(trial.id for trial, _ in finished) == Counter(trial.id for trial in trials)
    for trial, outcome in finished:
        assert bool(outcome.error) == bool(crashing_values & trial.values.items())
        assert outcome.error or outcome.scores == trial.values
    max_crash_count = 4 * len(crashing_values) * (MAX_ATTEMPTS + 1) + len(transient_faults)
    assert executor.replacement_count <= max_crash_count
    assert len(executor.idle_slots) == executor.worker_count


def test_run_trials_does_not_count_a_crash_of_a_batch_as_an_attempt():
    executor = FakeExecutor(crashing_values=[("stripes", 3)])
    trials = create_stripe_trials(1, 2, 3)  # in batches of one and two
    run_to_completion(Scheduler(lambda: executor, METHODS), trials)
    submission_counts = Counter(trial.values["stripes"] for trial in executor.submitted_trials)
    assert submission_counts == {1: 1, 2: 2, 3: 1 + MAX_ATTEMPTS}


def test_run_trials_replaces_the_worker_of_each_attempt_that_times_out():
    class HangingExecutor(FakeExecutor):
        def submit_trials(self, slot, trials, handle):
            return Future()

    scheduler = Scheduler(HangingExecutor, METHODS, timeout=0.01)
    ((_, outcome),) = run_to_completion(scheduler, create_stripe_trials(2))
    assert outcome.error == "3 attempts failed: it passed the time limit of 0.01 s"
    assert scheduler.executor.replacement_count == MAX_ATTEMPTS


def test_run_trials_yields_arrived_outcomes_before_a_cluster_error():
    class FailingExecutor(FakeExecutor):
        """Fails in the poll after its first batch, whose outcome is not collected yet."""

        def update_pool(self):
            if self.submitted_trials:
                raise ClusterError

    trials, batches = create_stripe_trials(2, 3), []
    with pytest.raises(ClusterError):
        batches.extend(Scheduler(FailingExecutor, METHODS).run_trials(trials))
    assert [trial for batch in batches for trial, _ in batch] == trials[:1]


def test_run_trials_yields_nothing_if_the_executor_fails_to_start():
    def start_executor():
        raise ClusterError

    with pytest.raises(ClusterError):
        next(Scheduler(start_executor, METHODS).run_trials(create_stripe_trials(2)))


def test_switch_executor_waits_for_running_calls_and_keeps_prepared_values():
    running_call, second_executor = Future(), FakeExecutor()

    class SlowExecutor(FakeExecutor):
        def submit_trials(self, slot, trials, handle):
            outcomes = super().submit_trials(slot, trials, handle).result()
            Timer(0.3, running_call.set_result, [outcomes]).start()  # after several polls
            scheduler.switch_executor(start_second_executor)
            return running_call

    def start_second_executor():
        assert running_call.done()
        return second_executor

    scheduler, trials = Scheduler(SlowExecutor, METHODS), create_stripe_trials(2, 3)
    assert [outcome.error for _, outcome in run_to_completion(scheduler, trials)] == [None, None]
    assert second_executor.submitted_trials == trials[1:]
    assert scheduler.get_statistics()["decompositions"] == 1
