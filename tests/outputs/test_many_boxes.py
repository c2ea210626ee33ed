"""The shortcuts of `verify`, which are bounds on boxes, halving and merging twins, against plain searches."""

import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from itertools import count
from types import SimpleNamespace

import numpy as np
import polyregions as pr
import pytest
from hypothesis import given, settings
from polyregions import _core
from polyregions._network.twins import without_twins
from polyregions._search import clock
from polyregions._search.tree import Tree

verifying = sys.modules["polyregions._questions.verify"]

HAIR = Fraction(1, 10**40)
ABS = pr.Network([pr.ReLU([[1], [-1]]), pr.Linear([[1, 1]])])


def term(value):
    return "(/ {} {})".format(*Fraction(value).as_integer_ratio())


@pytest.fixture
def write(tmp_path):
    def write(network, cases, separator="\n"):
        """Each case is the two corners of a box, and a formula."""
        names = [f"X_{i}" for i in range(network.inputs)] + [f"Y_{i}" for i in range(network.outputs)]
        lines = [f"(declare-const {name} Real)" for name in names] + ["(assert (or"]
        for lower, upper, bad in cases:
            sides = (
                f"(<= {term(a)} X_{i} {term(b)})" for i, (a, b) in enumerate(zip(lower, upper, strict=True))
            )
            lines.append(f"(and {' '.join(sides)} {bad})")
        (tmp_path / "boxes.vnnlib").write_text(separator.join([*lines, "))"]))
        return tmp_path / "boxes.vnnlib"

    return write


@pytest.fixture
def searches(monkeypatch):
    """The domains that were searched."""
    domains, search = [], verifying._violation

    def noted(network, case, *rest):
        domains.append(case.domain)
        return search(network, case, *rest)

    monkeypatch.setattr(verifying, "_violation", noted)
    return domains


@pytest.fixture
def ticking(monkeypatch):
    """A millisecond passes whenever a search looks at its clock."""
    ticks = count()
    monkeypatch.setattr(clock, "time", SimpleNamespace(monotonic=lambda: next(ticks) / 1000))


def steps(number):
    """Cases that hold for ABS, with room to spare."""
    return [([k], [k + 1], f"(or (<= Y_0 {k - 1}) (>= Y_0 {k + 2}))") for k in range(number)]


