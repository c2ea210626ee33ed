"""What a release leaves on its users' disks: pickles, and checkpoints of half-done searches.

Each release wrote a folder of samples, and recorded beside them what the functions here observed of each.
Samples are never written again, so what those functions observe must not change either. write_samples.py
adds those that the latest folder lacks.
"""

import dataclasses
import hashlib
import json
import math
from fractions import Fraction
from functools import partial
from operator import attrgetter
from pathlib import Path

import numpy as np
import polyregions as pr
import torch
from torch import nn

RELEASES = ("0.1.0", "0.2.0", "0.3.0")


def folder(release):
    return Path(__file__).parents[1] / "data" / f"release-{release}"


def recorded(release, kind):
    """What was observed of each of its "pickles", "networks" or "checkpoints"."""
    return json.loads((folder(release) / f"{kind}.json").read_text(encoding="utf-8"))


def first(path):
    """A file that several releases share is kept with the first of them."""
    return next(folder(release) / path for release in RELEASES if (folder(release) / path).exists())


def plain(value):
    """A value as JSON, which tells a double from a Fraction and loses no bit."""
    if isinstance(value, np.ndarray | np.generic | torch.Tensor):
        return plain(value.tolist())
    if isinstance(value, Fraction):
        return Fraction.__repr__(value)
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, frozenset):
        return sorted(value)
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value if isinstance(value, int | str | None) else repr(value)


def digest(array):
    return [str(array.dtype), list(array.shape), hashlib.sha256(repr(plain(array)).encode()).hexdigest()]


def layer_facts(layer):
    weights = layer.weights
    parts = [weights]
    if isinstance(weights, pr.SparseMatrix):
        parts = [weights.indptr, weights.indices, weights.data]
    return {
        "type": type(layer).__name__,
        "sizes": [layer.inputs, layer.units, layer.rank],
        "sources": layer.sources,
        "weights": [type(weights).__name__, weights.shape, *map(digest, parts)],
        "biases": digest(layer.biases),
    }


def network_facts(network):
    """Its layers to the bit, and its patterns and exact values at a few points, two of them full of ties."""
    steps = np.arange(network.inputs)
    points = np.array([0 * steps, 0 * steps + 1, *((steps * k % 17 - 8) / 8 for k in (3, 5, 7))])
    return {
        "input_shape": network.input_shape,
        "layers": [layer_facts(layer) for layer in network.layers],
        "patterns": ["".join(map(str, row)) for row in network.pattern(points)],
        "outputs": digest(np.array(network.exact(points))),
    }


class Residual(nn.Module):
    input_shape = (2, 6, 6)

    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(nn.Conv2d(2, 2, 3, padding=1), nn.BatchNorm2d(2), nn.ReLU())
        self.block = nn.Sequential(nn.Conv2d(2, 2, 3, padding=1, bias=False), nn.BatchNorm2d(2))
        self.middle = nn.Sequential(nn.ReLU(), nn.MaxPool2d(2), nn.Conv2d(2, 3, 2, padding=1), nn.ReLU())
        self.head = nn.Sequential(nn.AvgPool2d(3, stride=1), nn.Flatten(), nn.Linear(12, 3))

    def forward(self, x):
        x = self.stem(x)
        return self.head(self.middle(x + self.block(x)))


class Strided(nn.Sequential):
    """Its first layer has 300 units."""

    input_shape = (1, 10, 10)

    def __init__(self):
        super().__init__(
            *(nn.Conv2d(1, 3, 3, padding=1), nn.ReLU()),
            *(nn.Conv2d(3, 3, 2, stride=2, dilation=2, groups=3), nn.LeakyReLU(0.25), nn.AvgPool2d(2)),
            *(nn.Conv2d(3, 2, 1), nn.ReLU(), nn.Flatten(), nn.Linear(8, 3)),
        )


