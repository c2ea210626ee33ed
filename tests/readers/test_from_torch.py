"""`from_torch` against real models, and against the ONNX route."""

import copy
import decimal
import random
import warnings
from fractions import Fraction

import numpy as np
import polyregions as pr
import pytest
import torch
from polyregions.torch import Maxout
from torch import nn
from torch.nn import functional as F
from torch.nn.utils import parametrizations, prune
from torch_models import Function, through_onnx

IMAGE = (4, 5, 6)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def trained(norm):
    norm.running_mean.normal_()
    norm.running_var.uniform_(0.5, 2)
    for parameter in norm.parameters():
        nn.init.normal_(parameter)
    return norm


def with_slopes(prelu):
    nn.init.normal_(prelu.weight)
    return prelu


def assert_agrees(model, network, tolerance=1e-10):
    x = 3 * torch.randn(4, *network.input_shape, dtype=torch.float64)
    with torch.no_grad():
        expected = [copy.deepcopy(model).double().eval()(point[None].clone()).flatten() for point in x]
    np.testing.assert_allclose(network(x.flatten(1)), torch.stack(expected), rtol=tolerance, atol=tolerance)


def mlp(*ending):
    return nn.Sequential(nn.Linear(3, 4), nn.ReLU(), nn.Linear(4, 2), *ending)


def network_of_mlp(model):
    return pr.Network([pr.ReLU(model[0].weight, model[0].bias), pr.Linear(model[2].weight, model[2].bias)])


def overwrite_through_views(x):
    y = x.clone()
    row = y[:, 1]
    y.relu_()
    row += x[:, 0]
    y[:, 2] = 0.5
    y[:, [0], 1] = -x[:, 3:, 0]
    y[..., :2].zero_()
    return torch.cat([y.flatten(1), row.flatten(1)], 1)


def fill_a_constant(x):
    y = torch.ones(1, 6, 5, 6, dtype=x.dtype)
    y[:, 1:5] -= x
    return torch.add(y, y.abs(), alpha=2, out=torch.empty_like(y))


