"""The trials whose labels are pinned, by trial id, in data/labels.json.

A step's version is part of the id, so changed labels fail until that version is raised. Then
`python -m tests.released.pins` records the new ids. It never overwrites a recorded one.
"""

import json
import tempfile
from pathlib import Path

import sweep

DATA_DIRECTORY = Path(__file__).with_name("data")
NETWORK_FILE = DATA_DIRECTORY / "network.tsv"
"""Generated, with distinct weights, so that no result depends on how a CPU rounds a tie."""
PINS_FILE = DATA_DIRECTORY / "labels.json"


def rank_by_degree(graph, _):
    """Return labels that change with almost any change of an edge or a weight."""
    return graph.sum(axis=1).round(6).argsort(kind="stable").argsort() % 30


DEGREE_RANK = sweep.Method("degree_rank", sweep.Parameters, cluster=rank_by_degree, version="1")


def make_perturbation_study(perturbation, null=False):
    robustness = {"perturbation": perturbation, "fraction": 0.2, "replicates": 1, "null": null}
    return {"methods": [{"name": DEGREE_RANK}], "robustness": robustness}


METHOD_ENTRIES = {
    "admsc": {
        "name": "admsc",
        "k": 7,
        "linkage": ["complete", "average", "ward", "single", "kmeans"],
        "distance": ["angular", "euclidean", "manhattan"],
    },
    "betweenness": {"name": "betweenness", "samples": [None, 16]},
    "bisection": {
        "name": "bisection",
        "k": 6,
        "threshold": ["zero", "median"],
        "normalized": [True, False],
    },
    "leiden": {
        "name": "leiden",
        "quality": ["modularity", "cpm", "relative_cpm"],
        "shared_neighbours": [False, True],
    },
    "mcl": {"name": "mcl", "inflation": [1.6, 2.5]},
    "newman": {"name": "newman", "k": [None, 9]},
    "shc": {"name": "shc", "epsilon": [0.1, 0.3], "dimensions": 5},
    "refine": {"name": DEGREE_RANK, "refine": True, "balance": [0, 0.5]},
    "max_size": {"name": "admsc", "k": 2, "max_size": 10, "linkage": ["complete", "single"]},
}
STUDIES = {
    **{step: {"methods": [entry]} for step, entry in METHOD_ENTRIES.items()},
    **{name: make_perturbation_study(name) for name in ("add", "remove", "replace", "rewire")},
    "null_graph": make_perturbation_study("remove", null=True),
}


def compute_labels(step, output_directory):
    """Return the labels of each trial of STUDIES[step], as text, by trial id."""
    study = sweep.Study(network={"path": NETWORK_FILE}, **STUDIES[step])
    results = sweep.run(study, output_directory, backend="local", progress=False)
    trial_ids = sorted(results.current["trial_id"])
    return {trial_id: " ".join(map(str, results.labels(trial_id))) for trial_id in trial_ids}


def read_pins():
    return json.loads(PINS_FILE.read_text())


def record_new_pins():
    recorded, pins = read_pins(), {}
    with tempfile.TemporaryDirectory() as directory:
        for step in STUDIES:
            computed, old = compute_labels(step, directory), recorded.get(step, {})
            pins[step] = {key: old.get(key, labels) for key, labels in computed.items()}
    PINS_FILE.write_text(json.dumps(pins, indent=1) + "\n")


if __name__ == "__main__":
    record_new_pins()
