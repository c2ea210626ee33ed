"""ONNX sequences, which exporters use for a list of tensors. Here one is a tuple."""

import numpy as np

from ..._base.errors import InvalidInputError
from ..symbolic import operations
from ..symbolic.graph import Value
from .node import Node, Operation, normal_axis


def _position(node: Node, k: int, length: int, otherwise: int) -> int:
    given = node.integers(k)
    if given is not None and len(given) != 1:  # ONNX Runtime would read past it
        raise InvalidInputError(f"a position is one integer, not {given}")
    position = given[0] if given else otherwise
    if not -length <= position <= max(otherwise, length - 1):
        raise InvalidInputError(f"a sequence of {length} tensors has no position {position}")
    return position + length if position < 0 else position


def _empty(node: Node) -> tuple[Value, ...]:
    node.attribute("dtype")
    return ()


def _at(node: Node) -> Value:
    values = node.sequence()
    node.constant(1)  # which is not optional here
    return values[_position(node, 1, len(values), 0)]


def _insert(node: Node) -> tuple[Value, ...]:
    values = node.sequence()
    position = _position(node, 2, len(values), len(values))
    return (*values[:position], node.value(1), *values[position:])


def _erase(node: Node) -> tuple[Value, ...]:
    values = node.sequence()
    position = _position(node, 1, len(values), -1)
    return (*values[:position], *values[position + 1 :])


def _split(node: Node) -> tuple[Value, ...]:
    value, sizes, keep = node.value(0), node.optional_constant(1), node.attribute("keepdims")
    axis = normal_axis(node.attribute("axis"), value.ndim)
    side, positions = value.shape[axis], operations.positions(value)
    if sizes is not None and (sizes.min(initial=1) < 1 - sizes.ndim or (sizes.ndim and sizes.sum() != side)):
        raise InvalidInputError(f"{side} entries cannot be split into parts of sizes {sizes.tolist()}")
    step = 1 if sizes is None else sizes
    parts = np.split(positions, np.cumsum(step)[:-1] if np.ndim(step) else range(step, side, step), axis)
    return tuple(
        operations.take(value, part if keep or sizes is not None else part.squeeze(axis)) for part in parts
    )


def _concatenate(node: Node) -> Value:
    values, axis = node.sequence(), node.attribute("axis")
    if node.attribute("new_axis"):
        values = tuple(operations.move(value, lambda array: np.expand_dims(array, axis)) for value in values)
    return operations.concatenate(values, axis)


OPERATIONS: dict[str, Operation] = {
    "ConcatFromSequence": _concatenate,
    "SequenceAt": _at,
    "SequenceConstruct": lambda node: tuple(node.values),
    "SequenceEmpty": _empty,
    "SequenceErase": _erase,
    "SequenceInsert": _insert,
    "SequenceLength": lambda node: np.array(len(node.sequence()), dtype=np.int64),
    "SplitToSequence": _split,
}
