"""The steepest slope of a network."""

import math
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import count
from typing import Any, TypeAlias, Unpack

import numpy as np

from .. import _core
from .._algebra.elimination import left_inverse
from .._base.arguments import checked_norm, checked_rtol
from .._base.display import shown_briefly
from .._base.errors import StoppedError, TimeLimitError, UnsupportedError
from .._base.numbers import Extended, ieee, to_fractions
from .._base.results import Range
from .._geometry.chart import Chart, Domain, Vector
from .._geometry.frame import Frame
from .._geometry.slice import Slice
from .._network.network import Network, check_values, checked_chart
from .._search.clock import Clock
from .._search.fold import run
from .._search.keywords import SearchKeywords, spelled_out
from .._search.monitor import Monitor
from .._search.options import Options
from .._search.partial import ROOT, Answer, Partial
from .._search.question import Question
from .._search.tree import Tree
from .extremes import checked_output

_MOST_SIGNED_OUTPUTS = 16
_SHARE_FOR_THE_SEARCH = 0.75  # of a timeout; the rest narrows the bounds
_BRIEFLY = 0.2  # seconds that each of the first bounds may take, even after the timeout
_FEW_SAMPLES, _SAMPLES_AT_A_STOP = 128, 4096
_SAMPLES_PER_SECOND, _PRODUCTS_PER_SECOND = 1e5, 4e9  # roughly

# The norm of some region's Jacobian, and the highest bound of a cell that was skipped.
_Slopes: TypeAlias = tuple[Extended, float]


@dataclass(frozen=True)
class _SlopeQuestion(Question[Answer]):
    prunes = True
    needs_geometry = True

    outputs: tuple[int, ...]
    norm: float
    flatness: tuple[Vector, ...]  # see _flatness

    def search(
        self,
        walk: _core.Walk,
        known: Extended,
        *,
        rtol: float = 0,
        level: float = 0,
        samples: float = 0,
        seed: int = 0,
    ) -> _Slopes:
        """Skip the cells whose bound is within `rtol` of the record, or at most `level`."""
        return _core.find_slopes(
            walk, self.outputs, self.norm, self.flatness, known, rtol, level, samples, seed
        )

    def bounds(self, tree: Tree, partial: Partial[Answer]) -> tuple[Any, Any]:
        return tree, partial  # for _Bracket


@dataclass(frozen=True)
class Lipschitz(_SlopeQuestion[Extended]):
    name = "Lipschitz"

    def answer(self, walk: _core.Walk) -> Extended:
        return self.improve(walk, Fraction(0))

    def improve(self, walk: _core.Walk, known: Extended) -> Extended:
        return self.search(walk, known)[0]

    def combine(self, first: Extended, second: Extended) -> Extended:
        return max(first, second)


@dataclass(frozen=True)
class LipschitzWithin(_SlopeQuestion[_Slopes]):
    name = "LipschitzWithin"

    rtol: float

    def answer(self, walk: _core.Walk) -> _Slopes:
        return self.improve(walk, (Fraction(0), 0.0))

    def improve(self, walk: _core.Walk, known: _Slopes) -> _Slopes:
        return self.search(walk, known[0], rtol=self.rtol, samples=0 if known[0] else _FEW_SAMPLES)

    def combine(self, first: _Slopes, second: _Slopes) -> _Slopes:
        return max(first[0], second[0]), max(first[1], second[1])


