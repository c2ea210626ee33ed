"""ONNX's GridSample, with a constant grid."""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from ..._base.errors import InvalidInputError
from ..._base.numbers import Array, exact_array, to_fractions
from ..symbolic import operations, resampling
from ..symbolic.graph import Value
from ..symbolic.limits import MAX_WEIGHTS, check_size
from .node import Node

_KERNELS = {"linear": resampling.LINEAR, "cubic": resampling.cubic(Fraction(-3, 4)), "nearest": None}


def grid_sample(node: Node) -> Value:
    x, grid = node.tensor(), node.constant(1)
    mode = node.choice("mode", [*_KERNELS, "bilinear", "bicubic"])  # as they were called before opset 20
    kernel, corners = _KERNELS[mode.removeprefix("bi")], bool(node.attribute("align_corners"))
    padding = node.choice("padding_mode", ["zeros", "border", "reflection"])
    if x.ndim < 3 or grid.ndim != x.ndim or (len(grid), grid.shape[-1]) != (x.shape[0], x.ndim - 2):
        raise InvalidInputError(f"a grid of shape {grid.shape} does not fit an input of shape {x.shape}")
    points, width = grid.size // grid.shape[-1], 2 * kernel.radius if kernel else 1
    check_size(x.shape[1] * points * width ** grid.shape[-1], MAX_WEIGHTS, "weights")
    x.graph.allowance.spend_fractions(points * width ** grid.shape[-1] + 4 * width * grid.size)
    exact = to_fractions(exact_array(grid, "the grid"))
    taps, weights = np.zeros((points, 1), np.int64), np.ones((points, 1), object)
    for axis, side in enumerate(x.shape[2:], 1):
        # The nearest entry is the one that the model's own floats find.
        places = _places((exact if kernel else grid)[..., -axis].ravel(), side, corners)
        entries, shares = _neighbours(places, kernel)
        entries = _padded(entries, side, padding, corners)
        outer, inner = taps[:, :, None], entries[:, None, :]
        taps = np.where((outer < 0) | (inner < 0), -1, outer * side + inner).reshape(points, -1)
        weights = (weights[:, :, None] * shares[:, None, :]).reshape(points, -1)
    shape = (len(grid), 1, *grid.shape[1:-1], -1)
    taps = np.where(weights == 0, -1, taps).reshape(shape)
    planes = np.arange(math.prod(x.shape[:2])).reshape(x.shape[:2] + (1,) * (x.ndim - 1))
    taps = np.where(taps < 0, -1, planes * math.prod(x.shape[2:]) + taps)
    return operations.combine(x, taps, exact_array(weights, "the weights").reshape(shape))


def _places(coordinates: Array, side: int, corners: bool) -> Any:
    """The coordinates -1 and 1 are the centres of the outermost entries, or else their outer edges."""
    return (coordinates + 1) / 2 * (side - 1) if corners else ((coordinates + 1) * side - 1) / 2


def _neighbours(places: Array, kernel: resampling.Kernel | None) -> tuple[Array, Array]:
    """The entries that each place reads, as Python's integers, and their weights."""
    if kernel is None:
        entries = np.array([round(float(place)) for place in places], object).reshape(-1, 1)
        return entries, np.ones_like(entries)
    entries = places[:, None] // 1 + np.arange(1 - kernel.radius, 1 + kernel.radius).astype(object)
    return entries, np.frompyfunc(kernel.weight, 1, 1)(abs(entries - places[:, None]))


def _padded(entries: Array, side: int, padding: str, corners: bool) -> Array:
    """What stands for each entry beyond the ends; -1 for a zero."""
    if padding == "zeros":
        entries = np.where((entries >= 0) & (entries < side), entries, -1)
    elif padding == "border":
        entries = entries.clip(0, side - 1)
    else:
        period = max(2 * (side - corners), 1)
        entries = np.minimum(entries % period, period - (not corners) - entries % period)
    return entries.astype(np.int64)
