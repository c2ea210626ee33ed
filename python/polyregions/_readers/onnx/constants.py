"""ONNX operations on constants alone, with which exporters compute shapes and prepare weights.

They run in the model's own number types, so they give the weights that the model itself uses. onnx's
reference evaluator runs most. Those here it misreads in old opsets, rounds otherwise, or lets grow too large.
"""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..._base.errors import InvalidInputError
from ..._base.numbers import Array
from ..symbolic import operations
from ..symbolic.limits import check_shape
from .layers import operands, reduction_axes
from .node import Node, Operation

_CONSTANT_TYPES = {
    "value": None,
    "sparse_value": None,
    "value_float": np.float32,
    "value_floats": np.float32,
    "value_int": np.int64,
    "value_ints": np.int64,
    "value_string": object,
    "value_strings": object,
}


def _constant(node: Node) -> Array:
    for name, dtype in _CONSTANT_TYPES.items():
        if (value := node.attribute(name)) is not None:
            return np.asarray(value, dtype)
    raise InvalidInputError("it holds no value")


def _constant_of_shape(node: Node) -> Array:
    shape = node.required_integers(0)
    check_shape(shape)
    return np.full(shape, node.attribute("value", np.zeros(1, np.float32)).reshape(()))


def _range(node: Node) -> Array:
    start, limit, delta = (node.constant(k).reshape(()) for k in range(3))
    count = max(math.ceil((limit.item() - start.item()) / delta.item()), 0)
    check_shape([count])
    return np.asarray(start + np.arange(count).astype(start.dtype) * delta)


def _divide(a: Array, b: Array) -> Array:
    if a.dtype.kind not in "iu":
        return np.asarray(a / b)
    if not b.all():
        raise InvalidInputError("the divisor holds a zero")
    return np.asarray((a - np.fmod(a, b)) // b)  # integers round towards zero


def _entrywise(function: Callable[..., Any]) -> Operation:
    def run(node: Node) -> Any:
        values = operands(node) if len(node.values) == 2 else node.values
        operations.broadcast_shape(*(value.shape for value in values))
        return function(*values)

    return run


def _variadic(function: Callable[[Array, Array], Any]) -> Operation:
    return _entrywise(lambda *values: functools.reduce(function, values))


def _norm(node: Node) -> Array:
    values, (axes, keep) = node.constant(0), reduction_axes(node)
    return np.asarray(np.sqrt(np.sum(values * values, tuple(axes), keepdims=keep)), values.dtype)


def _softmax(node: Node) -> Array:
    rows, axis = node.softmax_rows(x := node.constant(0))
    if node.operation == "Hardmax":
        result = np.zeros_like(rows)
        np.put_along_axis(result, rows.argmax(axis, keepdims=True), 1, axis)
    else:
        shifted = rows - rows.max(axis, keepdims=True)
        total = np.exp(shifted).sum(axis, keepdims=True)
        result = np.exp(shifted) / total if node.operation == "Softmax" else shifted - np.log(total)
    return np.asarray(result).reshape(x.shape)


def as_a_network(node: Node, operation: Operation) -> list[Array]:
    """Translate a piecewise-linear operation as a network of its first input, and evaluate that."""
    x, results = node.constant(0), operation(node.with_first_varying())
    return [
        y.graph.finish(y, x.shape)(x.astype(float).ravel()).reshape(y.shape).astype(x.dtype)
        for y in (results if isinstance(results, list) else [results])
    ]


OPERATIONS: dict[str, Operation] = {
    "Abs": _entrywise(np.abs),
    "Add": _entrywise(np.add),
    "Ceil": _entrywise(np.ceil),
    "Constant": _constant,
    "ConstantOfShape": _constant_of_shape,
    "Div": _entrywise(_divide),
    "Equal": _entrywise(np.equal),
    "Exp": _entrywise(np.exp),
    "Floor": _entrywise(np.floor),
    "Greater": _entrywise(np.greater),
    "Hardmax": _softmax,
    "Less": _entrywise(np.less),
    "LogSoftmax": _softmax,
    "Max": _variadic(np.maximum),
    "Min": _variadic(np.minimum),
    "Mul": _entrywise(np.multiply),
    "Neg": _entrywise(np.negative),
    "Pow": _entrywise(lambda a, b: np.power(a, b).astype(a.dtype)),
    "Range": _range,
    "Reciprocal": _entrywise(np.reciprocal),
    "ReduceL2": _norm,
    "Relu": _entrywise(lambda values: np.maximum(values, np.zeros_like(values))),
    "Softmax": _softmax,
    "Sqrt": _entrywise(np.sqrt),
    "Sub": _entrywise(np.subtract),
    "Sum": _variadic(np.add),
}
