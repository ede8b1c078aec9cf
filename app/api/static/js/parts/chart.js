// A small SVG chart: curves, dots, limits and shaded bands.

import { axes, extent, label, padded } from "./axes.js";
import { h, show, svg } from "./dom.js";
import { axisTitle, sentence } from "./format.js";

/** How many tones there are for telling series apart, numbered from 0. */
export const TONES = 6;
const MOST_CIRCLES = 1500;
const REACH_PIXELS = 18;

/** Keeps the lowest and highest point of each pixel column, so that no peak is lost. */
function outline({ x, y }, { toX, toY }) {
  const points = [];
  for (let start = 0, end = 0; start < x.length; start = end) {
    const column = Math.round(toX(x[start]));
    let [lowest, highest] = [start, start];
    for (; end < x.length && Math.round(toX(x[end])) === column; end++) {
      if (y[end] < y[lowest]) lowest = end;
      if (y[end] > y[highest]) highest = end;
    }
    for (const i of new Set([Math.min(lowest, highest), Math.max(lowest, highest)])) {
      points.push(`${toX(x[i])},${toY(y[i])}`);
    }
  }
  return points.join(" ");
}

/** Circles; or, for a crowd, one path a tone, with a round cap on each pixel that has a dot. */
function marks(dots, { toX, toY }) {
  const toneOf = (dot) => `tone-${dot.tone ?? "main"}`;
  if (dots.length <= MOST_CIRCLES) {
    return dots.map((dot) =>
      svg("circle", { class: toneOf(dot), cx: toX(dot.x), cy: toY(dot.y), r: 3.2 }),
    );
  }
  return [...new Set(dots.map(toneOf))].map((tone) => {
    const own = dots.filter((dot) => toneOf(dot) === tone);
    const caps = own.map(({ x, y }) => `M${Math.round(toX(x))} ${Math.round(toY(y))}h0`);
    return svg("path", { class: `cloud ${tone}`, d: [...new Set(caps)].join("") });
  });
}

function band([from, to], { toX, top, bottom }, look = "band tone-mark") {
  const width = Math.max(2, Math.abs(toX(to) - toX(from)));
  const x = toX((from + to) / 2) - width / 2;
  return svg("rect", { class: look, x, y: top, width, height: bottom - top });
}

function limit({ x, y, tone, text }, { toX, toY, left, right, top, bottom }) {
  const upright = x !== undefined;
  const d = upright ? `M${toX(x)} ${top}V${bottom}` : `M${left} ${toY(y)}H${right}`;
  const place = upright ? [toX(x) - 4, bottom - 6, "end"] : [left + 4, toY(y) - 4, "start"];
  return [svg("path", { class: `curve guide tone-${tone}`, d }), text && label(text, ...place)];
}

function pointerIn(drawing, { clientX, clientY }) {
  return new DOMPoint(clientX, clientY).matrixTransform(drawing.getScreenCTM().inverse());
}

/** Names the dot nearest to the pointer, and follows its link on a click. A finger need not hit it. */
function pointAtDots(drawing, dots, { toX, toY }, caption) {
  const ring = drawing.appendChild(svg("g"));
  function nearest(event) {
    const { x, y } = pointerIn(drawing, event);
    let [found, least] = [null, REACH_PIXELS];
    for (const dot of dots) {
      const distance = Math.hypot(toX(dot.x) - x, toY(dot.y) - y);
      if (distance < least) [found, least] = [dot, distance];
    }
    return found;
  }
  function mark(dot) {
    show(ring, dot && svg("circle", { class: "ring", cx: toX(dot.x), cy: toY(dot.y), r: 6 }));
    show(caption, dot?.title());
    drawing.classList.toggle("linked", Boolean(dot?.link));
  }
  drawing.addEventListener("pointermove", (event) => mark(nearest(event)));
  drawing.addEventListener("mouseleave", () => mark(null));
  drawing.addEventListener("click", (event) => {
    const dot = nearest(event);
    mark(dot);
    if (dot?.link) location.hash = dot.link();
  });
}

