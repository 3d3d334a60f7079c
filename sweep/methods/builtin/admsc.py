"""Adjustable diffusion matrix-based spectral clustering."""

from pydantic import Field, PositiveInt

from algorithms.arrays import Graph
from algorithms.clustering import admsc
from algorithms.graph import find_components
from algorithms.linkage import Distance, Linkage, estimate_linkage_seconds, estimate_matrix_bytes
from sweep.errors import InputError
from sweep.methods.builtin.checks import check_k
from sweep.methods.method import Method
from sweep.methods.parameters import Parameters

MAX_TRIAL_HOURS = 2


class AdmscParameters(Parameters):
    """ADMSC's parameters. The defaults are the paper's optimum for the yeast network."""

    beta: float = Field(1.4, ge=0, le=4)
    k: PositiveInt = 33
    linkage: Linkage = "complete"
    distance: Distance = "angular"


def check_values(graph: Graph, *, k: int, linkage: Linkage, distance: Distance) -> None:
    """Raise InputError if k exceeds the node count, or the linkage would take MAX_TRIAL_HOURS."""
    check_k(graph, k=k)
    hours = estimate_linkage_seconds(graph.shape[0], k, linkage, distance) / 3600
    if hours > MAX_TRIAL_HOURS:
        raise InputError(
            f'linkage = "{linkage}" with distance = "{distance}" and k = {k} would take about '
            f'{hours:,.0f} hours per trial. Use a smaller k, or linkage = "kmeans" or "complete".'
        )


def estimate_memory(graph: Graph, *, k: int, linkage: Linkage, distance: Distance) -> int:
    """Return the bytes of the eigensolver's arrays, and of the linkage's distance matrix."""

    def estimate_component_bytes(node_count: int) -> int:
        column_count = 4 * node_count if 4 * k > node_count else 8 * (k + 16)
        return 8 * node_count * column_count + estimate_matrix_bytes(node_count, linkage, distance)

    if (total_bytes := estimate_component_bytes(graph.shape[0])) < 10**9:
        return total_bytes
    # Components are clustered one at a time, but finding them is worth its cost only here.
    return estimate_component_bytes(max(map(len, find_components(graph).large), default=0))


ADMSC = Method(
    "admsc",
    AdmscParameters,
    prepare=admsc.decompose_graph,
    cluster=admsc.cluster_graph,
    largest="k",
    module_count="k",
    uses_seed=lambda _, linkage: linkage == "kmeans",
    check=check_values,
    memory=estimate_memory,
    version="1",
    thread_safe=True,
)
