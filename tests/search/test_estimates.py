"""estimate_regions, against counts that are known."""

import math
import pickle
import threading

import numpy as np
import oracle
import polyregions as pr
import pytest
from hypothesis import given
from polyregions import _core, strategies
from polyregions._network.network import checked_chart
from polyregions._questions.estimate import _student_quantile
from polyregions._search.probes import Prober, least_mean
from polyregions._search.question import Regions
from scale_cases import hyperplanes, mixed, walked_hyperplanes


def probes(network, domain, count, *, target=None, spare=0, along=None, cells=_core.CellKind.automatic):
    problem = Regions().prepare(network, checked_chart(network, domain)).problem
    units = len(_core.probe(problem, cells, [], 0, None, True, 0, lambda: None).log2_cells)
    targets = [] if target is None else [target] * units
    return [
        _core.probe(problem, cells, targets, spare, along, True, seed, lambda: None) for seed in range(count)
    ]


@pytest.mark.parametrize("plan", [{}, {"target": 2, "spare": 1000}, {"target": 1, "spare": 3}])
@pytest.mark.parametrize("rank", [None, 4, 40])
def test_probes_are_unbiased_under_any_plan(rank, plan):
    """With many features, some children of a fork are empty."""
    network = pr.init.he(2, [4, 3] if rank is None else [2, 1], rank=rank, rng=5)
    values = np.exp2([probe.log2_regions for probe in probes(network, None, 1500, **plan)])
    error = values.std() / math.sqrt(len(values))
    assert abs(values.mean() - pr.count_regions(network, method="ppl")) < 4 * error
    assert error < 0.2 * values.mean()


@pytest.mark.parametrize("along", [0, 5, 60])
@pytest.mark.parametrize("rank", [None, 4, 40])
def test_probes_by_length_are_unbiased(rank, along):
    network, box = pr.init.he(1, [12, 12] if rank is None else [4, 3], rank=rank, rng=5), pr.Box([-1], [2])
    values = np.exp2([probe.log2_regions for probe in probes(network, box, 2000, along=along)])
    error = values.std() / math.sqrt(len(values))
    assert abs(values.mean() - pr.count_regions(network, box, method="ppl")) < 4 * error < 0.5 * values.mean()


def test_a_segment_through_many_units_is_estimated_by_lengths():
    rng = np.random.default_rng(0)
    first = pr.ReLU(np.ones((20_000, 1)), rng.uniform(-1, 1, 20_000))
    network, box = pr.Network([first, pr.ReLU(np.ones((1, 20_000)), [1])]), pr.Box.cube(1, 1)
    estimate = pr.estimate_regions(network, box, samples=100, rng=0)
    assert abs(estimate.regions - 20_001) < 4 * estimate.standard_error
    by_even_choices = [probe.log2_regions for probe in probes(network, box, 100)]
    assert 2 ** np.median(by_even_choices) < 20_001 / 3 and estimate.standard_error < 20_001 / 10


@given(strategies.with_domain(strategies.networks(skip_connections=True), strategies.domains))
def test_a_probe_that_keeps_every_child_counts(problem):
    expected = oracle.count_regions(*problem)
    if expected:
        (probe,) = probes(*problem, 1, target=-9, spare=10**6)
        assert probe.found == round(2**probe.log2_regions) == expected
    assert (pr.estimate_regions(*problem, samples=2, rng=0).interval[1] > 0) == (expected > 0)


@pytest.mark.parametrize(("count", "dimension"), [(9, 2), (300, 1)])
def test_the_census_counts_the_cells_after_each_unit(count, dimension):
    """The units of a wide layer are met out of order. In a last layer, final cuts would not be entered."""
    network = pr.Network([hyperplanes(count, dimension)[0][0], pr.ReLU([[1] * count], [1])])
    (probe,) = probes(network, None, 1, target=-9, spare=10**6)
    expected = [hyperplanes(met, dimension)[1] for met in range(1, count + 1)]
    assert np.exp2(probe.log2_cells[:count]) == pytest.approx(expected)


@pytest.mark.parametrize(("count", "dimension"), [(3000, 2), (150, 4), (40, 8)])
def test_hyperplanes_of_a_last_layer(count, dimension):
    network, expected = hyperplanes(count, dimension)
    estimate = pr.estimate_regions(network, samples=8, rng=0)
    assert abs(estimate.regions - expected) <= 4 * estimate.standard_error + 1 < expected


@pytest.mark.parametrize(("count", "dimension"), [(300, 2), (60, 4), (24, 8)])
def test_hyperplanes(count, dimension):
    network, expected = walked_hyperplanes(count, dimension)
    estimate = pr.estimate_regions(network, samples=30, rng=0)
    assert abs(estimate.regions - expected) < 4 * estimate.standard_error < expected
    assert estimate.interval[0] < estimate.regions < estimate.interval[1]
    assert 0 < estimate.seconds < math.inf


def test_intervals_cover():
    network, expected = walked_hyperplanes(50, 2)
    intervals = [pr.estimate_regions(network, samples=10, rng=seed, threads=1).interval for seed in range(80)]
    assert 68 <= sum(low <= expected <= high for low, high in intervals) < 80


def test_many_inputs():
    estimate = pr.estimate_regions(pr.init.he(784, [40], rng=0), samples=2, rng=0)
    assert (estimate.regions, estimate.standard_error) == (2**40, 0)


def test_counts_beyond_the_doubles():
    """Each layer folds the cube in half along each of its 44 axes."""
    network = pr.Network([pr.Abs(2 * np.eye(44), -np.ones(44))] * 25)
    estimate = pr.estimate_regions(network, pr.Box([0] * 44, [1] * 44), samples=2, rng=0)
    assert math.log2(estimate.regions) == 1100
    assert estimate.seconds == math.inf
    assert "regions=≈1.36e+331" in repr(estimate)


