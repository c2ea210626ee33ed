"""Colours and axes that all pictures share."""

import colorsys
import math
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.collections import PathCollection
from matplotlib.colors import to_rgba_array
from matplotlib.ticker import MaxNLocator

from .._base.errors import InvalidInputError
from .._base.numbers import Array, Floats

Palette: TypeAlias = Sequence[Any] | None

INK = "#1b1f2a"
BLUE, ORANGE = "#2f6db5", "#e8862a"
# Any two of their tints differ for each kind of dichromat.
_CLASSES = (
    *(BLUE, ORANGE, "#1dc898", "#c52b24", "#6236e0"),
    *("#68344c", "#e38bd1", "#5e758e", "#c5de00", "#0ce0fc"),
)
_USUAL_INCHES = 3
_GOLDEN = (5**0.5 - 1) / 2  # its multiples spread evenly round a circle, however many there are


def axes(ax: Axes | None, **subplot: Any) -> Axes:
    """The given axes, or those of a new figure. Only a new figure needs pyplot."""
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(layout="compressed").add_subplot(**subplot)
    if not isinstance(ax, Axes):
        raise InvalidInputError(f"ax must be one Matplotlib Axes, or None, not {type(ax).__name__}")
    return ax


def size_of(ax: Axes) -> float:
    """1 for axes of the usual size or larger, and less for small ones, which need thinner lines."""
    return float(min(1, math.sqrt(ax.bbox.width * ax.bbox.height) / ax.figure.dpi / _USUAL_INCHES))


def axes_for(what: str, ax: Axes | None, in_space: bool) -> Any:
    """Like `axes`, for a picture that may be 3-D. Those axes get few ticks and clear panes."""
    canvas: Any = axes(ax, projection="3d" if in_space else None)
    if (canvas.name == "3d") != in_space:
        raise InvalidInputError(
            f"{what} needs " + ("axes made with projection='3d'" if in_space else "2-D axes")
        )
    for axis in (canvas.xaxis, canvas.yaxis, canvas.zaxis) if in_space else ():
        axis.set_major_locator(MaxNLocator(4))
        axis.set_pane_color("none")
    return canvas


def class_colors(labels: Array, palette: Palette) -> Floats:
    """RGBA rows. A class has the same colour in every picture, whichever others appear."""
    if palette is not None:
        colors = checked_palette(palette)
        return colors.take(labels % len(colors), axis=0)
    distinct, index = np.unique(labels, return_inverse=True)
    table = [
        _CLASSES[label] if label < len(_CLASSES) else colorsys.hls_to_rgb(label * _GOLDEN % 1, 0.45, 0.55)
        for label in distinct.tolist()
    ]
    return to_rgba_array(table)[index]


def mosaic_colors(palette: Palette) -> Floats:
    """Many soft colours, on which dark lines stay visible."""
    if palette is not None:
        return checked_palette(palette)
    return tint(colormaps["Spectral"](np.linspace(0.08, 0.97, 96)), 0.2)


def checked_palette(palette: Sequence[Any]) -> Floats:
    try:
        colors = to_rgba_array(palette)
    except (TypeError, ValueError):
        colors = np.empty((0, 4))
    if not len(colors):
        raise InvalidInputError(f"palette must be a list of one or more Matplotlib colours, not {palette!r}")
    return colors


def tint(colors: Floats, amount: float | Floats) -> Floats:
    """Colours mixed with white. Unlike transparency, this shows no seams and suits every format."""
    return colors + amount * (1.0 - colors)


def check_style(style: dict[str, Any]) -> None:
    """Let Matplotlib refuse a mistake now, and not after a long search."""
    PathCollection([], **normalize_kwargs(style, PathCollection))


def styled(defaults: dict[str, Any], style: dict[str, Any], artist: Any) -> dict[str, Any]:
    """Defaults, overridden by a user's keywords under any of their aliases, such as ``lw``."""
    return {**defaults, **normalize_kwargs(style, artist)}
