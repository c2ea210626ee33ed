"""Faces, bounded regions, boundary pieces and regions by layer."""

from math import comb

import numpy as np
import oracle
import polyregions as pr
import pytest
from cell_kinds import EVERY_KIND
from hypothesis import given
from hypothesis import strategies as st
from small_cases import CASES

ANY = pr.strategies.with_domain(pr.strategies.networks(skip_connections=True), pr.strategies.domains)
TIED = pr.strategies.networks(inputs=(2, 4), depth=(1, 2), width=(2, 4), outputs=(1, 3), mode="integer")
COUNTS = [pr.count_faces, pr.count_bounded_regions, pr.count_boundary_pieces, pr.count_regions_by_layer]


def assert_agrees_with_the_oracle(network, domain=None):
    faces = oracle.count_faces(network, domain)
    bounded = sum(f.codim == 0 and f.polyhedron.is_bounded() for f in oracle.faces(network, domain))
    pieces = oracle.count_boundary_pieces(network, domain)
    for on_cells in EVERY_KIND:
        assert pr.count_faces(*on_cells(network, domain)) == faces
        assert pr.count_bounded_regions(*on_cells(network, domain)) == bounded
        assert pr.count_boundary_pieces(*on_cells(network, domain)) == pieces


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_known_counts(case, on_cells):
    for quantity in ("faces", "bounded_regions", "boundary_pieces"):
        assert (
            getattr(pr, f"count_{quantity}")(*on_cells(case.network, case.domain)) == case.expected[quantity]
        )


@given(ANY)
def test_agrees_with_the_oracle(case):
    assert_agrees_with_the_oracle(*case)


@given(TIED)
def test_agrees_with_the_oracle_where_many_facets_meet(network):
    assert_agrees_with_the_oracle(network)


@given(pr.strategies.networks(inputs=2, depth=(1, 2), outputs=4, mode="integer"), st.data())
def test_a_subset_of_the_classes(network, data):
    classes = data.draw(st.lists(st.integers(0, 3), min_size=1, max_size=4))
    expected = oracle.count_boundary_pieces(network, None, set(classes))
    assert pr.count_boundary_pieces(network, classes=np.array(classes)) == expected


@given(pr.strategies.with_domain(pr.strategies.networks(inputs=(1, 5), width=(3, 6)), pr.strategies.domains))
def test_the_alternating_sum_of_faces_is_one(case):
    faces = pr.count_faces(*case)
    assert sum(faces[:1]) == pr.count_regions(*case)
    assert sum(faces[::2]) - sum(faces[1::2]) == (1 if faces else 0)


@given(ANY)
def test_regions_by_layer_are_those_of_each_truncation(case):
    network, domain = case
    expected = [pr.count_regions(network[: k + 1], domain) for k in range(len(network.layers))]
    assert pr.count_regions_by_layer(network, domain) == expected


@given(pr.strategies.layers(inputs=(1, 3), kinds=pr.Maxout))
def test_faces_are_upper_faces_and_bounded_regions_strict_vertices(layer):
    """Tseran and Montufar (2021), Propositions 20 and 24."""
    polytope, network = pr.newton.polytope(layer), pr.Network([layer])
    assert pr.count_faces(network) == [len(polytope.upper_faces(k)) for k in range(layer.inputs + 1)]
    assert pr.count_bounded_regions(network) == sum(face.strict for face in polytope.upper_faces(0))


@pytest.mark.parametrize(("units", "inputs"), [(30, 3), (11, 6), (10, 8), (5, 784)])
def test_generic_hyperplanes(units, inputs):
    """Buck (1943)."""
    rng = np.random.default_rng(0)
    network = pr.Network([pr.ReLU(rng.normal(size=(units, inputs)), rng.normal(size=units))])
    assert pr.count_faces(network) == [
        comb(units, r) * sum(comb(units - r, j) for j in range(min(inputs, units) - r + 1))
        for r in range(inputs + 1)
    ]
    assert pr.count_bounded_regions(network) == comb(units - 1, inputs)


def test_a_cell_with_more_facets_than_a_word_has_bits():
    # Tangents of a parabola, and lines through the points where every second pair of them meets.
    t = np.arange(80)
    tangents = np.stack([-2 * t, np.ones(80), t**2], axis=1)
    rows = np.vstack([tangents[t % 8 == 1] + tangents[t % 8 == 2], tangents])
    faces = pr.count_faces(pr.Network([pr.ReLU(rows[:, :2], rows[:, 2])]))
    assert faces == pr.count_faces(pr.Network([pr.ReLU(-rows[::-1, :2], -rows[::-1, 2])]))
    assert faces[0] - faces[1] + faces[2] == 1
    assert pr.count_faces(pr.Network([pr.ReLU(tangents[:, :2], tangents[:, 2])])) == [3241, 6400, 3160]


@pytest.mark.parametrize("count", COUNTS)
def test_threads_change_nothing(count):
    network = pr.init.he(inputs=3, widths=[10, 10], outputs=3, rng=1)
    assert count(network, threads=1) == count(network, threads=5)


@pytest.mark.parametrize("count", COUNTS)
@pytest.mark.parametrize("inputs", [2, 50])
def test_limit_and_timeout(count, inputs):
    with pytest.raises(pr.RegionLimitError):
        count(pr.init.he(inputs=inputs, widths=[5], outputs=2, rng=0), limit=3)
    with pytest.raises(pr.TimeLimitError):
        count(pr.init.he(inputs=5, widths=[60] * 3, outputs=2, rng=0), timeout=0)


def test_an_empty_domain_and_a_point():
    network = pr.Network([pr.ReLU([[1]]), pr.Linear([[1]])])
    assert [count(network, pr.Polyhedron([[0]], [-1])) for count in COUNTS] == [[], 0, 0, [0, 0]]
    assert [count(network, pr.Box([0], [0])) for count in COUNTS] == [[1], 1, 0, [1, 1]]


@pytest.mark.parametrize(
    ("classes", "message"),
    [([], "at least one"), ([0, 2], "no class 2"), ([-1], "at least 0"), ([0.5], "integer"), (1, "a list")],
)
def test_bad_classes(classes, message):
    with pytest.raises(pr.InvalidInputError, match=message):
        pr.count_boundary_pieces(pr.Network([pr.ReLU([[1]])]), classes=classes)


def test_linear_programs_take_over_in_high_dimension():
    # On the cube, the third unit is zero only at a corner and the fourth repeats the first.
    W = np.zeros((4, 784))
    W[0, :2], W[1, 1:3], W[2], W[3, :2] = 1, 1, 1, -2
    network = pr.Network([pr.ReLU(W, [0, 0, 784, 0]), pr.Linear([[1, 1, 0, 0]], [-1])])
    assert pr.count_faces(network, pr.Box.cube(784)) == [4, 4, 1] + [0] * 782
    assert pr.count_boundary_pieces(network, pr.Box.cube(784)) == 3
    # One hyperplane cuts a corner off the orthant, and another runs along its rays.
    cuts = pr.Network([pr.ReLU([[1] * 784, [1] + [0] * 783], [-2, -1])])
    assert pr.count_bounded_regions(cuts, pr.Box([0] * 784, [np.inf] * 784)) == 2
