"""The branch and bound on any unit, against the walk."""

import math
import re
import shutil
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from fractions import Fraction
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import plain_outputs
import polyregions as pr
import pytest
from cell_kinds import on_simplex, on_vertices
from hypothesis import given
from hypothesis import strategies as st
from plain_outputs import beyond, value_at
from polyregions._search import progress, tree

HAIR = Fraction(1, 10**40)
NORMS = [1, 2, math.inf]
SEEDS = st.integers(0, 2**32)


@pytest.fixture(scope="module", autouse=True)
def branching_in_every_dimension():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tree, "LEAST_BRANCHED_DIMENSION", 1)
        yield


def walked(network, domain):
    return (on_vertices if domain.dimension < 6 else on_simplex)(network, domain)


def random_problem(seed):
    """Small integers make ties, dead units and plateaus; thirds are not floats; the last kind is generic."""
    rng = np.random.default_rng(seed)
    kind, inputs = rng.integers(3), int(rng.choice([1, 2, 3, 4, 12]))

    def numbers(*shape):
        small = rng.integers(-2, 3, shape) * (rng.random(shape) < 0.7)
        return (small, small.astype(object) * Fraction(1, 3), rng.normal(size=shape))[kind]

    widths, layers = [inputs], []
    for depth in range(rng.integers(1, 4)):
        sources = [depth] if depth == 0 or rng.random() < 0.7 else [int(rng.integers(depth)), depth]
        units, reads = int(rng.integers(1, 4)), sum(widths[source] for source in sources)
        W, b = numbers(units, reads), numbers(units)
        if units > 1 and rng.random() < 0.3:
            W[0], b[0] = (sign := int(rng.choice([-1, 1]))) * W[1], sign * b[1]
        kinked = {"breakpoints": [-1, "1/3"], "values": [-1, 1], "left_slope": 0, "right_slope": -2}
        rank = int(rng.integers(2, 4))
        choices = [
            pr.Abs(W, b, sources=sources),
            pr.LeakyReLU(W, b, slope="1/7", sources=sources),
            pr.PiecewiseLinear(W, b, **kinked, sources=sources),
            pr.Maxout(numbers(units, rank, reads), numbers(units, rank), sources=sources),
        ] + [pr.ReLU(W, b, sources=sources)] * 4
        layers.append(choices[rng.integers(len(choices))])
        widths.append(units)
    network = pr.Network([*layers, pr.Linear(numbers(3, widths[-1]), numbers(3))])
    box = pr.Box([-1] * inputs, [rng.choice(["1", "2/3", "2"]) for _ in range(inputs)])
    if rng.random() < 0.3:
        return network, box & pr.Polyhedron(rng.integers(-2, 3, (2, inputs)), [1, "1/3"])
    return network, box


def check_extremes(network, domain):
    lower, upper = pr.output_range(*walked(network, domain))
    found = pr.output_range(network, domain, threads=1)
    assert (found.lower.tolist(), found.upper.tolist()) == (lower.tolist(), upper.tolist())
    for sign, value in (-1, lower[0]), (1, upper[0]):
        best, x = (pr.maximize if sign > 0 else pr.minimize)(network, domain, threads=1)
        assert best == value == value_at(network, domain, x)[0]
        x = pr.preimage(network, domain, target=beyond(network, 0, value, sign)).point(threads=1)
        assert value_at(network, domain, x)[0] == value
        missed = beyond(network, 0, value + sign * HAIR, sign)
        assert pr.preimage(network, domain, target=missed).point(threads=1) is None


@given(SEEDS)
def test_extremes_and_targets_that_touch_or_miss_them(seed):
    check_extremes(*random_problem(seed))


def test_every_kind_of_layer():
    check_extremes(plain_outputs.mixed_network(np.random.default_rng(2)), pr.Box.cube(2, 2))


def test_convolutions():
    pytest.importorskip("torch")
    box = pr.Box.around(np.random.default_rng(0).normal(size=16), 0.03)
    check_extremes(plain_outputs.convolutional_network(), box)


@pytest.mark.parametrize("scale", [2.0**-600, 1e-25, 1e25, 2.0**600])
def test_numbers_of_unusual_sizes(scale):
    network = pr.init.he(3, [4, 3], rng=1)
    check_extremes(network * scale, pr.Box.cube(3, 1))
    check_extremes(network, pr.Box.cube(3, scale))


