// Draws the classifier's coarse grid as a see-through overlay with a contour.

const SIZE = 384;
const FAINTEST = 0.3;
const CONTOUR = 0.65;

/** Bilinear, with each grid value at the centre of its cell. */
function sample(grid, x, y) {
  const place = (share, cells) => {
    const position = Math.min(Math.max(share * cells - 0.5, 0), cells - 1);
    return [Math.floor(position), Math.ceil(position), position % 1];
  };
  const [top, bottom, down] = place(y, grid.length);
  const [left, right, across] = place(x, grid[0].length);
  const along = (row) => row[left] + (row[right] - row[left]) * across;
  return along(grid[top]) + (along(grid[bottom]) - along(grid[top])) * down;
}

/** A canvas to stretch over the picture. `grid` is rows of values from 0 to 1. */
export function heatMapOverlay(grid) {
  const values = Float32Array.from({ length: SIZE * SIZE }, (_, index) =>
    sample(grid, ((index % SIZE) + 0.5) / SIZE, (Math.floor(index / SIZE) + 0.5) / SIZE),
  );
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
