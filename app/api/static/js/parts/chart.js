// An SVG chart that zooms, and shows the values under the pointer.

import { axes } from "./chart/axes.js";
import { followKeys, followPointer } from "./chart/gestures.js";
import { isInView, marks, shade } from "./chart/marks.js";
import { readout } from "./chart/readout.js";
import { canShow, rangesOf } from "./chart/zoom.js";
import { button } from "./controls.js";
import { h, icon, newId, show, svg } from "./dom.js";
import { axisTitle, sentence } from "./format.js";

/** How many tones there are for telling series apart, numbered from 0. */
export const TONES = 6;

const NOTHING = { curves: [], dots: [], limits: [], bands: [], veils: [], legend: [] };
const KEYS = "Arrows read the values, + and − zoom, Esc shows all";

/** Unless an entry names its shape, it has that of whatever is drawn in its tone. */
function legendOf({ legend, dots, curves, limits, bands }) {
  function shapeOf(tone) {
    const first = (some) => some.find((one) => (one.tone ?? "main") === tone);
    if (first(dots)) return "dot";
    if (first(curves)) return first(curves).weight === "guide" ? "guide" : "line";
    return first(limits) ? "guide" : bands.length ? "band" : "line";
  }
  return legend.map(([text, tone, shape = shapeOf(tone)]) =>
    h("span", { class: `tone-${tone} ${shape}` }, text),
  );
}

/**
 * curves: [{ x: [], y: [], tone, weight, title }], where a weight is "faint", "bold" or "guide";
 * dots: [{ x, y, tone, weight, text, title(), link() }], where a title is a line or a list of them;
 * limits: [{ x or y, tone, text }]; bands, which stand out, and veils, which fade: [[from, to]];
 * legend: [[text, tone, shape]], where a shape is "line", "guide", "dot" or "band".
 *
 * `height` is the least, in pixels or as a CSS length: the chart grows with the card that it is in.
 * A drag zooms, unless it is for `ondrag([from, to])` or `onbox(dots)`. Then `advice` says what it
 * does, and a button lends it to the zoom.
 * A click or Enter on a dot follows its link, or calls `onpick(dot)`.
 * It starts zoomed if it is given a `view`: { x: [from, to], y: [from, to] }.
 * The element's `update(changes)` draws other content, and keeps the zoom and the focus.
 */
export function chart({ height = 270, view = null, ...given }) {
  const [picture, pointer, keysId] = [svg("g"), svg("g"), newId()];
  const named = { role: "img", "aria-label": given.label, "aria-describedby": keysId };
  const drawing = svg(
    "svg",
    { ...named, tabindex: 0, class: given.onbox && "picking" },
    picture,
    pointer,
  );
  const words = h("div", { class: "readout screen-only", "aria-live": "polite" });
  const [canvas, legend] = [h("div"), h("p", { class: "legend" })];
  const state = { content: { ...NOTHING, ...given }, read, outline, take, choose, zoom };
  const hasOwnDrag = Boolean(given.ondrag || given.onbox);
  const lend = button([icon("zoom-in"), "Zoom"], () => lendDrag(!isLent), { hidden: !hasOwnDrag });
  const back = button([icon("zoom-out"), "Show all"], () => zoom(null), { hidden: true });
  const dragAdvice = h("span");
  let [size, isLent] = [null, false];

  function lendDrag(lent) {
    isLent = lent;
    lend.setAttribute("aria-pressed", lent);
    show(dragAdvice, lent || !hasOwnDrag ? "Drag to zoom" : given.advice);
  }
  function draw() {
    const { content, view } = state;
    show(legend, legendOf(content));
    if (!size) return;
    state.plot = axes(content, rangesOf(content, view), size);
    drawing.setAttribute("viewBox", `0 0 ${size.width} ${size.height}`);
    show(picture, state.plot.elements, marks(content, state.plot));
    if (!drawing.parentNode) show(canvas, drawing, advice, words);
    read(state.point);
  }
  function read(point) {
    const { plot, content } = state;
    state.point = point && (point.curve || isInView(point, plot)) ? point : null;
    const found = state.point && readout(point, plot, content);
    show(pointer, found?.drawn);
    show(words, found?.words);
    drawing.classList.toggle("linked", Boolean(point?.dot && (point.dot.link || content.onpick)));
    if (!found) return;
    const [x, y] = [plot.toX(point.x) / size.width, plot.toY(point.y) / size.height];
    words.classList.toggle("leftward", x > 0.5);
    words.style.setProperty("--x", x);
    words.style.setProperty("--y", Math.min(1, Math.max(0, y)));
  }
  function outline(view) {
    read(null);
    show(pointer, shade(view, state.plot, "outline"));
  }
  function take(ranges) {
    const { ondrag, onbox, dots } = state.content;
    read(null);
    if (isLent || !hasOwnDrag) zoom(ranges);
    else if (ondrag) ondrag(ranges.x);
    else onbox(dots.filter((dot) => isInView(dot, { ranges })));
  }
  function choose() {
    const dot = state.point?.dot;
    if (dot?.link) location.hash = dot.link();
    else if (dot) state.content.onpick?.(dot);
  }
  function zoom(view) {
    if (view && !canShow(state.content, view)) return;
    if (document.activeElement === back) drawing.focus({ preventScroll: true });
    state.view = view;
    back.hidden = !view;
    lendDrag(false);
    draw();
  }
  function update(changes) {
    const { point, content } = state;
    const place = content.dots.indexOf(point?.dot);
    Object.assign(content, changes);
    const dot = content.dots[place];
    state.point = dot ? { x: dot.x, y: dot.y, dot } : null;
    draw();
  }

  const keys = h("span", { id: keysId }, KEYS);
  const advice = h("p", { class: "advice screen-only" }, dragAdvice, keys);
  // It is drawn again at each size, so that its text keeps its own.
  new ResizeObserver(([{ contentRect }]) => {
    if (!contentRect.width) return;
    size = { width: Math.round(contentRect.width), height: Math.round(contentRect.height) };
    draw();
  }).observe(canvas);
  followPointer(drawing, state);
  followKeys(drawing, state);
  zoom(view && canShow(state.content, view) ? view : null);
  const caption = h("figcaption", {}, legend, h("p", { class: "zooms screen-only" }, back, lend));
  const figure = h("figure", { class: `chart ${hasOwnDrag ? "lending" : ""}` }, canvas, caption);
  figure.style.setProperty("--height", typeof height === "number" ? `${height}px` : height);
  return Object.assign(figure, { update });
}

/** The x axis of spectra. Wavenumbers fall from left to right, as the field draws them. */
export const spectralAxis = (unit) => ({ xTitle: axisTitle(unit), xFalls: unit === "cm-1" });

/** Spectra on the axis that they came with; with none, on the channel numbers. */
export function spectraChart(label, spectra, { axis_unit: unit, signal }, more = {}) {
  const curves = spectra.map(({ axis, spectrum, ...look }) => ({
    x: axis ?? [...spectrum.keys()],
    y: spectrum,
    ...look,
  }));
  const yTitle = sentence(signal ?? "signal");
  return chart({ label, ...spectralAxis(unit), yTitle, curves, ...more });
}
