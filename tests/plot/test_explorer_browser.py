"""The explorer in headless Chromium. The tests see what a reader sees: its text and its pixels."""

import base64
import io
import json
import os
import shutil
from fractions import Fraction

import numpy as np
import polyregions as pr
import pytest
from matplotlib.image import imread

playwright = pytest.importorskip("playwright.sync_api")

NET = pr.init.he(inputs=2, widths=[6, 5], outputs=3, rng=3)
BOX = pr.Box.cube(2, 3)
CROSS = pr.Network([pr.ReLU([[1, 0], [0, 1]]), pr.Linear([[1, 2]], [-1])])
PALETTE = ["#0000ff", "#ff0000", "#00ff00"]
PALE = [(115, 115, 255), (255, 115, 115), (115, 255, 115)]
IMAGES = np.random.default_rng(0).normal(size=(3, 1, 6, 6))
GO = """(values) => Object.entries(values).forEach(([name, value]) => {
  Object.assign(document.getElementById(name), { value }).dispatchEvent(new Event("change"));
})"""
FACTS = """() => document.querySelector("#stage[aria-busy=false]") && JSON.stringify([
  [...document.querySelectorAll("dt")].map((name) => [name.textContent, name.nextSibling.textContent]),
  [...document.querySelectorAll("tr")].slice(1).map((row) => [...row.cells].map((cell) => cell.textContent)),
])"""


def number(text):
    return float(text.replace("\N{MINUS SIGN}", "-"))


class Reader:
    """Works one explorer, in a page or in a frame."""

    def __init__(self, page, frame=None):
        self.page, self.frame = page, frame or page
        self.stage = self.frame.locator("#stage")
        self.facts()

    def go(self, x, y, zoom=1):
        self.frame.evaluate(GO, {"x": float(x), "y": float(y), "zoom": zoom})
        return self.facts()

    def hover(self, right, down):
        """In pixels from the centre."""
        box = self.stage.bounding_box()
        self.page.mouse.move(box["x"] + box["width"] / 2 + right, box["y"] + box["height"] / 2 + down)
        return self.facts()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        return self.facts()

    def facts(self):
        """Once the page is at rest."""
        facts, rows = json.loads(self.frame.wait_for_function(FACTS).json_value())
        return dict(facts) | {"map": [list(map(number, row[1:])) for row in rows]}

    def view(self):
        self.facts()
        return [float(self.frame.input_value(f"#{name}")) for name in ("x", "y", "zoom")]

    def side(self):
        """The pixels across a square domain, when all of it shows."""
        box = self.stage.bounding_box()
        return min(box["width"], box["height"])

    def pixels(self):
        self.facts()
        text = self.frame.evaluate("() => document.getElementById('canvas').toDataURL()").partition(",")[2]
        return np.rint(255 * imread(io.BytesIO(base64.b64decode(text)))[..., :3]).astype(int)


