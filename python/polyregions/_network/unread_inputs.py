"""Leaving out the inputs that no weight reads, which change no count on the whole space."""

from itertools import accumulate

import numpy as np

from .._algebra.sparse import SparseMatrix
from .._base.numbers import Array
from .network import Network

_MANY_INPUTS = 1 << 16


def without_unread_inputs(network: Network) -> Network:
    """The same layers on fewer inputs, if there are many and only sparse layers read them."""
    if network.inputs < _MANY_INPUTS or network.input_range is not None:
        return network
    widths = [network.inputs, *(layer.units for layer in network.layers)]
    readers: dict[int, tuple[SparseMatrix, Array, Array]] = {}  # with each entry's source and column
    read = [np.zeros(1, dtype=np.int64)]  # a network needs one input
    for index, (layer, sources) in enumerate(zip(network.layers, network._sources, strict=True)):
        if 0 in sources:
            if not isinstance(matrix := layer._matrix, SparseMatrix):
                return network
            firsts = np.array([0, *accumulate(widths[source] for source in sources)])
            places = np.searchsorted(firsts, matrix.indices, side="right") - 1
            readers[index] = matrix, places, matrix.indices - firsts[places]
            read.append(readers[index][2][np.array(sources)[places] == 0])
    kept = np.unique(np.concatenate(read))
    widths[0], layers = len(kept), list(network.layers)
    for index, (matrix, places, columns) in readers.items():
        sources = network._sources[index]
        firsts = np.array([0, *accumulate(widths[source] for source in sources)])
        columns = firsts[places] + np.where(
            np.array(sources)[places] == 0, kept.searchsorted(columns), columns
        )
        narrow = SparseMatrix((matrix.shape[0], int(firsts[-1])), matrix.indptr, columns, matrix.data)
        layers[index] = layers[index]._with_weights(narrow)
    return Network(layers)
