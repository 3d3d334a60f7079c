import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import sweep
from tests.sweep.search.helpers import ADMSC_RANGES, SHC_RANGES, read_proposals
from tests.sweep.studies import (
    STRIPES,
    get_decomposition_count,
    get_run_counts,
    read_all_labels,
    run_study,
)

parametrize_samplers = pytest.mark.parametrize("sampler", ["random", "tpe", "firefly"])

KILL_SCRIPT = """
import os, signal, sys
from sweep.cli import main
from sweep.store import tables, writer

table_name, append, appended = sys.argv.pop(1), tables.PartitionedTable.append, []

def append_or_kill(table, rows):
    appended.append(table.directory.name)
    if appended.count(table_name) == 4:
        os.kill(os.getpid(), signal.SIGKILL)
    append(table, rows)

tables.PartitionedTable.append = append_or_kill
writer.MAX_PART_BYTES = 0
main()
"""
"""Runs `sweep`, flushing at every opportunity, until the fourth append to one table."""


@parametrize_samplers
def test_search_continues_identically_with_larger_budget_and_more_workers(sampler):
    entries, search = (ADMSC_RANGES, SHC_RANGES), {"sampler": sampler, "trials": 22, "batch": 4}
    uninterrupted = run_study(*entries, search=search, out="uninterrupted", workers=1)
    run_study(*entries, search=search | {"trials": 13})
    resumed = run_study(*entries, search=search, workers=3)
    assert get_run_counts(resumed) == (18, 26, 0)
    assert read_proposals(resumed) == read_proposals(uninterrupted)
    assert read_all_labels(resumed) == read_all_labels(uninterrupted)
    assert set(resumed.trials["beta"].dropna()) <= {n / 50 for n in range(50, 101)}
    assert len(run_study(*entries, search=search | {"trials": 5}).search) == 10


def test_search_does_not_depend_on_stored_trials():
    entry, search = ADMSC_RANGES | {"beta": [1, 2]}, {"sampler": "tpe", "trials": 20}
    run_study(entry)
    cached = run_study(entry, search=search)
    assert get_run_counts(cached) == (0, 20, 0)
    assert read_proposals(cached) == read_proposals(run_study(entry, search=search, out="empty"))


@parametrize_samplers
def test_search_ends_when_space_is_exhausted(sampler):
    entry = {"name": "admsc", "beta": [1, 2], "k": [2, 3, 4]}
    results = run_study(entry, {"name": STRIPES}, search={"sampler": sampler, "trials": 50})
    assert get_run_counts(results) == (7, 0, 0)
    assert (get_decomposition_count(results), len(results.search)) == (3, 7)


def test_search_over_beta_decomposes_once_per_proposal_and_records_best_of_its_grid():
    results = run_study(ADMSC_RANGES, search={"sampler": "tpe", "trials": 5, "over": ["beta"]})
    assert (len(results.trials), get_decomposition_count(results)) == (5 * 19, 5)
    expected = results.trials.groupby("beta")["modularity"].max()
    assert sorted(value for (value,) in results.search["values"]) == sorted(expected)


@pytest.mark.parametrize("sampler", ["tpe", "firefly"])
@pytest.mark.parametrize(
    ("search", "optimum"),
    [
        ({"objective": "n_modules"}, 100),
        ({"objective": "largest_module"}, 75),  # the middle of a plateau from 50 to 99
        ({"objective": "n_modules", "constraints": {"n_modules": {"max": 20}}}, 20),
    ],
)
def test_search_follows_score_direction_and_constraints(sampler, search, optimum):
    entry = {"name": STRIPES, "stripes": {"low": 1, "high": 100}}
    results = run_study(entry, search=search | {"sampler": sampler, "trials": 32, "batch": 4})
    proposals = results.search.merge(results.trials, on="trial_id")
    assert abs(proposals["stripes"][16:].median() - optimum) < 25
    is_feasible = proposals["n_modules"] <= (20 if "constraints" in search else 100)
    assert proposals["feasible"].tolist() == is_feasible.tolist()
    assert results.best("n_modules")["n_modules"] == proposals["n_modules"][is_feasible].max()


