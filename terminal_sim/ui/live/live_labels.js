// The areas' names and figures on the plan. Each label goes where it hides least, or is left out.

const LINE = 13;
const PADDING = 3;
const NARROWEST = 70;
const MOST_LABELS = 100;
const FONTS = { name: "600 11px system-ui, sans-serif", figures: "11px system-ui, sans-serif" };
const INK = "#1b1f24";
export const CLOSED_INK = "#a4262c";

// What it costs for all of a label to lie on each kind of floor.
const COSTS = { own: 0, ownQueue: 1.2, ground: 0.5, around: 0.6, other: 2, otherQueue: 5 };
const HIGHEST_COST = 1.5; // for an area without desks or lanes
const SHARES = [0, 0.25, 0.5, 0.75, 1];
const SAMPLES = [0.1, 0.37, 0.63, 0.9].flatMap((across) => [0.15, 0.5, 0.85].map((down) => [across, down]));

// Returns the labels. `areas` come outermost first, each with its `corners` on the screen.
export function placeLabels(pen, areas, width, height) {
  const screen = { left: 0, top: 0, right: width, bottom: height };
  const boxed = areas.map((area) => ({ ...area, box: boxOf(area.corners) }));
  const visible = boxed.filter(({ box }) => overlap(box, screen));
  const byUrgency = [...visible].sort(
    (a, b) => b.isClosed - a.isClosed || b.isStaffed - a.isStaffed || b.floor - a.floor,
  );
  const labels = [];
  for (const area of byUrgency.slice(0, MOST_LABELS)) {
    const box = within(area.box, screen);
    pen.font = FONTS.name;
    const lines = wrapped(pen, area.name, Math.max(NARROWEST, box.right - box.left - 4 * PADDING));
    const nameWidth = Math.max(...lines.map((line) => pen.measureText(line).width));
    pen.font = FONTS.figures;
    const size = {
      width: Math.max(nameWidth, pen.measureText(area.usualFigures).width) + 2 * PADDING,
      height: LINE * (lines.length + (area.usualFigures ? 1 : 0)) + 2,
    };
    const places = candidates(box, size).map((corner) => onScreen(corner, size, screen));
    const free = places.filter((place) => labels.every((other) => !overlap(place, other)));
    const offers = (free.length || !area.isClosed ? free : places).map((place, rank) => ({
      ...place,
      cost: costOf(place, area, visible) + rank / 1000,
    }));
    const [best] = offers.sort((a, b) => a.cost - b.cost);
    if (best && (best.cost < HIGHEST_COST || area.isStaffed || area.isClosed)) {
      labels.push({ ...best, index: area.index, lines, areaBox: box });
    }
  }
  return labels;
}

export function drawLabel(pen, label, figures, isClosed) {
  drawPointer(pen, label);
  pen.font = FONTS.figures;
  if (isClosed) {
    const width = Math.max(label.right - label.left, pen.measureText(figures).width + 2 * PADDING);
    pen.fillStyle = CLOSED_INK;
    pen.fillRect(label.left, label.top, width, label.bottom - label.top);
  }
  pen.fillStyle = isClosed ? "#fff" : INK;
  Object.assign(pen, { strokeStyle: "#fff", lineWidth: 3, lineJoin: "round" });
  const isOnTheLeft = !isClosed && label.right <= label.areaBox.left;
  pen.textAlign = isOnTheLeft ? "right" : "left";
  const put = (words, row) => {
    const at = [isOnTheLeft ? label.right - PADDING : label.left + PADDING, label.top + LINE * (row + 1) - 2];
    if (!isClosed) pen.strokeText(words, ...at);
    pen.fillText(words, ...at);
  };
  put(figures, label.lines.length);
  pen.font = FONTS.name;
  label.lines.forEach(put);
}

// Returns whether a point is within an outline, by how many of its walls lie to the right.
export function holds(corners, x, y) {
  let isInside = false;
  corners.forEach(([startX, startY], index) => {
    const [endX, endY] = corners.at(index - 1);
    const isLevel = startY > y !== endY > y;
    if (isLevel && x < startX + ((endX - startX) * (y - startY)) / (endY - startY)) isInside = !isInside;
  });
  return isInside;
}

