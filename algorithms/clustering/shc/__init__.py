"""SHC: synchronisation-based hierarchical clustering (Lei, Ying, Wu and Xu 2015).

Each node is a point in the spectral embedding of an edge similarity. Points closer than ε attract
each other like Kuramoto oscillators. A module is a closure: a connected component of the ε-graph
that is a clique.
"""

from algorithms.clustering.shc.embedding import (
    Embedding,
    cluster_graph,
    compute_neighbour_distance,
    embed_graph,
)

__all__ = [
    "Embedding",
    "cluster_graph",
    "compute_neighbour_distance",
    "embed_graph",
]
