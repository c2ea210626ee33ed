"""The search tree of a network on a chart, and the one way to walk it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

from .. import _core
from .._base.polling import poll
from .._geometry.chart import Chart
from .._network.network import Network
from .clock import TimeSlice
from .partial import Answer, Partial


@dataclass(frozen=True)
class Tree:
    """Its leaves are the regions. A *task* names a subtree by the path to it."""

    problem: _core.Problem
    cells: _core.CellKind

    @classmethod
    def of(
        cls,
        network: Network,
        chart: Chart,
        *,
        drop_unused: bool = False,
        classes: Sequence[int] | None = None,
        folding: _core.Folding = _core.Folding.none,
    ) -> Self:
        """The maximum of the outputs in `classes` is one more unit.

        `drop_unused` drops the directions that nothing notices, which keeps the regions but not their shapes.
        `folding` says what must be kept of the outputs, if they are to be rewritten so that floats see more.
        """
        problem = _core.Problem(network._native, chart.native, drop_unused, classes, poll, folding)
        return cls(problem, chart.cells)

    def walk(
        self,
        visit: Callable[[_core.Walk], Answer],
        tasks: Sequence[bytes],
        *,
        threads: int = 1,
        limit: int | None = None,
        go_on: Callable[[int], bool] | None = None,
        time_slice: TimeSlice | None = None,
        certified: bool = True,
    ) -> Partial[Answer]:
        """Visit the tasks until they end, hold more than `limit` regions, or `go_on(regions)` is false.

        The end of `time_slice` stops the walk too.
        """

        def goes_on(regions: int, advanced: bool) -> bool:
            return (go_on is None or go_on(regions)) and (time_slice is None or time_slice.goes_on(advanced))

        if limit is not None and limit >= 2**64 - 1:
            limit = None  # beyond what threads tell each other, so the caller checks it afterwards
        walk = _core.Walk(self.problem, tasks, certified, self.cells, threads, limit, goes_on)
        answer = visit(walk)
        return Partial(answer, walk.regions, walk.unfinished)