/** Calls `take` with each stretch of the x axis that is dragged over. */
function dragAcross(drawing, plot, take) {
  const shade = drawing.appendChild(svg("g"));
  const at = (event) => plot.fromX(pointerIn(drawing, event).x);
  let start = null;
  function end() {
    start = null;
    show(shade);
  }
  drawing.classList.add("draggable");
  drawing.addEventListener("pointerdown", (event) => {
    drawing.setPointerCapture(event.pointerId);
    start = at(event);
  });
  drawing.addEventListener("pointermove", (event) => {
    if (start !== null) show(shade, band([start, at(event)], plot, "band tone-main"));
  });
  drawing.addEventListener("pointercancel", end);
  drawing.addEventListener("pointerup", (event) => {
    const [from, to] = extent([start ?? at(event), at(event)]);
    end();
    if (plot.toX(to) - plot.toX(from) > 4) take([from, to]);
  });
}

function draw(content, width, caption) {
  const { height = 270, curves = [], dots = [], limits = [], bands = [], veils = [] } = content;
  const range = (side, margin) => {
    const points = [...dots, ...limits]
      .map((one) => one[side])
      .filter((value) => value !== undefined);
    return padded(extent([...curves.flatMap((curve) => extent(curve[side])), ...points]), margin);
  };
  const plot = axes(content, range("x", dots.length ? 0.04 : 0), range("y", 0.06), width, height);
  const drawing = svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": content.label },
    plot.elements,
    bands.map((ends) => band(ends, plot)),
    curves.map((curve) => {
      const look = `curve tone-${curve.tone} ${curve.weight ?? ""}`;
      const tip = curve.title && svg("title", {}, curve.title);
      return svg("polyline", { class: look, points: outline(curve, plot) }, tip);
    }),
    limits.map((one) => limit(one, plot)),
    marks(dots, plot),
    veils.map((ends) => band(ends, plot, "veil")),
  );
  if (dots.length) pointAtDots(drawing, dots, plot, caption);
  if (content.ondrag) dragAcross(drawing, plot, content.ondrag);
  return drawing;
}

/**
 * curves: [{ x: [], y: [], tone, weight, title }]; dots: [{ x, y, tone, title(), link() }];
 * limits: [{ x or y, tone, text }]; bands, which stand out, and veils, which fade: [[from, to]];
 * legend: [[text, tone]]. It is drawn again at each width, so that its text keeps its size.
 */
export function chart({ legend = [], ...content }) {
  const [canvas, caption] = [h("div"), h("p", { class: "pointed screen-only" })];
  let drawnAt = 0;
  const observer = new ResizeObserver(([{ contentRect }]) => {
    const width = Math.round(contentRect.width);
    if (!width || width === drawnAt) return;
    drawnAt = width;
    // Drawing changes the height, which an observer may not do to what it is observing.
    setTimeout(() => show(canvas, draw(content, width, caption)));
  });
  observer.observe(canvas);
  canvas.style.setProperty("--height", `${content.height ?? 270}px`);
  const keys = legend.map(([text, tone]) => h("span", { class: `tone-${tone}` }, text));
  const key = keys.length > 0 && h("figcaption", { class: "legend" }, keys);
  return h("figure", { class: "chart" }, canvas, caption, key);
}

/** Spectra on the axis that they came with; with none, on the channel numbers. */
export function spectraChart(label, spectra, { axis_unit: unit, signal }, more = {}) {
  const curves = spectra.map(({ axis, spectrum, ...look }) => ({
    x: axis ?? [...spectrum.keys()],
    y: spectrum,
    tone: "main",
    ...look,
  }));
  return chart({
    label,
    xTitle: axisTitle(unit),
    yTitle: sentence(signal ?? "signal"),
    curves,
    ...more,
  });
}
