import base64
import re
import shutil
import tomllib
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

import sweep
from tests.sweep.report.helpers import IMAGE_TAG, SCRIPT_TAG, UNSAFE_NAMES, ParsedReport
from tests.sweep.studies import CONFIGS_DIRECTORY, make_study, run_study

CHROMIUM_PATH = shutil.which("chromium") or shutil.which("chromium-browser")


def test_report_has_every_section_in_order(full_report):
    expected = "answer consensus best_trial figures modules references network failures methods"
    assert list(full_report.sections) == expected.split()


def test_report_omits_sections_and_columns_without_data(parse_report, barbell_file):
    report = parse_report(run_study({"name": "leiden"}, network=barbell_file))
    assert list(report.sections) == ["answer", "modules", "network", "methods"]
    assert "Its stability is unknown" in report.sections["answer"]
    assert not re.search("Stability|Annotations", report.sections["modules"])


def test_report_embeds_a_png_for_each_plot_with_data(full_report):
    expected = "methods pareto robustness sizes adjacency enrichment landscape against_k"
    expected = [*expected.split(), "against_beta", "eigenvalues", "diffusion_map"]
    assert re.findall(r"results\.plot\.(\w+)\(\)", full_report.sections["figures"]) == expected
    images = {base64.b64decode(i["src"].partition(",")[2]) for i in full_report.find_tags("img")}
    assert [image[:4] for image in images] == [b"\x89PNG"] * len(expected)


def test_report_escapes_every_name(full_report):
    sections = full_report.sections
    assert len(full_report.find_tags("script")) == 1
    assert not any(key.startswith("on") for _, attributes in full_report.tags for key in attributes)
    for name in UNSAFE_NAMES:
        assert name in sections["modules"]
        assert name in sections["consensus"]
    assert f"known {SCRIPT_TAG} $\\frac$" in sections["modules"]
    assert IMAGE_TAG in sections["network"]
    assert IMAGE_TAG in sections["references"]
    assert f"OSError: {SCRIPT_TAG} in 'secret.txt'" in sections["failures"]


def test_report_has_no_external_link_and_no_directory_name(full_results, full_report):
    links = {attributes.get(key) for _, attributes in full_report.tags for key in ("src", "href")}
    links = {link for link in links if link and not link.startswith("data:")}
    assert links == {f"#{section_id}" for section_id in full_report.sections}
    assert str(full_results.path.parents[1]) not in full_report.html


@pytest.mark.skipif(not CHROMIUM_PATH, reason="Chromium is not on the PATH")
def test_search_box_filters_modules_in_a_browser_without_errors_or_requests(full_results):
    url, requests, errors = (full_results.path / "report.html").as_uri(), [], []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM_PATH, args=["--disable-quic"])
        page = browser.new_page(offline=True)
        page.on("request", lambda request: requests.append(request.url))
        for event in "console", "pageerror", "dialog":
            page.on(event, lambda error: errors.append(error))
        page.goto(url)

        def search_modules(query, section="#modules"):
            page.fill(f"{section} input", query)
            return page.locator(f"{section} tbody tr:visible th").all_inner_texts()

        def get_marked_texts():
            return page.locator("#modules mark:visible").all_inner_texts()

        assert (search_modules("cd7"), get_marked_texts()) == (["1"], ["Cd7"])
        assert page.inner_text("#modules output") == "Modules shown: 1 of 3"
        assert search_modules("cd") == ["1"]
        assert get_marked_texts() == ["Cd0, Cd1, Cd2, Cd3, Cd4, Cd5 and 4 more"]
        assert search_modules("RIBOSOME") == ["1"]
        assert search_modules(SCRIPT_TAG) == ["0", "2"]  # a group's title, and a protein
        assert get_marked_texts() == [SCRIPT_TAG]
        assert search_modules(".*") == []
        assert search_modules("") == ["0", "1", "2"]
        consensus = full_results.consensus
        expected = consensus.loc[["Ab7" in names for names in consensus["proteins"]], "module"]
        assert search_modules("Ab7", "#consensus") == expected.astype(str).tolist() != []
        widths = page.evaluate("Array.from(document.images, (image) => image.naturalWidth)")
    assert set(widths) == {1020}
    assert errors == []
    assert [request for request in requests if not request.startswith("data:")] == [url]


def test_default_study_matches_the_docs_and_writes_its_report(run_command, barbell_file):
    status, output, _ = run_command("run", barbell_file, "--backend", "local")
    report_file = Path("runs/bar/report.html")
    assert (status, output.splitlines()[-1]) == (0, f"Report: {report_file}")
    sections = ParsedReport(report_file).sections
    assert output.startswith("Consensus: ")
    assert "untested and without q-values" in sections["answer"]
    assert "refined admsc" in sections["best_trial"]

    docs = (CONFIGS_DIRECTORY.parent / "docs/studies.md").read_text("utf-8")
    tables = tomllib.loads(re.search("## The default.*?```toml(.*?)```", docs, re.S)[1])
    tables["methods"][0]["k"] = [k for k in tables["methods"][0]["k"] if k <= 8]
    recipe = tomllib.loads((CONFIGS_DIRECTORY / "multiscale.toml").read_text())
    tables["consensus"] |= recipe["consensus"]
    expected = make_study(
        *tables.pop("methods"), *recipe["methods"], network=barbell_file, **tables
    ).model_dump(mode="json")
    assert sweep.load("runs/bar").manifest["study"] == expected

    run_study({"name": "leiden"}, network=barbell_file, out="runs/bar")
    status, output, _ = run_command("show", "runs/bar")
    assert (status, "Report" in output) == (0, False)  # the report describes the earlier study


@pytest.mark.usefixtures("parse_report")
def test_report_command_writes_the_file_and_prints_its_path(run_command, barbell_file):
    run_study({"name": "leiden"}, network=barbell_file)
    assert not Path("out/report.html").exists()
    assert run_command("report", "out") == (0, f"{Path('out/report.html')}\n", "")
    assert run_command("report", "out", "-o", "copy.html")[:2] == (0, "copy.html\n")
    assert Path("copy.html").read_bytes() == Path("out/report.html").read_bytes()
    for arguments, expected in (
        (["."], "not a result store"),
        (["out", "-o", "a/b"], "cannot write"),
    ):
        status, _, error = run_command("report", *arguments)
        assert status == 2
        assert expected in error


@pytest.mark.usefixtures("parse_report")
def test_write_report_returns_an_absolute_path_after_chdir(barbell_file, tmp_path, monkeypatch):
    results = run_study({"name": "leiden"}, network=barbell_file)
    (directory := tmp_path / "other").mkdir()
    monkeypatch.chdir(directory)
    assert results.report() == tmp_path / "out/report.html"
    assert "comes from leiden" in ParsedReport(tmp_path / "out/report.html").sections["answer"]


def test_write_report_rejects_an_input_before_rendering(barbell_file, monkeypatch):
    monkeypatch.setattr("sweep.report.page.draw_figures", lambda _: pytest.fail("rendered"))
    with pytest.raises(sweep.InputError, match="is an input of the study"):
        run_study({"name": "leiden"}, network=barbell_file).report(barbell_file)
