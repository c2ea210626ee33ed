"""Telgarsky's separation theorem: no small, shallow network is near the iterated tent map."""

from dataclasses import dataclass
from fractions import Fraction

from .. import _core
from .._base.display import counted, short, shown_briefly
from .._base.errors import InvalidInputError, RegionLimitError
from .._base.numbers import to_integer
from .._geometry.box import Box
from .._network.layers import Linear
from .._network.network import Network, check_network
from ._along import from_network
from ._function import DEFAULT_LIMIT, Function, Scalar, native_of, piece_limit
from ._piece_bounds import piece_bound

# Distances involve numbers of a few times this many bits.
_MOST_ITERATIONS = 10**6


def tent(iterations: int = 1, *, limit: int | None = DEFAULT_LIMIT) -> Function:
    """The tent map h composed with itself: ``h^m`` for m = ``iterations``.

    h is 2x on [0, 1/2], 2 - 2x on [1/2, 1], and 0 elsewhere. ``h^m`` has ``2**m`` pieces on [0, 1], and two
    more outside. More than ``limit`` pieces raise `RegionLimitError`; `tent_distance` needs none of them.

    Examples
    --------
    >>> tent(2)
    Function([0, '1/4', '1/2', '3/4', 1], [0, 1, 0, 1, 0])
    """
    iterations = _checked_iterations(iterations)
    with piece_limit(limit) as most:
        if most is not None and 2**iterations + 2 > most:
            raise RegionLimitError(
                f"tent({iterations}) has 2**{iterations} + 2 pieces, more than the limit of {most}; "
                "raise limit, or use tent_distance, which does not build it"
            )
    result = once = Function([0, Fraction(1, 2), 1], [0, 1, 0])
    for bit in f"{iterations:b}"[1:]:
        result = result.compose(result, limit=None)
        if bit == "1":
            result = result.compose(once, limit=None)
    return result


@shown_briefly
def tent_distance(function: Function | Scalar, iterations: int) -> Fraction:
    """The integral over [0, 1] of ``abs(function - tent(iterations))``.

    The tents under each piece of the function are summed in closed form, so ``iterations`` may be in the
    thousands.

    Examples
    --------
    >>> tent_distance("1/2", 100)
    Fraction(1, 4)
    """
    return _core.piecewise_tent_distance(native_of(function), _checked_iterations(iterations))


@shown_briefly
def tent_distance_bound(pieces: int, iterations: int) -> Fraction:
    """A lower bound on `tent_distance` for every continuous function with at most so many pieces on [0, 1].

    It is ``1/8 - (pieces + 1) / 2**(iterations + 2)``, or 0 if that is negative. Telgarsky's notes count
    twice as many crossings of 1/2 as ``h^m`` has. This bound uses the true count and the exact areas of the
    triangles between them, and still gives his 1/32.

    Examples
    --------
    >>> tent_distance_bound(pieces=4, iterations=4)
    Fraction(3, 64)
    """
    lost = Fraction(to_integer(pieces, "pieces", 1) + 1, 2 ** (_checked_iterations(iterations) + 2))
    return max(Fraction(1, 8) - lost, Fraction(0))


@dataclass(frozen=True, repr=False)
class Separation:
    """What `separation` finds. Always ``architecture_bound <= lower_bound <= distance``.

    Attributes
    ----------
    iterations : int
        The network is compared with ``tent(iterations)``.
    distance : Fraction
        Their exact L1 distance on [0, 1].
    pieces, lower_bound : int, Fraction
        The network's pieces on [0, 1], and `tent_distance_bound` for that many.
    piece_bound, architecture_bound : int, Fraction
        The same for the most pieces that other weights could give, by `piece_bound`.

    Examples
    --------
    >>> separation(Function.affine(1).to_network()).distance
    Fraction(1, 3)
    """

    iterations: int
    distance: Fraction
    pieces: int
    lower_bound: Fraction
    piece_bound: int
    architecture_bound: Fraction

    def __repr__(self) -> str:
        return (
            f"<Separation from tent({self.iterations}): distance {short(self.distance)}, "
            f"lower bound {short(self.lower_bound)} for {counted(self.pieces, 'piece')}, "
            f"{short(self.architecture_bound)} for the architecture>"
        )


def separation(
    network: Network, iterations: int | None = None, *, limit: int | None = DEFAULT_LIMIT
) -> Separation:
    """A network's exact L1 distance on [0, 1] to the iterated tent map, beside the proved lower bounds.

    Telgarsky's theorem: every ReLU network with at most k layers and ``2**k`` units is at least 1/32 from
    ``tent(k**2 + 3)``. `Linear` layers do not count.

    Parameters
    ----------
    network : Network
        With one input and one output, and layers of any kind.
    iterations : int, optional
        By default ``k**2 + 3``, for the least k >= 1 that fits the network. If its units have more than two
        pieces, that is raised where need be, so that both bounds are always at least 3/64.
    limit : int or None
        See `from_network`.

    Examples
    --------
    >>> import polyregions as pr
    >>> separation(pr.Network([pr.ReLU([[2], [4]], [0, -2]), pr.Linear([[1, -1]])]))
    <Separation from tent(4): distance 1/3, lower bound 5/64 for 2 pieces, 1/16 for the architecture>
    """
    if (check_network(network).inputs, network.outputs) != (1, 1):
        raise InvalidInputError(
            f"the network has {network.inputs} inputs and {network.outputs} outputs, but needs one of each; "
            "for another, pass from_network(network, segment, output=i) to tent_distance"
        )
    most_pieces = piece_bound(network)
    if iterations is None:
        widths = [layer.units for layer in network.layers if not isinstance(layer, Linear)]
        k = max(1, len(widths), (sum(widths) - 1).bit_length())
        iterations = max(k**2 + 3, (most_pieces - 1).bit_length() + 2)
    iterations = _checked_iterations(iterations)
    function = from_network(network, Box([0], [1]), limit=limit)
    pieces = function.count_pieces()
    return Separation(
        iterations=iterations,
        distance=tent_distance(function, iterations),
        pieces=pieces,
        lower_bound=tent_distance_bound(pieces, iterations),
        piece_bound=most_pieces,
        architecture_bound=tent_distance_bound(most_pieces, iterations),
    )


def _checked_iterations(iterations: int) -> int:
    count = to_integer(iterations, "iterations", 1)
    if count > _MOST_ITERATIONS:
        raise InvalidInputError(f"iterations is {count}; expected at most {_MOST_ITERATIONS}")
    return count
