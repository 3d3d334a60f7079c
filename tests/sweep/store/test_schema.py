import json
from pathlib import Path

import pandas as pd
import pytest

import sweep
from tests.sweep.studies import read_all_labels, run_study

ENTRY = {"name": "admsc", "k": 2}


def test_store_is_readable_with_pandas_alone(barbell_file):
    results = run_study(ENTRY, network=barbell_file)
    (row,) = pd.read_parquet("out/trials").to_dict("records")
    assert row["modularity"] == pytest.approx(11 / 26)
    expected = {"beta": 1.4, "k": 2, "perturbation": "none", "status": "ok", "coverage": 1}
    assert {name: row[name] for name in expected} == expected
    assert read_all_labels(results) == {row["trial_id"]: [0, 0, 0, 0, 1, 1, 1, 1]}
    assert pd.read_parquet("out/nodes.parquet")["name"].tolist()[3:5] == ["a4", "b1"]
    assert len(pd.read_parquet("out/edges.parquet")) == 13
    assert json.loads(Path("out/study.json").read_text())["format_version"] == 1


def test_schema_rejects_parameter_whose_column_has_another_type():
    class FloatKParameters(sweep.Parameters):
        k: float = 0.5

    method = sweep.Method("mine", FloatKParameters, cluster=lambda graph, _: graph.indptr[1:])
    run_study(ENTRY)
    with pytest.raises(sweep.InputError, match="already have a column 'k'"):
        run_study({"name": method})
