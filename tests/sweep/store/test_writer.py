import itertools
import os
import shutil
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

import sweep
from sweep.store import writer
from tests.sweep.studies import (
    STRIPES,
    StripeParameters,
    read_all_labels,
    read_plain_table,
    run_study,
    summarize_results,
    write_reference,
)

GRID = {"name": "admsc", "k": [2, 3]}
FIRST_REFERENCE, SECOND_REFERENCE = "P000 P001 P002 P003\nP010 P011 P012\n", "P020 P021 P022\n"
TIMEOUT_SECONDS = 60


def make_tables(reference_text):
    """Return settings that give every table of the store a row."""
    return {
        "references": write_reference(reference_text),
        "search": {"sampler": "random", "trials": 2, "objective": "cohesion"},
        "consensus": {},
    }


def run_first_study(out):
    return run_study({"name": STRIPES, "stripes": [2, 3]}, out=out, **make_tables(FIRST_REFERENCE))


def run_second_study(out):
    """Compared with the first study, it changes the columns, the scores and every table."""
    entries = {"name": STRIPES, "stripes": [2, 3]}, GRID
    return run_study(*entries, out=out, **make_tables(SECOND_REFERENCE))


@contextmanager
def call_before_renames(callback):
    """Every change that a reader of a store can see is a rename."""
    replace = Path.replace

    def call_and_rename(source, target):
        callback()
        return replace(source, target)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Path, "rename", call_and_rename)
        patch.setattr(Path, "replace", call_and_rename)
        yield


def copy_before_renames(run):
    """Run into out, and return copies of the store as a SIGKILL at each rename would leave it."""
    copies = []
    with call_before_renames(lambda: copies.append(shutil.copytree("out", f"copy{len(copies)}"))):
        run("out")
    return copies


def assert_stores_are_equal(results, expected):
    assert summarize_results(results) == summarize_results(expected)
    assert read_all_labels(results) == read_all_labels(expected)
    trial_ids = read_plain_table(results.path / "trials")["trial_id"].to_pylist()
    assert sorted(trial_ids) == sorted(expected.trials["trial_id"])
    assert [path.name for path in results.path.rglob(".*") if path.name != ".lock"] == []


def test_run_resumes_after_kill_at_any_rename_of_first_study():
    copies = copy_before_renames(run_first_study)
    assert len(copies) > 20
    expected = sweep.load("out")
    for directory in copies:
        assert_stores_are_equal(run_first_study(directory), expected)


def test_kill_at_any_rename_of_second_study_leaves_one_whole_study():
    first = summarize_results(run_first_study("out"))
    copies = copy_before_renames(run_second_study)
    expected = sweep.load("out")
    summaries = [summarize_results(sweep.load(directory)) for directory in copies]
    assert [key for key, _ in itertools.groupby(summaries)] == [first, summarize_results(expected)]
    for directory, summary in zip(copies, summaries, strict=True):
        assert summary == first or not sweep.load(directory).snapshot.has_unfinished_run
        assert_stores_are_equal(run_second_study(directory), expected)


def test_exception_at_any_rename_of_second_study_leaves_one_whole_study():
    """Unlike a kill, an exception such as a second Ctrl-C runs the writer's cleanup."""
    first = summarize_results(run_first_study("first"))
    second = summarize_results(run_second_study(shutil.copytree("first", "second")))
    summaries = []
    for index in itertools.count():
        directory, counter = shutil.copytree("first", f"copy{index}"), itertools.count(-index)
        try:
            with call_before_renames(lambda counter=counter: 1 / next(counter)):
                run_second_study(directory)
            break
        except ZeroDivisionError:
            summaries.append(summarize_results(sweep.load(directory)))
    assert [key for key, _ in itertools.groupby(summaries)] == [first, second]


def send_interrupt(graph, _):
    os.kill(os.getpid(), signal.SIGINT)
    raise InterruptedError  # so that the next run retries the trial


@pytest.mark.parametrize(
    "reference_text", [FIRST_REFERENCE, SECOND_REFERENCE], ids=["same_scores", "new_scores"]
)
def test_interrupted_study_keeps_last_finished_study(run_command, reference_text):
    expected = summarize_results(run_study(GRID, **make_tables(FIRST_REFERENCE)))
    tables, entry = make_tables(reference_text), GRID | {"k": range(2, 9)}
    tables["search"] |= {"trials": 8, "batch": 4}
    method = sweep.Method("interrupting", sweep.Parameters, cluster=send_interrupt, version="1")
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            run_study(entry, {"name": method}, workers=1, **tables)
    assert summarize_results(sweep.load("out")) == expected
    assert len(sweep.load("out").trials) > 2
    assert "A later run has not finished" in run_command("show", "out")[1]
    expected = summarize_results(run_study(entry, out="fresh", **tables))
    assert summarize_results(run_study(entry, **tables)) == expected
    assert "has not finished" not in run_command("show", "out")[1]


def test_unfinished_search_replaces_proposals_that_retried_trials_changed(monkeypatch):
    entry, search = {"name": STRIPES, "stripes": [2, 3, 4]}, {"sampler": "random"}
    expected = read_plain_table(run_study(entry, search=search, out="fresh").path / "search")
    monkeypatch.setattr(writer.StoreWriter, "finish_study", lambda *_: 1 / 0)
    for broken_stripes in "3", "":
        monkeypatch.setenv("BROKEN_STRIPES", broken_stripes)
        with pytest.raises(ZeroDivisionError):
            run_study(entry, search=search)
    assert read_plain_table("out/search").to_pylist() == expected.to_pylist()


def test_running_study_is_readable_and_locks_out_second_run(monkeypatch):
    monkeypatch.setattr(writer, "FLUSH_INTERVAL_SECONDS", 0)
    is_blocked, may_continue = threading.Event(), threading.Event()

    def block_on_second_trial(graph, _, *, stripes):
        if stripes == 3:
            is_blocked.set()
            may_continue.wait(TIMEOUT_SECONDS)
        return graph.indptr[1:] % stripes

    method = sweep.Method("blocking", StripeParameters, cluster=block_on_second_trial, version="1")
    with ThreadPoolExecutor() as pool:
        first_run = pool.submit(run_study, {"name": method, "stripes": [2, 3]}, workers=1)
        try:
            assert is_blocked.wait(TIMEOUT_SECONDS)
            with pytest.raises(sweep.InputError, match="another run"):
                run_study(GRID)
            while not len(read_plain_table("out/trials")):
                assert not first_run.done()
            assert sweep.load("out").modules().nunique() == 2
        finally:
            may_continue.set()
    assert len(first_run.result().trials) == 2
