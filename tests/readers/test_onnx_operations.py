"""Each ONNX operation against ONNX Runtime, or against NumPy in the opsets that it no longer runs."""

import copy
from fractions import Fraction

import numpy as np
import onnx
import polyregions as pr
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from onnx import TensorProto, helper, numpy_helper
from onnx_models import FLOAT, INT64, load, model, node, older, onnxruntime, random, run

IMAGE = (1, 4, 5, 6)
STATISTICS = {"s": random(4), "b": random(4)[::-1], "m": random(2, 4)[0], "v": random(2, 4)[1] ** 2}
BIG = 2**63 - 1


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("onnx")


def input_shape(source):
    return [side.dim_value for side in source.graph.input[0].type.tensor_type.shape.dim]


def assert_agrees(source, folder):
    network, x = load(source, folder), 3 * random(*input_shape(source))
    np.testing.assert_allclose(network(x.ravel()), run(source, x), rtol=1e-4, atol=1e-4)


def branch(operation, source):
    result = helper.make_tensor_value_info(operation, FLOAT, None)
    return helper.make_graph([node(operation, source, operation)], operation, [], [result])


def body(nodes, inputs, outputs):
    """Values are floats, but for the step's number and the conditions."""
    types = {"i": INT64, "more": TensorProto.BOOL, "again": TensorProto.BOOL}
    inputs, outputs = (
        [
            helper.make_tensor_value_info(x, types.get(x, FLOAT), [] if x in types else None)
            for x in names.split(",")
        ]
        for names in (inputs, outputs)
    )
    return helper.make_graph(nodes, "body", inputs, outputs)


