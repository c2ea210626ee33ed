"""VNN-LIB properties as domains."""

from fractions import Fraction
from math import inf

import numpy as np
import polyregions as pr
import pytest

DECLARATIONS = "(declare-const X_0 Real) (declare-const X_1 Real)\n(declare-const Y_0 Real)\n"


@pytest.fixture
def read(tmp_path):
    def read_text(text, encoding="utf-8"):
        (tmp_path / "p.vnnlib").write_bytes(text.encode(encoding))
        return pr.load_domain(tmp_path / "p.vnnlib")

    return read_text


BOXES = {
    "": pr.Box([-inf, -inf], [inf, inf]),
    "(assert (<= X_0 0.1)) (assert (>= X_0 -1e-1)) (assert (= X_1 2))": pr.Box(["-0.1", 2], ["0.1", 2]),
    "(assert (< (- 1) X_1 +.5 2.)) (assert (> 3 X_1))": pr.Box([-inf, -1], [inf, 0.5]),
    "(assert (>= (* -3 X_0) (/ 1 2)))": pr.Box([-inf, -inf], [Fraction(-1, 6), inf]),
    "(assert (<= (- (+ X_0 X_1) X_0 1) 9007199254740992))": pr.Box([-inf, -inf], [inf, 2**53 + 1]),
    "(assert (and (<= X_0 1) (<= (* X_1 X_1) Y_0) (not (<= Y_0 0)) true))": pr.Box([-inf, -inf], [1, inf]),
    "(assert (or (and (<= X_0 1) (<= Y_0 0)) (and (>= Y_0 1) (>= 1 X_0))))": pr.Box([-inf, -inf], [1, inf]),
    "(assert (or (<= X_0 0) (>= Y_0 1)))": pr.Box([-inf, -inf], [inf, inf]),
    "(assert (not (<= X_0 0)))": pr.Box([0, -inf], [inf, inf]),
    "(assert (<= X_0 2)) (assert (or (and (<= X_0 2) (<= Y_0 0)) (>= Y_0 1)))": pr.Box(
        [-inf, -inf], [2, inf]
    ),
    "(assert (or (<= 0 X_0 1) (<= 0 X_0 2) (<= 5 X_0 4)))": pr.Box([0, -inf], [2, inf]),
    "(assert (or (and (<= X_0 1) (< Y_0 0)) (and (<= X_0 1) (> Y_0 1))))" * 30: pr.Box(
        [-inf, -inf], [1, inf]
    ),
    "(set-logic QF_LRA) ; (assert (<= X_0 1))\n(check-sat)": pr.Box([-inf, -inf], [inf, inf]),
}


@pytest.mark.parametrize("assertions", BOXES, ids=lambda text: text[:40])
def test_bounds_give_a_box(assertions, read):
    assert read(DECLARATIONS + assertions) == BOXES[assertions]


def test_other_linear_constraints_give_a_polyhedron(read):
    assertions = "(assert (>= X_0 0)) (assert (<= 0 X_1)) (assert (<= (+ (* X_0 3) (/ X_1 0.5)) 1))"
    assert read(DECLARATIONS + assertions) == pr.Polyhedron([[-1, 0], [0, -1], [3, 2]], [0, 0, 1])


def test_inputs_are_ordered_by_number(read):
    text = "".join(f"(declare-const X_{i} Real) (assert (= X_{i} {i}))" for i in sorted(range(12), key=str))
    assert read(text).lower.tolist() == list(range(12))


def test_version_2(read):
    text = """(vnnlib-version <2.0>)
        (declare-network net
            (declare-input A float32 [1, 2,2]) (declare-input B Real [])
            (declare-hidden H Real [3] "relu (1)") (declare-output Y float32 [1]))
        (assert (<= A[0, 1, 0] 5.0)) (assert (>= B -1)) (assert (<= H[2] Y[0]))"""
    assert read(text) == pr.Box([-inf] * 4 + [-1], [inf, inf, 5, inf, inf])
    with pytest.raises(pr.FormatError, match=r"line 5: A\[0, 2, 0\] is not an entry"):
        read(text.replace("0, 1, 0", "0, 2, 0"))