class _Bracket:
    """Narrows the bounds of a stopped search, until `deadline` on the options' clock."""

    def __init__(self, question: _SlopeQuestion[Any], rtol: float, options: Options, deadline: float) -> None:
        self._question, self._rtol, self._options, self._deadline = question, rtol, options, deadline
        self._lower: Extended = Fraction(0)
        self._upper = math.inf  # for the regions that are steeper than _lower

    @property
    def seconds_left(self) -> float:
        return max(0, self._deadline - self._options.clock.seconds)

    @ieee
    def bounds(self) -> Range[Extended]:
        upper = _highest((self._lower, self._upper), self._question.norm)
        if self._question.norm != 2:
            return Range(self._lower, upper)
        return Range(math.nextafter(float(self._lower), 0), upper)  # the record was rounded up

    def is_closed(self) -> bool:
        lower, upper = self.bounds()
        if upper == math.inf:
            return False
        return self._upper <= self._lower or Fraction(upper) <= Fraction(lower) * (1 + Fraction(self._rtol))

    def multiply_norms(self, network: Network, chart: Chart | None) -> None:
        """This needs no tree. Lengths are those of the chart, if there is one."""
        seconds = max(2 * _BRIEFLY, self.seconds_left * 0.75)
        with suppress(TimeLimitError), Monitor(Options(timeout=seconds, progress=False)).setting_up():
            self._upper = _core.product_of_norms(
                network._native,
                None if chart is None else chart.native,
                self._question.outputs,
                self._question.norm,
                seconds * _PRODUCTS_PER_SECOND,
            )

    def search(self, tree: Tree, partial: Partial[Any]) -> None:
        """Bound the domain, sample it, bound what is left of the search, and then prove lower levels."""
        self._lower, skipped = partial.answer if self._rtol else (partial.answer, 0.0)
        seeds = count(1)

        def prove(tasks: Sequence[bytes], level: float, seconds: float, samples: float = 0) -> bool:
            """Search the tasks for all that is steeper than the level. False if that takes too long."""
            clock = Clock()
            found = tree.walk(
                lambda walk: self._question.search(
                    walk, self._lower, rtol=self._rtol, level=level, samples=samples, seed=next(seeds)
                ),
                tasks,
                threads=self._options.thread_count,
                go_on=lambda _: clock.seconds < seconds,
            )
            self._lower, highest = found.answer
            if not found.tasks:
                self._upper = min(self._upper, highest if ROOT in tasks else max(highest, skipped))
            return not found.tasks

        # Where even one cell is slow to bound, samples make better use of the time.
        clock = Clock()
        prove([ROOT], math.inf, max(_BRIEFLY, self.seconds_left / 3))
        is_slow = clock.seconds > self.seconds_left / 16
        seconds = self.seconds_left if is_slow else self.seconds_left / 3
        samples = _SAMPLES_AT_A_STOP + _SAMPLES_PER_SECOND * seconds
        if not prove([ROOT], math.inf, max(_BRIEFLY, seconds), samples) and is_slow:
            return

        # Retracing the paths to the tasks pays only for a pass that takes longer than that.
        clock = Clock()
        is_quick = prove(partial.tasks, math.inf, max(_BRIEFLY, self.seconds_left / 8) / 2)
        retracing = clock.seconds if is_quick else math.inf

        # Each pass should take about twice as long as the one before, so that little is done in vain.
        step, seconds = 1 / 64, 0.01
        while self.seconds_left > 0 and not self.is_closed():
            clock, level = Clock(), min(self._upper, sys.float_info.max) * (1 - step)
            tasks = partial.tasks if seconds > retracing else [ROOT]
            if not prove(tasks, level, min(8 * seconds, self.seconds_left)):
                step, seconds = step / 4, 2 * seconds
                continue
            step = min(step * min(2, math.sqrt(2 * seconds / max(clock.seconds, 1e-6))), 1 / 4)
            seconds = max(seconds, clock.seconds)


@ieee
def _highest(slopes: _Slopes, norm: float) -> Extended:
    highest = max(slopes)
    return float(highest) if norm == 2 or highest == math.inf else Fraction(highest)


def _flatness(domain: Domain | None, chart: Chart, norm: float) -> tuple[Vector, ...]:
    """How the coordinates that a flat domain determines add to the length of a step in its chart.

    It is their rows B, or for the 2-norm the inverse of ``I + B^T B``, and empty if they add nothing.
    """
    B = Frame(domain, chart).slant
    if norm == 2 and len(B):
        # Woodbury's identity inverts the smaller of two matrices.
        tall = B.T if len(B) < chart.dimension else B
        inverse = left_inverse(np.vstack([to_fractions(np.eye(size := tall.shape[1])), tall]))
        assert inverse is not None, "the identity makes the columns independent"
        metric = inverse[:, :size]
        B = metric if tall is B else to_fractions(np.eye(chart.dimension)) - B.T @ (metric @ B)
    return tuple(map(tuple, B))


