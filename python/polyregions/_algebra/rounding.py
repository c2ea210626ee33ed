"""Rational bounds on irrational numbers, to any precision.

The decimal module rounds exp and ln correctly, so the true value lies between the result's two neighbours.
Every function here is increasing, so rounding its argument the same way keeps a bound a bound.
"""

import math
from collections.abc import Callable, Iterator
from decimal import MAX_EMAX, MIN_EMIN, ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction
from itertools import count
from typing import NamedTuple

from .._base.numbers import Extended

_LARGEST_EXPONENT = 20_000  # of exp, whose result has a digit for every 2.3 of it
_MOST_TESTED_POWER = 64
_LAST_ERF = 8  # where erf is within 1e-28 of 1


class Rounding(NamedTuple):
    """Each method gives an upper bound if `up`, else a lower one. It is infinite where no other is known."""

    digits: int
    up: bool

    def flipped(self, flip: bool = True) -> "Rounding":
        return Rounding(self.digits, self.up != flip)

    def exp(self, x: Fraction) -> Extended:
        if x > _LARGEST_EXPONENT:
            return math.inf if self.up else self.exp(Fraction(_LARGEST_EXPONENT))
        if x < -_LARGEST_EXPONENT:
            return self.exp(Fraction(-_LARGEST_EXPONENT)) if self.up else Fraction(0)
        return Fraction(1) if x == 0 else self._apply(Context.exp, x)

    def ln(self, x: Extended) -> Extended:
        """It is -inf up to 0."""
        if x <= 0 or isinstance(x, float):
            return math.inf if x > 0 else -math.inf
        return Fraction(0) if x == 1 else self._apply(Context.ln, x)

    def power(self, base: Fraction, exponent: Fraction) -> Extended:
        """Of a positive base. A rational result is found exactly, once the digits suffice."""
        bound = self.exp(exponent * Fraction(self.flipped(exponent < 0).ln(base)))
        if isinstance(bound, Fraction) and max(map(abs, exponent.as_integer_ratio())) <= _MOST_TESTED_POWER:
            guess = bound.limit_denominator(10 ** (self.digits // 3))
            if exponent.denominator == 1 or guess**exponent.denominator == base**exponent.numerator:
                return base**exponent.numerator if exponent.denominator == 1 else guess
        return bound

    def log(self, x: Fraction, base: int) -> Extended:
        if x <= 0:
            return -math.inf
        bound = self.ln(x) / self.flipped(x > 1).ln(Fraction(base))
        return Fraction(round(bound)) if Fraction(base) ** round(bound) == x else bound

    def tan(self, x: Fraction) -> Extended:
        """To at most 100 digits. It is infinite beyond a right angle."""
        if self.digits > 100:
            return Rounding(100, self.up).tan(x)
        if x < 0:
            return -self.flipped().tan(-x)
        if x > 2:
            return math.inf
        x = self._rounded(x)
        cosine = self.flipped()._alternating(x ** (2 * k) / math.factorial(2 * k) for k in count())
        sine = self._alternating(x ** (2 * k + 1) / math.factorial(2 * k + 1) for k in count())
        return sine / cosine if cosine > 0 else math.inf

    def inverse_erf(self, y: Fraction) -> Extended:
        """By bisection, to at most 40 digits. It is infinite from 1 on."""
        if y < 0:
            return -self.flipped().inverse_erf(-y)
        if y == 0 or y >= 1:
            return y and math.inf
        judge = Rounding(min(self.digits, 40), not self.up)
        half_root_pi = judge.flipped()._root_pi() / 2

        def is_bound(x: Fraction) -> bool:
            terms = (x ** (2 * k + 1) / (math.factorial(k) * (2 * k + 1)) for k in count())
            erf = judge._alternating(terms) / half_root_pi
            return erf >= y if self.up else erf <= y

        bound, other = map(Fraction, (_LAST_ERF, 0) if self.up else (0, _LAST_ERF))
        if self.up and not is_bound(bound):
            return math.inf
        for _ in range(3 * judge.digits):
            middle = (bound + other) / 2
            bound, other = (middle, other) if is_bound(middle) else (bound, middle)
        return bound

    def _root_pi(self) -> Extended:
        return self.power(self._pi(), Fraction(1, 2))

    def _pi(self) -> Fraction:
        """Four times the sum of the arc tangents of 1/2 and 1/3."""
        first, second = (
            self._alternating(Fraction(1, (2 * k + 1) * n ** (2 * k + 1)) for k in count()) for n in (2, 3)
        )
        return 4 * (first + second)

    def _alternating(self, sizes: Iterator[Fraction]) -> Fraction:
        """The sum of sizes with alternating signs, which must fall for good once they are tiny.

        The rest of such a series is smaller than its first term.
        """
        total, sign = Fraction(0), 1
        while (size := next(sizes)) * 10**self.digits >= 1:
            total, sign = total + sign * size, -sign
        return total + size if self.up else total - size

    def _context(self) -> Context:
        return Context(self.digits, ROUND_CEILING if self.up else ROUND_FLOOR, MIN_EMIN, MAX_EMAX, traps=[])

    def _rounded(self, x: Fraction) -> Fraction:
        return Fraction(self._context().divide(*x.as_integer_ratio()))

    def _apply(self, function: Callable[[Context, Decimal], Decimal], x: Fraction) -> Fraction:
        context = self._context()
        if (nearest := function(context, context.divide(*x.as_integer_ratio()))) == 0:  # ln 1, exactly
            return Fraction(0)
        return Fraction(context.next_plus(nearest) if self.up else context.next_minus(nearest))
