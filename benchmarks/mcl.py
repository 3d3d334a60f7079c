"""Time MCL on one core against the `mcl` program (apt-get install mcl), and compare the modules.

The program reads the network in its own binary format, so neither time includes parsing.
"""

import argparse
import resource
import subprocess
import tempfile
import time
from pathlib import Path

import igraph
import numpy as np
from harness import print_table

from algorithms.clustering.mcl import find_markov_clusters
from algorithms.graph import build_graph, list_edges
from sweep.config.network import NetworkSettings
from sweep.inputs import load_network


def run_command(*command):
    """Run a command, and return its CPU seconds."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(list(map(str, command)), check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def write_matrix(graph, directory):
    np.savetxt(directory / "edges", np.column_stack(list_edges(graph)), fmt="%d\t%d\t%.9g")
    options = "--stream-mirror", "--write-binary"
    run_command("mcxload", "-123", directory / "edges", *options, "-o", directory / "matrix")


def run_mcl_program(directory, node_count, inflation):
    seconds = run_command("mcl", directory / "matrix", "-I", inflation, "-o", directory / "modules")
    run_command("mcxdump", "-icl", directory / "modules", "-o", directory / "lines")
    labels = np.arange(node_count)
    for line in (directory / "lines").read_text().splitlines():
        members = list(map(int, line.split()))
        labels[members] = members[0]
    return seconds, labels


def compare_with_program(graph, directory, inflation):
    peer_seconds, expected = run_mcl_program(directory, graph.shape[0], inflation)
    start_time = time.process_time()
    labels = find_markov_clusters(graph, inflation=inflation)
    seconds = time.process_time() - start_time
    return {
        "inflation": inflation,
        "seconds": seconds,
        "mcl seconds": peer_seconds,
        "speed-up": peer_seconds / seconds,
        "modules": len(set(labels)),
        "mcl modules": len(set(expected)),
        "ari": igraph.compare_communities(labels.tolist(), expected.tolist(), "adjusted_rand"),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("networks", type=Path, nargs="+")
    parser.add_argument("--inflation", type=float, nargs="+", default=[1.4, 2, 5])
    args = parser.parse_args()
    find_markov_clusters(build_graph(2, [0], [1]), inflation=2)  # loads the kernel
    rows = []
    for path in args.networks:
        graph = load_network(NetworkSettings(components="largest"), path).graph
        with tempfile.TemporaryDirectory() as name:
            write_matrix(graph, directory := Path(name))
            rows += [
                {"network": path.name, **compare_with_program(graph, directory, i)}
                for i in args.inflation
            ]
    print_table(rows)


if __name__ == "__main__":
    main()
