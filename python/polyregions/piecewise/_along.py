"""A network along a line."""

from .. import _core
from .._base.display import shown_briefly
from .._base.errors import InvalidInputError
from .._base.numbers import to_integer
from .._geometry.chart import Domain
from .._network.network import Network, check_values
from ._function import DEFAULT_LIMIT, Function, piece_limit, wrap


def from_network(
    network: Network,
    domain: Domain | None = None,
    *,
    output: int | None = None,
    limit: int | None = DEFAULT_LIMIT,
) -> Function:
    """One output of a network along a line, exactly.

    The function agrees with the network on the domain. Beyond the domain's ends its first and last piece
    run on, so it has as many pieces as the output has linear regions in the domain.

    Parameters
    ----------
    network : Network
    domain : Slice, Box or Polyhedron, optional
        Of dimension 1; a network with one input needs none. The variable is the slice's own coordinate,
        which runs from 0 to 1 on a `Slice.segment`, or an input that varies on the box or polyhedron.
    output : int, optional
        Which output, if there are several.
    limit : int or None
        Raise `RegionLimitError` if any feature or unit has more pieces than this.

    Examples
    --------
    >>> import polyregions as pr
    >>> net = pr.Network([pr.Maxout([[[1, 0], [0, 1]]])])
    >>> from_network(net, pr.Slice.segment([2, 0], [0, 1]))
    Function(['2/3'], ['2/3'], left_slope=-2, right_slope=1)
    """
    outputs = check_values(network, "a piecewise-linear function").outputs
    if output is None and outputs == 1:
        output = 0
    if output is None or to_integer(output, "output") >= outputs:
        raise InvalidInputError(
            f"output is {output}; expected an index from 0 to {outputs - 1}, "
            "or call from_outputs for all of the network's outputs"
        )
    return from_outputs(network, domain, limit=limit)[output]


@shown_briefly
def from_outputs(
    network: Network, domain: Domain | None = None, *, limit: int | None = DEFAULT_LIMIT
) -> list[Function]:
    """Every output of a network along a line, in one pass. The arguments are those of `from_network`.

    Examples
    --------
    >>> import polyregions as pr
    >>> first, second = from_outputs(pr.Network([pr.ReLU([[1], [2]], [0, -2])]))
    >>> first.crossings(second)
    [Fraction(2, 1)]
    """
    chart = check_values(network, "a piecewise-linear function")._chart_of(domain)
    if chart is None or chart.dimension != 1:
        found = "is empty" if chart is None else f"has dimension {chart.dimension}"
        raise InvalidInputError(
            f"the domain {found}; a function of one variable needs one of dimension 1, "
            "such as Slice.segment(x1, x2)"
        )
    with piece_limit(limit) as most:
        return [wrap(native) for native in _core.piecewise_outputs_along(network._native, chart.native, most)]