@shown_briefly
@spelled_out
def lipschitz_constant(
    network: Network,
    domain: Domain | None = None,
    *,
    norm: float = 2,
    output: int | None = None,
    rtol: float | None = None,
    **keywords: Unpack[SearchKeywords],
) -> Fraction | float:
    """The least L with ``|f(x) - f(y)| <= L |x - y|`` for all x and y in the domain.

    The same norm measures inputs and outputs, so L is the largest operator norm of a region's Jacobian. For
    one output that is the dual norm of the gradient. Inputs are in a slice's own coordinates, and otherwise
    in the network's. On a flat domain only directions within it count. A point or an empty domain gives 0.

    Parameters
    ----------
    norm : {1, 2, math.inf}
    output : int, optional
        The one output to look at. The default is the vector of all.
    rtol : float, optional
        From 1e-15 to 0.1. The result is then a proved Lipschitz constant of at most ``L * (1 + rtol)``, which
        can take far less time. Its digits may differ from run to run.
    network, domain, threads, progress, timeout, limit, executor, checkpoint
        As for `count_regions`. `limit` counts the regions that are looked at. If the search is stopped, the
        error's `bounds` is a proved ``(lower, upper)`` for the constant. The last quarter of a `timeout` goes
        to narrowing those.

    Returns
    -------
    Fraction or float
        A Fraction for the norms 1 and ``inf``, which is exact without `rtol`. For the norm 2 it is then the
        least float that is not below the true value, and so itself a Lipschitz constant.

    Raises
    ------
    UnsupportedError
        For the norm 1 with more than 16 outputs, on a flat domain that is not parallel to the axes. That
        takes a linear program for each choice of the outputs' signs.

    Examples
    --------
    >>> import math
    >>> import polyregions as pr
    >>> net = pr.Network([pr.ReLU([[3, 0], [0, 4]]), pr.Linear([[1, 1]])])
    >>> [pr.lipschitz_constant(net, norm=norm) for norm in (1, 2, math.inf)]
    [Fraction(4, 1), 5.0, Fraction(7, 1)]
    >>> pr.lipschitz_constant(net, pr.Box([-1, -1], [1, 0]))
    3.0
    >>> 5 <= pr.lipschitz_constant(net, rtol=0.1) <= 5.5
    True
    """
    options = Options(**keywords)
    chart = checked_chart(check_values(network, "lipschitz_constant"), domain)
    outputs = tuple(range(network.outputs)) if output is None else (checked_output(network, output),)
    norm, rtol = checked_norm(norm), 0 if rtol is None else checked_rtol(rtol)
    if chart is None:
        return _highest((0, 0), norm)
    flatness = _flatness(domain, chart, norm)
    if flatness and norm == 1 and len(outputs) > _MOST_SIGNED_OUTPUTS:
        raise UnsupportedError(
            "on a tilted flat domain, the norm 1 takes a linear program for each choice of signs, "
            f"too many for {len(outputs)} outputs; choose one output or another norm, "
            f"or keep at most {_MOST_SIGNED_OUTPUTS} outputs"
        )
    question: _SlopeQuestion[Any] = (
        LipschitzWithin(outputs, norm, flatness, rtol) if rtol else Lipschitz(outputs, norm, flatness)
    )
    timeout = math.inf if options.timeout is None else float(options.timeout)
    hurried = replace(options, timeout=max(0, _SHARE_FOR_THE_SEARCH * timeout - options.clock.seconds))
    try:
        answer = run(question, network, chart, hurried)
    except StoppedError as stop:
        is_late = isinstance(stop, TimeLimitError)
        bracket = _Bracket(question, rtol, options, timeout if is_late else 0)
        has_time = bracket.seconds_left > 0
        bracket.multiply_norms(network, chart if isinstance(domain, Slice) else None)
        if stop.bounds is not None:
            bracket.search(*stop.bounds)
        stop.bounds = bounds = bracket.bounds()
        if has_time and bracket.is_closed():
            return bounds.upper
        stop.args = (str(stop).replace(f"timeout of {hurried.timeout:g} s", f"timeout of {timeout:g} s"),)
        raise
    return _highest(answer if rtol else (answer, 0), norm)
