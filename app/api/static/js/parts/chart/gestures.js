// Working a chart by mouse, finger and keys. `chart` has the present state, and what may be done.

import { extent } from "./axes.js";
import { isInView } from "./marks.js";
import { middlePoint, pointFrom, pointNear } from "./readout.js";
import { viewAround } from "./zoom.js";

const LEAST_DRAG_PIXELS = 6;
const LEAST_BOX_PIXELS = 16;
const LONG_STEP = 10;
const ARROWS = {
  ArrowLeft: ["x", -1],
  ArrowRight: ["x", 1],
  ArrowDown: ["y", -1],
  ArrowUp: ["y", 1],
};
const ZOOMS = { "+": 0.5, "=": 0.5, "-": 2 };

/** The view between two pixels, or null if they are too close. A flat drag takes the whole height. */
function dragged({ content, plot }, from, to) {
  const x = extent([from.x, to.x].map(plot.fromX));
  const y = extent([from.y, to.y].map(plot.fromY));
  const [width, height] = [plot.toX(x[1]) - plot.toX(x[0]), plot.toY(y[0]) - plot.toY(y[1])];
  if (Math.abs(width) < LEAST_DRAG_PIXELS) return null;
  // What is picked is what was enclosed, however flat the box.
  const isBox = content.onbox ? height > 0 : content.dots.length && height > LEAST_BOX_PIXELS;
  return isBox ? { x, y } : content.onbox ? null : { x };
}

export function followPointer(drawing, chart) {
  const pixel = ({ clientX, clientY }) =>
    new DOMPoint(clientX, clientY).matrixTransform(drawing.getScreenCTM().inverse());
  const near = (event) => pointNear(chart.content, chart.plot, pixel(event));
  let [start, view] = [null, null];
  const listeners = {
    pointerdown(event) {
      if (event.button || !event.isPrimary) return;
      drawing.setPointerCapture(event.pointerId);
      [start, view] = [pixel(event), null];
      chart.read(near(event));
    },
    pointermove(event) {
      if (start) view = dragged(chart, start, pixel(event));
      if (start && view) chart.outline(view);
      else chart.read(near(event));
    },
    pointerup() {
      if (start && view) chart.take(view);
      start = null;
    },
    pointercancel() {
      start = null;
      chart.read(null);
    },
    // A finger leaves as soon as it is lifted, and what it tapped must stay to be read.
    pointerleave: ({ pointerType }) => pointerType === "mouse" && chart.read(null),
    click(event) {
      if (view) return;
      chart.read(near(event));
      chart.choose();
    },
    dblclick: () => !chart.point?.dot && chart.zoom(null),
    blur: () => chart.read(null),
  };
  for (const [type, listener] of Object.entries(listeners))
    drawing.addEventListener(type, listener);
}

export function followKeys(drawing, chart) {
  function move(point, factor) {
    if (!point) return;
    const { content, plot } = chart;
    if (factor !== 1 || !isInView(point, plot)) {
      chart.zoom(viewAround(content, plot.ranges, point, factor));
    }
    chart.read(point);
  }
  drawing.addEventListener("keydown", (event) => {
    const { key, shiftKey, ctrlKey, metaKey, altKey } = event;
    const { content, plot, point } = chart;
    if (ctrlKey || metaKey || altKey) return;
    if (key in ARROWS) {
      const [side, sign] = ARROWS[key];
      const steps = sign * (shiftKey ? LONG_STEP : 1) * (side === "x" && content.xFalls ? -1 : 1);
      move(point ? pointFrom(content, point, side, steps) : middlePoint(content, plot), 1);
    } else if (key in ZOOMS) move(point ?? middlePoint(content, plot), ZOOMS[key]);
    else if (key === "Escape" && chart.view) chart.zoom(null);
    else if (["Enter", " "].includes(key) && point?.dot) chart.choose();
    else return;
    event.preventDefault();
  });
}
