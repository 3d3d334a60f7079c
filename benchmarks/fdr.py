"""The false discoveries of a recipe, on rewired networks and on networks with planted modules.

igraph rewires the networks and draws the uniform backgrounds, independently of the null graphs.
"""

import argparse
import random
from pathlib import Path
from tempfile import TemporaryDirectory
from warnings import simplefilter

import igraph
import numpy as np
from datasets import GO_NETWORKS, get_network_path
from harness import CONFIGS_DIRECTORY, print_table
from recovery import compute_jaccard_matrix

import sweep
from algorithms.graph import build_graph, list_edges
from algorithms.groups import build_groups, convert_labels_to_groups
from algorithms.synthetic import plant_modules, planted_scale_free
from sweep.config.network import NetworkSettings
from sweep.inputs import load_network

COPIES_PER_NETWORK = 4
SWAPS_PER_EDGE = 20
MIN_SHARED_PROTEINS = 3
MIN_FOUND_JACCARD = 0.5
PLANTED_CASES = (  # background, nodes, mean degree, modules, their sizes, their density
    ("uniform", 500, 5, 10, (8, 14), 0.8),
    ("uniform", 1200, 6, 25, (6, 15), 0.7),
    ("uniform", 3000, 4, 60, (5, 20), 0.6),
    ("uniform", 2000, 10, 12, (30, 70), 0.25),
    ("scale-free", 1200, 6, 30, (5, 12), 0.8),
    ("scale-free", 4000, 8, 60, (6, 25), 0.6),
)


def find_modules(graph, recipe):
    with TemporaryDirectory() as directory:
        results = sweep.run(CONFIGS_DIRECTORY / recipe, directory, network=graph, progress=False)
    members = [list(map(int, proteins)) for proteins in results.consensus["proteins"]]
    return build_groups(members, graph.shape[0])


def rewire_graph(graph, rng):
    source, target, weight = list_edges(graph)
    copy = igraph.Graph(graph.shape[0], np.column_stack([source, target]).tolist())
    copy.rewire(SWAPS_PER_EDGE * len(weight))
    return build_graph(graph.shape[0], *np.transpose(copy.get_edgelist()), rng.permutation(weight))


def measure_rewired(name, arguments, rng):
    graph = load_network(NetworkSettings(path=get_network_path(arguments.data, name))).graph
    copies = (rewire_graph(graph, rng) for _ in range(COPIES_PER_NETWORK))
    counts = [find_modules(copy, arguments.recipe).shape[0] for copy in copies]
    return {"network": name, "modules in each rewired copy": " ".join(map(str, counts))}


def measure_planted(case, arguments, rng):
    kind, node_count, mean_degree, module_count, (low, high), density = case
    seed = int(rng.integers(2**31))
    if kind == "uniform":
        edges = igraph.Graph.Erdos_Renyi(node_count, m=node_count * mean_degree // 2).get_edgelist()
        background = build_graph(node_count, *np.transpose(edges))
    else:
        background, _ = planted_scale_free(
            node_count, 1, mixing=0, mean_degree=mean_degree, seed=seed
        )
    sizes = rng.integers(low, high + 1, module_count).tolist()
    graph, labels = plant_modules(background, sizes, density=density, seed=seed)
    modules, planted = find_modules(graph, arguments.recipe), convert_labels_to_groups(labels)
    best_jaccard = compute_jaccard_matrix(modules, planted).toarray().max(axis=0, initial=0)
    return {
        "background": kind,
        "proteins": node_count,
        "planted": f"{module_count} of {low} to {high}, density {density}",
        "reported": modules.shape[0],
        "false": ((modules @ planted.T).toarray().max(axis=1) < MIN_SHARED_PROTEINS).mean(),
        "found": (best_jaccard >= MIN_FOUND_JACCARD).mean(),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds networks/")
    parser.add_argument("--recipe", default="multiscale.toml")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    simplefilter("ignore", sweep.SweepWarning)  # each empty consensus gives one
    random.seed(arguments.seed)
    rng = np.random.default_rng(arguments.seed)
    rows = [measure_planted(case, arguments, rng) for case in PLANTED_CASES]
    weights = {"false": [row["reported"] for row in rows], "found": [c[3] for c in PLANTED_CASES]}
    overall = {key: np.average([row[key] for row in rows], weights=weights[key]) for key in weights}
    print_table([*rows, {"background": "all", **overall}])
    print_table([measure_rewired(name, arguments, rng) for name in (*GO_NETWORKS, "BioPlex")])


if __name__ == "__main__":
    main()
