// A small SVG chart: curves, dots and shaded bands on linear axes.

import { h, show, svg } from "./dom.js";
import { number } from "./format.js";

const CHARACTER_WIDTH = 7;

export function extent(values) {
  const low = values.reduce((a, b) => Math.min(a, b), Infinity);
  return [low, values.reduce((a, b) => Math.max(a, b), -Infinity)];
}

function padded([low, high], share) {
  const size = Math.max(Math.abs(low), Math.abs(high));
  const margin = high - low > 1e-11 * size ? share * (high - low) : 0.05 * size || 1;
  return [low - margin, high + margin];
}

/** Round values, about `wanted` of them. */
function ticks([low, high], wanted, whole) {
  const rough = (high - low) / Math.max(2, wanted);
  const power = 10 ** Math.floor(Math.log10(rough));
  const round = power * [1, 2, 5, 10].find((factor) => factor * power >= 0.75 * rough);
  const step = whole ? Math.max(1, round) : round;
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step);
}

function scale([low, high], from, to) {
  return (value) => Math.round(10 * (from + ((value - low) / (high - low)) * (to - from))) / 10;
}

/** Keeps the lowest and highest point of each pixel column, so that no peak is lost. */
function outline({ x, y }, toX, toY) {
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

/** One path for any number of points: a round cap on each pixel that has one. */
function cloud({ x, y }, toX, toY) {
  const marks = x.map((_, i) => `M${Math.round(toX(x[i]))} ${Math.round(toY(y[i]))}h0`);
  return svg("path", { class: "cloud tone-main", d: [...new Set(marks)].join("") });
}

function draw(
  { label, xTitle, yTitle, wholeX, height = 270, curves = [], dots = [], specks, bands = [] },
  width,
) {
  const all = (side) => [
    ...[...curves, ...(specks ? [specks] : [])].flatMap((points) => extent(points[side])),
    ...dots.map((dot) => dot[side]),
  ];
  const xRange = padded(extent(all("x")), dots.length ? 0.04 : 0);
  const yRange = padded(extent(all("y")), 0.05);
  const name = (value) => number(value, 12);
  const room = (values) => CHARACTER_WIDTH * Math.max(1, ...values.map((v) => name(v).length));
  const yTicks = ticks(yRange, height / 55);
  const [left, right, top, bottom] = [room(yTicks) + 32, width - 16, 6, height - 42];
  const xTicks = ticks(xRange, (right - left) / (room(ticks(xRange, 6)) + 55), wholeX);
  const [toX, toY] = [scale(xRange, left, right), scale(yRange, bottom, top)];
  const text = (content, x, y, anchor, more) =>
    svg("text", { x, y, "text-anchor": anchor, ...more }, content);
  const tip = (item) => item.title && svg("title", {}, item.title);
  return svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label },
    yTicks.map((value) => [
      svg("path", { class: "grid", d: `M${left} ${toY(value)}H${right}` }),
      text(name(value), left - 8, toY(value) + 4, "end"),
    ]),
    xTicks.map((value) => [
      svg("path", { class: "axis", d: `M${toX(value)} ${bottom}v4` }),
      text(name(value), toX(value), bottom + 18, "middle"),
    ]),
    svg("path", { class: "axis", d: `M${left} ${bottom}H${right}` }),
    text(xTitle, (left + right) / 2, height - 5, "middle"),
    text(yTitle, -(top + bottom) / 2, 12, "middle", { transform: "rotate(-90)" }),
    bands.map(([from, to]) => {
      const breadth = Math.max(2, toX(to) - toX(from));
      const box = {
        x: toX((from + to) / 2) - breadth / 2,
        y: top,
        width: breadth,
        height: bottom - top,
      };
      return svg("rect", { class: "band tone-mark", ...box });
    }),
    specks && cloud(specks, toX, toY),
    curves.map((curve) => {
      const look = `curve tone-${curve.tone} ${curve.weight ?? ""}`;
      return svg("polyline", { class: look, points: outline(curve, toX, toY) }, tip(curve));
    }),
    dots.map((dot) =>
      svg("circle", { class: "tone-main", cx: toX(dot.x), cy: toY(dot.y), r: 3.2 }, tip(dot)),
    ),
  );
}

/**
 * curves: [{ x: [], y: [], tone, weight, title }]; dots: [{ x, y, title }]; bands: [[from, to]];
 * specks: { x: [], y: [] }, for points too many to be dots; legend: [[text, tone]].
 * It is drawn again at each width, so that its text keeps its size.
 */
export function chart({ legend = [], ...content }) {
  const canvas = h("div");
  let drawnAt = 0;
  const observer = new ResizeObserver(([{ contentRect }]) => {
    const width = Math.round(contentRect.width);
    if (!width || width === drawnAt) return;
    drawnAt = width;
    // Drawing changes the height, which an observer may not do to what it is observing.
    setTimeout(() => show(canvas, draw(content, width)));
  });
  observer.observe(canvas);
  const keys = legend.map(([text, tone]) => h("span", { class: `tone-${tone}` }, text));
  const caption = keys.length > 0 && h("figcaption", { class: "legend" }, keys);
  return h("figure", { class: "chart" }, canvas, caption);
}

/** Spectra on the axis that they came with; with none, on the channel numbers. */
export function spectraChart(label, spectra, more = {}) {
  const curves = spectra.map(({ axis, spectrum, ...look }) => ({
    x: axis ?? [...spectrum.keys()],
    y: spectrum,
    tone: "main",
    ...look,
  }));
  return chart({ label, xTitle: "Spectral axis", yTitle: "Signal", curves, ...more });
}

/** How many tones there are for telling series apart, numbered from 0. */
export const TONES = 6;
