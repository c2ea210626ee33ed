"""How far points are from the edges of their regions.

A region is where each unit's *tests* keep their signs: its feature against the ends of its piece, or the
winning feature against each other one. So the distance is the least of a test's value over its slope.
"""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from .._base.numbers import Array, Floats, ieee, square_root, to_floats, to_fractions
from .._network.layers import Layer, Maxout, PiecewiseLayer
from .._network.network import Network, check_network
from .regions import region_at

_VALUES_AT_ONCE = 1 << 19
_MOST_VALUES = 1 << 24  # for one point, beyond which the directions are taken in turns
_CANCELLED = 2.0**-26  # a slope this far below its terms has lost half its digits, and may be zero
_LEAST_SLOPE = 2.0**-480  # the square of a smaller one underflows


@ieee
def distance_to_region_boundary(network: Network, X: Any) -> Floats:
    """The Euclidean distance from each input to the edge of its region, where some unit changes its state.

    It is computed in doubles, like ``network(X)``, so a point on an edge gets 0 up to rounding. A unit that
    is constant on the region bounds nothing, and where rounding could hide that, rationals are used. With
    only one region the distance is ``inf``. For the nearest change of class, see `distance_to_boundary`.

    Parameters
    ----------
    network : Network
    X : array_like
        One input or a batch, of shape ``(..., inputs)`` or ``(..., *input_shape)``.

    Returns
    -------
    ndarray of shape ``(...)``

    Examples
    --------
    >>> import polyregions as pr
    >>> net = pr.Network([pr.ReLU([[1, 0], [3, 4]], [0, -5])])
    >>> pr.distance_to_region_boundary(net, [[2, 1], [-0.5, 0], [0, 7]])
    array([1. , 0.5, 0. ])
    """
    network = check_network(network)._clipping()  # a region ends where an input begins to be clipped
    points, batch = network._points(X)
    size = network.inputs + sum(layer.biases.size for layer in network.layers)
    directions = min(network.inputs, max(1, _MOST_VALUES // size))
    step = max(1, _VALUES_AT_ONCE // (size * (directions + 2)))
    distances = np.empty(len(points))
    with np.errstate(all="ignore"):
        for start in range(0, len(points), step):
            rows = slice(start, start + step)
            distances[rows] = _float_distances(network, to_floats(points[rows]), directions)
    for index in np.flatnonzero(np.isnan(distances)):
        distances[index] = _exact_distance(network, points[index])
    result: Floats = distances.reshape(batch)[()]
    return result


def _float_distances(network: Network, points: Floats, directions: int) -> Floats:
    """NaN where doubles cannot tell."""
    squares = terms = np.zeros(())
    for first in range(0, network.inputs, directions):
        axes = np.eye(min(directions, network.inputs - first), network.inputs, first)
        values, more_terms, more_squares = _Pass(network, points, axes).tests()
        squares, terms = squares + more_squares, np.maximum(terms, more_terms)
    slopes = np.sqrt(squares)
    varies = terms != 0
    sure = (slopes > np.maximum(_CANCELLED * terms, _LEAST_SLOPE)) & np.isfinite(slopes + values)
    ratios = np.where(varies, np.where(sure, np.abs(values) / slopes, np.nan), np.inf)
    least: Floats = ratios.min(axis=1, initial=np.inf)
    return least


class _Pass:
    """Carries arrays of shape (2 + axes, points, units) through the layers.

    They hold the values, the size of the terms that were summed for any one derivative since the last
    activation, and the derivatives along the axes.
    """

    def __init__(self, network: Network, points: Floats, axes: Floats) -> None:
        self._tests = [np.empty((3, len(points), 0))]
        start = np.empty((2 + len(axes), *points.shape))
        start[0], start[1], start[2:] = points, axes.sum(axis=0), axes[:, None]
        network._forward(start, self._step)

    def tests(self) -> Floats:
        """Of shape (3, points, tests): the values, the sizes of the terms, and the squared slopes."""
        return np.concatenate(self._tests, axis=2)

    def _step(self, layer: Layer, inputs: Floats) -> Floats:
        affine = layer._features
        features = affine.product(affine.float_entries, inputs.reshape(-1, layer.inputs))
        features = features.reshape(*inputs.shape[:2], -1)
        features[0] += to_floats(affine.offset)
        features[1] = affine.product(np.abs(affine.float_entries), inputs[1])
        if isinstance(layer, Maxout):
            outputs = self._maximum(layer, features)
        elif isinstance(layer, PiecewiseLayer):
            outputs = self._piecewise(layer, features)
        else:
            return features
        outputs[1] = np.abs(outputs[2:]).max(axis=0)
        return outputs

    def _maximum(self, layer: Maxout, features: Floats) -> Floats:
        features = features.reshape(*features.shape[:2], layer.units, layer.rank)
        winners = np.where(layer._repeated_features, -np.inf, features[0]).argmax(axis=2)[None, ..., None]
        best = np.take_along_axis(features, winners, axis=3)
        gaps = best - features
        no_test = layer._repeated_features | (np.arange(layer.rank) == winners[0])
        gaps[1] = np.where(no_test, 0, best[1] + features[1])
        self._add(gaps.reshape(*gaps.shape[:2], -1))
        return best[..., 0]

    def _piecewise(self, layer: PiecewiseLayer, features: Floats) -> Floats:
        table = layer._table
        slopes = table.pick(table.float_slopes, table.pieces(features[0]))
        outputs: Floats = features * slopes
        outputs[0] = layer._activate_floats(features[0])
        if len(table.float_breakpoints):
            features[0] = np.abs(features[0] - table.float_breakpoints[:, None]).min(axis=0)
            features[1] *= table.breakpoints[0] != math.inf  # a unit of one piece has no test
            self._add(features)
        return outputs

    def _add(self, tests: Floats) -> None:
        self._tests.append(np.stack([tests[0], tests[1], np.einsum("apt,apt->pt", tests[2:], tests[2:])]))


def _exact_distance(network: Network, point: Array) -> float:
    region = region_at(network, point).polyhedron
    A, b = region.A, region.b
    if len(b) == 0:
        return math.inf
    square: Fraction = ((b - A @ to_fractions(point)) ** 2 / (A * A).sum(axis=1)).min()
    return float(to_floats(np.array([square_root(square)]))[0])
