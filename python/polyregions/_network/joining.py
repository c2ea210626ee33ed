"""The layers of a sum, a difference, a multiple or a composition of networks."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from .._algebra.sparse import SparseMatrix
from .layers import Layer, Linear


def in_series(first: Sequence[Layer], second: Sequence[Layer]) -> list[Layer]:
    return [*first, *_moved(second, len(first), input_at=len(first))]


def side_by_side(first: Sequence[Layer], second: Sequence[Layer], sign: int) -> list[Layer]:
    """Both read the input. A last layer adds `sign` times the second's outputs to the first's."""
    size = first[-1].units
    columns = np.arange(2 * size).reshape(2, size).T.ravel()
    weights = SparseMatrix((size, 2 * size), 2 * np.arange(size + 1), columns, np.tile([1, sign], size))
    total = Linear(weights, sources=(len(first), len(first) + len(second)))
    return [*first, *_moved(second, len(first), input_at=0), total]


def scaling(size: int, factor: Fraction | int) -> Layer:
    return Linear(SparseMatrix((size, size), np.arange(size + 1), np.arange(size), np.full(size, factor)))


def _moved(layers: Sequence[Layer], shift: int, input_at: int) -> list[Layer]:
    """The layers as they stand after `shift` others, with the value `input_at` as their input."""
    moved = []
    for index, layer in enumerate(layers):
        sources = tuple(source + shift if source else input_at for source in layer.sources or (index,))
        unchanged = layer.sources is None and sources == (index + shift,)
        moved.append(layer if unchanged else layer._with_sources(sources))
    return moved
