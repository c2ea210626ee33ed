"""Every question gives one answer on any number of threads. The thread sanitizer runs these too."""

import inspect
import math
from fractions import Fraction
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polyregions as pr
import pytest
from cell_kinds import on_image, on_simplex
from polyregions._search.question import Question


def centred(network):
    """Its outputs are zero at a point of the box, so that the classes meet there."""
    shifts = [-y for y in network.exact([1] * network.inputs)]
    return pr.Network([*network.layers, pr.Linear(np.eye(3), shifts)])


def ternary(inputs, width):
    """Degenerate, so that the threads share the conversion to integers."""
    rng = np.random.default_rng(0)
    hidden = [pr.ReLU(rng.integers(-1, 2, (width, n)), rng.integers(-1, 2, width)) for n in (inputs, width)]
    return centred(pr.Network([*hidden, pr.Linear(rng.integers(-1, 2, (3, width)))]))


def asking(question, observe=lambda answer: answer, **arguments):
    return lambda *problem, **options: observe(question(*problem, **arguments, **options))


def of_set(make, method, observe=lambda answer: answer):
    return lambda *problem, **options: observe(getattr(make(*problem), method)(**options))


def patterns(listing):
    return [item.pattern for item in listing]


def states(faces):
    return [face.states for face in faces]


def arrays(mesh):
    return mesh.vertices.tolist(), mesh.triangles.tolist(), mesh.segments.tolist()


def upper_half(network, box):
    return pr.preimage(network, box, target=pr.Box([0, -math.inf, -math.inf], [math.inf] * 3))


def above_the_top(network, box):
    """Empty by so little that bounds settle few cells."""
    top = pr.maximize(network, box, threads=1)[0]
    return pr.level_set(network, box, level=top + Fraction(1, 10**30), output=0)


def class_with_ties(network, box):
    """All scores are zero on a part of the box."""
    return pr.decision_region(pr.Network([*network.layers, pr.ReLU(np.eye(3))]), box, label=1)


def verify(network, box, **options):
    top = pr.maximize(network, box, threads=1)[0]
    names = [f"X_{k}" for k in range(network.inputs)] + [f"Y_{k}" for k in range(network.outputs)]
    lines = [f"(declare-const {name} Real)" for name in names]
    lines += [f"(assert (<= -5 X_{k} 5))" for k in range(network.inputs)]
    lines += [f"(assert (> Y_0 {math.ceil(top * 10**6)}e-6))"]
    with TemporaryDirectory() as folder:
        (path := Path(folder, "property.vnnlib")).write_text("\n".join(lines))
        return pr.verify(network, path, **options).holds


def distance(network, box, **options):
    return pr.distance_to_boundary(network, [4] * network.inputs, box, **options).distance


roughly = partial(pytest.approx, rel=2e-6)

# By the name of the function or method, and a remark.
QUESTIONS = {
    "count_regions": pr.count_regions,
    "count_regions_by_layer": pr.count_regions_by_layer,
    "count_bounded_regions": lambda network, _, **options: pr.count_bounded_regions(network, **options),
    "characteristic_polynomial": lambda network, _, **options: pr.characteristic_polynomial(
        pr.ReLU(np.reshape(network[0].weights, (-1, network.inputs))), **options
    ),
    "count_faces": pr.count_faces,
    "count_linear_regions": pr.count_linear_regions,
    "count_boundary_pieces": pr.count_boundary_pieces,
    "count_on_grid": asking(pr.count_on_grid, resolution=40),
    "local_complexity": lambda network, box, threads: pr.local_complexity(
        network, np.linspace(box.lower, box.upper, 9000), 0.5, rng=0, threads=threads
    ).tolist(),
    "estimate_regions": asking(pr.estimate_regions, lambda found: found.regions, samples=8, rng=0),
    "regions": asking(pr.regions, patterns),
    "faces": asking(pr.faces, states),
    "boundary_pieces": asking(pr.boundary_pieces, states),
    "boundary_skeleton": asking(pr.boundary_skeleton, states),
    "partition": asking(pr.partition, lambda found: found.volumes.tolist()),
    "locus_volume": pr.locus_volume,
    "boundary_volume": pr.boundary_volume,
    "locus_volume with rtol": asking(pr.locus_volume, lambda found: round(found, 4), rtol=1e-10),
    "mean": asking(pr.mean, lambda found: found.round(4).tolist(), rtol=1e-10),
    "lipschitz_constant": pr.lipschitz_constant,
    "lipschitz_constant with rtol": asking(pr.lipschitz_constant, lambda found: round(found, 6), rtol=1e-12),
    "output_range": asking(pr.output_range, output=0),
    "maximize": asking(pr.maximize, lambda found: found[0]),
    "minimize": asking(pr.minimize, lambda found: found[0]),
    "distance_to_boundary": distance,
    "distance_to_boundary in the maximum norm": partial(distance, norm=math.inf),
    "verify": verify,
    "is_empty": of_set(above_the_top, "is_empty"),
    **{
        f"{method} of {make.__name__}": of_set(make, method, observe)
        for make in (upper_half, class_with_ties)
        for method, observe in {
            "point": lambda x: x is None,
            "count_pieces": int,
            "pieces": patterns,
            "volume": float,
            "mesh": arrays,
            "betti_numbers": list,
        }.items()
    },
}


