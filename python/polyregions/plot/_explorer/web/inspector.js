// Says what lies at a point: its class, its region's size and map, and any line that passes nearby.

const REACH = 4; // pixels
const MOST_ROWS = 20; // of a map. With more outputs, the rows around the winner's are shown

/** Fills in the inspector, and returns what to highlight. */
function inspect(content, state, point) {
  const { scene, view } = state, cell = cellAt(scene, point), region = scene.regionOf[cell];
  const findings = { point, outline: cell < 0 ? [] : outlineOf(scene, cell), unitEdges: [] };
  const steps = [1 / view.scaleX, 1 / view.scaleY];
  const facts = { point: `(${point.map((value, axis) => figure(value, digitsFor(value, steps[axis]))).join(", ")})` };
  if (cell < 0) {
    facts.region = "outside the domain";
  } else {
    facts.class = content.classNames[scene.classes[cell]];
    facts.region = `number ${region}`;
    facts.area = figure(scene.values.area.at(region));
    facts.slope = figure(scene.values.gradient.at(region));
    if (scene.values.values) facts.value = figure(scene.values.values[region]);
    if (state.fill === "output") facts.output = figure(outputOn(scene, cell)(...point));
  }

  const { edges, boundary, layers } = scene;
  const edge = segmentNear(scene, edges, layers.filter((_, depth) => state.layers[depth]), point, view, REACH);
  if (edge >= 0) {
    const depth = layers.findIndex(({ end }) => edge < end), unit = edges.units[edge];
    facts.edge = `layer ${depth + 1}, unit ${unit - layers[depth].firstUnit} (layers[${layers[depth].index}])`;
    findings.unitEdges = segmentsWhere(edges, (i) => edges.units[i] === unit);
    findings.unitColor = content.layerColors[depth];
  }
  const whole = { start: 0, end: boundary.from.length };
  const piece = segmentNear(scene, boundary, state.boundary ? [whole] : [], point, view, REACH);
  const [one, other] = [boundary.lower, boundary.higher].map((side) => content.classNames[side[piece]]);
  if (piece >= 0) facts.between = `${one} and ${other}`;

  const entries = Object.entries(facts).flatMap(([name, text]) => [element("dt", {}, name), element("dd", {}, text)]);
  byId("facts").replaceChildren(...entries);
  byId("map").replaceChildren(...(cell < 0 ? [] : mapRows(content, scene, cell)));
  return findings;
}

function mapRows({ axes, outputs, outputWord }, scene, cell) {
  const winner = outputs > 1 ? scene.classes[cell] : -1;
  const headings = [outputWord, ...axes.map((name) => `× ${name}`), "offset"];
  const rows = [element("tr", {}, ...headings.map((text) => element("th", {}, text)))];
  const first = clamp(winner - 3, 0, Math.max(outputs - MOST_ROWS, 0));
  for (let output = first; output < Math.min(first + MOST_ROWS, outputs); output++) {
    const numbers = formOf(scene, scene.regionOf[cell], output).map((number) => element("td", {}, figure(number)));
    rows.push(element("tr", { className: output === winner ? "winner" : "" }, element("th", {}, output), ...numbers));
  }
  return rows;
}
