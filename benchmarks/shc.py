"""Time SHC's dynamics against a SciPy version on the same embedding, and compare labels."""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
from harness import is_same_partition, print_table, time_call
from scipy.sparse import coo_array, eye_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree
from threadpoolctl import threadpool_limits

from algorithms.clustering import shc
from algorithms.clustering.shc.dynamics import MAX_ROUNDS, synchronise_points
from sweep.config.network import NetworkSettings
from sweep.inputs import load_network

EPSILONS = [1e-4, 1e-3, 0.003, 0.01, 0.03, 0.1, 0.2, 0.5]


def synchronise_with_scipy(points, epsilon):
    """List the pairs with a k-d tree, and sum the sines with two sparse products."""
    labels, indices = np.empty(len(points), int), np.arange(len(points))
    for round_number in range(1, MAX_ROUNDS + 1):
        point_count = len(points)
        pairs = KDTree(points).query_pairs(epsilon, output_type="ndarray")
        upper = coo_array((np.ones(len(pairs)), pairs.T), shape=(point_count, point_count)).tocsr()
        adjacency = upper + upper.T + eye_array(point_count, format="csr")
        component, degrees = (
            connected_components(upper, directed=False)[1],
            np.diff(adjacency.indptr),
        )
        incomplete_counts = np.bincount(component, degrees < np.bincount(component)[component])
        labels[indices] = indices[np.unique(component, return_index=True)[1]][component]
        is_active = incomplete_counts[component] > 0
        if round_number == MAX_ROUNDS or not is_active.any():
            break
        sin, cos = np.sin(points), np.cos(points)
        points = points + (adjacency @ sin * cos - adjacency @ cos * sin) / degrees[:, None]
        points, indices = points[is_active], indices[is_active]
    return labels


def iterate_comparisons(graph, dimensions, epsilons, *, run_peer):
    seconds, embedding = time_call(
        partial(shc.embed_graph, graph, eta=0.5, dimensions=dimensions), 2
    )
    print(f"{dimensions} dimensions: the embedding takes {seconds:.3g} s, once for each eta")
    [(_, points)] = embedding.iter_points(dimensions)
    for epsilon in epsilons:
        seconds, labels = time_call(partial(synchronise_points, points, epsilon), 2)
        row = {"epsilon": epsilon, "modules": len(np.unique(labels)), "seconds": seconds}
        if run_peer:
            peer_seconds, expected = time_call(partial(synchronise_with_scipy, points, epsilon), 1)
            same = is_same_partition(labels, expected)
            row |= {"SciPy": peer_seconds, "speed-up": peer_seconds / seconds, "same labels": same}
        yield row


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("networks", type=Path, nargs="+")
    parser.add_argument("--dimensions", type=int, nargs="+", default=[3, 30])
    parser.add_argument("--epsilon", type=float, nargs="+", default=EPSILONS)
    parser.add_argument(
        "--peer-nodes",
        type=int,
        default=6000,
        help="skip SciPy, which stores up to n² pairs, above this node count",
    )
    args = parser.parse_args()
    for path in args.networks:
        graph = load_network(NetworkSettings(path=path, components="largest")).graph
        print(f"{path.name}: {graph.shape[0]:,} nodes")
        for dimensions in args.dimensions:
            run_peer = graph.shape[0] <= args.peer_nodes
            print_table(
                list(iterate_comparisons(graph, dimensions, args.epsilon, run_peer=run_peer))
            )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
