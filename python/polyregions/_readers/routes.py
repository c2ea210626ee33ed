"""What to do with a file or an object that `load` or `from_torch` does not read."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from .._base.errors import FormatError, InvalidInputError
from .._storage.atomic import PathLike, checked_path
from .._storage.reading import format_suffix

_TORCH = "from_torch(model, input_shape)"
_PICKLE = (
    f"Pickles are never read, so load the model yourself. For PyTorch, then call {_TORCH}; a state_dict "
    "goes into its model first. For scikit-learn, convert it to ONNX with skl2onnx"
)
_KERAS = "Export it to ONNX, with model.export('model.onnx', format='onnx') or tf2onnx"
_TENSORFLOW = "Convert it to ONNX, with python -m tf2onnx.convert {} --output model.onnx"
_TFLITE = _TENSORFLOW.format("--tflite FILE")
_SAVED_MODEL = _TENSORFLOW.format("--saved-model FOLDER")
_ARRAYS = "call mlp(weights, biases), with a row of weights for each unit"
_MATLAB = f"Export it to ONNX with exportONNXNetwork, or read its arrays with scipy.io.loadmat and {_ARRAYS}"
_NPY = f"A .npy file holds one array: read each with numpy.load, and {_ARRAYS}"
_WEIGHTS = f"It holds only weights: load them into their model, and call {_TORCH}"

BY_SUFFIX = {
    **dict.fromkeys((".pt", ".pth", ".ckpt", ".bin", ".pkl", ".pickle", ".joblib"), _PICKLE),
    **dict.fromkeys((".h5", ".hdf5", ".keras"), _KERAS),
    ".pt2": "Call from_torch(torch.export.load(path).module(), input_shape)",
    ".safetensors": _WEIGHTS,
    ".pb": _TENSORFLOW.format("--saved-model FOLDER (or --graphdef FILE)"),
    ".tflite": _TFLITE,
    ".mat": _MATLAB,
    ".npy": _NPY,
    ".vnnlib": "It holds a property, which load_domain and verify read",
}

# How a file begins, the suffixes under which that is no news, and what to say otherwise.
_BY_CONTENTS = (
    (rb"version https://git-lfs", (), "It is only a Git LFS pointer: fetch the file with git lfs pull"),
    (rb"(?i)\s*<(!doctype )?html", (), "It is a web page: download the raw file instead"),
    (rb"\x1f\x8b", (".gz",), "It is gzipped: add .gz to its name"),
    (rb"PK\x03\x04.{26}[^\0]*?\.npy", (".npz",), "It looks like a NumPy archive: give it the suffix .npz"),
    (rb"PK\x03\x04.{26}[^\0]*?\.pkl|\x80[\x02-\x05]", (".pt2",), f"It looks like a pickle. {_PICKLE}"),
    (rb"PK\x03\x04.{26}metadata\.json|\x89HDF", (), f"It looks like a file of Keras. {_KERAS}"),
    (rb"PK\x03\x04", (".npz", ".pt2"), "It is a zip archive: unpack it, or load it with its own program"),
    (rb"\x93NUMPY", (), _NPY),
    (rb"MATLAB", (), f"It looks like a file of MATLAB. {_MATLAB}"),
    (rb"....TFL3", (), f"It looks like a TensorFlow Lite model. {_TFLITE}"),
    (rb'....\0\0\0\0\{"', (), f"It looks like a .safetensors file. {_WEIGHTS}"),
    (rb"\x08[\x03-\x20][\x12\x1a\x3a]", (".onnx",), "It looks like ONNX: give it the suffix .onnx"),
    (rb'\s*\{\s*"', (".json",), "It looks like JSON: give it the suffix .json"),
    (rb"//[^{]*$|([0-9]+,){4}\s", (".nnet",), "It looks like NNet: give it the suffix .nnet"),
    (rb"\s*(;|\(declare-|\(vnnlib)", (".vnnlib",), "It looks like a property: give it the suffix .vnnlib"),
)

_BY_PACKAGE = {
    "torch": f"For a PyTorch model, call {_TORCH}",
    "onnx": "Write it with onnx.save(model, 'model.onnx'), and read that with load",
    "keras": f"{_KERAS}, and read that with load",
    "tensorflow": f"{_SAVED_MODEL}, and read that with load",
    "sklearn": "Convert it with skl2onnx.to_onnx, write that with onnx.save, and read the file with load",
    "stable_baselines3": "Give from_torch a module that holds its policy and returns "
    "policy._predict(x, deterministic=True), clamped or rescaled as predict does it",
    "polyregions": "It needs no conversion, and goes straight to a question",
}
_BY_TYPE: dict[Any, str] = {
    str | os.PathLike: "Load a PyTorch file first, with torch.export.load, torch.jit.load or its model's "
    "load_state_dict(torch.load(path)); or read an ONNX file with load",
    Mapping: f"Give a state dict or a checkpoint to its model's load_state_dict, and call {_TORCH}",
    type: "Pass an instance of the class, with its weights loaded",
    Callable: f"Wrap a function of tensors in a module whose forward method calls it, and call {_TORCH}",
    object: f"Write bytes to a file with their format's suffix. For arrays, {_ARRAYS}. For other frameworks, "
    "export to ONNX and read that with load",
}


def wrong_object(thing: object, expected: str) -> InvalidInputError:
    packages = (kind.__module__.partition(".")[0] for kind in type(thing).__mro__)
    routes = [_BY_PACKAGE[package] for package in packages if package in _BY_PACKAGE]
    routes += [route for kind, route in _BY_TYPE.items() if isinstance(thing, kind)]
    return InvalidInputError(f"expected {expected}, not {type(thing).__name__}. {routes[0]}")


@contextmanager
def explaining(path: PathLike) -> Iterator[None]:
    """If a file cannot be read, say what it seems to be. What it seems never decides how it is read."""
    file = checked_path(path)
    if file.is_dir():
        route = (
            _SAVED_MODEL
            if (file / "saved_model.pb").exists()
            else f"Name the file in it; or load the model with its own library, and call {_TORCH} or "
            "export it to ONNX"
        )
        raise FormatError(f"{os.fspath(path)}: it is a folder. {route}")
    try:
        yield
    except FormatError as error:
        if not file.is_file():  # a pipe cannot be read again
            raise
        with open(file, "rb") as opened:
            start = opened.read(512)
        for pattern, suffixes, route in _BY_CONTENTS:
            if re.match(pattern, start, re.DOTALL):
                known = BY_SUFFIX.get(format_suffix(path))
                if file.suffix.lower() in suffixes or (known and known in route):
                    break
                raise FormatError(f"{error}. {route}") from None
        raise
