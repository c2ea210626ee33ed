"""Lines, planes and other affine slices of the input space."""

import math
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import filterfalse
from typing import Any

import numpy as np

from .._algebra import exact
from .._algebra.affine import AffineMap
from .._algebra.directions import are_independent, projection
from .._algebra.sparse import SparseMatrix
from .._base.display import array_repr, shown_briefly
from .._base.errors import InvalidInputError
from .._base.notices import check_shapes, common_shape
from .._base.numbers import (
    Array,
    exact_array,
    has_floats,
    ieee,
    same_values,
    to_floats,
    to_fractions,
    to_integers,
)
from .box import Box
from .chart import Chart, Domain, chart_of, whole_space
from .constraints import Constraints
from .polyhedron import Polyhedron


class Slice(Domain):
    """The domain of inputs ``origin + y @ basis``, for coordinates y in a window.

    Results on a slice are in its own coordinates y. `to_input` maps them back.

    Parameters
    ----------
    origin : array_like
        An input of any shape, which is flattened in C order.
    basis : array_like
        Linearly independent directions, one in each row. They need not be orthonormal.
    window : Box or Polyhedron, optional
        The coordinates y that belong to the slice; by default, all.
    within : Box or Polyhedron, optional
        A set of inputs to which the slice is clipped. What is left may have a lower dimension, or be empty,
        which makes the slice false.

    Attributes
    ----------
    origin, basis : ndarray
        Read-only, of shapes ``(inputs,)`` and ``(coordinates, inputs)``.
    window, within : Box, Polyhedron or None
    ambient_dimension : int
        The number of inputs.

    Examples
    --------
    >>> import polyregions as pr
    >>> plane = pr.Slice([0, 0, 5], [[1, 0, 0], [0, 1, 1]], window=pr.Box.cube(2, 10))
    >>> plane.to_input([2.0, 3.0])
    array([2., 3., 8.])
    """

    origin: Array
    basis: Array
    window: Box | Polyhedron | None
    within: Box | Polyhedron | None
    _embedding: AffineMap

    def __init__(
        self,
        origin: Any,
        basis: Any,
        window: Box | Polyhedron | None = None,
        *,
        within: Box | Polyhedron | None = None,
    ) -> None:
        origin, basis = exact_array(origin, "origin"), exact_array(basis, "basis")
        direction = basis.shape if basis.size == origin.size else basis.shape[1:]
        self._set(_shape=common_shape({"origin": origin.shape, "a direction": direction}))
        origin = origin.ravel()
        if basis.size == origin.size:
            basis = basis.reshape(1, origin.size)
        if basis.size == 0 or basis.ndim < 2 or basis[0].size != origin.size:
            raise InvalidInputError(
                f"basis must have one or more rows, each a direction of {origin.size} numbers like the "
                f"origin, but has shape {basis.shape}"
            )
        basis = basis.reshape(len(basis), -1)
        _check_set(window, "window", len(basis), "the basis has {} rows")
        _check_set(within, "within", origin.size, "the origin has {} coordinates")
        if not are_independent(basis):
            raise InvalidInputError("the rows of basis must be linearly independent")
        self._set(origin=origin, basis=basis, window=window, within=within, ambient_dimension=origin.size)
        self._set(_embedding=AffineMap(basis.T, origin))

    @cached_property
    def _projection(self) -> AffineMap:
        return projection(self.basis, self.origin)

    @classmethod
    def through(
        cls, x1: Any, x2: Any, x3: Any, *, half_width: Any = None, within: Box | Polyhedron | None = None
    ) -> "Slice":
        """A square in the plane through three inputs, centred on their mean.

        The first axis points from `x1` to `x2`, and the second towards `x3`. The two are exactly orthogonal,
        and of length 1 to double precision, so lengths on the slice are lengths in the input space. The plane
        holds the three points exactly.

        Parameters
        ----------
        x1, x2, x3 : array_like
            Points that are not on one line.
        half_width : number, optional
            The window is ``[-half_width, half_width] ** 2``, and may be infinite. By default it is twice the
            largest coordinate of the three points; but with `within`, there is no window by default.
        within : Box or Polyhedron, optional
            A set of inputs to which the slice is clipped.

        Examples
        --------
        >>> import polyregions as pr
        >>> plane = pr.Slice.through([0, 0, 1], [3, 0, 1], [0, 3, 1], half_width=5)
        >>> plane.from_input([[0.0, 0, 1], [3, 0, 1], [0, 3, 1]])
        array([[-1., -1.],
               [ 2., -1.],
               [-1.,  2.]])
        """
        points, shape = _points(x1=x1, x2=x2, x3=x3)
        integers, unit = to_integers(points)  # the points are integers / unit
        first, second = integers[1:] - integers[0]
        square = first @ first
        second = second * square - first * (first @ second)
        if not (first.any() and second.any()):
            raise InvalidInputError(
                "x1, x2 and x3 lie on one line, so they define no plane; see Slice.segment"
            )
        total = integers.sum(axis=0)
        scales = [_unit_scale(first, Fraction(1, unit)), _unit_scale(second, Fraction(1, unit * square))]
        origin = _times(total, Fraction(1, 3 * unit))
        basis = np.array([_times(first, scales[0]), _times(second, scales[1])])
        if half_width is None and within is None:
            offsets = (3 * integers - total) @ np.array([first, second]).T
            half_width = 2 * _rounded(abs(offsets * np.array(scales)).max() / (3 * unit))
        return cls(
            origin.reshape(shape),
            basis,
            None if half_width is None else Box.cube(2, half_width),
            within=within,
        )

    @classmethod
    @ieee
    def segment(cls, x1: Any, x2: Any, *, within: Box | Polyhedron | None = None) -> "Slice":
        """The inputs ``x1 + t * (x2 - x1)`` for t from 0 to 1. The ends must differ.

        Examples
        --------
        >>> import polyregions as pr
        >>> pr.Slice.segment([0, 0], [2, 4]).to_input([0.25])
        array([0.5, 1. ])
        """
        (start, end), shape = _points(x1=x1, x2=x2)
        if same_values(start, end):
            raise InvalidInputError("x1 and x2 are the same point; a segment needs two different ends")
        return cls(start.reshape(shape), exact.add(end, exact.negative(start)), Box([0], [1]), within=within)

    @cached_property
    def polyhedron(self) -> Polyhedron:
        """The slice in its own coordinates: the window, after clipping. It has the volume and the vertices.

        Examples
        --------
        >>> import polyregions as pr
        >>> pr.Slice.segment([0, 0], [2, 4], within=pr.Box.cube(2, 1)).polyhedron.volume()
        Fraction(1, 4)
        """
        size = len(self.basis)
        window = Constraints.without_bounds((), size) if self.window is None else self.window._constraints
        if self.within is None:
            return Polyhedron._of(window)
        clipped = self.within.affine_preimage(self.basis.T, self.origin)._constraints
        if isinstance(self.window, Box):  # an image has thousands of bounds, and most may miss the window
            clipped = replace(clipped, rows=tuple(filterfalse(window.bounds_imply, clipped.rows)))
        return Polyhedron._of(clipped & window)

    @cached_property
    def dimension(self) -> int:
        """The dimension of the slice after clipping; -1 if nothing is left."""
        return -1 if self._coordinate_chart is None else self._coordinate_chart.dimension

    @shown_briefly
    def to_input(self, y: Any) -> Array:
        """The flat inputs at coordinates `y`, of shape ``(..., coordinates)``.

        As in Python's arithmetic, floats give floats, and ints and Fractions give exact Fractions.

        Examples
        --------
        >>> import polyregions as pr
        >>> pr.Slice.segment([0, 0], [1, 2]).to_input(["1/3"]).tolist()
        [Fraction(1, 3), Fraction(2, 3)]
        """
        return _apply(self._embedding, y, "y")

    @shown_briefly
    def from_input(self, x: Any) -> Array:
        """The coordinates of inputs `x`, projected orthogonally onto the slice's plane; for drawing data.

        `x` has shape ``(..., inputs)``, or is one input of any shape or a list of those. The window and any
        clipping are ignored. Floats give floats, and ints and Fractions give exact Fractions.

        Examples
        --------
        >>> import polyregions as pr
        >>> pr.Slice.segment([0, 0], [2, 0]).from_input([1.0, 7.0])
        array([0.5])
        """
        check_shapes("x", exact_array(x, "x").shape, self._shape, "a point of the slice")
        return _apply(self._projection, x, "x")

    def _holds_a_ray(self) -> bool:
        return self.polyhedron._holds_a_ray()

    @cached_property
    def _coordinate_chart(self) -> Chart | None:
        """A chart of the clipped window. Its `to_input` gives slice coordinates, not inputs."""
        return chart_of(self.window if self.within is None else self.polyhedron, len(self.basis))

    @cached_property
    @ieee
    def _cached_chart(self) -> Chart | None:
        inner = self._coordinate_chart
        if inner is None:
            return None
        if inner.embedding == whole_space(len(self.basis)).embedding:
            columns = exact.concatenate([self.basis, self.origin[None]])
        else:
            columns = self._embedding.exact_linear(inner.embedding.to_dense().T)
            columns[-1] += to_fractions(self.origin)
        embedding = SparseMatrix.from_dense(columns.T)
        return Chart(embedding, inner.lower, inner.upper, inner.rows, inner.known_interior)

    def _arguments(self) -> dict[str, Any]:
        origin = self.origin.reshape(self._shape)
        return {"origin": origin, "basis": self.basis, "window": self.window, "within": self.within}

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Slice):
            return NotImplemented
        same_plane = same_values(self.origin, other.origin) and same_values(self.basis, other.basis)
        return same_plane and (self.window, self.within) == (other.window, other.within)

    def __hash__(self) -> int:
        return hash(self.basis.shape)

    def __repr__(self) -> str:
        sets = {"window": self.window, "within": self.within}
        options = "".join(f", {name}={value!r}" for name, value in sets.items() if value is not None)
        return f"Slice({array_repr(self.origin)}, {array_repr(self.basis)}{options})"


