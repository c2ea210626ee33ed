"""Convolutions as operators, against the unrolled network and PyTorch."""

import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import polyregions as pr
import pytest
import torch
from polyregions._algebra.factored import FactoredMatrix
from polyregions._network import layers
from polyregions.torch import to_torch
from torch import nn


class Lambda(nn.Module):
    def __init__(self, function, *parts):
        super().__init__()
        self.function, self.parts = function, nn.ModuleList(parts)

    def forward(self, x):
        return self.function(x, *self.parts)


def conv(channels=2, filters=2, size=3, **options):
    return nn.Conv2d(channels, filters, size, **{"padding": 1, **options})


SAMPLES = Path(__file__).parents[1] / "data" / "formats"
IMAGE = (2, 4, 4)
MODELS = {
    "padded": lambda: ([conv(), nn.ReLU(), conv(bias=False), nn.ReLU()], IMAGE),
    "groups": lambda: (
        [conv(2, 4, groups=2), nn.ReLU(), conv(4, 4, 2, groups=4, stride=2), nn.ReLU()],
        IMAGE,
    ),
    "dilated": lambda: ([conv(dilation=2, padding=3, stride=2), nn.LeakyReLU(0.25)], IMAGE),
    "only padding": lambda: ([conv(size=2, padding=2, bias=False), nn.ReLU()], IMAGE),
    "reflected": lambda: ([conv(padding_mode="reflect"), nn.ReLU()], IMAGE),
    "transposed": lambda: ([nn.ConvTranspose2d(2, 2, 3, 2, 1, 1), nn.ReLU()], (2, 3, 3)),
    "1-D": lambda: ([nn.Conv1d(2, 3, 3), nn.ReLU(), nn.MaxPool1d(2), nn.Conv1d(3, 1, 2)], (2, 9)),
    "3-D": lambda: ([nn.Conv3d(1, 2, 2), nn.ReLU(), nn.AvgPool3d(2, 1), nn.ReLU()], (1, 3, 4, 3)),
    "pooled ties": lambda: ([conv(), nn.ReLU(), nn.MaxPool2d(3, 2, 1)], IMAGE),
    "pooled first": lambda: ([conv(), nn.MaxPool2d(2), nn.ReLU()], IMAGE),
    "uneven averages": lambda: ([nn.AvgPool2d(3, 1, 1, count_include_pad=False), nn.ReLU()], IMAGE),
    "normalised": lambda: ([conv(), nn.BatchNorm2d(2), nn.ReLU(), conv(), nn.BatchNorm2d(2)], IMAGE),
    "residual": lambda: (
        [Lambda(lambda x, a, b: ((x + b(a(x).relu())) * 0.5).relu(), conv(), conv())],
        IMAGE,
    ),
    "two branches": lambda: ([Lambda(lambda x, a, b: (a(x) - b(x.relu())).abs(), conv(), conv())], IMAGE),
    "joined": lambda: ([Lambda(lambda x, a: a(torch.cat([x, x.relu()], 1)).relu(), conv(4))], IMAGE),
    "batched": lambda: ([Lambda(lambda x, a: a(x.transpose(0, 1)).relu().flatten()[None], conv(1))], IMAGE),
}


def build(name):
    """With small integer weights, so that ties are everywhere and PyTorch hardly rounds."""
    torch.manual_seed(0)
    modules, shape = MODELS[name]()
    model = nn.Sequential(*modules).double().eval()
    with torch.no_grad():
        for parameter in model.parameters():
            parameter.copy_(torch.randint(-2, 3, parameter.shape))
    return model, pr.from_torch(model, shape)


def unrolled(network):
    twin = [type(layer)(**{**layer._arguments(), "W": layer.weights}) for layer in network]
    return pr.Network(twin, input_shape=network.input_shape)


def points_of(network):
    """Constant images, and others of small integers."""
    random = np.random.default_rng(0).integers(-1, 2, (3, network.inputs))
    return np.vstack([np.zeros(network.inputs), np.ones(network.inputs), random])


def has_operator(network):
    return any(isinstance(layer._matrix, FactoredMatrix) for layer in network)


@pytest.fixture
def all_large(monkeypatch):
    monkeypatch.setattr(layers, "_SMALL_CONVOLUTION", 0)