def at(pixels, right, down):
    return tuple(pixels[len(pixels) // 2 + down, pixels.shape[1] // 2 + right])


def count(pixels, color):
    return (pixels == color).all(axis=2).sum()


@pytest.fixture(scope="module")
def tab():
    """No longer than this module, since Playwright holds the thread's event loop meanwhile."""
    if (path := shutil.which("chromium") or shutil.which("chromium-browser")) is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("this needs Chromium; `make test` installs it")
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=path).new_page(viewport={"width": 900, "height": 620})
        page.set_default_timeout(120_000)
        yield page


@pytest.fixture
def show(tab, tmp_path):
    """Opens an explorer, or some HTML. Afterwards, it must have requested nothing and reported no error."""
    opened, requests, complaints = [], [], []
    listeners = {
        "request": lambda request: requests.append(request.url),
        "console": lambda message: complaints.append(message.text),
        "pageerror": lambda error: complaints.append(str(error)),
    }

    def open_page(content):
        path = tmp_path / f"{len(opened)}.html"
        opened.append(path.as_uri())
        path.write_text(content, "utf-8") if isinstance(content, str) else content.save(path)
        tab.goto(opened[-1])
        return tab if isinstance(content, str) else Reader(tab)

    tab.mouse.move(0, 0)
    for event, listener in listeners.items():
        tab.on(event, listener)
    yield open_page
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert (requests, complaints) == (opened, [])


def check_facts(facts, network, domain, point, free=(0, 1)):
    """Against the exact region at the point."""
    A, b = pr.region_at(network.scores, point, domain).affine_map
    scores = A @ np.array(list(map(Fraction, point))) + b
    winner = int(scores[0] > 0) if len(scores) == 1 else np.argmax(scores)
    cells = pr.partition(network.scores, domain)
    index = cells.locate(point)
    assert (facts["class"], facts["region"]) == (f"class {winner}", f"number {index}")
    assert np.allclose(facts["map"], np.column_stack([A[:, free], b]).astype(float), rtol=6e-4, atol=1e-12)
    assert number(facts["area"]) == pytest.approx(cells.volumes[index], rel=1e-3, abs=0)
    return winner


def test_the_pointer_finds_the_exact_region_and_the_fill_is_its_class(show):
    reader = show(pr.plot.explore(NET, BOX, palette=PALETTE, edges=False, boundary=False))
    pixels, scale, winners = reader.pixels(), reader.side() / 6, set()
    for right, down in np.random.default_rng(0).integers(-200, 200, size=(10, 2)).tolist():
        facts = reader.hover(right, down)
        winners.add(check_facts(facts, NET, BOX, [right / scale, -down / scale]))
        assert number(facts["slope"]) == pytest.approx(np.linalg.norm(np.array(facts["map"])[:, :2]), 2e-3)
    assert len(winners) > 1
    rows, columns = np.mgrid[30:400:7, 120:420:7].reshape(2, -1)
    places = np.column_stack([columns + 0.5 - pixels.shape[1] / 2, len(pixels) / 2 - rows - 0.5]) / scale
    expected = np.array(PALE)[NET(places).argmax(axis=1)]
    assert (pixels[rows, columns] == expected).all(axis=1).mean() > 0.96  # names cover the rest
    assert reader.hover(255, 0)["region"] == "outside the domain"


def convolution():
    torch = pytest.importorskip("torch")
    torch.manual_seed(0)
    nn = torch.nn
    model = nn.Sequential(nn.Conv2d(1, 2, 3), nn.ReLU(), nn.MaxPool2d(2), nn.Flatten(), nn.Linear(8, 3))
    return pr.from_torch(model, (1, 6, 6))


@pytest.mark.parametrize(
    ("make", "domain", "point"),
    [
        (lambda: pr.init.maxout_he(inputs=2, widths=[4, 3], rank=3, outputs=4, rng=0), BOX, [0.3, -1.1]),
        (convolution, pr.Slice.through(*IMAGES), [0.7, 0.4]),
        (lambda: CROSS, pr.Polyhedron([[1, 1], [-1, 0], [0, -1]], [2, 1, 1]), [0.25, 0.75]),
        (lambda: pr.Network([pr.Linear([[1, 1]], [9])]), BOX, [1, 1]),
        (lambda: pr.Network(NET.layers, ending="softmax"), pr.Box([-50, 0], [50, 1]), [1.5, 0.5]),
        (
            lambda: pr.init.he(inputs=3, widths=[5], outputs=2, rng=0),
            pr.Box([-1, 2, -1], [1, 2, 1]),
            [0.5, 2, 0.1],
        ),
    ],
    ids=["maxout", "convolution", "triangle", "no lines", "softmax on a long box", "flat box"],
)
def test_networks_and_planes_of_every_kind(show, make, domain, point):
    network, free = make(), (0, len(point) - 1)
    check_facts(show(pr.plot.explore(network, domain)).go(point[0], point[-1]), network, domain, point, free)


def test_a_region_that_the_boundary_crosses_has_both_classes(show):
    reader = show(pr.plot.explore(CROSS, BOX, palette=PALETTE))
    below, above = reader.go(0.2, 0.2), reader.go(0.8, 0.8)
    assert (below["class"], above["class"]) == ("class 0", "class 1")
    assert below | {"point": 0, "class": 0} == above | {"point": 0, "class": 0}
    assert (below["area"], below["map"]) == ("9", [[1, 2, -1]])
    assert reader.go(0.5, 0.25, 100)["between"] == "class 0 and class 1"
    pixels = reader.pixels()
    assert (at(pixels, 0, 30), at(pixels, 0, -30), at(pixels, 40, 20)) == (PALE[0], PALE[1], (0, 0, 0))
    reader.frame.get_by_label("decision boundary").uncheck()
    assert at(reader.pixels(), 40, 20) in PALE


@pytest.mark.parametrize("size", [1e-200, 1e200])
def test_numbers_of_any_size(show, size):
    facts = show(pr.plot.explore(CROSS * size, BOX)).go(1, 1)
    shown = [number(facts["slope"]), *facts["map"][0]]
    assert np.divide(shown, size).tolist() == pytest.approx([5**0.5, 1, 2, -1], rel=1e-3)


def test_an_edge_names_its_unit_unless_its_layer_is_off(show):
    network = pr.Network([pr.Linear(np.eye(2)), *NET.layers])
    reader, cells = show(pr.plot.explore(network, BOX, color=None)), pr.partition(NET, BOX)
    for unit in cells.facet_units.min(), cells.facet_units.max():
        middle = cells.vertices[cells.edges[cells.facet_units == unit][0]].mean(axis=0)
        layer, index = (1, unit) if unit < 6 else (2, unit - 6)
        assert reader.go(*middle, 1000)["edge"] == f"layer {layer}, unit {index} (layers[{layer}])"
    reader.frame.get_by_label("layer 2").uncheck()
    assert "edge" not in reader.facts()
    reader.go(0, 0)
    reader.hover(255, 0)  # outside, so that nothing is highlighted
    first = count(reader.pixels(), (255, 255, 255))
    reader.frame.get_by_label("layer 1").uncheck()
    neither = count(reader.pixels(), (255, 255, 255))
    reader.frame.get_by_label("layer 2").check()
    assert max(first, count(reader.pixels(), (255, 255, 255))) < neither - 500


def test_a_region_a_billionth_of_the_plane_wide(show):
    """Three slanted lines enclose it, and only there is the output positive."""
    centre, size = np.array([0.7, -1.3]), 2e-9
    normals = np.array([[1, 0.25], [-0.75, 1], [-0.5, -1.25]])
    network = pr.Network(
        [pr.ReLU(normals, -normals @ centre - size), pr.Linear([[-1, -1, -1]], [size / 1e4])]
    )
    reader = show(pr.plot.explore(network, BOX, palette=PALETTE, edges=False, boundary=False))
    assert check_facts(reader.go(*centre, 3e8), network, BOX, centre) == 1
    pixels, scale = reader.pixels(), 3e8 * reader.side() / 6
    area = number(reader.facts()["area"]) * scale**2
    assert area > 5000 and 0.8 * area < count(pixels, PALE[1]) < area  # its outline and name cover the rest
    for right, down in (10, 20), (70, 0), (-40, -60), (0, 80):
        check_facts(reader.hover(right, down), network, BOX, centre + np.array([right, -down]) / scale)


def test_the_wheel_zooms_about_the_pointer_and_a_drag_pans(show):
    reader = show(pr.plot.explore(NET, BOX))
    mouse, scale = reader.page.mouse, reader.side() / 6
    before = reader.hover(100, 50)
    mouse.wheel(0, -400)
    playwright.expect(reader.frame.locator("#zoom")).to_have_value("4", timeout=120_000)
    assert reader.view() == pytest.approx([75 / scale, -37.5 / scale, 4], abs=0.005)
    mouse.down()
    reader.hover(-200, 50)
    mouse.up()
    assert reader.view() == pytest.approx([150 / scale, -37.5 / scale, 4], abs=0.005)
    assert reader.hover(-200, 51)["region"] == before["region"]
    mouse.down()
    mouse.up()
    assert reader.hover(200, -150)["region"] == before["region"]  # a click holds the point


def test_the_keyboard_alone(show):
    other = pr.init.he(inputs=2, widths=[7], outputs=3, rng=1)
    reader = show(pr.plot.explore([other, NET], BOX))
    step = 40 / (2 * reader.side() / 6)
    facts = reader.press("Tab", "+", "+", "-", "ArrowRight", "ArrowRight", "ArrowUp", "Shift+ArrowDown")
    point = [2 * step, 0.95 * step]
    assert reader.view() == pytest.approx([*point, 2], abs=0.001)
    check_facts(facts, NET, BOX, point)
    check_facts(reader.press("Tab", "ArrowLeft"), other, BOX, point)
    reader.press("Tab", "Enter")
    assert reader.view()[2] == 4
    reader.press("Shift+Tab", "Shift+Tab", "0")
    assert reader.view() == [0, 0, 1]
    reader.press(*["Tab"] * 5, "2", "Tab", "-", "1", "Tab", "8", "Enter")
    assert reader.view() == [2, -1, 8]
    reader.press("Tab", "ArrowRight", "Tab", "Space", "Tab", "Space")
    assert "derivative" in reader.frame.text_content("#legend")
    assert not any(reader.frame.get_by_label(name).is_checked() for name in ("boundary", "layer 1"))


@pytest.mark.parametrize("color", ["class", "gradient", "area", "random"])
def test_the_slider_keeps_the_colour_of_what_stays(show, color):
    """The second network has more classes, slopes and regions, but is the same at the bottom left."""
    nets = [
        pr.Network(
            [pr.ReLU([[-1, 0], [1, 0], [1, 1]], [0, 0, shift]), pr.Linear([[0, 0, 9], [0, 0, 0], [1, 1, 0]])]
        )
        for shift in (-9, -4)
    ]
    reader = show(pr.plot.explore(nets, BOX, color=color, names=["early", "late"]))
    late, legend = reader.pixels(), reader.frame.text_content("#legend")
    assert reader.frame.text_content("#summary") == "3 regions"
    reader.frame.fill("#slider", "0")
    early = reader.pixels()
    assert [reader.frame.text_content(name) for name in ("#network", "#summary")] == ["early", "2 regions"]
    assert at(early, -150, 150) == at(late, -150, 150) and at(early, 200, -200) != at(late, 200, -200)
    assert reader.frame.text_content("#legend") == legend


def test_numbers_are_coloured_by_their_scale(show):
    options = {"cmap": "gray", "edges": False}
    reader = show(pr.plot.explore(CROSS, BOX, color="output", **options))
    pixels, scale = reader.pixels(), reader.side() / 6
    for right, down in (50, -50), (150, -120), (-99, 99):
        output = CROSS([right / scale, -down / scale])[0]
        assert at(pixels, right, down)[0] == pytest.approx(255 * (output + 1) / 9, abs=3)
    assert number(reader.hover(0, -100)["output"]) == pytest.approx(200 / scale - 1, abs=0.01)
    reader.frame.get_by_label("slope").check()
    assert at(reader.pixels(), 50, 150)[0] == pytest.approx(255 / 5**0.5, abs=2)
    reader = show(pr.plot.explore(CROSS, BOX, color=[1, 10, 100, np.nan], norm="log", **options))
    shades = [at(reader.pixels(), *place)[0] for place in ((-99, 99), (-99, -99), (99, 99), (99, -99))]
    assert shades == pytest.approx([0, 128, 255, 200], abs=1)
    assert reader.frame.locator("#legend span").all_text_contents() == ["value", "1", "10", "100"]


def test_data_and_anchors(show):
    plane = pr.Slice.through(*IMAGES)
    points = plane.to_input([[1.0, 1.0]])
    options = {"points": points, "labels": [2], "anchors": IMAGES, "palette": PALETTE, "color": None}
    reader = show(pr.plot.explore(convolution(), plane, **options))
    assert reader.frame.locator("figure").all_text_contents() == ["A", "B", "C"]
    reader.go(1, 1, 1e4)
    reader.hover(99, 99)
    assert at(reader.pixels(), 0, 0) == (0, 255, 0)
    reader.frame.get_by_label("data").uncheck()
    assert at(reader.pixels(), 0, 0) == (255, 255, 255)


def test_explorers_in_a_notebook_keep_apart_and_names_stay_text(show):
    text = """</script></iframe><!-- <b id="bold">"$title" ${x} $$ &amp; \\ ' é \N{LINE SEPARATOR}"""
    named = pr.plot.explore([CROSS, CROSS], BOX, title=text, names=[text] * 2, class_names=[text, "1"])
    page = show("<meta charset=utf-8>" + named._repr_html_() + pr.plot.explore(NET, BOX)._repr_html_())
    frames = [handle.content_frame() for handle in page.query_selector_all("iframe")]
    one = Reader(page, frames[0])
    assert one.go(-1, -1, 8)["class"] == text
    assert frames[0].text_content("#title") == frames[0].text_content("#network") == text
    assert not any(frame.query_selector("#bold") for frame in page.frames)
    page.locator("iframe").last.scroll_into_view_if_needed()
    other = Reader(page, frames[1])
    assert other.view() == [0, 0, 1]
    check_facts(other.go(1, 1), NET, BOX, [1, 1])


def test_the_policy_refuses_even_a_picture_from_the_same_folder(tab, tmp_path):
    pr.plot.explore(CROSS, BOX).save(tmp_path / "page.html")
    (tmp_path / "dot.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg"/>')
    tab.goto((tmp_path / "page.html").as_uri())
    load = """() => new Promise((settle) => {
      document.addEventListener("securitypolicyviolation", (event) => settle(event.effectiveDirective));
      Object.assign(new Image(), { onload: () => settle("loaded"), src: "dot.svg" });
    })"""
    assert tab.evaluate(load) == "img-src"
    Reader(tab)