def _check_set(domain: Any, what: str, size: int, because: str) -> None:
    if not isinstance(domain, Box | Polyhedron | None):
        raise InvalidInputError(f"{what} must be a Box, a Polyhedron or None, not {type(domain).__name__}")
    if domain is not None and domain.ambient_dimension != size:
        raise InvalidInputError(
            f"{what} lies in a space of dimension {domain.ambient_dimension}, but {because.format(size)}"
        )


def _points(**named: Any) -> tuple[Array, tuple[int, ...]]:
    """Points of one size, as the rows of an array, and their shape."""
    points = {name: exact_array(point, name) for name, point in named.items()}
    sizes = [point.size for point in points.values()]
    if len(set(sizes)) > 1:
        raise InvalidInputError(f"the points {', '.join(named)} must be of one size, not {sizes}")
    shape = common_shape({name: point.shape for name, point in points.items()})
    return exact.concatenate([point.reshape(1, -1) for point in points.values()]), shape


def _shift(value: Fraction) -> int:
    """About the binary logarithm of a positive rational."""
    return value.numerator.bit_length() - value.denominator.bit_length()


@ieee
def _rounded(value: Fraction) -> Fraction:
    """A positive rational to 53 bits, at any scale."""
    scale = Fraction(2) ** _shift(value)
    return Fraction(float(value / scale)) * scale


@ieee
def _unit_scale(integers: Array, unit: Fraction) -> Fraction:
    """`unit`, divided by the length of ``integers * unit`` to double precision, at any scale."""
    square: Fraction = (integers @ integers) * unit**2
    scale = Fraction(2) ** (_shift(square) // 2)
    return unit / (Fraction(math.sqrt(square / scale**2)) * scale)


def _times(integers: Array, factor: Fraction) -> Array:
    top, bottom = factor.as_integer_ratio()
    return np.fromiter((Fraction(x * top, bottom) for x in integers.tolist()), object, len(integers))


@ieee
def _apply(affine: AffineMap, values: Any, what: str) -> Array:
    array = exact_array(values, what)
    outputs, inputs = affine.matrix.shape
    batches = array.shape[:-1], (), array.shape[:1]  # flat points; one shaped point; a list of shaped points
    batch = next((axes for axes in batches if math.prod(array.shape[len(axes) :]) == inputs), None)
    if batch is None:
        raise InvalidInputError(f"{what} must hold points of {inputs} numbers, but has shape {array.shape}")
    points = array.reshape(-1, inputs)
    images = affine.floats(to_floats(points)) if has_floats(values) else affine.exact(points)
    return images.reshape(*batch, outputs)
