"""What identifies a search: the same on every machine, however the numbers were stored."""

import hashlib
import math
from collections.abc import Iterable
from fractions import Fraction
from typing import Any, NamedTuple

from .._algebra.factored import MAX_UNROLLED, FactoredMatrix
from .._algebra.sparse import SparseMatrix, compress
from .._base.numbers import Array, ieee, to_fraction
from .._base.polling import poll
from .._base.repeats import map_distinct
from .._geometry.chart import Chart
from .._network.network import Network
from .question import Question

# Tasks name subtrees by units and states. Raise this whenever the numbering of either changes, or the order
# in which units are decided, or the region that a face belongs to: older checkpoints would then be misread.
TREE_VERSION = 1


class Fingerprint(NamedTuple):
    tree: int
    network: str
    domain: str
    question: str
    arguments: str  # of the question


@ieee
def fingerprint_of(question: Question[Any], network: Network, chart: Chart) -> Fingerprint:
    return Fingerprint(
        TREE_VERSION,
        _digest(_network_parts(network)),
        _digest(_chart_parts(chart)),
        question.name,
        _digest(_argument_parts(tuple(vars(question).values()))),
    )


@ieee
def fingerprint_of_list(name: str, network: Network, searches: Iterable[Any]) -> Fingerprint:
    """Of many searches, each described as the arguments of a question are."""
    described = (b" ".join(_argument_parts(search)) for search in searches)
    return Fingerprint(TREE_VERSION, _digest(_network_parts(network)), _digest(described), name, "")


@ieee
def is_unrolled_digest(digest: str, network: Network) -> bool:
    """Whether a digest is that of the network with every convolution unrolled, as release 0.1.0 had it."""
    factored = [matrix for layer in network.layers if isinstance(matrix := layer._matrix, FactoredMatrix)]
    if not factored or max(matrix.unrolled_size for matrix in factored) > MAX_UNROLLED:
        return False
    return digest == _digest(_network_parts(network, unrolled=True))


def _digest(parts: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(len(part).to_bytes(8, "little"))
        digest.update(part)
        poll()
    return digest.hexdigest()


def _network_parts(network: Network, unrolled: bool = False) -> Iterable[bytes]:
    for layer, sources in zip(network.layers, network._sources, strict=True):
        yield type(layer).__name__.encode()
        yield _rationals([layer.inputs, layer.units, layer.rank, *sources])
        matrix = layer._unrolled_if_small
        yield from _matrix_parts(
            matrix.unrolled() if unrolled and isinstance(matrix, FactoredMatrix) else matrix
        )
        yield _array(layer.biases)
        activations = layer._activations
        for activation in activations[:1] if len(set(activations)) == 1 else activations:
            yield _rationals([*activation.breakpoints, *activation.slopes, activation.intercepts[0]])


def _chart_parts(chart: Chart) -> Iterable[bytes]:
    yield from _matrix_parts(chart.embedding)
    yield from map(_rationals, (chart.lower, chart.upper, *chart.rows))


def _argument_parts(value: Any) -> Iterable[bytes]:
    if isinstance(value, tuple):
        yield b"("
        for item in value:
            yield from _argument_parts(item)
        yield b")"
    elif value is None or isinstance(value, str) or value in (math.inf, -math.inf):
        yield str(value).encode()
    else:
        yield _rationals([to_fraction(value) if isinstance(value, float) else value])


def _factored_parts(matrix: FactoredMatrix) -> Iterable[bytes]:
    for convolution, reads in matrix.branches:
        yield b"convolution " + _rationals(
            [convolution.positions, convolution.groups, *convolution.kernels.shape]
        )
        yield convolution.taps.astype("<i4").tobytes()
        yield _array(convolution.kernels)
        yield from [b"all"] if reads is None else _matrix_parts(reads)
    yield from [b"plain"] if matrix.mix is None else _matrix_parts(matrix.mix)


def _matrix_parts(matrix: Array | SparseMatrix | FactoredMatrix) -> Iterable[bytes]:
    if isinstance(matrix, FactoredMatrix):
        return _factored_parts(matrix)
    indptr, indices, data = compress(matrix)
    return indptr.astype("<i8").tobytes(), indices.astype("<i8").tobytes(), _array(data)


def _array(values: Array) -> bytes:
    if values.dtype == object:
        return b"Q" + b" ".join(map_distinct(lambda x: _rationals([x]), values.ravel(), object).tolist())
    return b"D" + (values + 0.0).astype("<f8").tobytes()  # which turns -0.0 into 0.0


def _rationals(values: Iterable[Fraction | int | None]) -> bytes:
    return " ".join("-" if v is None else f"{v.numerator:x}/{v.denominator:x}" for v in values).encode()
