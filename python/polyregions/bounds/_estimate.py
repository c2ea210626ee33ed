"""C_grad, estimated from sampled networks."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from .._base.arguments import Real, assume, flag
from .._base.errors import InvalidInputError
from .._base.numbers import Floats, to_floats
from .._network.input_range import check_points
from .._network.layers import Layer, Linear, Maxout, PiecewiseLayer
from .._network.network import Network, check_network
from ._constants import moment_order


def estimate_c_grad(
    networks: Iterable[Network], points: Any, *, order: Real | None = None, include_outputs: bool = False
) -> float:
    """Estimate C_grad from networks drawn from one distribution. The result is not a proved bound.

    For each point, layer and feature index, ``norm(gradient)^t`` is averaged over the networks and the
    layer's units, which are taken to be alike in distribution. The estimate is the largest t-th root.

    Parameters
    ----------
    networks : iterable of Network
        Of one architecture. A generator keeps only one in memory.
    points : array_like
        A batch of inputs, spread over the set that the bound is for.
    order : number, optional
        t, by default ``max(2, inputs)``. High moments come from rare networks, so they need many samples.
    include_outputs : bool
        Count the outputs as features, as the results on the decision boundary do.

    Examples
    --------
    >>> import polyregions as pr
    >>> networks = (pr.init.maxout_he(inputs=2, widths=[50], rank=2, rng=seed) for seed in range(100))
    >>> round(pr.bounds.estimate_c_grad(networks, [[0, 0], [1, 1]]), 1)
    1.0
    """
    if isinstance(networks, Network) or not np.iterable(networks):
        raise InvalidInputError(
            f"networks must be a list of sampled networks, not a {type(networks).__name__}"
        )
    flag("include_outputs", include_outputs)
    log_sums, architecture, samples, t = np.array(-math.inf), None, 0, 2.0
    for samples, network in enumerate(map(check_network, networks), 1):
        sizes = [(type(layer), layer.inputs, layer.units, layer.rank) for layer in network.layers]
        architecture = architecture or sizes
        assume(sizes == architecture, f"networks[{samples - 1}] differs in architecture from networks[0]")
        batch, t = to_floats(network._points(points)[0]), moment_order(order, network.inputs)
        check_points(network.input_range, network._points(points)[0])
        assume(len(batch) > 0, "points must hold at least one point")
        moments = [_log_moments(network, point, t, include_outputs) for point in batch]
        log_sums = np.logaddexp(log_sums, moments)
    assume(samples > 0, "networks must hold at least one network")
    assume(log_sums.size > 0, "the networks have no hidden unit; include_outputs=True measures their outputs")
    return math.exp((float(log_sums.max()) - math.log(samples)) / t)


def _log_moments(network: Network, point: Floats, t: float, include_outputs: bool) -> list[float]:
    """For each layer and feature index, the logarithm of the mean of norm(gradient)^t over the units."""
    moments: list[float] = []

    def record(gradients: Floats) -> None:
        with np.errstate(divide="ignore"):  # a dead unit has gradient zero
            logarithms = t * np.log(np.linalg.norm(gradients, axis=0))
        moments.extend(np.logaddexp.reduce(logarithms, axis=0) - math.log(len(logarithms)))

    def step(layer: Layer, jet: Floats) -> Floats:
        features = layer._features.product(layer._features.float_entries, jet)
        features[0] += layer._features.float_offset
        features = features.reshape(len(jet), layer.units, layer.rank)
        if not isinstance(layer, Linear):
            record(features[1:])
        return _activate(layer, features)

    outputs = network._forward(np.vstack([point, np.eye(network.inputs)]), step)
    if include_outputs:
        record(outputs[1:, :, None])
    return moments


def _activate(layer: Layer, features: Floats) -> Floats:
    """Row 0 holds values, and the other rows their derivatives along each input."""
    if isinstance(layer, Maxout):
        winners: Floats = features[:, np.arange(layer.units), features[0].argmax(axis=1)]
        return winners
    jet = features[:, :, 0]
    if isinstance(layer, PiecewiseLayer):
        slopes = layer._table.pick(layer._table.float_slopes, layer._table.pieces(jet[:1]))
        return np.vstack([layer._activate_floats(jet[:1]), slopes * jet[1:]])
    return jet
