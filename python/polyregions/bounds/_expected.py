"""Bounds on means over random networks, in terms of C_grad and C_bias."""

import math
from fractions import Fraction
from math import comb, factorial

from .._base.arguments import Real, assume, integer, real
from .._base.display import shown_briefly
from .._base.numbers import to_float
from ._patterns import boundary_subpatterns, subpatterns, subpatterns_up_to


@shown_briefly
def expected_regions(
    *, inputs: int, units: int, rank: int, c_grad: Real, c_bias: Real, codim: int = 0
) -> Real:
    """Bound the mean number of r-partial regions per unit volume (Tseran and Montufar 2021, Theorem 9).

    With ``g = c_grad c_bias`` the bound is ``(32 g K N)^n C(n K, 2 n) / ((2 K)^r n!)``. It refers to a cube
    of side at least ``1 / (2 g)``. `expected_regions_in_cube` is far smaller, and has no such conditions.

    Parameters
    ----------
    inputs, units, rank : int
        n inputs and ``N >= n`` hidden units of ``K >= 2`` features, in any layers. For ``N <= n`` the theorem
        gives `patterns`, which bounds the total count and not, as printed, the count per unit volume.
    c_grad, c_bias : number
        The constants of the distribution; see `c_grad` and `c_bias`.
    codim : int
        r, from 0 (regions) to n.

    Returns
    -------
    int, Fraction or float
        Exact if both constants are. Otherwise the nearest float, which may be infinite.

    Examples
    --------
    >>> from polyregions import bounds
    >>> bounds.expected_regions(inputs=2, units=20, rank=2, c_grad=1, c_bias=1)
    819200
    """
    inputs, units, rank = integer("inputs", inputs), integer("units", units), integer("rank", rank, 2)
    codim = _codimension(codim, 0, inputs)
    _needs_enough_units("Tseran-Montufar Theorem 9", inputs, units, "patterns")
    scale = (32 * _g(c_grad, c_bias)) ** inputs / (2 * rank) ** codim
    return like(scale * growth(inputs, units, rank), c_grad, c_bias)


@shown_briefly
def expected_regions_in_cube(
    *, inputs: int, units: int, rank: int, side: Real, c_grad: Real, c_bias: Real, codim: int = 0
) -> Real:
    """Bound the mean total number of r-partial regions that meet a cube of the given `side`.

    This is the sum that `expected_regions` simplifies (Tseran and Montufar 2021, Lemma 33 and equation 11):
    ``C(t, r) K^(t-r) S(t) C(n, t) 2^(n-t) (2 g side)^t`` over ``r <= t <= n``, where S counts `subpatterns`.
    It holds for every number of units and every side.

    Examples
    --------
    >>> from polyregions import bounds
    >>> bounds.expected_regions_in_cube(inputs=2, units=20, rank=2, side=2, c_grad=1, c_bias=1)
    12804
    """
    inputs, units, rank = integer("inputs", inputs), integer("units", units), integer("rank", rank, 2)
    codim = _codimension(codim, 0, inputs)
    reach = 2 * _g(c_grad, c_bias) * Fraction(real("side", side))
    ties = subpatterns_up_to(units, rank, inputs)
    total = Fraction(0)
    for t in range(inputs, codim - 1, -1):  # Horner's rule keeps the denominators from meeting
        faces = comb(inputs, t) * 2 ** (inputs - t)  # of the cube
        total = total * reach + comb(t, codim) * rank ** (t - codim) * ties[t] * faces
    return like(total * reach**codim, side, c_grad, c_bias)