class Large(nn.Module):
    """Its convolutions are large enough that files and checkpoints hold their kernels, not their matrices."""

    input_shape = (8, 10, 10)

    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(nn.Conv2d(8, 8, 3, padding=1), nn.ReLU())
        self.block = nn.Conv2d(8, 8, 3, padding=1, padding_mode="reflect")
        self.head = nn.Sequential(nn.ReLU(), nn.AvgPool2d(8), nn.Flatten(), nn.Linear(8, 3))

    def forward(self, x):
        x = self.stem(x)
        return self.head(x + self.block(x))


MODELS = {"residual": Residual, "strided": Strided, "large": Large}


def imported(name):
    """A convolutional network, built by `from_torch` from the stored weights of its model."""
    model = MODELS[name]()
    with np.load(first(f"models/{name}.npz")) as weights:
        model.load_state_dict({key: torch.from_numpy(array) for key, array in weights.items()})
    return pr.from_torch(model, model.input_shape)


def every_kind_of_layer():
    weights = np.arange(90).reshape(15, 6) ** 2 * 7 % 11 - 5
    sparse = pr.SparseMatrix.from_dense(weights[3:5, :3])
    return pr.Network(
        [
            pr.PiecewiseLinear(weights[:3, 1:3], ["1/3", 0.1, -1], [-4, -1, "1/2", 3], [1, -2, 2, 0], 1, 2),
            pr.LeakyReLU(sparse, [1, "-2/7"], slope="1/10"),
            pr.Abs(weights[5:7, :4], [0.5, -2], sources=[0, 2]),
            pr.Maxout(weights[7:13, :2].reshape(2, 3, 2), [[0, 1, 2], [3, -1, 0]]),
            pr.ReLU(weights[13:, 2:4], [-20, 9]),
            pr.Linear([[3, -3, 1, 0], [0, 2, 0, 1], [-1, 4, 1, 0]], [0, "1/3", 1], sources=[3, 5]),
        ]
    )


def attributes(*names):
    return lambda value: [getattr(value, name) for name in names]


def ending_facts(network):
    points = [[1, -1], [9, 0.25]]  # the second is outside any range
    return network.ending, network.input_range, network(points).round(9), network.scores.exact(points)


def file_facts(network):
    return ending_facts(network) if network.ending or network.input_range else network_facts(network)


def with_endings():
    """By name: networks with an input range, an ending, or both."""
    layers, box = every_kind_of_layer().layers, pr.Box([-2, "-5/3"], [2.5, math.inf])
    return {
        "clipped": pr.Network(layers, input_range=box),
        "sigmoid": pr.Network(layers, input_range=box, ending="sigmoid"),
        "softmax": pr.Network(layers, ending="softmax"),
        "argmax": pr.Network(layers, ending="argmax"),
    }


def region_facts(region):
    return region.pattern, region.on_edge, region.polyhedron, region.affine_map


def module_facts(module):
    with torch.no_grad():
        outputs = module(torch.tensor([[0.5, -1.0]], dtype=next(module.parameters()).dtype))
    return dict(module.state_dict()), outputs.double().round(decimals=4)


def without_artists(picture):
    """Matplotlib reads no pickle of another version of itself."""
    return dataclasses.replace(picture, **{field.name: None for field in dataclasses.fields(picture)})


def with_bounds(kind):
    error = kind("why", 12)
    error.bounds = (Fraction(1, 3), math.inf)
    return error


def piece_facts(piece):
    return piece.pattern, [sorted(part.vertices().tolist()) for part in piece.polyhedra]


def preimage_facts(preimage):
    return network_facts(preimage.network), preimage.domain, [piece_facts(x) for x in preimage.pieces()]


def torch_classes():
    """A saved model names the classes of its modules. Its tensors are for PyTorch to keep readable."""
    models = (pr.torch.to_torch(net) for net in (every_kind_of_layer(), imported("large")))
    kinds = {type(module) for model in models for module in model.modules()}
    return sorted(
        (kind for kind in kinds if kind.__module__.startswith("polyregions")), key=attrgetter("__name__")
    )


def tracker():
    tracker = pr.experiments.Tracker(pr.Box([0], [1]))
    tracker.record(pr.constructions.tent_map(2), step=1)
    return tracker


