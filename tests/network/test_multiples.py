"""A network times a number."""

from fractions import Fraction

import numpy as np
import polyregions as pr
import pytest
from hypothesis import given

NET = pr.Network([pr.Abs([[1]])])


@given(pr.strategies.networks(skip_connections=True))
def test_outputs_are_scaled_exactly_and_patterns_stay(net):
    x = [Fraction(k + 1, 3) for k in range(net.inputs)]
    multiples = [
        (2, 2 * net),
        (Fraction(0.1), net * 0.1),
        (Fraction(1, 3), net / 3),
        (Fraction(1, 10), "0.1" * net),
        (-1, -net),
        (0, net * 0),
        (2**70 + 1, (2**70 + 1) * net),
        (2, np.float64(2) * net),
        (3, np.int8(3) * net),
        (Fraction(2, 7), Fraction(2, 7) * net),
    ]
    for factor, multiple in multiples:
        assert multiple.exact(x) == [factor * y for y in net.exact(x)]
        assert multiple.pattern(x).tolist() == net.pattern(x).tolist()


def test_the_inputs_keep_their_shape_and_range():
    net = pr.Network([pr.Abs([[1, 1]])], input_shape=(2, 1), input_range=pr.Box.cube(2))
    assert (2 * net).input_shape == (2, 1) and (2 * net)([[5], [5]]).tolist() == [4]


@pytest.mark.parametrize(
    "scale", [lambda x: 2 * x, lambda x: x * 2, lambda x: x / 2, lambda x: -x, lambda x: np.float64(2) * x]
)
def test_an_ending_is_refused(scale):
    with pytest.raises(pr.UnsupportedError, match=r"ends in sigmoid.*net\.scores"):
        scale(pr.Network(NET.layers, ending="sigmoid"))


def test_what_is_no_finite_number_is_refused():
    for other in NET, [1], np.ones(2), None, 1j:
        for scale in lambda x: x * NET, lambda x: NET * x, lambda x: NET / x:
            with pytest.raises(TypeError):
                scale(other)
    with pytest.raises(pr.InvalidInputError, match="the factor"):
        NET * float("nan")
    with pytest.raises(ZeroDivisionError):
        NET / 0
