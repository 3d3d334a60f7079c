"""The Leiden algorithm, for modularity or the constant Potts model."""

from pydantic import NonNegativeFloat, PositiveInt

from algorithms.clustering import leiden
from sweep.methods.method import Method
from sweep.methods.parameters import Parameters


class LeidenParameters(Parameters):
    """The default resolution is 1, but a tenth of the mean weight for CPM and 0.1 if relative."""

    resolution: NonNegativeFloat | None = None
    quality: leiden.Quality = "modularity"
    shared_neighbours: bool = False
    iterations: PositiveInt = leiden.DEFAULT_ITERATIONS


LEIDEN = Method(
    "leiden",
    LeidenParameters,
    prepare=leiden.compute_weighting,
    cluster=leiden.cluster_graph,
    version="2",
    thread_safe=True,
)
