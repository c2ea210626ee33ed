"""Polyhedron against pplpy, Qhull and what can be worked out on paper."""

import copy
import math
import pickle
import signal
from decimal import Decimal
from fractions import Fraction

import numpy as np
import polyregions as pr
import ppl
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from polyhedra_strategies import integer_arrays, polyhedra, systems
from polyregions import Polyhedron
from scipy.spatial import ConvexHull

TRIANGLE = Polyhedron([[-1, 0], [0, -1], [1, 1]], [0, 0, 1])
EMPTY = Polyhedron([[1, 1], [-1, -1]], [0, -1])


def by_pplpy(A, b):
    polyhedron = ppl.C_Polyhedron(A.shape[1], "universe")
    for row, limit in zip(A.tolist(), b.tolist(), strict=True):
        polyhedron.add_constraint(ppl.Linear_Expression(row, -limit) <= 0)
    return polyhedron


def cube(size):
    return Polyhedron.from_box(pr.Box.cube(size))


@given(systems())
def test_what_linear_programs_decide_agrees_with_pplpy(system):
    ours, theirs = Polyhedron(*system), by_pplpy(*system)
    assert ours.is_empty() == theirs.is_empty()
    assert ours.is_bounded() == theirs.is_bounded()
    assert ours.dimension == (-1 if theirs.is_empty() else theirs.affine_dimension())
    assert ours.to_pplpy() == theirs
    if not theirs.is_empty():
        kinds = [row.is_equality() for row in theirs.minimized_constraints()]
        (A, b), (E, f) = ours.inequalities(), ours.equations()
        assert (len(b), len(f)) == (kinds.count(False), kinds.count(True))
        assert Polyhedron(np.vstack([A, E, -E]), np.concatenate([b, f, -f])).to_pplpy() == theirs
        x = ours.interior_point()
        assert (A @ x < b).all() and (E @ x == f).all()


@given(systems())
def test_generators_are_minimal_and_give_the_same_set(system):
    ours, theirs = Polyhedron(*system), by_pplpy(*system)
    kinds = [generator.type() for generator in theirs.minimized_generators()]
    generators = ours.vertices(), ours.rays(), ours.lines()
    assert list(map(len, generators)) == [kinds.count(kind) for kind in ("point", "ray", "line")]
    if len(kinds) < 60:
        rebuilt = Polyhedron.from_generators(*generators)
        assert rebuilt.to_pplpy() == theirs
        assert rebuilt == ours == Polyhedron.from_pplpy(theirs)
        assert hash(rebuilt) == hash(ours)


@given(st.integers(1, 3).flatmap(lambda size: st.tuples(polyhedra(size), polyhedra(size))))
def test_containment_intersection_and_equality_agree_with_pplpy(pair):
    a, b = pair
    both = a.to_pplpy()
    both.intersection_assign(b.to_pplpy())
    assert (a & b).to_pplpy() == both
    assert a.contains(b) == a.to_pplpy().contains(b.to_pplpy())
    assert (a & b) in a
    assert ((a & b) == a) == b.contains(a)


@given(systems(), st.data())
def test_optima_agree_with_pplpy(system, data):
    ours, theirs = Polyhedron(*system), by_pplpy(*system)
    objective = data.draw(integer_arrays(ours.ambient_dimension))
    value, point = ours.maximize(objective / 4)
    best = theirs.maximize(ppl.Linear_Expression(objective.tolist(), 0))
    if best["bounded"]:
        assert 4 * value == Fraction(int(best["sup_n"]), int(best["sup_d"])) == objective @ point
        assert point in ours
    else:
        assert (value, point) == (-math.inf if theirs.is_empty() else math.inf, None)
    assert ours.minimize(-objective / 4).value == -value


