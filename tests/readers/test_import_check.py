"""The comparison of an imported network with its source."""

import numpy as np
import polyregions as pr
import pytest
from polyregions._readers.symbolic import check

RELU = pr.Network([pr.ReLU(np.eye(8))])


def compare(network, source):
    expected = check.run_on_samples(lambda x: source(np.float32(x)), network)
    check.verify(network, expected, np.finfo(np.float32).eps, "its source")


@pytest.mark.parametrize(
    "source",
    [
        lambda x: x.clip(0, 100),
        lambda x: x.clip(0, 1e6),
        lambda x: x / 255 if x.min() >= 0 and x.max() > 1 else x.clip(0),
        lambda x: x - 1000 if x.min() > 1000 else x.clip(0),
        lambda x: x if x.max() < -500 else x.clip(0),
        lambda x: x[:7].clip(0),
        lambda x: x[x < 1000].clip(0),
    ],
)
def test_a_difference_far_out_or_in_size_is_a_disagreement(source):
    compare(RELU, lambda x: x.clip(0))
    with pytest.raises(pr.UnsupportedError, match="disagrees"):
        compare(RELU, source)


def test_a_source_may_cancel_large_values_and_magnify_the_rest():
    bound = float(np.float32(0.3))
    clip = pr.PiecewiseLinear(
        np.eye(8), None, breakpoints=[0, bound], values=[0, bound], left_slope=0, right_slope=0
    )
    compare(pr.Network([clip, pr.Linear(1000 * np.eye(8))]), lambda x: 1000 * (x + (x.clip(0, bound) - x)))


def test_a_source_that_is_never_finite_is_refused():
    compare(RELU, lambda x: np.where(x > 1000, np.inf, x.clip(0)))
    with pytest.raises(pr.UnsupportedError, match=r"cannot be checked.*check=False"):
        compare(RELU, lambda x: x * np.nan)
