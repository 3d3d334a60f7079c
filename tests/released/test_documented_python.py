"""The functions, classes, members of Results and figures of release 0.1.0."""

import io
import threading
from pathlib import Path

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import optuna
import pytest
from matplotlib.figure import Figure
from scipy.sparse.csgraph import connected_components
from scipy.stats import hypergeom

import sweep

GRID = {"name": "admsc", "beta": [1.0, 1.4], "k": range(3, 6)}


@pytest.fixture(scope="module")
def trials(results):
    """The unperturbed trials on the network itself, best first."""
    trials = results.current.query("perturbation == 'none' and null_graph.isna()")
    return trials.sort_values("modularity", ascending=False)


@pytest.fixture(scope="module")
def newman_id(trials):
    """A trial of 2 modules that has replicates and is not the best."""
    return trials.query("method == 'newman'")["trial_id"].item()


@pytest.fixture
def ax():
    return Figure().subplots()


def test_run_applies_its_keywords(network_file, complexes_file, capsys):
    results = sweep.run(
        study=sweep.Study(methods=[GRID]),
        out="store",
        network=nx.read_weighted_edgelist(network_file),
        references=[complexes_file],
        backend="local",
        address=None,
        workers=1,
        progress=False,
    )
    assert capsys.readouterr() == ("", "")
    assert results.best()[["k", "complexes_fraction"]].tolist() == [5, 1]
    assert isinstance(results, sweep.Results)
    assert sweep.load("store").trials.equals(results.trials)


def test_run_raises_a_value_error_for_an_address_with_a_scheme(network_file):
    with pytest.raises(ValueError, match="HOST:PORT") as raised:
        sweep.run(network_file, address="ray://127.0.0.1:0")
    assert isinstance(raised.value, sweep.InputError)


def test_estimate_counts_the_study_and_stores_nothing(network_file, complexes_file):
    study = sweep.Study(methods=[GRID], search={"objective": "complexes_mmr"})
    fields = sweep.estimate(
        study=study, network=network_file, references=[complexes_file], workers=2
    )
    assert (fields["trials"], fields["decompositions"], fields["workers"]) == (6, 2, 2)
    assert fields["estimated_core_seconds"] / fields["estimated_seconds"] == pytest.approx(2, 0.11)
    assert fields["estimated_gb_a_worker"] == pytest.approx(0.3, abs=0.1)
    assert 0 < fields["estimated_store_mb"] < 0.1
    assert list(Path().iterdir()) == []


def test_cluster_depends_on_the_seed(network_file):
    settings = {"network": network_file, "method": "admsc", "linkage": "kmeans", "k": 20}
    default = sweep.cluster(**settings)
    assert default.equals(sweep.cluster(**settings, seed=0))
    assert not default.equals(sweep.cluster(**settings, seed=1))


def test_score_follows_the_documented_formulas():
    Path("edges.txt").write_text("A B\nB C\nA C\nC D\nD E\nE F\nD F\nF G\nG H\n")
    Path("modules.txt").write_text("A B C\nD E F G\n")
    Path("known.txt").write_text("A B C D\nE F G\nA E H\n")
    scores = sweep.score(network="edges.txt", modules="modules.txt", references=["known.txt"])
    accuracy = np.sqrt(7 / 10 * 6 / 9)
    expected = {
        "n_modules": 2,
        "largest_module": 4,
        "coverage": 7 / 8,
        "size_cv": np.std([3, 4], ddof=1) / 3.5,
        "modularity": 7 / 9 - (7**2 + 10**2 + 1) / 18**2,
        "cohesion": 6 / 7 + 8 / 10,
        "known_jaccard_c": 7 * 0.75 / 8,
        "known_pr_c": 7 * 0.75 / 8,
        "known_jaccard_g": (7 * 0.75 + 3 / 3) / 10,
        "known_pr_g": (7 * 0.75 + 3 / 3) / 10,
        "known_fraction": 2 / 3,
        "known_precision": 1,
        "known_f_measure": 0.8,
        "known_accuracy": accuracy,
        "known_mmr": 0.5,
        "known_composite": 2 / 3 + accuracy + 0.5,
    }
    assert {name: scores[name] for name in expected} == pytest.approx(expected)


