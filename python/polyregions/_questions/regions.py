"""Regions one at a time: listing them, finding one, and what each can tell."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, Unpack

import numpy as np

from .. import _core
from .._algebra.elimination import dot, integer_direction
from .._base.errors import InvalidInputError
from .._base.immutable import Immutable
from .._base.numbers import Array, exact_array, read_only
from .._base.results import Coefficients
from .._geometry.chart import Domain, Vector
from .._geometry.frame import Frame
from .._geometry.polyhedron import Polyhedron
from .._network.network import Network, checked_chart
from .._network.patterns import pattern_text
from .._search.keywords import ListingKeywords, spelled_out
from .._search.options import Options
from .._search.stream import Listing, Stretch, stream
from .._search.tree import Tree
from .classes import Classes, checked_classes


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

    A region holds only its pattern. All else is exact, is computed when first asked for, and works in any
    dimension. Coordinates are a `Slice`'s own, and otherwise the input's. Two regions are equal if they have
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

    def __init__(self) -> None:
        raise TypeError("a Region comes from regions, region_at or another region's neighbors")

    @classmethod
    def _of(cls, setting: Setting, pattern: Any, on_edge: bool | None = None) -> "Region":
        region = cls.__new__(cls)
        region._set(_setting=setting, _states=np.asarray(pattern, np.int32).tobytes(), on_edge=on_edge)
        return region

    @classmethod
    def _restore_setting(cls, network: Network, domain: Domain | None, labels: Any) -> Setting:
        """Here, so that pickles name no private module."""
        return Setting(network, domain, labels and checked_classes(network, labels))

    @cached_property
    def pattern(self) -> tuple[int, ...]:
        """The state of each unit, as in `Network.pattern`. Of equal features, the lowest is named."""
        return tuple(memoryview(self._states).cast("i"))

    @cached_property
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
        """The region's closure."""
        rows = _core.region_rows(self._setting.tree.problem, self.pattern, self._setting.tree.cells)
        return self._setting.frame.polyhedron(rows)

    @cached_property
    def interior_point(self) -> Array:
        """A point of the region, on no edge of it or of the domain, as Fractions.

        Examples
        --------
        >>> import polyregions as pr
        >>> net = pr.Network([pr.ReLU([[1], [1]], [0, -1e-300])])
        >>> [net.pattern(region.interior_point).tolist() for region in pr.regions(net)]
        [[0, 0], [1, 0], [1, 1]]
        """
        return read_only(self.polyhedron.interior_point())

    def neighbors(self) -> list["Region"]:
        """The regions that share a facet with this one, sorted by pattern. Meeting in less does not count.

        Where several units switch on one hyperplane, a neighbour's pattern differs in them all.

        Examples
        --------
        >>> import polyregions as pr
        >>> net = pr.Network([pr.ReLU([[1, 0], [0, 1], [0, -2]])])
        >>> [other.pattern for other in pr.region_at(net, [1, 1]).neighbors()]
        [(0, 1, 0), (1, 0, 1)]
        """
        patterns = _core.region_neighbors(self._setting.tree.problem, self.pattern, self._setting.tree.cells)
        return [self._of(self._setting, pattern) for pattern in sorted(patterns)]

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
        return f"<Region with pattern {pattern_text(self.pattern)}>"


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
    y = setting.frame.to_chart(x)
    filtered = network._filter(exact_array([setting.chart.to_input(y)], "x"))
    if filtered.proved[0]:
        return Region._of(setting, filtered.patterns[0], False)
    return Region._of(setting, *_core.find_region(setting.tree.problem, setting.placement(y)))
