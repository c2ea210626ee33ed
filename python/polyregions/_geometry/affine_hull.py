"""The affine hull and the relative interior of a system of constraints, by linear programs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

from .._algebra.elimination import IntegerRow, dot, eliminate, integer_direction, negated, reduced_echelon
from .._algebra.sparse import SparseMatrix
from . import linear_program
from .chart import Chart
from .constraints import Constraints, Endpoint, bound_row, check_table, length

Point: TypeAlias = Sequence[Fraction]


@dataclass(frozen=True)
class AffineHull:
    """A non-empty polyhedron seen through its free coordinates, which determine the others.

    The free coordinates and the equations depend only on the set, and not on how it was written.
    """

    free: tuple[int, ...]
    fixed: dict[int, Fraction]  # coordinates that rest on a bound. A Box has too many to give each a row
    solved: dict[int, IntegerRow]  # for each other coordinate, a row on it and the free ones that vanishes
    inside: Constraints  # on the free coordinates
    interior: tuple[Fraction, ...]  # meets every constraint of `inside` strictly

    @classmethod
    def of(cls, constraints: Constraints) -> AffineHull | None:
        """None if the constraints have no solution."""
        point = _relative_interior_point(constraints)
        return None if point is None else cls.around(point, constraints)

    @classmethod
    def around(cls, point: Point, constraints: Constraints) -> AffineHull:
        """From a point of the relative interior, where only the implicit equations are tight."""
        size = constraints.size
        # Coordinates that rest on a bound are put in all at once, which leaves little to eliminate.
        fixed = {i: bound for i, _, bound in constraints.bounds() if point[i] == bound}
        rows = [_substitute(row, fixed) for row in constraints.rows]
        solved = reduced_echelon(_tight_rows(rows, point), size)
        free = tuple(i for i in range(size) if i not in fixed and i not in solved)
        inside = constraints
        if fixed or solved:
            rows += [bound_row(size, *bound) for bound in constraints.bounds() if bound[0] in solved]
            reduced = eliminate(rows, solved)
            inside = Constraints.of(
                ([row[i] for i in (*free, size)] for row in reduced),
                (constraints.lower[i] for i in free),
                (constraints.upper[i] for i in free),
            )
        return cls(free, fixed, solved, inside, _with_short_digits([point[i] for i in free], inside))

    @property
    def size(self) -> int:
        return len(self.free) + len(self.fixed) + len(self.solved)

    def equations(self) -> list[IntegerRow]:
        """One for each coordinate that is not free, in their order."""
        check_table(self.size - len(self.free), self.size, "equations")
        rows = self.solved | {i: bound_row(self.size, i, 1, value) for i, value in self.fixed.items()}
        return [rows[i] for i in sorted(rows)]

    def chart(self) -> Chart:
        column_of = {i: column for column, i in enumerate(self.free)}
        column_of[self.size] = len(self.free)
        entries = [(i, column_of[i], Fraction(1)) for i in self.free]
        entries += [(i, len(self.free), value) for i, value in self.fixed.items() if value]
        for i, row in self.solved.items():
            entries += [(i, column, Fraction(-row[j], row[i])) for j, column in column_of.items() if row[j]]
        rows, columns, values = ([entry[k] for entry in entries] for k in range(3))
        return Chart(
            SparseMatrix.from_entries((self.size, len(column_of)), rows, columns, values),
            self.inside.lower,
            self.inside.upper,
            tuple(tuple(map(Fraction, row)) for row in self.inside.rows),
            self.interior,
        )

    def lift(self, constraints: Constraints) -> Constraints:
        """Constraints on the free coordinates, as constraints on all."""
        lower, upper = (
            tuple(map(dict(zip(self.free, side, strict=True)).get, range(self.size)))
            for side in (constraints.lower, constraints.upper)
        )
        return Constraints(tuple(map(self.lift_row, constraints.rows)), lower, upper)

    def as_constraints(self) -> Constraints:
        """The hull itself. They too depend only on the set."""
        fixed, rows = list(map(self.fixed.get, range(self.size))), [*self.solved.values()]
        return Constraints.of(sorted(rows + list(map(negated, rows))), fixed, fixed)

    def lift_row(self, row: Sequence[int]) -> IntegerRow:
        """A homogeneous vector on the free coordinates, with zeros for the others."""
        entries = dict(zip(self.free, row, strict=False))
        return (*(entries.get(i, 0) for i in range(self.size)), row[-1])

    def lift_generator(self, generator: Sequence[int]) -> IntegerRow:
        """The homogeneous point or direction of the hull that has these free coordinates."""
        if len(self.free) == self.size:
            return tuple(generator)
        padded = self.lift_row(generator)
        support = [i for i, entry in enumerate(padded) if entry]
        lifted: list[Fraction | int] = list(padded)
        for i, value in self.fixed.items():
            lifted[i] = value * padded[-1]
        for i, equation in self.solved.items():
            lifted[i] = Fraction(-sum(equation[j] * padded[j] for j in support), equation[i])
        return integer_direction(lifted)


def _substitute(row: IntegerRow, values: dict[int, Fraction]) -> IntegerRow:
    if not values:
        return row
    constant = row[-1] + sum(row[i] * value for i, value in values.items() if row[i])
    return integer_direction([*(0 if i in values else entry for i, entry in enumerate(row[:-1])), constant])


def _tight_rows(rows: Sequence[IntegerRow], point: Point) -> list[IntegerRow]:
    homogeneous = integer_direction([*point, 1])
    return [row for row in rows if dot(row, homogeneous) == 0]


def _with_short_digits(point: Point, constraints: Constraints) -> tuple[Fraction, ...]:
    """An interior point rounded to few binary places, since a program's answer can have thousands."""
    places = 0
    while places < max((x.denominator.bit_length() for x in point), default=0):
        rounded = tuple(Fraction(round(x * 2**places), 2**places) for x in point)
        if constraints.hold_at(rounded, strictly=True):
            return rounded
        places = 2 * places or 2
    return tuple(point)


