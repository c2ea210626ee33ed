"""Layers: an affine map to features, and a rule that turns each unit's features into its output."""

from fractions import Fraction
from functools import cached_property
from itertools import cycle
from typing import Any, ClassVar, TypeAlias

import numpy as np

from .. import _core
from .._algebra.affine import AffineMap
from .._algebra.convolution import Convolution
from .._algebra.factored import FactoredMatrix
from .._algebra.sparse import SparseMatrix, compress, distinct_rows, exact_matrix
from .._base.display import array_repr, fits_in_code, short
from .._base.errors import InvalidInputError, quoted
from .._base.immutable import Immutable
from .._base.numbers import (
    Array,
    Floats,
    exact_array,
    ieee,
    same_values,
    to_fractions,
    to_integer,
    to_literals,
)
from .._base.repeats import distinct
from .activations import Activation, ActivationTable

_LONGEST_REPR = 100  # parameters
_SMALL_CONVOLUTION = 50_000  # weights, unrolled

Matrix: TypeAlias = Array | SparseMatrix | FactoredMatrix | Convolution  # the last only in a network's steps


class Layer(Immutable):
    """What all layers share. Build a `Linear`, `ReLU`, `LeakyReLU`, `Abs`, `PiecewiseLinear` or `Maxout`.

    Parameters
    ----------
    W : array_like, SparseMatrix or SciPy sparse matrix
        The weights, of shape ``(units, inputs)``. A float means the binary number that it stores. An int,
        a Fraction or a string such as ``"1/3"`` means what it says.
    b : array_like, optional
        The biases, one for each feature; zero by default.
    sources : sequence of int, optional
        For skip connections, the values that the layer reads, concatenated: 0 is the network's input and
        k the output of ``layers[k - 1]``. By default it reads the layer before it.

    Attributes
    ----------
    weights, biases : ndarray
        Read-only copies, of floats if every entry is a double and of Fractions otherwise. Sparse weights
        are a `SparseMatrix`. That of an imported convolution is built when it is first asked for, and
        raises `UnsupportedError` if it would have over 50 million entries.
    sources : tuple of int or None
    inputs, units : int
    rank : int
        The number of features of each unit: 1, except in a `Maxout`.

    Examples
    --------
    >>> import polyregions as pr
    >>> layer = pr.ReLU([[1, 0], [0, 1], [1, 1]], [0, 0, "-1/3"])
    >>> layer.inputs, layer.units, isinstance(layer, pr.Layer)
    (2, 3, True)
    """

    biases: Array
    sources: tuple[int, ...] | None
    inputs: int
    units: int
    rank: int
    _matrix: Matrix  # the weights as they are stored

    _kind: ClassVar[_core.LayerKind]
    _axes: ClassVar[tuple[str, ...]] = ("units", "inputs")
    _settings: ClassVar[tuple[str, ...]] = ()  # the constructor's further arguments, kept as exact arrays

    def __init__(self, W: Any, b: Any = None, *, sources: Any = None) -> None:
        name = type(self).__name__
        if not hasattr(self, "_kind"):
            raise InvalidInputError(f"{name} is only a base class; build a Linear, a ReLU or a Maxout, say")
        weights = W if isinstance(W, FactoredMatrix | Convolution) else exact_matrix(W, f"{name} weights W")
        biases = None if b is None else exact_array(b, f"{name} biases b")
        shape = self._feature_shape(weights, biases)
        if len(shape) != len(self._axes) - 1 or 0 in weights.shape:
            raise InvalidInputError(
                f"{name} weights W must have shape ({', '.join(self._axes)}), each at least 1, "
                f"not {weights.shape}"
            )
        if biases is None:
            biases = exact_array(np.zeros(shape), "b")
        if biases.shape != shape:
            turn = "W.T" if len(shape) == 1 else "W.transpose(1, 2, 0)"
            blame = f"weights look transposed: W is ({', '.join(self._axes)}), so pass {turn}. Otherwise "
            raise InvalidInputError(
                f"{name} {blame if biases.shape == weights.shape[1:] else ''}"
                f"biases b must have shape {shape} to match W of shape {weights.shape}, not {biases.shape}"
            )
        self._set(
            _matrix=weights,
            biases=biases,
            sources=_checked_sources(sources),
            inputs=weights.shape[-1],
            units=shape[0],
            rank=biases.size // shape[0],
        )

    def _feature_shape(self, weights: Matrix, biases: Array | None) -> tuple[int, ...]:
        return weights.shape[:-1]

    @cached_property
    def weights(self) -> Array | SparseMatrix:
        """A convolution gives its `SparseMatrix`, built when first asked for, unless that is too large."""
        assert not isinstance(self._matrix, Convolution), "steps are not handed out"
        return self._matrix.unrolled() if isinstance(self._matrix, FactoredMatrix) else self._matrix

    @property
    def _is_sparse(self) -> bool:
        return not isinstance(self._matrix, np.ndarray)

    @property
    def _unrolled_if_small(self) -> Array | SparseMatrix | FactoredMatrix:
        """What `to_torch` trains, and what digests are taken of. Stored digests fix the threshold."""
        large = isinstance(self._matrix, FactoredMatrix) and self._matrix.unrolled_size > _SMALL_CONVOLUTION
        return self._matrix if large else self.weights  # type: ignore[return-value]

    @cached_property
    def _features(self) -> AffineMap:
        """The map to all features of a step. Feature k of unit u is number ``u * rank + k``."""
        matrix = self._matrix
        assert not isinstance(matrix, FactoredMatrix), "a factored layer is computed in several steps"
        rows = matrix.reshape(-1, self.inputs) if isinstance(matrix, np.ndarray) else matrix
        return AffineMap(rows, self.biases.ravel())

    @property
    def _activations(self) -> tuple[Activation, ...]:
        """In a piecewise layer, one function for all units or one for each."""
        return ()

    def _floats(self, values: Floats) -> Floats:
        return self._activate_floats(self._features.floats(values))

    def _activate_floats(self, features: Floats) -> Floats:
        return features

    def _activate_exact(self, features: Array) -> Array:
        return features

    def _add_to(self, network: _core.Network, sources: tuple[int, ...]) -> None:
        activations, matrix = [a.native for a in self._activations], self._matrix
        weights: Any = compress(matrix) if isinstance(matrix, SparseMatrix) else matrix
        if isinstance(matrix, Convolution):
            weights = _core.Convolution(matrix.taps, matrix.positions, matrix.kernels, matrix.groups)
        network.add_layer(self._kind, sources, self.rank, weights, self.biases.ravel(), activations)

    def _arguments(self) -> dict[str, Any]:
        settings = {name: getattr(self, name) for name in self._settings}
        return {"W": self._matrix, "b": self.biases, **settings, "sources": self.sources}

    def _with_sources(self, sources: tuple[int, ...] | None) -> "Layer":
        return self._with_matrix(self._matrix, sources)

    def _with_weights(self, weights: Matrix) -> "Layer":
        return self._with_matrix(weights, self.sources)

    def _with_matrix(self, matrix: Matrix, sources: tuple[int, ...] | None = None) -> "Layer":
        """The same biases and activations, which are not copied, after other weights."""
        kept = {name: getattr(self, name) for name in ("biases", "units", "rank", *self._settings)}
        return self._holding(**kept, _matrix=matrix, inputs=matrix.shape[-1], sources=sources)

    def _same_weights(self, other: "Layer") -> bool:
        for a, b in ((self._matrix, other), (other._matrix, self)):
            if isinstance(a, FactoredMatrix):
                if isinstance(b._matrix, FactoredMatrix | SparseMatrix):
                    return a.same_entries(b._matrix)
                return a.same_entries(SparseMatrix._from_sorted(a.shape, *compress(b.weights)))
        return all(map(same_values, compress(self.weights), compress(other.weights)))

    def _same_function(self, other: "Layer") -> bool:
        same_kind = type(self) is type(other) and self.inputs == other.inputs
        if not (same_kind and same_values(self.biases, other.biases) and self._same_weights(other)):
            return False
        a, b = self._activations, other._activations  # each has one function for all units, or one for each
        return all(x == y for x, y, _ in zip(cycle(a), cycle(b), range(max(len(a), len(b)))))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Layer):
            return NotImplemented
        return self.sources == other.sources and self._same_function(other)

    def __hash__(self) -> int:
        return hash((type(self), self.inputs, self.units, self.rank))

    @property
    def _parameters(self) -> int:
        """About how many weights and biases there are, with convolutions unrolled; exactly, if few."""
        matrix = self._unrolled_if_small if self.biases.size <= _LONGEST_REPR else self._matrix
        if isinstance(matrix, FactoredMatrix):
            return matrix.unrolled_size + self.biases.size
        assert not isinstance(matrix, Convolution)
        return (matrix.data if isinstance(matrix, SparseMatrix) else matrix).size + self.biases.size

    def _sizes(self) -> str:
        return f"{self.inputs} -> {self.units}"

    def _summary(self) -> str:
        sparse = ", sparse" if self._is_sparse else ""
        sources = "" if self.sources is None else f", sources={short(self.sources)}"
        return f"<{type(self).__name__} {self._sizes()}{sparse}{sources}>"

    def _source(self) -> str:
        """Python code that builds this layer."""

        def text(value: Any) -> str:
            return repr(to_literals(value) if isinstance(value, np.ndarray) else value)

        parts = [
            text(value) if name in ("W", "b") else f"{name}={text(value)}"
            for name, value in {**self._arguments(), "W": self.weights}.items()
            if value is not None
        ]
        return f"{type(self).__name__}({', '.join(parts)})"

    def __repr__(self) -> str:
        return self._source() if prints_as_code((self,)) else self._summary()


