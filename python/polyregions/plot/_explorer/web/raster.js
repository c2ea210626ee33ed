// Paints cells and edges pixel by pixel. A canvas's own paths are too slow for so many, and are in single precision.

const INK = "#1b1f2a";

const channels = (color) => [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16));
const pixelOf = (color) => new Uint32Array(Uint8Array.of(...channels(color), 255).buffer)[0];

/** For each cell, its pixel value, or a function from a point to one if the colour changes within it. */
function shader(content, scene, name) {
  const { colors = content.classColors.pale, levels } = content.fills[name];
  const pixels = colors.map(pixelOf), missing = pixelOf("#c8ccd4");
  const shade = (value) => {
    let [low, high] = [0, pixels.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (levels[middle] <= value) low = middle;
      else high = middle - 1;
    }
    return Number.isFinite(value) ? pixels[low] : missing;
  };
  if (name === "class") return (cell) => pixels[scene.classes[cell]];
  if (!levels) return (cell) => pixels[scene.hashes[scene.regionOf[cell]] % pixels.length];
  if (name !== "output") return (cell) => shade(scene.values[name].at(scene.regionOf[cell]));
  return (cell) => {
    const output = outputOn(scene, cell);
    return (x, y) => shade(output(x, y));
  };
}

class Raster {
  /** `ratio` is the number of the screen's pixels in one of the view's. */
  constructor(scene, view, ratio) {
    const width = Math.ceil(view.width * ratio), height = Math.ceil(view.height * ratio);
    Object.assign(this, { scene, view, ratio, width, height, image: new ImageData(width, height) });
    this.cells = new Int32Array(width * height).fill(-1);
    this.left = new Float64Array(scene.x.length);
    this.top = new Float64Array(scene.x.length);
    for (let i = 0; i < scene.x.length; i++) {
      this.left[i] = view.left(scene.x[i]) * ratio;
      this.top[i] = view.top(scene.y[i]) * ratio;
    }
  }

  /** The cell at a place in the view, or -1. */
  cellAt(left, top) {
    return this.cells[Math.floor(top * this.ratio) * this.width + Math.floor(left * this.ratio)];
  }

  /** Gives each pixel the colour of the cell at its centre. Returns a typical cell's width, in the view's pixels. */
  fill(colorOf) {
    const { left, top, width, height, cells, view, ratio } = this, { corners, starts } = this.scene;
    const pixels = new Uint32Array(this.image.data.buffer);
    const rowStart = new Float64Array(height).fill(Infinity), rowEnd = new Float64Array(height).fill(-Infinity);
    let seen = 0, painted = 0;
    for (let cell = 0; cell + 1 < starts.length; cell++) {
      let firstRow = height, endRow = 0;
      const begin = starts[cell], end = starts[cell + 1], corner = corners[begin];
      if (left[corner] >= 0 && left[corner] <= width && top[corner] >= 0 && top[corner] <= height) seen++;
      for (let k = begin, a = corners[end - 1]; k < end; a = corners[k++]) {
        const b = corners[k], upper = top[a] < top[b] ? a : b, lower = a + b - upper;
        const from = Math.max(Math.ceil(top[upper] - 0.5), 0), to = Math.min(Math.ceil(top[lower] - 0.5), height);
        if (from >= to) continue;
        const slope = (left[lower] - left[upper]) / (top[lower] - top[upper]);
        for (let row = from | 0; row < to; row++) {
          const crossing = left[upper] + (row + 0.5 - top[upper]) * slope;
          if (crossing < rowStart[row]) rowStart[row] = crossing;
          if (crossing > rowEnd[row]) rowEnd[row] = crossing;
        }
        firstRow = Math.min(firstRow, from | 0);
        endRow = Math.max(endRow, to | 0);
      }
      let color;
      for (let row = firstRow; row < endRow; row++) {
        const from = clamp(Math.ceil(rowStart[row] - 0.5), 0, width) | 0;
        const to = clamp(Math.ceil(rowEnd[row] - 0.5), 0, width) | 0;
        rowStart[row] = Infinity;
        rowEnd[row] = -Infinity;
        for (let column = from, at = row * width + from; column < to; column++, at++) {
          color ??= colorOf(cell);
          cells[at] = cell;
          pixels[at] =
            typeof color === "number" ? color : color(...view.pointAt((column + 0.5) / ratio, (row + 0.5) / ratio));
          painted++;
        }
      }
    }
    return Math.sqrt(painted / Math.max(seen, 1)) / ratio;
  }

  /** Draws a stretch of the edges. Each step along an edge shades the pixels across it by how much it covers. */
  stroke({ start, end }, color, thickness) {
    const { left, top, width, height } = this, { from, to } = this.scene.edges, bytes = this.image.data;
    const [red, green, blue] = channels(color), radius = (thickness * this.ratio) / 2;
    for (let i = start; i < end; i++) {
      const a = from[i], b = to[i], isFlat = Math.abs(left[b] - left[a]) > Math.abs(top[b] - top[a]);
      const along = isFlat ? left : top, across = isFlat ? top : left;
      const first = Math.max(Math.ceil(Math.min(along[a], along[b]) - 0.5), 0);
      const last = Math.min(Math.ceil(Math.max(along[a], along[b]) - 0.5), isFlat ? width : height);
      if (first >= last) continue;
      const slope = (across[b] - across[a]) / (along[b] - along[a]), half = radius * Math.sqrt(1 + slope * slope);
      for (let step = first | 0; step < last; step++) {
        const middle = across[a] + (step + 0.5 - along[a]) * slope;
        const low = Math.max(middle - half, 0), high = Math.min(middle + half, isFlat ? height : width);
        if (low >= high) continue;
        for (let side = low | 0; side < high; side++) {
          const cover = Math.min(high, side + 1) - Math.max(low, side);
          const at = 4 * (isFlat ? side * width + step : step * width + side);
          bytes[at] += cover * (red - bytes[at]);
          bytes[at + 1] += cover * (green - bytes[at + 1]);
          bytes[at + 2] += cover * (blue - bytes[at + 2]);
        }
      }
    }
  }
}
