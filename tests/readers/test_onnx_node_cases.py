"""ONNX's own tests of single nodes."""

import copy
import re
import warnings

import numpy as np
import onnx
import polyregions as pr
import pytest
from onnx import helper, numpy_helper
from onnx.backend.test.case import node as node_cases
from onnx_models import older
from polyregions._readers.onnx import batch

# Modules of onnx.backend.test.case.node. Loading them all takes a quarter of a minute.
ON_THE_INPUT = """
    affinegrid causal_conv_with_state center_crop_pad clip col2im compress convtranspose cumsum deformconv
    dft einsum gatherelements gathernd gemm gridsample groupedmatmul maxunpool negativeloglikelihoodloss
    reducel1 resize reversesequence roialign rotaryembedding scatter scatterelements scatternd stft
    tensorscatter upsample where
""".split()  # noqa: SIM905
ON_CONSTANTS = "dequantizelinear eyelike gelu nonzero onehot quantizelinear sin softplus trilu".split()  # noqa: SIM905
# Functions written out in other operations; what the manual says is refused; losses too large to be quick.
LEFT_OUT = re.compile("expanded|roialign_mode_max|maxunpool_export_with_output_shape|nllloss_NCd1d2")
if older(onnx, "1.24.0"):  # which corrected this case
    LEFT_OUT = re.compile(LEFT_OUT.pattern + "|downsample_scales_(linear|cubic)_align_corners")


def cases_in(module):
    """Each as a model with its inputs stored, its first input, and its flat outputs."""
    known = len(node_cases._NodeTestCases)
    with warnings.catch_warnings(action="ignore"):
        pytest.importorskip(f"{node_cases.__name__}.{module}")  # older versions lack some
    for case in node_cases._NodeTestCases[known:]:
        inputs, outputs = (list(map(as_array, arrays)) for arrays in case.data_sets[0])
        expected = np.concatenate([output.astype(float).ravel() for output in outputs])
        smooth = any(a.s in (b"silu", b"swish") for a in case.model.graph.node[0].attribute)
        if not (smooth or LEFT_OUT.search(case.name)) and expected.size and np.isfinite(expected).all():
            model = copy.deepcopy(case.model)
            names = [value.name for value in model.graph.input]
            model.graph.initializer.extend(map(numpy_helper.from_array, inputs, names))
            yield case.name, model, inputs, expected


def as_array(value):
    return numpy_helper.to_array(value) if isinstance(value, onnx.TensorProto) else np.asarray(value)


def loaded(model, folder):
    onnx.save(model, folder / "model.onnx")
    return pr.load(folder / "model.onnx", check=False)


@pytest.mark.parametrize("module", ON_THE_INPUT)
def test_with_the_first_floats_as_the_input(module, tmp_path, monkeypatch):
    monkeypatch.setattr(batch, "without_batch", lambda network, shapes: network)
    tested = 0
    for name, model, inputs, expected in cases_in(module):
        k = next((k for k, x in enumerate(inputs) if x.dtype in (np.float32, np.float64)), None)
        if k is not None and inputs[k].size:
            del model.graph.initializer[k]
            found = loaded(model, tmp_path)(inputs[k].ravel())
            np.testing.assert_allclose(found, expected, rtol=1e-3, atol=1e-3, err_msg=name)
            tested += 1
    assert tested


@pytest.mark.parametrize("module", ON_CONSTANTS)
def test_on_constants_alone(module, tmp_path):
    tested = 0
    for name, model, _, expected in cases_in(module):
        graph = model.graph
        graph.node.append(helper.make_node("Cast", [graph.output[0].name], ["c"], to=onnx.TensorProto.DOUBLE))
        graph.node.append(helper.make_node("Mul", ["c", "the input"], ["product"]))
        graph.input.append(helper.make_tensor_value_info("the input", onnx.TensorProto.DOUBLE, [1]))
        graph.output[0].name = "product"
        np.testing.assert_allclose(loaded(model, tmp_path)([1]), expected, rtol=1e-5, atol=1e-6, err_msg=name)
        tested += 1
    assert tested
