"""The maps that end a model: their thresholds against mpmath, and a network that has one."""

import json
import math
from fractions import Fraction
from pathlib import Path

import mpmath as mp
import numpy as np
import polyregions as pr
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polyregions._algebra.rounding import Rounding
from polyregions._network import maps

TRUE = {
    "times -3": lambda x: -3 * x,
    "plus 1/3": lambda x: x + mp.mpf(1) / 3,
    "power 3": lambda x: x**3,
    "exp, power 1/2": lambda x: mp.exp(x / 2),
    "softplus, power -2": lambda x: mp.log1p(mp.exp(x)) ** -2,
    "exp": mp.exp,
    "times -1, exp": lambda x: mp.exp(-x),
    "exp2": lambda x: 2**x,
    "expm1": mp.expm1,
    "softplus, log": lambda x: mp.log(mp.log1p(mp.exp(x))),
    "exp, log2": lambda x: x / mp.log(2),
    "exp, log10": lambda x: x / mp.log(10),
    "tanh, log1p": lambda x: mp.log1p(mp.tanh(x)),
    "sigmoid": lambda x: 1 / (1 + mp.exp(-x)),
    "log_sigmoid": lambda x: -mp.log1p(mp.exp(-x)),
    "tanh": mp.tanh,
    "softplus": lambda x: mp.log1p(mp.exp(x)),
    "softsign": lambda x: x / (1 + abs(x)),
    "elu 2": lambda x: x if x > 0 else 2 * mp.expm1(x),
    "erf": mp.erf,
    "atan": mp.atan,
    "sinh": mp.sinh,
    "asinh": mp.asinh,
    "times -1, exp, plus 1, power -1, times -2, sinh": lambda x: mp.sinh(-2 / (1 + mp.exp(-x))),
}


def chain_of(text):
    return maps.followed_by((), *(maps.named(*step.split()) for step in text.split(",")))


def real(x):
    return mp.mpf(x.numerator) / x.denominator


def test_every_map_is_tested():
    assert {step.name for text in TRUE for step in chain_of(text)} == set(maps.MONOTONE)


@pytest.mark.parametrize("text", TRUE)
@given(x=st.fractions(-3, 3, max_denominator=1000), digits=st.sampled_from([2, 3, 5, 8]))
def test_bounds_enclose_the_crossing(text, x, digits):
    """With few digits, a bound that is rounded the wrong way is soon on the wrong side."""
    chain, sign = chain_of(text), -1 if maps.decreases(chain_of(text)) else 1
    with mp.workdps(80):
        level = Fraction(str(mp.nstr(TRUE[text](real(x)), 12)))
        low, high = (maps.crossing(chain, level, Rounding(digits, up)) for up in (False, True))
        assert low < math.inf and high > -math.inf
        assert low == -math.inf or sign * (TRUE[text](real(low)) - real(level)) <= 1e-70
        assert high == math.inf or sign * (TRUE[text](real(high)) - real(level)) >= -1e-70


@pytest.mark.parametrize("digits", [2, 3, 5, 8, 24, 120])
def test_bounds_hold_at_the_ends_of_each_method(digits):
    """Where a method gives up or cuts its digits, and where a later rounding would hide a wrong one."""
    with mp.workdps(200):
        cases = [
            (lambda r: r.exp(Fraction(20_001)), mp.exp(20_001)),
            (lambda r: r.exp(Fraction(-20_001)), mp.exp(-20_001)),
            (lambda r: r.exp(20_000 + Fraction(1, 10**150)), mp.exp(20_000 + mp.mpf(10) ** -150)),
            (lambda r: r.exp(-20_000 - Fraction(1, 10**150)), mp.exp(-20_000 - mp.mpf(10) ** -150)),
            (lambda r: r.tan(Fraction(1)), mp.tan(1)),
            (lambda r: r._pi(), +mp.pi),
            (lambda r: r._root_pi(), mp.sqrt(mp.pi)),
        ]
        for bound, true in cases:
            low, high = (bound(Rounding(digits, up)) for up in (False, True))
            assert low < math.inf and real(low) < true and (high == math.inf or true < real(high))


