"""The steepest slope of a network."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Unpack

import numpy as np

from .. import _core
from .._algebra.elimination import left_inverse
from .._base.arguments import checked_norm
from .._base.errors import UnsupportedError
from .._base.numbers import Array, Extended, ieee, to_fractions
from .._base.results import Range
from .._geometry.chart import Chart, Domain, Vector
from .._geometry.frame import Frame
from .._network.network import Network, check_values, checked_chart
from .._search.fold import run
from .._search.keywords import SearchKeywords, spelled_out
from .._search.options import Options
from .._search.partial import Partial
from .._search.question import Question
from .._search.tree import Tree
from .extremes import _ceilings, _chosen_outputs

_MOST_SIGNED_OUTPUTS = 16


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
