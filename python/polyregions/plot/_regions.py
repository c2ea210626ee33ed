"""Pictures of regions and decision boundaries in a plane."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, Unpack

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.colorbar import Colorbar
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from .._base.errors import InvalidInputError, quoted
from .._base.numbers import Floats, exact_array, to_integer
from .._geometry.chart import Domain
from .._network.network import Network
from .._questions.partition import Partition
from .._search.keywords import KeywordsAndStyle, ListingKeywords, spelled_out, take_keywords
from . import _fills, _lines, _points, _style
from ._files import Artists
from ._tiling import Subject, Tiling

COLORS = ("random", "class", "output", "gradient", "area")
_LONGEST_LEGEND = 24
_LEGEND: dict[str, Any] = {"frameon": False, "borderaxespad": 0, "handlelength": 1.2, "fontsize": "small"}
_BESIDE: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1.01, 1)}
_ABOVE: dict[str, Any] = {"loc": "lower left", "bbox_to_anchor": (0, 1.01), "ncols": 4, "columnspacing": 1.2}


@dataclass(frozen=True, repr=False)
class Picture(Artists):
    """The artists that `regions` drew. What was not asked for is None, or an empty list.

    Attributes
    ----------
    ax : Axes
    regions : PathCollection or None
        Regions of one colour share a path, which keeps large pictures fast.
    edges : list of PathCollection
        One for all edges, or one for each layer.
    boundary : PathCollection or None
    anchors : list of Artist
    legend : Legend or None
    colorbar : Colorbar or None

    Examples
    --------
    >>> import polyregions as pr
    >>> picture = pr.plot.regions(pr.Network([pr.ReLU([[1, 0], [0, 1]])]), pr.Box.cube(2))
    >>> picture.edges[0].set_color("white")
    >>> picture.save("quadrants.pdf")
    """

    ax: Axes
    regions: PathCollection | None
    edges: list[PathCollection]
    boundary: PathCollection | None
    anchors: list[Artist]
    legend: Legend | None
    colorbar: Colorbar | None


@spelled_out
def regions(
    source: Network | Partition,
    domain: Domain | None = None,
    *,
    color: Any = "random",
    edges: bool | str = True,
    boundary: bool | None = None,
    anchors: Any = None,
    output: int | None = None,
    classes: Iterable[int] | None = None,
    palette: _style.Palette = None,
    cmap: Any = None,
    norm: Any = None,
    legend: bool = True,
    ax: Axes | None = None,
    **keywords: Unpack[ListingKeywords],
) -> Picture:
    """Draw the regions of a network on a bounded domain of dimension 2.

    Nothing is sampled: every region, edge and piece of the boundary comes from the exact search. A `Slice` is
    drawn in its own coordinates, and a flat box or polyhedron in two inputs that vary on it.

    Parameters
    ----------
    source : Network or Partition
        A partition saves the search, but cannot show classes or the boundary.
    domain : Box, Polyhedron or Slice, optional
        A partition needs its domain only if that is flat, or to place anchors on a slice.
    color : str, array_like or None
        - "random": the same colours each time.
        - "class": the largest output, and the lowest class in a tie. A single output is compared with 0.
        - "output": the value of an output, which changes within a region.
        - "gradient": the norm of an output's gradient along the plane; the Frobenius norm, for all outputs.
        - "area": by default on a logarithmic scale.
        - One number for each region, in the order of `partition`.
        - None: no fill.
    edges : bool or "layer"
        "layer" colours each edge by the first layer that switches there. Layers are counted from 1, without
        the `Linear` ones.
    boundary : bool, optional
        Whether to draw the decision boundary. By default, it comes with the colours of classes.
    anchors : array_like, optional
        Inputs to mark, such as the three that define the slice. See `plot.anchors`.
    output : int, optional
        Which output to colour by, for "output" and "gradient".
    classes : list of int, optional
        The classes that compete, for "class" and the boundary. By default all.
    palette : list of colours, optional
        For "random", or for each class in turn. Classes are filled with paler shades of these.
    cmap, norm : optional
        For numbers: a Matplotlib colour map, and "linear", "log" or a ``Normalize``.
    legend : bool
        Whether to explain the colours, with a legend or a colour bar.
    ax : Axes, optional
        By default, those of a new figure.
    threads, progress, timeout, limit
        As for `partition`. With classes or the boundary, `limit` counts each class's part of a region.


    Examples
    --------
    >>> import polyregions as pr
    >>> net = pr.init.he(inputs=3, widths=[8, 8], outputs=3, rng=0)
    >>> X = [[1, 0, 0], [0, 1, 0], [0, 0, 1]]
    >>> picture = pr.plot.regions(net, pr.Slice.through(*X), color="class", edges="layer", anchors=X)
    >>> [layer.get_label() for layer in picture.edges]
    ['layer 1', 'layer 2']
    """
    check_lines(edges, boundary)
    subject = Subject(source, domain, classes, dict(keywords))
    kind = _kind(color, subject, output)
    scale = _fills.color_map(cmap), _fills.color_scale(norm, "log" if kind == "area" else "linear")
    if anchors is not None:
        subject.plane.project(anchors, "anchors")  # a mistake should show before the search
        if isinstance(source, Network) and len(source.input_shape) > 1:  # so that images are recognised
            anchors = exact_array(anchors, "anchors").reshape(-1, *source.input_shape)
    show_boundary = kind == "class" if boundary is None else boundary

    tiling = subject.decisions if kind == "class" or (kind is None and show_boundary) else subject.regions
    decisions = subject.decisions if show_boundary else None
    fill, caption = None, None
    if kind == "random":
        colors = _style.mosaic_colors(palette)
        groups = np.random.default_rng(0).integers(len(colors), size=len(tiling.cells))
        fill = _fills.by_group(tiling, groups, colors.__getitem__)
    elif kind == "class":
        fill = _fills.by_group(tiling, tiling.classes, partial(_fills.class_fills, palette=palette))
    elif kind is not None:
        fill, caption = _by_number(tiling, color, output, scale)

    ax = _fitted(ax, tiling)
    size = _style.size_of(ax)
    lines = (_lines.layered_edges if edges == "layer" else _lines.plain_edges)(tiling, size) if edges else []
    curve = None if decisions is None else _lines.decision_boundary(decisions, size, {})
    for collection in filter(None, [fill, *lines, curve]):
        ax.add_collection(collection, autolim=False)
    marks = [] if anchors is None else _points.anchors(anchors, domain, ax=ax)
    key = colorbar = None
    if legend and fill is not None and caption is not None:
        beside = ax.inset_axes((1.04, 0, 0.045, 1))  # which follows the axes, whatever their aspect
        extend = "min" if kind == "area" and tiling.cells.volumes.min() < fill.norm.vmin else None
        colorbar = ax.figure.colorbar(fill, beside, extend=extend, label=caption)
    handles = _handles(tiling if kind == "class" else None, palette, lines if edges == "layer" else [])
    if curve is not None and edges == "layer":
        handles.append(Line2D([], [], color=_style.INK, linewidth=2, label="boundary"))
    if legend and handles:
        place = _ABOVE if colorbar else {**_BESIDE, "ncols": 1 + len(handles) // 17}
        key = ax.legend(handles=handles, **_LEGEND, **place)
    return Picture(ax, fill, lines, curve, marks, key, colorbar)


@spelled_out
def boundary(
    network: Network,
    domain: Domain | None = None,
    *,
    classes: Iterable[int] | None = None,
    ax: Axes | None = None,
    **style: KeywordsAndStyle,
) -> PathCollection:
    """Draw the decision boundary alone: one segment for each piece that `count_boundary_pieces` counts.

    Parameters
    ----------
    network, domain, classes, ax, threads, progress, timeout, limit
        As for `regions`.
    **style
        For Matplotlib's collections, such as `color`, `linewidth` or `label`. ``path_effects=[]`` leaves out
        the white rim that sets the line apart from the edges.

    Examples
    --------
    >>> import polyregions as pr
    >>> diamond = pr.Network([pr.Abs([[1, 0], [0, 1]]), pr.Linear([[1, 1]], [-1])])
    >>> (path,) = pr.plot.boundary(diamond, pr.Box.cube(2, 2), color="red").get_paths()
    >>> len(path.vertices) // 2
    4
    """
    subject = Subject(network, domain, classes, take_keywords(style))
    _style.check_style(style)
    tiling = subject.decisions
    ax = _fitted(ax, tiling)
    curve = _lines.decision_boundary(tiling, _style.size_of(ax), style)
    ax.add_collection(curve, autolim=False)
    return curve


def check_lines(edges: object, boundary: object) -> None:
    if not isinstance(edges, bool | np.bool_ | str) or edges not in (True, False, "layer"):
        raise InvalidInputError(f"edges must be True, False or 'layer', not {edges!r}")
    if not isinstance(boundary, bool | np.bool_ | None):
        raise InvalidInputError(f"boundary must be True, False or None, not {boundary!r}")


def _kind(color: Any, subject: Subject, output: int | None) -> str | None:
    """What the colours show, once that is known to be possible."""
    kind = color if color is None or isinstance(color, str) else "values"
    if isinstance(color, str) and color not in COLORS:
        raise InvalidInputError(
            f"color must be {', '.join(map(repr, COLORS))}, a number for each region, or None, not {color!r}"
        )
    if kind in ("output", "gradient"):
        if isinstance(subject.source, Network):
            subject.source._refuse_ending(f"colouring by {kind}")
        ambiguous = kind == "output" and output is None and subject.outputs > 1
        if ambiguous or (output is not None and to_integer(output, "output") >= subject.outputs):
            raise InvalidInputError(f"output must be an index from 0 to {subject.outputs - 1}, not {output}")
    elif output is not None:
        raise InvalidInputError(
            "output chooses what color='output' or color='gradient' shows; give one of those"
        )
    return kind


def _by_number(tiling: Tiling, color: Any, output: int | None, scale: Any) -> tuple[PathCollection, str]:
    """The fill, and the caption of its colour bar."""
    if not isinstance(color, str):
        return _fills.by_value(tiling, _values(color, len(tiling.cells)), *scale), ""
    if color == "area":
        return _fills.by_area(tiling, *scale), "area"
    is_single = tiling.cells.offsets.shape[1] == 1
    if color == "output":
        return _fills.by_output(tiling, output or 0, *scale), "output" if is_single else f"output {output}"
    fill = _fills.by_value(tiling, tiling.plane.slopes(tiling.cells.jacobians, output), *scale)
    if output is None:
        return fill, "gradient norm" if is_single else "Jacobian norm"
    return fill, f"gradient norm of output {output}"


def _handles(decided: Tiling | None, palette: _style.Palette, layers: list[PathCollection]) -> list[Artist]:
    """For a legend of the classes and the layers."""
    handles: list[Artist] = []
    if decided is not None and len(classes := np.unique(decided.classes)) <= _LONGEST_LEGEND:
        fills = _fills.class_fills(classes, palette)
        handles += [Patch(facecolor=fill, label=f"class {k}") for k, fill in zip(classes, fills, strict=True)]
    for layer in layers[:: -(-len(layers) // _LONGEST_LEGEND) or 1]:
        handles.append(Line2D([], [], color=np.asarray(layer.get_edgecolor())[0], label=layer.get_label()))
    return handles


def _values(color: Any, count: int) -> Floats:
    try:
        values: Floats = np.ma.filled(np.ma.asarray(color, dtype=float), np.nan)
    except (TypeError, ValueError):
        raise InvalidInputError(f"color must hold numbers, not {quoted(color)}") from None
    if values.shape != (count,):
        raise InvalidInputError(
            f"color must hold a number for each of {count} regions, not shape {values.shape}"
        )
    return values


def _fitted(ax: Axes | None, tiling: Tiling) -> Axes:
    ax = _style.axes(ax)
    tiling.plane.fit(ax, tiling.polygons.vertices)
    return ax
