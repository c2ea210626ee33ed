"""The standard bounds for ReLU networks."""

from collections.abc import Sequence
from itertools import accumulate
from math import prod

from .._base.arguments import assume, integer, integers
from .._base.display import shown_briefly
from . import _maxout
from ._combinatorics import binomials


@shown_briefly
def relu_layer_regions(*, inputs: int, units: int) -> int:
    """Return the most regions of one ReLU layer, which a generic layer attains (Zaslavsky 1975).

    It is the sum of ``C(units, j)`` over ``j <= inputs``.

    Examples
    --------
    >>> from polyregions import bounds
    >>> bounds.relu_layer_regions(inputs=2, units=5)
    16
    """
    return _maxout.max_layer_regions(inputs=inputs, units=units, rank=2)


@shown_briefly
def relu_layer_bounded_regions(*, inputs: int, units: int) -> int:
    """Return ``C(units - 1, inputs)``, the most bounded regions of one ReLU layer (Zaslavsky 1975).

    A generic layer attains it on the whole space.

    Examples
    --------
    >>> from polyregions import bounds
    >>> bounds.relu_layer_bounded_regions(inputs=2, units=5)
    6
    """
    return _maxout.generic_min_bounded_regions(inputs=inputs, units=units)


@shown_briefly
def relu_zero_bias_layer_regions(*, inputs: int, units: int) -> int:
    """Return the most regions of one ReLU or rank-2 layer with zero biases; generic weights attain it.

    It is twice the sum of ``C(units - 1, j)`` over ``j < inputs``.

    Examples
    --------
    >>> from polyregions import bounds
    >>> bounds.relu_zero_bias_layer_regions(inputs=3, units=5)
    22
    """
    return _maxout.generic_min_unbounded_regions(inputs=inputs, units=units)


@shown_briefly
def relu_attainable_regions(*, inputs: int, widths: Sequence[int]) -> int:
    """Return a number of regions that some ReLU network of this architecture reaches (Montufar et al. 2014).

    It is `relu_layer_regions` of the last hidden layer, times ``floor(width / inputs)^inputs`` for each of
    the others. Every width must be at least `inputs`.

    Examples
    --------
    >>> from polyregions import bounds
    >>> bounds.relu_attainable_regions(inputs=2, widths=[4, 4])
    44
    """
    inputs, widths = integer("inputs", inputs), integers("widths", widths)
    assume(
        min(widths) >= inputs,
        f"the bound of Montufar et al. (2014) needs every width >= inputs, got widths={widths} and "
        f"inputs={inputs}",
    )
    folds = int(prod(width // inputs for width in widths[:-1]) ** inputs)
    return folds * relu_layer_regions(inputs=inputs, units=widths[-1])


def checked_zigzag(inputs: int, widths: Sequence[int]) -> tuple[int, list[int]]:
    inputs, widths = integer("inputs", inputs), integers("widths", widths)
    assume(
        all(width >= 3 * inputs for width in widths[:-1]),
        f"the construction of Serra et al. (2018) needs every width but the last to be at least 3 * inputs, "
        f"got widths={widths} and inputs={inputs}",
    )
    return inputs, widths


@shown_briefly
def relu_zigzag_regions(*, inputs: int, widths: Sequence[int]) -> int:
    """Return the regions of `constructions.relu_zigzag`, a lower bound on the most (Serra et al. 2018).

    It is `relu_layer_regions` of the last hidden layer, times ``(floor(width / inputs) + 1)^inputs`` for each
    of the others, whose widths must be at least ``3 * inputs``. With one input it is `relu_serra_bound`.

    Examples
    --------
    >>> from polyregions import bounds
    >>> bounds.relu_zigzag_regions(inputs=2, widths=[6, 6])
    352
    """
    inputs, widths = checked_zigzag(inputs, widths)
    folds = int(prod(width // inputs + 1 for width in widths[:-1]) ** inputs)
    return folds * relu_layer_regions(inputs=inputs, units=widths[-1])


@shown_briefly
def relu_montufar_bound(*, inputs: int, widths: Sequence[int]) -> int:
    """Bound the regions of every ReLU network of this architecture (Montufar 2017).

    It is the product of `relu_layer_regions` over the layers, each in the smallest dimension up to it.
    `relu_serra_bound` is never larger.

    Examples
    --------
    >>> from polyregions import bounds
    >>> bounds.relu_montufar_bound(inputs=2, widths=[3, 3])
    49
    """
    return _maxout.regions_upper_bound(inputs=inputs, widths=widths, rank=2)


@shown_briefly
def relu_serra_bound(*, inputs: int, widths: Sequence[int]) -> int:
    """Bound the regions of every ReLU network of this architecture (Serra et al. 2018).

    It is the sum of the products of ``C(n_l, j_l)`` over all
    ``0 <= j_l <= min(inputs, n_1 - j_1, ..., n_(l-1) - j_(l-1), n_l)``: units that are off lower the
    dimension left for later layers. The time is linear in the depth and in `inputs`.

    Examples
    --------
    >>> from polyregions import bounds
    >>> bounds.relu_serra_bound(inputs=784, widths=[1, 21, 10])
    243
    """
    widths = integers("widths", widths)
    top = min(integer("inputs", inputs), widths[0])
    later = [1] * (top + 1)  # the bound for the remaining layers, by the dimension that enters them
    for width in reversed(widths):
        ways = binomials(width, top)
        # Prefix sums over the number j of units that are off: alone, and times what width - j leaves.
        plain = list(accumulate(ways))
        lowered = list(accumulate(way * later[min(top, width - j)] for j, way in enumerate(ways)))
        current = []
        for dimension in range(top + 1):
            most = min(dimension, width)
            harmless = min(most, width - most)  # so many units can be off with no loss of dimension
            current.append(plain[harmless] * later[most] + lowered[most] - lowered[harmless])
        later = current
    return later[top]
