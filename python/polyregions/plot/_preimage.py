"""Pictures of preimages in a plane."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.collections import PathCollection
from matplotlib.path import Path

from .._base.errors import InvalidInputError
from .._base.numbers import Array, to_floats
from .._questions.preimage_set import Preimage
from .._questions.shapes import find_mesh
from .._search.keywords import KeywordsAndStyle, spelled_out, take_keywords
from .._search.options import Options
from . import _style
from ._plane import Plane
from ._polygons import segment_paths


@spelled_out
def preimage(preimage: Preimage, *, ax: Axes | None = None, **style: KeywordsAndStyle) -> PathCollection:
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
        Its three paths hold the polygons, the segments and the points. The polygons are the outlines of the
        whole set, anticlockwise, and of its holes, clockwise.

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
    plane, options = Plane(preimage.domain, preimage.network.inputs), Options(**take_keywords(style))
    _style.check_style(style)
    outline = to_floats(plane.corners())
    mesh, is_solid = find_mesh(
        preimage._searched, plane.domain, preimage._chart, plane.needed_rtol(), options
    )
    # Beside a solid, a curve comes twice, once in each direction.
    _, twins, uses = np.unique(np.sort(mesh.segments), axis=0, return_inverse=True, return_counts=True)
    encloses = is_solid & (uses[twins.ravel()] == 1)
    curves = np.unique(np.sort(mesh.segments[~encloses]), axis=0)
    dots = np.delete(mesh.vertices, mesh.segments.ravel(), axis=0)
    speck = np.ptp(outline, axis=0) * 1e-6  # Matplotlib leaves out a segment of no length, and its caps
    shapes = [
        [Path(mesh.vertices[loop], closed=True) for loop in _loops(mesh.segments[encloses])],
        segment_paths(mesh.vertices[curves]),
        segment_paths(np.stack([dots, dots + speck], axis=1)),
    ]

    style = normalize_kwargs(style, PathCollection)
    color, width = style.pop("color", "C0"), style.pop("linewidth", 1.5)
    defaults = {"facecolor": [color, "none", "none"], "edgecolor": color, "linewidth": [0, width, 3 * width]}
    paths = [Path.make_compound_path(*paths) for paths in shapes]
    paths[1].should_simplify = paths[2].should_simplify = False
    collection = PathCollection(paths, **{**defaults, "capstyle": "round", "snap": False, **style})
    ax = _style.axes(ax)
    ax.add_collection(collection, autolim=False)
    plane.fit(ax, outline)
    return collection


def _loops(segments: Array) -> Iterator[list[int]]:
    """Join segments into closed walks. As many must leave each vertex as reach it."""
    tails, heads = segments.T
    following = dict(zip(heads.argsort().tolist(), tails.argsort().tolist(), strict=True))
    while following:
        first, segment = following.popitem()
        loop = [first]
        while segment != first:
            loop.append(segment)
            segment = following.pop(segment)
        yield tails[[*loop, first]].tolist()
