"""The counts that refine `count_regions`: by layer, bounded regions, faces and boundary pieces."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate, zip_longest
from typing import Unpack

from .. import _core
from .._geometry.chart import Domain
from .._network.layers import Linear
from .._network.network import Network, checked_chart
from .._search.fold import run
from .._search.keywords import SearchKeywords, spelled_out
from .._search.options import Options
from .._search.question import Question, Regions
from .classes import checked_classes


class Counts(Question[tuple[int, ...]]):
    def combine(self, first: tuple[int, ...], second: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(a + b for a, b in zip_longest(first, second, fillvalue=0))


@dataclass(frozen=True)
class RegionsByStage(Counts):
    """The regions of the whole network, and then those that enter each non-linear layer."""

    name = "RegionsByStage"

    def answer(self, walk: _core.Walk) -> tuple[int, ...]:
        walk.count()
        return walk.regions, *walk.entered


@dataclass(frozen=True)
class BoundedRegions(Regions):
    name = "BoundedRegions"

    def answer(self, walk: _core.Walk) -> int:
        return _core.count_bounded_regions(walk)


@dataclass(frozen=True)
class FaceCounts(Counts):
    name = "FaceCounts"

    def answer(self, walk: _core.Walk) -> tuple[int, ...]:
        return tuple(_core.count_faces(walk))


@dataclass(frozen=True)
class BoundaryPieces(Regions):
    name = "BoundaryPieces"

    outputs: tuple[int, ...]

    def competing_classes(self) -> tuple[int, ...]:
        return self.outputs

    def answer(self, walk: _core.Walk) -> int:
        return _core.count_boundary_pieces(walk)


@spelled_out
def count_regions_by_layer(
    network: Network, domain: Domain | None = None, **keywords: Unpack[SearchKeywords]
) -> list[int]:
    """Count the regions after each layer, in the time that `count_regions` takes.

    Parameters
    ----------
    network, domain, threads, progress, timeout, limit, executor, checkpoint
        As for `count_regions`.

    Returns
    -------
    list of int
        One for each of ``network.layers``: entry k is ``count_regions(network[:k + 1], domain)``. So the
        list never falls, and a `Linear` layer repeats the count before it.

    Examples
    --------
    >>> import polyregions as pr
    >>> net = pr.Network([pr.Abs([[1]], [0]), pr.Abs([[1]], [-1]), pr.Linear([[3]])])
    >>> pr.count_regions_by_layer(net)
    [2, 4, 4]
    """
    options = Options(**keywords)
    chart = checked_chart(network, domain)
    if chart is None:
        return [0] * len(network.layers)
    regions, *entered = run(RegionsByStage(), network, chart, options)
    after = [*entered, regions]
    return [after[stages] for stages in accumulate(int(not isinstance(x, Linear)) for x in network.layers)]


@spelled_out
def count_bounded_regions(
    network: Network, domain: Domain | None = None, **keywords: Unpack[SearchKeywords]
) -> int:
    """Count the regions that hold no ray.

    A region is a part of the domain, so on a bounded domain all are bounded.

    Parameters
    ----------
    network, domain, threads, progress, timeout, limit, executor, checkpoint
        As for `count_regions`. `limit` is on all regions, bounded or not.

    Examples
    --------
    Three lines enclose one triangle.

    >>> import polyregions as pr
    >>> pr.count_bounded_regions(pr.Network([pr.ReLU([[1, 0], [0, 1], [1, 1]], [0, 0, -1])]))
    1
    """
    options = Options(**keywords)
    chart = checked_chart(network, domain)
    if chart is None:
        return 0
    if None not in chart.lower + chart.upper:
        return run(Regions(), network, chart, options)
    return run(BoundedRegions(), network, chart, options)


@spelled_out
def count_faces(
    network: Network, domain: Domain | None = None, **keywords: Unpack[SearchKeywords]
) -> list[int]:
    """Count the faces of each codimension: regions, the facets between them, and so on down to vertices.

    A face is a non-empty set of all the domain's points that share every unit's state, ties included. The
    domain is open, so its own sides and corners are not faces. For generic weights, the faces of
    codimension r are the r-partial activation regions of Tseran and Montufar (2021). `faces` lists them.

    Parameters
    ----------
    network, domain, threads, progress, timeout, limit, executor, checkpoint
        As for `count_regions`. `limit` is on regions, not on faces.

    Returns
    -------
    list of int
        One for each codimension from 0 to the dimension of the domain. Their alternating sum is 1. An empty
        domain gives an empty list.

    Examples
    --------
    Three lines in general position, and three through one point:

    >>> import polyregions as pr
    >>> W = [[1, 0], [0, 1], [1, 1]]
    >>> pr.count_faces(pr.Network([pr.ReLU(W, [0, 0, -1])]))
    [7, 9, 3]
    >>> pr.count_faces(pr.Network([pr.ReLU(W, [0, 0, 0])]))
    [6, 6, 1]
    """
    options = Options(**keywords)
    chart = checked_chart(network, domain)
    if chart is None:
        return []
    counts = run(FaceCounts(), network, chart, options)
    return [*counts, *[0] * (chart.dimension + 1 - len(counts))]


@spelled_out
def count_boundary_pieces(
    network: Network,
    domain: Domain | None = None,
    *,
    classes: Iterable[int] | None = None,
    **keywords: Unpack[SearchKeywords],
) -> int:
    """Count the flat pieces of the decision boundary.

    The outputs are treated as one more maxout unit, and the lowest index wins a tie. A piece is a face of
    codimension 1 of that network with different winners on its two sides. So pieces in neighbouring regions
    count separately even if they are collinear, and outputs that touch without crossing make no piece.
    A single output is class 1, and competes with the constant 0 as class 0.

    Parameters
    ----------
    classes : iterable of int, optional
        Only these compete. Their order and repeats do not matter, and one class alone has no boundary.
    network, domain, threads, progress, timeout, limit, executor, checkpoint
        As for `count_regions`. `limit` is on the regions of the network with that one more unit.

    Examples
    --------
    ``|x| + |y| - 1`` changes sign on the four sides of a square, while ``|x| + |y|`` only touches zero.

    >>> import polyregions as pr
    >>> hidden = pr.Abs([[1, 0], [0, 1]])
    >>> pr.count_boundary_pieces(pr.Network([hidden, pr.Linear([[1, 1]], [-1])]))
    4
    >>> pr.count_boundary_pieces(pr.Network([hidden, pr.Linear([[1, 1]], [0])]))
    0
    """
    options = Options(**keywords)
    chart = checked_chart(network, domain)
    competing = checked_classes(network, classes)
    if chart is None or not competing.compete:
        return 0
    return run(BoundaryPieces(competing.outputs), network, chart, options)
