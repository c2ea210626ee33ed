"""Whole VNN-LIB files as exact values."""

import itertools
import math
import operator
import random
from fractions import Fraction

import polyregions as pr
import pytest
from polyregions._questions.translation import is_met
from polyregions._questions.verify import _union
from polyregions._readers.vnnlib.property import Case, Row
from polyregions._readers.vnnlib.read import read_property

VARIABLES = ["X_0", "X_1", "Y_0", "Y_1"]
DECLARATIONS = "".join(f"(declare-const {name} Real)\n" for name in VARIABLES)


@pytest.fixture
def read(tmp_path):
    def read_text(assertions, declarations=DECLARATIONS):
        (tmp_path / "p.vnnlib").write_text(declarations + assertions)
        return read_property(tmp_path / "p.vnnlib")

    return read_text


def test_alternatives_that_share_their_inputs_are_one_case(read):
    result = read("""(assert (<= 0 X_1 1))
        (assert (or (and (<= 0 X_0 1) (< Y_0 Y_1))
                    (and (<= 2 X_0 3) (>= (+ Y_1 X_0) 0.5))
                    (and (<= X_0 1) (>= X_0 0) (<= X_1 7) (<= Y_0 -1))))""")
    assert (result.inputs, result.outputs) == (2, 2)
    assert result.cases == (
        Case(
            pr.Box([0, 0], [1, 1]), ((Row((), ((0, 1), (1, -1)), 0, True),), (Row((), ((0, 1),), -1, False),))
        ),
        Case(pr.Box([2, 0], [3, 1]), ((Row(((0, -1),), ((1, -1),), -0.5, False),),)),
    )


def test_a_strict_bound_is_closed_in_the_domain_and_kept_as_a_row(read):
    ((domain, alternatives),) = read("(assert (< X_0 1)) (assert (= X_1 0))").cases
    assert domain == pr.Box([-math.inf, 0], [1, 0])
    assert alternatives == ((Row(((0, 1),), (), 1, True),),)


def chained(relation):
    return lambda *values: all(itertools.starmap(relation, itertools.pairwise(values)))


COMPARISONS = {
    "<=": chained(operator.le),
    "<": chained(operator.lt),
    ">=": chained(operator.ge),
    ">": chained(operator.gt),
    "=": chained(operator.eq),
    "distinct": lambda *values: len(set(values)) == len(values),
}
MEANINGS = COMPARISONS | {
    "and": lambda *parts: all(parts),
    "or": lambda *parts: any(parts),
    "not": operator.not_,
    "=>": lambda premise, conclusion: conclusion or not premise,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
}


def random_term(rng):
    if rng.random() < 0.7:
        return rng.choice([*VARIABLES, "X_0", "-1", "0", "0.5", "1"])
    operation = rng.choice("+-*")
    return (
        operation,
        rng.choice(["-1", "0", "2"]) if operation == "*" else random_term(rng),
        random_term(rng),
    )


def random_formula(rng, depth):
    if depth == 0 or rng.random() < 0.3:
        return (rng.choice(list(COMPARISONS)), *(random_term(rng) for _ in range(rng.choice([2, 2, 2, 3]))))
    head = rng.choice(["and", "or", "not", "=>"])
    return (head, *(random_formula(rng, depth - 1) for _ in range(1 if head == "not" else 2)))


def written(term):
    return term if isinstance(term, str) else f"({' '.join(map(written, term))})"


def value(term, point):
    if isinstance(term, str):
        return point[VARIABLES.index(term)] if term in VARIABLES else Fraction(term)
    return MEANINGS[term[0]](*(value(operand, point) for operand in term[1:]))


def is_violated(stated, x, y):
    return any(case.domain.contains(x) and is_met(_union(case), x, y) for case in stated.cases)


@pytest.mark.filterwarnings("ignore::polyregions.ImportNotice")
def test_a_property_means_what_its_formulas_say(read, tmp_path):
    rng, violations = random.Random(0), 0
    for _ in range(150):
        formulas = [random_formula(rng, 2) for _ in range(2)]
        result = read("".join(f"(assert {written(formula)})" for formula in formulas))
        domains = pr.load_domains(tmp_path / "p.vnnlib") if result.cases else []
        for _ in range(12):
            point = [Fraction(rng.randint(-2, 2), 2) for _ in VARIABLES]
            violated = all(value(formula, point) for formula in formulas)
            assert is_violated(result, point[:2], point[2:]) == violated, (formulas, point)
            assert not violated or any(domain.contains(point[:2]) for domain in domains)
            violations += violated
    assert 300 < violations < 1500


def test_a_contradiction_has_no_case_and_is_pointed_out(read):
    with pytest.warns(pr.ImportNotice, match="line 5: input 0 gets a lower bound above.*every network"):
        assert read("(assert (<= 1 X_0 0))").cases == ()


@pytest.mark.parametrize(
    ("assertions", "message"),
    [
        ("".join(f"(assert (or (<= Y_0 {k}) (<= Y_1 {k})))" for k in range(99)), "1,000,000 alternatives"),
        (f"(assert (distinct {'Y_0 ' * 2000}))", "1,000,000 alternatives"),
        ("(assert (<= (* Y_0 X_0) 1))", "not linear"),
    ],
    ids=["or", "distinct", "product"],
)
def test_refusals(assertions, message, read):
    with pytest.raises(pr.UnsupportedError, match=f"p.vnnlib: line 5: .*{message}"):
        read(assertions)


def test_too_many_large_boxes_are_refused(read):
    boxes = " ".join(f"(<= X[0] {k})" for k in range(60))
    with pytest.raises(pr.UnsupportedError, match="60 sets of 1,000,000 inputs"):
        read(f"(assert (or {boxes}))", "(declare-network f (declare-input X Real [1000000]))")


def test_version_2_numbers_its_tensors_in_order(read):
    network = """(declare-network f (declare-input X Real [1]) (declare-hidden H Real [3] "h")
        (declare-output A Real [2]) (declare-output B float32 [2, 2]))"""
    result = read("(assert (> B[1, 0] 0.5))", network)
    assert result.cases[0].alternatives == ((Row((), ((4, -1),), -0.5, True),),)
    assert [(tensor.name, tensor.first) for tensor in result.output_tensors] == [("A", 0), ("B", 2)]
    result.check_fits(pr.Network([pr.Linear([[1]] * 6)]))
    with pytest.raises(pr.InvalidInputError, match="1 inputs and 6 outputs, but the network has 1 and 5"):
        result.check_fits(pr.Network([pr.Linear([[1]] * 5)]))
    with pytest.raises(pr.UnsupportedError, match="hidden layer"):
        read("(assert (> H[0] 0))", network)


def test_published_properties(shared):
    properties = [read_property(shared / "real" / "acasxu" / f"prop_{k}.vnnlib") for k in (2, 6, 7)]
    sizes = [[list(map(len, case.alternatives)) for case in each.cases] for each in properties]
    assert sizes == [[[4]], [[1, 1, 1, 1], [1, 1, 1, 1]], [[3, 3]]]