def prints_as_code(layers: tuple[Layer, ...]) -> bool:
    """Whether they have few numbers, and no long one. Otherwise a repr shows only the architecture."""
    return sum(layer._parameters for layer in layers) <= _LONGEST_REPR and all(
        value.size <= _LONGEST_REPR and fits_in_code(value)
        for layer in layers
        for part in {**layer._arguments(), "W": layer.weights}.values()
        if isinstance(value := part.data if isinstance(part, SparseMatrix) else part, np.ndarray)
    )


class Linear(Layer):
    """The affine layer ``W @ x + b``. It cuts nothing, and has no entry in a pattern.

    It may stand anywhere. See `Layer` for the arguments.

    Examples
    --------
    >>> import polyregions as pr
    >>> pr.Network([pr.Linear([[1, 2]], [3])])([10, 100])
    array([213.])
    """

    _kind = _core.LayerKind.linear


class Maxout(Layer):
    """A layer whose unit u is the maximum over k of ``W[u, k] @ x + b[u, k]``.

    A unit's entry in a pattern is the winning k. Of features that agree on a whole region, it is the lowest.

    Parameters
    ----------
    W : array_like
        Of shape ``(units, rank, inputs)``. A sparse matrix has shape ``(units * rank, inputs)``.
    b : array_like, optional
        Of shape ``(units, rank)``. It is required with sparse weights, where it gives the rank.
    sources : sequence of int, optional
        See `Layer`.

    Examples
    --------
    >>> import polyregions as pr
    >>> largest = pr.Network([pr.Maxout([[[1, 0], [0, 1]]])])
    >>> largest([3, 5]), largest.pattern([3, 5]).tolist()
    (array([5.]), [1])
    """

    _kind = _core.LayerKind.maxout
    _axes = ("units", "rank", "inputs")

    def _feature_shape(self, weights: Matrix, biases: Array | None) -> tuple[int, ...]:
        if isinstance(weights, np.ndarray):
            return weights.shape[:-1]
        if biases is None or biases.ndim != 2 or biases.size != weights.shape[0]:
            raise InvalidInputError(
                f"a Maxout with sparse weights of {weights.shape[0]} rows needs biases b of shape "
                f"(units, rank), with units * rank = {weights.shape[0]}"
            )
        return biases.shape

    @cached_property
    @ieee
    def _repeated_features(self) -> Array:
        """Which features, by unit, are copies of an earlier one of that unit."""
        matrix = self._features.matrix
        assert not isinstance(matrix, Convolution)
        features = np.arange(self.biases.size)
        firsts, labels = distinct_rows(matrix, self.biases.ravel(), features // self.rank)
        return np.asarray(firsts[labels] != features).reshape(self.units, self.rank)

    def _activate_floats(self, features: Floats) -> Floats:
        return self._activate_exact(features)

    def _activate_exact(self, features: Array) -> Array:
        largest: Array = features.reshape(len(features), self.units, self.rank).max(axis=2)
        return largest

    def _sizes(self) -> str:
        return f"{super()._sizes()}, rank {self.rank}"


class PiecewiseLayer(Layer):
    """A layer that applies a continuous piecewise-linear function to each feature."""

    _kind = _core.LayerKind.piecewise

    @cached_property
    def _table(self) -> ActivationTable:
        return ActivationTable(self._activations)

    def _activate_floats(self, features: Floats) -> Floats:
        return self._table.floats(features)

    def _activate_exact(self, features: Array) -> Array:
        outputs = [[f(z) for f, z in zip(cycle(self._activations), row)] for row in features]
        return np.array(outputs, dtype=object).reshape(features.shape)


class ReLU(PiecewiseLayer):
    """The layer ``max(0, W @ x + b)``. See `Layer` for the arguments.

    In a pattern, 0 is off and 1 is on. A unit whose feature is zero on a whole region is off there.

    Examples
    --------
    >>> import polyregions as pr
    >>> pr.Network([pr.ReLU([[1], [-1]])])([2])
    array([2., 0.])
    """

    _activations = (Activation.hinge(Fraction(0)),)

    def _activate_floats(self, features: Floats) -> Floats:
        return np.maximum(features, 0.0)


class Abs(PiecewiseLayer):
    """The layer ``abs(W @ x + b)``. See `Layer` for the arguments.

    In a pattern, 1 means that the feature is positive.

    Examples
    --------
    >>> import polyregions as pr
    >>> pr.Network([pr.Abs([[1]], [-3])])([1])
    array([2.])
    """

    _activations = (Activation.hinge(Fraction(-1)),)


class LeakyReLU(PiecewiseLayer):
    """The layer that keeps the positive entries of ``W @ x + b``, and multiplies the others by `slope`.

    Parameters
    ----------
    W, b, sources
        See `Layer`.
    slope : number or array_like
        One slope, or one for each unit (a PReLU), of any sign. A unit of slope 1 is affine: it has one
        piece, numbered 0, and cuts nothing.

    Examples
    --------
    >>> import polyregions as pr
    >>> pr.Network([pr.LeakyReLU([[1], [-1]], slope="1/10")]).exact([2])
    [Fraction(2, 1), Fraction(-1, 5)]
    """

    slope: Array
    _settings = ("slope",)

    def __init__(self, W: Any, b: Any = None, slope: Any = 0.01, *, sources: Any = None) -> None:
        super().__init__(W, b, sources=sources)
        slopes = exact_array(slope, "LeakyReLU slope")
        if slopes.shape not in ((), (1,), (self.units,)):
            raise InvalidInputError(
                f"LeakyReLU slope must be one number or one for each of the {self.units} units, "
                f"but has shape {slopes.shape}"
            )
        self._set(slope=slopes)

    @cached_property
    def _activations(self) -> tuple[Activation, ...]:
        firsts, labels = distinct(self.slope.ravel())
        slopes = to_fractions(self.slope.ravel()[firsts]).tolist()
        hinges = {slope: Activation.hinge(slope) for slope in set(slopes)}
        found = [hinges[slope] for slope in slopes]
        return tuple(hinges.values() if len(hinges) == 1 else map(found.__getitem__, labels.tolist()))


class PiecewiseLinear(PiecewiseLayer):
    """A layer that applies any continuous piecewise-linear function to each entry of ``W @ x + b``.

    Patterns number the pieces from the left. Collinear neighbours are one piece.

    Parameters
    ----------
    W, b, sources
        See `Layer`.
    breakpoints : array_like
        One or more strictly increasing numbers.
    values : array_like
        The function's value at each breakpoint. It is affine between them.
    left_slope, right_slope : number
        Its slopes before the first breakpoint and after the last.

    Examples
    --------
    >>> import polyregions as pr
    >>> hardtanh = pr.PiecewiseLinear([[1]], [0], breakpoints=[-1, 1], values=[-1, 1])
    >>> pr.Network([hardtanh])([[-3], [0.5], [3]]).ravel()
    array([-1. ,  0.5,  1. ])
    """

    breakpoints: Array
    values: Array
    left_slope: Array
    right_slope: Array
    _settings = ("breakpoints", "values", "left_slope", "right_slope")

    @ieee
    def __init__(
        self,
        W: Any,
        b: Any,
        breakpoints: Any,
        values: Any,
        left_slope: Any = 0,
        right_slope: Any = 0,
        *,
        sources: Any = None,
    ) -> None:
        super().__init__(W, b, sources=sources)
        for name, value in zip(self._settings, (breakpoints, values, left_slope, right_slope), strict=True):
            self._set(**{name: exact_array(value, f"PiecewiseLinear {name}")})
        points = self.breakpoints
        if points.ndim != 1 or len(points) == 0 or (points[1:] <= points[:-1]).any():
            raise InvalidInputError(
                "PiecewiseLinear breakpoints must be one or more strictly increasing numbers, "
                f"not {array_repr(points)}"
            )
        if self.values.shape != points.shape:
            raise InvalidInputError(
                f"PiecewiseLinear needs a value for each of its {len(points)} breakpoints, "
                f"but values has shape {self.values.shape}"
            )
        if self.left_slope.ndim or self.right_slope.ndim:
            raise InvalidInputError("PiecewiseLinear left_slope and right_slope must be single numbers")

    @cached_property
    def _activations(self) -> tuple[Activation, ...]:
        return (Activation.through(*(to_fractions(getattr(self, name)).tolist() for name in self._settings)),)


def _checked_sources(sources: Any) -> tuple[int, ...] | None:
    if sources is None:
        return None
    if not np.iterable(sources) or not (entries := tuple(sources)):
        raise InvalidInputError(f"sources must list one or more integers, not {quoted(sources)}")
    return tuple(to_integer(source, "each of sources") for source in entries)
