"""Exact piecewise-affine functions of one variable, and Telgarsky's depth separation."""

from .._base.public import publish as _publish
from ._along import from_network, from_outputs
from ._function import Function, Piece, maximum, minimum
from ._piece_bounds import (
    piece_bound,
    piece_bound_by_size,
    piece_bound_by_widths,
    piece_bound_of_composition,
    piece_bound_of_sum,
)
from ._separation import Separation, separation, tent, tent_distance, tent_distance_bound

__all__ = [
    "Function",
    "Piece",
    "Separation",
    "from_network",
    "from_outputs",
    "maximum",
    "minimum",
    "piece_bound",
    "piece_bound_by_size",
    "piece_bound_by_widths",
    "piece_bound_of_composition",
    "piece_bound_of_sum",
    "separation",
    "tent",
    "tent_distance",
    "tent_distance_bound",
]
_publish(globals())
