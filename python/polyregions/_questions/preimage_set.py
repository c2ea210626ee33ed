"""A preimage and its pieces: what they can be asked, and the searches that answer."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from typing import Any, TypeAlias, Unpack

import numpy as np

from .. import _core
from .._base.arguments import checked_rtol
from .._base.display import short, shown_briefly
from .._base.errors import UnsupportedError
from .._base.immutable import Immutable
from .._base.numbers import Array, Extended, to_floats
from .._certificates.certificate import certifying
from .._geometry.chart import Chart, Domain, Vector
from .._geometry.frame import Frame
from .._geometry.polyhedron import Polyhedron
from .._network.network import Network, checked_chart
from .._search.fold import run
from .._search.keywords import ListingKeywords, SearchKeywords, spelled_out
from .._search.options import Options
from .._search.partial import Answer
from .._search.question import Question
from .._search.stream import Listing, Stretch, stream
from .._storage.atomic import PathLike
from .mesh import Mesh
from .regions import Setting
from .shapes import find_betti_numbers, find_mesh
from .targets import Alternatives, Condition, PreimagePoint, Target
from .ties import adopt_tied_checkpoint, without_hopeless
from .translation import not_certifiable
from .volumes import check_measurable


@dataclass(frozen=True)
class PreimagePieces(Question[int]):
    name = "PreimagePieces"
    prunes = True
    folding = _core.Folding.signs

    alternatives: Alternatives

    def answer(self, walk: _core.Walk) -> int:
        return _core.count_preimage_pieces(walk, self.alternatives)

    def combine(self, first: int, second: int) -> int:
        return first + second


# The volume, its debt and the credit. The debt is the error of the slivers that floats could not measure
# to the tolerance. Integers measure those whose error is above the credit, if there is one.
_Measured: TypeAlias = tuple[Fraction | float, Fraction, Fraction | None]


@dataclass(frozen=True)
class PreimageVolume(Question[_Measured]):
    name = "PreimageVolume"
    prunes = True
    folding = _core.Folding.signs
    needs_geometry = True
    needs_vertices = True

    alternatives: Alternatives
    rtol: float

    def answer(self, walk: _core.Walk) -> _Measured:
        return self.improve(walk, (Fraction(0), Fraction(0), None))

    def improve(self, walk: _core.Walk, known: _Measured) -> _Measured:
        return *_core.preimage_volume(walk, self.alternatives, self.rtol, known[2]), known[2]

    def combine(self, first: _Measured, second: _Measured) -> _Measured:
        volume = math.inf if math.inf in (first[0], second[0]) else first[0] + second[0]
        return volume, first[1] + second[1], first[2]

    def is_final(self, answer: _Measured) -> bool:
        return answer[0] == math.inf


@dataclass(frozen=True)
class _PiecePatterns(Listing[Array]):
    prunes = True
    folding = _core.Folding.signs

    alternatives: Alternatives

    def answer(self, walk: _core.Walk) -> list[Stretch[Array]]:
        return [
            Stretch(start, patterns)
            for start, patterns in _core.list_preimage_pieces(walk, self.alternatives)
        ]


class PreimagePiece(Immutable):
    """The part of a `Preimage` in the closure of one region. See `Preimage.pieces`.

    It is closed and not empty, and may be flat or unbounded. Its shape is exact, and is computed when first
    asked for. Coordinates are a `Slice`'s own, and otherwise the input's. Two pieces are equal if they have
    the same preimage and pattern.

    Attributes
    ----------
    pattern : tuple of int
        That of its region, as in `Network.pattern`.

    Examples
    --------
    >>> import polyregions as pr
    >>> left, right = pr.level_set(pr.Network([pr.Abs([[1]])]), level=2).pieces()
    >>> left.pattern, left.polyhedron.vertices().tolist()
    ((0,), [[Fraction(-2, 1)]])
    """

    pattern: tuple[int, ...]
    _preimage: "Preimage"

    def __init__(self) -> None:
        raise TypeError("a PreimagePiece comes from Preimage.pieces")

    @classmethod
    def _of(cls, preimage: "Preimage", pattern: Sequence[int]) -> "PreimagePiece":
        return cls._holding(_preimage=preimage, pattern=tuple(pattern))

    @cached_property
    def polyhedra(self) -> tuple[Polyhedron, ...]:
        """The convex sets whose union it is.

        There is one for each member of the target that the region meets. Where a class only ties in the
        region, there is one for each largest face that borders on points of the class.
        """
        setting, target = self._preimage._setting, self._preimage._target
        parts = _core.piece_rows(setting.tree.problem, target.alternatives, self.pattern, setting.tree.cells)
        return tuple(map(setting.frame.polyhedron, parts))

    @cached_property
    def polyhedron(self) -> Polyhedron:
        """The piece itself. If none of `polyhedra` holds all the others, this raises `UnsupportedError`."""
        for part in self.polyhedra:
            if all(
                other is part or other._constraints.imply_all(part._constraints) for other in self.polyhedra
            ):
                return part
        raise UnsupportedError(
            f"this piece is a union of {len(self.polyhedra)} convex sets; its attribute polyhedra has them"
        )

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, PreimagePiece):
            return NotImplemented
        return (self.pattern, self._preimage) == (other.pattern, other._preimage)

    def __hash__(self) -> int:
        return hash(self.pattern)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._of, (self._preimage, self.pattern)

    def __repr__(self) -> str:
        return f"<PreimagePiece with pattern {short(self.pattern)}>"


class Preimage(Immutable):
    """The closed set of the points of the closed domain whose outputs lie in a target.

    It comes from `preimage`, `decision_region` or `level_set`, and computes nothing until it is asked. Each
    method then searches only where bounds cannot rule the target out. Their options are those of
    `count_regions`, and `limit` counts the regions that are looked at. Coordinates are a `Slice`'s own, and
    otherwise the input's. It has no truth value, since that would start a search: ask `is_empty`.

    Attributes
    ----------
    network : Network
    domain : Box, Polyhedron, Slice or None

    Examples
    --------
    Where ``|x| + |y|`` is at most 1:

    >>> import polyregions as pr
    >>> net = pr.Network([pr.Abs([[1, 0], [0, 1]]), pr.Linear([[1, 1]])])
    >>> diamond = pr.preimage(net, target=pr.Box([0], [1]))
    >>> diamond.count_pieces(), round(diamond.volume(), 6)
    (4, 2.0)
    >>> diamond
    <Preimage of Box([0], [1]) in the whole space, under a network (2,) -> (1,)>
    """

    network: Network
    domain: Domain | None
    _conditions: list[list[Condition]]  # on the values before any ending
    _description: str  # of the target
    _chart: Chart | None
    _whole_mesh: Mesh | None = None  # of a set with no volume, once it is found

    def __init__(self) -> None:
        raise TypeError("a Preimage comes from preimage, decision_region or level_set")

    @classmethod
    def _of(
        cls, network: Network, domain: Domain | None, conditions: list[list[Condition]], description: str
    ) -> "Preimage":
        chart = checked_chart(network, domain)
        return cls._holding(
            network=network, domain=domain, _conditions=conditions, _description=description, _chart=chart
        )

    @cached_property
    def _target(self) -> Target:
        return Target.of(self.network._values, self._conditions)

    @cached_property
    def _frame(self) -> Frame:
        return Setting(self.network, self.domain).frame

    @cached_property
    def _setting(self) -> Setting:
        return Setting(self._target.network, self.domain)

    @cached_property
    def _searched(self) -> Target:
        return without_hopeless(self._target)

    def _run(
        self,
        asking: Callable[[Alternatives], Question[Answer]],
        nothing: Answer,
        options: Options,
        afresh: Answer | None = None,
    ) -> Answer:
        """`nothing` is the answer for no regions."""
        assert self._chart is not None
        question = asking(self._searched.alternatives)
        if options.checkpoint is not None:
            adopt_tied_checkpoint(options.checkpoint, question, asking, nothing, self._target, self._chart)
        return run(question, self._target.network, self._chart, options, afresh=afresh)

    def contains(self, x: Any) -> bool:
        """Whether it holds a point, exactly. ``x in preimage`` is the same.

        A point outside the domain is not in it. A decision region holds its boundary, so a point at which
        classes tie may lie in several. Only such a point takes a search, of the regions that meet there.

        Examples
        --------
        >>> import polyregions as pr
        >>> positive = pr.decision_region(pr.Network([pr.ReLU([[1]])]), label=1)
        >>> [1] in positive, [0] in positive, [-1] in positive
        (True, True, False)
        """
        return self._chart is not None and (y := self._frame.find(x)) is not None and self._holds(y)

    def _holds(self, y: Vector) -> bool:
        assert self._chart is not None
        values = self._target.network.exact(self._chart.to_input(y))
        tight = [
            [(output, strict) for output, strict in conditions if values[output] == 0]
            for conditions in self._searched.alternatives
            if all(values[output] >= 0 for output, _ in conditions)
        ]
        if not all(any(strict for _, strict in conditions) for conditions in tight):
            return True
        return bool(tight) and _core.is_in_closure(self._setting.tree.problem, tight, (*y, 1))

    __contains__ = contains

    @spelled_out
    def is_empty(self, **keywords: Unpack[SearchKeywords]) -> bool:
        """Whether it has no point. This is the search of `point`, so True is a proof.

        Examples
        --------
        >>> import polyregions as pr
        >>> net = pr.Network([pr.Abs([[1]])])
        >>> pr.level_set(net, level=-1).is_empty(), pr.level_set(net, level=0).is_empty()
        (True, False)
        """
        return self._find(Options(**keywords)) is None

    def _find(self, options: Options) -> Vector | None:
        return None if self._chart is None else self._run(PreimagePoint, None, options)

    @shown_briefly
    @spelled_out
    def point(
        self, *, certificate: PathLike | None = None, **keywords: Unpack[SearchKeywords]
    ) -> Array | None:
        """One of its points as Fractions, or None, which is a proof that it is empty.

        Which point is not specified, and it may differ from call to call. That of a decision region gets the
        class, and does not just border on points that do. `certificate` is as for `count_regions`. After a
        `Network.ending` it is about the values before that, and is refused for an irrational threshold.

        Examples
        --------
        >>> import polyregions as pr
        >>> net = pr.Network([pr.Abs([[3]], [-1])])
        >>> pr.level_set(net, level=0).point().tolist()
        [Fraction(1, 3)]
        >>> pr.level_set(net, level=-1e-300).point() is None
        True
        """
        options = Options(**keywords)
        if certificate is None:
            return self._point(options)
        if type(self) is not Preimage:
            raise not_certifiable(self.network)
        with certifying(certificate, self.network, options) as proof:
            if (point := self._point(options.for_part())) is None:
                proof.never([(self.domain, self._conditions)])
            else:
                proof.somewhere(self.domain, self._conditions, point)
        return point

    def _point(self, options: Options) -> Array | None:
        y = self._find(options)
        return None if y is None else self._frame.point(y)

    @spelled_out
    def count_pieces(self, **keywords: Unpack[SearchKeywords]) -> int:
        """The number of regions whose closure meets it, even in one point.

        Where a class only ties in a region, the regions around that one are searched too. `timeout` covers
        that search, and `limit` does not count it.

        Examples
        --------
        >>> import polyregions as pr
        >>> net = pr.Network([pr.Abs([[1, 0], [0, 1]]), pr.Linear([[1, 1]])])
        >>> pr.level_set(net, level=0).count_pieces()
        4
        """
        options = Options(**keywords)
        return 0 if self._chart is None else self._count_pieces(options)

    def _count_pieces(self, options: Options) -> int:
        return self._run(PreimagePieces, 0, options)

    @spelled_out
    def pieces(self, **keywords: Unpack[ListingKeywords]) -> Iterator[PreimagePiece]:
        """Iterate lazily over what `count_pieces` counts, in the order of `regions`.

        A `PreimagePiece` has its region's `pattern`, and its own exact `polyhedron`, which may be flat. If
        the target is a list, or a class only ties in the region, a piece may be a union. Then `polyhedron`
        raises `UnsupportedError`, and `polyhedra` has its convex sets.

        Examples
        --------
        >>> import polyregions as pr
        >>> band = pr.preimage(pr.Network([pr.Abs([[1]])]), target=pr.Box([1], [2]))
        >>> [(piece.pattern, sorted(map(int, piece.polyhedron.vertices().flat))) for piece in band.pieces()]
        [((0,), [-2, -1]), ((1,), [1, 2])]
        """
        options = Options(**keywords)
        patterns = stream(
            _PiecePatterns(self._searched.alternatives), self._target.network, self._chart, options
        )
        return (PreimagePiece._of(self, pattern.tolist()) for pattern in patterns)

    @spelled_out
    def volume(self, *, rtol: float = 1e-6, **keywords: Unpack[SearchKeywords]) -> float:
        """Its volume in the dimension of the domain, which may be at most 10.

        The relative error is proved to be at most `rtol`, which may be from 1e-15 up to 0.1. Within that, the
        result may depend on the threads. It is 0 for a flat set, and otherwise ``inf`` if a piece that is
        not flat is unbounded. Where members of the target overlap, the overlap counts once.

        Examples
        --------
        >>> import polyregions as pr
        >>> net = pr.Network([pr.ReLU([[1, 0], [0, 1]]), pr.Linear([[1, 1]], [-1])])
        >>> round(pr.decision_region(net, pr.Box.cube(2, 1), label=1).volume(), 6)
        0.5
        >>> pr.decision_region(net, label=1).volume()
        inf
        """
        options = Options(**keywords)
        rtol = checked_rtol(rtol)
        if self._chart is None:
            return 0.0
        check_measurable(self._chart)
        if isinstance(total := self._volume(rtol, options), Fraction):
            total *= Fraction(self._frame.volume_scale)
        return float(to_floats(np.array([total], dtype=object))[0])

    def _volume(self, rtol: float, options: Options) -> Extended:
        """On the chart. Five eighths of `rtol` are for the pieces, and one eighth is for the debt.

        The rest, at least 2.5e-16, covers the two roundings of 2^-53 each in `volume`.
        """
        tolerance = rtol * 5 / 8
        nothing: _Measured = Fraction(0), Fraction(0), None
        measure = partial(self._run, partial(PreimageVolume, rtol=tolerance), nothing, options)
        total, debt, credit = measure()
        while isinstance(total, Fraction) and debt > (allowed := total * Fraction(tolerance) / 5):
            credit = allowed / 64 if credit is None else Fraction(0)
            total, debt, credit = measure(afresh=(Fraction(0), Fraction(0), credit))
        return total

    @spelled_out
    def mesh(self, *, rtol: float = 1e-6, **keywords: Unpack[ListingKeywords]) -> Mesh:
        """Its surface as triangles, on a domain of dimension 3, or its curves on one of dimension 2.

        The set must be bounded. If it has volume, the mesh is its boundary, with caps on the domain's sides,
        and faces away from it. That holds for a level set that contains a solid too. Any other level set is
        its own mesh, faces towards larger outputs, and is open only at the domain's sides. Where neither
        side is the front, as where an output touches its level and turns back, or on a fin of a solid, each
        triangle comes twice, once facing each way. A set that is only a curve or a point has no triangles
        there, but segments or a lone vertex.

        The coordinates of a flat `Box` or `Polyhedron` are those inputs that determine the others. Each
        vertex is proved to be within `rtol` times its largest coordinate, and is usually far closer. The
        result does not depend on the threads.

        Examples
        --------
        >>> import numpy as np, polyregions as pr
        >>> norm = pr.Network([pr.Abs(np.eye(3)), pr.Linear([[1, 1, 1]])])
        >>> pr.level_set(norm, level=1).mesh()
        <Mesh in space: 6 vertices, 8 triangles>
        >>> pr.level_set(norm, level=0).mesh().vertices.tolist()
        [[0.0, 0.0, 0.0]]
        """
        options = Options(**keywords)
        mesh, is_solid = find_mesh(self._searched, self.domain, self._chart, rtol, options)
        if not is_solid:
            self._set(_whole_mesh=mesh)
        return mesh

    @spelled_out
    def betti_numbers(self, **keywords: Unpack[ListingKeywords]) -> list[int]:
        """``[b0, ..., bd]`` over Z/2: its components, its tunnels, its cavities and so on, exactly.

        The set may be unbounded, flat, pinched or empty. d is the dimension of the domain, so an empty
        domain gives an empty list. It may be at most 10, apart from directions in which neither the domain
        nor the network changes. This holds every face of the set in memory. After `mesh`, a set with no
        volume needs no second search. It needs ``polyregions[topology]``.

        Examples
        --------
        A square, what it encloses, and what lies outside it:

        >>> import math, polyregions as pr
        >>> norm = pr.Network([pr.Abs([[1, 0], [0, 1]]), pr.Linear([[1, 1]])])
        >>> for low, high in (1, 1), (0, 1), (1, math.inf):
        ...     print(pr.preimage(norm, target=pr.Box([low], [high])).betti_numbers())
        [1, 1, 0]
        [1, 0, 0]
        [1, 1, 0]
        """
        options = Options(**keywords)
        return find_betti_numbers(self._searched, self._chart, self._whole_mesh, options)

    def __bool__(self) -> bool:
        raise TypeError("a Preimage has no truth value, since finding it takes a search; call is_empty()")

    def __eq__(self, other: object) -> bool:
        if type(other) is not Preimage:
            return NotImplemented
        return (self._target, self.domain) == (other._target, other.domain)

    def __hash__(self) -> int:
        return hash(self._target)

    def __reduce__(self) -> tuple[Any, ...]:
        plain = [[tuple(condition) for condition in conditions] for conditions in self._conditions]
        is_enclosed = type(self) is not Preimage
        return Preimage._restore, (self.network, self.domain, plain, self._description, is_enclosed)

    @classmethod
    def _restore(
        cls,
        network: Network,
        domain: Domain | None,
        plain: Any,
        description: str = "a target",
        is_enclosed: bool = False,
    ) -> "Preimage":
        from .enclosed_preimage import EnclosedPreimage  # which imports this module

        conditions = [[Condition(*fields) for fields in rows] for rows in plain]
        return (EnclosedPreimage if is_enclosed else cls)._of(network, domain, conditions, description)

    def __repr__(self) -> str:
        where = "the whole space" if self.domain is None else f"a {type(self.domain).__name__}"
        return f"<Preimage of {self._description} in {where}, under a network {self.network._shapes()}>"
