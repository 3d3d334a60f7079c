import importlib.util
import sys

import pytest

from sweep.methods.fingerprint import get_method_version
from tests.sweep.processes import run_python
from tests.sweep.user_methods import make_source, write_project


def compute_version(directory, definitions, count):
    """Return the version of a method that calls get_count(), in a module that Python imports."""
    directory = directory / f"version{len(list(directory.iterdir()))}"
    write_project(directory, {"mine.py": make_source("get_count()", definitions)}, count)
    spec = importlib.util.spec_from_file_location("mine", directory / "mine.py")
    module = sys.modules["mine"] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
        module.get_count()
        return get_method_version(module.METHOD)
    finally:
        del sys.modules["mine"]


DEFINITIONS = {
    "repeated constant": "A, B, C = 2, 3, COUNT\ndef get_count(): return A * B + C",
    "constant beside lambda": "D = {'f': lambda: 1, 'n': COUNT}\ndef get_count(): return D['n']",
    "default beside lambda": "def get_count(f=lambda: 1, n=COUNT): return n",
    "dict order": "D = {COUNT: 0, 5 - COUNT: 0}\ndef get_count(): return next(iter(D))",
    "array": "A = np.array([COUNT])\ndef get_count(): return A[0]",
    "function in set": "S = {lambda: COUNT}\ndef get_count(): return next(iter(S))()",
    "globals lookup": "def f(): return COUNT\ndef get_count(): return globals()['f']()",
    "decorator": """
        import functools
        def decorate(function):
            @functools.wraps(function)
            def wrapper(): return function() + COUNT
            return wrapper
        @decorate
        def get_count(): return 0
    """,
    "model method": """
        class Model(sweep.Parameters):
            def get_count(self): return COUNT
        def get_count(): return Model().get_count()
    """,
    "model default": """
        class Model(sweep.Parameters):
            count: int = COUNT
        def get_count(): return Model().count
    """,
    "slots": """
        import dataclasses
        @dataclasses.dataclass(slots=True)
        class Counter:
            count: int
            def __call__(self): return self.count
        get_count = Counter(COUNT)
    """,
    "enum": """
        import enum
        class Size(enum.Enum):
            SMALL = COUNT
        def get_count(): return Size.SMALL.value
    """,
    "numba": "import numba\n@numba.njit\ndef get_count(): return COUNT",
}


@pytest.mark.parametrize("definitions", DEFINITIONS.values(), ids=DEFINITIONS)
def test_fingerprint_changes_exactly_when_a_dependency_does(tmp_path, definitions):
    first, same, changed = (compute_version(tmp_path, definitions, count) for count in (2, 2, 3))
    assert first == same != changed


def test_fingerprint_ignores_comments_and_unused_globals(tmp_path):
    plain = compute_version(tmp_path, "def get_count():\n    return 2", 2)
    edited = "shape = 7\n\ndef get_count():\n    # a comment\n    return 2"
    assert compute_version(tmp_path, edited, 2) == plain


def test_fingerprint_is_equal_under_any_hash_seed(tmp_path):
    header = """
        import enum
        from random import seed

        class Color(enum.Enum):
            RED, GREEN, BLUE = "rgb"

        SETS = [frozenset("abcdef"), {"a", 1, None, ("b", "c")}, set(Color)]
        GROUPS = {frozenset("ab"), frozenset("cd"), frozenset("ef")}
    """
    source = make_source("len([SETS, GROUPS, seed, graph in {'x', 'y', 'z'}])", header)
    write_project(tmp_path, {"mine.py": source}, 2)
    code = """
        from sweep.methods.fingerprint import get_method_version
        from sweep.methods.registry import find_method
        print(get_method_version(find_method("mine:METHOD")))
    """
    assert run_python(code, PYTHONHASHSEED="1") == run_python(code, PYTHONHASHSEED="2")