LOOP_BODY = body(
    [
        node("MatMul", "s,w", "p"),
        node("Less", "i,two", "again"),
        node("If", "again", "next", then_branch=branch("Abs", "p"), else_branch=branch("Neg", "p")),
    ],
    "i,more,s",
    "again,next,p",
)
SCAN_BODY = body(
    [node("MatMul", "s,w", "p"), node("Add", "p,e", "z"), node("Relu", "z", "next")], "s,e", "next,z"
)
CASES = {
    "gemm": model(node("Gemm", "x,w,c", alpha=0.3, beta=-1.7), (1, 3), w=random(3, 4), c=random(4)),
    "gemm without c": model(node("Gemm", "x,w", transB=1), (1, 3), 11, w=random(4, 3)),
    "gemm from the left": model(node("Gemm", "w,x,x", transA=1), (1, 3), w=random(1, 2)),
    "gemm of transposes": model(node("Gemm", "w,x", transA=1, transB=1), (1, 3), w=random(3, 2)),
    "matmul of vectors": model(node("MatMul", "x,w"), (3,), w=random(3)),
    "matmul, broadcast": model(node("MatMul", "x,w"), (1, 2, 3), w=random(4, 1, 3, 5)),
    "matmul from the left": model(node("MatMul", "w,x"), IMAGE, w=random(2, 5)),
    "vector times matrices": model(node("MatMul", "w,x"), IMAGE, w=random(5)),
    "add, broadcast both ways": model(node("Add", "c,x"), (1, 3), c=random(2, 1)),
    "constant minus input": model(node("Sub", "c,x"), IMAGE, c=random(6)),
    "input minus itself": model(node("Sub", "x,x"), IMAGE),
    "mul": model(node("Mul", "c,x"), IMAGE, c=random(4, 1, 1)),
    "div": model(node("Div", "x,c"), IMAGE, c=3.0),
    "sum": model(node("Sum", "c,c,x,x"), IMAGE, c=random(6)),
    "mean": model(node("Mean", "x,c,x"), IMAGE, c=random(*IMAGE)),
    "neg and abs": model([node("Abs", "x", "a"), node("Neg", "a")], IMAGE),
    "leaky, default": model(node("LeakyRelu"), IMAGE),
    "leaky": model(node("LeakyRelu", alpha=-2.5), IMAGE),
    "prelu by channel": model(node("PRelu", "x,s"), IMAGE, s=random(4, 1, 1)),
    "prelu by last axis": model(node("PRelu", "x,s"), (1, 4, 4), 9, s=random(4)),
    "clip by attributes": model(node("Clip", min=-1.0, max=2.0), IMAGE, 10),
    "clip by one attribute": model(node("Clip", max=2.0), IMAGE, 10),
    "clip above": model(node("Clip", "x,,h"), IMAGE, h=0.5),
    "clip below": model(node("Clip", "x,l"), IMAGE, l=0.5),
    "clip, crossed": model(node("Clip", "x,l,h"), IMAGE, l=2.0, h=1.0),
    "clip by nothing": model(node("Clip"), IMAGE),
    "hard sigmoid": model(node("HardSigmoid"), IMAGE),
    "max of three": model([node("Neg", "x", "n"), node("Max", "x,c,n")], IMAGE, c=random(6)),
    "min with a number": model(node("Min", "c,x"), (1, 3), c=[[[0.5]]]),
    "min with a vector": model(node("Min", "x,c"), IMAGE, c=random(6)),
    "reduce max by attribute": model(node("ReduceMax", axes=[-1, 1], keepdims=0), IMAGE, 13),
    "reduce min by input": model(node("ReduceMin", "x,a"), IMAGE, 18, a=[2]),
    "reduce mean of all": model(node("ReduceMean"), IMAGE, 18),
    "reduce sum of nothing": model(node("ReduceSum", noop_with_empty_axes=1), IMAGE),
    "global average": model(node("GlobalAveragePool"), IMAGE),
    "global max": model(node("GlobalMaxPool"), IMAGE),
    "batch norm": model(node("BatchNormalization", "x,s,b,m,v", epsilon=0.1), IMAGE, **STATISTICS),
    "batch norm of a vector": model(node("BatchNormalization", "x,s,b,m,v"), (1, 4), 9, **STATISTICS),
    "batch norm by entry": model(
        node("BatchNormalization", "x,s,s,s,v", spatial=0), (1, 2, 3), 7, s=random(2, 3), v=random(2, 3) ** 2
    ),
    "transposed convolution": model(
        node("ConvTranspose", "x,w,b", group=2, strides=[2, 3], pads=[1, 0, 0, 2], output_padding=[1, 0]),
        IMAGE,
        w=random(4, 3, 2, 3),
        b=random(6),
    ),
    "dropout": model(node("Dropout", "x", "y,mask", ratio=0.5), IMAGE, 10),
    "dropout by inputs": model(node("Dropout", "x,r,t"), IMAGE, r=0.5, t=False),
    "reshape": model([node("Reshape", "x,s", "r"), node("Transpose", "r")], IMAGE, s=[0, 0, -1, 3]),
    "flatten": model([node("Flatten", "x", "f", axis=-1), node("Transpose", "f")], IMAGE),
    "flatten at the end": model([node("Flatten", "x", "f", axis=4), node("Concat", "f,f", axis=1)], IMAGE),
    "squeeze by attribute": model(
        [node("Unsqueeze", "x", "u", axes=[-1, 1]), node("Squeeze", "u", "s"), node("Transpose", "s")],
        IMAGE,
        11,
    ),
    "concat": model([node("Relu", "x", "r"), node("Concat", "r,c,x", axis=-2)], IMAGE, c=random(1, 4, 1, 6)),
    "split, uneven": model(node("Split", "x", "a,y", axis=2, num_outputs=2), IMAGE, outputs="y,a"),
    "split by attribute": model(node("Split", "x", "a,y", axis=-1, split=[1, 5]), IMAGE, 11),
    "split evenly": model(node("Split", "x", "a,y,b", axis=3), IMAGE, 13),
    "slice by attributes": model(node("Slice", starts=[0, 1], ends=[9, -1]), IMAGE, 9),
    "slice backwards": model(
        node("Slice", "x,s,e,a,t"), IMAGE, s=[-1, 1], e=[-BIG, BIG], a=[-1, 1], t=[-2, 2]
    ),
    "slice from before the start": model(node("Slice", "x,s,e,a,t"), IMAGE, s=[-9], e=[-99], a=[2], t=[-1]),
    "gather": model(node("Gather", "x,i", axis=2), IMAGE, i=[[0, -1], [2, 2]]),
    "expand and tile": model(
        [node("Expand", "x,s", "e"), node("Tile", "e,r")], (1, 3), s=[2, 1, 1], r=[1, 2, 2]
    ),
    "pad by attributes": model(node("Pad", pads=[0, 0, 1, 2, 0, 0, 0, 1], value=1.5), IMAGE, 10),
    "pad and crop": model(node("Pad", "x,p,v,a"), IMAGE, p=[-1, 2, 1, -3], v=0.5, a=[-1, 2]),
    **{
        f"pad, {mode}": model(node("Pad", "x,p", mode=mode), IMAGE, p=[0, 0, 2, 1, 0, 0, 3, 0])
        for mode in ("reflect", "edge", "wrap")
    },
    **{
        f"depth to space, {mode}": model(node("DepthToSpace", blocksize=2, mode=mode), (1, 8, 2, 3))
        for mode in ("DCR", "CRD")
    },
    "space to depth": model(node("SpaceToDepth", blocksize=2), (1, 2, 4, 6)),
    "a shape computed from the input": model(
        [
            node("Shape", "x", "s", start=1),
            node("Constant", "", "k", value_ints=[0]),
            node("Gather", "s,k", "channels"),
            node("Cast", "channels", "f", to=FLOAT),
            node("Div", "f,two", "h"),
            node("Cast", "h", "half", to=INT64),
            node("Div", "minus_three,half", "rest"),  # towards zero, so -1
            node("Concat", "half,rest", "t", axis=0),
            node("Reshape", "x,t", "r"),
            node("Transpose", "r"),
        ],
        IMAGE,
        two=2.0,
        minus_three=[-3],
    ),
    "weights computed from constants": model(
        [
            node("ConstantOfShape", "s", "c", value=numpy_helper.from_array(np.float32([2]))),
            node("Sqrt", "c", "r"),
            node("Mul", "w,r", "p"),
            node("Transpose", "p", "t"),
            node("MatMul", "x,t"),
        ],
        (1, 3),
        s=[4, 3],
        w=random(4, 3),
    ),
    "clip by the input": model([node("Neg", "x", "n"), node("Clip", "c,n,x")], (1,), c=0.5),
    "clip from above by the input": model(node("Clip", "c,d,x"), (1,), c=0.5, d=0.75),
    "gemm of constants": model(node("Gemm", "w,w,x", alpha=0.5), (1, 2), w=random(2, 2)),
    "norm pooling": model(node("LpPool", p=1, kernel_shape=[2, 3], pads=[1, 0, 0, 1]), IMAGE),
    "thresholded at zero": model(node("ThresholdedRelu", alpha=0.0), IMAGE),
    "top two": model(node("TopK", "x,k", "y,i", axis=2, largest=0), IMAGE, k=[2]),
    "first power": model(node("Pow", "x,c"), IMAGE, c=1.0),
    "lower triangle": model(node("Trilu", "x,k", upper=0), IMAGE, k=1),
    "einsum with a diagonal": model(
        node("Einsum", "w,x,v", equation="kc,...cii,i"), (1, 4, 3, 3), w=random(2, 4), v=random(3)
    ),
    "no number is NaN": model([node("IsNaN", "x", "n"), node("Where", "n,c,x")], IMAGE, c=0.0),
    "a choice that does not jump": model(
        [node("Less", "x,c", "t"), node("Sub", "x,c", "d"), node("Mul", "d,s", "m"), node("Where", "t,m,d")],
        IMAGE,
        c=0.25,
        s=random(6),
    ),
    "old resize": model(node("Resize", "x,s"), IMAGE, 10, s=[1, 1, 0.6, 1.5]),
    "resize by a scale that is rounded down": model(
        node("Resize", "x,,s", mode="linear"), (1, 10), s=[1, 0.7]
    ),
    **{
        f"recurrent, {direction}": model(
            [
                node("Transpose", "x", "t", perm=[1, 0, 2]),
                node(
                    "RNN", "t,w,r,b,,h", "y,l", activations=["Relu"] * n, direction=direction, hidden_size=2
                ),
            ],
            (1, 3, 4),
            outputs="y,l",
            **{"w": random(n, 2, 4), "r": random(n, 2, 2), "b": random(n, 4), "h": random(n, 1, 2)},
        )
        for direction, n in (("reverse", 1), ("bidirectional", 2))
    },
    "sequences": model(
        [
            node("SplitToSequence", "x", "s", axis=1, keepdims=0),
            node("SequenceAt", "s,i", "a"),
            node("Relu", "a", "r"),
            node("SequenceErase", "s", "e"),
            node("SequenceInsert", "e,r,i", "t"),
            node("ConcatFromSequence", "t", axis=-1, new_axis=1),
        ],
        IMAGE,
        i=-2,
    ),
    "a branch that a shape decides": model(
        [
            node("Neg", "x", "n"),
            node("Size", "x", "s"),
            node("Greater", "s,k", "large"),
            node("If", "large", then_branch=branch("Relu", "n"), else_branch=branch("Sin", "x")),
        ],
        IMAGE,
        k=5,
    ),
    **{
        f"a loop {how}": model(
            node("Loop", inputs, "y,all", body=LOOP_BODY),
            (1, 3),
            opset,
            outputs="y,all",
            n=5,
            go=True,
            two=2,
            w=random(3, 3),
        )
        for how, inputs, opset in (("that stops itself", "n,go,x", 21), ("of two steps", "two,go,x", 11))
    },
    "a scan": model(
        node(
            "Scan",
            "h,x",
            "y,all",
            body=SCAN_BODY,
            num_scan_inputs=1,
            scan_input_axes=[-1],
            scan_input_directions=[1],
            scan_output_axes=[1],
        ),
        (1, 3, 4),
        outputs="y,all",
        h=random(1, 3),
        w=random(3, 3),
    ),
    "regions of interest": model(
        node("MaxRoiPool", "x,r", pooled_shape=[2, 3], spatial_scale=0.5),
        IMAGE,
        r=[[0.0, 1, 2, 9, 8], [0, 0, 0, 3, 1]],
    ),
    "old names of grid sampling": model(
        node("GridSample", "x,g", mode="bicubic"), (1, 1, 3, 3), 16, g=random(1, 2, 2, 2)
    ),
    "doubles": model(node("MatMul", "x,w"), (1, 3), dtype=np.float64, w=random(3, 2) / np.float64(3)),
}


