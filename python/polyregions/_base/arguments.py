"""Checks of plain arguments, such as the hypotheses of a formula, a construction or an initialisation."""

import math
import numbers
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np

from .errors import InvalidInputError, quoted
from .numbers import to_integer

Real: TypeAlias = int | float | Fraction


def assume(condition: bool, message: str) -> None:
    if not condition:
        raise InvalidInputError(message)


def integer(name: str, value: object, least: int = 1) -> int:
    """Return a Python int, since NumPy's integers would overflow silently in the formulas."""
    return to_integer(value, name, least)


def real(name: str, value: object, *, allow_zero: bool = False) -> Real:
    """Return a positive finite number as a Fraction if it was given exactly, and as a float otherwise."""
    number: Real = math.nan
    if isinstance(value, numbers.Rational) and not isinstance(value, bool):
        number = Fraction(int(value.numerator), int(value.denominator))
    elif isinstance(value, numbers.Real) and not isinstance(value, bool):
        number = float(value)
    kind = "non-negative" if allow_zero else "positive"
    if not (0 < number < math.inf or (allow_zero and number == 0)):
        raise InvalidInputError(f"{name} must be a finite {kind} number, not {quoted(value)}")
    return number


def listed(name: str, values: object, *, allow_empty: bool = False) -> list[object]:
    if type(values) is not list and (isinstance(values, str | bytes | Mapping) or not np.iterable(values)):
        raise InvalidInputError(f"{name} must be a list, not {quoted(values)}")
    entries = list(values)
    if not (entries or allow_empty):
        raise InvalidInputError(f"{name} must have at least one entry")
    return entries


def integers(name: str, values: object, *, allow_empty: bool = False) -> list[int]:
    entries = listed(name, values, allow_empty=allow_empty)
    return [integer(f"{name}[{index}]", entry) for index, entry in enumerate(entries)]


def choice(name: str, value: object, options: Sequence[str]) -> str:
    if not (isinstance(value, str) and value in options):
        raise InvalidInputError(f"{name} must be one of {', '.join(map(repr, options))}, not {quoted(value)}")
    return str(value)


def flag(name: str, value: object) -> bool:
    """Refuse what is merely true or false, since ``"no"`` would mean yes."""
    if not isinstance(value, bool | np.bool_):
        raise InvalidInputError(f"{name} must be True or False, not {quoted(value)}")
    return bool(value)


def checked_norm(norm: object) -> float:
    if isinstance(norm, bool) or not isinstance(norm, numbers.Real) or norm not in (1, 2, math.inf):
        raise InvalidInputError(f"norm must be 1, 2 or math.inf, not {quoted(norm)}")
    return float(norm)


def checked_rtol(rtol: float) -> float:
    if not (isinstance(rtol, numbers.Real) and 1e-15 <= rtol <= 0.1):
        raise InvalidInputError(f"rtol must be a number from 1e-15 to 0.1, not {quoted(rtol)}")
    return float(rtol)


def generator(rng: Any) -> np.random.Generator:
    """The generator that an `rng` argument means."""
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise InvalidInputError(
            f"rng must be None, a non-negative integer or a numpy.random.Generator, not {quoted(rng)}"
        ) from None
