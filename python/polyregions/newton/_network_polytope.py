"""The Newton polytope of a convex network of any depth, found from its regions and not by hulls."""

import operator
from collections import defaultdict
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cache, reduce
from typing import Any, NamedTuple

import numpy as np

from .._base.display import shown_briefly
from .._base.numbers import Array, to_fractions, to_integer
from .._geometry.chart import Vector
from .._geometry.double_description import DEFAULT_LIMIT, checked_limit, too_many
from .._network.layers import Linear, Maxout
from .._network.network import Network
from .._questions.faces import Face, faces
from .._questions.regions import regions
from .._search.keywords import ListingKeywords
from .._search.monitor import Monitor
from .._search.options import Options
from ._polytope import NewtonPolytope, UpperFace, check_same_inputs


class _Maps(NamedTuple):
    """The affine maps of one output. Several regions may have the same."""

    distinct: tuple[Vector, ...]  # sorted
    patterns: Array  # of all regions
    numbers: Array  # for each region, its map's place in `distinct`


class NetworkPolytope(NewtonPolytope):
    """It keeps a network as `convex_pair` makes them, with one output, in the place of summands."""

    _network: Network
    _maps: dict[bool, _Maps]  # those found so far, by whether they are the upper vertices or the lower

    @classmethod
    def _of_network(cls, network: Network, maps: dict[bool, _Maps]) -> "NetworkPolytope":
        return cls._holding(inputs=network.inputs, _network=network, _maps=maps)

    @classmethod
    def _of_outputs(cls, network: Network, options: Options) -> Iterator["NetworkPolytope"]:
        last = network[-1]
        for k, maps in enumerate(_find_maps(network, options, None)):
            own = _with_last(network, last.weights[k : k + 1], last.biases[k : k + 1])  # type: ignore[index]
            yield cls._of_network(own, {True: maps})

    @property
    def summands(self) -> tuple[NewtonPolytope, ...]:
        return (self,)

    def _found(self, upper: bool, limit: int | None) -> _Maps:
        """The lower vertices maximise (x, -1), so they are the upper ones of the polytope's mirror image."""
        limit = checked_limit(limit)
        if upper not in self._maps:
            (self._maps[upper],) = _find_maps(
                self._network if upper else _mirrored(self._network), Options(), limit
            )
        return self._maps[upper]

    @shown_briefly
    def vertices(self, *, limit: int | None = DEFAULT_LIMIT) -> Array:
        lower = ((*w, -b) for *w, b in self._found(False, limit).distinct)
        return self._sorted(list({*self._found(True, limit).distinct, *lower}))

    @shown_briefly
    def upper_vertices(self, *, limit: int | None = DEFAULT_LIMIT) -> Array:
        return self._sorted(list(self._found(True, limit).distinct))

    @shown_briefly
    def upper_faces(
        self, dimension: int | None = None, *, limit: int | None = DEFAULT_LIMIT
    ) -> list[UpperFace]:
        wanted = None if dimension is None else to_integer(dimension, "dimension")
        maps = self._found(True, limit)
        witnesses = _upper_faces(self._network, maps)
        strict = _strict(witnesses, self.inputs)
        result = []
        for numbers, witness in sorted(witnesses.items(), key=lambda item: (item[1].codim, item[0])):
            if wanted in (None, witness.codim):
                face = UpperFace._holding(dimension=witness.codim, strict=numbers in strict, _witness=witness)
                face._set(_points=[maps.distinct[i] for i in numbers], _summands=(maps.distinct,))
                result.append(face)
        return result

    def __add__(self, other: NewtonPolytope) -> NewtonPolytope:
        if not isinstance(other, NewtonPolytope):
            return NotImplemented
        check_same_inputs([self, other])
        a, b = self._network, _network_of(other)
        if (a.layers[:-1], a._sources) != (b.layers[:-1], b._sources):
            return self._of_network(a + b, {})
        terms = zip(_last_layer(a), _last_layer(b), strict=True)
        return self._of_network(_with_last(a, *(x + y for x, y in terms)), {})

    __radd__ = __add__

    def _scaled(self, scale: Fraction) -> NewtonPolytope:
        return self._of_network(
            _with_last(self._network, *(scale * x for x in _last_layer(self._network))), {}
        )

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, NewtonPolytope):
            return NotImplemented
        same_network = isinstance(other, NetworkPolytope) and self._network == other._network
        return same_network or self.vertices().tolist() == other.vertices().tolist()

    def __hash__(self) -> int:
        return hash(self._found(True, None).distinct[-1])

    def __reduce__(self) -> tuple[Any, ...]:
        return self._of_network, (self._network, self._maps)

    def __repr__(self) -> str:
        return f"<NewtonPolytope in R^{self.inputs + 1}, of a convex network>"


