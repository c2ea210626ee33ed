"""Deep networks, whose features come from those on a path nearby."""

import numpy as np
import polyregions as pr
import pytest
from polyregions import _core
from test_error_bounds import check_features
from walks import VERTICES, prepare, walk

BOX = pr.Box.cube(2, 5)


def he(widths, **options):
    return pr.init.he(2, widths, rng=1, **options)


def leaky():
    return pr.Network([pr.LeakyReLU(x.weights, x.biases, slope="1/3") for x in he([16] * 50)[:-1]])


def residual():
    """Every other layer also reads the one before last, and through a linear layer."""
    rng, layers = np.random.default_rng(0), [he([12])[0]]
    for _ in range(20):
        layers.append(pr.ReLU(rng.normal(size=(12, 12)) / 2, rng.normal(size=12) / 3))
        sources = [len(layers) - 1, len(layers)]
        layers.append(pr.Linear(rng.normal(size=(12, 24)) / 3, rng.normal(size=12) / 3, sources=sources))
        layers.append(pr.ReLU(rng.normal(size=(12, 12)) / 3, rng.normal(size=12) / 3))
    return pr.Network(layers)


NETWORKS = {
    "relu": lambda: he([20] * 50),
    "maxout": lambda: he([10] * 50, rank=3),
    "leaky": leaky,
    "residual": residual,
}
each_network = pytest.mark.parametrize("make", NETWORKS.values(), ids=NETWORKS)


@each_network
def test_their_bounds_hold(make):
    network, in_doubles = make(), 0
    for skipped in (700, 1500):
        search = _core.Walk(prepare(network, BOX), [b""], True, VERTICES, 1, skipped + 1, None)
        features, _ = _core.testing.snapshots(search, False, skipped)
        assert check_features(features) == len(features) > 100
        in_doubles += sum(len(limbs) == 1 for _, limbs, *_ in features) / len(features)
    assert in_doubles > 1


@each_network
def test_the_walk_finds_the_regions_of_one_that_starts_afresh_each_time(make):
    """A short walk earns no anchor."""
    problem = prepare(make(), BOX)
    tasks = walk(problem, limit=1).unfinished
    while (whole := walk(problem, tasks[:1], limit=1500)).regions < 500 or whole.unfinished:
        tasks = whole.unfinished + tasks[1:]
    tasks, regions = tasks[:1], 0
    while tasks:
        part = walk(problem, tasks, limit=60)
        tasks, regions = part.unfinished, regions + part.regions
    assert regions == whole.regions
