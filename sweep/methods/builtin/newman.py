"""Newman's greedy agglomerative modularity maximisation."""

from pydantic import PositiveInt

from algorithms.clustering import dendrogram, newman
from sweep.methods.builtin.checks import check_k
from sweep.methods.method import Method
from sweep.methods.parameters import Parameters


class NewmanParameters(Parameters):
    """Newman's parameters. Without `k`, the dendrogram is cut at its maximum modularity."""

    k: PositiveInt | None = None


NEWMAN = Method(
    "newman",
    NewmanParameters,
    prepare=newman.merge_greedily,
    cluster=dendrogram.cut_dendrogram,
    module_count="k",
    check=check_k,
    version="1",
    thread_safe=True,
)
