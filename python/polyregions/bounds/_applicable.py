"""Which results apply to a given network on a given domain."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from math import comb, prod
from typing import Any, Literal, TypeAlias

from .._base.arguments import Real, assume, real
from .._base.display import short_fields
from .._base.errors import InvalidInputError
from .._base.numbers import to_fractions
from .._geometry.box import Box
from .._geometry.chart import Chart
from .._network.layers import Layer, Linear, Maxout, ReLU
from .._network.network import Network
from .._network.patterns import unit_states
from . import _expected, _maxout, _relu
from ._records import records

Quantity: TypeAlias = Literal[
    "regions", "bounded regions", "boundary pieces", "locus volume", "boundary volume"
]
Kind: TypeAlias = Literal["upper", "generic upper", "generic lower", "attainable", "mean upper", "growth"]


@short_fields
@dataclass(frozen=True)
class Bound:
    """One row of a `Table`.

    Attributes
    ----------
    quantity : str
        "regions", "bounded regions", "boundary pieces", or in codimension 1 "locus volume" or
        "boundary volume".
    kind : str
        "upper" holds for every network. "generic upper" and "generic lower" hold for almost all parameters,
        so a network with special ones may break them. "attainable" is reached by some network of this
        architecture. "mean upper" bounds the mean over random networks. "growth" is no bound at all.
    value : int, Fraction or float
    source : str
        The result that gives it.

    Examples
    --------
    >>> import polyregions as pr
    >>> pr.bounds.table(pr.init.he(inputs=2, widths=[5], rng=0), count=False).rows[0]
    Bound(quantity='regions', kind='upper', value=16, source='Zaslavsky 1975')
    """

    quantity: Quantity
    kind: Kind
    value: Real
    source: str


class Facts:
    """The facts about a network and a domain that the hypotheses of the theorems ask for."""

    def __init__(self, network: Network, chart: Chart) -> None:
        self.network = network
        self.dimension = chart.dimension
        self.unconstrained = not chart.rows and all(side is None for side in (*chart.lower, *chart.upper))
        positions = [i for i, layer in enumerate(network.layers) if not isinstance(layer, Linear)]
        hidden = [network.layers[i] for i in positions]
        self.widths = [layer.units for layer in hidden]
        self.units = sum(self.widths)
        self.patterns = prod(_patterns(layer) for layer in hidden)
        self.classes = max(2, network.scores.outputs) if isinstance(network.layers[-1], Linear) else None

        self.relu = bool(hidden) and all(isinstance(layer, ReLU) for layer in hidden)
        ranks = {layer.rank if isinstance(layer, Maxout) else 0 for layer in hidden}
        self.rank = min(ranks) if len(ranks) == 1 and min(ranks) >= 2 else None  # of a pure maxout network
        self.chain = all(sources == (i,) for i, sources in enumerate(network._sources))
        # In a plain network each hidden layer can apply any affine map to the one before it.
        self.plain = self.chain and not any(
            layer._is_sparse or (isinstance(layer, Linear) and layer.units < layer.inputs)
            for layer in network.layers[: max(positions, default=-1) + 1]
        )
        self.central = not any(
            layer.biases.any() for layer in network.layers[: min(positions, default=-1) + 1]
        )


def distribution_free_bounds(facts: Facts) -> Iterator[Bound]:
    yield from _upper_bounds(facts)
    if facts.plain and facts.widths:
        yield from _generic_lower_bounds(facts)
        yield from _attainable_counts(facts)
        yield from _record(facts)
    if facts.classes:
        pieces = comb(facts.classes, 2) * facts.patterns
        yield Bound("boundary pieces", "generic upper", pieces, "Tseran-Montufar Lemma 40")
    if facts.units >= facts.dimension and (facts.relu or facts.rank):
        sizes = {"inputs": facts.dimension, "units": facts.units}
        yield Bound("regions", "growth", _expected.region_growth(**sizes), "units^d / d!")
        if facts.classes:
            value = _expected.boundary_growth(**sizes)
            yield Bound("boundary pieces", "growth", value, "units^(d-1) / (d-1)!")


def bounds_on_means(facts: Facts, box: object, c_grad: Real, c_bias: Real) -> Iterator[Bound]:
    assume(
        facts.relu or facts.rank is not None,
        "the bounds on means need hidden layers that are all ReLU, or all maxout of one rank of at least 2",
    )
    sides = _sides(box)
    inputs, units, rank, classes = facts.dimension, facts.units, facts.rank, facts.classes
    grad, bias = Fraction(real("c_grad", c_grad)), Fraction(real("c_bias", c_bias))
    # The smallest cube that holds the box, and that the theorems allow.
    cube = max(*sides, 1 / (2 * grad * bias)) ** inputs

    def mean(quantity: Quantity, value: Real, source: str) -> Bound:
        return Bound(quantity, "mean upper", _expected.like(Fraction(value), c_grad, c_bias), source)

    if rank is None:
        if units >= inputs:
            density = _expected.relu_expected_regions(inputs=inputs, units=units, c_grad=grad, c_bias=bias)
            yield mean("regions", cube * density, "Hanin-Rolnick 2019")
        density = _expected.relu_expected_locus_volume(units=units, c_grad=grad, c_bias=bias)
        yield mean("locus volume", prod(sides) * density, "Hanin-Rolnick 2019")
        return
    given: dict[str, Any] = {"units": units, "rank": rank, "c_grad": grad, "c_bias": bias}
    total = _expected.expected_regions_in_cube(inputs=inputs, side=max(sides), **given)
    yield mean("regions", total, "Tseran-Montufar Lemma 33")
    if units >= inputs:
        density = _expected.expected_regions(inputs=inputs, **given)
        yield mean("regions", cube * density, "Tseran-Montufar Theorem 9")
    density = _expected.expected_locus_volume(**given)
    yield mean("locus volume", prod(sides) * density, "Tseran-Montufar Theorem 10")
    if classes:
        if units >= inputs:
            density = _expected.expected_boundary_pieces(inputs=inputs, classes=classes, **given)
            yield mean("boundary pieces", cube * density, "Tseran-Montufar Theorem 11")
        density = _expected.expected_boundary_volume(classes=classes, **given)
        yield mean("boundary volume", prod(sides) * density, "Tseran-Montufar Theorem 12")


def _upper_bounds(facts: Facts) -> Iterator[Bound]:
    inputs, widths, upper = facts.dimension, facts.widths, partial(Bound, "regions", "upper")
    yield upper(facts.patterns, "activation patterns")
    if facts.relu and len(widths) == 1:
        yield upper(_relu.relu_layer_regions(inputs=inputs, units=widths[0]), "Zaslavsky 1975")
        if facts.unconstrained:
            bounded = _relu.relu_layer_bounded_regions(inputs=inputs, units=widths[0])
            yield Bound("bounded regions", "upper", bounded, "Zaslavsky 1975")
    elif facts.relu and facts.chain:
        yield upper(_relu.relu_serra_bound(inputs=inputs, widths=widths), "Serra et al. 2018")
        yield upper(_relu.relu_montufar_bound(inputs=inputs, widths=widths), "Montufar 2017")
    elif widths:
        source = "Tseran-Montufar Theorem 21" if facts.rank and facts.chain else "product of layer maxima"
        yield upper(_product_of_layer_maxima(facts), source)
    hyperplanes = len(widths) == 1 and (facts.relu or facts.rank == 2)
    if hyperplanes and facts.central and inputs == facts.network.inputs:
        yield upper(_relu.relu_zero_bias_layer_regions(inputs=inputs, units=widths[0]), "central arrangement")


def _generic_lower_bounds(facts: Facts) -> Iterator[Bound]:
    # Later ReLU layers can merge linear regions, but only ever split the regions that are counted here.
    if facts.unconstrained and not facts.central and (facts.relu or facts.rank):
        source = "Zaslavsky 1975, first layer" if facts.relu else "Tseran-Montufar Theorem 8"
        sizes = {"inputs": facts.dimension, "units": facts.widths[0]}
        yield Bound("regions", "generic lower", _maxout.generic_min_regions(**sizes), source)
        yield Bound("bounded regions", "generic lower", _maxout.generic_min_bounded_regions(**sizes), source)


def _attainable_counts(facts: Facts) -> Iterator[Bound]:
    inputs, widths, rank = facts.dimension, facts.widths, facts.rank
    if facts.relu and min(widths) >= inputs:
        value = _relu.relu_attainable_regions(inputs=inputs, widths=widths)
        yield Bound("regions", "attainable", value, "Montufar et al. 2014")
    if facts.relu and len(widths) > 1 and min(widths[:-1]) >= 3 * inputs:
        value = _relu.relu_zigzag_regions(inputs=inputs, widths=widths)
        yield Bound("regions", "attainable", value, "Serra et al. 2018")
    if rank is None:
        return
    folds = bool(_maxout.possible_blocks(inputs, widths))
    if len(widths) == 1:
        value = _maxout.max_layer_regions(inputs=inputs, units=widths[0], rank=rank)
        yield Bound("regions", "attainable", value, "Tseran-Montufar Theorem 21")
    elif folds:
        value = _maxout.attainable_regions(inputs=inputs, widths=widths, rank=rank)
        yield Bound("regions", "attainable", value, "Tseran-Montufar Theorem 21")
    if folds and facts.classes:
        value = _maxout.attainable_boundary_pieces(
            inputs=inputs, widths=widths, rank=rank, classes=facts.classes
        )
        yield Bound("boundary pieces", "attainable", value, "Tseran-Montufar Proposition 41")


def _record(facts: Facts) -> Iterator[Bound]:
    """A network can ignore some inputs, and can be shrunk until all its regions meet the domain."""
    found = [
        record.regions
        for (inputs, widths, rank), record in records().items()
        if inputs <= facts.dimension and list(widths) == facts.widths and rank == facts.rank
    ]
    if found and (facts.relu or facts.rank):
        yield Bound("regions", "attainable", max(found), "the best that we found")


def _product_of_layer_maxima(facts: Facts) -> int:
    """Theorem 21 for any network. A unit of k pieces cuts like a maxout unit of rank k.

    On a region of the earlier layers, what a layer reads ranges over an affine space. Its dimension is at
    most the domain's, and at most the sum of those of the layer's sources.
    """
    dimensions, bound = [facts.dimension], 1
    for layer, sources in zip(facts.network.layers, facts.network._sources, strict=True):
        entering = min(facts.dimension, sum(dimensions[source] for source in sources))
        dimensions.append(min(entering, layer.units))
        if not isinstance(layer, Linear):
            bound *= _maxout.max_mixed_layer_regions(inputs=entering, ranks=unit_states(layer))
    return bound


def _patterns(layer: Layer) -> int:
    return int(prod(states**units for states, units in Counter(unit_states(layer)).items()))


def _sides(box: object) -> list[Fraction]:
    if isinstance(box, Box) and box.is_bounded():
        return list(filter(None, to_fractions(box.upper) - to_fractions(box.lower)))
    raise InvalidInputError(f"the bounds on means need a bounded Box as the domain, not {box!r}")
