"""How results are shown. Long numbers are rounded and marked with ≈, and long sequences are cut.

The time and the text are bounded, whatever the size of the value.
"""

import dataclasses
import functools
import html
import math
from collections.abc import Callable, Iterable, Sequence, Sized
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from fractions import Fraction
from typing import Any, ParamSpec, TypeVar

import numpy as np

from .numbers import Array, fraction_text, ieee, is_double, to_literals

_P = ParamSpec("_P")
_R = TypeVar("_R")

_ROOM = 70  # characters, after which a sequence or a cell of a table is cut
_ROOM_ALONE = 300  # the same for a sequence that is the whole result
_LONGEST_NUMBER = 12  # characters
_LONGEST_INTEGER, _LONGEST_LITERAL = 66, 256  # bits
_LONGEST_ALONE = 2040  # bits. YAML and torch.load take no subclass of int, and the latter no longer int
_MOST_COLUMNS = 16
_CUT = " in all"


def rounded(value: Fraction | float, digits: int = 3) -> str:
    """From the leading bits, since floats overflow and all the digits of a long integer take long to find."""
    if value in (0, math.inf, -math.inf):
        return str(value)
    top, bottom = value.as_integer_ratio()
    shift = 100 + bottom.bit_length() - top.bit_length()
    leading = (top << shift) // bottom if shift > 0 else top // (bottom << -shift)
    context = Context(prec=25, Emax=MAX_EMAX, Emin=MIN_EMIN)
    number = context.multiply(Decimal(leading), context.power(2, -shift))
    context.prec = max(digits, number.adjusted() + 1) if number.adjusted() < 6 else digits
    return f"≈{context.plus(number):g}"


def _number(value: int | float | Fraction, digits: int) -> str:
    if isinstance(value, float):
        text = float.__repr__(value)
        is_short = len(text) <= _LONGEST_NUMBER or text.endswith(".0")
    elif is_short := max(value.numerator.bit_length(), value.denominator.bit_length()) <= _LONGEST_INTEGER:
        text = str(value)
        is_short = len(text) <= _LONGEST_NUMBER or value.denominator == 1
    return text if is_short else rounded(value, digits)


def listing(texts: Iterable[str], count: int, room: int = _ROOM, between: str = ", ") -> str:
    """The first of `count` texts, joined. It takes no more of them than it shows."""
    shown = []
    for text in texts:
        shown.append(text)
        if (room := room - len(text) - 2) < 0 and len(shown) < count:
            return between.join([*shown, f"... {count:,}{_CUT}"])
    return between.join(shown)


def _bracketed(text: str, entries: Sized) -> str:
    return f"({text}{',' * (len(entries) == 1)})" if isinstance(entries, tuple) else f"[{text}]"


def _short(value: Any, digits: int, room: int) -> str:
    if isinstance(value, np.generic | np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, int | float | Fraction):
        return _number(value, digits)
    if isinstance(value, np.ndarray | list | tuple) and not hasattr(value, "_fields"):
        return _bracketed(listing((_short(entry, digits, _ROOM) for entry in value), len(value), room), value)
    if hasattr(value, "nnz"):
        return f"<sparse {' x '.join(map(str, value.shape))}>"
    return repr(value)


@ieee
def short(value: Any, digits: int = 3) -> str:
    """A number, or nested sequences of numbers, for a repr.

    Examples
    --------
    >>> short([Fraction(1, 3), 0.5, Fraction(2.123), Fraction(-2, 3**10000)])
    '[1/3, 0.5, ≈2.12, ≈-1.23e-4771]'
    >>> short(np.full(784, 10**9))
    '[1000000000, 1000000000, 1000000000, 1000000000, 1000000000, 1000000000, ... 784 in all]'
    """
    return _short(value, digits, _ROOM)


def _in_full(value: Any) -> str:
    """The repr that it would have without this module, and without Python's limit on digits."""
    value = plain(value)
    if isinstance(value, list | tuple):
        return str(value) if hasattr(value, "_fields") else _bracketed(", ".join(map(_in_full, value)), value)
    if isinstance(value, Fraction):
        return f"Fraction({_in_full(value.numerator)}, {_in_full(value.denominator)})"
    return fraction_text(Fraction(value)) if type(value) is int else repr(value)


def short_fields(kind: type[_R]) -> type[_R]:
    """Give a named tuple or a dataclass a repr in which each field is `short`. It prints in full."""

    def text(show: Callable[[Any], str], result: Any) -> str:
        fields = (f"{name}={show(getattr(result, name))}" for name in result.__match_args__)
        return f"{kind.__name__}({', '.join(fields)})"

    kind.__repr__ = lambda result: text(short, result)  # type: ignore[method-assign]
    kind.__str__ = lambda result: text(ieee(_in_full), result)  # type: ignore[method-assign]
    return kind


