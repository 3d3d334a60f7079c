"""Time ADMSC's linkages against fastcluster and scikit-learn: one core, the same eigenvectors."""

import argparse
from functools import partial
from typing import get_args

import numpy as np
from baseline import cluster_points, read_largest_component
from harness import is_same_partition, print_table, time_call
from scipy.linalg.blas import get_blas_funcs
from threadpoolctl import threadpool_limits

from algorithms.clustering import admsc
from algorithms.graph import build_graph, list_edges
from algorithms.linkage import Linkage


def get_unit_rows(decomposition, k):
    rows = decomposition.eigenpairs[0].get_leading_vectors(k)[:, 1:]
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def cluster_with_peer(decomposition, k, linkage, condensed):
    return cluster_points(
        decomposition.eigenpairs[0].get_leading_vectors(k)[:, 1:], k, condensed, linkage
    )


def compute_inertia(points, labels):
    return sum(points[labels == c].var(axis=0).sum() * (labels == c).sum() for c in set(labels))


def compare_with_peer(graph, decompositions, k_values, linkage):
    condensed = np.ones(graph.shape[0] * (graph.shape[0] - 1) // 2)
    cluster_peer = partial(cluster_with_peer, linkage=linkage, condensed=condensed)
    cluster_own = partial(admsc.cluster_graph, graph, linkage=linkage)
    for cluster in (cluster_own, cluster_peer):
        cluster(decompositions[0], k=max(k_values))  # loads the kernels and libraries
    rows = []
    for decomposition in decompositions:
        for k in k_values:
            seconds, labels = time_call(partial(cluster_own, decomposition, k=k), repeat_count=2)
            peer_seconds, expected = time_call(
                partial(cluster_peer, decomposition, k), repeat_count=2
            )
            inertias = [
                compute_inertia(get_unit_rows(decomposition, k), found)
                for found in (labels, expected)
            ]
            rows.append((seconds, peer_seconds, is_same_partition(labels, expected), *inertias))
    seconds, peer_seconds, same_share, inertia, peer_inertia = np.mean(rows, axis=0)
    return {
        "linkage": linkage,
        "seconds per trial": seconds,
        "peer": "scikit-learn" if linkage == "kmeans" else "fastcluster",
        "peer seconds": peer_seconds,
        "speed-up": peer_seconds / seconds,
        "same labels": f"{same_share * len(rows):.0f} of {len(rows)}",
        "inertia / peer inertia": inertia / peer_inertia,
    }


def compare_with_gram_product(graph, decompositions, k_values, dtype):
    """Time complete linkage against BLAS syrk, which fills one triangle of a reused buffer."""
    gram, rows = np.ones(graph.shape, dtype, order="F"), []
    product = partial(get_blas_funcs("syrk", dtype=dtype), 1, c=gram, overwrite_c=True)
    for decomposition in decompositions:
        for k in k_values:
            points = np.asfortranarray(get_unit_rows(decomposition, k), dtype)
            calls = (
                partial(admsc.cluster_graph, graph, decomposition, k=k),
                partial(product, points),
            )
            rows.append([time_call(call)[0] for call in calls])
    seconds, gram_seconds = np.mean(rows, axis=0)
    return {
        "Gram product": dtype,
        "product seconds": gram_seconds,
        "linkage seconds": seconds,
        "linkage / product": seconds / gram_seconds,
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", help="an unweighted edge list without a header")
    parser.add_argument("--beta", type=float, nargs="+", default=[1.0, 1.4, 2.0])
    parser.add_argument("--k", type=int, nargs="+", default=[10, 30, 50, 70, 90])
    parser.add_argument("--linkage", nargs="+", default=get_args(Linkage.__value__))
    args = parser.parse_args()

    graph = read_largest_component(args.network)
    graph = build_graph(graph.shape[0], *list_edges(graph))
    with threadpool_limits(1):
        decompositions = [
            admsc.decompose_graph(graph, beta=beta, k=max(args.k)) for beta in args.beta
        ]
        print_table(
            [compare_with_peer(graph, decompositions, args.k, linkage) for linkage in args.linkage]
        )
        print_table(
            [
                compare_with_gram_product(graph, decompositions, args.k, dtype)
                for dtype in ("float32", "float64")
            ]
        )
