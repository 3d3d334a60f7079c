"""Print Table 1 of the ADMSC paper next to measured values, with rows for the other methods.

The measured seconds are for one clustering on one core, including its shared step.
"""

import argparse

from clustering import make_cluster_call
from harness import print_table, time_call
from threadpoolctl import threadpool_limits

from sweep.config.network import NetworkSettings
from sweep.inputs import load_network
from sweep.scores import Scorer

SECONDS_PER_HOUR = 3600
# The paper's seconds, modularity, modules and size CV are from Inoue, Li and Kurata (2010).
CASES = [
    ("admsc", {"beta": 1.0, "k": 33}, (125, 0.436, 33, 0.83)),
    ("admsc", {"beta": 1.4, "k": 33}, (125, 0.502, 33, 0.48)),
    ("admsc", {"beta": 1.4, "k": 319}, (204, 0.355, 319, 0.41)),
    ("admsc", {"beta": 1.4, "k": 1233}, (1071, 0.227, 1233, 0.62)),
    ("betweenness", {"samples": 256, "k": 33}, (23 * SECONDS_PER_HOUR, 0.239, 33, 4.56)),
    ("betweenness", {"samples": 256, "k": 319}, (229 * SECONDS_PER_HOUR, 0.506, 319, 2.49)),
    ("betweenness", {"samples": 256}, None),
    ("mcl", {"inflation": 2}, (1750, 0.275, 1233, 1.22)),
    *(("admsc", {"linkage": name}, None) for name in ("average", "ward", "single", "kmeans")),
    ("admsc", {"k": 33, "balance": 0.1}, None),
    ("admsc", {"k": 14, "balance": 0.1}, None),
    ("bisection", {"k": 33}, None),
    ("newman", {}, None),
    ("leiden", {}, None),
    ("shc", {}, None),
]


def measure_case(graph, name, parameters, paper):
    cluster = make_cluster_call(graph, name, **parameters)
    seconds, labels = time_call(cluster, 1 if paper and paper[0] > 1000 else 2)
    scores = Scorer().score_labels(graph, labels)
    measured = {"seconds": seconds} | {n: scores[n] for n in ("modularity", "n_modules", "size_cv")}
    published = zip(measured, paper or [""] * 4, strict=True)
    settings = " ".join(f"{key}={value}" for key, value in parameters.items())
    return {"method": f"{name} {settings}", **measured, **{f"paper {n}": v for n, v in published}}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", help="the DIP yeast network")
    settings = NetworkSettings(path=parser.parse_args().network, components="largest")
    graph = load_network(settings).graph
    with threadpool_limits(1):
        print_table([measure_case(graph, *case) for case in CASES])


if __name__ == "__main__":
    main()
