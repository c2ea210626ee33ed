"""The bounds of cpp/bounds against rationals. Inputs err by all that they may, and sums cancel."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polyregions import _core
from test_error_bounds import determinant, dot
from test_simplex_proofs import exact, mislead

bounds = _core.testing
CASES = 4 * settings().max_examples
ERRORS = pytest.mark.parametrize("error", [0, 2.0**-40, 2.0**-10])
RATIONALS = st.builds(
    lambda fraction, exponent: fraction * Fraction(2) ** exponent,
    st.fractions(-4, 4, max_denominator=999),
    st.integers(-60, 60) | st.integers(-1100, 1100),
)


def generic(rng, size=None):
    """Rationals that no double holds, of many magnitudes."""
    return exact(rng.normal(size=size) * 2.0 ** rng.integers(-8, 8, size)) * Fraction(1, 3)


@given(RATIONALS)
def test_rounding_outwards(number):
    below, above = (bounds.round_towards(number, side) for side in (-math.inf, math.inf))
    assert below <= number <= above <= math.nextafter(below, math.inf)
    lower, length, root = bounds.around(number)
    assert lower <= number
    assert abs(number) <= length
    assert root == math.inf or abs(number) <= Fraction(root) ** 2


def test_a_sum_of_two_rounded_numbers():
    rng = np.random.default_rng(0)
    for a, b in generic(rng, (CASES, 2)):
        above = bounds.sum_above(float(a), float(b))
        assert a + b <= above < a + b + (abs(a) + abs(b)) / 2**49


def test_a_level_that_is_subtracted():
    rng = np.random.default_rng(0)
    for level, other in generic(rng, (CASES, 2)):
        for constant in (float(level), float(other)):
            difference, error = bounds.subtract_level(constant, level)
            assert abs(Fraction(constant) - level - Fraction(difference)) <= error


@pytest.mark.parametrize("scale", [1, 2.0**-540])
def test_a_dot_product(scale):
    rng = np.random.default_rng(0)
    lost_one_by_one = np.array([1, *[0.99 * 2.0**-53] * 200]), np.ones(201)
    for a, b in [lost_one_by_one, *rng.normal(size=(CASES, 2, 9))]:
        value, error = bounds.proved_dot(a * scale, b * scale)
        assert abs(dot(a * scale, b * scale) - Fraction(value)) <= error < 2.0**-40


@ERRORS
def test_a_value_at_a_blurred_point(error):
    rng = np.random.default_rng(0)
    for form, point in rng.uniform(-9, 9, (CASES, 2, 5)):
        true = exact(form) @ (exact(point) + Fraction(error) * np.sign(form).astype(int))
        assert abs(true - Fraction(form @ point)) <= bounds.range_error(5, 9, error) * abs(form).sum()


@ERRORS
def test_rows_times_multipliers(error):
    rng = np.random.default_rng(0)
    for _ in range(CASES):
        rows = rng.normal(size=(rng.choice([1, 2, 30]), 5))
        multipliers = abs(generic(rng, len(rows)))
        true = multipliers @ [mislead(row, error, rng) for row in rows]
        side = Fraction(int(rng.choice([4, 10**6])), 3)
        lower, upper = ([None if rng.random() < 0.1 else s * side for _ in range(4)] for s in (-1, 1))
        terms = [(float(y), row, error) for y, row in zip(multipliers, rows, strict=True)]
        form, bound, fixed, per_reach = bounds.combine_rows(terms, lower, upper)
        assert abs(true - exact(form)).sum() <= bound

        best = [
            (high or 10**9) if slope > 0 else (low or -(10**9))
            for slope, low, high in zip(true, lower, upper, strict=False)
        ]
        assert true @ [*best, 1] <= Fraction(fixed) + Fraction(per_reach) * max(map(abs, best))


def test_a_combination_on_a_box_rounds_only_within_its_fixed_part():
    rng = np.random.default_rng(0)
    for row in rng.normal(size=(CASES, 5)):
        _, _, fixed, _ = bounds.combine_rows([(1, row, 0)], [-1001] * 4, [1001] * 4)
        assert abs(exact(row[:4])).sum() * 1001 + Fraction(row[4]) <= fixed


@pytest.mark.parametrize("share", [0, 2.0**-30, 0.9])
def test_the_position_of_a_vertex(share):
    """The true vertex is the whole radius away, in about the direction that moves its position most."""
    rng = np.random.default_rng(0)
    for angle in 10 ** rng.uniform(-6, 0, CASES):
        x, weight = math.cos(angle), math.sin(angle)
        radius, position = share * weight, x * (1 / weight)
        step = Fraction(radius) * (1 - Fraction(1, 2**50))
        true = (Fraction(x) + step * Fraction(weight)) / (Fraction(weight) - step * Fraction(x))
        error = bounds.position_error(radius, weight, math.hypot(1, position))
        assert abs(true - Fraction(position)) <= error < math.inf
    assert bounds.position_error(0.5, 0.25, 1) == math.inf


@ERRORS
@pytest.mark.parametrize("d", [2, 3, 4])
def test_the_sign_of_a_determinant(d, error):
    rng, proved = np.random.default_rng(d), 0
    for _ in range(CASES):
        points = rng.normal(size=(d + 1, d))
        height = (error + 2.0**-53) * 10 ** rng.uniform(-2, 4)
        points[-1] = rng.dirichlet(np.ones(d)) @ points[:-1] + height * rng.normal(size=d)
        value, bound = bounds.proved_determinant(points, error)
        first, *others = (mislead(point, error, rng) for point in points)
        if abs(value) > bound:
            proved += 1
            assert value * determinant([list(point - first) for point in others]) > 0
    assert 0 < proved < CASES


@ERRORS
@pytest.mark.parametrize("is_form", [False, True], ids=["point", "form"])
def test_on_the_chart(is_form, error):
    """The centre's share cancels most of a point's coordinate, or of a form's constant."""
    rng, proved = np.random.default_rng(0), 0
    for _ in range(CASES):
        centre = generic(rng, 1) * 2 ** int(rng.integers(30))
        scale, slope = 2.0 ** rng.integers(-8, 8), rng.normal()
        if is_form:
            entries = [slope, float(slope / scale * centre[0]) + rng.normal()]
            slope, constant = mislead(entries, error, rng)
            true = [slope / Fraction(scale), constant - slope / Fraction(scale) * centre[0]]
        else:
            entries = [float(-centre[0] / scale) + slope]
            true = centre + Fraction(scale) * mislead(entries, error, rng)
        tolerance = 2.0 ** -rng.integers(1, 50)
        # An error of zero would mark a form that is identically zero.
        if found := bounds.on_chart([*entries, error + 2.0**-300], centre, [scale], tolerance):
            proved += 1
            assert max(abs(exact(found) - true)) <= Fraction(tolerance) * max(map(abs, true))
    assert 0 < proved < CASES


