"""The distance from a point to the decision boundary."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias, Unpack

from .. import _core
from .._base.arguments import checked_norm
from .._base.display import short_fields, shown_briefly
from .._base.errors import StoppedError
from .._base.numbers import Array, ieee, square_root, to_float
from .._base.results import Range
from .._geometry.chart import Chart, Domain, Vector
from .._network.network import Network
from .._search.checkpoints import Checkpoint
from .._search.fingerprint import fingerprint_of
from .._search.fold import chart_as_begun
from .._search.job import Job
from .._search.keywords import SearchKeywords, spelled_out
from .._search.monitor import Monitor
from .._search.options import Options
from .._search.partial import ROOT, Partial
from .._search.question import Question
from .._search.slices import resume
from .._search.tree import Tree
from .classes import checked_classes
from .regions import Setting

# While no other class has been seen: the first radius if bounds prove none, and how many balls are tried
# before the whole domain.
_FIRST_RADIUS = Fraction(1, 1024)
_MOST_BLIND_ROUNDS = 8
_RADIUS_BITS = 30
_MANY_BRANCHES = 500  # in one ball, after which the balls grow in smaller steps


@short_fields
class Nearest(NamedTuple):
    """A distance, and a point that attains it. Where there is no such point, they are ``inf`` and None.

    Examples
    --------
    >>> import polyregions as pr
    >>> pr.distance_to_boundary(pr.Network([pr.Linear([[2]], [-1])]), [0]).distance
    Fraction(1, 2)
    """

    distance: Fraction | float
    point: Array | None


@shown_briefly
@spelled_out
def distance_to_boundary(
    network: Network,
    x: Any,
    domain: Domain | None = None,
    *,
    norm: float = 2,
    classes: Iterable[int] | None = None,
    **keywords: Unpack[SearchKeywords],
) -> Nearest:
    """The distance from a point to the decision boundary within the domain, and a nearest point of it.

    The boundary is the closure of the pieces that `count_boundary_pieces` counts: there the winning class
    changes. A tie with the same winner on all sides is not on it, so ``abs(x)`` has none; `decision_region`
    finds such points. It searches growing balls around `x`,
    and passes over the parts of them in which bounds show that no other class wins.

    Parameters
    ----------
    network : Network
    x : array_like
        One point of the domain or its boundary.
    domain : Box, Polyhedron or Slice, optional
        On a `Slice`, points and distances are in the slice's own coordinates.
    norm : {1, 2, inf}
    classes : sequence of int, optional
        The classes that compete; by default, all. A single output is class 1, against 0 as class 0.
    threads, progress, timeout, limit, executor, checkpoint
        As for `count_regions`. `limit` counts the regions that are looked at, in each ball again. If the
        search is stopped, the error's `bounds` is a proved ``(lower, upper)`` for the distance.

    Returns
    -------
    distance : Fraction or float
        Exact, or the nearest float if it is irrational; ``inf`` if there is no boundary.
    point : ndarray of Fractions, or None
        Which of several nearest points is not specified.

    Examples
    --------
    >>> import polyregions as pr
    >>> net = pr.Network([pr.ReLU([[1, 0], [0, 1]]), pr.Linear([[1, 1]], [-1])])
    >>> distance, point = pr.distance_to_boundary(net, [0, 0])
    >>> distance, point.tolist()
    (0.7071067811865476, [Fraction(1, 2), Fraction(1, 2)])
    >>> pr.distance_to_boundary(net, [0, 0], norm=float("inf")).distance
    Fraction(1, 2)
    """
    options = Options(**keywords)
    norm = checked_norm(norm)
    setting = Setting(network, domain)
    y, competing = setting.frame.to_chart(x), checked_classes(network, classes)
    if not competing.compete or not y:
        return Nearest(math.inf, None)
    question = Distance(y, norm, tuple(map(tuple, setting.frame.slant)), competing.outputs)
    with Monitor(options) as monitor:
        crossing = _search_balls(question, setting, monitor).crossing
    if crossing is None:
        return Nearest(math.inf, None)
    size, point = crossing
    return Nearest(square_root(size) if norm == 2 else size, setting.frame.point(point))


# A point with another class in each of its neighbourhoods. Its size is its distance, squared in the 2-norm.
_Crossing: TypeAlias = tuple[Fraction, Vector]


class _Standing(NamedTuple):
    """What is known, and which ball is being searched."""

    winner: int = 0  # the position of the class that wins at the point
    clearance: Fraction = Fraction(0)  # no other class wins nearer than this
    crossing: _Crossing | None = None  # the nearest so far
    radius: Fraction | None = None  # None for the whole domain, where the first crossing ends the round
    rounds: int = 0


@dataclass(frozen=True)
class Distance(Question[_Standing]):
    """One round. Its tasks are in the tree of the domain's part within the cube around the ball."""

    name = "Distance"
    branches = True
    prunes = True
    needs_geometry = True

    centre: Vector
    norm: float
    slant: tuple[Vector, ...]
    outputs: tuple[int, ...]

    @property
    def gauge(self) -> tuple[Vector, float, tuple[Vector, ...]]:
        return self.centre, self.norm, self.slant

    def competing_classes(self) -> tuple[int, ...]:
        return self.outputs

    def answer(self, walk: _core.Walk) -> _Standing:
        return self.improve(walk, _Standing())

    def improve(self, walk: _core.Walk, known: _Standing) -> _Standing:
        size = None if known.crossing is None else known.crossing[0]
        found = _core.find_crossing(walk, self.gauge, known.winner, known.radius, size)
        return known if found is None else known._replace(crossing=(found[0], tuple(found[1])))

    def combine(self, first: _Standing, second: _Standing) -> _Standing:
        return min(first, second, key=lambda known: math.inf if known.crossing is None else known.crossing[0])

    def is_final(self, answer: _Standing) -> bool:
        return answer.crossing is not None and (answer.radius is None or answer.crossing[0] == 0)

    def bounds(self, tree: Tree, partial: Partial[_Standing]) -> tuple[Any, Any]:
        return self.bounds_of(partial.answer)

    def caption(self, walk: _core.Walk, known: _Standing | None) -> str:
        lower, upper = map(to_float, self.bounds_of(known or _Standing()))
        return f"between {lower:.6g} and {upper:.6g}"

    @ieee
    def bounds_of(self, known: _Standing) -> tuple[Any, Any]:
        upper = math.inf if known.crossing is None else known.crossing[0]
        if self.norm == 2 and known.crossing is not None:
            root = square_root(known.crossing[0])
            upper = math.nextafter(root, math.inf) if isinstance(root, float) else root
        return Range(known.clearance, upper)

    def size_at(self, distance: Fraction) -> Fraction:
        return distance**2 if self.norm == 2 else distance


