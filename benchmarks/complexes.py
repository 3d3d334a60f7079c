"""configs/complexes.toml against known complexes, with its q-values and with max_fdr = 1."""

import argparse
import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from datasets import get_network_path, get_reference_path
from harness import CONFIGS_DIRECTORY, print_table
from recovery import compute_ewca_f

import sweep

SGD_NETWORKS = "Collins", "Krogan core", "Krogan extended", "Gavin", "BioGRID"
EWCA_NETWORKS = "DIP", "BioGRID"


def run_recipe(arguments, name, directory, references=None, **consensus):
    recipe = tomllib.loads((CONFIGS_DIRECTORY / "complexes.toml").read_text())
    recipe["consensus"] |= consensus
    study = sweep.Study(seed=arguments.seed, references=references or {}, **recipe)
    path = get_network_path(arguments.data, name)
    return sweep.run(study, Path(directory, name), network=path, progress=False)


def score_network(arguments, name, directory, references):
    row = {"network": name}
    for prefix, consensus in ("", {}), ("all: ", {"max_fdr": 1}):
        scores = run_recipe(arguments, name, directory, references, **consensus).manifest[
            "consensus"
        ]
        row[f"{prefix}modules"] = scores["n_modules"]
        for reference in references:
            row[f"{prefix}{reference} F"] = scores[f"{reference}_f_measure"]
            row[f"{prefix}{reference} composite"] = scores[f"{reference}_composite"]
    return row


def print_yeast_table(arguments, directory):
    files = {"sgd": "yeast_sgd_complexes.txt", "mips": "yeast_mips_3_100.txt"}
    references = {key: {"path": get_reference_path(arguments.data, f)} for key, f in files.items()}
    rows = [score_network(arguments, name, directory, references) for name in SGD_NETWORKS]
    totals = {name: "sum" if "modules" in name else "mean" for name in list(rows[0])[1:]}
    print_table([*rows, {"network": "total or mean", **pd.DataFrame(rows).agg(totals)}])


def print_ewca_table(arguments, directory):
    text = get_reference_path(arguments.data, "yeast_cyc2008_wang2019.txt").read_text()
    complexes, rows = [set(line.split()[1:]) for line in text.splitlines() if line.strip()], []
    for name in EWCA_NETWORKS:
        modules = list(map(set, run_recipe(arguments, name, directory).consensus["proteins"]))
        rows.append(
            {"network": name, "modules": len(modules), "F": compute_ewca_f(modules, complexes)}
        )
    print_table(rows)


def print_ecoli_table(arguments, directory):
    files = {
        "path": "ecoli_complexportal_83333.tsv",
        "aliases": "511145.protein.aliases.v12.0.txt.gz",
    }
    reference = {key: get_reference_path(arguments.data, name) for key, name in files.items()}
    print_table([score_network(arguments, "E. coli", directory, {"portal": reference})])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds networks/ and references/")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with TemporaryDirectory() as directory:
        print_yeast_table(arguments, directory)
        print_ewca_table(arguments, directory)
        print_ecoli_table(arguments, directory)


if __name__ == "__main__":
    main()
