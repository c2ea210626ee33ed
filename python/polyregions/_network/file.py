"""The keys that .npz and .json files share, and the layers and box that they describe.

Version 1 has only W0, b0, W1, b1, ... and perhaps lower and upper. Version 2 adds every kind of layer,
version 3 convolutions, and version 4 endings, and the range and the names of the inputs.
"""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from fractions import Fraction
from itertools import repeat
from typing import Any, TypeAlias
from urllib.parse import quote, unquote

import numpy as np

from .._algebra.convolution import Convolution
from .._algebra.factored import Branch, FactoredMatrix
from .._algebra.sparse import SparseMatrix
from .._base.errors import FormatError, InvalidInputError, quoted
from .._base.numbers import MAX_DIGITS, Array, exact_array, fraction_text, to_floats
from .._base.repeats import distinct, run_starts
from .._geometry.box import Box
from .._geometry.chart import chart_of
from .._storage import json_file, npz_file
from .._storage.atomic import PathLike, atomic_write
from .._storage.reading import (
    MAX_EXPANDED_ENTRIES,
    MAX_EXPONENT_SUM,
    MAX_NESTING,
    MAX_SPARSE_COLUMNS,
    check_size,
    checked_suffix,
    naming,
    read_bytes,
    read_text,
)
from .layers import Abs, Layer, LeakyReLU, Linear, Matrix, Maxout, PiecewiseLinear, ReLU

InputNames: TypeAlias = tuple[tuple[str, int], ...]  # the name and size of each of several inputs

NATIVE_SUFFIXES = (".npz", ".json")
LATEST_VERSION = 4
KINDS: dict[str, type[Layer]] = {
    "linear": Linear,
    "relu": ReLU,
    "leaky_relu": LeakyReLU,
    "abs": Abs,
    "piecewise_linear": PiecewiseLinear,
    "maxout": Maxout,
}

_SPARSE_PARTS = ("shape", "indptr", "indices", "data")
_MANY_NUMBERS = 10_000  # with more, shapes are checked before any is converted
_NOTES = ("name", "description", "comment")
_BOX_KEYS = ("lower", "upper", "lower_repeats", "upper_repeats")
_PLAIN_KEY = re.compile(r"[Wb][0-9]+|lower|upper|version")
_VERSION_3_KEY = re.compile(r"W[0-9]+_(conv[0-9]+|mix)_\w+|\w+_repeats")
_VERSION_4_KEY = re.compile(r"input_(lower|upper|names|sizes)")
_ENDING_KEY = re.compile(r"ending(_hidden|[0-9]+_rows|[0-9]+_picks)?")
_WEIGHT_KEY = re.compile(r"W(0|[1-9][0-9]{0,8})(?:_shape)?")
_EXPANDED = "the number of entries of all runs and convolutions"
_EXPONENT = re.compile(r"[eE][+-]?0*([0-9]{1,5})\s*$")


def save(path: PathLike, network: dict[str, Any], names: InputNames, domain: Box | None) -> None:
    """Of a network's arguments and the names of its inputs, as `Reader.network` gives them back."""
    suffix = checked_suffix(path, NATIVE_SUFFIXES, "save a network as")
    if domain is not None:
        if not isinstance(domain, Box):
            raise InvalidInputError(f"only a Box can be saved with a network, not a {type(domain).__name__}")
        chart_of(domain, math.prod(network["input_shape"]))
    with naming(path):
        data = (npz_file if suffix == ".npz" else json_file).encode(_to_entries(network, names, domain))
    with atomic_write(path) as file:
        file.write(data)


@contextmanager
def native_reader(path: PathLike, suffix: str) -> Iterator["Reader"]:
    contents = read_bytes(path) if suffix == ".npz" else read_text(path)
    with naming(path):
        yield Reader(
            npz_file.Archive(contents) if isinstance(contents, bytes) else json_file.decode(contents)
        )


