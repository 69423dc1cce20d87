// Paints one run at one moment on a canvas: the floor, the people, and the labels.

import { CLOSED_INK, clamp, drawLabel, holds, placeLabels } from "live_labels";
import { polygon, symbol } from "live_symbols";

const MARGIN = 14;
const DOT_UNITS = 8; // of the plan, as is a corridor's width
const CORRIDOR_UNITS = 8;
const SMALLEST_DOT = 6; // pixels, as are the next
const LARGEST_DOT = 15;
const REACH = 18;
const COLOURS = { ground: "#eef1f4", corridor: "#d3d9e0", wall: "#66707c", followed: "#f0e442" };
const whole = new Intl.NumberFormat("en").format;

export class Painter {
  constructor(canvas, legend) {
    this.canvas = canvas;
    this.pen = canvas.getContext("2d", { alpha: false });
    this.legend = legend;
    this.hatching = this.pen.createPattern(hatch(), "repeat");
    this.dots = []; // of the last frame: x, y, activity and passenger in turn
  }

  // Returns how many people were drawn, and the names of the facilities that are closed.
  paint(run, timeS, camera, followed) {
    this.aim(run.plan, camera);
    const counts = this.locate(run, timeS);
    const states = this.statesOfAreas(run, timeS, counts);
    this.drawFloor(run.plan, states, timeS);
    this.drawPeople();
    this.drawLabels(run.plan, states);
    this.drawFollowed(followed);
    return { people: this.dots.length / 4, closed: states.flatMap((state) => state.closed) };
  }

  // Returns the passenger who is drawn nearest to a point, if any is within reach.
  passengerAt(x, y, reach = REACH) {
    let nearest = null;
    for (let row = 0; row < this.dots.length; row += 4) {
      const distance = Math.hypot(this.dots[row] - x, this.dots[row + 1] - y);
      if (distance >= reach) continue;
      reach = distance;
      nearest = this.dots[row + 3];
    }
    return nearest;
  }

  passengerInTheMiddle() {
    return this.passengerAt(this.width / 2, this.height / 2, Infinity);
  }

  // Returns the name of the innermost area at a point.
  areaAt(x, y) {
    const innermost = this.plan?.order.findLast((index) => holds(this.corners[index], x, y));
    return this.plan?.areas[innermost]?.name ?? "";
  }

  // Works out all that depends only on the plan, the canvas's size and the camera.
  aim(plan, camera) {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const view = [width, height, devicePixelRatio, camera.zoom, camera.x, camera.y].join();
    if (plan === this.plan && view === this.view) return;
    Object.assign(this, { plan, view, width, height, sharpness: Math.min(devicePixelRatio, 2), labels: null });
    this.canvas.width = Math.round(width * this.sharpness);
    this.canvas.height = Math.round(height * this.sharpness);
    this.fittingScale = Math.min((width - 2 * MARGIN) / plan.width, (height - 2 * MARGIN) / plan.height);
    this.scale = camera.zoom * this.fittingScale;
    this.left = width / 2 - camera.x * plan.width * this.scale;
    this.top = height / 2 - camera.y * plan.height * this.scale;
    this.corners = plan.areas.map((area) => area.outline.map((point) => this.onScreen(point)));
    this.shapes = this.corners.map((corners) => {
      const shape = new Path2D();
      polygon(shape, corners);
      return shape;
    });
    this.dotSize = clamp(DOT_UNITS * this.scale, SMALLEST_DOT, LARGEST_DOT);
    this.symbols = this.legend.activities.map((look) => symbol(look, Math.round(this.dotSize * this.sharpness)));
  }

  onScreen([x, y]) {
    return [this.left + x * this.scale, this.top + y * this.scale];
  }

  locate(run, timeS) {
    const { dots, left, top, scale, dotSize } = this;
    dots.length = 0;
    return run.forEachPerson(timeS, (x, y, member, activity, passenger) => {
      const beside = (member % 2) * dotSize;
      const behind = Math.floor(member / 2) * dotSize;
      dots.push(left + x * scale + 0.8 * beside, top + y * scale + 0.8 * behind, activity, passenger);
    });
  }

  // Returns for each area what its sensor would count, and how its facilities stand.
  statesOfAreas(run, timeS, { inArea, inQueue }) {
    const { areas, facilities } = run.plan;
    const states = areas.map(() => ({ people: 0, facilities: 0, open: 0, waiting: 0, closed: [] }));
    areas.forEach((area, index) => {
      for (const outer of area.enclosing) states[outer].people += inArea[index] + area.background;
    });
    facilities.forEach((facility, index) => {
      const state = states[facility.area];
      const open = run.openAt(facility, timeS);
      state.facilities++;
      if (facility.is_staffed) state.open += open;
      state.waiting += inQueue[2 * index] + inQueue[2 * index + 1];
      if (!open) state.closed.push(facility.name);
    });
    return states;
  }

