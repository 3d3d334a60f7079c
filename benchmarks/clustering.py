"""Calling a built-in method in this process, without a study or a store."""

from functools import partial

from sweep.methods.invocation import compute_labels, run_prepare
from sweep.methods.parameters import canonicalize_values
from sweep.methods.registry import find_method


def make_cluster_call(graph, method_name, *, include_prepare=True, **parameters):
    """Return a function of no arguments that computes the labels of graph, with seed 0.

    With include_prepare=False the shared step runs once, here, so that timing excludes it.
    """
    method = find_method(method_name)
    values = canonicalize_values(method.parameters, parameters)
    prepare = partial(run_prepare, method, graph, values, 0)
    if include_prepare:
        return lambda: compute_labels(method, graph, prepare(), values, 0)
    return partial(compute_labels, method, graph, prepare(), values, 0)
