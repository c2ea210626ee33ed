"""Properties and preimages are about the outputs after a sigmoid, a softmax or a label."""

import math
import pickle
from fractions import Fraction

import mpmath as mp
import numpy as np
import polyregions as pr
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polyregions._cli import main
from polyregions._questions import translation
from polyregions._questions.targets import Condition


def line(ending, *rows):
    """Each score is slope * relu(x) + offset."""
    slopes, offsets = zip(*rows, strict=True)
    return pr.Network([pr.ReLU([[1]]), pr.Linear(np.c_[list(slopes)], offsets)], ending=ending)


@pytest.fixture
def check(tmp_path):
    def check(net, bad, upper=3, **options):
        names = ["X_0", *(f"Y_{k}" for k in range(net.outputs))]
        text = "".join(f"(declare-const {name} Real)" for name in names)
        (tmp_path / "p.vnnlib").write_text(f"{text} (assert (<= -1 X_0 {upper})) (assert {bad})")
        x = pr.verify(net, tmp_path / "p.vnnlib", **options).counterexample
        return None if x is None else x[0]

    return check


PROBABILITY = line("sigmoid", (1, -2))  # 1/2 at x = 2


@pytest.mark.parametrize(
    ("bad", "upper", "least", "most"),
    [
        ("(>= Y_0 0.4)", 2, 2 + math.log(2 / 3), 2),
        ("(>= Y_0 0.5)", 2, 2, 2),
        ("(> Y_0 0.5)", 2, None, None),
        ("(< Y_0 0)", 3, None, None),
        ("(>= Y_0 1)", 1e300, None, None),
        ("(> Y_0 0)", 3, -1, 3),
        ("(<= (* -2 Y_0) -1.4)", 3, 2 + math.log(7 / 3), 3),
        ("(and (>= Y_0 0.3) (<= Y_0 0.30000000001))", 3, 1.15270213, 1.15270215),
        ("(or (< Y_0 0.1) (> Y_0 0.8))", 3, None, None),
        ("(= Y_0 0.9)", 3, None, None),
    ],
)
def test_thresholds_on_a_sigmoid(check, bad, upper, least, most):
    x = check(PROBABILITY, bad, upper)
    assert x is None if least is None else least <= x <= most


@pytest.mark.parametrize("digits", [10, 40, 300])
@pytest.mark.parametrize(
    ("ending", "function"), [("sigmoid", lambda z: 1 / (1 + mp.exp(-z))), ("tanh", mp.tanh)]
)
def test_a_threshold_that_misses_the_maximum_by_a_hair(check, ending, function, digits, tmp_path):
    with mp.workdps(400):
        below = int(mp.floor(function(mp.mpf(1)) * 10**digits))
    net, checkpoint = line(ending, (1, -2)), tmp_path / "search"
    assert check(net, f"(>= Y_0 0.{below + 1})", checkpoint=checkpoint) is None
    assert check(net, f"(>= Y_0 0.{below + 1})", checkpoint=checkpoint) is None  # from the finished files
    assert 3 - Fraction(100, 10**digits) < check(net, f"(>= Y_0 0.{below})") <= 3


SOFTMAX = line("softmax", (1, 0), (0, 1), (-1, 2))  # all three tie at x = 1


@pytest.mark.parametrize(
    ("ending", "bad", "found"),
    [
        ("softmax", "(and (>= Y_1 Y_0) (>= Y_1 Y_2))", 1),
        ("softmax", "(and (> Y_1 Y_0) (>= Y_1 Y_2))", None),
        ("softmax, times 100", "(and (>= (* 2 Y_1) (* 2 Y_0)) (<= (- Y_2 Y_1) 0))", 1),
        ("softmax", "(> Y_1 0.5)", None),
        ("softmax", "(>= Y_1 0.34)", None),
        ("softmax, normalize", "(>= Y_1 0.34)", None),  # as skl2onnx ends a logistic regression
        ("softmax", "(>= Y_0 0.9)", None),
        ("softmax", "(or (<= Y_0 0) (>= Y_1 1))", None),
        ("softmax", "(<= Y_1 0.05)", None),
        ("log_softmax", "(>= (- Y_0 Y_1) 2)", 3),
        ("log_softmax", "(> (- Y_0 Y_1) 2)", None),
        ("tanh", "(and (>= Y_1 Y_0) (>= Y_1 Y_2))", 1),
        ("argmax", "(= Y_0 1)", None),
        ("argmax", "(and (< Y_0 0.5) (<= X_0 1))", 1),
        ("last_argmax", "(and (= Y_0 2) (>= X_0 1))", 1),
        ("argmax, names 7 3 5", "(< Y_0 5)", None),
        ("argmax, names 7 3 5", "(and (> Y_0 5) (<= X_0 1))", 1),
        ("hardmax", "(> Y_1 0)", None),
        ("positive", "(and (= Y_2 1) (>= X_0 2))", None),
        ("nonnegative", "(and (= Y_2 1) (>= X_0 2))", 2),
        ("sign", "(= Y_2 0)", 2),
    ],
)
def test_orders_confidences_and_labels(check, ending, bad, found):
    assert check(pr.Network(SOFTMAX.layers, ending=ending), bad) == found


