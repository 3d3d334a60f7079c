from itertools import combinations
from pathlib import Path

import pytest
from scipy.stats import hypergeom

import sweep
from tests.sweep.studies import BARBELL_LINES, run_study, write_reference

ENTRY = {"name": "admsc", "k": 2}


def test_enrichment_reads_reference_from_store(barbell_file):
    run_study(ENTRY, network=barbell_file, references=write_reference("A1 A2 A3 A4\nb1 b2 b3\n"))
    Path("known.txt").unlink()
    table = sweep.load("out").enrichment(fdr=1)
    assert table[["module", "overlap"]].values.tolist() == [[0, 4], [1, 3]]
    assert table["p"].tolist() == pytest.approx([1 / 70, 4 / 56])
    assert table["fdr"].tolist() == pytest.approx([4 / 70, 8 / 56])
    assert sweep.load("out").enrichment().empty


def test_enrichment_rejects_study_without_reference_in_store_that_has_one(barbell_file):
    run_study(ENTRY, network=barbell_file, references=write_reference("a1 a2 a3"))
    results = run_study(ENTRY, network=barbell_file)
    with pytest.raises(sweep.InputError, match="no reference"):
        results.enrichment()


def test_enrichment_background_excludes_proteins_without_edge():
    strong = [f"{line}\t0.9" for line in BARBELL_LINES]
    weak = [f"x{i}\tx{j}\t0.1" for i, j in combinations(range(6), 2)]
    Path("all.tsv").write_text("\n".join(strong + weak))
    Path("strong.tsv").write_text("\n".join(strong))
    references = write_reference("a1 a2 a3 x0\nb1 b2 b3 b4\nx1 x2 x3\n")
    networks = {"filtered": {"path": "all.tsv", "min_weight": 0.5}, "strong": Path("strong.tsv")}
    table, expected = (
        run_study(ENTRY, network=network, references=references, out=name).enrichment(fdr=1)
        for name, network in networks.items()
    )
    assert table.equals(expected)
    assert table["fold"].tolist() == [2, 2]
    assert table["p"].tolist() == pytest.approx([hypergeom.sf(2, 8, 3, 4), 1 / 70])
