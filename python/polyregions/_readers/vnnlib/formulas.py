"""Formulas, multiplied out into an `or` of `and`s."""

import itertools
import math
from collections.abc import Hashable
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from ..._base.errors import FormatError
from ..._base.polling import poll, polled
from .expressions import Expression, difference, expression, number, variables_in, widest_type
from .property import Row, Terms
from .s_expressions import Form
from .variables import HIDDEN, INPUT, OUTPUT, Variables

MAX_ALTERNATIVES = 1_000_000  # that multiplying out may make, in a whole file
MAX_CONSTRAINTS = 20_000_000  # in those alternatives

_ONE, _MINUS_ONE = Fraction(1), Fraction(-1)
_OPPOSITE = {"<=": ">", "<": ">=", ">=": "<", ">": "<=", "=": "!=", "!=": "="}
_MIRRORED = {"<=": ">=", "<": ">", ">=": "<=", ">": "<", "=": "=", "!=": "!="}
_RELATIONS = {name: name for name in _OPPOSITE} | {"==": "=", "distinct": "!="}


class Bound(NamedTuple):
    """A constraint on one input. Large files hold little else, so its value may stay a float."""

    input: int
    value: Fraction | float
    upper: bool
    strict: bool
    line: int

    def as_row(self) -> Row:
        terms, bound = _one_term(self.input, self.value, self.upper)
        return Row(terms, (), bound, self.strict)


def _one_term(index: int, value: Fraction | float, upper: bool) -> tuple[Terms, Fraction]:
    """The two sides of a row that bounds a variable."""
    return (((index, _ONE),), Fraction(value)) if upper else (((index, _MINUS_ONE),), -Fraction(value))


Conjunction: TypeAlias = list[Bound | Row]
Disjunction: TypeAlias = list[Conjunction]  # [] is false, and [[]] is true


def closure(constraint: Bound | Row) -> Hashable:
    """What tells constraints apart if strictness does not matter."""
    return (
        constraint[:3]
        if isinstance(constraint, Row)
        else (constraint.input, ratio(constraint.value), constraint.upper)
    )


def ratio(value: Fraction | float) -> Hashable:
    """Equal for equal numbers, and far quicker to hash than a Fraction."""
    return value if isinstance(value, float) and math.isinf(value) else value.as_integer_ratio()


