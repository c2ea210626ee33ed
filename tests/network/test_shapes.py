"""Points and weights whose axes are in the wrong order."""

import pickle

import numpy as np
import polyregions as pr
import pytest
from polyregions._cli import main

NET = pr.Network([pr.ReLU([np.arange(12) - 5]), pr.Linear([[1]], [-1])], input_shape=(3, 2, 2))
IMAGES = np.random.default_rng(0).random((3, 12))
CUBE = pr.Polyhedron.from_box(pr.Box(0, np.ones((3, 2, 2))))
PLANE = pr.Slice.through(*IMAGES.reshape(3, 3, 2, 2))


def drawn(**points):
    figure = pytest.importorskip("matplotlib.figure").Figure()
    return pr.plot.regions(NET, pr.Slice.through(*IMAGES), ax=figure.add_subplot(), **points)


def copied(domain):
    return pickle.loads(pickle.dumps(domain))


def property_of(shape):
    with open("p.vnnlib", "w") as file:
        file.write(f"(declare-network f (declare-input X Real {[1, *shape]}))")
    return pr.load_domain("p.vnnlib")


USES = {
    "call": lambda X: NET(X[0]),
    "exact": lambda X: NET.exact(X[0]),
    "pattern": lambda X: NET.pattern(X[0]),
    "region_at": lambda X: pr.region_at(NET, X[0]),
    "distance": lambda X: pr.distance_to_boundary(NET, X[0]),
    "region distance": lambda X: pr.distance_to_region_boundary(NET, X[0]),
    "box": lambda X: pr.count_regions(NET, pr.Box(X[0], 1)),
    "around": lambda X: pr.bounds.table(NET, pr.Box.around(X[0], 0.1)),
    "contains": lambda X: X[0] in pr.Box(0, np.ones((3, 2, 2))),
    "save": lambda X: NET.save("net.json", pr.Box(0, X[0])),
    "slice": lambda X: pr.count_regions(NET, pr.Slice(IMAGES[0], X[1:])),
    "through": lambda X: pr.partition(NET, pr.Slice.through(*X)),
    "segment": lambda X: pr.piecewise.from_outputs(NET, pr.Slice.segment(X[0], X[1])),
    "two ends": lambda X: pr.Slice.segment(IMAGES[0].reshape(3, 2, 2), X[1]),
    "within": lambda X: pr.count_regions(NET, pr.Slice.through(*IMAGES, within=pr.Box(0, X[0] + 1))),
    "pickled box": lambda X: pr.count_regions(NET, copied(pr.Box(X[0], 1))),
    "pickled slice": lambda X: pr.count_regions(NET, copied(pr.Slice.through(*X))),
    "polyhedron": lambda X: pr.count_regions(NET, copied(pr.Polyhedron.from_box(pr.Box(X[0], 1)))),
    "cut box": lambda X: pr.count_regions(NET, pr.Polyhedron([[1] * 12], [11]) & pr.Box(X[0], 1)),
    "two sets": lambda X: CUBE & pr.Box(X[0], 1),
    "in a polyhedron": lambda X: X[0] in CUBE,
    "objective": lambda X: CUBE.maximize(X[0]),
    "from_input": lambda X: PLANE.from_input(X),
    "anchors": lambda X: drawn(anchors=X),
    "property": lambda X: pr.count_regions(NET, property_of(X.shape[1:])),
}


@pytest.mark.parametrize("use", USES)
def test_channels_last_are_refused_wherever_points_come_in(use, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(pr.InvalidInputError, match=r"2, 2, 3\), but .* has shape \(3, 2, 2\).*transpose"):
        USES[use](IMAGES.reshape(3, 2, 2, 3))
    for shape in [(12,), (3, 2, 2), (1, 3, 2, 2)]:
        USES[use](IMAGES.reshape(3, *shape))


def test_the_command_refuses_them(tmp_path, monkeypatch, capsys):
    pytest.importorskip("matplotlib")
    monkeypatch.chdir(tmp_path)
    NET.save("net.npz")
    np.save("images.npy", IMAGES.reshape(3, 2, 2, 3))
    assert main(["plot", "net.npz", "--through", "images.npy", "-o", "p.png", "--dpi", "20"]) == 2
    assert "has shape (2, 2, 3), but an input has shape (3, 2, 2)" in capsys.readouterr().err


@pytest.mark.parametrize(
    "build",
    [
        lambda: pr.ReLU(np.ones((2, 5)), np.ones(5)),
        lambda: pr.Maxout(np.ones((2, 5, 3)), np.ones((5, 3))),
        lambda: pr.mlp([np.ones((2, 5)), np.ones((5, 1))], [np.ones(5), np.ones(1)]),
        lambda: pr.mlp([np.ones((2, 5)), np.ones((5, 3))]),
        lambda: pr.mlp([np.ones((5, 2)), np.ones((5, 1))]),
    ],
)
def test_transposed_weights_are_blamed(build):
    with pytest.raises(pr.InvalidInputError, match="transposed"):
        build()
