"""Regions one at a time: listing them, finding one, and what each can tell."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, Unpack

import numpy as np

from .. import _core
from .._algebra.elimination import dot, integer_direction
from .._algebra.exact import nonzero
from .._base.arguments import checked_rtol, flag
from .._base.display import short, shown_briefly
from .._base.errors import InvalidInputError
from .._base.immutable import Immutable
from .._base.numbers import Array, exact_array, ieee, read_only, to_fractions, to_integers
from .._base.polling import poll
from .._base.results import Coefficients
from .._geometry.chart import Domain, Vector
from .._geometry.constraints import Constraints
from .._geometry.frame import Frame
from .._geometry.polyhedron import Polyhedron
from .._geometry.slice import Slice
from .._network.linearization import rival_tests
from .._network.network import Network, checked_chart
from .._search.chores import Chores
from .._search.keywords import ListingKeywords, spelled_out
from .._search.options import Options
from .._search.stream import Listing, Stretch, stream
from .._search.tree import Tree
from .classes import Classes, checked_classes
from .halfspaces import Halfspaces, halfspaces_of, is_convolutional
from .inscribed_ball import Ball, BallSearch
from .region_facets import FacetSearch, without_repeats
from .walls import Walls

_FEW_COORDINATES = 6  # up to which cells list their vertices, and so their facets
_SMALL_PROGRAM = 1_000_000  # units times the square of their rank, up to which the walk's cells are quicker
_CROSSED_AT_ONCE = 64  # facets, by one thread


class Setting:
    """A network on a domain that is not empty, shared by its regions or faces. `classes` may compete."""

    def __init__(self, network: Network, domain: Domain | None, classes: Classes | None = None) -> None:
        chart = checked_chart(network, domain)
        if chart is None:
            raise InvalidInputError("the domain is empty, so no point lies in it")
        self.network, self.domain, self.chart, self.classes = network, domain, chart, classes

    @cached_property
    def frame(self) -> Frame:
        return Frame(self.domain, self.chart, self.network.input_shape)

    @cached_property
    def tree(self) -> Tree:
        return Tree.of(self.network, self.chart, classes=self.classes.outputs if self.classes else None)

    @cached_property
    def narrow_tree(self) -> Tree:
        """Without the directions that nothing notices. Its regions have the same neighbours."""
        if self.chart.dimension <= _FEW_COORDINATES:
            return self.tree
        return Tree.of(self.network, self.chart, drop_unused=True)

    @cached_property
    def narrowed(self) -> "Setting":
        """One whose regions have the same patterns and neighbours, and fewer coordinates if that is easy.

        On the whole space, independent features of the first layer can take any values, and so be the inputs.
        """
        first, *later = self.network.layers
        is_only_reader = not any(0 in sources for sources in self.network._sources[1:])
        if self.domain is not None or first._is_sparse or first.sources or not is_only_reader:
            return self
        weights = first.weights.reshape(-1, first.inputs)  # type: ignore[union-attr]
        varies = nonzero(weights).any(axis=1)
        if not _FEW_COORDINATES < varies.sum() < first.inputs:
            return self
        if _core.first_suspect(to_integers(weights[varies])[0].tolist()) is not None:
            return self
        identity = np.eye(len(weights))[:, varies].reshape(*first.biases.shape, -1)
        return Setting(Network([first._with_matrix(exact_array(identity, "W")), *later]), None)

    def is_small(self, dimension: int) -> bool:
        units = self.network._pattern_length
        return dimension <= _FEW_COORDINATES or units * min(units, dimension) ** 2 <= _SMALL_PROGRAM

    def region_at(self, y: Vector) -> "Region":
        filtered = self.network._filter(exact_array([self.chart.to_input(y)], "x"))
        if filtered.proved[0]:
            return Region._of(self, filtered.patterns[0], False)
        return Region._of(self, *_core.find_region(self.tree.problem, self.placement(y)))

    def placement(self, y: Vector) -> list[Vector]:
        """A homogeneous point, then a first step inwards if steps along the axes would leave the domain."""
        inside, point = self.frame.constraints, (*y, Fraction(1))
        homogeneous = integer_direction(point)
        leaves = any(x == bound for x, bound in zip(y, inside.upper, strict=True)) or any(
            dot(row, homogeneous) == 0 and next(filter(None, row)) < 0 for row in inside.rows
        )
        inwards = (*(c - x for c, x in zip(self.chart.interior, y, strict=True)), Fraction(0))
        return [point, inwards] if leaves else [point]

    def __reduce__(self) -> tuple[Any, ...]:
        return Region._restore_setting, (self.network, self.domain, self.classes and self.classes.labels)


class Region(Immutable):
    """An open convex part of the domain on which every unit keeps its state. See `regions` and `region_at`.

    A region holds only its pattern. All else is computed when first asked for, and works in any dimension.
    Coordinates are a `Slice`'s own, and otherwise the input's. Two regions are equal if they have
    the same network, domain and pattern.

    Attributes
    ----------
    on_edge : bool or None
        For a region from `region_at`, whether the point lies on its edge. Otherwise None.

    Examples
    --------
    >>> import polyregions as pr
    >>> net = pr.Network([pr.ReLU([[1, 0], [0, 1]]), pr.Linear([[2, 3]], [1])])
    >>> region = pr.region_at(net, [1, -1], pr.Box.cube(2, 4))
    >>> region
    <Region with pattern (1, 0)>
    >>> region.polyhedron
    Polyhedron([[-1, 0], [0, -1], [1, 0], [0, 1]], [0, 4, 4, 0])
    """

    on_edge: bool | None
    _setting: Setting
    _states: bytes  # of int32, which take a fraction of a tuple's time and memory
    _known_rivals: Array | None = None

    def __init__(self) -> None:
        raise TypeError("a Region comes from regions, region_at or another region's neighbors")

    @classmethod
    def _of(cls, setting: Setting, pattern: Any, on_edge: bool | None = None) -> "Region":
        states = np.asarray(pattern, np.int32).tobytes()
        return cls._holding(_setting=setting, _states=states, on_edge=on_edge)

    @classmethod
    def _restore_setting(cls, network: Network, domain: Domain | None, labels: Any) -> Setting:
        """Here, so that pickles name no private module."""
        return Setting(network, domain, labels and checked_classes(network, labels))

    @cached_property
    def pattern(self) -> tuple[int, ...]:
        """The state of each unit, as in `Network.pattern`. Of equal features, the lowest is named."""
        return tuple(memoryview(self._states).cast("i"))

    @cached_property
    @shown_briefly
    def affine_map(self) -> Coefficients:
        """``(A, b)`` of Fractions, such that the network is ``A @ x + b`` here.

        On a flat domain, A has zero columns for the coordinates that the others determine. So two regions
        have equal arrays just when their maps agree on the domain.

        Examples
        --------
        >>> import polyregions as pr
        >>> A, b = pr.region_at(pr.Network([pr.Abs([[1, 2]], ["1/2"])]), [-1, -1]).affine_map
        >>> A.tolist(), b.tolist()
        ([[Fraction(-1, 1), Fraction(-2, 1)]], [Fraction(-1, 2)])
        """
        self._setting.network._refuse_ending("an affine map")
        forms = np.array(_core.region_outputs(self._setting.tree.problem, self.pattern), dtype=object)
        slopes = self._setting.frame.gradients(forms[:, :-1], Fraction(0))
        return Coefficients(read_only(slopes), read_only(forms[:, -1]))

    @cached_property
    def polyhedron(self) -> Polyhedron:
        """The region's closure. With many coordinates, its rationals are made only when they are needed."""
        frame, closure = self._setting.frame, _Closure(self._of(self._setting, self.pattern))
        if len(frame.free) <= _FEW_COORDINATES:
            return Polyhedron._of(closure.constraints())
        return Polyhedron._when_needed(closure, frame.size, len(frame.free))

    @cached_property
    @shown_briefly
    def interior_point(self) -> Array:
        """A point of the region, on no edge of it or of the domain, as Fractions.

        Examples
        --------
        >>> import polyregions as pr
        >>> net = pr.Network([pr.ReLU([[1], [1]], [0, -1e-300])])
        >>> [net.pattern(region.interior_point).tolist() for region in pr.regions(net)]
        [[0, 0], [1, 0], [1, 1]]
        """
        found = _Closure(self).interior()
        return read_only(self.polyhedron.interior_point() if found is None else np.array(found, dtype=object))

    @ieee
    def halfspaces(
        self,
        *,
        minimal: bool = False,
        threads: int | None = None,
        progress: bool | None = None,
        timeout: float | None = None,
    ) -> Halfspaces:
        """The inequalities ``A @ x <= b`` of the region's closure, in floats, and the unit of each.

        There is a row for each end of a unit's piece and for each losing feature of a maximum, in the units'
        order, less those that are constant. The domain's sides follow, with layer and unit -1. Which rows
        there are is exact. Each entry is proved to match a multiple of the true row to within 1e-6 times
        the 1-norm of its row of ``[A, b]``, and most are right to rounding. On a flat domain the rows hold
        within its affine hull, whose equations are not among them, and `A` has zero columns as in
        `affine_map`.

        Parameters
        ----------
        minimal : bool
            Give just one row for each facet. Where several units share one it names the first, and on the
            domain's boundary it names none. That the other rows are redundant is proved.
        threads, progress, timeout
            As for `count_regions`. NumPy's BLAS may run further threads of its own.

        Returns
        -------
        Halfspaces
            ``(A, b, layers, units)``. If the network begins with a convolution or other sparse weights, and
            the domain is no `Slice`, `A` is a ``csr_array``, which needs SciPy.

        Examples
        --------
        >>> import polyregions as pr
        >>> region = pr.region_at(pr.Network([pr.ReLU([[2], [1]], [0, 1])]), [1], pr.Box([-5], [5]))
        >>> region.halfspaces().b
        array([0., 1., 5., 5.])
        >>> A, b, layers, units = region.halfspaces(minimal=True)
        >>> A.tolist(), b.tolist(), layers.tolist(), units.tolist()
        ([[-1.0], [1.0]], [0.0, 5.0], [0, -1], [0, -1])
        """
        setting, options = self._setting, Options(threads, progress, timeout)
        sparse = is_convolutional(setting.network) and not isinstance(setting.domain, Slice)
        with Chores(options, " walls").watched() as chores:
            rivals = self._facet_rivals(chores) if flag("minimal", minimal) else None
            walls = self._walls(rivals, sparse)
            flags = walls.present
            if minimal and (sides := flags & ~walls.of_units).any():
                flags = FacetSearch(self._walls(rivals) if sparse else walls, sides, chores).run()
            return halfspaces_of(walls, flags, setting.network, setting.frame, sparse)

    @ieee
    def inscribed_ball(
        self,
        *,
        rtol: float = 1e-6,
        threads: int | None = None,
        progress: bool | None = None,
        timeout: float | None = None,
    ) -> Ball:
        """The largest Euclidean ball in the region's closure, as ``(center, radius)``.

        It is proved to lie inside, and no ball's radius is over ``1 + rtol`` times its own. The centre is of
        floats, or of Fractions where floats would not do. On a flat domain the ball has the domain's
        dimension, and on a single point its radius is 0. If the region holds balls of every size, the answer
        is ``(None, inf)``.

        Parameters
        ----------
        rtol : float
            From 1e-15 to 0.1. With hundreds of inputs, one below about 1e-9 takes far longer.
        threads, progress, timeout
            As for `halfspaces`.

        Examples
        --------
        >>> import polyregions as pr
        >>> net = pr.Network([pr.ReLU([[3, 4]], [-12])])
        >>> pr.region_at(net, [1, 1], pr.Box([0, 0], [9, 9])).inscribed_ball()
        Ball(center=[1.0, 1.0], radius=1.0)
        """
        frame, rtol = self._setting.frame, checked_rtol(rtol)
        with Chores(Options(threads, progress, timeout), " steps").watched() as chores:
            if len(frame.free) <= _FEW_COORDINATES:
                search = BallSearch(self._walls(self._facet_rivals(chores)), frame.slant, rtol, chores)
                centre, radius = search.in_rationals() if frame.free else Ball(np.empty(0), 0.0)
            else:
                search = BallSearch(self._walls(), frame.slant, rtol, chores)
                centre, radius = search.in_doubles() or search.in_rationals()
        if centre is not None:
            centre = exact_array(frame.point(to_fractions(centre).tolist()), "center")
        return Ball(centre, radius)

    @ieee
    @shown_briefly
    def neighbors(
        self, *, threads: int | None = None, progress: bool | None = None, timeout: float | None = None
    ) -> list["Region"]:
        """The regions that share a facet with this one, sorted by pattern. Meeting in less does not count.

        Where several units switch on one hyperplane, a neighbour's pattern differs in them all.

        Parameters
        ----------
        threads, progress, timeout
            As for `halfspaces`.

        Examples
        --------
        >>> import polyregions as pr
        >>> net = pr.Network([pr.ReLU([[1, 0], [0, 1], [0, -2]])])
        >>> [other.pattern for other in pr.region_at(net, [1, 1]).neighbors()]
        [(0, 1, 0), (1, 0, 1)]
        """
        with Chores(Options(threads, progress, timeout), " walls").watched() as chores:
            rivals, problem = self._facet_rivals(chores).tolist(), self._setting.narrowed.narrow_tree.problem
            patterns: list[list[int]] = []
            chores.count(len(rivals), patterns.__len__)
            chores.map(
                lambda batch: patterns.extend(_core.patterns_beyond(problem, self.pattern, batch, poll)),
                (
                    rivals[first : first + _CROSSED_AT_ONCE]
                    for first in range(0, len(rivals), _CROSSED_AT_ONCE)
                ),
            )
        return [self._of(self._setting, pattern) for pattern in sorted(patterns)]

    def _walls(self, only: Array | None = None, sparse: bool = False) -> Walls:
        """Those of all units, or of some rivals, and the domain's."""
        setting = self._setting
        tests, rivals = rival_tests(
            setting.network, setting.chart, np.frombuffer(self._states, np.int32), sparse
        )
        if only is not None:
            chosen = np.flatnonzero(np.isin(rivals @ [1 << 32, 1], only @ [1 << 32, 1]))
            tests, rivals = tests.take(chosen), rivals[chosen]

        def find_rows(wanted: list[Any]) -> list[list[int]]:
            return _core.rival_rows(setting.tree.problem, self.pattern, wanted, poll)

        return Walls(tests, rivals, setting.chart.constraints, find_rows)

    def _facet_rivals(self, chores: Chores) -> Array:
        """For each facet that has a neighbour, the first entry of the pattern that changes, and its rival."""
        if self._known_rivals is not None:
            return self._known_rivals
        setting = self._setting.narrowed
        tree = setting.narrow_tree
        if setting.is_small(tree.problem.dimension):
            found = _core.facet_rivals(tree.problem, self.pattern, tree.cells, poll)
            rivals = np.array(found, dtype=np.int64).reshape(-1, 2)
        else:
            walls = without_repeats(self._of(setting, self.pattern)._walls())
            is_facet = FacetSearch(walls, walls.of_units, chores).run() & walls.of_units
            rivals = walls.names[is_facet[: len(walls)]]
        self._set(_known_rivals=rivals)
        return rivals

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Region):
            return NotImplemented
        a, b = self._setting, other._setting
        return self._states == other._states and (a.network, a.domain) == (b.network, b.domain)

    def __hash__(self) -> int:
        return hash(self._states)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._of, (self._setting, self.pattern, self.on_edge)

    def __repr__(self) -> str:
        return f"<Region with pattern {short(self.pattern)}>"


