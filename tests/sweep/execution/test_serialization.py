import dataclasses

import pytest

import sweep
from sweep.execution.serialization import serialize_worker
from sweep.execution.worker import Worker
from sweep.methods.registry import find_method
from tests.graphs import BARBELL
from tests.sweep.user_methods import HELPER, PROJECTS, write_project


def load_method(directory, files, count):
    write_project(directory, files, count)
    return dataclasses.replace(find_method("mine:METHOD", directory), name=f"mine{count}")


def serialize_methods(*methods):
    return serialize_worker(Worker(BARBELL, {method.name: method for method in methods}))


def test_serialize_worker_rejects_an_unpicklable_helper(tmp_path):
    files = PROJECTS["import in function"] | {"helper.py": f"{HELPER}ITEMS = (i for i in '')"}
    method = load_method(tmp_path, files, 2)
    with pytest.raises(sweep.InputError, match=r"cannot be sent to Ray's workers.*generator"):
        serialize_methods(method)


def test_serialize_worker_rejects_two_helpers_with_one_name(tmp_path):
    files = PROJECTS["import in function"]
    methods = [load_method(tmp_path / str(count), files, count) for count in (2, 3)]
    with pytest.raises(sweep.InputError, match="two different modules named 'helper'"):
        serialize_methods(*methods)
