"""One network, in the forms that models come in. Its lines x = 0, y = 0 and x + y = 1 make seven regions."""

import gzip
import math

import numpy as np
import polyregions as pr
import pytest
import torch
from onnx import helper
from onnx_models import load, model, node
from torch import nn
from torch_models import Function

pytestmark = pytest.mark.filterwarnings("ignore:the final", "ignore:the labels of")

W, B = np.float32([[1, 0, 1], [0, 1, 1]]), np.float32([0, 0, -1])
HIDDEN = [node("Gemm", "x,w,b", "z"), node("Relu", "z", "h")]
ML = {"domain": "ai.onnx.ml"}


def lines(*nodes, shape=("batch", 2), **options):
    source = model(list(nodes), shape, 17, **({"b": B} if "q" in options else {"w": W, "b": B}), **options)
    source.opset_import.append(helper.make_opsetid(ML["domain"], 1))
    return source


# A model, and its outputs at (2, 3).
ONNX = {
    "a label beside probabilities": (
        lines(
            *HIDDEN,
            node("Softmax", "h", "p"),
            node("ArgMax", "p", "k", axis=1),
            node("ArrayFeatureExtractor", "classes,k", "named", **ML),
            node("Reshape", "named,flat", "label"),
            outputs="label,p",
            classes=[0, 1, 2],
            flat=[-1],
        ),
        [2, 3, 4],
    ),
    "a scaler": (
        lines(
            node("Scaler", "x", "s", offset=[1.0, 2.0], scale=[0.5, 4.0], **ML),
            node("Gemm", "s,w,b", "z"),
            node("Relu", "z"),
        ),
        [0.5, 4, 3.5],
    ),
    "a final tanh": (lines(*HIDDEN, node("Tanh", "h")), [2, 3, 4]),
    "a final argmax": (lines(*HIDDEN, node("ArgMax", "h", axis=1)), [2, 3, 4]),
    "resizing": (
        lines(
            *HIDDEN,
            node("Resize", "h,,s", coordinate_transformation_mode="asymmetric", nearest_mode="floor"),
            s=[1.0, 2.0],
        ),
        [2, 2, 3, 3, 4, 4],
    ),
    "picked columns": (
        lines(*HIDDEN, node("Transpose", "h", "t"), node("GatherND", "t,i"), i=[[2], [0]]),
        [4, 2],
    ),
    "an assignment": (lines(*HIDDEN, node("ScatterND", "h,i,new"), i=[[0, 1]], new=[7.0]), [2, 7, 4]),
    "einsum": (
        lines(node("Einsum", "x,w", "p", equation="bi,io->bo"), node("Add", "p,b", "z"), node("Relu", "z")),
        [2, 3, 4],
    ),
    "quantised weights": (
        lines(node("DequantizeLinear", "q,s", "w"), *HIDDEN, outputs="h", q=np.int8(4 * W), s=0.25),
        [2, 3, 4],
    ),
    "weights kept positive": (
        lines(*HIDDEN, node("Softplus", "raw", "v"), node("MatMul", "h,v"), raw=np.zeros((3, 1))),
        [9 * float(np.float32(math.log(2)))],
    ),
}
# What follows the three linear functions; the regions; the outputs at (2, 3).
TORCH = {
    "a label beside the scores": (lambda z: (z.relu(), z.relu().argmax(1)), 7, [2, 3, 4]),
    "a 1-norm": (lambda z: z.norm(p=1, dim=1), 7, [9]),
    "a sorted pair": (lambda z: z[:, :2].sort(dim=1, descending=True).values, 2, [3, 2]),
    "upsampling": (
        lambda z: nn.Upsample(size=(1, 4), mode="bilinear")(z[None, None, :, :2].relu()),
        4,
        [2, 2.25, 2.75, 3],
    ),
}


@pytest.mark.parametrize("name", ONNX)
def test_from_onnx(name, tmp_path):
    source, outputs = ONNX[name]
    network = load(source, tmp_path)
    assert (pr.count_regions(network), network.scores.exact([2, 3])) == (7, outputs)


@pytest.mark.parametrize("name", TORCH)
def test_from_torch(name):
    rest, regions, outputs = TORCH[name]
    network = pr.from_torch(Function(lambda x: rest(x @ torch.tensor(W) + torch.tensor(B))), (2,))
    assert network.scores.exact([2, 3]) == outputs
    assert pr.count_regions(network) == regions


def test_gzipped(tmp_path):
    (tmp_path / "m.onnx.gz").write_bytes(gzip.compress(lines(*HIDDEN, outputs="h").SerializeToString()))
    assert pr.load(tmp_path / "m.onnx.gz") == pr.Network([pr.ReLU(W.T, B)])


def test_the_probability_of_one_class_keeps_its_decision_boundary():
    """The scores are 5 and x, so the second class wins from x = 5 on, and not from 0 on."""
    source = Function(lambda x: torch.cat([0 * x + 5, (x + 100).relu() - 100], 1).softmax(1)[:, 1])
    network = pr.from_torch(source, (1,))
    assert [pr.count_boundary_pieces(network, pr.Box([-1], [end])) for end in (1, 6)] == [0, 1]
