"""What `plot.explore` accepts, refuses and writes. test_explorer_browser.py looks at the page."""

import pickle
from pathlib import Path

import numpy as np
import polyregions as pr
import pytest
from hypothesis import given
from matplotlib.colors import to_rgba_array
from polyregions import strategies
from polyregions._cli import main
from polyregions.plot._explorer import colors, explore, scene
from polyregions.plot._tiling import Subject

NET = pr.init.he(inputs=2, widths=[6], outputs=3, rng=0)
BOX = pr.Box.cube(2, 3)


@given(strategies.networks(inputs=2))
def test_each_cell_is_matched_with_its_region(network):
    subject = Subject(network, BOX, None, {})
    cells = subject.decisions.cells
    assert np.array_equal(subject.scores().patterns[scene._region_of(cells)], cells.patterns[:, :-1])


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ([], {}, "at least one"),
        ("net.npz", {}, "expected a Network"),
        (pr.partition(NET, BOX), {}, "pass the network"),
        ([NET, NET[:1]], {}, "must agree"),
        ([NET, NET], {"names": ["one"]}, "2 entries"),
        ([NET, NET], {"color": [1, 2]}, "one network only"),
        (NET, {"class_names": "abc"}, "must be a list"),
        (NET, {"color": "size"}, "'area'"),
        (NET, {"edges": "all"}, "edges must be"),
        (NET, {"labels": [0]}, "give points"),
        (NET, {"points": [[0, 0]], "labels": [3]}, "from 0 to 2"),
        (NET, {"points": [[0, 0, 0]]}, "2 numbers each"),
        (NET, {"points": np.zeros((200_001, 2))}, "give a sample"),
        (NET, {"limit": "few"}, "limit must be"),
    ],
)
def test_mistakes(source, options, message):
    with pytest.raises(pr.InvalidInputError, match=message):
        pr.plot.explore(source, BOX, **options)


def test_too_many_regions_are_refused_before_any_is_listed(monkeypatch):
    monkeypatch.setattr(explore, "Scene", None)
    steps = np.arange(708) / 708
    grid = pr.Network(
        [pr.ReLU(np.repeat(np.eye(2), 708, axis=0), -np.tile(steps, 2)), pr.Linear([[1] * 1416])]
    )
    with pytest.raises(pr.RegionLimitError, match=r"at most 500,000 regions.*narrow the window"):
        pr.plot.explore(grid, BOX)
    with pytest.raises(pr.RegionLimitError, match="at most 3,531 regions with 1416 outputs"):
        pr.plot.explore(grid[:1], BOX)
    with pytest.raises(pr.RegionLimitError, match=r"^(?!an explorer)"):
        pr.plot.explore(grid, BOX, limit=5)


def test_the_limit_is_for_all_networks_together(monkeypatch):
    monkeypatch.setattr(explore, "MOST_REGIONS", most := 2 * pr.count_regions(NET, BOX))
    assert repr(pr.plot.explore([NET] * 2, BOX)) == f"<Explorer of {most} regions in 2 networks>"
    with pytest.raises(pr.RegionLimitError, match="fewer networks"):
        pr.plot.explore([NET] * 3, BOX)


def test_the_command_writes_what_the_library_does(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    NET.save("net.npz", BOX)
    for line, options in ("", {}), ("--color area --edges plain", {"color": "area", "edges": True}):
        assert main(["plot", "net.npz", "-o", "command.HTML", *line.split()]) == 0
        page = pickle.loads(pickle.dumps(pr.plot.explore(NET, BOX, title="net.npz", **options)))
        page.save("library.html")
        assert Path("command.HTML").read_bytes() == Path("library.html").read_bytes()
    with pytest.raises(pr.InvalidInputError, match=r"must end in \.html"):
        page.save("page.png")


# Machado, Oliveira and Fernandes (2009), on linear RGB.
DICHROMATS = {
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}


@pytest.mark.parametrize("sight", [np.eye(3), *DICHROMATS.values()], ids=["all colours", *DICHROMATS])
def test_ten_classes_look_different(sight):
    """By their distance in CIELAB, where about 2.3 is just noticeable."""
    fills = to_rgba_array(colors.of_classes(10, None)["pale"])[:, :3]
    seen = (((fills + 0.055) / 1.055) ** 2.4 @ np.transpose(sight)).clip(0, 1)
    to_xyz = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
    lab = np.cbrt(seen @ to_xyz.T / to_xyz.sum(axis=1)) @ [[0, 500, 0], [116, -500, 200], [0, 0, -200]]
    assert np.linalg.norm(lab[:, None] - lab, axis=2)[np.triu_indices(10, 1)].min() > 10
