"""Faces one at a time: all those of one codimension, or those in the decision boundary."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple, Unpack

from .. import _core
from .._base.display import listing, short, shown_briefly
from .._base.immutable import Immutable
from .._base.numbers import Array, read_only, to_integer
from .._geometry.chart import Domain
from .._geometry.polyhedron import Polyhedron
from .._network.network import Network, checked_chart
from .._search.keywords import ListingKeywords, spelled_out
from .._search.options import Options
from .._search.stream import Listing, Stretch, stream
from .classes import Classes, checked_classes
from .regions import Setting


class _Record(NamedTuple):
    """A face, as it differs from the region that owns it. Classes are positions among those that compete."""

    pattern: Array  # the region's, then its winner if classes compete
    ties: list[tuple[int, int]]  # an entry of the pattern, and a further state of it
    tight: list[tuple[int, int, int, bool]]  # the core's names for the region's inequalities that hold it
    winners: list[int]


@cache
def _only(state: int) -> frozenset[int]:
    return frozenset([state])


class Face(Immutable):
    """All the points of a domain that share every unit's state, ties included: a relatively open polyhedron.

    It comes from `faces`, `boundary_pieces` or `boundary_skeleton`. The last two treat the outputs as one
    more maxout unit. Everything is exact, and is computed when first asked for. Coordinates are a `Slice`'s
    own, and otherwise the input's. Two faces are equal if they have the same network, domain, competing
    classes and states.

    Attributes
    ----------
    codim : int
        The dimension of the domain less that of the face.

    Examples
    --------
    >>> import polyregions as pr
    >>> (corner,) = pr.faces(pr.Network([pr.ReLU([[1, 0], [0, 1], [0, 0]], [-2, -3, 1])]), codim=2)
    >>> corner
    <Face of codimension 2 with ties {0: {0, 1}, 1: {0, 1}}>
    >>> corner.states
    (frozenset({0, 1}), frozenset({0, 1}), frozenset({1}))
    >>> corner.interior_point.tolist()
    [Fraction(2, 1), Fraction(3, 1)]
    """

    codim: int
    _setting: Setting
    _record: _Record

    def __init__(self) -> None:
        raise TypeError("a Face comes from faces, boundary_pieces or boundary_skeleton")

    @classmethod
    def _of(cls, setting: Setting, codim: int, record: tuple[Any, ...]) -> "Face":
        return cls._holding(_setting=setting, codim=codim, _record=_Record._make(record))

    @cached_property
    def states(self) -> tuple[frozenset[int], ...]:
        """For each unit, the features that attain its maximum, or the pieces that hold its feature.

        Units are in the order of `Network.pattern`. On a face of the decision boundary there is one more
        entry, the classes that tie for the maximum.
        """
        states = list(map(_only, self._record.pattern.tolist()))
        for unit, state in self._record.ties:
            states[unit] |= {state}
        if (classes := self._setting.classes) is not None:
            states[-1] = frozenset(classes.labels[k] for k in states[-1])
        return tuple(states)

    @property
    def pattern(self) -> tuple[int, ...]:
        """The lowest member of each state. In codimension 0 it is the `Region`'s pattern."""
        return tuple(map(min, self.states))

    @property
    def classes(self) -> tuple[int, ...] | None:
        """The classes that win next to a face of the decision boundary, in increasing order; otherwise None.

        A piece has two. A class that ties on the face but wins nowhere around it is not among them.
        """
        classes = self._setting.classes
        return None if classes is None else tuple(classes.labels[k] for k in self._record.winners)

    @cached_property
    def polyhedron(self) -> Polyhedron:
        """The face's closure."""
        pattern, _, tight, _ = self._record
        rows = _core.face_rows(self._setting.tree.problem, pattern.tolist(), tight, self._setting.tree.cells)
        return self._setting.frame.polyhedron(rows)

    @cached_property
    @shown_briefly
    def interior_point(self) -> Array:
        """A point of the face, as Fractions."""
        return read_only(self.polyhedron.interior_point())

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Face):
            return NotImplemented
        a, b = self._setting, other._setting
        return (self.states, a.classes, a.network, a.domain) == (other.states, b.classes, b.network, b.domain)

    def __hash__(self) -> int:
        return hash(self.states)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._of, (self._setting, self.codim, tuple(self._record))

    def __repr__(self) -> str:
        if self.classes is not None:
            return f"<Face of codimension {self.codim} between classes {short(self.classes)}>"
        ties = [f"{unit}: {set(state)}" for unit, state in enumerate(self.states) if len(state) > 1]
        return f"<Face of codimension {self.codim} with ties {{{listing(ties, len(ties))}}}>"