@shown_briefly
def expected_locus_volume(
    *, units: int, rank: int, c_grad: Real, c_bias: Real, codim: int = 1, simplified: bool = False
) -> Real:
    """Bound the mean volume of the non-linear locus in codimension r, per unit volume of a bounded set.

    The bound is ``(2 c_grad c_bias)^r`` times the number of `subpatterns` (Tseran and Montufar 2021,
    Theorem 10). `simplified` gives the larger form printed there, which needs ``codim <= units``.

    Examples
    --------
    >>> from polyregions import bounds
    >>> bounds.expected_locus_volume(units=10, rank=3, codim=2, c_grad=1, c_bias=1)
    1660
    """
    codim = integer("codim", codim)
    ties = subpatterns(units=units, rank=rank, codim=codim, simplified=simplified)
    return like((2 * _g(c_grad, c_bias)) ** codim * ties, c_grad, c_bias)


@shown_briefly
def expected_boundary_pieces(
    *, inputs: int, units: int, rank: int, classes: int, c_grad: Real, c_bias: Real
) -> Real:
    """Bound the mean number of boundary pieces per unit volume (Tseran and Montufar 2021, Theorem 11).

    The bound is ``(16 g)^n (2 K N)^(n-1) C(M, 2) C(K (n-1), 2 (n-1)) / (n-1)!`` for M `classes`, with the
    notation and hypotheses of `expected_regions`. The constants must cover the output layer too. For
    ``N <= n`` the theorem gives `boundary_patterns`, which bounds the total count.

    Examples
    --------
    >>> from polyregions import bounds
    >>> bounds.expected_boundary_pieces(inputs=2, units=20, rank=2, classes=2, c_grad=1, c_bias=1)
    20480
    """
    inputs, units, rank = integer("inputs", inputs), integer("units", units), integer("rank", rank, 2)
    _needs_enough_units("Tseran-Montufar Theorem 11", inputs, units, "boundary_patterns")
    pairs = comb(integer("classes", classes, 2), 2)
    scale = (16 * _g(c_grad, c_bias)) ** inputs * 2 ** (inputs - 1)
    return like(scale * pairs * growth(inputs - 1, units, rank), c_grad, c_bias)


@shown_briefly
def expected_boundary_faces(
    *, inputs: int, units: int, rank: int, classes: int, c_grad: Real, c_bias: Real, codim: int = 1
) -> Real:
    """Bound the mean number of r-partial regions on the decision boundary, per unit volume.

    This is Tseran and Montufar (2021), Lemma 42, in the form that ends its proof; the printed statement is
    the case ``r = 1``. With the notation and hypotheses of `expected_boundary_pieces` it is
    ``(32 g K N)^n / ((2 K)^r n!)`` times the sum over ``1 <= i <= min(M - 1, n)`` of
    ``C(M, i + 1) C(K (n-i), 2 (n-i))`` and the product of ``(n - j + 1) / (N - r + j)`` for ``j <= i``.

    Examples
    --------
    >>> from polyregions import bounds
    >>> bounds.expected_boundary_faces(inputs=2, units=20, rank=2, classes=2, codim=2, c_grad=1, c_bias=1)
    Fraction(102400, 19)
    """
    inputs, units, rank = integer("inputs", inputs), integer("units", units), integer("rank", rank, 2)
    classes, codim = integer("classes", classes, 2), _codimension(codim, 1, inputs)
    _needs_enough_units("Tseran-Montufar Lemma 42", inputs, units, "boundary_patterns")
    total, ratio = Fraction(0), Fraction(1)
    for i in range(1, min(classes - 1, inputs) + 1):
        ratio *= Fraction(inputs - i + 1, units - codim + i)
        total += comb(classes, i + 1) * comb(rank * (inputs - i), 2 * (inputs - i)) * ratio
    scale = (32 * _g(c_grad, c_bias) * rank * units) ** inputs
    return like(scale * total / (2 * rank) ** codim / factorial(inputs), c_grad, c_bias)