def test_erf_has_no_upper_bound_beyond_its_search():
    assert Rounding(3, up=True).inverse_erf(1 - Fraction(1, 10**35)) > 8.8


def test_any_score_may_give_a_probability():
    bounds = [maps.crossing(chain_of("softmax"), Fraction(1, 2), Rounding(5, up)) for up in (False, True)]
    assert bounds == [-math.inf, math.inf]


@pytest.mark.parametrize("text", TRUE)
def test_bounds_close_in_and_floats_agree(text):
    chain = chain_of(text)
    for x in (-1.25, 0.75):
        y = maps.apply(chain, np.array([x]))[0]
        assert y == pytest.approx(float(TRUE[text](mp.mpf(x))))
        low, high = (maps.crossing(chain, Fraction(y), Rounding(30, up)) for up in (False, True))
        assert high - low < 1e-24 and float(low) == pytest.approx(x)


@pytest.mark.parametrize(
    ("text", "level", "crossing"),
    [
        ("sigmoid", "1/2", 0),
        ("sigmoid", 1, math.inf),
        ("sigmoid", 0, -math.inf),
        ("sigmoid", "1/3", None),
        ("power 3", "-8/27", Fraction(-2, 3)),
        ("exp2", "1/8", -3),
        ("softsign", "1/2", 1),
        ("elu 1", 7, 7),
        ("elu 1", -1, -math.inf),
        ("atan", "1.5708", math.inf),
        ("erf", -1, -math.inf),
        ("times -1, exp, plus 1, power -1", "1/2", 0),
        ("softmax", 1, math.inf),
        ("softmax, times -1", 0, -math.inf),
        ("softmax", "1/2", None),
        ("sigmoid", "1e400", math.inf),
        ("asinh", "1e300", None),
    ],
)
def test_a_crossing_is_exact_where_it_can_be(text, level, crossing):
    assert maps.exact_crossing(chain_of(text), Fraction(level)) == crossing


def test_large_scores_keep_their_logarithms():
    net = pr.Network([pr.Linear([[1], [0]])], ending="softmax, log")
    assert net([[1000], [-1000]]).tolist() == [[0, -1000], [-1000, 0]]


LAYERS = [pr.ReLU([[1, 0], [0, 1], [1, 1]], [0, 0, -1]), pr.Linear([[1, -1, 0], [0, 1, -2]], [0, "1/2"])]
NET, PLAIN, BOX = pr.Network(LAYERS, ending="softmax"), pr.Network(LAYERS), pr.Box.cube(2, 2)


def test_it_is_printed_compared_and_sliced():
    assert (NET.ending, NET.scores, PLAIN.ending) == ("softmax", PLAIN, None) and PLAIN.scores is PLAIN
    assert eval(repr(NET), vars(pr)) == NET != pr.Network(LAYERS, ending="sigmoid")
    assert NET[:1].ending is None and NET[:1].then(NET[1:]) == NET
    assert pr.init.steinwart_shift(NET, rng=0).ending == "softmax"
    assert NET(np.zeros((4, 5, 2))).shape == (4, 5, 2) and NET(np.zeros((0, 2))).shape == (0, 2)


@pytest.mark.parametrize(
    "question",
    [
        pr.count_regions,
        pr.count_linear_regions,
        pr.count_faces,
        pr.count_boundary_pieces,
        pr.boundary_volume,
        lambda net, box: pr.distance_to_boundary(net, [1, 1], box).distance,
        lambda net, box: pr.decision_region(net, box, label=1).count_pieces(),
        lambda net, box: pr.partition(net, box).locate([[1, 1], [-1, 0.5]]).tolist(),
        lambda net, box: pr.bounds.table(net, box).counts,
        lambda net, box: len(pr.plot.regions(net, box, color="class").boundary.get_paths()),
    ],
)
@pytest.mark.parametrize("ending", ["softmax", "tanh", "argmax"])
def test_regions_and_classes_are_those_of_the_scores(question, ending):
    assert question(pr.Network(LAYERS, ending=ending), BOX) == question(PLAIN, BOX)


