"""Data points, and the anchors that define a slice."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.offsetbox import AnnotationBbox, OffsetImage, TextArea

from .._base.arguments import listed
from .._base.errors import InvalidInputError
from .._base.numbers import Array, Floats, exact_array, to_floats
from .._geometry.chart import Domain
from . import _lines, _style
from ._plane import plane_of

_THUMBNAIL, _GAP = 30, 5  # points
_SMALLEST_IMAGE = 5  # pixels a side


def points(
    X: Any,
    domain: Domain | None = None,
    *,
    labels: Any = None,
    palette: _style.Palette = None,
    ax: Axes | None = None,
    **style: Any,
) -> PathCollection:
    """Draw data points, in the colours that `regions` gives to their classes.

    A point that is off the plane is projected onto it, so the region under it need not be its own.

    Parameters
    ----------
    X : array_like
        Inputs of any shape, along the first axis.
    domain : Box, Polyhedron or Slice, optional
        The domain of the picture. Points with two coordinates need none.
    labels : array_like of int, optional
        The class of each point.
    palette : list of colours, optional
        The colour of each class in turn.
    ax : Axes, optional
        By default, those of a new figure.
    **style
        For Matplotlib's ``scatter``, such as `s` or `marker`.

    Examples
    --------
    >>> import polyregions as pr
    >>> plane = pr.Slice([0, 0, 5], [[1, 0, 0], [0, 2, 0]])
    >>> pr.plot.points([[1, 4, 5], [3, 2, 9]], plane, labels=[0, 1]).get_offsets().tolist()
    [[1.0, 2.0], [3.0, 1.0]]
    """
    places = plane_of(domain).project(X, "X")
    colors = _style.INK if labels is None else _style.class_colors(_classes(labels, len(places)), palette)
    defaults = {"s": 14, "edgecolor": "white", "linewidth": 0.5, "zorder": 4}
    options = _style.styled(defaults, style, PathCollection)
    if not options.keys() & {"c", "color", "facecolor"}:
        options["facecolor"] = colors
    return _style.axes(ax).scatter(places[:, 0], places[:, 1], **options)


def anchors(
    X: Any, domain: Domain | None = None, *, names: Sequence[Any] | None = None, ax: Axes | None = None
) -> list[Artist]:
    """Mark a few inputs, such as the three that define a slice, each with a name or a thumbnail.

    A thumbnail keeps clear of the decision boundary where it can, and otherwise lies beneath it.

    Parameters
    ----------
    X : array_like
        Inputs along the first axis. They are images if each has at least 5 pixels a side, and either no
        axis of channels or one, first or last, of length 1 or 3. Images are stretched to full contrast.
    domain : Box, Polyhedron or Slice, optional
        The domain of the picture. Points with two coordinates need none.
    names : sequence of str, optional
        By default, images are shown as thumbnails, and other inputs are named A, B, C and so on.
    ax : Axes, optional
        By default, those of a new figure.

    Returns
    -------
    list of Artist
        The markers, as one collection, and then the tag of each.

    Examples
    --------
    >>> import polyregions as pr
    >>> X = [[0, 0, 1], [3, 0, 1], [0, 3, 1]]
    >>> markers, *tags = pr.plot.anchors(X, pr.Slice.through(*X), names=["cat", "dog", "fox"])
    >>> markers.get_offsets().tolist()
    [[-1.0, -1.0], [2.0, -1.0], [-1.0, 2.0]]
    """
    places = plane_of(domain).project(X, "X")
    images = _images(to_floats(exact_array(X, "X"))) if names is None else None
    if names is None:
        names = list(map(letter, range(len(places))))
    if len(listed("names", names, allow_empty=True)) != len(places):
        raise InvalidInputError(f"there are {len(places)} anchors, but {len(names)} names")
    ax = _style.axes(ax)
    size, boundary = _style.size_of(ax), _boundary_points(ax)
    side = _THUMBNAIL * size**0.5
    dots: dict[str, Any] = {
        "s": 42 * size,
        "facecolor": "white",
        "edgecolor": _style.INK,
        "lw": 1.3,
        "zorder": 6,
    }
    artists: list[Artist] = [ax.scatter(*places.T, **dots)]
    for index, place in enumerate(places):
        outwards = np.where(place >= places.mean(axis=0), 1, -1)  # which keeps the space between them clear
        if images is not None and len(boundary):
            nearby = (ax.transData.transform(boundary) - ax.transData.transform(place)) * 72 / ax.figure.dpi
            outwards = _clearest(outwards, nearby, side)
        tag = AnnotationBbox(
            TextArea(str(names[index])) if images is None else _thumbnail(images[index], side),
            tuple(place),
            xybox=tuple(_GAP * outwards),
            boxcoords="offset points",
            box_alignment=tuple((1 - outwards) / 2),
            pad=0.25 if images is None else 0.12,
            bboxprops={"edgecolor": _style.INK, "linewidth": 0.6},
            zorder=4.5,
        )
        tag.set_in_layout(False)
        artists.append(ax.add_artist(tag))
    return artists


def _boundary_points(ax: Axes) -> Floats:
    """Along any decision boundary that the axes show."""
    paths = [
        path for drawn in ax.collections if drawn.get_label() == _lines.LABEL for path in drawn.get_paths()
    ]
    ends = np.concatenate([np.empty((0, 2)), *(path.vertices for path in paths)])
    return np.linspace(ends[::2], ends[1::2], 20).reshape(-1, 2)


def _clearest(outwards: Array, obstacles: Floats, side: float) -> Array:
    """The diagonal direction in which a square covers the fewest points; `outwards` if that is as good."""

    def covered(direction: Array) -> int:
        return int((abs(obstacles * direction - _GAP - side / 2) < 0.6 * side).all(axis=1).sum())

    best: Array = min(outwards * np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]]), key=covered)
    return best


def letter(index: int) -> str:
    return chr(ord("A") + index % 26) + "'" * (index // 26)


def _classes(labels: Any, count: int) -> Array:
    values = to_floats(exact_array(labels, "labels"))
    if values.size != count or (values < 0).any() or (values % 1).any():
        raise InvalidInputError(f"labels must hold a class number, from 0, for each of the {count} points")
    return values.ravel().astype(np.int64)


def _images(inputs: Floats) -> Floats | None:
    """The inputs as grey or RGB images with values from 0 to 1, if that is what they look like."""
    images = inputs.reshape(len(inputs), *(side for side in inputs.shape[1:] if side != 1))
    if images.ndim == 4 and images.shape[1] == 3:
        images = np.moveaxis(images, 1, -1)
    if images.ndim < 3 or images.shape[3:] not in ((), (3,)) or min(images.shape[1:3]) < _SMALLEST_IMAGE:
        return None
    scaled: Floats = (images - images.min()) / (np.ptp(images) or 1)
    return scaled


def _thumbnail(image: Floats, side: float) -> OffsetImage:
    thumbnail = OffsetImage(image, zoom=side / max(image.shape), cmap="gray", interpolation="nearest")
    thumbnail.image.set_clim(0, 1)
    return thumbnail
