"""The most regions of an architecture: the search for them, and the records."""

from collections.abc import Sequence
from contextlib import closing
from typing import Any

import numpy as np

from .._base.arguments import generator, integer, integers
from .._base.errors import InvalidInputError, StoppedError, UnsupportedError
from .._network.network import Network
from .._questions.counts import count_regions
from .._search.options import Options
from ..bounds import regions_upper_bound, relu_serra_bound
from ..bounds._records import Architecture, records
from ._breeder import Breeder
from ._effort import Best, Effort
from ._rows import Rows, digits, enlarged, in_integers, network_of
from ._seeds import seeds

_SEEDS = 4


def most_regions(
    *,
    inputs: int,
    widths: Sequence[int],
    rank: int | None = None,
    seconds: float | None = None,
    steps: int | None = None,
    rng: Any = None,
    threads: int | None = None,
    progress: bool | None = None,
    timeout: float | None = None,
) -> Best:
    """Search for a network with as many regions on the whole space as its architecture allows.

    The result never has fewer than a construction in `polyregions.bounds.table`, or than the `record` of
    this or a smaller architecture. The search ends early if it meets the best upper bound. Otherwise a
    longer one may find more.

    Parameters
    ----------
    inputs : int
    widths : list of int
        The units of each hidden layer.
    rank : int, optional
        That of maxout units. By default the units are ReLUs.
    seconds : float, optional
        How long to search: 10 seconds, unless `steps` is given. The exact counts at the end come on top.
    steps : int, optional
        How much to search, on all threads together. A step takes about as long as one count in floats. With
        `seconds` too, the first to run out ends the search.
    rng : int or numpy.random.Generator, optional
        With `steps` alone, the same seed gives the same network on any number of threads.
    threads, progress, timeout
        As in `count_regions`. The error of a stop, and the `KeyboardInterrupt` of Ctrl-C, have an attribute
        `best`: the result so far, with larger integers. It is None if there is none yet.

    Returns
    -------
    Best
        The network, and the exact number of its regions. Its weights are integers, as small as we could
        find, and its output is the sum of the last hidden layer.

    Raises
    ------
    UnsupportedError
        With over 10,000 inputs, over 200 features in all, over 8 input directions that the first layer can
        read, or an upper bound of over 10 million regions. A ReLU has one feature, and a maxout unit `rank`.

    Examples
    --------
    >>> import polyregions as pr
    >>> net, count = pr.extremal.most_regions(inputs=2, widths=[3, 3], rank=2, steps=10_000, rng=0)
    >>> count, pr.count_regions(net), pr.bounds.regions_upper_bound(inputs=2, widths=[3, 3], rank=2)
    (49, 49, 49)
    """
    goal = _checked(inputs, widths, rank)
    effort = Effort(steps, seconds, Options(threads=threads, progress=progress, timeout=timeout))
    searched, bound = _within_limits(goal)
    judge = _Judge(goal, effort.options.thread_count)
    breeder = Breeder(
        searched, effort, generator(rng), lambda: effort.watch(max(judge.most, breeder.regions))
    )
    try:
        with closing(effort):
            starts = list(seeds(searched, _SEEDS))
            judge.consider(starts[0])
            starts = [[layer.astype(float) for layer in rows] for rows in starts]
            if judge.most < bound:
                breeder.breed(starts, bound)
            leader = enlarged(breeder.champion, searched) if breeder.regions > judge.most else starts[0]
            for rows in breeder.roundings(leader, max(judge.most, breeder.regions)):
                judge.consider(rows)
            judge.consider_rounded(breeder.champion, breeder.regions)
    except (StoppedError, KeyboardInterrupt) as stop:
        judge.consider_rounded(breeder.champion, breeder.regions)
        vars(stop)["best"] = judge.best
        raise
    assert judge.best is not None
    return judge.best


def record(*, inputs: int, widths: Sequence[int], rank: int | None = None) -> Network:
    """Return the network with the most regions that we have found for an architecture.

    It is like a result of `most_regions`, whose first arguments it takes. Most records are not known to be
    the maximum. An architecture that has none raises `InvalidInputError`.

    Examples
    --------
    >>> import polyregions as pr
    >>> pr.count_regions(pr.extremal.record(inputs=2, widths=[3, 3], rank=2))
    49
    """
    goal = _checked(inputs, widths, rank)
    if goal not in records():
        raise InvalidInputError(
            f"polyregions ships no record for {goal}; search with pr.extremal.most_regions({goal}), "
            "which starts from the records of smaller architectures"
        )
    return network_of([np.array(layer, dtype=object) for layer in records()[goal].layers], goal.rank)


class _Judge:
    """Counts exactly, and keeps the network with the most regions, and of those the smallest integers."""

    def __init__(self, goal: Architecture, threads: int) -> None:
        self.best: Best | None = None
        self.most = 0
        self._goal, self._threads, self._digits = goal, threads, 0.0

    def consider(self, rows: Rows) -> None:
        rows = in_integers(rows)
        network = network_of(enlarged(rows, self._goal), self._goal.rank)
        regions, size = count_regions(network, threads=self._threads, progress=False), digits(rows)
        if (regions, -size) > (self.most, -self._digits):
            self.best, self.most, self._digits = Best(network, regions), regions, size

    def consider_rounded(self, rows: Rows, regions: int) -> None:
        """The quick way to integers, for units of norm 1, unless so many regions are in hand."""
        for bits in (10, 16, 24, 52):
            if self.most < regions:
                self.consider([np.round(layer * 2.0**bits) / 2.0**bits for layer in rows])


def _checked(inputs: int, widths: Sequence[int], rank: int | None) -> Architecture:
    sizes = integer("inputs", inputs), tuple(integers("widths", widths))
    return Architecture(*sizes, None if rank is None else integer("rank", rank))


def _within_limits(goal: Architecture) -> tuple[Architecture, int]:
    """The architecture without the inputs that its first layer cannot use, and its upper bound."""

    def require(what: str, value: int, limit: int) -> int:
        if value > limit:
            raise UnsupportedError(
                f"most_regions allows at most {limit:,} {what}, and this architecture has more; for larger "
                "ones, see pr.constructions, or climb pr.count_regions with pr.extremal.search"
            )
        return value

    require("inputs", goal.inputs, 10_000)
    require("features in all (units times rank)", sum(goal.widths) * goal.features, 200)
    inputs, widths, rank = goal
    inputs = require("input directions that the first layer reads", min(inputs, widths[0] * goal.features), 8)
    if rank is None:
        bound = relu_serra_bound(inputs=inputs, widths=widths)
    else:
        bound = regions_upper_bound(inputs=inputs, widths=widths, rank=rank)
    return goal._replace(inputs=inputs), require("regions by the upper bound", bound, 10**7)
