// Turns the mouse, fingers and keys into moves of the view, and into the point to inspect.

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ZOOMS = { "+": 2, "=": 2, "-": 0.5, _: 0.5 };

/** Calls `moved` after a move, and `aim(point, how)` with "hover", "click" or "centre". */
function listen(view, moved, aim) {
  const stage = byId("stage"), pressed = new Map();
  let travelled = 0;
  const placeOf = ({ clientX, clientY }) => {
    const { left, top } = stage.getBoundingClientRect();
    return [clientX - left, clientY - top];
  };

  stage.onpointerdown = (event) => {
    if (event.button !== 0) return;
    stage.setPointerCapture(event.pointerId);
    if (!pressed.size) travelled = 0;
    pressed.set(event.pointerId, placeOf(event));
  };
  stage.onpointermove = (event) => {
    const now = placeOf(event), before = pressed.get(event.pointerId);
    if (!before) return aim(view.pointAt(...now), "hover");
    const other = [...pressed.values()].find((place) => place !== before);
    const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
    if (other) view.zoomBy(distance(now, other) / distance(before, other) || 1, ...other);
    else view.pan(before[0] - now[0], before[1] - now[1]);
    travelled += distance(now, before);
    pressed.set(event.pointerId, now);
    moved();
  };
  stage.onpointerup = (event) => {
    if (pressed.delete(event.pointerId) && travelled < 4) aim(view.pointAt(...placeOf(event)), "click");
  };
  stage.onpointercancel = (event) => pressed.delete(event.pointerId);

  const onWheel = (event) => {
    // In a notebook, the wheel goes on scrolling the notebook until the plane is clicked.
    if (window.parent !== window && !stage.matches(":focus") && !event.ctrlKey) return;
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    view.zoomBy(2 ** (-pixels / 200), ...placeOf(event));
    moved();
  };
  stage.addEventListener("wheel", onWheel, { passive: false });

  const steer = (move) => {
    move();
    moved();
    aim([view.x, view.y], "centre");
  };
  stage.onfocus = () => stage.matches(":focus-visible") && aim([view.x, view.y], "centre");
  stage.onkeydown = (event) => {
    const { key } = event, step = event.shiftKey ? 2 : 40;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (key in ARROWS) steer(() => view.pan(step * ARROWS[key][0], step * ARROWS[key][1]));
    else if (key in ZOOMS) steer(() => view.zoomBy(ZOOMS[key]));
    else if (key === "0") steer(() => view.reset());
    else return;
    event.preventDefault();
  };
  byId("zoom-in").onclick = () => steer(() => view.zoomBy(2));
  byId("zoom-out").onclick = () => steer(() => view.zoomBy(0.5));
  byId("reset").onclick = () => steer(() => view.reset());
  for (const name of ["x", "y", "zoom"]) {
    byId(name).onchange = ({ target: { valueAsNumber } }) => {
      const { x, y, zoom } = Number.isFinite(valueAsNumber) ? { ...view, [name]: valueAsNumber } : view;
      steer(() => view.moveTo(x, y, zoom));
    };
  }
}
