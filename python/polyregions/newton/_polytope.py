"""A lifted Newton polytope as a sum of units' polytopes, by exact convex hulls, and its upper faces."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import chain, pairwise
from typing import Any

import numpy as np

from .. import _core
from .._algebra.elimination import dot, integer_direction, negated, reduced_echelon
from .._base.display import shown_briefly
from .._base.errors import InvalidInputError
from .._base.immutable import Immutable
from .._base.numbers import Array, to_fraction, to_integer, to_integers
from .._geometry.arrays import fraction_rows, read_rows
from .._geometry.chart import Vector
from .._geometry.constraints import Constraints
from .._geometry.double_description import DEFAULT_LIMIT, checked_limit, magnitude, too_many
from .._geometry.polyhedron import Polyhedron
from .._questions.faces import Face
from ._convex_parts import Summand

_HIGH_DIMENSION = 6  # above this, it takes PPL too long even to reach the limit


class NewtonPolytope(Immutable):
    """The lifted Newton polytope of a convex piecewise-affine function, kept as a sum of units' polytopes.

    ``a + b`` is the Minkowski sum, and ``c * a`` scales by a number ``c >= 0``. Two are equal if they are
    the same set. Methods that list vertices raise `UnsupportedError` when a partial sum has more than
    `limit` vertices or facets, and at once if the gradients span more than 6 dimensions and the ranks allow
    so many. None is no limit.

    Parameters
    ----------
    points : array_like
        The features of one maxout unit, as rows ``(*w, b)``. For layers and networks, use `polytope` or
        `rational`.

    Attributes
    ----------
    inputs : int
        The function's number of inputs. The polytope has one more coordinate, the bias, which comes last.

    Examples
    --------
    >>> from polyregions.newton import NewtonPolytope
    >>> hidden_middle = NewtonPolytope([[-1, 0], [0, -1], [1, 0]])  # max(-x, -1, x)
    >>> len(hidden_middle.vertices()), len(hidden_middle.upper_vertices())
    (3, 2)
    """

    inputs: int
    _summands: tuple[Summand, ...]
    _offset: Vector  # the affine part, which has no state
    _sums: dict[bool, _core.MinkowskiSum]  # those computed so far, by `upper_only`

    def __init__(self, points: Any) -> None:
        rows = read_rows(points, None, "points")
        if rows.shape[0] < 1 or rows.shape[1] < 2:
            raise InvalidInputError(
                f"points must have one or more rows, each some weights and a bias, but has shape {rows.shape}"
            )
        self._set(**vars(self._of((tuple(map(tuple, rows)),), (Fraction(0),) * rows.shape[1])))

    @classmethod
    def _of(cls, summands: tuple[Summand, ...], offset: Vector) -> "NewtonPolytope":
        return cls._holding(inputs=len(offset) - 1, _summands=summands, _offset=offset, _sums={})

    @property
    def summands(self) -> tuple["NewtonPolytope", ...]:
        """The polytope of each unit, times its output weight. The function's affine part shifts their sum."""
        return tuple(map(NewtonPolytope, self._summands))

    @shown_briefly
    def vertices(self, *, limit: int | None = DEFAULT_LIMIT) -> Array:
        """All vertices ``(*w, b)``, sorted, as rows of Fractions.

        Examples
        --------
        >>> import polyregions as pr
        >>> pr.newton.polytope(pr.ReLU([[1], [1]], [0, -1])).vertices().astype(int).tolist()
        [[0, 0], [1, -1], [1, 0], [2, -1]]
        """
        return self._sorted(self._points(self._sum(False, limit)))

    @shown_briefly
    def upper_vertices(self, *, limit: int | None = DEFAULT_LIMIT) -> Array:
        """The affine pieces ``(*w, b)`` of the function, one for each region, sorted, as rows of Fractions.

        Examples
        --------
        >>> import polyregions as pr
        >>> pr.newton.polytope(pr.ReLU([[1], [1]], [0, -1])).upper_vertices().astype(int).tolist()
        [[0, 0], [1, 0], [2, -1]]
        """
        return self._sorted(self._points(self._sum(True, limit)))

    @shown_briefly
    def upper_faces(
        self, dimension: int | None = None, *, limit: int | None = DEFAULT_LIMIT
    ) -> list["UpperFace"]:
        """The upper faces of one dimension, or of all, sorted by dimension and then by vertices.

        Those of dimension r match the function's faces of codimension r (Proposition 20).

        Examples
        --------
        >>> import polyregions as pr
        >>> faces = pr.newton.polytope(pr.ReLU([[1], [1]], [0, -1])).upper_faces()
        >>> [(face.dimension, face.strict) for face in faces]
        [(0, False), (0, True), (0, False), (1, True), (1, True)]
        """
        wanted = None if dimension is None else to_integer(dimension, "dimension")
        hull = self._sum(True, limit)
        points = self._points(hull)
        faces = [
            UpperFace._of(self, face, sorted(points[i] for i in face.vertices))
            for face in hull.upper_faces()
            if wanted in (None, face.dimension)
        ]
        return sorted(faces, key=lambda face: (face.dimension, face._points))

    def polyhedron(self, *, limit: int | None = DEFAULT_LIMIT) -> Polyhedron:
        """The polytope as a `Polyhedron`, for its facets or its volume.

        Examples
        --------
        >>> import polyregions as pr
        >>> pr.newton.polytope(pr.ReLU([[1], [1]], [0, -1])).polyhedron().volume()
        Fraction(1, 1)
        """
        return Polyhedron.from_generators(self.vertices(limit=limit), limit=limit)

    def projection(self, *, limit: int | None = DEFAULT_LIMIT) -> Polyhedron:
        """The Newton polytope without the bias: the convex hull of the function's gradients.

        Examples
        --------
        >>> import polyregions as pr
        >>> pr.newton.polytope(pr.Abs([[3]], [7])).projection()
        Polyhedron([[-1], [1]], [3, 3])
        """
        return Polyhedron.from_generators(self.upper_vertices(limit=limit)[:, :-1], limit=limit)

    @cached_property
    def _axes(self) -> list[int]:
        """Inputs that tell all gradients apart. Hulls are taken in these, so many inputs cost nothing."""
        edges = (_direction(point, summand[0]) for summand in self._summands for point in summand[1:])
        return list(reduced_echelon(edges, self.inputs))

    def _most_regions(self) -> int:
        """Montufar, Ren and Zhang 2021, Theorem 3.6."""
        by_size = [1] + [0] * len(self._axes)
        for summand in self._summands:
            cuts = len(set(summand)) - 1
            by_size[1:] = [count + cuts * smaller for smaller, count in pairwise(by_size)]
        return sum(by_size)

    def _sum(self, upper_only: bool, limit: int | None) -> _core.MinkowskiSum:
        limit = checked_limit(limit)
        if upper_only not in self._sums:
            if limit is not None and len(self._axes) > _HIGH_DIMENSION and self._most_regions() > limit:
                raise too_many(
                    f"a sum of {len(self._summands)} polytopes whose gradients span {len(self._axes)} "
                    f"dimensions can have {magnitude(self._most_regions())} upper vertices",
                    limit,
                )
            summands = [
                [[point[i] for i in (*self._axes, -1)] for point in summand]
                for summand in (*self._summands, (self._offset,))
            ]
            try:
                self._sums[upper_only] = _core.MinkowskiSum(len(self._axes), summands, upper_only, limit)
            except _core.DescriptionTooLarge:
                raise too_many(
                    f"too many vertices or facets arose in the sum of {len(self._summands)} polytopes", limit
                ) from None
        return self._sums[upper_only]

    def _points(self, hull: _core.MinkowskiSum) -> list[Vector]:
        summands = (*self._summands, (self._offset,))
        features, scale = to_integers(fraction_rows(chain(*summands), self.inputs + 1))
        starts = np.cumsum([0, *map(len, summands[:-1])])
        sums = (features[starts + choice].sum(axis=0) for choice in hull.vertices())
        return [tuple(Fraction(entry, scale) for entry in point) for point in sums]

    def _sorted(self, points: list[Vector]) -> Array:
        return fraction_rows(sorted(points), self.inputs + 1)

    def __add__(self, other: "NewtonPolytope") -> "NewtonPolytope":
        if not isinstance(other, NewtonPolytope):
            return NotImplemented
        check_same_inputs([self, other])
        return self._of(self._summands + other._summands, _add([self._offset, other._offset]))

    def __mul__(self, factor: Any) -> "NewtonPolytope":
        scale = to_fraction(factor, "the factor")
        if scale < 0:
            raise InvalidInputError("the factor must not be negative, or the function would not be convex")
        return self._scaled(scale)

    def _scaled(self, scale: Fraction) -> "NewtonPolytope":
        def scaled(point: Vector) -> Vector:
            return tuple(scale * entry for entry in point)

        return self._of(tuple(tuple(map(scaled, s)) for s in self._summands), scaled(self._offset))

    __rmul__ = __mul__

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, NewtonPolytope):
            return NotImplemented
        same_terms = (self._summands, self._offset) == (other._summands, other._offset)
        return same_terms or self.vertices().tolist() == other.vertices().tolist()

    def __hash__(self) -> int:
        return hash(_add([self._offset, *map(max, self._summands)]))  # the last of the sorted vertices

    def __reduce__(self) -> tuple[Any, ...]:
        return self._of, (self._summands, self._offset)

    def __repr__(self) -> str:
        return f"<NewtonPolytope in R^{self.inputs + 1}, summands: {len(self._summands)}>"