@dataclass(frozen=True)
class _Closure:
    """What the polyhedron of a region asks it."""

    region: Region

    @ieee
    def constraints(self) -> Constraints:
        setting = self.region._setting
        if setting.is_small(setting.chart.dimension):
            rows: Any = _core.region_rows(setting.tree.problem, self.region.pattern, setting.tree.cells)
        else:
            with np.errstate(all="ignore"):
                walls = self.region._walls()
            rows = walls.exact(np.flatnonzero(walls.of_units))
        return setting.frame.polyhedron(rows)._constraints

    def holds(self, point: Array) -> bool | None:
        setting = self.region._setting
        if (y := setting.frame.find(point)) is None:
            return False
        holder = setting.region_at(y)
        return True if holder._states == self.region._states else None if holder.on_edge else False

    @ieee
    def interior(self) -> list[Fraction] | None:
        setting = self.region._setting
        if setting.is_small(setting.chart.dimension):
            return None
        with np.errstate(all="ignore"):
            y = self.region._walls().interior()
        return None if y is None else list(setting.frame.point(to_fractions(y).tolist()))


@dataclass(frozen=True)
class _Patterns(Listing[Array]):
    def answer(self, walk: _core.Walk) -> list[Stretch[Array]]:
        return [Stretch(start, patterns) for start, patterns in _core.list_patterns(walk)]


