from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = sorted((Path(__file__).parents[1] / "docs").glob("*.ipynb"))


def needs_milk10k(path):
    return "MILK10K" in path.read_text("utf-8")


@pytest.mark.parametrize(
    "path", [pytest.param(x, id=x.name, marks=[pytest.mark.slow] if needs_milk10k(x) else []) for x in NOTEBOOKS]
)
def test_notebook_is_kept_without_outputs_and_runs(path, tmp_path, request, monkeypatch):
    if needs_milk10k(path):
        monkeypatch.setenv("MILK10K", str(request.getfixturevalue("real_data") / "milk10k"))
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    assert any(cell.get("outputs") for cell in notebook.cells)
