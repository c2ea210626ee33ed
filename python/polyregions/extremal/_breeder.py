"""The search in floats: populations that grow layer by layer, of which the better ones go on."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

import numpy as np

from .. import _core
from ..bounds._records import Architecture
from ._effort import Effort
from ._rows import Rows, digits, enlarged

_SEARCHING = 0.9  # the share of the budget that comes before rounding
_ROUNDINGS = 8  # at a time
_MOST_TRIES = 64
_SCALES = 30  # about the steps that one try takes for a unit
_FREE_WORK = 3e6  # steps times regions, which rounding may take however small the budget is


class _Ended(Exception):
    pass


class Breeder:
    """All choices are made here, between the rounds of climbs. So they do not depend on the threads."""

    def __init__(
        self, goal: Architecture, effort: Effort, rng: np.random.Generator, watch: Callable[[], object]
    ) -> None:
        self.champion: Rows = []
        self.regions = 0  # of the champion, by the float guide
        self._goal, self._effort, self._rng, self._watch = goal, effort, rng, watch
        # A budget of steps must give one result, while one of seconds should keep every thread busy.
        self._least_size = effort.options.thread_count if effort.steps == math.inf else 1

    def breed(self, seeds: Sequence[Rows], bound: int) -> None:
        """Start again and again, with ever larger populations: from the seeds, nothing, or the champion.

        Many short lives find more than a few long ones, since the first layers soon settle for good.
        """
        with suppress(_Ended):
            for era in itertools.count():
                size = max(self._least_size, 4 << min(era // 2, 4))
                pace = 4 * 1.15 ** min(era, 15)
                kept = len(self._goal.widths)
                population = list(seeds)
                if era or not seeds:
                    kept = 0 if era % 2 else min(int(self._rng.integers(kept)) + 1, len(self.champion))
                    population = [self.champion[:kept]]
                for stage in self._stages(kept):
                    starts = [self._grown(rows, stage) for rows in _repeated(population, size)]
                    population, _ = self._select(starts, 1.5 * pace, bound)
                before, regions = -1, 0
                while regions > before:
                    before = regions
                    population, regions = self._select(_repeated(population, size), pace, bound)

    def roundings(self, rows: Rows, regions: int) -> Iterator[Rows]:
        """Ever better versions in integers, each rounded from the last, while their budget lasts."""
        effort, share = self._effort, 1 - _SEARCHING
        steps = max(share * effort.steps, _FREE_WORK / regions)
        deadline = effort.options.clock.seconds + share * effort.seconds
        top, tries, goes_on = (0, 0.0), 1, True
        while goes_on and tries <= _MOST_TRIES:
            steps -= tries * _SCALES * _ROUNDINGS * sum(self._goal.widths)
            if steps < 0:
                return
            starts = [self._on_axes(rows) if index % 2 else rows for index in range(_ROUNDINGS)]
            climbs = [_core.Climb(start, self._seed(), rounding_tries=tries) for start in starts]
            goes_on = self._run(climbs, deadline)
            best = max(climbs, key=_merit)
            if _merit(best) > top:
                top = _merit(best)
                yield best.layers
                rows = best.layers if best.regions >= regions else rows
                tries = max(tries, 4)
            else:
                tries *= 2

    def _stages(self, kept: int) -> Iterator[Architecture]:
        """Two units show how well the layers before them fold, and the others can then follow their path."""
        widths = self._goal.widths
        for depth in range(kept, len(widths)):
            for width in sorted({min(2, widths[depth]) if depth else widths[0], widths[depth]}):
                yield self._goal._replace(widths=(*widths[:depth], width))

    def _grown(self, rows: Rows, stage: Architecture) -> Rows:
        grown = enlarged(rows, stage)
        if 0 < len(rows) < len(grown):
            # What was the last layer had no reason to prefer one of several outputs with the same walls.
            layer = grown[len(rows) - 1]
            if stage.rank is None:
                layer *= self._rng.choice([-1, 1], (len(layer), 1, 1))
            else:
                layer -= self._rng.dirichlet(np.ones(stage.rank), (len(layer), 1)) @ layer
        return grown

    def _select(self, starts: Sequence[Rows], pace: float, bound: int) -> tuple[list[Rows], int]:
        """Anneal each for `pace` steps a parameter. Return the best quarter, and the most regions."""
        left = _SEARCHING * self._effort.steps - self._effort.taken
        if self.regions >= bound or left < 1 or self._effort.share >= _SEARCHING:
            raise _Ended
        steps = math.ceil(min(pace * sum(layer.size for layer in starts[0]), left / len(starts)))
        heats = 0.015 * 2 ** self._rng.uniform(-1, 1, len(starts))
        climbs = [
            _core.Climb(rows, self._seed(), steps, heat) for rows, heat in zip(starts, heats, strict=True)
        ]
        try:
            self._run(climbs, _SEARCHING * self._effort.seconds)
        finally:
            climbs.sort(key=lambda climb: -climb.regions)
            if climbs[0].regions > self.regions:
                self.champion, self.regions = climbs[0].layers, climbs[0].regions
        self._effort.taken += steps * len(climbs)
        return [climb.layers for climb in climbs[: math.ceil(len(climbs) / 4)]], climbs[0].regions

    def _run(self, climbs: Sequence[_core.Climb], deadline: float) -> bool:
        """Whether they all end before that second."""

        def poll() -> None:
            self._watch()
            if self._effort.options.clock.seconds >= deadline:
                raise _Ended

        with suppress(_Ended):
            poll()
            _core.run_climbs(climbs, self._effort.options.thread_count, poll)
            return True
        return False

    def _on_axes(self, rows: Rows) -> Rows:
        """In coordinates in which some of the first walls are the sides of the standard simplex."""
        first, inputs = rows[0], self._goal.inputs
        walls = first if self._goal.rank is None else first[:, 1:] - first[:, :1]
        walls = self._rng.permutation(walls.reshape(-1, inputs + 1))
        if len(walls) < inputs:
            return rows
        change = np.linalg.pinv(np.vstack([walls[:inputs], np.eye(inputs + 1)[-1]]))
        if len(walls) > inputs and (slant := abs(walls[inputs] @ change)).min() > 1e-9:
            change *= slant[-1] / slant
        return [first @ change, *rows[1:]]

    def _seed(self) -> int:
        return int(self._rng.integers(2**63))


def _repeated(population: Sequence[Rows], size: int) -> list[Rows]:
    return list(itertools.islice(itertools.cycle(population), size))


def _merit(climb: _core.Climb) -> tuple[int, float]:
    return climb.regions, -digits(climb.layers) if climb.regions else 0