def assert_same_on_four_threads(name, network, box):
    many, one = (QUESTIONS[name](network, box, threads=threads) for threads in (4, 1))
    assert many == (roughly(one) if name.startswith("volume") else one)


NETWORKS = {"ternary": ternary(3, 11), "maxout": centred(pr.init.he(2, [12, 12], rank=3, outputs=3, rng=0))}


@pytest.mark.parametrize("network", NETWORKS.values(), ids=NETWORKS)
def test_the_sets_are_neither_empty_nor_everything(network):
    box = pr.Box.cube(network.inputs, 5)
    for found in (upper_half(network, box), class_with_ties(network, box)):
        assert 20 < found.count_pieces() < pr.count_regions(found.network, box)


@pytest.mark.parametrize("name", QUESTIONS)
@pytest.mark.parametrize("network", NETWORKS.values(), ids=NETWORKS)
def test_vertex_cells(name, network):
    assert_same_on_four_threads(name, network, pr.Box.cube(network.inputs, 5))


@pytest.mark.parametrize(
    "name",
    [
        "count_regions",
        "count_linear_regions",
        "regions",
        "estimate_regions",
        "maximize",
        "lipschitz_constant",
        "distance_to_boundary",
        "is_empty",
        "count_pieces of class_with_ties",
    ],
)
@pytest.mark.parametrize("on_cells", [on_simplex, on_image])
def test_cells_of_linear_programs(name, on_cells):
    assert_same_on_four_threads(name, *on_cells(ternary(9, 5), pr.Box.cube(9, 5)))


def descendants(kind):
    return {kind}.union(*map(descendants, kind.__subclasses__()))


def test_every_kind_of_question_is_asked_here(monkeypatch):
    kinds = {kind for kind in descendants(Question) if kind.__module__.startswith("polyregions.")}
    kinds = {kind for kind in kinds if not inspect.isabstract(kind)}
    asked = set()

    def noting(method):
        return lambda question, *arguments: asked.add(type(question)) or method(question, *arguments)

    for kind in kinds:
        for name in ("answer", "improve"):
            monkeypatch.setattr(kind, name, noting(getattr(kind, name)))
    for ask in QUESTIONS.values():
        ask(ternary(2, 4), pr.Box.cube(2, 5), threads=2)
    assert asked == kinds


def test_every_function_that_takes_threads_is_asked_here():
    """Some, such as `partition`, are no `Question`."""
    functions = {name: getattr(pr, name) for name in pr.__all__} | vars(pr.Preimage)
    threaded = {
        name
        for name, function in functions.items()
        if inspect.isfunction(function) and "threads" in inspect.signature(function).parameters
    }
    assert threaded == {name.split()[0] for name in QUESTIONS}


def test_a_timeout_stops_every_thread():
    with pytest.raises(pr.TimeLimitError):
        pr.count_regions(pr.init.he(5, [60] * 3, rng=0), threads=4, timeout=0.05)


def test_threads_share_a_branch_and_bound():
    network, box, x = pr.init.he(16, [12, 12], outputs=3, rng=0), pr.Box.cube(16, 1), [0.5] * 16
    for ask in (
        lambda threads: pr.output_range(network, box, output=0, threads=threads),
        lambda threads: pr.distance_to_boundary(network, x, box, norm=math.inf, threads=threads).distance,
    ):
        assert ask(4) == ask(1)
