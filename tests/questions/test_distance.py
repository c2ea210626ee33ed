import math
from concurrent.futures import ProcessPoolExecutor
from fractions import Fraction
from functools import partial
from itertools import product
from multiprocessing import get_context

import numpy as np
import oracle
import polyregions as pr
import ppl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polyregions import _core
from polyregions._search.tree import Tree
from region_cases import closure, fractions, problems, tangled

NORMS = [1, 2, math.inf]


def size(step, norm):
    return max(abs(step)) if norm == math.inf else sum(abs(step) ** norm)


def projection(constraints, guesses=30):
    return np.array(
        _core.testing.project_origin(constraints.rows, constraints.lower, constraints.upper, guesses)
    )


def is_nearest_in_2_norm(point, x, polyhedron):
    return polyhedron.contains(point) and polyhedron.minimize(point - x).value == (point - x) @ point


def meets_ball(polyhedron, x, radius, norm):
    """Whether it has a point strictly nearer than the radius, by an inequality for each facet of the ball."""
    n = len(x)
    normals = np.array(list(product([-1, 1], repeat=n))) if norm == 1 else np.vstack([np.eye(n), -np.eye(n)])
    ball = np.column_stack([fractions(normals), -np.ones(len(normals), int)])
    cone = pr.Polyhedron(ball, ball[:, :-1] @ x) & polyhedron.affine_preimage(np.eye(n, n + 1))
    return cone.minimize([0] * n + [1]).value < radius


def check_distance(network, x, domain, norm, classes=None):
    pieces = [closure(piece) for piece, _, _ in oracle.boundary_pieces(network, domain, classes)]
    distance, point = pr.distance_to_boundary(network, x, domain, norm=norm, classes=classes)
    if not pieces:
        assert (distance, point) == (math.inf, None)
        return
    x = fractions(x)
    assert any(piece.contains(point) for piece in pieces)
    if norm != 2:
        assert distance == size(point - x, norm)
        assert not any(meets_ball(piece, x, distance, norm) for piece in pieces)
        return
    if 1e-300 < distance < math.inf:
        assert abs(Fraction(distance) ** 2 - size(point - x, 2)) <= Fraction(2.0**-51) * size(point - x, 2)
    for piece in pieces:
        moved = piece.affine_preimage(np.eye(len(x)), x)._constraints
        step = projection(moved)
        assert is_nearest_in_2_norm(x + step, x, piece) and size(step, 2) >= size(point - x, 2)


@settings(max_examples=settings().max_examples // 2)
@given(problems(depth=(1, 2)), st.sampled_from(NORMS), st.booleans())
def test_the_distance_is_that_of_the_oracles_nearest_piece(on_cells, problem, norm, at_vertex):
    network, domain = on_cells(*problem)
    for region in list(pr.regions(network, domain))[-1:]:
        x = region.polyhedron.vertices()[0] if at_vertex else region.interior_point
        check_distance(network, x, domain, norm)


@pytest.mark.parametrize("seed", range(6))
def test_degenerate_networks_and_some_of_the_classes(on_cells, seed):
    network, domain = on_cells(tangled(seed, outputs=3), pr.Box([-3, -1], [2, 4]) if seed % 2 else None)
    for x in [0, 0], [2, 3]:
        check_distance(network, x, domain, NORMS[seed % 3], classes=None if seed < 4 else [0, 2])


@pytest.mark.parametrize("guesses", [0, 30])
def test_nearest_points_with_many_tight_bounds(guesses):
    rng = np.random.default_rng(0)
    for _ in range(25):
        A, inside = rng.integers(-3, 4, (5, 4)), rng.integers(-4, 5, 4)
        box = pr.Box(inside - rng.integers(0, 5, 4), inside + rng.integers(0, 5, 4))
        polyhedron = pr.Polyhedron(A, A @ inside + rng.integers(0, 3, 5)) & box
        point = projection(polyhedron._constraints, guesses)
        assert is_nearest_in_2_norm(point, 0 * point, polyhedron)


def test_a_tie_that_changes_no_winner_is_no_boundary():
    assert pr.distance_to_boundary(pr.Network([pr.Abs([[1]])]), [0]) == (math.inf, None)
    assert pr.distance_to_boundary(pr.Network([pr.ReLU([[1]])]), [-3]).distance == 3


def test_a_slanted_flat_domain_measures_in_the_inputs():
    diagonal = pr.Polyhedron([[4, -3], [-4, 3]], [0, 0])
    network = pr.Network([pr.Linear([[1, 0]], [-3])])
    assert [pr.distance_to_boundary(network, [0, 0], diagonal, norm=n).distance for n in NORMS] == [7, 5, 4]


@pytest.mark.parametrize("norm", NORMS)
def test_784_inputs(norm):
    network, rng = pr.init.he(inputs=784, widths=[3], outputs=3, rng=1), np.random.default_rng(0)
    x, box = rng.integers(0, 256, 784) / 256 * (rng.random(784) < 0.3), pr.Box(np.zeros(784), 1)
    free, clipped = (pr.distance_to_boundary(network, x, domain, norm=norm) for domain in (None, box))
    assert 0 < free.distance < clipped.distance and box.contains(clipped.point)
    for _, point in free, clipped:
        second, best = sorted(network.exact(point))[-2:]
        assert second == best
        assert np.argmax(network.exact(point + (fractions(x) - point) / 10**9)) == network(x).argmax()


def test_only_regions_near_the_point_are_looked_at():
    network = pr.init.he(inputs=2, widths=[200] * 3, rng=0)
    network = pr.Network([*network, pr.Linear([[1]], 1e-3 - network([0, 0]))])
    assert 0 < pr.distance_to_boundary(network, [0, 0], limit=100).distance < 0.1
    with pytest.raises(pr.RegionLimitError):
        pr.distance_to_boundary(pr.Network([*network, pr.Abs([[1]], [1e9])]), [0, 0], limit=3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"norm": 3}, "norm must be"),
        ({"classes": [5]}, "no class 5"),
        ({"domain": pr.Box([1, 1], [2, 2])}, "outside"),
    ],
)
def test_bad_arguments_are_refused(options, message):
    with pytest.raises(pr.InvalidInputError, match=message):
        pr.distance_to_boundary(tangled(0), [0, 0], **options)