// A label that lies beside its area has a short line into it.
function drawPointer(pen, label) {
  const { areaBox } = label;
  if (overlap(label, areaBox)) return;
  const nearest = (box, [x, y], inset) => [
    clamp(x, box.left + inset, box.right - inset),
    clamp(y, box.top + inset, box.bottom - inset),
  ];
  const end = nearest(areaBox, [label.left + 15, (label.top + label.bottom) / 2], 6);
  pen.beginPath();
  pen.moveTo(...nearest(label, end, 1));
  pen.lineTo(...end);
  Object.assign(pen, { strokeStyle: INK, lineWidth: 1.5 });
  pen.stroke();
}

function costOf(place, area, visible) {
  const near = visible.filter((other) => overlap(other.box, place));
  const costAt = ([across, down]) => {
    const x = place.left + across * (place.right - place.left);
    const y = place.top + down * (place.bottom - place.top);
    const owner = near.findLast((other) => holds(other.corners, x, y));
    if (!owner) return COSTS.ground;
    if (owner === area) return area.hidesQueue && !hasRoomFor(place, area.box) ? COSTS.ownQueue : COSTS.own;
    if (area.enclosing.includes(owner.index)) return COSTS.around;
    return owner.isStaffed ? COSTS.otherQueue : COSTS.other;
  };
  return SAMPLES.reduce((sum, sample) => sum + costAt(sample), 0) / SAMPLES.length;
}

function hasRoomFor(place, box) {
  const size = ({ left, top, right, bottom }) => (right - left) * (bottom - top);
  return size(box) > 2.5 * size(place);
}

// Returns the top left corners to try: inside the area from its top, and then around it.
function candidates(box, { width, height }) {
  const xs = SHARES.map((share) => box.left + 1 + share * (box.right - box.left - width - 2));
  const ys = SHARES.map((share) => box.top + 1 + share * (box.bottom - box.top - height - 2));
  return [
    ...ys.flatMap((y) => xs.map((x) => [x, y])),
    ...[box.top - height - 1, box.bottom + 1].flatMap((y) => xs.map((x) => [x, y])),
    ...[box.right + 1, box.left - width - 1].flatMap((x) => ys.map((y) => [x, y])),
  ];
}

function onScreen([x, y], size, screen) {
  const left = Math.round(clamp(x, 0, screen.right - size.width));
  const top = Math.round(clamp(y, 0, screen.bottom - size.height));
  return { left, top, right: left + size.width, bottom: top + size.height };
}

function boxOf(corners) {
  const xs = corners.map(([x]) => x);
  const ys = corners.map(([, y]) => y);
  return { left: Math.min(...xs), right: Math.max(...xs), top: Math.min(...ys), bottom: Math.max(...ys) };
}

function within(box, screen) {
  const [left, right] = [box.left, box.right].map((x) => clamp(x, 0, screen.right));
  const [top, bottom] = [box.top, box.bottom].map((y) => clamp(y, 0, screen.bottom));
  return { left, top, right, bottom };
}

function overlap(one, other) {
  return one.left < other.right && other.left < one.right && one.top < other.bottom && other.top < one.bottom;
}

export function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

// Returns a name in at most two lines. One that is far too long for them is cut.
function wrapped(pen, name, width) {
  const widthOf = (line) => pen.measureText(line).width;
  if (widthOf(name) <= width) return [name];
  const words = name.split(" ");
  const splits = words.map((_, last) => [words.slice(0, last + 1).join(" "), words.slice(last + 1).join(" ")]);
  const widest = (lines) => Math.max(...lines.map(widthOf));
  const [lines] = splits.sort((a, b) => widest(a) - widest(b));
  return lines.filter(Boolean).map((line) => {
    if (widthOf(line) <= 1.4 * width) return line;
    const letters = [...line];
    while (letters.length > 1 && widthOf(`${letters.join("")}…`) > 1.4 * width) letters.pop();
    return `${letters.join("")}…`;
  });
}
