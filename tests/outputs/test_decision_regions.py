"""A decision region is the closure of the points that get its class, the lowest index winning a tie."""

import math
import pickle
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import plain_classes
import polyregions as pr
import pytest
from cell_kinds import EVERY_KIND
from hypothesis import given, settings
from plain_classes import class_of, tied_network
from plain_outputs import value_at, volume_of_union
from polyregions._cli import main

SEEDS = range(settings().max_examples)


def labels_of(network):
    return range(max(network.outputs, 2))


def domain_for(seed, inputs):
    eye, ones = np.eye(inputs), np.ones(inputs)
    return [
        pr.Box.cube(inputs, 2),
        None,
        pr.Box(0 * ones, ones),
        pr.Polyhedron([*-eye, ones, -ones], [*ones, 1, -1]),
    ][seed // 2 % 4]


def check(network, domain, label):
    """Returns the kinds of tie that it met."""
    cover = plain_classes.cover(network, domain, label)
    with_ties = plain_classes.pieces(network, domain, plain_classes.cover(network, domain, label, ties=True))
    expected = plain_classes.pieces(network, domain, cover)
    closed = [pr.Polyhedron.from_pplpy(convex) for convex in cover]
    # Corners and middles of all that the class would have if it won its ties
    corners = [part.vertices() for parts in with_ties.values() for part in parts]
    probes = {tuple(x) for some in corners[:6] for x in (*some[:3], some.sum(axis=0) / len(some))}
    for on_cells in EVERY_KIND:
        found = pr.decision_region(*on_cells(network, domain), label=label)
        pieces = list(found.pieces())
        assert sorted(piece.pattern for piece in pieces) == sorted(expected)
        assert found.count_pieces() == len(expected)
        for piece in pieces:
            assert len(piece.polyhedra) == len(expected[piece.pattern])
            assert all(part in piece.polyhedra for part in expected[piece.pattern])
        x = found.point()
        assert (x is None) == found.is_empty() == (not expected)
        assert x is None or class_of(value_at(network, domain, x)) == label
    assert all((x in found) == any(x in convex for convex in closed) for x in probes)

    dimension = next((region.polyhedron.dimension for region in pr.regions(network, domain)), 0)
    volumes = [volume_of_union([convex], dimension) for convex in closed]
    volume = math.inf if math.inf in volumes else sum(volumes)
    if volume == math.inf or volume < 1e300:
        assert found.volume() == pytest.approx(float(volume), rel=1e-6, abs=1e-300)
    kinds = {
        "a tied region is left out": len(with_ties) > len(expected) > 0,
        "a tied region keeps a face": any(parts != with_ties[key] for key, parts in expected.items()),
        "a piece is a union": any(len(parts) > 1 for parts in expected.values()),
        "the class only ties": with_ties and not expected,
        "the class has no volume": expected and not volume,
    }
    return [kind for kind, was_met in kinds.items() if was_met]


def test_degenerate_networks_against_the_definition():
    seen = Counter()
    for seed in SEEDS:
        network = tied_network(seed, inputs=2 + seed % 2)
        for label in labels_of(network):
            seen.update(check(network, domain_for(seed, network.inputs), label))
    assert len(seen) == 5, seen


@settings(max_examples=settings().max_examples // 2)
@given(
    pr.strategies.with_domain(
        pr.strategies.networks(depth=(1, 2), width=(1, 3), outputs=(1, 3), skip_connections=True),
        pr.strategies.domains,
    )
)
def test_any_network_against_the_definition(pair):
    network, domain = pair
    check(network, domain, labels_of(network)[-1])


def test_the_volumes_add_up_and_agree_with_pictures():
    pytest.importorskip("matplotlib")
    from polyregions.plot._tiling import Subject

    box = pr.Box.cube(2, 2)
    for seed in SEEDS[::2]:
        network = tied_network(seed, inputs=2)
        volumes = [pr.decision_region(network, box, label=k).volume() for k in labels_of(network)]
        assert sum(volumes) == pytest.approx(16)
        drawn = Subject(network, box, None, {}).decisions
        assert np.bincount(drawn.classes, drawn.cells.volumes, len(volumes)) == pytest.approx(volumes)


def test_the_boundary_and_its_nearest_points_lie_in_the_regions_on_both_sides():
    box, pieces = pr.Box.cube(2, 2), 0
    for seed in SEEDS[::2]:
        network = tied_network(seed, inputs=2)
        regions = [pr.decision_region(network, box, label=k) for k in labels_of(network)]
        for piece in pr.boundary_pieces(network, box):
            assert all(x in regions[k] for k in piece.classes for x in piece.polyhedron.vertices())
            pieces += 1
        _, x = pr.distance_to_boundary(network, [1, 1], box)
        assert (x is None) == (sum(region.volume() > 0 for region in regions) == 1)
        assert x is None or sum(x in region for region in regions) > 1
    assert pieces > 20


def test_a_class_that_wins_at_one_point():
    network = pr.Network([pr.Abs([[1]]), pr.Linear([[-1], [0]])])
    first, second = (pr.decision_region(network, pr.Box([-1], [2]), label=k) for k in (0, 1))
    assert (first.point().tolist(), first.volume(), first.count_pieces()) == ([0], 0, 2)
    assert second.point()[0] != 0 and second.volume() == pytest.approx(3) and [0] in second
    assert pr.decision_region(network, pr.Box([0], [0]), label=1).is_empty()


def test_a_quadrant_of_ties_keeps_the_two_sides_that_border_on_the_class():
    network = pr.Network([pr.ReLU(np.eye(2)), pr.Linear([[1, 1]])])
    (tied,) = (piece for piece in pr.decision_region(network, label=1).pieces() if piece.pattern == (0, 0))
    assert sorted(part.rays().tolist() for part in tied.polyhedra) == [[[-1, 0]], [[0, -1]]]
    with pytest.raises(pr.UnsupportedError, match="polyhedra"):
        _ = tied.polyhedron


def rectified(inputs, widths, rng):
    """Its outputs are all zero on a good share of the domain."""
    *hidden, last = pr.init.he(inputs, widths, outputs=2, rng=rng)
    scores = pr.Network([*hidden, last])(np.random.default_rng(0).uniform(-1, 1, (100, inputs)))
    return pr.Network([*hidden, pr.ReLU(last.weights, last.biases - np.median(scores, axis=0))])


def test_ties_in_many_dimensions():
    """The network sees only three directions, in which the domain is a box too."""
    small, copies = rectified(3, [4], rng=1), 20
    wide = pr.Network([pr.Linear(np.repeat(np.eye(3), copies, axis=1)), *small])
    expected = plain_classes.pieces(small, box := pr.Box.cube(3, copies), plain_classes.cover(small, box, 1))
    found = pr.decision_region(wide, pr.Box.cube(3 * copies, 1), label=1)
    assert {piece.pattern: len(piece.polyhedra) for piece in found.pieces()} == {
        pattern: len(parts) for pattern, parts in expected.items()
    }
    assert any(pattern[-2:] == (0, 0) for pattern in expected)
    for region in pr.regions(small, box):
        for x in region.polyhedron.vertices()[:2]:
            is_in = any(x in part for part in expected.get(region.pattern, []))
            assert (np.repeat(x, copies) / copies in found) == is_in


@pytest.mark.parametrize("method", ["count_pieces", "volume"])
def test_threads_executors_and_checkpoints_with_ties(method, tmp_path):
    network, box = rectified(3, [8, 6], rng=0), pr.Box.cube(3, 1)
    ask = getattr(pr.decision_region(network, box, label=1), method)
    expected = pytest.approx(ask(threads=1), rel=2e-6)
    assert getattr(with_ties(network, box), method)() != expected
    assert ask(threads=3) == expected
    with ThreadPoolExecutor(2) as executor:
        assert ask(executor=executor) == expected
    with pytest.raises(pr.RegionLimitError):
        ask(limit=20, checkpoint=tmp_path / "state")
    for _ in range(2):
        assert ask(checkpoint=tmp_path / "state") == expected


def test_with_no_biases_every_region_meets_a_class_at_the_origin_or_none_does():
    rng = np.random.default_rng(0)
    hidden = [pr.ReLU(rng.normal(size=(12, 3))), pr.ReLU(rng.normal(size=(12, 12)))]
    network = pr.Network([*hidden, pr.Linear([np.zeros(12), -np.ones(12), rng.normal(size=12)])])
    never, sometimes = (pr.decision_region(network, label=k) for k in (1, 2))
    assert (never.count_pieces(), sometimes.count_pieces()) == (0, pr.count_regions(network))
    assert [0, 0, 0] in sometimes and [0, 0, 0] not in never


def test_a_copy_of_an_output_is_empty_with_no_search():
    *hidden, last = pr.init.he(50, [50, 50], outputs=2, rng=0)
    network = pr.Network([*hidden, pr.Linear(last.weights[[0, 1, 1]], last.biases[[0, 1, 1]])])
    original, copy = (pr.decision_region(network, pr.Box.cube(50, 1), label=k) for k in (1, 2))
    assert copy.is_empty(limit=1) and copy.count_pieces(limit=1) == 0
    assert original.point() not in copy


def with_ties(network, domain):
    """Class 1 of two as release 0.2.0 had it, which wrote the same checkpoints and pickles for this set."""
    return pr.preimage(network, domain, target=pr.Polyhedron([[1, -1]], [0]))


@pytest.mark.parametrize("limit", [0, 20, None])
@pytest.mark.parametrize("method", ["is_empty", "count_pieces", "volume"])
def test_a_checkpoint_that_gave_ties_to_the_class_resumes_to_the_right_answer(method, limit, tmp_path):
    network, box, path = rectified(3, [8, 6], rng=0), pr.Box.cube(3, 1), tmp_path / "state"
    if method == "is_empty":
        network = network.then(pr.Network([pr.Linear([[1, 1], [0, 0]])]))
    try:
        getattr(with_ties(network, box), method)(limit=limit, checkpoint=path, threads=1)
    except pr.RegionLimitError:
        assert limit is not None
    ask = getattr(pr.decision_region(network, box, label=1), method)
    assert (
        ask(checkpoint=path) == pytest.approx(ask(), rel=2e-6) != getattr(with_ties(network, box), method)()
    )
    with pytest.raises(pr.FormatError, match="other arguments"):
        getattr(with_ties(network, box), method)(checkpoint=path)


def test_pictures_leave_out_ties():
    pytest.importorskip("matplotlib").use("agg")
    from matplotlib.figure import Figure

    region = pr.decision_region(pr.Network([pr.ReLU(np.eye(2))]), pr.Box.cube(2, 1), label=1)
    polygons, _, _ = pr.plot.preimage(region, ax=Figure().subplots()).get_paths()
    assert polygons.contains_point((-0.5, 0.5)) and not polygons.contains_point((-0.5, -0.5))


def test_the_command_meshes_no_ties(tmp_path):
    trimesh, out = pytest.importorskip("trimesh"), str(tmp_path / "class.obj")
    pr.Network([pr.ReLU(np.eye(2, 3))]).save(tmp_path / "net.json")
    assert main(["mesh", str(tmp_path / "net.json"), "--box", "-1", "1", "--label", "1", "-o", out]) == 0
    assert trimesh.load_mesh(out).volume == pytest.approx(3)


def test_the_search_around_a_tie_can_be_stopped():
    """All regions meet at the origin, and the class wins in none."""
    rng = np.random.default_rng(0)
    hidden = [pr.ReLU(rng.normal(size=(60, 6))), pr.ReLU(rng.normal(size=(60, 60)))]
    never = pr.decision_region(pr.Network([*hidden, pr.Linear([np.zeros(60), -np.ones(60)])]), label=1)
    with pytest.raises(pr.TimeLimitError):
        never.count_pieces(timeout=0.1)


def test_a_preimage_has_no_truth_value():
    with pytest.raises(TypeError, match="is_empty"):
        bool(pr.level_set(pr.Network([pr.Abs([[1]])]), level=-1))


def test_points_are_tested_exactly():
    network = pr.Network([pr.Abs(np.eye(2)), pr.Linear([[1, 1]])])
    level = pr.level_set(network, pr.Box([0, -1], [1, 1]), level="3/10")
    assert ["1/10", "1/5"] in level and not level.contains([0.1, 0.2]) and ["-1/10", "1/5"] not in level
    union = pr.preimage(network, pr.Slice([1, 0], [[0, 2]]), target=[pr.Box([1], [2]), pr.Box([3], [3])])
    assert [[t] in union for t in (0, 0.5, 0.75, 1)] == [True, True, False, True]
    assert [0, 0] not in pr.level_set(network, pr.Polyhedron([[0, 0]], [-1]))
    with pytest.raises(pr.InvalidInputError, match="one point"):
        level.contains([0, 0, 0])


def test_a_repr_shows_the_target_briefly():
    network = pr.init.he(2, [2], outputs=2, rng=0)
    for found, text in [
        (pr.decision_region(network, label=1), "of class 1 in the whole space"),
        (pr.level_set(network, pr.Box.cube(2), level="1/3", output=1), "of level 1/3 of output 1 in a Box"),
        (pr.preimage(network, target=[pr.Box.cube(2)] * 3), "of 3 sets"),
        (
            pr.preimage(network, target=pr.Box([0, 0], [Fraction(3**200, 7), 1])),
            "of Box([0, 0], [≈3.79e+94, 1])",
        ),
        (pr.preimage(network, target=pr.Box([0.1 + 0.2] * 2, [1 / 3] * 2)), "of a Box"),
        (pr.level_set(network, level=Fraction(1, 3**10000)), "of level ≈6.13e-4772 of output 0"),
    ]:
        assert text in repr(found) == repr(pickle.loads(pickle.dumps(found))) and len(repr(found)) < 120
