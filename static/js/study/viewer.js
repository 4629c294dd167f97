// The toolbar, mouse and keys that drive the viewports.

import { Viewport } from "./viewport.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ZOOM_KEYS = { "+": 1.25, "=": 1.25, "-": 0.8 };
const KEY_STEP = 30;

const root = document.getElementById("viewer");
const toolButtons = root.querySelectorAll("[data-tool]");
const aloneButtons = root.querySelectorAll("[data-alone]");
const invertButton = document.getElementById("invert");
export const viewports = Array.from(root.querySelectorAll(".viewport"), (figure) => new Viewport(figure));
const shown = () => viewports.filter(({ figure }) => !figure.hidden);
let alone = null;

function fromCentre(canvas, { clientX, clientY }) {
  const { left, top, width, height } = canvas.getBoundingClientRect();
  return [clientX - left - width / 2, clientY - top - height / 2];
}

function listen(viewport, index) {
  const { canvas } = viewport;
  let drag;
  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    const tool = event.button === 0 && !event.shiftKey ? root.dataset.dragging : "pan";
    drag = { tool, last: event, anchor: fromCentre(canvas, event) };
  });
  canvas.addEventListener("pointermove", (event) => {
    if (drag?.last.pointerId !== event.pointerId) return;
    const [right, down] = [event.clientX - drag.last.clientX, event.clientY - drag.last.clientY];
    drag.last = event;
    if (drag.tool === "pan") viewport.pan(right, down);
    else if (drag.tool === "zoom") viewport.zoom(Math.exp(-down / 150), ...drag.anchor);
    else viewport.adjustWindow(right, down);
  });
  canvas.addEventListener("lostpointercapture", () => (drag = undefined));
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  canvas.addEventListener("dblclick", () => toggleAlone(index));
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    viewport.zoom(Math.exp(-event.deltaY / 500), ...fromCentre(canvas, event));
  });
  canvas.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const step = ARROWS[event.key]?.map((sign) => sign * KEY_STEP);
    if (step && event.shiftKey) viewport.adjustWindow(...step);
    else if (step) viewport.pan(...step);
    else if (event.key in ZOOM_KEYS) viewport.zoom(ZOOM_KEYS[event.key]);
    else return;
    event.preventDefault();
  });
}

function toggleAlone(index) {
  alone = alone === index ? null : index;
  root.classList.toggle("alone", alone !== null);
  viewports.forEach((viewport, own) => {
    viewport.figure.hidden = alone === null ? !viewport.view : own !== alone;
    aloneButtons[own].ariaPressed = own === alone;
  });
  for (const viewport of shown()) viewport.load();
}

function chooseTool(tool) {
  root.dataset.dragging = tool;
  for (const button of toolButtons) button.ariaPressed = button.dataset.tool === tool;
}

function setInverted(inverted) {
  invertButton.ariaPressed = inverted;
  for (const viewport of viewports) viewport.setInverted(inverted);
}

export function startViewer() {
  viewports.forEach(listen);
  chooseTool("window");
  for (const button of toolButtons) button.addEventListener("click", () => chooseTool(button.dataset.tool));
  aloneButtons.forEach((button, index) => button.addEventListener("click", () => toggleAlone(index)));
  invertButton.addEventListener("click", () => setInverted(invertButton.ariaPressed !== "true"));
  document.getElementById("actual-size").addEventListener("click", () => {
    for (const viewport of shown()) viewport.showActualSize();
  });
  document.getElementById("reset").addEventListener("click", () => {
    setInverted(false);
    for (const viewport of shown()) viewport.reset();
  });
  for (const viewport of shown()) viewport.load();
}
