"""Compare the samplers, with random search as the control."""

import argparse
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import optuna
from harness import print_table

import sweep
from sweep.config.search import SearchSettings
from sweep.methods.registry import find_method
from sweep.objective import Objective
from sweep.scores import STRUCTURE_SCORES
from sweep.search.samplers import OptunaProposer
from sweep.search.space import ParameterSpace

SAMPLERS = {
    "firefly": sweep.FireflySampler,
    "tpe": optuna.samplers.TPESampler,
    "random": optuna.samplers.RandomSampler,
}
GRID = {"beta": {"low": 1.0, "high": 2.0, "step": 0.1}, "k": {"low": 2, "high": 100}}
EPSILON_RANGE = {"low": 1e-4, "high": 0.5, "log": True}
TEST_FUNCTIONS = {
    "sphere": (5.12, lambda x: x @ x),
    "Rosenbrock": (2.048, lambda x: np.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2)),
    "Rastrigin": (5.12, lambda x: np.sum(10 + x**2 - 10 * np.cos(2 * np.pi * x))),
    "Styblinski-Tang": (5, lambda x: np.sum((x**4 - 16 * x**2 + 5 * x) / 2 + 39.16617)),
}
"""The half-width of each function's standard domain, and the function. Every minimum is 0."""


def run_study(path, entry, seed=0, **search):
    """Return the trials of a study on a network's largest component."""
    tables = {"network": {"components": "largest"}, "methods": [entry], "search": search}
    study = sweep.Study.parse({"seed": seed, **tables})
    with tempfile.TemporaryDirectory() as directory:
        return sweep.run(study, directory, network=path, backend="local", progress=False).current


def simulate_search(modularity, sampler, seed):
    """Return the best of 100 batched proposals, scored from the table modularity[beta, k]."""
    settings = SearchSettings(sampler=sampler, trials=100)
    space = ParameterSpace.from_entry(find_method("admsc"), GRID, settings)
    objective = Objective.from_settings(settings, STRUCTURE_SCORES)
    proposer, scores = OptunaProposer(space, settings, objective, seed), []
    while count := min(settings.batch, settings.trials - len(scores)):
        batch = [proposer.propose_values() for _ in range(count)]
        scores += [modularity[values["beta"], values["k"]] for values in batch]
        proposer.record_scores([{"modularity": value} for value in scores[-count:]])
    return max(scores)


def compare_on_grid(path, samplers, seed_count):
    trials = run_study(path, {"name": "admsc", **GRID})
    modularity = trials.set_index(["beta", "k"])["modularity"].to_dict()
    threshold = 0.99 * max(modularity.values())
    row = {"network": path.stem, "points within 1%": (trials["modularity"] >= threshold).sum()}
    for sampler in samplers:
        hits = [
            simulate_search(modularity, sampler, seed) >= threshold for seed in range(seed_count)
        ]
        row[f"{sampler} %"] = 100 * np.mean(hits)
    return row


def compare_on_epsilon(path, samplers, seed_count):
    def compute_cohesions(epsilon, **search):
        trials = run_study(
            path, {"name": "shc", "epsilon": epsilon}, objective="cohesion", **search
        )
        return trials["cohesion"]

    def make_row(name, runs):
        best = np.array([scores.max() for scores in runs])
        return {
            "network": path.stem,
            "search": name,
            "evaluations": max(map(len, runs)),
            "median best": np.median(best),
            "% of scan": 100 * np.median(best) / scan.max(),
            "at 99%": f"{np.sum(best >= 0.99 * scan.max())}/{len(best)}",
        }

    scan = compute_cohesions(
        np.geomspace(EPSILON_RANGE["low"], EPSILON_RANGE["high"], 400).tolist()
    )
    yield make_row("log scan", [scan])
    for name in samplers:
        yield make_row(
            name,
            [
                compute_cohesions(EPSILON_RANGE, sampler=name, trials=60, seed=s)
                for s in range(seed_count)
            ],
        )
    for budget in 60, 100_000:
        yield make_row(
            "ladder", [compute_cohesions(EPSILON_RANGE, sampler="ladder", trials=budget)]
        )


def evaluate_function(name, trial):
    half_width, function = TEST_FUNCTIONS[name]
    # The bounds are asymmetric, so that a bias towards their centre does not help a sampler.
    return function(
        np.array([trial.suggest_float(x, -half_width / 2, half_width) for x in "abcde"])
    )


def compare_on_function(name, samplers, seed_count):
    row = {"function": name}
    for sampler in samplers:
        studies = [
            optuna.create_study(sampler=SAMPLERS[sampler](seed=s)) for s in range(seed_count)
        ]
        for study in studies:
            study.optimize(partial(evaluate_function, name), 200)
        row[sampler] = np.median([study.best_value for study in studies])
    return row


def compare_proposal_time(trial_count, samplers):
    """Time a proposal, including Optuna's overhead, in a study with trial_count finished trials."""
    objective, row = partial(evaluate_function, "sphere"), {"trials": trial_count}
    history = optuna.create_study(sampler=SAMPLERS["random"](seed=0))
    history.optimize(objective, trial_count)
    for sampler in samplers:
        study = optuna.create_study(sampler=SAMPLERS[sampler](seed=1))
        study.add_trials(history.trials)
        study.optimize(objective, 1)
        start_time = time.process_time()
        study.optimize(objective, 50)
        row[f"{sampler} ms"] = 1000 * (time.process_time() - start_time) / 50
    return row


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("comparison", choices=["grid", "epsilon", "functions", "cost"])
    parser.add_argument("networks", type=Path, nargs="*", help="for grid and epsilon")
    parser.add_argument("--samplers", nargs="+", choices=SAMPLERS, default=list(SAMPLERS))
    parser.add_argument("--seeds", type=int, help="default: 200 for grid, else 10")
    args = parser.parse_args()
    if args.comparison in ("grid", "epsilon") and not args.networks:
        parser.error(f"{args.comparison} needs at least one network file")
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    options = args.samplers, args.seeds or (200 if args.comparison == "grid" else 10)
    match args.comparison:
        case "grid":
            print_table([compare_on_grid(path, *options) for path in args.networks])
        case "epsilon":
            print_table(
                [row for path in args.networks for row in compare_on_epsilon(path, *options)]
            )
        case "functions":
            print_table([compare_on_function(name, *options) for name in TEST_FUNCTIONS])
        case "cost":
            print_table(
                [compare_proposal_time(count, args.samplers) for count in (100, 1000, 5000)]
            )


if __name__ == "__main__":
    main()
