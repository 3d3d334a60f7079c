"""The tables of a store after a user has added, copied or deleted files."""

import os
import shutil
from pathlib import Path

import pytest

import sweep
from tests.sweep.studies import (
    STRIPES,
    get_run_counts,
    read_all_labels,
    read_plain_table,
    run_study,
    summarize_results,
    write_reference,
)

GRID = {"name": STRIPES, "stripes": [2, 3, 4]}


def test_run_keeps_foreign_files_in_table_directories():
    run_study(GRID)
    tables = "trials", "labels", "current", "search", "references", "consensus"
    names = "notes.txt", "mine.parquet", ".mine.draft", "figures/plot.txt"
    paths = [Path("out", table, name) for table in tables for name in names]
    for path in paths:
        path.parent.mkdir(exist_ok=True)
        path.write_text(str(path))
    results = run_study(
        GRID, {"name": "admsc", "k": 2}, scores={"rho": 1}, consensus={"max_fdr": 1}
    )
    assert get_run_counts(results) == (1, 3, 0)
    assert [path.read_text() for path in paths] == list(map(str, paths))


@pytest.mark.parametrize("length", [0, 100])
def test_run_restores_truncated_manifest(run_command, length):
    run_study(GRID)
    os.truncate("out/study.json", length)
    status, _, stderr = run_command("show", "out")
    assert status == 2
    assert "Run the study again" in stderr
    assert get_run_counts(run_study(GRID)) == (0, 3, 0)


def test_run_reports_deleted_labels_and_keeps_their_rows(caplog):
    expected = read_all_labels(run_study(GRID))
    shutil.rmtree("out/labels")
    assert len(run_study(GRID | {"stripes": 5}).trials) == 4
    assert "lacks the labels of 3 trials" in caplog.text
    results = run_study(GRID)
    assert (get_run_counts(results), len(read_plain_table("out/trials"))) == ((3, 0, 0), 4)
    assert read_all_labels(results).items() >= expected.items()


def test_run_scores_trials_whose_labels_were_absent_during_rescoring():
    expected = run_study(GRID, scores={"rho": 1}).current["modularity"].tolist()
    Path("out/labels").rename("backup")
    run_study(GRID | {"stripes": 5})
    shutil.copytree("backup", "out/labels", dirs_exist_ok=True)
    results = run_study(GRID)
    assert results.current["modularity"].tolist() == expected
    assert len(read_all_labels(results)) == len(read_plain_table("out/trials")) == 4


@pytest.mark.parametrize(
    "rename_part",
    [lambda name: name.replace("part-", "part-0"), "copy of {}".format],
    ids=["part", "foreign"],
)
def test_duplicated_part_repeats_no_row(rename_part):
    tables = {
        "search": {"sampler": "random"},
        "consensus": {"max_overlap": 0.5, "max_fdr": 1},
        "references": write_reference("P000 P001 P002\n"),
    }
    expected = summarize_results(run_study(GRID, **tables))
    for table in "trials", "labels", "current", "search", "consensus", "references":
        directory = Path("out", table)
        row_count, part = len(read_plain_table(directory)), max(directory.iterdir())
        shutil.copy(part, part.with_name(rename_part(part.name)))
        assert len(read_plain_table(directory)) > row_count, table
        assert summarize_results(sweep.load("out")) == expected, table
        assert summarize_results(run_study(GRID, **tables)) == expected, table
        assert len(read_plain_table(directory)) == row_count, table


@pytest.mark.parametrize(("source", "destination"), [("new", "old"), ("old", "new")])
def test_store_copied_over_another_generation_shows_study_of_its_manifest(source, destination):
    """`cp -r` and `rsync -a` overwrite study.json, and leave the parts of both generations."""
    tables = {"references": write_reference("P000 P001 P002\n"), "consensus": {"max_fdr": 1}}
    run_study(GRID, out="old", **tables)
    shutil.copytree("old", "new")
    run_study({"name": "admsc", "k": [2, 6]}, out="new", **tables)
    expected = summarize_results(sweep.load(source))
    shutil.copytree(source, destination, dirs_exist_ok=True)
    results = sweep.load(destination)
    assert summarize_results(results) == expected
    assert {"stripes", "beta", "k"} <= set(results.snapshot.parameters)


@pytest.mark.parametrize("is_other_newer", [False, True])
def test_run_unifies_columns_and_scores_of_merged_stores(is_other_newer):
    entry, references = {"name": "admsc", "k": 2}, write_reference("P000 P001 P002\n")
    studies = [(GRID, {"out": "other"}), (entry, {"references": references})]
    for method, settings in reversed(studies) if is_other_newer else studies:
        run_study(method, **settings)
    for table in "trials", "labels":
        shutil.copytree(f"other/{table}", f"out/{table}", dirs_exist_ok=True)
    assert run_study(entry, references=references).trials["known_mmr"].notna().all()
    rows = read_plain_table("out/trials").select(["k", "stripes"]).to_pylist()
    assert {tuple(row.values()) for row in rows} == {(2, None), (None, 2), (None, 3), (None, 4)}
    results = run_study(GRID, entry, references=references)
    expected = run_study(GRID, entry, references=references, out="fresh")
    assert get_run_counts(results) == (0, 4, 0)
    columns = expected.trials.columns.drop("seconds")
    assert results.trials[columns].equals(expected.trials[columns])
