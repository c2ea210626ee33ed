"""The extremes of a network's outputs."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias, Unpack, overload

import numpy as np

from .. import _core
from .._base.display import shown_briefly
from .._base.errors import InvalidInputError, StoppedError, quoted
from .._base.numbers import Array, Extended, to_integer
from .._base.results import Range
from .._certificates.certificate import certifying
from .._certificates.rays import from_afar
from .._geometry.chart import Domain, Vector
from .._geometry.frame import Frame
from .._geometry.polyhedron import Optimum
from .._network.network import Network, check_values, checked_chart
from .._search.clock import Clock
from .._search.fold import run
from .._search.keywords import SearchKeywords, spelled_out
from .._search.options import Options
from .._search.partial import ROOT, Partial
from .._search.question import Question
from .._search.tree import Tree
from .._storage.atomic import PathLike

_SECONDS_FOR_A_BOUND = 0.25


def _ceilings(
    tree: Tree, tasks: Sequence[bytes], bound: Callable[[_core.Walk], list[float]]
) -> list[Extended]:
    """Upper bounds on what some tasks hold: from their own cells if that is quick, or from the domain."""

    def briefly(tasks: Sequence[bytes]) -> list[float]:
        clock = Clock()
        return tree.walk(bound, tasks, go_on=lambda _: clock.seconds < _SECONDS_FOR_A_BOUND).answer

    least = briefly(tasks) if tree.branches else map(min, briefly([ROOT]), briefly(tasks))
    return [Fraction(ceiling) if math.isfinite(ceiling) else ceiling for ceiling in least]


@dataclass(frozen=True)
class OutputSuprema(Question[tuple[Extended, ...]]):
    """For each output, the supremum of its negative and then of itself."""

    name = "OutputSuprema"
    branches = True
    prunes = True
    folding = _core.Folding.order

    outputs: tuple[int, ...]

    def _signed(self) -> list[tuple[int, int]]:
        return [(output, sign) for output in self.outputs for sign in (-1, 1)]

    def answer(self, walk: _core.Walk) -> tuple[Extended, ...]:
        return self.improve(walk, (-math.inf,) * (2 * len(self.outputs)))

    def improve(self, walk: _core.Walk, known: tuple[Extended, ...]) -> tuple[Extended, ...]:
        return tuple(value for value, _ in _core.find_extremes(walk, self._signed(), known, False))

    def combine(self, first: tuple[Extended, ...], second: tuple[Extended, ...]) -> tuple[Extended, ...]:
        return tuple(map(max, first, second))

    def is_final(self, answer: tuple[Extended, ...]) -> bool:
        return min(answer) == math.inf

    def bounds(self, tree: Tree, partial: Partial[tuple[Extended, ...]]) -> tuple[Any, Any]:
        ceilings = _ceilings(tree, partial.tasks, lambda walk: _core.bound_extremes(walk, self._signed()))
        return partial.answer, self.combine(partial.answer, tuple(ceilings))

    def widest_bounds(self) -> tuple[Any, Any]:
        return (-math.inf,) * len(self._signed()), (math.inf,) * len(self._signed())


_Attained: TypeAlias = tuple[Extended, Vector | None]


@dataclass(frozen=True)
class Maximum(Question[_Attained]):
    """Of an output times a sign, with a point of the chart."""

    name = "Maximum"
    branches = True
    prunes = True
    folding = _core.Folding.order

    output: int
    sign: int

    def answer(self, walk: _core.Walk) -> _Attained:
        return self.improve(walk, (-math.inf, None))

    def improve(self, walk: _core.Walk, known: _Attained) -> _Attained:
        ((value, point),) = _core.find_extremes(walk, [(self.output, self.sign)], [known[0]], True)
        return self.combine(known, (value, None if point is None else tuple(point)))

    def combine(self, first: _Attained, second: _Attained) -> _Attained:
        return second if second[0] > first[0] else first

    def is_final(self, answer: _Attained) -> bool:
        return answer[0] == math.inf

    def bounds(self, tree: Tree, partial: Partial[_Attained]) -> tuple[Any, Any]:
        signed, (reached, _) = [(self.output, self.sign)], partial.answer
        (ceiling,) = _ceilings(tree, partial.tasks, lambda walk: _core.bound_extremes(walk, signed))
        highest = max(reached, ceiling)
        return Range(reached, highest) if self.sign > 0 else Range(-highest, -reached)

    def caption(self, walk: _core.Walk, known: _Attained | None) -> str:
        ranges = [sorted(self.sign * end for end in ends) for ends in walk.standing()]
        return "".join(f"between {lower:.6g} and {upper:.6g}" for lower, upper in ranges)

    def widest_bounds(self) -> tuple[Any, Any]:
        return Range(-math.inf, math.inf)


def checked_output(network: Network, output: int) -> int:
    if to_integer(output, "output") >= network.outputs:
        raise InvalidInputError(
            f"there is no output {quoted(output)}: the network's are 0 to {network.outputs - 1}"
        )
    return int(output)


def _chosen_outputs(network: Network, output: int | None) -> tuple[int, ...]:
    return tuple(range(network.outputs)) if output is None else (checked_output(network, output),)


@overload
def output_range(
    network: Network, domain: Domain | None = None, *, output: None = None, **keywords: Unpack[SearchKeywords]
) -> Range[Array]: ...
@overload
def output_range(
    network: Network, domain: Domain | None = None, *, output: int, **keywords: Unpack[SearchKeywords]
) -> Range[Extended]: ...
@shown_briefly
@spelled_out
def output_range(
    network: Network,
    domain: Domain | None = None,
    *,
    output: int | None = None,
    **keywords: Unpack[SearchKeywords],
) -> Range[Any]:
    """The least and the greatest value of each output on the closed domain, exactly.

    Parameters
    ----------
    output : int, optional
        The one output to look at. The default is all of them, in one search.
    network, domain, threads, progress, timeout, limit, executor, checkpoint
        As for `count_regions`. `limit` counts the regions that are looked at. If the search is stopped, the
        error's `bounds` has the shape of the result, and is proved to hold the range.

    Returns
    -------
    Range
        `lower` and `upper` are Fractions if `output` is given, and otherwise arrays with a Fraction for each
        output. Where there is no bound, the float ``-inf`` or ``inf`` stands instead. An empty domain gives
        ``inf`` and ``-inf``.

    Examples
    --------
    >>> import polyregions as pr
    >>> net = pr.Network([pr.Abs([[3]], [-1]), pr.Linear([[1], [-2]], ["1/3", 0])])
    >>> pr.output_range(net, pr.Box([0], [1]), output=0)
    Range(lower=1/3, upper=7/3)
    >>> lower, upper = pr.output_range(net)
    >>> lower.tolist(), upper.tolist()
    ([Fraction(1, 3), -inf], [inf, Fraction(0, 1)])
    """
    options = Options(**keywords)
    chart = checked_chart(check_values(network, "output_range"), domain)
    outputs = _chosen_outputs(network, output)

    def as_range(suprema: tuple[Extended, ...]) -> Range[Any]:
        if output is not None:
            return Range(-suprema[0], suprema[1])
        return Range(-np.array(suprema[::2], dtype=object), np.array(suprema[1::2], dtype=object))

    if chart is None:
        return as_range((-math.inf,) * (2 * len(outputs)))
    try:
        return as_range(run(OutputSuprema(outputs), network, chart, options))
    except StoppedError as stop:
        stop.bounds = stop.bounds and as_range(stop.bounds[1])
        raise


def _extreme(
    network: Network,
    domain: Domain | None,
    output: int,
    sign: int,
    options: Options,
    certificate: PathLike | None = None,
) -> Optimum:
    chart = checked_chart(check_values(network, "an extreme"), domain)
    question = Maximum(checked_output(network, output), sign)
    if certificate is not None:
        return _certified_extreme(network, domain, question, options, certificate)
    value, y = (-math.inf, None) if chart is None else run(question, network, chart, options)
    point = None if chart is None or y is None else Frame(domain, chart).point(y)
    return Optimum(value if sign > 0 else -value, point)


def _certified_extreme(
    network: Network, domain: Domain | None, question: Maximum, options: Options, path: PathLike
) -> Optimum:
    output, sign = question.output, question.sign
    with certifying(path, network, options) as proof:
        value, point = optimum = _extreme(network, domain, output, sign, options.for_part())
        witness = [] if point is None else [point]
        if sign * value == math.inf:
            chart = checked_chart(network, domain)
            _, ray = _extreme(*from_afar(network, domain), output, sign, options.for_part(".ray"))
            assert chart is not None and ray is not None
            witness = [Frame(domain, chart).point(chart.interior), ray]
        proof.extreme(domain, output, sign, value, *witness)
    return optimum


@shown_briefly
@spelled_out
def maximize(
    network: Network,
    domain: Domain | None = None,
    *,
    output: int = 0,
    certificate: PathLike | None = None,
    **keywords: Unpack[SearchKeywords],
) -> Optimum:
    """The greatest value of an output on the closed domain, and a point where it is taken, both exactly.

    Parameters
    ----------
    output : int
    network, domain, certificate, threads, progress, timeout, limit, executor, checkpoint
        As for `count_regions`. `limit` counts the regions that are looked at. If the search is stopped, the
        error's `bounds` is a proved ``(lower, upper)`` for the value.

    Returns
    -------
    value : Fraction or float
        ``inf`` if there is no bound, and ``-inf`` on an empty domain.
    point : ndarray of Fractions, or None
        None if the value is infinite. On a `Slice` it is in the slice's own coordinates. Which of several
        points is not specified.

    Examples
    --------
    >>> import polyregions as pr
    >>> value, point = pr.maximize(pr.Network([pr.Abs([[3]], [-1]), pr.Linear([[-1]], [2])]))
    >>> value, point.tolist()
    (Fraction(2, 1), [Fraction(1, 3)])
    """
    return _extreme(network, domain, output, 1, Options(**keywords), certificate)


@shown_briefly
@spelled_out
def minimize(
    network: Network,
    domain: Domain | None = None,
    *,
    output: int = 0,
    certificate: PathLike | None = None,
    **keywords: Unpack[SearchKeywords],
) -> Optimum:
    """Like `maximize`, for the least value. That is ``-inf`` if there is no bound, and ``inf`` if no point.

    Examples
    --------
    >>> import polyregions as pr
    >>> value, point = pr.minimize(pr.Network([pr.Abs([[3]], [-1])]), pr.Box([1], [2]))
    >>> value, point.tolist()
    (Fraction(2, 1), [Fraction(1, 1)])
    """
    return _extreme(network, domain, output, -1, Options(**keywords), certificate)
