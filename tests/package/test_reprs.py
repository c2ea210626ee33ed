"""Whatever a notebook shows of a result is short, and says where it is not exact."""

import copy
import inspect
import json
import math
import pickle
import re
from decimal import Decimal
from fractions import Fraction
from functools import cache, cached_property
from xml.etree import ElementTree

import numpy as np
import polyregions as pr
import pytest
import scipy.sparse
import torch
from hypothesis import given
from hypothesis import strategies as st
from IPython.lib.pretty import pretty
from matplotlib.figure import Figure
from polyregions._base.display import brief, short
from polyregions.experiments._identity import _Digests
from test_public_api import own_members, public_objects

LONG = Fraction(3**10000 + 1, 2 * 3**10000)  # Python refuses to print it
HOSTILE = "<script>alert('$x$')</script> &amp;\n\ud800"


def raised(question, *arguments, **options):
    with pytest.raises(pr.PolyregionsError) as caught:
        question(*arguments, **options)
    return caught.value


@cache
def large_results():
    """With many inputs, units, layers or digits."""
    rng = np.random.default_rng(0)
    net, x = pr.init.he(784, [3], outputs=2, rng=0), rng.uniform(size=784)
    box, plane = pr.Box.around(x, 0.3), pr.Slice.through(*rng.uniform(size=(3, 784)))
    wide, square = pr.init.he(2, [3000], outputs=2, rng=0), pr.Box.around([0.3, 0.4], 0.003)
    long = pr.Network([pr.Abs([[LONG, 0], [0, 1]], [LONG, 0]), pr.Linear([[1, LONG]], [-1])])
    odd = pr.Box([-2, -LONG], [LONG, 10**400])
    sparse = pr.Network([pr.ReLU(scipy.sparse.eye(20000), np.ones(20000))])
    region, cells = pr.region_at(net, x, box), pr.partition(wide, square)
    norm = pr.Network([pr.Abs(np.eye(3)), pr.Linear([[1, 1, 1]])])
    polytope = pr.newton.polytope(pr.Maxout(rng.normal(size=(8, 3, 2)), rng.normal(size=(8, 3))))
    tent, table = pr.piecewise.tent(11), pr.bounds.table(sparse, count=False)
    stop = raised(pr.maximize, pr.init.he(3, [20, 20], rng=0), pr.Box.cube(3, LONG), limit=0)
    W = np.full((2, 2), LONG)
    return [
        *(net, long, sparse, sparse[0].weights, box, odd, plane, region, cells, tent, table, table.rows[0]),
        *(kind(W) for kind in (pr.Linear, pr.ReLU, pr.Abs)),
        pr.LeakyReLU([[1]], slope=LONG),
        pr.Maxout([W]),
        pr.PiecewiseLinear([[1]], [0], range(1000), np.arange(1000) ** 2),
        pr.SparseMatrix.from_dense(W),
        pr.Network([pr.ReLU(np.eye(3))] * 1000),
        pr.Slice([LONG, 0], [[1, LONG]], within=odd),
        pr.Polyhedron(W, [1, 1]),
        region.polyhedron,
        region.affine_map,
        region.interior_point,
        region.halfspaces(),
        region.inscribed_ball(),
        pr.region_at(sparse, np.ones(20000)).halfspaces(),
        pr.region_at(pr.Network([pr.ReLU(np.eye(60))]), np.ones(60)).neighbors(),
        cells[0],
        cells.halfspaces,
        next(pr.faces(wide, square)),
        next(pr.faces(pr.Network([pr.ReLU(np.ones((3000, 1)))]))),
        next(pr.decision_region(wide, square, label=int(wide([0.3, 0.4]).argmax())).pieces()),
        pr.level_set(long, level=LONG),
        pr.level_set(norm, level=1).mesh(),
        pr.decision_region(net, box, label=int(net(x).argmax())).point(),
        pr.maximize(net, box, output=0),
        pr.maximize(long, odd),
        *pr.minimize(long, pr.Box([1, 1], [2, 2])),
        pr.output_range(long, odd),
        pr.lipschitz_constant(long, norm=math.inf),
        pr.distance_to_boundary(long, [0, 0], norm=1),
        pr.distance_to_region_boundary(net, rng.uniform(size=(300, 784)), by_layer=True),
        pr.Verdict(False, np.full(784, LONG)),
        pr.RegionEstimate(10**5000, 10**4999, (10**4999, 10**5001), math.inf, 200),
        raised(pr.Box, [LONG], [0]),
        raised(tent.pieces, (LONG, 0)),
        *(stop, stop.bounds),
        long.exact([1, 1]),
        odd.volume(),
        odd.vertices(),
        box.inequalities(),
        *(polytope, polytope.vertices(), polytope.upper_faces(0), polytope.upper_faces(0)[0]),
        *(tent.breakpoints, tent.pieces(), tent.crossings("1/3"), tent(LONG), (tent * LONG).pieces()[1]),
        pr.piecewise.Function([0], [LONG]),
        pr.piecewise.Function.affine(1, LONG),
        pr.piecewise.separation(pr.constructions.tent_map(1), 20000),
        pr.bounds.relu_layer_regions(inputs=15000, units=15000),
        pr.experiments.Results([{"a": LONG, "b": "x" * 10**4, "c": tuple(range(999))}]),
        pr.experiments.Results([{f"column {k}": k for k in range(999)}]),
        pr.experiments.Tracker(box),
        pr.experiments.Digits(*[np.zeros((999, 784)), np.zeros(999)] * 2, "a file"),
        pr.plot.regions(wide, square, ax=Figure().subplots()),
        pr.plot.newton_polytope(polytope, view="top", ax=Figure().subplots()),
        pr.plot.explore(wide, square),
        pr.plot.mesh(pr.level_set(norm, level=1).mesh()),
        pr.extremal.search(long, lambda _: LONG, steps=0),
        pr.torch.Maxout(784, 100, 5),
    ]


