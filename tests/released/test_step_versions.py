import pytest

import sweep
from sweep import scores, variant
from sweep.methods import postprocess
from tests.released.pins import DATA_DIRECTORY, DEGREE_RANK, NETWORK_FILE, compute_labels

PINNED_ENTRY = {"name": "admsc", "k": 22, "linkage": "single"}
PINNED_SCORES = {
    2: {
        "n_modules": 22.0,
        "largest_module": 13.0,
        "coverage": 0.9444444,
        "modularity": 0.318647,
        "size_cv": 0.8226082,
        "cohesion": 6.0194478,
        "ari": 0.3354057,
        "nmi": 0.7640153,
        "vi": 1.2752477,
        "planted_jaccard_c": 0.2137668,
        "planted_pr_c": 0.1759259,
        "planted_jaccard_g": 0.2825885,
        "planted_pr_g": 0.249359,
        "planted_fraction": 0.4,
        "planted_precision": 0.1333333,
        "planted_f_measure": 0.2,
        "planted_accuracy": 0.4761817,
        "planted_mmr": 0.1910256,
        "planted_composite": 1.0672073,
    }
}
"""By SCORES_VERSION. Add an entry for a new version; never change one."""


def run_study(output_directory, entry=None, **tables):
    study = sweep.Study(
        network={"path": NETWORK_FILE},
        references={"planted": {"path": DATA_DIRECTORY / "complexes.txt"}},
        methods=[entry or {"name": DEGREE_RANK}],
        robustness={"perturbation": "remove", "fraction": 0.2, "replicates": 1},
        **tables,
    )
    return sweep.run(study, output_directory, backend="local", progress=False)


def test_scores_change_only_with_their_version(tmp_path):
    perturbed = run_study(tmp_path, entry=PINNED_ENTRY).trials.query("fraction > 0").iloc[0]
    expected = PINNED_SCORES[scores.SCORES_VERSION]
    assert perturbed[list(expected)].to_dict() == pytest.approx(expected, abs=1e-6)
    assert len(expected) == len(sweep.load(tmp_path).manifest["scores"])


@pytest.mark.parametrize(
    ("versions", "step"),
    [
        *((postprocess.POSTPROCESS_VERSIONS, step) for step in postprocess.POSTPROCESS_VERSIONS),
        *((variant.GRAPH_VERSIONS, step) for step in variant.GRAPH_VERSIONS),
    ],
)
def test_raised_version_recomputes_only_the_trials_of_its_step(
    tmp_path, monkeypatch, versions, step
):
    old_ids = compute_labels(step, tmp_path).keys()
    monkeypatch.setitem(versions, step, "next")
    compute_labels(step, tmp_path)
    trials = sweep.load(tmp_path).current.set_index("trial_id")
    uses_step = trials["step_versions"].fillna("").str.contains(f"{step}=next")
    assert uses_step.any()
    assert trials.index.isin(old_ids).tolist() == (~uses_step).tolist()


def test_raised_scores_version_rescores_without_clustering(tmp_path, monkeypatch):
    monkeypatch.setattr("algorithms.metrics.structure.compute_modularity", lambda _: 7.0)
    monkeypatch.setattr(scores, "SCORES_VERSION", 0)
    run_study(tmp_path / "old")
    monkeypatch.undo()
    rescored, fresh = run_study(tmp_path / "old"), run_study(tmp_path / "fresh")
    assert rescored.manifest["last_run"]["computed"] == 0
    assert rescored.trials.drop(columns="seconds").equals(fresh.trials.drop(columns="seconds"))


def test_rescoring_never_uses_another_versions_graph(tmp_path, monkeypatch):
    run_study(tmp_path)
    monkeypatch.setitem(variant.GRAPH_VERSIONS, "remove", "next")
    perturbed = run_study(tmp_path, scores={"rho": 1}).trials.query("fraction > 0")
    assert perturbed["modularity"].isna().tolist() == perturbed["step_versions"].isna().tolist()
    assert len(perturbed) == 2
