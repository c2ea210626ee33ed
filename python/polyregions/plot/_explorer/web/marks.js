// What is drawn over the regions with a canvas's own paths: heavy lines, points, names and axes.

const FONT = "12px system-ui, sans-serif";

/** Strokes pairs of vertices once for each [colour, width]. They are clipped first, while still in doubles. */
function drawSegments(pen, scene, view, pairs, ...strokes) {
  pen.beginPath();
  for (const [a, b] of pairs) {
    const start = [view.left(scene.x[a]), view.top(scene.y[a])];
    const step = [view.left(scene.x[b]) - start[0], view.top(scene.y[b]) - start[1]];
    let [enters, leaves] = [0, 1];
    [view.width, view.height].forEach((size, axis) => {
      const ends = [(-10 - start[axis]) / step[axis], (size + 10 - start[axis]) / step[axis]];
      enters = Math.max(enters, Math.min(...ends));
      leaves = Math.min(leaves, Math.max(...ends));
    });
    if (!(enters < leaves)) continue;
    pen.moveTo(start[0] + enters * step[0], start[1] + enters * step[1]);
    pen.lineTo(start[0] + leaves * step[0], start[1] + leaves * step[1]);
  }
  pen.lineCap = "round";
  for (const [strokeStyle, lineWidth] of strokes) Object.assign(pen, { strokeStyle, lineWidth }).stroke();
}

// Classes differ in shape as well as in colour. A shape is its corners, its turn, and the reach of every other corner.
const SHAPES = [
  [16, 0, 1], [4, 0.5, 1], [3, 0, 1], [4, 0, 1], [3, 0.5, 1],
  [10, 0, 0.5], [3, 0.25, 1], [8, 0, 0.45], [3, 0.75, 1], [8, 1, 0.45],
];

function drawMarker(pen, left, top, radius, label, color) {
  const [corners, turn, waist] = SHAPES[label % SHAPES.length];
  pen.beginPath();
  for (let k = 0; k < corners; k++) {
    const angle = (2 * Math.PI * (k + turn)) / corners;
    const reach = (radius * (1 + 1 / corners) * (k % 2 ? waist : 1)) / Math.sqrt(waist);
    pen.lineTo(left + reach * Math.sin(angle), top - reach * Math.cos(angle));
  }
  pen.closePath();
  Object.assign(pen, { strokeStyle: INK, lineWidth: 1.4, lineJoin: "round", fillStyle: color }).stroke();
  pen.fill();
}

const isInView = (view, left, top) => left > -9 && top > -9 && left < view.width + 9 && top < view.height + 9;

function drawPoints(pen, view, { x, y, labels }, colors) {
  const radius = clamp(100 * Math.sqrt(view.zoom / x.length), 2, 3.5);
  for (let i = 0; i < x.length; i++) {
    const left = view.left(x[i]), top = view.top(y[i]);
    const color = labels ? colors[labels[i]] : "white";
    if (isInView(view, left, top)) drawMarker(pen, left, top, radius, labels?.[i] ?? 0, color);
  }
}

function drawText(pen, text, left, top, textAlign, weight = 400) {
  Object.assign(pen, { font: `${weight} ${FONT}`, textAlign, textBaseline: "middle", lineJoin: "round" });
  Object.assign(pen, { strokeStyle: "#ffffffd9", lineWidth: 3.5, fillStyle: INK }).strokeText(text, left, top, 170);
  pen.fillText(text, left, top, 170);
}

function drawAnchors(pen, view, anchors) {
  for (const { name, place } of anchors) {
    const left = view.left(place[0]), top = view.top(place[1]);
    if (!isInView(view, left, top)) continue;
    pen.beginPath();
    pen.arc(left, top, 4.5, 0, 2 * Math.PI);
    Object.assign(pen, { fillStyle: "white", strokeStyle: INK, lineWidth: 1.8 }).fill();
    pen.stroke();
    drawText(pen, name, left + 8, top - 9, "left", 700);
  }
}

/** Writes each class's name deep within it, so that nobody has to tell the classes by colour. */
function drawClassNames(pen, raster, names) {
  const { view, scene } = raster, spacing = Math.max(view.width, view.height) / 36, samples = [], deepest = new Map();
  for (let top = spacing / 2; top < view.height; top += spacing) {
    for (let left = spacing / 2; left < view.width; left += spacing) {
      samples.push({ left, top, label: scene.classes[raster.cellAt(left, top)] ?? -1 });
    }
  }
  for (const { left, top, label } of samples.filter(({ label }) => label >= 0)) {
    let depth = Math.min(left, top, view.width - left, view.height - top) ** 2;
    for (const other of samples) {
      if (other.label !== label) depth = Math.min(depth, (other.left - left) ** 2 + (other.top - top) ** 2);
    }
    if (depth > (deepest.get(label)?.depth ?? 1.5 * spacing ** 2)) deepest.set(label, { left, top, depth });
  }
  for (const [label, { left, top }] of deepest) drawText(pen, names[label], left, top, "center", 600);
}

/** Round numbers from `low` to `high`, about `gap` apart, each with its text. */
function ticks(low, high, gap) {
  const power = 10 ** Math.floor(Math.log10(gap)), step = power * [1, 2, 5, 10].find((k) => k * power >= gap);
  const first = Math.ceil(low / step), count = Math.floor(high / step) - first + 1;
  const values = Array.from({ length: count }, (_, k) => (first + k) * step);
  return values.map((value) => [value, figure(value, digitsFor(value, power) + 1)]);
}

function drawAxes(pen, view, names) {
  const [x0, y0] = view.pointAt(50, view.height - 30), [x1, y1] = view.pointAt(view.width - 50, 30);
  const room = 50 + 7 * digitsFor(view.x, 100 / view.scaleX);
  for (const [x, text] of ticks(x0, x1, room / view.scaleX)) {
    drawText(pen, text, view.left(x), view.height - 14, "center");
    pen.fillRect(view.left(x) - 0.5, view.height - 5, 1, 5);
  }
  for (const [y, text] of ticks(y0, y1, 60 / view.scaleY)) {
    drawText(pen, text, 9, view.top(y), "left");
    pen.fillRect(0, view.top(y) - 0.5, 5, 1);
  }
  drawText(pen, names[0], view.width - 8, view.height - 14, "right", 600);
  drawText(pen, names[1], 9, 13, "left", 600);
}

/** The inspected point, and the lines that `inspect` found there. */
function drawFindings(pen, scene, view, { point, outline, unitEdges, unitColor }, isMarked) {
  drawSegments(pen, scene, view, unitEdges, ["#ffffffb0", 4.5], [unitColor, 2.5]);
  drawSegments(pen, scene, view, outline, [INK, 4], ["#ffe14d", 2]);
  const left = view.left(point[0]), top = view.top(point[1]);
  if (!isMarked || !isInView(view, left, top)) return;
  for (const [fillStyle, half] of [["white", 2], [INK, 0.75]]) {
    Object.assign(pen, { fillStyle }).fillRect(left - 8 - half, top - half, 16 + 2 * half, 2 * half);
    pen.fillRect(left - half, top - 8 - half, 2 * half, 16 + 2 * half);
  }
}
