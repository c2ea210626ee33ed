"""A choice by a comparison is read just when it does not jump."""

import itertools
from fractions import Fraction

import numpy as np
import polyregions as pr
import pytest
import torch
from torch import nn, where
from torch.nn import functional as F
from torch_models import Function, through_onnx

SLOPES = torch.tensor([0.5, -2.0, 0.25])
CONTINUOUS = {
    "capped leaky": lambda z: where(z > 0, z.clamp(max=6), z / 4),
    "capped, inexact slope": lambda z: where(z >= 0, F.relu6(z), 0.1 * z),
    "cap on a relu": lambda z: where(z > 6, 6.0, z.relu()),
    "nested": lambda z: where(z > 1, (z + 1) / 2, where(z < -1, -1.0, z)),
    "two levels": lambda z: where(z < 2, (z.abs() - 1).relu(), 3 - z),
    "maximum": lambda z: where(z > 1, torch.maximum(z, 3 * z - 4), 1.0),
    "slope for each unit": lambda z: where(z > -1, F.prelu(z, SLOPES).flip(1).flip(1), -SLOPES),
    "common part": lambda z: where(z > 0, z.clamp(max=1) + z.roll(1, 1), z.roll(1, 1)),
    "constant entries": lambda z: where((y := F.pad(F.pad(z, (1, 0)), (0, 1), value=2.0)) < 0, 0.0, y),
}


@pytest.mark.parametrize("route", ["torch", "onnx"])
@pytest.mark.parametrize("name", CONTINUOUS)
def test_a_continuous_choice_is_read(name, route, tmp_path):
    torch.manual_seed(0)
    model = nn.Sequential(nn.Linear(2, 3), Function(CONTINUOUS[name]))
    model[0].weight.data[1] = 0  # as if pruned
    network = pr.from_torch(model) if route == "torch" else through_onnx(model, (2,), tmp_path, dynamo=False)
    points = 10 * torch.randn(200, 2)
    np.testing.assert_allclose(network(points), model(points).detach(), atol=1e-5)


def test_a_choice_after_a_convolution_and_its_regions():
    model = nn.Sequential(nn.Conv1d(1, 1, 2), Function(CONTINUOUS["capped leaky"]))
    assert pr.count_regions(pr.from_torch(model, (1, 3))) == 9


@pytest.mark.parametrize(
    "function",
    [
        lambda z: where(z > 0, z.clamp(min=2.0**-40), 0.0),
        lambda z: where(z > 0, z.roll(1, 1).relu(), 0.0),
        lambda z: where(z > 0, torch.maximum(z, z.roll(1, 1)), z),
        lambda z: where(z.relu() > 0, z + 1, 0.0),
    ],
)
def test_a_jump_is_refused(function):
    with pytest.raises(pr.UnsupportedError, match="may jump"):
        pr.from_torch(Function(function), (2,), check=False)


def test_each_choice_between_activations_is_exact_or_jumps():
    sides = [
        lambda z: z / 2,
        lambda z: z.clamp(-1, 1),
        lambda z: (z.abs() - 1).relu(),
        lambda z: torch.maximum(-z, 2 * z - 1),
        lambda z: F.leaky_relu(1 - z, 0.5),
    ]
    points = torch.arange(-4, 4, 0.25, dtype=torch.float64)[:, None]
    for a, b, switch in itertools.product(sides, sides, [-1.0, 0.0, 1.0]):
        model = Function(lambda z, a=a, b=b, switch=switch: where(z > switch, a(z), b(z)))
        if a(torch.tensor(switch)) == b(torch.tensor(switch)):
            network = pr.from_torch(model, 1, check=False)
            assert network.exact(points) == [[Fraction(y)] for y in model(points).flatten().tolist()]
        else:
            with pytest.raises(pr.UnsupportedError, match="may jump"):
                pr.from_torch(model, 1, check=False)
