"""What a VNN-LIB file says, exactly: the pairs of an input x and its output y that must not occur.

A pair violates a `Property` if, for some `Case`, x lies in the case's domain and (x, y) meets every `Row` of
one of the case's alternatives. Inputs and outputs are numbered as in the flattened network.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from ..._base.errors import InvalidInputError, UnsupportedError
from ..._geometry.box import Box
from ..._geometry.polyhedron import Polyhedron
from ..._network.network import Network

Terms: TypeAlias = tuple[tuple[int, Fraction], ...]  # (index, coefficient), sorted, with no zero


class Row(NamedTuple):
    """``inputs . x + outputs . y <= bound``, or ``<`` if it is strict. It has at least one term."""

    inputs: Terms
    outputs: Terms
    bound: Fraction
    strict: bool


Alternative: TypeAlias = tuple[Row, ...]  # all its rows together; with none, every pair meets it


class Case(NamedTuple):
    """A closed set of inputs, and at least one alternative that must not occur on it.

    A strict constraint on the inputs alone is closed in `domain`, and stands again as a strict row of the
    alternatives that it applies to. Every other row has an output. A Polyhedron may be empty.
    """

    domain: Box | Polyhedron
    alternatives: tuple[Alternative, ...]


class Tensor(NamedTuple):
    """A declaration of version 2, whose entries are numbered from `first` in C order."""

    name: str
    element_type: str
    shape: tuple[int, ...]
    first: int


@dataclass(frozen=True)
class Property:
    """The cases, in the file's order. Alternatives with the same input constraints share one.

    With no case, the constraints contradict each other and nothing violates the property. Version 1 has no
    tensors: its variables are X_i and Y_i.
    """

    inputs: int
    outputs: int  # 0 if the file declares none
    cases: tuple[Case, ...]
    input_tensors: tuple[Tensor, ...] = ()
    output_tensors: tuple[Tensor, ...] = ()
    hidden_tensors: tuple[Tensor, ...] = ()
    # The cases with their decimals rounded to doubles, which the checkpoints of old releases are about.
    rounded_cases: Callable[[], tuple[Case, ...]] = field(default=tuple, compare=False)

    def rounded_case(self, number: int) -> Case | None:
        return next(iter(self.rounded_cases()[number:]), None)

    def check_fits(self, network: Network) -> None:
        if self.inputs != network.inputs or self.outputs not in (0, network.outputs):
            raise InvalidInputError(
                f"the property declares {self.inputs} inputs and {self.outputs} outputs, "
                f"but the network has {network.inputs} and {network.outputs}"
            )

    def check_is_real(self) -> None:
        for name, element_type, _, _ in self.input_tensors + self.output_tensors + self.hidden_tensors:
            if element_type.lower() != "real":
                raise UnsupportedError(
                    f"the property declares {name} as {element_type}, so it is about rounded arithmetic, in "
                    "which the verdict may differ; for that over the real numbers, pass real=True (--real)"
                )
