"""The commands, options, exit statuses and recipes of release 0.1.0."""

import io
import json
import signal
import socket
import subprocess
import sys
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest

import sweep

STUDY = 'methods = [{ name = "admsc", beta = [1.0, 1.4], k = [3, 5, 7] }]\n'
FAULTY_METHOD = """
import os
import sweep

class Fault(sweep.Parameters):
    signal: int = 0

def cluster(graph, prepared, *, signal):
    os.kill(os.getpid(), signal)
    raise RuntimeError("no labels")

FAULTY = sweep.Method("faulty", Fault, cluster=cluster)
"""


@pytest.fixture
def study_file(network_file):
    Path("study.toml").write_text(f"{STUDY}network.path = '{network_file}'")
    return "study.toml"


@pytest.fixture
def closed_address():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{reserved.getsockname()[1]}"


def read_tsv(text):
    return pd.read_csv(io.StringIO(text), sep="\t", index_col="protein")


def parse_fields(text):
    return dict(line.split(": ") for line in text.splitlines())


def test_run_applies_its_options(run_command, network_file, complexes_file):
    Path("study.toml").write_text(STUDY)
    inputs = "--network", network_file, "--reference", complexes_file
    output = run_command(
        "run", "study.toml", *inputs, "--out", "store", "--backend", "local", "--workers", 1
    )
    results = sweep.load("store")
    assert results.best()["trial_id"] in output.out
    assert results.best()[["k", "complexes_fraction"]].tolist() == [5, 1]
    expected = {"computed": 6, "decompositions": 2, "reused": 4, "backend": "local", "workers": 1}
    assert results.manifest["last_run"].items() >= expected.items()


def test_run_defaults_to_a_store_named_after_the_study(run_command, study_file):
    run_command("run", study_file, "--backend", "auto", "--workers", 1)
    assert len(sweep.load("runs/study").trials) == 6


def test_run_on_a_network_ends_with_the_report(run_command, clique_file):
    output = run_command("run", clique_file, "--backend", "local")
    assert "runs/cliques/report.html" in output.out
    assert "H04" in Path("runs/cliques/report.html").read_text("utf-8")
    assert sweep.load("runs/cliques").best()["n_modules"] == 8


def test_dry_run_prints_the_estimate_and_stores_nothing(run_command, study_file, closed_address):
    output = run_command(
        "run", study_file, "--dry-run", "--workers", 1, "--address", closed_address
    )
    fields = parse_fields(output.out)
    assert fields.keys() == sweep.estimate(study_file).keys()
    assert [fields[name] for name in ("trials", "decompositions", "workers")] == ["6", "2", "1"]
    assert list(Path().iterdir()) == [Path(study_file)]


def test_run_rejects_an_address_without_a_listener(run_command, study_file, closed_address):
    output = run_command(
        "run", study_file, "--backend", "ray", "--address", closed_address, status=2
    )
    assert f"cannot reach Ray at {closed_address}" in output.err


def test_run_rejects_an_unknown_key_and_suggests_the_nearest(run_command, network_file):
    Path("study.toml").write_text(f"{STUDY}search.objectiv = 'cohesion'")
    output = run_command("run", "study.toml", "--network", network_file, status=2)
    assert (output.out, "objective" in output.err) == ("", True)


@pytest.mark.parametrize(
    ("number", "status"), [(0, 1), (signal.SIGINT, 130), (signal.SIGTERM, 143)]
)
def test_run_exit_status_reports_a_failure_or_a_signal(network_file, number, status):
    Path("faulty.py").write_text(FAULTY_METHOD)
    Path("study.toml").write_text(f'methods = [{{ name = "faulty:FAULTY", signal = {number} }}]')
    arguments = "run", "study.toml", "--backend", "local", "--network", network_file
    process = subprocess.run(
        [sys.executable, "-m", "sweep", *arguments], capture_output=True, text=True, timeout=300
    )
    assert process.returncode == status, process.stderr
    assert ("sweep run study.toml" if number else "no labels") in process.stdout + process.stderr


def test_python_run_raises_keyboard_interrupt_on_a_signal(network_file):
    script = f"""{FAULTY_METHOD}
try:
    study = sweep.Study(methods=[dict(name=FAULTY, signal={signal.SIGTERM})])
    sweep.run(study, network={str(network_file)!r}, backend="local")
except KeyboardInterrupt:
    print("interrupted")
"""
    Path("script.py").write_text(script)
    output = subprocess.check_output([sys.executable, "script.py"], text=True, timeout=300)
    assert output == "interrupted\n"


def test_cluster_prints_the_labels_of_the_same_trial_in_a_study(
    run_command, run_study, network_file
):
    output = run_command("cluster", network_file, "beta=1.2", "k=9", "linkage=kmeans", "seed=3")
    expected = run_study({"name": "admsc", "beta": 1.2, "k": 9, "linkage": "kmeans"}, seed=3)
    assert read_tsv(output.out)["module"].to_dict() == expected.modules().to_dict()