def _middle(lower: Endpoint, upper: Endpoint) -> Fraction:
    if lower is None:
        return Fraction(0) if upper is None else min(upper - 1, Fraction(0))
    return max(lower + 1, Fraction(0)) if upper is None else (lower + upper) / 2


def _relative_interior_point(constraints: Constraints) -> Point | None:
    """The bounds stay bounds in every program here. A system with interior takes at most one."""
    centre = [_middle(*side) for side in zip(constraints.lower, constraints.upper, strict=True)]
    *_, weight = homogeneous_centre = integer_direction([*centre, 1])
    at_centre = [dot(row, homogeneous_centre) for row in constraints.rows]
    if all(value > 0 for value in at_centre):
        return centre

    slack, point = constraints.deepest(Fraction(1))
    if slack < 0:
        return None
    if slack > 0:
        # Leave the bounds for their centre, and stop halfway to where a row might be met.
        reach = min(
            slack * length(row) / (slack * length(row) - Fraction(value, weight))
            for row, value in zip(constraints.rows, at_centre, strict=True)
            if value <= 0
        )
        return [x + reach / 2 * (c - x) for x, c in zip(point, centre, strict=True)]

    # It is flat. For z within the bounds and s > 0, (z + s centre) / (1 + s) is strictly within them, and it
    # meets a row if row(z) + s row(centre) >= 0. So one program usually clears all the bounds at once.
    share, z = constraints.maximize_extra(at_centre, Fraction(0), Fraction(1, weight))
    share *= weight
    return _loosen([(x + share * c) / (1 + share) for x, c in zip(z, centre, strict=True)], constraints)


def _loosen(point: Point, constraints: Constraints) -> Point:
    """Average a solution with others until every constraint that can be slack is slack."""
    points = [point]
    rows, bounds = list(constraints.rows), list(constraints.bounds())
    while True:
        rows = _tight_rows(rows, points[-1])
        bounds = [(i, sign, bound) for i, sign, bound in bounds if points[-1][i] == bound]
        total = [Fraction(sum(row[i] for row in rows)) for i in range(constraints.size + 1)]
        for i, sign, bound in bounds:
            total[i] += sign
            total[-1] -= sign * bound
        objective = integer_direction(total)
        cap = negated((*objective[:-1], objective[-1] - max(map(abs, objective))))  # keeps it bounded
        _, slack, other = linear_program.maximize(
            objective, (*constraints.rows, cap), constraints.lower, constraints.upper
        )
        if slack == 0:
            return [sum(column, Fraction(0)) / len(points) for column in zip(*points, strict=True)]
        points.append(other)
