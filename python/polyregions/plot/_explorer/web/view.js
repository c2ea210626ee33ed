// Which part of the plane is seen. All is in doubles, and the centre is subtracted before anything is scaled.

const FINEST = 1e-12; // of the largest coordinate. Across a narrower view, the rounding of vertices would show

class View {
  constructor([low, high], isStretched) {
    Object.assign(this, { low, high, isStretched, width: 1, height: 1 });
    this.sides = [high[0] - low[0], high[1] - low[1]];
    const shares = this.sides.map((side, axis) => side / Math.max(-low[axis], high[axis]));
    this.deepest = Math.max(Math.min(...shares) / FINEST, 100);
    this.reset();
  }

  copy() {
    return Object.assign(new View([this.low, this.high], this.isStretched), this);
  }

  reset() {
    return this.moveTo(this.low[0] + this.sides[0] / 2, this.low[1] + this.sides[1] / 2, 1);
  }

  resize(width, height) {
    Object.assign(this, { width, height });
    return this.moveTo(this.x, this.y);
  }

  /** The centre stays within the plane's bounds, so that it cannot be lost. */
  moveTo(x, y, zoom = this.zoom) {
    this.x = clamp(x, this.low[0], this.high[0]);
    this.y = clamp(y, this.low[1], this.high[1]);
    this.zoom = clamp(zoom, 0.25, this.deepest);
    const fits = [this.width / this.sides[0], this.height / this.sides[1]];
    [this.scaleX, this.scaleY] = fits.map((fit) => this.zoom * (this.isStretched ? fit : Math.min(...fits)));
    return this;
  }

  pan(right, down) {
    this.moveTo(this.x + right / this.scaleX, this.y - down / this.scaleY);
  }

  /** The point under the pixel (left, top) stays there. */
  zoomBy(factor, left = this.width / 2, top = this.height / 2) {
    const [x, y] = this.pointAt(left, top), zoom = clamp(this.zoom * factor, 0.25, this.deepest);
    const shrink = this.zoom / zoom;
    this.moveTo(x + (this.x - x) * shrink, y + (this.y - y) * shrink, zoom);
  }

  showsAll() {
    const [left, top] = [this.left(this.low[0]), this.top(this.high[1])];
    return Math.min(left, top, this.width - this.left(this.high[0]), this.height - this.top(this.low[1])) > -1;
  }

  left(x) {
    return (x - this.x) * this.scaleX + this.width / 2;
  }

  top(y) {
    return (this.y - y) * this.scaleY + this.height / 2;
  }

  pointAt(left, top) {
    return [this.x + (left - this.width / 2) / this.scaleX, this.y - (top - this.height / 2) / this.scaleY];
  }
}
