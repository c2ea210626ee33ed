"""Exact sparse matrices."""

from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .._base.display import array_repr
from .._base.errors import InvalidInputError, quoted
from .._base.immutable import Immutable
from .._base.numbers import (
    Array,
    exact_array,
    ieee,
    read_only,
    same_values,
    to_fractions,
    to_integer,
)
from .._base.repeats import all_distinct
from . import exact
from .terms import Terms

MAX_SIDE = 2**31 - 1  # the core numbers rows and columns with ints
_PRODUCTS_AT_ONCE = 1 << 21


class SparseMatrix(Immutable):
    """A matrix of exact numbers in compressed sparse rows, for the weights of a layer.

    Layers also take SciPy's sparse matrices, and convert them to this.

    Parameters
    ----------
    shape : (int, int)
        The numbers of rows and columns.
    indptr, indices, data : array_like
        Row ``i`` has the values ``data[indptr[i]:indptr[i + 1]]`` in the columns
        ``indices[indptr[i]:indptr[i + 1]]``. The attributes of the same names are in canonical form:
        columns are sorted, repeated ones are summed exactly, and zeros are dropped.

    Examples
    --------
    >>> import polyregions as pr
    >>> W = pr.SparseMatrix((2, 3), indptr=[0, 1, 2], indices=[2, 0], data=[5, 7])
    >>> W.to_dense()
    array([[0., 0., 5.],
           [7., 0., 0.]])
    """

    shape: tuple[int, int]
    indptr: NDArray[np.int64]
    indices: NDArray[np.int64]
    data: Array

    @ieee
    def __init__(self, shape: Any, indptr: Any, indices: Any, data: Any) -> None:
        height, width = _checked_shape(shape)
        indptr, indices = _index_array(indptr, "indptr"), _index_array(indices, "indices")
        data = exact_array(data, "data")
        if data.shape != indices.shape:
            raise InvalidInputError(f"data has shape {data.shape}, but there are {len(indices)} indices")
        counts = np.diff(indptr)
        rises = len(counts) == height and (counts >= 0).all() and (indptr >= 0).all()
        if not (rises and len(indptr) and indptr[0] == 0 and indptr[-1] == len(data)):
            raise InvalidInputError(f"indptr must have {height + 1} entries that rise from 0 to {len(data)}")
        if ((indices < 0) | (indices >= width)).any():
            raise InvalidInputError(f"indices must lie between 0 and {width - 1}")
        rows, indices, data = Terms(np.repeat(np.arange(height), counts), indices, data).merged()
        if not (kept := exact.nonzero(data)).all():
            rows, indices, data = rows[kept], indices[kept], data[kept]
        self._keep((height, width), np.append(0, np.bincount(rows, minlength=height).cumsum()), indices, data)

    def _keep(self, shape: tuple[int, int], indptr: Array, indices: Array, data: Array) -> None:
        indptr, indices = (read_only(np.asarray(part, dtype=np.int64)) for part in (indptr, indices))
        self._set(shape=shape, indptr=indptr, indices=indices, data=exact_array(data, "data"))

    @classmethod
    def _from_sorted(cls, shape: tuple[int, int], indptr: Array, indices: Array, data: Array) -> Self:
        """From parts in canonical form, which are not checked. The indices are not copied."""
        matrix = cls.__new__(cls)
        matrix._keep(_checked_shape(shape), indptr, indices, data)
        return matrix

    @classmethod
    def _identity(cls, size: int) -> "SparseMatrix":
        return cls._from_sorted((size, size), np.arange(size + 1), np.arange(size), np.ones(size))

    @classmethod
    def from_dense(cls, matrix: Any) -> "SparseMatrix":
        """The non-zero entries of a two-dimensional array.

        Examples
        --------
        >>> import polyregions as pr
        >>> pr.SparseMatrix.from_dense([[0, 5], [0, 0]]).indptr.tolist()
        [0, 1, 1]
        """
        array = exact_array(matrix, "matrix")
        if array.ndim != 2:
            raise InvalidInputError(f"a matrix has two axes, but this has shape {array.shape}")
        return cls._from_sorted((array.shape[0], array.shape[1]), *compress(array))

    @classmethod
    def from_entries(cls, shape: Any, rows: Any, columns: Any, values: Any) -> "SparseMatrix":
        """The matrix with ``values[k]`` at ``(rows[k], columns[k])``. Repeats are summed exactly.

        Examples
        --------
        >>> import polyregions as pr
        >>> pr.SparseMatrix.from_entries((1, 2), [0, 0], [1, 1], ["1/3", "2/3"]).to_dense().tolist()
        [[0.0, 1.0]]
        """
        height, _ = _checked_shape(shape)
        rows, columns = _index_array(rows, "rows"), _index_array(columns, "columns")
        values = exact_array(values, "values")
        if not rows.shape == columns.shape == values.shape:
            raise InvalidInputError("rows, columns and values must be flat and of one length")
        if ((rows < 0) | (rows >= height)).any():
            raise InvalidInputError(f"rows must lie between 0 and {height - 1}")
        order = np.argsort(rows, kind="stable")
        return cls(shape, np.searchsorted(rows[order], np.arange(height + 1)), columns[order], values[order])

    def to_dense(self) -> Array:
        """The matrix as an array: of floats if every entry is a double, and of Fractions otherwise.

        Examples
        --------
        >>> import polyregions as pr
        >>> pr.SparseMatrix.from_dense([[0, "1/3"]]).to_dense().tolist()
        [[Fraction(0, 1), Fraction(1, 3)]]
        """
        dense = np.zeros(self.shape, dtype=self.data.dtype)
        dense[self._rows, self.indices] = self.data
        return to_fractions(dense) if dense.dtype == object else dense

    @cached_property
    def _rows(self) -> NDArray[np.int64]:
        """The row of each stored entry."""
        return np.repeat(np.arange(self.shape[0]), np.diff(self.indptr))

    @cached_property
    def _longest_row(self) -> int:
        return int(np.diff(self.indptr).max(initial=0))

    def _terms(self, chosen: Array) -> Terms:
        return Terms.of_rows(self.indptr, self.indices, self.data, chosen)

    def _apply(self, data: Array, points: Array) -> Array:
        """``points @ M.T``, where M has this matrix's positions and the given data."""
        length = self._longest_row
        if 0 < length <= 2 and len(data) == length * self.shape[0]:  # a scaling, a selection or a skip's sum
            products = np.take(points, self.indices, axis=1) * data
            return np.asarray(products if length == 1 else products[:, ::2] + products[:, 1::2])
        result = np.zeros((len(points), self.shape[0]), dtype=np.result_type(data, points))
        if len(data):
            filled = np.flatnonzero(np.diff(self.indptr))
            step = max(1, _PRODUCTS_AT_ONCE // len(data))
            for start in range(0, len(points), step):
                products = np.take(points[start : start + step], self.indices, axis=1) * data
                result[start : start + step, filled] = np.add.reduceat(products, self.indptr[filled], axis=1)
        return result

    def _arguments(self) -> dict[str, Any]:
        return {"shape": self.shape, "indptr": self.indptr, "indices": self.indices, "data": self.data}

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, SparseMatrix):
            return NotImplemented
        return self.shape == other.shape and all(map(same_values, compress(self), compress(other)))

    def __hash__(self) -> int:
        return hash((self.shape, len(self.data)))

    def __repr__(self) -> str:
        if max(len(self.data), self.shape[0]) > 64:
            return f"<SparseMatrix {self.shape[0]} x {self.shape[1]} with {len(self.data)} entries>"
        data = array_repr(self.data, 64)
        return f"SparseMatrix({self.shape}, {self.indptr.tolist()}, {self.indices.tolist()}, {data})"