def pickled():
    """By name: how to build a value, and what to observe of it."""
    net, box = every_kind_of_layer(), pr.Box([-2, "-5/3"], [2.5, 2])
    triangle = pr.Polyhedron([[1, 0], [0, 1], [-1, -1]], [1, "1/3", 2])
    plane = pr.Slice([0, "1/3"], [[1, 2], [-1, 1]], pr.Box.cube(2, 1), within=box)
    layer = pr.Maxout([[[1], [0], [-1]], [[2], [0], [1]]], [[0, 1, "1/2"], [-3, 0, 0]])
    face = attributes("codim", "states", "pattern", "classes", "polyhedron")
    images, labels = np.arange(8, dtype=np.float32).reshape(2, 4), np.arange(2)
    arrays = [
        "patterns",
        "vertices",
        "vertex_starts",
        "is_ray",
        "volumes",
        "jacobians",
        "offsets",
        "adjacency",
        "facet_units",
    ]
    errors = (pr.PolyregionsError, pr.InvalidInputError, pr.FormatError, pr.UnsupportedError)
    stops = (pr.StoppedError, pr.TimeLimitError, pr.RegionLimitError, pr.ExecutorError)
    norm = pr.Network([pr.Abs(np.eye(3)), pr.Linear([[1, 1, 1]])])
    hat = pr.Network([pr.Abs([[1]]), pr.ReLU([[-1]], [1])])
    targets = [pr.Box([0, "1/3"], [1, math.inf]), triangle]
    mesh = attributes("vertices", "triangles", "segments")
    small = pr.mlp([[[1, 0], [1, -1]], [[1, 2], [-1, 1]]])
    sigmoid = pr.Network(small.layers, input_range=box, ending="sigmoid")
    return {
        **{type(x).__name__: (lambda x=x: x, lambda x: (x, layer_facts(x))) for x in net.layers},
        **{x.__name__: (partial(x, "why"), str) for x in (*errors, pr.MissingExtraError, pr.ImportNotice)},
        **{x.__name__: (partial(x, "why", 12), lambda x: (str(x), x.regions)) for x in stops},
        "Network": (lambda: net, network_facts),
        "SparseMatrix": (lambda: net[1].weights, attributes("shape", "indptr", "indices", "data")),
        "Box": (lambda: box, attributes("lower", "upper")),
        "Slice": (lambda: plane, attributes("origin", "basis", "window", "within")),
        "Polyhedron": (lambda: triangle, lambda x: (x, x.volume())),
        "Polyhedron-generated": (lambda: pr.Polyhedron.from_generators([[0, 1], [2, "1/2"]]), repr),
        "Optimum": (lambda: triangle.maximize([1, 2]), tuple),
        "Region": (lambda: pr.region_at(net, [1, 1], box), region_facts),
        "Region-listed": (lambda: next(pr.regions(net, plane)), region_facts),
        "Face": (lambda: next(pr.faces(net, box)), face),
        "Face-corner": (lambda: next(pr.faces(net, triangle, codim=2)), face),
        "Face-boundary": (lambda: next(pr.boundary_pieces(net, box, classes=[0, 2])), face),
        "Partition": (lambda: pr.partition(net[:1], box), attributes(*arrays)),
        "RegionEstimate": (
            lambda: pr.RegionEstimate(31, 2, (27, 35), 0.5, 200),
            lambda x: dataclasses.astuple(x)[:5],
        ),
        "RegionEstimate-bound": (
            lambda: pr.RegionEstimate(31, 2, (27, 35), 0.5, 200, 25),
            dataclasses.astuple,
        ),
        "Nearest": (lambda: pr.distance_to_boundary(net, [1, 1], norm=1), tuple),
        "Best": (lambda: pr.extremal.search(hat, pr.count_regions, steps=0), tuple),
        "Bound": (lambda: pr.bounds.table(pr.constructions.tent_map(3)).rows[0], dataclasses.astuple),
        "Table": (lambda: pr.bounds.table(pr.constructions.tent_map(3)), attributes("counts", "rows")),
        "NewtonPolytope": (lambda: pr.newton.polytope(layer), lambda x: x.vertices()),
        "UpperFace": (lambda: pr.newton.polytope(layer).upper_faces(0)[1], attributes("pattern", "region")),
        "Function": (lambda: pr.piecewise.Function([0, "1/3"], [0, 1], 2, -1), lambda x: x.pieces()),
        "Piece": (lambda: pr.piecewise.Function([0], [0], right_slope=1).pieces()[1], tuple),
        "Separation": (lambda: pr.piecewise.separation(pr.constructions.tent_map(1)), dataclasses.astuple),
        "Results": (lambda: pr.experiments.Results([{"units": 3, "volume": Fraction(1, 3)}]), list),
        "Tracker": (tracker, lambda x: (x.record(pr.constructions.tent_map(3), step=2), list(x.results))),
        "Tracker-points": (
            lambda: pr.experiments.Tracker([pr.Box([0], [1])] * 2, points=[[0.5]], radius=0.1),
            lambda x: x.record(pr.constructions.tent_map(2)),
        ),
        "Digits": (lambda: pr.experiments.Digits(images, labels, images + 1, labels, "a file"), vars),
        "Picture": (lambda: without_artists(pr.plot.regions(net, box)), vars),
        "PolytopePicture": (lambda: without_artists(pr.plot.newton_polytope(layer)), vars),
        "torch-Maxout": (lambda: pr.torch.Maxout(2, 3, 2), module_facts),
        "torch-model": (lambda: pr.torch.to_torch(net), module_facts),
        # Since 0.2.0
        **{f"{x.__name__}-bounds": (partial(with_bounds, x), attributes("regions", "bounds")) for x in stops},
        "Network-joined": (lambda: (small - small.then(small)) + small, network_facts),
        "Preimage": (lambda: pr.preimage(small, box, target=targets), preimage_facts),
        # It was class 1 with its ties, and opens as that same set.
        "Preimage-label": (
            lambda: pr.preimage(small, plane, target=pr.Polyhedron([[1, -1]], [0])),
            preimage_facts,
        ),
        "Preimage-level": (lambda: pr.level_set(small, level="1/3", output=1), preimage_facts),
        "PreimagePiece": (lambda: next(pr.level_set(hat, level="1/3").pieces()), piece_facts),
        "Mesh": (lambda: pr.level_set(norm, level=1).mesh(), mesh),
        "Mesh-plane": (lambda: pr.decision_region(small, plane, label=0).mesh(), mesh),
        "Verdict": (lambda: pr.verify(small, first("small.vnnlib")), attributes("holds", "counterexample")),
        "Halfspaces": (lambda: pr.region_at(hat, [0.25]).halfspaces(), tuple),
        "Ball": (lambda: pr.region_at(hat, [0.25]).inscribed_ball(), tuple),
        "NearestUnits": (lambda: pr.distance_to_region_boundary(hat, [0.25], by_layer=True), tuple),
        "Optimum-network": (lambda: pr.maximize(hat), tuple),
        "Partition-locate": (lambda: pr.partition(small, box), lambda x: x.locate([[1, 0], [-1, 1], [9, 9]])),
        "NewtonPolytope-rational": (
            lambda: pr.newton.rational(hat)[0],
            lambda x: (x.upper_vertices(), x.vertices()),
        ),
        "UpperFace-rational": (
            lambda: pr.newton.rational(hat)[0].upper_faces(1)[0],
            lambda x: (x.vertices, x.region.vertices()),
        ),
        "MeshPicture": (lambda: without_artists(pr.plot.mesh(pr.level_set(norm, level=1).mesh())), vars),
        "classes-of-modules": (torch_classes, lambda kinds: [kind.__name__ for kind in kinds]),
        # Since 0.3.0
        **{f"Network-{name}": (lambda x=x: x, ending_facts) for name, x in with_endings().items()},
        "Explorer": (lambda: pr.plot.explore(small, box), repr),
        "Network-scaled": (lambda: -with_endings()["clipped"] / 3, ending_facts),
        "Preimage-class": (lambda: pr.decision_region(small, plane, label=1), preimage_facts),
        "Preimage-enclosed": (
            lambda: pr.preimage(sigmoid, box, target=pr.Box(["3/5", 0], [1, 1])),
            lambda x: (x, x.count_pieces(), roughly(x.volume()), [1, 1] in x, [-1, 1] in x),
        ),
        "Range": (lambda: pr.output_range(hat, output=0), attributes("lower", "upper")),
        "Range-arrays": (lambda: pr.output_range(small, box), attributes("lower", "upper")),
        "Coefficients": (triangle.inequalities, attributes("A", "b")),
        "StackedHalfspaces": (lambda: pr.partition(small, box).halfspaces, tuple),
        "Partition-law": (
            lambda: pr.partition(small, box),
            lambda x: (x.centroids, x.halfspaces, x[1].pattern),
        ),
        "Function-affine": (lambda: pr.piecewise.Function.affine(2, "1/3"), lambda x: x.pieces()),
    }


