"""The Python examples in docs/ run as they are printed."""

import re
import runpy
from pathlib import Path

import pytest

import sweep
from tests.sweep.studies import (
    CONFIGS_DIRECTORY,
    get_decomposition_count,
    get_run_counts,
    read_all_labels,
)

DOCS_DIRECTORY = CONFIGS_DIRECTORY.parent / "docs"


def extract_examples(page):
    return re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)


@pytest.mark.parametrize(
    "page", sorted(filter(extract_examples, DOCS_DIRECTORY.glob("*.md"))), ids=lambda p: p.name
)
def test_examples_produce_output_without_failed_trials(page, capsys):
    Path("example.py").write_text("\n".join(extract_examples(page)))
    runpy.run_path("example.py", run_name="__main__")
    assert capsys.readouterr().out or list(Path().glob("*.pdf"))
    for store in Path().glob("runs/*"):
        assert set(sweep.load(store).trials["status"]) == {"ok"}


def test_example_method_beside_study_file_runs_on_ray_with_one_preparation(tmp_path):
    (directory := tmp_path / "project").mkdir()
    (directory / "support.py").write_text(extract_examples(DOCS_DIRECTORY / "own-method.md")[0])
    (study := directory / "study.toml").write_text(
        "network.synthetic.nodes = 300\n[[methods]]\nname = 'support:SUPPORT'\nleast = [1, 2, 3]"
    )
    results = sweep.run(study, "ray", backend="ray", progress=False)
    assert (get_run_counts(results), get_decomposition_count(results)) == ((3, 0, 0), 1)
    assert read_all_labels(results) == read_all_labels(sweep.run(study, "local", progress=False))
