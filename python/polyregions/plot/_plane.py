"""The two coordinates in which a domain is drawn."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from .._base.errors import InvalidInputError
from .._base.notices import check_shapes
from .._base.numbers import Array, Floats, exact_array, to_floats
from .._geometry.chart import Domain, chart_of
from .._geometry.frame import Frame
from .._geometry.slice import Slice

UNBOUNDED = "a picture needs a bounded domain, such as a Box with finite sides or a Slice with a window"
_PLACEMENT = 2e-4  # of the shorter side of a picture
_LONGEST_SHAPE = 5  # a domain that is longer than this for its width is stretched to fill the axes


class Plane:
    """A domain of dimension 2. It is drawn in a slice's own coordinates, or in two inputs that vary on it."""

    def __init__(self, domain: Domain | None, inputs: int, input_shape: tuple[int, ...] = ()) -> None:
        chart = chart_of(domain, inputs)
        if chart is None:
            raise InvalidInputError("the domain is empty, so there is nothing to draw")
        if chart.dimension != 2:
            advice = (
                "for a line, see plot.function" if chart.dimension == 1 else "take a Slice through 3 points"
            )
            raise InvalidInputError(
                f"a picture needs a domain of dimension 2, but this has dimension {chart.dimension}; {advice}"
            )
        self.domain, self.inputs, self.frame = domain, inputs, Frame(domain, chart)
        self.letter = "y" if isinstance(domain, Slice) else "x"
        self._input_shape = max(input_shape, getattr(domain, "_shape", ()), key=len)

    def corners(self) -> Array:
        """Those of the domain, exactly."""
        shape = self.frame.polyhedron([])
        if not shape.is_bounded():
            raise InvalidInputError(UNBOUNDED)
        return shape.vertices()[:, self.frame.free]

    def needed_rtol(self) -> float:
        """The accuracy that places every vertex to a fraction of a pixel. More is slow to prove."""
        corners = self.corners()
        share = np.ptp(corners, axis=0).min() / abs(corners).max()  # small for a window far from the origin
        return _PLACEMENT * float(share)

    def project(self, X: Any, what: str) -> Floats:
        """Where inputs are drawn. A slice projects them orthogonally, and other domains drop coordinates."""
        points = to_floats(exact_array(X, what))
        if points.size != self.inputs and (points.ndim < 2 or np.prod(points.shape[1:]) != self.inputs):
            raise InvalidInputError(
                f"{what} must hold inputs of {self.inputs} numbers each, but has shape {points.shape}"
            )
        check_shapes(f"a point of {what}", points.shape, self._input_shape, "an input")
        points = points.reshape(-1, self.inputs)
        if isinstance(self.domain, Slice):
            points = self.domain.from_input(points)
        return points[:, self.frame.free]

    def slopes(self, jacobians: Floats, output: int | None) -> Floats:
        """The norm of one output's gradient, or of all, along the plane, which may be slanted."""
        directions = to_floats(self.frame.embedding[:, :2])
        gradients = (jacobians if output is None else jacobians[:, [output]])[..., self.frame.free]
        straightened = gradients @ np.linalg.cholesky(np.linalg.inv(directions.T @ directions))
        # Squares could underflow or overflow.
        norms: Floats = np.hypot.reduce(straightened.reshape(len(gradients), -1), axis=1)
        return norms

    def fit(self, ax: Axes, vertices: Floats) -> None:
        """Make the axes show just these points, and name them unless they have names."""
        horizontal, vertical = zip(vertices.min(axis=0), vertices.max(axis=0), strict=True)
        ax.set(xlim=horizontal, ylim=vertical, aspect="auto" if is_stretched(vertices) else "equal")
        for axis, coordinate in zip((ax.xaxis, ax.yaxis), self.frame.free, strict=True):
            if not axis.get_label_text():
                axis.set_label_text(f"${self.letter}_{{{coordinate + 1}}}$")


def is_stretched(vertices: Floats) -> bool:
    sides = np.ptp(vertices, axis=0)
    return bool(sides.max() > _LONGEST_SHAPE * sides.min())


def plane_of(domain: Domain | None) -> Plane:
    """For what is drawn without a network. With no domain either, points have two coordinates."""
    return Plane(domain, getattr(domain, "ambient_dimension", 2))
