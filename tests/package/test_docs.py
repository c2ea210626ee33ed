"""Every example runs: those in the installed package's docstrings, and those in the README and the manual."""

import doctest
import importlib
import os
import pkgutil
import re
import runpy
import subprocess
import sys
from pathlib import Path

import nbclient
import nbformat
import polyregions
import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
MODULES = ["polyregions", *(m.name for m in pkgutil.walk_packages(polyregions.__path__, "polyregions."))]
NOT_RUN = "<!-- not run -->"
FENCE = re.compile(r"(?P<indent>\s*)(?P<marks>`{3,})\s*(?P<language>\w*).*")


def script_of(page):
    """The page with all but its Python blanked out, so that a traceback has the page's line numbers."""
    script, opening, runs, previous = [], None, False, ""
    for line in page.splitlines():
        code = ""
        if opening is None:
            opening = FENCE.fullmatch(line)
            runs = opening and opening["language"] == "python" and previous != NOT_RUN
        elif line.strip() == opening["marks"]:
            opening = None
        elif runs:
            code = line.removeprefix(opening["indent"])
        script.append(code)
        previous = line.strip() or previous
    assert opening is None, "a code block is never closed"
    return "\n".join(script)


def test_only_the_python_blocks_are_kept():
    page = "a\n```python\nx = 1\n```\n```sh\nls\n```\n"
    page += f"{NOT_RUN}\n```python\nno\n```\n  ```python\n  y = 2\n  ```"
    kept = {number: line for number, line in enumerate(script_of(page).split("\n"), 1) if line}
    assert kept == {3: "x = 1", 13: "y = 2"}


@pytest.mark.parametrize(
    "page",
    [
        page
        for page in PAGES
        if script_of(page.read_text(encoding="utf-8")).strip() and page.name != "tutorial.md"
    ],
    ids=lambda page: str(page.relative_to(ROOT)),
)
def test_page(page, tmp_path):
    script = tmp_path / f"{page.stem}_page.py"
    script.write_text(script_of(page.read_text(encoding="utf-8")), encoding="utf-8")
    environment = {**os.environ, "MPLBACKEND": "Agg"}
    result = subprocess.run(
        [sys.executable, script], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr


def test_the_tutorial_as_a_notebook(tmp_path, monkeypatch):
    notebook = runpy.run_path(ROOT / "tools" / "tutorial_notebook.py")["notebook"]()
    nbformat.validate(notebook)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    page = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")
    assert "\n".join(cell.source for cell in code).split() == script_of(page).split()
    assert not any("](" in cell.source for cell in notebook.cells)  # a download has no manual beside it

    monkeypatch.delenv("MPLBACKEND", raising=False)
    for name in "IPYTHONDIR", "JUPYTER_DATA_DIR":  # or the user's own start-up files and kernels would run
        monkeypatch.setenv(name, str(tmp_path))
    nbclient.execute(notebook, cwd=tmp_path, timeout=600)

    outputs = [output for cell in code for output in cell.outputs]
    count, distance, volume = "".join(o.text for o in outputs if o.get("name") == "stdout").split()
    assert int(count) == pytest.approx(10_000, rel=0.3)
    assert [float(distance), float(volume)] == pytest.approx([0.40, 0.78], abs=0.04)
    network, regions, optimum, mesh = (output.data for output in outputs if "data" in output)
    assert ">ReLU</td>" in network["text/html"] and "image/png" in regions and "image/png" in mesh
    assert re.fullmatch(r"Optimum\(value=≈\S+, point=\[.{,50}\]\)", optimum["text/plain"])


def docstring_examples():
    for name in MODULES:
        yield from (
            test for test in doctest.DocTestFinder().find(importlib.import_module(name)) if test.examples
        )


@pytest.mark.parametrize("example", list(docstring_examples()), ids=lambda example: example.name)
def test_docstring(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    report = []
    result = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS).run(
        example, out=report.append
    )
    assert not result.failed, "".join(report)
