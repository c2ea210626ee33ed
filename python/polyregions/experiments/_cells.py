"""The values that a table of results may hold, and how files spell them."""

import math
import numbers
from collections.abc import Mapping
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np

from .._base.display import plain
from .._base.errors import InvalidInputError, quoted
from .._base.numbers import to_float
from .._network.network import Network

Row: TypeAlias = dict[str, Any]

_MOST_BITS = 14_000  # Python refuses to print an integer of more than 4,300 digits


def checked_row(row: object, what: str, *, networks: bool = False) -> Row:
    """A copy made of Python's own types, with tuples for lists."""
    if not isinstance(row, Mapping) or not all(isinstance(name, str) for name in row):
        raise InvalidInputError(f"{what} must be a dict from names to values, not {quoted(row)}")
    return {
        name: value if networks and isinstance(value, Network) else checked(value, f"{name!r} in {what}")
        for name, value in row.items()
    }


def checked(value: object, what: str) -> Any:
    if getattr(value, "shape", None) is not None and hasattr(value, "tolist"):  # NumPy's, and tensors
        value = value.tolist()
    if value is None or isinstance(value, bool | str | Fraction):
        return plain(value)
    if isinstance(value, numbers.Integral):
        return int(value) if int(value).bit_length() <= _MOST_BITS else Fraction(int(value))
    if isinstance(value, float | np.floating):
        return float(value)
    if isinstance(value, list | tuple | range):
        return tuple(checked(entry, what) for entry in value)
    raise InvalidInputError(
        f"{what} is a {type(value).__name__}; a table holds numbers, strings, None and lists of these"
    )


def to_json(value: Any) -> Any:
    """Strict JSON that loses nothing. Hexadecimal has no limit on its digits."""
    if isinstance(value, Fraction):
        return {"fraction": [hex(value.numerator), hex(value.denominator)]}
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": repr(value)}
    if isinstance(value, tuple):
        return [to_json(entry) for entry in value]
    return value


def from_json(value: Any) -> Any:
    match value:
        case list():
            return tuple(from_json(entry) for entry in value)
        case {"fraction": [str(numerator), str(denominator)]}:
            return Fraction(int(numerator, 16), int(denominator, 16))
        case {"float": "nan" | "inf" | "-inf" as word}:
            return float(word)
        case dict():
            raise ValueError(f"{quoted(value)} is not a known kind of value")
    return value


def to_text(value: Any) -> str:
    """A value as text, for programs that know nothing of fractions."""
    if value is None:
        return ""
    if isinstance(value, tuple):
        return " ".join(map(to_text, value))
    if isinstance(value, Network):
        return "<network>"
    return str(to_float(value) if isinstance(value, Fraction) else value)


def to_cell(value: Any) -> str:
    """`to_text`, with an apostrophe before text that a spreadsheet would run as a formula."""
    text = to_text(value)
    return f"'{text}" if _has_text(value) and text.lstrip().startswith(("=", "+", "-", "@")) else text


def _has_text(value: Any) -> bool:
    return isinstance(value, str) or (isinstance(value, tuple) and any(map(_has_text, value)))
