"""A first axis of fixed size is a batch just where its rows are independent and treated alike."""

import numpy as np
import polyregions as pr
import pytest
from onnx import helper
from onnx_models import FLOAT, load, model, node, random, run
from polyregions._readers.onnx import batch
from test_onnx_operations import CASES, STATISTICS, body, input_shape

LINES = {"w": [[1.0, 0, 1], [0, 1, 1]], "b": [0.0, 0, -1]}
LAYER = [node("Gemm", "x,w,b", "z"), node("Relu", "z", "h")]
THREE_LINES = pr.Network([pr.ReLU([[1, 0], [0, 1], [1, 1]], [0, 0, -1])])


def assert_rows_agree(network, source):
    x = 3 * random(*input_shape(source))
    np.testing.assert_allclose(network(x.reshape(-1, network.inputs)).ravel(), run(source, x), 1e-4, 1e-4)


@pytest.mark.parametrize("check", [True, False])
def test_a_batch_of_three_has_the_regions_of_one_row(check, tmp_path):
    network = load(model(LAYER, (3, 2), outputs="h", **LINES), tmp_path, check=check)
    assert network == THREE_LINES and pr.count_regions(network, threads=1) == 7


def convolutional(rows, pruned):
    kernels, weights = random(4, 2, 3, 3), random(16, 3)
    if pruned:
        kernels[1::2], weights[4:8], weights[:, 0] = 0, 0, 0
    nodes = [
        node("Conv", "x,k", "c", pads=[1, 1, 1, 1]),
        node("BatchNormalization", "c,s,b,m,v", "n"),
        node("PRelu", "n,slopes", "h"),
        node("MaxPool", "h", "p", kernel_shape=[2, 2], strides=[2, 2]),
        node("Reshape", "p,flat", "f"),
        node("MatMul", "f,w", "z"),
        node("Clip", "z,low,high", "r"),
        node("Add", "r,z"),
    ]
    constants = {"k": kernels, "w": weights, "slopes": random(4, 1, 1), "low": 0.0, "high": 6.0}
    return model(nodes, (rows, 2, 4, 4), flat=[rows, 16], **constants, **STATISTICS)


@pytest.mark.parametrize("pruned", [False, True])
def test_a_batch_that_a_reshape_names_gives_the_network_of_a_batch_of_one(pruned, tmp_path):
    network = load(convolutional(3, pruned), tmp_path)
    assert network == load(convolutional(1, pruned), tmp_path)
    assert_rows_agree(network, convolutional(3, pruned))


BATCHES = {
    "time first": model(
        [
            node("Transpose", "x", "t"),
            node("MatMul", "v,t", "p"),
            node("Abs", "p", "a"),
            node("Transpose", "a"),
        ],
        (3, 2),
        v=random(4, 2),
    ),
    "flat, with zeros": model(
        [node("Reshape", "x,s", "f"), node("MatMul", "f,v", "p"), node("Relu", "p")],
        (3, 2),
        s=[1, 6],
        v=np.kron(np.eye(3), random(2, 4)),
    ),
    "a bias for each row": model(LAYER, (3, 2), outputs="h", w=LINES["w"], b=[LINES["b"]] * 3),
    "row by row": model(
        node(
            "Scan",
            "x",
            body=body([node("Mul", "e,c", "p"), node("Relu", "p", "r")], "e", "r"),
            num_scan_inputs=1,
        ),
        (3, 2),
        c=random(2),
    ),
}


@pytest.mark.parametrize("name", BATCHES)
def test_other_batches(name, tmp_path):
    network = load(BATCHES[name], tmp_path)
    assert network.input_shape == (2,)
    assert_rows_agree(network, BATCHES[name])


WHOLES = {
    "a mean of the rows": ([node("ReduceMean", "h,a", "m"), node("Sub", "h,m")], {"a": [0]}),
    "a maximum of the rows": ([node("ReduceMax", "h,a")], {"a": [0]}),
    "one row": ([node("Gather", "h,i")], {"i": [1]}),
    "a bias that differs in its last bit": ([node("Add", "h,c")], {"c": [[1.0], [1], [1 + 2.0**-23]]}),
    "a slope for each row": ([node("Neg", "h", "n"), node("PRelu", "n,c")], {"c": [[0.5], [0.5], [0.25]]}),
    "a tiny weight between rows": ([node("MatMul", "c,h")], {"c": np.eye(3) + 1e-30 * np.eye(3, k=1)}),
}


