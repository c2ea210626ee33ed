"""Vertices from constraints and facets from vertices, by PPL, unless there would be too many."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from .. import _core
from .._algebra.elimination import IntegerRow, negated
from .._base.errors import UnsupportedError
from .._base.numbers import to_integer
from .affine_hull import AffineHull
from .constraints import Constraints, bound_row, check_table

DEFAULT_LIMIT = 50_000  # PPL's time grows with about the square of this
LOW_DIMENSION = 3  # up to here vertices are about as few as facets, so PPL's list of them answers everything
_HIGH_DIMENSION = 30  # above this, it takes PPL too long even to reach the limit


def checked_limit(limit: Any) -> int | None:
    return None if limit is None else min(to_integer(limit, "limit", 1), 2**62)


def too_many(what: str, limit: int | None) -> UnsupportedError:
    return UnsupportedError(f"{what}; the limit is {limit}. To go on, pass a higher limit or limit=None")


def most_vertices(facets: int, dimension: int) -> int:
    """McMullen's upper bound for a polytope."""
    if facets <= dimension + 1 or dimension == 0:
        return facets
    low, high = dimension // 2, (dimension + 1) // 2
    return math.comb(facets - high, low) + math.comb(facets - low - 1, high - 1)


def magnitude(count: int) -> str:
    return str(count) if count < 10**12 else f"about 10^{round(math.log10(count))}"


def box_ends(box: Constraints, limit: int | None) -> list[list[Fraction]]:
    """For each coordinate, its values at the vertices of a system with no rows, unless those are too many."""
    sides = zip(box.lower, box.upper, strict=True)
    ends = [sorted({end for end in side if end is not None}) or [Fraction(0)] for side in sides]
    corners = 2 ** sum(len(side) - 1 for side in ends)
    if limit is not None and corners > limit:
        raise too_many(f"this box has {magnitude(corners)} vertices", limit)
    check_table(corners, box.size, "vertices")
    return ends


def _limit_to_watch(constraints: Constraints, limit: int | None) -> int | None:
    """Refuse what is hopeless from the start. None if the vertices cannot outgrow the limit."""
    if not constraints.rows:
        box_ends(constraints, limit)
    if limit is None or not constraints.rows:
        return None
    most = most_vertices(len(constraints) + 1, constraints.size)  # one more for the face at infinity
    if most > limit and constraints.size > _HIGH_DIMENSION:
        raise too_many(
            f"with {len(constraints)} inequalities in dimension {constraints.size}, "
            f"this polyhedron can have {magnitude(most)} vertices",
            limit,
        )
    return limit if most > limit else None


def from_constraints(constraints: Constraints, limit: int | None) -> _core.DoubleDescription:
    size, limit = constraints.size, _limit_to_watch(constraints, limit)
    check_table(len(constraints), size, "inequalities")
    # The second bound of a coordinate can double the vertices, so those come last.
    first: list[IntegerRow] = []
    last: list[IntegerRow] = []
    for i, sign, bound in constraints.bounds():
        is_second = sign < 0 and constraints.lower[i] not in (None, bound)
        (last if is_second else first).append(bound_row(size, i, sign, bound))
    try:
        return _core.intersect_halfspaces(size, [*first, *constraints.rows, *last], limit)
    except _core.DescriptionTooLarge:
        raise too_many(
            f"too many vertices arose in listing those of this polyhedron in dimension {size}", limit
        ) from None


def from_hull(hull: AffineHull, limit: int | None) -> _core.DoubleDescription:
    """The same by way of the free coordinates, so that a flat polyhedron costs what its dimension asks."""
    inside = from_constraints(hull.inside, limit)
    if len(hull.free) == hull.size:
        return inside
    return _core.DoubleDescription(
        [hull.lift_row(row) for row in inside.inequalities],
        hull.equations(),
        [hull.lift_generator(generator) for generator in inside.generators],
        [hull.lift_generator(line) for line in inside.lines],
    )


def from_generators(
    size: int, generators: Sequence[IntegerRow], lines: Sequence[IntegerRow], limit: int | None
) -> _core.DoubleDescription:
    """Points and rays, in homogeneous coordinates. With no point the polyhedron is empty."""
    distinct = dict.fromkeys(row for row in (*generators, *lines, *map(negated, lines)) if any(row))
    rows = sorted(distinct, key=lambda row: row[-1] == 0)
    if not rows or rows[0][-1] == 0:
        return _core.convex_hull(size, [], None)
    try:
        return _core.convex_hull(size, rows, limit)
    except _core.DescriptionTooLarge:
        raise too_many(
            f"too many facets arose in the hull of {len(rows)} generators in dimension {size}", limit
        ) from None


def constraints_of(description: _core.DoubleDescription, size: int) -> Constraints:
    equations = [tuple(row) for row in description.equations]
    return Constraints.without_bounds([*description.inequalities, *equations, *map(negated, equations)], size)


def relative_interior_point(description: _core.DoubleDescription) -> list[Fraction] | None:
    """A combination of all generators with positive weights; None if the polyhedron is empty."""
    total = [sum(column) for column in zip(*description.generators, strict=True)]
    return [Fraction(entry, total[-1]) for entry in total[:-1]] if total else None
