"""Meshes, against sets that are known and against the oracle's pieces."""

import pickle
import runpy
import sys
from collections import Counter
from fractions import Fraction
from pathlib import Path

import numpy as np
import plain_topology
import polyregions as pr
import pytest
import trimesh
from hypothesis import settings
from known_sets import INF, between, lattice, norm, ring, tangle

SEEDS = range(settings().max_examples * 3 // 2)
CUBE = pr.Box.cube(3, 1)


def facets(mesh):
    return mesh.triangles if mesh.vertices.shape[1] == 3 else mesh.segments


def rim(mesh):
    """The vertices of the boundary, as a chain with integer coefficients."""
    uses = Counter()
    if mesh.vertices.shape[1] == 2:
        uses.update((a,) for a in mesh.segments[:, 0].tolist())
        uses.subtract((b,) for b in mesh.segments[:, 1].tolist())
    for a, b in mesh.triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2).tolist():
        uses[min(a, b), max(a, b)] += 1 if a < b else -1
    return mesh.vertices[sorted({vertex for face, count in uses.items() if count for vertex in face})]


def enclosed(mesh):
    corners = mesh.vertices[facets(mesh)]
    return np.linalg.det(corners).sum() / (6 if corners.shape[1] == 3 else 2)


def normals(mesh):
    """Of length twice the area of a triangle, or that of a segment."""
    corners = mesh.vertices[facets(mesh)]
    sides = corners[:, 1:] - corners[:, :1]
    return np.cross(sides[:, 0], sides[:, 1]) if sides.shape[1] == 2 else sides[:, 0, ::-1] * [1, -1]


def fronts(mesh):
    """A point just in front of each facet."""
    steps = normals(mesh)
    return mesh.vertices[facets(mesh)].mean(axis=1) + 1e-7 * steps / np.linalg.norm(steps, axis=1)[:, None]


def check(network, domain, members):
    """For small integers, where floats tell everything apart. Returns the kind of set."""
    mesh, size = pr.preimage(network, domain, target=members).mesh(), network.inputs
    cover = plain_topology.pieces(network, domain, members)
    A, b = (part.astype(float) for part in plain_topology.halfspaces(domain))

    def holds(points, slack):
        y = network(points)
        met = [((y >= m.lower - slack) & (y <= m.upper + slack)).all(axis=1) for m in members]
        return np.any(met, axis=0) & (points @ A.T <= b + slack).all(axis=1)

    assert len(np.unique(mesh.vertices.round(9) + 0.0, axis=0)) == len(mesh.vertices)
    assert holds(mesh.vertices, 1e-9).all() and holds(mesh.vertices[facets(mesh)].mean(axis=1), 1e-9).all()
    assert not holds(fronts(mesh), 1e-11).any()
    expected = plain_topology.of_cover(cover, size)
    if any(piece.affine_dimension() == size for piece in cover):
        assert not len(rim(mesh))
        assert enclosed(mesh) == pytest.approx(pr.preimage(network, domain, target=members).volume())
        # The mesh encloses the set's cavities, and its inside too.
        assert plain_topology.of_mesh(mesh)[size - 1] > expected[size - 1]
        return "solid"
    assert plain_topology.of_mesh(mesh) == expected
    if len(members) == 1:
        exact = {tuple(v) for piece in cover for v in pr.Polyhedron.from_pplpy(piece).vertices()}
        assert len(exact) == len(mesh.vertices)
    if network.outputs > 1 or any(m.lower[0] != m.upper[0] for m in members):
        return "flat"
    assert np.isclose(rim(mesh) @ A.T, b).any(axis=1).all()
    sides = Counter(map(frozenset, facets(mesh).tolist()))
    centres = mesh.vertices[facets(mesh)].mean(axis=1)
    single = [sides[frozenset(corners)] == 1 for corners in facets(mesh).tolist()]
    inside = ~np.isclose(centres @ A.T, b).any(axis=1)
    assert (network(fronts(mesh)) > network(centres))[inside & np.array(single, bool)].all()
    return "level set" if all(single) else "touching"


@pytest.mark.parametrize("inputs", [2, 3])
def test_degenerate_networks(inputs):
    kinds = Counter(check(*tangle(seed, inputs)) for seed in SEEDS)
    assert set(kinds) == {"solid", "flat", "level set", "touching"}