class UpperFace(Immutable):
    """The part of a Newton polytope that maximises ``(x, 1)`` for some input x.

    Those x form one face of the function, of codimension `dimension`: a region, for an upper vertex.
    Get these from `NewtonPolytope.upper_faces`.

    Attributes
    ----------
    dimension : int
    strict : bool
        Whether its relative interior lies above the interior of the polytope's `projection`, which is so
        exactly if its `region` is bounded. The paper's Definition 19 asks instead that all outer normals
        point up. That would call the vertex (1, 0) of ``max(0, x, x - 1)`` strict, though its region is a
        ray, and would not call the edge of ``max(0, x)`` strict, though its region is a point.

    Examples
    --------
    >>> import polyregions as pr
    >>> middle = pr.newton.polytope(pr.ReLU([[1], [1]], [0, -1])).upper_faces(0)[1]
    >>> middle.strict, middle.pattern, middle.region
    (True, (1, 0), Polyhedron([[-1], [1]], [0, 1]))
    """

    dimension: int
    strict: bool
    _points: list[Vector]
    _witness: Face  # of a network, within the face's region; only if a search found it
    _summands: tuple[Summand, ...]

    def __init__(self) -> None:
        raise TypeError("an UpperFace comes from NewtonPolytope.upper_faces")

    @classmethod
    def _of(cls, owner: NewtonPolytope, face: _core.UpperFace, points: list[Vector]) -> "UpperFace":
        coordinates = dict(zip(owner._axes, face.point, strict=True))
        return cls._holding(
            dimension=face.dimension,
            strict=face.strict and len(coordinates) == owner.inputs,
            _points=points,
            _input=tuple(coordinates.get(i, Fraction(0)) for i in range(owner.inputs)),
            _summands=owner._summands,
        )

    @cached_property
    def _input(self) -> Vector:
        return tuple(self._witness.interior_point)

    @property
    @shown_briefly
    def vertices(self) -> Array:
        """Its vertices ``(*w, b)``, sorted, as rows of Fractions."""
        return fraction_rows(self._points, len(self._points[0]))

    @property
    @shown_briefly
    def region_point(self) -> Array:
        """An input in the relative interior of its `region`, as Fractions."""
        point: Array = fraction_rows([self._input], len(self._input))[0]
        return point

    @cached_property
    def states(self) -> tuple[frozenset[int], ...]:
        """For each summand, the features or pieces that attain its maximum on the `region`.

        A unit whose output weight is zero cuts nothing here: all its features tie everywhere.
        """
        x = integer_direction([*self._input, 1])
        states = []
        for summand in self._summands:
            flat = integer_direction([entry for point in summand for entry in point])
            values = [dot(flat[start : start + len(x)], x) for start in range(0, len(flat), len(x))]
            best = max(values)
            states.append(frozenset(k for k, value in enumerate(values) if value == best))
        return tuple(states)

    @property
    def pattern(self) -> tuple[int, ...]:
        """The lowest index of each state. For an upper vertex, this is its region's pattern."""
        return tuple(map(min, self.states))

    @cached_property
    def region(self) -> Polyhedron:
        """The closure of the set of inputs that it stands for."""
        rows = []
        for summand, state in zip(self._summands, self.states, strict=True):
            for k, point in enumerate(summand):
                margin = _direction(summand[min(state)], point)
                rows += [margin, negated(margin)] if k in state else [margin]
        return Polyhedron._of(Constraints.without_bounds(rows, len(self._input)), _known_interior=self._input)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, UpperFace):
            return NotImplemented
        return (self._points, self._summands) == (other._points, other._summands)

    def __hash__(self) -> int:
        return hash(tuple(self._points))

    def __reduce__(self) -> tuple[Any, ...]:
        return object.__new__, (UpperFace,), self.__dict__

    def __repr__(self) -> str:
        strict = ", strict" if self.strict else ""
        return f"<UpperFace of dimension {self.dimension}, vertices: {len(self._points)}{strict}>"


def check_same_inputs(terms: Iterable[NewtonPolytope]) -> None:
    if len(inputs := {term.inputs for term in terms}) > 1:
        raise InvalidInputError(f"the polytopes must have the same number of inputs, not {sorted(inputs)}")


def _add(points: Iterable[Vector]) -> Vector:
    return tuple(sum(column, Fraction(0)) for column in zip(*points, strict=True))


def _direction(head: Sequence[Fraction], tail: Sequence[Fraction]) -> tuple[int, ...]:
    return integer_direction([a - b for a, b in zip(head, tail, strict=True)])
