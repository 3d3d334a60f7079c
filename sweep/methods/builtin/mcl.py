"""Markov clustering."""

from pydantic import Field

from algorithms.arrays import Graph, Labels
from algorithms.clustering.mcl import find_markov_clusters
from sweep.methods.method import Method
from sweep.methods.parameters import Parameters

BYTES_PER_NODE = 23_000


class MclParameters(Parameters):
    """MCL's parameters. Higher `inflation` gives smaller modules; 1 would split no component."""

    inflation: float = Field(2.0, ge=1.1, le=30)


def _cluster_graph(graph: Graph, _: None, *, inflation: float) -> Labels:
    return find_markov_clusters(graph, inflation=inflation)


MCL = Method(
    "mcl",
    MclParameters,
    cluster=_cluster_graph,
    memory=lambda graph: BYTES_PER_NODE * graph.shape[0],
    version="1",
    thread_safe=True,
)
