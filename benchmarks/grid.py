"""Time baseline.py and `sweep run` on one grid, as whole processes, and compare their labels."""

import argparse
import sys
import tempfile
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd
from harness import (
    BENCHMARKS_DIRECTORY,
    format_toml,
    is_same_partition,
    measure_command,
    measure_study,
    print_table,
)

import sweep
from algorithms.linkage import Linkage


def find_mismatched_trials(store, baseline):
    results = sweep.load(store)
    trials = results.trials.merge(pd.read_parquet(store / "labels")).set_index(["beta", "k"])
    points = [(beta, int(k)) for beta, k in baseline["tasks"].tolist()]
    pairs = zip(points, baseline["labels"], strict=True)
    return [
        point for point, labels in pairs if not is_same_partition(trials["labels"][point], labels)
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", type=Path, help="an unweighted edge list without a header")
    parser.add_argument("--beta", type=float, nargs="+", default=[n / 10 for n in range(10, 21)])
    parser.add_argument("--k", type=int, nargs="+", default=list(range(2, 101)))
    parser.add_argument("--linkage", choices=get_args(Linkage.__value__), default="complete")
    parser.add_argument("--backend", nargs="+", default=["auto", "ray"])
    parser.add_argument("--eigsh", choices=["shift-invert", "plain"], default="shift-invert")
    args = parser.parse_args()

    def format_study(beta, k):
        network = format_toml(path=str(args.network.absolute()), components="largest")
        method = format_toml(name="admsc", beta=beta, k=k, linkage=args.linkage)
        return f"[network]\n{network}[[methods]]\n{method}"

    def make_row(program, usage, modularity, mismatches):
        return {
            "program": program,
            **usage._asdict(),
            "speed-up": baseline.seconds / usage.seconds,
            "mean modularity": modularity.mean(),
            "label mismatches": mismatches,
        }

    with tempfile.TemporaryDirectory() as directory:
        measure_study(directory, "compile", format_study(args.beta[-1], args.k[-1]))
        baseline_file = Path(directory, "baseline.npz")
        mode = ["--shift-invert"] if args.eigsh == "shift-invert" else []
        grid = ["--beta", *args.beta, "--k", *args.k, "--linkage", args.linkage]
        script = sys.executable, BENCHMARKS_DIRECTORY / "baseline.py"
        baseline = measure_command(*script, args.network, baseline_file, *grid, *mode)
        expected = np.load(baseline_file)
        rows = [make_row("baseline", baseline, expected["scores"][:, 0], [])]
        for backend in args.backend:
            usage = measure_study(
                directory, backend, format_study(args.beta, args.k), "--backend", backend
            )
            store = Path(directory, backend)
            mismatches = (
                "not compared"
                if args.linkage == "kmeans"
                else find_mismatched_trials(store, expected)
            )
            modularity = sweep.load(store).trials["modularity"]
            rows.append(make_row(f"sweep --backend {backend}", usage, modularity, mismatches))
    print_table(rows)


if __name__ == "__main__":
    main()
