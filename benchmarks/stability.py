"""Measure how well stability separates planted modules from spurious ones, as an AUROC.

Half of a synthetic network's modules are randomly rewired. A found module is real if its Jaccard
index with a planted one is at least 0.5, and spurious if most of its nodes are in the rewired half.
"""

import tempfile

import numpy as np
from harness import print_table
from scipy.stats import mannwhitneyu

import sweep
from algorithms.graph import build_graph, list_edges
from algorithms.metrics.agreement import compute_survival
from algorithms.perturbation import build_null_graph
from algorithms.synthetic import planted_scale_free

NODE_COUNT, MODULE_COUNT = 2000, 40
ENTRIES = [
    {"name": "admsc", "k": MODULE_COUNT},
    {"name": "admsc", "k": MODULE_COUNT, "linkage": "kmeans"},
    {"name": "admsc", "k": MODULE_COUNT, "balance": 0.1},
    {"name": "leiden", "resolution": 2},
    {"name": "mcl", "inflation": 1.6},
]


def compute_auroc(entry, seed):
    """Return the AUROC of stability for a [[methods]] entry, and the number of real modules."""
    graph, planted = planted_scale_free(
        NODE_COUNT, MODULE_COUNT, mixing=0.25, mean_degree=10, seed=seed
    )
    (source, target, _), rewired = list_edges(graph), planted >= MODULE_COUNT // 2
    is_rewired_edge = rewired[source] & rewired[target]
    noise = build_null_graph(
        build_graph(NODE_COUNT, source[is_rewired_edge], target[is_rewired_edge]),
        np.random.default_rng(seed),
    )
    graph = (
        noise + build_graph(NODE_COUNT, source[~is_rewired_edge], target[~is_rewired_edge])
    ).sign()
    study = sweep.Study(methods=[entry], robustness={"fraction": 0.1})
    with tempfile.TemporaryDirectory() as directory:
        results = sweep.run(study, directory, network=graph, backend="local", progress=False)
        labels, stability = results.labels(), results.stability().modules
    spurious = np.bincount(labels, rewired) > np.bincount(labels) / 2
    real = (compute_survival(labels, planted.astype(np.int32))[0] >= 0.5) & ~spurious
    if not real.any():
        return np.nan, 0
    u_statistic = mannwhitneyu(stability[real], stability[spurious]).statistic
    return u_statistic / (real.sum() * spurious.sum()), real.sum()


if __name__ == "__main__":
    rows = []
    for entry in ENTRIES:
        aurocs, real_counts = np.transpose([compute_auroc(entry, seed) for seed in range(5)])
        rows.append(
            {"method": entry, "AUROC by seed": aurocs.round(2), "found of 20": real_counts.mean()}
        )
    print_table(rows)
