"""All regions at once, as arrays."""

import operator
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Any, NamedTuple, SupportsIndex, Unpack

import numpy as np

from .._base.arguments import checked_rtol
from .._base.display import Grid, counted, rounded, short, short_fields
from .._base.errors import InvalidInputError, RegionLimitError, UnsupportedError, quoted
from .._base.extras import require
from .._base.immutable import Immutable
from .._base.numbers import Array, Floats, read_only
from .._geometry.chart import Domain
from .._geometry.frame import Frame
from .._network.network import Network, checked_chart
from .._search.keywords import ListingKeywords, spelled_out
from .._search.monitor import Monitor
from .._search.options import Options
from .._search.tree import Tree
from .._storage.atomic import PathLike
from . import partition_file
from .halfspaces import units_at
from .partition_arrays import (
    Arrays,
    empty_arrays,
    facet_arrays,
    record_regions,
    region_arrays,
    stacked_facets,
)
from .partition_lookup import Lookup, nowhere
from .partition_origin import check_contents, check_origin, mismatch, origin_of
from .regions import Region, Setting

_SHOWN_REGIONS = 8


@short_fields
class StackedHalfspaces(NamedTuple):
    """The facets of all regions of a `Partition`. Region i has the rows ``starts[i] : starts[i + 1]``.

    Attributes
    ----------
    A, b : ndarray
        A closed region is where ``A @ y <= b`` for all its rows. Each row of A has length 1.
    layers, units : ndarray
        For each row, an index in ``network.layers``, and a unit of that layer that switches there. If several
        do, it is one in the earliest layer. Both are -1 for the domain's own sides, which come last.
    starts : ndarray

    Examples
    --------
    >>> import polyregions as pr
    >>> cells = pr.partition(pr.Network([pr.ReLU([[2]], [-1])]), pr.Box([0], [3]))
    >>> A, b, layers, units, starts = cells.halfspaces
    >>> A.ravel().tolist(), b.tolist(), layers.tolist(), starts.tolist()
    ([1.0, -1.0, -1.0, 1.0], [0.5, 0.0, -0.5, 3.0], [0, -1, 0, -1], [0, 2, 4])
    """

    A: Floats
    b: Floats
    layers: Array
    units: Array
    starts: Array


