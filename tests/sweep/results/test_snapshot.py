from tests.sweep.studies import run_study, summarize_results, write_reference


def test_results_do_not_change_with_later_run_or_working_directory(tmp_path, monkeypatch):
    entry = {"name": "admsc", "k": [2, 3]}
    tables = {
        "references": write_reference("P000 P001 P002 P003\nP010 P011 P012\n"),
        "search": {"sampler": "random", "trials": 2, "objective": "cohesion"},
        "consensus": {"max_fdr": 1},
    }
    expected = summarize_results(run_study(entry, out="separate", **tables))
    results = run_study(entry, **tables)
    run_study(entry | {"k": 6}, references=write_reference("P020 P021 P022\n"), scores={"rho": 1})
    monkeypatch.chdir(tmp_path.parent)
    assert summarize_results(results) == expected
    assert len(results.trials) == 2
