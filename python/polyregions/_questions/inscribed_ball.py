"""The largest ball in a region: the greatest r with every wall's value at least r times its length."""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from .. import _core
from .._algebra.elimination import IntegerRow, dot, integer_direction
from .._base.display import short_fields
from .._base.numbers import Array, Floats, square_root, to_float, to_floats, to_fractions
from .._base.polling import poll, polled
from .._geometry.barrier import Barrier, support_of
from .._network.enclosures import FLOOR, ULP
from .._search.chores import Chores
from .walls import Walls


@short_fields
class Ball(NamedTuple):
    """A centre and a radius. If there are balls of every size, they are None and ``inf``.

    Examples
    --------
    >>> import polyregions as pr
    >>> pr.region_at(pr.Network([pr.ReLU([[1]])]), [1], pr.Box([-9], [3])).inscribed_ball()
    Ball(center=[1.5], radius=1.5)
    """

    center: Array | None
    radius: float


class BallSearch:
    """On a chart, whose step dy has the squared length ``|dy|^2 + |slant @ dy|^2``."""

    def __init__(self, walls: Walls, slant: Array, rtol: float, chores: Chores) -> None:
        self._walls, self._rtol, self._chores = walls, rtol, chores
        self._best, self._steps = Ball(None, 0.0), 0
        chores.count(None, lambda: self._steps)
        self._widths = np.ones(len(walls.present))  # of each wall: its length, over its Euclidean one
        self._squares: dict[int, Fraction] = {}
        if len(slant):
            present = np.flatnonzero(walls.present)
            rows = walls.exact(present)
            self._squares = dict(zip(present.tolist(), _squared_lengths(rows, slant), strict=True))
            for wall, row in zip(self._squares, rows, strict=True):
                self._widths[wall] = to_float(square_root(self._squares[wall] / dot(row[:-1], row[:-1])))

    def in_doubles(self) -> Ball | None:
        """None if they prove no ball large enough."""
        if any(map(self._succeeds, self._walls.barriers())):
            return self._best
        self._walls = self._walls.sharpened()
        return self._best if any(map(self._succeeds, self._walls.barriers())) else None

    def in_rationals(self) -> Ball:
        """The centre is of Fractions, unless doubles do as well."""
        found = self._program(self._walls.present)
        if not found:
            return Ball(None, math.inf)
        centre, radius = np.array(found[:-1], dtype=object), found[-1]
        rounded = to_floats(centre)
        if (rounded != centre).any() and self._is_near(depth := self.depth(rounded), radius):
            return Ball(rounded, depth)
        nearest = to_float(radius)
        return Ball(centre, math.nextafter(nearest, 0) if nearest > radius else nearest)

    def depth(self, centre: Floats) -> float:
        """A lower bound on the radius of the largest ball around a point; not positive, or NaN, outside.

        A row's true length is at most its width times 1 + `Walls.error`. The other factors are for a rounded
        bound, a rounded width, and the at most six roundings here.
        """
        walls = self._walls
        values, errors = walls.values(centre)
        gaps = np.append(centre - walls.lower, walls.upper - centre)
        gaps -= np.where(walls.has_bound, ULP * np.abs([*walls.lower, *walls.upper]) + FLOOR, 0)
        depths = np.append((values - errors) / (1 + walls.error(1, False)), gaps) / (self._widths + FLOOR)
        return float(depths.min() * (1 - 8 * ULP))

    def ceiling(self, multipliers: Floats) -> float:
        """An upper bound on any ball's radius, from any multipliers of the rows; or NaN.

        At the centre of a ball of radius r, their sum is at least r times the sum of multiplier times length.
        The centre is also r widths inside each bound, so the sum is that much times each slope below its
        highest. Sums of non-negative terms are right up to a factor. `Walls.error` bounds three things:
        the error of the lengths, that of the slopes here, and that of the slopes in `highest`.
        """
        walls, count = self._walls, len(self._walls)
        multipliers = np.maximum(multipliers[:count], 0)
        multipliers = multipliers / (multipliers.max(initial=0) or 1)
        rate = self._widths[: count + walls.size] @ np.append(
            multipliers, np.abs(multipliers @ walls.forms.slopes)
        )
        rate = rate * (1 - (count + walls.size + 8) * ULP) - 3 * multipliers @ walls.error(1, False) - FLOOR
        by_rows = walls.highest(multipliers[None])[0] / rate if rate > 0 else np.inf
        sides = walls.upper - walls.lower + ULP * (np.abs(walls.upper) + np.abs(walls.lower)) + FLOOR
        by_bounds = (sides / np.maximum(2 * self._widths[count : count + walls.size] - FLOOR, 0)).min()
        return float(np.fmin(by_rows, by_bounds) * (1 + 8 * ULP))

    def _succeeds(self, barrier: Barrier) -> bool:
        walls, multipliers = self._walls, np.zeros(len(self._widths))
        for centre, multipliers in barrier.deepen(barrier.middle, self._widths, each=self._chores.map):
            self._steps += 1
            if self._grows_along(centre - np.clip(0, walls.lower, walls.upper)):
                self._best = Ball(None, math.inf)
                return True
            if (depth := self.depth(centre)) > self._best.radius:
                self._best = Ball(centre, depth)
            if self._is_near(self._best.radius, self.ceiling(multipliers)):
                return True
        support = support_of(multipliers)
        if np.isfinite(walls.reach) or (support & ~walls.present).any() or not self._best.radius:
            return False
        found = self._program(support)  # with an open side, only slopes that cancel exactly prove anything
        return bool(found) and self._is_near(self._best.radius, found[-1])

    def _grows_along(self, direction: Floats) -> bool:
        values, errors = self._walls.values(direction, constants=False)
        return bool(
            (values > errors).all() and (np.append(direction, -direction) > 0)[self._walls.has_bound].all()
        )

    def _is_near(self, radius: float, largest: Fraction | float) -> bool:
        """Half of `rtol` is left for this comparison, and for the lengths in `_program`."""
        return 0 < radius < math.inf and largest <= Fraction(radius) * (1 + Fraction(self._rtol) / 2)

    def _program(self, chosen: Array) -> list[Fraction]:
        """The centre and then the radius for some walls, with lengths that are too long by under 2^-64."""
        indices, rows = np.flatnonzero(chosen), []
        for wall, (*slopes, constant) in zip(
            indices.tolist(), polled(self._walls.exact(indices)), strict=True
        ):
            top, bottom = self._squares.get(wall, dot(slopes, slopes)).as_integer_ratio()
            length = Fraction(math.isqrt((top * bottom << 128) - 1) + 1, bottom << 64)
            rows.append(integer_direction([*slopes, -length, constant]))
        free = [None] * (self._walls.size + 1)
        return _core.greatest_last(rows, free, free, poll)


def _squared_lengths(rows: list[IntegerRow], slant: Array) -> list[Fraction]:
    """For each row a and the slant S, ``a (I + S^T S)^-1 a = a a - (S a) (I + S S^T)^-1 (S a)``."""
    scale = math.lcm(*(entry.denominator for entry in slant.flat))
    integers = np.frompyfunc(int, 1, 1)(to_fractions(slant) * scale)
    system = integers @ integers.T + scale**2 * np.eye(len(slant), dtype=object)
    images = [(integers @ np.array(row[:-1], dtype=object)).tolist() for row in polled(rows)]
    solutions = _core.solve(system.tolist(), images)
    assert solutions is not None
    return [
        Fraction(dot(row[:-1], row[:-1]) - sum(map(Fraction.__mul__, solution, image)))
        for row, image, solution in zip(rows, images, solutions, strict=True)
    ]
