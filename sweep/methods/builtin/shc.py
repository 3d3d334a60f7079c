"""Synchronisation-based hierarchical clustering."""

from pydantic import Field, PositiveFloat, PositiveInt

from algorithms.clustering import shc
from sweep.methods.method import Method
from sweep.methods.parameters import Parameters, Values


class ShcParameters(Parameters):
    """SHC's parameters. `dimensions` is the paper's, and `epsilon` is near the peak of cohesion."""

    epsilon: PositiveFloat = 0.003
    eta: float = Field(0.5, ge=0, le=1)
    dimensions: PositiveInt = 3


def _compute_ladder(embedding: shc.Embedding, values: Values) -> tuple[float, float]:
    """Return start d(3) and step d(4) - d(3); d(n) is the mean distance to n neighbours."""
    start, second_value = (
        shc.compute_neighbour_distance(embedding, dimensions=values["dimensions"], count=count)
        for count in (3, 4)
    )
    return start, second_value - start


SHC = Method(
    "shc",
    ShcParameters,
    prepare=shc.embed_graph,
    cluster=shc.cluster_graph,
    largest="dimensions",
    ladder=("epsilon", _compute_ladder),
    version="1",
    thread_safe=True,
)