def plain_size(network, x, domain, norm):
    """The least over every region and every rival, with no pruning. It is squared in the 2-norm."""
    n, winner, sizes = len(x), np.argmax(network.exact(x)), []
    eye, zero = np.eye(n, dtype=int), np.zeros((n, n), int)
    slack = eye if norm == 1 else np.hstack([np.ones((n, 1), int), zero[:, 1:]])
    cone = pr.Polyhedron(np.block([[eye, -slack], [-eye, -slack]]), [0] * 2 * n)
    for region, rival in product(pr.regions(network, domain), set(range(network.outputs)) - {winner}):
        A, b = region.affine_map
        part = region.polyhedron & pr.Polyhedron([A[winner] - A[rival]], [b[rival] - b[winner]])
        if part.is_empty():
            continue
        steps = part.affine_preimage(eye, x)
        if norm == 2:
            sizes.append(size(projection(steps._constraints), 2))
        else:
            lifted = cone & steps.affine_preimage(np.eye(n, 2 * n))
            sizes.append(lifted.minimize([0] * n + list(slack.max(axis=0))).value)
    return min(sizes)


@pytest.mark.parametrize("norm", NORMS)
@pytest.mark.parametrize("seed", [1, 2])
def test_pruning_keeps_the_nearest_point_in_a_ball_that_barely_holds_it(norm, seed):
    network, rng = pr.init.he(9, [3, 3], outputs=3, rng=seed + 3), np.random.default_rng(seed)
    box = pr.Box([-1, "-1/3", 0] * 3, [4, 9, "20/7"] * 3)
    x = np.array([Fraction(int(k), 3) for k in rng.integers(0, 3, 9)])
    expected = plain_size(network, x, box, norm)
    assert size(pr.distance_to_boundary(network, x, box, norm=norm).point - x, norm) == expected > 0

    tree = Tree.of(network, network._chart_of(box), classes=range(3))
    radius = Fraction(math.nextafter(math.sqrt(expected), math.inf)) if norm == 2 else expected
    winner, known = int(np.argmax(network.exact(x))), expected + Fraction(1, 10**40)
    found = tree.walk(lambda walk: _core.find_crossing(walk, (x, norm, []), winner, radius, known), [b""])
    assert found.answer[0] == expected


CLASSIFIER, CUBE = pr.init.he(20, [6, 6], outputs=3, rng=2), pr.Box.cube(20, 1)


@pytest.mark.parametrize("norm", NORMS)
def test_every_stop_has_bounds_and_resumes(norm, tmp_path):
    ask = partial(pr.distance_to_boundary, CLASSIFIER, np.zeros(20), CUBE, norm=norm, threads=1)
    expected, seen = ask().distance, []
    for limit in (0, 1, 2, 4, 8, 16, 32, None):
        try:
            found = ask(limit=limit, checkpoint=tmp_path / "state")
            break
        except pr.RegionLimitError as stop:
            seen.append(stop.bounds)
    assert found.distance == ask(checkpoint=tmp_path / "state").distance == expected
    assert all(0 < lower <= expected <= upper < math.inf for lower, upper in seen)
    assert seen[0][0] < seen[-1][0]
    with pytest.raises(pr.FormatError, match="other arguments"):
        pr.distance_to_boundary(CLASSIFIER, np.ones(20), CUBE, norm=norm, checkpoint=tmp_path / "state")


def test_threads_and_executors():
    ask = partial(pr.distance_to_boundary, CLASSIFIER, np.zeros(20), CUBE)
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as executor:
        assert ask(threads=1).distance == ask(threads=3).distance == ask(executor=executor).distance
    with pytest.raises(pr.ExecutorError) as stop:
        ask(executor=executor)
    assert 0 < stop.value.bounds[0] <= ask().distance <= stop.value.bounds[1] < math.inf


