"""What each shortcut for ties claims in a region holds there in integers."""

import math
from fractions import Fraction

import numpy as np
import polyregions as pr
import pytest
from hypothesis import settings
from polyregions import _core
from polyregions._algebra.elimination import reduced_echelon
from test_error_bounds import check_features
from test_form_trials import related_layers
from walks import VERTICES, prepare

ROUNDS = settings().max_examples


def regions_of(network, domain=None, limit=60):
    return _core.Walk(prepare(network, domain), [b""], True, VERTICES, 1, limit, None)


def rank(rows):
    return len(reduced_echelon(map(tuple, rows), len(rows[0])))


def necked(rng, inputs, numbers):
    """Narrow layers, some of which later ones read past, and some without biases."""
    widths, layers = [inputs], []
    for index in range(4):
        sources = sorted({index, int(rng.integers(index + 1)) if rng.integers(2) else index})
        units = int(rng.integers(1, 4))
        shape = (units, 3) if rng.integers(4) == 0 else (units,)
        W = numbers((*shape, sum(widths[source] for source in sources)))
        kind = pr.Maxout if len(shape) == 2 else pr.ReLU
        layers.append(kind(W, numbers(shape) * rng.integers(2), sources=sources))
        widths.append(units)
    return pr.Network(layers)


def test_no_rank_exceeds_its_bound():
    rng, tight = np.random.default_rng(0), 0
    for _ in range(ROUNDS):
        network = necked(rng, 4, lambda shape: rng.normal(size=shape))
        for bound, slopes in _core.testing.rank_bounds(regions_of(network, pr.Box.cube(4, 9))):
            assert rank(slopes) <= bound
            tight += bound < len(slopes)
    assert tight > ROUNDS


@pytest.mark.parametrize("half_width", [3, 1e18, None])
@pytest.mark.parametrize("inputs", [2, 3])
def test_every_sign_at_every_vertex(inputs, half_width):
    """Small integers make ties that hold in one cell, and not in the next."""
    rng, zeros = np.random.default_rng(inputs), 0
    for _ in range(2 * ROUNDS):
        network = necked(rng, inputs, lambda shape: rng.integers(-2, 3, shape))
        signs = _core.testing.signs_at_vertices(
            regions_of(network, half_width and pr.Box.cube(inputs, half_width))
        )
        assert all(found == exact for found, exact in signs)
        zeros += signs.count((0, 0))
    assert zeros > 100 * ROUNDS


@pytest.mark.parametrize("side", [1, -1])
def test_a_dependence_ends_with_the_features_of_its_latest_constraint(side):
    """The second layer's kink is just above y = 0 on one side of x = 0, and dips below it on the other."""
    second = pr.ReLU([[2.0**-69, 0, 0, 1]], [-(2.0**-70)], sources=[1, 0])
    network = pr.Network([pr.ReLU([[side, 0], [0, 1]]), second])
    signs = _core.testing.signs_at_vertices(regions_of(network, pr.Box.cube(2, 3)))
    assert signs and all(found == exact for found, exact in signs)


def test_tests_that_are_called_multiples():
    rng, checked = np.random.default_rng(0), 0
    for _ in range(ROUNDS):
        for a, b in _core.testing.multiples(regions_of(related_layers(rng), pr.Box([-4], [4]))):
            assert rank([a, b]) == rank([a]) == rank([b])
            checked += any(a)
    assert checked > 10 * ROUNDS


def test_the_difference_of_two_exact_features_is_rounded():
    rng = np.random.default_rng(0)
    network = pr.Network([pr.Maxout(rng.normal(size=(2, 4, 1)), rng.normal(size=(2, 4)))])
    tests = _core.testing.loaded_tests(regions_of(network))
    assert check_features(tests) == len(tests) > 0


def check_neighbors(network):
    regions = list(pr.regions(network))
    assert all(set(region.neighbors()) <= set(regions) for region in regions)


@pytest.mark.parametrize("bits", range(8, 24, 2))
@pytest.mark.parametrize("poor", [0, 1])
def test_crossing_two_kinks_at_once_if_one_is_poorly_known(poor, bits):
    rng = np.random.default_rng(bits)
    first = rng.normal(size=(3, 3))[[0, 0, 1, 2]]
    second = np.outer([1, 3], rng.integers(1, 99, 4) * [1, 1, -1, 1])
    second[poor, :2] += [2**bits, -(2**bits)]
    check_neighbors(pr.Network([pr.ReLU(first[:, :2], first[:, 2]), pr.ReLU(second)]))


def test_crossing_kinks_whose_products_underflow():
    """With this seed, two products that would be equal round to different subnormal numbers."""
    rng, small = np.random.default_rng(130), 2.0**-133
    second = np.outer([1, 3, 5, 7, 9, 11], rng.integers(-99, 99, 3)) * 2.0**-390
    first = pr.ReLU(rng.normal(size=(3, 2)) * small, rng.normal(size=3) * small)
    check_neighbors(pr.Network([first, pr.ReLU(second)]))


def refuted(form, true_form, wall, true_wall):
    """Whether floats deny that one is a multiple of the other, given errors with nothing to spare."""

    def error(floats, exact):
        distance = sum(abs(Fraction(a) - b) for a, b in zip(floats, exact, strict=True))
        return math.nextafter(float(distance), math.inf) if distance else 0

    errors = error(form, true_form), error(wall, true_wall)
    return _core.testing.surely_no_multiple(form, errors[0], wall, errors[1], np.abs(wall).argmax())


@pytest.mark.parametrize("scale", [1, 2.0**-530, 2.0**510])
def test_floats_never_deny_a_multiple_of_a_wall(scale):
    rng, denied = np.random.default_rng(0), 0

    def blurred(exact):
        noise = rng.normal(size=len(exact)) * rng.integers(2, size=len(exact))
        return exact.astype(float) + noise * scale * rng.choice([0, 1e-12, 0.5, 4])

    for _ in range(20 * ROUNDS):
        wall, other = (
            np.array([Fraction(entry) for entry in row])
            for row in scale * rng.normal(size=(2, rng.integers(2, 4)))
        )
        multiple = wall * Fraction(rng.normal())
        assert not refuted(blurred(multiple), multiple, blurred(wall), wall)
        denied += refuted(blurred(other), other, blurred(wall), wall)
    assert denied > 2 * ROUNDS or scale < 1


def test_a_multiple_whose_cross_products_round_apart():
    """They differ by 2^-78, and lie on either side of a midpoint between doubles."""
    form, wall = 1 + 2.0**-52 * np.array([[2**25 - 1, 2**25 + 1], [2**26 - 1, 2**26 + 1]])
    assert form[0] * wall[1] != form[1] * wall[0]
    true_wall = np.array([Fraction(entry) for entry in wall])
    assert not refuted(form, true_wall * Fraction(form[1]) / true_wall[1], wall, true_wall)


def test_a_multiple_of_which_only_one_cross_product_overflows():
    wall, exact = [2.0**512] * 2, [2**512] * 2
    assert not refuted([wall[0], math.nextafter(wall[0], 0)], exact, wall, exact)
