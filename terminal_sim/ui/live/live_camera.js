// Which part of the plan is on show, and the pointers that move it. Both sides of the view share one.

const MOST_ZOOM = 24;
const DRAG_PIXELS = 5; // a pointer that has moved less has clicked

export class Camera {
  // `x` and `y` are the middle of the view, as shares of the plan's width and height.
  constructor(onMove) {
    Object.assign(this, { zoom: 1, x: 0.5, y: 0.5, onMove, pointers: new Map(), travelled: 0 });
  }

  // Moves the plan by some pixels of a painter's canvas.
  pan(painter, right, down) {
    if (!painter.plan) return;
    const within = (share) => (this.zoom > 1 ? Math.min(Math.max(share, 0), 1) : 0.5);
    const [across, along] = painter.fittingScales.map((scale) => scale * this.zoom);
    this.x = within(this.x - right / (painter.plan.width * across));
    this.y = within(this.y - down / (painter.plan.height * along));
    this.onMove();
  }

  // Zooms so that a point of the canvas, by default its middle, stays where it is.
  zoomBy(painter, factor, x = painter.width / 2, y = painter.height / 2) {
    const before = this.zoom;
    this.zoom = Math.min(Math.max(before * factor, 1), MOST_ZOOM);
    const growth = this.zoom / before - 1;
    this.pan(painter, (painter.width / 2 - x) * growth, (painter.height / 2 - y) * growth);
  }

  press(event) {
    if (!this.pointers.size) this.travelled = 0;
    this.pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
    event.target.setPointerCapture(event.pointerId);
  }

  // One pointer drags the plan, and two pinch it.
  drag(painter, event) {
    if (!this.pointers.has(event.pointerId)) return;
    const [x, y] = this.pointers.get(event.pointerId);
    const other = [...this.pointers].find(([id]) => id !== event.pointerId)?.[1];
    this.pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
    this.travelled += Math.hypot(event.offsetX - x, event.offsetY - y);
    if (other) {
      const apart = (ownX, ownY) => Math.max(1, Math.hypot(ownX - other[0], ownY - other[1]));
      this.zoomBy(painter, apart(event.offsetX, event.offsetY) / apart(x, y), ...other);
    } else {
      this.pan(painter, event.offsetX - x, event.offsetY - y);
    }
  }

  // Returns whether the pointer that is let go has clicked.
  release(event) {
    return this.pointers.delete(event.pointerId) && this.travelled < DRAG_PIXELS;
  }
}
