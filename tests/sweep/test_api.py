import logging
from pathlib import Path

import pytest

import sweep
from tests.sweep.studies import BARBELL_LINES, STRIPES, make_study, run_study

GRID = {"name": "admsc", "k": [2, 3]}


@pytest.mark.parametrize(
    "call_api",
    [
        lambda path: sweep.cluster(path, k=2),
        lambda path: sweep.score(path, "modules.txt"),
        lambda path: sweep.estimate(make_study(GRID, network=path)),
        lambda path: run_study(GRID, network=path),
    ],
    ids=["cluster", "score", "estimate", "run"],
)
def test_api_warns_of_suspect_input_and_logs_dropped_rows(call_api, barbell_file, caplog):
    barbell_file.write_text("\n".join([*BARBELL_LINES, "a1\t1-Mar", "a1\ta1"]))
    Path("modules.txt").write_text("a1 a2 a3\nb1 b2 b3")
    with caplog.at_level(logging.INFO, "sweep"), pytest.warns(UserWarning, match="1-Mar") as caught:
        call_api(barbell_file)
    assert "self loop: 1" in caplog.text
    assert Path(caught[0].filename).is_relative_to(Path(__file__).parent)


def test_run_warns_of_failed_trials(monkeypatch):
    monkeypatch.setenv("BROKEN_STRIPES", "2")
    with pytest.warns(UserWarning, match="1 of 2 trials in out failed.*OSError: no stripes"):
        run_study({"name": STRIPES, "stripes": [2, 3]})


def test_run_rejects_dict_as_study():
    with pytest.raises(sweep.InputError, match="got a dict"):
        sweep.run({"seed": 1})
