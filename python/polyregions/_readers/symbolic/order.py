"""Piecewise-linear operations that are made of maxima and hinges: norms, sorting and shrinking."""

import functools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from ..._base.errors import UnsupportedError
from ..._base.numbers import Array, to_fraction
from ..._network.layers import PiecewiseLinear
from . import operations
from .graph import Tensor

_MOST_TERMS = 8  # in an entry while sorting, where each round could double them


def norm(x: Tensor, order: float, axes: Sequence[int], keep: bool = False) -> Tensor:
    if order == 1:
        return operations.total(operations.absolute(x), axes, keep)
    if math.isinf(order):
        return operations.reduce_max(operations.absolute(x), axes, keep, least=order < 0)
    raise UnsupportedError(
        f"a norm of order {order:g} is not piecewise linear, unlike those of order 1 and inf"
    )


def shrink(x: Tensor, width: float) -> Tensor:
    """Move each entry towards 0 by `width`, but not beyond."""
    if width == 0:
        return x
    corners = [-to_fraction(width), to_fraction(width)]
    make = functools.partial(PiecewiseLinear, breakpoints=corners, values=[0, 0], left_slope=1, right_slope=1)
    return operations.activate(x, make)


def ranked(x: Tensor, axis: int, ranks: Sequence[int], *, descending: bool = False) -> Tensor:
    """The entries of some ranks along an axis. The first or last alone is one maximum."""
    count = x.shape[axis]
    if list(ranks) in ([0], [count - 1]):
        return operations.reduce_max(x, [axis], True, least=(ranks[0] == 0) != descending)
    for low, high in _exchanges(count):
        if x.forms.lengths.max() > _MOST_TERMS:
            x = x.graph.settle(x)
        a, b = (x.with_index(x.index.take(side, axis)) for side in (low, high))
        larger = operations.maximum([a, b])
        smaller = operations.subtract(operations.add(a, b), larger)
        x = _with_lines(x, axis, np.append(low, high), [smaller, larger])
    return x.with_index((np.flip(x.index, axis) if descending else x.index).take(ranks, axis))


def _exchanges(count: int) -> Iterator[tuple[Array, Array]]:
    """The rounds of Batcher's merge exchange (Knuth 1998, Algorithm 5.2.2M), each of disjoint pairs."""
    entries, powers = np.arange(count), [1 << k for k in reversed(range((count - 1).bit_length()))]
    for p in powers:
        for distance, bit in [(p, 0), *((q - p, p) for q in powers if q > p)]:
            low = entries[(entries & p == bit) & (entries + distance < count)]
            if len(low):
                yield low, low + distance


def running_max(x: Tensor, axis: int, *, least: bool = False) -> Tensor:
    lines = [x.with_index(x.index.take([k], axis)) for k in range(x.shape[axis])]
    for k in range(1, len(lines)):
        lines[k] = operations.maximum(lines[k - 1 : k + 1], least=least)
    return _with_lines(x, axis, np.arange(len(lines)), lines)


def _with_lines(x: Tensor, axis: int, places: Array, parts: list[Tensor]) -> Tensor:
    """Replace some entries of an axis. Forms that are no longer used are let go."""
    chosen = np.arange(x.shape[axis])
    chosen[places] = len(chosen) + np.arange(len(places))
    joined = operations.concatenate([x, *parts], axis)
    assert isinstance(joined, Tensor)
    return x.graph.tensor(joined.with_index(joined.index.take(chosen, axis)).entries(), x.shape)
