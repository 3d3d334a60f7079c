"""A user's method runs its own current code, under an id that describes that code."""

import importlib
import sys
from textwrap import dedent

import pytest

import sweep
from sweep.methods.invocation import run_prepare
from sweep.methods.registry import find_method
from tests.graphs import BARBELL
from tests.sweep.studies import SMALL_NETWORK, get_run_counts, run_study
from tests.sweep.user_methods import HELPER, PROJECTS, write_project


@pytest.fixture(autouse=True)
def isolate_imports(monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    yield
    for name in list(sys.modules):
        if name.partition(".")[0] in ("mine", "helper", "outer", "tools"):
            del sys.modules[name]


def run_single_trial(study):
    """Return the module count of the only trial, and whether it was computed in this run."""
    if isinstance(study, sweep.Method):
        study = sweep.Study(network={"synthetic": {"nodes": 300}}, methods=[{"name": study}])
    results = sweep.run(study, "out", backend="local", workers=1, progress=False)
    assert results.current["error"].dropna().tolist() == []
    return results.best()["n_modules"], bool(get_run_counts(results)[0])


@pytest.mark.parametrize("files", PROJECTS.values(), ids=PROJECTS)
def test_named_method_runs_the_current_files(tmp_path, files):
    for count, is_computed in (2, True), (2, False), (3, True), (2, False):
        assert run_single_trial(write_project(tmp_path / "a", files, count)) == (count, is_computed)


@pytest.mark.parametrize("files", PROJECTS.values(), ids=PROJECTS)
def test_named_method_prefers_the_modules_beside_its_study(tmp_path, monkeypatch, files):
    write_project(tmp_path / "on_path", files, 5)
    monkeypatch.syspath_prepend(tmp_path / "on_path")
    callers_module = importlib.import_module("mine")
    callers_module.cluster(BARBELL, run_prepare(callers_module.METHOD, BARBELL, {}, 0))
    first, second = (write_project(tmp_path / str(count), files, count) for count in (2, 3))
    assert [run_single_trial(study)[0] for study in (first, second, first)] == [2, 3, 2]
    assert sys.modules["mine"] is callers_module
    assert run_single_trial(callers_module.METHOD)[0] == 5


def test_named_method_ignores_bytecode_files_on_the_search_path(tmp_path, monkeypatch):
    files = PROJECTS["top-level import"]
    write_project(tmp_path / "on_path", files, 2)
    monkeypatch.syspath_prepend(tmp_path / "on_path")
    importlib.import_module("mine")
    assert len(list(tmp_path.rglob("helper*.pyc"))) == 1
    write_project(tmp_path / "on_path", files, 3)
    assert sweep.cluster(None, "mine:METHOD", **SMALL_NETWORK).nunique() == 3


def test_named_method_uses_a_helper_that_is_added_beside_its_study(tmp_path, monkeypatch):
    files = PROJECTS["top-level import"]
    write_project(tmp_path / "on_path", {"helper.py": HELPER}, 5)
    monkeypatch.syspath_prepend(tmp_path / "on_path")
    assert run_single_trial(write_project(tmp_path / "a", {"mine.py": files["mine.py"]}, 2))[0] == 5
    assert run_single_trial(write_project(tmp_path / "a", files, 2)) == (2, True)


def test_named_method_never_imports_the_helper_of_another_study(tmp_path):
    files = PROJECTS["top-level import"]
    run_single_trial(write_project(tmp_path / "a", files, 2))
    with pytest.raises(sweep.InputError, match="No module named 'helper'"):
        run_single_trial(write_project(tmp_path / "b", {"mine.py": files["mine.py"]}, 3))


def test_named_method_can_be_in_two_entries(tmp_path):
    write_project(tmp_path, PROJECTS["import in function"], 2)
    results = run_study({"name": "mine:METHOD"}, {"name": "mine:METHOD", "max_size": 200})
    assert get_run_counts(results) == (2, 0, 0)


def test_loaded_method_keeps_its_helper_when_another_is_loaded(tmp_path):
    methods = []
    for count in 2, 3:
        write_project(tmp_path, PROJECTS["import in function"], count)
        methods.append(find_method("mine:METHOD", tmp_path))
        assert run_single_trial(methods[-1]) == (count, True)
    assert [len(set(method.cluster(BARBELL, None))) for method in methods] == [2, 3]


def test_named_method_applies_an_edited_validator(tmp_path):
    source = """
        import numpy as np
        import pydantic
        import sweep

        class LimitedParameters(sweep.Parameters):
            count: int = 9

            @pydantic.field_validator("count")
            @classmethod
            def limit_count(cls, count):
                return min(count, COUNT)

        def cluster(graph, _, *, count):
            return np.arange(graph.shape[0]) % count

        METHOD = sweep.Method("mine", LimitedParameters, cluster=cluster)
    """
    for count in 2, 3:
        study = write_project(tmp_path, {"mine.py": dedent(source)}, count)
        study.write_text(study.read_text() + "count = 8")
        assert run_single_trial(study) == (count, True)


@pytest.mark.parametrize("project", ["own file", "top-level import", "import in function"])
@pytest.mark.parametrize("directory_name", ["loose", "site-packages"])
def test_method_object_has_the_id_of_the_code_in_memory(
    tmp_path, monkeypatch, project, directory_name
):
    files, directory = PROJECTS[project], tmp_path / directory_name
    if directory_name == "site-packages":  # one package, since other libraries are not hashed
        source = files["mine.py"].replace("from helper", "from .helper")
        source = source.replace("import helper", "from . import helper")
        files = {"mine/__init__.py": source, "mine/helper.py": HELPER}
    write_project(directory, files, 2)
    monkeypatch.syspath_prepend(directory)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    method = importlib.import_module("mine").METHOD
    assert run_single_trial(method) == (2, True)
    write_project(directory, files, 3)
    assert run_single_trial(method)[0] == 2
    for name in "mine", "helper", "mine.helper":
        sys.modules.pop(name, None)
    assert run_single_trial(importlib.import_module("mine").METHOD) == (3, True)
