"""Read a VNN-LIB file as a `Property`, or as the sets of inputs that it speaks of."""

import os
from collections.abc import Hashable
from dataclasses import replace
from functools import cache, partial

import numpy as np

from ..._base.errors import FormatError, ImportNotice, UnsupportedError
from ..._base.notices import warn
from ..._base.numbers import ieee
from ..._base.polling import poll
from ..._geometry.box import Box
from ..._geometry.chart import Chart
from ..._geometry.polyhedron import Polyhedron
from ..._storage.atomic import PathLike
from ..._storage.reading import naming, read_text
from .formulas import Bound, Conjunction, Disjunction, Formulas, closure
from .input_sets import InputSet
from .property import Alternative, Case, Property, Row
from .s_expressions import Form, parse
from .variables import HIDDEN, INPUT, OUTPUT, REAL, ROUNDED, Variables

MAX_COEFFICIENTS = 50_000_000  # of all input sets: inputs times (1 + the constraints on several inputs)

_IGNORED_COMMANDS = {
    "check-sat",
    "exit",
    "get-model",
    "set-info",
    "set-logic",
    "set-option",
    "vnnlib-version",
}


def read_property(path: PathLike) -> Property:
    """All that a file says. A notice says so if its constraints contradict each other."""
    result, contradiction = _read(path, inputs_only=False)
    if not result.cases:
        warn(f"{os.fspath(path)}: {contradiction}, so the property holds for every network", ImportNotice)
    return replace(result, rounded_cases=cache(partial(_rounded_cases, path, inputs_only=False)))


def read_inputs(path: PathLike) -> list[Box | Polyhedron]:
    """The sets of inputs that a file speaks of: at least one. If one box holds all others, it alone."""
    result, contradiction = _read(path, inputs_only=True)
    if not result.cases:
        raise FormatError(f"{os.fspath(path)}: {contradiction}")
    rounded = cache(partial(_rounded_cases, os.path.abspath(path), inputs_only=True))

    def rounded_chart(number: int) -> Chart | None:
        return next((case.domain._chart() for case in _merged(rounded())[number:]), None)

    domains = [case.domain for case in _merged(result.cases)]
    for number, domain in enumerate(domains):
        domain._set(_rounded=partial(rounded_chart, number))
    return domains


def _rounded_cases(path: PathLike, inputs_only: bool) -> tuple[Case, ...]:
    return _read(path, inputs_only, ROUNDED)[0].cases if os.path.isfile(path) else ()


def _merged(cases: tuple[Case, ...]) -> tuple[Case, ...]:
    boxes = [case.domain for case in cases if isinstance(case.domain, Box)]
    if len(cases) <= 1 or len(boxes) < len(cases):
        return cases
    lower, upper = np.array([box.lower for box in boxes]), np.array([box.upper for box in boxes])
    holds_all = ((lower == lower.min(axis=0)) & (upper == upper.max(axis=0))).all(axis=1)
    return (cases[holds_all.argmax()],) if holds_all.any() else cases


@ieee
def _read(path: PathLike, inputs_only: bool, real: str = REAL) -> tuple[Property, FormatError | None]:
    text, query = read_text(path), _Query(inputs_only, real)
    with naming(path):
        for command in parse(text):
            query.run(command)
        return query.result(), query.formulas.contradiction


class _Query:
    """The declarations and assertions so far."""

    def __init__(self, inputs_only: bool, real: str) -> None:
        self._variables = Variables(real)
        self.formulas = Formulas(self._variables, inputs_only)
        self._common: Conjunction = []  # kept apart, so that it is not copied into every alternative
        self._choices: list[Disjunction] = []
        self._last_choice = Form()
        self._last_choice.line = 1

    def run(self, command: Form) -> None:
        head = command.head
        if head == "assert":
            if len(command) != 2:
                raise command.error("assert takes one formula; join several with (and ...)")
            self._assert(command[1], command)
        elif head in ("declare-const", "declare-fun"):
            self._variables.declare_scalar(command)
        elif head == "declare-network":
            self._variables.declare_network(command)
        elif head not in _IGNORED_COMMANDS:
            raise command.error(f"expected declare-const, declare-network or assert, not {head[:40]!r}")

    def _assert(self, formula: str | Form, parent: Form) -> None:
        if isinstance(formula, Form) and len(formula) > 1 and formula[0] == "and":
            for part in formula[1:]:
                self._assert(part, formula)
        elif len(conjunctions := self.formulas.read(formula, parent)) == 1:
            self._common += conjunctions[0]
        else:
            self._choices.append(conjunctions)
            self._last_choice = parent

    def result(self) -> Property:
        variables = self._variables
        inputs = variables.count_inputs()
        cases = tuple(self._cases(inputs))
        if len(tensors := variables.tensors(INPUT)) == 1:
            for case in cases:
                case.domain._set(_shape=tensors[0].shape)
        outputs, hidden = variables.tensors(OUTPUT), variables.tensors(HIDDEN)
        return Property(inputs, variables.count_outputs(), cases, tensors, outputs, hidden)

    def _cases(self, inputs: int) -> list[Case]:
        conjunctions = self.formulas.all_of(self._choices, self._last_choice)
        common_set, common_rows = InputSet(inputs).cut(self._common), _rows(self._common)
        self.formulas.spend(0, len(conjunctions) * len(common_rows), self._last_choice)

        by_constraints: dict[Hashable, tuple[Conjunction, list[Alternative]]] = {}
        for conjunction in conjunctions:
            poll()
            on_inputs = [c for c in conjunction if isinstance(c, Bound) or not c.outputs]
            key = tuple(map(closure, on_inputs))
            by_constraints.setdefault(key, (on_inputs, []))[1].append(common_rows + _rows(conjunction))
        _check_size(inputs, len(common_set.rows), [on_inputs for on_inputs, _ in by_constraints.values()])

        # Constraints that differ may still leave the same bounds.
        by_set: dict[Hashable, tuple[Box | Polyhedron, list[Alternative]]] = {}
        for on_inputs, alternatives in by_constraints.values():
            poll()
            input_set = common_set.cut(on_inputs)
            if reason := input_set.why_no_domain():
                self.formulas.contradiction = self.formulas.contradiction or reason
            elif (known := by_set.get(bounds := input_set.key())) is not None:
                known[1].extend(alternatives)
            else:
                by_set[bounds] = input_set.domain(), alternatives
        return [Case(domain, tuple(alternatives)) for domain, alternatives in by_set.values()]


def _rows(conjunction: Conjunction) -> Alternative:
    """What the closed input set does not say."""
    return tuple(
        c.as_row() if isinstance(c, Bound) else c
        for c in conjunction
        if c.strict or (isinstance(c, Row) and c.outputs)
    )


def _check_size(inputs: int, common_rows: int, cases: list[Conjunction]) -> None:
    rows = sum(common_rows + sum(isinstance(c, Row) for c in case) for case in cases)
    if (len(cases) + rows) * inputs > MAX_COEFFICIENTS:
        raise UnsupportedError(
            f"{len(cases):,} sets of {inputs:,} inputs, with {rows:,} constraints on several inputs, "
            f"are over the limit of {MAX_COEFFICIENTS:,} coefficients; "
            "split the property into several files"
        )
