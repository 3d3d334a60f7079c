"""The choice of algorithm for each linkage and distance, and estimates of its cost."""

from typing import Literal

import numpy as np

from algorithms.arrays import Floats, Ints
from algorithms.linkage.chain import build_chain_tree
from algorithms.linkage.complete import cluster_by_complete_linkage
from algorithms.linkage.duplicates import collapse_duplicates
from algorithms.linkage.kmeans import cluster_by_kmeans
from algorithms.linkage.single import build_spanning_tree
from algorithms.linkage.tree import cut_tree

type Linkage = Literal["complete", "average", "ward", "single", "kmeans"]
type Distance = Literal["angular", "euclidean", "manhattan"]


def cluster_points(
    points: Floats, *, k: int, linkage: Linkage, distance: Distance, seed: int
) -> Ints:
    """Cluster points of the unit ball.

    Chords order pairs as angles do, so only average linkage computes angles.

    Args:
        points: A row for each point. Angular distance needs unit rows.
        k: Number of clusters. Fewer than k distinct points give fewer clusters.
        linkage: The linkage criterion, or k-means.
        distance: Distance between points.
        seed: Seed for k-means.

    Returns:
        For each point, the index of a representative point of its cluster.
    """
    manhattan = distance == "manhattan"
    if linkage == "complete" and not manhattan:
        return cluster_by_complete_linkage(points, k)
    representatives = collapse_duplicates(points).representatives
    distinct, inverse, counts = np.unique(representatives, return_inverse=True, return_counts=True)
    if len(distinct) <= k:
        return representatives
    points, sizes = np.ascontiguousarray(points[distinct]), counts.astype(np.float64)
    if linkage == "kmeans":
        labels = cluster_by_kmeans(points, sizes, k, manhattan=manhattan, seed=seed)
    elif linkage == "single":
        labels = cut_tree(build_spanning_tree(points, manhattan=manhattan), k)
    else:
        labels = cut_tree(build_chain_tree(points, sizes, linkage, distance), k)
    return distinct[labels[inverse]]


def estimate_matrix_bytes(point_count: int, linkage: Linkage, distance: Distance) -> int:
    """Estimate the memory of the distance matrix of `cluster_points`.

    Args:
        point_count: Number of points.
        linkage: As in `cluster_points`.
        distance: As in `cluster_points`.

    Returns:
        An upper bound in bytes, or 0 if the algorithm stores no matrix.
    """
    linkages = ("average", "complete", "ward") if distance == "manhattan" else ("average",)
    return 8 * point_count * point_count if linkage in linkages else 0


def estimate_linkage_seconds(
    point_count: int, k: int, linkage: Linkage, distance: Distance
) -> float:
    """Estimate the run time of `cluster_points`, within a small factor.

    Args:
        point_count: Number of points.
        k: Number of clusters, and approximately of dimensions.
        linkage: As in `cluster_points`.
        distance: As in `cluster_points`.

    Returns:
        Seconds on one core.
    """
    # Distances per point. Complete linkage screens in float32; k-means computes k per round.
    costs = {
        "complete": point_count / 20,
        "single": point_count / 2,
        "ward": 1.5 * point_count,
        "kmeans": 15 * k,
    }
    stores_matrix = estimate_matrix_bytes(point_count, linkage, distance) > 0
    cost = point_count / 2 if stores_matrix else costs[linkage]
    return cost * point_count * k / 5e9