@pytest.mark.parametrize("norm", NORMS)
def test_maxima_whose_slopes_overflow_in_a_tiny_box(norm):
    def distance(steep, side):
        rng, size = np.random.default_rng(3), steep * side * steep
        network = pr.Network(
            [
                pr.Linear(np.eye(2) * steep),
                pr.Maxout(rng.normal(size=(3, 2, 2)) * steep, rng.normal(size=(3, 2)) * size / 2),
                pr.Linear(rng.normal(size=(2, 3)) / size, rng.normal(size=2) / 3),
            ]
        )
        return (
            float(pr.distance_to_boundary(network, [0, 0], pr.Box.cube(2, side), norm=norm).distance) / side
        )

    assert distance(2.0**530, 2.0**-700) == pytest.approx(distance(1.0, 1.0), rel=1e-12)


@pytest.mark.parametrize("far", [Fraction(1, 10**400), 10**30, 10**400], ids=["tiny", "large", "huge"])
@pytest.mark.parametrize("norm", NORMS)
def test_a_boundary_that_no_gradient_points_to(on_cells, far, norm):
    network = pr.Network([pr.ReLU([[1, 0]], [-far]), pr.Linear([[1]], [-far])])
    network, domain = on_cells(network, None)
    assert pr.distance_to_boundary(network, [0, 0], domain, norm=norm).distance == 2 * far


def simplex(inputs):
    ones = np.ones(inputs)
    return pr.Polyhedron([*-np.eye(inputs), ones, -ones], [*0 * ones, 1, -1])


def test_a_cube_shrinks_although_bounds_and_an_equation_pin_the_point():
    plane = pr.Polyhedron([[2, 1, 1], [-2, -1, -1], *np.eye(3), *-np.eye(3)], [0, 0, 2, 1, 1, 1, 0, 2])
    network = pr.Network([pr.Linear([[2, 0, -1]], [-2])])
    distance, point = pr.distance_to_boundary(network, [0, 0, 0], plane, norm=math.inf, timeout=60)
    assert (distance, point.tolist()) == (1, [0.5, 0, -1])


def least_by_ppl(piece, x, norm):
    """The distance from a closed piece, by the double description of all the balls that meet it."""
    n, lifted = len(x), ppl.C_Polyhedron(piece.to_pplpy())
    lifted.add_space_dimensions_and_embed(1)
    eye = np.eye(n, dtype=int)
    for normal in product([-1, 1], repeat=n) if norm == 1 else [*eye, *-eye]:
        normal = fractions(np.array(normal).tolist())
        lifted.add_constraint(oracle._expression([*-normal, Fraction(1), normal @ x]) >= 0)
    least = lifted.minimize(ppl.Linear_Expression(ppl.Variable(n)))
    return Fraction(int(least["inf_n"]), int(least["inf_d"]))


def flat_problem(seed):
    """The simplex, or a box that is cut by equations through a point on some of its sides."""
    rng = np.random.default_rng(seed)
    n = int(rng.integers(3, 6))
    if seed % 2:
        shares = rng.integers(0, 3, n) + np.eye(n, dtype=int)[0]
        x, domain = fractions(shares.tolist()) / int(shares.sum()), simplex(n)
    else:
        x, A = fractions([0] * n), rng.integers(-2, 3, (rng.integers(1, n - 1), n))
        domain = pr.Polyhedron([*A, *-A], [0] * 2 * len(A)) & pr.Box(
            -rng.integers(0, 3, n), rng.integers(0, 3, n)
        )
    weights = rng.normal(size=(3, n + 1)) if seed % 4 < 2 else rng.integers(-2, 3, (3, n + 1))
    hidden = pr.Network([pr.ReLU(weights[:, 1:], weights[:, 0] / 4), pr.Linear([[1, -1, 2]])])
    corners = domain.vertices()
    level = (hidden.exact(x)[0] + 3 * hidden.exact(corners[rng.integers(len(corners))])[0]) / 4
    return hidden.then(pr.Network([pr.Linear([[1]], [-level])])), x, domain


@pytest.mark.parametrize("norm", NORMS)
def test_flat_and_tilted_domains(norm):
    positive = 0
    for seed in range(settings().max_examples * (2 if norm == math.inf else 1) // 2):
        network, x, domain = flat_problem(seed)
        distance, point = pr.distance_to_boundary(network, x, domain, norm=norm, timeout=60)
        pieces = [closure(piece) for piece, _, _ in oracle.boundary_pieces(network, domain)]
        assert any(point in piece for piece in pieces) if pieces else point is None
        if norm == 2:
            check_distance(network, x, domain, norm)
        else:
            assert distance == min((least_by_ppl(piece, x, norm) for piece in pieces), default=math.inf)
        positive += 0 < distance < math.inf
    assert positive > 10


def test_a_simplex_of_many_dimensions():
    """Mass moves from the inputs of least weight to those of most, by at most the distance for each."""
    n = 60
    network = pr.Network([pr.Linear([np.arange(n)], [-40])])
    distance, point = pr.distance_to_boundary(network, [Fraction(1, n)] * n, simplex(n), norm=math.inf)
    assert distance == Fraction(21, 2) / 30**2 and network.exact(point) == [0]
