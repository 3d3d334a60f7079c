from pathlib import Path

import pytest

import sweep
from tests.sweep.studies import STRIPES, read_files, run_study

ENTRY = {"name": STRIPES}


def assert_run_is_rejected_without_changes(message, **settings):
    before = read_files(".")
    with pytest.raises(sweep.InputError, match=message):
        run_study(ENTRY, **settings)
    assert read_files(".") == before


def test_run_and_load_reject_directory_of_other_files(barbell_file):
    assert_run_is_rejected_without_changes("not a store", out=barbell_file.parent)
    with pytest.raises(sweep.InputError, match="not a result store"):
        sweep.load(barbell_file.parent)
    assert list(barbell_file.parent.iterdir()) == [barbell_file]


@pytest.mark.parametrize("manifest", ['{"title": "mine"}', '{"format_version": 1}', "[1]", "notes"])
def test_run_rejects_directory_with_foreign_manifest(manifest):
    Path("out/trials").mkdir(parents=True)
    Path("out/trials/notes.txt").write_text("mine")
    Path("out/study.json").write_text(manifest)
    assert_run_is_rejected_without_changes("not a store")


def test_run_and_load_reject_newer_format():
    run_study(ENTRY)
    Path("out/study.json").write_text('{"format_version": 99}')
    assert_run_is_rejected_without_changes("Upgrade")
    with pytest.raises(sweep.InputError, match="Upgrade"):
        sweep.load("out")


def test_run_rejects_changed_network_and_names_differences(barbell_file):
    run_study(ENTRY, network=barbell_file)
    barbell_file.write_text(barbell_file.read_text().replace("a1\tb1", "a2\tb1"))
    message = "added: 1, such as a2 - b1; edges removed: 1"
    assert_run_is_rejected_without_changes(message, network=barbell_file)


@pytest.mark.parametrize(
    ("missing_names", "message"),
    [
        (["edges.parquet"], "another network"),
        (["study.json"], "another network"),
        (["study.json", "edges.parquet"], "cannot be matched"),
    ],
)
def test_run_rejects_another_network_in_incomplete_store(barbell_file, missing_names, message):
    run_study(ENTRY)
    for name in missing_names:
        Path("out", name).unlink()
    assert_run_is_rejected_without_changes(message, network=barbell_file)


@pytest.mark.parametrize("table", ["trials", "current"])
def test_run_rejects_table_that_is_symbolic_link_but_load_reads_it(table):
    expected = run_study(ENTRY).current
    directory = Path("out", table)
    directory.symlink_to(directory.rename(Path("moved").absolute()))
    assert_run_is_rejected_without_changes("is a symbolic link")
    assert sweep.load("out").current.equals(expected)
