"""The study tables of release 0.1.0, except [network] and [references]."""

import igraph
import pytest

import sweep

K_RANGE = {"name": "admsc", "k": {"low": 2, "high": 9}}
BETA_RANGE = {"name": "admsc", "beta": {"low": 1.0, "high": 2.0}, "k": 5}


def test_methods_expand_values_lists_and_ranges(run_study):
    beta = {"low": 1, "high": 1.2, "step": 0.1}
    entries = {"name": "admsc", "beta": beta, "k": [3, 5]}, {"name": "admsc", "beta": 1.1, "k": 3}
    trials = run_study(*entries, seed=7).trials
    expected = [(beta, k, 7) for beta in (1.0, 1.1, 1.2) for k in (3, 5)]
    assert sorted(trials[["beta", "k", "seed"]].itertuples(index=False)) == expected


def test_objective_and_constraints_choose_the_best(run_study):
    constraints = {"n_modules": {"min": 4, "max": 6}}
    search = {"sampler": "grid", "objective": "largest_module", "constraints": constraints}
    results = run_study(K_RANGE, search=search)
    assert (len(results.trials), sorted(results.top()["k"])) == (8, [4, 5, 6])
    assert results.best()["largest_module"] == results.top()["largest_module"].min()


def test_objective_list_gives_a_pareto_front(run_study):
    results = run_study(K_RANGE, search={"objective": ["modularity", "n_modules"]})
    assert {5, 9} <= set(results.pareto()["k"]) <= {5, 6, 7, 8, 9}


def test_average_judges_a_trial_by_its_replicates(run_study):
    average = {"perturbation": "remove", "fraction": 0.2, "replicates": 3}
    results = run_study(K_RANGE | {"k": [3, 5]}, search={"objective": "ari", "average": average})
    replicates = results.trials.query("perturbation == 'remove' and fraction == 0.2")
    assert len(replicates) == 6
    assert results.best()["ari"] == pytest.approx(replicates.groupby("k")["ari"].mean().max())


@pytest.mark.parametrize(
    ("sampler", "options"),
    [("random", {}), ("tpe", {"n_startup_trials": 2}), ("firefly", {"fireflies": 2})],
)
def test_sampler_proposes_the_parameters_in_over(run_study, sampler, options):
    search = {"sampler": sampler, "trials": 5, "batch": 2, "over": ["beta"], "options": options}
    results = run_study(BETA_RANGE | {"k": [3, 5]}, search=search)
    assert results.trials.groupby("beta").size().tolist() == [2] * 5
    assert set(results.trials["beta"]) <= {step / 50 for step in range(50, 101)}
    assert results.search["sampler"].tolist() == [sampler] * 5
    study = results.to_optuna(results.search["search_id"][0])
    assert study.best_value == results.best()["modularity"]


def test_ladder_raises_epsilon_in_equal_steps(run_study):
    entry = {"name": "shc", "epsilon": {"low": 1e-4, "high": 0.5}}
    epsilons = run_study(entry, search={"sampler": "ladder", "trials": 4}).trials["epsilon"]
    steps = epsilons.sort_values().diff().dropna().tolist()
    assert steps == pytest.approx([steps[0]] * 3, rel=0.01)


def test_log_range_is_sampled_on_a_log_scale(run_study):
    entry = {"name": "shc", "epsilon": {"low": 1e-9, "high": 0.5, "log": True}}
    trials = run_study(entry, search={"sampler": "random", "trials": 9}).trials
    assert trials["epsilon"].median() < 0.01


@pytest.mark.parametrize(("stop", "count"), [({"patience": 4}, 6), ({"timeout": 1e-9}, 3)])
def test_search_stops_after_the_batch_that_reaches_the_limit(run_study, stop, count):
    search = {"sampler": "random", "objective": "n_modules", "batch": 3}  # constant at k = 5
    assert len(run_study(BETA_RANGE, search=search | stop).search) == count


def test_robustness_applies_each_perturbation_and_scores_agreement(run_study):
    perturbations = ["add", "remove", "replace", "rewire"]
    robustness = {"perturbation": perturbations, "fraction": 0.2, "replicates": 2}
    results = run_study({"name": "admsc", "k": 5}, robustness=robustness)
    replicates = results.trials.query("fraction == 0.2")
    indices = replicates.groupby("perturbation")["replicate"].agg(sorted).to_dict()
    assert indices == {name: [0, 1] for name in perturbations}
    assert replicates["achieved_fraction"].tolist() == pytest.approx([0.2] * 8, abs=0.01)
    assert results.trials["null_graph"].isna().all()
    trial = replicates.query("perturbation == 'add'").iloc[0]
    labels = [results.labels(trial[column]).tolist() for column in ("trial_id", "twin_id")]
    expected = [
        igraph.compare_communities(*labels, name) for name in ("adjusted_rand", "nmi", "vi")
    ]
    assert trial[["ari", "nmi", "vi"]].tolist() == pytest.approx(expected)


@pytest.mark.parametrize(("of", "count"), [("best", 1), (2, 2), ("all", 3)])
def test_robustness_repeats_the_chosen_trials_on_null_graphs(run_study, of, count):
    robustness = {"of": of, "fraction": [0.1], "replicates": 2, "null": True}
    results = run_study(K_RANGE | {"k": [3, 5, 7]}, robustness=robustness)
    repeated = results.trials.query("fraction == 0.1").groupby("null_graph")["k"].agg(sorted)
    assert repeated.to_dict() == dict.fromkeys([0, 1], sorted(results.top(count)["k"]))


@pytest.mark.parametrize(
    ("consensus", "expected_sizes"),
    [
        ({}, range(5, 13)),
        ({"min_size": 9}, range(9, 13)),
        ({"min_score": 1000}, []),
        ({"min_support": 1}, []),
        ({"max_overlap": 0}, range(5, 13)),
    ],
)
def test_consensus_keys_select_among_the_cliques(
    run_study, clique_file, cliques, consensus, expected_sizes
):
    entry = {"name": "newman", "k": [1, 7, 8]}  # no clique is a module at k = 1
    table = run_study(entry, network={"path": clique_file}, consensus=consensus).consensus
    modules = [sorted(proteins) for proteins in table["proteins"]]
    assert {len(clique) for clique in cliques if clique in modules} == set(expected_sizes)
    if "max_overlap" in consensus:
        assert table["proteins"].explode().is_unique


def test_rho_weighs_edge_counts_against_weights(run_study, network_file):
    def compute_cohesion(rho, weighted):
        method = sweep.Method("thirds", sweep.Parameters, cluster=lambda *_: [0, 1, 2] * 30)
        network = {"path": network_file, "weighted": weighted}
        return run_study({"name": method}, network=network, scores={"rho": rho}).best()["cohesion"]

    unweighted = pytest.approx(compute_cohesion(0, False))
    assert compute_cohesion(1, True) == unweighted != compute_cohesion(0, True)


@pytest.mark.parametrize(("key", "value"), [("trial_seconds", 600), ("memory_gb", 0.1)])
def test_local_backend_rejects_a_limit_that_it_cannot_meet(run_study, key, value):
    with pytest.raises(sweep.InputError, match=f"limits.{key}"):
        run_study(K_RANGE, limits={key: value})


def test_memory_gb_caps_the_workers(network_file):
    study = sweep.Study(methods=[K_RANGE], limits={"memory_gb": 0.5})
    assert sweep.estimate(study, network=network_file, workers=2)["workers"] == 1
