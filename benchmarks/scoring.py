"""Time reading the references, and scoring one trial against all of them on one core."""

import argparse
from functools import partial

from clustering import make_cluster_call
from harness import print_table, time_call
from threadpoolctl import threadpool_limits

from algorithms.groups import convert_labels_to_groups
from algorithms.metrics.enrichment import compute_enrichment
from algorithms.metrics.overlap import compute_overlap_scores
from sweep.config.network import NetworkSettings
from sweep.config.reference import ReferenceSettings
from sweep.inputs import load_network
from sweep.inputs.references import load_references

BETA_K_PAIRS = [(1.0, 33), (1.4, 33), (1.4, 100), (1.4, 319), (1.4, 1233)]


def measure_scoring(graph, references, beta, k):
    labels = make_cluster_call(graph, "admsc", beta=beta, k=k)()

    def score_references(compare):
        modules = convert_labels_to_groups(labels)
        return {reference.name: compare(modules, reference.index) for reference in references}

    seconds, scores = time_call(partial(score_references, compute_overlap_scores), 20)
    return {
        "beta": beta,
        "k": k,
        "scoring ms": 1000 * seconds,
        "enrichment ms": 1000 * time_call(partial(score_references, compute_enrichment))[0],
        **{f"{name}_jaccard_c": scores[name]["jaccard_c"] for name in ("go_bp", "go_cc")},
        "composite": scores["complexes"]["composite"],
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in "network", "annotations", "ontology", "complexes":
        parser.add_argument(name)
    args = parser.parse_args()
    network = load_network(NetworkSettings(path=args.network, components="largest"))
    references, reading_rows = [], []
    for name, settings in {
        "go": ReferenceSettings(path=args.annotations, ontology=args.ontology),
        "complexes": ReferenceSettings(path=args.complexes),
    }.items():
        seconds, loaded = time_call(partial(load_references, name, settings, network.names))
        references += loaded
        group_count = sum(len(reference.ids) for reference in loaded)
        reading_rows.append({"reference": name, "groups": group_count, "seconds to read": seconds})
    print_table(reading_rows)
    with threadpool_limits(1):
        print_table([measure_scoring(network.graph, references, *pair) for pair in BETA_K_PAIRS])


if __name__ == "__main__":
    main()