def test_every_public_class_has_a_large_example():
    classes = {value for _, value in public_objects() if inspect.isclass(value)}
    missing = {kind for kind in classes if not any(isinstance(result, kind) for result in large_results())}
    assert not {kind for kind in missing if not issubclass(kind, Exception)}


def test_every_repr_is_short():
    for result in large_results():
        for text in repr(result), pretty(result):
            assert len(text) <= 800 and " at 0x" not in text, type(result)
        if hasattr(result, "_repr_html_") and not isinstance(result, pr.plot.Explorer):  # a whole page
            assert len(result._repr_html_()) <= 8000 and cells_of(result)


def test_every_function_that_returns_fractions_shows_them_briefly():
    def layers(function):
        while function is not None:
            yield function.__code__.co_qualname
            function = getattr(function, "__wrapped__", None)

    found = dict(public_objects())
    for name, kind in list(found.items()):
        for member, value in own_members(kind).items() if inspect.isclass(kind) else ():
            found[f"{name}.{member}"] = value.func if isinstance(value, cached_property) else value
    exact = {
        name: function
        for name, function in found.items()
        if inspect.isfunction(function) and "Fraction" in str(function.__annotations__.get("return"))
    }
    assert len(exact) > 20
    assert [name for name in exact if "shown_briefly.<locals>.shown" not in layers(exact[name])] == []


def test_short_values_stay_exact_and_the_others_are_marked():
    best = pr.Box([0, 0, 0], ["1/3", 2.123, 10**400]).maximize([1, 1, 0])
    assert repr(pr.Optimum(best.value, np.array([Fraction(1, 3), Fraction(2.123), 10**400]))) == (
        "Optimum(value=≈2.46, point=[1/3, ≈2.12, ≈1.00e+400])"
    )
    assert repr(best.value) == "≈2.46" and repr(pr.Box([0], ["1/3"]).volume()) == "Fraction(1, 3)"
    assert short((0.1, 1 / 3, -math.inf, math.nan, 2**64, 5e-324, True, None)) == (
        "(0.1, ≈0.333, -inf, nan, 18446744073709551616, 5e-324, True, None)"
    )
    assert short(np.zeros(784, int)).endswith("0, 0, ... 784 in all]") and short((1,)) == "(1,)"


@given(st.fractions().filter(bool), st.integers(-6000, 6000) | st.integers(-9, 9))
def test_a_number_is_exact_or_right_to_three_digits(value, exponent):
    value *= Fraction(10) ** exponent
    text = short(value)
    if text.startswith("≈"):
        assert abs(Fraction(Decimal(text[1:])) / value - 1) <= Fraction(1, 200)
    else:
        assert Fraction(text) == value


