"""Print the ADMSC paper's Figures 5 and 6 as a table, and time replicates against baseline.py."""

import argparse
import sys
import tempfile
from pathlib import Path

from harness import (
    BENCHMARKS_DIRECTORY,
    CONFIGS_DIRECTORY,
    format_toml,
    measure_command,
    measure_study,
    print_table,
)

import sweep

SCORE_PATTERN = "modularity|size_cv|(bp|cc)_(jaccard|pr)_c|^ari"


def print_figure_table(network, references, directory):
    recipe = CONFIGS_DIRECTORY / "robustness.toml"
    trials = sweep.run(
        recipe, Path(directory, "paper"), network=network, references=references
    ).trials
    groups = [trials["null_graph"].notna().rename("null"), trials["fraction"].fillna(0)]
    table = trials.filter(regex=SCORE_PATTERN).groupby(groups).mean().reset_index()
    print_table(table.rename(columns=lambda name: name.split("association_")[-1]))


def compare_with_baseline(network, directory, replicate_count=100):
    source = format_toml(path=str(network.absolute()), components="largest")
    noise = format_toml(fraction=0.1, replicates=replicate_count)
    study = f"[network]\n{source}[[methods]]\nname = 'admsc'\n[robustness]\n{noise}"
    script = [sys.executable, BENCHMARKS_DIRECTORY / "baseline.py"]
    script += [network, Path(directory, "baseline.npz"), "--beta", 1.4, "--k", 33]
    script += ["--replicates", replicate_count, "--fraction", 0.1]
    usages = {
        "baseline, plain eigsh": measure_command(*script),
        "baseline, shift-invert": measure_command(*script, "--shift-invert"),
        "sweep run": measure_study(directory, "speed", study),
    }
    baseline_seconds = min(usage.seconds for name, usage in usages.items() if "baseline" in name)
    print_table(
        {"program": name, "seconds": usage.seconds, "speed-up": baseline_seconds / usage.seconds}
        for name, usage in usages.items()
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", type=Path, help="the DIP yeast network")
    parser.add_argument("references", nargs="*", help="a GAF file and its ontology")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        print_figure_table(args.network, args.references, directory)
        compare_with_baseline(args.network, directory)


if __name__ == "__main__":
    main()
