"""Betti numbers, against sets that are known and against the nerve of the oracle's pieces."""

import json
import math
import sys
from fractions import Fraction

import numpy as np
import plain_classes
import plain_topology
import polyregions as pr
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from known_sets import INF, between, lattice, norm, ring, tangle
from polyregions import _core
from polyregions._questions.shapes import betti_numbers_of

HAIR = Fraction(1, 10**40)
SEEDS = range(settings().max_examples)


@pytest.mark.parametrize(
    ("network", "low", "high", "expected"),
    [
        (norm(1), 1, 1, [2, 0]),
        (norm(4), 1, 1, [1, 0, 0, 1, 0]),
        (norm(6), 1, INF, [1, 0, 0, 0, 0, 1, 0]),
        (norm(3), -INF, 0, [1, 0, 0, 0]),
        (norm(3), -INF, -HAIR, [0, 0, 0, 0]),
        (norm(3), HAIR, INF, [1, 0, 1, 0]),
        (norm(3), -INF, INF, [1, 0, 0, 0]),
        (ring(), 0, 0, [1, 1, 0, 0]),
        (ring(), 1, 1, [1, 2, 1, 0]),
        (ring(), 0, 1, [1, 1, 0, 0]),
        (ring(), 1, INF, [1, 1, 1, 0]),
        (ring(), 2 - HAIR, 2 - HAIR, [1, 2, 1, 0]),
        (ring(), 2, 2, [1, 1, 1, 0]),
        (ring(), 2 + HAIR, 2 + HAIR, [1, 0, 1, 0]),
        # 64 octahedra, which at 1 touch in 144 corners
        (lattice(3, 2), 1 - HAIR, 1 - HAIR, [64, 0, 64, 0]),
        (lattice(3, 2), 1, 1, [1, 81, 64, 0]),
        (lattice(3, 2), 0, 1, [1, 81, 0, 0]),
        (lattice(3, 2), 0, 0, [64, 0, 0, 0]),
        # The product of two squares
        (
            pr.Network(
                [pr.Abs(np.eye(4)), pr.Abs([[1, 1, 0, 0], [0, 0, 1, 1]], [-1, -1]), pr.Linear([[1, 1]])]
            ),
            0,
            0,
            [1, 2, 1, 0, 0],
        ),
        # A cylinder, two strips that are bent, and the whole plane
        (pr.Network([pr.Abs([[1, 1, 1], [1, -1, 0]]), pr.Linear([[1, 1]])]), 1, 1, [1, 1, 0, 0]),
        (
            pr.Network([pr.Maxout([[[1, 1], [-1, 1]]]), pr.Linear([[1, 0, -1]], sources=[1, 0])]),
            1,
            2,
            [2, 0, 0],
        ),
        (pr.Network([pr.Linear([[0, 0]], [1])]), 1, 1, [1, 0, 0]),
    ],
)
def test_known_sets(network, low, high, expected):
    assert between(network, low, high).betti_numbers() == expected


def check(network, domain, members):
    found = pr.preimage(network, domain, target=members).betti_numbers()
    cover = plain_topology.pieces(network, domain, members)
    assert found == (plain_topology.of_cover(cover, len(found) - 1) if found or cover else [])
    return found


def test_degenerate_networks_against_the_nerve():
    seen = set()
    for seed in SEEDS:
        for inputs in (2, 3):
            network, domain, members = tangle(seed, inputs)
            seen.add(tuple(check(network, None if seed % 2 else domain, members)))
    assert any(numbers[0] > 1 for numbers in seen) and any(numbers[1] for numbers in seen)


@given(
    pr.strategies.with_domain(
        pr.strategies.networks(depth=(1, 2), width=(1, 2), outputs=(1, 2), skip_connections=True),
        pr.strategies.domains,
    ),
    st.data(),
)
def test_any_target_against_the_nerve(pair, data):
    network, domain = pair
    member = st.one_of(pr.strategies.boxes(network.outputs), pr.strategies.polyhedra(network.outputs))
    check(network, domain, data.draw(st.lists(member, max_size=3)))


def test_the_reduction_is_over_z2():
    """The projective plane, a Moebius band with a cone on its rim, has no holes over the rationals."""
    plane = np.array([[k, (k + 1) % 5, apex] for k in range(5) for apex in (5, (k + 3) % 5)])
    faces = _core.faces_of_mesh(6, plane, np.empty((0, 2), int))
    assert betti_numbers_of(faces, 2, lambda: None) == [1, 1, 1]


