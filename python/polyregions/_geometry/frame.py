"""The coordinates of results: a slice's own, and otherwise the input's. The core works in the chart's."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from .._algebra.elimination import IntegerRow, determinant, integer_direction, negated
from .._base.errors import InvalidInputError
from .._base.notices import check_shape
from .._base.numbers import Array, Floats, exact_array, square_root, to_floats, to_fractions
from .chart import Chart, Domain, Vector
from .constraints import Constraints, Endpoint
from .polyhedron import Polyhedron
from .slice import Slice


class Frame:
    """Carries points, forms and polyhedra between a non-empty domain's chart and the coordinates of results.

    The chart's coordinates are some of those, called free. On a flat domain they determine the others.
    """

    def __init__(self, domain: Domain | None, chart: Chart, input_shape: tuple[int, ...] = ()) -> None:
        view = domain._coordinate_chart if isinstance(domain, Slice) else chart
        assert view is not None and view._coordinate_inputs is not None
        self._view, self._shape = view, () if isinstance(domain, Slice) else input_shape
        self._what = "the slice's own coordinates" if isinstance(domain, Slice) else "coordinates"
        self.size = view.inputs
        self.free = view._coordinate_inputs
        self.is_flat = len(self.free) < self.size

    def to_chart(self, x: Any) -> Vector:
        """Check that a user's point lies in the closed domain."""
        if (y := self.find(x)) is None:
            raise InvalidInputError(
                "x lies outside the domain; choose a point in it or on its boundary, or a larger domain"
            )
        return y

    def find(self, x: Any) -> Vector | None:
        """A user's point on the chart, or None if it lies outside the closed domain."""
        given = exact_array(x, "x")
        check_shape("x", given.shape, self._shape)
        point = tuple(to_fractions(given).ravel())
        if len(point) != self.size:
            raise InvalidInputError(f"x must be one point, with {self.size} {self._what}, not {len(point)}")
        y = tuple(point[i] for i in self.free)
        is_inside = self.constraints.hold_at(y) and (not self.is_flat or self._view.to_input(y) == point)
        return y if is_inside else None

    def point(self, y: Sequence[Fraction]) -> Array:
        return np.array(self._view.to_input(y) if self.is_flat else y, dtype=object)

    def float_points(self, points: Floats, is_ray: Array) -> Floats:
        """Rows that are points or directions. Coordinates that are not free are computed in floats."""
        if not self.is_flat:
            return points
        lifted: Floats = np.column_stack([points, ~is_ray]) @ to_floats(self.embedding).T
        lifted[:, self.free] = points
        return lifted

    def gradients(self, slopes: Array, zero: Any = 0) -> Array:
        """Linear forms along the last axis. They do not use the coordinates that are not free."""
        if not self.is_flat:
            return slopes
        lifted = np.full((*slopes.shape[:-1], self.size), zero, dtype=slopes.dtype)
        lifted[..., self.free] = slopes
        return lifted

    def polyhedron(self, rows: Iterable[Sequence[int]]) -> Polyhedron:
        """The part of the closed domain where every ``row . (y, 1) >= 0``."""
        inside = self.constraints
        if not self.is_flat:
            return Polyhedron._from_rows([*inside.rows, *rows], inside.lower, inside.upper)
        lifted = [[*self._lift(row[:-1], 0), row[-1]] for row in (*inside.rows, *rows)]
        lower, upper = self._lift(inside.lower, None), self._lift(inside.upper, None)
        return Polyhedron._of(Constraints.of(lifted, lower, upper) & self._hull)

    @property
    def constraints(self) -> Constraints:
        """Of the domain, on the chart."""
        return self._view.constraints

    @cached_property
    def embedding(self) -> Array:
        """Fractions, such that a point is ``embedding @ (y, 1)``."""
        return to_fractions(self._view.embedding.to_dense())

    @cached_property
    def slant(self) -> Array:
        """The slopes of the coordinates that are neither free nor constant."""
        if not self.is_flat:
            return np.empty((0, self.size), dtype=object)
        slopes = np.delete(self.embedding[:, :-1], self.free, axis=0)
        moving: Array = slopes[(slopes != 0).any(axis=1)]
        return moving

    @cached_property
    def volume_scale(self) -> float:
        """The volume of the chart's unit cube, which exceeds 1 on a slanted flat domain."""
        if not len(self.slant):
            return 1.0
        gram = np.eye(len(self.free), dtype=object) + self.slant.T @ self.slant
        return float(to_floats(np.array([square_root(determinant(gram))]))[0])

    def _lift(self, entries: Sequence[Any], filler: Any) -> list[Any]:
        known = dict(zip(self.free, entries, strict=True))
        return [known.get(i, filler) for i in range(self.size)]

    @cached_property
    def _hull(self) -> Constraints:
        equations: list[IntegerRow] = []
        fixed: list[Endpoint] = [None] * self.size
        for i in sorted(set(range(self.size)) - set(self.free)):
            *slopes, constant = self.embedding[i]
            if any(slopes):
                row = [*self._lift(slopes, 0), constant]
                row[i] = -1
                equations.append(integer_direction(row))
            else:
                fixed[i] = constant
        return Constraints.of([*equations, *map(negated, equations)], fixed, fixed)
