"""The search for many regions: what it promises, how strong it is without records, and how it stops."""

import _thread
import signal
import threading

import numpy as np
import polyregions as pr
import pytest
from polyregions import _core
from polyregions.bounds._records import records
from polyregions.extremal import _breeder, _seeds, most_regions
from polyregions.extremal._rows import network_of


@pytest.fixture
def no_records(monkeypatch):
    monkeypatch.setattr(_seeds, "records", dict)


def entries(network):
    return [x for layer in network.layers for x in (*np.ravel(layer.weights), *np.ravel(layer.biases))]


def climbed(rows, seed=0, **settings):
    climb = _core.Climb(rows, seed, **settings)
    _core.run_climbs([climb], 1, lambda: None)
    return climb


def drawn(rng, inputs, widths, rank):
    sizes = zip([inputs, *widths], widths, strict=False)
    return [rng.normal(size=(units, rank or 1, before + 1)) for before, units in sizes]


SHAPES = [
    (1, [3, 4], None),
    (2, [4, 3, 3], None),
    (4, [5, 3], None),
    (3, [3, 2], 2),
    (2, [2, 3], 3),
    (3, [2], 5),
]


@pytest.mark.parametrize(
    ("inputs", "widths", "rank", "least"),
    [(2, [4, 4], None, 91), (3, [4, 4], None, 127), (2, [4, 4, 4], None, 427), (2, [2, 2], 3, 64)],
)
def test_it_is_strong_without_records(no_records, inputs, widths, rank, least):
    network, count = most_regions(inputs=inputs, widths=widths, rank=rank, steps=50_000, rng=0, threads=1)
    assert pr.count_regions(network, method="ppl") == count >= least
    assert [(layer.units, layer.rank) for layer in network.layers[:-1]] == [(w, rank or 1) for w in widths]
    assert all(x == int(x) and abs(x) < 10**6 for x in entries(network))


def test_the_integers_are_small(no_records):
    network, count = most_regions(inputs=2, widths=[3, 3], steps=20_000, rng=0)
    assert count == 34 and max(map(abs, entries(network))) < 40


@pytest.mark.parametrize("rank", [None, 3])
def test_steps_repeat_on_any_number_of_threads(no_records, rank):
    one, many, other = (
        most_regions(inputs=2, widths=[3, 4], rank=rank, steps=6000, rng=rng, threads=threads)
        for rng, threads in [(0, 1), (0, 4), (1, 4)]
    )
    assert one == many != other


@pytest.mark.parametrize("rank", [None, 1, 2, 3])
@pytest.mark.parametrize(
    ("inputs", "widths"),
    [(1, [4, 3, 5]), (2, [7, 6]), (2, [4, 4, 2]), (3, [6, 3]), (3, [7]), (2, [5, 1, 3]), (30, [2, 3])],
)
def test_no_step_is_needed_for_the_constructions(no_records, monkeypatch, inputs, widths, rank):
    monkeypatch.setattr(_breeder, "_FREE_WORK", 0)
    network, count = most_regions(inputs=inputs, widths=widths, rank=rank, steps=0)
    rows = [row for row in pr.bounds.table(network, count=False).rows if row.quantity == "regions"]
    built = [row.value for row in rows if row.kind == "attainable" and "we found" not in row.source]
    assert max(built, default=1) <= count == pr.count_regions(network)
    assert network.inputs == inputs and [layer.units for layer in network.layers[:-1]] == widths
    assert all(x == int(x) for x in entries(network))


@pytest.mark.parametrize(
    ("goal", "smaller", "copies"),
    [
        ((2, [5, 6], None), (2, (5, 5), None), 1),
        ((5, [4, 4], None), (4, (4, 4), None), 1),
        ((2, [4, 4, 1], None), (2, (4, 4), None), 1),
        ((2, [3, 3], 4), (2, (3, 3), 3), 1),
        ((2, [6, 4, 4], None), (2, (4, 4), None), 16),
    ],
)
def test_nor_for_the_records_of_smaller_architectures(goal, smaller, copies):
    inputs, widths, rank = goal
    found = most_regions(inputs=inputs, widths=widths, rank=rank, seconds=0)
    assert found.value >= copies * records()[smaller].regions


