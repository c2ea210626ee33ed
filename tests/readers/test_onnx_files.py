"""ONNX models as wholes: their layers, their inputs and outputs, their files, and what is refused."""

import sys

import numpy as np
import onnx
import polyregions as pr
import pytest
from onnx import helper
from onnx_models import FLOAT, INT64, load, model, node, random, run
from polyregions._readers.onnx import control_flow, layers
from polyregions._readers.symbolic import operations
from test_onnx_operations import body

W0, B0, W1 = random(3, 4), random(4), random(4, 2)
MLP = pr.Network([pr.ReLU(W0.T, B0), pr.Linear(W1.T)])


def mlp(*ending, shape=("batch", 3), **options):
    """Its logits are z, and `ending` leads from there to y."""
    nodes = [node("MatMul", "x,w0", "p"), node("Add", "p,b0", "a"), node("Relu", "a", "h")]
    nodes += [node("Gemm", "h,w1", "z"), *(ending or [node("Identity", "z")])]
    return model(nodes, shape, w0=W0, b0=B0, w1=W1, **options)


def kinds(network):
    return [type(layer).__name__ for layer in network.layers]


def test_a_plain_mlp_becomes_exactly_its_layers(tmp_path):
    assert load(mlp(), tmp_path) == MLP


def test_nodes_may_come_in_any_order(tmp_path):
    source = mlp()
    source.graph.node.reverse()
    assert load(source, tmp_path) == MLP


def test_unused_nodes_add_no_units_and_are_not_refused(tmp_path):
    unused = [node("Tanh", "h", "t"), node("Relu", "z", "r"), node("Shape", "r", "s")]
    assert load(mlp(*unused, node("Reshape", "z,s")), tmp_path) == MLP


def test_a_layer_that_is_read_with_zero_weights_keeps_its_units(tmp_path):
    source = model([node("Relu", "x", "h"), node("MatMul", "h,w")], (1, 2), w=np.zeros((2, 1)))
    assert kinds(load(source, tmp_path)) == ["ReLU", "Linear"]


def test_a_convolution_stays_sparse_and_shapes_cost_no_layer(tmp_path):
    nodes = [
        node("Transpose", "x", "t", perm=[0, 3, 1, 2]),
        node("Pad", "t,p", "padded"),
        node("Conv", "padded,w", "c"),
        node("Relu", "c", "h"),
        node("MaxPool", "h", "m", kernel_shape=[2, 2], strides=[2, 2]),
        node("Flatten", "m"),
    ]
    network = load(model(nodes, (1, 8, 8, 2), p=[0, 0, 1, 1, 0, 0, 1, 1], w=random(3, 2, 3, 3)), tmp_path)
    assert kinds(network) == ["ReLU", "Maxout"]
    assert network.input_shape == (8, 8, 2)
    assert [len(layer.weights.data) for layer in network.layers] == [3 * 2 * 22**2, 3 * 64]


def test_a_residual_sum_is_a_skip_connection(tmp_path):
    nodes = [node("Relu", "x", "h"), node("MatMul", "h,w", "p"), node("Add", "p,x", "s"), node("Abs", "s")]
    network = load(model(nodes, (1, 2), w=[[1.0, 2.0], [3.0, 4.0]]), tmp_path)
    assert network.layers[1:] == (pr.Abs([[1, 0, 1, 3], [0, 1, 2, 4]], sources=[0, 1]),)


def test_several_inputs_are_joined_in_order(tmp_path):
    source = model(node("Sub", "other,x"), (1, 2))
    source.graph.input.append(helper.make_tensor_value_info("other", FLOAT, (1, 1)))
    assert load(source, tmp_path).exact([1, 2, 10]) == [9, 8]


def test_local_functions_are_expanded(tmp_path):
    source = mlp()
    source.graph.node[2].op_type, source.graph.node[2].domain = "Rectify", "mine"
    source.functions.append(
        helper.make_function("mine", "Rectify", ["x"], ["y"], [node("Relu")], source.opset_import)
    )
    source.opset_import.append(helper.make_opsetid("mine", 1))
    assert load(source, tmp_path) == MLP
    source.functions[0].node[0].CopyFrom(node("Rectify", domain="mine"))
    with pytest.raises(pr.FormatError, match="'Rectify' calls itself"):
        load(source, tmp_path)


