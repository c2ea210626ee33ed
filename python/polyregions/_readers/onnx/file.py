"""Decode an ONNX file and its tensors."""

import functools
import math
import re
from pathlib import Path

import numpy as np
import onnx
import onnx.inliner
from google.protobuf.message import DecodeError, Message

from ..._base.errors import FormatError, UnsupportedError
from ..._base.numbers import Array
from ..symbolic.limits import MAX_WEIGHTS, check_size
from .shapes import type_name

MAX_NODES = 100_000
MAX_FUNCTION_DEPTH = 100


def parse_model(content: bytes) -> onnx.ModelProto:
    """The model, with its local functions inlined. External data is not touched."""
    model = onnx.ModelProto()
    try:
        model.ParseFromString(content)
    except DecodeError:
        model.Clear()
    if not model.HasField("graph"):
        raise FormatError(
            "this is not an ONNX model, or it is damaged or cut short; download or export it again"
        )
    check_size(_count_nodes(model), MAX_NODES, "nodes")
    if not model.functions:
        return model
    try:
        return onnx.inliner.inline_local_functions(model)
    except (RuntimeError, ValueError, onnx.checker.ValidationError) as error:
        raise FormatError(f"its local functions cannot be expanded: {error}") from error


def _count_nodes(model: onnx.ModelProto) -> int:
    """The number of nodes once functions are inlined, found without inlining them."""
    bodies = {(f.domain, f.name, f.overload): f.node for f in model.functions}

    def count(node: onnx.NodeProto, depth: int) -> int:
        key = (node.domain, node.op_type, node.overload)
        subgraphs = [graph for attribute in node.attribute for graph in (attribute.g, *attribute.graphs)]
        inner = sum(count(child, depth) for graph in subgraphs for child in graph.node)
        return inner + (count_body(key, depth + 1) if key in bodies else 1)

    @functools.cache
    def count_body(key: tuple[str, str, str], depth: int) -> int:
        if depth > MAX_FUNCTION_DEPTH:
            raise FormatError(
                f"the function {key[1]!r} calls itself or is nested over {MAX_FUNCTION_DEPTH} deep"
            )
        return 1 + sum(count(node, depth) for node in bodies[key])

    return sum(count(node, 0) for node in model.graph.node)


def read_tensor(tensor: onnx.TensorProto | onnx.SparseTensorProto, model: Path) -> Array:
    """The tensor's values. External data is found from `model`, and is moved into the message."""
    if min(tensor.dims, default=0) < 0:
        raise FormatError(f"a tensor has the shape {list(tensor.dims)}")
    size = math.prod(tensor.dims)
    check_size(size, MAX_WEIGHTS, "weights")
    if isinstance(tensor, onnx.SparseTensorProto):
        values, indices = read_tensor(tensor.values, model), read_tensor(tensor.indices, model)
        dense = np.zeros(size, values.dtype)
        dense[np.ravel_multi_index(tuple(indices.T), tensor.dims) if indices.ndim == 2 else indices] = values
        return dense.reshape(tensor.dims)
    kind = type_name(tensor.data_type)
    if not kind.startswith(("FLOAT", "BFLOAT", "DOUBLE", "INT", "UINT", "BOOL", "STRING")):
        raise UnsupportedError(
            f"the tensor {tensor.name!r} has type {kind}; it should hold floats or integers"
        )
    try:
        if tensor.data_location == onnx.TensorProto.EXTERNAL:
            _embed_external_data(tensor, size, model)
        values = onnx.numpy_helper.to_array(tensor)
    except (ValueError, TypeError, OverflowError, OSError, RuntimeError) as error:
        raise FormatError(f"the tensor {tensor.name!r} cannot be read: {error}") from error
    if "FLOAT" in kind and values.dtype.kind in "iu":  # its bits, as onnx gave them before 1.19
        raise UnsupportedError(
            f"the tensor {tensor.name!r} has type {kind}, which needs onnx 1.19 or later; upgrade that"
        )
    return values


def external_locations(message: Message) -> set[str]:
    """Of all tensors in a model or in a part of one."""
    if isinstance(message, onnx.TensorProto):
        return {entry.value for entry in message.external_data if entry.key == "location"}
    parts = (value for field, value in message.ListFields() if field.message_type)
    children = (child for part in parts for child in ([part] if isinstance(part, Message) else part))
    return {location for child in children for location in external_locations(child)}


def _data_file(location: str, model: Path) -> Path:
    """It lies in the model's folder or below it, with links followed.

    Hugging Face's cache keeps both as links to files that lie side by side elsewhere. So a link in the folder
    may also lead to a neighbour of the model's own file, which the text of a location cannot.
    """
    folder, link = model.parent.resolve(), model.parent / location
    path = link.resolve()
    is_neighbour = link.parent.resolve().is_relative_to(folder) and path.parent == model.resolve().parent
    if not (path.is_relative_to(folder) or is_neighbour):
        raise ValueError(f"its external data {location!r} is outside the model's folder; copy it there")
    if not path.is_file():
        raise ValueError(f"its external data {location!r} should be a file beside the model")
    return path


def _embed_external_data(tensor: onnx.TensorProto, size: int, model: Path) -> None:
    entries = {entry.key: entry.value for entry in tensor.external_data}
    location = entries.get("location", "")
    path = _data_file(location, model)
    packed = re.match(r"(?:U?INT|FLOAT)([246])(?![0-9])", type_name(tensor.data_type))
    bits = int(packed[1]) if packed else 8 * onnx.helper.tensor_dtype_to_np_dtype(tensor.data_type).itemsize
    length = -(-size * bits // 8)
    if int(entries.get("length", length)) != length:
        raise ValueError(f"its shape needs {length} bytes of external data, not {entries['length']}")
    with path.open("rb") as file:
        file.seek(int(entries.get("offset", 0)))
        tensor.raw_data = file.read(length)
    if len(tensor.raw_data) != length:
        raise ValueError(f"its external data {location!r} is cut short")
    tensor.data_location = onnx.TensorProto.DEFAULT
    del tensor.external_data[:]
