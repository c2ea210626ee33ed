"""The characteristic polynomial of a layer's hyperplanes."""

from dataclasses import dataclass
from typing import Unpack

from .. import _core
from .._base.errors import InvalidInputError, UnsupportedError
from .._geometry.chart import whole_space
from .._network.layers import Layer
from .._network.network import Network
from .._network.patterns import unit_states
from .._network.unread_inputs import without_unread_inputs
from .._search.fold import run
from .._search.keywords import SearchKeywords, spelled_out
from .._search.options import Options
from .face_counts import Counts


@dataclass(frozen=True)
class PolynomialTerms(Counts):
    """The coefficients without their signs, from the leading one down."""

    name = "PolynomialTerms"

    def answer(self, walk: _core.Walk) -> tuple[int, ...]:
        return tuple(_core.count_terms(walk))


@spelled_out
def characteristic_polynomial(layer: Layer, **keywords: Unpack[SearchKeywords]) -> list[int]:
    """The characteristic polynomial of the hyperplanes on which a layer's units bend.

    It is the sum, over the sets of k hyperplanes that have a point in common, of ``(-1)**k * t**m``, where m
    is the dimension in which they meet. The empty set meets in the whole space. So the absolute values of
    the coefficients add up to the number of regions (Zaslavsky 1975, Theorem A).

    Hyperplanes may be parallel or concurrent, and equal ones count once. A unit with zero weights has none,
    and a unit with several kinks has one for each.

    Parameters
    ----------
    layer : Layer
        Any but a `Maxout` of rank 3 or more, whose walls are not whole hyperplanes.
    threads, progress, timeout, limit, executor, checkpoint
        As for `count_regions`. `limit` is on the regions.

    Returns
    -------
    list of int
        The ``layer.inputs + 1`` coefficients, from the leading one down, as `numpy.polyval` takes them.

    Examples
    --------
    Three lines around a triangle have t^2 - 3 t + 3, and three through a point have (t - 1)(t - 2).

    >>> import polyregions as pr
    >>> W = [[1, 0], [0, 1], [1, 1]]
    >>> pr.characteristic_polynomial(pr.ReLU(W, [0, 0, -1]))
    [1, -3, 3]
    >>> pr.characteristic_polynomial(pr.ReLU(W))
    [1, -3, 2]
    """
    options = Options(**keywords)
    if not isinstance(layer, Layer):
        hint = "; pass one of its layers, such as net[0]" if isinstance(layer, Network) else ""
        raise InvalidInputError(f"expected a layer, such as a ReLU, not {type(layer).__name__}{hint}")
    if layer.rank > 2:
        raise UnsupportedError(
            f"a Maxout of rank {layer.rank} bends on parts of hyperplanes, which have no characteristic "
            "polynomial; count_faces counts its faces"
        )
    terms: tuple[int, ...] = (1,)
    if max(unit_states(layer)) > 1:
        network = without_unread_inputs(Network([layer._with_sources(None)]))
        terms = run(PolynomialTerms(), network, whole_space(network.inputs), options)
    return [(-1) ** k * term for k, term in enumerate(terms)] + [0] * (layer.inputs + 1 - len(terms))