def test_best_top_and_pareto_rank_the_unperturbed_trials(results, trials):
    assert results.top(None)["modularity"].tolist() == trials["modularity"].tolist()
    assert results.best()["modularity"] == trials["modularity"].max()
    assert results.best(by="size_cv")["size_cv"] == trials["size_cv"].min()
    assert results.top(count=3, by="n_modules")["k"].tolist() == [7, 7, 5]
    assert set(results.pareto(by=["modularity", "n_modules"])["k"]) == {5, 7}


def test_modules_labels_and_members_agree(results, newman_id):
    modules = results.modules(trial_id=newman_id)
    assert list(modules.index) == list(results.names) == [f"P{i:02}" for i in range(90)]
    assert modules.tolist() == results.labels(trial_id=newman_id).tolist()
    assert results.members(trial_id=newman_id).set_index("protein")["module"].equals(modules)
    assert (modules.nunique(), results.modules().nunique(), results.labels().max()) == (2, 5, 4)


def test_module_table_describes_each_module(results, newman_id, network_file):
    table = results.module_table(trial_id=newman_id, fdr=0.01)
    graph = nx.read_weighted_edgelist(network_file)
    row = table.iloc[0]
    assert row["size"] == len(row["proteins"]) == (results.labels(newman_id) == 0).sum()
    assert row["density"] == pytest.approx(nx.density(graph.subgraph(row["proteins"])))
    assert row["conductance"] == pytest.approx(
        nx.conductance(graph, row["proteins"], None, "weight")
    )
    assert table["stability"].tolist() == results.stability(newman_id).modules.tolist()


def test_enrichment_gives_hypergeometric_tails_up_to_the_fdr(results, newman_id):
    table = results.enrichment(trial_id=newman_id, fdr=1)
    sizes = np.bincount(results.labels(newman_id))[table["module"]]
    assert table["p"].tolist() == pytest.approx(hypergeom.sf(table["overlap"] - 1, 90, 18, sizes))
    assert len(results.enrichment(newman_id)) == (table["fdr"] <= 0.05).sum() < len(table)


def test_stability_and_where_average_over_the_replicates(results, newman_id):
    replicates = results.current.query("twin_id == @newman_id and fraction > 0")
    labels = np.array([results.labels(trial_id) for trial_id in replicates["trial_id"]])
    together, own = labels[:, 1:] == labels[:, :1], results.labels(newman_id)
    found = results.where(protein="P00", trial_id=newman_id)
    assert found.module == own[0]
    assert found.confidence == pytest.approx(together[:, own[1:] == own[0]].mean())
    assert found.partners["together"].sum() == pytest.approx(together.mean(axis=0).sum())
    modules, proteins = results.stability(trial_id=newman_id, fraction=0.3)
    expected = together[replicates["fraction"] == 0.3][:, own[1:] == own[0]].mean()
    assert (len(modules), proteins["P00"]) == (2, pytest.approx(expected))


def test_robustness_area_and_compare_summarise_the_replicates(results, newman_id):
    best_id, selection = results.best()["trial_id"], "perturbation == 'add' and not null"
    curves = results.robustness(score="modularity").query(selection)
    curve, other = (curves[curves["trial_id"] == trial_id] for trial_id in (best_id, newman_id))
    values = results.current.query("twin_id == @best_id and perturbation == 'add'")
    first, second = values.query("fraction == 0.3")["modularity"]
    mean, margin = (first + second) / 2, 12.7062 * abs(first - second) / 2
    interval = curve[["low", "mean", "high"]].iloc[-1].tolist()
    assert interval == pytest.approx([mean - margin, mean, mean + margin], abs=1e-5)
    areas = results.robustness_area(score="modularity").query(selection).set_index("trial_id")
    area = np.trapezoid(curve["mean"], curve["fraction"]) / 0.3
    assert areas.loc[best_id, "low"] < areas.loc[best_id, "mean"] == pytest.approx(area)
    lead = results.compare(first=best_id, second=newman_id, score="modularity").query(selection)
    assert lead["mean"].tolist() == pytest.approx(curve["mean"].to_numpy() - other["mean"])


def test_to_optuna_stores_a_grid_by_method_name(results):
    study = results.to_optuna(search="admsc", storage="sqlite:///study.db")
    stored = optuna.load_study(study_name=study.study_name, storage="sqlite:///study.db")
    assert (len(stored.trials), stored.best_value) == (6, results.best()["modularity"])


