"""Sets of outputs, as the core is told about them: more outputs that must not be negative."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np

from .. import _core
from .._algebra.sparse import SparseMatrix
from .._base.errors import InvalidInputError
from .._geometry.box import Box
from .._geometry.chart import Vector
from .._geometry.constraints import Constraints
from .._geometry.polyhedron import Polyhedron
from .._network.layers import Linear
from .._network.network import Network
from .._search.question import Question

Terms: TypeAlias = tuple[tuple[int, Fraction], ...]  # (index, coefficient)
Alternatives: TypeAlias = tuple[tuple[tuple[int, bool], ...], ...]  # of (output, whether 0 is too little)


class Condition(NamedTuple):
    """``outputs . y + inputs . x + constant >= 0``, or ``> 0`` if it is strict."""

    outputs: Terms
    constant: Fraction = Fraction(0)
    inputs: Terms = ()
    strict: bool = False


@dataclass(frozen=True)
class Target:
    """A union of intersections of conditions.

    `network` is the user's with one more linear layer, whose outputs are the conditions' left sides. It has
    the same regions and patterns.
    """

    network: Network
    alternatives: Alternatives

    @classmethod
    def of(cls, network: Network, alternatives: Iterable[Iterable[Condition]]) -> Self:
        numbers: dict[Condition, int] = {}
        numbered = tuple(
            tuple((numbers.setdefault(c._replace(strict=False), len(numbers)), c.strict) for c in conditions)
            for conditions in alternatives
        )
        layer = layer_of(network, [_scaled(condition) for condition in numbers] or [Condition(())])
        return cls(network._extended(layer), numbered)


@dataclass(frozen=True)
class PreimagePoint(Question[Vector | None]):
    name = "PreimagePoint"
    branches = True
    prunes = True
    folding = _core.Folding.signs

    alternatives: Alternatives

    def answer(self, walk: _core.Walk) -> Vector | None:
        point = _core.find_in_preimage(walk, self.alternatives)
        return None if point is None else tuple(point)

    def combine(self, first: Vector | None, second: Vector | None) -> Vector | None:
        return second if first is None else first

    def is_final(self, answer: Vector | None) -> bool:
        return answer is not None


def _scaled(condition: Condition) -> Condition:
    """By a power of two that brings the largest coefficient near 1, where floats work best."""
    outputs, constant, inputs, _ = condition
    largest = max((abs(c) for _, c in outputs + inputs), default=Fraction(1))
    factor = Fraction(2) ** (largest.denominator.bit_length() - largest.numerator.bit_length())
    outputs, inputs = (tuple((i, c * factor) for i, c in terms) for terms in (outputs, inputs))
    return Condition(outputs, constant * factor, inputs)


def layer_of(network: Network, conditions: Sequence[Condition]) -> Linear:
    """Its outputs are the conditions' left sides."""
    reads_inputs = any(condition.inputs for condition in conditions)
    rows = [[*c.outputs, *((network.outputs + i, weight) for i, weight in c.inputs)] for c in conditions]
    weights = SparseMatrix(
        (len(rows), network.outputs + reads_inputs * network.inputs),
        [0, *accumulate(map(len, rows))],
        np.array([index for row in rows for index, _ in row], dtype=np.int64),
        [weight for row in rows for _, weight in row],
    )
    sources = [len(network), 0] if reads_inputs else None
    return Linear(weights, [condition.constant for condition in conditions], sources=sources)


def conditions_of(target: Any, outputs: int) -> list[list[Condition]]:
    """Check a user's Box, Polyhedron or list of them."""
    members = list(target) if isinstance(target, list | tuple) else [target]
    for member in members:
        if not isinstance(member, Box | Polyhedron):
            raise InvalidInputError(
                f"a target is a Box or a Polyhedron of outputs, or a list of them, "
                f"not {type(member).__name__}; for a range of each output, write Box(lower, upper)"
            )
        if member.ambient_dimension != outputs:
            raise InvalidInputError(
                f"the network has {outputs} outputs, but the target {type(member).__name__} "
                f"lies in a space of dimension {member.ambient_dimension}; it needs a coordinate for each "
                "output, and bounds of -inf and inf leave one free"
            )
    return [_sides(member._constraints) for member in members]


def _sides(constraints: Constraints) -> list[Condition]:
    return [
        *(Condition(((i, Fraction(sign)),), -sign * bound) for i, sign, bound in constraints.bounds()),
        *(
            Condition(tuple((i, Fraction(c)) for i, c in enumerate(row[:-1]) if c), Fraction(row[-1]))
            for row in constraints.rows
        ),
    ]
