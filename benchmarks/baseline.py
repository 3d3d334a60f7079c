"""The ADMSC sweep as a tuned script on SciPy, fastcluster and scikit-learn.

It uses every core. It shares no code with `sweep`, so it is also a reference for the labels.
"""

import os

# One process per core is faster than the threads of BLAS and scikit-learn.
os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import argparse
import multiprocessing

import fastcluster
import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import LinearOperator, eigsh, splu

BLOCK_ROWS = 128  # a block of cosines stays in the CPU cache until it is copied
SHIFT = 1e-3
LINKAGES = ["complete", "average", "ward", "single", "kmeans"]


def read_largest_component(path):
    pairs = np.loadtxt(path, dtype=str, usecols=(0, 1))
    names, endpoints = np.unique(pairs, return_inverse=True)
    endpoints = endpoints.reshape(-1, 2)
    endpoints = endpoints[endpoints[:, 0] != endpoints[:, 1]]
    return build_largest_component(endpoints.T, len(names))


def build_largest_component(endpoints, node_count):
    graph = sparse.csr_array(
        (np.ones(endpoints.shape[1]), endpoints), shape=(node_count, node_count)
    )
    graph = ((graph + graph.T) > 0).astype(float)
    component = connected_components(graph)[1]
    keep = component == np.bincount(component).argmax()
    return graph[keep][:, keep]


def compute_eigenvectors(graph, beta, count, shift_invert):
    degree = graph.sum(axis=1)
    scale = sparse.diags_array(degree ** (-beta / 2))
    operator = scale @ (sparse.diags_array(degree) - graph) @ scale
    start_vector = np.random.default_rng(0).random(len(degree))
    if shift_invert:
        # A symmetric ordering has a fraction of the fill of SciPy's default.
        factors = splu(
            (operator + SHIFT * sparse.eye_array(len(degree))).tocsc(),
            permc_spec="MMD_AT_PLUS_A",
            diag_pivot_thresh=0,
            options={"SymmetricMode": True},
        )
        inverse = LinearOperator(operator.shape, factors.solve, dtype=float)
        values, vectors = eigsh(
            operator, count, sigma=-SHIFT, OPinv=inverse, tol=1e-10, v0=start_vector
        )
    else:
        values, vectors = eigsh(operator, count, which="SA", tol=1e-10, v0=start_vector)
    return vectors[:, np.argsort(values)]


def cluster_points(points, k, condensed, linkage):
    point_count = len(points)
    points = points / np.linalg.norm(points, axis=1, keepdims=True)
    if linkage == "kmeans":
        from sklearn.cluster import KMeans  # slow to import, and only this linkage needs it

        return KMeans(k, n_init=1, random_state=0).fit_predict(points)
    offset = 0
    for first in range(0, point_count, BLOCK_ROWS):
        # Single and complete linkage need only the order of the angles, which -cosine preserves.
        block = -points[first : first + BLOCK_ROWS] @ points[first:].T
        if linkage == "average":  # the angle minus π/2
            np.arcsin(block.clip(-1, 1, out=block), out=block)
        if linkage == "ward":  # the chord length divided by √2
            np.sqrt(np.add(block.clip(-1, 1, out=block), 1, out=block), out=block)
        for i, row in enumerate(block):
            condensed[offset : offset + len(row) - i - 1] = row[i + 1 :]
            offset += len(row) - i - 1
    tree = fastcluster.linkage(condensed, linkage, preserve_input=False)
    children = tree[: point_count - k, :2].astype(int).ravel()
    parents = np.repeat(np.arange(point_count, 2 * point_count - k), 2)
    forest = sparse.coo_array(
        (np.ones(len(parents)), (children, parents)), (2 * point_count - k,) * 2
    )
    return connected_components(forest, directed=False)[1][:point_count]


def compute_scores(edges, labels):
    volume = np.bincount(labels[edges.row]) / edges.nnz
    sizes = np.bincount(labels)
    modularity = np.mean(labels[edges.row] == labels[edges.col]) - volume @ volume
    return modularity, sizes.std(ddof=1) / sizes.mean()


def decompose_graph(beta):
    return compute_eigenvectors(GRAPH, beta, max(ARGS.k), ARGS.shift_invert)


def run_trial(task):
    beta, k = task
    labels = cluster_points(VECTORS[beta][:, 1:k], k, CONDENSED, ARGS.linkage)
    return labels, compute_scores(EDGES, labels)


def run_replicate(seed):
    """Replace a fraction of the edges, and run the grid on the result's largest component."""
    random, node_count = np.random.default_rng(seed), GRAPH.shape[0]
    endpoints = np.array(EDGES.coords)[:, EDGES.row < EDGES.col]
    count = round(ARGS.fraction * endpoints.shape[1])
    added = random.integers(node_count, size=(2, 2 * count))
    added = added[:, (added[0] != added[1]) & (GRAPH[added[0], added[1]] == 0)][:, :count]
    kept = random.permutation(endpoints, 1)[:, count:]
    graph = build_largest_component(np.hstack([kept, added]), node_count)
    condensed, scores = CONDENSED[: graph.shape[0] * (graph.shape[0] - 1) // 2], []
    for beta in ARGS.beta:
        vectors = compute_eigenvectors(graph, beta, max(ARGS.k), ARGS.shift_invert)
        for k in ARGS.k:
            labels = cluster_points(vectors[:, 1:k], k, condensed, ARGS.linkage)
            scores.append(compute_scores(graph.tocoo(), labels))
    return scores


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", help="an unweighted edge list without a header")
    parser.add_argument("out", help="the .npz file to write")
    parser.add_argument("--beta", type=float, nargs="+", required=True)
    parser.add_argument("--k", type=int, nargs="+", required=True)
    parser.add_argument("--linkage", choices=LINKAGES, default="complete")
    parser.add_argument("--shift-invert", action="store_true", help="faster on sparse networks")
    parser.add_argument("--replicates", type=int, default=0, help="number of perturbed graphs")
    parser.add_argument("--fraction", type=float, default=0.1, help="share of edges to replace")
    ARGS = parser.parse_args()

    GRAPH = read_largest_component(ARGS.network)
    EDGES = GRAPH.tocoo()
    CONDENSED = np.empty(GRAPH.shape[0] * (GRAPH.shape[0] - 1) // 2)
    tasks = [(beta, k) for beta in ARGS.beta for k in ARGS.k]
    fork, cores = multiprocessing.get_context("fork"), len(os.sched_getaffinity(0))
    with fork.Pool(cores) as pool:
        VECTORS = dict(zip(ARGS.beta, pool.map(decompose_graph, ARGS.beta, 1), strict=True))
    with fork.Pool(cores) as pool:  # a new fork inherits VECTORS without pickling
        all_labels, all_scores = zip(*pool.map(run_trial, tasks, 1), strict=True)
        perturbed = pool.map(run_replicate, range(ARGS.replicates), 1)
    np.savez(ARGS.out, tasks=tasks, labels=all_labels, scores=all_scores, perturbed=perturbed)