@pytest.mark.parametrize(
    "ending",
    [
        [node("Softmax", "z")],
        [node("LogSoftmax", "z")],
        [node("Sigmoid", "z", "s"), node("Flatten", "s", "f"), node("Identity", "f")],
        [node("Softmax", "z", "s"), node("Log", "s")],
    ],
)
def test_a_final_softmax_is_the_ending(ending, tmp_path):
    network = load(mlp(*ending), tmp_path)
    assert network.scores == MLP and network.ending.endswith(ending[0].op_type.lower()[-7:])


def test_an_empty_position_in_a_sequence_is_refused(tmp_path):
    source = mlp(node("SequenceConstruct", "z", "s"), node("SequenceAt", "s,i"), i=np.zeros(0, np.int64))
    with pytest.raises(pr.FormatError, match="a position is one integer"):
        load(source, tmp_path)


def test_an_endless_loop_is_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr(control_flow, "MAX_NODES", 100)
    with pytest.raises(pr.UnsupportedError, match=r"Loop \(node 4.*nodes, and the limit is 100"):
        load(mlp(node("Loop", ",t,z", body=body([], "i,more,s", "more,s")), t=True), tmp_path)


UNSUPPORTED = {
    r"Sin \(node 4, 'wave'\).*supported.*Relu": mlp(node("Sin", "z", name="wave")),
    r"Softmax \(node 4, 's'\).*very end": mlp(node("Softmax", "z", "s"), node("Relu", "s")),
    r"Tanh \(node 4, 's'\).*very end": mlp(node("Tanh", "z", "s"), node("Add", "s,z"), outputs="s,y"),
    r"QuantizeLinear.*only weights": mlp(node("QuantizeLinear", "z,c"), c=0.5),
    r"RandomUniformLike.*random": mlp(node("RandomUniformLike", "c", "r"), node("Add", "z,r"), c=[1.0]),
    r"OneHot.*the limit is": mlp(
        node("OneHot", "i,n,c", "r"), node("Add", "z,r"), i=[0], n=10**12, c=[0.0, 1]
    ),
    r"Loop \(node 4.*condition must not depend": mlp(
        node("Loop", "n,t,z", body=body([node("Less", "s,z", "again")], "i,more,s", "again,s")), n=3, t=True
    ),
    r"Log \(node 4": mlp(node("Log", "z")),
    r"Mul \(node 4.*product of two": mlp(node("Mul", "z,z")),
    r"Div \(node 4.*division by": mlp(node("Div", "c,z"), c=1.0),
    r"Cast \(node 4.*INT64": mlp(node("Cast", "z", to=INT64)),
    r"Relu \(node 4.*no attribute 'alpha'": mlp(node("Relu", "z", alpha=0.1)),
    r"Relu \(node 4.*domain 'com.example'": mlp(node("Relu", "z", domain="com.example")),
    r"PRelu \(node 4.*'slope' must not depend": mlp(node("PRelu", "z,z")),
    r"Dropout \(node 4.*training": mlp(node("Dropout", "z,,t"), t=True),
    r"BatchNormalization.*training": mlp(
        node("BatchNormalization", "z,c,c,c,c", training_mode=1), c=[1.0] * 2
    ),
    r"'y' is an extra output of MaxPool": model(node("MaxPool", "x", "m,y", kernel_shape=[2]), (1, 1, 4)),
    r"Expand \(node 4.*the limit is": mlp(node("Expand", "z,s"), s=[10**6, 10**6, 1, 1]),
    r"only its first axis": mlp(shape=(1, "width")),
    r"type INT64": model(node("Identity"), (1, 3), dtype=np.int64),
    r"opset 999": mlp(opset=999),
    r"does not depend on the input": model(node("Identity", "c"), (1, 3), c=1.0),
}