@pytest.mark.parametrize("name", WHOLES)
def test_rows_that_interact_or_differ_are_one_input(name, tmp_path):
    nodes, constants = WHOLES[name]
    source = model([*LAYER, *nodes], (3, 2), **LINES, **constants)
    network = load(source, tmp_path)
    assert network.input_shape == (3, 2)
    assert_rows_agree(network, source)


@pytest.mark.parametrize(("rows", "shape"), [(3, (3,)), (1, (7,))])
def test_several_inputs_must_all_have_the_batch(rows, shape, tmp_path):
    source = model(node("Sub", "x,other"), (3, 2))
    source.graph.input.append(helper.make_tensor_value_info("other", FLOAT, (rows, 1)))
    network = load(source, tmp_path)
    assert network.input_shape == shape
    assert network._input_names == (("x", shape[0] - 1), ("other", 1))
    assert network.exact([1, 2, 10] if rows == 3 else [1, 2, 3, 4, 5, 6, 10])[:2] == [-9, -8]


def test_rows_that_differ_only_far_away_are_not_taken_for_a_batch(tmp_path):
    nodes = [node("Sub", "x,far", "z"), node("Relu", "z")]
    with pytest.raises(pr.UnsupportedError, match=r"cannot be decided.*export the model with"):
        load(model(nodes, (2, 2), far=[[1e20], [1e21]]), tmp_path)


def test_too_large_a_batch_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(batch, "MAX_WEIGHTS", 100)
    with pytest.raises(pr.UnsupportedError, match=r"over 100 weights.*export the model with"):
        load(convolutional(3, pruned=False), tmp_path)


@pytest.mark.parametrize(
    "name", ["gemm", "hard sigmoid", "max of three", "global average", "pad and crop", "top two"]
)
def test_an_operation_on_a_batch(name, tmp_path):
    source = type(CASES[name])()
    source.CopyFrom(CASES[name])
    source.graph.input[0].type.tensor_type.shape.dim[0].dim_value = 2
    assert load(source, tmp_path) == load(CASES[name], tmp_path)


@pytest.mark.parametrize(
    ("nodes", "shape"),
    [
        ([node("Softmax", "h", axis=1)], (2,)),
        ([node("Softmax", "h", "p", axis=1), node("Gather", "p,i", axis=1)], (2,)),
        ([node("Sigmoid", "h")], (2,)),
        ([node("Softmax", "h", axis=0)], (3, 2)),
    ],
)
def test_an_ending_that_joins_the_rows_makes_them_one_input(nodes, shape, tmp_path):
    source = model([*LAYER, *nodes], (3, 2), **LINES, i=[2, 0])
    network = load(source, tmp_path)
    assert network.input_shape == shape and network.ending
    assert_rows_agree(network, source)


OF_EACH_ROW = {
    "softmax": [node("Softmax", "h")],
    "sigmoid": [node("Sigmoid", "h")],
    "argmax": [node("ArgMax", "h", axis=1)],
    "two probabilities of three": [node("Softmax", "h", "p"), node("Gather", "p,i", axis=1)],
    "one probability of two": [
        node("Gather", "h,i", "g", axis=1),
        node("Softmax", "g", "p"),
        node("Gather", "p,j", axis=1),
    ],
    "a softmax, transposed": [
        node("Transpose", "h", "t"),
        node("Softmax", "t", "p", axis=0),
        node("Transpose", "p"),
    ],
}


@pytest.mark.parametrize("name", OF_EACH_ROW)
def test_an_ending_of_each_row_is_the_ending_of_the_network(name, tmp_path):
    one, three = (model([*LAYER, *OF_EACH_ROW[name]], (rows, 2), i=[2, 0], j=[1], **LINES) for rows in (1, 3))
    network = load(three, tmp_path)
    assert network.ending and network == load(one, tmp_path)
    assert_rows_agree(network, three)


def test_constant_scores_belong_to_the_row_of_their_softmax(tmp_path):
    nodes = [node("Transpose", "x", "t"), node("MatMul", "w,t", "z"), node("Add", "z,b", "s")]
    nodes += [node("Softmax", "s", "p", axis=0), node("Transpose", "p")]
    source = model(nodes, (3, 2), w=[[1.0, 2], [0, 0], [0, 0]], b=[[0.0], [1], [2]])
    network = load(source, tmp_path)
    assert network.input_shape == (2,)
    assert_rows_agree(network, source)