def test_a_random_complex_against_plain_elimination():
    rng = np.random.default_rng(0)
    for size in range(10, 200, 10):
        triangles = np.array([rng.choice(14, 3, replace=False) for _ in range(size)])
        mesh = pr.Mesh._of(np.zeros((16, 2)), triangles, np.array([[14, 0]]))
        faces = _core.faces_of_mesh(16, mesh.triangles, mesh.segments)
        assert betti_numbers_of(faces, 2, lambda: None) == plain_topology.of_mesh(mesh)


def test_the_length_is_that_of_the_domain():
    assert between(norm(3), 1, 1, pr.Box([-2, 0, -2], [2, 0, 2])).betti_numbers() == [1, 1, 0]
    assert between(norm(3), 1, 1, pr.Box([1, 0, 0], [1, 0, 0])).betti_numbers() == [1]
    assert between(norm(1), 1, 1, pr.Polyhedron([[1], [-1]], [0, -1])).betti_numbers() == []
    wide = pr.Network([pr.Linear(np.random.default_rng(0).normal(size=(3, 100))), *ring()])
    assert between(wide, 1, 1).betti_numbers() == [1, 2, 1] + [0] * 98
    with pytest.raises(pr.UnsupportedError, match=r"dimension 100 .* use a Slice"):
        between(wide, 1, 1, pr.Box.cube(100, 1)).betti_numbers()


def test_threads_share_a_large_set():
    assert between(lattice(3, 3), 0, 1).betti_numbers(threads=3) == [1, 3 * 7 * 64 - 511, 0, 0]


def test_it_can_be_stopped():
    region = pr.decision_region(pr.init.he(inputs=5, widths=[40, 40], outputs=2, rng=0), label=0)
    with pytest.raises(pr.TimeLimitError):
        region.betti_numbers(timeout=0.05)
    with pytest.raises(pr.RegionLimitError):
        region.betti_numbers(limit=10)


def test_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "oineus", None)
    with pytest.raises(pr.MissingExtraError, match=r"polyregions\[topology\]"):
        between(norm(1), 1, 1).betti_numbers()


def test_a_published_surface(shared):
    (row,) = [
        r for r in json.loads((shared / "real/answers.json").read_text())["surfaces"] if r["network"] == "fox"
    ]
    surface = pr.level_set(pr.load(shared / "real/surfaces/fox.npz"), pr.Box.cube(3, 1))
    mesh = surface.mesh()
    assert mesh.to_trimesh().is_watertight
    assert len(mesh.vertices) == row["pieces"] - row["euler"]
    assert surface.betti_numbers() == [1, 0, 1, 0]


@pytest.mark.parametrize("inputs", [2, 3])
def test_decision_regions_with_ties_and_their_meshes_against_the_nerve(inputs):
    box, changed_by_ties = pr.Box.cube(inputs, 2), 0
    for seed in SEEDS[:: inputs - 1]:
        network, domain = plain_classes.tied_network(seed, inputs), box if seed % 3 else None
        label = max(network.outputs - 1, 1)
        region, cover = (
            pr.decision_region(network, domain, label=label),
            plain_classes.cover(network, domain, label),
        )
        expected = plain_topology.of_cover(cover, inputs)
        assert region.betti_numbers() == expected
        with_ties = plain_classes.cover(network, domain, label, ties=True)
        changed_by_ties += expected != plain_topology.of_cover(with_ties, inputs)
        if domain is None:
            continue
        mesh, convex_sets = region.mesh(), [pr.Polyhedron.from_pplpy(convex) for convex in cover]
        for vertex in mesh.vertices:
            exact = [Fraction(x).limit_denominator(1000) for x in vertex]
            assert any(exact in convex for convex in convex_sets)
        if volume := sum(convex.volume(inputs) for convex in convex_sets):
            corners = mesh.vertices[mesh.triangles if inputs == 3 else mesh.segments]
            assert np.linalg.det(corners).sum() / math.factorial(inputs) == pytest.approx(float(volume))
        else:
            assert plain_topology.of_mesh(mesh) == expected
    assert changed_by_ties > 2
