"""configs/multiscale.toml against HiDeF: GO terms and CORUM complexes recovered, and CPU time.

Our modules are cut at HiDeF's number of modules. Without --hidef, the published comparison's
numbers are used. HiDeF 1.1.5 needs an environment of its own: Python 3.11, pandas, setuptools<81
and scipy<1.15.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from datasets import GO_NETWORKS, get_network_path, get_reference_path
from harness import CONFIGS_DIRECTORY, measure_command, measure_study, print_table
from recovery import load_terms, score_recovery

import sweep
from algorithms.graph import list_edges
from algorithms.groups import build_groups

HIDEF_MODULE_COUNTS = {
    "Collins": 192,
    "Krogan core": 423,
    "DIP": 392,
    "BioGRID": 410,
    "BioPlex": 210,
}


def load_network_terms(data, name, protein_names):
    if name == "BioPlex":
        path = get_reference_path(data, "human_corum_pc2p.txt")
        return load_terms(protein_names, path=path, max_size=len(protein_names), min_present=0)
    return load_terms(
        protein_names,
        path=get_reference_path(data, "yeast_gene_association.sgd.gz"),
        ontology=get_reference_path(data, "gene_ontology.1_2.obo.gz"),
        max_size=500,
    )


def run_hidef(python, graph, directory):
    """Return HiDeF's modules, without its root, and its ResourceUsage."""
    edges, output = Path(directory, "edges.tsv"), Path(directory, "hidef")
    pd.DataFrame(list_edges(graph)[:2]).T.to_csv(edges, sep="\t", header=False, index=False)
    options = "--g", edges, "--o", output, "--skipgml", "--numthreads", 1
    usage = measure_command(python, "-m", "hidef.hidef_finder", *options)
    rows = output.with_suffix(".nodes").read_text().splitlines()[1:]
    members = [list(map(int, row.split("\t")[2].split())) for row in rows]
    return build_groups(members, graph.shape[0]), usage


def measure_network(name, arguments):
    study = f"seed = {arguments.seed}\n{(CONFIGS_DIRECTORY / 'multiscale.toml').read_text()}"
    with TemporaryDirectory() as directory:
        path = get_network_path(arguments.data, name)
        usage = measure_study(directory, "store", study, "--network", path)
        results = sweep.load(Path(directory, "store"))
        terms = load_network_terms(arguments.data, name, results.names)
        limit, peer_columns = HIDEF_MODULE_COUNTS[name], {}
        if arguments.hidef:
            peer_modules, peer_usage = run_hidef(arguments.hidef, results.graph, directory)
            limit, peer_terms, peer_jaccard = score_recovery(peer_modules, terms)
            peer_columns = {
                "HiDeF terms": peer_terms,
                "HiDeF large": peer_jaccard,
                "HiDeF CPU s": peer_usage.cpu_seconds,
                "CPU ratio": peer_usage.cpu_seconds / usage.cpu_seconds,
            }
    modules = build_groups(list(results.consensus["nodes"]), len(results.names))
    _, term_count, large_jaccard = score_recovery(modules, terms, limit)
    return {
        "network": name,
        "modules": modules.shape[0],
        "coverage": results.manifest["consensus"]["coverage"],
        "cut": limit,
        "terms": term_count,
        "large": large_jaccard,
        "large, uncut": score_recovery(modules, terms)[2],
        "CPU s": usage.cpu_seconds,
        **peer_columns,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds networks/ and references/")
    parser.add_argument("--hidef", metavar="PYTHON", help="the interpreter of HiDeF's environment")
    parser.add_argument("--networks", nargs="+", default=list(HIDEF_MODULE_COUNTS))
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    table = pd.DataFrame([measure_network(name, arguments) for name in arguments.networks])
    totals = {c: "sum" if "terms" in c else "mean" for c in table if "terms" in c or "large" in c}
    yeast = table[table["network"].isin(GO_NETWORKS)].agg(totals)
    print_table([*table.to_dict("records"), {"network": "yeast: total or mean", **yeast}])


if __name__ == "__main__":
    main()
