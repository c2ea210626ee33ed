"""Merging units that compute the same value, which bounds would otherwise treat as unrelated."""

from itertools import pairwise

import numpy as np

from .._algebra.factored import FactoredMatrix
from .._algebra.sparse import SparseMatrix, compress
from .._base.numbers import ieee
from .._base.polling import poll
from .layers import Layer, Linear, ReLU
from .network import Network


@ieee
def without_twins(network: Network) -> Network:
    """The same function. Only a plain chain of linear and ReLU layers changes.

    The last two layers keep their units, since an ending may read either.
    """
    if not all(map(_is_plain, network.layers)):
        return network
    layers: list[Layer] = []
    labels, width = np.arange(network.inputs), network.inputs  # of the values read: the first twin of each
    for place, layer in enumerate(network.layers):
        poll()
        if width < len(labels):
            starts, columns, values = compress(layer.weights)
            rows = np.repeat(np.arange(layer.units), np.diff(starts))
            summed = SparseMatrix.from_entries((layer.units, width), rows, labels[columns], values)
            layer = layer._with_weights(summed)
        labels = _labels(layer) if place + 2 < len(network) else np.arange(layer.units)
        kept = np.unique(labels, return_index=True)[1]
        width = len(kept)
        layers.append(layer if width == layer.units else _only(layer, kept))
    return network._with_layers(layers)._with_ending(network._ending)


def _is_plain(layer: Layer) -> bool:
    is_chained = layer.sources is None and not isinstance(layer._matrix, FactoredMatrix)
    return is_chained and type(layer) in (Linear, ReLU)


def _labels(layer: Layer) -> np.ndarray:
    """The units, numbered so that those with the same weights and bias have the same number."""
    starts, columns, values = (part.tolist() for part in compress(layer.weights))
    numbers: dict[tuple[object, ...], int] = {}
    keys = (
        (bias, *columns[start:end], *values[start:end])
        for bias, (start, end) in zip(layer.biases.tolist(), pairwise(starts), strict=True)
    )
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])


def _only(layer: Layer, units: np.ndarray) -> Layer:
    starts, columns, values = compress(layer.weights)
    lengths = np.diff(starts)
    kept = np.repeat(np.isin(np.arange(layer.units), units), lengths)
    matrix = SparseMatrix(
        (len(units), layer.inputs), [0, *lengths[units].cumsum()], columns[kept], values[kept]
    )
    return (ReLU if isinstance(layer, ReLU) else Linear)(matrix, layer.biases[units])
