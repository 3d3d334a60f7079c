from pathlib import Path

import pytest

import sweep
from tests.sweep.studies import get_yeast_settings, run_study


@pytest.mark.parametrize(
    ("labels", "expected"), [(range(8), 0), ([0, 0, 0, 1, 2, 2, -1, 3], 5 / 8), ([0] * 8, 1)]
)
def test_coverage_excludes_singletons_and_unassigned_proteins(barbell_file, labels, expected):
    method = sweep.Method("fixed", sweep.Parameters, cluster=lambda *_: list(labels), version="1")
    assert run_study({"name": method}, network=barbell_file).best()["coverage"] == expected


def test_coverage_of_overlapping_modules_excludes_singletons(barbell_file):
    Path("modules.gmt").write_text("m1\t\ta1\ta2\nm2\t\ta2\ta3\nm3\t\tb1\n")
    assert sweep.score(barbell_file, "modules.gmt")["coverage"] == 3 / 8


def test_overlapping_modules_have_every_score_but_modularity(barbell_file):
    Path("modules.txt").write_text("a1 a2 a3 a4\na1 b1 b2 b3")
    Path("Known complexes.txt").write_text("A1 A2 A3 A4\nb1 b2 b3\n")
    scores = sweep.score(barbell_file, "modules.txt", "Known complexes.txt")
    assert [name for name, value in scores.items() if value is None] == ["modularity"]
    assert scores["coverage"] == 7 / 8
    assert scores["cohesion"] == pytest.approx(12 / 13 + 8 / 14)
    assert scores["known_complexes_mmr"] == pytest.approx((1 + 9 / 12) / 2)


def test_go_scores_on_yeast_match_pinned_values(data):
    names = ["yeast_gene_association.sgd.gz", "gene_ontology.1_2.obo.gz"]
    entry = {"name": "admsc", "beta": [1, 1.4]}
    study = sweep.Study(network=get_yeast_settings(data), methods=[entry])
    references = [data / "references" / name for name in names]
    trials = sweep.run(study, references=references, progress=False).trials
    scores = trials.filter(regex="(bp|cc)_jaccard_c").to_numpy().ravel()
    assert scores == pytest.approx([0.083, 0.080, 0.102, 0.101], abs=0.005)
