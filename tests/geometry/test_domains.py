"""Boxes, slices and their charts."""

import math
import pickle
from fractions import Fraction

import numpy as np
import oracle
import polyregions as pr
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from polyregions._geometry.chart import chart_of

inf = math.inf
small = st.integers(-2, 2)


def vectors(count, size, entries=small):
    return st.lists(st.lists(entries, min_size=size, max_size=size), min_size=count, max_size=count)


def slack(chart, y):
    """The least slack of a point in the constraints of a chart."""
    return min((np.dot(row, [*y, 1]) for row in chart.inequalities()), default=1)


def on_chart(chart, x):
    """The chart coordinates of the point of its hull that is nearest to an input."""
    *directions, origin = chart.embedding.to_dense().T
    return pr.Slice(origin, np.array(directions)).from_input(list(map(Fraction, x))) if directions else ()


def test_the_coordinates_of_a_box_are_its_free_inputs():
    box = pr.Box([0, "1/3", -inf, -inf, 0], [1, "1/3", 5, inf, 0])
    chart = chart_of(box, 5)
    assert (chart.lower, chart.upper) == ((0, None, None), (1, 5, None))
    assert chart.to_input([7, 8, 9]) == (7, Fraction(1, 3), 8, 9, 0)
    assert chart.native.dimension == box.dimension == 3
    assert chart is chart_of(box, 5)


@given(pr.strategies.boxes(3))
def test_a_box_has_an_interior_point(box):
    chart = chart_of(box, 3)
    assert slack(chart, chart.interior) > 0
    assert box.contains(chart.to_input(chart.interior))


def test_ways_to_write_a_box():
    assert pr.Box(0, np.ones((2, 2))) == pr.Box([0] * 4, [1] * 4) == pr.Box.around([0.5] * 4, "1/2")
    assert pr.Box.around([0.1], 0.2).upper[0] == Fraction(0.1) + Fraction(0.2) != 0.1 + 0.2
    assert pr.Box.around([10**400, 1], [inf, 0]) == pr.Box([-inf, 1], [inf, 1])
    assert not pr.Box([0], ["1/10"]).contains([0.1])


@given(vectors(3, 4, st.floats(-1e300, 1e300) | small))
def test_a_plane_holds_its_points_exactly_and_is_orthonormal(points):
    exact = np.vectorize(Fraction, otypes=[object])
    u, v = exact(points)[1:] - exact(points)[0]
    assume((u @ u) * (v @ v) != (u @ v) ** 2)
    plane = pr.Slice.through(*points)
    y = plane.from_input(exact(points))
    assert plane.to_input(y).tolist() == points
    assert all(map(plane.window.contains, y))
    assert not y.sum(axis=0).any()
    assert y[0, 0] < y[1, 0] and y[0, 1] == y[1, 1] < y[2, 1]
    gram = exact(plane.basis) @ exact(plane.basis).T
    assert gram[0, 1] == 0 and all(abs(square - 1) < 2**-50 for square in gram.diagonal())
    chart = chart_of(plane, 4)
    assert chart.to_input(y[2]) == tuple(points[2])


def test_images_keep_their_shape_on_a_slice():
    images = np.random.default_rng(0).random((3, 1, 4, 4))
    plane = pr.Slice.through(*images, half_width=400)
    assert plane.from_input(images[0]).shape == (2,)
    assert np.allclose(plane.to_input(plane.from_input(images)), images.reshape(3, 16))


def test_projection_onto_a_skew_basis():
    plane = pr.Slice([1, 1, 1], [[1, 0, 0], [1, 2, 0]])
    assert plane.from_input([3, 2, 99]).tolist() == [Fraction(3, 2), Fraction(1, 2)]


@pytest.mark.parametrize(
    ("within", "dimension"),
    [
        (pr.Box([-9, -9, 0], [9, 9, 0]), 2),
        (pr.Box([0, 0, -1], [9, 9, 1]), 2),
        (pr.Box([1, -9, -1], [9, 9, 1]), 1),
        (pr.Box([1, 1, -1], [9, 9, 1]), 0),
        (pr.Box([2, 0, -1], [9, 9, 1]), -1),
        (pr.Box([-9, -9, 1], [9, 9, 2]), -1),
        (pr.Polyhedron([[1, 1, 5]], [0]), 2),
        (pr.Polyhedron([[1, 1, 5], [-1, -1, 0]], [0, 0]), 1),
        (pr.Polyhedron([[1, 1, 5]], [-2]), 0),
        (pr.Polyhedron([[0, 0, 0]], [-1]), -1),
    ],
)
def test_clipping_may_flatten_or_empty_a_slice(within, dimension):
    square = pr.Slice([0, 0, 0], [[1, 0, 0], [0, 1, 0]], pr.Box.cube(2), within=within)
    assert square.dimension == dimension
    assert (chart_of(square, 3) is None) == (dimension < 0)


