"""Exact arithmetic on exact arrays: in doubles where they lose nothing, otherwise in Fractions.

It relies on gradual underflow, so its callers run under `ieee`.
"""

import math
import operator
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from fractions import Fraction

import numpy as np

from .._base.numbers import Array, to_fractions
from .._base.repeats import distinct, map_distinct, run_starts

_meter: ContextVar[Callable[[int], None] | None] = ContextVar("meter", default=None)


@contextmanager
def metered(spend: Callable[[int], None]) -> Iterator[None]:
    """Tell `spend`, which may raise, of each batch of operations in Fractions before it is done."""
    token = _meter.set(spend)
    try:
        yield
    finally:
        _meter.reset(token)


def nonzero(values: Array) -> Array:
    return map_distinct(bool, values, bool) if values.dtype == object else np.asarray(values != 0)


def is_ones(values: Array) -> bool:
    return values.dtype != object and bool((values[:1] == 1).all() and (values == 1).all())


def concatenate(parts: list[Array]) -> Array:
    if any(part.dtype == object for part in parts):
        parts = [part if part.dtype == object else to_fractions(part) for part in parts]
    return np.concatenate(parts)


def add(a: Array, b: Array) -> Array:
    """The sum of two vectors."""
    if a.dtype != object and b.dtype != object:
        x, y = _without_repeats(a, b)
        with np.errstate(all="ignore"):
            total = x + y
            # Taking the larger term from a rounded sum is exact (Dekker 1971), so it reveals any rounding.
            if ((total - x == y) & (total - y == x) & _is_moderate(x) & _is_moderate(y)).all():
                return np.asarray(a + b)
    return _in_fractions(operator.add, a, b)


def multiply(a: Array, b: Array) -> Array:
    """The entrywise product of two vectors."""
    product = cheap_product(a, b)
    return _in_fractions(operator.mul, a, b) if product is None else product


def reciprocal(a: Array) -> Array:
    """As Fractions."""
    return _in_fractions(operator.truediv, np.ones(a.size), a.ravel()).reshape(a.shape)


def negative(a: Array) -> Array:
    return _in_fractions(operator.sub, np.zeros(len(a)), a) if a.dtype == object else -a


def cheap_product(a: Array, b: Array) -> Array | None:
    """The entrywise product, if it takes no arithmetic in Fractions."""
    for ones, other in ((a, b), (b, a)):
        if is_ones(ones):
            return other
    return np.asarray(a * b) if _products_are_doubles(a, b) else None


def all_cheap(pairs: Iterable[tuple[Array, Array]]) -> bool:
    """Whether `cheap_product` succeeds on two vectors that are given in parts."""
    left = right = doubles = True
    for a, b in pairs:
        left, right = left and is_ones(a), right and is_ones(b)
        doubles = doubles and _products_are_doubles(a, b)
        if not (left or right or doubles):
            return False
    return True


def odd_bound(values: Array) -> float:
    """Up to four arrays have cheap products, in any order, if their bounds multiply to less than 2^53."""
    if values.dtype == object:
        return math.inf
    (values,) = _without_repeats(values.ravel())
    return float(_odd_part(values).max(initial=1)) if _is_moderate(values, 2.0**120).all() else math.inf


def _without_repeats(*arrays: Array) -> list[Array]:
    starts = run_starts(*arrays)
    return [array[starts] for array in arrays]


def _products_are_doubles(a: Array, b: Array) -> bool:
    if a.dtype == object or b.dtype == object:
        return False
    a, b = _without_repeats(a, b)
    # A product is a double if the product of the odd parts is below 2^53, which rounding preserves.
    return bool((_is_moderate(a) & _is_moderate(b)).all() and (_odd_part(a) * _odd_part(b) < 2.0**53).all())


def _is_moderate(values: Array, limit: float = 2.0**500) -> Array:
    """Which doubles are so far from both ends of the range that one operation stays inside it."""
    magnitude = np.abs(values)
    return np.asarray((magnitude > 1 / limit) & (magnitude < limit) | (values == 0))


def _odd_part(values: Array) -> Array:
    significand = np.ldexp(np.frexp(np.abs(values))[0], 53).astype(np.int64)
    return np.asarray(significand / np.maximum(significand & -significand, 1))


def _in_fractions(operation: Callable[[Fraction, Fraction], Fraction], a: Array, b: Array) -> Array:
    firsts, labels = distinct(a, b)
    if (spend := _meter.get()) is not None:
        spend(len(firsts))
    results = map(operation, to_fractions(a[firsts]).tolist(), to_fractions(b[firsts]).tolist())
    return np.fromiter(results, object, len(firsts))[labels]
