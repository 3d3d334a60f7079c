"""Girvan and Newman's divisive clustering by edge betweenness, exact or sampled."""

from pydantic import PositiveInt

from algorithms.arrays import Graph
from algorithms.clustering import betweenness, dendrogram
from sweep.errors import InputError
from sweep.methods.builtin.checks import check_k
from sweep.methods.method import Method
from sweep.methods.parameters import Parameters

MAX_SECONDS = 30 * 60
RECOMMENDED_SAMPLE_COUNTS = (256, 128, 64, 32)
"""In order of preference. With fewer samples, sampling error dominates the estimate."""


class BetweennessParameters(Parameters):
    """The parameters of betweenness clustering.

    Attributes:
        k: The number of modules. None cuts the dendrogram at its maximum modularity.
        samples: The number of source nodes that estimate betweenness. None computes it exactly.
    """

    k: PositiveInt | None = None
    samples: PositiveInt | None = None


def check_values(graph: Graph, *, k: int | None, samples: int | None) -> None:
    """Raise InputError if k exceeds the node count, or the estimated time exceeds MAX_SECONDS.

    Setting samples to at least the node count disables the time limit.
    """
    check_k(graph, k=k)
    node_count = graph.shape[0]
    if samples is not None and samples >= node_count:
        return
    if (seconds := betweenness.estimate_seconds(graph, samples)) > MAX_SECONDS:
        request = "the exact method" if samples is None else f"samples = {samples}"
        raise InputError(
            f"{request} would take about {_format_duration(seconds)} on {graph.nnz // 2:,} edges. "
            f"{_recommend_samples(graph)}, or force the exact method with samples = {node_count}."
        )


def _recommend_samples(graph: Graph) -> str:
    for samples in RECOMMENDED_SAMPLE_COUNTS:
        if (seconds := betweenness.estimate_seconds(graph, samples)) <= MAX_SECONDS:
            return f"Set samples = {samples} for an estimate in about {_format_duration(seconds)}"
    return "Sampling is too slow as well. Use leiden or newman"


def _format_duration(seconds: float) -> str:
    for unit, unit_seconds in ("days", 86400), ("hours", 3600), ("minutes", 60):
        if seconds >= 1.5 * unit_seconds:
            return f"{seconds / unit_seconds:,.0f} {unit}"
    return f"{seconds:.0f} seconds"


BETWEENNESS = Method(
    "betweenness",
    BetweennessParameters,
    prepare=betweenness.build_dendrogram,
    cluster=dendrogram.cut_dendrogram,
    module_count="k",
    uses_seed=lambda _, samples: samples is not None,
    check=check_values,
    version="1",
    thread_safe=True,
)