def test_export_writes_the_given_trial(results, newman_id):
    results.export(file="modules.gmt", format="gmt", trial_id=newman_id, consensus=False)
    modules = [line.split("\t")[2:] for line in Path("modules.gmt").read_text().splitlines()]
    assert modules == results.module_table(newman_id)["proteins"].tolist()


def test_results_repr_shows_the_best_trial_in_a_notebook(results):
    assert results.best()["trial_id"] in results._repr_html_()


def get_plotted_values(ax):
    """Return the coordinates of the lines and the lengths of the bars."""
    values = [value for line in ax.lines for value in line.get_xydata().flat]
    values += [value for bars in ax.containers for value in bars.datavalues]
    return set(np.round(values, 9))


def test_plot_without_ax_draws_on_a_new_pyplot_figure(results):
    figure = results.plot.sizes().figure
    figure.savefig(file := io.BytesIO(), format="pdf")
    assert (figure, file.getvalue()[:4]) == (plt.gcf(), b"%PDF")
    plt.close(figure)


@pytest.mark.parametrize("name", ["against_k", "against_beta"])
def test_parameter_plots_draw_the_score_of_the_selected_trials(results, trials, name, ax):
    selection = {"method": "admsc", "refine": False, "beta": [1.0, 1.4], "linkage": "complete"}
    assert getattr(results.plot, name)(score="cohesion", ax=ax, **selection) is ax
    cohesion = trials.groupby("method")["cohesion"].max().round(9)
    assert set(cohesion) & get_plotted_values(ax) == {cohesion["admsc"]}


def test_plot_landscape_marks_the_best_trial(results, ax):
    (star,) = results.plot.landscape(score="n_modules", linkage="complete", ax=ax).lines
    assert star.get_xydata().tolist() == [results.best("n_modules")[["k", "beta"]].tolist()]


def test_partition_plots_draw_the_given_trial(results, newman_id):
    sizes, adjacency, enrichment = Figure().subplots(3)
    results.plot.sizes(trial_id=newman_id, ax=sizes)
    assert get_plotted_values(sizes) == set(np.bincount(results.labels(newman_id)))
    results.plot.adjacency(trial_id=newman_id, ax=adjacency)
    order = results.labels(newman_id).argsort(kind="stable")
    expected = results.graph.toarray()[order][:, order] > 0
    assert np.array_equal(adjacency.images[0].get_array(), expected)
    results.plot.enrichment(trial_id=newman_id, reference="planted", ax=enrichment)
    assert round(-np.log10(results.enrichment(newman_id)["fdr"].min()), 9) in (
        get_plotted_values(enrichment)
    )


def test_spectral_plots_draw_the_network_and_the_given_trial(results, trials):
    degrees, eigenvalues, diffusion_map = Figure().subplots(3)
    graph = nx.from_scipy_sparse_array(results.graph)
    expected = [[degree, count] for degree, count in enumerate(nx.degree_histogram(graph)) if count]
    assert results.plot.degrees(ax=degrees).lines[0].get_xydata().tolist() == expected
    trial_id = trials.query("beta == 1 and k == 3")["trial_id"].item()
    values = results.plot.eigenvalues(trial_id=trial_id, ax=eigenvalues).lines[0].get_ydata()
    assert values == pytest.approx(nx.normalized_laplacian_spectrum(graph)[:3], abs=1e-6)
    lines = results.plot.diffusion_map(trial_id=trial_id, ax=diffusion_map).lines
    assert [len(line.get_xdata()) for line in lines] == list(np.bincount(results.labels(trial_id)))


def test_comparison_plots_draw_the_given_scores(results, trials):
    methods, robustness, pareto = Figure().subplots(3)
    results.plot.methods(score="n_modules", trial_ids=trials["trial_id"].tolist(), ax=methods)
    assert get_plotted_values(methods) == {2, 3, 5, 7}
    results.plot.robustness(score="modularity", perturbation="add", ax=robustness)
    curves = results.robustness("modularity").query("fraction > 0").round(9)
    is_drawn = curves["mean"].isin(get_plotted_values(robustness))
    assert is_drawn.equals(curves["perturbation"] == "add")
    results.plot.pareto(by=["cohesion", "n_modules"], ax=pareto)
    assert get_plotted_values(pareto) == {2, 3, 5, 7, *trials["cohesion"].round(9)}