def _last_layer(network: Network) -> tuple[Array, Array]:
    weights = network[-1].weights
    dense = weights if isinstance(weights, np.ndarray) else weights.to_dense()
    return to_fractions(dense), to_fractions(network[-1].biases)


def _with_last(network: Network, weights: Array, biases: Array) -> Network:
    return Network([*network.layers[:-1], Linear(weights, biases, sources=network._sources[-1])])


def _mirrored(network: Network) -> Network:
    return Network(
        type(layer)(layer.weights, -to_fractions(layer.biases), sources=layer.sources) for layer in network
    )


def _network_of(polytope: NewtonPolytope) -> Network:
    if isinstance(polytope, NetworkPolytope):
        return polytope._network
    units = (*polytope._summands, (polytope._offset,))
    rank = max(map(len, units))
    points = np.array([unit + unit[:1] * (rank - len(unit)) for unit in units], dtype=object)
    return Network([Maxout(points[..., :-1], points[..., -1]), Linear(np.ones((1, len(units))))])


def _find_maps(network: Network, options: Options, most: int | None) -> list[_Maps]:
    """For each output. `most` limits their number."""
    monitor = Monitor(options)  # a listing leaves the time of the loop's body out of its own timeout
    found: list[dict[Vector, list[int]]] = [defaultdict(list) for _ in range(network.outputs)]
    patterns: list[Array] = []
    shared = {name: getattr(options, name) for name in ListingKeywords.__annotations__}
    for region in regions(network, **shared):
        monitor.check(len(patterns), finished=False)
        for holders, slopes, offset in zip(found, *region.affine_map, strict=True):
            holders[*slopes, offset].append(len(patterns))
            if most is not None and len(holders) > most:
                raise too_many("too many vertices arose in the search of a convex network", most)
        patterns.append(np.array(region.pattern, dtype=np.int32))
    table, result = np.array(patterns), []
    for holders in found:
        distinct, members = zip(*sorted(holders.items()), strict=True)
        numbers = np.empty(len(table), dtype=int)
        for number, holding in enumerate(members):
            numbers[holding] = number
        result.append(_Maps(distinct, table, numbers))
    return result


def _upper_faces(network: Network, maps: _Maps) -> dict[tuple[int, ...], Face]:
    """The numbers of each upper face's vertices, and a largest face of the network on which just those tie.

    The regions around a face are those in which each unit has one of the face's states.
    """

    @cache
    def regions_with(unit: int, states: frozenset[int]) -> int:
        members = np.isin(maps.patterns[:, unit], list(states))
        return int.from_bytes(np.packbits(members, bitorder="little").tobytes(), "little")

    witnesses: dict[tuple[int, ...], Face] = {}
    everywhere = (1 << len(maps.patterns)) - 1
    for codim in range(network.inputs + 1):
        face = None
        for face in faces(network, codim=codim):
            around = reduce(
                operator.and_, (regions_with(*unit) for unit in enumerate(face.states)), everywhere
            )
            witnesses.setdefault(tuple(sorted({int(maps.numbers[k]) for k in _members(around)})), face)
        if face is None:
            break
    return witnesses


def _members(bits: int) -> Iterator[int]:
    while bits:
        yield (last := bits.bit_length() - 1)
        bits ^= 1 << last


def _strict(upper: dict[tuple[int, ...], Face], inputs: int) -> set[tuple[int, ...]]:
    """The upper faces tile the projection. Its boundary is made of the walls that have a tile on one side."""
    tiles = _Holders(numbers for numbers, face in upper.items() if face.codim == inputs)
    if not tiles.by_vertex:
        return set()
    walls = (numbers for numbers, face in upper.items() if face.codim == inputs - 1)
    boundary = _Holders(wall for wall in walls if tiles.count(wall) == 1)
    return {numbers for numbers in upper if not boundary.count(numbers)}


class _Holders:
    """Some faces, of which it counts those that hold another."""

    def __init__(self, faces: Iterable[tuple[int, ...]]) -> None:
        self.by_vertex: dict[int, list[frozenset[int]]] = defaultdict(list)
        for face in map(frozenset, faces):
            for vertex in face:
                self.by_vertex[vertex].append(face)

    def count(self, face: tuple[int, ...]) -> int:
        return sum(holder.issuperset(face) for holder in self.by_vertex.get(face[0], ()))