@pytest.mark.parametrize("value", [LONG, 7**800, [Fraction(1, 3)] * 999, tuple(range(999))], ids=type)
def test_a_long_result_is_still_its_plain_value(value):
    shown = brief(value)
    assert len(repr(shown)) < 400 and isinstance(shown, type(value)) and shown == value == copy.copy(shown)
    assert type(shown + shown) is type(pickle.loads(pickle.dumps(shown))) is type(value)
    assert b"polyregions" not in pickle.dumps(shown)
    assert _Digests(len).of(shown) == _Digests(len).of(value)
    if value is LONG:
        assert pr.Box([f"{shown}"], [1]).lower[0] == LONG and hash(shown) == hash(LONG)
    else:
        assert f"{shown}" == str(value) and json.dumps(shown, default=str) == json.dumps(value, default=str)


def test_print_rounds_no_field_of_a_result():
    value = Fraction(3**99, 2**99)
    best = pr.Box([0], [value]).maximize([1])
    assert f"{best}" == f"Optimum(value={value!r}, point=array([{value!r}],\n      dtype=object))"
    assert str(pr.Range(1 / 3, LONG)).startswith(
        f"Range(lower={1 / 3}, upper=Fraction({Decimal(LONG.numerator)}, "
    )
    assert str(pr.piecewise.Function.affine(1, value).pieces()).count(repr(value)) == 1
    assert f"regions={7**99}," in str(pr.RegionEstimate(7**99, 0, (0, 0), 0.0, 2))


def test_an_integer_that_torch_can_store_is_plain(tmp_path):
    count = pr.bounds.relu_layer_regions(inputs=2038, units=2038)
    torch.save([count], tmp_path / "counts.pt")
    assert type(count) is int and torch.load(tmp_path / "counts.pt", weights_only=True) == [2**2038]


def test_a_sweep_holds_and_saves_a_long_result_as_a_plain_one(tmp_path):
    volume = pr.Box([0], [Fraction(3**99, 2**99)]).volume()
    for _ in "made", "read":
        (row,) = pr.experiments.sweep(
            lambda *_, **__: {"y": volume}, [{"x": volume}], repeats=1, out=tmp_path
        )
        assert type(row["x"]) is type(row["y"]) is Fraction and row["x"] == row["y"] == volume


def test_a_long_point_is_still_an_array():
    values = np.array([Fraction(k, 3) for k in range(784)])
    point = brief(values)
    assert repr(point).startswith("array([0, 1/3, 2/3, 1, ") and str(point) == str(values)
    assert type(point.sum()) is type(point.max()) is type(point @ point) is type(point[1]) is Fraction
    assert type(point + 1) is type(pickle.loads(pickle.dumps(point))) is np.ndarray
    assert repr(point.astype(float)) == repr(values.astype(float)) and point.tolist() == values.tolist()


def cells_of(result):
    page = ElementTree.fromstring(result._repr_html_().encode())
    assert {tag.tag for tag in page.iter()} <= {"div", "table", "thead", "tbody", "tr", "th", "td", "p"}
    assert not any(re.search("color|background", tag.get("style", "")) for tag in page.iter())
    return [[cell.text or "" for cell in row] for row in page.iter("tr")]


def test_users_text_stays_text():
    shown = r"<script>alert('$x$')</script> &amp;\n\ud800"
    results = pr.experiments.Results([{HOSTILE: HOSTILE, "share": Fraction(1, 3), "loss": math.pi}])
    assert cells_of(results) == [[shown, "share", "loss"], [shown, "1/3", "≈3.14159"]]
    assert len(repr(results).splitlines()) == 2


def test_what_the_html_says():
    net = pr.Network([pr.Maxout([[[1], [-1]]]), pr.Linear([[1, 2]], sources=[0, 1])], ending="sigmoid")
    assert cells_of(net)[1:] == [
        ["0", "Maxout", "1", "1", "rank 2"],
        ["1", "Linear", "2", "1", "sources=(0, 1)"],
    ]
    assert "sigmoid" in net._repr_html_()
    deep = cells_of(pr.Network([pr.ReLU([[1]])] * 1000))
    assert [row[0] for row in deep[12:15] + deep[-1:]] == ["11", "...", "989", "999"]
    cells = pr.partition(net[:1], pr.Box([-1], [3]))
    assert cells_of(cells) == [["region", "pattern", "volume"], ["0", "[0]", "≈3.00"], ["1", "[1]", "≈1.00"]]
    assert len(cells_of(pr.partition(net[:1], pr.Polyhedron([[0]], [-1])))) == 1
    high = pr.partition(pr.Network([pr.ReLU(np.eye(7))]))
    assert cells_of(high)[0] == ["region", "pattern"] and "128 regions" in high._repr_html_()
    assert ["regions", "this network", "2", ""] in cells_of(pr.bounds.table(net[:1]))