@pytest.mark.parametrize(
    "question",
    [
        lambda: NET.exact([0, 0]),
        lambda: NET + PLAIN,
        lambda: PLAIN - NET,
        lambda: NET.then(PLAIN),
        lambda: pr.maximize(NET, BOX),
        lambda: pr.minimize(NET, BOX),
        lambda: pr.output_range(NET, BOX),
        lambda: pr.lipschitz_constant(NET, BOX),
        lambda: pr.region_at(NET, [1, 1]).affine_map,
        lambda: pr.partition(NET, BOX).jacobians,
        lambda: pr.partition(NET, BOX).offsets,
        lambda: pr.piecewise.from_outputs(NET, pr.Slice.segment([0, 0], [1, 1])),
        lambda: pr.plot.function(NET, pr.Slice.segment([0, 0], [1, 1])),
        lambda: pr.plot.regions(NET, BOX, color="output", output=0),
        lambda: pr.plot.regions(pr.partition(NET, BOX), BOX, color="gradient"),
        lambda: pr.newton.polytope(NET, output=0),
        lambda: pr.newton.rational(NET),
        lambda: pr.torch.to_torch(NET),
    ],
)
def test_other_values_are_refused(question):
    with pytest.raises(pr.UnsupportedError, match=r"net\.scores"):
        question()


def test_a_saved_partition_has_no_maps_either(tmp_path):
    pr.partition(NET, BOX).save(tmp_path / "cells.npz")
    cells = pr.Partition.load(tmp_path / "cells.npz")
    assert cells.locate([1, 1], NET, BOX) == pr.partition(PLAIN, BOX).locate([1, 1])
    assert len(pr.plot.regions(cells, BOX).regions.get_paths()) > 0
    with pytest.raises(pr.UnsupportedError, match=r"net\.scores"):
        cells.offsets  # noqa: B018


@pytest.mark.parametrize(
    ("ending", "message"),
    [
        ("gelu", "none of the maps"),
        ("", "none of the maps"),
        ("log", "needs values above 0"),
        ("sigmoid 2", "cannot take"),
        ("elu", "cannot take"),
        ("times 0", "cannot take"),
        ("exp, times -1", "must rise"),
        ("argmax, exp", "cannot follow"),
        ("top 3", "cannot be applied"),
        ("argmax, names 4", "too few names"),
        (print, "is a name"),
    ],
)
def test_an_ending_that_means_nothing_is_refused(ending, message):
    with pytest.raises(pr.InvalidInputError, match=message):
        pr.Network(LAYERS, ending=ending)


SAMPLE = Path(__file__).parents[1] / "data/formats/version4_ending.json"


def test_the_stored_sample():
    """Two of a softmax over 2 |x|, 0 and 1, and then whether x is above 1."""
    net, total = pr.load(SAMPLE), math.exp(4) + 1 + math.e
    assert net.ending == "softmax; positive"
    assert net([2]) == pytest.approx([1 / total, math.e / total, 1])
    assert net.scores.exact([2]) == [0, 1, 1]


def test_classes_of_different_heads_do_not_compete():
    net = pr.load(SAMPLE)
    with pytest.raises(pr.UnsupportedError, match="classes="):
        pr.count_boundary_pieces(net)
    assert pr.count_boundary_pieces(net, classes=[0, 1]) == 0
    with pytest.raises(pr.UnsupportedError, match="classes="):
        pr.decision_region(pr.Network(LAYERS, ending="positive"), label=0)
    with pytest.raises(pr.UnsupportedError, match="changes sign elsewhere"):
        pr.count_boundary_pieces(pr.Network([pr.Linear([[1]])], ending="tanh, plus 1/2"))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"ending0_rows": [[0, 1, 9]]}, "there are not"),
        ({"ending0_picks": [0]}, "has 2 scores"),
        ({"ending1_picks": None}, "ending1_picks is missing"),
        ({"ending2_picks": [0]}, "of no head"),
        ({"ending": None}, "ending is missing"),
        ({"version": 3}, 'needs "version": 4'),
    ],
)
def test_a_damaged_ending_is_refused(change, message, tmp_path):
    entries = {key: value for key, value in (json.loads(SAMPLE.read_text()) | change).items() if value}
    (tmp_path / "net.json").write_text(json.dumps(entries))
    with pytest.raises(pr.FormatError, match=message):
        pr.load(tmp_path / "net.json")
