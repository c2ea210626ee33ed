"""Telgarsky's upper bounds on the pieces of a function of one variable."""

import math
from collections.abc import Iterable

from .._base.arguments import integers
from .._base.errors import InvalidInputError
from .._base.numbers import to_integer
from .._network.network import Network, check_network
from .._network.patterns import unit_states


def piece_bound_of_sum(pieces: Iterable[int]) -> int:
    """The most pieces of an affine combination of functions with so many pieces: ``1 + sum(p - 1)``.

    Examples
    --------
    >>> piece_bound_of_sum([3, 4])
    6
    """
    return 1 + sum(count - 1 for count in integers("pieces", pieces, allow_empty=True))


def piece_bound_of_composition(pieces: Iterable[int]) -> int:
    """The most pieces of a composition of functions with so many pieces: their product.

    Examples
    --------
    >>> piece_bound_of_composition([3, 4])
    12
    """
    return math.prod(integers("pieces", pieces, allow_empty=True))


def piece_bound_by_widths(widths: Iterable[int], activation_pieces: int = 2) -> int:
    """A bound on the pieces of a network along a line: ``prod((t - 1) * width + 1)`` over its layers.

    Here t is ``activation_pieces``: 2 for ReLU, and the rank for maxout. Neither the input nor an affine
    output layer counts as a layer.

    Examples
    --------
    >>> piece_bound_by_widths([3, 3])
    16
    """
    kinks = to_integer(activation_pieces, "activation_pieces", 1) - 1
    return math.prod(kinks * width + 1 for width in integers("widths", widths, allow_empty=True))


def piece_bound_by_size(units: int, depth: int, activation_pieces: int = 2) -> int:
    """A bound on the pieces of a network along a line: ``floor((t * units / depth) ** depth)``.

    It holds however the units are shared among the ``depth`` layers, and is never below
    `piece_bound_by_widths`, which explains t.

    Examples
    --------
    >>> piece_bound_by_size(units=8, depth=3)
    151
    """
    units, depth = to_integer(units, "units", 1), to_integer(depth, "depth", 1)
    if units < depth:
        raise InvalidInputError(f"{units} units cannot fill {depth} layers; the bound needs units >= depth")
    return int((to_integer(activation_pieces, "activation_pieces", 1) * units) ** depth // depth**depth)


def piece_bound(network: Network) -> int:
    """`piece_bound_by_widths` for a network, with each unit's own number of pieces.

    It bounds the regions on any line, for any weights. It holds with skip connections too: where all
    earlier layers are affine, a unit of t pieces adds at most t - 1 breakpoints.

    Examples
    --------
    >>> import polyregions as pr
    >>> piece_bound(pr.Network([pr.ReLU([[1], [2]]), pr.Maxout([[[1, 0], [0, 1], [1, 1]]])]))
    9
    """
    layers = check_network(network)._clipping().layers
    return math.prod(piece_bound_of_sum(unit_states(layer)) for layer in layers)
