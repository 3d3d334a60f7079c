import sweep
from tests.sweep.studies import CONFIGS_DIRECTORY, STRIPES, run_study


def test_repr_html_escapes_network_name_and_shows_best_trial(barbell_file):
    results = run_study({"name": "admsc", "k": 2}, network=barbell_file.rename("<i>.tsv"))
    page = results._repr_html_()
    assert "&lt;i&gt;.tsv: 8 proteins" in page
    assert "0.423" in page


def test_summary_and_report_of_consensus_study_start_with_consensus(run_command, monkeypatch):
    monkeypatch.setattr("sweep.report.page.draw_figures", lambda _: [])
    graph = run_study({"name": STRIPES}, out="source").graph
    results = sweep.run(CONFIGS_DIRECTORY / "complexes.toml", "out", network=graph, progress=False)
    module_count = len(results.consensus)
    assert module_count != results.best()["n_modules"]
    assert run_command("show", "out")[1].startswith(f"Consensus: {module_count} modules at a false")
    first_section = results.report().read_text("utf-8").partition("</section>")[0]
    assert f"{module_count} modules at a false discovery rate of 0.05" in first_section
    assert f"{results.best()['n_modules']} modules" not in first_section
