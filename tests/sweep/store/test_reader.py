from pathlib import Path

import pyarrow.parquet as pq
import pytest

import sweep
from sweep.store import parquet, reader
from tests.sweep.studies import STRIPES, read_all_labels, run_study


def test_labels_are_found_in_any_row_group(monkeypatch):
    monkeypatch.setattr(parquet, "ROW_GROUP_BYTES", 3000)
    results = run_study({"name": STRIPES, "stripes": range(1, 12)})
    assert max(pq.read_metadata(part).num_row_groups for part in Path("out/labels").iterdir()) > 1
    labels = {key: results.labels(key).tolist() for key in results.trials["trial_id"]}
    assert labels == read_all_labels(results)
    with pytest.raises(sweep.InputError, match="no finished trial 'abc'"):
        results.labels("abc")


@pytest.mark.parametrize("name", ["nodes.parquet", "edges.parquet", "labels", "current"])
def test_export_names_missing_file(run_command, name, monkeypatch):
    monkeypatch.setattr(reader, "READ_RETRY_SECONDS", 0)
    run_study({"name": STRIPES})
    (path := Path("out", name)).rename("moved")
    status, _, stderr = run_command("export", "out", "--format", "graphml")
    assert status == 2
    assert f"{path} is missing" in stderr


def test_load_reads_again_if_study_is_committed_during_read(monkeypatch):
    run_study({"name": STRIPES, "stripes": 2})

    def commit_study_and_read_table(path):
        monkeypatch.setattr(reader, "read_table", parquet.read_table)
        run_study({"name": STRIPES, "stripes": 3})
        return parquet.read_table(path)

    monkeypatch.setattr(reader, "read_table", commit_study_and_read_table)
    results = sweep.load("out")
    assert results.manifest["study"]["methods"][0]["stripes"] == 3
    assert results.current["stripes"].tolist() == [3]
