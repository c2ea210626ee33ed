"""The inputs whose outputs lie in a given set."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from .._base.display import counted, short
from .._base.errors import InvalidInputError, quoted
from .._base.numbers import exact_array, to_fractions, to_integer
from .._geometry.box import Box
from .._geometry.chart import Domain
from .._geometry.polyhedron import Polyhedron
from .._network.network import Network, check_network
from .classes import checked_classes
from .enclosed_preimage import EnclosedPreimage
from .extremes import checked_output
from .preimage_set import Preimage
from .targets import Condition, conditions_of
from .translation import Union, enclosures, of_class

_LONGEST_TARGET = 60  # characters in a repr


def _of_outputs(network: Network, domain: Domain | None, union: Union, description: str) -> Preimage:
    outer, inner = next(enclosures(network, union))
    if outer == inner:
        return Preimage._of(network, domain, outer, description)
    return EnclosedPreimage._of(network, domain, union, description)


def preimage(
    network: Network, domain: Domain | None = None, *, target: Box | Polyhedron | Sequence[Box | Polyhedron]
) -> Preimage:
    """The points of the closed domain whose outputs lie in a target.

    Parameters
    ----------
    network, domain
        As for `count_regions`.
    target : Box, Polyhedron, or a list of them
        A closed set of outputs. A list stands for the union. After a `Network.ending`, each side of the
        target may bound one output, or compare two of one head.

    Examples
    --------
    >>> import math
    >>> import polyregions as pr
    >>> net = pr.Network([pr.ReLU([[1, 1]])])
    >>> pr.preimage(net, pr.Box.cube(2, 1), target=pr.Box([2], [math.inf])).point().tolist()
    [Fraction(1, 1), Fraction(1, 1)]
    """
    conditions = conditions_of(target, check_network(network).outputs)
    if isinstance(target, Box | Polyhedron):
        description = text if len(text := repr(target)) <= _LONGEST_TARGET else f"a {type(target).__name__}"
    else:
        description = counted(len(target), "set")
    return _of_outputs(network, domain, conditions, description)


def decision_region(network: Network, domain: Domain | None = None, *, label: int) -> Preimage:
    """The points of the closed domain that get a class, and their boundary.

    A point gets the class of its largest output, and the lowest of those that tie. A single output gives
    class 1 where its score is positive, else class 0. The result is the closure of those points. So the
    volumes of the classes add up to the domain's, and two decision regions share only points without volume.

    Examples
    --------
    >>> import polyregions as pr
    >>> net = pr.Network([pr.Linear([[1], [-1], [0]], [0, 0, 1])])
    >>> [round(pr.decision_region(net, pr.Box([-2], [4]), label=k).volume(), 6) for k in range(3)]
    [3.0, 1.0, 2.0]

    A class that only ever ties with a lower one has no point:

    >>> pr.decision_region(pr.Network([pr.ReLU([[1], [1]])]), label=1).is_empty()
    True
    """
    labels, label = checked_classes(check_network(network), None).labels, to_integer(label, "label")
    if label not in labels:
        raise InvalidInputError(
            f"there is no label {quoted(label)}: the network's classes are 0 to {labels[-1]}"
        )
    return Preimage._of(network, domain, [of_class(network, label)], f"class {label}")


def level_set(network: Network, domain: Domain | None = None, *, level: Any = 0, output: int = 0) -> Preimage:
    """The points of the closed domain where an output equals `level`.

    It is usually a surface, but holds every region on which the output is constant at that level.

    Examples
    --------
    >>> import polyregions as pr
    >>> net = pr.Network([pr.Abs([[1, 0], [0, 1]]), pr.Linear([[1, 1]])])
    >>> [piece.polyhedron.dimension for piece in pr.level_set(net, level="1/3").pieces()]
    [1, 1, 1, 1]
    """
    output, given = checked_output(check_network(network), output), exact_array(level, "level")
    if given.size != 1:
        raise InvalidInputError(f"level must be one number, not an array of shape {given.shape}")
    (value,) = to_fractions(given.ravel())
    conditions = [Condition(((output, Fraction(s)),), -s * value) for s in (1, -1)]
    return _of_outputs(network, domain, [conditions], f"level {short(value)} of output {output}")