def test_small_and_empty_problems():
    estimate = pr.estimate_regions(hyperplanes(3, 2)[0])
    assert (estimate.regions, estimate.standard_error, estimate.interval) == (7, 0, (7, 7))
    assert pickle.loads(pickle.dumps(estimate)) == estimate
    assert pr.estimate_regions(pr.Network([pr.Linear([[1]])]), samples=2).regions == 1
    empty = pr.Polyhedron([[1, 0], [-1, 0]], [0, -1])
    assert pr.estimate_regions(hyperplanes(3, 2)[0], empty).interval == (0, 0)


def test_a_seed_fixes_the_estimate_on_any_number_of_threads():
    def numbers(**options):
        estimate = pr.estimate_regions(*mixed(), samples=np.int64(20), **options)
        return estimate.regions, estimate.standard_error, estimate.interval, estimate.samples

    generator = np.random.default_rng(7)
    assert numbers(rng=7, threads=1) == numbers(rng=7, threads=5) == numbers(rng=generator)
    assert len({numbers(rng=generator) for _ in range(5)}) > 1


def test_slow_samples_are_fewer(monkeypatch):
    monkeypatch.setattr("polyregions._questions.estimate._USUAL_SECONDS", 0)
    assert pr.estimate_regions(*mixed()).samples == 8


def test_students_quantile():
    special = pytest.importorskip("scipy.special")
    for freedom in [*range(1, 40), 1000]:
        assert _student_quantile(freedom) == pytest.approx(special.stdtrit(freedom, 0.975), rel=0.01)


def test_rtol_samples_until_the_error_is_small():
    network, expected = walked_hyperplanes(50, 2)
    loose, tight = (pr.estimate_regions(network, rtol=rtol, rng=0, threads=1) for rtol in (0.5, 0.01))
    assert loose.samples == 50 < tight.samples and 0.008 < tight.standard_error / tight.regions <= 0.01
    assert 0.9 * expected < tight.at_least <= expected
    for options in ({"rtol": 0.01}, {"samples": tight.samples}, {"rtol": 1e-9, "samples": tight.samples}):
        same = pr.estimate_regions(network, rng=0, threads=3, **options)
        assert (same.regions, same.samples, same.at_least) == (tight.regions, tight.samples, tight.at_least)


@pytest.mark.parametrize("slow", [0, 1, 5])
@pytest.mark.parametrize("error", [pr.TimeLimitError, KeyboardInterrupt])
def test_a_stop_keeps_the_samples_before_the_first_unfinished_one(monkeypatch, slow, error):
    """One sample never ends, and the stop comes once the other thread has passed it."""
    whole = pr.estimate_regions(*mixed(), samples=max(slow, 2), rng=0)
    draw, passed = Prober.draw, threading.Event()

    def held_up(prober, index):
        if index == 9:
            passed.set()
        while index in (slow, 9):
            passed.wait()
            prober._poll()
        return draw(prober, index)

    def in_time(*_):
        if passed.is_set() and error is KeyboardInterrupt:
            raise error
        return not passed.is_set()

    monkeypatch.setattr(Prober, "draw", held_up)
    monkeypatch.setattr("polyregions._search.monitor.Monitor.in_time", in_time)
    with pytest.raises(error) as stop:
        pr.estimate_regions(*mixed(), samples=20, rng=0, threads=2, timeout=1000)
    kept = pickle.loads(pickle.dumps(stop.value)).estimate
    if slow == 0:
        assert kept is None
    elif slow == 1:
        assert kept.samples == 1 and kept.at_least < kept.standard_error == kept.regions < kept.interval[1]
    else:
        assert (kept.samples, kept.regions, kept.at_least) == (5, whole.regions, whole.at_least)


def test_the_least_mean_of_one_number_is_about_markovs():
    assert 2**1100 // 40 < least_mean([1100]) <= 2**1100 // 20
    assert least_mean([-math.inf]) == least_mean([0]) == 0 < least_mean([-math.inf, 20])


@pytest.mark.parametrize(("chance", "count"), [(0.5, 12), (0.1, 25), (0.02, 8)])
def test_the_least_mean_holds_when_sampling_stops_at_the_worst_moment(chance, count):
    """Each number is 2**30 or 0. This sums the probability that any prefix puts the bound above the mean."""
    unrefuted = {0: 1.0}
    for drawn in range(1, count + 1):
        unrefuted = {
            hits: chance * unrefuted.get(hits - 1, 0) + (1 - chance) * unrefuted.get(hits, 0)
            for hits in range(max(unrefuted) + 2)
            if least_mean([30] * hits + [-math.inf] * (drawn - hits)) <= chance * 2**30
        }
    assert 0.01 < 1 - sum(unrefuted.values()) <= 0.05


def test_an_estimate_that_was_pickled_without_a_bound_claims_nothing():
    estimate = pr.RegionEstimate(31, 2, (27, 35), 0.5, 200, 25)
    del vars(estimate)["at_least"]
    assert repr(pickle.loads(pickle.dumps(estimate))).endswith("samples=200, at_least=0)")


@pytest.mark.parametrize(
    "option",
    [
        {"samples": 1},
        {"samples": 2.5},
        {"samples": True},
        {"rng": "a"},
        {"rtol": 0},
        {"rtol": 1},
        {"rtol": "a"},
    ],
)
def test_bad_options(option):
    with pytest.raises(pr.InvalidInputError, match=next(iter(option))):
        pr.estimate_regions(*mixed(), **option)
