"""What `load` does not read gets the route that works."""

import gzip
import io
import pickle
from pathlib import Path

import numpy as np
import polyregions as pr
import pytest

DATA = Path(__file__).parents[1] / "data"
POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n"


def written(save, *arguments):
    save(buffer := io.BytesIO(), *arguments)
    return buffer.getvalue()


def refusal(path, read=pr.load):
    with pytest.raises(pr.PolyregionsError) as caught:
        read(path)
    return str(caught.value)


@pytest.mark.parametrize(
    ("suffixes", "route"),
    [
        (".pt .PTH .safetensors .pkl", "from_torch"),
        (".pt2", "torch.export.load(path).module()"),
        (".h5 .keras .pb .tflite", "tf2onnx"),
        (".pkl .joblib", "skl2onnx"),
        (".mat .npy", "mlp("),
    ],
)
def test_suffixes(suffixes, route):
    assert all(route in refusal(f"model{suffix}") for suffix in suffixes.split())


@pytest.mark.parametrize(
    ("names", "contents", "route"),
    [
        ("a.json a.npz a.nnet a.json.gz a.pt", POINTER, "git lfs pull"),
        ("a.json a.nnet", b"\n\n<!DOCTYPE html>\n<html>", "web page"),
        ("a.json a.npz", gzip.compress(b"{}", mtime=0), "add .gz"),
        ("a.json a.nnet a", (DATA / "formats/version1.npz").read_bytes(), "suffix .npz"),
        ("a.npz a.nnet a.txt", (DATA / "formats/version1.json").read_bytes(), "suffix .json"),
        ("a.json a.txt", (DATA / "small.nnet").read_bytes(), "suffix .nnet"),
        ("a.json a.npz", pickle.dumps({}), "from_torch"),
        ("a.npz", written(np.save, np.eye(2)), "numpy.load"),
        ("a.npz", b"\x89HDF\r\n\x1a\n", "tf2onnx"),
        ("a.json", b'{"0.weight": [[1]], "0.bias": [0]}', "mlp("),
    ],
    ids=range(10),
)
def test_contents_of_another_kind(names, contents, route, tmp_path):
    for name in names.split():
        (tmp_path / name).write_bytes(contents)
        assert route in refusal(tmp_path / name)


def test_a_pointer_in_place_of_a_property(tmp_path):
    (tmp_path / "p.vnnlib").write_bytes(POINTER)
    assert "git lfs pull" in refusal(tmp_path / "p.vnnlib", pr.load_domain)


def test_a_damaged_file_of_the_right_kind_gets_no_route(tmp_path):
    for name in ("formats/version1.npz", "formats/version1.json", "small.nnet"):
        (path := tmp_path / Path(name).name).write_bytes((DATA / name).read_bytes()[:120])
        assert ". It " not in refusal(path)


def test_folders(tmp_path):
    assert "it is a folder. Name the file" in refusal(tmp_path)
    (tmp_path / "saved_model.pb").touch()
    assert "--saved-model" in refusal(tmp_path)


def test_pytorch(tmp_path):
    torch = pytest.importorskip("torch")
    model = torch.nn.Sequential(torch.nn.Linear(2, 3), torch.nn.ReLU())
    torch.save(model, tmp_path / "a.npz")
    for given in (model, model.state_dict(), tmp_path / "a.npz"):
        assert "from_torch" in refusal(given)
    torch.export.save(torch.export.export(model, (torch.zeros(1, 2),)), tmp_path / "a.pt2")
    assert refusal(tmp_path / "a.pt2").endswith("from_torch(torch.export.load(path).module(), input_shape)")
    assert pr.from_torch(torch.export.load(tmp_path / "a.pt2").module(), (2,)) == pr.from_torch(model, (2,))


def test_onnx(tmp_path):
    onnx = pytest.importorskip("onnx")
    model = onnx.helper.make_model(onnx.helper.make_graph([], "g", [], []))
    assert "onnx.save" in refusal(model)
    onnx.save(model, tmp_path / "a.npz")
    assert "suffix .onnx" in refusal(tmp_path / "a.npz")
    (tmp_path / "a.onnx").write_bytes(POINTER)
    assert "git lfs pull" in refusal(tmp_path / "a.onnx")
