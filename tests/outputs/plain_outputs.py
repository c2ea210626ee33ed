"""Questions about outputs, answered from every region with no pruning."""

import math
from fractions import Fraction
from itertools import combinations

import numpy as np
import polyregions as pr


def extremes(regions, output):
    """The least and the greatest value."""
    lower, upper = math.inf, -math.inf
    for region in regions:
        A, b = region.affine_map
        least, most = (f(A[output]).value for f in (region.polyhedron.minimize, region.polyhedron.maximize))
        lower = min(lower, least if isinstance(least, float) else least + b[output])
        upper = max(upper, most if isinstance(most, float) else most + b[output])
    return lower, upper


def parts(region, members):
    """Of the region's closure, in each member of a target that it meets."""
    members = [pr.Polyhedron.from_box(m) if isinstance(m, pr.Box) else m for m in members]
    found = (region.polyhedron.intersection(m.affine_preimage(*region.affine_map)) for m in members)
    return [part for part in found if not part.is_empty()]


def volume_of_union(polyhedra, dimension):
    """By inclusion and exclusion."""
    total = Fraction(0)
    for size in range(1, len(polyhedra) + 1):
        for common, *others in combinations(polyhedra, size):
            for other in others:
                common = common.intersection(other)
            if common.dimension < dimension:
                continue
            if not common.is_bounded():
                return math.inf
            total -= (-1) ** size * Fraction(common.volume(dimension))
    return total


def value_at(network, domain, point):
    if isinstance(domain, pr.Slice):
        assert point in domain.polyhedron
        return network.exact(domain.to_input(point))
    assert domain is None or domain.contains(point)
    return network.exact(point)


def beyond(network, output, level, sign=1):
    """The target in which sign * output >= sign * level."""
    return pr.Polyhedron([-sign * np.eye(network.outputs, dtype=int)[output]], [-sign * level])


def mixed_network(rng, inputs=2, scale=1):
    """Every kind of layer, with skip connections."""

    def normal(*shape):
        return rng.normal(size=shape) * scale

    return pr.Network(
        [
            pr.LeakyReLU(normal(2, inputs), normal(2), slope=["1/3", "-1/7"]),
            pr.Maxout(normal(2, 3, 2), normal(2, 3)),
            pr.PiecewiseLinear(
                normal(1, inputs + 2),
                normal(1),
                breakpoints=[-1, "1/3"],
                values=[1, 2],
                left_slope=3,
                right_slope=-1,
                sources=[0, 2],
            ),
            pr.Abs(normal(2, 3), normal(2), sources=[1, 3]),
            pr.Linear(normal(2, 4), normal(2), sources=[2, 4]),
        ]
    )


def convolutional_network():
    import torch
    from torch import nn

    torch.manual_seed(0)
    model = nn.Sequential(
        nn.Conv2d(1, 2, 3, padding=1),
        nn.ReLU(),
        nn.Conv2d(2, 1, 3, padding=1),
        nn.MaxPool2d(2),
        nn.Flatten(),
        nn.Linear(4, 2),
    )
    return pr.from_torch(model, (1, 4, 4))