@pytest.mark.parametrize("message", UNSUPPORTED)
def test_refusals_give_the_name_and_position(message, tmp_path):
    with pytest.raises(pr.UnsupportedError, match=f"model.onnx: .*{message}"):
        load(UNSUPPORTED[message], tmp_path)


INVALID = {
    r"MatMul \(node 0.*\(1, 5\) and \(3, 4\)": mlp(shape=(1, 5)),
    r"Mul \(node 4.*\[1\]: nan": mlp(node("Mul", "z,c"), c=[1, np.nan]),
    r"Div \(node 4.*zero": mlp(node("Div", "z,c"), c=[1.0, 0.0]),
    r"'missing' is not defined": mlp(node("Add", "z,missing")),
    r"'z' is defined twice": mlp(node("Relu", "h", "z"), node("Relu", "z")),
    r"its own output": mlp(node("Add", "z,y")),
    r"'alpha' should be of type FLOAT": mlp(node("LeakyRelu", "z", alpha="big")),
    r"'kernel_shape' is missing": model(node("MaxPool"), (1, 1, 4)),
    r"one axis twice": mlp(node("Slice", "z,s,s,axes"), s=[0, 1], axes=[1, -1]),
    r"should be matrices": mlp(node("Gemm", "z,c"), c=[1.0, 2.0]),
    r"kernel does not fit": model(node("MaxPool", kernel_shape=[5]), (1, 1, 4)),
    r"wholly in the padding": model(node("MaxPool", kernel_shape=[2], pads=[2, 0]), (1, 1, 4)),
    r"variance plus epsilon": mlp(node("BatchNormalization", "z,c,c,c,c"), c=[-1.0, 1.0]),
}


@pytest.mark.parametrize("message", INVALID)
def test_invalid_models(message, tmp_path):
    with pytest.raises(pr.FormatError, match=f"model.onnx: .*{message}"):
        load(INVALID[message], tmp_path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not an ONNX model"),
        (mlp().SerializeToString()[:100], "cut short"),
        (b"version https://git-lfs", "Git LFS"),
    ],
    ids=["empty", "truncated", "pointer"],
)
def test_files_that_are_not_models(content, message, tmp_path):
    (tmp_path / "model.onnx").write_bytes(content)
    with pytest.raises(pr.FormatError, match=message):
        pr.load(tmp_path / "model.onnx")


@pytest.fixture
def external(tmp_path):
    """Load a model whose weights were saved beside it, but are said to be at some location."""
    folder = tmp_path / "model"
    folder.mkdir()
    onnx.save(mlp(), folder / "m.onnx", save_as_external_data=True, location="weights", size_threshold=0)
    source = onnx.load(folder / "m.onnx", load_external_data=False)
    (tmp_path / "outside").write_bytes((folder / "weights").read_bytes())
    (folder / "link").symlink_to(tmp_path / "outside")
    (folder / "short").write_bytes(b"1234")

    def load_from(location):
        for tensor in source.graph.initializer:
            next(entry for entry in tensor.external_data if entry.key == "location").value = location
        return load(source, folder)

    return load_from


def test_external_data_is_read_from_the_model_folder_only(external, tmp_path):
    assert external("weights") == MLP
    for location in ("../outside", str(tmp_path / "outside"), "link"):
        with pytest.raises(pr.FormatError, match="outside the model's folder"):
            external(location)
    for location, message in (
        ("absent", "should be a file"),
        (".", "should be a file"),
        ("short", "cut short"),
    ):
        with pytest.raises(pr.FormatError, match=message):
            external(location)


