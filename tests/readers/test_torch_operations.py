"""PyTorch's linear and piecewise-linear functions, directly and as both of its exporters write them."""

import itertools
import math

import numpy as np
import polyregions as pr
import pytest
import torch
from torch import nn
from torch.nn import functional as F
from torch_models import Function, through_onnx

SHAPE = (2, 3, 4)
_rng = np.random.default_rng(0)
W, GRID = (torch.tensor(_rng.normal(size=shape), dtype=torch.float32) for shape in [(4, 4), (1, 2, 2, 2)])
MASK, ELEMENTS = torch.tensor(_rng.random((3, 4)) < 0.5), torch.tensor(_rng.integers(0, 3, (1, 2, 2, 3)))
ROWS = torch.tensor([2, 0, 2])
torch.manual_seed(0)
RECURRENT = nn.RNN(4, 2, nonlinearity="relu", bidirectional=True, batch_first=True).requires_grad_(False)


def assigned(x):
    y = x.clone()
    y[:, :, ROWS[:2]] = x[:, :, :2].relu()
    return y


EXPORTED = {
    "bilinear": lambda x: F.interpolate(x, scale_factor=1.5, mode="bilinear"),
    "bicubic": lambda x: F.interpolate(x, (5, 3), mode="bicubic", align_corners=True),
    "linear": lambda x: F.interpolate(x[0], 7, mode="linear", align_corners=True),
    "nearest": lambda x: F.interpolate(x, scale_factor=(2, 0.75)),
    "grid_sample": lambda x: F.grid_sample(x, GRID, align_corners=False),
    "fold": lambda x: F.fold(x.view(1, 4, 6), (3, 4), 2),
    "columns": lambda x: x[..., [2, 0]],
    "assignment": assigned,
    "gather": lambda x: x.gather(2, ELEMENTS),
    "scatter_add": lambda x: x.scatter_add(2, ELEMENTS, x[..., :2, :3]),
    "masked_fill": lambda x: x.masked_fill(MASK, 2).tril(),
    "einsum": lambda x: torch.einsum("bchw,wk->bkh", x, W),
    "cumsum": lambda x: x.cumsum(-1),
    "norm": lambda x: x.norm(p=1, dim=1) + torch.linalg.vector_norm(x, math.inf, dim=1),
    "sort": lambda x: x.sort(2, descending=True).values,
    "topk": lambda x: x.topk(2).values,
    "unbind": lambda x: torch.stack(x.unbind(2)[::-1], 1),
    "where": lambda x: torch.where((z := x @ W) > 0, z, 0.1 * z),
    "mask": lambda x: x * (x <= 0).float(),
    "masked maximum": lambda x: x.masked_fill(MASK & (ROWS > 0)[:, None], -math.inf).amax(2),
    "padded with infinity": lambda x: F.max_pool2d(F.pad(x, (0, 1, 0, 1), value=-math.inf), 2),
    "LPPool": nn.LPPool2d(1, 2),
    "signs": lambda x: x.sign() * x + x.nan_to_num(),
    "Softshrink": nn.Softshrink(0.5),
    "RNN": lambda x: RECURRENT(x[:, 0])[0],
    "computed weights": lambda x: x @ (F.softplus(W) * W.softmax(0)),
}
OTHERS = {
    "antialias": lambda x: F.interpolate(x, (2, 3), mode="bilinear", antialias=True),
    "cubic antialias": lambda x: F.interpolate(x, (5, 2), mode="bicubic", antialias=True, align_corners=True),
    "same size": lambda x: F.interpolate(x, scale_factor=(1.1, 2), mode="bilinear"),
    "same size, cubic": lambda x: F.interpolate(x, scale_factor=(1.1, 2), mode="bicubic"),
    "trilinear": lambda x: F.interpolate(x[None], (3, 2, 5), mode="trilinear"),
    "nearest-exact": lambda x: F.interpolate(x, 5, mode="nearest-exact"),
    "affine_grid": lambda x: F.affine_grid(x[0, :, :, 0][None], (1, 1, 2, 2), align_corners=False),
    "max_unpool2d": lambda x: F.max_unpool2d(x[..., :1, :2], torch.tensor([[[[0, 3]], [[5, 2]]]]), 2),
    "scatter": lambda x: x.scatter(2, ELEMENTS[:, :, :1], x.abs()).scatter(3, ELEMENTS, 1.5),
    **{
        f"scatter_reduce {how}": lambda x, how=how: x.scatter_reduce(2, ELEMENTS, -x, how, include_self=False)
        for how in ("mean", "amax", "amin")
    },
    "index_add": lambda x: x.index_add(2, ROWS, x.relu(), alpha=2),
    "index_copy": lambda x: x.index_copy(2, ROWS[:2], x[:, :, 1:]).index_fill(3, ROWS, 1),
    "index_put": lambda x: x[0].index_put((ROWS[:2] // 2, ROWS[[0, 2]]), x[0, 0, 0], accumulate=True),
    "take": lambda x: x.put(ROWS, x.take(ROWS + 5), accumulate=True),
    "masked_select": lambda x: x.masked_scatter(MASK, -x).masked_select(~MASK.roll(1)),
    "diag_embed": lambda x: torch.block_diag(x[0, 0].rot90(), x[0, 1, 0].diag()),
    "slice_scatter": lambda x: x.slice_scatter(x[:, 1:], 1, 0, 1).select_scatter(x[:, :, 0], 2, 1),
    "trace": lambda x: x[0, 0].trace() + x.nansum() + x.nan_to_num().diff().pow(1).sum(),
    "lerp": lambda x: x.lerp(W[0], 0.3).addcmul(x, W[1], value=2).addcdiv(x, W[2]),
    "addr": lambda x: W.addr(x[0, 0, 0], W[0]).addbmm(x[0].mT, W[:3].expand(2, 3, 4), beta=2),
    "cross": lambda x: torch.linalg.cross(W[None, None, :3, :3], x[..., :3]),
    "Bilinear": lambda x: F.bilinear(W[:3], x[0, 0], W.expand(2, 4, 4)),
    "solve": lambda x: torch.linalg.solve(W, x.mT) + torch.linalg.solve_triangular(W, x.mT, upper=True),
    "conv_tbc": lambda x: F.conv_tbc(x[0], W[None], W[0], 1),
    "nll_loss": lambda x: F.nll_loss(x[0, 0], ROWS) + F.l1_loss(x[0, 0], W[:3]),
    "nll_loss of images": lambda x: F.nll_loss(x, MASK[None].long()),
    "margins": lambda x: (
        F.multi_margin_loss(x[0, 0], ROWS, margin=2, weight=W[0], reduction="none")
        + F.multilabel_margin_loss(x[0, 1, :2], torch.tensor([[3, 3, -1, 1], [0, 2, 1, -1]]))
    ),
    "no axes": lambda x: x.max().max(0).values.topk(1).values.scatter_add(0, ROWS[1], x.sum()).cumsum(0),
    "copies of views": lambda x: x[0, 0].diag() + torch.unbind_copy(x[0, 1], 1)[2],
    "masked minimum": lambda x: torch.where(MASK & (ROWS > 0)[:, None], math.inf, x / 3 + 1).amin(2),
    "the input as a bound": lambda x: W[0].clamp(W[1], x),
    "cdist": lambda x: torch.cdist(x[0, 0], W, 1).sum() + x.dist(W[0], math.inf) + F.pdist(x[0, 0], 1),
    "PairwiseDistance": lambda x: nn.PairwiseDistance(1)(x, W[0]),
    "median": lambda x: x.median() + x.median(2).values + x.kthvalue(3, 2).values,
    "quantile": lambda x: x.quantile(0.25, dim=3),
    "cummax": lambda x: x.cummax(2).values + x.cummin(3).values,
    "aminmax": lambda x: torch.cat(x.aminmax(dim=2)).fmax(W[0]),
    "copysign": lambda x: x.copysign(W[0]) + x * x.sign() + x.deg2rad().rad2deg().ldexp(ROWS[:1]),
    "dequantised": lambda x: x @ torch.fake_quantize_per_tensor_affine(W, 0.1, 0, -8, 7),
    "8-bit weights": lambda x: x @ W.to(torch.float8_e4m3fn).float(),
}
FUNCTIONS = EXPORTED | OTHERS


def assert_agrees(function, network):
    for x in 3 * torch.randn(3, 1, *SHAPE, generator=torch.Generator().manual_seed(1)):
        np.testing.assert_allclose(network(x[0]), function(x).flatten(), rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_from_torch(name):
    assert_agrees(FUNCTIONS[name], pr.from_torch(Function(FUNCTIONS[name]), SHAPE))


@pytest.mark.parametrize("dynamo", [False, True])
def test_as_exported(dynamo, tmp_path):
    def together(x):
        return torch.cat([function(x).flatten() for function in EXPORTED.values()])

    model = Function(lambda x, _: together(x), RECURRENT).eval()
    assert_agrees(together, through_onnx(model, SHAPE, tmp_path, dynamo=dynamo, opset_version=18))


@pytest.mark.parametrize("use", [torch.sum, torch.relu, torch.amax, torch.clone])
def test_an_infinity_that_masks_no_maximum_is_refused(use):
    with pytest.raises(pr.InvalidInputError, match="infinite constant"):
        pr.from_torch(Function(lambda x: use(x.masked_fill(MASK, math.inf))), SHAPE)


@pytest.mark.parametrize("size", range(2, 6))
def test_sorting_has_a_region_for_each_order(size):
    network = pr.from_torch(Function(lambda x: x.sort().values), (size,))
    assert pr.count_regions(network) == math.factorial(size)


@pytest.mark.parametrize("size", [6, 7, 11])
def test_sorting_sorts_all_zeros_and_ones(size):
    """And so everything (Knuth 1998, Theorem 5.3.4Z)."""
    points = np.array(list(itertools.product([0.0, 1.0], repeat=size)))
    assert np.array_equal(
        pr.from_torch(Function(lambda x: x.sort().values), (size,))(points), np.sort(points)
    )