MODELS = {
    "linear on the last axis": lambda: nn.Linear(6, 2),
    "conv1d": lambda: nn.Sequential(nn.Flatten(2), nn.Conv1d(4, 2, 4, stride=3, padding=2, dilation=2)),
    "conv2d": lambda: nn.Conv2d(4, 6, (2, 3), stride=(2, 1), padding=(1, 0), dilation=(1, 2), groups=2),
    "conv3d": lambda: nn.Sequential(nn.Unflatten(1, (2, 2)), nn.Conv3d(2, 3, 2, bias=False)),
    "uneven same padding": lambda: nn.Conv2d(4, 2, 2, padding="same"),
    "reflected padding": lambda: nn.Conv2d(4, 2, 3, padding=2, padding_mode="reflect"),
    "circular padding": lambda: nn.Conv2d(4, 2, 3, padding=1, padding_mode="circular"),
    "constant padding": lambda: nn.Sequential(nn.ConstantPad2d((1, -1, 0, 2), 1.5), nn.Conv2d(4, 1, 2)),
    "transposed convolution": lambda: nn.ConvTranspose2d(4, 6, 3, 2, 1, 1, groups=2, dilation=2),
    "batch norm": lambda: nn.Sequential(nn.Conv2d(4, 3, 2), trained(nn.BatchNorm2d(3, eps=0.1)), nn.ReLU()),
    "plain batch norm": lambda: nn.Sequential(nn.Flatten(), trained(nn.BatchNorm1d(120, affine=False))),
    "dropout": lambda: nn.Sequential(nn.Dropout(), nn.Dropout2d(), nn.RReLU()),
    "max pooling": lambda: nn.MaxPool2d((3, 2), 2, padding=1, dilation=(1, 2), ceil_mode=True),
    "max pooling in 1d": lambda: nn.Sequential(nn.Flatten(2), nn.MaxPool1d(4, ceil_mode=True)),
    "average pooling": lambda: nn.AvgPool2d(3, 2, padding=1, ceil_mode=True),
    "average of real entries": lambda: nn.AvgPool2d(3, 2, padding=1, ceil_mode=True, count_include_pad=False),
    "average with a divisor": lambda: nn.AvgPool3d(2, divisor_override=3),
    "adaptive pooling": lambda: nn.Sequential(nn.AdaptiveMaxPool2d((3, 4)), nn.AdaptiveAvgPool2d((2, 3))),
    "global pooling": lambda: nn.AdaptiveAvgPool2d(1),
    "activations": lambda: nn.Sequential(nn.LeakyReLU(-0.7), nn.ReLU6(inplace=True), nn.Hardtanh(0.5, 4)),
    "prelu": lambda: nn.Sequential(with_slopes(nn.PReLU(4)), nn.PReLU()),
    "hard sigmoid": lambda: nn.Sequential(nn.Hardsigmoid(), nn.Threshold(0.3, 0.3)),
    "upsampling": lambda: nn.Sequential(
        nn.PixelShuffle(2), nn.Upsample(scale_factor=1.5), nn.Unfold(2, 1, 1)
    ),
    "view and permute": lambda: Function(
        lambda x: x.permute(0, 3, 1, 2).reshape(x.size(0), -1, 4).mT[:, ::2]
    ),
    "split and join": lambda: Function(lambda x: torch.stack(x.chunk(2, 1)[::-1], -1).flip(2).roll(1, 3)),
    "arithmetic": lambda: Function(lambda x: 1 - (x - x.mean((2, 3), keepdim=True)) / 3 + 0.1 * x.sum(1)),
    "residual": lambda: Function(
        lambda x, conv: F.relu(x + conv(conv(x).abs())), nn.Conv2d(4, 4, 3, padding=1)
    ),
    "maxout": lambda: Function(lambda x, fc: fc(x.flatten(1)).view(-1, 4, 3).max(2)[0], nn.Linear(120, 12)),
    "extremes": lambda: Function(lambda x: torch.max(x.amin((1, 2)), -x.min(2).values.amax(1)) - x.max()),
    "clamps": lambda: Function(lambda x: x.clamp(max=1).clamp_min(-2).clamp(x[:, :1], torch.tensor(0.5))),
    "products": lambda: Function(lambda x, fc: torch.einsum("bchw,kh->bkcw", x, fc.weight), nn.Linear(5, 2)),
    "a parameter as a number": lambda: Function(lambda x, p: x * p.weight.item(), nn.PReLU()),
    "in place": lambda: Function(overwrite_through_views),
    "filling a constant": lambda: Function(fill_a_constant),
}


@pytest.mark.filterwarnings("ignore:Using padding='same'")
@pytest.mark.parametrize("name", MODELS)
def test_agrees_with_the_model(name):
    model = MODELS[name]()
    assert_agrees(model, pr.from_torch(model, IMAGE))


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32, torch.float64])
def test_a_plain_mlp_keeps_its_weights_exactly(dtype):
    model = mlp().to(dtype)
    assert pr.from_torch(model) == network_of_mlp(model)


def test_the_model_and_the_generator_are_left_untouched():
    model = mlp(nn.BatchNorm1d(2), nn.Dropout())
    model[0].eval()
    state, generator = copy.deepcopy(model.state_dict()), torch.get_rng_state()
    pr.from_torch(model)
    assert [module.training for module in model] == [False, True, True, True, True]
    assert all(torch.equal(value, state[name]) for name, value in model.state_dict().items())
    assert torch.equal(generator, torch.get_rng_state())


def test_the_callers_modes_do_not_matter():
    model = mlp()
    with torch.inference_mode(), torch.autocast("cpu"):
        assert pr.from_torch(model) == network_of_mlp(model)


