"""The store's files and columns in release 0.1.0. Later versions may add more."""

import json
from pathlib import Path

import pandas as pd
import pytest

import sweep

COLUMNS = {
    "nodes.parquet": "node name",
    "edges.parquet": "source target weight",
    "trials": "trial_id method beta k linkage distance refine balance max_size seed perturbation "
    "fraction achieved_fraction replicate twin_id null_graph components status error seconds "
    "modularity size_cv cohesion coverage ari nmi vi n_modules largest_module known_composite",
    "labels": "trial_id labels",
    "references": "reference group title nodes",
    "search": "search_id method sampler number trial_id objectives values feasible",
    "consensus": "module size support cohesiveness nodes proteins confidence",
    "current": "trial_id",
}


@pytest.fixture(scope="module")
def store(clique_file, cliques, tmp_path_factory):
    directory = tmp_path_factory.mktemp("documented")
    (directory / "known.gmt").write_text("\t".join(["first", "Clique A", *cliques[0]]))
    (directory / "study.toml").write_text(f"""
        network.path = '{clique_file}'
        references.known.path = "known.gmt"
        methods = [{{ name = "admsc", k = [7, 8] }}]
        search.sampler = "random"
        [consensus]
    """)
    sweep.run(directory / "study.toml", directory / "store", backend="local").report()
    return directory / "store"


@pytest.mark.parametrize("table", COLUMNS)
def test_table_has_the_documented_columns(store, table):
    assert set(pd.read_parquet(store / table)) >= set(COLUMNS[table].split())


def test_tables_hold_the_network_the_labels_and_the_groups(store, cliques):
    tables = {name: pd.read_parquet(store / name) for name in COLUMNS}
    names = tables["nodes.parquet"].set_index("node")["name"]
    assert names.tolist() == [protein for clique in cliques for protein in clique]
    assert tables["edges.parquet"]["weight"].tolist() == [1] * 284
    best = tables["trials"].query("k == 8 and perturbation == 'none' and null_graph.isna()")
    best = best.merge(tables["current"]).merge(tables["labels"]).iloc[0]
    assert (best["status"], best["labels"].dtype) == ("ok", "int32")
    assert best["labels"].tolist() == ["ABCDEFGH".index(name[0]) for name in names]
    proposal = tables["search"].set_index("trial_id").loc[best["trial_id"]]
    assert [*proposal["objectives"], *proposal["values"]] == ["modularity", best["modularity"]]
    for table in "references", "consensus":
        assert cliques[0] in [names[nodes].tolist() for nodes in tables[table]["nodes"]]
    assert tables["references"][["reference", "group", "title"]].to_numpy().tolist() == [
        ["known", "first", "Clique A"]
    ]


def test_manifest_and_report_describe_the_last_run(store):
    manifest, results = json.loads((store / "study.json").read_text()), sweep.load(store)
    assert manifest == results.manifest
    assert manifest["format_version"] >= 1
    assert (list(manifest["references"]), manifest["last_run"]["failed"]) == (["known"], 0)
    assert manifest["consensus"]["n_modules"] == len(results.consensus) >= 8
    assert results.best()["trial_id"] in (store / "report.html").read_text("utf-8")


def test_run_resumes_and_moves_a_corrupt_part_to_damaged(network_file):
    def run_grid(*k):
        study = sweep.Study(methods=[{"name": "admsc", "k": k}])
        return sweep.run(study, "store", network=network_file, backend="local")

    run_grid(3, 4)
    results = run_grid(4, 5)
    assert (sorted(results.trials["k"]), sorted(results.current["k"])) == ([3, 4, 5], [4, 5])
    assert results.manifest["last_run"]["computed"] == 1
    next(Path("store/trials").glob("*.parquet")).write_bytes(b"corrupt")
    assert sorted(run_grid(3, 4, 5).trials["k"]) == [3, 4, 5]
    assert b"corrupt" in [part.read_bytes() for part in Path("store/damaged").rglob("*.parquet*")]


def test_failed_trial_is_stored_with_its_exception(run_study):
    def cluster(graph, prepared):
        raise MemoryError

    method = sweep.Method("failing", sweep.Parameters, cluster=cluster)
    trial = run_study({"name": method}).trials.iloc[0]
    assert (trial["status"], pd.isna(trial["modularity"])) == ("failed", True)
    assert "MemoryError" in trial["error"]