def test_cluster_takes_a_method_and_network_keys(run_command):
    Path("edges.tsv").write_text("=A\tB\t0.9\nB\tC\t0.8\nC\tD\t0.1\n")
    output = run_command("cluster", "edges.tsv", "--method", "newman", "k=1", "min_weight=0.5")
    assert output.out == "protein\tmodule\n'=A\t0\nB\t0\nC\t0\nD\t-1\n"


def test_inspect_prints_the_format_and_the_dropped_rows(run_command):
    Path("edges.tsv").write_text("A\tB\t0.9\nB\tC\t0.2\nC\tA\t0.1\n")
    output = run_command("inspect", "edges.tsv", "min_weight=0.5")
    assert "edgelist" in output.out
    assert "below_min_weight: 2" in output.out


def test_score_prints_text_or_json(run_command, network_file, complexes_file):
    arguments = "score", network_file, complexes_file, "--reference", complexes_file
    scores = json.loads(run_command(*arguments, "--json", "weighted=false").out)
    assert scores == sweep.score(network_file, complexes_file, [complexes_file], weighted=False)
    fields = parse_fields(run_command(*arguments).out)
    assert (float(fields["n_modules"]), float(fields["complexes_composite"])) == (5, 3)


def test_show_prints_the_best_trial(run_command, results, store_directory):
    assert results.best()["trial_id"] in run_command("show", store_directory).out


def test_report_writes_the_page_and_prints_its_path(run_command, network_file):
    study = sweep.Study(methods=[{"name": "newman"}])
    results = sweep.run(study, "store", network=network_file, backend="local")
    assert run_command("report", "store", "-o", "first.html").out.strip() == "first.html"
    assert results.report(path="second.html") == Path("second.html")
    for name in "first.html", "second.html":
        assert results.best()["trial_id"] in Path(name).read_text("utf-8")


def test_export_writes_the_best_trial_as_tsv_by_default(run_command, results, store_directory):
    text = run_command("export", store_directory).out
    assert text == run_command("export", store_directory, "--format", "tsv").out
    columns = ["module", "confidence", "stability"]
    expected = results.members().set_index("protein")[columns]
    assert read_tsv(text)[columns].to_numpy() == pytest.approx(expected.to_numpy(), abs=1e-3)


def test_export_writes_a_chosen_trial_as_graphml(run_command, results, store_directory):
    trial_id = results.best("n_modules")["trial_id"]
    run_command("export", store_directory, "--format", "graphml", "--trial", trial_id, "-o", "out")
    graph = nx.read_graphml("out")
    modules = {node["name"]: node["module"] for node in graph.nodes.values()}
    assert modules == results.modules(trial_id).to_dict()
    assert graph.size("weight") == pytest.approx(results.graph.sum() / 2)


def test_complexes_recipe_exports_the_cliques(run_command, clique_file, cliques):
    Path("study.toml").write_text(run_command("init", "complexes").out)
    run_command("run", "study.toml", "--network", clique_file, "--out", "out", "--backend", "local")
    lines = run_command("export", "out", "--consensus", "--format", "gmt").out.splitlines()
    modules = [sorted(line.split("\t")[2:]) for line in lines]
    assert all(clique in modules for clique in cliques)
    table = read_tsv(run_command("export", "out", "--consensus").out)
    assert table.groupby("module").size().tolist() == list(map(len, modules))
    assert table[["confidence", "support", "cohesiveness"]].stack().between(0, 1).all()
    run_command("export", "out", "--consensus", "--format", "graphml", "-o", "out.graphml")
    assert all(node["modules"] for node in nx.read_graphml("out.graphml").nodes.values())


@pytest.mark.parametrize(
    ("recipe", "trial_count"),
    [
        ("balanced", 6 * 18 * 3),
        ("demo", 6 * 39),
        ("fa-shc", 60),
        ("grid", 1089),
        ("search-beta", 20 * 29 * 2),
        ("yeast-string", 6 * 20),
    ],
)
def test_init_prints_a_valid_recipe(run_command, recipe, trial_count):
    assert recipe in run_command("init", "--help").out
    Path("study.toml").write_text(run_command("init", recipe).out)
    nx.write_edgelist(nx.ring_of_cliques(20, 6), "edges.txt", data=False)
    output = run_command("run", "study.toml", "--network", "edges.txt", "--dry-run")
    assert parse_fields(output.out)["trials"] == str(trial_count)


def test_robustness_recipe_replaces_up_to_all_edges(run_command, clique_file):
    Path("study.toml").write_text(run_command("init", "robustness").out)
    curves = sweep.run("study.toml", network=clique_file, backend="local").robustness()
    assert set(curves["fraction"]) == {0, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 1}
    assert (set(curves["perturbation"]), set(curves["null"])) == ({"replace"}, {False, True})


def test_init_defaults_to_the_grid_recipe(run_command):
    assert run_command("init").out == run_command("init", "grid").out != ""
