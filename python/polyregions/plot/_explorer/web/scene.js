// Questions about one network's arrays, which scene.py describes. A plain pass over them takes milliseconds.

const regionCount = (scene) => scene.values.area.length;

/** The slopes and the offset of one output. */
function formOf(scene, region, output) {
  return [0, 1, 2].map((column) => scene.maps.at((3 * output + column) * regionCount(scene) + region));
}

/** The cell that holds a point, or -1. It is the one whose outline a ray from there crosses once. */
function cellAt({ x, y, corners, starts }, [px, py]) {
  for (let cell = 0; cell + 1 < starts.length; cell++) {
    let isInside = false;
    for (let k = starts[cell], a = corners[starts[cell + 1] - 1]; k < starts[cell + 1]; a = corners[k++]) {
      const b = corners[k];
      if (y[a] > py === y[b] > py) continue;
      const low = y[a] < y[b] ? a : b, high = a + b - low; // the same order in both cells that share this side
      if (px - x[low] < ((py - y[low]) / (y[high] - y[low])) * (x[high] - x[low])) isInside = !isInside;
    }
    if (isInside) return cell;
  }
  return -1;
}

/** The sides of a cell's whole region, as pairs of vertices, without the cuts between its classes. */
function outlineOf({ corners, starts, regionOf }, cell) {
  const sides = new Map(), region = regionOf[cell];
  while (regionOf[cell - 1] === region) cell--;
  for (; regionOf[cell] === region; cell++) {
    for (let k = starts[cell], a = corners[starts[cell + 1] - 1]; k < starts[cell + 1]; a = corners[k++]) {
      if (!sides.delete(`${corners[k]} ${a}`)) sides.set(`${a} ${corners[k]}`, [a, corners[k]]);
    }
  }
  return [...sides.values()];
}

/** Of the segments in some stretches, the nearest to a point if it is within `reach` pixels, or else -1. */
function segmentNear({ x, y }, { from, to }, stretches, [px, py], { scaleX, scaleY }, reach) {
  let nearest = -1, least = reach * reach;
  for (const { start, end } of stretches) {
    for (let i = start; i < end; i++) {
      const ax = (x[from[i]] - px) * scaleX, ay = (y[from[i]] - py) * scaleY;
      const bx = (x[to[i]] - px) * scaleX;
      if ((ax > reach && bx > reach) || (ax < -reach && bx < -reach)) continue;
      const dx = bx - ax, dy = (y[to[i]] - py) * scaleY - ay;
      const along = clamp(-(ax * dx + ay * dy) / (dx * dx + dy * dy), 0, 1);
      const squared = (ax + along * dx) ** 2 + (ay + along * dy) ** 2;
      if (squared < least) [nearest, least] = [i, squared];
    }
  }
  return nearest;
}

/** The segments, as pairs of vertices, whose numbers pass a test. */
function segmentsWhere({ from, to }, test) {
  const pairs = [];
  for (let i = 0; i < from.length; i++) if (test(i)) pairs.push([from[i], to[i]]);
  return pairs;
}

/** The output that can be coloured by, as a function on one cell. Its form is kept with all its digits. */
function outputOn({ values, regionOf }, cell) {
  const [a, b, offset] = values.output.subarray(3 * regionOf[cell]);
  return (x, y) => a * x + b * y + offset;
}
