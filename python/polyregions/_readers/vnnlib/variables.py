"""The variables that a file declares."""

import math
import re
import sys
from typing import NamedTuple

from ..._base.errors import FormatError
from .property import Tensor
from .s_expressions import Form

MAX_VARIABLES = 10_000_000
MAX_AXES = 64

INPUT, OUTPUT, HIDDEN = "declare-input", "declare-output", "declare-hidden"

_NUMBERED = re.compile(r"([XY])_([0-9]{1,9})")
_INDEXED = re.compile(r"([^\[]*)\[\s*([0-9]{1,9}(?:\s*,\s*[0-9]{1,9})*)?\s*\]")


class _FloatType(NamedTuple):
    bits: int
    least_exponent: int  # of the spacing between neighbours
    largest: float


# From narrow to wide.
FLOAT_TYPES = {
    "bfloat16": _FloatType(8, -133, (2**8 - 1) * 2.0**120),
    "float16": _FloatType(11, -24, 65504.0),
    "float32": _FloatType(24, -149, (2**24 - 1) * 2.0**104),
    "float64": _FloatType(53, -1074, sys.float_info.max),
}
REAL = "real"
ROUNDED = "real, with its decimals rounded to doubles"  # as in the searches that old checkpoints hold


class Variable(NamedTuple):
    role: str
    number: int  # among the variables of its role
    element_type: str


class Variables:
    """Version 1 declares X_i and Y_i one by one, and version 2 declares named tensors."""

    def __init__(self, real: str) -> None:
        self.real = real  # the type of those that are declared to be real
        self._known: dict[str, Variable] = {}  # all scalars, and the entries of tensors that were used
        self._tensors: dict[str, tuple[str, Tensor]] = {}
        self._scalars: dict[str, set[int]] = {INPUT: set(), OUTPUT: set()}
        self._entries = {INPUT: 0, OUTPUT: 0, HIDDEN: 0}

    def declare_scalar(self, command: Form) -> None:
        expected = ["Real"] if command[0] == "declare-const" else [[], "Real"]
        name = command[1] if len(command) > 1 and isinstance(command[1], str) else ""
        if not (match := _NUMBERED.fullmatch(name)) or command[2:] != expected:
            raise command.error("expected (declare-const X_i Real) for an input, or Y_i for an output")
        role, number = INPUT if match[1] == "X" else OUTPUT, int(match[2])
        self._known[name] = Variable(role, number, self.real)
        self._scalars[role].add(number)

    def declare_network(self, command: Form) -> None:
        if self._tensors:
            raise command.unsupported("a property of several networks is not supported")
        for part in command[2:]:
            if not isinstance(part, Form) or len(part) < 4 or not all(isinstance(x, str) for x in part):
                raise command.error("expected declarations such as (declare-input X Real [1, 5])")
            role, name, element_type, sides = map(str, part[:4])
            match = _INDEXED.fullmatch(sides)
            if role not in self._entries or not match or match[1] or name in self._tensors:
                raise part.error("expected (declare-input NAME TYPE [SHAPE]), with a new name")
            if element_type.lower() not in (REAL, *FLOAT_TYPES):
                raise part.unsupported(
                    f"{name[:40]} has the type {element_type[:40]}, but answers are about real numbers; "
                    f"declare it as real, or as one of {', '.join(FLOAT_TYPES)}"
                )
            shape = _integers(match[2])
            self._tensors[name] = role, Tensor(name, element_type, shape, self._entries[role])
            self._entries[role] += math.prod(shape[:MAX_AXES])
            if len(shape) > MAX_AXES or self._entries[INPUT] > MAX_VARIABLES:
                raise part.error(
                    f"it declares more than {MAX_VARIABLES:,} inputs, or more than {MAX_AXES} axes"
                )

    def find(self, word: str, parent: Form) -> Variable | None:
        if (variable := self._known.get(word)) or not self._tensors:
            return variable
        indexed = _INDEXED.fullmatch(word)
        name, index = (indexed[1], _integers(indexed[2])) if indexed else (word, ())
        if name not in self._tensors:
            return None
        role, (_, element_type, shape, first) = self._tensors[name]
        if len(index) != len(shape) or any(map(int.__ge__, index, shape)):
            raise parent.error(f"{word[:40]} is not an entry of {name}, whose shape is {list(shape)}")
        offset = 0
        for i, side in zip(index, shape, strict=True):
            offset = offset * side + i
        kind = self.real if element_type.lower() == REAL else element_type.lower()
        variable = self._known[word] = Variable(role, first + offset, kind)
        return variable

    def tensors(self, role: str) -> tuple[Tensor, ...]:
        return tuple(tensor for its_role, tensor in self._tensors.values() if its_role == role)

    def count_inputs(self) -> int:
        declared = self._scalars[INPUT]
        if declared and self._tensors:
            raise FormatError("it mixes declare-const of version 1 with declare-network of version 2")
        if missing := set(range(len(declared))) - declared:
            raise FormatError(f"X_{min(missing)} is not declared, but X_{max(declared)} is")
        if not (count := len(declared) + self._entries[INPUT]):
            raise FormatError("it declares no input, as in (declare-const X_0 Real)")
        return count

    def count_outputs(self) -> int:
        return max(self._entries[OUTPUT], max(self._scalars[OUTPUT], default=-1) + 1)


def _integers(text: str | None) -> tuple[int, ...]:
    return tuple(map(int, text.split(","))) if text else ()