@ieee
def fits_in_code(numbers: Any) -> bool:
    """Whether exact numbers are each short enough for a repr that can be pasted."""
    return all(
        is_double(x) or x.numerator.bit_length() + x.denominator.bit_length() <= _LONGEST_LITERAL
        for x in np.ravel(numbers).tolist()
    )


def array_repr(array: Array, limit: int = 12) -> str:
    """A Python literal for an exact array, or `short` if it has long numbers or more than `limit`."""
    return repr(to_literals(array)) if array.size <= limit and fits_in_code(array) else short(array)


class _Brief:
    """A value of a standard type, with a short repr. It prints in full, and pickles as that type."""

    def __repr__(self) -> str:
        return ieee(_short)(self, 3, _ROOM_ALONE)

    def __str__(self) -> str:
        if isinstance(self, int | Fraction):
            return fraction_text(Fraction(self))
        return str(plain(self)) if isinstance(self, np.ndarray) else ieee(_in_full)(self)

    def __format__(self, spec: str) -> str:
        return format(plain(self), spec) if spec else str(self)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return np.asarray if isinstance(self, np.ndarray) else type(plain(self)), (plain(self),)


class _BriefArray(_Brief, np.ndarray):
    def __repr__(self) -> str:
        return f"array({super().__repr__()}, dtype=object)" if self.dtype == object else repr(plain(self))

    def __array_wrap__(self, array: Array, context: Any = None, return_scalar: bool = False, /) -> Any:
        """Arithmetic gives plain arrays, and a sum gives a number."""
        return array.view(np.ndarray)[()]


_BRIEF = {kind: type(kind.__name__, (_Brief, kind), {}) for kind in (int, Fraction, list, tuple)}


@ieee
def brief(value: Any) -> Any:
    """The value itself, or if it is long, an equal one with a short repr."""
    kind = type(value)
    if hasattr(kind, "_fields"):
        return kind._make(map(brief, value))
    if kind is int:
        return _BRIEF[int](value) if value.bit_length() > _LONGEST_ALONE else value
    if kind in _BRIEF or (kind is np.ndarray and value.dtype == object):
        text = _short(value, 3, _ROOM_ALONE)
        if "≈" in text or _CUT in text:
            return value.view(_BriefArray) if kind is np.ndarray else _BRIEF[kind](value)
    return value


def plain(value: Any) -> Any:
    """Undo `brief`."""
    if isinstance(value, _BriefArray):
        return value.view(np.ndarray)
    return type(value).__bases__[1](value) if isinstance(value, _Brief) else value


def shown_briefly(function: Callable[_P, _R]) -> Callable[_P, _R]:
    """For a public function that returns exact numbers, or a list that may be long. See `brief`."""

    @functools.wraps(function)
    def shown(*args: _P.args, **keywords: _P.kwargs) -> _R:
        result: _R = brief(function(*args, **keywords))
        return result

    return shown


@dataclasses.dataclass(frozen=True)
class Grid:
    """A table, as text and as HTML. Its cells are any text, and each is cut to one short line."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    left: Sequence[int] = ()  # the columns that are not aligned to the right
    note: str = ""

    def _lines(self) -> list[list[str]]:
        more = ["..."] * (len(self.header) > _MOST_COLUMNS)
        return [[*map(one_line, row[:_MOST_COLUMNS]), *more] for row in (self.header, *self.rows)]

    def text(self) -> str:
        columns = [
            [(str.ljust if k in self.left else str.rjust)(cell, max(map(len, column))) for cell in column]
            for k, column in enumerate(zip(*self._lines(), strict=True))
        ]
        lines = ["  ".join(line).rstrip() for line in zip(*columns, strict=True)]
        return "\n".join([*lines, self.note] if self.note else lines)

    def html(self) -> str:
        """It names no colour, so it suits any theme. Its classes keep text in dollar signs from MathJax."""

        def row(cells: list[str], tag: str) -> str:
            sides = ["left" if k in self.left else "right" for k in range(len(cells))]
            return "".join(
                f'<{tag} style="text-align:{side};padding:.25em .6em">{html.escape(cell)}</{tag}>'
                for side, cell in zip(sides, cells, strict=True)
            )

        header, *rows = self._lines()
        body = "".join(f"<tr>{row(cells, 'td')}</tr>" for cells in rows)
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><table><thead><tr>{row(header, "th")}</tr></thead>'
            f"<tbody>{body}</tbody></table><p>{html.escape(self.note)}</p></div>"
        )


def one_line(text: str) -> str:
    line = "".join(c if c.isprintable() else repr(c)[1:-1] for c in text[: 2 * _ROOM + 1])
    return line if len(line) <= 2 * _ROOM else line[: 2 * _ROOM - 3] + "..."


def both_ends(count: int, most: int) -> list[int | None]:
    """Which of so many rows to show, with None for the gap."""
    return (
        [*range(count)] if count <= most else [*range(most // 2), None, *range(count - most // 2 + 1, count)]
    )


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
