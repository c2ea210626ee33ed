"""How far points are from the edges of their regions.

A region is where each unit's *tests* keep their signs: its feature against the ends of its piece, or the
winning feature against each other one. So the distance is the least of a test's value over its slope.
"""

import math
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple, overload

import numpy as np

from .._algebra.elimination import dot
from .._base.arguments import checked_norm, flag
from .._base.display import short_fields
from .._base.numbers import Array, Floats, ieee, square_root, to_float, to_floats, to_fractions
from .._network.enclosures import _raised
from .._network.layers import Linear, Maxout, PiecewiseLayer
from .._network.network import Network, check_network
from .halfspaces import pattern_layers, units_at
from .regions import region_at

_SLOPES_AT_ONCE = 1 << 17
_MOST_SLOPES = 1 << 20  # for one point, beyond which the directions are taken in turns
_CANCELLED = 2.0**-26  # a slope this far below its terms has lost half its digits, and may be zero
_LEAST_SLOPE = 2.0**-480  # the square of a smaller one underflows
_DUAL = {1: math.inf, 2: 2, math.inf: 1}


@short_fields
class NearestUnits(NamedTuple):
    """For each point and each of ``network.layers``, the distance to the nearest unit's edge, and that unit.

    They are ``inf`` and -1 for a layer that bounds nothing, such as a `Linear` one.

    Examples
    --------
    >>> import polyregions as pr
    >>> net = pr.Network([pr.ReLU([[1, 0], [0, 1]]), pr.Linear([[1, 1]])])
    >>> pr.distance_to_region_boundary(net, [3, 2], by_layer=True)
    NearestUnits(distances=[2.0, inf], units=[1, -1])
    """

    distances: Floats
    units: Array


@overload
def distance_to_region_boundary(
    network: Network, X: Any, *, norm: float = 2, by_layer: Literal[False] = False
) -> Floats: ...
@overload
def distance_to_region_boundary(
    network: Network, X: Any, *, norm: float = 2, by_layer: Literal[True]
) -> NearestUnits: ...
@ieee
def distance_to_region_boundary(
    network: Network, X: Any, *, norm: float = 2, by_layer: bool = False
) -> Floats | NearestUnits:
    """The distance from each input to the edge of its region, where some unit changes its state.

    It is computed in doubles, like ``network(X)``, so a point on an edge gets 0 up to rounding. A unit that
    is constant on the region bounds nothing, and where rounding could hide that, rationals are used. With
    only one region the distance is ``inf``. For the nearest change of class, see `distance_to_boundary`.

    Parameters
    ----------
    network : Network
    X : array_like
        One input or a batch, of shape ``(..., inputs)`` or ``(..., *input_shape)``.
    norm : {1, 2, inf}
    by_layer : bool
        Give the nearest unit of each layer, and the distance to its row of `Region.halfspaces`. The least of
        those is the distance to the edge, unless the network's `input_range` ends sooner.

    Returns
    -------
    ndarray of shape ``(...)``, or with `by_layer` a `NearestUnits` of two of shape ``(..., layers)``

    Examples
    --------
    >>> import polyregions as pr
    >>> net = pr.Network([pr.ReLU([[1, 0], [3, 4]], [0, -5])])
    >>> pr.distance_to_region_boundary(net, [[2, 1], [-0.5, 0], [0, 7]])
    array([1. , 0.5, 0. ])
    >>> pr.distance_to_region_boundary(net, [[2, 1]], norm=1)
    array([1.25])
    """
    layers, dual, by_layer = (
        len(check_network(network)),
        _DUAL[checked_norm(norm)],
        flag("by_layer", by_layer),
    )
    network = network._clipping()  # a region ends where an input begins to be clipped
    points, batch = network._points(X)
    distances, units = np.full((len(points), len(network)), np.inf), np.full((len(points), len(network)), -1)
    cutting = [index for index, layer in enumerate(network.layers) if not isinstance(layer, Linear)]
    with np.errstate(all="ignore"):
        basis = _basis(network) if dual == 2 else None
        for rows in network._batches(len(points)):
            # The regions that meet at a point agree that it is on their edge, but not on the later layers.
            patterns = network.pattern(points[rows]) if by_layer else None
            found = _Pass(network, to_floats(points[rows]), patterns, basis, dual).distances()
            for index, to_units in zip(cutting, found, strict=True):
                distances[rows, index], units[rows, index] = to_units.min(axis=1), to_units.argmin(axis=1)
        for row in np.flatnonzero(np.isnan(distances).any(axis=1)):
            distances[row], units[row] = _by_halfspaces(network, points[row], dual)
    if not by_layer:
        least: Floats = distances.min(axis=1).reshape(batch)[()]
        return least
    units[distances == np.inf] = -1
    return NearestUnits(*(part[:, -layers:].reshape(*batch, layers) for part in (distances, units)))


