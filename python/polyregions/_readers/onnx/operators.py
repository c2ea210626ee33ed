"""Which function translates an ONNX node."""

import functools

from ..._base.errors import UnsupportedError
from ..symbolic.operations import OTHERWISE
from . import constants, endings, indexing, layers, ml, reference, sequences, shapes
from .node import Node, Operation

_QUANTISED = ("Quantize", "DynamicQuantize", "QLinear")
# onnx's reference evaluator gets these wrong or fails, in some opset or release.
_MISREAD_BY_THE_EVALUATOR = {
    "AveragePool",
    "BatchNormalization",
    "ConvTranspose",
    "GridSample",
    "MaxRoiPool",
    "PRelu",
    "RNN",
    "Resize",
    "Upsample",
}


def on_the_input() -> dict[str, Operation]:
    """The operations that are piecewise linear."""
    return shapes.OPERATIONS | sequences.OPERATIONS | indexing.OPERATIONS | layers.OPERATIONS | ml.OPERATIONS


def at_the_end() -> dict[str, Operation]:
    return endings.OPERATIONS | ml.ENDINGS


def operation_of(node: Node) -> Operation:
    name = node.operation
    if node.has_ending:
        if name in endings.MOVES:
            return functools.partial(endings.move, operation=on_the_input()[name])
        if (operation := (at_the_end() | endings.CONTINUATIONS).get(name)) is None:
            raise node.refusal()
        return operation
    if not node.varying:
        if name in _MISREAD_BY_THE_EVALUATOR or (name, node.output_count) == ("MaxPool", 1):
            return functools.partial(constants.as_a_network, operation=on_the_input()[name])
        table: dict[str, Operation] = shapes.OPERATIONS | sequences.OPERATIONS | constants.OPERATIONS
        table["Scatter"] = indexing.OPERATIONS["Scatter"]  # which the evaluator lacks
        return table.get(name, reference.fold_constants)
    if (operation := (on_the_input() | at_the_end()).get(name)) is not None:
        return operation
    if name.startswith(_QUANTISED):
        raise UnsupportedError("it rounds a value that depends on the input; only weights may be quantised")
    supported = ", ".join(sorted(on_the_input()))
    raise UnsupportedError(
        f"it is not among the supported piecewise-linear operations: {supported}. {OTHERWISE}"
    )
