from pathlib import Path

import pytest

import sweep

ADMSC_ENTRY = "[[methods]]\nname = 'admsc'\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sed = 1", "unknown key 'sed'. Did you mean 'seed'?"),
        ("seed = ", "not valid TOML"),
        ("[search]\nobjective = 'modularty'", "Did you mean 'modularity'?"),
        ("[[methods]]\nk = 2", "methods[1].name is required"),
        ("[[methods]]\nname = 'admcs'", "Did you mean 'admsc'?"),
        ("[[methods]]\nname = 'nowhere:METHOD'", "could not be imported"),
        (ADMSC_ENTRY + "betta = 1", "Did you mean 'beta'?"),
        (ADMSC_ENTRY + "k = 9", "k = 9 is above the network's 8 proteins"),
        (ADMSC_ENTRY + "k = [2, 0]", "k = 0: it should be greater than 0"),
        (ADMSC_ENTRY + "k = 2.5", "k = 2.5"),
        (ADMSC_ENTRY + "k = true", "not true or false"),
        (ADMSC_ENTRY + "k = []", "the list is empty"),
        (ADMSC_ENTRY + "beta = nan", "finite"),
        (ADMSC_ENTRY + "beta = {low = 1, high = 2}", "needs a step"),
        (ADMSC_ENTRY + "k = {low = 4, high = 2}", "low = 4 is above high = 2"),
        (ADMSC_ENTRY + "k = {low = 2, hihg = 4}", "Did you mean 'high'?"),
        (ADMSC_ENTRY + "beta = {low = 1, high = 2, step = 1e-9}", "larger step"),
    ],
)
def test_invalid_study_file_is_rejected_before_store_is_created(
    run_command, barbell_file, text, message
):
    Path("study.toml").write_text(text)
    status, stdout, stderr = run_command(
        "run", "study.toml", "--network", barbell_file, "--out", "out"
    )
    assert (status, stdout) == (2, "")
    assert message in stderr
    assert not Path("out").exists()


def test_study_constructor_rejects_unknown_key():
    with pytest.raises(sweep.InputError, match="Did you mean 'seed'"):
        sweep.Study(sed=1)


def test_read_resolves_paths_relative_to_study_file(barbell_file, tmp_path):
    path = tmp_path / "studies" / "study.toml"
    path.parent.mkdir()
    path.write_text("[network]\npath = '../bar.tsv'")
    assert sweep.Study.read(path).network.path.samefile(barbell_file)