@given(polyhedra())
def test_a_chart_has_interior_and_covers_the_polyhedron(polyhedron):
    chart = polyhedron._chart()
    assert (chart is None) == polyhedron.is_empty()
    if chart is None:
        return
    assert all(np.dot(row, [*chart.interior, 1]) > 0 for row in chart.inequalities())
    assert all(sum(map(bool, row[:-1])) > 1 for row in chart.rows)
    assert chart.dimension == polyhedron.dimension
    assert chart.to_input(chart.interior) in polyhedron
    for vertex in polyhedron.vertices()[:8]:
        assert chart.to_input(vertex[chart._coordinate_inputs]) == tuple(vertex)
    if chart.dimension:
        rows = np.array(chart.inequalities(), dtype=object).reshape(-1, chart.dimension + 1)
        embedding = chart.embedding.to_dense()
        inside = Polyhedron(-rows[:, :-1], rows[:, -1])
        assert polyhedron.affine_preimage(embedding[:, :-1], embedding[:, -1]).to_pplpy() == inside.to_pplpy()


@given(polyhedra(3), st.integers(1, 4), st.data())
def test_an_image_has_the_support_function_of_its_source(polyhedron, size, data):
    matrix, offset, direction = (data.draw(integer_arrays(*shape)) for shape in ((size, 3), (size,), (size,)))
    image = polyhedron.affine_image(matrix, offset)
    assert image.maximize(direction).value == polyhedron.maximize(direction @ matrix).value + int(
        direction @ offset
    )
    assert polyhedron in image.affine_preimage(matrix, offset)


@given(st.integers(1, 5).flatmap(lambda size: st.tuples(polyhedra(size), integer_arrays(1, size))))
def test_a_cut_divides_the_volume_exactly(pair):
    polyhedron, normal = pair
    size = polyhedron.ambient_dimension
    whole = polyhedron & pr.Box.cube(size, 4)
    halves = whole & Polyhedron(normal, ["1/3"]), whole & Polyhedron(-normal, ["-1/3"])
    assert sum(half.volume(size) for half in halves) == whole.volume(size)


@pytest.mark.parametrize("size", [2, 3, 4, 5])
def test_volume_agrees_with_qhull_and_survives_an_isometric_embedding(size):
    rng = np.random.default_rng(size)
    points = rng.integers(-5, 6, (12, size))
    volume = Polyhedron.from_generators(points).volume()
    assert isinstance(volume, Fraction)
    assert float(volume) == pytest.approx(ConvexHull(points).volume)
    v = np.array([Fraction(int(x)) for x in rng.integers(1, 5, 8)])
    reflection = np.eye(8, dtype=int) - 2 * np.outer(v, v) / (v @ v)
    flat = Polyhedron.from_generators(points @ reflection[:size])
    assert flat.volume() == Polyhedron(flat.A, flat.b).volume() == volume


def test_volumes_in_each_dimension():
    point = Polyhedron.from_generators([[1, 2]])
    assert [p.volume() for p in (EMPTY, point, TRIANGLE)] == [0, 1, Fraction(1, 2)]
    assert [TRIANGLE.volume(k) for k in (1, 2, 3)] == [math.inf, Fraction(1, 2), 0]
    assert Polyhedron([[1, 1]], [0]).volume() == math.inf
    assert Polyhedron.from_box(pr.Box([0, 5, 0], [2, 5, 3])).volume() == 6
    assert repr(Polyhedron.from_generators([[0, 0], [3, 4]]).volume()) == "Fraction(5, 1)"
    assert Polyhedron.from_generators(np.eye(3)).volume() == math.sqrt(3) / 2
    assert (cube(9) & Polyhedron([[1] * 9], [0])).volume() == 2**8


@given(st.integers(1, 10**30), st.integers(1, 10**30), st.sampled_from([-1000, 0, 800]))
def test_an_irrational_length_is_the_nearest_float(x, y, exponent):
    scale = Fraction(2) ** exponent
    length = Polyhedron.from_generators([[0, 0], [x * scale, y * scale]]).volume()
    assert float(length) == float(Fraction(math.isqrt((x * x + y * y) << 400), 2**200) * scale)


def test_numbers_mean_what_they_store():
    A = [[-1, 0], [0, -1], [1, 1]]
    assert Polyhedron(A, ["-0.1", Decimal("-0.2"), Fraction(3, 10)]).dimension == 0
    assert Polyhedron(A, [-0.1, -0.2, 0.3]).is_empty()
    assert Polyhedron(A, [-0.1, -0.2, 0.1 + 0.2]).dimension == 2
    assert Polyhedron([[1e-300, 1e300]], [1]).contains([1e299, 0])


