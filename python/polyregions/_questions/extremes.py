"""The extremes of a network's outputs and of its slopes."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias, Unpack, overload

import numpy as np

from .. import _core
from .._algebra.elimination import left_inverse
from .._base.arguments import checked_norm
from .._base.errors import InvalidInputError, StoppedError, UnsupportedError
from .._base.numbers import Array, Extended, ieee, to_fractions, to_integer
from .._base.results import Range
from .._geometry.chart import Chart, Domain, Vector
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

_MOST_SIGNED_OUTPUTS = 16
_SECONDS_FOR_A_BOUND = 0.25


def _ceilings(
    tree: Tree, tasks: Sequence[bytes], bound: Callable[[_core.Walk], list[float]]
) -> list[Extended]:
    """Upper bounds on what some tasks hold: from their own cells if that is quick, or from the domain."""

    def briefly(tasks: Sequence[bytes]) -> list[float]:
        clock = Clock()
        return tree.walk(bound, tasks, go_on=lambda _: clock.seconds < _SECONDS_FOR_A_BOUND).answer

    least = map(min, briefly([ROOT]), briefly(tasks))
    return [Fraction(ceiling) if math.isfinite(ceiling) else ceiling for ceiling in least]


@dataclass(frozen=True)
class OutputSuprema(Question[tuple[Extended, ...]]):
    """For each output, the supremum of its negative and then of itself."""

    name = "OutputSuprema"
    prunes = True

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
    prunes = True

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

    def widest_bounds(self) -> tuple[Any, Any]:
        return Range(-math.inf, math.inf)


@dataclass(frozen=True)
class Lipschitz(Question[Extended]):
    name = "Lipschitz"
    prunes = True
    needs_geometry = True

    outputs: tuple[int, ...]
    norm: float
    flatness: tuple[Vector, ...]  # see _flatness

    def answer(self, walk: _core.Walk) -> Extended:
        return self.improve(walk, Fraction(0))

    def improve(self, walk: _core.Walk, known: Extended) -> Extended:
        return _core.lipschitz_constant(walk, self.outputs, self.norm, self.flatness, known)

    def combine(self, first: Extended, second: Extended) -> Extended:
        return max(first, second)

    def bounds(self, tree: Tree, partial: Partial[Extended]) -> tuple[Any, Any]:
        (ceiling,) = _ceilings(
            tree, partial.tasks, lambda walk: [_core.bound_lipschitz_constant(walk, self.outputs, self.norm)]
        )
        lower, upper = partial.answer, max(partial.answer, ceiling)
        if self.norm != 2:
            return Range(lower, upper)
        # The answer so far was rounded up.
        return Range(math.nextafter(ieee(float)(lower), 0), ieee(float)(upper))

    def widest_bounds(self) -> tuple[Any, Any]:
        return Range(0.0 if self.norm == 2 else Fraction(0), math.inf)


def checked_output(network: Network, output: int) -> int:
    if to_integer(output, "output") >= network.outputs:
        raise InvalidInputError(f"there is no output {output}: the network's are 0 to {network.outputs - 1}")
    return int(output)


def _chosen_outputs(network: Network, output: int | None) -> tuple[int, ...]:
    return tuple(range(network.outputs)) if output is None else (checked_output(network, output),)


def _flatness(domain: Domain | None, chart: Chart, norm: float) -> tuple[Vector, ...]:
    """How the coordinates that a flat domain determines add to the length of a step in its chart.

    It is their rows B, or for the 2-norm the inverse of ``I + B^T B``, and empty if they add nothing.
    """
    B = Frame(domain, chart).slant
    if norm == 2 and len(B):
        # Woodbury's identity inverts the smaller of two matrices.
        if len(B) < chart.dimension:
            return tuple(map(tuple, _identity(chart.dimension) - B.T @ (_inverse_metric(B.T) @ B)))
        return tuple(map(tuple, _inverse_metric(B)))
    return tuple(map(tuple, B))


def _identity(size: int) -> Array:
    return to_fractions(np.eye(size))


def _inverse_metric(B: Array) -> Array:
    size = B.shape[1]
    inverse = left_inverse(np.vstack([_identity(size), B]))
    assert inverse is not None, "the identity makes the columns independent"
    return inverse[:, :size]


@overload
def output_range(
    network: Network, domain: Domain | None = None, *, output: None = None, **keywords: Unpack[SearchKeywords]
) -> Range[Array]: ...
@overload
def output_range(
    network: Network, domain: Domain | None = None, *, output: int, **keywords: Unpack[SearchKeywords]
) -> Range[Extended]: ...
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
    Range(lower=Fraction(1, 3), upper=Fraction(7, 3))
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


def _extreme(network: Network, domain: Domain | None, output: int, sign: int, options: Options) -> Optimum:
    chart = checked_chart(check_values(network, "an extreme"), domain)
    question = Maximum(checked_output(network, output), sign)
    value, y = (-math.inf, None) if chart is None else run(question, network, chart, options)
    point = None if chart is None or y is None else Frame(domain, chart).point(y)
    return Optimum(value if sign > 0 else -value, point)


@spelled_out
def maximize(
    network: Network, domain: Domain | None = None, *, output: int = 0, **keywords: Unpack[SearchKeywords]
) -> Optimum:
    """The greatest value of an output on the closed domain, and a point where it is taken, both exactly.

    Parameters
    ----------
    output : int
    network, domain, threads, progress, timeout, limit, executor, checkpoint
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
    return _extreme(network, domain, output, 1, Options(**keywords))


@spelled_out
def minimize(
    network: Network, domain: Domain | None = None, *, output: int = 0, **keywords: Unpack[SearchKeywords]
) -> Optimum:
    """Like `maximize`, for the least value. That is ``-inf`` if there is no bound, and ``inf`` if no point.

    Examples
    --------
    >>> import polyregions as pr
    >>> value, point = pr.minimize(pr.Network([pr.Abs([[3]], [-1])]), pr.Box([1], [2]))
    >>> value, point.tolist()
    (Fraction(2, 1), [Fraction(1, 1)])
    """
    return _extreme(network, domain, output, -1, Options(**keywords))


@spelled_out
def lipschitz_constant(
    network: Network,
    domain: Domain | None = None,
    *,
    norm: float = 2,
    output: int | None = None,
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
    network, domain, threads, progress, timeout, limit, executor, checkpoint
        As for `count_regions`. `limit` counts the regions that are looked at. If the search is stopped, the
        error's `bounds` is a proved ``(lower, upper)`` for the constant.

    Returns
    -------
    Fraction or float
        The exact Fraction for the norms 1 and ``inf``. For the norm 2 it is the least float that is not below
        the true value, and so itself a Lipschitz constant.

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
    """
    options = Options(**keywords)
    chart = checked_chart(check_values(network, "lipschitz_constant"), domain)
    outputs = _chosen_outputs(network, output)
    norm = checked_norm(norm)
    constant: Extended = Fraction(0)
    if chart is not None:
        flatness = _flatness(domain, chart, norm)
        if flatness and norm == 1 and len(outputs) > _MOST_SIGNED_OUTPUTS:
            raise UnsupportedError(
                "on a tilted flat domain, the norm 1 takes a linear program for each choice of signs, "
                f"too many for {len(outputs)} outputs; choose one output or another norm, "
                f"or keep at most {_MOST_SIGNED_OUTPUTS} outputs"
            )
        constant = run(Lipschitz(outputs, norm, flatness), network, chart, options)
    return ieee(float)(constant) if norm == 2 else constant
