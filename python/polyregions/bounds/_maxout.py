"""The most and the fewest regions of maxout networks. No distribution is involved."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from math import comb, prod

from .._base.arguments import assume, integer, integers, listed
from .._base.display import shown_briefly
from ._combinatorics import binomials, product


@shown_briefly
def max_layer_regions(*, inputs: int, units: int, rank: int) -> int:
    """Return the most regions that one maxout layer can have (Tseran and Montufar 2021, Theorem 21).

    It is the sum of ``C(units, j) (rank - 1)^j`` over ``j <= inputs``, due to Montufar, Ren and Zhang (2021).
    `polyregions.init.many_regions` attains it almost surely. ``rank=2`` gives Zaslavsky's (1975) number,
    which is also the maximum for a ReLU layer, and the count of a generic one.

    Examples
    --------
    >>> from polyregions import bounds
    >>> bounds.max_layer_regions(inputs=2, units=3, rank=3)
    19
    """
    return sum(binomials(integer("units", units), integer("inputs", inputs), integer("rank", rank) - 1))


@shown_briefly
def max_mixed_layer_regions(*, inputs: int, ranks: Sequence[int]) -> int:
    """Return the most regions of one layer whose units have the given `ranks`.

    It is the sum, over the sets of at most `inputs` units, of the product of their ``rank - 1`` (Montufar,
    Ren and Zhang 2021, Theorem 3.6). `polyregions.constructions.maxout_layer` attains it.

    Examples
    --------
    >>> from polyregions import bounds
    >>> bounds.max_mixed_layer_regions(inputs=2, ranks=[2, 3, 4, 1])
    18
    """
    inputs = integer("inputs", inputs)
    terms = [1]
    for rank, units in Counter(integers("ranks", ranks)).items():
        terms = product(terms, binomials(units, inputs, rank - 1), inputs)
    return sum(terms)


@shown_briefly
def regions_upper_bound(*, inputs: int, widths: Sequence[int], rank: int) -> int:
    """Bound the regions of every maxout network of this architecture (Tseran and Montufar 2021, Theorem 21).

    It is the product of `max_layer_regions` over the hidden layers, each in the smallest dimension that comes
    before it.

    Examples
    --------
    >>> from polyregions import bounds
    >>> bounds.regions_upper_bound(inputs=2, widths=[4, 4], rank=3)
    1089
    """
    widths = integers("widths", widths)
    dimensions = accumulate(widths[:-1], min, initial=integer("inputs", inputs))
    return prod(
        max_layer_regions(inputs=dimension, units=width, rank=rank)
        for dimension, width in zip(dimensions, widths, strict=True)
    )


@shown_briefly
def attainable_regions(*, inputs: int, widths: Sequence[int], rank: int, blocks: int | None = None) -> int:
    """Return a number of linear regions that some maxout network of this architecture has.

    It is the product of ``((width / n) (rank - 1) + 1)^n`` over the layers (Tseran and Montufar 2021,
    Theorem 21), and so a lower bound on the maximum. `polyregions.constructions.zigzag` attains it.

    Parameters
    ----------
    inputs, widths, rank
        The architecture.
    blocks : int, optional
        n, at most `inputs`, such that every ``width / n`` is an even integer. The default is the best such n.

    Examples
    --------
    >>> from polyregions import bounds
    >>> bounds.attainable_regions(inputs=2, widths=[4, 4], rank=3)
    625
    """
    widths, rank = integers("widths", widths), integer("rank", rank)
    blocks = best_blocks(inputs, widths, blocks)
    return int(prod(width // blocks * (rank - 1) + 1 for width in widths) ** blocks)


@shown_briefly
def zigzag_regions(*, widths: Sequence[int], block_ranks: Sequence[Sequence[int]]) -> int:
    """Return the linear regions of a zig-zag network whose blocks use only some of their features.

    ``block_ranks[l][i]`` is the rank used in block i of layer l. With n blocks a layer, the count is the
    product of ``(width / n) (block rank - 1) + 1`` over all blocks (Tseran and Montufar 2021, Theorem 7,
    item 3). Every ``width / n`` must be an even integer.

    Examples
    --------
    >>> from polyregions import bounds
    >>> bounds.zigzag_regions(widths=[2, 4, 2], block_ranks=[[3], [2], [4]])
    175
    """
    widths = integers("widths", widths)
    rows = checked_block_ranks(block_ranks, widths)
    blocks = best_blocks(len(rows[0]), widths, len(rows[0]))
    return prod(width // blocks * (k - 1) + 1 for width, row in zip(widths, rows, strict=True) for k in row)


@shown_briefly
def generic_min_regions(*, inputs: int, units: int) -> int:
    """Return the fewest regions of almost every maxout network (Tseran and Montufar 2021, Theorem 8).

    It is the sum of ``C(units, j)`` over ``j <= inputs``, where `units` is the width of the first layer. It
    holds on the whole space, at any depth, for ranks of 2 or more. Deep ReLU networks can have a single
    linear region on an open set of parameters (Remark 27).

    Examples
    --------
    >>> from polyregions import bounds
    >>> bounds.generic_min_regions(inputs=2, units=5)
    16
    """
    return max_layer_regions(inputs=inputs, units=units, rank=2)


@shown_briefly
def generic_min_bounded_regions(*, inputs: int, units: int) -> int:
    """Return ``C(units - 1, inputs)``, the fewest bounded regions of almost every maxout network.

    The hypotheses are those of `generic_min_regions`. It is also the most bounded regions that one ReLU layer
    can have, and the number that a generic one has (Zaslavsky 1975).

    Examples
    --------
    >>> from polyregions import bounds
    >>> bounds.generic_min_bounded_regions(inputs=2, units=5)
    6
    """
    return comb(integer("units", units) - 1, integer("inputs", inputs))


@shown_briefly
def generic_min_unbounded_regions(*, inputs: int, units: int) -> int:
    """Return the fewest unbounded regions of almost every maxout layer of rank 2 or more.

    It is twice the sum of ``C(units - 1, j)`` over ``j < inputs``: the fewest vertices of the projected
    Newton polytope (Tseran and Montufar 2021, Propositions 25 and 26).

    Examples
    --------
    >>> from polyregions import bounds
    >>> bounds.generic_min_unbounded_regions(inputs=2, units=5)
    10
    """
    return 2 * sum(binomials(integer("units", units) - 1, integer("inputs", inputs) - 1))


@shown_briefly
def max_affine_boundary_pieces(*, inputs: int, classes: int) -> int:
    """Return the most boundary pieces that an affine classifier with M `classes` has on a cube.

    It is ``M - 1`` on a line, ``3 M - 6`` in the plane for ``M >= 3``, and ``C(M, 2)`` otherwise. Tseran and
    Montufar (2021), Proposition 41, asks for 4 inputs or M of them for that last value; 3 are enough.
    `polyregions.constructions.affine_classifier` attains it.

    Examples
    --------
    >>> from polyregions import bounds
    >>> [bounds.max_affine_boundary_pieces(inputs=n, classes=7) for n in (1, 2, 3)]
    [6, 15, 21]
    """
    inputs, classes = integer("inputs", inputs), integer("classes", classes, 2)
    if inputs == 1:
        return classes - 1
    return 3 * classes - 6 if inputs == 2 and classes >= 3 else comb(classes, 2)


@shown_briefly
def attainable_boundary_pieces(
    *, inputs: int, widths: Sequence[int], rank: int, classes: int, blocks: int | None = None
) -> int:
    """Return a number of boundary pieces that some maxout network of this architecture has.

    It is `attainable_regions` times `max_affine_boundary_pieces` in dimension `blocks` (Tseran and Montufar
    2021, Proposition 41). `polyregions.constructions.many_boundary_pieces` attains it.

    Examples
    --------
    >>> from polyregions import bounds
    >>> bounds.attainable_boundary_pieces(inputs=2, widths=[4, 4], rank=2, classes=5)
    729
    """
    blocks = best_blocks(inputs, widths := integers("widths", widths), blocks)
    regions = attainable_regions(inputs=inputs, widths=widths, rank=rank, blocks=blocks)
    return max_affine_boundary_pieces(inputs=blocks, classes=classes) * regions


def possible_blocks(inputs: int, widths: Sequence[int]) -> list[int]:
    candidates = range(1, min(inputs, min(widths) // 2) + 1)
    return [blocks for blocks in candidates if all(width % (2 * blocks) == 0 for width in widths)]


def best_blocks(inputs: int, widths: Sequence[int], blocks: int | None) -> int:
    """Check `blocks`, or choose the largest possible: (1 + a / n)^n and B(M, n) both grow with n."""
    possible = possible_blocks(integer("inputs", inputs), widths)
    hypothesis = "the zig-zag construction needs blocks <= inputs and every width / blocks an even integer"
    assume(bool(possible), f"{hypothesis}; no number of blocks does that for the widths {list(widths)}")
    blocks = possible[-1] if blocks is None else integer("blocks", blocks)
    assume(blocks in possible, f"{hypothesis}; got {blocks} blocks, and {possible} are possible")
    return blocks


def checked_block_ranks(block_ranks: object, widths: Sequence[int]) -> list[list[int]]:
    rows = [integers(f"block_ranks[{i}]", row) for i, row in enumerate(listed("block_ranks", block_ranks))]
    assume(
        len(rows) == len(widths) and all(len(row) == len(rows[0]) for row in rows),
        f"block_ranks needs {len(widths)} rows of one length, a row for each layer, got {rows}",
    )
    return rows
