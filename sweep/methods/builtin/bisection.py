"""Recursive spectral bisection by the Fiedler vector."""

from pydantic import PositiveInt

from algorithms.clustering import bisection
from sweep.methods.builtin.checks import check_k
from sweep.methods.method import Method
from sweep.methods.parameters import Parameters


class BisectionParameters(Parameters):
    """The parameters of bisection. The defaults make one normalised cut."""

    k: PositiveInt = 2
    threshold: bisection.Threshold = "zero"
    normalized: bool = True


BISECTION = Method(
    "bisection",
    BisectionParameters,
    prepare=bisection.compute_splits,
    cluster=bisection.cluster_graph,
    largest="k",
    module_count="k",
    check=check_k,
    version="1",
    thread_safe=True,
)
