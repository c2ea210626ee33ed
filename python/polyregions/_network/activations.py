"""Continuous piecewise-linear functions of one variable, in the canonical form that numbers the pieces."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise

import numpy as np

from .. import _core
from .._base.numbers import Array, Floats, to_floats


@dataclass(frozen=True)
class Activation:
    """Piece k is ``slopes[k] * z + intercepts[k]``. Neighbouring slopes differ."""

    breakpoints: tuple[Fraction, ...]
    slopes: tuple[Fraction, ...]
    intercepts: tuple[Fraction, ...]

    @cached_property
    def native(self) -> _core.Activation:
        return _core.Activation(self.breakpoints, self.slopes, self.intercepts[0])

    @classmethod
    def through(
        cls, breakpoints: Sequence[Fraction], values: Sequence[Fraction], left: Fraction, right: Fraction
    ) -> "Activation":
        """The function through the given points, with its collinear pieces merged."""
        points = list(zip(breakpoints, values, strict=True))
        slopes_after = [*((y1 - y0) / (x1 - x0) for (x0, y0), (x1, y1) in pairwise(points)), right]
        bends, slopes, intercepts = [], [left], [values[0] - left * breakpoints[0]]
        for (x, y), slope in zip(points, slopes_after, strict=True):
            if slope != slopes[-1]:
                bends.append(x)
                slopes.append(slope)
                intercepts.append(y - slope * x)
        return cls(tuple(bends), tuple(slopes), tuple(intercepts))

    @classmethod
    def hinge(cls, left_slope: Fraction) -> "Activation":
        """The function that is z above zero, and `left_slope` times z below."""
        return cls.through([Fraction(0)], [Fraction(0)], left_slope, Fraction(1))

    def __call__(self, z: Fraction) -> Fraction:
        piece = bisect_left(self.breakpoints, z)
        return self.slopes[piece] * z + self.intercepts[piece]


class ActivationTable:
    """The activations of a layer, one for all units or one for each, as the columns of arrays.

    A function with fewer pieces than the others is padded with breakpoints at infinity.
    """

    def __init__(self, activations: Sequence[Activation]) -> None:
        pieces = max(len(activation.slopes) for activation in activations)

        def columns(rows: list[tuple[Fraction, ...]], length: int, padding: Fraction | float) -> Array:
            return np.array([[*row, *[padding] * (length - len(row))] for row in rows], dtype=object).T

        self.breakpoints = columns([a.breakpoints for a in activations], pieces - 1, np.inf)
        self.slopes = columns([a.slopes for a in activations], pieces, Fraction(0))
        self.intercepts = columns([a.intercepts for a in activations], pieces, Fraction(0))
        self.float_breakpoints = to_floats(self.breakpoints)
        self.float_slopes = to_floats(self.slopes)
        self.float_intercepts = to_floats(self.intercepts)

    def pieces(self, features: Floats) -> Array:
        """For each feature, how many rounded breakpoints lie strictly below it."""
        pieces = np.zeros(features.shape, dtype=np.int32)
        for breakpoint in self.float_breakpoints:
            pieces += features > breakpoint
        return pieces

    @staticmethod
    def pick(table: Array, pieces: Array) -> Array:
        """Each unit's entry for its piece, from a table with a row for each piece."""
        picked: Array = table[pieces, np.arange(table.shape[1])]
        return picked

    def floats(self, features: Floats) -> Floats:
        pieces = self.pieces(features)
        return self.pick(self.float_slopes, pieces) * features + self.pick(self.float_intercepts, pieces)
