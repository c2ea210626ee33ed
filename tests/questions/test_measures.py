"""Volumes, output ranges and Lipschitz constants."""

import math
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from itertools import product

import numpy as np
import oracle
import plain_faces
import polyregions as pr
import pytest
from cell_kinds import EVERY_KIND, on_simplex
from hypothesis import given, settings
from hypothesis import strategies as st

NETWORKS = pr.strategies.networks(depth=(1, 2), width=(1, 3), skip_connections=True)
ANY = pr.strategies.with_domain(NETWORKS, pr.strategies.domains)
BOUNDED = pr.strategies.with_domain(NETWORKS, lambda inputs: pr.strategies.domains(inputs, bounded=True))
TRIANGLE = pr.Polyhedron.from_generators(np.eye(3) * [1, 2, 3])
halved = settings(max_examples=settings().max_examples // 2)


def assert_close(found, expected):
    """The expected volume is a sum of rounded ones, so both sides may err by an ulp."""
    if expected > np.finfo(float).max.item():
        assert found == math.inf
    else:
        assert abs(Fraction(found) - expected) <= 2 * Fraction(math.ulp(found)) + Fraction(2) ** -1066


def assert_measures(measure, case, codim, expected):
    assert_close(found := measure(*case, codim=codim), expected)
    assert measure(*case, codim=codim, rtol=1e-9) == pytest.approx(found, rel=1e-9, abs=2.0**-1066)


def plain_volume(faces):
    try:
        return plain_faces.volume(faces)
    except OverflowError:
        return math.inf


@halved
@given(st.one_of(BOUNDED, ANY))
def test_volumes_agree_with_the_oracle(case):
    faces, boundary = oracle.faces(*case), [face for face, _ in plain_faces.boundary(*case)]
    for r in range(4):
        assert_measures(pr.locus_volume, case, r, plain_volume(f for f in faces if f.codim == r))
    for r in range(1, 4):
        assert_measures(pr.boundary_volume, case, r, plain_volume(f for f in boundary if f.codim == r))


def test_volumes_in_six_dimensions():
    # Each coordinate hyperplane is a cube of volume 2^5, and each pair of them meets in one of 2^4.
    network, cube = pr.Network([pr.ReLU(np.eye(6))]), pr.Box.cube(6, 1)
    assert [pr.locus_volume(network, cube, codim=r) for r in (2, 5, 6, 7)] == [15 * 16, 6 * 2, 1, 0]
    # The central section of a cube: sqrt(6) times the density of a sum of six uniform numbers at its middle.
    diagonal = pr.Network([pr.Linear([[1] * 6])])
    assert pr.boundary_volume(diagonal, cube) == pytest.approx(32 * 6**0.5 * 11 / 20, rel=1e-15)


def test_lengths_are_in_a_slices_coordinates_and_otherwise_in_the_inputs():
    network = pr.Network([pr.ReLU([[0, 0, 1]], [-1.5])])
    assert pr.locus_volume(network, TRIANGLE) == 5**0.5 / 2
    stretched = pr.Slice([0, 0, 0], [[10, 0, 0], [0, 0, 10]], pr.Box.cube(2, 1))
    assert pr.locus_volume(network, stretched) == 2
    assert pr.lipschitz_constant(network, stretched) == 10


@pytest.mark.parametrize("power", [-500, 500])
def test_a_sliver_far_from_the_origin_keeps_its_accuracy(power):
    scale, width = Fraction(2) ** power, Fraction(1, 3**50)
    network = pr.Network([pr.Abs([[1, 0], [0, 1]], [-scale, -scale]), pr.Linear([[1, 1]], [-width * scale])])
    assert pr.boundary_volume(network) == pytest.approx(float(width * scale) * 32**0.5, rel=4e-16, abs=0)


@pytest.mark.parametrize("measure", [pr.locus_volume, pr.boundary_volume, pr.lipschitz_constant])
def test_threads_change_no_bit(measure):
    network, box = pr.init.he(inputs=3, widths=[7, 7], outputs=3, rng=1), pr.Box.cube(3, 2)
    assert measure(network, box, threads=1) == measure(network, box, threads=5) > 0


def test_volumes_are_refused_in_high_dimension():
    with pytest.raises(pr.UnsupportedError, match=r"vertices .* dimension 784"):
        pr.locus_volume(pr.init.he(inputs=784, widths=[2], rng=0), pr.Box.cube(784, 1))


@given(st.one_of(BOUNDED, ANY))
def test_ranges_agree_with_the_oracle(case):
    regions, outputs = oracle.regions(*case), range(case[0].outputs)
    lower = [-plain_faces.supremum(regions, k, -1) for k in outputs]
    upper = [plain_faces.supremum(regions, k, 1) for k in outputs]
    for on_cells in EVERY_KIND:
        assert [side.tolist() for side in pr.output_range(*on_cells(*case))] == [lower, upper]
    assert pr.output_range(*case, output=outputs[-1]) == (lower[-1], upper[-1])


@pytest.mark.parametrize("nudged", range(4))
def test_a_record_that_only_integers_can_see_is_beaten(on_cells, nudged):
    # Four tents, one of them higher and steeper by far less than an ulp.
    height = 1 + Fraction(1, 2**90)
    values = [x for k in range(4) for x in (0, height if k == nudged else 1)] + [0]
    network = pr.Network([pr.PiecewiseLinear([[1]], [0], range(9), values, 0, 0)])
    assert pr.output_range(*on_cells(network), output=0) == (0, height)
    constants = [pr.lipschitz_constant(*on_cells(network), norm=norm) for norm in (1, 2, math.inf)]
    assert constants == [height, math.nextafter(1, 2), height]


def is_semidefinite(matrix):
    """By eliminating one row and column at a time."""
    while len(matrix):
        pivot, row = matrix[0, 0], matrix[0, 1:]
        if pivot < 0 or (pivot == 0 and any(row)):
            return False
        matrix = matrix[1:, 1:] - (np.outer(row, row) / pivot if pivot else 0)
    return True


def assert_lipschitz_constants(network, domain):
    regions = oracle.regions(network, domain)
    found = {norm: pr.lipschitz_constant(network, domain, norm=norm) for norm in (1, 2, math.inf)}
    if not regions:
        assert set(found.values()) == {0}
        return
    jacobians, directions = [region.outputs[:, :-1] for region in regions], plain_faces.directions(regions[0])
    size = directions.ambient_dimension
    balls = {
        1: pr.Polyhedron(list(product([1, -1], repeat=size)), [1] * 2**size),
        math.inf: pr.Box.cube(size, 1),
    }
    for norm, ball in balls.items():
        images = [abs(J @ step) for J in jacobians for step in (directions & ball).vertices()]
        assert found[norm] == max(map(sum if norm == 1 else max, images))

    basis = directions.lines().T

    def suffices(constant):
        bound = Fraction(constant) ** 2 * (basis.T @ basis)
        return all(is_semidefinite(bound - (J @ basis).T @ (J @ basis)) for J in jacobians)

    assert found[2] == math.inf or suffices(found[2])
    assert found[2] == 0 or not suffices(math.nextafter(found[2], 0))


@given(ANY)
def test_lipschitz_constants_agree_with_the_oracle(case):
    assert_lipschitz_constants(*case)


@pytest.mark.parametrize("domain", [None, TRIANGLE, pr.Polyhedron.from_generators([[-1, 2, -3], [1, 1, 2]])])
@pytest.mark.parametrize("outputs", [1, 2, 4])
def test_lipschitz_constants_of_several_outputs_on_tilted_domains(domain, outputs):
    assert_lipschitz_constants(
        *on_simplex(pr.init.he(inputs=3, widths=[4, 3], outputs=outputs, rng=2), domain)
    )


def test_extremes_with_784_inputs():
    # With positive weights, the region where every unit is on holds the maximum and the steepest slope.
    W = np.random.default_rng(0).integers(1, 9, (3, 784))
    network = pr.Network([pr.ReLU(W), pr.Linear([[1, 1, 1]])])
    gradient = W.sum(axis=0)
    assert pr.output_range(network, pr.Box.cube(784, 1), output=0) == (0, gradient.sum())
    assert pr.output_range(network, output=0) == (0, math.inf)
    for domain in (None, pr.Box.cube(784, 1)):
        assert pr.lipschitz_constant(network, domain, norm=1) == gradient.max()
        assert pr.lipschitz_constant(network, domain, norm=math.inf) == gradient.sum()
        assert pr.lipschitz_constant(network, domain) == pytest.approx(np.linalg.norm(gradient), rel=1e-15)


def test_one_output_of_several():
    network = pr.Network([pr.Abs([[1, 0], [3, 4]])])
    assert [pr.lipschitz_constant(network, output=k) for k in (0, 1)] == [1, 5]


@pytest.mark.parametrize(
    ("measure", "arguments", "message"),
    [
        (pr.lipschitz_constant, {"norm": 3}, "norm must be 1, 2 or math.inf"),
        (pr.lipschitz_constant, {"norm": "fro"}, "norm must be 1, 2 or math.inf"),
        (pr.lipschitz_constant, {"output": 1}, "no output 1"),
        (pr.output_range, {"output": -1}, "output must be an integer of at least 0"),
        (pr.locus_volume, {"codim": 0.5}, "codim must be an integer"),
        (pr.boundary_volume, {"codim": 0}, "at least 1"),
        (pr.locus_volume, {"rtol": 0}, "rtol must be"),
        (pr.boundary_volume, {"rtol": 1}, "rtol must be"),
        (pr.mean, {"domain": pr.Box([0], [1]), "rtol": None}, "rtol must be"),
    ],
)
def test_bad_arguments(measure, arguments, message):
    with pytest.raises(pr.InvalidInputError, match=message):
        measure(pr.Network([pr.ReLU([[1]])]), **arguments)


def test_too_many_choices_of_sign_are_refused():
    with pytest.raises(pr.UnsupportedError, match="17 outputs"):
        pr.lipschitz_constant(pr.Network([pr.Linear(np.ones((17, 3)))]), TRIANGLE, norm=1)


@pytest.mark.parametrize(
    "question",
    [
        pr.count_regions_by_layer,
        pr.count_bounded_regions,
        pr.count_faces,
        pr.count_boundary_pieces,
        pr.locus_volume,
        pr.boundary_volume,
        pr.output_range,
        pr.lipschitz_constant,
    ],
)
def test_a_search_in_instalments_gives_the_same_answer(question, tmp_path):
    network = pr.init.he(inputs=2, widths=[8, 8], outputs=3, rng=3)
    domain = pr.Box([-3, -3], [3, math.inf if question is pr.count_bounded_regions else 3])
    expected = question(network, domain)
    with pytest.raises(pr.RegionLimitError):
        question(network, domain, limit=20, checkpoint=tmp_path / "saved")
    with ThreadPoolExecutor(2) as pool:
        np.testing.assert_equal(
            question(network, domain, executor=pool, checkpoint=tmp_path / "saved"), expected
        )


@pytest.mark.parametrize("question", [pr.locus_volume, pr.boundary_volume, pr.mean])
def test_instalments_keep_within_the_tolerance(question, tmp_path):
    problem = pr.init.he(inputs=2, widths=[8, 8], outputs=3, rng=3), pr.Box.cube(2, 3)
    with pytest.raises(pr.RegionLimitError):
        question(*problem, rtol=1e-9, limit=20, checkpoint=tmp_path / "saved")
    with pytest.raises(pr.FormatError, match="other arguments"):
        question(*problem, rtol=1e-12, checkpoint=tmp_path / "saved")
    with ThreadPoolExecutor(2) as pool:
        found = question(*problem, rtol=1e-9, executor=pool, checkpoint=tmp_path / "saved")
    assert found == pytest.approx(question(*problem, rtol=1e-15), rel=1e-9)
