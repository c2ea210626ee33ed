"""What the pixels show: a preimage and nothing else, and a boundary that can be seen."""

import inspect

import numpy as np
import polyregions as pr
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

BOX = pr.Box.cube(2, 3)
NORM = pr.Network([pr.Abs(np.eye(2)), pr.Linear([[1, 1]])])
NET = pr.init.he(2, [8, 8], outputs=3, rng=1)


def axes(inches=3):
    return Figure(figsize=(inches, inches), dpi=200).add_axes((0, 0, 1, 1))


def greys(ax, points):
    canvas = FigureCanvasAgg(ax.figure)
    canvas.draw()
    columns, rows = ax.transData.transform(points).astype(int).T
    return np.asarray(canvas.buffer_rgba())[::-1][rows, columns, :3] @ [0.3, 0.59, 0.11] / 255


def area(path):
    return sum((x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2 for x, y in map(np.transpose, path.to_polygons()))


CHECKERED = pr.Network([pr.Abs([[1, 1], [1, -1]]), pr.Linear([[1, -1]])])
SLANTED = pr.Slice([0, 0, 1], [[1, 1, 0], [0, 1, -1]], BOX)


@pytest.mark.parametrize(
    "found",
    [
        *(pr.decision_region(NET, BOX, label=k) for k in range(3)),
        pr.preimage(NORM, BOX, target=[pr.Box([0], [0.5]), pr.Box([1], [2]), pr.Box([1.5], [4])]),
        pr.decision_region(CHECKERED, BOX, label=1),  # its two parts touch in a point
        pr.decision_region(pr.init.he(3, [8], outputs=2, rng=0), SLANTED, label=1),
        pr.level_set(pr.Network([pr.ReLU(np.eye(2)), pr.Linear([[1, 1]])]), BOX),
        pr.level_set(NORM, BOX, level=-1),
    ],
)
def test_a_preimage_is_filled_where_it_is(found):
    polygons, _, _ = pr.plot.preimage(found, color="black", ax=(ax := axes())).get_paths()
    assert area(polygons) == pytest.approx(found.volume(), rel=1e-5)
    points = np.random.default_rng(0).uniform(-2.9, 2.9, (100, 2))
    for point, grey in zip(points, greys(ax, points), strict=True):
        assert (grey < 0.5) in (
            found.contains(point + step) for step in 0.02 * np.array([*np.eye(2), *-np.eye(2)])
        )


@pytest.mark.parametrize(
    ("levels", "expected"),
    [([(1, 1)], (0, 4, 0)), ([(0, 0), (1, 1), (2, 3)], (10, 4, 1)), ([(1, 1), (0, 2)], (8, 0, 0))],
)
def test_only_what_has_no_area_becomes_lines_and_dots(levels, expected):
    found = pr.preimage(NORM, BOX, target=[pr.Box([low], [high]) for low, high in levels])
    polygons, lines, dots = pr.plot.preimage(found, ax=axes()).get_paths()
    assert (area(polygons), len(lines) // 2, len(dots) // 2) == pytest.approx(expected)


@pytest.mark.parametrize("inches", [0.8, 4])
def test_the_boundary_differs_from_all_edges_in_grey(inches):
    picture = pr.plot.regions(NET, BOX, color=None, edges="layer", boundary=True, ax=axes(inches))
    dark = picture.boundary.get_edgecolor()[0, :3] @ [0.3, 0.59, 0.11]
    for layer in picture.edges:
        assert layer.get_edgecolor()[0, :3] @ [0.3, 0.59, 0.11] > dark + 0.25
        assert layer.get_linewidth()[0] * 1.5 < picture.boundary.get_linewidth()[0]
    assert picture.legend.get_texts()[-1].get_text() == "boundary"


def test_the_boundary_shows_on_a_small_dark_picture():
    ax, line = axes(1), pr.Network([pr.Linear([[1, 0]])])
    pr.plot.regions(line, BOX, palette=["black"], boundary=True, ax=ax)
    across = greys(ax, [[x, 0] for x in np.linspace(-0.2, 0.2, 41)])
    assert across[:20].max() > 0.5 < across[21:].max() and across[20] < 0.2


def test_edges_do_not_swamp_a_small_picture():
    network, points = pr.init.he(2, [40, 40], rng=0), np.random.default_rng(0).uniform(-2.9, 2.9, (3000, 2))
    small, usual = (greys(pr.plot.regions(network, BOX, color=None, ax=axes(x)).ax, points) for x in (0.7, 3))
    assert 1 - small.mean() < 1.3 * (1 - usual.mean())


def test_thumbnails_keep_clear_of_the_boundary_or_lie_beneath_it():
    X, plane = 1 - np.eye(1, 25).reshape(1, 5, 5), pr.Slice(1 - np.eye(25)[0], np.eye(2, 25), BOX)
    diamond = pr.Network([pr.Abs(np.eye(2, 25), [0, -1]), pr.Linear([[1, 1]], [-1])])
    picture = pr.plot.regions(diamond, plane, color="class", anchors=X, ax=axes())
    assert greys(picture.ax, [[0.5, 0.5], [-0.5, 0.5], [0.5, -0.5], [-0.5, -0.5]]).max() < 0.2
    aside = pr.Network([pr.Linear([[1] + [0] * 24], [-0.5])])
    picture = pr.plot.regions(aside, plane, color="class", anchors=X, ax=axes())
    picture.ax.figure.draw_without_rendering()
    assert picture.anchors[1].get_window_extent().x1 < picture.ax.transData.transform((0.45, 0))[0]


@pytest.mark.parametrize(
    ("draw", "arguments"),
    [
        (pr.plot.regions, (NET, BOX)),
        (pr.plot.boundary, (NET, BOX)),
        (pr.plot.preimage, (pr.level_set(NET, BOX, level=float(NET([0, 0])[0])),)),
    ],
)
def test_the_options_of_a_search_are_the_same_everywhere(draw, arguments):
    assert {"threads", "progress", "timeout", "limit"} <= inspect.signature(draw).parameters.keys()
    draw(*arguments, threads=1, progress=False, timeout=100, limit=None, ax=axes())
    with pytest.raises(pr.InvalidInputError, match="threads must be"):
        draw(*arguments, threads=0)
    with pytest.raises(pr.RegionLimitError):
        draw(*arguments, limit=1)
    with pytest.raises((TypeError, AttributeError), match="colour"):  # before the search
        draw(*arguments, limit=1, colour="red")


def test_a_graph_takes_a_limit():
    with pytest.raises(pr.RegionLimitError):
        pr.plot.function(pr.constructions.tent_map(4), limit=3)
