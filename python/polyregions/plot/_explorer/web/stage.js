// Keeps the canvas up to date. If painting takes longer than a frame, the last picture is moved until the view rests.

const FRAME = 24; // milliseconds
const REST = 100;

class Stage {
  #picture = null; // the last that was painted
  #backdrop = null; // the whole plane, to fill what a moved picture uncovers
  #hasMoved = false;
  #frame = 0;
  #timer = 0;

  /** `state` holds the view and what the reader chose. `onFrame` may draw over each frame. */
  constructor(content, state, onFrame) {
    Object.assign(this, { content, state, onFrame });
    new ResizeObserver(([{ contentRect }]) => {
      state.view.resize(Math.max(contentRect.width, 1), Math.max(contentRect.height, 1));
      this.repaint();
    }).observe(byId("stage"));
  }

  /** After a change to what is shown. */
  repaint() {
    this.#picture = this.#backdrop = null;
    this.refresh();
  }

  /** After a change to the view. */
  moved() {
    this.#hasMoved = true;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      if (this.#hasMoved) this.#picture = null;
      this.refresh();
    }, REST);
    this.refresh();
  }

  refresh() {
    byId("stage").setAttribute("aria-busy", true);
    this.#frame ||= requestAnimationFrame(() => this.#show());
  }

  #show() {
    const { view } = this.state, canvas = byId("canvas"), ratio = Math.min(devicePixelRatio, 2);
    this.#frame = 0;
    if (!this.#picture || (this.#hasMoved && this.#picture.cost < FRAME)) {
      this.#picture = this.#paint(view.copy(), ratio);
      this.#hasMoved = false;
      if (view.showsAll()) this.#backdrop ??= this.#picture;
    }
    const { width, height } = this.#picture.canvas;
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const pen = canvas.getContext("2d");
    pen.reset();
    pen.scale(ratio, ratio);
    if (this.#hasMoved) this.#place(pen, (this.#backdrop ??= this.#paint(view.copy().reset(), 1)));
    this.#place(pen, this.#picture);
    this.onFrame(pen, this.#hasMoved);
    drawAxes(pen, view, this.content.axes);
    byId("stage").setAttribute("aria-busy", this.#hasMoved);
  }

  #place(pen, { canvas, view: then, ratio }) {
    const { view } = this.state, growth = view.zoom / then.zoom;
    const left = view.left(then.x) - (growth * then.width) / 2, top = view.top(then.y) - (growth * then.height) / 2;
    const stretch = growth / ratio;
    if (growth < 1000) pen.drawImage(canvas, left, top, stretch * canvas.width, stretch * canvas.height);
  }

  #paint(view, ratio) {
    const began = performance.now(), { content, state } = this, { scene } = state;
    const raster = new Raster(scene, view, ratio);
    const cellWidth = raster.fill(shader(content, scene, state.fill));
    const thickness = Math.min(cellWidth / 24, 0.8); // so that edges never drown the colours
    // Earlier layers are wider and on top, since the edges of later ones bend at theirs.
    for (const [depth, layer] of [...scene.layers.entries()].reverse()) {
      if (!state.layers[depth]) continue;
      const weight = 1.5 - (0.6 * depth) / scene.layers.length;
      if (state.byLayer) raster.stroke(layer, content.layerColors[depth], weight * thickness);
      else raster.stroke(layer, INK, 0.7 * thickness);
    }
    const canvas = element("canvas", { width: raster.width, height: raster.height }), pen = canvas.getContext("2d");
    pen.putImageData(raster.image, 0, 0);
    pen.scale(ratio, ratio);
    if (state.points) drawPoints(pen, view, content.points, content.classColors.strong);
    drawSegments(pen, scene, view, segmentsWhere(scene.boundary, () => state.boundary), ["white", 5], ["black", 2.5]);
    if (state.anchors) drawAnchors(pen, view, content.anchors);
    if (state.fill === "class") drawClassNames(pen, raster, content.classNames);
    return { canvas, view, ratio, cost: performance.now() - began };
  }
}
