"""Exact convex polyhedra, and the questions that boxes share with them."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple, Protocol

import numpy as np

from .. import _core
from .._algebra.elimination import integer_direction, negated, reduced_echelon
from .._base.display import fits_in_code, short_fields, shown_briefly
from .._base.errors import InvalidInputError
from .._base.extras import require
from .._base.notices import check_shape, common_shape
from .._base.numbers import (
    Array,
    Extended,
    exact_array,
    square_root,
    to_floats,
    to_fractions,
    to_integer,
    to_literals,
)
from .._base.results import Coefficients
from . import arrays as arrays
from . import double_description
from .affine_hull import AffineHull
from .chart import Chart, Domain
from .constraints import Constraints, Endpoint
from .double_description import DEFAULT_LIMIT, LOW_DIMENSION, checked_limit

_LONGEST_REPR = 100  # entries of A


@short_fields
class Optimum(NamedTuple):
    """The best value of a linear function or of a network's output, and a point that attains it.

    Where there is no such point, it is None and the value is an infinite float.

    Examples
    --------
    >>> import polyregions as pr
    >>> pr.Box([0, 0], [1, 2]).maximize([1, 1]).value
    Fraction(3, 1)
    """

    value: Fraction | float
    point: Array | None


class ConvexSet(Domain):
    """All that a `Box` and a `Polyhedron` can be asked. They differ only in how they are built."""

    _constraints: Constraints
    # Found on demand, unless they came with the constraints.
    _known_description: _core.DoubleDescription | None = None
    _known_interior: Sequence[Fraction] | None = None

    def to_pplpy(self) -> Any:
        """The same set as a pplpy ``C_Polyhedron``.

        Examples
        --------
        >>> import polyregions as pr
        >>> pr.Polyhedron([[-3]], [1]).to_pplpy().minimized_constraints()
        Constraint_System {3*x0+1>=0}
        """
        ppl = require("ppl", extra="pplpy")
        polyhedron = ppl.C_Polyhedron(self.ambient_dimension, "universe")
        for *slopes, constant in self._constraints.all_rows():
            polyhedron.add_constraint(ppl.Linear_Expression(slopes, constant) >= 0)
        return polyhedron

    def to_numpy(self) -> Coefficients:
        """`A` and `b`, rounded to the nearest doubles. Rounding can change the set, most of all a flat one.

        Examples
        --------
        >>> import polyregions as pr
        >>> pr.Polyhedron([[1, 2]], [3]).to_numpy()
        Coefficients(A=[[1.0, 2.0]], b=[3.0])
        """
        return Coefficients(*map(to_floats, arrays.write_inequalities(self._constraints)))

    @property
    @shown_briefly
    def A(self) -> Array:
        """With `b`, inequalities ``A @ x <= b`` for this set, as Fractions. Some may be redundant.

        They are the given ones, rescaled and without repeats. Bounds on one coordinate come first, and of
        those only the tightest are kept.
        """
        return arrays.write_inequalities(self._constraints)[0]

    @property
    @shown_briefly
    def b(self) -> Array:
        """The right-hand sides of `A`."""
        return arrays.write_inequalities(self._constraints)[1]

    @cached_property
    def lower(self) -> Array:
        """The least value of each coordinate. With `upper`, it gives the smallest box around the set.

        It is flat and read-only; of floats if every entry is a double, and of Fractions otherwise. An entry
        is ``-inf`` where there is no bound, and ``inf`` if the set is empty.
        """
        return self._extent(-1)

    @cached_property
    def upper(self) -> Array:
        """The greatest value of each coordinate. See `lower`."""
        return self._extent(1)

    def _extent(self, sign: int) -> Array:
        """A linear program for each coordinate, unless an earlier one's point rests on its bound."""
        bounds = self._constraints.upper if sign > 0 else self._constraints.lower
        values: dict[int, Extended] = {}
        for axis in range(len(bounds)):
            if axis not in values:
                values[axis], point = self._optimum(np.arange(len(bounds)) == axis, sign)
                if point is not None:
                    values |= {i: x for i, x in enumerate(point) if x == bounds[i]}
        return exact_array([values[axis] for axis in range(len(bounds))], "bounds", infinite=True)

    @cached_property
    def dimension(self) -> int:
        """The dimension of the affine hull: 0 for a point, and -1 for the empty set."""
        return -1 if self._hull is None else len(self._hull.free)

    @shown_briefly
    def interior_point(self) -> Array:
        """A point of the relative interior, as Fractions. The empty set raises `InvalidInputError`.

        Examples
        --------
        >>> import polyregions as pr
        >>> pr.Polyhedron.from_generators([[0, 0], [2, 2]]).interior_point().tolist()
        [Fraction(1, 1), Fraction(1, 1)]
        """
        if self._hull is None:
            raise InvalidInputError("this polyhedron is empty, so it has no interior point")
        point = self._hull.lift_generator(integer_direction([*self._hull.interior, 1]))
        found: Array = arrays.write_points([point], self.ambient_dimension)[0]
        return found

    @shown_briefly
    def inequalities(self) -> Coefficients:
        """One inequality for each facet, as ``(A, b)`` of Fractions, meaning ``A @ x <= b``.

        A flat polyhedron needs its `equations` as well. Both depend only on the set. The empty set has the
        one inequality ``0 <= -1``.

        Examples
        --------
        >>> import polyregions as pr
        >>> A, b = pr.Polyhedron([[1, 0], [0, 1], [1, 1]], [1, 1, 2]).inequalities()
        >>> A.astype(int).tolist(), b.astype(int).tolist()
        ([[1, 0], [0, 1]], [1, 1])
        """
        return arrays.write_inequalities(self._facets)

    @shown_briefly
    def equations(self) -> Coefficients:
        """Independent equations of the affine hull, as ``(A, b)`` of Fractions, meaning ``A @ x == b``.

        There are none if the polyhedron has interior, or is empty.

        Examples
        --------
        >>> import polyregions as pr
        >>> A, b = pr.Polyhedron([[1, 2], [-1, -2]], [3, -3]).equations()
        >>> A.astype(int).tolist(), b.astype(int).tolist()
        ([[1, 2]], [3])
        """
        equations = [] if self._hull is None else self._hull.equations()
        return arrays.write_rows(map(negated, equations), self.ambient_dimension)

    @shown_briefly
    def vertices(self, *, limit: int | None = DEFAULT_LIMIT) -> Array:
        """The vertices, sorted, as rows of Fractions.

        A polyhedron that holds a line has no corners. It gives one point of each smallest face, so that it is
        always the hull of its vertices, plus the cone of its `rays`, plus the span of its `lines`.

        Parameters
        ----------
        limit : int or None
            `UnsupportedError` is raised if more vertices than this arise, in the answer or on the way to it.
            For a box, and above dimension 30 if the inequalities allow more, it is raised at once.

        Examples
        --------
        >>> import polyregions as pr
        >>> pr.Polyhedron([[-1, 0], [0, -1], [1, 2]], [0, 0, 1]).vertices().astype(float).tolist()
        [[0.0, 0.0], [0.0, 0.5], [1.0, 0.0]]
        """
        if not self._constraints.rows:
            ends = double_description.box_ends(self._constraints, checked_limit(limit))
            return arrays.fraction_rows(product(*ends), self.ambient_dimension)
        points = (row for row in self._description(limit).generators if row[-1])
        return arrays.write_points(points, self.ambient_dimension)

    @shown_briefly
    def rays(self, *, limit: int | None = DEFAULT_LIMIT) -> Array:
        """The extreme directions to infinity, apart from `lines`, as rows of Fractions. See `vertices`.

        Examples
        --------
        >>> import polyregions as pr
        >>> pr.Polyhedron([[0, -1], [-1, 2]], [0, 0]).rays().astype(int).tolist()
        [[1, 0], [2, 1]]
        """
        if not self._constraints.rows:
            return self._open_axes(1, limit)
        rays = (row for row in self._description(limit).generators if not row[-1])
        return arrays.write_points(rays, self.ambient_dimension)

    @shown_briefly
    def lines(self, *, limit: int | None = DEFAULT_LIMIT) -> Array:
        """A basis of the directions in which it is infinite both ways, as rows of Fractions. See `vertices`.

        Examples
        --------
        >>> import polyregions as pr
        >>> pr.Polyhedron([[1, 0]], [5]).lines().astype(int).tolist()
        [[0, 1]]
        """
        if not self._constraints.rows:
            return self._open_axes(2, limit)
        basis = reduced_echelon(map(tuple, self._description(limit).lines), self.ambient_dimension)
        return arrays.write_points(basis.values(), self.ambient_dimension)

    def _open_axes(self, open_ends: int, limit: int | None) -> Array:
        """The directions of a box's sides that have so many infinite ends, sorted."""
        checked_limit(limit)
        sides = enumerate(zip(self._constraints.lower, self._constraints.upper, strict=True))
        axes = [(i, 1 if ends[1] is None else -1) for i, ends in sides if ends.count(None) == open_ends]
        axes.sort(key=lambda axis: (axis[1], -axis[1] * axis[0]))
        return arrays.write_axes(axes, self.ambient_dimension, "directions")

    @shown_briefly
    def volume(self, dimension: int | None = None, *, limit: int | None = DEFAULT_LIMIT) -> Fraction | float:
        """The Euclidean volume, by default in the polyhedron's own dimension.

        So a segment has its length, a point has volume 1 and the empty set has volume 0.

        Parameters
        ----------
        dimension : int, optional
            Measure in this dimension. A polyhedron of lower dimension then has volume 0, and one of higher
            dimension has infinite volume.
        limit : int or None
            See `vertices`. A box needs no vertices.

        Returns
        -------
        Fraction or float
            A Fraction whenever the volume is rational, which it is for a polytope with interior. Otherwise
            the nearest float, or ``inf`` for an unbounded polyhedron.

        Examples
        --------
        >>> import polyregions as pr
        >>> diagonal = pr.Polyhedron.from_generators([[0, 0], [1, 1]])
        >>> diagonal.volume(), diagonal.volume(dimension=2)
        (1.4142135623730951, Fraction(0, 1))
        """
        limit = checked_limit(limit)
        dimension = self.dimension if dimension is None else to_integer(dimension, "dimension")
        if self.is_empty() or self.dimension < dimension:
            return Fraction(0)
        if self.dimension > dimension or not self.is_bounded():
            return math.inf
        box = self._constraints
        if all(map(box.bounds_imply, box.rows)):
            sides = zip(box.lower, box.upper, strict=True)
            widths = Counter(b - a for a, b in sides if a is not None and b is not None and a != b)
            return math.prod((width**count for width, count in widths.items()), start=Fraction(1))
        return square_root(self._description(limit).squared_volume())

    def contains(self, x: Any) -> bool:
        """Whether it holds a point, or all of a `Polyhedron` or `Box`. The boundary counts as inside.

        ``x in a`` is the same. It is exact, so the float 0.1 is outside ``Box([0], ["1/10"])``.

        Examples
        --------
        >>> import polyregions as pr
        >>> half_plane = pr.Polyhedron([[1, 1]], [2])
        >>> half_plane.contains([1, 1]), pr.Box.cube(2, 1) in half_plane, pr.Box.cube(2, 2) in half_plane
        (True, True, False)
        """
        if not isinstance(x, ConvexSet):
            return self._holds(self._vector(x, "x"))
        return self._in_same_space(x)._constraints.imply_all(self._constraints)

    __contains__ = contains

    def intersection(self, other: "ConvexSet") -> "Polyhedron":
        """The points in both; also written ``a & b``. It only joins the inequalities.

        Examples
        --------
        >>> import polyregions as pr
        >>> (pr.Polyhedron([[1, 1]], [0]) & pr.Box.cube(2, 1)).volume()
        Fraction(2, 1)
        """
        constraints = self._constraints & self._in_same_space(other)._constraints
        shape = common_shape({"one": self._shape, "the other": other._shape})
        return Polyhedron._of(constraints, _shape=shape)

    __and__ = __rand__ = intersection

    def affine_image(
        self, matrix: Any, offset: Any = None, *, limit: int | None = DEFAULT_LIMIT
    ) -> "Polyhedron":
        """The points ``matrix @ x + offset`` for x in this polyhedron. The matrix may have any rank.

        `limit` is on this polyhedron's vertices and on the image's facets.

        Examples
        --------
        >>> import polyregions as pr
        >>> pr.Box.cube(2, 1).affine_image([[1, 2]], [10])
        Polyhedron([[-1], [1]], [-7, 13])
        """
        affine = arrays.read_affine_map(matrix, offset)
        size, columns = (side - 1 for side in affine.shape)
        if columns != self.ambient_dimension:
            raise InvalidInputError(f"matrix must have {self.ambient_dimension} columns, not {columns}")
        description = self._description(limit)
        generators, lines = (
            [integer_direction(list(affine @ arrays.integers(row))) for row in rows]
            for rows in (description.generators, description.lines)
        )
        image = double_description.from_generators(size, generators, lines, checked_limit(limit))
        return Polyhedron._from_description(image, size)

    def affine_preimage(self, matrix: Any, offset: Any = None) -> "Polyhedron":
        """The points x for which ``matrix @ x + offset`` is in this polyhedron.

        Examples
        --------
        >>> import polyregions as pr
        >>> pr.Polyhedron([[1]], [5]).affine_preimage([[1, 2]], [2])
        Polyhedron([[1, 2]], [3])
        """
        affine = arrays.read_affine_map(matrix, offset)
        height, size = (side - 1 for side in affine.shape)
        if height != self.ambient_dimension:
            raise InvalidInputError(f"matrix must have {self.ambient_dimension} rows, not {height}")
        rows = [sign * (affine[i] - bound * affine[-1]) for i, sign, bound in self._constraints.bounds()]
        rows += [arrays.integers(row) @ affine for row in self._constraints.rows]
        return Polyhedron._of(Constraints.without_bounds(map(integer_direction, rows), size))

    @shown_briefly
    def maximize(self, objective: Any) -> Optimum:
        """The largest value of ``objective @ x``, and a point that attains it, as ``(value, point)``.

        If it has no upper bound, the answer is ``(inf, None)``; on the empty set it is ``(-inf, None)``.

        Examples
        --------
        >>> import polyregions as pr
        >>> value, point = pr.Polyhedron([[-1, 0], [0, -1], [1, 3]], [0, 0, 1]).maximize([1, 4])
        >>> value, point.tolist()
        (Fraction(4, 3), [Fraction(0, 1), Fraction(1, 3)])
        """
        return self._optimum(objective, 1)

    @shown_briefly
    def minimize(self, objective: Any) -> Optimum:
        """The smallest value of ``objective @ x``, and a point that attains it, as ``(value, point)``.

        If it has no lower bound, the answer is ``(-inf, None)``; on the empty set it is ``(inf, None)``.

        Examples
        --------
        >>> import polyregions as pr
        >>> pr.Polyhedron([[1]], [0]).minimize([1])
        Optimum(value=-inf, point=None)
        """
        return self._optimum(objective, -1)

    def _optimum(self, objective: Any, sign: int) -> Optimum:
        slopes = to_fractions(self._vector(objective, "objective")).tolist()
        status, _, point = self._constraints.maximize(integer_direction([*(sign * c for c in slopes), 0]))
        if status != "optimal":
            return Optimum(sign * math.inf if status == "unbounded" else -sign * math.inf, None)
        value = sum((c * x for c, x in zip(slopes, point, strict=True)), Fraction(0))
        return Optimum(value, arrays.fraction_rows([point], len(slopes))[0])

    def _vector(self, values: Any, what: str) -> Array:
        vector = exact_array(values, what)
        check_shape(what, vector.shape, self._shape, f"a point of the {self._noun}")
        if vector.size != self.ambient_dimension:
            raise InvalidInputError(
                f"{what} must have {self.ambient_dimension} coordinates, not {vector.size}"
            )
        return vector.ravel()

    def _holds(self, point: Array) -> bool:
        return self._constraints.hold_at(to_fractions(point).tolist())

    def _holds_a_ray(self) -> bool:
        hull = self._hull if self._constraints.rows else None
        return (self._constraints if hull is None else hull.inside).allow_a_ray()

    def _in_same_space(self, other: Any) -> "ConvexSet":
        if not isinstance(other, ConvexSet):
            raise InvalidInputError(f"expected a Polyhedron or a Box, not {type(other).__name__}")
        if other.ambient_dimension != self.ambient_dimension:
            raise InvalidInputError(
                f"this {self._noun} has {self.ambient_dimension} coordinates, "
                f"but the other set has {other.ambient_dimension}"
            )
        check_shape("a point of the other set", other._shape, self._shape, f"a point of the {self._noun}")
        return other

    @property
    def _noun(self) -> str:
        return type(self).__name__.lower()

    @cached_property
    def _cached_chart(self) -> Chart | None:
        return None if self._hull is None else self._hull.chart()

    @cached_property
    def _hull(self) -> AffineHull | None:
        point = self._known_interior
        if point is None and self.ambient_dimension > LOW_DIMENSION:
            return AffineHull.of(self._constraints)
        if point is None:
            point = double_description.relative_interior_point(self._description(None))
        return None if point is None else AffineHull.around(point, self._constraints)

    @cached_property
    def _canonical(self) -> Constraints:
        """Constraints that depend only on the set. Those of a box are its bounds."""
        if not self._constraints.rows:
            return self._constraints
        return self._facets if self._hull is None else self._facets & self._hull.as_constraints()

    @cached_property
    def _facets(self) -> Constraints:
        """This depends only on the set: on the free coordinates, a facet has just one primitive row."""
        if self._hull is None:
            return Constraints.contradiction(self.ambient_dimension)
        inside = self._hull.inside
        if inside.size <= LOW_DIMENSION:
            inside = double_description.constraints_of(
                double_description.from_constraints(inside, None), inside.size
            )
        else:
            inside = inside.irredundant()
        return self._hull.lift(Constraints(tuple(sorted(inside.rows)), inside.lower, inside.upper))

    def _description(self, limit: int | None) -> _core.DoubleDescription:
        limit, description = checked_limit(limit), self._known_description
        if description is None:
            if self.ambient_dimension <= LOW_DIMENSION:
                description = double_description.from_constraints(self._constraints, limit)
            elif self._hull is None:
                description = double_description.from_generators(self.ambient_dimension, (), (), None)
            else:
                description = double_description.from_hull(self._hull, limit)
            self._set(_known_description=description)
        return description

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, ConvexSet):
            return NotImplemented
        return self._constraints == other._constraints or self._canonical == other._canonical

    def __hash__(self) -> int:
        return hash(self._canonical)