def test_a_torus_is_watertight_and_faces_larger_outputs():
    surface = pr.level_set(ring(), level=1).mesh().to_trimesh()
    assert surface.is_watertight and surface.is_winding_consistent
    assert (surface.euler_number, surface.volume) == (0, pytest.approx(16))
    negated = ring().then(pr.Network([pr.Linear([[-1]])]))
    assert enclosed(pr.level_set(negated, level=-1).mesh()) == pytest.approx(-16)
    assert enclosed(between(negated, -1, -1).mesh()) == pytest.approx(-16)
    assert enclosed(between(negated, -1, INF).mesh()) == pytest.approx(16)


def test_a_solid_has_caps_and_a_level_set_has_none():
    half = pr.Box([-2, -2, 0], [2, 2, 2])
    solid, surface = between(norm(3), 0, 1, half).mesh(), between(norm(3), 1, 1, half).mesh()
    assert solid.to_trimesh().is_watertight and enclosed(solid) == pytest.approx(2 / 3)
    assert len(surface.triangles) == 4
    np.testing.assert_allclose(rim(surface)[:, 2], [0] * 4, atol=1e-15)


def test_level_sets_that_are_no_surface():
    point, square = (pr.level_set(network).mesh() for network in (norm(3), ring()))
    assert (point.vertices.tolist(), len(point.triangles), len(point.segments)) == ([[0, 0, 0]], 0, 0)
    assert repr(square) == "<Mesh in space: 4 vertices, 0 triangles, 4 segments>"
    for sign in (1, -1):
        plateau = pr.Network([*norm(3), pr.ReLU([[1]], [-1]), pr.Linear([[sign]])])
        assert enclosed(pr.level_set(plateau).mesh()) == pytest.approx(4 / 3)
        touching = pr.level_set(pr.Network([*norm(3), pr.Abs([[1]], [-1]), pr.Linear([[sign]])])).mesh()
        assert (len(touching.triangles), len(rim(touching))) == (16, 0)
    assert repr(pr.level_set(norm(2), level=-1).mesh()) == "<Mesh in the plane: 0 vertices, 0 segments>"
    assert pr.level_set(norm(3), pr.Polyhedron([[0, 0, 0]], [-1])).mesh().vertices.shape == (0, 3)


@pytest.mark.parametrize("inputs", [2, 3])
def test_a_set_too_small_for_floats_is_joined_and_turned_exactly(inputs):
    """Its vertices are 2^-80 apart, so they all round to one point."""
    shifted = pr.Network([pr.Linear(np.eye(inputs), ["-1/3"] * inputs), *norm(inputs)])
    for low in (0, 1):
        large, tiny = (between(shifted, low * r, r).mesh() for r in (Fraction(1, 4), Fraction(1, 2**80)))
        assert np.ptp(tiny.vertices) < 1e-15
        assert facets(tiny).tolist() == facets(large).tolist()
        assert enclosed(large) > 0


def test_copies_of_units_change_nothing():
    network = pr.init.he(inputs=3, widths=[6, 6], outputs=1, rng=3)
    level = network.exact([0, 0, 0])[0]
    once = pr.level_set(network, CUBE, level=level).mesh()
    twice = pr.level_set(network + network, CUBE, level=2 * level).mesh()
    assert (len(twice.vertices), len(twice.triangles)) == (len(once.vertices), len(once.triangles))
    assert enclosed(twice) == pytest.approx(enclosed(once))


def test_the_inside_of_a_solid_is_passed_over():
    bumps = pr.init.he(inputs=3, widths=[10, 10, 10], outputs=1, rng=0).then(
        pr.Network([pr.Linear([[0.01]])])
    )
    network, box = bumps + norm(3), pr.Box.cube(3, 16)
    ball = between(network, -INF, 15, box)
    mesh = ball.mesh(limit=ball.count_pieces() - 1)
    assert mesh.to_trimesh().is_watertight
    assert enclosed(mesh) == pytest.approx(ball.volume())
    outside = between(network, 15, INF, box).mesh()
    assert outside.to_trimesh().is_watertight
    assert enclosed(outside) == pytest.approx(32**3 - ball.volume())


