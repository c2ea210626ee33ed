"""``polyregions plot``, and the examples that draw."""

import runpy
import sys
from pathlib import Path

import numpy as np
import polyregions as pr
import pytest
from matplotlib import image, pyplot
from polyregions._cli import main

EXAMPLES = Path(__file__).parents[2] / "examples"
TWO = pr.init.he(inputs=2, widths=[6], outputs=3, rng=0)
FOUR = pr.init.he(inputs=4, widths=[6], outputs=3, rng=0)
POINTS = np.array([[3, 0, 0, 0.5], [0, 3, 0, 0], [0, 0, 3, 0]])


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TWO.save("two.npz", pr.Box.cube(2, 3))
    TWO.save("open.json")
    FOUR.save("four.npz", pr.Box.cube(4, 1))
    np.save("points.npy", POINTS.reshape(3, 2, 2))
    np.save("objects.npy", np.array([{}], dtype=object))
    np.savetxt("points.csv", POINTS, delimiter=",", header="three inputs")
    Path("ragged.txt").write_text("1 2\n3\n4 5")
    Path("words.txt").write_text("1 2\nx y\n3 4")
    yield
    pyplot.close("all")


@pytest.mark.parametrize(
    ("line", "network", "domain", "options"),
    [
        ("two.npz", TWO, pr.Box.cube(2, 3), {}),
        (
            "open.json --box -1 2 --color none --boundary",
            TWO,
            pr.Box([-1, -1], [2, 2]),
            {"color": None, "boundary": True},
        ),
        (
            "four.npz --through points.npy --color class --edges layer",
            FOUR,
            pr.Slice.through(*POINTS),
            {"color": "class", "edges": "layer", "anchors": POINTS},
        ),
        (
            "four.npz --through points.csv --half-width 2 --box -1 4 "
            "--color output --output-index 1 --edges none",
            FOUR,
            pr.Slice.through(*POINTS, half_width=2, within=pr.Box([-1] * 4, [4] * 4)),
            {"color": "output", "output": 1, "edges": False, "anchors": POINTS},
        ),
    ],
)
def test_the_command_draws_what_the_library_does(line, network, domain, options):
    assert main(["plot", *line.split(), "-o", "command.png", "--dpi", "40"]) == 0
    pr.plot.regions(network, domain, **options).save("library.png", dpi=40)
    assert np.array_equal(image.imread("command.png"), image.imread("library.png"))


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("open.json", 2, "--box"),
        ("four.npz", 2, "--through"),
        ("two.npz --half-width 3", 2, "needs --through"),
        ("two.npz --color output", 2, "--output-index"),
        ("two.npz --through points.npy", 2, "3 inputs of 2 numbers"),
        ("two.npz --through objects.npy", 2, "nothing is ever unpickled"),
        ("two.npz --through ragged.txt", 2, "ragged.txt: line 2, column 2: the cell is empty"),
        ("two.npz --through words.txt", 2, "line 2, column 1: 'x' is not a number"),
        ("two.npz --through absent.txt", 2, "absent.txt"),
        ("two.npz -o out.doc", 2, "must end in .png"),
        ("two.npz -o absent/out.png", 2, "absent/out.png"),
        ("two.npz --dpi 1e9", 2, "dpi must be"),
        ("two.npz --limit 2", 3, "regions"),
    ],
)
def test_failures_leave_a_message_and_no_file(line, status, message, capsys):
    assert main(["plot", "-o", "out.png", *line.split()]) == status
    assert message in capsys.readouterr().err
    assert not list(Path().glob("*out*"))


def test_columns_go_to_the_inputs_of_an_onnx_model_that_they_name():
    onnx = pytest.importorskip("onnx")
    value, node = onnx.helper.make_tensor_value_info, onnx.helper.make_node
    nodes = [node("Sub", ["age", "dose"], ["z"]), node("Relu", ["z"], ["y"])]
    inputs = [value(name, onnx.TensorProto.FLOAT, [1, 1]) for name in ("age", "dose")]
    graph = onnx.helper.make_graph(nodes, "g", inputs, [value("y", onnx.TensorProto.FLOAT, [1, 1])])
    opsets = [onnx.helper.make_opsetid("", 17)]
    onnx.save(onnx.helper.make_model(graph, opset_imports=opsets, ir_version=8), "named.onnx")
    pr.load("named.onnx").save("named.npz")
    Path("table.csv").write_text("id,Dose,Age\n1,1,20\n2,30,3\n3,2,60\n")
    points = [[20, 1], [3, 30], [60, 2]]
    pr.plot.regions(pr.load("named.onnx"), pr.Slice.through(*points), anchors=points).save("a.png", dpi=30)
    for model in ("named.onnx", "named.npz"):
        assert main(["plot", model, "--through", "table.csv", "-o", "b.png", "--dpi", "30"]) == 0
        assert np.array_equal(image.imread("a.png"), image.imread("b.png"))


def run_example(monkeypatch, name, *arguments):
    monkeypatch.setattr(sys, "argv", [name, *arguments])
    return runpy.run_path(str(EXAMPLES / name), run_name="__main__")


def test_the_plane_example(monkeypatch, capsys):
    run_example(monkeypatch, "plane_through_points.py", "four.npz", "points.npy", "plane.svg")
    assert f"{pr.count_regions(FOUR, pr.Slice.through(*POINTS))} regions" in capsys.readouterr().out
    assert Path("plane.svg").read_text().count("<path") > 10


def test_the_example_reproduces_the_readme_picture(monkeypatch):
    pytest.importorskip("torch")
    assert run_example(monkeypatch, "spirals.py", "spirals.png")["accuracy"] > 0.97
    drawn, kept = image.imread("spirals.png"), image.imread(EXAMPLES.parent / "docs/images/spirals.png")
    assert drawn.shape == kept.shape
    right = np.s_[:, -kept.shape[1] // 3 :]  # the classes, which another machine's rounding hardly moves
    assert (abs(drawn - kept)[right].max(axis=2) < 0.2).mean() > 0.8