@dataclass(frozen=True)
class _Faces(Listing[tuple[Any, ...]]):
    codim: int
    outputs: tuple[int, ...] | None  # that compete, if only the decision boundary is listed

    def competing_classes(self) -> tuple[int, ...] | None:
        return self.outputs

    def answer(self, walk: _core.Walk) -> list[Stretch[tuple[Any, ...]]]:
        return [
            Stretch(start, ((pattern, *face) for pattern, owned in owners for face in owned))
            for start, owners in _core.list_faces(walk, self.codim)
        ]


def _listed(
    network: Network, domain: Domain | None, codim: int, classes: Classes | None, options: Options
) -> Iterator[Face]:
    chart = checked_chart(network, domain)
    if chart is None or codim > chart.dimension or (classes is not None and not classes.compete):
        return iter(())
    setting = Setting(network, domain, classes)
    listing = _Faces(codim, None if classes is None else classes.outputs)
    return (Face._of(setting, codim, record) for record in stream(listing, network, chart, options))


@spelled_out
def faces(
    network: Network, domain: Domain | None = None, *, codim: int = 1, **keywords: Unpack[ListingKeywords]
) -> Iterator[Face]:
    """Iterate over the faces of one codimension, which `count_faces` counts.

    For generic weights they are the `codim`-partial activation regions of Tseran and Montufar (2021). As with
    `regions`, the search runs only as far as the loop does, in an order that does not depend on threads.

    Parameters
    ----------
    codim : int
        0 gives the regions, and 1 the facets between them. Above the domain's dimension there are none.
    network, domain, threads, progress, timeout, limit
        As for `regions`. `limit` is on the regions searched, not on faces.

    Examples
    --------
    The three rays along which two features of ``max(0, x, y)`` tie:

    >>> import polyregions as pr
    >>> net = pr.Network([pr.Maxout([[[0, 0], [1, 0], [0, 1]]], [[0, 0, 0]])])
    >>> [(sorted(face.states[0]), face.polyhedron.rays().astype(int).tolist()) for face in pr.faces(net)]
    [([0, 1], [[0, -1]]), ([1, 2], [[1, 1]]), ([0, 2], [[-1, 0]])]
    """
    options = Options(**keywords)
    return _listed(network, domain, to_integer(codim, "codim"), None, options)


@spelled_out
def boundary_pieces(
    network: Network,
    domain: Domain | None = None,
    *,
    classes: Iterable[int] | None = None,
    **keywords: Unpack[ListingKeywords],
) -> Iterator[Face]:
    """Iterate over the pieces of the decision boundary, which `count_boundary_pieces` defines and counts.

    Each is a `Face` whose `classes` are the winners on its two sides.

    Parameters
    ----------
    classes : iterable of int, optional
        As for `count_boundary_pieces`.
    network, domain, threads, progress, timeout, limit
        As for `faces`.

    Examples
    --------
    >>> import polyregions as pr
    >>> net = pr.Network([pr.Linear([[0], [-1], [1]], [1, 0, 0])])
    >>> [(piece.classes, str(*piece.interior_point)) for piece in pr.boundary_pieces(net)]
    [((0, 1), '-1'), ((0, 2), '1')]
    """
    return boundary_skeleton(network, domain, codim=1, classes=classes, **keywords)


@spelled_out
def boundary_skeleton(
    network: Network,
    domain: Domain | None = None,
    *,
    codim: int = 2,
    classes: Iterable[int] | None = None,
    **keywords: Unpack[ListingKeywords],
) -> Iterator[Face]:
    """Iterate over the faces of one codimension that lie in the decision boundary.

    The outputs are treated as one more maxout unit, and a face of that network lies in the boundary if it is
    in the closure of a piece: that is, if more than one class wins next to it. For generic weights these are
    the faces on which classes tie.

    Parameters
    ----------
    codim : int
        At least 1, which gives `boundary_pieces`. With 2 they are the faces along which pieces meet.
    classes : iterable of int, optional
        As for `count_boundary_pieces`.
    network, domain, threads, progress, timeout, limit
        As for `faces`.

    Examples
    --------
    >>> import polyregions as pr
    >>> list(pr.boundary_skeleton(pr.Network([pr.Linear([[0, 0], [1, 0], [0, 1]])])))
    [<Face of codimension 2 between classes (0, 1, 2)>]
    """
    options = Options(**keywords)
    checked_chart(network, domain)
    return _listed(network, domain, to_integer(codim, "codim", 1), checked_classes(network, classes), options)
