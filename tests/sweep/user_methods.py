"""Users' methods: projects of source files, and functions that seed igraph."""

import importlib
import os
import random
import time
from textwrap import dedent

import igraph
import numpy as np

import sweep

STUDY = "network.synthetic.nodes = 300\n[[methods]]\nname = '{name}'\n"
METHOD = """
import numpy as np
import sweep

{header}

def cluster(graph, prepared):
    {statement}
    return np.arange(graph.shape[0]) % {expression}

METHOD = sweep.Method("mine", sweep.Parameters, cluster=cluster, prepare=globals().get("prepare"))
"""
HELPER = "def get_count():\n    return COUNT\n"


def make_source(expression, header="", statement="pass"):
    return METHOD.format(header=dedent(header), statement=statement, expression=expression)


PROJECTS = {
    "own file": {"mine.py": make_source("COUNT")},
    "top-level import": {
        "mine.py": make_source("get_count()", header="from helper import get_count"),
        "helper.py": HELPER,
    },
    "import in function": {
        "mine.py": make_source("helper.get_count()", statement="import helper"),
        "helper.py": HELPER,
    },
    "nested and circular imports": {
        "mine.py": make_source("get_count()", statement="from outer import get_count"),
        "outer.py": "import mine\ndef get_count():\n    import helper\n    return helper.VALUE\n",
        "helper.py": "import outer, threading\nLOCK = threading.Lock()\nVALUE = COUNT\n",
    },
    "relative import in package": {
        "mine/__init__.py": make_source("helper.get_count()", statement="from . import helper"),
        "mine/helper.py": HELPER,
    },
    "namespace package": {
        "mine.py": make_source("tools.helper.get_count()", statement="import tools.helper"),
        "tools/helper.py": HELPER,
    },
    "import in prepared object": {
        "mine.py": make_source(
            "prepared.get_count()",
            header="""
            import abc, dataclasses

            @dataclasses.dataclass
            class Counter(abc.ABC):
                unused: Undefined = None

                def get_count(self):
                    from helper import get_count
                    return get_count()

            def prepare(graph):
                return Counter()
            """,
            statement="assert isinstance(prepared, Counter)",
        ),
        "helper.py": HELPER,
    },
    "cached helper with deferred annotation": {
        "mine.py": make_source("get_count()", header="from helper import get_count"),
        "helper.py": "import functools\ntype Count = int\ndef check(count: Count): return count\n"
        "@functools.cache\ndef get_count() -> Undefined:\n    return check(COUNT)\n",
    },
}
"""The files of a method that gives COUNT modules."""


def write_project(directory, files, count):
    """Write a study and its modules. Equal mtimes make any .pyc file look valid."""
    for name, source in (files | {"study.toml": STUDY.format(name="mine:METHOD")}).items():
        (file := directory / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(source.replace("COUNT", str(count)))
        os.utime(file, (1e9, 1e9))
    importlib.invalidate_caches()
    return directory / "study.toml"


def seed_random_module(graph, _, *, seed):
    random.seed(seed)
    time.sleep(0.002)  # lets the other threads run
    return igraph.Graph.Erdos_Renyi(graph.shape[0], m=graph.shape[0]).degree()


def set_igraph_generator(graph, _, *, seed):
    import igraph

    igraph.set_random_number_generator(random.Random(seed))
    time.sleep(0.002)
    return igraph.Graph.Erdos_Renyi(graph.shape[0], m=graph.shape[0]).degree()


class RepeatParameters(sweep.Parameters):
    repeat: int = 0


def make_igraph_entries(thread_safe=False):
    methods = (
        sweep.Method(cluster.__name__, RepeatParameters, cluster=cluster, thread_safe=thread_safe)
        for cluster in (seed_random_module, set_igraph_generator)
    )
    leiden = {"name": "leiden", "resolution": np.linspace(1, 3, 8)}
    first, second = ({"name": method, "repeat": range(8)} for method in methods)
    return first, leiden, second
