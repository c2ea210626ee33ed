"""A region's walls as arrays, in the coordinates of results."""

from typing import Any, NamedTuple

import numpy as np

from .._base.display import short_fields
from .._base.extras import require
from .._base.numbers import Array, Floats
from .._geometry.frame import Frame
from .._network.layers import Linear
from .._network.linearization import axes, stack
from .._network.network import Network
from .walls import Walls


@short_fields
class Halfspaces(NamedTuple):
    """The inequalities ``A @ x <= b`` of a region, in floats, with rows of length 1.

    Row i belongs to unit ``units[i]`` of ``network.layers[layers[i]]``. Both are -1 for a side of the domain.

    Examples
    --------
    >>> import polyregions as pr
    >>> pr.region_at(pr.Network([pr.ReLU([[3, 4]], [-10])]), [0, 0]).halfspaces()
    Halfspaces(A=[[≈0.600, 0.8]], b=[2.0], layers=[0], units=[0])
    """

    A: Any
    b: Floats
    layers: Array
    units: Array


def is_convolutional(network: Network) -> bool:
    """Whether the weights are sparse up to the first layer that cuts."""
    for layer in network.layers:
        if not layer._is_sparse or not isinstance(layer, Linear):
            return layer._is_sparse
    return True


def pattern_layers(network: Network) -> Array:
    """The layer of each entry of a pattern."""
    widths = [0 if isinstance(layer, Linear) else layer.units for layer in network.layers]
    return np.repeat(np.arange(len(widths), dtype=np.int32), widths)


def units_at(layers: Array, entries: Array) -> tuple[Array, Array]:
    """The layer and the unit of some entries of a pattern, from `pattern_layers`. All three may be -1."""
    units = np.arange(len(layers)) - np.searchsorted(layers, layers)
    return np.append(layers, -1)[entries], np.append(units, -1)[entries]


def halfspaces_of(walls: Walls, flags: Array, network: Network, frame: Frame, sparse: bool) -> Halfspaces:
    """Of the flagged walls."""
    rows, sides = np.flatnonzero(flags[: len(walls)]), np.flatnonzero(flags[len(walls) :])
    if len(rows) < len(walls):
        walls = walls.only(rows)
    is_upper, columns = np.divmod(sides, max(walls.size, 1))
    A = stack([-walls.forms.slopes, axes(columns, 2.0 * is_upper - 1, walls.size, sparse)])
    if not sparse:
        A = frame.gradients(np.add(A, 0.0, out=A))  # with no negative zeros
    elif frame.is_flat:
        parts = A.data, np.array(frame.free, dtype=np.int64)[A.indices], A.indptr
        A = require("scipy.sparse", extra="scipy").csr_array(parts, (A.shape[0], frame.size))
    b = np.append(walls.forms.constants, np.append(-walls.lower, walls.upper)[sides]) + 0.0
    entries = np.append(walls.names[:, 0], np.full(len(sides), -1))
    return Halfspaces(A, b, *units_at(pattern_layers(network), entries))
