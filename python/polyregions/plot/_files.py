"""Writing a figure."""

import os
from numbers import Real

from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase

from .._base.errors import InvalidInputError, quoted
from .._storage.atomic import PathLike, atomic_write, checked_path

_MOST_DPI = 2400  # beyond this, the pixels of an ordinary figure take gigabytes


def checked_format(path: PathLike, dpi: float) -> str:
    """The format that a file's suffix names."""
    if not isinstance(dpi, Real) or not 10 <= dpi <= _MOST_DPI:
        raise InvalidInputError(f"dpi must be a number from 10 to {_MOST_DPI}, not {quoted(dpi)}")
    suffix = checked_path(path).suffix.lower()[1:]
    if suffix not in FigureCanvasBase.get_supported_filetypes():
        raise InvalidInputError(
            f"{os.fspath(path)}: the name of a picture must end in .png, .svg, .pdf or another of "
            "Matplotlib's formats; plot.explore makes a .html page"
        )
    return suffix


class Artists:
    """What was drawn on some axes."""

    ax: Axes

    def save(self, path: PathLike, *, dpi: float = 300) -> None:
        """Write the whole figure, cropped, in the format that the suffix names: .png, .svg, .pdf and others.

        It replaces any old file atomically. For more options, use ``picture.ax.figure.savefig``.
        """
        suffix = checked_format(path, dpi)
        with atomic_write(path) as file:
            self.ax.figure.figure.savefig(file, format=suffix, dpi=dpi, bbox_inches="tight")

    def __repr__(self) -> str:
        drawn = [name for name, artist in vars(self).items() if artist not in (None, [])]
        return f"<{type(self).__name__} with {', '.join(drawn)}>"
