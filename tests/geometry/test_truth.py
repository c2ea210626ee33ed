"""An empty set is false, and any other true."""

import polyregions as pr


def test_polyhedra():
    assert not pr.Polyhedron([[1, 1], [-1, -1]], [0, -1])
    assert not pr.Polyhedron([[1, 0]], [-2]) & pr.Box.cube(2)
    assert pr.Polyhedron([[1], [-1]], [0, 0]) and pr.Polyhedron([[0]], [0])


def test_slices():
    assert not pr.Slice.segment([0, 0], [1, 1], within=pr.Box([2, 2], [3, 3]))
    assert pr.Slice.segment([0, 0], [1, 1], within=pr.Box([1, 1], [3, 3]))


def test_meshes():
    norm = pr.Network([pr.Abs([[1, 0], [0, 1]]), pr.Linear([[1, 1]])])
    assert [bool(pr.level_set(norm, level=level).mesh()) for level in (-1, 0, 1)] == [False, True, True]