def test_search_stops_after_patience_proposals_without_improvement():
    search = {"sampler": "random", "trials": 500, "batch": 1, "patience": 6}
    values = [value for (value,) in run_study(ADMSC_RANGES, search=search).search["values"]]
    assert np.argmax(values) == len(values) - 7


def test_search_timeout_excludes_replayed_batches():
    search = {"sampler": "random", "trials": 500, "batch": 1, "timeout": 1e-9}
    assert [len(run_study(ADMSC_RANGES, search=search).search) for _ in range(2)] == [1, 2]


def test_search_with_retried_failures_equals_search_without_failures(monkeypatch):
    entry = {"name": STRIPES, "offset": [0, 1], "stripes": {"low": 1, "high": 50}}
    search = {"sampler": "tpe", "trials": 30}
    monkeypatch.setenv("BROKEN_OFFSET", "1")
    assert run_study(entry, search=search).search["values"].isna().any()
    monkeypatch.delenv("BROKEN_OFFSET")
    expected = read_proposals(run_study(entry, search=search, out="fresh"))
    assert read_proposals(run_study(entry, search=search)) == expected


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
def test_search_killed_three_times_equals_uninterrupted_search():
    Path("s.toml").write_text(
        "network.synthetic.nodes = 300\nsearch = {sampler = 'firefly', trials = 60, batch = 4}\n"
        "[[methods]]\nname = 'admsc'\nbeta = {low = 1, high = 2}\nk = {low = 2, high = 30}"
    )
    counts = []
    for table_name in "labels", "trials", "search":
        command = [sys.executable, "-c", KILL_SCRIPT, table_name, "run", "s.toml", "--out", "out"]
        assert subprocess.run(command, capture_output=True).returncode == -signal.SIGKILL
        counts.append(len(sweep.load("out").trials))
    assert 0 < counts[0] < counts[1] < counts[2] < 60
    resumed, uninterrupted = (sweep.run("s.toml", out, progress=False) for out in ("out", "fresh"))
    assert read_proposals(resumed) == read_proposals(uninterrupted)
    assert read_all_labels(resumed) == read_all_labels(uninterrupted)


@pytest.mark.parametrize(
    ("entry", "search", "message"),
    [
        (ADMSC_RANGES, {"sampler": "ladder"}, "has no ladder.*firefly, grid, random, tpe"),
        (SHC_RANGES | {"eta": [0, 1]}, {"sampler": "ladder"}, "one value of every other"),
        (
            ADMSC_RANGES | {"beta": {"low": 0, "high": 1, "log": True}},
            {"sampler": "tpe"},
            "needs low > 0",
        ),
        (
            ADMSC_RANGES | {"k": {"low": 2, "high": 301, "log": True}},
            {"sampler": "tpe"},
            "300 proteins",
        ),
        *(
            (ADMSC_RANGES, search, message)
            for search, message in [
                ({"sampler": "tpee"}, "'grid', 'random', 'tpe', 'firefly' or 'ladder'"),
                ({"trials": 5}, "trials needs a sampler"),
                ({"sampler": "tpe", "over": "bta"}, "Did you mean 'beta'"),
                ({"sampler": "tpe", "over": "k"}, "needs a step"),
                ({"sampler": "tpe", "objective": "speed"}, "Choose from: .*modularity"),
                ({"sampler": "tpe", "constraints": {"size": {"max": 1}}}, "unknown score 'size'"),
                ({"sampler": "tpe", "constraints": {"coverage": {}}}, "needs min, max"),
                ({"sampler": "tpe", "options": {"prior_weight": -1}}, "cannot be -1"),
                ({"sampler": "tpe", "options": {"gamma": 1}}, "gamma cannot be 1"),
                ({"sampler": "firefly", "options": {"absorbtion": 1}}, "Did you mean 'absorption'"),
                ({"sampler": "firefly", "options": {"absorption": -1}}, "absorption must be"),
            ]
        ),
    ],
)
def test_invalid_search_is_rejected_before_store_is_created(entry, search, message):
    with pytest.raises(sweep.InputError, match=message):
        run_study(entry, search=search)
    assert not Path("out").exists()
