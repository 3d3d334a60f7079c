"""The sequence of rounds that reduces the points to k clusters.

Identical points are collapsed. Sparse rounds on close pairs then reduce the number of clusters
until their matrix is small, and a dense round on that matrix stops at k. Every round merges in the
order that `keys` defines, so the division into rounds changes no label.
"""

import numpy as np

from algorithms import simd
from algorithms.arrays import Floats, Ints
from algorithms.linkage.complete.dense import merge_remaining_clusters
from algorithms.linkage.complete.sparse import merge_close_clusters
from algorithms.linkage.duplicates import collapse_duplicates
from algorithms.linkage.keys import Clusters
from algorithms.linkage.tree import find_roots

MAX_DENSE_CLUSTERS = 1200
"""The largest number of clusters for which a matrix is built."""


def cluster_by_complete_linkage(points: Floats, k: int) -> Ints:
    """Cluster points of the unit ball by complete linkage on Euclidean distances.

    Args:
        points: A row for each point.
        k: Number of clusters. Fewer than k distinct points give fewer clusters.

    Returns:
        For each point, the index of a representative point of its cluster.
    """
    point_count, dimensions = points.shape
    points, position, order, representatives = collapse_duplicates(points)
    distinct = np.flatnonzero(representatives == np.arange(point_count))
    while len(root_points := order[representatives[order] == order]) > k:
        cluster_of_root = np.empty(point_count, np.int64)
        cluster_of_root[root_points] = np.arange(len(root_points))
        cluster = cluster_of_root[representatives]
        clusters = _gather_clusters(points, distinct, cluster[distinct])
        if len(root_points) > MAX_DENSE_CLUSTERS:
            parent = merge_close_clusters(clusters, dimensions, position[root_points], k)
        else:
            parent = merge_remaining_clusters(clusters, dimensions, k)
        representatives = root_points[find_roots(parent)[cluster]]
    return representatives


def _gather_clusters(points: Floats, indices: Ints, cluster: Ints) -> Clusters:
    indices = indices[cluster.argsort()]
    indptr = np.concatenate([[0], np.bincount(cluster).cumsum()])
    rows = simd.allocate_aligned_zeros((len(indices), points.shape[1]), np.float64)
    return Clusters(points.take(indices, axis=0, out=rows, mode="clip"), indices, indptr)
