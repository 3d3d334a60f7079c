"""Clustering of points into k clusters, by a hierarchical linkage or by k-means.

`dispatch` selects one of the algorithms `complete`, `chain`, `single` and `kmeans`. The other
modules hold what those share.
"""

from algorithms.linkage.dispatch import (
    Distance,
    Linkage,
    cluster_points,
    estimate_linkage_seconds,
    estimate_matrix_bytes,
)

__all__ = [
    "Distance",
    "Linkage",
    "cluster_points",
    "estimate_linkage_seconds",
    "estimate_matrix_bytes",
]
