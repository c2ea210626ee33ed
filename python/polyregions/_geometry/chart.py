"""Charts: the one form in which every kind of domain reaches the core."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any, Protocol, TypeAlias

import numpy as np

from .. import _core
from .._algebra.affine import AffineMap
from .._algebra.directions import projection
from .._algebra.sparse import SparseMatrix, compress
from .._base.errors import InvalidInputError, UnsupportedError
from .._base.numbers import Array, exact_array, ieee, to_fractions

MAX_DIMENSION = 1 << 22  # of the whole space

Vector: TypeAlias = tuple[Fraction, ...]
Bounds: TypeAlias = tuple[Fraction | None, ...]


@dataclass(frozen=True, eq=False)
class Chart:
    """A non-empty domain in coordinates y of its affine hull, in which it has interior."""

    embedding: SparseMatrix  # of shape (inputs, dimension + 1): the input is embedding @ (y, 1)
    lower: Bounds  # None where there is no bound
    upper: Bounds
    rows: tuple[Vector, ...]  # further constraints, row . (y, 1) >= 0
    known_interior: Vector | None = None  # needed if there are rows
    cells: _core.CellKind = _core.CellKind.automatic  # what it is cut as; no answer depends on that
    # Of a VNN-LIB file: its chart with the decimals rounded to doubles, which old checkpoints are about.
    rounded: "Callable[[], Chart | None] | None" = None

    @property
    def dimension(self) -> int:
        return len(self.lower)

    @property
    def inputs(self) -> int:
        return self.embedding.shape[0]

    @cached_property
    def interior(self) -> Vector:
        """A point that meets every constraint strictly."""
        return self.known_interior or tuple(map(_between, self.lower, self.upper))

    @cached_property
    def native(self) -> _core.Chart:
        interior = self.interior if self.rows else ()
        return _core.Chart(compress(self.embedding), self.lower, self.upper, self.rows, interior)

    def inequalities(self) -> list[Vector]:
        """The bounds and the rows together, each as ``row . (y, 1) >= 0``."""
        rows = []
        for axis, bounds in enumerate(zip(self.lower, self.upper, strict=True)):
            for sign, bound in zip((1, -1), bounds, strict=True):
                if bound is not None:
                    row = [Fraction(0)] * self.dimension
                    row[axis] = Fraction(sign)
                    rows.append((*row, -sign * bound))
        return [*rows, *self.rows]

    def to_input(self, y: Sequence[Any] | Array) -> Vector:
        """The input with the given chart coordinates, exactly."""
        return tuple(self._homogeneous_map.exact_linear(exact_array([[*y, 1]], "point"))[0])

    def from_input(self, x: Sequence[Any] | Array) -> Vector:
        """The chart coordinates of an input, exactly. It lies on the hull if `to_input` gives it back."""
        point = to_fractions(exact_array(x, "point")).ravel()
        if self._coordinate_inputs is not None:
            return tuple(point[self._coordinate_inputs])
        return tuple(self._projection.exact(point[None])[0])

    @cached_property
    def _homogeneous_map(self) -> AffineMap:
        return AffineMap(self.embedding, np.zeros(self.inputs))

    @cached_property
    def _coordinate_inputs(self) -> list[int] | None:
        """For each chart coordinate an input that equals it, if there always is one."""
        indptr, indices, data = compress(self.embedding)
        single = np.flatnonzero(np.diff(indptr) == 1)
        copies = {int(indices[indptr[i]]): int(i) for i in single[::-1] if data[indptr[i]] == 1}
        if all(axis in copies for axis in range(self.dimension)):
            return [copies[axis] for axis in range(self.dimension)]
        return None

    @cached_property
    def _projection(self) -> AffineMap:
        columns = self.embedding.to_dense().T
        return projection(columns[:-1], columns[-1])

    def __reduce__(self) -> tuple[Any, ...]:
        return Chart, tuple(getattr(self, field.name) for field in fields(self) if field.name != "rounded")


def _between(lower: Fraction | None, upper: Fraction | None) -> Fraction:
    if lower is None:
        return Fraction(0) if upper is None else upper - 1
    return lower + 1 if upper is None else (lower + upper) / 2


class Domain(Protocol):
    """A Box, a Polyhedron or a Slice."""

    @property
    def ambient_dimension(self) -> int:
        """The number of inputs."""

    def _chart(self) -> Chart | None:
        """None if the domain is empty."""


def identity_embedding(inputs: int) -> SparseMatrix:
    """The embedding of a domain that has interior in the input space."""
    return SparseMatrix((inputs, inputs + 1), np.arange(inputs + 1), np.arange(inputs), np.ones(inputs))


@lru_cache(maxsize=8)
def whole_space(inputs: int) -> Chart:
    if inputs > MAX_DIMENSION:
        raise UnsupportedError(
            f"the whole space of {inputs:,} inputs is over the limit of {MAX_DIMENSION:,} dimensions; "
            "give a Slice as the domain, or leave out the inputs that no weight reads"
        )
    return Chart(identity_embedding(inputs), (None,) * inputs, (None,) * inputs, ())


@ieee
def chart_of(domain: Domain | None, inputs: int) -> Chart | None:
    """Check the domain of a question about a network with so many inputs. None means that it is empty."""
    if domain is None:
        return whole_space(inputs)
    if not hasattr(type(domain), "_chart"):
        raise InvalidInputError(
            f"a domain is a Box, a Polyhedron, a Slice, or None for the whole space, "
            f"not {type(domain).__name__}; for a range of each input, write Box(lower, upper)"
        )
    if domain.ambient_dimension != inputs:
        kind = type(domain).__name__
        hint = "; give bounds for each input, as Box.cube and Box.around do" if kind == "Box" else ""
        raise InvalidInputError(
            f"the network has {inputs} inputs, but the {kind} "
            f"lies in a space of dimension {domain.ambient_dimension}{hint}"
        )
    chart, rounded = domain._chart(), getattr(domain, "_rounded", None)
    return replace(chart, rounded=rounded) if chart and rounded else chart