def _search_balls(question: Distance, setting: Setting, monitor: Monitor) -> _Standing:
    network = setting.network
    whole = chart_as_begun(question, network, setting.chart, monitor.options)
    checkpoint: Checkpoint | None = None
    state: Partial[_Standing] | None = None
    try:
        if (path := monitor.options.checkpoint) is not None:
            with monitor.setting_up():
                checkpoint = Checkpoint(path, fingerprint_of(question, network, whole))
                if saved := checkpoint.load():
                    state = replace(saved, answer=_Standing(*saved.answer))
        if state is None:
            state = Partial(_widened(question, whole, _survey(question, setting, monitor)), 0, [ROOT])
        while True:
            chart = _within_cube(whole, question.centre, state.answer.radius)
            job, before = Job(question, network, chart), state.regions
            state = resume(job, state, monitor, checkpoint)
            monitor.check(state.regions, finished=not state.tasks)
            if _is_answer(question, state.answer):
                return state.answer
            cleared = state.answer._replace(clearance=state.answer.radius or state.answer.clearance)
            is_costly = state.regions - before > _MANY_BRANCHES and job.tree().branches
            state = Partial(_widened(question, whole, cleared, is_costly), state.regions, [ROOT])
    except StoppedError as stop:
        stop.bounds = stop.bounds or question.bounds_of(_Standing() if state is None else state.answer)
        raise


def _survey(question: Distance, setting: Setting, monitor: Monitor) -> _Standing:
    with monitor.setting_up():
        tree, placement = question.prepare(setting.network, setting.chart), setting.placement(question.centre)
    survey = tree.walk(
        lambda walk: _core.survey_boundary(walk, question.gauge, placement), [ROOT], go_on=monitor.in_time
    )
    monitor.check(0, finished=not survey.tasks)
    winner, clearance, found = survey.answer
    return _Standing(winner, ieee(Fraction)(clearance), found and (found[0], tuple(found[1])))


def _is_answer(question: Distance, known: _Standing) -> bool:
    """After a round has ended."""
    if known.crossing is None:
        return known.radius is None
    return known.crossing[0] <= question.size_at(known.radius or Fraction(0))


def _widened(question: Distance, chart: Chart, known: _Standing, is_costly: bool = False) -> _Standing:
    """The next ball. Work grows steeply with the radius, so small steps are cheap, and keep stops useful."""
    radius: Fraction | None
    if known.crossing is not None:
        reach = _root_above(known.crossing[0] if question.norm == 2 else known.crossing[0] ** 2)
        radius = known.clearance + max((reach - known.clearance) / 4, reach / 8)
        if is_costly:
            radius = known.clearance + max((reach - known.clearance) / 8, reach / 16)
        if known.clearance > 0:  # the crossing may be far from the nearest
            radius = min(radius, max(2 * known.clearance, _root_above(known.clearance * reach) / 4))
        radius = _root_above(radius**2)
        radius = reach if radius > reach * 15 / 16 else radius
    else:
        radius = known.clearance * 2 ** (1 + known.rounds // 2) or _FIRST_RADIUS
        if known.rounds >= _MOST_BLIND_ROUNDS or _is_covered(question, chart, radius):
            radius = None
    return known._replace(radius=radius, rounds=known.rounds + 1)


def _root_above(square: Fraction) -> Fraction:
    """A short dyadic number, which is positive and just above the square root."""
    scale = Fraction(2) ** (
        _RADIUS_BITS - (square.numerator.bit_length() - square.denominator.bit_length()) // 2
    )
    return (math.isqrt(math.ceil(square * scale**2)) + 1) / scale


def _is_covered(question: Distance, chart: Chart, radius: Fraction) -> bool:
    """Whether the ball holds the box of the domain's bounds."""
    steps = []
    for x, lower, upper in zip(question.centre, chart.lower, chart.upper, strict=True):
        if lower is None or upper is None:
            return False
        steps.append(question.size_at(max(x - lower, upper - x)))
    return (max(steps) if question.norm == math.inf else sum(steps)) <= question.size_at(radius)


def _within_cube(chart: Chart, centre: Vector, radius: Fraction | None) -> Chart:
    if radius is None:
        return chart
    lower = (
        x - radius if b is None else max(b, x - radius) for x, b in zip(centre, chart.lower, strict=True)
    )
    upper = (
        x + radius if b is None else min(b, x + radius) for x, b in zip(centre, chart.upper, strict=True)
    )
    inwards = [c - x for c, x in zip(chart.interior, centre, strict=True)]
    share = radius / max(2 * max(map(abs, inwards)), radius)
    interior = (x + share * step for x, step in zip(centre, inwards, strict=True))
    return replace(chart, lower=tuple(lower), upper=tuple(upper), known_interior=tuple(interior))
