"""Pictures of preimages in a plane."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.collections import PathCollection
from matplotlib.path import Path

from .._base.errors import InvalidInputError
from .._base.numbers import Array, to_floats
from .._questions.preimage_set import Preimage
from . import _style
from ._plane import Plane


def preimage(
    preimage: Preimage,
    *,
    ax: Axes | None = None,
    threads: int | None = None,
    progress: bool | None = None,
    timeout: float | None = None,
    limit: int | None = None,
    **style: Any,
) -> PathCollection:
    """Draw a `Preimage` on a bounded domain of dimension 2. Its flat pieces are lines and dots.

    Parameters
    ----------
    preimage : Preimage
        From `polyregions.preimage`, `decision_region` or `level_set`.
    ax, threads, progress, timeout, limit
        As for `regions`.
    **style
        For Matplotlib's collections, such as `color`, `alpha`, `linewidth` or `label`.

    Returns
    -------
    PathCollection
        Its three paths hold the polygons, the segments and the points.

    Examples
    --------
    >>> import polyregions as pr
    >>> net, box = pr.init.he(inputs=2, widths=[8, 8], outputs=3, rng=0), pr.Box.cube(2, 3)
    >>> picture = pr.plot.regions(net, box, color=None)
    >>> shade = pr.plot.preimage(pr.decision_region(net, box, label=1), ax=picture.ax, alpha=0.4)
    """
    if not isinstance(preimage, Preimage):
        raise InvalidInputError(
            f"this draws what preimage, decision_region or level_set gives, not {type(preimage).__name__}"
        )
    plane = Plane(preimage.domain, preimage.network.inputs)
    outline = to_floats(plane.corners())
    speck = np.ptp(outline, axis=0) * 1e-6  # Matplotlib leaves out a segment of no length, and its caps
    shapes: dict[int, list[Path]] = {3: [], 2: [], 1: []}  # by their corners, with 3 for any polygon
    for piece in preimage.pieces(threads=threads, progress=progress, timeout=timeout, limit=limit):
        for part in piece.polyhedra:
            corners = to_floats(np.array(list(_anticlockwise(part.vertices()[:, plane.frame.free]))))
            ends = corners if len(corners) > 1 else np.array([corners[0], corners[0] + speck])
            path = Path([*corners, corners[0]], closed=True) if len(corners) > 2 else Path(ends)
            shapes[min(len(corners), 3)].append(path)

    style = normalize_kwargs(style, PathCollection)
    color, width = style.pop("color", "C0"), style.pop("linewidth", 1.5)
    # Polygons get no outline, which would show their seams wherever they are translucent.
    defaults = {"facecolor": [color, "none", "none"], "edgecolor": color, "linewidth": [0, width, 3 * width]}
    paths = [Path.make_compound_path(*paths) for paths in shapes.values()]
    collection = PathCollection(paths, **{**defaults, "capstyle": "round", "snap": False, **style})
    ax = _style.axes(ax)
    ax.add_collection(collection, autolim=False)
    plane.fit(ax, outline)
    return collection


def _anticlockwise(corners: Array) -> Iterator[tuple[Fraction, Fraction]]:
    """From the leftmost corner of a convex polygon, the others follow in the order of their slopes."""
    (x0, y0), *others = sorted(map(tuple, corners))
    yield x0, y0
    yield from sorted(others, key=lambda p: (1, 0) if p[0] == x0 else (0, (p[1] - y0) / (p[0] - x0)))
