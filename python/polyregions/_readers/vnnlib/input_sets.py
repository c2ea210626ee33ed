"""The closed set of inputs that some constraints leave."""

import math
from collections.abc import Hashable, Iterable
from fractions import Fraction

from ..._algebra.elimination import integer_direction
from ..._base.errors import FormatError
from ..._base.polling import polled
from ..._geometry.box import Box
from ..._geometry.polyhedron import Polyhedron
from .formulas import Bound, ratio
from .property import Row

_NO_LOWER, _NO_UPPER = -math.inf, math.inf  # known by identity, since a Fraction is slow to compare


class InputSet:
    """The tightest bounds of each input, and the rows on several. Rows with an output are passed over."""

    def __init__(self, inputs: int) -> None:
        self.lower: list[Fraction | float] = [_NO_LOWER] * inputs
        self.upper: list[Fraction | float] = [_NO_UPPER] * inputs
        self.rows: dict[Row, None] = {}  # a set, in the file's order
        self.crossed: Bound | None = None  # the first bound that left an input no value

    def cut(self, constraints: Iterable[Bound | Row]) -> "InputSet":
        result = InputSet(0)
        lower, upper = result.lower, result.upper = self.lower.copy(), self.upper.copy()
        result.rows, result.crossed = self.rows.copy(), self.crossed
        for constraint in polled(constraints):
            if isinstance(constraint, Bound):
                index, value, is_upper, _, _ = constraint
                if is_upper and (upper[index] is _NO_UPPER or value < upper[index]):
                    upper[index] = value
                elif not is_upper and (lower[index] is _NO_LOWER or value > lower[index]):
                    lower[index] = value
                is_closed = lower[index] is not _NO_LOWER and upper[index] is not _NO_UPPER
                if is_closed and result.crossed is None and lower[index] > upper[index]:
                    result.crossed = constraint
            elif not constraint.outputs:
                result.rows[constraint._replace(strict=False)] = None
        return result

    def key(self) -> Hashable:
        return tuple(map(ratio, self.lower + self.upper)), frozenset(self.rows)

    def why_no_domain(self) -> FormatError | None:
        """A Box cannot be empty, though a Polyhedron can."""
        if self.crossed is None or self.rows:
            return None
        line, index = self.crossed.line, self.crossed.input
        return FormatError(f"line {line}: input {index} gets a lower bound above its upper bound")

    def domain(self) -> Box | Polyhedron:
        if not self.rows:
            return Box(self.lower, self.upper)
        lower, upper = (
            [None if abs(x) == math.inf else Fraction(x) for x in side] for side in (self.lower, self.upper)
        )
        return Polyhedron._from_rows(map(self._integers, self.rows), lower, upper)

    def _integers(self, row: Row) -> list[int]:
        """The coefficients of (x, 1) in a form that is not negative where the row is met."""
        indices, coefficients = zip(*row.inputs, strict=True)
        *slopes, constant = integer_direction([*coefficients, row.bound])
        dense = [0] * len(self.lower) + [constant]
        for index, slope in zip(indices, slopes, strict=True):
            dense[index] = -slope
        return dense
