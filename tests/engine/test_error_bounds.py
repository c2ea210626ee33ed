"""Each floating-point bound of the walk encloses the rational value."""

import math
from fractions import Fraction
from itertools import chain, combinations

import numpy as np
import polyregions as pr
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nearly_degenerate import draw, fan, generic, poor_kinks
from polyregions import _core, strategies
from polyregions._geometry.chart import chart_of
from shapes import convolutional, convolutional_without_biases, deep
from walks import VERTICES, prepare

problems = strategies.with_domain(
    strategies.networks(inputs=(1, 4), width=(2, 4), skip_connections=True), strategies.domains
).filter(lambda problem: chart_of(problem[1], problem[0].inputs) is not None)


def snapshots(network, domain, *, sharpen=False, regions=8):
    return _core.testing.snapshots(
        _core.Walk(prepare(network, domain), [b""], True, VERTICES, 1, regions, None), sharpen
    )


def dot(a, b):
    return sum(Fraction(x) * Fraction(y) for x, y in zip(a, b, strict=True))


def determinant(rows):
    if not rows:
        return 1
    return sum(
        (-1) ** j * entry * determinant([row[:j] + row[j + 1 :] for row in rows[1:]])
        for j, entry in enumerate(rows[0])
    )


def cofactors(rows, size):
    return [(-1) ** j * determinant([row[:j] + row[j + 1 :] for row in rows]) for j in range(size)]


def check_features(features):
    """Returns how many forms had a finite bound; the others claim nothing."""
    checked = 0
    for exact, limbs, leading_bound, bound in features:
        assert not any(exact) or 0 not in (leading_bound, bound)
        if not all(map(math.isfinite, [*chain(*limbs), leading_bound, bound])):
            continue
        for kept, most in ((limbs[:1], leading_bound), (limbs, bound)):
            sums = [sum(map(Fraction, parts)) for parts in zip(*kept, strict=True)]
            assert sum(abs(x - y) for x, y in zip(sums, exact, strict=True)) <= most
        checked += 1
    return checked


def squared_distance_to_ray(point, ray):
    along = max(dot(point, ray), 0)
    return dot(point, point) - along**2 / dot(ray, ray)


def check_vertex(record, constraint_records, constraints, inside):
    radius, residual, volume, *point = record
    size = len(point)
    vertex = next(
        vector for rows in combinations(constraints, size - 1) if any(vector := cofactors(list(rows), size))
    )
    if dot(vertex, inside) < 0:
        vertex = [-x for x in vertex]
    assert all(dot(row, vertex) == 0 for row in constraints)
    assert squared_distance_to_ray(point, vertex) <= Fraction(radius) ** 2

    # A record does not hold its constraint's true scale, only that the true length is within `error` of its
    # own. So take the scale that favours each claim; `error` is far too small to hide a wrong one.
    squared_volume = dot(vertex, vertex)
    for (error, *rounded), row in zip(constraint_records, constraints, strict=True):
        assert squared_distance_to_ray(rounded, row) <= Fraction(error) ** 2
        length = Fraction(math.hypot(*rounded))
        assert length <= 1 + error
        shortest, longest = length - 2 * Fraction(error), min(1, length + 2 * Fraction(error))
        assert (shortest * dot(row, point)) ** 2 <= Fraction(residual) ** 2 * dot(row, row)
        squared_volume *= longest**2 / dot(row, row)
    assert volume == 0 or (len(constraints) == size - 1 and Fraction(volume) ** 2 <= squared_volume)


def check_vertices(vertices):
    for record, solved, *context in vertices:
        check_vertex(record, *context)
        if solved:
            check_vertex(solved, *context)


@given(problems, st.booleans())
def test_features(problem, sharpen):
    check_features(snapshots(*problem, sharpen=sharpen)[0])


@given(problems)
def test_vertices(problem):
    check_vertices(snapshots(*problem, regions=5)[1])


