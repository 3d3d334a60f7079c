"""Public files, and figures that were computed from them without this package."""

import shutil
import subprocess

import pytest

from algorithms.groups import convert_labels_to_groups
from algorithms.metrics.overlap import compute_overlap_scores
from sweep.config.network import NetworkSettings
from sweep.config.reference import ReferenceSettings
from sweep.inputs import load_network
from sweep.inputs.references import load_modules, load_references
from sweep.methods.invocation import compute_labels, run_prepare
from sweep.methods.parameters import canonicalize_values
from sweep.methods.registry import find_method

OBO = "references/gene_ontology.1_2.obo.gz"


def load_reference_file(path, names, **settings):
    return load_references("r", ReferenceSettings(path=path, **settings), names, None)


def load_public_network(data, name, **settings):
    return load_network(NetworkSettings(path=data / "networks" / name, **settings))


def find_modules(graph, name, **given):
    method = find_method(name)
    values = canonicalize_values(method.parameters, given)
    prepared = run_prepare(method, graph, values, 0)
    return convert_labels_to_groups(compute_labels(method, graph, prepared, values, 0))


@pytest.fixture(scope="module")
def yeast(data):
    return load_public_network(data, "yeast_dip.txt", components="largest")


@pytest.fixture(scope="module")
def go_aspects(data, yeast):
    path = data / "references/yeast_gene_association.sgd.gz"
    return load_reference_file(path, yeast.names, ontology=data / OBO)


def test_yeast_go_has_expected_term_counts(go_aspects):
    assert [len(aspect.ids) for aspect in go_aspects[:2]] == [2107, 505]
    assert go_aspects[0].summary()["proteins"] == 6359
    assert sum(aspect.summary()["dropped_rows"]["evidence IEA"] for aspect in go_aspects) == 43100


@pytest.mark.parametrize(
    ("method", "values", "expected"),
    [
        ("admsc", {"beta": 1.0, "k": 33}, [0.083, 0.080]),
        ("admsc", {"beta": 1.4, "k": 33}, [0.102, 0.101]),
        ("admsc", {"beta": 1.4, "k": 319}, [0.143, 0.142]),
        ("mcl", {"inflation": 2}, [0.147, 0.126]),
    ],
)
def test_yeast_go_scores_match_independent_values(yeast, go_aspects, method, values, expected):
    modules = find_modules(yeast.graph, method, **values)
    found = [
        compute_overlap_scores(modules, aspect.index)["jaccard_c"] for aspect in go_aspects[:2]
    ]
    assert found == pytest.approx(expected, abs=0.005)


@pytest.mark.skipif(not shutil.which("mcl"), reason="the mcl program is not installed")
def test_mcl_program_on_krogan_has_expected_composite(data, tmp_path):
    source, output = data / "networks/yeast_krogan2006_core.txt", tmp_path / "modules"
    subprocess.run(
        ["mcl", source, "--abc", "-I", "2", "-o", output], check=True, capture_output=True
    )
    names = load_public_network(data, source.name).names
    (sgd,) = load_reference_file(data / "references/yeast_sgd_complexes.txt", names)
    scores = compute_overlap_scores(load_modules(output, names, None)[0], sgd.index)
    assert scores["composite"] == pytest.approx(1.631, abs=0.0005)


@pytest.mark.parametrize(
    ("name", "groups", "proteins"),
    [
        ("yeast_CYC2008_complex.tab", 408, 1627),
        ("yeast_cyc2008_pc2p.txt", 408, 1627),
        ("yeast_mips_3_100.txt", 203, 1189),
        ("yeast_mips_complexes.txt", 214, 1190),
        ("yeast_sgd_complexes.txt", 323, 1279),
    ],
)
def test_yeast_complexes_have_expected_counts(data, yeast, name, groups, proteins):
    summary = load_reference_file(data / "references" / name, yeast.names)[0].summary()
    assert summary["groups"] + sum(summary["dropped"].values()) == groups
    assert summary["proteins"] == proteins
    assert summary["share_matched"] > 0.85


def test_complex_portal_matches_through_string_aliases(data):
    names = load_public_network(data, "511145.protein.physical.links.v12.0.txt.gz").names
    aliases = data / "references/511145.protein.aliases.v12.0.txt.gz"
    path = data / "references/ecoli_complexportal_83333.tsv"
    summary = load_reference_file(path, names, aliases=aliases)[0].summary()
    assert summary["groups"] + sum(summary["dropped"].values()) == 324
    assert summary["share_matched"] > 0.98


def test_goa_mgi_corum_and_msigdb_files_are_read(data, yeast):
    goa = load_reference_file(
        data / "references/yeast_goa_uniprot.gaf.gz", yeast.names, ontology=data / OBO
    )
    assert goa[0].summary()["share_of_network"] > 0.95
    mgi = load_reference_file(
        data / "formats/mgi_gaf2.2.gaf", ["Cfl1"], ontology=data / OBO, min_size=1
    )
    assert "GO:0007010" in mgi[0].ids
    corum = load_reference_file(
        data / "formats/corum_complex_extract.txt", ["12807", "20170", "246694"]
    )
    assert corum[0].ids == ["14"]
    path = data / "formats/h.all.v7.0.symbols.gmt"
    genes = {gene for line in path.read_text().splitlines() for gene in line.split()[2:]}
    assert len(load_reference_file(path, sorted(genes), max_size=200)[0].ids) == 50
