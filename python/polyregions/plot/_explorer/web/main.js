// Puts the page together. page.py joins all the scripts into one module, with this one last.

const content = await unpack(JSON.parse(byId("content").textContent));
const view = new View(content.bounds, content.isStretched);
const state = {
  ...content.start,
  view,
  scene: null,
  layers: content.layerColors.map(() => content.start.edges),
  points: Boolean(content.points),
  anchors: true,
};

const HEADINGS = { hover: "At the pointer", click: "Held until the next click", centre: "At the cross" };
let probe = { point: null, how: "hover" };
let findings = null; // at the probe, until something changes

const stage = new Stage(content, state, (pen, isMoving) => {
  if (probe.point && !isMoving) findings ??= inspect(content, state, probe.point);
  if (findings) drawFindings(pen, state.scene, view, findings, probe.how !== "hover");
  byId("inspector-title").textContent = HEADINGS[probe.how];
});

function changed() {
  findings = null;
  stage.repaint();
}

function moved() {
  findings = null;
  showView(view);
  stage.moved();
}

function aim(point, how) {
  const isHeld = probe.how === "click";
  if (isHeld && how === "hover") return;
  probe = { point, how: isHeld && how === "click" ? "hover" : how };
  findings = null;
  stage.refresh();
}

buildPanel(content, state, changed);
listen(view, moved, aim);
showView(view);