class Partition(Immutable):
    """Every region of a network on a domain, as read-only NumPy arrays. `partition` makes one.

    Regions are numbered in the order of `regions`, ``len`` gives their number, and ``cells[i]`` is a
    `Region`. Coordinates are a `Slice`'s own, and otherwise the input's. Integers and flags are exact, and
    floats are within `rtol`. Above dimension 6, what needs vertices raises `UnsupportedError`.

    Examples
    --------
    >>> import polyregions as pr
    >>> net = pr.Network([pr.ReLU([[1, 0], [0, 1]], [-1, 0]), pr.Linear([[2, 3]])])
    >>> cells = pr.partition(net, pr.Box.cube(2, 2))
    >>> cells
    <Partition of 4 regions in dimension 2>
    >>> cells.patterns.tolist(), cells.volumes.round(6).tolist()
    ([[0, 0], [0, 1], [1, 0], [1, 1]], [6.0, 6.0, 2.0, 2.0])
    >>> cells.jacobians[:, 0].tolist(), cells.adjacency.tolist()
    ([[0.0, 0.0], [0.0, 3.0], [2.0, 0.0], [2.0, 3.0]], [[0, 1], [0, 2], [1, 3], [2, 3]])
    >>> cells[2], cells.centroids[2].round(6).tolist()
    (<Region with pattern (1, 0)>, [1.5, -1.0])
    """

    _arrays: Arrays
    _find_facets: Callable[[], Arrays]
    _setting: Setting | None  # a file keeps none

    def __init__(self) -> None:
        raise TypeError("a Partition comes from partition or Partition.load")

    @classmethod
    def _of(
        cls, arrays: Arrays, find_facets: Callable[[], Arrays] | None = None, setting: Setting | None = None
    ) -> "Partition":
        """Without `find_facets`, the arrays include those of the facets."""
        return cls._holding(
            _arrays=_frozen(arrays), _find_facets=find_facets or arrays.copy, _setting=setting
        )

    def __len__(self) -> int:
        return len(self._arrays["offsets"])

    def __getitem__(self, index: SupportsIndex) -> Region:
        """Region number `index`, which tells exactly what the arrays tell in floats."""
        try:
            number = operator.index(index)
        except TypeError:
            raise TypeError(
                f"a Partition takes the number of one region, not {quoted(index)}; "
                "for several, write [cells[i] for i in numbers], or index its arrays"
            ) from None
        if number == -1 and not isinstance(index, int):
            raise IndexError("the -1 in a partition's arrays, or from locate, means outside the domain")
        if not -len(self) <= number < len(self):
            raise IndexError(f"there is no region {quoted(number)} among {len(self):,}")
        number %= len(self)
        stride, patterns = self._landmarks
        starts, units, steps = self._changes
        since = slice(starts[number - number % stride + 1], starts[number + 1])
        pattern = patterns[number // stride].copy()
        np.add.at(pattern, units[since], steps[since])
        return Region._of(self._source("a Region"), pattern)

    def __iter__(self) -> Iterator[Region]:
        return map(self.__getitem__, range(len(self)))

    @cached_property
    def _landmarks(self) -> tuple[int, Array]:
        """A stride, and the patterns of the regions at its multiples: about one entry for each region."""
        stride = 1 + len(self._arrays["unit_layers"])
        return stride, self._expand(np.arange(0, len(self), stride))

    @property
    def _changes(self) -> list[Array]:
        return [self._arrays[f"change_{name}"] for name in ("starts", "units", "steps")]

    def _source(self, what: str) -> Setting:
        if self._setting is None:
            raise InvalidInputError(
                f"{what} needs the network and the domain, and a saved partition holds neither; "
                "read it with Partition.load(path, network, domain)"
            )
        return self._setting

    @property
    def dimension(self) -> int:
        """That of the domain; -1 if it is empty."""
        return int(self._arrays["dimension"])

    @property
    def rtol(self) -> float:
        """The proved relative accuracy of every float. See `partition`."""
        return float(self._arrays["rtol"])

    @cached_property
    def patterns(self) -> Array:
        """Of shape ``(regions, units)``, in the smallest signed integers that fit.

        Patterns are kept as differences, and this expands them all. For a wide network, see `patterns_at`.
        """
        return read_only(self._expand(np.arange(len(self))))

    def patterns_at(self, index: Any) -> Array:
        """``patterns[index]`` for a number, a slice, a list or a mask, without expanding the rest.

        Examples
        --------
        >>> import polyregions as pr
        >>> cells = pr.partition(pr.Network([pr.ReLU([[1], [1]], [0, -1])]))
        >>> cells.patterns_at([2, 0]).tolist()
        [[1, 1], [0, 0]]
        """
        try:
            chosen = np.arange(len(self))[index]
        except (IndexError, ValueError) as error:
            raise InvalidInputError(f"{quoted(index)} picks no regions of {len(self)}: {error}") from None
        distinct, positions = np.unique(chosen, return_inverse=True)
        patterns: Array = self._expand(distinct)[positions.reshape(np.shape(chosen))]
        return patterns

    def _expand(self, regions: Array) -> Array:
        """The patterns of some regions in increasing order: each adds the changes since the one before."""
        starts, units, steps = self._changes
        patterns = np.zeros((len(regions), len(self._arrays["unit_layers"])), steps.dtype)
        rows = np.repeat(np.arange(len(regions)), np.diff(starts[regions + 1], prepend=0))
        np.add.at(patterns, (rows, units[: len(rows)]), steps[: len(rows)])
        return np.cumsum(patterns, axis=0, out=patterns)

    def locate(self, X: Any, network: Network | None = None, domain: Domain | None = None) -> Array:
        """The number of the region that holds each point, exactly; -1 for a point outside the closed domain.

        A point on the edge of several regions belongs to the one that `region_at` gives.

        Parameters
        ----------
        X : array_like
            One point or a batch. On a `Slice`, points are in the slice's own coordinates.
        network, domain : optional
            Those that the partition was made from. Only one that was read without them needs them. They are
            checked as by `load`.

        Examples
        --------
        >>> import polyregions as pr
        >>> cells = pr.partition(pr.Network([pr.ReLU([[1], [1]], [0, -1])]), pr.Box([-2], [2]))
        >>> cells.locate([[-1], [0], [1.5], [3]]).tolist()
        [0, 1, 2, -1]
        """
        setting = self._checked_setting(network, domain)
        if len(self) == 0:
            return nowhere(X, self._arrays["jacobians"].shape[2])
        return (self._lookup if setting is None else Lookup(setting, self._arrays)).locate(X)

    def _checked_setting(self, network: Network | None, domain: Domain | None) -> Setting | None:
        """None if there is no network, or the domain is empty."""
        if network is None:
            if domain is not None:
                raise InvalidInputError("a partition takes a domain only together with its network")
            return None
        if (checked_chart(network, domain) is None) != (len(self) == 0):
            raise mismatch("only one of the two domains is empty")
        if len(self) == 0:
            return None
        self._check_made_from(setting := Setting(network, domain))
        return setting

    def _check_made_from(self, setting: Setting) -> None:
        if "origin" in self._origin:
            return check_origin(self._origin["origin"], origin_of(setting))
        try:
            found = partition(
                setting.network.scores, setting.domain, rtol=self.rtol, progress=False, limit=len(self)
            )
        except RegionLimitError:
            raise mismatch("they have more regions") from None
        check_contents(self._arrays | self._facets, found._arrays | found._facets)
        self._set(_origin=found._origin)

    @cached_property
    def _origin(self) -> Arrays:
        """What a file records of the network and the domain, which for an old one is nothing."""
        if self._setting is not None:
            return {"origin": origin_of(self._setting)}
        return {"origin": self._arrays["origin"]} if "origin" in self._arrays else {}

    @cached_property
    def _lookup(self) -> Lookup:
        return Lookup(self._source("locate"), self._arrays)

    @property
    def jacobians(self) -> Floats:
        """Of shape ``(regions, outputs, coordinates)``. A map is ``jacobians[i] @ x + offsets[i]``."""
        return self._maps("jacobians")

    @property
    def offsets(self) -> Floats:
        """Of shape ``(regions, outputs)``. See `jacobians`."""
        return self._maps("offsets")

    def _maps(self, name: str) -> Floats:
        if self._arrays[name].shape[1] == 0:
            raise UnsupportedError(
                f"this partition has no {name}, since its network has an ending; "
                "for those of the values before it, make the partition of net.scores"
            )
        return self._arrays[name]

    @property
    def volumes(self) -> Floats:
        """Each region's volume in the domain's dimension; infinite if the region is unbounded."""
        return self._shape("volumes")

    @property
    def vertices(self) -> Floats:
        """Of shape ``(total, coordinates)``: the vertices and rays of each region in turn.

        A region is the hull of its vertices, plus the cone of its rays, plus the span of `lines`. In the
        plane they run anticlockwise. An unbounded polygon ends with the ray along which its boundary leaves,
        and starts with the one along which it arrives, if that is another.
        """
        return self._shape("vertices")

    @property
    def vertex_starts(self) -> Array:
        """Region i has ``vertices[vertex_starts[i] : vertex_starts[i + 1]]``."""
        return self._shape("vertex_starts")

    @property
    def is_ray(self) -> Array:
        """Which rows of `vertices` are directions to infinity."""
        return self._shape("is_ray")

    @property
    def lines(self) -> Floats:
        """A basis, in rows, of any directions in which every region is infinite both ways."""
        return self._shape("lines")

    @property
    def centroids(self) -> Floats:
        """Of shape ``(regions, coordinates)``: each region's centre of mass, or NaN if it is unbounded.

        Examples
        --------
        >>> import polyregions as pr
        >>> pr.partition(pr.Network([pr.ReLU([[1]])]), pr.Box([-1], [float("inf")])).centroids.tolist()
        [[-0.5], [nan]]
        """
        return (self._completed if "volumes" in self._arrays else self._shape)("centroids")

    @cached_property
    def halfspaces(self) -> StackedHalfspaces:
        """One inequality for each facet of each region.

        On a flat domain they hold within its affine hull, and A has zero columns as `jacobians` has. Above
        dimension 6 they are found on first use, by ``halfspaces(minimal=True)`` of each `Region`. They are
        then as accurate as that is, and saved from then on. `StackedHalfspaces` has an example.
        """
        A, b, positions, starts = (
            self._completed(f"halfspace_{name}") for name in ("A", "b", "units", "starts")
        )
        layers, units = map(read_only, units_at(self._arrays["unit_layers"], positions))
        return StackedHalfspaces(A, b, layers, units, starts)

    def _completed(self, name: str) -> Array:
        """An array that old partitions lack, and at first those of high dimension."""
        if name not in self._arrays:
            setting = self._source("an array that was not saved")
            if "volumes" in self._arrays:
                found = partition(setting.network, setting.domain, rtol=self.rtol, progress=False)._arrays
            else:
                found = _frozen(stacked_facets(self, len(self), self._arrays["unit_layers"]))
            self._set(_arrays=found | self._arrays)
        return self._arrays[name]

    def _shape(self, name: str) -> Array:
        if name not in self._arrays:
            raise UnsupportedError(
                f"this partition has no {name}: it is of dimension {self.dimension}, and above 6 a region "
                "has too many vertices to list. Take a Slice, or ask one Region for its polyhedron"
            )
        return self._arrays[name]

    @cached_property
    def _facets(self) -> Arrays:
        return _frozen(self._find_facets())

    @property
    def adjacency(self) -> Array:
        """Of shape ``(facets, 2)``: the sorted pairs i < j of regions that share a facet. Found lazily."""
        return self._facets["adjacency"]

    @property
    def facet_units(self) -> Array:
        """For each row of `adjacency`, the position in a pattern of the unit that made the facet.

        If several units switch there, it is one in the earliest layer.
        """
        return self._facets["facet_units"]

    @property
    def facet_layers(self) -> Array:
        """For each row of `adjacency`, the index in ``network.layers`` of the first that switches there."""
        layers: Array = self._arrays["unit_layers"][self.facet_units]
        return layers

    @property
    def edges(self) -> Array:
        """In the plane, for each row of `adjacency`, the two rows of `vertices` at the ends of the facet.

        So ``vertices[edges]`` holds line segments. An end may be a ray. A whole line has one vertex twice.
        """
        if self.dimension not in (2, -1):
            raise UnsupportedError(f"edges are listed in the plane only, not in dimension {self.dimension}")
        self._shape("vertices")
        return self._facets["edges"]

    def to_scipy(self) -> Any:
        """The symmetric adjacency matrix, as a ``scipy.sparse.csr_array`` of ones.

        Examples
        --------
        >>> import polyregions as pr
        >>> cells = pr.partition(pr.Network([pr.ReLU([[1], [1]], [0, -1])]))
        >>> cells.to_scipy().toarray().tolist()
        [[0, 1, 0], [1, 0, 1], [0, 1, 0]]
        """
        sparse = require("scipy.sparse", extra="scipy")
        rows, columns = np.concatenate([self.adjacency, self.adjacency[:, ::-1]]).T
        return sparse.csr_array((np.ones(len(rows), np.int32), (rows, columns)), shape=(len(self), len(self)))

    def to_networkx(self) -> Any:
        """The adjacency graph on the regions' numbers. Each edge has its facet's ``layer`` and ``unit``.

        Examples
        --------
        >>> import polyregions as pr
        >>> cells = pr.partition(pr.Network([pr.ReLU([[1], [1]], [0, -1])]))
        >>> cells.to_networkx().edges[1, 2]
        {'layer': 0, 'unit': 1}
        """
        graph = require("networkx", extra="networkx").Graph()
        graph.add_nodes_from(range(len(self)))
        facets = np.column_stack([self.adjacency, self.facet_layers, self.facet_units]).tolist()
        graph.add_edges_from((i, j, {"layer": layer, "unit": unit}) for i, j, layer, unit in facets)
        return graph

    def save(self, path: PathLike) -> None:
        """Write a ``.npz`` file, with the adjacency. It loses no bit, and replaces any old one atomically.

        Examples
        --------
        >>> import tempfile, polyregions as pr
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     pr.partition(pr.Network([pr.Abs([[1]])])).save(f"{folder}/cells.npz")
        ...     pr.Partition.load(f"{folder}/cells.npz")
        <Partition of 2 regions in dimension 1>
        """
        partition_file.write(path, self._arrays | self._facets | self._origin)

    @classmethod
    def load(
        cls, path: PathLike, network: Network | None = None, domain: Domain | None = None
    ) -> "Partition":
        """Read a file that `save` wrote. Any other, or a damaged one, raises `FormatError`.

        A file holds the arrays alone. For ``cells[i]`` and `locate`, give the network and the domain that it
        was made from; any others are refused. A file of version 1 needs them for `halfspaces` and `centroids`
        too, and checking them then takes as long as `partition`.
        """
        result = cls._of(partition_file.read(path))
        result._set(_setting=result._checked_setting(network, domain))
        return result

    def __reduce__(self) -> tuple[Any, ...]:
        return self._of, (self._arrays | self._facets, None, self._setting)

    def __repr__(self) -> str:
        return f"<Partition of {counted(len(self), 'region')} in dimension {self.dimension}>"

    def _repr_html_(self) -> str:
        """The first regions. It reads only what is known already, and starts no search for facets."""
        first = np.arange(min(len(self), _SHOWN_REGIONS))
        columns = {"region": map(str, first), "pattern": map(short, self._expand(first))}
        if "volumes" in self._arrays:
            columns["volume"] = map(rounded, self.volumes[first])
        rows = [*zip(*columns.values(), strict=True), *[["..."] * len(columns)] * (len(self) > len(first))]
        return Grid(list(columns), rows, left=[1], note=repr(self)[1:-1]).html()


def _frozen(arrays: Arrays) -> Arrays:
    return {name: read_only(array) for name, array in arrays.items()}


@spelled_out
def partition(
    network: Network,
    domain: Domain | None = None,
    *,
    rtol: float = 1e-4,
    **keywords: Unpack[ListingKeywords],
) -> Partition:
    """Find all regions, with their patterns, maps, facets, vertices, volumes and adjacency, as arrays.

    This holds the whole result in memory, but no Python object for each region. Every bit of it is the same
    for any number of threads.

    Parameters
    ----------
    network : Network
    domain : Box, Polyhedron or Slice, optional
    rtol : float
        The relative accuracy that is proved of every float, from 1e-15 to 0.1; most are far better. A volume
        is measured against itself, however small; a coordinate against the largest of its vertex; an output's
        slopes and offset against the largest of those; a facet's normal against 1; and its bound, or a
        centroid, against the largest entry of the region's `vertices`. Numbers beyond the range of doubles
        overflow or underflow. On a slanted flat domain, coordinates that others determine are computed from
        those in floats. Lower values take longer, and below about 1e-10 much must be computed exactly.
    threads, progress, timeout, limit
        As for `count_regions`. They do not apply to the adjacency, which is found later.

    Examples
    --------
    >>> import polyregions as pr
    >>> cells = pr.partition(pr.Network([pr.ReLU([[1, 1]], [-1])]), pr.Box([0, 0], [1, 1]), rtol=1e-15)
    >>> cells.vertex_starts.tolist(), cells.volumes.tolist()
    ([0, 3, 6], [0.5, 0.5])
    >>> sorted(cells.vertices[cells.edges[0]].tolist())
    [[0.0, 1.0], [1.0, 0.0]]
    """
    options = Options(**keywords)
    rtol = checked_rtol(rtol)
    chart = checked_chart(network, domain)
    if chart is None:
        return Partition._of(empty_arrays(network, domain, rtol))
    setting = Setting(network, domain)
    with Monitor(options, lambda: tree) as monitor:
        with monitor.setting_up():
            tree = Tree.of(network, chart)
        table, recorded = record_regions(tree, rtol, options, monitor)
    arrays = region_arrays(network, Frame(domain, chart), rtol, recorded)
    starts = arrays.get("vertex_starts") if chart.dimension == 2 else None
    return Partition._of(
        arrays, partial(facet_arrays, table, tree.cells, starts, recorded["cut_ends"]), setting
    )
