import signal
import tomllib
from pathlib import Path

import igraph
import numpy as np
import pytest

import sweep
from algorithms.clustering.leiden import cluster_graph, compute_weighting
from algorithms.graph import build_graph
from algorithms.labels import list_members
from algorithms.synthetic import plant_modules, planted_scale_free
from sweep.runner import pool
from tests.graphs import BARBELL, make_clique, make_star, make_union
from tests.sweep.fault_injection import read_trial_rows
from tests.sweep.processes import spawn_driver
from tests.sweep.studies import CONFIGS_DIRECTORY, get_run_counts, run_study

RECIPES = ["multiscale", "complexes"]
LEIDEN = {"name": "leiden", "quality": "cpm", "resolution": [0.1, 0.4]}


def make_random_graph(node_count, mean_degree, seed=0):
    return planted_scale_free(node_count, 1, mixing=0, mean_degree=mean_degree, seed=seed)[0]


def make_planted_graph():
    return plant_modules(make_random_graph(700, 5), [*range(6, 16)] * 2, density=0.75, seed=0)


def run_recipe(name, graph, out="out", **consensus):
    tables = tomllib.loads((CONFIGS_DIRECTORY / f"{name}.toml").read_text())
    tables["consensus"] |= consensus
    return sweep.run(sweep.Study(**tables), out, network=graph, backend="local", progress=False)


def list_modules(results):
    return [set(map(int, proteins)) for proteins in results.consensus["proteins"]]


def compute_best_jaccard(results, labels):
    modules = list_modules(results)
    planted = map(set, list_members(labels))
    return np.array([max(len(p & m) / len(p | m) for m in modules) for p in planted])


@pytest.mark.parametrize("recipe", RECIPES)
def test_recipe_finds_planted_modules_and_few_others(recipe):
    graph, labels = make_planted_graph()
    results = run_recipe(recipe, graph)
    planted = list(map(set, list_members(labels)))
    is_false = [max(len(module & p) for p in planted) < 3 for module in list_modules(results)]
    assert np.mean(is_false) <= 0.05
    assert np.mean(compute_best_jaccard(results, labels) >= 0.5) >= 0.9
    assert results.consensus["q_value"].max() <= 0.05
    assert results.consensus["module"].tolist() == list(range(len(is_false)))


@pytest.mark.parametrize("recipe", RECIPES)
def test_recipe_gives_no_module_and_says_so_for_a_random_network(recipe):
    with pytest.warns(sweep.SweepWarning, match="no more structure .* than in random graphs"):
        results = run_recipe(recipe, make_random_graph(500, 6))
    assert results.consensus.empty
    assert results.memberships.empty
    assert "No modules" in results.report().read_text()
    everything = run_recipe(recipe, make_random_graph(500, 6), max_fdr=1)
    assert len(everything.consensus) > 20
    assert everything.consensus["q_value"].isna().all()
    assert everything.current["null_graph"].isna().all()


def test_weights_that_depend_only_on_the_proteins_give_no_module():
    rng = np.random.default_rng(3)
    source, target = np.nonzero(np.triu(rng.random((300, 300)) < 0.03, 1))
    abundance = rng.lognormal(0, 0.7, 300)
    graph = build_graph(300, source, target, abundance[source] * abundance[target])
    assert run_recipe("multiscale", graph).consensus.empty


