// The symbol of each activity. They differ in shape as well as in colour.

const SHAPES = {
  disc: (pen) => pen.arc(0, 0, 0.42, 0, 2 * Math.PI),
  square: (pen) => pen.rect(-0.42, -0.42, 0.84, 0.84),
  triangle: (pen) => polygon(pen, [[0, -0.5], [0.5, 0.45], [-0.5, 0.45]]),
  diamond: (pen) => polygon(pen, [[0, -0.5], [0.4, 0], [0, 0.5], [-0.4, 0]]),
  ring: (pen) => {
    pen.arc(0, 0, 0.5, 0, 2 * Math.PI);
    pen.arc(0, 0, 0.23, 0, 2 * Math.PI, true);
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

// Returns a small canvas with a symbol.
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

// Writes a symbol straight into a picture's pixels. Without a graphics card, the canvas's own calls take
// several times as long for each person.
export class Stamp {
  constructor(look, size, pictureWidth) {
    const { data } = symbol(look, size).getContext("2d").getImageData(0, 0, size, size);
    const inked = [...Array(size * size).keys()].filter((pixel) => data[4 * pixel + 3] > 0);
    this.size = size;
    const offsetOf = (pixel) => 4 * (Math.floor(pixel / size) * pictureWidth + (pixel % size));
    this.offsets = Int32Array.from(inked, offsetOf);
    this.opacities = Int32Array.from(inked, (pixel) => data[4 * pixel + 3] + 1); // out of 256
    this.colour = [1, 3, 5].map((start) => parseInt(look.colour.slice(start, start + 2), 16));
  }

  // Stamps `data`, which holds a picture's red, green, blue and alpha in turn, around a point.
  press(data, width, height, x, y) {
    const { size, offsets, opacities } = this;
    const left = Math.round(x - size / 2);
    const top = Math.round(y - size / 2);
    if (left < 0 || top < 0 || left + size > width || top + size > height) return;
    const [red, green, blue] = this.colour;
    const corner = 4 * (top * width + left);
    for (let pixel = 0; pixel < offsets.length; pixel++) {
      const at = corner + offsets[pixel];
      const opacity = opacities[pixel];
      data[at] += ((red - data[at]) * opacity) >> 8;
      data[at + 1] += ((green - data[at + 1]) * opacity) >> 8;
      data[at + 2] += ((blue - data[at + 2]) * opacity) >> 8;
    }
  }
}
