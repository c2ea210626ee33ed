"""Linear constraints with the bounds kept apart, and what linear programs can say about them.

Nothing here lists vertices, so all of it works in high dimension.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

from .._algebra.elimination import (
    IntegerRow,
    dot,
    first_suspect_column,
    integer_direction,
    negated,
    primitive,
    reduced_echelon,
)
from .._base.errors import UnsupportedError
from . import linear_program

Endpoint: TypeAlias = Fraction | None

_MOST_ENTRIES = 1 << 28  # of a dense table, which take 8 bytes each or more


@dataclass(frozen=True)
class Constraints:
    """The points with ``lower <= x <= upper`` and ``row . (x, 1) >= 0`` for every row.

    The rows are primitive and distinct, and each has two or more coordinates; the one exception is the row
    ``(0, ..., 0, -1)``, which marks a plain contradiction. ``lower <= upper`` always holds.
    """

    rows: tuple[IntegerRow, ...]
    lower: tuple[Endpoint, ...]
    upper: tuple[Endpoint, ...]

    @classmethod
    def of(
        cls, rows: Iterable[Sequence[int]], lower: Iterable[Endpoint], upper: Iterable[Endpoint]
    ) -> Constraints:
        """Bring any rows and bounds into that form."""
        lower, upper = list(lower), list(upper)
        general: dict[IntegerRow, None] = {}
        for row in rows:
            support = [i for i in range(len(lower)) if row[i]]
            if len(support) > 1:
                general[primitive(row)] = None
            elif support:
                tighten(lower, upper, support[0], row[support[0]], row[-1])
            elif row[-1] < 0:
                return cls.contradiction(len(lower))
        if any(a is not None and b is not None and a > b for a, b in zip(lower, upper, strict=True)):
            return cls.contradiction(len(lower))
        return cls(tuple(general), tuple(lower), tuple(upper))

    @classmethod
    def without_bounds(cls, rows: Iterable[Sequence[int]], size: int) -> Constraints:
        return cls.of(rows, [None] * size, [None] * size)

    @classmethod
    def contradiction(cls, size: int) -> Constraints:
        return cls(((0,) * size + (-1,),), (None,) * size, (None,) * size)

    @property
    def size(self) -> int:
        """The number of coordinates."""
        return len(self.lower)

    def __len__(self) -> int:
        return len(self.rows) + sum(bound is not None for bound in self.lower + self.upper)

    def __and__(self, other: Constraints) -> Constraints:
        lower, upper = list(self.lower), list(self.upper)
        for i, sign, bound in other.bounds():
            tighten(lower, upper, i, sign, -sign * bound)
        return Constraints.of(self.rows + other.rows, lower, upper)

    def bounds(self) -> Iterator[tuple[int, int, Fraction]]:
        """Each finite bound as ``(i, sign, bound)``, meaning ``sign * (x[i] - bound) >= 0``."""
        for sign, bounds in (1, self.lower), (-1, self.upper):
            yield from ((i, sign, bound) for i, bound in enumerate(bounds) if bound is not None)

    def all_rows(self) -> list[IntegerRow]:
        """The lower bounds, the upper bounds and the rest, all as rows."""
        check_table(len(self), self.size, "inequalities")
        return [bound_row(self.size, *bound) for bound in self.bounds()] + list(self.rows)

    def hold_at(self, point: Sequence[Fraction], *, strictly: bool = False) -> bool:
        slacks = [sign * (point[i] - bound) for i, sign, bound in self.bounds()]
        if any(slack < 0 or (strictly and slack == 0) for slack in slacks):
            return False
        homogeneous = integer_direction([*point, 1])
        return all(dot(row, homogeneous) >= int(strictly) for row in self.rows)

    def maximize(self, objective: Sequence[int]) -> linear_program.Solution:
        return linear_program.maximize(objective, self.rows, self.lower, self.upper)

    def maximize_extra(
        self, column: Sequence[int], least: Endpoint, most: Fraction
    ) -> tuple[Fraction, list[Fraction]]:
        """Maximise one more variable, which enters the rows with these coefficients. It must be feasible."""
        _, _, (*point, extra) = linear_program.maximize(
            [0] * self.size + [1, 0],
            [(*row[:-1], entry, row[-1]) for row, entry in zip(self.rows, column, strict=True)],
            (*self.lower, least),
            (*self.upper, most),
        )
        return extra, point

    def deepest(self, most: Fraction) -> tuple[Fraction, list[Fraction]]:
        """The largest s <= most, and an x within the bounds, with ``row . (x, 1) >= s * length(row)``."""
        return self.maximize_extra([-length(row) for row in self.rows], None, most)

    def bounds_imply(self, row: IntegerRow) -> bool:
        least = Fraction(row[-1])
        for entry, lower, upper in zip(row, self.lower, self.upper, strict=False):
            if entry:
                worst = lower if entry > 0 else upper
                if worst is None:
                    return False
                least += entry * worst
        return least >= 0

    def imply(self, row: IntegerRow) -> bool:
        """Does ``row . (x, 1) >= 0`` hold at every solution?"""
        if row in self.rows or self.bounds_imply(row):
            return True
        status, violation, _ = self.maximize(negated(row))
        return status != "unbounded" and violation <= 0

    def imply_all(self, other: Constraints) -> bool:
        def has_as_tight_a_bound(i: int, sign: int, bound: Fraction) -> bool:
            own = (self.lower if sign > 0 else self.upper)[i]
            return own is not None and sign * (own - bound) >= 0

        bounds = (
            bound_row(self.size, *bound) for bound in other.bounds() if not has_as_tight_a_bound(*bound)
        )
        return all(map(self.imply, other.rows)) and all(map(self.imply, bounds))

    def allow_a_ray(self) -> bool:
        """Is there a direction along which no constraint gets tighter?"""
        free = [i for i in range(self.size) if self.lower[i] is None and self.upper[i] is None]
        if free and len(self.rows) <= len(free):
            return True
        lower, upper = (
            [None if b is None else Fraction(0) for b in side] for side in (self.lower, self.upper)
        )
        if None not in lower + upper:
            return False
        # Either some constraint gets looser along the direction, or it is a line that all of them ignore.
        cone = [(*row[:-1], 0) for row in self.rows]
        total = [sum(row[i] for row in cone) for i in range(self.size + 1)]
        for i, sign, _ in self.bounds():
            total[i] += sign
        if linear_program.maximize(total, cone, lower, upper).status == "unbounded":
            return True
        on_free = [tuple(row[i] for i in free) for row in cone]
        suspect = first_suspect_column(on_free, len(free))
        if suspect is None:
            return False
        lower[free[suspect]] = Fraction(1)
        if linear_program.maximize([0] * len(total), cone, lower, upper).status != "infeasible":
            return True
        return len(reduced_echelon(on_free, len(free))) < len(free)  # the prime was unlucky

    def irredundant(self) -> Constraints:
        """The constraints that are facets. There must be a point that meets all of them strictly."""
        rows = [row for row in self.rows if not self.bounds_imply(row)]
        for row in tuple(rows):
            others = tuple(other for other in rows if other is not row)
            if Constraints(others, self.lower, self.upper).imply(row):
                rows.remove(row)

        # A bound is a facet if all rows are slack somewhere on it. Trying the points straight across from
        # one that is far from the rows settles most bounds without a program.
        far = 1 + 4 * max((abs(bound) for _, _, bound in self.bounds()), default=Fraction(0))
        _, start = Constraints(tuple(rows), self.lower, self.upper).deepest(far)
        homogeneous = integer_direction([*start, 1])
        slacks = [dot(row, homogeneous) for row in rows]
        lower, upper = list(self.lower), list(self.upper)
        for i, sign, bound in self.bounds():
            step = (bound - start[i]) * homogeneous[-1]
            pairs = zip(rows, slacks, strict=True)
            if all(slack * step.denominator + row[i] * step.numerator > 0 for row, slack in pairs):
                continue
            side = lower if sign > 0 else upper
            side[i] = None
            if not Constraints(tuple(rows), tuple(lower), tuple(upper)).imply(
                bound_row(self.size, i, sign, bound)
            ):
                side[i] = bound
        return Constraints(tuple(rows), tuple(lower), tuple(upper))


def bound_row(size: int, i: int, sign: int, bound: Fraction) -> IntegerRow:
    return (0,) * i + (sign * bound.denominator,) + (0,) * (size - i - 1) + (-sign * bound.numerator,)


def check_table(rows: int, size: int, what: str) -> None:
    if rows * size > _MOST_ENTRIES:
        raise UnsupportedError(
            f"the {what} of this set, with {size:,} coordinates each, are over the limit of "
            f"{_MOST_ENTRIES:,} numbers in one array; use lower and upper, or a Slice of fewer dimensions"
        )


def length(row: IntegerRow) -> int:
    """The size of a row's largest coefficient, and at least 1."""
    return max([1, *map(abs, row[:-1])])


def tighten(
    lower: list[Endpoint], upper: list[Endpoint], i: int, slope: Fraction | int, shift: Fraction | int
) -> None:
    """Add ``slope * x[i] + shift >= 0`` to the bounds."""
    bound = Fraction(-shift, slope)
    side, tighter = (lower, max) if slope > 0 else (upper, min)
    old = side[i]
    side[i] = bound if old is None else tighter(old, bound)