@ieee
def compress(matrix: Array | SparseMatrix) -> tuple[NDArray[np.int64], NDArray[np.int64], Array]:
    """The canonical (indptr, indices, data) of a matrix, as the core takes them.

    All axes of an exact array but the last count as rows.
    """
    if isinstance(matrix, SparseMatrix):
        return matrix.indptr, matrix.indices, matrix.data
    if matrix.ndim > 2:
        matrix = matrix.reshape(-1, matrix.shape[-1])
    rows, columns = exact.nonzero(matrix).nonzero()
    return rows.searchsorted(np.arange(len(matrix) + 1)), columns, matrix[rows, columns]


def distinct_rows(matrix: Array | SparseMatrix, *marks: Array) -> tuple[Array, Array]:
    """The first row of each kind, and the kind of each row. Rows of a kind also agree in each of `marks`."""
    starts, columns, values = compress(matrix)
    if np.array_equal(starts, np.arange(len(starts))) and all(x.dtype != object for x in (values, *marks)):
        return all_distinct(values, columns, *marks)  # pooling, of a million windows
    indices, data = columns.tolist(), values.tolist()
    rows = ((*indices[start:end], *data[start:end]) for start, end in pairwise(starts.tolist()))
    kinds: dict[tuple[Any, ...], int] = {}
    keys = zip(rows, *(mark.tolist() for mark in marks), strict=True)
    labels = np.array([kinds.setdefault(key, len(kinds)) for key in keys])
    return np.unique(labels, return_index=True)[1], labels


def exact_matrix(values: Any, what: str) -> Array | SparseMatrix:
    """Copy dense numbers into an exact array, and a SciPy sparse matrix into a SparseMatrix."""
    if isinstance(values, SparseMatrix):
        return values
    if hasattr(values, "tocoo"):
        entries = values.tocoo()  # tocsr() would sum repeated entries in floats
        data = exact_array(entries.data, f"{what}.data")
        return SparseMatrix.from_entries(entries.shape, entries.row, entries.col, data)
    return exact_array(values, what)


def _checked_shape(shape: Any) -> tuple[int, int]:
    try:
        height, width = shape
    except (TypeError, ValueError):
        raise InvalidInputError(f"shape must be (rows, columns), not {quoted(shape)}") from None
    height, width = to_integer(height, "shape[0]"), to_integer(width, "shape[1]")
    if max(height, width) > MAX_SIDE:
        raise InvalidInputError(f"a sparse matrix has at most {MAX_SIDE} rows and columns")
    return height, width


def _index_array(values: Any, what: str) -> NDArray[np.int64]:
    try:
        array = np.asarray(values)
        if array.ndim == 1 and (array.dtype.kind in "iu" or array.size == 0):
            return array.astype(np.int64)
    except ValueError:
        pass
    raise InvalidInputError(f"{what} must be a flat sequence of integers")
