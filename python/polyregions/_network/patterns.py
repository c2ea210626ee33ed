"""Activation patterns: the states in them, their text, and finding them where doubles prove nothing."""

import reprlib

from .. import _core
from .._base.numbers import Array, to_fractions
from .._geometry.chart import whole_space
from .layers import Layer


def unit_states(layer: Layer) -> list[int]:
    """For each unit, its number of features or of pieces."""
    states = [len(activation.slopes) for activation in layer._activations] or [layer.rank]
    return states * (layer.units // len(states))


def exact_patterns(network: _core.Network, points: Array) -> Array:
    """For each row of an exact array, the pattern of the region entered along the axes, taken in order."""
    return _core.locate(network, whole_space(points.shape[1]).native, to_fractions(points).tolist())


def pattern_text(pattern: tuple[int, ...]) -> str:
    """For a repr, so a long one is cut short."""
    text = reprlib.Repr()
    text.maxtuple = 24
    return text.repr(pattern)