def test_threads_change_nothing_and_a_mesh_serves_the_betti_numbers():
    surface = pr.level_set(lattice(3, 3), level=1)
    one, three = surface.mesh(threads=1), surface.mesh(threads=3)
    assert one.vertices.tobytes() == three.vertices.tobytes()
    assert one.triangles.tobytes() == three.triangles.tobytes()
    assert (len(one.vertices), len(one.triangles)) == (3 * 9 * 64, 8 * 512)
    assert surface.betti_numbers(limit=0) == [1, 833, 512, 0]
    solid = between(norm(3), 0, 1)
    solid.mesh()
    assert solid.betti_numbers() == [1, 0, 0, 0]


def test_vertices_are_within_the_tolerance():
    network = pr.init.he(inputs=3, widths=[4] * 6, outputs=1, rng=0)
    surface = pr.level_set(
        network, pr.Box([100, -1, 0], [103, 1, "1/3"]), level=network.exact([101, 0, 0.1])[0]
    )
    exact = np.array([v for piece in surface.pieces() for v in piece.polyhedron.vertices()], dtype=float)
    errors = abs(surface.mesh(rtol=1e-15).vertices[:, None] - exact).max(axis=2)
    assert errors.min(axis=0).max() <= 1.2e-15 * 103


def test_slices_and_flat_boxes_have_their_own_coordinates():
    flat = pr.level_set(norm(5), pr.Box([-2, 1, -2, -2, 0], [2, 1, 2, 2, 0]), level=2).mesh()
    assert enclosed(flat) == pytest.approx(4 / 3)
    plane = pr.Slice([0, 0, 0], [[2, 0, 0], [0, 1, 1]])
    assert enclosed(pr.level_set(norm(3), plane, level=2).mesh()) == pytest.approx(2)


@pytest.mark.parametrize("suffix", ["ply", "obj", "STL"])
def test_files(suffix, tmp_path):
    mesh = pr.level_set(ring(), level="1/3").mesh()
    mesh.save(path := tmp_path / f"torus.{suffix}")
    read = trimesh.load_mesh(path, process=suffix == "STL")
    assert read.is_watertight
    np.testing.assert_allclose(
        read.triangles, mesh.vertices[mesh.triangles], 0, 2e-7 if suffix == "STL" else 0
    )
    with pytest.raises(pr.UnsupportedError, match="empty"):
        pr.level_set(ring(), level=-1).mesh().save(path)
    assert len(trimesh.load_mesh(path).faces) == 32


def test_tiny_coordinates_are_kept_or_refused(tmp_path):
    mesh = pr.level_set(norm(3), level=1e-60).mesh()
    mesh.save(tmp_path / "tiny.obj")
    assert trimesh.load_mesh(tmp_path / "tiny.obj", process=False).vertices.max() == pytest.approx(
        1e-60, abs=0
    )
    with pytest.raises(pr.UnsupportedError, match=r"write \.obj"):
        mesh.save(tmp_path / "tiny.stl")


@pytest.mark.parametrize("suffix", ["ply", "obj", "stl"])
@pytest.mark.parametrize(
    ("scales", "centre"),
    [([5, 5, 5], [5e6, 5e6, 0]), ([1e-9, 1e9, 1], [0, 1, 0]), ([1, 1, 1e9], [0, 0, 0.1])],
)
def test_a_far_or_thin_solid_keeps_every_double(scales, centre, suffix, tmp_path):
    network = pr.Network([pr.Abs(np.diag(scales), -np.multiply(scales, centre)), pr.Linear([[1, 1, 1]])])
    mesh = pr.level_set(network, level=1).mesh()
    np.testing.assert_allclose(np.ptp(mesh.vertices, axis=0), np.divide(2, scales), rtol=1e-5)
    mesh.save(path := tmp_path / f"solid.{suffix}")
    for read in (trimesh.load_mesh(path, process=False), mesh.to_trimesh()):
        assert read.triangles.tolist() == mesh.vertices[mesh.triangles].tolist()


def test_an_ordinary_stl_file_is_binary(tmp_path):
    pr.level_set(ring(), level="1/3").mesh().save(tmp_path / "torus.stl")
    assert (tmp_path / "torus.stl").stat().st_size == 84 + 50 * 32


