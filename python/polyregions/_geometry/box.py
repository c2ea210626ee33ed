"""Axis-parallel boxes."""

import math
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._algebra import exact
from .._algebra.sparse import SparseMatrix
from .._base.display import array_repr
from .._base.errors import InvalidInputError
from .._base.notices import common_shape
from .._base.numbers import Array, exact_array, ieee, read_only, same_values, to_integer
from .._base.repeats import map_distinct
from .chart import Bounds, Chart
from .constraints import Constraints
from .polyhedron import ConvexSet, Polyhedron


class Box(ConvexSet):
    """The domain ``lower <= x <= upper``. Regions are counted in its relative interior.

    It has the methods of a `Polyhedron`, and equals any box or polyhedron that is the same set. They work
    with thousands of inputs, and an answer that is too large to list raises `UnsupportedError` at once.

    Parameters
    ----------
    lower, upper : array_like
        Of one shape, which is flattened in C order; one of them may be a single number. A side may be
        infinite, or have zero width, which fixes that input and lowers the dimension.

    Attributes
    ----------
    lower, upper : ndarray
        Flat and read-only; of floats if every entry is a double, and of Fractions otherwise.
    ambient_dimension : int
        The number of inputs.
    dimension : int
        The number of sides of positive width.

    Examples
    --------
    >>> import polyregions as pr
    >>> box = pr.Box([0, "1/3", 0], [1, "1/3", float("inf")])
    >>> box.dimension, box.contains([1, "1/3", 10**100])
    (2, True)
    >>> pr.Box.cube(784, 1).volume() == 2**784
    True
    """

    _free: NDArray[np.bool_]  # the sides of positive width

    @ieee
    def __init__(self, lower: Any, upper: Any) -> None:
        low, high = exact_array(lower, "lower", infinite=True), exact_array(upper, "upper", infinite=True)
        self._set(_shape=max(low.shape, high.shape, key=len))
        low, high = _flat_pair(low, high, "lower and upper")
        bad = (low > high) | (low == math.inf) | (high == -math.inf)
        if bad.any():
            side = int(bad.argmax())
            raise InvalidInputError(
                f"side {side} of the box is empty: lower[{side}] = {array_repr(low[side, ...])} and "
                f"upper[{side}] = {array_repr(high[side, ...])}; it needs lower <= upper, "
                "with a finite number between them"
            )
        free = low < high
        self._set(lower=low, upper=high, ambient_dimension=len(low), dimension=int(free.sum()), _free=free)

    @classmethod
    def cube(cls, inputs: int, half_width: Any = 1) -> "Box":
        """The cube ``[-half_width, half_width] ** inputs``.

        Examples
        --------
        >>> import polyregions as pr
        >>> pr.Box.cube(2, 50)
        Box([-50, -50], [50, 50])
        """
        return cls._centered(np.zeros(to_integer(inputs, "inputs", 1)), half_width, "half_width")

    @classmethod
    def around(cls, center: Any, radius: Any) -> "Box":
        """The points within `radius` of `center` in every coordinate. The bounds are not rounded.

        The radius is one number, or one for each coordinate.

        Examples
        --------
        >>> import polyregions as pr
        >>> pr.Box.around([1, 2], "1/10")
        Box(['9/10', '19/10'], ['11/10', '21/10'])
        """
        return cls._centered(exact_array(center, "center"), radius, "radius")

    @classmethod
    @ieee
    def _centered(cls, center: Array, radius: Any, what: str) -> "Box":
        radii = exact_array(radius, what, infinite=True)
        shape = max(center.shape, radii.shape, key=len)
        center, radii = _flat_pair(center, radii, f"center and {what}")
        if (radii < 0).any():
            raise InvalidInputError(f"{what} must not be negative")
        finite = radii != math.inf
        reach = np.where(finite, radii, 0.0)
        lower, upper = exact.add(center, exact.negative(reach)), exact.add(center, reach)
        box = cls(np.where(finite, lower, -math.inf), np.where(finite, upper, math.inf))
        box._set(_shape=shape)
        return box

    @ieee
    def intersection(self, other: ConvexSet) -> "Box | Polyhedron":  # type: ignore[override]
        """The points in both; also written ``a & b``. Boxes that meet give a Box, and all else a Polyhedron.

        Examples
        --------
        >>> import polyregions as pr
        >>> pr.Box([0], [2]) & pr.Box([1], [3]), (pr.Box([0], [2]) & pr.Box([3], [4])).is_empty()
        (Box([1], [2]), True)
        """
        if isinstance(self._in_same_space(other), Box):
            lower, upper = np.maximum(self.lower, other.lower), np.minimum(self.upper, other.upper)
            if (lower <= upper).all():
                shape = common_shape({"one": self._shape, "the other": other._shape})
                return Box(lower.reshape(shape), upper)
        return super().intersection(other)

    __and__ = intersection  # type: ignore[assignment]

    @ieee
    def _holds(self, point: Array) -> bool:
        return bool(((self.lower <= point) & (point <= self.upper)).all())

    @cached_property
    @ieee
    def _constraints(self) -> Constraints:  # type: ignore[override]
        return Constraints((), _bounds(self.lower), _bounds(self.upper))

    @cached_property
    @ieee
    def _cached_chart(self) -> Chart:
        """The coordinates are the free inputs."""
        free = self._free
        embedding = SparseMatrix(
            (len(free), self.dimension + 1),
            np.arange(len(free) + 1),
            np.where(free, np.cumsum(free) - 1, self.dimension),
            np.where(free, 1.0, self.lower),
        )
        lower, upper = _bounds(self.lower[free]), _bounds(self.upper[free])
        return Chart(embedding, lower, upper, ())

    def _arguments(self) -> dict[str, Any]:
        return {"lower": self.lower.reshape(self._shape), "upper": self.upper}

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Box):
            return super().__eq__(other)
        return same_values(self.lower, other.lower) and same_values(self.upper, other.upper)

    __hash__ = ConvexSet.__hash__

    def __repr__(self) -> str:
        return f"Box({array_repr(self.lower)}, {array_repr(self.upper)})"


def _flat_pair(a: Array, b: Array, what: str) -> tuple[Array, Array]:
    """Two read-only flat arrays of one length. A single number is repeated."""
    if a.ndim == 0 or b.ndim == 0:
        a, b = np.broadcast_arrays(a, b)
    if (a.shape != b.shape and (a.size != b.size or min(a.ndim, b.ndim) > 1)) or a.size == 0:
        raise InvalidInputError(f"{what} must have one non-empty shape, not {a.shape} and {b.shape}")
    return read_only(a.flatten()), read_only(b.flatten())


def _bounds(values: Array) -> Bounds:
    def bound(x: Fraction | float) -> Fraction | None:
        return x if isinstance(x, Fraction) else None if math.isinf(x) else Fraction(x)

    return tuple(map_distinct(bound, values, object).tolist())
