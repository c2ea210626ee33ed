"""A MkDocs hook that puts the tutorial into the manual as a notebook too. The tests run that notebook."""

import re
from pathlib import Path

import jupytext

PAGE = Path(__file__).parents[1] / "docs" / "tutorial.md"


def notebook():
    """It draws the page's images itself, and has no other page beside it to link to."""
    text = re.sub(r"^(!\[|This page is also).*\n", "", PAGE.read_text(encoding="utf-8"), flags=re.MULTILINE)
    result = jupytext.reads(re.sub(r"\[([^][]+)\]\(\S+\.md\S*\)", r"\1", text), fmt="md")
    result.metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    return result


def on_files(files, config):
    from mkdocs.structure.files import File  # the tests run without MkDocs

    files.append(File.generated(config, "tutorial.ipynb", content=jupytext.writes(notebook(), fmt="ipynb")))