def test_pruned_and_parametrised_models():
    model = mlp()
    prune.l1_unstructured(model[0], "weight", amount=0.5)
    parametrizations.weight_norm(model[2])
    assert pr.from_torch(model) == network_of_mlp(model)


def test_sparse_weights():
    matrix = torch.tensor([[0.0, 2.0], [3.0, 0.0]]).to_sparse()
    assert pr.from_torch(Function(lambda x: (matrix @ x.T).T), (2,)).layers == (pr.Linear([[0, 2], [3, 0]]),)


def test_torchscript():
    model = mlp()
    with warnings.catch_warnings(action="ignore"):  # it is deprecated, but such files remain
        scripted = torch.jit.script(model)
    assert pr.from_torch(scripted, 3) == network_of_mlp(model)


def test_several_outputs_are_joined_and_unused_results_ignored():
    model = Function(lambda x: (x.tanh(), x.relu(), {"b": -x, "a": x[:, 1:]})[2])
    assert pr.from_torch(model, (2,)) == pr.Network([pr.Linear([[-1, 0], [0, -1], [0, 1]])])


def test_batch_normalisation_is_rounded_once():
    norm = trained(nn.BatchNorm1d(200).double())
    network = pr.from_torch(norm, (200,))
    assert network.exact(norm.running_mean) == norm.bias.tolist()
    slopes = network.layers[-1].weights.data
    with decimal.localcontext(prec=60):
        for slope, scale, variance in zip(
            slopes, norm.weight.tolist(), norm.running_var.tolist(), strict=True
        ):
            root = (decimal.Decimal(variance) + decimal.Decimal(norm.eps)).sqrt()
            assert slope == float(decimal.Decimal(scale) / root)


def test_an_average_is_exact():
    assert pr.from_torch(nn.AvgPool1d(3), (1, 3)).exact([1, 0, 0]) == [Fraction(1, 3)]


@pytest.mark.parametrize(
    "ending",
    [
        nn.Softmax(1),
        nn.LogSoftmax(1),
        nn.Sigmoid(),
        nn.LogSigmoid(),
        Function(lambda x: x.sigmoid_().squeeze()),
        Function(lambda x: x.softmax(-1).log().double()),
    ],
)
def test_a_final_softmax_is_the_ending(ending):
    network = pr.from_torch(model := mlp(ending))
    assert network.scores == network_of_mlp(model)
    x = torch.ones(1, network.inputs)
    np.testing.assert_allclose(network(x[0]), model(x).detach().ravel(), rtol=1e-5)


REFUSED = {
    r"silu \(operation 5, in the SiLU module '3'\).*supported": nn.SiLU(),
    r"norm .*order 2": Function(lambda x: x.norm()),
    r"hardshrink .*jumps": nn.Hardshrink(),
    r"cast to torch.float8": Function(lambda x: x.to(torch.float8_e4m3fn).float()),
    r"gelu .*'3.1'": nn.Sequential(nn.ReLU(), nn.GELU(), nn.ReLU()),
    r"layer_norm .*LayerNorm": nn.LayerNorm(2),
    r"softmax .*'3.0'.*very end": nn.Sequential(nn.Softmax(1), nn.ReLU()),
    r"mul .*product of two": Function(lambda x: x * x),
    r"div .*rounding": Function(lambda x: x.div(2, rounding_mode="floor")),
    r"threshold .*jumps": nn.Threshold(0, 1),
    r"where .*may jump": Function(lambda x: torch.where(x > 0, x, 1)),
    r"max .*indices": Function(lambda x: x[:, x.max(1).indices]),
    r"cast to torch.int64": Function(lambda x: x.long().float()),
    r"view ": Function(lambda x: x.view(torch.int32).view(torch.float32)),
    r"fft": Function(lambda x: torch.fft.fft(x).real),
    r"random even": Function(lambda x: F.dropout(x, training=True)),
    r"batch_norm .*statistics": nn.Sequential(nn.Unflatten(1, (1, 2)), nn.InstanceNorm1d(1)),
    r"module '3'.*Python number": Function(lambda x: x if x.sum() > 0 else -x),
    r"no tensor that depends": Function(torch.zeros_like),
    r"disagrees with the PyTorch model": Function(lambda x: x + (type(x) is torch.Tensor)),
    r"trace disagrees": Function(lambda x: (x + (type(x) is torch.Tensor)).sigmoid()),
}