@settings(max_examples=settings().max_examples // 2)
@given(pr.strategies.networks(depth=(1, 3), width=(1, 3), outputs=(1, 2), skip_connections=True))
def test_bounds_on_boxes_hold_for_degenerate_networks(network):
    size = network.inputs
    problem = Tree.of(network, pr.Box([Fraction(1, 7)] * size, [9] * size)._chart()).problem
    bounds = _core.BoxBounds(problem)
    for lower, upper in [("1/7", "9"), ("1/3", "5/7"), ("10/3", "10/3")]:
        corners = [Fraction(lower)] * size, [Fraction(upper)] * size
        if bounds.enclose(*corners):
            greatest = pr.output_range(network, pr.Box(*corners), output=0)[1]
            for constant in Fraction(0), HAIR - greatest:
                assert bounds.supremum(0, constant) >= greatest + constant


@pytest.mark.parametrize("inputs", [1, 3, 12])
def test_one_box_among_many_that_touches_its_target(write, searches, inputs):
    rng = np.random.default_rng(inputs)
    network = pr.init.he(inputs, [5, 4], outputs=2, rng=inputs)
    lowers = rng.integers(-30, 30, (10, inputs)) * Fraction(1, 30)
    uppers = lowers + rng.integers(0, 3, lowers.shape) * Fraction(1, 70)  # some sides are flat
    tops = [pr.output_range(network, pr.Box(*box), output=1)[1] for box in zip(lowers, uppers, strict=True)]
    cases = [(a, b, f"(>= Y_1 {term(top + 1)})") for a, b, top in zip(lowers, uppers, tops, strict=True)]
    cases.append(([1] * inputs, [0] * inputs, "true"))  # which is empty
    assert pr.verify(network, write(network, cases)).holds
    assert not searches
    for k in (0, 4, 9):
        for relation, gap, holds in (">", 0, True), (">=", HAIR, True), (">=", 0, False), (">", -HAIR, False):
            touching = lowers[k], uppers[k], f"({relation} Y_1 {term(tops[k] + gap)})"
            verdict = pr.verify(network, write(network, [*cases[:k], touching, *cases[k + 1 :]]))
            assert verdict.holds == holds
            if not holds:
                assert pr.Box(lowers[k], uppers[k]).contains(verdict.counterexample)
                assert network.exact(verdict.counterexample)[1] >= tops[k] + gap


@pytest.mark.parametrize(
    "bad",
    [
        "true",
        "(> Y_0 X_0)",
        "(>= Y_0 X_0)",
        "(= Y_0 0.5)",
        "(and (> X_0 0) (<= Y_0 0))",
        "(> (* 1e300 Y_0) 1)",
    ],
)
@pytest.mark.parametrize("ending", [None, "sigmoid"])
def test_the_same_as_one_search_for_each(write, monkeypatch, bad, ending):
    network = pr.Network(ABS.layers, ending=ending)
    path = write(network, [*(([k], [k + 1], "(< Y_0 0.2)") for k in range(1, 9)), ([0], [1], bad)])

    def outcome(**options):
        try:
            x = pr.verify(network, path, **options).counterexample
        except pr.UnsupportedError as error:
            return str(error)
        return "holds" if x is None else ("fails", 0 <= x[0] <= 1)

    with ThreadPoolExecutor(2) as executor:
        quick = [outcome(threads=2, progress=True), outcome(executor=executor)]
    monkeypatch.setattr(verifying, "_MANY_CASES", 100)
    assert quick == [outcome()] * 2


def test_a_box_outside_the_input_range_is_still_refused(write):
    network = pr.Network(ABS.layers, input_range=pr.Box([0], [9]))
    assert pr.verify(network, write(network, steps(9))).holds
    with pytest.raises(pr.InvalidInputError, match="leaves the range"):
        pr.verify(network, write(network, steps(10)))


@pytest.mark.parametrize("separator", ["\n", " "])
def test_reading_stops_on_time(write, ticking, separator):
    with pytest.raises(pr.TimeLimitError, match="setting up"):
        pr.verify(ABS, write(ABS, steps(300), separator), timeout=0)


@pytest.mark.parametrize("holds", [True, False])
def test_a_checkpoint_keeps_the_sets_that_are_done(write, tmp_path, monkeypatch, searches, holds):
    touching = [([k], [k + 1], f"(< Y_0 {k})") for k in range(10, 13)]
    path = write(ABS, [*steps(8), *touching, ([20], [21], f"({'<' if holds else '<='} Y_0 20)")])
    search = verifying._violation

    def only_one(*arguments):
        if searches:
            raise pr.TimeLimitError("")
        return search(*arguments)

    monkeypatch.setattr(verifying, "_violation", only_one)
    for done in (9, 10, 11):
        with pytest.raises(pr.TimeLimitError, match=f"{done} of 12 sets"):
            pr.verify(ABS, path, timeout=1000, checkpoint=tmp_path / "state")
        searches.clear()
    for _ in range(2):
        assert pr.verify(ABS, path, checkpoint=tmp_path / "state").holds == holds
        searches.clear()
    with pytest.raises(pr.FormatError, match="another network"):
        pr.verify(-ABS, path, checkpoint=tmp_path / "state")
    with pytest.raises(pr.FormatError, match="another domain"):
        pr.verify(ABS, write(ABS, [*steps(11), ([20], [21], "true")]), checkpoint=tmp_path / "state")


def test_checkpoints_of_one_search_for_each_set_resume(write, tmp_path, monkeypatch):
    path = write(ABS, [*steps(8), ([-1], [1], "(< Y_0 0)"), ([20], [21], "(<= Y_0 20)")])
    with monkeypatch.context() as plain, pytest.raises(pr.RegionLimitError):
        plain.setattr(verifying, "_MANY_CASES", 100)
        pr.verify(ABS, path, limit=1, threads=1, checkpoint=tmp_path / "state")
    assert (tmp_path / "state.9").exists()
    assert pr.verify(ABS, path, checkpoint=tmp_path / "state").counterexample.tolist() == [20]


def test_halving_proves_what_holds_with_room_and_nothing_else(write, monkeypatch):
    network, box = pr.init.he(2, [100, 10], outputs=1, rng=0), pr.Box.cube(2, 1)
    top, search, calls = pr.output_range(network, box, output=0)[1], verifying._violation, []

    def loses_every_turn(network, case, options, rounded):
        calls.append(options.timeout)
        if options.timeout:
            raise pr.TimeLimitError("")
        return search(network, case, options, rounded)

    monkeypatch.setattr(verifying, "_violation", loses_every_turn)
    monkeypatch.setattr(verifying, "_TURNS", [1000])
    for gap, holds, is_searched in (Fraction(1, 1000), True, False), (HAIR, True, True), (0, False, True):
        calls.clear()
        path = write(network, [(box.lower, box.upper, f"(>= Y_0 {term(top + gap)})")])
        assert (pr.verify(network, path).holds, None in calls) == (holds, is_searched)


@pytest.mark.parametrize("seed", range(10))
def test_merging_twins_keeps_the_function(seed):
    rng, layers, inputs = np.random.default_rng(seed), [], 2
    for kind in pr.Linear, pr.ReLU, pr.ReLU, pr.Linear, pr.ReLU, pr.Linear:
        rows = rng.choice([0, 1, -0.1, 2.0**-70], (3, inputs))  # whose sums are no doubles
        layers.append(kind(rows[rng.integers(0, 3, inputs := 8)], rng.choice([0, 0.3], 8)))
    network, points = pr.Network(layers), rng.normal(size=(5, 2))
    merged = without_twins(network)
    assert merged.exact(points) == network.exact(points)
    assert max(layer.units for layer in merged.layers[:4]) <= 6
