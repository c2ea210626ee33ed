"""Each bound of the fixed-point volumes encloses the rational value."""

import math
from fractions import Fraction

import numpy as np
import polyregions as pr
from hypothesis import example, given
from hypothesis import strategies as st
from polyregions import _core
from walks import VERTICES, prepare

ONE = 2**125
HALF_LIMB = 2**63
factors = st.integers(-3 * ONE // 2, 3 * ONE // 2)


@given(factors, factors)
@example(2**64 + HALF_LIMB - 1, 2**64 + HALF_LIMB - 1)
@example(2 * 2**64 + HALF_LIMB - 1, 2 * 2**64 + HALF_LIMB - 1)  # nearly the worst case
@example(-3 * ONE // 2, 2 * ONE)
def test_a_product(a, b):
    product, error = _core.testing.fixed_product(a, b)
    assert abs(product - Fraction(a * b, ONE)) < error


def slivers(dimension, bits, seed):
    """Cuts that differ by about 2^-bits, in a box whose sides no power of two divides."""
    rng = np.random.default_rng(seed)
    common = rng.integers(-99, 100, dimension + 1) * [*[10] * dimension, 1]
    rows = common.astype(object) + rng.integers(-99, 100, (3, dimension + 1)) * Fraction(10, 3 * 2**bits)
    return pr.Network([pr.ReLU(rows[:, :-1], rows[:, -1])]), pr.Box(["-4/3"] * dimension, ["8/7"] * dimension)


def estimates(network, box, codim):
    walk = _core.Walk(prepare(network, box), [b""], True, VERTICES, 1, None, None)
    return _core.testing.face_estimates(walk, codim)


@given(st.integers(2, 5), st.integers(0, 130), st.integers(0, 2**32))
@example(2, 60, 0)
@example(5, 0, 0)
def test_vertices(dimension, bits, seed):
    coordinates, _ = estimates(*slivers(dimension, bits, seed), dimension + 1)
    assert coordinates
    for found, error, exact in coordinates:
        assert abs(found - exact) <= error


@given(st.integers(2, 4), st.integers(0, 130), st.integers(0, 2**32), st.integers(0, 1))
@example(2, 58, 0, 0)
@example(2, 70, 1, 0)
@example(2, 45, 0, 0)  # the vertices' errors are far above the determinants' own
@example(3, 45, 0, 1)
@example(3, 110, 0, 0)
def test_faces(dimension, bits, seed, codim):
    """The volume that stands for the true one falls short by under 2^-63."""
    codim = min(codim, dimension - 2)
    _, volumes = estimates(*slivers(dimension, bits, seed), codim)
    for found, error, exact in volumes:
        if math.isfinite(error):
            assert abs(found - exact) <= found * Fraction(error) + exact * Fraction(2, 2**63)


def test_ordinary_faces_need_no_exact_vertex():
    _, volumes = estimates(pr.init.he(4, [3, 3], rng=0), pr.Box.cube(4, 3), 1)
    facets = pr.count_faces(pr.init.he(4, [3, 3], rng=0), pr.Box.cube(4, 3))[1]
    assert sum(error < 2**-58 for _, error, _ in volumes) == 2 * facets