@spelled_out
def regions(
    network: Network, domain: Domain | None = None, **keywords: Unpack[ListingKeywords]
) -> Iterator[Region]:
    """Iterate over the regions that `count_regions` counts.

    The search runs only as far as the loop does, and its memory does not grow with the count. The order
    depends on the network and the domain alone. To have all regions at once, `partition` is much faster.

    Parameters
    ----------
    network : Network
    domain : Box, Polyhedron or Slice, optional
    threads, progress
        As for `count_regions`.
    timeout : float, optional
        Seconds of searching after which to raise `TimeLimitError`. Time in the loop's body does not count.
    limit : int, optional
        If there are more regions, raise `RegionLimitError` after so many.

    Examples
    --------
    >>> import polyregions as pr
    >>> net = pr.Network([pr.ReLU([[1, 0], [1, 1]])])
    >>> [(r.pattern, str(r.polyhedron.volume())) for r in pr.regions(net, pr.Box.cube(2, 1))]
    [((0, 0), '3/2'), ((0, 1), '1/2'), ((1, 0), '1/2'), ((1, 1), '3/2')]
    """
    options = Options(**keywords)
    chart = checked_chart(network, domain)
    if chart is None:
        return iter(())
    setting = Setting(network, domain)
    return (Region._of(setting, pattern) for pattern in stream(_Patterns(), network, chart, options))


def region_at(network: Network, x: Any, domain: Domain | None = None) -> Region:
    """The region that holds a point. It takes one pass through the network, and no linear program.

    The result's `on_edge` says whether features tie at `x` that do not agree on the whole region. Inside the
    domain, that is when `x` lies on the closures of several regions. It then belongs to the one entered by a
    tiny step along the first axis, a far tinier one along the second, and so on, as in `Network.pattern`.
    The steps stay in the domain: a flat one has its own axes, and where they would cross its boundary, a
    step inwards comes first.

    Parameters
    ----------
    network : Network
    x : array_like
        One point of the domain or its boundary. On a `Slice` it is in the slice's own coordinates.
    domain : Box, Polyhedron or Slice, optional

    Examples
    --------
    >>> import polyregions as pr
    >>> net = pr.Network([pr.ReLU([[1, 0], [0, 1]])])
    >>> region = pr.region_at(net, [0, -1])
    >>> region.pattern, region.on_edge
    ((1, 0), True)
    """
    setting = Setting(network, domain)
    return setting.region_at(setting.frame.to_chart(x))