class Deferred(Protocol):
    """A polyhedron whose rationals are costly, and what doubles can prove of it. None means nothing."""

    def constraints(self) -> Constraints: ...
    def holds(self, point: Array) -> bool | None: ...
    def interior(self) -> Sequence[Fraction] | None: ...


class Polyhedron(ConvexSet):
    """The closed convex set of points x with ``A @ x <= b``, exactly.

    It may be flat, unbounded or empty, and is false if it is empty. As a domain it means its relative
    interior. It has the methods of a `Box`, and equals any polyhedron or box that is the same set.

    Only `vertices`, `rays`, `lines`, `volume` and `affine_image` list vertices, and each takes a `limit` on
    their number. Everything else reads the inequalities or solves linear programs, and works with
    thousands of coordinates.

    Parameters
    ----------
    A : array_like, SparseMatrix or SciPy sparse matrix
        Of shape ``(inequalities, coordinates)``. A float means the binary number that it stores. An int, a
        Fraction or a string such as ``"1/3"`` means what it says. Write an equation as two inequalities.
    b : array_like
        Of shape ``(inequalities,)``.

    Attributes
    ----------
    ambient_dimension : int
        The number of coordinates.

    Examples
    --------
    >>> import polyregions as pr
    >>> triangle = pr.Polyhedron([[-1, 0], [0, -1], [1, 1]], [0, 0, 1])
    >>> triangle.volume(), triangle.contains(["1/3", "2/3"])
    (Fraction(1, 2), True)
    >>> triangle.lower, triangle.upper
    (array([0., 0.]), array([1., 1.]))
    """

    _deferred: Deferred | None = None

    def __init__(self, A: Any, b: Any) -> None:
        constraints = arrays.read_inequalities(A, b)
        self._set(_constraints=constraints, ambient_dimension=constraints.size)

    @classmethod
    def _when_needed(cls, deferred: Deferred, size: int, dimension: int) -> "Polyhedron":
        return cls._holding(_deferred=deferred, ambient_dimension=size, dimension=dimension)

    @cached_property
    def _constraints(self) -> Constraints:  # type: ignore[override]
        assert self._deferred is not None
        return self._deferred.constraints()

    @cached_property
    def _known_interior(self) -> Sequence[Fraction] | None:  # type: ignore[override]
        return self._deferred.interior() if self._deferred else None

    def _holds(self, point: Array) -> bool:
        known = self._deferred.holds(point) if self._deferred else None
        return super()._holds(point) if known is None else known

    @classmethod
    def _of(cls, constraints: Constraints, **known: Any) -> "Polyhedron":
        return cls._holding(_constraints=constraints, ambient_dimension=constraints.size, **known)

    @classmethod
    def _from_rows(
        cls, rows: Iterable[Sequence[int]], lower: Iterable[Endpoint], upper: Iterable[Endpoint]
    ) -> "Polyhedron":
        """Where every ``row . (x, 1) >= 0`` and ``lower <= x <= upper``; None is no bound."""
        return cls._of(Constraints.of(rows, lower, upper))

    @classmethod
    def _from_description(cls, description: _core.DoubleDescription, size: int) -> "Polyhedron":
        return cls._of(
            double_description.constraints_of(description, size),
            _known_description=description,
            _known_interior=double_description.relative_interior_point(description),
        )

    @classmethod
    def from_box(cls, box: ConvexSet) -> "Polyhedron":
        """The same set as a `Box`.

        Examples
        --------
        >>> import polyregions as pr
        >>> pr.Polyhedron.from_box(pr.Box([0], [3]))
        Polyhedron([[-1], [1]], [0, 3])
        """
        if not isinstance(box, ConvexSet):
            raise InvalidInputError(f"expected a Box, not {type(box).__name__}")
        return cls._of(box._constraints, _shape=box._shape)

    @classmethod
    def from_generators(
        cls, points: Any, rays: Any = (), lines: Any = (), *, limit: int | None = DEFAULT_LIMIT
    ) -> "Polyhedron":
        """The convex hull of some points, plus the cone of some rays and the span of some lines.

        Each argument has one vector in each row. With no point, the result is empty. More than `limit`
        facets raise `UnsupportedError`.

        Examples
        --------
        >>> import polyregions as pr
        >>> pr.Polyhedron.from_generators([[0, 0], [1, 0]], rays=[[0, 1]])
        Polyhedron([[-1, 0], [0, -1], [1, 0]], [0, 0, 1])
        """
        points = arrays.read_rows(points, None, "points")
        size = points.shape[1]
        rays, lines = (
            [integer_direction([*direction, 0]) for direction in arrays.read_rows(directions, size, what)]
            for directions, what in ((rays, "rays"), (lines, "lines"))
        )
        generators = [integer_direction([*point, 1]) for point in points] + rays
        description = double_description.from_generators(size, generators, lines, checked_limit(limit))
        return cls._from_description(description, size)

    @classmethod
    def from_pplpy(cls, polyhedron: Any) -> "Polyhedron":
        """The same set as a pplpy ``C_Polyhedron``, or as an ``NNC_Polyhedron`` that is closed.

        Examples
        --------
        >>> import polyregions as pr
        >>> ray = pr.Polyhedron([[-3]], [1])
        >>> pr.Polyhedron.from_pplpy(ray.to_pplpy()) == ray
        True
        """
        ppl = require("ppl", extra="pplpy")
        if not isinstance(polyhedron, ppl.C_Polyhedron | ppl.NNC_Polyhedron):
            raise InvalidInputError(f"expected a polyhedron of pplpy, not {type(polyhedron).__name__}")
        if not polyhedron.is_topologically_closed():
            raise InvalidInputError(
                "a Polyhedron is closed, and this is not; take its topological closure first"
            )
        size = to_integer(polyhedron.space_dimension(), "the space dimension", 1)
        closed = isinstance(polyhedron, ppl.C_Polyhedron)
        rows = []
        for constraint in polyhedron.constraints() if closed else polyhedron.minimized_constraints():
            slopes = [int(entry) for entry in constraint.coefficients()]
            row = (*slopes, *[0] * (size - len(slopes)), int(constraint.inhomogeneous_term()))
            rows += [row, negated(row)] if constraint.is_equality() else [row]
        return cls._of(Constraints.without_bounds(rows, size))

    def __reduce__(self) -> tuple[Any, ...]:
        own = self._constraints
        return self._from_rows, (own.rows, own.lower, own.upper), {"_shape": self._shape}

    def __repr__(self) -> str:
        count, size = len(self._constraints), self.ambient_dimension
        if max(count, 1) * size <= _LONGEST_REPR:
            if count == 0:
                return f"Polyhedron({[[0] * size]}, [0])"
            A, b = arrays.write_inequalities(self._constraints)
            if fits_in_code(A) and fits_in_code(b):
                return f"Polyhedron({to_literals(A)}, {to_literals(b)})"
        return f"<Polyhedron of {count} inequalities in R^{size}>"
