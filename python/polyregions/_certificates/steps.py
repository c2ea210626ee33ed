"""Writing a certificate's lines, within the limits of the checker and of the caller."""

import json
import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

from .._base.errors import UnsupportedError
from .._base.numbers import fraction_text
from .._base.polling import poll
from .._search.chores import Chores
from .circuit import MOST_ENTRIES
from .statement import Record

FORMAT, VERSION = "polyregions-certificate", 1
SLOPE_UNIT = 256
MOST_BYTES = 10**9  # before compression
MOST_CHARACTERS = 64_000_000
MOST_DIGITS = 20_000
_BYTES_TO_JUDGE = 10**7  # of steps, after which the size of the whole is roughly known
_SHORT = 1 << 2000  # Python can be set to print no integer of over 640 digits


class Steps:
    """`done` is the share of the proof that is written."""

    def __init__(self, file: Any, chores: Chores) -> None:
        self._file, self._chores = file, chores
        self._bytes = 0
        self.done = 0.0

    def state(self, network: Record, domain: Any, claim: Record) -> None:
        statement = {
            "format": FORMAT,
            "version": VERSION,
            "claim": claim,
            "domain": domain,
            "network": network,
        }
        self._put(statement_text(statement))

    def write(self, *step: Any) -> None:
        self._bytes += self._put(_text(step))

    def bound(self, *head: Any, multipliers: Iterable[tuple[int, int]], slopes: Sequence[int] = ()) -> None:
        """`slopes` has nodes and their numbers in turn."""
        used = [x for pair in multipliers if pair[1] for x in pair]
        self._bytes += self._put(f"{_text((*head, used))[:-1]},[{','.join(map(str, slopes))}]]")

    def _put(self, line: str) -> int:
        if len(line) >= MOST_CHARACTERS or sum(map(line.count, ",[{")) > MOST_ENTRIES // 2:
            raise too_large(len(line), "one line, which is too long for the checker")
        self._file.write(f"{line}\n".encode())
        return len(line) + 1

    def check_in(self, waiting: int, size: int) -> None:
        """Call this at each part, with the number that wait and the nodes of each."""
        poll()
        expected = self._bytes / max(self.done, 0.001)
        if self._bytes > _BYTES_TO_JUDGE and expected > MOST_BYTES:
            raise too_large(expected)
        if waiting * max(size, 2000) > MOST_ENTRIES:
            raise UnsupportedError(f"this certificate nests {waiting:,} forks, which is too deep to check")
        self._chores.count(round(expected) if self.done > 0.01 else None, lambda: self._bytes)


def least_bytes_for_a_region(dimension: int) -> int:
    """About what its point, its fork and two bounds take."""
    return 100 + 10 * dimension


def too_large(
    size: float, where: str = f"all, and the limit is {MOST_BYTES / 1e6:,.0f} MB"
) -> UnsupportedError:
    megabytes = f"{size / 1e6:,.0f}" if size < 1e15 else f"10^{math.log10(size) - 6:.0f}"
    return UnsupportedError(
        f"this certificate would take about {megabytes} MB in {where}; "
        "ask about a smaller domain, or without a certificate"
    )


def statement_text(record: Any) -> str:
    return json.dumps(record, separators=(",", ":"), default=_literal)


def _literal(x: Fraction) -> int | str:
    if abs(x.numerator) < _SHORT > x.denominator:
        return x.numerator if x.denominator == 1 else str(x)
    return f"{_digits(x.numerator)}/{_digits(x.denominator)}"


def _digits(x: int) -> str:
    if len(text := fraction_text(Fraction(x))) > MOST_DIGITS:
        raise UnsupportedError(
            f"this certificate needs a number of {len(text):,} digits, but the limit is {MOST_DIGITS:,}; "
            "ask about a bounded box, or without a certificate"
        )
    return text


def _text(value: Any) -> str:
    if type(value) is int:
        return str(value) if abs(value) < _SHORT else _digits(value)
    if isinstance(value, list | tuple):
        return f"[{','.join(map(_text, value))}]"
    literal = value if isinstance(value, str) else _literal(value)
    return f'"{literal}"' if isinstance(literal, str) else str(literal)
