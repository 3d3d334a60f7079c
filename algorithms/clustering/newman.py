"""Newman's greedy merging, which igraph runs."""

import numpy as np

from algorithms.arrays import Graph
from algorithms.clustering.dendrogram import Dendrogram, make_dendrogram
from algorithms.graph import list_edges
from algorithms.igraph_access import import_igraph


def merge_greedily(graph: Graph) -> Dendrogram:
    """Merge the two adjacent modules that add most to modularity, until none are adjacent."""
    if not graph.nnz:
        return make_dendrogram([], [])
    igraph, (source, target, weight) = import_igraph(), list_edges(graph)
    copy = igraph.Graph(graph.shape[0], list(zip(source.tolist(), target.tolist(), strict=True)))
    # The base class also returns the modularity at each step.
    weights = (weight / weight.mean()).tolist()
    merges, modularity = igraph.GraphBase.community_fastgreedy(copy, weights)
    member = list(range(graph.shape[0]))  # igraph numbers each merged module after the nodes
    for first, _ in merges:
        member.append(member[first])
    return make_dendrogram(np.take(member, merges), np.diff(modularity))
