"""Proving by bounds alone that boxes of inputs miss their targets. A box that is too large is halved.

This only ever spares a search: where it proves nothing, it says nothing.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple, TypeAlias

import numpy as np

from .. import _core
from .._base.numbers import Array, ieee
from .._base.polling import poll, polled
from .._geometry.box import Box
from .._network.network import Network
from .._search.tree import Tree
from .targets import Condition, layer_of
from .translation import Union

_MOST_COEFFICIENTS = 1 << 22  # in the forms of all units; beyond that, bounds cost more than a set-up
_MOST_HALVINGS = 64  # of one part; if it needs more, it probably meets the target

_Sums: TypeAlias = list[list[tuple[int, Fraction]]]  # a union, whose conditions are an output and a constant


class _Part(NamedTuple):
    lower: list[Fraction]
    upper: list[Fraction]
    alternatives: _Sums  # that are not ruled out yet
    halvings: int


class Proof:
    """The proof for one box, which is made a step at a time."""

    def __init__(self, bounds: _core.BoxBounds | None, whole: _Part) -> None:
        self._bounds = bounds  # None once it is stuck
        self._open = [whole]
        self.share = 0.0  # of the box, roughly, that is proved

    @property
    def is_complete(self) -> bool:
        return not self._open

    def step(self) -> bool:
        """Bound one part. False if there is nothing more to try."""
        if self._bounds is None or not self._open:
            return False
        poll()
        if (halves := _halves(self._bounds, self._open[-1])) is None:
            self._bounds = None
            return False
        if not halves:
            self.share += 2.0 ** -self._open[-1].halvings
        self._open[-1:] = halves
        return True


def _halves(bounds: _core.BoxBounds, part: _Part) -> list[_Part] | None:
    """What is left to prove of a part, or None if halving is no use."""
    lower, upper, alternatives, halvings = part
    if not all(alternatives) or not bounds.enclose(lower, upper):
        return None
    left, doubts = [], []
    for conditions in alternatives:
        suprema = []
        for output, constant in conditions:
            if (supremum := bounds.supremum(output, constant)) < 0:
                break
            suprema.append((supremum, output))
        else:
            left.append(conditions)
            doubts.append(min(suprema))
    if not left:
        return []
    sway = bounds.sway(max(doubts)[1])
    axis = sway.index(max(sway))
    if halvings == _MOST_HALVINGS or lower[axis] == upper[axis]:
        return None
    middle = (lower[axis] + upper[axis]) / 2
    return [
        _Part(lower, [*upper[:axis], middle, *upper[axis + 1 :]], left, halvings + 1),
        _Part([*lower[:axis], middle, *lower[axis + 1 :]], upper, left, halvings + 1),
    ]


def proofs(network: Network, claims: Sequence[tuple[Box, Union]]) -> Iterator[Proof]:
    """For each bounded box, an attempt at a proof that no output is in the union.

    The network is set up once, on the box around all, with an output for each left side of a condition.
    """
    sides: dict[Condition, int] = {}

    def as_sum(condition: Condition) -> tuple[int, Fraction]:
        side = Condition(condition.outputs, inputs=condition.inputs)
        return sides.setdefault(side, len(sides)), condition.constant

    unions = [[list(map(as_sum, conditions)) for conditions in union] for _, union in polled(claims)]
    hull, bounds = _hull([box for box, _ in claims]), None
    forms = len(sides) + sum(layer.biases.size for layer, _ in network._steps)
    if sides and 0 < hull.dimension * forms <= _MOST_COEFFICIENTS:
        extended = network._extended(layer_of(network, list(sides)))
        bounds = _core.BoxBounds(Tree.of(extended, hull._cached_chart).problem)
    for (box, _), sums in zip(claims, unions, strict=True):
        yield Proof(bounds, _Part(_exactly(box.lower[hull._free]), _exactly(box.upper[hull._free]), sums, 0))


@ieee
def _hull(boxes: list[Box]) -> Box:
    lower, upper = boxes[0].lower, boxes[0].upper
    for box in boxes:
        poll()
        lower, upper = np.minimum(lower, box.lower), np.maximum(upper, box.upper)
    return Box(lower, upper)


@ieee
def _exactly(corner: Array) -> list[Fraction]:
    return [x if isinstance(x, Fraction) else Fraction(x) for x in corner.tolist()]
