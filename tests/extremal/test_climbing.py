"""`extremal.search` climbs any function of a network."""

import itertools
import math
from fractions import Fraction

import numpy as np
import polyregions as pr
import pytest
from polyregions._search import progress
from polyregions.extremal import search

START = pr.init.he(2, [3, 3], rng=0)


def test_it_climbs_and_repeats():
    network, value = found = search(START, pr.count_bounded_regions, steps=600, rng=0)
    assert pr.count_bounded_regions(network) == value >= 15 > pr.count_bounded_regions(START)
    assert search(START, pr.count_regions, steps=50, rng=1) == search(
        START, pr.count_regions, steps=50, rng=1
    )
    assert found.network is network and found.value == value


def test_it_reaches_degenerate_networks():
    """Four lines through one point, which no generic network has."""

    def is_pencil(network):
        return pr.count_faces(network) == [8, 8, 1]

    network, value = search(pr.Network(pr.init.he(2, [4], rng=0).layers[:1]), is_pencil, steps=10**9, rng=0)
    assert value is True and is_pencil(network)


@pytest.mark.parametrize(
    "objective",
    [
        lambda net: -abs(net.exact([1, 1])[0] - Fraction(1, 3)),
        lambda net: (pr.count_regions(net[:1]), -abs(net([0, 0])[0] - 5)),
        lambda net: pr.count_regions(net) if abs(net[0].weights).max() <= 1 else -math.inf,
    ],
)
def test_values_need_only_compare(objective):
    network, value = search(START, objective, steps=500, rng=0)
    assert objective(network) == value > objective(START)


def test_steps_are_calls_and_the_start_is_never_lost():
    seen = []
    assert search(START, lambda net: -len(seen.append(net) or seen), steps=25) == (START, -1)
    assert len(seen) == 26
    assert search(START, pr.count_regions, seconds=0).network is START


def test_only_dense_weights_and_biases_move():
    sparse = pr.ReLU(pr.SparseMatrix.from_dense([[1, 0], [0, 1]]))
    layers = [
        pr.LeakyReLU([["1/3", 1], [1, 2]], slope="1/10"),
        sparse,
        pr.Maxout(np.ones((2, 3, 4)), sources=[0, 2]),
        pr.PiecewiseLinear([[1, 1]], [0], breakpoints=[-1, 1], values=[-1, 1]),
        pr.Linear([[1], [2], [3]]),
    ]
    start, seen = pr.Network(layers, input_range=pr.Box.cube(2, 1), ending="argmax"), []
    search(start, lambda net: seen.append(net) or 0, steps=400, rng=0)
    for net in seen:
        assert (net.ending, net.input_range, net.outputs) == (start.ending, start.input_range, 1)
        assert list(map(type, net.layers)) == list(map(type, start.layers)) and net.layers[1] is sparse
        assert net.layers[0].slope == Fraction(1, 10) and net.layers[2].sources == (0, 2)
    assert all(any(net.layers[i] != layers[i] for net in seen) for i in (0, 2, 3, 4))
    with pytest.raises(pr.InvalidInputError, match="dense"):
        search(pr.Network([sparse]), pr.count_regions)


@pytest.mark.parametrize("kind", [KeyboardInterrupt, ZeroDivisionError, StopIteration, pr.TimeLimitError])
def test_an_error_keeps_the_best_so_far(kind):
    values = []

    def objective(network):
        if len(values) == 60:
            raise kind("stop")
        values.append(pr.count_regions(network))
        return values[-1]

    with pytest.raises(RuntimeError if kind is StopIteration else kind) as stop:
        search(START, objective, steps=100, rng=0)
    assert pr.count_regions(stop.value.best.network) == stop.value.best.value == max(values) > values[0]


@pytest.mark.parametrize("value", [None, math.nan, "3", [1], np.ones(2), (1, None)], ids=repr)
def test_a_value_that_is_no_number_is_refused(value):
    values = itertools.chain([1], itertools.repeat(value))
    with pytest.raises(pr.InvalidInputError, match="objective must return") as error:
        search(START, lambda _: next(values), steps=5)
    assert error.value.best == (START, 1)


def test_both_searches_show_their_best(capsys, monkeypatch):
    monkeypatch.setattr(progress, "DELAY", 0)
    search(START, lambda _: 77, seconds=0.3, progress=True)
    pr.extremal.most_regions(inputs=2, widths=[3, 3], seconds=0.3, threads=1, progress=True)
    shown = capsys.readouterr().err
    assert "best 77" in shown and "best 34" in shown


def test_a_timeout_is_an_error_that_keeps_the_best():
    start = pr.Network([pr.ReLU([[1, 0], [0, 1]])])
    with pytest.raises(pr.TimeLimitError, match="stopped by the timeout of 0 s") as stop:
        pr.extremal.search(start, pr.count_regions, steps=10**15, timeout=0)
    assert stop.value.best == (start, 4)