if older(onnxruntime, "1.24.1"):  # which fails on it
    del CASES["reduce sum of nothing"]


@pytest.mark.parametrize("name", CASES)
def test_operation_agrees_with_the_runtime(name, folder):
    assert_agrees(CASES[name], folder)


@st.composite
def windows(draw, dilate=True):
    """An input shape, and the attributes of a window that fits into it."""
    axes = draw(st.integers(1, 3))

    def for_each_axis(low, high):
        return [draw(st.integers(low, high)) for _ in range(axes)]

    kernel = for_each_axis(1, 3)
    attributes = {"kernel_shape": kernel, "strides": for_each_axis(1, 3)}
    mode = draw(st.sampled_from(["NOTSET", "NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"]))
    if mode.startswith("SAME"):  # the runtime then ignores dilations, and pads negatively for long strides
        attributes["strides"] = list(map(min, attributes["strides"], kernel))
    elif dilate:
        attributes["dilations"] = for_each_axis(1, 2)
    if mode == "NOTSET":
        attributes["pads"] = [draw(st.integers(0, size - 1)) for size in kernel * 2]
    else:
        attributes["auto_pad"] = mode
    return (1, 2, *for_each_axis(5, 6)), attributes


@given(windows(), st.sampled_from([1, 2]), st.sampled_from([8, 11, 22]))
def test_convolutions(folder, window, groups, opset):
    shape, attributes = window
    kernels = random(4, 2 // groups, *attributes["kernel_shape"])
    convolution = node("Conv", "x,w,b", group=groups, **attributes)
    assert_agrees(model(convolution, shape, opset, w=kernels, b=random(4)), folder)


@given(windows(), st.booleans())
def test_max_pooling(folder, window, ceil):
    shape, attributes = window
    assert_agrees(model(node("MaxPool", ceil_mode=ceil, **attributes), shape, 22), folder)


@given(windows(), st.booleans(), st.booleans())
def test_average_pooling(folder, window, ceil, count_padding):
    shape, attributes = window
    assume(not (count_padding and older(onnxruntime, "1.25.0")))  # it miscounts uneven padding
    pooling = node("AveragePool", ceil_mode=ceil, count_include_pad=count_padding, **attributes)
    assert_agrees(model(pooling, shape, 22), folder)


def test_same_padding_allows_for_dilation_as_the_specification_says(folder):
    pooling = node("AveragePool", kernel_shape=[2], dilations=[2], auto_pad="SAME_UPPER")
    network = load(model(pooling, (1, 1, 4), 22), folder, check=False)  # the runtime ignores it
    assert network.exact([1, 2, 4, 8]) == [2, Fraction(5, 2), 5, 4]


def test_padding_never_wins_a_maximum(folder):
    network = load(model(node("MaxPool", kernel_shape=[2], strides=[2], pads=[1, 1]), (1, 1, 4)), folder)
    assert network.exact([-1, -3, -2, -4]) == [-1, -2, -4]
    assert network.pattern([-1, -3, -2, -4]).tolist() == [0, 1, 0]


X, PER_CHANNEL = random(1, 3, 3), random(3)
OLD_CASES = {
    "add along an axis": (node("Add", "x,c", broadcast=1, axis=1), 6, X + PER_CHANNEL[:, None]),
    "mul by a suffix": (node("Mul", "x,c", broadcast=1, consumed_inputs=[0]), 1, X * PER_CHANNEL),
    "prelu by channel": (node("PRelu", "x,c"), 6, np.where(X > 0, X, X * PER_CHANNEL[:, None])),
    "concat on axis 1": (node("Concat", "x,x"), 1, np.concatenate([X, X], 1)),
    "reshape by attribute": (node("Reshape", shape=[0, 9]), 1, X),
    "pad by paddings": (node("Pad", paddings=[0, 0, 1, 0, 0, 0]), 1, np.pad(X, [(0, 0), (0, 0), (1, 0)])),
    "cast by name": (node("Cast", to="DOUBLE"), 1, X),
    "dropout in test mode": (node("Dropout", is_test=1), 6, X),
}


@pytest.mark.parametrize("name", OLD_CASES)
def test_opsets_before_7(name, folder):
    operation, opset, expected = OLD_CASES[name]
    network = load(model(operation, X.shape, opset, c=PER_CHANNEL), folder)
    np.testing.assert_allclose(network(X.ravel()), expected.ravel(), rtol=1e-6)


def test_sparse_weights(folder):
    values, indices = numpy_helper.from_array(np.float32([5, 7]), "w"), np.array([[0, 1], [2, 0]])
    source = model(node("MatMul", "x,w"), (1, 3))
    source.graph.sparse_initializer.append(
        helper.make_sparse_tensor(values, numpy_helper.from_array(indices), [3, 2])
    )
    assert load(source, folder).layers == (pr.Linear([[0, 0, 7], [5, 0, 0]]),)


SMALL_TYPES = [
    "BFLOAT16",
    "FLOAT16",
    "FLOAT8E4M3FN",
    "FLOAT8E4M3FNUZ",
    "FLOAT8E5M2",
    "FLOAT8E5M2FNUZ",
    "FLOAT4E2M1",
]


@pytest.mark.parametrize("external", [False, True])
@pytest.mark.parametrize("kind", SMALL_TYPES)
def test_weights_of_small_types_keep_their_values(kind, external, tmp_path):
    weights = np.array([[1.0], [-1.5], [0.5]]).astype(
        helper.tensor_dtype_to_np_dtype(getattr(TensorProto, kind))
    )
    source = model([node("Cast", "w", "v", to=FLOAT), node("MatMul", "x,v")], (1, 3), 23)
    source.graph.initializer.append(numpy_helper.from_array(weights, "w"))
    onnx.save(source, tmp_path / "m.onnx", save_as_external_data=external, size_threshold=0)
    assert pr.load(tmp_path / "m.onnx").layers == (pr.Linear([[1, -1.5, 0.5]]),)


def test_a_model_in_bfloat16(folder):
    kind = helper.tensor_dtype_to_np_dtype(TensorProto.BFLOAT16)
    source = model([node("MatMul", "x,w", "z"), node("Relu", "z")], (1, 2), dtype=kind, w=[[1.0], [-0.375]])
    assert load(source, folder).layers == (pr.ReLU([[1, -0.375]]),)


def test_a_constant_is_cast_like_the_input(folder):
    nodes = [node("CastLike", "one,x", "a"), node("CastLike", "four,x", "b"), node("Div", "a,b", "c")]
    assert load(model([*nodes, node("Mul", "x,c")], (1, 1), one=1, four=4), folder).exact([1]) == [0.25]


def test_resizing_has_exact_weights(folder):
    resize = node("Resize", "x,,,s", mode="linear", coordinate_transformation_mode="align_corners")
    assert load(model(resize, (1, 2), s=[1, 4]), folder).exact([0, 1]) == [Fraction(k, 3) for k in range(4)]


def test_nothing_is_composed_in_floats(folder):
    nodes = [
        node("Div", "x,three", "a"),
        node("Add", "a,tenth", "b"),
        node("Gemm", "b,w,tenth", "c", alpha=0.3, beta=0.7),
        node("Gemm", "c,w", "d"),
        node("Add", "d,c", "e"),
        node("ReduceMean", "e"),
    ]
    w = random(3, 3)
    network = load(model(nodes, (1, 3), three=3.0, tenth=0.1, w=w), folder)
    tenth, alpha, beta = (Fraction(float(np.float32(value))) for value in (0.1, 0.3, 0.7))
    x, w = np.array([Fraction(1, 7), 2, -5]), np.vectorize(Fraction)(w.astype(float))
    c = alpha * ((x * Fraction(1, 3) + tenth) @ w) + beta * tenth
    assert network.exact(x) == [sum(c @ w + c) / 3]


def on_a_constant(source, x):
    """The model with x stored in it. Its outputs are then scaled by a new input."""
    result = copy.deepcopy(source)
    graph, element = result.graph, source.graph.input[0].type.tensor_type.elem_type
    graph.initializer.append(numpy_helper.from_array(x.astype(helper.tensor_dtype_to_np_dtype(element)), "x"))
    graph.input[0].CopyFrom(helper.make_tensor_value_info("scale", element, [1]))
    for output in graph.output:
        old = {"broadcast": 1} if source.opset_import[0].version < 7 else {}
        graph.node.append(node("Mul", f"{output.name},scale", f"scaled {output.name}", **old))
        output.name = f"scaled {output.name}"
    return result


CHANGED_SINCE = {
    "softmax of rows": model(node("Softmax", axis=-3), IMAGE, 11),
    "log-softmax of rows": model(node("LogSoftmax"), IMAGE, 9),
    "hardmax of rows": model(node("Hardmax", axis=2), IMAGE, 11),
    "norm along an attribute": model(node("ReduceL2", axes=[1]), IMAGE, 11),
}


@pytest.mark.parametrize("name", CASES | CHANGED_SINCE)
def test_operation_on_a_constant(name, folder):
    source = (CASES | CHANGED_SINCE)[name]
    x = 3 * random(*input_shape(source))
    network = load(on_a_constant(source, x), folder, check=False)
    np.testing.assert_allclose(network([1]), run(source, x), rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("name", OLD_CASES)
def test_operation_on_a_constant_before_opset_7(name, folder):
    operation, opset, expected = OLD_CASES[name]
    network = load(on_a_constant(model(operation, X.shape, opset, c=PER_CHANNEL), X), folder, check=False)
    np.testing.assert_allclose(network([1]), expected.ravel(), rtol=1e-6)
