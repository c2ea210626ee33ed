"""Every bound that pruning could use, on every cell of a walk, against rationals."""

import math
from fractions import Fraction

import numpy as np
import plain_outputs
import polyregions as pr
import pytest
from hypothesis import given, settings
from polyregions import _core
from polyregions._questions.regions import Setting

KINDS = pytest.mark.parametrize(
    "kind", [_core.CellKind.vertices, _core.CellKind.simplex], ids=["vertices", "simplex"]
)
NETWORKS = pr.strategies.networks(depth=(1, 3), width=(1, 3), outputs=(1, 2), skip_connections=True)


def check_claims(network, domain, kind, levels=(0.0, -3.0, 1e3)):
    """Returns how many bounds said something, and the least share by which one was too large."""
    if network._chart_of(domain) is None:
        return 0, math.inf
    setting = Setting(network, domain)
    free = setting.frame.free
    regions = [
        (
            np.array([*region.interior_point[free], 1]),
            [
                s * v
                for k in range(network.outputs)
                for v, s in zip(plain_outputs.extremes([region], k)[::-1], (1, -1), strict=True)
            ],
            abs(region.affine_map[0][:, free]).ravel(),
        )
        for region in pr.regions(network, domain)
    ]
    walk = _core.Walk(setting.tree.problem, [b""], True, kind, 1, None, None)
    useful, closest = 0, math.inf
    for rows, is_bounded, excesses, slopes in _core.testing.pruning_claims(walk, levels):
        inside = [r for r in regions if all(np.array(row, dtype=object) @ r[0] > 0 for row in rows)]
        for index, bounds in enumerate(np.reshape(excesses, (-1, len(levels))).tolist()):
            supremum = max(region[1][index] for region in inside)
            for level, excess in zip(map(Fraction, levels), bounds, strict=True):
                if is_bounded and excess < math.inf:
                    assert supremum - level <= excess
                    if level == 0 and supremum != 0:
                        closest = min(closest, (Fraction(excess) - supremum) / abs(supremum))
                assert not excess < 0 or supremum < level
                useful += excess < 0
        for _, _, magnitudes in inside:
            assert not any(bound < exact for bound, exact in zip(slopes, magnitudes, strict=True))
    return useful, closest


