"""Pictures of meshes: surfaces in space, and curves in the plane."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import Collection, LineCollection, PolyCollection
from matplotlib.colors import is_color_like, to_rgba
from mpl_toolkits.mplot3d.art3d import Line3DCollection, Poly3DCollection  # type: ignore[import-untyped]

from .._base.errors import InvalidInputError, quoted
from .._base.numbers import Floats
from .._questions.mesh import Mesh
from . import _style
from ._files import Artists

_LIGHT = np.array([0.1, -0.66, 0.745])  # from above, over the left shoulder of Matplotlib's default viewer
_MOST_VECTOR_TRIANGLES = 20_000  # more are drawn as pixels, even in a PDF


@dataclass(frozen=True, repr=False)
class MeshPicture(Artists):
    """The artists that `mesh` drew.

    Attributes
    ----------
    ax : Axes
    triangles, segments : Collection
    points : Collection
        The isolated points.

    Examples
    --------
    >>> import polyregions as pr
    >>> norm = pr.Network([pr.Abs([[1, 0], [0, 1]]), pr.Linear([[1, 1]])])
    >>> picture = pr.plot.mesh(pr.level_set(norm, level=1).mesh())
    >>> picture
    <MeshPicture with ax, triangles, segments, points>
    >>> len(picture.segments.get_segments())
    4
    """

    ax: Axes
    triangles: Collection
    segments: Collection
    points: Collection


def mesh(mesh: Mesh, *, ax: Axes | None = None, **style: Any) -> MeshPicture:
    """Draw a `Mesh`: shaded triangles in space, or curves in the plane.

    Parameters
    ----------
    mesh : Mesh
        From `Preimage.mesh`.
    ax : Axes, optional
        By default, those of a new figure. A mesh in space needs axes with ``projection="3d"``.
    **style
        For the collection of triangles, or in the plane for that of segments: `edgecolor`, `linewidth`,
        `alpha` or `label`, say. `color` is one colour for all, which the triangles show in shades.

    Examples
    --------
    >>> import numpy as np, polyregions as pr
    >>> norm = pr.Network([pr.Abs(np.eye(3)), pr.Linear([[1, 1, 1]])])
    >>> pr.plot.mesh(pr.level_set(norm, level=1).mesh(), edgecolor="black").save("octahedron.png")
    """
    if not isinstance(mesh, Mesh):
        raise InvalidInputError(f"this draws a Mesh, from Preimage.mesh(), not a {type(mesh).__name__}")
    color = style.pop("color", _style.BLUE)
    if not is_color_like(color):
        raise InvalidInputError(f"color must be one Matplotlib colour, not {quoted(color)}")
    rgba = np.array(to_rgba(color))
    in_space = mesh.vertices.shape[1] == 3
    canvas = _style.axes_for(f"a mesh in {'space' if in_space else 'the plane'}", ax, in_space)
    had_data = canvas.has_data()

    corners, ends = mesh.vertices[mesh.triangles], mesh.vertices[mesh.segments]
    line_style = {"color": rgba, "linewidth": 1.5, "capstyle": "round"}
    if in_space:
        shades = _shades(corners, rgba)
        # An outline in its own colour hides the seams between triangles.
        defaults = {"facecolor": shades, "edgecolor": shades, "linewidth": 0.3}
        defaults["rasterized"] = len(corners) > _MOST_VECTOR_TRIANGLES
        triangles = Poly3DCollection(corners, **_style.styled(defaults, style, PolyCollection))
        segments = Line3DCollection(ends, **line_style)
    else:
        triangles = PolyCollection([])
        segments = LineCollection(list(ends), **_style.styled(line_style, style, LineCollection))
    for part, count in (triangles, len(corners)), (segments, len(ends)):
        if count:
            canvas.add_collection(part, autolim=False)
    points = canvas.scatter(*mesh.vertices[mesh._points].T, color=tuple(rgba), s=16)
    _fit(canvas, mesh, had_data)
    return MeshPicture(canvas, triangles, segments, points)


def _shades(corners: Floats, color: Floats) -> Floats:
    """Darker the more a triangle turns from the light. Its two sides look alike."""
    sides = corners[:, 1:] - corners[:, :1]
    with np.errstate(all="ignore"):  # rounding can leave a triangle no area
        sides /= abs(sides).max(axis=(1, 2), keepdims=True)
        normals = np.cross(sides[:, 0], sides[:, 1])
        lit = np.nan_to_num(abs(normals @ _LIGHT) / np.linalg.norm(normals, axis=1), nan=0.5)[:, None]
    shades = _style.tint(color[:3] * (0.5 + 0.5 * lit), 0.55 * lit**2).clip(0, 1)
    return np.column_stack([shades, np.full(len(shades), color[3])])


def _fit(ax: Any, mesh: Mesh, had_data: bool) -> None:
    """Show every vertex, to one scale on all axes."""
    in_space, vertices = ax.name == "3d", mesh.vertices
    axes = (ax.xaxis, ax.yaxis, ax.zaxis) if in_space else (ax.xaxis, ax.yaxis)
    for axis, name in zip(axes, mesh._axes, strict=True):
        if not axis.get_label_text():
            axis.set_label_text(f"${name}$")
    if len(vertices) and in_space:
        low, high = vertices.min(axis=0), vertices.max(axis=0)
        padding = np.maximum((high - low).max() / 4 - (high - low), 0) / 2  # so that no axis is flat
        ax.auto_scale_xyz(*np.array([low - padding, high + padding]).T, had_data=had_data)
    elif len(vertices):
        ax.update_datalim(vertices)
        ax.autoscale_view()
    ax.set_aspect("equal")
