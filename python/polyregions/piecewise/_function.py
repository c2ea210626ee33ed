"""Exact piecewise-affine functions of one variable."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import cached_property, reduce
from itertools import pairwise
from numbers import Real
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .. import _core
from .._base.display import brief, counted, fits_in_code, short, short_fields, shown_briefly
from .._base.errors import InvalidInputError, RegionLimitError
from .._base.numbers import exact_array, to_fraction, to_fractions, to_integer
from .._base.results import Range
from .._network.layers import Linear, ReLU
from .._network.network import Network

Scalar: TypeAlias = int | float | Fraction | str
Interval: TypeAlias = tuple[Scalar, Scalar] | None

# A piece takes about 200 bytes, and GMP ends the process when memory runs out.
DEFAULT_LIMIT = 2**23
_PRINTED_BREAKPOINTS = 12


@short_fields
class Piece(NamedTuple):
    """A function is ``slope * x + intercept`` from ``lower`` to ``upper``. Infinite ends are floats.

    Examples
    --------
    >>> Function([0], [0], right_slope=1).pieces()[1]
    Piece(lower=0, upper=inf, slope=1, intercept=0)
    """

    lower: Fraction | float
    upper: Fraction | float
    slope: Fraction
    intercept: Fraction


class Function:
    """A continuous piecewise-affine function on the real line, with rational breakpoints and values.

    Functions are immutable. They can be added to and subtracted from one another and numbers, multiplied
    and divided by numbers, negated, and passed to ``abs``. Two are equal if they agree everywhere.

    A *piece* is a maximal interval on which the function is affine. Methods that take an ``interval``, a
    pair ``(lower, upper)`` whose ends may be infinite, look only there. The default is the whole line.

    Parameters
    ----------
    breakpoints : sequence of numbers
        Increasing, and at least one. Those where the slope does not change are dropped.
    values : sequence of numbers
        The value at each breakpoint.
    left_slope, right_slope : number
        The slopes before the first breakpoint and after the last.

    Examples
    --------
    >>> h = Function([0, "1/2", 1], [0, 1, 0])
    >>> h("1/3")
    Fraction(2, 3)
    >>> h.compose(h).count_pieces((0, 1))
    4
    >>> 2 * h - 1
    Function([0, '1/2', 1], [-1, 1, -1])
    """

    _native: _core.PiecewiseFunction
    __array_ufunc__ = None  # a NumPy scalar on the left defers to the operators here

    def __init__(
        self, breakpoints: Any, values: Any, left_slope: Scalar = 0, right_slope: Scalar = 0
    ) -> None:
        xs, ys = _vector(breakpoints, "breakpoints"), _vector(values, "values")
        if len(xs) != len(ys):
            raise InvalidInputError(
                f"got {len(xs)} breakpoints and {len(ys)} values; expected one value each"
            )
        for index, (before, after) in enumerate(pairwise(xs), start=1):
            if before >= after:
                raise InvalidInputError(
                    f"breakpoints must increase, but breakpoints[{index}] is not above the one before"
                )
        slopes = to_fraction(left_slope, "left_slope"), to_fraction(right_slope, "right_slope")
        self._native = _core.piecewise_interpolate(xs, ys, *slopes)

    @staticmethod
    def affine(slope: Scalar, intercept: Scalar = 0) -> "Function":
        """The function ``slope * x + intercept``.

        Examples
        --------
        >>> abs(Function.affine(2, -1))
        Function(['1/2'], [0], left_slope=-2, right_slope=2)
        """
        rate = to_fraction(slope, "slope")
        return wrap(_core.piecewise_interpolate([0], [to_fraction(intercept, "intercept")], rate, rate))

    @shown_briefly
    def __call__(self, x: Any) -> Any:
        """The exact value: a Fraction for a number, and an array of Fractions for an array."""
        points = to_fractions(exact_array(x, "x"))
        return np.frompyfunc(self._evaluator, 1, 1)(points)

    @cached_property
    def _evaluator(self) -> _core.PiecewiseEvaluator:
        return _core.PiecewiseEvaluator(self._native)

    @cached_property
    def _corners(self) -> tuple[tuple[Fraction, ...], tuple[Fraction, ...], Fraction, Fraction]:
        xs, ys, left_slope, right_slope = _core.piecewise_corners(self._native)
        return brief(tuple(xs)), brief(tuple(ys)), left_slope, right_slope

    @property
    def breakpoints(self) -> tuple[Fraction, ...]:
        """The points where the slope changes, increasing. An affine function has none."""
        return self._corners[0]

    @property
    def values(self) -> tuple[Fraction, ...]:
        """The value at each breakpoint."""
        return self._corners[1]

    @shown_briefly
    def pieces(self, interval: Interval = None) -> list[Piece]:
        """The pieces that meet the interior of the interval, from the left, clipped to it.

        Examples
        --------
        >>> [int(piece.slope) for piece in Function([0, 1, 2], [0, 3, 0]).pieces((0, 5))]
        [3, -3, 0]
        """
        return [
            Piece(_or(lower, -math.inf), _or(upper, math.inf), slope, intercept)
            for lower, upper, slope, intercept in _core.piecewise_pieces(self._native, _interval(interval))
        ]

    def count_pieces(self, interval: Interval = None) -> int:
        """The number of pieces that meet the interior of the interval.

        Examples
        --------
        >>> h = Function([0, 1, 2], [0, 1, 0])
        >>> h.count_pieces(), h.count_pieces((0, 2))
        (4, 2)
        """
        return _core.piecewise_count_pieces(self._native, _interval(interval))

    @shown_briefly
    def crossings(self, other: "Function | Scalar" = 0, interval: Interval = None) -> list[Fraction]:
        """The points, increasing, where the function passes from one side of ``other`` to the other side.

        Touching is not crossing, and nothing crosses at an end of the interval. If the two agree for a
        while before they part on opposite sides, that is one crossing, at the point where they meet.

        Examples
        --------
        >>> h = Function([0, 1, 2], [0, 1, 0])
        >>> h.crossings("1/2"), h.crossings(1)
        ([Fraction(1, 2), Fraction(3, 2)], [])
        """
        return _core.piecewise_sign_changes(self._minus(other), _interval(interval))

    def count_crossings(self, other: "Function | Scalar" = 0, interval: Interval = None) -> int:
        """The number of `crossings`, without listing them.

        Examples
        --------
        >>> Function([0, 1, 2], [0, 1, 0]).count_crossings("1/2")
        2
        """
        return _core.piecewise_count_sign_changes(self._minus(other), _interval(interval))

    @shown_briefly
    def range(self, interval: Interval = None) -> Range[Fraction | float]:
        """The least and the greatest value on the closed interval; an infinite float where there is none.

        Examples
        --------
        >>> abs(Function.affine(1)).range()
        Range(lower=0, upper=inf)
        """
        least, greatest = _core.piecewise_extremes(self._native, _interval(interval))
        return Range(_or(least, -math.inf), _or(greatest, math.inf))

    @shown_briefly
    def l1_distance(self, other: "Function | Scalar", interval: Interval = None) -> Fraction | float:
        """The integral of ``abs(self - other)`` over the interval: a Fraction, or ``math.inf``.

        Examples
        --------
        >>> Function.affine(1).l1_distance("1/2", (0, 1))
        Fraction(1, 4)
        """
        return _or(_core.piecewise_l1_norm(self._minus(other), _interval(interval)), math.inf)

    @shown_briefly
    def sup_distance(self, other: "Function | Scalar", interval: Interval = None) -> Fraction | float:
        """The greatest value of ``abs(self - other)`` on the closed interval: a Fraction, or ``math.inf``.

        Examples
        --------
        >>> Function.affine(1).sup_distance("1/3", (0, 1))
        Fraction(2, 3)
        """
        least, greatest = wrap(self._minus(other)).range(interval)
        return max(-least, greatest)

    def compose(self, inner: "Function", *, limit: int | None = DEFAULT_LIMIT) -> "Function":
        """The function ``x -> self(inner(x))``.

        Pieces multiply, so more than ``limit`` of them raise `RegionLimitError`. None sets no limit.

        Examples
        --------
        >>> relu = Function([0], [0], right_slope=1)
        >>> relu.compose(Function.affine(-1, 3))
        Function([3], [0], left_slope=-1)
        """
        with piece_limit(limit) as most:
            return wrap(_core.piecewise_compose(self._native, native_of(inner), most))

    def to_network(self) -> Network:
        """An equal network with one hidden ReLU layer.

        It has a unit for each breakpoint, and two more unless the leftmost piece is constant and is not
        the only one.

        Examples
        --------
        >>> net = Function([0, 1, 2], [0, 1, 0]).to_network()
        >>> net.layers[0].units, net([0.5]).tolist()
        (3, [0.5])
        """
        pieces = self.pieces()
        units = [(1, -right.lower, right.slope - left.slope) for left, right in pairwise(pieces)]
        if pieces[0].slope or not units:
            units += [(1, 0, pieces[0].slope), (-1, 0, -pieces[0].slope)]
        signs, biases, weights = zip(*units, strict=True)
        return Network([ReLU([[sign] for sign in signs], biases), Linear([weights], [pieces[0].intercept])])

    def _minus(self, other: "Function | Scalar") -> _core.PiecewiseFunction:
        return _core.piecewise_combine(1, self._native, -1, native_of(other), None)

    def _combine(self, own: int, other: object, others: int) -> "Function":
        if not isinstance(other, Function | Real | str):
            return NotImplemented  # type: ignore[no-any-return]
        return wrap(_core.piecewise_combine(own, self._native, others, native_of(other), None))

    def __add__(self, other: "Function | Scalar") -> "Function":
        return self._combine(1, other, 1)

    __radd__ = __add__

    def __sub__(self, other: "Function | Scalar") -> "Function":
        return self._combine(1, other, -1)

    def __rsub__(self, other: Scalar) -> "Function":
        return self._combine(-1, other, 1)

    def __mul__(self, factor: Scalar) -> "Function":
        if not isinstance(factor, Real | str):
            return NotImplemented
        return wrap(
            _core.piecewise_combine(to_fraction(factor, "the factor"), self._native, 0, native_of(0), None)
        )

    __rmul__ = __mul__

    def __truediv__(self, divisor: Scalar) -> "Function":
        if not isinstance(divisor, Real | str):
            return NotImplemented
        return self * (1 / to_fraction(divisor, "the divisor"))

    def __neg__(self) -> "Function":
        return self * -1

    def __abs__(self) -> "Function":
        return Function([0], [0], -1, 1).compose(self, limit=None)

    def __eq__(self, other: object) -> bool:
        return self._native.equals(other._native) if isinstance(other, Function) else NotImplemented

    def __hash__(self) -> int:
        return hash((self.count_pieces(), self._evaluator(0), self._evaluator(Fraction(1, 3))))

    def __reduce__(self) -> tuple[Any, ...]:
        if self.count_pieces() == 1:
            return Function.affine, tuple(self.pieces()[0][2:])
        return Function, self._corners

    def __repr__(self) -> str:
        count = self.count_pieces()
        if count <= _PRINTED_BREAKPOINTS + 1 and all(map(fits_in_code, [*self._corners, self(0)])):
            return self._source()
        return f"<Function of {counted(count, 'piece')}>"

    def _source(self) -> str:
        xs, ys, left_slope, right_slope = self._corners
        if not xs:
            return f"Function.affine({_literal(left_slope)!r}, {_literal(self(0))!r})"
        arguments = [repr([_literal(x) for x in xs]), repr([_literal(y) for y in ys])]
        for name, slope in ("left_slope", left_slope), ("right_slope", right_slope):
            if slope:
                arguments.append(f"{name}={_literal(slope)!r}")
        return f"Function({', '.join(arguments)})"


def maximum(first: Function | Scalar, *others: Function | Scalar) -> Function:
    """The pointwise maximum of functions and numbers.

    Examples
    --------
    >>> maximum(Function.affine(1), 0)
    Function([0], [0], right_slope=1)
    """
    return wrap(reduce(lambda f, g: _core.piecewise_maximum(f, g, None), map(native_of, (first, *others))))


def minimum(first: Function | Scalar, *others: Function | Scalar) -> Function:
    """The pointwise minimum of functions and numbers.

    Examples
    --------
    >>> minimum(Function.affine(1), 0)
    Function([0], [0], left_slope=1)
    """
    return -maximum(*(-wrap(native_of(function)) for function in (first, *others)))


def wrap(native: _core.PiecewiseFunction) -> Function:
    function = Function.__new__(Function)
    function._native = native
    return function


def native_of(value: object) -> _core.PiecewiseFunction:
    if isinstance(value, Function):
        return value._native
    if not isinstance(value, Real | str):
        hint = "; pr.piecewise.from_network converts one" * isinstance(value, Network)
        raise InvalidInputError(f"expected a Function or a number, but got a {type(value).__name__}{hint}")
    return _core.piecewise_interpolate([0], [to_fraction(value, "the constant")], 0, 0)


@contextmanager
def piece_limit(limit: int | None) -> Iterator[int | None]:
    """Check a limit and give it in the form that the core takes. Turn the core's refusal into an error."""
    most = None if limit is None else min(to_integer(limit, "limit", 1), 2**63)
    try:
        yield most
    except _core.TooManyPieces:
        assert most is not None
        message = f"a function has more than {most} pieces; raise limit, allowing about 200 bytes a piece"
        raise RegionLimitError(message, most) from None


def _vector(values: Any, what: str) -> list[Fraction]:
    array = exact_array(values, what)
    if array.ndim != 1 or array.size == 0:
        raise InvalidInputError(f"{what} has shape {array.shape}; expected a sequence of one or more numbers")
    return list(to_fractions(array))


def _interval(interval: Interval) -> _core.PiecewiseInterval:
    if interval is None:
        return _core.PiecewiseInterval(None, None)
    if not isinstance(interval, tuple | list | np.ndarray) or not np.iterable(interval) or len(interval) != 2:
        raise InvalidInputError(f"interval is {short(interval)}; expected a pair (lower, upper)")
    lower = None if interval[0] == -math.inf else to_fraction(interval[0], "the lower end of interval")
    upper = None if interval[1] == math.inf else to_fraction(interval[1], "the upper end of interval")
    if lower is not None and upper is not None and lower >= upper:
        raise InvalidInputError(f"interval is {short(interval)}; expected lower < upper")
    return _core.PiecewiseInterval(lower, upper)


def _or(value: Fraction | None, infinity: float) -> Fraction | float:
    return infinity if value is None else value


def _literal(value: Fraction) -> int | str:
    return value.numerator if value.denominator == 1 else str(value)