def test_modules_that_only_weights_show_are_found_at_any_weight_scale():
    source, target = np.transpose(igraph.Graph.Lattice([20, 20], nei=3).get_edgelist())
    source, target = np.sort([source, target], axis=0)
    row, column = np.divmod(np.arange(400), 20)
    labels = np.int32(np.where((row % 5 < 3) & (column % 5 < 3), row // 5 * 4 + column // 5, -1))
    weight = np.where((labels[source] == labels[target]) & (labels[source] >= 0), 8.0, 1.0)
    small, large = (
        run_recipe("multiscale", build_graph(400, source, target, weight * 2.0**power), str(power))
        for power in (-40, 40)
    )
    for results in small, large:
        assert compute_best_jaccard(results, labels).min() >= 0.8


def test_hierarchy_nests_cliques_in_their_systems():
    rng, nodes = np.random.default_rng(0), np.arange(320)
    probability = np.where(nodes[:, None] // 40 == nodes // 40, 0.12, 0.003)
    probability[nodes[:, None] // 8 == nodes // 8] = 1
    graph = build_graph(320, *np.nonzero(np.triu(rng.random((320, 320)) < probability, 1)))
    results = run_recipe("multiscale", graph)
    table, modules = results.consensus, list_modules(results)
    clique, system = modules.index(set(range(8))), modules.index(set(range(40)))
    ancestors, pending = set(), [clique]
    while pending:
        ancestors.update(parents := table["parents"][pending.pop()])
        pending += list(parents)
    assert system in ancestors
    assert table["depth"][clique] > table["depth"][system]
    own = results.memberships.query("protein == @results.names[0]")
    assert own["size"].is_monotonic_increasing
    assert set(own["module"]) == {index for index, module in enumerate(modules) if 0 in module}


@pytest.mark.parametrize(
    ("graph", "reason"),
    [
        (BARBELL, "too small to rewire: it has 13 edges"),
        (make_clique(15), "too dense, or its degrees are too uneven"),
        (make_union(make_star(80), make_clique(3)), "too dense, or its degrees are too uneven"),
    ],
)
def test_network_that_cannot_be_rewired_gets_untested_modules(graph, reason):
    with pytest.warns(sweep.SweepWarning, match=f"untested .* {reason}"):
        results = run_recipe("multiscale", graph)
    assert len(results.consensus)
    assert results.consensus["q_value"].isna().all()
    assert results.current["null_graph"].isna().all()


def test_null_trials_repeat_the_pooled_trials_and_are_resumed():
    settings = {"replicates": 2, "null_graph_count": 2, "methods": "leiden"}
    results = run_study(LEIDEN, {"name": "newman"}, consensus=settings)
    counts = results.trials.fillna({"null_graph": -1}).groupby(["method", "null_graph"]).size()
    assert counts.to_dict() == {**{("leiden", n): 6 for n in (-1, 0, 1)}, ("newman", -1): 1}
    assert sweep.estimate(sweep.Study.parse(results.manifest["study"]))["trials"] == 19
    wider = run_study(LEIDEN, {"name": "newman"}, consensus=settings | {"null_graph_count": 3})
    assert get_run_counts(wider) == (6, 19, 0)


def test_unknown_pooled_method_is_rejected():
    with pytest.raises(sweep.InputError, match=r"consensus\.methods.*'leidn'"):
        run_study(LEIDEN, consensus={"methods": ["leidn"]})


def test_robustness_replicates_are_pooled_and_their_curves_are_unchanged():
    robustness = {"perturbation": "remove", "fraction": 0.1, "replicates": 2, "of": "all"}
    plain = run_study(LEIDEN, robustness=robustness, out="plain")
    pooled = run_study(LEIDEN, robustness=robustness, consensus={})
    assert pooled.robustness().equals(plain.robustness())
    assert pooled.trials["null_graph"].value_counts().tolist() == [2 * 3] * 3


def test_large_study_runs_only_a_sample_on_null_graphs(monkeypatch):
    monkeypatch.setattr(pool, "MAX_POOLED_TRIALS", 7)
    entry = LEIDEN | {"resolution": [0.05, 0.1, 0.2, 0.3, 0.4]}
    trials = run_study(entry, consensus={"replicates": 2}).trials
    assert trials["null_graph"].value_counts().tolist() == [2 * 3] * 3
    assert trials["null_graph"].isna().sum() == 3 + 2 * 3


@pytest.mark.parametrize("has_other_method", [False, True])
def test_trial_that_fails_on_null_graphs_is_omitted_unless_it_is_the_only_one(has_other_method):
    graph, _ = make_planted_graph()

    def cluster(clustered, _):
        assert (clustered != graph).nnz == 0
        return cluster_graph(clustered, compute_weighting(clustered))

    entry = {"name": sweep.Method("failing", sweep.Parameters, cluster=cluster, version="1")}
    study = sweep.Study(methods=[entry, *[LEIDEN] * has_other_method], consensus={})
    results = sweep.run(study, "out", network=graph, backend="local", progress=False)
    assert results.manifest["significance"]["pooled_trial_count"] == 1 + has_other_method
    assert set(results.consensus["q_value"].notna()) == {has_other_method}


def test_replicates_of_the_best_trial_alone_do_not_change_the_consensus():
    robustness = {"perturbation": "remove", "fraction": 0.2, "replicates": 2}
    expected = run_study(LEIDEN, consensus={}).consensus.to_json()
    assert run_study(LEIDEN, consensus={}, robustness=robustness).consensus.to_json() == expected
    curves = run_study(LEIDEN, consensus={"replicates": 2}, robustness=robustness).robustness()
    assert curves["trial_id"].nunique() == 1


@pytest.mark.parametrize(
    ("shape", "expected"), [((20, 8), (20, 8)), ((20, 101), (20, 50)), ((500, 41), (125, 8))]
)
def test_sample_pool_shape_drops_graphs_before_parameter_sets(shape, expected):
    assert pool.sample_pool_shape(*shape) == expected


def test_summary_omits_robustness_if_no_trial_meets_the_constraints(run_command):
    search = {"constraints": {"modularity": {"min": 0.99}}}
    run_study(LEIDEN, consensus={"replicates": 1}, robustness={}, search=search)
    status, output, _ = run_command("show", "out")
    assert (status, "No trial meets" in output, "Agreement" in output) == (0, True, False)


def test_consensus_of_admsc_is_tested_against_null_graphs():
    results = run_study({"name": "admsc", "beta": [1.0, 1.4], "k": [5, 6, 7]}, consensus={})
    assert len(results.consensus) >= 6
    assert results.consensus["q_value"].max() <= 0.05


KILL_AFTER_NULL_TRIALS = f"""
import os
from sweep.store import writer
writer.FLUSH_INTERVAL_SECONDS = 0
add_trials = writer.StoreWriter.add_trials
def add_trials_and_die(self, finished):
    add_trials(self, finished)
    if any(trial.preparation.variant.null_graph == 1 and trial.twin for trial, _ in finished):
        self.flush()
        os.kill(os.getpid(), {signal.SIGKILL:d})
writer.StoreWriter.add_trials = add_trials_and_die
"""


def test_results_are_equal_on_threads_on_ray_and_after_a_kill():
    recipe = (CONFIGS_DIRECTORY / "multiscale.toml").read_text().replace("cates = 7", "cates = 2")
    Path("study.toml").write_text(f"network.synthetic = {{ nodes = 300, modules = 6 }}\n{recipe}")
    driver = spawn_driver("run", "study.toml", "--out", "killed", setup_code=KILL_AFTER_NULL_TRIALS)
    driver.communicate()
    assert driver.returncode == -signal.SIGKILL
    options = {
        "one": {"backend": "local", "workers": 1},
        "killed": {"backend": "local", "workers": 3},
        "ray": {"backend": "ray", "workers": 2},
    }
    one, resumed, on_ray = (
        sweep.run("study.toml", o, progress=False, **options[o]) for o in options
    )
    assert min(get_run_counts(resumed)[:2]) > 0
    assert len(one.consensus) >= 6
    for other in resumed, on_ray:
        assert other.consensus.to_json(double_precision=15) == one.consensus.to_json(
            double_precision=15
        )
        assert read_trial_rows(other.path) == read_trial_rows(one.path)


def test_default_study_has_the_multiscale_consensus_and_takes_own_keys():
    graph, _ = make_planted_graph()
    study = sweep.Study(consensus={"max_fdr": 0.01}, robustness={"fraction": 0.1, "replicates": 1})
    default = sweep.run(study, "default", network=graph, backend="local", progress=False)
    assert (
        default.consensus.to_json()
        == run_recipe("multiscale", graph, "default", max_fdr=0.01).consensus.to_json()
    )
    assert set(default.current["method"]) == {"admsc", "leiden"}
