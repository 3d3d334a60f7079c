"""Studies on a Ray that the caller has started. The module's tests share it."""

import os
import re
from collections import Counter
from contextlib import closing

import pytest

import sweep
from sweep.execution import scheduler
from sweep.execution.ray_backend import executor as executor_module
from sweep.execution.ray_backend.connection import is_ray_running, start_private_ray
from sweep.execution.ray_backend.executor import RayExecutor
from sweep.execution.ray_backend.proxy import open_proxy
from sweep.execution.resources import ResourceRequest
from sweep.execution.serialization import get_code_versions
from sweep.execution.worker import Worker
from tests.graphs import BARBELL
from tests.sweep.faulty_method import FAULTY
from tests.sweep.processes import wait_until
from tests.sweep.studies import STRIPES, get_run_counts, read_all_labels, run_study
from tests.sweep.user_methods import PROJECTS, make_igraph_entries, make_source, write_project

ENTRIES = [
    {"name": "admsc", "beta": [1, 1.2, 1.4, 1.6, 2], "k": range(2, 12)},
    {"name": STRIPES, "stripes": [2, 3]},
]


class CallOnUnpickle:
    def __init__(self, function, *arguments):
        self.function, self.arguments = function, arguments

    def __reduce__(self):
        return self.function, self.arguments


@pytest.fixture(scope="module", autouse=True)
def start_callers_ray():
    with start_private_ray(2):
        yield
        assert is_ray_running()


@pytest.fixture(scope="module")
def proxy():
    with open_proxy(None, 2) as proxy:
        yield proxy


def start_one_worker(proxy, methods):
    request = ResourceRequest(1, 0, None)
    with closing(RayExecutor(proxy, Worker(BARBELL, methods), request)) as executor:
        wait_until(lambda: executor.update_pool() or executor.idle_slots)


def write_renamed_projects(directory):
    """Write all PROJECTS to directory, and return each method's module count by its name."""
    module_counts = {}
    for count, files in enumerate(PROJECTS.values(), 2):

        def add_suffix(text, count=count):
            return re.sub(r"\b(mine|helper|outer|tools)\b", rf"\g<1>{count}", text)

        renamed = {add_suffix(name): add_suffix(source) for name, source in files.items()}
        write_project(directory, renamed, count)
        module_counts[f"mine{count}"] = count
    return module_counts


def test_auto_uses_the_callers_ray_and_gives_the_local_labels():
    results = run_study(*ENTRIES, backend="auto", workers=2)
    last_run = results.manifest["last_run"]
    assert (last_run["backend"], last_run["workers"], last_run["decompositions"]) == ("ray", 2, 6)
    assert read_all_labels(results) == read_all_labels(run_study(*ENTRIES, out="local"))


def test_run_on_one_worker_gives_the_local_labels_also_with_seeded_igraph(tmp_path):
    source = make_source(
        "1 + igraph.Graph.Erdos_Renyi(graph.shape[0], m=graph.shape[0]).degree()",
        header="import igraph\nfrom random import seed",
        statement="seed(1)",
    )
    write_project(tmp_path, {"mine.py": source}, 2)
    entries = *make_igraph_entries()[::-1], {"name": "mine:METHOD"}, *ENTRIES
    results = run_study(*entries, backend="ray", workers=1)
    last_run = results.manifest["last_run"]
    # Leiden prepares one value.
    assert (last_run["backend"], last_run["workers"], last_run["decompositions"]) == ("ray", 1, 7)
    assert get_run_counts(results) == (25 + 52, 0, 0)
    assert read_all_labels(results) == read_all_labels(run_study(*entries, out="local"))


def test_workers_run_the_helpers_of_a_method_without_their_files(tmp_path):
    expected = write_renamed_projects(tmp_path / "a")  # one study, as each starts an actor
    entries = "".join(f"[[methods]]\nname = '{name}:METHOD'\n" for name in expected)
    (study_file := tmp_path / "a/study.toml").write_text(
        f"network.synthetic.nodes = 300\n{entries}"
    )
    trials = sweep.run(study_file, "out", backend="ray", workers=1, progress=False).trials
    assert trials["error"].dropna().tolist() == []
    assert trials.set_index("method")["n_modules"].to_dict() == expected


def test_run_fails_only_the_trials_that_crash_or_time_out(faults, monkeypatch, capfd):
    monkeypatch.setattr(scheduler, "MAX_ATTEMPTS", 2)
    grid = {"name": FAULTY, "stripes": range(1, 25)}
    faults.inject(
        stripes3="crash once", stripes7="exhaust memory", stripes12="crash", stripes18="hang"
    )
    results = run_study(grid, backend="ray", limits={"trial_seconds": 3})
    errors = results.trials.set_index("stripes")["error"].dropna().to_dict()
    assert "MemoryError: Unable to allocate" in errors.pop(7)
    assert errors == {
        12: "2 attempts failed: its worker crashed or was killed",
        18: "2 attempts failed: it passed the time limit of 3 s",
    }
    assert capfd.readouterr().out == ""
    call_counts = Counter(call.step for call in faults.read_calls())
    assert call_counts["prepare"] == 1
    assert {call_counts["stripes12"], call_counts["stripes18"]} <= {2, 3}  # 3 if once in a batch
    faults.clear("stripes7", "stripes12", "stripes18")
    assert get_run_counts(resumed := run_study(grid)) == (3, 21, 0)
    assert read_all_labels(resumed) == read_all_labels(run_study(grid, out="local"))


def test_run_rejects_a_memory_limit_that_fits_no_worker():
    with pytest.raises(sweep.InputError, match=r"0.3 GB, and limits.memory_gb allows 0.1 GB"):
        run_study(*ENTRIES, backend="ray", limits={"memory_gb": 0.1})


@pytest.mark.parametrize(
    ("global_value", "expected"),
    [
        (CallOnUnpickle(__import__, "absent"), "No module named 'absent'"),
        (CallOnUnpickle(os._exit, 1), "crashed"),
    ],
    ids=["missing module", "crash"],
)
def test_update_pool_rejects_workers_that_cannot_start(proxy, monkeypatch, global_value, expected):
    monkeypatch.setattr(executor_module, "MAX_STARTUP_FAILURES", 1)
    method = sweep.Method("mine", sweep.Parameters, cluster=lambda *_: global_value, version="1")
    with pytest.raises(sweep.InputError, match=f"workers cannot start on .*{expected}"):
        start_one_worker(proxy, {"mine": method})


def test_update_pool_rejects_a_node_with_another_library_version(proxy, monkeypatch):
    versions = get_code_versions()
    monkeypatch.setattr(executor_module, "get_code_versions", lambda: versions | {"scipy": "0.0"})
    with pytest.raises(sweep.InputError, match=f"has scipy {versions['scipy']}, and this one 0.0"):
        start_one_worker(proxy, {})
