from itertools import combinations

import pytest

from tests.sweep.report.helpers import (
    FAILING_METHOD,
    IMAGE_TAG,
    SCRIPT_TAG,
    UNSAFE_NAMES,
    ParsedReport,
)
from tests.sweep.studies import run_study


@pytest.fixture
def parse_report(monkeypatch):
    """Disable the slow figures, and return a function that writes and parses a report."""
    monkeypatch.setattr("sweep.report.page.draw_figures", lambda _: [])
    return lambda results: ParsedReport(results.report())


@pytest.fixture(scope="session")
def full_results(tmp_path_factory):
    """A study with every section, on a chain of three cliques, with HTML in every kind of name."""
    directory = tmp_path_factory.mktemp("full")
    cliques = [[f"Ab{i}" for i in range(12)], [f"Cd{i}" for i in range(10)], UNSAFE_NAMES]
    edges = [pair for clique in cliques for pair in combinations(clique, 2)]
    edges += [("Ab0", "Cd0"), ("Cd1", SCRIPT_TAG), ("Ab1", "Ab1")]
    network_file, reference_file = directory / f"{IMAGE_TAG}.tsv", directory / f"{IMAGE_TAG}.gmt"
    network_file.write_text("\n".join(map("\t".join, edges)))
    titles = [f"{SCRIPT_TAG} $\\frac$", "ribosome", "spindle"]
    rows = ([f"g{i}", titles[i], *clique] for i, clique in enumerate(cliques))
    reference_file.write_text("\n".join(map("\t".join, rows)))
    results = run_study(
        {"name": "admsc", "beta": [1.0, 1.4], "k": [2, 4]},
        {"name": "leiden"},
        {"name": FAILING_METHOD},
        network=network_file,
        out=directory / "out",
        references={"known": {"path": reference_file}},
        robustness={"fraction": [0.05, 0.1], "replicates": 4, "null": True},
        consensus={},
    )
    results.report()
    return results


@pytest.fixture(scope="session")
def full_report(full_results):
    return ParsedReport(full_results.path / "report.html")
