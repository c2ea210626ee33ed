"""Bounds on Lipschitz constants against the exact constant, which test_measures.py checks."""

import math
import pickle
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from itertools import combinations, pairwise

import numpy as np
import polyregions as pr
import pytest
from cell_kinds import on_simplex, on_vertices
from hypothesis import given, settings
from hypothesis import strategies as st
from polyregions import _core
from polyregions._questions.lipschitz import Lipschitz, _flatness
from polyregions._search.partial import ROOT

NORMS = (1, 2, math.inf)
EACH_NORM = pytest.mark.parametrize("norm", NORMS)
NETWORKS = pr.strategies.networks(depth=(1, 3), width=(1, 3), outputs=(1, 2), skip_connections=True)
ANY = pr.strategies.with_domain(NETWORKS, pr.strategies.domains)
FEWER = settings(max_examples=settings().max_examples // 2)


def prepared(network, domain, norm):
    chart = network._chart_of(domain)
    question = Lipschitz(tuple(range(network.outputs)), norm, _flatness(domain, chart, norm))
    return question, question.prepare(network, chart)


def search(question, tree, tasks=(ROOT,), **effort):
    return tree.walk(lambda walk: question.search(walk, Fraction(0), **effort), tasks).answer


def ceiling(network, domain=None, norm=2):
    return max(search(*prepared(network, domain, norm), level=math.inf))


def product(network, norm, work=1e9):
    return _core.product_of_norms(network._native, None, range(network.outputs), norm, work)


def stopped(network, domain, **options):
    with pytest.raises(pr.StoppedError) as stop:
        pr.lipschitz_constant(network, domain, threads=1, **options)
    return stop.value.bounds


def check_subtrees(network, domain, norm):
    question, tree = prepared(network, domain, norm)
    tasks = {ROOT}
    for limit in (0, 2, 5, 11, 23):
        tasks.update(tree.walk(question.answer, [ROOT], limit=limit).tasks)
    for task in tasks:
        exact, _ = search(question, tree, [task])
        assert max(search(question, tree, [task], level=math.inf)) >= exact
        if 0 < exact < 1e300:
            assert max(search(question, tree, [task], level=0.999 * exact)) >= exact
    return len(tasks)


@FEWER
@given(ANY, st.sampled_from(NORMS), st.sampled_from([on_vertices, on_simplex]))
def test_bounds_on_degenerate_networks(case, norm, on_cells):
    if case[0]._chart_of(case[1]) is None:
        return
    network, domain = on_cells(*case)
    check_subtrees(network, domain, norm)
    exact = pr.lipschitz_constant(network, domain, norm=norm)
    assert search(*prepared(network, domain, norm), level=math.inf, samples=64)[0] <= exact
    try:
        assert pr.lipschitz_constant(network, domain, norm=norm, limit=0) == exact
    except pr.RegionLimitError as stop:
        assert stop.bounds.lower <= exact <= stop.bounds.upper
    near = pr.lipschitz_constant(network, domain, norm=norm, rtol=0.1)
    assert near == exact or exact < near <= Fraction(exact) * (1 + Fraction(0.1))


def of_kind(kind, inputs=3, width=5):
    rng = np.random.default_rng(0)

    def weights(*shape):
        return rng.normal(size=shape), rng.normal(size=shape[:-1]) / 4

    def layer(reads):
        return pr.Maxout(*weights(width, 3, reads)) if kind is pr.Maxout else kind(*weights(width, reads))

    return pr.Network([layer(inputs), layer(width), pr.Linear(*weights(2, width))])


def hardtanh(W, b):
    return pr.PiecewiseLinear(W, b, [-1, 1], [-1, 1])


KINDS = pytest.mark.parametrize("kind", [pr.ReLU, pr.LeakyReLU, pr.Abs, hardtanh, pr.Maxout])


@KINDS
@EACH_NORM
@pytest.mark.parametrize("domain", [None, pr.Box.cube(3, 1)], ids=["space", "box"])
def test_bounds_on_subtrees(kind, norm, domain):
    assert check_subtrees(of_kind(kind), domain, norm) > 5


@KINDS
@EACH_NORM
def test_a_stop_is_never_worse_than_the_product_of_norms(kind, norm):
    network = of_kind(kind, inputs=12, width=12)
    matrices = [np.array(layer.weights, float) for layer in network.layers]
    norms = [np.linalg.norm(matrix.reshape(-1, matrix.shape[-1]), norm) for matrix in matrices]
    assert product(network, norm) == pytest.approx(math.prod(norms), rel=1e-5)
    lower, upper = stopped(network, None, norm=norm, limit=0)
    assert 0 < lower <= upper <= product(network, norm)


def test_the_first_bound_beats_the_mean_over_groupings_and_can_be_tuned():
    network = pr.init.he(inputs=30, widths=[8] * 3, rng=0)
    W = [np.array(layer.weights, float) for layer in network.layers]
    products = [
        math.prod(
            np.linalg.norm(np.linalg.multi_dot([np.eye(len(W[b - 1])), *W[a:b][::-1]]), 2)
            for a, b in pairwise([0, *cuts, 4])
        )
        for count in range(4)
        for cuts in combinations([1, 2, 3], count)
    ]
    first, (question, tree) = ceiling(network), prepared(network, None, 2)
    assert first < np.mean(products)
    tuned = tree.walk(lambda walk: question.search(walk, Fraction(0), level=0.85 * first), [ROOT])
    assert tuned.regions == 1


def test_levels_lower_the_bound_to_the_constant():
    problem = pr.init.he(inputs=4, widths=[6, 6], rng=1), pr.Box.cube(4, 1)
    exact, bound, passes = pr.lipschitz_constant(*problem), ceiling(*problem), 0
    while bound > exact:
        level, passes = 0.9 * bound, passes + 1
        bound = max(search(*prepared(*problem, 2), level=level))
        assert exact <= bound <= max(level, exact)
    assert passes > 2


def test_a_stop_beats_samples():
    network, box = pr.init.he(inputs=10, widths=[20] * 3, rng=0), pr.Box.cube(10, 1)
    W = [np.array(layer.weights, float) for layer in network.layers]
    patterns = network.pattern(np.random.default_rng(0).uniform(-1, 1, (2000, 10)))
    slopes = W[-1]
    for weights, on in zip(W[-2::-1], np.split(patterns, 3, axis=1)[::-1], strict=True):
        slopes = slopes * on @ weights
    found, _ = search(*prepared(network, box, 2), level=math.inf, samples=4096)
    assert found > np.linalg.norm(slopes, axis=1).max()


@pytest.mark.parametrize("domain", [pr.Box([-1, -1], [0, 0]), pr.Polyhedron([[1, 1]], [0])])
def test_samples_never_cross_the_boundary_of_the_domain(domain):
    network = pr.Network([pr.ReLU([[8, 8], [-1, 0]]), pr.Linear([[1, 1]])])
    assert search(*prepared(network, domain, 2), level=math.inf, samples=4096)[0] == 1


@EACH_NORM
@pytest.mark.parametrize("work", [0, 200, 1e9])
def test_norms_of_matrices(norm, work):
    rng = np.random.default_rng(0)
    for exponent in (0, 0, 0, 0, -1060, -530, -210, -100, 250, 500, 1000):
        rows, columns = rng.integers(1, 7, 2)
        for matrix in (rng.normal(size=(rows, columns)), np.full((rows, columns), 0.1), np.eye(rows) / 3):
            entries = np.ldexp(matrix, exponent)
            network = pr.Network([pr.Linear(entries)])
            exact = pr.lipschitz_constant(network, norm=norm)
            bound = _core.testing.matrix_norm_above(entries.ravel(), network.inputs, NORMS.index(norm), work)
            assert exact <= min(bound, product(network, norm, work))
            assert exponent != 0 or work < 1e9 or bound < exact * (1 + 2e-6)


@EACH_NORM
@pytest.mark.parametrize("cancels_in", ["a sum", "the first forms", "the slopes"])
def test_a_slope_that_rounding_hides(norm, cancels_in):
    """Two paths cancel in doubles, and not in rationals."""
    more, first = 1 + Fraction(1, 2**55), pr.ReLU([[1], [1]])
    layers = {
        "a sum": [first, pr.Linear([[more, -1]])],
        "the first forms": [pr.Linear([[more], [1]]), pr.ReLU([[1, -1]], [1])],
        "the slopes": [pr.LeakyReLU([[-1]], slope=more / 2), pr.Linear([[2, 1]], sources=[1, 0])],
    }
    problem = pr.Network(layers[cancels_in]), pr.Box([1], [2])
    assert 0 < pr.lipschitz_constant(*problem, norm=norm) <= ceiling(*problem, norm) < 1e-13


@EACH_NORM
def test_convolutions(norm):
    rng = np.random.default_rng(0)
    torch = pytest.importorskip("torch")
    layers = [
        torch.nn.Conv2d(2, 4, 3, padding=1, padding_mode="reflect", groups=2),
        torch.nn.ReLU(),
        torch.nn.MaxPool2d(2),
        torch.nn.Flatten(),
        torch.nn.Linear(16, 2),
    ]
    model = torch.nn.Sequential(*layers).double()
    for parameter in model.parameters():
        parameter.data = torch.tensor(rng.normal(size=parameter.shape))
    network = pr.from_torch(model, input_shape=(2, 4, 4))
    plane = pr.Slice.through(*rng.normal(size=(3, 32)))
    assert check_subtrees(network, plane, norm) > 5
    lower, upper = stopped(network, plane, norm=norm, limit=0)
    assert 0 < lower <= pr.lipschitz_constant(network, plane, norm=norm) <= upper < math.inf
    linear = pr.from_torch(model[:1], input_shape=(2, 4, 4))
    exact = pr.lipschitz_constant(linear, norm=norm)
    assert exact <= product(linear, norm) <= product(linear, norm, work=300) <= product(linear, norm, work=0)


def test_sums_and_products_of_bounds():
    rng = np.random.default_rng(0)
    for a, b in np.ldexp(rng.random((200, 2)), rng.integers(-700, 100, (200, 2))).tolist():
        assert Fraction(a) * Fraction(b) <= _core.testing.product_above(a, b)
        assert Fraction(b) <= _core.testing.norm_before_adding(abs(a + b - a), 2 * a + b, 3)


def test_a_stop_while_setting_up(monkeypatch):
    def give_up(*_):
        raise pr.TimeLimitError("stopped while setting up")

    monkeypatch.setattr(Lipschitz, "prepare", give_up)
    network = pr.Network([pr.ReLU([[3, 0], [0, 1]]), pr.Linear([[2, 0], [0, 5]])])
    assert stopped(network, None, output=0, timeout=0) == (0, pytest.approx(6, rel=1e-5))
    assert stopped(network, pr.Slice.segment([0, 0], [10, 0]), timeout=0).upper == pytest.approx(
        150, rel=1e-5
    )


def test_a_timeout_is_named_as_it_was_given():
    with pytest.raises(pr.TimeLimitError, match=r"timeout of 0\.2 s") as stop:
        pr.lipschitz_constant(pr.init.he(inputs=30, widths=[20] * 3, rng=0), timeout=0.2, threads=2)
    lower, upper = pickle.loads(pickle.dumps(stop.value)).bounds
    assert lower < upper < math.inf


@EACH_NORM
def test_rtol_saves_work_and_survives_a_checkpoint(norm, tmp_path):
    problem = pr.init.he(inputs=4, widths=[8, 8], rng=1), pr.Box.cube(4, 1)
    exact, path = pr.lipschitz_constant(*problem, norm=norm), tmp_path / "slopes"
    question, tree = prepared(*problem, norm)
    regions = [
        tree.walk(lambda walk, rtol=rtol: question.search(walk, Fraction(exact), rtol=rtol), [ROOT]).regions
        for rtol in (0, 0.1)
    ]
    assert regions[1] < regions[0]
    lower, upper = stopped(*problem, norm=norm, rtol=0.1, checkpoint=path, limit=3)
    assert lower <= exact <= upper
    for other in (None, 0.01):
        with pytest.raises(pr.FormatError, match="another question"):
            pr.lipschitz_constant(*problem, norm=norm, rtol=other, checkpoint=path)
    with ThreadPoolExecutor(2) as pool:
        near = pr.lipschitz_constant(*problem, norm=norm, rtol=0.1, checkpoint=path, executor=pool)
    assert type(near) is type(exact)
    assert exact <= near <= 1.1 * exact


@pytest.mark.parametrize("rtol", [0, 0.2, math.nan, "0.1"])
def test_rtol_is_checked(rtol):
    with pytest.raises(pr.InvalidInputError, match="rtol must be"):
        pr.lipschitz_constant(of_kind(pr.ReLU), rtol=rtol)
