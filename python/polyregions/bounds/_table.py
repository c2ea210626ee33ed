"""All bounds that apply to a network, beside its exact counts."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, get_args

from .._base.arguments import Real, assume, flag
from .._base.display import Grid, short
from .._base.errors import InvalidInputError
from .._geometry.chart import Domain
from .._network.network import Network, check_network
from .._questions.counts import count_regions
from .._questions.face_counts import count_boundary_pieces, count_bounded_regions
from .._questions.volumes import boundary_volume, locus_volume
from ._applicable import Bound, Facts, Kind, Quantity, bounds_on_means, distribution_free_bounds

_QUESTIONS: dict[Quantity, Callable[..., Real]] = {
    "regions": count_regions,
    "bounded regions": count_bounded_regions,
    "boundary pieces": count_boundary_pieces,
    "locus volume": locus_volume,
    "boundary volume": boundary_volume,
}


@dataclass(frozen=True, repr=False)
class Table:
    """The result of `table`. It shows as a table, with long numbers rounded to four digits.

    Attributes
    ----------
    rows : tuple of Bound
        By quantity, then by kind, then by value.
    counts : dict
        The network's own value of each quantity in the rows. Empty if nothing was counted.

    Examples
    --------
    >>> import polyregions as pr
    >>> result = pr.bounds.table(pr.constructions.tent_map(3))
    >>> result.counts["regions"], min(row.value for row in result.rows if row.kind == "upper")
    (10, 66)
    """

    rows: tuple[Bound, ...]
    counts: Mapping[str, Real]

    def _grid(self) -> Grid:
        lines = []
        for quantity in dict.fromkeys(row.quantity for row in self.rows):
            if quantity in self.counts:
                lines.append((quantity, "this network", _text(self.counts[quantity]), ""))
            lines += [
                (quantity, r.kind, _text(r.value), r.source) for r in self.rows if r.quantity == quantity
            ]
        return Grid(("quantity", "kind", "value", "source"), lines, left=(0, 1, 3))

    def __repr__(self) -> str:
        return self._grid().text()

    def _repr_html_(self) -> str:
        return self._grid().html()


def table(
    network: Network,
    domain: Domain | None = None,
    *,
    count: bool = True,
    c_grad: Real | None = None,
    c_bias: Real | None = None,
    **options: Any,
) -> Table:
    """List the bounds whose hypotheses a network meets on a domain, beside its exact counts.

    Any network has upper bounds, also with mixed activations, convolutions or skip connections. The
    dimension in each formula is the domain's. Results with an unknown constant are left out. A row from
    "the best that we found" has its network in `polyregions.extremal.record`, perhaps with fewer inputs.

    Parameters
    ----------
    network : Network
    domain : Box, Polyhedron or Slice, optional
        By default the whole space. It must have more than one point.
    count : bool
        Whether to count each quantity that has a bound. Without that, the time does not depend on the number
        of regions.
    c_grad, c_bias : number, optional
        The constants of the distribution that the network came from, outputs included. Together they add the
        bounds on means, as totals over the domain. That must be a bounded `Box`; for counts, the constants
        must hold on a cube around it of side at least ``1 / (2 c_grad c_bias)``.
    **options
        For the counts: `threads`, `progress`, `timeout` and `limit`, which apply to each one.

    Examples
    --------
    >>> import polyregions as pr
    >>> pr.bounds.table(pr.constructions.zigzag(inputs=2, widths=[4, 4], rank=3)[:2], pr.Box([0, 0], [1, 1]))
    quantity  kind          value  source
    regions   this network    625
    regions   upper         1,089  Tseran-Montufar Theorem 21
    regions   upper         6,561  activation patterns
    regions   attainable      625  Tseran-Montufar Theorem 21
    regions   attainable      ...  the best that we found
    regions   growth           32  units^d / d!
    """
    chart = check_network(network)._chart_of(domain)
    if chart is None or chart.dimension == 0:
        raise InvalidInputError(
            "the bounds need a domain of dimension 1 or more, but it is empty or one point"
        )
    flag("count", count)
    assume((c_grad is None) == (c_bias is None), "the bounds on means need both c_grad and c_bias")
    assume(count or not options, f"with count=False there is no count to take the options {sorted(options)}")

    facts = Facts(network, chart)
    rows = list(distribution_free_bounds(facts))
    if c_grad is not None and c_bias is not None:
        rows += bounds_on_means(facts, domain, c_grad, c_bias)
    rows.sort(
        key=lambda row: (get_args(Quantity).index(row.quantity), get_args(Kind).index(row.kind), row.value)
    )

    counted = dict.fromkeys(row.quantity for row in rows if count)
    return Table(tuple(rows), {name: _QUESTIONS[name](network, domain, **options) for name in counted})


def _text(value: Real) -> str:
    text = short(value, digits=4)
    return f"{int(text):,}" if text.isdigit() else text
