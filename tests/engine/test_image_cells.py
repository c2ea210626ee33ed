"""Cells in the image of a box, against linear programs on the whole box."""

import numpy as np
import polyregions as pr
import pytest
from cell_kinds import on_image, on_simplex
from hypothesis import settings
from nearly_degenerate import generic, nudges, whole
from polyregions import _core
from walks import prepare, walk

SEEDS = range(settings().max_examples // 4)


def random_weights(rng, inputs):
    return pr.init.he(inputs, [4, 4, 2], rng=rng).layers


def maxima(rng, inputs):
    return pr.init.he(inputs, [2, 3], rank=int(rng.integers(2, 4)), rng=rng).layers


def small_integers(rng, inputs):
    """Sparse, so that hyperplanes pass through the corners of the image."""
    W = whole(rng, (4, inputs), 1) * (rng.random((4, inputs)) < rng.uniform(0.1, 1))
    W[0] += ~W.any(axis=0)  # an unused input would be dropped
    return [pr.ReLU(W, whole(rng, 4, 2)), pr.ReLU(whole(rng, (4, 4), 1), whole(rng, 4, 1))]


def nearly_dependent(rng, inputs):
    """The image is very thin in one direction, and the second layer looks along it."""
    W, b, exponent = generic(rng, (4, inputs)), generic(rng, 4), int(rng.integers(10, 70))
    W[0], b[0] = W[1] + nudges(rng, inputs, exponent), b[1] + nudges(rng, 1, exponent)[0]
    V = generic(rng, (3, 4))
    V[0] = [2**exponent, -(2**exponent), 0, 0]
    return [pr.ReLU(W, b), pr.ReLU(V, generic(rng, 3))]


def grazing(rng, inputs):
    """Kinks that just cut off a corner of the image, touch it, or just miss it."""
    W, V = generic(rng, (3, inputs)), generic(rng, (3, 3))
    b = abs(W).sum(axis=1) + nudges(rng, 3, int(rng.integers(10, 70)))
    return [
        pr.ReLU(W, b),
        pr.ReLU(V, nudges(rng, 3, int(rng.integers(10, 70))) + abs(V @ W).sum(axis=1) - V @ b),
    ]


@pytest.mark.parametrize("family", [random_weights, maxima, small_integers, nearly_dependent, grazing])
def test_counts_agree_with_programs_on_the_whole_box(family):
    for seed in SEEDS:
        rng = np.random.default_rng(seed)
        inputs = int(rng.integers(36, 50) if seed % 4 else rng.integers(2, 8))
        box = pr.Box([-1 if seed % 3 else "1/3"] * inputs, [1] * inputs)
        problem = prepare(pr.Network(family(rng, inputs)), box)
        image, plain = (walk(problem, cells=kind) for kind in (_core.CellKind.image, _core.CellKind.simplex))
        assert (image.regions, image.entered) == (plain.regions, plain.entered), f"seed {seed}"


@pytest.mark.parametrize(
    ("inputs", "kind"),
    [(3, _core.CellKind.image), (100, _core.CellKind.image), (100, _core.CellKind.automatic)],
)
def test_the_image_decides_a_generic_network_alone_and_hands_on_a_cone(inputs, kind):
    """So these are image cells indeed, and not the ones that they are compared with."""

    def undecided(kind, **options):
        network = pr.init.he(inputs, [5, 5], rng=0, **options)
        return walk(prepare(network, pr.Box.cube(inputs, 1)), cells=kind).undecided

    assert undecided(kind) == 0
    assert undecided(kind, biases="zero") > undecided(_core.CellKind.simplex, biases="zero")


def test_a_path_with_more_cuts_than_the_image_keeps():
    kinks = pr.ReLU(np.ones((250, 1)), -np.arange(1, 251) / 32)
    network = pr.Network([pr.ReLU(np.ones((1, 10))), kinks])
    assert pr.count_regions(*on_image(network, pr.Box.cube(10, 1))) == 252


@pytest.mark.parametrize(
    "ask",
    [
        pr.count_faces,
        pr.count_linear_regions,
        pr.count_boundary_pieces,
        pr.lipschitz_constant,
        lambda *problem: pr.output_range(*problem, output=0),
        lambda *problem: pr.decision_region(*problem, label=1).count_pieces(),
        lambda *problem: [region.pattern for region in pr.regions(*problem)],
        lambda *problem: pr.count_regions(*problem, threads=3, method="float"),
    ],
)
def test_other_questions_agree(ask):
    rng = np.random.default_rng(0)
    degenerate = pr.Network([*small_integers(rng, 24), pr.Linear(whole(rng, (2, 4), 1))])
    for network in (pr.init.he(24, [3, 3], outputs=2, rng=0), degenerate):
        box = pr.Box.cube(24, 1)
        assert ask(*on_image(network, box)) == ask(*on_simplex(network, box))
