"""Listing faces, boundary pieces and the boundary's skeleton."""

import pickle
from collections import Counter
from itertools import islice

import numpy as np
import oracle
import plain_faces
import polyregions as pr
import pytest
from cell_kinds import EVERY_KIND, on_simplex, on_vertices
from hypothesis import given, settings

ANY = pr.strategies.with_domain(
    pr.strategies.networks(depth=(1, 2), width=(1, 3), skip_connections=True), pr.strategies.domains
)
TIED = pr.strategies.networks(inputs=(2, 3), depth=(1, 2), width=(1, 3), outputs=(1, 4), mode="integer")
halved = settings(max_examples=settings().max_examples // 2)


def assert_same_faces(found, expected):
    assert Counter((f.codim, f.states) for f in found) == Counter((f.codim, f.states) for f in expected)
    by_states = {face.states: face for face in expected}
    for face in found[:: len(found) // 4 + 1]:
        closure = plain_faces.closure(by_states[face.states])
        assert face.polyhedron == closure
        assert face.interior_point in closure


def assert_same_boundary(network, domain=None):
    expected = plain_faces.boundary(network, domain)
    for on_cells in EVERY_KIND:
        found = list(pr.boundary_pieces(*on_cells(network, domain)))
        found += [face for r in (2, 3) for face in pr.boundary_skeleton(*on_cells(network, domain), codim=r)]
        assert_same_faces(found, [face for face, _ in expected])
        assert {f.states: f.classes for f in found} == {f.states: winners for f, winners in expected}


@halved
@given(ANY)
def test_faces_agree_with_the_oracle(case):
    for on_cells in EVERY_KIND:
        assert_same_faces(
            [f for r in range(4) for f in pr.faces(*on_cells(*case), codim=r)], oracle.faces(*case)
        )


@halved
@given(ANY)
def test_the_boundary_agrees_with_the_oracle(case):
    assert_same_boundary(*case)


@halved
@given(TIED)
def test_the_boundary_agrees_with_the_oracle_where_classes_touch(network):
    assert_same_boundary(network)


def test_a_class_that_only_touches_is_tied_but_does_not_win():
    # The scores are -|x| - |y|, -x and x, which all vanish at the origin.
    hidden = pr.ReLU([[1, 0], [-1, 0], [0, 1], [0, -1]])
    network = pr.Network([hidden, pr.Linear([[-1, -1, -1, -1], [-1, 1, 0, 0], [1, -1, 0, 0]])])
    (origin,) = pr.boundary_skeleton(network)
    assert (origin.states[-1], origin.classes) == ({0, 1, 2}, (1, 2))
    assert list(pr.boundary_skeleton(pr.Network([hidden, pr.Linear([[1, 1, 1, 1]])]))) == []


def test_classes_keep_their_numbers_in_a_subset():
    network = pr.Network([pr.Linear([[0], [-1], [0], [1]], [5, 0, 1, 0])])
    pieces = list(pr.boundary_pieces(network, classes=[3, 1, 2, 3]))
    assert {(p.classes, p.states, *p.interior_point) for p in pieces} == {
        ((1, 2), (frozenset({1, 2}),), -1),
        ((2, 3), (frozenset({2, 3}),), 1),
    }
    assert list(pr.boundary_pieces(network, classes=[2])) == []


def test_the_order_depends_neither_on_threads_nor_on_the_cell():
    network = pr.init.he(inputs=3, widths=[6, 4], outputs=3, rng=0)
    for listing, count in (
        (pr.faces, pr.count_faces(network)[1]),
        (pr.boundary_pieces, pr.count_boundary_pieces(network)),
    ):
        faces = list(listing(network, threads=1))
        assert len(set(faces)) == len(faces) == count
        assert list(listing(network, threads=4)) == faces
        assert list(listing(*on_simplex(network))) == list(listing(*on_vertices(network)))


def test_faces_come_lazily_with_784_inputs():
    network = pr.init.he(inputs=784, widths=[12, 12], outputs=2, rng=0)
    box = pr.Box.cube(784, 1)
    for face in islice(pr.faces(network, box, codim=2), 2):
        assert sum(map(len, face.states)) == 24 + 2
    point = next(pr.boundary_pieces(network, box)).interior_point
    first, second = network.exact(point)
    assert first == second and np.abs(point).max() < 1


def test_a_face_is_a_value():
    network = pr.Network([pr.ReLU(np.eye(2)), pr.Linear([[1, 1]], [-1])])
    piece, facet = next(pr.boundary_pieces(network)), next(pr.faces(network))
    for face in (piece, facet):
        copy = pickle.loads(pickle.dumps(face))
        assert copy == face and copy.polyhedron == face.polyhedron
    assert piece != facet and facet.classes is None
    assert facet != next(pr.faces(network, pr.Box.cube(2, 1)))
    assert [f.pattern for f in pr.faces(network, codim=0)] == [r.pattern for r in pr.regions(network)]
    with pytest.raises(AttributeError):
        facet.codim = 0


def test_arguments_are_checked_before_the_first_face():
    network = pr.Network([pr.ReLU([[1]])])
    with pytest.raises(pr.InvalidInputError, match="codim must be an integer of at least 0"):
        pr.faces(network, codim=-1)
    with pytest.raises(pr.InvalidInputError, match="codim must be an integer of at least 1"):
        pr.boundary_skeleton(network, codim=0)
    with pytest.raises(pr.InvalidInputError, match="expected a Network"):
        pr.boundary_pieces("network")
    with pytest.raises(pr.RegionLimitError):
        list(pr.faces(network, limit=1))
