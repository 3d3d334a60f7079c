import re

from sweep.methods.registry import BUILT_IN
from sweep.report.provenance import describe_parameter_values, name_references, summarize_failures
from tests.sweep.studies import STRIPES, run_study


def test_network_section_counts_dropped_rows(full_report):
    assert "self loop: 1" in full_report.sections["network"].replace("-", " ")


def test_methods_section_cites_only_the_methods_that_ran(full_results, full_report):
    text = full_report.sections["methods"]
    for expected in "Kurata 2010", "van Eck 2019", "seed 0", "beta = 1 and 1.4; k = 2 and 4":
        assert expected in text
    assert "The user's method failing was run." in text
    assert f"numpy {full_results.manifest['versions']['numpy']}" in text
    assert not re.search("Dongen|Fiedler|Newman|Refinement|balance", text)


def test_methods_section_names_a_method_and_a_sampler_without_a_description(
    parse_report, barbell_file, monkeypatch
):
    results = run_study({"name": STRIPES}, network=barbell_file)
    results.best()  # caches the search settings, which would reject the new sampler
    results.manifest["study"]["search"]["sampler"] = "annealing"
    monkeypatch.setitem(BUILT_IN, "stripes", "tests.sweep.studies:STRIPES")
    text = parse_report(results).sections["methods"]
    assert "The method stripes was run" in text
    assert "Parameters were proposed by the sampler annealing." in text


def test_describe_parameter_values_lists_few_values_and_gives_the_range_of_many(barbell_file):
    results = run_study(
        {"name": STRIPES, "offset": range(6), "stripes": [2, 3]}, network=barbell_file
    )
    expected = {"offset": "at 6 values from 0 to 5", "stripes": "= 2 and 3"}
    assert describe_parameter_values(results.snapshot) == {"stripes": expected}


def test_summarize_failures_sorts_errors_by_count(barbell_file, monkeypatch):
    monkeypatch.setenv("BROKEN_OFFSET", "1")
    monkeypatch.setenv("BROKEN_STRIPES", "2")
    results = run_study(
        {"name": STRIPES, "offset": [0, 1], "stripes": [2, 3]}, network=barbell_file
    )
    failures = summarize_failures(results.snapshot)
    assert [(trial["count"], trial["offset"]) for trial in failures] == [(2, 1), (1, 0)]


def test_name_references_uses_a_go_aspect_only_if_it_is_unique():
    references = {key: {"format": "gaf"} for key in ("go_bp", "go_cc", "slim_cc")}
    names = name_references(references | {"known_mf": {"format": "gmt"}})
    assert list(names.values()) == ["GO process", "go_cc", "slim_cc", "known_mf"]
