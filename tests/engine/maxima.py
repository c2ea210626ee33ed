"""Maxout layers that are degenerate, or nearly so, in each way that could mislead a count of walls.

A family gives the rows of the features, with their biases last, for a box from -2 to 2.
"""

from fractions import Fraction

import numpy as np
import polyregions as pr
from arrangements import in_some_setting, nudge
from nearly_degenerate import generic, whole


def small_integers(rng, shape):
    return whole(rng, shape, int(rng.integers(1, 7)))


def meet(rng, rows, point, ties):
    """Makes so many more features attain their units' maxima at the point, but for a nudge."""
    units, rank, _ = rows.shape
    tied = np.bincount(rng.permutation(np.arange(units).repeat(rank - 1))[:ties], minlength=units)
    for unit in np.flatnonzero(tied):
        drops = (abs(generic(rng, rank)) / 4 * (np.arange(rank) > tied[unit]))[rng.permutation(rank)]
        rows[unit, :, -1] = -drops - rows[unit, :, :-1] @ point
    rows[np.flatnonzero(tied)[0], :, -1] += nudge(rng, rank)
    return rows


def concurrent(rng, shape):
    """One tie more than dimensions, shared among the units in any way."""
    return meet(rng, generic(rng, shape), generic(rng, shape[2] - 1), shape[2])


def in_one_unit(rng, shape):
    rows = generic(rng, shape)
    rows[:1] = concurrent(rng, (1, *shape[1:]))
    return rows


def on_the_boundary(rng, shape):
    point, fixed = generic(rng, shape[2] - 1), int(rng.integers(1, shape[2]))
    point[:fixed] = 2 * rng.choice([-1, 1], fixed)
    return meet(rng, generic(rng, shape), point, shape[2] - fixed)


def shallow_crossings(rng, shape):
    """Nearly equal features or nearly parallel walls, which meet in a poorly known place, with others."""
    rows, small = generic(rng, shape), Fraction(1, 2 ** int(rng.integers(5, 40)))
    if rng.integers(2):
        rows[0, 1] = rows[0, 0] + rows[0, 1] * small
    else:
        rows[1] = rows[0] + rows[1] * small
    return meet(rng, rows, generic(rng, shape[2] - 1), shape[2] + int(rng.integers(2)))


def poorly_known(rng, shape):
    """A wall between nearly equal features, or a ridge of nearly parallel walls, and others through it."""
    rows, point = generic(rng, shape), generic(rng, shape[2] - 1)
    small, tied = Fraction(1, 2 ** int(rng.integers(8, 36))), 1 + int(rng.integers(2)) * (shape[2] > 2)
    rows[0, tied] = rows[0, :tied].sum(axis=0) / tied + rows[0, tied] * small
    rows[0, :, -1] = -1 * (np.arange(shape[1]) > tied) - rows[0, :, :-1] @ point
    rows[1:] = meet(rng, rows[1:], point, shape[2] - tied)
    return rows


def between_two(rng, shape):
    """A feature that repeats another, or that wins only on the wall of two others."""
    rows, share = generic(rng, shape), Fraction(int(rng.integers(3)), 3)
    i, j, k = rng.permutation(shape[1])[:3]
    rows[0, k] = share * rows[0, i] + (1 - share) * rows[0, j] + nudge(rng, shape[2])
    return rows


def shared_walls(rng, shape):
    """Two units bend on one hyperplane, or on parallel ones."""
    rows = generic(rng, shape)
    rows[1, 1] = rows[1, 0] + (rows[0, 1] - rows[0, 0]) * generic(rng, 1) + nudge(rng, shape[2])
    rows[1, 1, -1] += generic(rng, 1)[0] * int(rng.integers(2))
    return rows


def last_place(rng, shape):
    rows = rng.integers(-3, 4, shape) * rng.choice([1, 0.1])
    moved = (rng.random(shape) < rng.random()) & (rows != 0)
    return np.where(moved, np.nextafter(rows, rng.choice([-np.inf, np.inf], shape)), rows)


def uneven(rng, shape):
    """Some features never win, and the units have any size, and a large part that their features share."""
    rows = concurrent(rng, shape)
    rows[:, :, -1] -= 50 * (rng.random(shape[:2]) < 0.2)
    for unit in rows:
        unit += generic(rng, shape[2]) * 2 ** int(rng.integers(40))
        unit *= Fraction(2) ** int(rng.choice([0, 0, 0, 0, -30, 90, 210, -420]))
    return rows


FAMILIES = [
    small_integers,
    concurrent,
    in_one_unit,
    on_the_boundary,
    shallow_crossings,
    poorly_known,
    between_two,
    shared_walls,
    last_place,
    uneven,
]


def draw(family, seed):
    rng = np.random.default_rng([FAMILIES.index(family), seed])
    inputs = int(rng.choice([1, 2, 2, 2, 3, 3, 3, 4, 4, 5]))
    rank = int(rng.choice([3, 3, 3, 4, 4, 5, 6, 9, 17][: None if inputs < 4 else 7]))
    units = int(rng.integers(2, 4 if inputs * rank > 15 else 11 - 2 * min(inputs, 3)))
    rows = family(rng, (units, rank, inputs + 1))[rng.permutation(units)]
    return in_some_setting(rng, seed, pr.Maxout(rows[..., :-1], rows[..., -1]))
