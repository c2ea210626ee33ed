"""Networks made from lists of arrays, and from other networks."""

import numpy as np
import polyregions as pr
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polyregions import strategies

NETWORKS = strategies.networks(inputs=2, outputs=2, depth=(1, 3), width=(1, 3), skip_connections=True)


@settings(max_examples=30)
@given(NETWORKS, NETWORKS, st.lists(st.fractions(-3, 3, max_denominator=9), min_size=2, max_size=2))
def test_sums_differences_and_compositions(a, b, x):
    first, second = np.array(a.exact(x)), np.array(b.exact(x))
    assert (a + b).exact(x) == list(first + second)
    assert (a - b).exact(x) == list(first - second)
    assert a.then(b).exact(x) == b.exact(first)
    assert (a - b).pattern(x).tolist() == [*a.pattern(x), *b.pattern(x)]


def test_a_network_minus_itself_has_its_regions_and_is_zero():
    net, box = pr.init.he(inputs=2, widths=[4, 4], rng=0), pr.Box.cube(2, 3)
    assert pr.count_regions(net - net, box) == pr.count_regions(net, box) > 1
    assert pr.count_linear_regions(net - net, box) == 1


def test_the_input_shape_is_kept():
    flat = pr.mlp([np.ones((1, 6))])
    image = pr.Network(flat.layers, input_shape=(2, 3))
    assert (flat + image).input_shape == image.then(pr.mlp([[[2]]])).input_shape == (2, 3)


def test_networks_that_do_not_fit_are_refused_with_both_shapes():
    a, b = pr.mlp([np.ones((2, 6))]), pr.mlp([np.ones((1, 6))])
    for join in (a.__add__, a.__sub__, a.then):
        with pytest.raises(pr.InvalidInputError, match=r"\(6,\) -> \(2,\).*\(6,\) -> \(1,\)"):
            join(b)
    with pytest.raises(pr.InvalidInputError, match=r"\(2, 3\) -> .*\(3, 2\) -> "):
        pr.Network(a.layers, input_shape=(2, 3)) - pr.Network(a.layers, input_shape=(3, 2))
    with pytest.raises(TypeError):
        a + 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([],), "weights must have at least one"),
        (([[[1]]], 0), "biases must be a list"),
        (([[[1]], [[1]]], [[0]]), "have 2 and 1"),
        (([[[1]], [[np.nan]]],), "layer 1: .*nan"),
    ],
)
def test_mlp_names_what_is_wrong(arguments, message):
    with pytest.raises(pr.InvalidInputError, match=message):
        pr.mlp(*arguments)
