"""Networks to start from: layers that fold a cube onto itself, and then a record or one generic layer."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from operator import le
from typing import NamedTuple

import numpy as np

from .._base.numbers import Array, to_fractions
from .._geometry.box import Box
from .._questions.counts import count_regions
from ..bounds import max_layer_regions
from ..bounds._records import Architecture, records
from ..constructions import maxout_layer, zigzag
from ..constructions._relu_zigzag import _fold, _generic_in_cube
from ._rows import Rows, enlarged, in_integers, network_of, rows_of


class _Fold(NamedTuple):
    """Units of one input. As that crosses [0, 1], ``factors @ units + constant`` does so `pieces` times."""

    pieces: int
    rows: Array
    factors: Array
    constant: Fraction | int


class _Plan(NamedTuple):
    regions: int  # at least
    folds: list[list[_Fold]]  # by layer and coordinate
    ending: Architecture


def seeds(goal: Architecture, most: int) -> Iterator[Rows]:
    """In integers. The first has as many regions as any construction, and any record that fits."""
    plans = sorted(_plans(goal), key=lambda plan: (-plan.regions, len(plan.folds), plan.ending != goal))
    for plan in plans[:most]:
        yield enlarged(in_integers(_built(plan, goal.rank)), goal)


def _plans(goal: Architecture) -> Iterator[_Plan]:
    for inputs in range(1, goal.inputs + 1):
        folds: list[list[_Fold]] = []
        for depth, width in enumerate(goal.widths):
            endings = {
                ending: record.regions
                for ending, record in records().items()
                if ending.inputs == inputs and _fits(ending, goal.widths[depth:], goal.rank)
            }
            single = max_layer_regions(inputs=inputs, units=width, rank=goal.rank or 2)
            endings[Architecture(inputs, (width,), goal.rank)] = single
            ending = max(endings, key=endings.__getitem__)
            copies = math.prod(fold.pieces for layer in folds for fold in layer)
            yield _Plan(copies * endings[ending], folds, ending)
            if width < inputs:
                break
            folds = [*folds, [_fold_of((width + i) // inputs, goal.rank) for i in range(inputs)]]


def _fits(small: Architecture, widths: tuple[int, ...], rank: int | None) -> bool:
    is_special_case = small.rank is None if rank is None else (small.rank or 2) <= rank
    return is_special_case and len(small.widths) <= len(widths) and all(map(le, small.widths, widths))


@cache
def _fold_of(units: int, rank: int | None) -> _Fold:
    if units == 1 or rank == 1:
        return _Fold(1, np.array([[[1, 0]] * (rank or 1)]), np.array([1]), 0)
    if rank is not None:
        units -= units % 2
        hidden, output = zigzag(inputs=1, widths=[units], rank=rank).layers
        return _Fold(units * (rank - 1) + 1, rows_of(hidden), rows_of(output)[0, 0, :-1], 0)
    if units == 2:
        return _Fold(2, np.array([[[2, -1]], [[-2, 1]]]), np.array([1, 1]), 0)
    weights, biases, factors, constant = _fold(units)
    return _Fold(units + 1, np.column_stack([weights, biases])[:, None], factors, constant)


def _built(plan: _Plan, rank: int | None) -> Rows:
    inputs, widths, own_rank = plan.ending
    if plan.ending in records():
        ending = [np.array(layer, dtype=object) for layer in records()[plan.ending].layers]
    elif own_rank is None:
        ending = [np.column_stack(_generic_in_cube(inputs, widths[0]))[:, None]]
    else:
        ending = [rows_of(maxout_layer(inputs=inputs, ranks=[own_rank] * widths[0]).layers[0])]
    if not plan.folds:
        return ending
    rows = []
    cube = np.eye(inputs + 1, dtype=int).astype(object)  # its coordinates and 1, from the last layer and 1
    for folds in plan.folds:
        rows.append(np.vstack([fold.rows @ cube[[i, -1]] for i, fold in enumerate(folds)]))
        cube, start = np.zeros((inputs + 1, len(rows[-1]) + 1), dtype=object), 0
        cube[:, -1] = [*(fold.constant for fold in folds), 1]
        for i, fold in enumerate(folds):
            cube[i, start : start + len(fold.factors)] = fold.factors
            start += len(fold.factors)
    radius = _radius_with_every_region(ending, own_rank)
    cube[:-1] = radius * (2 * cube[:-1] - cube[-1])
    return [*rows, to_fractions(ending[0]) @ cube, *ending[1:]]


def _radius_with_every_region(rows: Rows, rank: int | None) -> int:
    network, radius = network_of(rows, rank), 1
    regions = count_regions(network, threads=1, progress=False)
    while count_regions(network, Box.cube(network.inputs, radius), threads=1, progress=False) < regions:
        radius *= 4
    return radius