def _to_entries(network: dict[str, Any], names: InputNames, box: Box | None) -> dict[str, Array]:
    """The arrays of a file, in the lowest version that can hold the network."""
    layers: Sequence[Layer] = network["layers"]
    entries = {"input_shape": network["input_shape"]} if len(network["input_shape"]) > 1 else {}
    if (sides := network["input_range"]) is not None:
        entries |= {"input_lower": sides.lower, "input_upper": sides.upper}
    if names:  # quoted, since text in an archive is ASCII
        entries["input_names"] = [quote(name) for name, _ in names]
        entries["input_sizes"] = [size for _, size in names]
    entries |= network["ending"] or {}
    for index, layer in enumerate(layers):
        weights, sparse = layer._matrix, layer._is_sparse
        if sparse or not isinstance(layer, _plain_kind(len(weights.shape), index == len(layers) - 1)):
            entries[f"kind{index}"] = next(name for name, kind in KINDS.items() if isinstance(layer, kind))
        if sparse:
            check_size(layer.inputs, MAX_SPARSE_COLUMNS, f"the number of columns of W{index}")
        entries |= _matrix_entries(f"W{index}", weights)
        entries[f"b{index}"] = layer.biases
        entries |= {f"{name}{index}": getattr(layer, name) for name in layer._settings}
        if layer.sources is not None:
            entries[f"sources{index}"] = layer.sources
    if box is not None:
        entries |= {"lower": box.lower, "upper": box.upper}
    arrays = {key: np.asarray(value) for key, value in entries.items()}
    version = max(map(_version_of, arrays))
    if version >= 3:
        arrays = {name: part for key, array in arrays.items() for name, part in _in_runs(key, array).items()}
        check_size(_expanded_entries(layers, arrays), MAX_EXPANDED_ENTRIES, _EXPANDED)
    for key, array in arrays.items():
        _check_digits(key, array)
    return arrays if version == 1 else {"version": np.asarray(version), **arrays}


def _version_of(key: str) -> int:
    if _VERSION_4_KEY.fullmatch(key) or _ENDING_KEY.fullmatch(key):
        return 4
    return 1 if _PLAIN_KEY.fullmatch(key) else 3 if _VERSION_3_KEY.fullmatch(key) else 2


def _matrix_entries(key: str, matrix: Matrix | None) -> dict[str, Any]:
    if isinstance(matrix, SparseMatrix):
        return {f"{key}_{part}": getattr(matrix, part) for part in _SPARSE_PARTS}
    if not isinstance(matrix, FactoredMatrix):
        return {} if matrix is None else {key: matrix}
    entries = {f"{key}_shape": matrix.shape} | _matrix_entries(f"{key}_mix", matrix.mix)
    for k, (convolution, reads) in enumerate(matrix.branches):
        entries |= {f"{key}_conv{k}_{part}": value for part, value in convolution._arguments().items()}
        entries |= _matrix_entries(f"{key}_conv{k}_reads", reads)
    return entries


def _in_runs(key: str, array: Array) -> dict[str, Array]:
    """A long flat array of a few runs, such as the biases of a convolution, as values and their repeats."""
    if array.ndim == 1 and len(array) > 16 and array.dtype.kind != "U":
        starts = run_starts(array if array.dtype == object else array.view(f"u{array.itemsize}"))
        if 2 * len(starts) < len(array):
            return {key: array[starts], f"{key}_repeats": np.diff(starts, append=len(array))}
    return {key: array}


def _expanded_entries(layers: Sequence[Layer], arrays: dict[str, Array]) -> int:
    factored = [matrix for layer in layers if isinstance(matrix := layer._matrix, FactoredMatrix)]
    outputs = sum(branch.convolution.shape[0] for matrix in factored for branch in matrix.branches)
    return outputs + sum(int(array.sum()) for key, array in arrays.items() if key.endswith("_repeats"))


