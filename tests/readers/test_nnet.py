"""The `.nnet` format."""

from fractions import Fraction
from math import inf
from pathlib import Path

import numpy as np
import polyregions as pr
import pytest

SAMPLE = Path(__file__).parents[1] / "data" / "small.nnet"
HEADER = "0.0,-10.0,\n6.0,inf,\n1.0,-2.0,100.0,\n3.0,4.0,0.5,\n"
STORED = pr.Network(
    [pr.ReLU([[1, 0], [-0.25, 0.1], [1, 1]], [0, 0.5, -1]), pr.Linear([[1, 2, 3], [0, -1, 1]], [0.25, -4])]
)


def edited(old, new, folder):
    assert old in SAMPLE.read_text()
    (folder / "edited.nnet").write_bytes(SAMPLE.read_text().replace(old, new).encode())
    return folder / "edited.nnet"


def test_without_normalisation():
    assert pr.load(SAMPLE, normalize=False, clip=False) == STORED
    assert pr.load(SAMPLE, normalize=False).input_range == pr.load_domain(SAMPLE, normalize=False)
    assert pr.load_domain(SAMPLE, normalize=False) == pr.Box(["-1/3", -2], ["5/3", inf])


def test_normalisation_is_exact():
    assert pr.load(SAMPLE).exact([5, 7]) == [y / 2 + 100 for y in STORED.exact([Fraction(4, 3), "9/4"])]
    assert pr.load_domain(SAMPLE) == pr.Box([0, -10], [6, inf])


def test_a_trivial_normalisation_adds_no_layer(tmp_path):
    assert pr.load(edited("1.0,-2.0,100.0,\n3.0,4.0,0.5,", "0,0,0\n1,1,1", tmp_path)).layers == STORED.layers


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n\r\n"),
        (",\n", "\n"),
        (",\n", ",,, // note\n"),
        (",", " , "),
        ("//", "\ufeff//"),
        ("100.0,", "100,100"),
        ("2,2,2,3,", "2"),
        ("2,2,2,3,", "3"),
        ("\n0,\n0.0,", "\nThis line, though, is not used\n0.0,"),
        (HEADER, "0,-10,0,-3,\n6,inf,100,3,\n1,-2,35,0,100,\n3,4,100,6,0.5,\n"),  # two inputs were removed
    ],
)
def test_other_spellings(old, new, tmp_path):
    assert pr.load(edited(old, new, tmp_path)) == pr.load(SAMPLE)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("2,3,2,", "3,3,2,", "line 3: .*from 2 inputs"),
        ("2,3,2,", "2,2.5,2,", "line 3: .*positive integers"),
        ("2,3,2,", "2,2000000000,2,", "line 12: the weights of layer 0, unit 3: expected 2"),
        ("6.0,inf", "-1,inf", "line 6: no value of input 0"),
        ("\n0,\n0.0,", "\n0.0,", "line 4: expected the unused flag"),
        ("-2.0,100.0", "-2.0,1,2,3,100", "line 7: the means: expected 3 .*normalize=False"),
        ("6.0,inf", "6,7,8", "line 6: the input maxima: expected 2"),
        ("3.0,4.0", "0,4.0", "line 8: .*positive"),
        ("-2.5e-01", "nan", "line 10: .*unit 1.*'nan'"),
        ("-2.5e-01", "1e999999999", "line 10: .*finite"),
        ("-2.5e-01,0.1", "-0,25;0,1", "line 10: .*'25;0'"),
        ("-4.0,\n", "-4", "line 18: the file seems cut short"),
        ("-4.0,\n", "-4.\r\n", "line 18: the file seems cut short"),
        ("-4.0,\n", "", "ends before the bias of layer 1, unit 1"),
        ("-4.0,\n", "-4.0,\n1,\n", "line 19: there is more"),
    ],
)
def test_errors_name_the_line(old, new, message, tmp_path):
    with pytest.raises(pr.FormatError, match=f"edited.nnet: .*{message}"):
        pr.load(edited(old, new, tmp_path))


@pytest.mark.parametrize(
    ("header", "box"),
    [("0\n0\n0\n0\n", None), ("0,0\n" * 4, None), ("-1e5\n1e5\n0\n1\n", pr.Box.cube(2, 1e5))],
)
def test_placeholders_mean_no_scaling(header, box, tmp_path):
    path = edited(HEADER, header, tmp_path)
    assert pr.load(path) == pr.load(path, normalize=False) == pr.Network(STORED.layers, input_range=box)
    assert pr.load_domain(path) == box


def test_missing_output_scaling(tmp_path):
    path = edited("1.0,-2.0,100.0,\n3.0,4.0,0.5,", "1,-2\n3,4", tmp_path)
    assert pr.load(path).exact([5, 7]) == STORED.exact(["4/3", "9/4"])


def test_the_layers_alone_need_no_valid_header(tmp_path):
    assert pr.load(edited("3.0,4.0", "0,4.0", tmp_path), normalize=False, clip=False) == STORED
    with pytest.raises(pr.FormatError, match="clip=False"):  # the scaled range is unknown
        pr.load(tmp_path / "edited.nnet", normalize=False)


@pytest.mark.parametrize("normalize", [True, False])
def test_clip_settles_what_happens_outside_the_range(normalize, tmp_path):
    net = pr.load(SAMPLE, normalize=normalize)
    net.save(tmp_path / "net.npz")
    assert pr.load_domain(tmp_path / "net.npz") == net.input_range
    for path in (SAMPLE, tmp_path / "net.npz"):
        with pytest.raises(pr.InvalidInputError, match=r"load_domain.*clip=True.*clip=False.*normalize"):
            pr.count_regions(pr.load(path, normalize=normalize))
        built_in, dropped = (pr.load(path, normalize=normalize, clip=clip) for clip in (True, False))
        assert dropped == pr.Network(net.layers)
        corner = [net.input_range.upper[0], net.input_range.lower[1]]
        assert built_in.exact([99, -99]) == dropped.exact(corner) != dropped.exact([99, -99])
        assert pr.count_regions(built_in, pr.Box([7, -99], [99, -11])) == 1


def test_acas_xu_equals_its_onnx_file_in_single_precision(shared):
    stored = pr.load(shared / "real/acasxu_1_1.nnet", normalize=False)
    rounded = [type(layer)(np.float32(layer.weights), np.float32(layer.biases)) for layer in stored.layers]
    assert tuple(rounded) == pr.load(shared / "real/acasxu_1_1.onnx").layers


def test_a_property_that_overshoots_the_range_by_rounding_is_about_the_clipped_network(tmp_path):
    (net := tmp_path / "identity.nnet").write_text("1,1,1,1,\n1,1,\n0,\n0,\n2,\n0,0,\n3,1,\n1,\n0,\n")
    (path := tmp_path / "p.vnnlib").write_text(
        "(declare-const X_0 Real) (declare-const Y_0 Real)"
        "(assert (<= 0 X_0 0.666667)) (assert (> Y_0 0.6666668))"
    )
    assert pr.verify(pr.load(net, normalize=False), path).holds
    assert not pr.verify(pr.load(net, normalize=False, clip=False), path).holds
