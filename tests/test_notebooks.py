"""The notebooks run in a real kernel, in a directory outside the checkout."""

import re
import sys
from pathlib import Path

import nbformat
import networkx as nx
import pytest
from nbclient import NotebookClient

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))
parametrize_notebooks = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


@pytest.fixture
def execute_notebook(tmp_path, monkeypatch):
    """Run a notebook with this interpreter, and return its outputs."""
    monkeypatch.delenv("MPLBACKEND", raising=False)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))

    def execute_notebook(notebook):
        client = NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}})
        client.create_kernel_manager().kernel_spec.argv[0] = sys.executable
        client.execute(cleanup_kc=True)
        return [output for cell in notebook.cells for output in cell.get("outputs", [])]

    return execute_notebook


def get_printed_text(outputs):
    return "".join(output.get("text", "") for output in outputs)


@parametrize_notebooks
def test_notebook_has_no_outputs_and_assigns_network_once(path):
    notebook = nbformat.read(path, 4)
    nbformat.validate(notebook)
    code_cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs or cell.execution_count for cell in code_cells)
    assert sum(cell.source.count("\nNETWORK = None") for cell in code_cells) == 1


@parametrize_notebooks
def test_notebook_runs_on_demo_network_with_progress_bar(path, execute_notebook):
    notebook = nbformat.read(path, 4)
    outputs = execute_notebook(notebook)
    assert re.search(r"100%\|.*\| (\d+)/\1 .* trials", get_printed_text(outputs))
    assert "2,000 proteins" in get_printed_text(outputs)
    assert "Warning" not in get_printed_text(outputs)
    has_image = any("image/png" in output.get("data", {}) for output in outputs)
    assert has_image == any(".plot." in cell.source for cell in notebook.cells)


def test_tour_notebook_runs_on_user_files(execute_notebook, tmp_path):
    groups = [[f"g{group}p{i}" for i in range(8)] for group in range(6)]
    edges = [(a, b) for group in groups for a in group for b in group if a < b]
    edges += [(groups[i - 1][0], group[1]) for i, group in enumerate(groups)]
    (tmp_path / "ring.tsv").write_text("\n".join(map("\t".join, edges)))
    (tmp_path / "known.txt").write_text("\n".join(map("\t".join, groups)))
    notebook = nbformat.read(NOTEBOOKS[0], 4)
    for cell in notebook.cells:
        cell.source = cell.source.replace("NETWORK = None", "NETWORK = 'ring.tsv'")
        cell.source = cell.source.replace("REFERENCES = []", "REFERENCES = ['known.txt']")
    text = get_printed_text(execute_notebook(notebook))
    assert "ring.tsv: 48 proteins" in text
    assert "known: 6 groups" in text
    assert len(nx.read_graphml(tmp_path / "runs" / "tour-ring.graphml")) == 48
