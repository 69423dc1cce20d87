// The symbol of each activity. They differ in shape as well as in colour.

const SHAPES = {
  disc: (pen) => pen.arc(0, 0, 0.42, 0, 2 * Math.PI),
  square: (pen) => pen.rect(-0.42, -0.42, 0.84, 0.84),
  triangle: (pen) => polygon(pen, [[0, -0.5], [0.5, 0.45], [-0.5, 0.45]]),
  diamond: (pen) => polygon(pen, [[0, -0.5], [0.4, 0], [0, 0.5], [-0.4, 0]]),
  ring: (pen) => {
    pen.arc(0, 0, 0.5, 0, 2 * Math.PI);
    pen.arc(0, 0, 0.27, 0, 2 * Math.PI, true);
  },
  cross: (pen) => {
    pen.rect(-0.5, -0.14, 1, 0.28);
    pen.rect(-0.14, -0.5, 0.28, 1);
  },
};

export function polygon(pen, corners) {
  corners.forEach(([x, y], index) => (index ? pen.lineTo(x, y) : pen.moveTo(x, y)));
  pen.closePath();
}

// Returns a small canvas with a symbol. Copying it is far quicker than filling a path for each person.
export function symbol({ shape, colour }, pixels) {
  const canvas = document.createElement("canvas");
  canvas.width = canvas.height = pixels;
  const pen = canvas.getContext("2d");
  pen.setTransform(pixels, 0, 0, pixels, pixels / 2, pixels / 2);
  pen.fillStyle = colour;
  SHAPES[shape](pen);
  pen.fill();
  return canvas;
}
