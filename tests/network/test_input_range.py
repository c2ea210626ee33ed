"""Networks that clip their inputs to a range."""

import math
import pickle
from fractions import Fraction

import numpy as np
import polyregions as pr
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polyregions._network.input_range import input_outside
from polyregions._search.fingerprint import _network_parts

RANGE = pr.Box([-2, "-1/3"], [2, math.inf])
PLAIN = pr.Network([pr.ReLU([[1, 0], [0, 1], [1, 1]], [0, 0, -1]), pr.Linear([[1, 2, 3]], [-1])])
NET = pr.Network(PLAIN.layers, input_range=RANGE)
INSIDE = pr.Box([-2, "-1/3"], [2, 5])
POINTS = [[400, 400], [-7, -7], [1, -1], [0.5, 2], [1e300, 0]]
CLIPPED = [[2, 400], [-2, "-1/3"], [1, "-1/3"], [0.5, 2], [2, 0]]


def refused():
    return pytest.raises(pr.InvalidInputError, match="leaves the range to which the network clips")


def test_values_are_clipped_by_every_route(tmp_path):
    NET.save(tmp_path / "net.json")
    routes = [
        NET,
        NET._clipping(),
        pr.load(tmp_path / "net.json"),
        pickle.loads(pickle.dumps(NET)),
        eval(repr(NET), {name: getattr(pr, name) for name in pr.__all__}),
        NET[:1].then(NET[1:]),
        NET + NET - NET,
        PLAIN + NET - PLAIN,
    ]
    for network in routes:
        assert network.exact(POINTS) == PLAIN.exact(CLIPPED)
        np.testing.assert_allclose(network(POINTS[:4]), PLAIN(CLIPPED[:4]))
    assert NET != PLAIN == pr.Network(PLAIN.layers, input_range=pr.Box.cube(2, math.inf))


@given(pr.strategies.networks(skip_connections=True), st.data())
def test_the_clipping_layers_agree_with_min_and_max(network, data):
    box = data.draw(pr.strategies.boxes(network.inputs))
    x = data.draw(st.lists(st.fractions(-9, 9), min_size=network.inputs, max_size=network.inputs))
    nearest = [min(max(v, a), b) for v, a, b in zip(x, box.lower.tolist(), box.upper.tolist(), strict=True)]
    ranged = pr.Network(network.layers, input_range=box)
    assert ranged.exact(x) == ranged._clipping().exact(x) == network.exact(nearest)


def test_within_the_range_nothing_changes():
    assert [r.pattern for r in pr.regions(NET, INSIDE)] == [r.pattern for r in pr.regions(PLAIN, INSIDE)]
    assert NET.pattern(CLIPPED).tolist() == PLAIN.pattern(CLIPPED).tolist()
    assert list(_network_parts(NET)) == list(_network_parts(PLAIN))
    assert pr.count_regions(NET, pr.Polyhedron([[1, 0], [-1, 0]], [8, -9])) == 0


@pytest.mark.parametrize(
    "ask",
    [
        pr.count_regions,
        pr.partition,
        pr.maximize,
        pr.lipschitz_constant,
        pr.level_set,
        pr.bounds.table,
        lambda net, domain: pr.region_at(net, [0, 0], domain),
        lambda net, domain: pr.distance_to_boundary(net, [0, 0], domain),
        lambda net, domain: pr.count_regions(net[:1], domain),
        lambda net, domain: pr.count_regions(net - net, domain),
    ],
)
def test_a_question_must_stay_in_the_range(ask):
    ask(NET, INSIDE)
    for domain in (None, pr.Box([-2, -Fraction(1, 3) - Fraction(1, 10**40)], [2, 5])):
        with refused():
            ask(NET, domain)


def test_so_must_a_pattern_and_a_line():
    with refused():
        NET.pattern([[0, 0], [3, 0]])
    with refused():
        pr.piecewise.from_network(NET, pr.Slice.segment([0, 0], [3, 0]))