  drawFloor(plan, states, timeS) {
    const { pen } = this;
    pen.setTransform(this.sharpness, 0, 0, this.sharpness, 0, 0);
    pen.fillStyle = COLOURS.ground;
    pen.fillRect(0, 0, this.width, this.height);
    const corridors = plan.corridors.map((ends) => ends.map((point) => this.onScreen(point)));
    this.drawLines(corridors, COLOURS.corridor, CORRIDOR_UNITS * this.scale);
    for (const index of plan.order) {
      const { people, closed } = states[index];
      const spaceM2 = plan.areas[index].floor_m2 / people;
      pen.fillStyle = this.legend.shades.findLast((shade) => !shade.under_m2 || spaceM2 < shade.under_m2).colour;
      pen.fill(this.shapes[index]);
      if (closed.length) {
        pen.fillStyle = this.hatching;
        pen.fill(this.shapes[index]);
      }
      pen.strokeStyle = closed.length ? CLOSED_INK : COLOURS.wall;
      pen.lineWidth = closed.length ? 3 : 1;
      pen.stroke(this.shapes[index]);
    }
    for (const barrier of plan.barriers.filter((own) => own.start_s <= timeS && timeS < own.end_s)) {
      const [x, y] = this.onScreen(barrier.at);
      this.drawLines([-8, 8].map((down) => [[x - 8, y - down], [x + 8, y + down]]), CLOSED_INK, 4);
    }
  }

  drawLines(lines, colour, width) {
    const { pen } = this;
    pen.beginPath();
    for (const [start, end] of lines) {
      pen.moveTo(...start);
      pen.lineTo(...end);
    }
    pen.strokeStyle = colour;
    pen.lineWidth = width;
    pen.stroke();
  }

  drawPeople() {
    const { pen, dots, symbols, sharpness, width, height } = this;
    const half = symbols[0].width / 2;
    pen.save();
    pen.resetTransform();
    for (let row = 0; row < dots.length; row += 4) {
      const x = dots[row];
      const y = dots[row + 1];
      if (x < 0 || y < 0 || x > width || y > height) continue;
      pen.drawImage(symbols[dots[row + 2]], Math.round(x * sharpness - half), Math.round(y * sharpness - half));
    }
    pen.restore();
  }

  drawLabels(plan, states) {
    const closed = states.map((state) => state.closed.length).join();
    if (!this.labels || closed !== this.closed) {
      this.closed = closed;
      this.labels = placeLabels(this.pen, this.areasToLabel(plan, states), this.width, this.height);
    }
    for (const label of this.labels) {
      const state = states[label.index];
      drawLabel(this.pen, label, figuresOf(state), state.closed.length > 0);
    }
  }

  areasToLabel(plan, states) {
    return plan.order.map((index) => {
      const { name, floor_m2: floor, enclosing } = plan.areas[index];
      const isClosed = states[index].closed.length > 0;
      const isStaffed = plan.facilities.some((facility) => facility.area === index && facility.is_staffed);
      const usualFigures = figuresOf({ ...states[index], people: 888, waiting: isStaffed ? 8 : 0 });
      return { index, name, floor, enclosing, corners: this.corners[index], isClosed, isStaffed, usualFigures };
    });
  }

  drawFollowed(passenger) {
    const { pen, dots } = this;
    let row = 0;
    while (row < dots.length && dots[row + 3] !== passenger) row += 4;
    if (row === dots.length) return;
    pen.beginPath();
    pen.arc(dots[row], dots[row + 1], this.dotSize + 6, 0, 2 * Math.PI);
    for (const [colour, width] of [["#111", 7], [COLOURS.followed, 3]]) {
      pen.strokeStyle = colour;
      pen.lineWidth = width;
      pen.stroke();
    }
  }
}

// Returns an area's line of figures: how its desks or lanes stand, or else how many people it holds.
function figuresOf({ people, facilities, open, waiting, closed }) {
  const queue = waiting ? ` · ${whole(waiting)} waiting` : "";
  if (closed.length === facilities && facilities) return `CLOSED${queue}`;
  if (closed.length) return `${closed.length} of ${facilities} CLOSED${queue}`;
  if (open) return `${whole(open)} open${queue}`;
  return `${whole(Math.round(people))} ${Math.round(people) === 1 ? "person" : "people"}${queue}`;
}

function hatch() {
  const tile = document.createElement("canvas");
  tile.width = tile.height = 9;
  const pen = tile.getContext("2d");
  pen.strokeStyle = "#d9777c";
  pen.lineWidth = 1.5;
  for (const shift of [-9, 0, 9]) {
    pen.moveTo(shift, 9);
    pen.lineTo(shift + 9, 0);
  }
  pen.stroke();
  return tile;
}