@pytest.mark.parametrize("message", REFUSED)
def test_refusals_give_the_name_and_position(message):
    with pytest.raises(pr.UnsupportedError, match=message):
        pr.from_torch(mlp(REFUSED[message]))


@pytest.mark.parametrize(
    ("model", "shape", "message"),
    [
        (nn.Conv2d(1, 1, 3), None, "cannot be inferred.*input_shape="),
        (mlp(), (5,), r"fails on a batch of shape \(1, 5\)"),
        (mlp(), (0,), "at least 1"),
        (mlp().state_dict(), None, "load_state_dict"),
        (mlp(Function(lambda x: x * np.nan)), None, "mul .*module '3'.*nan"),
    ],
)
def test_bad_arguments(model, shape, message):
    with pytest.raises(pr.InvalidInputError, match=message):
        pr.from_torch(model, shape)


def random_model(seed):
    """A convolutional network with a skip connection, and its input shape."""
    rng = random.Random(seed)
    axes = rng.choice([1, 2])
    conv, norm = getattr(nn, f"Conv{axes}d"), getattr(nn, f"BatchNorm{axes}d")
    pool = getattr(nn, f"{rng.choice(['Max', 'Avg'])}Pool{axes}d")

    def activation():
        options = [nn.ReLU(), nn.LeakyReLU(0.25), with_slopes(nn.PReLU(2)), nn.ReLU6(), nn.Hardtanh()]
        return rng.choice([*options, Function(torch.abs)])

    join = rng.choice([torch.add, torch.maximum, lambda a, b: torch.cat([a, b], -1)])
    shape = (1, 8) if axes == 1 else (1, 4, 4)
    features = nn.Sequential(
        conv(1, 2, rng.randint(1, 3), stride=rng.randint(1, 2), padding=1),
        trained(norm(2)),
        activation(),
        Function(lambda x, branch: join(x, branch(x)), nn.Sequential(conv(2, 2, 3, padding=1), activation())),
        pool(2, padding=rng.randint(0, 1), ceil_mode=rng.random() < 0.5),
        Function(lambda x: x.transpose(1, -1).reshape(x.size(0), -1)),
        nn.Dropout(),
    ).eval()
    width = features(torch.zeros(1, *shape)).shape[1]
    return nn.Sequential(features, Maxout(width, 3, rank=3), nn.Linear(3, 2)).eval(), shape


def assert_same_regions(model, shape, exported):
    direct = pr.from_torch(model, shape)
    assert_agrees(model, direct)
    assert_agrees(model, exported, tolerance=1e-4)
    assert exported.input_shape == direct.input_shape
    plane = pr.Slice.through(*np.random.default_rng(0).normal(size=(3, direct.inputs)), half_width=30)
    assert pr.count_regions(exported, plane) == pr.count_regions(direct, plane) > 20


@pytest.mark.parametrize("seed", range(12))
def test_random_models_have_the_same_regions_through_onnx(seed, tmp_path):
    model, shape = random_model(seed)
    batch = {"input_names": ["x"], "dynamic_axes": {"x": {0: "batch"}}} if seed % 2 else {}
    opset = [10, 11, 13, 17, 18, 20][seed // 2]
    assert_same_regions(
        model, shape, through_onnx(model, shape, tmp_path, dynamo=False, opset_version=opset, **batch)
    )


def test_the_exporter_built_on_torch_export(tmp_path):
    model, shape = random_model(12)
    assert_same_regions(model, shape, through_onnx(model, shape, tmp_path, dynamo=True))