@given(
    rows=st.lists(st.tuples(st.integers(-2, 2), st.integers(-2, 2)), min_size=2, max_size=4),
    level=st.integers(1, 99),
    relation=st.sampled_from(["<=", ">"]),
    ending=st.sampled_from(["softmax", "times -1, softmax, times -1, plus 1", "times 2, softmax, power 2"]),
)
def test_a_verdict_on_a_probability_agrees_with_a_grid(rows, level, relation, ending, tmp_path_factory):
    net, path = line(ending, *rows), tmp_path_factory.mktemp("grid") / "p.vnnlib"
    names = "".join(f"(declare-const Y_{k} Real)" for k in range(len(rows)))
    path.write_text(
        f"(declare-const X_0 Real){names}(assert (<= 0 X_0 2))(assert ({relation} Y_0 {level}e-2))"
    )
    sign = 1 if relation == ">" else -1
    try:
        x = pr.verify(net, path, threads=1).counterexample
    except pr.UnsupportedError:
        assert len(rows) > 2  # a pair is always decided
        return
    if x is None:
        assert (sign * (net(np.linspace(0, 2, 200)[:, None])[:, 0] - level / 100) < 1e-12).all()
    else:
        assert sign * (net(x)[0] - level / 100) > -1e-12


@pytest.mark.parametrize(
    ("ending", "bad", "message"),
    [
        ("sigmoid", "(>= (+ Y_0 Y_1) 1)", "combine several values"),
        ("sigmoid", "(>= Y_0 X_0)", "combine several values"),
        ("softmax", "(>= (- Y_0 Y_1) 0.1)", "combine several values"),
        ("sigmoid, normalize", "(>= Y_0 0.5)", "depends on several scores"),
        ("top 2", "(= Y_0 1)", "ranking"),
        ("sigmoid", "(= Y_0 0.7)", "no rational point"),
        ("softmax", "(= Y_1 0.3)", "only bounded"),
    ],
)
def test_what_cannot_be_proved_is_refused(check, ending, bad, message):
    with pytest.raises(pr.UnsupportedError, match=f"{message}.*net.scores"):
        check(pr.Network(SOFTMAX.layers, ending=ending), bad)


@pytest.mark.parametrize(
    ("bad", "holds"),
    [("(>= Y_0 0.86)", False), ("(>= Y_0 0.87)", True), ("(<= Y_2 0.016)", False), ("(<= Y_2 0.015)", True)],
)
def test_a_probability_of_three_is_decided_near_its_extreme(check, bad, holds):
    """At x = 3 the probabilities are 0.8668, 0.1173 and 0.0159."""
    assert (check(SOFTMAX, bad) is None) == holds


def test_a_point_is_placed_by_its_own_probability():
    confident = pr.preimage(SOFTMAX, target=pr.Box([SOFTMAX([2])[0], 0, 0], [1, 1, 1]))
    assert [2 + 1e-9] in confident and [2 - 1e-9] not in confident


SCORES = st.lists(st.fractions(-2, 2, max_denominator=8), min_size=4, max_size=4)