class Formulas:
    """Reads the formulas of one file. With `inputs_only`, a comparison that involves an output is true."""

    def __init__(self, variables: Variables, inputs_only: bool) -> None:
        self.contradiction: FormatError | None = None  # the first constraint that nothing meets
        self._variables, self._inputs_only = variables, inputs_only
        self._alternatives = self._constraints = 0

    def read(self, formula: str | Form, parent: Form, negated: bool = False) -> Disjunction:
        if formula in ("true", "false"):
            return self._constant((formula == "true") != negated, parent)
        if isinstance(formula, str) or len(formula) < 2:
            raise parent.error("expected a formula such as (<= X_0 0.5), (and ...) or (or ...)")
        head = formula.head
        if head in _RELATIONS and len(formula) > 2:
            return self._comparison(formula, _RELATIONS[head], negated)
        if head == "not" and len(formula) == 2:
            return self.read(formula[1], formula, not negated)
        if head not in ("and", "or", "=>"):
            raise formula.error(
                f"expected and, or, not, or one of <= < >= > = with two sides, not {head[:40]!r}"
            )
        premises = len(formula) - 2 if head == "=>" else 0
        parts = [self.read(part, formula, negated != (k < premises)) for k, part in enumerate(formula[1:])]
        if (head == "and") != negated:
            return self.all_of(parts, formula)
        if self._inputs_only:  # many differ only in their outputs, and would be multiplied out for nothing
            return list({frozenset(map(closure, each)): each for each in _any_of(parts)}.values())
        return _any_of(parts)

    def all_of(self, parts: list[Disjunction], where: Form) -> Disjunction:
        if not all(parts):
            return []
        common = [constraint for part in parts if len(part) == 1 for constraint in part[0]]
        choices = [part for part in parts if len(part) > 1]
        if not choices:
            return [common]
        if len(choices) == 1 and not common:
            return choices[0]
        count = math.prod(map(len, choices[:64]))  # 64 choices are over the limit already
        self.spend(
            count,
            count * len(common) + sum(count // len(part) * sum(map(len, part)) for part in choices),
            where,
        )
        return [list(itertools.chain(common, *chosen)) for chosen in polled(itertools.product(*choices))]

    def spend(self, alternatives: int, constraints: int, where: Form) -> None:
        """Count what is about to be made."""
        self._alternatives += alternatives
        self._constraints += constraints
        if self._alternatives > MAX_ALTERNATIVES or self._constraints > MAX_CONSTRAINTS:
            raise where.unsupported(
                f"multiplying out 'and' over 'or' goes past the limit of {MAX_ALTERNATIVES:,} alternatives, "
                f"or of {MAX_CONSTRAINTS:,} constraints in them; split the property into several files"
            )

    def _comparison(self, formula: Form, relation: str, negated: bool) -> Disjunction:
        poll()
        sides, meant = formula[1:], _OPPOSITE[relation] if negated else relation
        if len(sides) == 2 and (bounds := self._plain_bound(formula, meant)):
            return bounds
        variables = list(variables_in(formula, formula, self._variables))
        if self._inputs_only and any(variable.role != INPUT for variable in variables):
            return [[]]
        if any(variable.role == HIDDEN for variable in variables):
            raise formula.unsupported("a constraint on a hidden layer is not supported")
        element_type = widest_type(variables, self._variables.real)
        values = [expression(side, formula, self._variables, element_type) for side in sides]
        if relation == "!=":  # of all pairs, where the others chain
            self.spend(len(values) * (len(values) - 2), 0, formula)
        pairs = itertools.combinations(values, 2) if relation == "!=" else itertools.pairwise(values)
        parts = [self._related(left, meant, right, formula) for left, right in polled(pairs)]
        return _any_of(parts) if negated else self.all_of(parts, formula)

    def _plain_bound(self, formula: Form, relation: str) -> Disjunction | None:
        """A shortcut for a variable and a number, which needs no rational arithmetic."""
        _, left, right = formula
        if not isinstance(left, str) or not isinstance(right, str) or relation == "!=":
            return None
        variable, other = self._variables.find(left, formula), self._variables.find(right, formula)
        if variable is None:
            variable, other, right, relation = other, None, left, _MIRRORED[relation]
        if variable is None or other is not None or variable.role == HIDDEN:
            return None
        if variable.role == OUTPUT and self._inputs_only:
            return [[]]
        value, strict = number(right, variable.element_type, formula), relation in ("<", ">")
        sides = (True, False) if relation == "=" else (relation[0] == "<",)
        if variable.role == OUTPUT:
            return [[Row((), *_one_term(variable.number, value, upper), strict) for upper in sides]]
        return [[Bound(variable.number, value, upper, strict, formula.line) for upper in sides]]

    def _related(self, left: Expression, relation: str, right: Expression, where: Form) -> Disjunction:
        if relation == "=":
            return self.all_of([self._related(left, r, right, where) for r in ("<=", ">=")], where)
        if relation == "!=":
            return _any_of([self._related(left, r, right, where) for r in ("<", ">")])
        excess = difference(left, right, where) if relation[0] == "<" else difference(right, left, where)
        bound, strict = -excess.get(None, Fraction(0)), len(relation) == 1
        inputs, outputs = _terms(excess, INPUT), _terms(excess, OUTPUT)
        if outputs or len(inputs) > 1:
            return [[Row(inputs, outputs, bound, strict)]]
        if inputs:
            ((index, coefficient),) = inputs
            return [[Bound(index, bound / coefficient, coefficient > 0, strict, where.line)]]
        return self._constant(bound > 0 if strict else bound >= 0, where)

    def _constant(self, truth: bool, where: Form) -> Disjunction:
        if not truth and self.contradiction is None:
            self.contradiction = where.error("no input meets this constraint")
        return [[]] if truth else []


def _any_of(parts: list[Disjunction]) -> Disjunction:
    conjunctions = list(itertools.chain.from_iterable(parts))
    return conjunctions if all(conjunctions) else [[]]


def _terms(excess: Expression, role: str) -> Terms:
    return tuple(
        sorted((key.number, value) for key, value in excess.items() if key and key.role == role and value)
    )