@KINDS
@settings(max_examples=settings().max_examples // 2)
@given(pr.strategies.with_domain(NETWORKS, pr.strategies.domains))
def test_degenerate_networks(kind, pair):
    check_claims(*pair, kind)


@KINDS
@pytest.mark.parametrize("scale", [1, 1e-30, 1e12])
@pytest.mark.parametrize(
    "domain",
    [pr.Box(["-1/3", -1], [1, "5/7"]), pr.Polyhedron.from_generators([[-2, 1], [1, 2], ["1/3", -2]])],
    ids=["box", "triangle"],
)
def test_every_kind_of_layer(kind, scale, domain):
    network = plain_outputs.mixed_network(np.random.default_rng(1), scale=scale)
    useful, closest = check_claims(network, domain, kind)
    assert useful > 0
    assert closest < 1e-9  # so that a bound which left out roundings would be seen


@KINDS
@pytest.mark.parametrize("seed", range(6))
def test_sums_that_cancel(kind, seed):
    """Units that stay on carry huge terms, whose roundings dwarf the outputs."""
    rng = np.random.default_rng(seed)
    w, big = rng.normal(size=(3, 3)), 1e9 * (1 + rng.random(3))
    thirds = np.array([[Fraction(int(n), 3) for n in row] for row in rng.integers(1, 9, (3, 3))])
    network = pr.Network(
        [
            pr.ReLU(rng.normal(size=(3, 2)), 5 + rng.random(3) if seed % 2 else rng.normal(size=3)),
            pr.ReLU(w, big),
            pr.Linear(thirds, -(thirds @ [Fraction(b) for b in big])),
            pr.Abs(rng.normal(size=(2, 3)), rng.normal(size=2)),
        ]
    )
    assert check_claims(network, pr.Box.cube(2, 1), kind)[0] > 0


@pytest.mark.parametrize("numerator", range(1, 12, 2))
def test_a_cut_that_errs_far_more_than_the_output(numerator):
    """The output is the input itself, so on one side only the cut's own error bounds it."""
    big, kink = Fraction(2**11, 3), Fraction(numerator, 13)
    layers = [pr.Linear([[1]], [big]), pr.ReLU([[1]], [-big - kink]), pr.Linear([[1, 0]], sources=[0, 2])]
    assert check_claims(pr.Network(layers), pr.Box([-1], [1]), _core.CellKind.simplex)[1] < 1e-9


@KINDS
@pytest.mark.parametrize("seed", range(6))
def test_vertices_where_nearly_parallel_cuts_meet(kind, seed):
    rng = np.random.default_rng(seed)
    row, tilt, crossing = rng.normal(size=2), 1e-9 * rng.normal(size=2), rng.uniform(-0.5, 0.5, 2)
    W = np.array([row, row + tilt, *np.eye(2)])
    network = pr.Network([pr.ReLU(W, [*(-W[:2] @ crossing), 2, 2]), pr.Linear([[0, 0, *rng.normal(size=2)]])])
    assert check_claims(network, pr.Box.cube(2, 1), kind)[0] > 0


@pytest.mark.parametrize("inputs", [2, 3, 5])
@pytest.mark.parametrize("seed", range(3))
def test_ranges_on_a_hull(inputs, seed):
    """Forms along one axis reach the corners of a cell's box, and those far from zero are ranged on it."""
    rng = np.random.default_rng(seed)
    network = pr.init.he(inputs, [3], rng=rng)
    walk = _core.Walk(
        Setting(network, pr.Box.cube(inputs, "7/3")).tree.problem,
        [b""],
        True,
        _core.CellKind.vertices,
        1,
        None,
        None,
    )
    slopes = rng.normal(size=(18, inputs))
    slopes[::3] *= np.eye(inputs)[rng.integers(inputs, size=6)]
    forms = np.column_stack([slopes, rng.normal(size=18) * np.tile([0, 30], 9)]).tolist()
    regions = _core.testing.hull_ranges(walk, forms)
    assert len(regions) > 1
    for vertices, ranges in regions:
        for form, (lower, upper) in zip(forms, ranges, strict=True):
            values = [np.dot(list(map(Fraction, form)), vertex) / vertex[-1] for vertex in vertices]
            assert lower <= min(values) and max(values) <= upper
            assert lower > 0 or upper < 0 or upper - lower < max(values) - min(values) + 1e-6


@pytest.mark.parametrize("seed", range(3))
def test_unbounded_cells(seed):
    """The output falls in every direction, so every cell has a level that it stays below."""
    rng = np.random.default_rng(seed)
    network = pr.Network(
        [
            pr.Abs(rng.normal(size=(3, 2)), rng.normal(size=3)),
            pr.Maxout(rng.random((2, 2, 3)), rng.normal(size=(2, 2))),
            pr.Linear(-rng.random((1, 2))),
        ]
    )
    top = float(pr.maximize(network).value)
    levels = (0.0, top - 1e-9, top - 0.5, top + 1e-3)
    assert check_claims(network, None, _core.CellKind.vertices, levels)[0] > 0


@KINDS
def test_convolutions_and_pooling(kind):
    pytest.importorskip("torch")
    rng = np.random.default_rng(0)
    plane = pr.Slice(rng.normal(size=16), rng.normal(size=(2, 16)), pr.Box.cube(2, 0.25))
    assert check_claims(plain_outputs.convolutional_network(), plane, kind)[1] < 1e-9


def test_a_hundred_dimensions():
    network, box = (
        pr.init.he(100, [3, 3], rng=3),
        pr.Box.around(np.random.default_rng(0).normal(size=100), 0.1),
    )
    assert pr.count_regions(network, box) > 3
    assert check_claims(network, box, _core.CellKind.simplex)[1] < 1e-8


def test_more_open_units_than_get_noise_of_their_own():
    copies = np.ones((600, 1))
    network = pr.Network([pr.ReLU(copies), pr.Abs(copies.T / 600, [-0.25]), pr.Linear([[1]])])
    assert check_claims(network, pr.Box([-1], [1]), _core.CellKind.vertices)[0] > 0
