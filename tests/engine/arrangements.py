"""Networks whose last layer is degenerate, or nearly so, in each way that could mislead a count on sections.

A family gives the weights and biases of that layer, for a box from -2 to 2.
"""

from fractions import Fraction

import numpy as np
import polyregions as pr
from nearly_degenerate import generic, nudges, whole


def in_general_position(rng, inputs, units):
    return rng.normal(size=(units, inputs)), rng.normal(size=units)


def small_integers(rng, inputs, units):
    return whole(rng, (units, inputs), int(rng.integers(1, 4))), whole(rng, units, int(rng.integers(3)))


def parallel(rng, inputs, units):
    return generic(rng, (inputs + 1, inputs))[rng.integers(inputs + 1, size=units)], generic(rng, units)


def repeated(rng, inputs, units):
    rows = generic(rng, (units, inputs + 1))
    rows[0] = rows[1] * generic(rng, 1) + nudge(rng, inputs + 1)
    return rows[:, :-1], rows[:, -1]


def concurrent(rng, inputs, units):
    """One hyperplane holds the flat in which some others meet, and nothing else is degenerate."""
    rows = generic(rng, (units, inputs + 1))
    others = int(rng.integers(1, min(inputs, units - 1) + 1))
    rows[:, -1] = generic(rng, units) / 64 - rows[:, :-1] @ generic(rng, inputs)
    rows[0] = generic(rng, others) @ rows[1 : others + 1] + nudge(rng, inputs + 1)
    return rows[:, :-1], rows[:, -1]


def on_the_boundary(rng, inputs, units):
    """Some hyperplanes meet in a corner of the box, or on one of its edges or sides."""
    W, b = generic(rng, (units, inputs)), generic(rng, units)
    point, fixed = generic(rng, inputs), int(rng.integers(1, inputs + 1))
    point[:fixed] = 2 * rng.choice([-1, 1], fixed)
    meeting = min(units, inputs - fixed + 1)
    b[:meeting] = nudge(rng, meeting) - W[:meeting] @ point
    return W, b


def along_the_sides(rng, inputs, units):
    W, b = generic(rng, (units, inputs)), generic(rng, units)
    W[0, int(rng.integers(1, inputs + 1)) :] = 0
    b[0] = (nudge(rng, 1) + 2 * W[0] @ rng.choice([-1, 1], inputs))[0]
    return W, b


def last_place(rng, inputs, units):
    """Doubles that are degenerate but for a few units in the last place."""
    rows = rng.integers(-3, 4, (units, inputs + 1)) * rng.choice([1, 0.1])
    rows[0] = rows[1]
    moved = (rng.random(rows.shape) < rng.random()) & (rows != 0)
    rows = np.where(moved, np.nextafter(rows, rng.choice([-np.inf, np.inf], rows.shape)), rows)
    return rows[:, :-1], rows[:, -1]


def word_limit(rng, inputs, units):
    """Small integers in coordinates that bring their entries, or their minors, to about 2^53 or 2^63."""
    bits = int(rng.choice([53, 53, 63])) // int(rng.integers(1, inputs + 1)) + int(rng.integers(-3, 2))
    change = np.array(
        [
            [int(rng.integers(-(2**62), 2**62)) * 4 >> (64 - bits) for _ in range(inputs)]
            for _ in range(inputs)
        ],
        dtype=object,
    )
    W, b = small_integers(rng, inputs, units)
    return W @ change + whole(rng, W.shape, 1) * (rng.random((units, 1)) < 0.2), b * int(change[0, 0] + 1)


def crowded(rng, inputs, units):
    """Among many generic hyperplanes, some miss a common point by about the error of a deep section."""
    rows = generic(rng, (units, inputs + 1))
    rows[:, -1] = generic(rng, units) / 4
    rows[: inputs + 1, -1] = -rows[: inputs + 1, :-1] @ (generic(rng, inputs) / 4)
    rows[0, -1] += generic(rng, 1)[0] / 2 ** int(rng.integers(30, 56)) * int(rng.integers(8) > 0)
    return rows[:, :-1], rows[:, -1]


def shallow_crossings(rng, inputs, units):
    """Nearly parallel hyperplanes, whose meeting is poorly known, and others through it."""
    W, point = generic(rng, (units, inputs)), generic(rng, inputs)
    W[1] = W[0] + W[1] / 2 ** int(rng.integers(5, 40))
    b = generic(rng, units)
    b[: inputs + 1] = (nudge(rng, units) - W @ point)[: inputs + 1]
    return W, b


def nudge(rng, size):
    return nudges(rng, size, int(rng.integers(20, 70))) * int(rng.integers(4) > 0)


FAMILIES = [
    in_general_position,
    small_integers,
    parallel,
    repeated,
    concurrent,
    on_the_boundary,
    along_the_sides,
    last_place,
    word_limit,
    crowded,
    shallow_crossings,
]


def last_layer(rng, W, b):
    kind = rng.integers(6)
    if kind == 0:  # the features tie on the hyperplanes
        V, c = whole(rng, W.shape, 2), whole(rng, b.shape, 2)
        W, b = (np.vectorize(Fraction, [object])(x) for x in (W, b))
        return pr.Maxout(np.stack([V, V + W], axis=1), np.stack([c, c + b], axis=1))
    if kind == 1:  # and here the third wins only in places
        return pr.Maxout(
            np.stack([0 * W, W, W[::-1]], axis=1)[:6], np.stack([0 * b, b, b[::-1] - 3], axis=1)[:6]
        )
    if kind == 2:
        return pr.PiecewiseLinear(W[:6], b[:6], breakpoints=[0, 1], values=[0, 1])
    return pr.ReLU(W, b)


def draw(family, seed):
    rng = np.random.default_rng([FAMILIES.index(family), seed])
    inputs = int(rng.choice([1, 2, 2, 3, 3, 3, 4, 4, 5, 6]))
    units = int(rng.integers(3, 12 - inputs // 2))
    if family is crowded:
        inputs, units = [(3, 18), (4, 14), (5, 12)][seed % 3]
    W, b = family(rng, inputs, units)
    order = rng.permutation(units)
    return in_some_setting(rng, seed, last_layer(rng, W[order], b[order]))


def in_some_setting(rng, seed, layer):
    """A network that ends in the layer, and a domain."""
    layers, inputs = [layer], layer.inputs
    if rng.integers(3) == 0 and inputs < 5:
        # A first layer that cuts the domain, and is the identity on one part.
        layers.insert(0, pr.LeakyReLU(np.eye(inputs, dtype=int), [0] * inputs, slope="1/3"))
    shape = rng.integers(5)
    if shape == 0:  # which may be unbounded
        A = (
            whole(rng, (int(rng.integers(1, inputs + 3)), inputs), 2)
            if seed % 2
            else generic(rng, (inputs + 1, inputs))
        )
        return pr.Network(layers), pr.Polyhedron(A, [2] * len(A))
    return pr.Network(layers), pr.Box.cube(inputs, 2) if shape < 3 else None
