// Points are [x, y] in metres, with y to the north.

export const plus = (a, b) => [a[0] + b[0], a[1] + b[1]];
export const minus = (a, b) => [a[0] - b[0], a[1] - b[1]];
export const between = (a, b, share = 0.5) => [a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1])];
export const distance = (a, b) => Math.hypot(...minus(a, b));
export const rectangle = (a, b) => [a, [b[0], a[1]], b, [a[0], b[1]]];
export const walls = (corners) => corners.map((corner, number) => [corner, corners[(number + 1) % corners.length]]);

export function bounds(points) {
  const corner = (pick) => points.reduce((most, point) => [pick(most[0], point[0]), pick(most[1], point[1])]);
  return [corner(Math.min), corner(Math.max)];
}

export function contains(corners, [x, y]) {
  const crossed = walls(corners).filter(
    ([a, b]) => a[1] > y !== b[1] > y && x < a[0] + ((y - a[1]) * (b[0] - a[0])) / (b[1] - a[1]),
  );
  return crossed.length % 2 === 1;
}

// Returns the corners with one of them moved. An upright rectangle stays one, unless the corner is to move alone.
export function withCorner(corners, number, point, isAlone) {
  const isRectangle = corners.length === 4 && walls(corners).every(([a, b]) => a[0] === b[0] || a[1] === b[1]);
  if (isAlone || !isRectangle) return corners.with(number, point);
  const old = corners[number];
  return corners.map((corner) => corner.map((value, axis) => (value === old[axis] ? point[axis] : value)));
}

// Returns the round length, such as 2, 5 or 10, that is at least so long.
export function roundLength(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return [1, 2, 5, 10].map((factor) => factor * power).find((length) => length >= least);
}

export const onGrid = (value, step) => Number((Math.round(value / step) * step).toFixed(2));

// Returns a point that lies on any corner near it, or else in line with one, or else on the grid.
export function snapped(point, corners, reach, step) {
  const nearest = (gap) => corners.reduce((best, corner) => (gap(corner) < (best ? gap(best) : reach) ? corner : best), null);
  const corner = nearest((own) => distance(own, point));
  return point.map((value, axis) => (corner ?? nearest((own) => 2 * Math.abs(own[axis] - value)))?.[axis] ?? onGrid(value, step));
}