@shown_briefly
def expected_boundary_volume(
    *,
    units: int,
    rank: int,
    classes: int,
    c_grad: Real,
    c_bias: Real,
    codim: int = 1,
    simplified: bool = False,
) -> Real:
    """Bound the mean volume of the boundary's skeleton in codimension r, per unit volume of a bounded set.

    The bound is ``(2 c_grad c_bias)^r`` times the number of `boundary_subpatterns` (Tseran and Montufar 2021,
    Theorem 12). `simplified` gives the larger form printed there, which needs ``codim - 1 <= units``.

    Examples
    --------
    >>> from polyregions import bounds
    >>> bounds.expected_boundary_volume(units=10, rank=3, classes=3, codim=2, c_grad=1, c_bias=1)
    364
    """
    ties = boundary_subpatterns(units=units, rank=rank, classes=classes, codim=codim, simplified=simplified)
    return like((2 * _g(c_grad, c_bias)) ** int(codim) * ties, c_grad, c_bias)


@shown_briefly
def expected_distance_to_boundary(
    *, inputs: int, classes: int, c_grad: Real, c_bias: Real, constant: Real
) -> Real:
    """Bound from below the mean distance from a uniform point of a compact set to the decision boundary.

    The bound is ``c / (2 c_grad c_bias m M^(m+1))`` for M `classes` and ``m = min(M - 1, inputs)`` (Tseran
    and Montufar 2021, Corollary 13). The paper gives no value for the `constant` c, so there is no default.
    Its proof drops terms that grow with the rank and the number of units, so c may depend on them.

    Examples
    --------
    >>> from polyregions import bounds
    >>> bounds.expected_distance_to_boundary(inputs=2, classes=10, c_grad=1, c_bias=1, constant=1)
    Fraction(1, 4000)
    """
    classes = integer("classes", classes, 2)
    ties = min(classes - 1, integer("inputs", inputs))
    value = Fraction(real("constant", constant)) / (2 * _g(c_grad, c_bias) * ties * classes ** (ties + 1))
    return like(value, c_grad, c_bias, constant)


@shown_briefly
def expected_zero_bias_regions(*, inputs: int, units: int, rank: int, constant: Real) -> Real:
    """Bound the mean number of regions, on the whole space, of a network with zero biases.

    The bound is ``2 n (T K N)^(n-1) C(K (n-1), 2 (n-1)) / (n-1)!`` for ``N >= n``, and ``K^N`` for fewer
    units (Tseran and Montufar 2021, Corollary 39). The paper gives no value for the `constant` T, so there is
    no default; in its proof T contains a cube size that depends on the sampled network.

    Examples
    --------
    >>> from polyregions import bounds
    >>> bounds.expected_zero_bias_regions(inputs=2, units=10, rank=2, constant=1)
    80
    """
    inputs, units, rank = integer("inputs", inputs), integer("units", units), integer("rank", rank, 2)
    scale = Fraction(real("constant", constant)) ** (inputs - 1)
    if units < inputs:
        return int(rank**units)
    return like(2 * inputs * scale * growth(inputs - 1, units, rank), constant)


@shown_briefly
def relu_expected_regions(*, inputs: int, units: int, c_grad: Real, c_bias: Real, codim: int = 0) -> Real:
    """Bound the mean number of r-partial regions of a ReLU network per unit volume (Hanin and Rolnick 2019).

    The bound is ``(32 g N)^n / (2^r n!)``, with the notation and hypotheses of `expected_regions`. For rank 2
    that function gives ``2^(n-r)`` times this one, not ``2^-r`` times as in Remark 44 of Tseran and Montufar.

    Examples
    --------
    >>> from polyregions import bounds
    >>> bounds.relu_expected_regions(inputs=2, units=20, c_grad=1, c_bias=1)
    204800
    """
    inputs, units = integer("inputs", inputs), integer("units", units)
    codim = _codimension(codim, 0, inputs)
    _needs_enough_units("the bound of Hanin and Rolnick", inputs, units, "patterns")
    return like((32 * _g(c_grad, c_bias)) ** inputs * growth(inputs, units, None) / 2**codim, c_grad, c_bias)