@pytest.mark.parametrize("inputs", [2, 3, 4])
def test_vertices_made_by_many_cuts(inputs):
    network = pr.init.he(inputs=inputs, widths=[12] * 8, rng=inputs)
    _, vertices = snapshots(network, pr.Box.cube(inputs, 5), regions=120 // 2**inputs)
    assert sum(record[2] > 0 for record, *_ in vertices) > 50
    check_vertices(vertices)


@pytest.mark.parametrize("inputs", [2, 3])
def test_a_vertex_that_gains_a_constraint(inputs):
    """Two nearly parallel kinks hold a vertex with small residuals, far from a further kink across them."""
    rng = np.random.default_rng(inputs)
    missed = 0
    for exponent in range(8, 24):
        W = generic(rng, (inputs + 1, inputs))
        W[1] = W[0] + W[1] / 2**exponent
        network = pr.Network([pr.ReLU(W, -W @ generic(rng, inputs))])
        unaware, marked, refined = _core.testing.share_vertex(prepare(network))
        check_vertices([marked, refined])
        (_, residual, _, *point), *_, constraints, _ = unaware
        further = constraints[-1]
        missed += dot(further, point) ** 2 > Fraction(residual) ** 2 * dot(further, further)
    assert missed > 8


def rounded_up(value):
    return math.nextafter(float(value), math.inf)


@pytest.mark.parametrize("size", [3, 5, 9])
@pytest.mark.parametrize(
    ("first_miss", "second_miss", "cut_miss"), [(0, 0, 0), *1e-9 * np.eye(3), (1e-9, 1e-9, 0)]
)
def test_the_residual_of_a_crossing(size, first_miss, second_miss, cut_miss):
    """Each term in turn is the largest: rounding, what either end misses the edge by, and the cut's error."""
    rng = np.random.default_rng(size)
    for _ in range(30):
        along, across, middle = np.linalg.qr(rng.normal(size=(size, 3)))[0].T * (1 - 2.0**-50)
        # Ends that are nearly opposite magnify their errors, and so does a cut that is close to one of them.
        height, offset = 10 ** rng.uniform(-3, 0), rng.uniform(-0.9, 0.9)
        ends = []
        for side, miss in ((1, first_miss), (-1, second_miss)):
            end = side * along + height * middle + miss * across
            end /= np.linalg.norm(end)
            ends.append([2 * miss + 1e-15, rounded_up(abs(dot(across, end))), 1e-3, *end])
        true_cut = (along + offset / height * middle) / math.hypot(1, offset / height) * 0.999
        direction = middle - offset / height * along
        cut = true_cut + cut_miss * direction / np.linalg.norm(direction)
        error = rounded_up(math.dist(cut, true_cut) * (1 + 1e-12))

        _, residual, _, *point = _core.testing.cross_edge(*ends, [error, *cut], [0, *along])
        assert abs(dot(across, point)) <= residual
        assert abs(dot(true_cut, point)) <= residual


@pytest.mark.parametrize("radii", [(1e-9, 0), (0, 1e-9), (0, 0)])
def test_the_radius_on_a_short_edge(radii):
    """The true ends are as far from the first record as their radii allow."""
    first, second = [0, 1], [2.0**-40, 1]
    radius, _, _, *point = _core.testing.on_short_edge([radii[0], 0, 0, *first], [radii[1], 0, 0, *second])
    for end in ([-radii[0], 1], [second[0] + radii[1], 1]):
        assert squared_distance_to_ray(point, end) <= Fraction(radius) ** 2


@pytest.mark.parametrize("problem", [deep(90), convolutional(0)], ids=["deep", "convolutional"])
@pytest.mark.parametrize("sharpen", [False, True])
def test_features_of_large_networks(problem, sharpen):
    features, _ = snapshots(*problem, sharpen=sharpen, regions=6)
    assert check_features(features) == len(features) > 1000


def test_features_are_sharpened_again_in_each_region():
    network = pr.init.he(inputs=2, widths=[12] * 8, rng=0)
    features, _ = snapshots(network, pr.Box.cube(2, 5), sharpen=True, regions=6)
    assert all(bound <= 2.0**-48 * sum(map(abs, exact)) for exact, _, bound, _ in features)


@pytest.mark.parametrize("family", [fan, poor_kinks])
def test_networks_whose_true_errors_are_large(family):
    for exponent in range(18, 54, 3):
        features, vertices = snapshots(*draw(family, 2, exponent, 0), regions=None)
        assert check_features(features) == len(features)
        check_vertices(vertices)


def test_a_feature_that_underflows_is_not_taken_for_zero():
    features, _ = snapshots(pr.Network([pr.Abs([[2.0**-700]])] * 3), None)
    assert check_features(features) == len(features) > 0


def test_a_feature_whose_error_is_nan_is_not_taken_for_zero():
    """A zero weight meets a magnitude that overflows, while the other term underflows."""
    tiny = 2.0**-600
    layers = [pr.Linear([[1e308], [tiny]], [1e308, 0]), pr.Linear([[0, tiny]]), pr.ReLU([[1]])]
    assert pr.count_regions(pr.Network(layers), pr.Box([-1], [1])) == 2


def test_features_found_by_difference():
    features, _ = snapshots(*convolutional_without_biases(0, spread=40), regions=12)
    assert check_features(features) == len(features)
    bounds_of_zeros = [bound for exact, _, bound, _ in features if not any(exact)]
    assert len(bounds_of_zeros) > 100
    assert not any(bounds_of_zeros)
