"""The edges of regions, and the decision boundary. Each gives collections that are not yet on any axes."""

from typing import Any

import numpy as np
from matplotlib.collections import PathCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patheffects import Normal, Stroke

from .._base.numbers import Floats
from . import _style
from ._polygons import segment_paths
from ._tiling import Tiling

LABEL = "decision boundary"
# All far lighter than the boundary, which so stands out in grey and to colour-blind readers too.
_LAYERS = LinearSegmentedColormap.from_list("layers", ["#3577c4", "#cf5c9e", "#dd8a00"])


def plain_edges(tiling: Tiling, size: float) -> list[PathCollection]:
    segments = np.concatenate([np.empty((0, 2, 2)), *tiling.edges_by_layer()])
    return [_collection(segments, edgecolor=_style.INK, linewidth=_width(tiling, size), alpha=0.6, zorder=2)]


def layered_edges(tiling: Tiling, size: float) -> list[PathCollection]:
    """Earlier layers are darker, wider and on top, since the edges of later ones bend at theirs."""
    layers = tiling.edges_by_layer()
    return [
        _collection(
            segments,
            edgecolor=_LAYERS(depth),
            linewidth=_width(tiling, size) * (1.5 - 0.4 * depth),
            label=f"layer {index + 1}",
            zorder=2.5 - depth / 2,
        )
        for index, (segments, depth) in enumerate(zip(layers, np.linspace(0, 1, len(layers)), strict=True))
    ]


def decision_boundary(tiling: Tiling, size: float, style: dict[str, Any]) -> PathCollection:
    """A dark line with a white rim, to show on any fill and among any edges. It lies over data and tags."""
    defaults = {"edgecolor": _style.INK, "linewidth": 2 * size**0.5, "label": LABEL, "zorder": 4.8}
    options = _style.styled(defaults, style, PathCollection)
    options["edgecolor"] = options.pop("color", options["edgecolor"])
    curve = _collection(tiling.boundary(), **options)
    if "path_effects" not in options:
        rim = Stroke(linewidth=np.max(curve.get_linewidth()) + 1.4 * size**0.5, foreground="white")
        curve.set_path_effects([rim, Normal()])
    return curve


def _width(tiling: Tiling, size: float) -> float:
    """In points. The more regions there are to the inch, the thinner their edges."""
    return float(min(0.8 * size**0.5, 4.2 * size / len(tiling.cells) ** (1 / 3)))


def _collection(segments: Floats, **style: Any) -> PathCollection:
    defaults: dict[str, Any] = {"facecolor": "none", "capstyle": "round", "snap": False}
    return PathCollection(segment_paths(segments), **defaults | style)