@given(scores=SCORES, other=SCORES, digits=st.sampled_from([1, 2, 3]), factor=st.sampled_from([1, 3]))
def test_translations_enclose_a_probability(scores, other, digits, factor):
    """With few digits, and a level beside the true value, where one of the bounds is tight."""
    ending = line(f"times {factor}, softmax", *[(0, 0)] * 4)._ending
    with mp.workdps(60):
        sizes = [mp.exp(mp.mpf(factor * score.numerator) / score.denominator) for score in scores]
        true = Fraction(str(sizes[0] / sum(sizes)))
    for sign in 1, -1:
        for holds, margin in (True, Fraction(1, 10**30)), (False, Fraction(-1, 10**30)):
            condition = Condition(((0, Fraction(sign)),), margin - sign * true)
            side = translation._Translator(ending, digits, holds, [other, scores]).union([[condition]])
            assert translation.is_met(side, (), scores) == holds


def test_a_label_among_many_classes_is_one_polyhedron():
    net = line("argmax", *((2 * k, -k * k) for k in range(1000)))  # the nearest whole number
    level = pr.level_set(net, pr.Box([0], [1000]), level=500)
    assert len(level._conditions) == 1 and level.volume() == pytest.approx(1)


def test_the_command_prints_the_outputs_of_the_model(check, tmp_path, capsys):
    PROBABILITY.save(tmp_path / "net.json")
    check(PROBABILITY, "(>= Y_0 0.5)", 2)
    assert main(["verify", str(tmp_path / "net.json"), str(tmp_path / "p.vnnlib")]) == 0
    assert capsys.readouterr().out == "sat\n((X_0 2.0)\n (Y_0 0.5))\n"


def test_exact_preimages():
    span = pr.Box([-1], [3])
    assert pr.level_set(PROBABILITY, span, level=0.5).point().tolist() == [2]
    assert pr.level_set(PROBABILITY, span, level=0).point() is None
    assert pr.preimage(PROBABILITY, span, target=pr.Box([0.5], [1])).volume() == pytest.approx(1)
    assert pr.preimage(PROBABILITY, span, target=pr.Box([0], [1])).volume() == pytest.approx(4)
    first_over_second = pr.Polyhedron([[-1, 1, 0]], [0])
    assert pr.preimage(SOFTMAX, span, target=first_over_second).volume() == pytest.approx(2)


def test_a_preimage_with_an_irrational_threshold():
    """The probability passes 0.6 at x = 2 + ln 1.5."""
    confident = pr.preimage(PROBABILITY, pr.Box([-1], [3]), target=pr.Box(["0.6"], [math.inf]))
    assert PROBABILITY(confident.point())[0] >= 0.6
    assert (confident.count_pieces(), confident.is_empty()) == (1, False)
    assert confident.volume(rtol=1e-14) == pytest.approx(1 - math.log(1.5), rel=2e-14)
    with mp.workdps(80):
        edge = Fraction(str(2 + mp.log(mp.mpf(3) / 2)))
    assert [edge + Fraction(1, 10**60)] in confident and [edge - Fraction(1, 10**60)] not in confident
    assert pickle.loads(pickle.dumps(confident)) == confident != pr.level_set(PROBABILITY, level=0.5)
    for question in confident.pieces, confident.mesh, confident.betti_numbers:
        with pytest.raises(pr.UnsupportedError, match=r"net\.scores, whose threshold is about 0\.405465"):
            question()


def test_an_irrational_level():
    never, once = (pr.level_set(PROBABILITY, pr.Box([-1], [3]), level=level) for level in (0.9, 0.6))
    assert (never.point(), never.count_pieces(), never.volume()) == (None, 0, 0)
    with pytest.raises(pr.UnsupportedError, match="no rational point"):
        once.point()


@pytest.mark.parametrize(
    ("ending", "volumes"),
    [("argmax", [1, 1, 0]), ("last_argmax", [0, 1, 1]), ("positive", [1, 1]), ("nonnegative", [0, 2])],
)
def test_a_class_gets_the_ties_that_its_model_gives_it(ending, volumes):
    net = line(ending, *([(0, 0), (1, 0), (-1, 0)] if len(volumes) == 3 else [(1, 0)]))
    span = pr.Box([-1], [1])
    for label, volume in enumerate(volumes):
        assert pr.decision_region(net, span, label=label).volume() == pytest.approx(volume)
        assert pr.level_set(net, span, level=label).volume() == pytest.approx(volume)
    later = pr.preimage(net, span, target=pr.Box([1], [2]))
    assert later.volume() == pytest.approx(sum(volumes[1:]))
    assert later.betti_numbers() == [1, 0] and ([-0.5] in later) == (volumes[0] == 0)
