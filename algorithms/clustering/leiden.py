"""The Leiden algorithm (Traag, Waltman and van Eck 2019), for modularity and CPM."""

from typing import Literal, NamedTuple

import numpy as np

from algorithms.arrays import Floats, Graph, Labels
from algorithms.clustering.multilevel import Objective, build_level, optimize_modules
from algorithms.graph import compute_weight_scale, replace_weights
from algorithms.similarity import compute_edge_similarity

type Quality = Literal["modularity", "cpm", "relative_cpm"]

DEFAULT_ITERATIONS = 10
DEFAULT_CPM_RESOLUTION = 0.1
"""In units of the mean weight for "cpm", and of the weight scale for "relative_cpm"."""


class Weighting(NamedTuple):
    """What all resolutions on one graph share."""

    weights: Floats | None
    """A replacement for the graph's `data`, if there is one."""
    degrees: Floats
    weight_scale: float


def compute_weighting(graph: Graph, *, shared_neighbours: bool = False) -> Weighting:
    """Prepare a graph for `cluster_graph`.

    Args:
        graph: Adjacency matrix.
        shared_neighbours: Multiply each weight by (common neighbours + 1) / the smaller number of
            neighbours of its endpoints.
    """
    weights = None
    if shared_neighbours:
        weights = graph.data * compute_edge_similarity(graph, eta=1).data
        graph = replace_weights(graph, weights)
    return Weighting(weights, graph.sum(axis=1), compute_weight_scale(graph))


def cluster_graph(
    graph: Graph,
    weighting: Weighting,
    *,
    resolution: float | None = None,
    quality: Quality = "modularity",
    iterations: int = DEFAULT_ITERATIONS,
    seed: int = 0,
) -> Labels:
    """Maximise Σ (A_ij - γ P_ij) over the pairs inside modules. Every module is connected.

    Args:
        graph: Adjacency matrix.
        weighting: Result of `compute_weighting`.
        resolution: γ. It is a weight for "cpm", and in units of the weight scale for
            "relative_cpm".
        quality: P_ij is d_i d_j / Σd for "modularity", and 1 otherwise.
        iterations: Maximum number of cycles.
        seed: Seed for the order in which nodes are visited.

    Returns:
        The module of each node.
    """
    weights, degrees, weight_scale = weighting
    if weights is not None:
        graph = replace_weights(graph, weights)
    singletons, total_degree = np.arange(len(degrees)), float(degrees.sum())
    if not graph.nnz:
        return singletons.astype(np.int32)
    degree_penalty = size_penalty = 0.0
    if quality == "modularity":
        degree_penalty = 1.0 if resolution is None else float(resolution)
    elif quality == "relative_cpm":
        relative = DEFAULT_CPM_RESOLUTION if resolution is None else resolution
        size_penalty = relative * (weight_scale / total_degree)
    else:
        size_penalty = (
            DEFAULT_CPM_RESOLUTION / graph.nnz if resolution is None else resolution / total_degree
        )
    objective = Objective(degree_penalty, size_penalty, max_size=np.inf, can_add_modules=True)
    level = build_level(graph, degrees, total_degree)
    modules = optimize_modules(level, singletons, objective, max_cycles=iterations, seed=seed)
    return modules.astype(np.int32)
