from pathlib import Path

import pytest

import sweep
from tests.sweep.studies import run_study


def test_module_table_has_structure_members_and_best_reference_group(barbell_file):
    Path("known.gmt").write_text("first\tThe first\ta1\ta2\ta3\nsecond\t\tb1\tb2\tb3\tb4\n")
    references = {"known": {"path": "known.gmt"}}
    results = run_study({"name": "admsc", "k": 2}, network=barbell_file, references=references)
    first, second = results.module_table().to_dict("records")
    assert (first["size"], first["density"], first["conductance"]) == pytest.approx((4, 1, 1 / 13))
    assert (first["known_jaccard"], first["proteins"]) == (0.75, ["a1", "a2", "a3", "a4"])
    assert (second["known_best"], second["known_jaccard"]) == ("second", 1)


def test_where_agrees_with_modules_and_stability():
    results = run_study({"name": "admsc", "k": 6}, robustness={"fraction": 0.3, "replicates": 4})
    membership = results.where("P007")
    assert membership.module == results.modules()["P007"]
    assert membership.confidence == pytest.approx(results.stability().proteins["P007"])
    assert results.module_table()["stability"].between(0, 1, "neither").all()
    with pytest.raises(sweep.InputError, match=r"nearest names.*P007"):
        results.where("p007")


def test_where_counts_partners_over_best_trials_without_replicates(barbell_file):
    partners = run_study({"name": "admsc", "k": [1, 2]}, network=barbell_file).where("a2").partners
    assert partners["together"].tolist() == [1] * 3 + [0.5] * 4