@given(SEEDS)
def test_a_corner_of_the_outputs_that_is_touched_or_missed(seed):
    """The greatest t such that two outputs are both at least t."""
    network, domain = random_problem(seed)
    least = network.then(pr.Network([pr.Maxout([[[-1, 0, 0], [0, -1, 0]]]), pr.Linear([[-1]])]))
    level = pr.maximize(*walked(least, domain)).value
    both = [beyond(network, 0, t) & beyond(network, 1, t) for t in (level, level + HAIR)]
    x = pr.preimage(network, domain, target=both[::-1]).point(threads=1)
    assert min(value_at(network, domain, x)[:2]) == level
    assert pr.preimage(network, domain, target=both[1]).point(threads=1) is None


@given(SEEDS)
def test_decision_regions_with_ties(seed):
    network, domain = random_problem(seed)
    for label in range(3):
        found = pr.decision_region(network, domain, label=label).point(threads=1)
        assert (found is None) == (pr.decision_region(*walked(network, domain), label=label).point() is None)


@given(SEEDS, st.sampled_from(NORMS))
def test_distances(seed, norm):
    network, domain = random_problem(seed)
    x = np.zeros(network.inputs)
    distance, point = pr.distance_to_boundary(network, x, domain, norm=norm, threads=1)
    assert distance == pr.distance_to_boundary(network, x, walked(network, domain)[1], norm=norm).distance
    if point is not None:
        second, first = sorted(value_at(network, domain, point))[-2:]
        assert first == second and np.linalg.norm(point.astype(float), norm) == pytest.approx(float(distance))


WIDE, CUBE = pr.init.he(12, [14, 14, 14], outputs=2, rng=3), pr.Box.cube(12, 0.4)


@pytest.fixture(scope="module")
def greatest():
    return pr.maximize(*on_simplex(WIDE, CUBE)).value


def test_threads_and_executors(greatest):
    assert pr.maximize(WIDE, CUBE, threads=4).value == greatest
    missed = pr.preimage(WIDE, CUBE, target=beyond(WIDE, 0, greatest + HAIR))
    with ThreadPoolExecutor(2) as executor:
        assert missed.point(executor=executor) is None
    with ProcessPoolExecutor(2, get_context("spawn")) as executor:
        assert pr.maximize(WIDE, CUBE, executor=executor).value == greatest


def test_every_stop_has_bounds_and_resumes(greatest, tmp_path):
    widths = []
    for limit in (0, 2, 4, 8, 16, 32, 64, 128, 256, None):
        try:
            found = pr.maximize(WIDE, CUBE, threads=1, limit=limit, checkpoint=tmp_path / "state")
        except pr.RegionLimitError as stop:
            assert stop.bounds.lower <= greatest <= stop.bounds.upper
            widths.append(stop.bounds.upper - stop.bounds.lower)
    assert found.value == greatest
    assert math.inf > widths[0] >= widths[-1]


@pytest.mark.parametrize("walks_first", [True, False])
def test_either_search_finishes_the_checkpoint_of_the_other(greatest, walks_first, tmp_path):
    first, second = (on_simplex(WIDE, CUBE), (WIDE, CUBE))[:: 1 if walks_first else -1]
    with pytest.raises(pr.RegionLimitError):
        pr.maximize(*first, threads=1, limit=10, checkpoint=tmp_path / "state")
    assert pr.maximize(*second, checkpoint=tmp_path / "state").value == greatest


def test_a_network_less_itself_needs_no_fork():
    network = pr.init.he(50, [30, 30], rng=0)
    assert pr.output_range(network - network, pr.Box.cube(50, 1), output=0, threads=1, limit=2) == (0, 0)


def test_a_plateau_needs_few_forks():
    hidden = pr.init.he(50, [30, 30], outputs=5, rng=0)
    network = hidden.then(pr.Network([pr.ReLU(np.eye(5), [-1] * 5), pr.Linear([["1/3"] * 5], ["1/7"])]))
    assert pr.minimize(network, pr.Box.cube(50, 1), threads=1, limit=2).value == Fraction(1, 7)


