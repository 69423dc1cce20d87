// Paints one run at one moment on a canvas: the floor, the people, and the labels.

import { CLOSED_INK, clamp, drawLabel, holds, placeLabels } from "live_labels";
import { polygon, Stamp } from "live_symbols";

const MARGIN = 14;
const MOST_STRETCH = 2; // of a plan that is not to scale, so that it fills the canvas
const DOT_SHARE = 0.85; // of the room that one person has in a queue
const CORRIDOR_UNITS = 10; // of the plan
const SMALLEST_DOT = 5; // pixels, as are the next
const LARGEST_DOT = 15;
const REACH = 18;
const ROOMY_PIXELS = 9000; // with fewer for each area, a label has only the name and any queue or closure
const COLOURS = { ground: "#eef1f4", corridor: "#d3d9e0", wall: "#66707c", followed: "#f0e442" };
const whole = new Intl.NumberFormat("en").format;

export class Painter {
  constructor(canvas, legend) {
    this.canvas = canvas;
    this.pen = canvas.getContext("2d", { alpha: false, willReadFrequently: true });
    this.legend = legend;
    this.hatching = this.pen.createPattern(hatch(), "repeat");
    this.dots = []; // of the last frame: x, y, activity and passenger in turn
  }

  // Returns how many people were drawn, and the names of the facilities that are closed.
  paint(run, timeS, camera, followed) {
    this.aim(run.plan, camera);
    const counts = this.locate(run, timeS);
    const states = this.statesOfAreas(run, timeS, counts);
    this.updateFloor(run.plan, states, timeS);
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
    Object.assign(this, { plan, view, width, height, labels: null, floor: null });
    this.sharpness = Math.min(devicePixelRatio, 2);
    this.canvas.width = Math.round(width * this.sharpness);
    this.canvas.height = Math.round(height * this.sharpness);
    this.pen.scale(this.sharpness, this.sharpness);
    this.picture = new ImageData(this.canvas.width, this.canvas.height);
    const fitting = [(width - 2 * MARGIN) / plan.width, (height - 2 * MARGIN) / plan.height];
    const evenScale = Math.min(...fitting);
    const stretch = plan.is_to_scale ? 1 : MOST_STRETCH;
    this.fittingScales = fitting.map((own) => Math.min(own, stretch * evenScale));
    this.scales = this.fittingScales.map((own) => camera.zoom * own);
    this.scale = camera.zoom * evenScale;
    this.left = width / 2 - camera.x * plan.width * this.scales[0];
    this.top = height / 2 - camera.y * plan.height * this.scales[1];
    this.corners = plan.areas.map((area) => area.outline.map((point) => this.onScreen(point)));
    const pixelsAnArea = (plan.width * this.scales[0] * plan.height * this.scales[1]) / plan.areas.length;
    this.isCramped = pixelsAnArea < ROOMY_PIXELS;
    this.dotSize = clamp(DOT_SHARE * plan.pitch * this.scale, SMALLEST_DOT, LARGEST_DOT);
    const pixels = Math.round(this.dotSize * this.sharpness);
    this.stamps = this.legend.activities.map((look) => new Stamp(look, pixels, this.canvas.width));
  }

  onScreen([x, y]) {
    return [this.left + x * this.scales[0], this.top + y * this.scales[1]];
  }

  locate(run, timeS) {
    const { dots, left, top, dotSize } = this;
    const [across, down] = this.scales;
    dots.length = 0;
    return run.forEachPerson(timeS, (x, y, member, activity, passenger) => {
      const beside = (member % 2) * dotSize;
      const behind = Math.floor(member / 2) * dotSize;
      dots.push(left + x * across + 0.8 * beside, top + y * down + 0.8 * behind, activity, passenger);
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

  // The floor's pixels are kept until something on it changes.
  updateFloor(plan, states, timeS) {
    const looks = states.map(({ people, closed }, index) => {
      const spaceM2 = plan.areas[index].floor_m2 / people;
      const shade = this.legend.shades.findLast((own) => !own.under_m2 || spaceM2 < own.under_m2);
      return { colour: shade.colour, isClosed: closed.length > 0 };
    });
    const barriers = plan.barriers.filter((own) => own.start_s <= timeS && timeS < own.end_s);
    const signature = JSON.stringify([looks, barriers]);
    if (this.floor && signature === this.floorSignature) return;
    this.floorSignature = signature;
    this.drawFloor(plan, looks, barriers);
    this.floor = this.pen.getImageData(0, 0, this.canvas.width, this.canvas.height);
  }

  drawFloor(plan, looks, barriers) {
    const { pen } = this;
    pen.fillStyle = COLOURS.ground;
    pen.fillRect(0, 0, this.width, this.height);
    const corridors = plan.corridors.map((ends) => ends.map((point) => this.onScreen(point)));
    this.drawLines(corridors, COLOURS.corridor, CORRIDOR_UNITS * this.scale);
    for (const index of plan.order) {
      const { colour, isClosed } = looks[index];
      pen.beginPath();
      polygon(pen, this.corners[index]);
      for (const fill of isClosed ? [colour, this.hatching] : [colour]) {
        pen.fillStyle = fill;
        pen.fill();
      }
      pen.strokeStyle = isClosed ? CLOSED_INK : COLOURS.wall;
      pen.lineWidth = isClosed ? 3 : 1;
      pen.stroke();
    }
    for (const barrier of barriers) {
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
    const { dots, stamps, sharpness } = this;
    const { width, height, data } = this.picture;
    const bytes = new Uint8Array(data.buffer);
    bytes.set(this.floor.data);
    for (let row = 0; row < dots.length; row += 4) {
      stamps[dots[row + 2]].press(bytes, width, height, dots[row] * sharpness, dots[row + 1] * sharpness);
    }
    this.pen.putImageData(this.picture, 0, 0);
  }

  drawLabels(plan, states) {
    const closed = states.map((state) => state.closed.length).join();
    if (!this.labels || closed !== this.closed) {
      this.closed = closed;
      this.labels = placeLabels(this.pen, this.areasToLabel(plan, states), this.width, this.height);
    }
    for (const label of this.labels) {
      const state = states[label.index];
      const isClosed = state.closed.length > 0;
      const brief = state.waiting ? `${whole(state.waiting)} waiting` : "";
      drawLabel(this.pen, label, this.isCramped && !isClosed ? brief : figuresOf(state), isClosed);
    }
  }

  areasToLabel(plan, states) {
    return plan.order.map((index) => {
      const { name, floor_m2: floor, enclosing } = plan.areas[index];
      const isClosed = states[index].closed.length > 0;
      const isStaffed = plan.facilities.some((facility) => facility.area === index && facility.is_staffed);
      const hidesQueue = isStaffed && plan.is_to_scale; // a box has room above its queue
      const figures = figuresOf({ ...states[index], people: 888, waiting: hidesQueue ? 8 : 0 });
      const usualFigures = this.isCramped && !isClosed ? "" : figures;
      const corners = this.corners[index];
      return { index, name, floor, enclosing, corners, isClosed, isStaffed, hidesQueue, usualFigures };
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