def test_it_ends_at_the_upper_bound(no_records):
    assert most_regions(inputs=2, widths=[3, 3], rank=2, steps=10**15, rng=0, timeout=600).value == 49


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_the_guide_counts_rightly(shape):
    """It sees a simplex only, whose size is between those of these boxes."""
    rng = np.random.default_rng(0)
    for _ in range(20):
        rows = drawn(rng, *shape)
        near, far = (
            pr.count_regions(network_of(rows, shape[2]), pr.Box.cube(shape[0], r)) for r in (300, 1e5)
        )
        assert near <= climbed(rows).regions <= far


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_the_guide_is_not_fooled_by_what_it_climbs_to(shape):
    rows = drawn(np.random.default_rng(0), *shape)
    top = climbed(rows, steps=4000, heat=0.002)
    assert climbed(rows).regions <= top.regions <= pr.count_regions(network_of(top.layers, shape[2]))
    rounded = climbed(top.layers, rounding_tries=2)
    assert top.regions <= rounded.regions <= pr.count_regions(network_of(rounded.layers, shape[2]))


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_nor_by_the_coincidences_of_small_integers(shape):
    rng = np.random.default_rng(0)
    for seed in range(15):
        rounded = climbed(drawn(rng, *shape), seed, rounding_tries=4)
        assert 0 < rounded.regions <= pr.count_regions(network_of(rounded.layers, shape[2]))


@pytest.mark.parametrize("shape", SHAPES, ids=str)
@pytest.mark.parametrize("odd", [0, 1e-300, 1e-17, 1e300, np.inf, np.nan])
def test_the_guide_survives_degenerate_floats(shape, odd):
    rng = np.random.default_rng(0)
    for seed in range(3):
        rows = [np.where(rng.random(x.shape) < 0.2, odd, x.round()) for x in drawn(rng, *shape)]
        climb = climbed(rows, seed, steps=60, heat=0.01)
        assert not climb.regions or climb.regions <= pr.count_regions(network_of(climb.layers, shape[2]))


def test_a_timeout_keeps_the_best_so_far(no_records):
    with pytest.raises(pr.TimeLimitError) as stop:
        most_regions(inputs=2, widths=[5, 5], steps=10**15, threads=3, timeout=0.2)
    network, count = stop.value.best
    assert pr.count_regions(network) == count >= 96 and all(x == int(x) for x in entries(network))


def test_ctrl_c_keeps_what_the_climbs_have_found(no_records, monkeypatch):
    """The seeds have 96 regions."""
    select, timer = _breeder.Breeder._select, threading.Timer(0.02, _thread.interrupt_main)

    def select_until_ctrl_c(breeder, starts, pace, bound):
        if breeder.regions > 120:
            timer.start()
            pace = 10**9
        return select(breeder, starts, pace, bound)

    monkeypatch.setattr(_breeder.Breeder, "_select", select_until_ctrl_c)
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)  # pplpy installs its own
    try:
        with pytest.raises(KeyboardInterrupt) as stop:
            most_regions(inputs=2, widths=[5, 5], steps=10**15, rng=0, threads=2, timeout=60)
    finally:
        signal.signal(signal.SIGINT, handler)
    timer.join()
    assert pr.count_regions(stop.value.best.network) == stop.value.best.value > 120


@pytest.mark.parametrize(
    ("arguments", "limit"),
    [
        ({"inputs": 10**9, "widths": [2]}, "10,000 inputs"),
        ({"inputs": 2, "widths": [10**9]}, "200 features"),
        ({"inputs": 2, "widths": [2], "rank": 10**9}, "200 features"),
        ({"inputs": 9, "widths": [9, 2]}, "8 input directions"),
        ({"inputs": 3, "widths": [20, 20, 20]}, "10,000,000 regions"),
    ],
)
def test_large_architectures_are_refused(arguments, limit):
    with pytest.raises(pr.UnsupportedError, match=limit):
        most_regions(**arguments)


@pytest.mark.parametrize(
    "wrong",
    [
        {"inputs": 0},
        {"widths": []},
        {"widths": 3},
        {"rank": 0},
        {"steps": 1.5},
        {"seconds": -1},
        {"threads": 0},
    ],
    ids=str,
)
def test_wrong_arguments_are_named(wrong):
    with pytest.raises(pr.InvalidInputError, match=next(iter(wrong))):
        most_regions(**{"inputs": 2, "widths": [3]} | wrong)