@pytest.mark.parametrize("inside", ["snapshot", "snapshot/onnx"])
def test_a_model_and_its_data_may_both_be_links_into_one_folder(inside, tmp_path):
    """As in Hugging Face's cache."""
    blobs, folder = tmp_path / "blobs", tmp_path / inside
    blobs.mkdir(), folder.mkdir(parents=True)
    path, data = folder / "m.onnx", folder / "data"
    onnx.save(mlp(), path, save_as_external_data=True, location="data", size_threshold=0)
    path.symlink_to(path.rename(blobs / "first"))
    data.symlink_to(data.rename(blobs / "second"))
    assert pr.load(path) == MLP
    original, source = path.read_bytes(), onnx.load(path, load_external_data=False)
    source.graph.initializer[0].external_data[0].value = str(blobs / "second")
    path.write_bytes(source.SerializeToString())
    with pytest.raises(pr.FormatError, match="outside the model's folder"):
        pr.load(path)
    path.write_bytes(original)
    data.unlink()
    data.symlink_to((blobs / "second").rename(tmp_path / "elsewhere"))
    with pytest.raises(pr.FormatError, match="outside the model's folder"):
        pr.load(path)


@pytest.mark.parametrize("runtime_installed", [True, False])
def test_the_check_catches_a_misreading(runtime_installed, tmp_path, monkeypatch):
    if not runtime_installed:
        monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert load(mlp(), tmp_path) == MLP
    monkeypatch.setitem(
        layers.OPERATIONS, "Relu", lambda node: operations.leaky_relu(node.tensor(), np.asarray(0.01))
    )
    with pytest.raises(
        pr.UnsupportedError, match="disagrees with " + ("ONNX" if runtime_installed else "onnx")
    ):
        load(mlp(), tmp_path)


def test_the_check_can_be_skipped(tmp_path, monkeypatch):
    onnx.save(mlp(), tmp_path / "model.onnx")
    monkeypatch.setitem(layers.OPERATIONS, "Relu", layers.OPERATIONS["Abs"])
    assert kinds(pr.load(tmp_path / "model.onnx", check=False)) == ["Abs", "Linear"]


def test_the_check_allows_for_cancellation(tmp_path):
    nodes = [node("Add", "x,big", "a"), node("Relu", "a", "h"), node("Sub", "h,big")]
    assert load(model(nodes, (1, 2), big=1e5), tmp_path).exact([0.1, 2]) == [0.1, 2]


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnx", None)
    with pytest.raises(pr.MissingExtraError, match=r"polyregions\[onnx\]"):
        load(mlp(), tmp_path)


def test_subnormal_weights_survive_flush_to_zero(tmp_path, request):
    source = model(node("Mul", "x,c"), (1, 1), c=2.0**-140)
    request.getfixturevalue("flush_to_zero")
    assert load(source, tmp_path).exact([2**140]) == [1]


def test_published_networks(shared):
    real = shared / "real"
    for path in sorted(real.glob("*.onnx")):
        source = onnx.load(path)
        network = pr.load(path)
        x = random(1, *network.input_shape)
        np.testing.assert_allclose(
            network(x.ravel()), run(source, x), rtol=1e-3, atol=1e-5, err_msg=path.name
        )
        if path.name.startswith("acasxu"):
            assert kinds(network) == ["ReLU"] * 6 + ["Linear"]


@pytest.mark.parametrize(
    ("order", "biases"), [("0123456", [1, 2, 3]), ("2301456", [2, 1, 3]), ("6543210", [1, 3, 2])]
)
def test_the_order_of_the_layers_is_fixed(order, biases, tmp_path):
    """Patterns and checkpoints depend on it. It is the file's or, where that is not valid, depth first."""
    nodes = [
        node("Add", "x,one", "p"),
        node("Relu", "p", "a"),
        node("Add", "x,two", "q"),
        node("Relu", "q", "b"),
    ]
    nodes += [node("Add", "a,three", "r"), node("Relu", "r", "c"), node("Sum", "c,b")]
    source = model([nodes[int(k)] for k in order], (1, 1), one=1.0, two=2.0, three=3.0)
    assert [layer.biases.item() for layer in load(source, tmp_path).layers[:3]] == biases


@pytest.mark.parametrize("opset", [1, 5, 13])
def test_constants_are_folded_in_old_opsets_too(opset, tmp_path):
    nodes = [node("Sqrt", "c", "r"), node("Max", "r,c", "m"), node("ReduceSum", "m", "s"), node("Add", "x,s")]
    assert load(model(nodes, (1, 1), opset, c=[[0.25, 4.0]]), tmp_path).exact([0]) == [4.5]
