"""An explorer of 200,000 regions in headless Chromium: its size, and the times to make, open, pan and hover.

The network has 784 inputs, three layers of 268 units and 10 outputs, and the plane goes through three MNIST
images. `explorer.py FILE.html` keeps the page.
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polyregions as pr
from playwright.sync_api import sync_playwright

IS_AT_REST = "() => document.querySelector('#stage[aria-busy=false]')"
# The time between frames, with an event on the plane in each.
FRAMES = """async (kind) => {
  const stage = document.getElementById("stage"), times = [];
  for (let k = 0; k < 60; k++) {
    const events = {
      pan: new KeyboardEvent("keydown", { key: k % 20 < 10 ? "ArrowLeft" : "ArrowRight" }),
      zoom: new WheelEvent("wheel", { deltaY: -10, clientX: 400, clientY: 400 }),
      hover: new PointerEvent("pointermove", { clientX: 200 + 5 * k, clientY: 400 }),
    };
    stage.dispatchEvent(events[kind]);
    times.push(await new Promise(requestAnimationFrame));
  }
  return times;
}"""

digits = pr.experiments.load_mnist()
images = digits.train_images[:3].reshape(3, 28, 28)
network = pr.init.he(inputs=784, widths=[268] * 3, outputs=10, rng=0)

with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    path = Path(sys.argv[1] if sys.argv[1:] else f"{folder}/regions.html").absolute()
    start = time.perf_counter()
    explorer = pr.plot.explore(network, pr.Slice.through(*images), anchors=images, threads=1)
    explorer.save(path)
    print(f"{explorer}: {path.stat().st_size / 1e6:.1f} MB, made in {time.perf_counter() - start:.1f} s")

    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1280, "height": 900})
    start = time.perf_counter()
    page.goto(path.as_uri())
    page.wait_for_function(IS_AT_REST)
    print(f"opened in {time.perf_counter() - start:.2f} s")
    for kind in "hover", "pan", "zoom":
        gaps = np.diff(page.evaluate(FRAMES, kind))
        print(f"{kind:6}median {np.median(gaps):3.0f} ms a frame, longest {gaps.max():3.0f} ms")
        page.wait_for_function(IS_AT_REST)
