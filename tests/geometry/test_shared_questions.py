"""A Box and a Polyhedron answer the same questions, and a Slice those that make sense for it."""

import inspect
import math
import tracemalloc
from dataclasses import replace
from fractions import Fraction

import numpy as np
import polyregions as pr
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polyregions._geometry import constraints

inf = math.inf
CONSTRUCTORS = {"around", "cube", "from_box", "from_generators", "from_pplpy"}


def described(answer):
    """The values with their types, so that 1.0 is not Fraction(1)."""
    if isinstance(answer, np.ndarray):
        return answer.dtype, answer.shape, [described(entry) for entry in answer.ravel().tolist()]
    return type(answer), [described(part) for part in answer] if isinstance(answer, tuple) else answer


def small_vectors(size):
    return st.lists(st.integers(-2, 2), min_size=size, max_size=size)


def by_vertices(box):
    """The same set, from PPL's list of its vertices, with a row that keeps it off the paths for boxes."""
    plain = pr.Polyhedron(box.A, box.b)
    description = plain._description(None)
    hidden = replace(plain._constraints, rows=((0,) * box.ambient_dimension + (1,),))
    return pr.Polyhedron._of(hidden, _known_description=description)


def test_they_have_the_same_members():
    box, polyhedron = (
        {name for name in dir(shape) if not name.startswith("_") or name.endswith("__")} - CONSTRUCTORS
        for shape in (pr.Box([0], [1]), pr.Polyhedron([[1]], [1]))
    )
    assert box == polyhedron
    for name in box:
        if inspect.isfunction(method := getattr(pr.Box, name, None)) and not name.startswith("_"):
            other = getattr(pr.Polyhedron, name)
            assert list(inspect.signature(method).parameters) == list(inspect.signature(other).parameters)


@given(pr.strategies.boxes((1, 5)), st.data())
def test_a_box_answers_as_its_polyhedron(box, data):
    size = box.ambient_dimension
    vector, other = data.draw(small_vectors(size)), data.draw(pr.strategies.boxes(size, mode="integer"))
    questions = [
        lambda s: (s.lower, s.upper, s.dimension, s.ambient_dimension, s.is_empty(), s.is_bounded(), bool(s)),
        lambda s: (s.vertices(), s.rays(), s.lines(), s.inequalities(), s.equations(), s.interior_point()),
        lambda s: (s.volume(), *(s.volume(dimension) for dimension in range(size + 1))),
        lambda s: (vector in s, other in s, s in other, s.maximize(vector).value, s.minimize(vector).value),
        lambda s: (s.affine_image([vector], [1]), s.affine_preimage(np.array([vector]).T)),
    ]
    plain = pr.Polyhedron.from_box(box)
    for polyhedron in plain, by_vertices(box):
        assert [described(ask(box)) for ask in questions] == [described(ask(polyhedron)) for ask in questions]
        assert box == polyhedron and polyhedron == box and hash(box) == hash(polyhedron)
        assert (box == other) == (polyhedron == other) == (box in other and other in box)
        assert box & other == polyhedron & other == other & polyhedron
    as_written = [described((s.A, s.b, s.to_numpy(), s.maximize(vector), s.to_pplpy())) for s in (box, plain)]
    assert as_written[0] == as_written[1]
    assert type(box & other) is (pr.Box if plain & other else pr.Polyhedron)


@given(pr.strategies.polyhedra((1, 4)))
def test_lower_and_upper_are_the_extremes_of_the_generators(polyhedron):
    vertices, rays, lines = polyhedron.vertices(), polyhedron.rays(), polyhedron.lines()
    for axis in range(polyhedron.ambient_dimension):
        for sign, side in (-1, polyhedron.lower), (1, polyhedron.upper):
            is_open = (sign * rays[:, axis] > 0).any() or lines[:, axis].any()
            expected = inf if is_open else max(sign * vertices[:, axis], default=-inf)
            assert sign * side.tolist()[axis] == expected


def test_a_slanted_description_of_a_box_equals_it():
    point = pr.Polyhedron([[1, 1], [-1, 0], [0, -1]], [0, 0, 0])
    square = pr.Polyhedron([[1, 1]], [5]) & pr.Box.cube(2)
    assert {point, square} == {pr.Box([0, 0], [0, 0]), pr.Box.cube(2)}
    assert pr.Box.cube(2) != pr.Polyhedron([[1, 1]], [1]) & pr.Box.cube(2) and pr.Box.cube(2) != "a box"


def test_an_intersection_keeps_the_shape_and_every_bit():
    image = pr.Box.around(np.zeros((3, 2, 2)), "1/10") & pr.Box(np.zeros(12), 0.1)
    assert image == pr.Box(np.zeros(12), "1/10")
    with pytest.raises(pr.InvalidInputError, match="shape"):
        image.contains(np.zeros((2, 2, 3)))
    with pytest.raises(pr.InvalidInputError, match="12 coordinates"):
        image & pr.Box([0], [1])


def test_a_box_in_thousands_of_dimensions():
    size = 3072
    upper = np.array([2, 2, inf, *[0] * (size - 3)])
    flat, cube = pr.Box(0, upper), pr.Box.cube(size)
    assert flat.vertices().shape == (4, size) and flat.rays()[:, :3].tolist() == [[0, 0, 1]]
    assert flat.interior_point() in flat and not flat.is_bounded() and flat.volume() == inf
    assert (flat & cube).volume() == 1 and cube.volume() == 2**size
    assert cube.rays().shape == cube.lines().shape == cube.equations().A.shape == (0, size)
    assert cube.maximize(np.arange(size)).value == sum(range(size))
    assert cube in pr.Box.cube(size, 2) and flat not in cube


@pytest.mark.parametrize(
    "ask",
    [
        lambda cube, point, space: cube.vertices(),
        lambda cube, point, space: cube.vertices(limit=None),
        lambda cube, point, space: cube.affine_image(np.ones((1, cube.ambient_dimension))),
        lambda cube, point, space: cube.A,
        lambda cube, point, space: cube.inequalities(),
        lambda cube, point, space: cube.to_pplpy(),
        lambda cube, point, space: point.equations(),
        lambda cube, point, space: point.affine_image(np.ones((1, cube.ambient_dimension))),
        lambda cube, point, space: space.lines(),
    ],
)
def test_what_is_too_large_is_refused_before_the_memory_is_taken(ask, monkeypatch):
    monkeypatch.setattr(constraints, "_MOST_ENTRIES", 10**6)
    boxes = [pr.Box.cube(1500, radius) for radius in (1, 0, inf)]
    tracemalloc.start()
    try:
        with pytest.raises(pr.UnsupportedError, match="limit"):
            ask(*boxes)
        assert tracemalloc.get_traced_memory()[1] < 1500**2 * 4  # half of a square table
    finally:
        tracemalloc.stop()


def test_a_slice_is_a_polyhedron_in_its_own_coordinates():
    line = pr.Slice([0, 0], [1, 2])
    clipped = pr.Slice([0, 0], [1, 2], pr.Box([0], [inf]), within=pr.Box.cube(2))
    missed = pr.Slice([5, 0], [0, 1], within=pr.Box.cube(2))
    assert [(s.is_empty(), s.is_bounded()) for s in (line, clipped, missed)] == [
        (False, False),
        (False, True),
        (True, True),
    ]
    assert line.polyhedron == pr.Box([-inf], [inf]) and clipped.polyhedron == pr.Box([0], [Fraction(1, 2)])
    assert all(isinstance(domain, pr.Domain) for domain in (line, line.polyhedron, clipped.window))
