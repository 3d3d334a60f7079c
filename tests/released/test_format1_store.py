"""data/format1_store was written by release 0.1.0, from grid.toml and then search.toml."""

import io
import shutil

import numpy as np
import pandas as pd
import pyarrow.dataset
import pytest

import sweep
from tests.released.pins import DATA_DIRECTORY

RELEASED_STORE = DATA_DIRECTORY / "format1_store"


@pytest.fixture
def store(tmp_path):
    return shutil.copytree(RELEASED_STORE, tmp_path / "store")


def read_rows(store, table):
    return pyarrow.dataset.dataset(store / table).to_table().to_pylist()


def read_labels(store):
    return {row["trial_id"]: row["labels"] for row in read_rows(store, "labels")}


def read_files(store):
    return {p.relative_to(store): p.read_bytes() for p in store.rglob("*") if p.is_file()}


def test_load_returns_every_table_and_changes_no_file(store):
    results = sweep.load(store)
    expected = pd.read_parquet(store / "trials").set_index("trial_id").sort_index()
    trials = results.trials.set_index("trial_id").sort_index()[expected.columns]
    assert len(trials) == 27
    assert trials.astype(object).where(trials.notna(), None).to_dict() == (
        expected.astype(object).where(expected.notna(), None).to_dict()
    )
    assert {key: results.labels(key).tolist() for key in trials.index} == read_labels(store)
    assert (len(results.current), len(results.search), len(results.consensus)) == (18, 8, 11)
    assert (len(results.names), results.graph.nnz // 2) == (90, 315)
    assert results.best()[["trial_id", "beta", "k"]].tolist() == ["796d6f3a80eef525b426", 1.0, 5]
    assert results.to_optuna().best_value == pytest.approx(0.502152, abs=1e-6)
    assert results.robustness_area()["low"].tolist() == pytest.approx([0.271, -0.013], abs=1e-3)
    assert results.enrichment()["fold"][:2].tolist() == pytest.approx([90 / 22, 4.5])
    assert read_files(store) == read_files(RELEASED_STORE)


def test_export_matches_the_released_output(store):
    results = sweep.load(store)
    results.export(best := io.StringIO())
    expected = pd.read_csv(DATA_DIRECTORY / "best.tsv", sep="\t")
    exported = pd.read_csv(io.StringIO(best.getvalue()), sep="\t")
    pd.testing.assert_frame_equal(exported[expected.columns], expected)
    results.export(consensus := io.StringIO(), "gmt", consensus=True)
    assert consensus.getvalue() == (DATA_DIRECTORY / "consensus.gmt").read_text()


def test_released_consensus_gets_a_hierarchy_and_no_q_values(store):
    table = sweep.load(store).consensus
    stored = pd.read_parquet(store / "consensus")
    assert table[stored.columns].to_json() == stored.to_json()
    assert table["q_value"].isna().all()
    assert table["depth"].max() > 0
    for nodes, parents in zip(table["nodes"], table["parents"], strict=True):
        assert all(np.isin(nodes, table["nodes"][parent]).mean() >= 0.75 for parent in parents)


def test_report_shows_the_trials_the_consensus_and_the_reference(store):
    page = sweep.load(store).report().read_text("utf-8")
    for expected in "796d6f3a80eef525b426", "11 modules", "complexes.txt", "P89":
        assert expected in page


def test_resume_reuses_the_stored_trials(store):
    study = sweep.Study.read(DATA_DIRECTORY / "search.toml")
    upgraded = study.consensus.model_copy(update={"max_fdr": 1})  # the changelog's upgrade step
    study = study.model_copy(update={"consensus": upgraded})
    results = sweep.run(study, store, backend="local", progress=False)
    last_run = results.manifest["last_run"]
    assert (last_run["computed"], last_run["already_stored"]) == (0, 18)
    assert read_labels(store) == read_labels(RELEASED_STORE)
    assert read_rows(store, "search") == read_rows(RELEASED_STORE, "search")
    grid = sweep.run(DATA_DIRECTORY / "grid.toml", store, backend="local", progress=False)
    raised = grid.trials["step_versions"].value_counts().to_dict()
    assert raised == {"refine=2": 4, "leiden=2": 1}
    assert (grid.manifest["last_run"]["computed"], len(grid.trials)) == (5, 27 + 5)