def test_subnormal_rows_survive_flush_to_zero(flush_to_zero):
    A = np.array([[1, 1], [1, 0]], dtype=np.int64).view(np.float64)
    assert Polyhedron(A, [0, 0]) == Polyhedron([[1, 1], [1, 0]], [0, 0])


def test_sparse_rows_and_conversions():
    A, b = TRIANGLE.to_numpy()
    assert A.dtype == b.dtype == np.float64
    assert Polyhedron(scipy.sparse.csr_array(A), b) == TRIANGLE
    assert Polyhedron([[0.1, 1]], [0.3]).to_numpy()[0].tolist() == [[0.1, 1]]
    open_ray = ppl.NNC_Polyhedron(ppl.Variable(0) > 0)
    with pytest.raises(pr.InvalidInputError, match="closure"):
        Polyhedron.from_pplpy(open_ray)
    open_ray.topological_closure_assign()
    assert Polyhedron.from_pplpy(open_ray) == Polyhedron([[-1]], [0])
    assert Polyhedron.from_pplpy(ppl.NNC_Polyhedron(2, "empty")) == EMPTY


@given(polyhedra(3))
def test_copies_are_the_same_set(polyhedron):
    polyhedron.vertices()
    copies = pickle.loads(pickle.dumps(polyhedron)), copy.deepcopy(polyhedron), eval(repr(polyhedron))
    assert all(other.to_pplpy() == polyhedron.to_pplpy() for other in copies)


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: Polyhedron([1, 2], [1]), "A must have shape"),
        (lambda: Polyhedron([[1, 2]], [1, 2]), r"b must have shape \(1,\)"),
        (lambda: Polyhedron([[1, math.nan]], [1]), r"A\[0, 1\]"),
        (lambda: Polyhedron([[1]], [math.inf]), r"b\[0\]"),
        (lambda: TRIANGLE.contains([1, 2, 3]), "must have 2 coordinates"),
        (lambda: TRIANGLE & cube(3), "other set has 3"),
        (lambda: TRIANGLE.intersection([0, 0]), "a Polyhedron or a Box"),
        (lambda: TRIANGLE.maximize([1]), "objective must have 2"),
        (lambda: TRIANGLE.affine_image([[1, 2, 3]]), "2 columns"),
        (lambda: TRIANGLE.affine_preimage([[1, 2, 3]]), "2 rows"),
        (lambda: TRIANGLE.vertices(limit=0), "limit"),
        (lambda: Polyhedron.from_generators([[0, 0]], rays=[[1]]), r"rays must have shape \(count, 2\)"),
        (lambda: Polyhedron.from_pplpy(TRIANGLE), "of pplpy"),
        (lambda: EMPTY.interior_point(), "empty"),
    ],
)
def test_bad_input_names_its_cause(action, message):
    with pytest.raises(pr.InvalidInputError, match=message):
        action()


def test_too_many_vertices_or_facets_are_refused():
    with pytest.raises(pr.UnsupportedError, match=r"box has about 10\^236 vertices"):
        cube(784).vertices()
    with pytest.raises(pr.UnsupportedError, match="1569 inequalities in dimension 784"):
        (cube(784) & Polyhedron([[1] * 784], [1])).volume()
    half = cube(8) & Polyhedron([[1] * 8], [0])
    with pytest.raises(pr.UnsupportedError, match="the limit is 100"):
        half.vertices(limit=100)
    assert len(half.vertices(limit=None)) == (2**8 + math.comb(8, 4)) // 2
    with pytest.raises(pr.UnsupportedError, match="too many facets"):
        Polyhedron.from_generators(np.vstack([np.eye(20), -np.eye(20)]), limit=100)


def test_a_signal_stops_ppl_and_leaves_it_usable():
    previous = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    endless = cube(28) & Polyhedron([[1] * 28], [27])
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_VIRTUAL, 0.1)
            endless.vertices(limit=None)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)
    assert len(cube(6).vertices()) == 64