def asking(question, method, observe=lambda answer: answer, **arguments):
    """A method of a preimage, as a function like `count_regions`."""
    return lambda *problem, **options: observe(getattr(question(*problem, **arguments), method)(**options))


def roughly(volume):
    return f"{volume:.5g}"


def summit(network, domain):
    """The one point where the first output is largest, which no sample of points hits."""
    return pr.level_set(network, domain, level=pr.maximize(network, domain).value)


def verdict(network, _, **options):
    return pr.verify(network, first("tight.vnnlib"), **options).holds


TARGETS = [
    pr.Box([0, -math.inf, -1], [math.inf, "1/3", 1]),
    pr.Polyhedron([[1, 1, -2], [0, -1, 1]], [0, "1/7"]),
]


QUESTIONS = {
    "regions": pr.count_regions,
    "by_layer": pr.count_regions_by_layer,
    "bounded": pr.count_bounded_regions,
    "faces": pr.count_faces,
    "boundary_pieces": pr.count_boundary_pieces,
    "two_classes": partial(pr.count_boundary_pieces, classes=[0, 2]),
    "locus_volume": pr.locus_volume,
    "boundary_volume": pr.boundary_volume,
    "lipschitz_2": pr.lipschitz_constant,
    "lipschitz_inf": partial(pr.lipschitz_constant, norm=math.inf, output=1),
    "lipschitz_within": lambda *problem, **options: (
        1 <= pr.lipschitz_constant(*problem, rtol=1e-3, **options) / pr.lipschitz_constant(*problem) <= 1.001
    ),
    "output_range": pr.output_range,
    # Since 0.2.0
    "maximize": pr.maximize,
    "minimize": partial(pr.minimize, output=1),
    "distance_2": lambda network, domain, **options: pr.distance_to_boundary(
        network, [1, 1, -1], domain, **options
    ),
    "distance_inf": lambda network, domain, **options: (
        pr.distance_to_boundary(
            network, [1, 1, -1], domain, norm=math.inf, classes=[0, 2], **options
        ).distance
    ),
    "preimage_point": asking(summit, "point"),
    "preimage_pieces": asking(pr.preimage, "count_pieces", target=TARGETS),
    "preimage_volume": asking(pr.preimage, "volume", roughly, target=TARGETS),
    "label_volume": asking(pr.decision_region, "volume", roughly, label=2),
    "level_pieces": asking(pr.level_set, "count_pieces", level="1/3", output=1),
    "verify": verdict,
    # Since 0.3.0
    "polynomial": lambda network, _, **options: pr.characteristic_polynomial(network[0], **options),
    "locus_within": lambda *problem, **options: roughly(pr.locus_volume(*problem, rtol=1e-9, **options)),
    "mean": lambda *problem, **options: list(map(roughly, pr.mean(*problem, rtol=1e-9, **options))),
}
# The others look at every region once.
PRUNED = (
    "lipschitz",
    "output_range",
    "maximize",
    "minimize",
    "distance",
    "preimage",
    "label",
    "level",
    "verify",
)


def saved(checkpoint):
    return json.loads(checkpoint.split(b"\n", 2)[2])


def parts(sample):
    """A checkpoint is named network-domain/question-regions, by the regions that it had found."""
    problem, search = sample.split("/")
    question, found = search.split("-")
    return problem, question, int(found)
