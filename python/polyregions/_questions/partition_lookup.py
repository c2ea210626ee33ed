"""Finding the regions of many points in a Partition, exactly."""

from functools import cached_property

import numpy as np

from .. import _core
from .._base.errors import InvalidInputError
from .._base.numbers import Array, exact_array, ieee, to_floats, to_fractions
from .._geometry.constraints import Constraints
from .._geometry.slice import Slice
from .._network.layers import Linear, ReLU
from .._network.network import Network
from .partition_arrays import Arrays
from .regions import Setting

OUTSIDE = -1


class Lookup:
    """Doubles prove most points' patterns, rationals give the rest, and a pattern names its region."""

    def __init__(self, setting: Setting, arrays: Arrays) -> None:
        self._setting = setting
        self._keys, hashes = _distinct_hashes(arrays)
        self._order = np.argsort(hashes)
        self._sorted_hashes = hashes[self._order]

    @cached_property
    def _network(self) -> Network:
        """As a function of the partition's coordinates."""
        network, domain = self._setting.network, self._setting.domain
        if isinstance(domain, Slice):
            return Network([Linear(domain.basis.T, domain.origin)]).then(network.scores._without_range())
        return network

    @cached_property
    def _domain(self) -> "_Membership":
        return _Membership(self._setting.frame.polyhedron([])._constraints)

    @ieee
    def locate(self, X: object) -> Array:
        points, batch = self._network._points(X)
        found = np.full(len(points), OUTSIDE, dtype=np.int64)
        inside = np.flatnonzero(self._domain.holds(points))
        for rows in self._network._batches(len(inside)):
            hashes = self._patterns(points[inside[rows]]).astype(np.uint64) @ self._keys
            places = np.searchsorted(self._sorted_hashes, hashes) % len(self._order)
            if (self._sorted_hashes[places] != hashes).any():
                raise InvalidInputError("this partition is damaged: a point's pattern is not in it")
            found[inside[rows]] = self._order[places]
        result: Array = found.reshape(batch)[()]
        return result

    def _patterns(self, points: Array) -> Array:
        setting = self._setting
        patterns, proved, _ = self._network._filter(points)
        for index in np.flatnonzero(~proved):
            y = tuple(to_fractions(points[index, setting.frame.free]))
            patterns[index] = _core.find_region(setting.tree.problem, setting.placement(y))[0]
        return patterns


def nowhere(X: object, coordinates: int) -> Array:
    """The answer for an empty domain."""
    _, batch = Network([Linear(np.zeros((1, coordinates)))])._points(X)
    result: Array = np.full(batch, OUTSIDE, dtype=np.int64)[()]
    return result


def _distinct_hashes(arrays: Arrays) -> tuple[Array, Array]:
    """A key for each unit, and each region's pattern times the keys, modulo 2**64. No two are equal."""
    starts, units, steps = (arrays[f"change_{name}"] for name in ("starts", "units", "steps"))
    for seed in range(8):
        keys = np.random.default_rng(seed).integers(2**64, size=len(arrays["unit_layers"]), dtype=np.uint64)
        sums = np.cumsum(keys[units] * steps.astype(np.uint64))
        hashes = np.append(np.uint64(0), sums)[starts[1:]]
        if len(np.unique(hashes)) == len(hashes):
            return keys, hashes
    raise InvalidInputError("this partition is damaged: two of its regions have one pattern")


class _Membership:
    """Which points meet some constraints."""

    def __init__(self, constraints: Constraints) -> None:
        self._constraints = constraints
        self._lower, self._upper = (
            exact_array([end if bound is None else bound for bound in side], "bounds", infinite=True)
            for side, end in ((constraints.lower, -np.inf), (constraints.upper, np.inf))
        )
        rows = np.array(constraints.rows, dtype=object)
        self._rows = Network([ReLU(rows[:, :-1], rows[:, -1])]) if len(rows) else None

    def holds(self, points: Array) -> Array:
        # Rounding keeps order, so only a tie with a bound that was rounded is open.
        x, lower, upper = map(to_floats, (points, self._lower, self._upper))
        inside = np.asarray(((lower <= x) & (x <= upper)).all(axis=1))
        unsure = np.zeros(len(points), dtype=bool)
        if any(array.dtype == object for array in (points, self._lower, self._upper)):
            unsure |= ((lower == x) | (x == upper)).any(axis=1)
        if self._rows is not None:
            for rows in self._rows._batches(len(points)):
                signs, proved, _ = self._rows._filter(points[rows])
                inside[rows] &= signs.all(axis=1) | ~proved
                unsure[rows] |= ~proved
        for index in np.flatnonzero(inside & unsure):
            inside[index] = self._constraints.hold_at(to_fractions(points[index]).tolist())
        return inside
