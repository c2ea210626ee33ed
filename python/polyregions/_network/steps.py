"""A network as it is computed: each convolution, and each selection before one, is a linear step."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from .._algebra import exact
from .._algebra.factored import FactoredMatrix
from .._algebra.sparse import SparseMatrix
from .._base.polling import poll
from .layers import Layer, Linear, Maxout


class Step(NamedTuple):
    layer: Layer  # its matrix is not factored
    sources: tuple[int, ...]  # 0 is the input, and k the output of step k - 1


def steps_of(layers: Sequence[Layer], sources: Sequence[tuple[int, ...]], inputs: int) -> tuple[Step, ...]:
    """The added steps are linear, so units and patterns are those of the layers."""
    if not any(isinstance(layer._matrix, FactoredMatrix) for layer in layers):
        return tuple(map(Step, layers, sources))
    steps: list[Step] = []
    values, widths = [0], [inputs, *(layer.units for layer in layers)]

    def add(layer: Layer, read: tuple[int, ...]) -> int:
        steps.append(Step(layer, read))
        return len(steps)

    for layer, named in zip(layers, sources, strict=True):
        poll()
        matrix, read = layer._matrix, tuple(values[source] for source in named)
        if not isinstance(matrix, FactoredMatrix):
            values.append(add(layer, read))
            continue
        branches = []
        for convolution, reads in matrix.branches:
            place = _whole_source(reads, [widths[source] for source in named])
            if place is None:
                selection = SparseMatrix._identity(layer.inputs) if reads is None else reads
                branches.append((convolution, (add(Linear(selection), read),)))
            else:
                branches.append((convolution, (read[place],)))
        if matrix.mix is None and not isinstance(layer, Maxout):
            values.append(add(layer._with_matrix(branches[0][0]), branches[0][1]))
            continue
        outputs = tuple(add(Linear(convolution), source) for convolution, source in branches)
        if matrix.mix is None:
            values.append(add(layer._with_matrix(SparseMatrix._identity(matrix.shape[0])), outputs))
        elif (matrix.mix.indices >= layer.inputs).all():
            mix, shape = matrix.mix, (matrix.shape[0], matrix.mix.shape[1] - layer.inputs)
            narrow = SparseMatrix._from_sorted(shape, mix.indptr, mix.indices - layer.inputs, mix.data)
            values.append(add(layer._with_matrix(narrow), outputs))
        else:
            values.append(add(layer._with_matrix(matrix.mix), read + outputs))
    return tuple(steps)


def _whole_source(reads: SparseMatrix | None, widths: list[int]) -> int | None:
    """Which of the sources a branch reads as it is, if any."""
    if reads is None:
        return 0 if len(widths) == 1 else None
    if len(reads.data) == reads.shape[0] and exact.is_ones(reads.data):
        for place, end in enumerate(accumulate(widths)):
            if np.array_equal(reads.indices, np.arange(end - widths[place], end)):
                return place
    return None
