// Draws the classifier's coarse grid as a see-through overlay with a contour.

const SIZE = 384;
const FAINTEST = 0.3;
const CONTOUR = 0.65;

/** `cells` as SIZE values, on a Catmull-Rom curve through the centre of each cell. */
function stretch(cells) {
  const at = (index) => cells[Math.min(Math.max(index, 0), cells.length - 1)];
  return Array.from({ length: SIZE }, (_, step) => {
    const position = ((step + 0.5) / SIZE) * cells.length - 0.5;
    const cell = Math.floor(position);
    const [a, b, c, d, t] = [at(cell - 1), at(cell), at(cell + 1), at(cell + 2), position - cell];
    return b + 0.5 * t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)));
  });
}

/** A canvas to lay over the whole picture. `grid` is rows of values from 0 to 1. */
export function heatMapOverlay(grid) {
  const columns = grid[0].map((_, x) => stretch(grid.map((row) => row[x])));
  const values = columns[0].flatMap((_, y) => stretch(columns.map((column) => column[y])));
  const overlay = new ImageData(SIZE, SIZE);
  values.forEach((value, index) => {
    const heat = Math.max(0, (value - FAINTEST) / (1 - FAINTEST));
    const onContour = Math.max(0, 1 - Math.abs(value - CONTOUR) / slope(values, index));
    // A deep orange shows on bright bone as well as on dark lung.
    const opacity = Math.max(0.4 * heat, 0.95 * onContour);
    overlay.data.set([245, 150 - 90 * Math.max(heat, onContour), 0, 255 * opacity], 4 * index);
  });
  const canvas = new OffscreenCanvas(SIZE, SIZE);
  canvas.getContext("2d").putImageData(overlay, 0, 0);
  return canvas;
}

/** The change from one pixel to the next, which keeps the contour one pixel wide everywhere. */
function slope(values, index) {
  const across = values[index % SIZE ? index - 1 : index + 1];
  const down = values[index >= SIZE ? index - SIZE : index + SIZE];
  return Math.hypot(values[index] - across, values[index] - down) || Number.MIN_VALUE;
}
