"""The simplex cell against the vertex cell, PPL and the oracle."""

from math import comb

import numpy as np
import oracle
import polyregions as pr
import pytest
import walks
from hypothesis import given
from hypothesis import strategies as st
from polyregions import _core
from polyregions._geometry.chart import chart_of

SIMPLEX, VERTICES = _core.CellKind.simplex, _core.CellKind.vertices


def walk(network, domain=None, *, cells=SIMPLEX, drop_unused=True, **options):
    return walks.walk(walks.prepare(network, domain, drop_unused), cells=cells, **options)


def count(network, domain=None, **options):
    return 0 if chart_of(domain, network.inputs) is None else walk(network, domain, **options).regions


def cases(mode, **sizes):
    networks = pr.strategies.networks(mode=mode, outputs=None, **sizes)
    return pr.strategies.with_domain(networks, lambda inputs: pr.strategies.domains(inputs, mode=mode))


def random_network(inputs, widths, *, kind="normal", rank=None, seed=0):
    rng = np.random.default_rng(seed)
    layers = []
    for width in widths:
        shape = (width, inputs + 1) if rank is None else (width, rank, inputs + 1)
        rows = rng.normal(size=shape) if kind in ("normal", "unbiased") else rng.integers(-1, 2, shape)
        if kind == "nudged":
            rows = rows * (1 + 2.0**-52 * rng.integers(0, 3, shape))
        biases = rows[..., -1] * (kind != "unbiased")
        layers.append((pr.ReLU if rank is None else pr.Maxout)(rows[..., :-1], biases))
        inputs = width
    return pr.Network(layers)


@pytest.mark.parametrize("mode", ["integer", "degenerate", "generic"])
@given(data=st.data(), drop_unused=st.booleans())
def test_agrees_with_every_other_engine(mode, data, drop_unused):
    network, domain = data.draw(cases(mode, inputs=(1, 4), depth=(1, 2), width=(1, 3), skip_connections=True))
    expected = oracle.count_regions(network, domain)
    assert count(network, domain, drop_unused=drop_unused) == expected
    assert count(network, domain, cells=VERTICES) == expected
    assert pr.count_regions(network, domain, method="ppl") == expected


@given(cases("degenerate"))
def test_floats_alone_come_to_an_end(case):
    assert (count(*case, certified=False) > 0) == (count(*case) > 0)


DOMAINS = {
    "space": lambda d: None,
    "cube": lambda d: pr.Box.cube(d, 2),
    "orthant": lambda d: pr.Box([0] * d, [np.inf] * d),
    "thirds": lambda d: pr.Box(["-1/3"] * d, ["2/3"] * (d - 2) + [np.inf] * 2),
    "simplex": lambda d: pr.Polyhedron(np.vstack([-np.eye(d), np.ones(d)]), np.ones(d + 1)),
}


@pytest.mark.parametrize("domain", DOMAINS)
@pytest.mark.parametrize("kind", ["normal", "unbiased", "ternary", "nudged"])
def test_agrees_with_vertices_in_seven_dimensions(kind, domain):
    for network in random_network(7, [7, 3, 3], kind=kind), random_network(7, [3, 2], kind=kind, rank=3):
        expected = count(network, DOMAINS[domain](7), cells=VERTICES)
        assert count(network, DOMAINS[domain](7), drop_unused=False) == expected
        assert count(network, DOMAINS[domain](7), threads=2) == expected


@pytest.mark.parametrize("kind", ["normal", "unbiased", "ternary", "nudged"])
@pytest.mark.parametrize(
    "inputs, widths, rank",
    [(4, [6, 8, 5], None), (2, [90], None), (3, [4, 7], 2)],
    ids=["deep", "unnumbered cuts", "maxout"],
)
def test_conflicts_that_recur_lose_no_region(inputs, widths, rank, kind):
    """There are many more units than inputs, so most cuts that are tried are refuted."""
    for seed in range(3):
        network, box = random_network(inputs, widths, kind=kind, rank=rank, seed=seed), pr.Box.cube(inputs, 3)
        expected = count(network, box, cells=VERTICES, sections=False)
        assert count(network, box, sections=False) == expected


@pytest.mark.parametrize("kind", ["normal", "unbiased", "ternary"])
def test_a_vast_box_meets_every_region(kind):
    network = random_network(7, [7, 3, 3], kind=kind)
    assert count(network, pr.Box.cube(7, 1e200)) == count(network)


@pytest.mark.parametrize("kind", ["normal", "unbiased"])
def test_hyperplanes_in_general_position(kind):
    # Zaslavsky (1975), and Cover (1965, Theorem 1) for those through one point.
    network = random_network(11, [14], kind=kind)
    affine, central = sum(comb(14, k) for k in range(12)), 2 * sum(comb(13, k) for k in range(11))
    assert pr.count_regions(network) == (affine if kind == "normal" else central)


def test_a_box_of_many_dimensions_is_its_shadow():
    # The network reads only the sums of three blocks of inputs, which range over a box of their own.
    small = random_network(3, [6, 5])
    first = small.layers[0]
    wide = pr.Network([pr.ReLU(np.repeat(first.weights, 256, axis=1), first.biases), small.layers[1]])
    expected = pr.count_regions(small, pr.Box.cube(3, 1), method="ppl")
    assert count(wide, pr.Box.cube(768, 1 / 256), drop_unused=False) == expected


def test_a_path_too_long_to_keep_every_tableau():
    inputs, units = 600, 120
    network = pr.Network([pr.ReLU(np.ones((units, inputs)), -np.arange(units))])
    assert count(network, pr.Box.cube(inputs, 1), drop_unused=False) == units + 1


def test_a_point_is_one_region():
    assert count(random_network(2, [3, 3], kind="ternary"), pr.Box([0, 1], [0, 1])) == 1


@pytest.mark.parametrize("width", [2.0**-k for k in (20, 27, 30, 40, 48, 52, 200)])
def test_thin_cells_and_their_parts_are_found(width):
    weights = np.vstack([np.ones((2, 8)), np.eye(8)[:3]])
    network = pr.Network([pr.ReLU(weights, [0, width, 0, 0, 0])])
    assert count(network, pr.Box.cube(8, 1)) == count(network, drop_unused=False) == 3 * 2**3


@pytest.mark.parametrize("domain", ["space", "cube"])
@pytest.mark.parametrize("kind", ["normal", "unbiased"])
def test_cones_and_narrow_layers_seldom_need_integers(kind, domain):
    result = walk(random_network(8, [8, 4, 4], kind=kind), DOMAINS[domain](8))
    assert result.exact < result.regions / 100


def test_floats_alone_count_a_generic_network():
    network, cube = random_network(9, [6, 6]), pr.Box.cube(9, 2)
    assert count(network, cube, certified=False) == count(network, cube)
