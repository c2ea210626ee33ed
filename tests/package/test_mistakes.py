"""A newcomer's mistakes get one of our errors, which says what to do instead."""

from fractions import Fraction

import numpy as np
import polyregions as pr
import pytest
import torch
from matplotlib.figure import Figure
from torch import nn

NET, BOX = pr.mlp([[[1, 0], [0, 1]], [[1, 1], [1, -1]]]), pr.Box.cube(2)


def model(activation=nn.ReLU):
    return nn.Sequential(nn.Linear(2, 3), activation(), nn.Linear(3, 2))


def curves():
    return pr.level_set(NET, BOX, level=1).mesh()


MISTAKES = {
    "a model as a network": (lambda: pr.maximize(model(), BOX), "from_torch"),
    "a model as layers": (lambda: pr.Network(model()), "from_torch"),
    "a model as weights": (lambda: pr.mlp(model()), "from_torch"),
    "a state dict as weights": (lambda: pr.mlp(model().state_dict()), "from_torch"),
    "a model for a polytope": (lambda: pr.newton.polytope(model()), "from_torch"),
    "widths as weights": (lambda: pr.mlp([2, 8, 1]), "init.he"),
    "arrays as layers": (lambda: pr.Network([np.eye(2)]), "mlp"),
    "a path as a model": (lambda: pr.from_torch("model.pt"), "Load a PyTorch file"),
    "a smooth activation": (lambda: pr.from_torch(model(nn.GELU)), "part of the model before it"),
    "a hidden sigmoid": (lambda: pr.from_torch(model(nn.Sigmoid)), "part of the model before it"),
    "a Keras file": (lambda: pr.load("model.keras"), "ONNX"),
    "a property as a network": (lambda: pr.load("prop.vnnlib"), "load_domain and verify"),
    "a box as a property": (lambda: pr.verify(NET, BOX), "preimage("),
    "a pair as a domain": (lambda: pr.count_regions(NET, (-1, 1)), "Box(lower, upper)"),
    "one range for all inputs": (lambda: pr.count_regions(NET, pr.Box(-1, 1)), "Box.cube"),
    "a pair as a target": (lambda: pr.preimage(NET, target=(0, 1)), "Box(lower, upper)"),
    "a target for one output": (lambda: pr.preimage(NET, target=pr.Box([0], [1])), "leave one free"),
    "a mesh saved as a picture": (lambda: curves().save("mesh.png"), "plot.mesh"),
    "no path for a mesh": (lambda: curves().save(None), "the path of a file"),
    "no path for a picture": (
        lambda: pr.plot.mesh(curves(), ax=Figure().add_subplot()).save(None),
        "the path of a file",
    ),
    "no path for a table": (lambda: pr.experiments.Results([]).save(None), "the path of a file"),
    "no folder of results": (lambda: pr.experiments.load_results(None), "the path of a folder"),
    "a fractional label": (lambda: pr.decision_region(NET, label=torch.tensor(0.5)), "an integer"),
    "a truth value as a label": (lambda: pr.decision_region(NET, label=torch.tensor(True)), "an integer"),
}


@pytest.mark.parametrize("name", MISTAKES)
def test_the_error_has_the_remedy(name):
    mistake, remedy = MISTAKES[name]
    with pytest.raises(pr.PolyregionsError) as error:
        mistake()
    assert remedy in str(error.value)


@pytest.mark.parametrize("index", [torch.tensor([0.0, 1.0]).argmax(), np.array(1)], ids=["tensor", "array"])
def test_an_index_may_be_an_array_with_no_axes(index):
    assert pr.decision_region(NET, BOX, label=index) == pr.decision_region(NET, BOX, label=1)
    assert pr.output_range(NET, BOX, output=index) == (-1, 1)
    assert pr.newton.polytope(pr.mlp([[[1]], [[1], [2]]]), output=index).upper_vertices()[-1, 0] == 2


@pytest.mark.parametrize("name", ["timeout", "limit", "threads", "samples", "rtol", "rng"])
def test_an_option_that_is_too_long_to_print_is_named(name):
    with pytest.raises(pr.InvalidInputError, match=f"{name} must .* a negative integer of 16,610 bits"):
        pr.estimate_regions(NET, **{name: -(10**5000)})


def test_an_index_that_is_too_long_to_print_is_named():
    for question, name in (pr.maximize, "output"), (pr.decision_region, "label"):
        with pytest.raises(pr.InvalidInputError, match=f"no {name} an integer of 16,610 bits"):
            question(NET, BOX, **{name: 10**5000})


def test_a_timeout_may_be_any_real_number():
    assert pr.region_at(NET, [1, 1]).inscribed_ball(timeout=10**5000).center is None
    with pytest.raises(pr.TimeLimitError, match=r"timeout of 0\.01 s"):
        pr.count_regions(pr.init.he(8, [99, 99], rng=0), threads=1, timeout=Fraction(1, 100))