class Reader:
    """Builds the layers or the box of a file from its entries."""

    def __init__(self, entries: Mapping[str, Any]) -> None:
        self._entries = entries
        self._unread = dict.fromkeys(entries)
        self._exponent_sum = self._expanded = 0
        self._version = 1
        if "version" in entries:
            self._version = self._integers("version")
            if self._version not in range(1, LATEST_VERSION + 1):
                raise FormatError(
                    f"the file has version {quoted(self._version)}, but this release of polyregions "
                    f"reads versions 1 to {LATEST_VERSION}; a newer release may read it"
                )

    def network(self) -> tuple[dict[str, Any], InputNames]:
        """The arguments of a Network, and the names of its inputs."""
        numbers = {int(match[1]) for key in self._entries if (match := _WEIGHT_KEY.fullmatch(key))}
        if not numbers:
            raise FormatError(
                f"there is no network: expected the keys W0, b0, W1, b1, ..., but found {self._found()}. "
                "Arrays under other names go to mlp(weights, biases), and a state_dict into its model, for "
                "from_torch; export a Keras or TensorFlow.js model to ONNX"
            )
        count = max(numbers) + 1
        layers = [self._layer(index, index == count - 1) for index in range(count)]
        arguments = {
            "layers": layers,
            "input_shape": self._integers("input_shape") if "input_shape" in self._entries else None,
            "input_range": self._box("input_"),
            "ending": self._ending(),
        }
        names = self._input_names()
        self._refuse_unread()
        return arguments, names

    def _ending(self) -> dict[str, Any] | None:
        keys = {key.removesuffix("_repeats") for key in self._entries}
        numbers = {key: self._whole(key) for key in keys - {"ending"} if _ENDING_KEY.fullmatch(key)}
        return {"ending": self._array("ending").tolist(), **numbers} if numbers or "ending" in keys else None

    def box(self) -> Box | None:
        """The file's box, or else the range of its network."""
        box = self._box()
        if any(map(_WEIGHT_KEY.fullmatch, self._entries)):
            input_range: Box | None = self.network()[0]["input_range"]  # only that shows which keys are known
            return input_range if box is None else box
        if box is None:
            raise FormatError(
                f"there is no box: expected the keys lower and upper, but found {self._found()}"
            )
        self._refuse_unread()
        return box

    def _box(self, prefix: str = "") -> Box | None:
        keys = (f"{prefix}lower", f"{prefix}upper")
        return Box(*map(self._array, keys)) if any(key in self._entries for key in keys) else None

    def _input_names(self) -> InputNames:
        if "input_names" not in self._entries:
            return ()
        names, sizes = self._stored("input_names"), self._whole("input_sizes")
        if names.ndim != 1 or names.shape != sizes.shape or (sizes < 1).any():
            raise FormatError("input_sizes must have a positive number for each entry of input_names")
        return tuple((unquote(str(name)), int(size)) for name, size in zip(names, sizes, strict=True))

    def _layer(self, index: int, last: bool) -> Layer:
        key = f"W{index}"
        dense = f"{key}_shape" not in self._entries
        weights = self._array(key) if dense else self._operator(key)
        kind = self._kind(index, len(weights.shape), last)
        raw = {name: self._array(f"{name}{index}") for name in ("b", *kind._settings)}
        if isinstance(weights, np.ndarray):
            if weights.size > _MANY_NUMBERS and raw["b"].shape not in (weights.shape[:-1], weights.shape[1:]):
                raise FormatError(
                    f"layer {index}: b{index} must have shape {weights.shape[:-1]} to match {key} of shape "
                    f"{weights.shape}, not {raw['b'].shape}"
                )
            weights = exact_array(weights, key)
        arguments = {name: exact_array(array, f"{name}{index}") for name, array in raw.items()}
        sources = self._integers(f"sources{index}") if f"sources{index}" in self._entries else None
        with naming(f"layer {index} (W{index}, b{index})"):
            return kind(weights, **arguments, sources=sources)

    def _operator(self, key: str) -> SparseMatrix | FactoredMatrix:
        branches: list[Branch] = []
        while f"{(name := f'{key}_conv{len(branches)}')}_kernels" in self._entries:
            branches.append(Branch(self._convolution(name), self._optional_sparse(f"{name}_reads")))
        matrix = self._factored(key, branches) if branches else self._sparse(key)
        check_size(matrix.shape[1], MAX_SPARSE_COLUMNS, f"the number of columns of {key}")
        return matrix

    def _factored(self, key: str, branches: list[Branch]) -> FactoredMatrix:
        shape, mix = self._whole(f"{key}_shape"), self._optional_sparse(f"{key}_mix")
        if shape.shape != (2,):
            raise FormatError(f"{key}_shape must be (rows, columns)")
        with naming(key):
            matrix = FactoredMatrix(int(shape[1]), branches, mix)
        if matrix.shape[0] != shape[0]:
            raise FormatError(f"{key}_shape has {shape[0]} rows, but its parts give {matrix.shape[0]}")
        return matrix

    def _convolution(self, key: str) -> Convolution:
        positions, groups = self._integers(f"{key}_positions"), self._integers(f"{key}_groups")
        taps, kernels = self._whole(f"{key}_taps"), self._array(f"{key}_kernels")
        with naming(key):
            convolution = Convolution(taps, positions, kernels, groups)
        self._expand(convolution.shape[0])
        return convolution

    def _optional_sparse(self, key: str) -> SparseMatrix | None:
        return self._sparse(key) if f"{key}_shape" in self._entries else None

    def _sparse(self, key: str) -> SparseMatrix:
        shape, indptr, indices = (self._whole(f"{key}_{part}") for part in _SPARSE_PARTS[:3])
        data = self._array(f"{key}_data")
        with naming(f"sparse {key}"):
            return SparseMatrix(shape.tolist(), indptr, indices, data)

    def _expand(self, entries: int) -> None:
        self._expanded += entries
        check_size(self._expanded, MAX_EXPANDED_ENTRIES, _EXPANDED)

    def _kind(self, index: int, axes: int, last: bool) -> type[Layer]:
        if f"kind{index}" not in self._entries:
            if last and axes == 3:
                raise FormatError(
                    f"the last weights, W{index}, are the linear output and must have two axes; to end with "
                    f'a maxout layer, add "version": 2 and "kind{index}": "maxout"'
                )
            return _plain_kind(axes, last)
        name = self._array(f"kind{index}").tolist()
        if not isinstance(name, str) or name.strip().lower() not in KINDS:
            raise FormatError(f"kind{index} is {quoted(name)}; use one of {', '.join(KINDS)}")
        return KINDS[name.strip().lower()]

    def _integers(self, key: str) -> Any:
        """An int or a list of them."""
        return self._whole(key).tolist()

    def _whole(self, key: str) -> Array:
        """Some programs write every number as a double, so 2.0 will do."""
        values = to_floats(exact_array(self._array(key), key))
        if ((values != values.round()) | (abs(values) > 2**52)).any():
            raise FormatError(f"{key} must hold whole numbers below 2**52")
        return values.astype(np.int64)

    def _array(self, key: str) -> Array:
        array = self._stored(key)
        if f"{key}_repeats" not in self._entries:
            return array
        repeats = self._whole(f"{key}_repeats")
        if array.ndim != 1 or repeats.shape != array.shape or (repeats < 1).any():
            raise FormatError(f"{key}_repeats must have a positive number for each entry of a flat {key}")
        self._expand(int(repeats.sum(dtype=float)))
        return np.repeat(exact_array(array, key, infinite=key.endswith(("lower", "upper"))), repeats)

    def _stored(self, key: str) -> Array:
        if key not in self._entries:
            raise FormatError(f"the key {key} is missing; found {self._found()}")
        if self._version < _version_of(key):
            raise FormatError(f'the key {key} needs "version": {_version_of(key)}')
        first_reading = key in self._unread
        self._unread.pop(key, None)
        value = self._entries[key]
        array = value if isinstance(value, np.ndarray) else np.array(value, dtype=object)
        check_size(array.ndim, MAX_NESTING, f"the number of axes of {key}")
        if array.dtype.kind in "OU" and first_reading:
            flat = array.ravel()
            if flat.dtype == object:
                self._check_literals(key, flat.tolist(), repeat(1))
            else:
                firsts, labels = distinct(flat)
                self._check_literals(key, flat[firsts].tolist(), np.bincount(labels).tolist())
        return array

    def _check_literals(self, key: str, values: list[Any], counts: Iterable[int]) -> None:
        types = set(map(type, values))
        if types & {bool, type(None)}:
            hint = (
                '; write "inf" or "-inf" for a side with no bound' if key.endswith(("lower", "upper")) else ""
            )
            raise FormatError(f"{key} cannot hold true, false or null{hint}")
        if str in types:
            for x, count in zip(values, counts, strict=False):
                if isinstance(x, str) and len(x) <= MAX_DIGITS and (match := _EXPONENT.search(x)):
                    self._exponent_sum += count * int(match[1])
            check_size(self._exponent_sum, MAX_EXPONENT_SUM, "the sum of the exponents of quoted numbers")

    def _refuse_unread(self) -> None:
        """Any other key may name an activation, a scaling or a constraint, which must not be lost."""
        for key in self._unread:
            if key not in _BOX_KEYS and key.lower() not in _NOTES:
                raise FormatError(
                    f"the key {quoted(key)} is misspelt or belongs to no layer; the keys are W0, b0, "
                    "W1, b1, ..., lower, upper, and in version 2 also kind0, sources0, slope0 and so on. If "
                    "it is only a note, remove it, or put it under name, description or comment"
                )

    def _found(self) -> str:
        return quoted(list(self._entries))


def _plain_kind(axes: int, last: bool) -> type[Layer]:
    """The kind of a layer that names none."""
    return Linear if last else Maxout if axes == 3 else ReLU


def _check_digits(key: str, array: Array) -> None:
    """Refuse to write what could not be read back."""
    if array.dtype == object:
        flat = array.ravel()
        for x in flat[distinct(flat)[0]]:
            if isinstance(x, Fraction) and max(abs(x.numerator), x.denominator).bit_length() > 3 * MAX_DIGITS:
                digits = max(map(len, fraction_text(x).split("/")))
                check_size(digits, MAX_DIGITS, f"the number of digits of an entry of {key}")