@pytest.mark.parametrize(
    ("element_type", "word", "value"),
    [
        ("float32", "0.7", float(np.float32(0.7))),
        ("float32", "16777217", 16777216),
        ("float32", "1e-45", 2**-149),
        ("float32", "1.00000005960464477539062500000001", 1 + 2**-23),  # its nearest double is a tie
        ("float32", "1.000000059604644775390625", 1),
        ("float16", "-0.1", float(np.float16(-0.1))),
        ("bfloat16", "0.7", 179 / 256),
        ("float64", "0.7", 0.7),
        ("Real", "0.7", Fraction(7, 10)),
        ("REAL", "7e-400", Fraction(7, 10**400)),
        ("Float64", "0.7", 0.7),
    ],
)
def test_a_constant_has_the_type_of_its_variable(element_type, word, value, read):
    network = f"(declare-network f (declare-input X {element_type} [2]) (declare-output Y float32 [1]))"
    box = read(f"{network} (assert (<= X[0] {word})) (assert (<= (- X[1] {word}) 0))")
    assert box.upper.tolist() == [value, value]


def test_a_union_of_boxes(read, tmp_path):
    with pytest.raises(pr.UnsupportedError, match=r"union of 2 sets.*load_domains"):
        read(DECLARATIONS + "(assert (= X_1 0)) (assert (or (<= 2 X_0 3) (<= 0 X_0 1) (<= 2 X_0 3)))")
    assert pr.load_domains(tmp_path / "p.vnnlib") == [pr.Box([2, 0], [3, 0]), pr.Box([0, 0], [1, 0])]


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-8", "\r")])
def test_byte_order_marks_and_line_ends(encoding, newline, read):
    text = f"; café\n{DECLARATIONS}(assert\n\t(<= X_0 1))"
    assert read(text.replace("\n", newline), encoding) == pr.Box([-inf, -inf], [1, inf])


@pytest.mark.parametrize(
    ("assertions", "error", "message"),
    [
        ("(assert (<= (* X_0 X_1) 0))", pr.UnsupportedError, "not linear"),
        ("(assert (<= (/ 1 X_1) 0))", pr.UnsupportedError, "not linear"),
        ("(assert (<= 1 X_0 0.5))", pr.FormatError, "no input meets|above its upper bound"),
        ("(assert (< X_0 X_0))", pr.FormatError, "no input meets"),
        ("(assert (<= X_2 0))", pr.FormatError, "'X_2' is neither"),
        ("(assert (<= X_0 0,5))", pr.FormatError, "'0,5' is neither"),
        ("(assert (<= X_0 1e999999999))", pr.FormatError, "not a finite number"),
        ("(assert (<= X_0 1e-999999999))", pr.FormatError, "exponent beyond the limit"),
        (f"(assert (<= X_0 (* {'1e300 ' * 99})))", pr.FormatError, "digits"),
        ("(assert (<= X_0 (/ 1 0)))", pr.FormatError, "division by zero"),
        ("(assert (<= X_0))", pr.FormatError, "two sides"),
        ("(assert (<= X_0 1)\n", pr.FormatError, "never closed"),
        ("(assert (<= X_0 1)))", pr.FormatError, r"not '\)'"),
        ("(" * 101, pr.FormatError, "nested"),
        ("(declare-const speed Real)", pr.FormatError, "X_i"),
        ("(asert (<= X_0 1))", pr.FormatError, "'asert'"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_errors_name_the_line(assertions, error, message, read):
    with pytest.raises(error, match=f"p.vnnlib: line 3.*({message})"):
        read(DECLARATIONS + assertions)


@pytest.mark.parametrize(("text", "message"), [("", "no input"), ("(declare-const X_1 Real)", "X_0 is not")])
def test_missing_inputs(text, message, read):
    with pytest.raises(pr.FormatError, match=message):
        read(text)


def test_published_properties(shared):
    boxes = [pr.load_domain(shared / "real" / f"prop_{k}.vnnlib") for k in (1, 3, 4)]
    assert [box.dimension for box in boxes] == [5, 5, 4]
    assert (boxes[2].lower[0], boxes[2].upper[4]) == (Fraction("-0.303531156"), Fraction("0.166666667"))
