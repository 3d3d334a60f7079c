"""Time each feature on one core against its fastest peer, with peak memory and growth.

Growth is the ratio of the times on synthetic networks of 20,000 and 2,000 nodes. A case is a
tuple of the feature's name, its call, and the peer's call or None.
"""

import argparse
import io
import tempfile
import tracemalloc
from functools import partial
from pathlib import Path
from typing import get_args

import baseline
import igraph
import numpy as np
from clustering import make_cluster_call
from harness import print_table, time_call
from threadpoolctl import threadpool_limits

import sweep
from algorithms.clustering.refinement import refine_partition
from algorithms.consensus import Criteria, select_modules
from algorithms.graph import list_edges
from algorithms.linkage import Linkage
from algorithms.metrics.agreement import compute_agreement
from algorithms.perturbation import PERTURBATIONS
from sweep.config.network import NetworkSettings
from sweep.inputs import load_network
from sweep.scores import Scorer

MAX_BASELINE_NODE_COUNT = 10_000
"""From this size on the baseline, which stores all pairwise distances, is skipped."""
SYNTHETIC_NODE_COUNTS = 2000, 20_000


def iterate_method_cases(graph, peer_graph):
    node_count = graph.shape[0]

    def run_baseline():
        points = baseline.compute_eigenvectors(graph, 1.4, 33, graph.nnz < 60_000)[:, 1:]
        return baseline.cluster_points(
            points, 33, np.empty(node_count * (node_count - 1) // 2), "complete"
        )

    make_call = partial(make_cluster_call, graph)
    leiden = partial(peer_graph.community_leiden, "modularity", "weight", n_iterations=10)
    initial_labels = make_call("admsc")()
    has_baseline = node_count < MAX_BASELINE_NODE_COUNT
    yield "admsc", make_call("admsc"), run_baseline if has_baseline else None
    for name in get_args(Linkage.__value__):
        yield f"  {name} alone", make_call("admsc", include_prepare=False, linkage=name), None
    yield "shc", make_call("shc"), None
    yield "bisection", make_call("bisection", k=33), None
    yield "mcl", make_call("mcl"), None
    yield "newman", make_call("newman"), partial(peer_graph.community_fastgreedy, "weight")
    yield "leiden", make_call("leiden"), leiden
    refine = partial(refine_partition, graph, initial_labels, balance=0.1, max_size=None, seed=0)
    yield "refine", refine, partial(leiden, initial_membership=initial_labels.tolist())
    yield "max_size", make_call("leiden", max_size=100), None


def iterate_perturbation_cases(graph, peer_graph):
    random, count = np.random.default_rng(0), peer_graph.ecount() // 10

    def perturb_with_igraph(name):
        changed = peer_graph.copy()
        if name == "rewire":
            changed.rewire(count // 2)
        if name in ("remove", "replace"):
            changed.delete_edges(random.choice(peer_graph.ecount(), count, replace=False).tolist())
        if name in ("add", "replace"):
            changed.add_edges(random.integers(peer_graph.vcount(), size=(count, 2)).tolist())
            changed.simplify()

    for name, perturb in PERTURBATIONS.items():
        yield name, partial(perturb, graph, 0.1, random), partial(perturb_with_igraph, name)


def iterate_score_cases(graph, peer_graph):
    partitions = [make_cluster_call(graph, "leiden", resolution=r)() for r in range(1, 11)]
    first, second = partitions[:2]

    def compare_with_igraph():
        return [
            igraph.compare_communities(first, second, m) for m in ("adjusted_rand", "nmi", "vi")
        ]

    yield (
        "six scores",
        partial(Scorer().score_labels, graph, first),
        partial(peer_graph.modularity, first, "weight"),
    )
    yield "ari, nmi, vi", partial(compute_agreement, first, second), compare_with_igraph
    yield "consensus of 10", partial(select_modules, graph, [partitions], Criteria()), None


def iterate_file_cases(graph, peer_graph, directory):
    peer_graph.write_ncol(str(path := Path(directory, "edges.txt")), names=None)
    study = sweep.Study(methods=[{"name": "admsc", "beta": [1, 1.4], "k": range(10, 40, 5)}])
    store = sweep.run(
        study, Path(directory, "out"), network=graph, backend="local", progress=False
    ).path
    read = partial(igraph.Graph.Read_Ncol, str(path), directed=False)
    yield "read and clean", partial(load_network, NetworkSettings(path=path)), read
    write = partial(peer_graph.write_graphml, str(Path(directory, "peer.graphml")))
    yield "export graphml", lambda: sweep.load(store).export(io.StringIO(), "graphml"), write
    yield "report", lambda: sweep.load(store).report(), None


def measure_network(settings):
    graph = load_network(settings).graph
    source, target, weight = list_edges(graph)
    peer_graph = igraph.Graph(np.column_stack([source, target]).tolist())
    peer_graph.es["weight"], rows = weight.tolist(), {}
    with tempfile.TemporaryDirectory() as directory, threadpool_limits(1):
        for iterate_cases in (
            iterate_method_cases,
            iterate_perturbation_cases,
            iterate_score_cases,
            partial(iterate_file_cases, directory=directory),
        ):
            for name, own_call, peer_call in iterate_cases(graph, peer_graph):
                rows[name] = measure_case(own_call, peer_call if settings.path else None)
    return rows


def measure_case(own_call, peer_call):
    """Return own_call's seconds, its speed-up over peer_call, and its peak traced megabytes."""
    tracemalloc.start()
    first_seconds, _ = time_call(own_call, 1)
    if first_seconds < 2:  # the first call's peak may include loading kernels
        tracemalloc.stop()
        tracemalloc.start()
        own_call()
    megabytes = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    repeat_count = 3 if first_seconds < 0.5 else 1
    seconds = time_call(own_call, repeat_count)[0]
    speed_up = time_call(peer_call, repeat_count)[0] / seconds if peer_call else None
    return seconds, speed_up, megabytes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("networks", type=Path, nargs="+")
    paths = parser.parse_args().networks
    by_network = [
        measure_network(NetworkSettings(path=path, components="largest")) for path in paths
    ]
    small, large = (
        measure_network(NetworkSettings(synthetic={"nodes": n})) for n in SYNTHETIC_NODE_COUNTS
    )
    rows = []
    for name in small:
        cells = {
            path.name: f"{1000 * seconds:.3g} ms" + (f" ({ratio:.2g}×)" if ratio else "")
            for path, (seconds, ratio, _) in zip(
                paths, (cases[name] for cases in by_network), strict=True
            )
        }
        growth = large[name][0] / small[name][0]
        rows.append(
            {"feature": name, **cells, "last MB": by_network[-1][name][2], "growth": growth}
        )
    print_table(rows)


if __name__ == "__main__":
    main()