def test_plot_search_draws_each_proposal_and_rejects_a_grid(results, run_study, ax):
    searched = run_study(GRID, search={"sampler": "random", "trials": 3})
    searched.plot.search(ax=ax)
    assert get_plotted_values(ax) == {1, 2, 3, *searched.current["modularity"].round(9)}
    with pytest.raises(sweep.InputError, match="search"):
        results.plot.search(ax=ax)


class Support(sweep.Parameters):
    weighted: bool = False
    least: float = 1.0
    depth: int = 1
    note: str | None = None


def count_common_neighbours(graph, *, weighted):
    links = graph if weighted else graph.sign()
    return (links @ links).multiply(graph.sign())


def cut_weak_edges(graph, support, *, least):
    return connected_components(support >= least)[1]


def test_method_runs_with_the_common_parameters(run_study, clique_file):
    method = sweep.Method(
        "support", Support, prepare=count_common_neighbours, cluster=cut_weak_edges
    )
    entry = {"name": method, "least": [1, 4], "refine": False, "max_size": [None, 8]}
    trials = run_study(entry, network={"path": clique_file}).trials
    assert set(trials["method"]) == {"support"}
    assert trials.query("least == 1 and max_size.isna()")["n_modules"].item() == 8
    assert trials.query("max_size == 8")["largest_module"].tolist() == [8, 8]


def test_method_shares_the_largest_preparation_among_threads(network_file):
    barrier, prepared_depths = threading.Barrier(2), []

    def prepare(graph, *, depth):
        prepared_depths.append(depth)
        return np.arange(graph.shape[0])

    def cluster(graph, prepared, *, depth, seed):
        assert (type(seed), prepared.flags.writeable, graph.format) == (int, False, "csr")
        barrier.wait(timeout=60)
        return prepared % depth - 1

    functions = {"prepare": prepare, "cluster": cluster}
    method = sweep.Method(
        name="modulo",
        parameters=Support,
        largest="depth",
        version="1",
        thread_safe=True,
        **functions,
    )
    study = sweep.Study(methods=[{"name": method, "depth": [2, 5]}])
    trials = sweep.run(study, network=network_file, backend="local", workers=2).trials
    assert (sorted(trials["coverage"]), prepared_depths) == ([0.5, 0.8], [5])


def test_method_version_is_part_of_the_trial_id(run_study):
    def get_trial_id(version):
        method = sweep.Method("own", Support, cluster=lambda graph, _: [0] * 90, version=version)
        return run_study({"name": method}).best()["trial_id"]

    assert get_trial_id("1") == get_trial_id("1") != get_trial_id("2")


def test_method_check_and_memory_apply_before_any_trial(network_file):
    def check(graph, *, depth):
        if depth > graph.shape[0]:
            raise sweep.InputError("depth exceeds the node count")

    def estimate_study(depth):
        study = sweep.Study(methods=[{"name": method, "depth": depth}])
        return sweep.estimate(study, network=network_file)

    functions = {"cluster": lambda graph, _: [0] * 90, "memory": lambda graph, depth: depth * 1e7}
    method = sweep.Method("own", Support, check=check, version="1", **functions)
    assert estimate_study(20)["estimated_gb_a_worker"] == 0.5
    with pytest.raises(sweep.InputError, match="depth exceeds the node count"):
        estimate_study(91)


def propose_points(trial_count, **options):
    study = optuna.create_study(sampler=sweep.FireflySampler(**{"seed": 0} | options))
    study.optimize(lambda trial: (trial.suggest_float("x", -5, 5) - 2) ** 2, n_trials=trial_count)
    return np.array([trial.params["x"] for trial in study.trials])


def test_firefly_sampler_finds_the_minimum_reproducibly():
    points = propose_points(60)
    assert abs(points - 2).min() < 0.1
    assert propose_points(1)[0] == points[0] != propose_points(1, seed=1)[0]


def test_firefly_sampler_moves_by_the_documented_formula():
    points = propose_points(4, fireflies=2, attractiveness=0.6, absorption=2, randomness=0.002)
    better, worse = sorted([0, 1], key=lambda index: abs(points[index] - 2))
    distance = points[better] - points[worse]
    step = 0.6 * np.exp(-2 * (distance / 10) ** 2) * distance
    assert points[worse + 2] == pytest.approx(points[worse] + step, abs=0.02)