@pytest.mark.parametrize("name", MODELS)
def test_an_operator_is_its_unrolled_twin(name):
    model, network = build(name)
    twin, points = unrolled(network), points_of(network)
    assert has_operator(network) and not has_operator(twin)
    assert network == twin and twin == network and hash(network) == hash(twin) and repr(network) == repr(twin)
    expected = model(torch.tensor(points[:1]).reshape(1, *network.input_shape)).detach().flatten()
    assert network(points)[0] == pytest.approx(expected.numpy())
    assert network(points) == pytest.approx(twin(points))
    assert network.exact(points) == twin.exact(points)
    assert np.array_equal(network.pattern(points), twin.pattern(points))
    tiny = points[1] / 64
    for domain in (
        pr.Slice.segment(-points[1], points[1]),
        pr.Slice.segment(points[2], points[3]),
        pr.Slice(points[1], points[3:], pr.Box.cube(2, 0.25)),
        pr.Slice(tiny, points[2:4], pr.Box.cube(2, 0.125)),
    ):
        found = [
            sorted(tuple(r.pattern) for r in pr.regions(net, domain, threads=1)) for net in (network, twin)
        ]
        assert found[0] == found[1]


@pytest.mark.parametrize("name", MODELS)
def test_an_operator_is_saved_pickled_and_converted(name, tmp_path, all_large):
    _, network = build(name)
    for suffix in ("npz", "json"):
        network.save(tmp_path / f"net.{suffix}")
        loaded = pr.load(tmp_path / f"net.{suffix}")
        assert has_operator(loaded) and loaded == unrolled(network)
    assert json.loads((tmp_path / "net.json").read_text())["version"] == 3
    copy = pickle.loads(pickle.dumps(network))
    assert has_operator(copy) and copy == network and copy[:1] == network[:1]
    points = points_of(network)
    assert to_torch(network)(torch.tensor(points)).detach().numpy() == pytest.approx(network(points))


def test_a_small_convolution_keeps_its_kernels_and_its_digest(tmp_path):
    _, network = build("padded")
    network.save(tmp_path / "net.json")
    loaded, line = pr.load(tmp_path / "net.json"), pr.Slice.segment(*points_of(network)[2:4])
    assert has_operator(loaded)
    pr.partition(unrolled(network), line).save(tmp_path / "cells.npz")
    assert pr.Partition.load(tmp_path / "cells.npz").locate([0], loaded, line) >= 0


@pytest.mark.parametrize("suffix", ["npz", "json"])
def test_the_sample_of_version_3_loads(suffix):
    model = json.loads((SAMPLES / "version3.expected.json").read_text())
    network = pr.load(SAMPLES / f"version3.{suffix}")
    assert has_operator(network)
    assert [str(y) for y in network.exact(np.arange(network.inputs) % 5 - 2)] == model


def test_one_changed_weight_makes_another_network():
    model, network = build("residual")
    with torch.no_grad():
        model[0].parts[1].weight[1, 1, 2, 2] += 1
    other = pr.from_torch(model, IMAGE)
    assert other != network and other != unrolled(network)


def test_a_checkpoint_of_the_unrolled_twin_resumes_on_workers(tmp_path, all_large):
    _, network = build("normalised")
    plane, path = pr.Slice(np.zeros(32), points_of(network)[2:4], pr.Box.cube(2, 2)), tmp_path / "checkpoint"
    with pytest.raises(pr.RegionLimitError):
        pr.count_regions(unrolled(network), plane, checkpoint=path, limit=10, threads=1)
    with pytest.raises(pr.FormatError, match="another network"):
        pr.count_regions(build("padded")[1], plane, checkpoint=path)
    with ThreadPoolExecutor(2) as executor:
        assert pr.count_regions(network, plane, checkpoint=path, executor=executor) == pr.count_regions(
            network, plane
        )


def test_a_convolution_that_is_too_large_to_unroll(tmp_path):
    torch.manual_seed(0)
    network = pr.from_torch(nn.Sequential(conv(64, 64), nn.ReLU()), (64, 40, 40))
    with pytest.raises(pr.UnsupportedError, match="57,032,704 weights"):
        network[0].weights  # noqa: B018
    network.save(tmp_path / "net.npz")
    assert pr.load(tmp_path / "net.npz") == network and "sparse" in repr(network)
    assert (tmp_path / "net.npz").stat().st_size < 10**6


def test_a_plane_through_three_images_is_counted_and_drawn(tmp_path):
    _, network = build("pooled ties")
    plane = pr.Slice.through(*np.random.default_rng(0).random((3, *IMAGE)), half_width=0.5)
    count = pr.count_regions(network, plane)
    assert count == pr.count_regions(unrolled(network), plane) == len(pr.partition(network, plane)) > 20
    pr.plot.regions(network, plane).save(tmp_path / "plane.png")
    assert (tmp_path / "plane.png").stat().st_size > 10_000
