"""Exact numbers: what a value means, and arrays that lose nothing.

An *exact array* is read-only. It has dtype float64 if every entry is a double, and holds Fractions otherwise.
"""

import functools
import math
import numbers
import re
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any, ParamSpec, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .errors import InvalidInputError, quoted
from .repeats import distinct, map_distinct

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
Extended: TypeAlias = Fraction | float  # a float only if it is infinite

MAX_DIGITS = 10_000  # of a number written as text; also the largest decimal exponent

_RATIO = re.compile(r"([+-]?[0-9]+)\s*/\s*([0-9]+)")
_DECIMAL = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE]([+-]?[0-9]+))?")
_INFINITY = re.compile(r"[+-]?inf(?:inity)?", re.IGNORECASE)
_ACCEPTED = 'use a float, an int, a Fraction or a string such as "1/3" or "0.1"'

_P = ParamSpec("_P")
_R = TypeVar("_R")


def ieee(function: Callable[_P, _R]) -> Callable[_P, _R]:
    """Make a function run with round-to-nearest and gradual underflow, whatever its caller has set.

    With flush-to-zero on, even comparing, casting, parsing or printing a subnormal number gives zero.
    """

    @functools.wraps(function)
    def guarded(*args: _P.args, **kwargs: _P.kwargs) -> _R:
        return _core.call_in_default_environment(function, args, kwargs)

    return guarded


def _parse(text: str) -> Fraction:
    # Decimal reads the digits, since int() refuses more than an interpreter-wide limit.
    text = text.strip()
    if ratio := _RATIO.fullmatch(text):
        if max(map(len, ratio.groups())) <= MAX_DIGITS:
            numerator, denominator = (int(Decimal(part)) for part in ratio.groups())
            if denominator == 0:
                raise InvalidInputError(f"{quoted(text)} divides by zero")
            return Fraction(numerator, denominator)
    elif decimal := _DECIMAL.fullmatch(text):
        if len(text) <= MAX_DIGITS and -MAX_DIGITS <= Decimal(decimal[1] or 0) <= MAX_DIGITS:
            return Fraction(Decimal(text))
    else:
        raise InvalidInputError(f"{quoted(text)} is not a finite number; {_ACCEPTED}")
    raise InvalidInputError(
        f"{quoted(text)} is over the limit of {MAX_DIGITS} for a number's digits and exponent"
    )


def _fraction(value: Any) -> Fraction:
    if type(value) is Fraction:
        return value
    if isinstance(value, float | np.floating):
        if not np.isfinite(value):
            raise InvalidInputError(f"{value} is not a finite number")
        return Fraction(*value.as_integer_ratio())
    if isinstance(value, numbers.Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, str | Decimal):
        return _parse(str(value))
    if isinstance(value, np.bool_ | np.ndarray) or hasattr(value, "detach"):
        array = _as_array(value)
        if array.ndim == 0:
            return _fraction(array.item())
    raise InvalidInputError(f"{quoted(value)} is not a number; {_ACCEPTED}")


@ieee
def to_fraction(value: Any, what: str | None = None) -> Fraction:
    """The rational that a number means. An error message starts with `what`.

    Examples
    --------
    >>> to_fraction("0.1"), to_fraction(0.1)
    (Fraction(1, 10), Fraction(3602879701896397, 36028797018963968))
    """
    try:
        return _fraction(value)
    except InvalidInputError as error:
        raise InvalidInputError(f"{what}: {error}" if what else str(error)) from None


def to_integer(value: Any, what: str, minimum: int = 0) -> int:
    """Check a size or an index. It may be an array or a tensor with no axes, as ``argmax`` gives."""
    if getattr(value, "shape", None) == () and hasattr(value, "item"):
        value = value.item()
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < minimum:
        raise InvalidInputError(f"{what} must be an integer of at least {minimum}, not {quoted(value)}")
    return int(value)


def _as_array(values: Any) -> Array:
    """An array of the same values. NumPy, left to choose a dtype, would round 2**60 + 1 beside 0.5."""
    if hasattr(values, "detach"):  # a PyTorch tensor, whose dtype NumPy may lack
        tensor = values.detach().cpu()
        values = tensor.double() if tensor.is_floating_point() and tensor.element_size() < 4 else tensor
    if hasattr(values, "__array__"):
        return np.asarray(values)
    return np.array(values, dtype=object)


def has_floats(values: Any) -> bool:
    """Whether any of some numbers is given as a float."""
    array = _as_array(values)
    if array.dtype == object:
        return any(isinstance(x, float | np.floating) for x in array.ravel())
    return array.dtype.kind not in "biuU"


def _as_doubles(array: Array) -> Floats | None:
    """A float64 copy, if the types of the entries show at once that it is exact."""
    if array.dtype.kind in "iu":
        exact = array.size == 0 or (int(array.min()) >= -(2**53) and int(array.max()) <= 2**53)
    elif array.dtype == object:
        exact = all(type(x) is float or (type(x) is int and abs(x) <= 2**53) for x in array.ravel())
    else:
        exact = np.can_cast(array.dtype, np.float64, "safe")
    if not exact:
        return None
    with np.errstate(invalid="ignore"):  # a signalling NaN, which the caller reports
        return np.array(array, dtype=np.float64, order="C")


def _entry(value: Any, infinite: bool) -> Fraction | float:
    if isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim):
        raise InvalidInputError("a sequence stands where a number should; all rows must have the same length")
    if infinite and isinstance(value, str | Decimal | float | np.floating):
        text = str(value).strip()
        if _INFINITY.fullmatch(text):
            return float(text)
    return _fraction(value)


