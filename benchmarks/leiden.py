"""Leiden against igraph's on one core, each with up to 10 iterations: time and quality.

Quality is the objective over the total weight, as a mean over seeds. igraph's copy of the graph is
made beforehand.
"""

import argparse
import random
from pathlib import Path

import igraph
import numpy as np
from harness import print_table, time_call

from algorithms.clustering import leiden
from algorithms.graph import list_edges
from algorithms.metrics.structure import compute_modularity, sum_module_edges
from sweep.config.network import NetworkSettings
from sweep.inputs import load_network

CASES = ("modularity", 1), ("cpm", 0.01), ("cpm", 0.1), ("cpm", 0.5)
SEED_COUNT = 10


def compute_quality(graph, labels, quality, resolution):
    sums, sizes = sum_module_edges(graph, np.int32(labels)), np.bincount(labels)
    if quality == "modularity":
        return compute_modularity(sums)
    return (sums.inner_weight.sum() - resolution * (sizes * (sizes - 1)).sum()) / graph.sum()


def measure_case(graph, quality, resolution):
    source, target, weight = list_edges(graph)
    peer_graph, weights = igraph.Graph(graph.shape[0], np.c_[source, target].tolist()), list(weight)
    options = {"resolution": resolution}

    def run_own():
        weighted = leiden.compute_weighting(graph)
        return [
            leiden.cluster_graph(graph, weighted, quality=quality, seed=seed, **options)
            for seed in range(SEED_COUNT)
        ]

    def run_peer():
        random.seed(0)
        return [
            peer_graph.community_leiden(quality, weights, n_iterations=10, **options).membership
            for _ in range(SEED_COUNT)
        ]

    (seconds, own), (peer_seconds, peer) = time_call(run_own, 2), time_call(run_peer, 1)
    own_quality, peer_quality = (
        np.mean([compute_quality(graph, labels, quality, resolution) for labels in partitions])
        for partitions in (own, peer)
    )
    return {
        "objective": f"{quality} {resolution}",
        "ms": 1000 * seconds / SEED_COUNT,
        "speed-up": peer_seconds / seconds,
        "quality": own_quality,
        "igraph quality": peer_quality,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("networks", type=Path, nargs="+")
    rows = []
    for path in parser.parse_args().networks:
        graph = load_network(NetworkSettings(path=path)).graph
        graph /= graph.data.mean()  # igraph's randomness is set on an absolute scale
        rows += [{"network": path.name, **measure_case(graph, *case)} for case in CASES]
    print_table(rows)


if __name__ == "__main__":
    main()
