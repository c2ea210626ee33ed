"""A plain network as a list of arrays. Each has the shape (units, features, inputs + 1), with biases last."""

import math
from typing import TypeAlias

import numpy as np

from .._base.numbers import Array, to_fractions, to_integers
from .._network.layers import Layer, Linear, Maxout, ReLU
from .._network.network import Network
from ..bounds._records import Architecture

Rows: TypeAlias = list[Array]


def network_of(rows: Rows, rank: int | None) -> Network:
    """Its output is the sum of the last layer."""
    hidden = [
        ReLU(layer[:, 0, :-1], layer[:, 0, -1]) if rank is None else Maxout(layer[..., :-1], layer[..., -1])
        for layer in rows
    ]
    return Network([*hidden, Linear(np.ones((1, len(rows[-1]))))])


def rows_of(layer: Layer) -> Array:
    weights = np.reshape(np.asarray(layer.weights), (layer.units, layer.rank, layer.inputs))
    return np.dstack([to_fractions(weights), to_fractions(layer.biases).reshape(layer.units, layer.rank)])


def enlarged(rows: Rows, goal: Architecture) -> Rows:
    """With the same regions: new units and features are copies that nothing reads, and new layers are zero.

    A ReLU may also become a maxout unit.
    """
    result = []
    for index, (inputs, units) in enumerate(zip((goal.inputs, *goal.widths), goal.widths, strict=False)):
        layer = np.zeros((units, goal.features, inputs + 1), dtype=rows[0].dtype if rows else float)
        if index < len(rows):
            old = rows[index]
            if old.shape[1] == 1 < goal.features:
                old = np.hstack([0 * old, old])
            old = old.take(range(units), 0, mode="wrap").take(range(goal.features), 1, mode="wrap")
            layer[..., : old.shape[2] - 1], layer[..., -1] = old[..., :-1], old[..., -1]
        result.append(layer)
    return result


def in_integers(rows: Rows) -> Rows:
    """Scale each unit to coprime Python integers. The next layer makes up for it, so no region changes."""
    result, scales = [], np.ones(rows[0].shape[2], dtype=object)
    for layer in rows:
        exact = to_fractions(layer) / scales
        result.append(np.empty(layer.shape, dtype=object))
        scales = to_fractions(np.ones(len(layer) + 1))
        for unit, features in enumerate(exact):
            integers, denominator = to_integers(features)
            divisor = math.gcd(*integers.flat) or 1
            result[-1][unit] = integers // divisor
            scales[unit] = scales[unit] * denominator / divisor
    return result


def digits(rows: Rows) -> float:
    """How large integer rows are: about the digits that it takes to write them."""
    return sum(math.log10(1 + abs(int(entry))) for layer in rows for entry in layer.flat)
