"""Between the arrays that users give and get, and the integer rows inside a Polyhedron."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Any

import numpy as np

from .._algebra.elimination import IntegerRow, integer_direction
from .._algebra.sparse import compress, exact_matrix
from .._base.errors import InvalidInputError
from .._base.numbers import Array, exact_array, to_fractions
from .._base.results import Coefficients
from .constraints import Constraints, Endpoint, check_table, tighten


def read_inequalities(A: Any, b: Any) -> Constraints:
    """``A @ x <= b``. A row on one coordinate goes straight into the bounds, and is never made dense."""
    matrix = exact_matrix(A, "A")
    if len(matrix.shape) != 2 or matrix.shape[1] == 0:
        raise InvalidInputError(
            f"A must have shape (inequalities, coordinates), not {matrix.shape}; "
            "for the whole space, give np.zeros((0, coordinates))"
        )
    height, size = matrix.shape
    limits = exact_array(b, "b")
    if limits.shape != (height,):
        raise InvalidInputError(
            f"b must have shape ({height},) to match A of shape {matrix.shape}, not {limits.shape}"
        )
    starts, indices, data = compress(matrix)
    columns, values = indices.tolist(), to_fractions(data).tolist()
    lower: list[Endpoint] = [None] * size
    upper: list[Endpoint] = [None] * size
    rows = []
    for (start, stop), limit in zip(pairwise(starts), to_fractions(limits), strict=True):
        if stop - start == 1:
            tighten(lower, upper, columns[start], -values[start], limit)
            continue
        *entries, constant = integer_direction([*values[start:stop], limit])
        row = [0] * size + [constant]
        for column, entry in zip(columns[start:stop], entries, strict=True):
            row[column] = -entry
        rows.append(row)
    return Constraints.of(rows, lower, upper)


def read_rows(values: Any, size: int | None, what: str) -> Array:
    """Vectors as the rows of an array of Fractions. Where the size is known, any empty list will do."""
    array = to_fractions(exact_array(values, what))
    if size is not None and array.shape == (0,):
        return array.reshape(0, size)
    if array.ndim != 2 or array.shape[1] == 0 or size not in (None, array.shape[1]):
        raise InvalidInputError(f"{what} must have shape (count, {size or 'coordinates'}), not {array.shape}")
    return array


def read_affine_map(matrix: Any, offset: Any) -> Array:
    """The map ``matrix @ x + offset`` as one matrix on homogeneous coordinates."""
    linear = read_rows(matrix, None, "matrix")
    if not len(linear):
        raise InvalidInputError("matrix must have one or more rows")
    shift = to_fractions(exact_array(np.zeros(len(linear)) if offset is None else offset, "offset")).ravel()
    if len(shift) != len(linear):
        raise InvalidInputError(f"offset must have {len(linear)} coordinates, not {len(shift)}")
    return np.vstack([np.column_stack([linear, shift]), integers([0] * linear.shape[1] + [1])])


def integers(row: Sequence[int]) -> Array:
    return np.array(row, dtype=object)


def fraction_rows(rows: Iterable[Sequence[Fraction]], size: int) -> Array:
    listed = list(rows)
    return np.array(listed, dtype=object).reshape(len(listed), size)


def write_points(rows: Iterable[Sequence[int]], size: int) -> Array:
    """Homogeneous points or directions, sorted."""
    return fraction_rows(sorted([Fraction(entry, row[-1] or 1) for entry in row[:-1]] for row in rows), size)


def write_rows(rows: Iterable[IntegerRow], size: int) -> Coefficients:
    """``row . (x, 1) >= 0`` as ``A @ x <= b``."""
    scaled = []
    for *slopes, constant in rows:
        # Short integers stay. Long ones come from floats, and get a float's size back from a power of two.
        bits = max(map(abs, slopes)).bit_length()
        scale = 2 ** (bits - 1) if bits > 32 else 1
        scaled.append([*(Fraction(-entry, scale) for entry in slopes), Fraction(constant, scale)])
    array = fraction_rows(scaled, size + 1)
    return Coefficients(array[:, :-1], array[:, -1])


def write_axes(axes: Sequence[tuple[int, int]], size: int, what: str) -> Array:
    """A unit vector for each ``(coordinate, sign)``."""
    check_table(len(axes), size, what)
    rows = np.full((len(axes), size), Fraction(0), dtype=object)
    for row, (i, sign) in zip(rows, axes, strict=True):
        row[i] = Fraction(sign)
    return rows


def write_inequalities(constraints: Constraints) -> Coefficients:
    """The lower bounds, the upper bounds and the other rows, as ``A @ x <= b``."""
    bounds = list(constraints.bounds())
    axes = write_axes([(i, -sign) for i, sign, _ in bounds], constraints.size, "inequalities")
    A, b = write_rows(constraints.rows, constraints.size)
    limits = [*(-sign * bound for _, sign, bound in bounds), *b]
    return Coefficients(np.vstack([axes, A]), np.array(limits, dtype=object))