def has_norm_at_most(matrix, level, norm):
    """The norm is 0, 1 or 2 for the 1-norm, the 2-norm and the maximum norm."""
    if norm != 1:
        return max(abs(matrix).sum(axis=norm // 2)) <= level
    gap = Fraction(level) ** 2 * np.eye(len(matrix), dtype=int) - matrix @ matrix.T
    subsets = (s for k in range(len(gap)) for s in itertools.combinations(range(len(gap)), k + 1))
    return all(determinant(gap[np.ix_(subset, subset)].tolist()) >= 0 for subset in subsets)


@ERRORS
@pytest.mark.parametrize("norm", range(3))
def test_the_norm_of_a_jacobian(norm, error):
    rng, proved = np.random.default_rng(0), 0
    for _ in range(CASES):
        matrix = rng.normal(size=rng.integers(1, 4, 2))
        scale = 2.0 ** rng.integers(-3, 3, matrix.shape[1])
        level = Fraction(np.linalg.norm(matrix / scale, [1, 2, np.inf][norm]))
        level *= 1 + int(rng.choice([-1, 1])) * Fraction(1, 3 * 2 ** int(rng.integers(60)))
        above, is_below = bounds.bound_norm(level, matrix.ravel(), [error] * len(matrix), scale, norm)
        assert has_norm_at_most(exact(matrix / scale), above, norm)
        if is_below:
            proved += 1
            true = np.array([mislead(row, error, rng) for row in matrix])
            assert has_norm_at_most(true / exact(scale), level, norm)
    assert 0 < proved < CASES
