"""Activation patterns: the states in them."""

from .layers import Layer


def unit_states(layer: Layer) -> list[int]:
    """For each unit, its number of features or of pieces."""
    states = [len(activation.slopes) for activation in layer._activations] or [layer.rank]
    return states * (layer.units // len(states))
