"""The range to which a network clips its inputs: whether a domain stays in it, and the clipping as layers."""

import math
from fractions import Fraction

import numpy as np

from .._algebra.elimination import integer_direction
from .._algebra.sparse import SparseMatrix, compress
from .._base.errors import InvalidInputError
from .._base.numbers import Array, exact_array, ieee, to_floats, to_fractions
from .._geometry.box import Box
from .._geometry.chart import Chart, Domain, chart_of
from .joining import scaling
from .layers import Layer, Maxout

# Bounds that were written with few digits overshoot by less than this share of the sizes of a range's ends.
# It only chooses between an exact answer and a refusal.
_ROUNDING = Fraction(1, 1000)

_WAYS_FORWARD = (
    "Stay within net.input_range, which load_domain(path) and --domain FILE give too, or load the network "
    "with clip=True (--clip) to make the clipping part of its layers, or with clip=False (--no-clip) to drop "
    "it. A .nnet network takes raw inputs by default; for scaled ones, as in most VNN-LIB properties, use "
    "normalize=False (--no-normalize)"
)


@ieee
def checked_range(box: Box | None, inputs: int) -> Box | None:
    """None if it clips nothing."""
    if box is None:
        return None
    if not isinstance(box, Box):
        raise InvalidInputError(f"input_range must be a Box or None, not {type(box).__name__}")
    chart_of(box, inputs)
    return None if (box.lower == -math.inf).all() and (box.upper == math.inf).all() else box


@ieee
def clipped(box: Box | None, points: Array) -> Array:
    """Exact rows, each moved to the nearest point of the range."""
    if box is None:
        return points
    raised = np.where(points < box.lower, box.lower, points)
    return exact_array(np.where(points > box.upper, box.upper, raised), "input")


@ieee
def clipping_layers(box: Box) -> list[Layer]:
    """``-max(-max(x, lower), -upper)``, in which floats round nothing."""
    size = box.ambient_dimension

    def at_least(sign: int, bounds: Array) -> Layer:
        finite = abs(bounds) != math.inf  # with no bound, both features are the input
        rows = np.flatnonzero(np.column_stack([np.ones(size, dtype=bool), ~finite]))
        weights = SparseMatrix.from_entries((2 * size, size), rows, rows // 2, np.full(len(rows), sign))
        return Maxout(weights, np.column_stack([np.zeros(size), np.where(finite, sign * bounds, 0)]))

    return [at_least(1, box.lower), at_least(-1, box.upper), scaling(size, -1)]


@ieee
def check_points(box: Box | None, points: Array) -> None:
    if box is not None and (outside := (points < box.lower) | (points > box.upper)).any():
        raise _refusal(box, int(outside.any(axis=0).argmax()), "a point")


def check_domain(box: Box | None, domain: Domain | None, chart: Chart | None) -> None:
    if box is not None and (index := input_outside(box, domain, chart)) is not None:
        raise _refusal(box, index, "the whole space" if domain is None else "the domain")


def _refusal(box: Box, index: int, what: str) -> InvalidInputError:
    lower, upper = (float(to_floats(side)[index]) for side in (box.lower, box.upper))
    return InvalidInputError(
        f"{what} leaves the range to which the network clips its inputs: that of input {index} is "
        f"{lower} to {upper}. {_WAYS_FORWARD}"
    )


@ieee
def input_outside(box: Box, domain: Domain | None, chart: Chart | None) -> int | None:
    """An input that leaves its range somewhere on a domain, if there is one."""
    if chart is None:
        return None
    if isinstance(domain, Box):
        outside = (domain.lower < box.lower) | (domain.upper > box.upper)
        return int(outside.argmax()) if outside.any() else None
    within = getattr(domain, "within", None)  # which may spare a slice thousands of linear programs
    if within is not None and input_outside(box, within, within._chart()) is None:
        return None
    starts, columns, values = compress(chart.embedding)
    for index, sign, bound in box._constraints.bounds():
        entries = slice(starts[index], starts[index + 1])
        terms = dict(zip(columns[entries].tolist(), to_fractions(values[entries]), strict=True))
        terms[chart.dimension] = terms.get(chart.dimension, 0) - bound
        row = [0] * (chart.dimension + 1)
        for column, entry in zip(terms, integer_direction(list(terms.values())), strict=True):
            row[column] = sign * entry
        if not chart.constraints.imply(tuple(row)):
            return index
    return None


@ieee
def with_room_for_rounding(box: Box) -> Box:
    ends = np.array([box.lower, box.upper], dtype=object)
    finite = abs(ends) != math.inf
    exact = to_fractions(exact_array(np.where(finite, ends, 0), "input_range"))
    room = _ROUNDING * abs(exact).sum(axis=0)
    return Box(*np.where(finite, exact + np.array([-room, room]), ends))
