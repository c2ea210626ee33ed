"""A preimage that no rational conditions describe, as that of 0.9 under a sigmoid."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import chain

from .._base.errors import UnsupportedError
from .._geometry.chart import Vector
from .._search.options import Options
from .preimage_set import Preimage
from .targets import Target
from .translation import enclosures, find, undecided


class EnclosedPreimage(Preimage):
    """Its conditions are on the outputs. It answers where the exact preimages around it agree."""

    def _sides(self, *near: Sequence[Fraction]) -> Iterator[tuple[int, Preimage, Preimage]]:
        for number, sides in enumerate(enclosures(self.network, self._conditions, near)):
            outer, inner = (Preimage._of(self.network, self.domain, side, "") for side in sides)
            yield number, outer, inner

    @cached_property
    def _target(self) -> Target:
        outer, inner = (
            [*chain.from_iterable(side)] for side in next(enclosures(self.network, self._conditions))
        )
        bound = next((-c.constant / c.outputs[0][1] for c in outer if c not in inner and c.outputs), 0)
        raise UnsupportedError(
            f"this network ends in {self.network.ending}, so the set is not made of rational polyhedra, and "
            "has no exact pieces, mesh or topology; "
            f"ask about net.scores, whose threshold is about {float(bound):.17g}"
        )

    def _find(self, options: Options) -> Vector | None:
        found = self._chart and find(self.network, self._chart, self._conditions, options)
        return found[0] if found else None

    def _holds(self, y: Vector) -> bool:
        assert self._chart is not None
        for _, outer, inner in self._sides(self.network._values.exact(self._chart.to_input(y))):
            if (holds := outer._holds(y)) == inner._holds(y):
                return holds
        raise undecided(self.network)

    def _count_pieces(self, options: Options) -> int:
        for number, outer, inner in self._sides():
            count = outer._count_pieces(options.for_part(f".outer{number}"))
            if count == 0 or count == inner._count_pieces(options.for_part(f".inner{number}")):
                return count
        raise undecided(self.network)

    def _volume(self, rtol: float, options: Options) -> Fraction | float:
        """The true volume v is from lower / (1 + e) to upper / (1 - e).

        With e = 3 rtol / 16 and upper <= lower (1 + rtol / 2), `lower` is within 3 rtol / 4 of v.
        """
        for number, outer, inner in self._sides():
            upper = outer._volume(rtol / 4, options.for_part(f".outer{number}"))
            lower = upper and inner._volume(rtol / 4, options.for_part(f".inner{number}"))
            if upper <= lower * (1 + Fraction(rtol) / 2):
                return lower
        raise undecided(self.network)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, EnclosedPreimage) and all(
            getattr(self, name) == getattr(other, name) for name in ("network", "domain", "_conditions")
        )

    def __hash__(self) -> int:
        return hash(self.network)
