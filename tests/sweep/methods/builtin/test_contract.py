"""The invariants of every built-in method, on every edge-case graph."""

import subprocess
import sys

import numpy as np
import pytest

from algorithms.labels import renumber_modules
from algorithms.metrics.structure import compute_module_sizes
from sweep.methods.invocation import check_values, compute_labels, run_prepare
from sweep.methods.parameters import canonicalize_values
from sweep.methods.registry import BUILT_IN, find_method
from sweep.scores import Scorer
from tests.graphs import BARBELL, EDGE_CASES

SEED = 7
CONFIGURATIONS = [
    *((name, {}) for name in BUILT_IN),
    *(("admsc", {"linkage": linkage}) for linkage in ("average", "ward", "single", "kmeans")),
    *(("admsc", {"distance": distance}) for distance in ("euclidean", "manhattan")),
    ("betweenness", {"samples": 2}),
    ("bisection", {"threshold": "median", "normalized": False}),
    ("leiden", {"quality": "cpm", "resolution": 0.5}),
    ("shc", {"epsilon": 0.5}),
]


def cluster_graph(graph, name, values):
    method = find_method(name)
    defaults = {"k": 2} if "k" in method.parameter_types else {}
    values = canonicalize_values(method.parameters, defaults | values)
    check_values(method, graph, values)
    return compute_labels(method, graph, run_prepare(method, graph, values, SEED), values, SEED)


@pytest.mark.parametrize(("name", "values"), CONFIGURATIONS, ids=str)
@pytest.mark.parametrize(
    "postprocessing", [{}, {"balance": 0.2}, {"max_size": 3, "refine": True}], ids=str
)
def test_method_returns_valid_deterministic_labels_and_leaves_graph_unchanged(
    name, values, postprocessing
):
    values = values | postprocessing
    for case, graph in EDGE_CASES.items():
        original, labels = graph.copy(), cluster_graph(graph, name, values)
        assert (labels.dtype, labels.shape) == (np.int32, graph.shape[:1]), case
        assert labels.tolist() == renumber_modules(labels).tolist(), case
        assert ((labels < 0) == (graph.sum(axis=1) == 0)).all(), case
        assert compute_module_sizes(labels).max() <= values.get("max_size", len(labels)), case
        assert np.isfinite(list(Scorer().score_labels(graph, labels).values())).all(), case
        assert labels.tolist() == cluster_graph(graph, name, values).tolist(), case
        assert (original != graph).nnz == 0, case


@pytest.mark.parametrize("name", sorted(BUILT_IN.keys() - {"shc"}))
def test_method_separates_two_cliques(name):
    assert cluster_graph(BARBELL, name, {}).tolist() == [0, 0, 0, 0, 1, 1, 1, 1]


def test_method_modules_import_igraph_lazily():
    code = "import sys; from sweep.methods.builtin import leiden, newman; print(*sys.modules)"
    module_names = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "algorithms.igraph_access" in module_names
    assert "igraph" not in module_names
