"""Counting on sections, against the walk that forks down to every region and against published numbers.

The long profile compares over 10,000 networks with hyperplanes, and as many with maxima of higher rank.
"""

import itertools
import math
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import maxima
import numpy as np
import polyregions as pr
import pytest
from arrangements import FAMILIES, draw
from hypothesis import settings
from nearly_degenerate import generic, nudges
from polyregions import _core
from walks import prepare, walk

SEEDS = range(settings().max_examples * 3 // 5)


def run(problem, ask=_core.Walk.count, tasks=(b"",), *, sections=True, threads=1, limit=None):
    search = _core.Walk(problem, list(tasks), True, _core.CellKind.automatic, threads, limit, None)
    if not sections:
        search.forgo_sections()
    return search, ask(search)


def compare(problem):
    """Returns whether sections had a part in the count."""
    for ask in (_core.count_faces, _core.count_bounded_regions, _core.Walk.count):
        (quick, answer), (plain, expected) = run(problem, ask), run(problem, ask, sections=False)
        assert (answer, quick.regions, quick.entered) == (expected, plain.regions, plain.entered)
        assert _core.testing.settled(plain) == 0
    return _core.testing.settled(quick) > 0


def arrangement(rows, biases=None):
    return pr.Network([pr.ReLU(rows, biases)])


def resonance(n):
    return arrangement(list(itertools.product([0, 1], repeat=n))[1:])


def threshold(n):
    return arrangement([(1, *signs) for signs in itertools.product([-1, 1], repeat=n)])


def differences(n, offsets):
    """The hyperplanes x_i - x_j = c, with x_n = 0."""
    eye = np.eye(n, n - 1, dtype=int)
    rows = [(eye[i] - eye[j], -c) for i, j in itertools.combinations(range(n), 2) for c in offsets]
    return arrangement(*map(np.array, zip(*rows, strict=True)))


@pytest.mark.parametrize(
    ("draw", "family"),
    [(draw, family) for family in FAMILIES] + [(maxima.draw, family) for family in maxima.FAMILIES],
    ids=lambda function: function.__module__ if function.__name__ == "draw" else function.__name__,
)
def test_every_count_agrees_with_the_plain_walk(draw, family):
    used = 0
    for seed in SEEDS:
        try:
            used += compare(prepare(*draw(family, seed)))
        except AssertionError as error:
            error.add_note(f"seed {seed}")
            raise
    assert used > len(SEEDS) / 3


@pytest.mark.parametrize("family", maxima.FAMILIES)
def test_walls_agree_with_the_reference(family):
    for seed in SEEDS[::12]:
        problem = maxima.draw(family, seed)
        assert pr.count_regions(*problem) == pr.count_regions(*problem, method="ppl")


@pytest.mark.parametrize(
    ("inputs", "units", "rank"),
    [(1, 64, 7), (2, 40, 3), (2, 4, 30), (3, 12, 5), (3, 3, 18), (4, 9, 4), (5, 4, 6), (6, 5, 3), (7, 13, 3)],
)
def test_generic_maxima_of_any_rank_are_one_batch(inputs, units, rank):
    problem = prepare(pr.init.he(inputs, [units], rank=rank, rng=1), pr.Box.cube(inputs, 10))
    quick = run(problem)[0]
    assert _core.testing.settled(quick) == 1
    assert quick.regions == run(problem, sections=False)[0].regions == walk(problem, certified=False).regions
    assert inputs > 6 or compare(problem)


def test_a_huge_maximum_beside_one_with_more_features():
    W = np.array([[[0, 0], [1, 0], [0, 1], [0, 0]], *pr.init.he(2, [2], rank=4, rng=0)[0].weights])
    b = np.array([[0, -1, -1, -9], [0.1, 0.2, 0.3, 0.4], [0.3, 0.1, 0.2, 0.25]])
    for scale in (2.0**100, 2.0**150, 2.0**205, 2.0**1000):
        scales = np.array([[scale], [1], [1]])
        layer = pr.Maxout(W * scales[..., None], b * scales)
        compare(prepare(pr.Network([layer]), pr.Box.cube(2, 3)))


@pytest.mark.parametrize(("units", "rank"), [(70, 3), (2, 70)])
def test_maxima_beyond_a_word(units, rank):
    compare(prepare(pr.init.he(2, [units], rank=rank, rng=1), pr.Box.cube(2, 10)))


def test_a_batch_of_walls_keeps_to_a_limit_and_can_be_interrupted():
    network, box = pr.init.he(5, [20], rank=5, rng=1), pr.Box.cube(5, 50)
    with pytest.raises(pr.RegionLimitError) as stopped:
        pr.count_regions(network, box, limit=1000, threads=1)
    assert stopped.value.regions < 2000
    with pytest.raises(pr.TimeLimitError):
        pr.count_regions(network, box, timeout=0.01)


def test_the_walls_of_a_single_unit_can_be_interrupted():
    sites = np.random.default_rng(0).normal(size=(1, 25, 9))
    voronoi = pr.Network([pr.Maxout(sites, -(sites**2).sum(axis=2) / 2)])
    with pytest.raises(pr.TimeLimitError):
        pr.count_faces(voronoi, pr.Box.cube(9, 10), timeout=0.01)


@pytest.mark.parametrize("side", [-1, 1])
def test_walls_that_nearly_meet_on_one_of_two_opposite_facets(side):
    """The slab owns the faces on both. Vertices there are solved again, from the facets that they lie on."""
    slab = pr.ReLU([[1, 8, 0, 0], [1, -8, 0, 0]], [8, 8])
    for seed in range(100):
        rng = np.random.default_rng(seed)
        point = generic(rng, 4)
        point[1] = side * (1 + point[0] / 8)
        rows = maxima.meet(rng, generic(rng, (3, 3, 5)), point, 4)
        rows[..., -1] += generic(rng, (3, 3)) / 2 ** int(rng.integers(36, 46))
        layer = pr.Maxout(rows[..., :-1], rows[..., -1], sources=[0])
        compare(prepare(pr.Network([slab, layer]), pr.Box.cube(4, 2)))


def test_hyperplanes_that_meet_on_a_poorly_known_wall():
    for seed in SEEDS:
        rng = np.random.default_rng(seed)
        inputs, lost = int(rng.integers(2, 4)), 2 ** int(rng.integers(5, 25))
        point, W, V = generic(rng, inputs), generic(rng, (2, inputs)), generic(rng, (inputs, inputs))
        W[1] = W[0] + W[1] / lost
        wall = pr.ReLU([[lost, -lost]], [lost * (W[1] - W[0]) @ point])
        across = pr.ReLU(V, nudges(rng, inputs, 60) * (seed % 2) - V @ point, sources=[0])
        compare(prepare(pr.Network([pr.ReLU(W, [9, 9]), wall, across]), pr.Box.cube(inputs, 2)))


@pytest.mark.parametrize("rank", [None, 2, 3])
@pytest.mark.parametrize(("inputs", "widths"), [(2, [150]), (3, [8, 6, 9]), (4, [6, 9]), (6, [5, 7])])
def test_random_networks_agree_too(inputs, widths, rank):
    network = pr.init.he(
        inputs, [width * 2 // 3 if rank == 3 else width for width in widths], rank=rank, rng=1
    )
    assert compare(prepare(network, pr.Box.cube(inputs, 4)))
    if len(widths) > 1:
        compare(prepare(network))


@pytest.mark.parametrize(("inputs", "units"), [(7, 13), (8, 20), (9, 15)])
def test_a_box_in_which_the_walk_lists_no_vertices_is_one_batch(inputs, units):
    """The second has so many deep sections that some must be recounted."""
    problem = prepare(pr.init.he(inputs, [units], rng=1), pr.Box.cube(inputs, 50))
    quick, plain = run(problem)[0], run(problem, sections=False)[0]
    assert (quick.regions, _core.testing.settled(quick)) == (plain.regions, 1)


@pytest.mark.parametrize("family", FAMILIES)
def test_such_a_box_may_be_degenerate(family):
    for seed in SEEDS[::30]:
        problem = prepare(arrangement(*family(np.random.default_rng(seed), 7, 13)), pr.Box.cube(7, 2))
        assert run(problem)[0].regions == run(problem, sections=False)[0].regions


def test_a_long_batch_can_be_interrupted():
    network, box = pr.init.he(7, [34], rng=1), pr.Box.cube(7, 50)
    with pytest.raises(pr.TimeLimitError) as stopped:
        pr.count_regions(network, box, timeout=0.01)
    assert stopped.value.regions == 0
    with pytest.raises(pr.RegionLimitError) as stopped:
        pr.count_regions(network, box, limit=1000, threads=1)
    assert stopped.value.regions < 2000


def test_a_cell_with_many_sides():
    angles = np.arange(70) * 2 * np.pi / 70
    network = pr.init.he(2, [12], rng=0)
    for sides in (31, 32, 70):
        assert compare(
            prepare(network, pr.Polyhedron(np.c_[np.cos(angles), np.sin(angles)][:sides], [2] * sides))
        )


@pytest.mark.parametrize(
    ("network", "regions"),
    [(resonance(5), 11_292), (resonance(6), 1_066_044), (threshold(5), 94_572), (threshold(6), 15_028_134)],
)
def test_published_counts(network, regions):
    """Brysiewicz, Eble and Kuehne (2023)."""
    assert pr.count_regions(network) == regions


def test_known_formulas():
    """Stanley (2004), lecture 5."""
    n = 7
    shi, catalan, braid = differences(n, [0, 1]), differences(n, [-1, 0, 1]), differences(n, [0])
    assert (pr.count_regions(shi), pr.count_bounded_regions(shi)) == ((n + 1) ** (n - 1), (n - 1) ** (n - 1))
    assert pr.count_regions(catalan) == math.factorial(2 * n) // math.factorial(n + 1)
    assert pr.count_faces(braid) == [5040, 15120, 16800, 8400, 1806, 126, 1]  # ordered partitions of 7 things


def test_large_numbers_give_what_small_ones_do():
    W = np.array(list(itertools.product([0, 1], repeat=5))[1:], dtype=object)
    for bits in (10, 17, 26, 52, 53, 64, 200):
        change = np.eye(5, dtype=int).astype(object) * 2**bits + np.arange(25).reshape(5, 5) % 7
        assert pr.count_regions(arrangement(W @ change)) == 11_292


def test_totals_outgrow_a_word():
    network = arrangement(np.random.default_rng(0).normal(size=(100, 120)))
    assert pr.count_regions(network) == pr.count_regions(network, limit=2**100) == 2**100
    assert pr.count_faces(network)[:101] == [math.comb(100, k) * 2 ** (100 - k) for k in range(101)]
    for limit in (2**64 - 2, 2**64, 2**100 - 1):
        with pytest.raises(pr.RegionLimitError):
            pr.count_regions(network, limit=limit)
    # One hyperplane more than dimensions: many subtrees, whose sum passes 2^64.
    circuit = arrangement([*np.eye(66, dtype=int), [1] * 66], [0] * 66 + [-1])
    assert pr.count_regions(circuit, threads=3) == 2**67 - 1
    assert pr.count_bounded_regions(circuit) == 1
    assert pr.estimate_regions(network, samples=2, rng=0).regions == 2**100


@pytest.mark.parametrize("ask", [_core.Walk.count, _core.count_bounded_regions, _core.count_faces])
def test_the_tree_of_flats_can_be_stopped_and_shared(ask):
    problem = prepare(differences(7, [0, 1]))
    whole, expected = run(problem, ask)
    tasks, regions, answers = [b""], 0, []
    while tasks:
        part, answer = run(problem, ask, tasks, threads=2, limit=3000)
        tasks, regions = part.unfinished, regions + part.regions
        answers.append(answer or 0)
    assert len(answers) > 3
    assert regions == whole.regions == 8**6
    assert np.array_equal(sum(map(np.array, answers)), expected or 0)


def test_paths_of_the_plain_walk_keep_their_meaning():
    problem = prepare(resonance(5))
    begun, _ = run(problem, sections=False, limit=1000)
    assert begun.unfinished
    assert begun.regions + run(problem, tasks=begun.unfinished)[0].regions == 11_292


def test_paths_of_the_plain_walk_have_no_terms():
    problem = prepare(pr.init.he(3, [12], rng=0))
    tasks = run(problem, sections=False, limit=5)[0].unfinished
    with pytest.raises(ValueError, match="does not belong"):
        run(problem, _core.count_terms, tasks[-1:])


def test_a_path_of_flats_belongs_to_one_arrangement():
    tasks = run(prepare(resonance(6)), limit=1000)[0].unfinished
    for other in (prepare(resonance(4)), prepare(resonance(6), pr.Box.cube(6, 1))):
        with pytest.raises(ValueError, match="does not belong"):
            run(other, tasks=tasks[-1:])


@pytest.mark.parametrize("count", [pr.count_regions, pr.count_faces])
def test_a_long_count_stops_in_time(count):
    with pytest.raises(pr.TimeLimitError):
        count(resonance(9), timeout=0.05)
    with pytest.raises(pr.RegionLimitError):
        count(resonance(9), limit=10_000)


def test_checkpoints_and_executors(tmp_path):
    network, path = resonance(6), tmp_path / "search"
    with pytest.raises(pr.RegionLimitError) as stopped:
        pr.count_regions(network, checkpoint=path, limit=100_000, threads=1)
    assert stopped.value.regions < 500_000
    with ThreadPoolExecutor(2) as pool:
        assert pr.count_regions_by_layer(network, executor=pool) == [1_066_044]
        assert pr.count_regions(network, checkpoint=path, executor=pool) == 1_066_044


@pytest.mark.parametrize("count", [pr.count_faces, pr.count_bounded_regions])
def test_workers_share_the_other_counts_of_flats(count):
    network = differences(7, [0, 1])
    with ThreadPoolExecutor(2) as pool:
        assert count(network, executor=pool) == count(network, threads=1)


def test_a_saved_sample_of_flats_resumes(tmp_path):
    """Its tasks name both kinds of child. If this fails, the tree of flats has changed."""
    path = shutil.copy(Path(__file__).parents[1] / "data" / "checkpoints" / "flats.checkpoint", tmp_path)
    network = differences(7, [0, 1])
    assert pr.count_faces(network, checkpoint=path) == pr.count_faces(network)


def test_estimates_follow_the_tree_of_flats():
    estimate = pr.estimate_regions(resonance(7), samples=200, rng=0)
    assert abs(estimate.regions - 347_326_352) < 4 * estimate.standard_error < 347_326_352