def _position(what: str, flat_index: int, shape: tuple[int, ...]) -> str:
    return f"{what}[{', '.join(map(str, np.unravel_index(flat_index, shape)))}]" if shape else what


def to_float(value: Fraction | float) -> float:
    """The nearest double; infinite if there is none."""
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def is_double(value: Fraction | float) -> bool:
    return isinstance(value, float) or (value.denominator.bit_count() == 1 and to_float(value) == value)


def exact_array(values: Any, what: str, *, infinite: bool = False) -> Array:
    """Copy numbers into an exact array. Errors call it `what`.

    With `infinite`, entries may be infinite, and those stay floats among Fractions.

    Examples
    --------
    >>> exact_array([1, "1/4"], "b"), exact_array([1, "1/3"], "b")
    (array([1.  , 0.25]), array([Fraction(1, 1), Fraction(1, 3)], dtype=object))
    """
    if type(values) is np.ndarray and (doubles := _core.copy_finite_doubles(values)) is not None:
        return doubles
    return _convert_array(values, what, infinite)


@ieee
def _convert_array(values: Any, what: str, infinite: bool) -> Array:
    if type(values).__module__ == "torch.return_types" and hasattr(values, "indices"):
        raise InvalidInputError(f"{what} is PyTorch's pair of values and indices; pass its .values")
    try:
        array = _as_array(values)
    except (ValueError, TypeError, RuntimeError) as error:
        raise InvalidInputError(
            f"{what} is not an array of numbers with rows of one length: {error}"
        ) from None
    if array.dtype.kind in "mM":
        raise InvalidInputError(f"{what} has dtype {array.dtype}; {_ACCEPTED}")
    result: Array | None = _as_doubles(array)
    if result is not None:
        bad = np.isnan(result) if infinite else ~np.isfinite(result)
        if bad.any():
            index = int(bad.argmax())
            raise InvalidInputError(
                f"{_position(what, index, array.shape)}: {result.ravel()[index]} is not a "
                + ("number" if infinite else "finite number")
            )
    else:
        flat = array.ravel()
        firsts, labels = distinct(flat)
        entries: list[Fraction | float] = []
        try:
            for value in flat[firsts].tolist():
                entries.append(_entry(value, infinite))
        except InvalidInputError as error:
            raise InvalidInputError(
                f"{_position(what, firsts[len(entries)], array.shape)}: {error}"
            ) from None
        dtype = np.float64 if all(map(is_double, entries)) else object
        result = np.fromiter(entries, dtype, len(entries))[labels].reshape(array.shape)
    return read_only(result)


def read_only(array: Array) -> Array:
    array.flags.writeable = False
    return array


@ieee
def square_root(square: Fraction) -> Fraction | float:
    """Exactly if it is rational, and otherwise the nearest float."""
    product = square.numerator * square.denominator
    if (root := math.isqrt(product)) ** 2 == product:
        return Fraction(root, square.denominator)
    # The odd last bit stands for the digits cut off, so that the one rounding that follows is correct.
    shift = max(0, 64 - (square.numerator.bit_length() - square.denominator.bit_length()) // 2)
    digits = math.isqrt((square.numerator << 2 * shift) // square.denominator)
    return to_float(Fraction(digits | 1, 1 << shift))


@ieee
def to_fractions(array: Array) -> Array:
    """The finite entries of an exact array as Fractions, in a new array of dtype object."""
    return map_distinct(lambda x: x if type(x) is Fraction else Fraction(x), array, object)


@ieee
def to_floats(array: Array) -> Floats:
    """The nearest doubles to an exact array; infinite where there is none."""
    if array.dtype != object:
        return np.asarray(array, dtype=np.float64)
    return map_distinct(to_float, array, np.float64)


@ieee
def to_integers(array: Array) -> tuple[Array, int]:
    """Python integers and one positive denominator for them all. Sums of these need no gcd."""
    flat = array.ravel()
    firsts, labels = distinct(flat)
    ratios = [x.as_integer_ratio() for x in flat[firsts].tolist()]
    common = math.lcm(*{denominator for _, denominator in ratios})
    numerators = [numerator * (common // denominator) for numerator, denominator in ratios]
    return np.fromiter(numerators, object, len(numerators))[labels].reshape(array.shape), common


@ieee
def same_values(a: Array, b: Array) -> bool:
    """Whether two exact arrays have the same shape and entries."""
    if a.shape == b.shape and (a.dtype == object or b.dtype == object):
        firsts, _ = distinct(a.ravel(), b.ravel())
        a, b = a.ravel()[firsts], b.ravel()[firsts]
    return bool(np.array_equal(a, b))


def fraction_text(value: Fraction) -> str:
    """``str(value)``, free of the interpreter's limit on digits."""
    numerator = str(Decimal(value.numerator))
    return numerator if value.denominator == 1 else f"{numerator}/{Decimal(value.denominator)}"


def _literal(value: Fraction | float) -> int | float | str:
    if isinstance(value, Fraction):
        if not is_double(value):
            return fraction_text(value)
        value = float(value)
    if math.isinf(value):
        return str(value)
    negative_zero = value == 0 and math.copysign(1, value) < 0
    return int(value) if value.is_integer() and abs(value) <= 2**53 and not negative_zero else value


@ieee
def to_literals(array: Array) -> Any:
    """An exact array as nested lists of ints, floats and strings, from which `exact_array` restores it.

    Examples
    --------
    >>> to_literals(exact_array([2.0, 0.1, "1/3"], "b"))
    [2, 0.1, '1/3']
    """
    return np.array([_literal(x) for x in array.ravel().tolist()], dtype=object).reshape(array.shape).tolist()