def _basis(network: Network) -> Floats | None:
    """Orthonormal rows that span what the network reads of its input, unless that takes as many."""
    readers = [step for step in network._steps if 0 in step.sources]
    if any(layer._is_sparse or sources != (0,) for layer, sources in readers):
        return None
    read = np.concatenate([layer._features.float_entries for layer, _ in readers])
    return np.linalg.qr(read.T)[0].T if len(read) < network.inputs else None


class _Pass:
    """Passes through the steps for a batch of points: of their values, of slopes, and of the sizes of terms.

    Its tables have an entry for each step that cuts. Arrays run over points, then any axes, then units.
    """

    def __init__(
        self, network: Network, points: Floats, patterns: Array | None, basis: Floats | None, dual: float
    ) -> None:
        self._network, self._dual = network, dual
        self._states: dict[int, Array] = {}
        self._gaps: dict[int, Floats] = {}  # the value of each unit's tests, with a last axis for those
        self._find_values(points, patterns)
        self._slopes = {k: np.zeros(gaps.shape) for k, gaps in self._gaps.items()}  # of the tests
        self._own = {
            k: np.zeros(states.shape) for k, states in self._states.items()
        }  # of the passed features
        count, size = (
            network.inputs if basis is None else len(basis),
            sum(s.biases.size for s, _ in network._steps),
        )
        at_once = min(count, max(1, _MOST_SLOPES // (network.inputs + size)))
        step = max(1, _SLOPES_AT_ONCE // (size * at_once))
        for first in range(0, count, at_once):
            end = min(first + at_once, count)
            axes = np.eye(end - first, count, first) if basis is None else basis[first:end]
            shared: dict[int, Floats] = {}
            for start in range(0, len(points), step):
                self._add_slopes(axes, slice(start, start + step), shared)

    def _steps(self, values: list[Floats]) -> Iterator[tuple[int, Any, Floats]]:
        """Each step up to the last that cuts, with what it reads. The caller appends its outputs."""
        steps = self._network._steps
        cutting = (k for k, (layer, _) in enumerate(steps, 1) if not isinstance(layer, Linear))
        for k, (layer, sources) in enumerate(steps[: max(cutting, default=0)]):
            read = [values[source] for source in sources]
            if len(read) > 1:
                count = max(map(len, read))
                read = [np.concatenate([np.broadcast_to(a, (count, *a.shape[1:])) for a in read], axis=-1)]
            yield k, layer, read[0]

    def _find_values(self, points: Floats, patterns: Array | None) -> None:
        """The states are those of `patterns`, or else what doubles make them."""
        values = [points]
        for k, layer, read in self._steps(values):
            features = layer._features.floats(read)
            values.append(layer._activate_floats(features))
            if isinstance(layer, Maxout):
                features = features.reshape(len(points), layer.units, layer.rank)
                self._states[k] = np.where(layer._repeated_features, -np.inf, features).argmax(axis=2)
                self._gaps[k] = values[-1][..., None] - features
            elif isinstance(layer, PiecewiseLayer):
                self._states[k] = layer._table.pieces(features)
                gaps = np.abs(features - layer._table.float_breakpoints[:, None])
                self._gaps[k] = gaps.min(axis=0, initial=np.inf)[..., None]
            if patterns is not None and k in self._states:
                self._states[k], patterns = np.hsplit(patterns, [layer.units])

    def _add_slopes(self, axes: Floats, rows: slice, shared: dict[int, Floats]) -> None:
        """Until the first unit, slopes are `shared` by all points."""
        values = [axes[None]]
        for k, layer, read in self._steps(values):
            if (features := shared.get(k)) is None:
                features = layer._features.product(
                    layer._features.float_entries, read.reshape(-1, layer.inputs)
                )
                features = features.reshape(*read.shape[:2], -1)
                if k <= min(self._states):
                    shared[k] = features
            if isinstance(layer, Maxout):
                features = features.reshape(*features.shape[:2], layer.units, layer.rank)
                passed = np.take_along_axis(features, self._states[k][rows, None, :, None], axis=3)
                self._add_norms(self._slopes[k][rows], passed - features)
                self._add_norms(self._own[k][rows], features := passed[..., 0])
            elif isinstance(layer, PiecewiseLayer):
                self._add_norms(self._own[k][rows], features)
                features = (
                    features * layer._table.pick(layer._table.float_slopes, self._states[k][rows])[:, None]
                )
            values.append(features)

    def _add_norms(self, norms: Floats, slopes: Floats) -> None:
        """Euclidean ones are kept squared."""
        if self._dual == 2:
            norms += np.einsum("pa...,pa...->p...", slopes, slopes)
        elif self._dual == 1:
            norms += np.abs(slopes).sum(axis=1)
        else:
            np.maximum(norms, np.abs(slopes).max(axis=1), out=norms)

    def distances(self) -> Iterator[Floats]:
        """For each layer that cuts, from each point to each unit; NaN where doubles cannot tell.

        The *terms* of a slope are the sizes of all that was summed for it since one that had not cancelled.
        """
        sizes = [np.ones((1, self._network.inputs))]
        for k, layer, read in self._steps(sizes):
            known = self._network._filters[k]
            terms = layer._features.product(known._weights.sizes, _raised(read, read != 0))
            if k not in self._states:
                sizes.append(terms)
                continue
            states, gaps, own, slopes = self._states[k], self._gaps[k], self._own[k], self._slopes[k]
            if self._dual == 2:
                own, slopes = np.sqrt(own), np.sqrt(slopes)
            if isinstance(layer, Maxout):
                each = terms.reshape(-1, layer.units, layer.rank)
                terms, gains = np.take_along_axis(each, states[..., None], axis=2)[..., 0], 1.0
                is_test = ~layer._repeated_features & (np.arange(layer.rank) != states[..., None])
                test_terms = (terms[..., None] + each) * is_test
            else:
                bends = (layer._table.breakpoints != math.inf).any(axis=0)  # a unit of one piece has no test
                gains = layer._table.pick(known._slopes.sizes, states)
                slopes, test_terms = own[..., None], (terms * bends)[..., None]
            sizes.append(gains * np.where(_stands_out(own, terms), own, _raised(terms, terms != 0)))
            ratios = np.where(_stands_out(slopes, test_terms) & np.isfinite(gaps), gaps / slopes, np.nan)
            yield np.where(test_terms != 0, ratios, np.inf).min(axis=2)


def _stands_out(slopes: Floats, terms: Floats) -> Array:
    return np.asarray((slopes > np.maximum(_CANCELLED * terms, _LEAST_SLOPE)) & np.isfinite(slopes))


def _by_halfspaces(network: Network, point: Array, dual: float) -> tuple[Floats, Array]:
    """The distances and the units for one point. Rationals settle its states, and which rows are constant."""
    walls = region_at(network, point)._walls()
    slopes = walls.forms.slopes
    found = np.abs(slopes @ to_floats(point) + walls.forms.constants) / np.linalg.norm(slopes, dual, axis=1)
    overflowed = np.flatnonzero(~np.isfinite(found))
    for index, (*row, constant) in zip(overflowed, walls.exact(overflowed), strict=True):
        norm = sum(map(abs, row)) if dual == 1 else max(map(abs, row))
        square = (to_fractions(point) @ row + constant) ** 2 / (dot(row, row) if dual == 2 else norm**2)
        found[index] = to_float(square_root(square))
    distances, units = np.full(len(network), np.inf), np.full(len(network), -1)
    layers, own = units_at(pattern_layers(network), walls.names[:, 0])
    order = np.lexsort([found, layers])
    nearest = order[np.unique(layers[order], return_index=True)[1]]
    distances[layers[nearest]], units[layers[nearest]] = found[nearest], own[nearest]
    return distances, units