def test_curves_and_points_beside_triangles_are_kept_or_refused(tmp_path):
    """The surface of an octahedron, a segment and a point."""
    distances = pr.Abs(np.eye(3)[[0, 0, 0, 0, 1, 2]], [0, -3, -4, -6, 0, 0])
    gaps = pr.Abs([[1, 0, 0, 0, 1, 1], [0, 1, 1, 0, 1, 1], [0, 0, 0, 1, 1, 1]], [-1, -1, 0])
    mesh = pr.level_set(pr.Network([distances, gaps, pr.Maxout(-np.eye(3)[None])])).mesh()
    mesh.save(tmp_path / "set.obj"), mesh.save(tmp_path / "set.ply")
    rows = [line.split() for line in (tmp_path / "set.obj").read_text().splitlines()]
    lines, points = ([[int(k) - 1 for k in row[1:]] for row in rows if row[0] == key] for key in "lp")
    assert lines == mesh.segments.tolist() and mesh.vertices[points].round(6).tolist() == [[[6, 0, 0]]]
    assert np.ptp(mesh.vertices[lines, 0]) == pytest.approx(1)
    read = trimesh.load_mesh(tmp_path / "set.ply", process=False)
    assert read.vertices.tolist() == mesh.vertices.tolist() and len(read.faces) == len(mesh.triangles)
    assert list(map(list, read.metadata["_ply_raw"]["edge"]["data"])) == lines
    for lossy in (mesh.to_trimesh, lambda: mesh.save(tmp_path / "set.stl")):
        with pytest.raises(pr.UnsupportedError, match=r"save it as \.obj or \.ply"):
            lossy()


def test_pickling():
    mesh = pr.level_set(ring(), level=1).mesh()
    copy = pickle.loads(pickle.dumps(mesh))
    assert copy.triangles.tolist() == mesh.triangles.tolist() and not copy.vertices.flags.writeable


@pytest.mark.parametrize(
    ("action", "error", "message"),
    [
        (
            lambda: between(norm(3), 1, INF).mesh(),
            pr.InvalidInputError,
            "unbounded; give it a bounded domain",
        ),
        (lambda: pr.level_set(pr.Network([pr.Abs([[1, 0]])])).mesh(), pr.InvalidInputError, "unbounded"),
        (lambda: pr.level_set(norm(4)).mesh(), pr.InvalidInputError, "dimension 4; take a Slice"),
        (lambda: pr.level_set(norm(1)).mesh(), pr.InvalidInputError, "dimension 1; use pieces"),
        (lambda: pr.level_set(norm(3), level=10**400).mesh(), pr.UnsupportedError, "range of doubles"),
        (lambda: pr.level_set(norm(3)).mesh(rtol=0), pr.InvalidInputError, "rtol"),
        (lambda: pr.level_set(norm(3), level=1).mesh(limit=2), pr.RegionLimitError, "limit of 2"),
        (
            lambda: pr.level_set(norm(3), level=1).mesh().save("a.txt"),
            pr.InvalidInputError,
            "must end in .ply",
        ),
        (lambda: pr.level_set(norm(2), level=1).mesh().save("a.ply"), pr.UnsupportedError, "in the plane"),
        (lambda: pr.level_set(ring()).mesh().save("a.ply"), pr.UnsupportedError, "only curves or points"),
    ],
)
def test_refusals_name_their_remedy(action, error, message):
    with pytest.raises(error, match=message):
        action()


def test_it_can_be_stopped():
    with pytest.raises(pr.TimeLimitError):
        pr.level_set(lattice(3, 9), level=1).mesh(timeout=0.05)


def test_the_torus_example(tmp_path, monkeypatch, capsys):
    pytest.importorskip("torch")
    pytest.importorskip("matplotlib").use("Agg")
    monkeypatch.setattr(sys, "argv", ["torus.py", str(tmp_path)])
    runpy.run_path(str(Path(__file__).parents[2] / "examples" / "torus.py"), run_name="__main__")
    assert "[1, 2, 1, 0]" in capsys.readouterr().out
    assert trimesh.load_mesh(tmp_path / "torus.ply", process=False).is_watertight
    assert (tmp_path / "torus.png").read_bytes().startswith(b"\x89PNG")