@shown_briefly
def relu_expected_locus_volume(*, units: int, c_grad: Real, c_bias: Real, codim: int = 1) -> Real:
    """Bound the mean volume of a ReLU network's locus, per unit volume (Hanin and Rolnick 2019).

    The bound is ``(2 c_grad c_bias)^r C(N, r)``, the same as `expected_locus_volume` for rank 2.

    Examples
    --------
    >>> from polyregions import bounds
    >>> bounds.relu_expected_locus_volume(units=20, codim=2, c_grad=1, c_bias=1)
    760
    """
    return expected_locus_volume(units=units, rank=2, codim=codim, c_grad=c_grad, c_bias=c_bias)


@shown_briefly
def region_growth(*, inputs: int, units: int, rank: int | None = None) -> int | Fraction:
    """Return ``N^n / n!``, the term that experiments compare numbers of regions with. It is not a bound.

    With a `rank` K of 2 or more, return the rank-aware ``(K N)^n C(n K, 2 n) / n!``.

    Examples
    --------
    >>> from polyregions import bounds
    >>> bounds.region_growth(inputs=2, units=20), bounds.region_growth(inputs=2, units=20, rank=3)
    (200, 27000)
    """
    return _whole_if_possible(growth(integer("inputs", inputs), units, rank))


@shown_briefly
def boundary_growth(*, inputs: int, units: int, rank: int | None = None) -> int | Fraction:
    """Return `region_growth` for one input fewer, which boundary pieces follow. It is not a bound.

    Examples
    --------
    >>> from polyregions import bounds
    >>> bounds.boundary_growth(inputs=2, units=20)
    20
    """
    return _whole_if_possible(growth(integer("inputs", inputs) - 1, units, rank))


def mean_regions_on_interval(*, units: int, half_width: Real, weight_std: Real, bias_std: Real) -> float:
    """Return the exact mean number of regions in ``[-a, a]`` of one ReLU or rank-2 layer with one input.

    Weights and biases are independent centred normals, so each kink has a Cauchy law and the mean is
    ``1 + units (2 / pi) arctan(a weight_std / bias_std)``.

    Examples
    --------
    >>> from polyregions import bounds
    >>> bounds.mean_regions_on_interval(units=10, half_width=1, weight_std=1, bias_std=1)
    6.0
    """
    reach = real("half_width", half_width) * real("weight_std", weight_std)
    return 1 + integer("units", units) * 2 * math.atan2(reach, real("bias_std", bias_std)) / math.pi


def growth(dimension: int, units: int, rank: int | None) -> Fraction:
    term = Fraction(integer("units", units) ** dimension, factorial(dimension))
    if rank is None:
        return term
    rank = integer("rank", rank, 2)
    return term * int(rank**dimension) * comb(dimension * rank, 2 * dimension)


def like(value: Fraction, *constants: Real) -> Real:
    """Keep `value` exact if every constant was. Working in rationals until here avoids early overflow."""
    if all(isinstance(real("constant", constant), Fraction) for constant in constants):
        return _whole_if_possible(value)
    return to_float(value)


def _whole_if_possible(value: Fraction) -> int | Fraction:
    return value.numerator if value.denominator == 1 else value


def _g(c_grad: Real, c_bias: Real) -> Fraction:
    return Fraction(real("c_grad", c_grad)) * Fraction(real("c_bias", c_bias))


def _codimension(codim: int, least: int, inputs: int) -> int:
    codim = integer("codim", codim, least)
    assume(codim <= inputs, f"codim must lie between {least} and inputs={inputs}, got {codim}")
    return codim


def _needs_enough_units(result: str, inputs: int, units: int, instead: str) -> None:
    assume(
        units >= inputs,
        f"{result} needs units >= inputs for a bound per unit volume, got units={units} and inputs={inputs}; "
        f"bounds.{instead} bounds the total count",
    )
