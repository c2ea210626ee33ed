// The controls and legends around the plane. Each control changes `state`, and then calls `changed`.

function buildPanel(content, state, changed) {
  document.title = byId("title").textContent = content.title;
  [byId("x-name").textContent, byId("y-name").textContent] = content.axes;

  for (const [value, { label }] of Object.entries(content.fills)) {
    const radio = element("input", { type: "radio", name: "fill", value, checked: value === state.fill });
    radio.onchange = () => {
      state.fill = value;
      showLegend(content, state);
      changed();
    };
    byId("fills").append(element("label", {}, radio, label));
  }
  showLegend(content, state);

  const addSwitch = (holder, key, ...label) => {
    const box = element("input", { type: "checkbox", checked: holder[key] });
    box.onchange = () => {
      holder[key] = box.checked;
      tintLayers();
      changed();
    };
    byId("switches").append(element("label", {}, box, ...label));
  };
  const samples = content.layerColors.map(() => element("span", { className: "line" }));
  const tintLayers = () => {
    samples.forEach((line, depth) => (line.style.color = state.byLayer ? content.layerColors[depth] : INK));
  };
  tintLayers();
  addSwitch(state, "boundary", element("span", { className: "line heavy" }), "decision boundary");
  if (content.points) addSwitch(state, "points", "data");
  if (content.anchors.length) addSwitch(state, "anchors", "anchors");
  samples.forEach((line, depth) => addSwitch(state.layers, depth, line, `layer ${depth + 1}`));
  if (samples.length) addSwitch(state, "byLayer", "edges in colour");
  byId("anchors").append(...content.anchors.filter(({ image }) => image).map(thumbnail));

  const slider = Object.assign(byId("slider"), { max: content.scenes.length - 1 });
  slider.value = slider.max;
  const showScene = () => {
    state.scene = content.scenes[slider.value];
    slider.setAttribute("aria-valuetext", (byId("network").textContent = content.names[slider.value]));
    byId("summary").textContent = counted(regionCount(state.scene), "region");
  };
  slider.oninput = () => {
    showScene();
    changed();
  };
  byId("training").hidden = content.scenes.length === 1;
  showScene();
}

function showLegend(content, { fill }) {
  const { caption, levels, colors } = content.fills[fill];
  const entries = fill === "class" ? classesShown(content).map((label) => classEntry(content, label)) : [];
  byId("legend").replaceChildren(...(levels ? [colorBar(caption, levels, colors)] : entries));
}

/** Those that win somewhere, in any of the networks, or that a point has. */
function classesShown({ scenes, points }) {
  const shown = new Set(points?.labels);
  for (const { classes } of scenes) for (const label of classes) shown.add(label);
  return [...shown].sort((a, b) => a - b);
}

function classEntry({ classColors, classNames, points }, label) {
  const swatch = element("canvas", { width: 48, height: 48 }), pen = swatch.getContext("2d");
  pen.scale(3, 3);
  Object.assign(pen, { fillStyle: classColors.pale[label] }).fillRect(0, 0, 16, 16);
  if (points?.labels) drawMarker(pen, 8, 8, 4, label, classColors.strong[label]);
  return element("span", {}, swatch, classNames[label]);
}

function colorBar(caption, levels, colors) {
  const ramp = element("div", { className: "ramp" });
  ramp.style.background = `linear-gradient(to right, ${colors[0]}, ${colors})`;
  const marks = [levels[0], levels[levels.length >> 1], levels.at(-1)];
  const texts = marks.map((mark) => figure(mark, Math.max(3, 1 + digitsFor(mark, marks[2] - marks[0]))));
  const heading = element("span", { className: "caption" }, caption);
  return element("div", { className: "scale" }, heading, ramp, ...texts.map((text) => element("span", {}, text)));
}

/** It stands beside the plane, where it hides nothing. */
function thumbnail({ name, image: { width, pixels } }) {
  const image = new ImageData(Uint8ClampedArray.from(pixels), width);
  const canvas = element("canvas", { width, height: image.height });
  canvas.getContext("2d").putImageData(image, 0, 0);
  return element("figure", {}, element("figcaption", {}, name), canvas);
}

function showView(view) {
  const short = (value, step) => Number(value.toPrecision(digitsFor(value, step)));
  byId("x").value = short(view.x, 0.1 / view.scaleX);
  byId("y").value = short(view.y, 0.1 / view.scaleY);
  byId("zoom").value = Number(view.zoom.toPrecision(3));
}
