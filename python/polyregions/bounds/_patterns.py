"""Numbers of activation patterns, whether or not their regions are empty."""

from collections.abc import Callable
from math import comb

from .._base.arguments import assume, flag, integer
from .._base.display import shown_briefly
from ._combinatorics import binomials, power


@shown_briefly
def patterns(*, units: int, rank: int, codim: int = 0, simplified: bool = False) -> int:
    """Return the number of r-partial activation patterns (Tseran and Montufar 2021, Proposition 14).

    A pattern names a non-empty set of winning features for each unit, and is r-partial if those sets have r
    members more than there are units. Generically its region is empty or has codimension r. For ``r = 0`` the
    count, ``K^N``, bounds the regions of every network.

    Parameters
    ----------
    units, rank, codim : int
        N hidden units of K features each, and r. For ReLU use ``rank=2``, which gives ``C(N, r) 2^(N-r)``.
    simplified : bool
        Return the upper bound ``C(rK, 2r) C(N, r) K^(N-r)`` of Lemma 6 instead. The paper states it for
        every r, but it fails for ``r > N``, which is therefore an error.

    Examples
    --------
    >>> from polyregions import bounds
    >>> bounds.patterns(units=3, rank=3, codim=2), bounds.patterns(units=3, rank=3, codim=2, simplified=True)
    (108, 135)
    """
    units, rank, codim = _checked(units, rank, codim)
    if flag("simplified", simplified):
        return _lemma_6(units, rank, codim) * int(rank ** (units - codim))
    return _count_by_ties(units, rank, codim, untied=rank)[codim]


@shown_briefly
def subpatterns(*, units: int, rank: int, codim: int = 0, simplified: bool = False) -> int:
    """Return the number of r-partial sub-patterns: the ties of a pattern, with the other units left free.

    The arguments are those of `patterns`. With `simplified` the result is the bound ``C(rK, 2r) C(N, r)`` of
    Tseran and Montufar (2021), Lemma 6, which needs ``r <= N``.

    Examples
    --------
    >>> from polyregions import bounds
    >>> bounds.subpatterns(units=3, rank=3, codim=2)
    30
    """
    units, rank, codim = _checked(units, rank, codim)
    if flag("simplified", simplified):
        return _lemma_6(units, rank, codim)
    return subpatterns_up_to(units, rank, codim)[codim]


@shown_briefly
def boundary_patterns(
    *, units: int, rank: int, classes: int, codim: int = 1, simplified: bool = False
) -> int:
    """Return the number of r-partial patterns in which at least two of the M `classes` tie.

    It is the sum over ``i >= 1`` of ``C(M, i + 1)`` times the (r - i)-partial `patterns`. With `simplified`
    the result is the bound of Tseran and Montufar (2021), Lemma 40, which needs ``r - 1 <= N``.

    Examples
    --------
    >>> from polyregions import bounds
    >>> bounds.boundary_patterns(units=2, rank=2, classes=3)
    12
    """
    return _on_boundary(patterns, units, rank, classes, codim, simplified)


@shown_briefly
def boundary_subpatterns(
    *, units: int, rank: int, classes: int, codim: int = 1, simplified: bool = False
) -> int:
    """Return the number of r-partial sub-patterns in which at least two classes tie.

    This is `boundary_patterns` with `subpatterns` in place of `patterns`.

    Examples
    --------
    >>> from polyregions import bounds
    >>> bounds.boundary_subpatterns(units=3, rank=3, classes=3, codim=2)
    28
    """
    return _on_boundary(subpatterns, units, rank, classes, codim, simplified)


def subpatterns_up_to(units: int, rank: int, codim: int) -> list[int]:
    return _count_by_ties(units, rank, codim, untied=1)


def _count_by_ties(units: int, rank: int, codim: int, untied: int) -> list[int]:
    """A unit has C(K, j + 1) states with j ties, except that `untied` stands for those with none."""
    return power([untied, *binomials(rank, codim + 1)[2:]], units, codim)


def _lemma_6(units: int, rank: int, codim: int) -> int:
    assume(
        codim <= units,
        f"the simplified bound (Tseran-Montufar Lemma 6) needs codim <= units, got codim={codim} and "
        f"units={units}; simplified=False holds always",
    )
    return comb(codim * rank, 2 * codim) * comb(units, codim)


def _on_boundary(
    count: Callable[..., int], units: int, rank: int, classes: int, codim: int, simplified: bool
) -> int:
    """The sum, over the ties among the classes, of a count for the ties that are left for hidden units."""
    units, classes = integer("units", units, 0), integer("classes", classes, 2)
    codim = integer("codim", codim)
    assume(
        not flag("simplified", simplified) or codim - 1 <= units,
        f"the simplified bound (Tseran-Montufar Lemma 40) needs codim - 1 <= units, got codim={codim} and "
        f"units={units}; simplified=False holds always",
    )
    return sum(
        comb(classes, ties + 1) * count(units=units, rank=rank, codim=codim - ties, simplified=simplified)
        for ties in range(1, min(classes - 1, codim) + 1)
    )


def _checked(units: int, rank: int, codim: int) -> tuple[int, int, int]:
    return integer("units", units, 0), integer("rank", rank), integer("codim", codim, 0)