@given(st.data())
def test_staying_in_the_range_is_decided_as_the_vertices_decide_it(data):
    box, shape = data.draw(pr.strategies.boxes(3)), data.draw(pr.strategies.polyhedra(3))
    for domain in (shape, shape & box):
        inside = all(v in box for v in domain.vertices()) and all(
            (step <= 0 or upper == math.inf) and (step >= 0 or lower == -math.inf)
            for ray in [*domain.rays(), *domain.lines(), *-domain.lines()]
            for step, lower, upper in zip(ray, box.lower, box.upper, strict=True)
        )
        assert (input_outside(box, domain, domain._chart()) is None) == inside


def test_domains_with_many_inputs_are_judged_by_all_their_points():
    size, tiny = 60, Fraction(1, 10**30)
    net = pr.Network([pr.ReLU(np.ones((1, size)), [-0.5])], input_range=pr.Box(0, np.ones(size)))
    rows, axes = np.vstack([-np.eye(size), np.ones(size)]), np.eye(size)[-2:]
    assert pr.count_regions(net, pr.Polyhedron(rows, [0] * size + [1])) == 2
    assert pr.count_regions(net, pr.Slice(np.zeros(size), axes, pr.Box(0, [1, 1]))) == 2
    assert pr.count_regions(net, pr.Slice(np.zeros(size), axes, within=net.input_range)) == 2
    for domain in (
        pr.Polyhedron(rows, [0] * size + [1 + tiny]),
        pr.Slice(np.zeros(size), axes, pr.Box(0, [1, 1 + tiny])),
        pr.Slice(np.zeros(size), axes, within=pr.Box(0, np.full(size, 2))),
    ):
        with refused():
            pr.count_regions(net, domain)


def test_only_a_domain_that_overshoots_by_rounding_gets_the_clipping_built_in():
    rounded, far = pr.Box([-2, -0.3334], [2.000001, 1]), pr.Box([0, 0], [3, 1])
    assert pr.maximize(NET._clipping_for(rounded), rounded).value == 9
    assert NET._clipping_for(INSIDE) is NET._clipping_for(far) is NET._clipping_for(None) is NET


def test_the_second_of_two_networks_clips_too():
    doubled = pr.Network([pr.Linear(2 * np.eye(2))]).then(NET)
    assert doubled.exact([[200, 200], [0.5, -0.5]]) == PLAIN.exact([CLIPPED[0], CLIPPED[2]])


def test_a_pytorch_copy_clips():
    torch = pytest.importorskip("torch")
    model = pr.torch.to_torch(NET)
    np.testing.assert_allclose(model(torch.tensor(POINTS, dtype=torch.float64)).detach(), PLAIN(CLIPPED))
    np.testing.assert_allclose(pr.from_torch(model, (2,))(POINTS[:4]), PLAIN(CLIPPED[:4]))


def test_a_region_ends_where_the_clipping_begins():
    assert pr.distance_to_region_boundary(NET, [[1.75, 5], [9, 50]]).tolist() == [0.25, 7]


def test_points_are_located_on_a_slice():
    cells = pr.partition(NET, pr.Slice.segment([-1, 0.5], [2, 0.5]))
    found = cells.locate([[0.1], [0.4], [0.9], [7]])
    assert sorted(found[:3]) == [0, 1, 2] and found[3] == -1


def test_statements_about_the_whole_space_count_the_clipping():
    ramp = pr.Network([pr.ReLU([[1]])], input_range=pr.Box([-1], [1]))
    assert pr.piecewise.piece_bound(ramp) >= 3
    P, Q = (polytope.upper_vertices() @ [5, 1] for polytope in pr.newton.rational(ramp))
    assert max(P) - max(Q) == 1
    with refused():
        pr.newton.polytope(ramp)
    with refused():
        pr.bounds.estimate_c_grad([ramp], [[5]])
    assert pr.init.steinwart_shift(ramp, data=[[5]]) == pr.Network(
        [pr.ReLU([[1]], [-1])], input_range=ramp.input_range
    )


def test_classes_are_not_drawn_outside_the_range():
    ax = pytest.importorskip("matplotlib.figure").Figure().add_subplot()
    with refused():
        pr.plot.regions(NET, pr.Box.cube(2, 5), color="class", edges=False, ax=ax)
