"""Numbers, and linear expressions in the variables."""

import math
import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import TypeAlias

from ..._base.numbers import MAX_DIGITS, to_fraction
from .s_expressions import Form
from .variables import FLOAT_TYPES, ROUNDED, Variable, Variables

Expression: TypeAlias = dict[Variable | None, Fraction]  # None is the key of the constant term

_NUMBER = re.compile(r"[+-]?(?:[0-9]+(\.[0-9]*)?|(\.[0-9]+))([eE][+-]?0*([0-9]+))?")
_LARGEST_EXPONENT = 1000  # so that a short word never takes much memory


def number(word: str, element_type: str, parent: Form) -> Fraction | float:
    """The nearest value of a float type, or else the decimal itself."""
    if not (match := _NUMBER.fullmatch(word)):
        raise parent.error(f"{word[:40]!r} is neither a number such as -0.5 nor a declared variable")
    value, kind = float(word), FLOAT_TYPES.get(element_type)
    if kind is None and not math.isinf(value):
        if element_type == ROUNDED and (match.lastindex or abs(value) < 2**53):
            return value + 0.0
        if len(exponent := match[4] or "0") > 4 or int(exponent) > _LARGEST_EXPONENT:
            raise parent.error(f"{word[:40]} has an exponent beyond the limit of {_LARGEST_EXPONENT}")
        return _decimal(word) if len(word) <= 100 else to_fraction(word, f"line {parent.line}")
    if kind is not None and abs(value) <= 2 * kind.largest and not math.isinf(value):
        shift = max(math.frexp(value)[1] - kind.bits, kind.least_exponent)
        steps: Fraction | float = math.ldexp(value, -shift)
        if steps % 1 == 0.5:  # perhaps a tie only because the double was rounded
            steps = to_fraction(word, f"line {parent.line}") / Fraction(2) ** shift
        value = math.ldexp(round(steps), shift)
    if kind is None or abs(value) > kind.largest:
        raise parent.error(
            f"{word[:40]} is not a finite number of type {element_type if kind else 'float64'}"
        )
    return value + 0.0  # -0 is 0


@lru_cache(maxsize=1 << 12)
def _decimal(word: str) -> Fraction | float:
    """A float if that is exact, since floats compare faster."""
    return value + 0.0 if (value := float(word)) == (exact := Decimal(word)) else Fraction(exact)


def variables_in(term: str | Form, parent: Form, variables: Variables) -> Iterator[Variable]:
    if isinstance(term, Form):
        for operand in term[1:]:
            yield from variables_in(operand, term, variables)
    elif variable := variables.find(term, parent):
        yield variable


def widest_type(variables: Iterable[Variable], real: str) -> str:
    """The type of the constants in a comparison of these."""
    types = {variable.element_type for variable in variables}
    return max(types, key=[*FLOAT_TYPES, real].index, default=real)


def expression(term: str | Form, parent: Form, variables: Variables, element_type: str) -> Expression:
    if isinstance(term, str):
        variable = variables.find(term, parent)
        return {variable: Fraction(1 if variable else number(term, element_type, parent))}
    if term.head not in ("+", "-", "*", "/") or len(term) < 2 + (term.head == "/"):
        raise term.error("expected a number, a variable, or one of + - * / followed by its operands")
    first, *rest = (expression(operand, term, variables, element_type) for operand in term[1:])
    if term.head == "+":
        return _sum([first, *rest], term)
    if term.head == "-":
        return difference(first, _sum(rest, term), term) if rest else _scaled(first, -1)
    for factor in rest:
        if term.head == "*" and any(factor):
            first, factor = factor, first
        if any(factor):
            raise term.unsupported("the constraint is not linear")
        if term.head == "/" and factor[None] == 0:
            raise term.error("division by zero")
        first = _scaled(first, factor[None] if term.head == "*" else 1 / factor[None])
        for coefficient in first.values():
            _check_digits(coefficient, term)
    return first


def difference(left: Expression, right: Expression, where: Form) -> Expression:
    return _sum([left, {key: -value for key, value in right.items()}], where)


def _scaled(terms: Expression, factor: Fraction | int) -> Expression:
    return {key: value * factor for key, value in terms.items()}


def _sum(expressions: list[Expression], where: Form) -> Expression:
    total: Expression = {}
    for terms in expressions:
        for key, value in terms.items():
            if key in total:
                value += total[key]
                _check_digits(value, where)
            total[key] = value
    return total


def _check_digits(value: Fraction, where: Form) -> None:
    if max(value.numerator.bit_length(), value.denominator.bit_length()) > 4 * MAX_DIGITS:
        raise where.error(f"a coefficient grows past the limit of {MAX_DIGITS} digits")