def test_a_worker_does_not_reuse_the_ranges_of_a_smaller_ball():
    """Once a cube covers the box, all later balls have the same tree."""
    ones, y = np.ones(12, int), [1, -1] + [0] * 10
    hidden = pr.ReLU([ones, -ones, y, y], [20, -7, 0, 0])
    network = pr.Network([hidden, pr.Linear([["1/11", 10, 2, -2]], ["-31/11"])])
    for limit in range(8, 20):
        with ThreadPoolExecutor(1) as pool:
            try:
                found = pr.distance_to_boundary(
                    network, 0 * ones, pr.Box.cube(12, 1), norm=1, executor=pool, limit=limit
                )
                lower = upper = found.distance
            except pr.RegionLimitError as stop:
                lower, upper = stop.bounds
        assert lower <= Fraction(781, 109) <= upper


def test_the_progress_bar_shows_bounds(monkeypatch, capsys):
    monkeypatch.setattr(progress, "DELAY", 0)
    network = pr.init.he(40, [60] * 3, rng=0)
    with pytest.raises(pr.TimeLimitError) as stop:
        pr.minimize(network, pr.Box.cube(40, 1), threads=1, progress=True, timeout=2)
    lower, upper = map(float, re.findall(r"between (\S+) and ([^]]+)", capsys.readouterr().err)[-1])
    assert lower < stop.value.bounds.upper and stop.value.bounds.lower < upper < math.inf


def test_a_search_that_is_stopped_at_once_has_finite_bounds():
    with pytest.raises(pr.TimeLimitError) as stop:
        pr.output_range(pr.init.he(40, [60] * 3, rng=0), pr.Box.cube(40, 1), output=0, timeout=1e-9)
    assert -math.inf < stop.value.bounds.lower < stop.value.bounds.upper < math.inf


def nearly_level(seed, bits, has_ridge):
    """A network whose slope along the first input is about 2^-bits, after its units' shares have cancelled.

    With a ridge, the peak is on a kink, and it is the slope along the kink that cancels.
    """
    rng = np.random.default_rng(seed)

    def fractions(*shape):
        return rng.choice([-1, 1], shape) * rng.integers(20, 99, shape).astype(object) * Fraction(1, 97)

    weights, shares, ridge = fractions(3, 4), fractions(3), fractions(4)
    ridge[1] = Fraction(5)  # so the second input alone can follow the kink
    slope = shares @ weights
    level = slope[1] * ridge[0] / ridge[1] if has_ridge else 0
    weights[0, 0] += (level - slope[0] + Fraction(int(rng.choice([-1, 1])), 2**bits)) / shares[0]
    if not has_ridge:
        return pr.Network([pr.ReLU(weights, [100] * 3), pr.Linear([shares])])
    hidden = pr.ReLU([*weights, ridge, -ridge], [100] * 3 + [0, 0])
    return pr.Network([hidden, pr.Linear([[*shares, -3, -3]])])


@given(SEEDS, st.integers(40, 80), st.booleans())
def test_a_slope_that_rounding_can_turn(seed, bits, has_ridge):
    network, box = nearly_level(seed, bits, has_ridge), pr.Box(["-2/3"] * 4, ["5/7"] * 4)
    assert pr.output_range(network, box, output=0) == plain_outputs.extremes(pr.regions(network, box), 0)


def stored_problem():
    """Saved branches name the units of its tournaments, and their bounds are on its folded output."""
    numbers = iter(Fraction(k**3 % 1009 - 504, 512) for k in range(1, 9999))

    def take(*shape):
        return np.array([next(numbers) for _ in range(math.prod(shape))]).reshape(shape)

    layers = [
        pr.Maxout(take(4, 3, 12), take(4, 3)),
        pr.Abs(take(7, 4), take(7)),
        pr.Linear(take(1, 7), [100]),
    ]
    return pr.Network(layers), pr.Box.cube(12, 1)


def test_stored_branches_resume(tmp_path):
    network, box = stored_problem()
    path = shutil.copy(Path(__file__).parents[1] / "data/formats/branches.checkpoint", tmp_path)
    expected = pr.maximize(*on_simplex(network, box)).value
    with pytest.raises(pr.RegionLimitError) as stop:
        pr.maximize(network, box, limit=0, checkpoint=path)
    assert stop.value.regions > 0 and expected < stop.value.bounds.upper < expected + 10
    assert pr.maximize(network, box, checkpoint=path).value == expected
