"""The one file that holds an explorer's style, scripts and data."""

import base64
import hashlib
import html
import json
from importlib.resources import files
from string import Template
from typing import Any

from ..._base.arguments import assume
from ..._base.immutable import Immutable
from ..._storage.atomic import PathLike, atomic_write, checked_path

_SCRIPTS = (
    "unpack",
    "text",
    "view",
    "scene",
    "raster",
    "marks",
    "stage",
    "panel",
    "inspector",
    "input",
    "main",
)


class Explorer(Immutable):
    """The page that `explore` made. It shows itself in a notebook, and makes no request to any server.

    Examples
    --------
    >>> import polyregions as pr
    >>> page = pr.plot.explore(pr.Network([pr.ReLU([[1, 0], [0, 1]])]), pr.Box.cube(2))
    >>> page
    <Explorer of 4 regions>
    >>> page.save("quadrants.html")
    """

    _html: str
    _regions: int
    _networks: int

    def __init__(self) -> None:
        raise TypeError("an Explorer comes from plot.explore")

    @classmethod
    def _of(cls, html: str, regions: int, networks: int) -> "Explorer":
        return cls._holding(_html=html, _regions=regions, _networks=networks)

    def save(self, path: PathLike) -> None:
        """Write the page as one ``.html`` file, which replaces any old one atomically."""
        assume(
            is_page(path),
            f"{path}: the name of an explorer must end in .html; for a picture, see plot.regions",
        )
        with atomic_write(path) as file:
            file.write(self._html.encode())

    def _repr_html_(self) -> str:
        """A frame of its own keeps the page apart from the notebook, and from other explorers in it."""
        return (
            '<iframe title="Explorer of linear regions" sandbox="allow-scripts" '
            'style="box-sizing: border-box; width: 100%; height: 680px; border: 1px solid #d9dde5" '
            f'srcdoc="{html.escape(self._html)}"></iframe>'
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return self._of, (self._html, self._regions, self._networks)

    def __repr__(self) -> str:
        networks = f" in {self._networks:,} networks" * (self._networks > 1)
        return f"<Explorer of {self._regions:,} region{'s' * (self._regions != 1)}{networks}>"


def is_page(path: PathLike) -> bool:
    return checked_path(path).suffix.lower() in (".html", ".htm")


def html_of(content: dict[str, Any]) -> str:
    """The page's policy lets only its own style and script run, by their digests."""
    style, script = _read("page.css"), "\n".join(_read(f"{name}.js") for name in _SCRIPTS)
    return Template(_read("page.html")).substitute(
        style=style,
        style_digest=_digest(style),
        script=script,
        script_digest=_digest(script),
        content=json.dumps(content, separators=(",", ":")).replace("<", "\\u003c"),  # so no text ends its tag
    )


def _read(name: str) -> str:
    return (files(__package__) / "web" / name).read_text("utf-8")


def _digest(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
