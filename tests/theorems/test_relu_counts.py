"""The standard bounds on the regions of ReLU networks."""

from itertools import product
from math import comb, prod

import polyregions as pr
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polyregions import bounds
from sampling import draws, hidden_widths

widths = st.lists(st.integers(1, 6), min_size=1, max_size=4)


@pytest.mark.parametrize(("inputs", "units"), [(1, 3), (2, 1), (2, 7), (3, 2), (3, 6), (4, 6)])
def test_zaslavsky_counts_a_generic_layer(inputs, units):
    sizes = {"inputs": inputs, "units": units}
    for network in draws(pr.init.he, inputs, [units], samples=2):
        assert pr.count_regions(network) == bounds.relu_layer_regions(**sizes)
        assert pr.count_bounded_regions(network) == bounds.relu_layer_bounded_regions(**sizes)
    for network in draws(pr.init.he, inputs, [units], biases="zero", samples=2):
        assert pr.count_regions(network) == bounds.relu_zero_bias_layer_regions(**sizes)


@given(pr.strategies.layers(kinds=pr.ReLU, width=(1, 6)))
def test_zaslavsky_bounds_every_layer(layer):
    sizes = {"inputs": layer.inputs, "units": layer.units}
    assert pr.count_regions(pr.Network([layer])) <= bounds.relu_layer_regions(**sizes)
    assert pr.count_bounded_regions(pr.Network([layer])) <= bounds.relu_layer_bounded_regions(**sizes)
    assert pr.count_regions(pr.Network([pr.ReLU(layer.weights)])) <= bounds.relu_zero_bias_layer_regions(
        **sizes
    )


@given(pr.strategies.networks(kinds=pr.ReLU))
def test_serra_and_montufar_bound_every_network(network):
    architecture = {"inputs": network.inputs, "widths": hidden_widths(network)}
    serra, montufar = bounds.relu_serra_bound(**architecture), bounds.relu_montufar_bound(**architecture)
    assert pr.count_regions(network) <= serra <= montufar <= 2 ** sum(architecture["widths"])


@given(st.integers(1, 7), widths)
def test_the_recurrence_gives_serras_sum(inputs, widths):
    def allowed(off):
        left = [width - j for width, j in zip(widths, off, strict=True)]
        return all(j <= min([inputs, *left[:layer]]) for layer, j in enumerate(off))

    terms = filter(allowed, product(*(range(width + 1) for width in widths)))
    assert bounds.relu_serra_bound(inputs=inputs, widths=widths) == sum(
        prod(map(comb, widths, j)) for j in terms
    )


def test_montufar_2014_is_attained_by_folding():
    """Two units a coordinate fold the square into four; the last layer cuts each copy into 7 regions."""
    fold = pr.ReLU([[1, 0], [-1, 0], [0, 1], [0, -1]])
    cut = pr.ReLU([[1, 1, 0, 0], [0, 0, 1, 1], [1, 1, 1, 1]], [-1, -1, -3])
    assert pr.count_regions(pr.Network([fold, cut])) == bounds.relu_attainable_regions(
        inputs=2, widths=[4, 3]
    )


@pytest.mark.parametrize(
    ("inputs", "widths"),
    [(1, [3, 3]), (1, [4, 5, 3, 1]), (2, [7, 3]), (2, [6, 9, 1]), (3, [11, 4]), (3, [2])],
)
def test_serras_zigzag_has_its_count(inputs, widths):
    architecture = {"inputs": inputs, "widths": widths}
    network, count = pr.constructions.relu_zigzag(**architecture), bounds.relu_zigzag_regions(**architecture)
    assert [layer.units for layer in network] == [*widths, 1]
    assert (
        count == pr.count_regions(network) == pr.count_regions(network, pr.Box([0] * inputs, 1), method="ppl")
    )
    assert (count == bounds.relu_serra_bound(**architecture)) == (inputs == 1 or len(widths) == 1)
    rows = [row for row in bounds.table(network, count=False).rows if "we found" not in row.source]
    assert len(widths) == 1 or count == max(row.value for row in rows if row.kind == "attainable")


def test_serras_zigzag_needs_three_units_a_coordinate():
    with pytest.raises(pr.InvalidInputError, match=r"3 \* inputs"):
        pr.constructions.relu_zigzag(inputs=2, widths=[5, 5])


@given(st.integers(1, 3), widths)
def test_what_is_attainable_is_below_the_upper_bound(inputs, extra):
    architecture = {"inputs": inputs, "widths": [inputs - 1 + more for more in extra]}
    assert bounds.relu_attainable_regions(**architecture) <= bounds.relu_serra_bound(**architecture)