def test_plainly_redundant_rows_are_dropped():
    line = pr.Slice.segment(np.zeros(100), np.ones(100), within=pr.Box.cube(100))
    assert chart_of(line, 100).rows == ()
    line = pr.Slice(np.zeros(100), np.arange(100), within=pr.Box.cube(100))
    assert len(chart_of(line, 100).inequalities()) == 2


@given(vectors(3, 3), st.none() | pr.strategies.boxes(2), pr.strategies.boxes(3) | pr.strategies.polyhedra(3))
def test_a_clipped_slice_has_just_the_points_in_both_sets(rows, window, within):
    origin, *basis = rows
    assume(np.cross(*basis).any())
    plane = pr.Slice(origin, basis, window, within=within)
    chart = chart_of(plane, 3)
    for y in np.indices((5, 5)).reshape(2, -1).T - 2:
        x = tuple(plane.to_input(y))
        in_chart = chart and chart.to_input(on_chart(chart, x)) == x and slack(chart, on_chart(chart, x)) >= 0
        assert bool(in_chart) == (within.contains(x) and (window is None or window.contains(y)))
    if chart is None:
        assert oracle.count_regions(pr.Network([pr.Linear([[1, 1, 1]])]), plane) == 0
    else:
        assert slack(chart, chart.interior) > 0 and within.contains(chart.to_input(chart.interior))


@pytest.mark.parametrize(
    "domain",
    [
        pr.Box([0.1, -inf], ["1/3", inf]),
        pr.Slice.segment([0, 0], [1, "1/3"]),
        pr.Slice.through([0, 0], [1, 1], [0, 1], within=pr.Box.cube(2)),
    ],
)
def test_domains_are_values(domain):
    chart = chart_of(domain, 2)
    assert chart.native.dimension == pickle.loads(pickle.dumps(chart)).native.dimension
    for twin in (pickle.loads(pickle.dumps(domain)), eval(repr(domain), vars(pr))):
        assert twin == domain != pr.Box.cube(2) and hash(twin) == hash(domain)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: pr.Box([0, 2], [1, 1]), r"lower\[1\] = 2 and upper\[1\] = 1; it needs lower <= upper"),
        (lambda: pr.Box([inf], [inf]), "finite number between"),
        (lambda: pr.Box([0, math.nan], [1, 1]), r"lower\[1\]: nan"),
        (lambda: pr.Box([0], [1, 1]), "one non-empty shape"),
        (lambda: pr.Box([], []), "one non-empty shape"),
        (lambda: pr.Box.cube(2, -1), "half_width must not be negative"),
        (lambda: pr.Box.cube(2.5), "inputs must be an integer"),
        (lambda: pr.Box.cube(2).contains([1]), "2 coordinates"),
        (lambda: pr.Slice.through([0, 0], [1, 1], [2, 2]), "on one line"),
        (lambda: pr.Slice.through([0, 0], [0, 0], [2, 1]), "on one line"),
        (lambda: pr.Slice.through([0, 0], [1, 1], [2]), "one size"),
        (lambda: pr.Slice.segment([1], [1]), "same point"),
        (lambda: pr.Slice([0, 0], [[1, 2], [2, 4]]), "independent"),
        (lambda: pr.Slice([0, 0, 0], [[1, 0], [0, 1], [0, 0]]), "direction of 3 numbers"),
        (lambda: pr.Slice([0, 0], [1, 0], pr.Box.cube(2)), "the basis has 1 rows"),
        (lambda: pr.Slice([0, 0], [1, 0], within=(0, 1)), "within must be a Box"),
        (lambda: pr.Slice([0, 0], [1, 0]).from_input([1, 2, 3]), "points of 2 numbers"),
        (lambda: chart_of(pr.Box.cube(2), 3), "3 inputs, but the Box lies in a space of dimension 2"),
        (lambda: chart_of(([0], [1]), 1), "a domain is a Box"),
    ],
)
def test_bad_input_is_explained(build, message):
    with pytest.raises(pr.InvalidInputError, match=message):
        build()
