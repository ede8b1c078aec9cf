// What a chart draws between its axes: curves, dots, limits and shaded bands.

import { svg } from "../dom.js";
import { isWithin, label } from "./axes.js";

const MOST_CIRCLES = 1500;

export const toneOf = ({ tone = "main" }) => `tone-${tone}`;

export const isInView = ({ x, y }, { ranges }) => isWithin(x, ranges.x) && isWithin(y, ranges.y);

/** Keeps the lowest and highest point of each pixel column, so that no peak is lost. */
function outline({ x, y }, { toX, toY, left, right }) {
  const columns = x.map((value) => Math.round(toX(value)));
  // The first point beyond each edge is kept, so that the line runs on to the edge.
  function isBeyond(i) {
    const [before, after] = [columns[i - 1] ?? columns[i], columns[i + 1] ?? columns[i]];
    return Math.max(before, after) < left - 1 || Math.min(before, after) > right + 1;
  }
  const points = [];
  for (let start = 0, end = 0; start < x.length; start = end) {
    let [lowest, highest] = [start, start];
    for (; end < x.length && columns[end] === columns[start]; end++) {
      if (y[end] < y[lowest]) lowest = end;
      if (y[end] > y[highest]) highest = end;
    }
    for (const i of new Set([Math.min(lowest, highest), Math.max(lowest, highest)])) {
      if (y[i] != null && !isBeyond(i)) points.push(`${toX(x[i])},${toY(y[i])}`);
    }
  }
  return points.join(" ");
}

export function line(curve, plot, weight = curve.weight ?? "") {
  const look = `curve ${toneOf(curve)} ${weight}`;
  const name = curve.title && svg("desc", {}, curve.title);
  return svg("polyline", { class: look, points: outline(curve, plot) }, name);
}

const standsOut = ({ tone, weight }) => weight === "bold" || tone === "bad";

function circle(dot, { toX, toY }) {
  const [cx, cy] = [toX(dot.x), toY(dot.y)];
  const r = dot.text ? 9 : standsOut(dot) ? 4.5 : 3.2;
  return [
    svg("circle", { class: `${toneOf(dot)} ${dot.weight ?? ""}`, cx, cy, r }),
    dot.text && label(dot.text, cx, cy + 3.5, "middle", { class: "on-dot" }),
  ];
}

/** A crowd of one tone is one path, with a round cap on each pixel that has a dot. */
function cloud(dots, { toX, toY }) {
  const caps = dots.map(({ x, y }) => `M${Math.round(toX(x))} ${Math.round(toY(y))}h0`);
  return svg("path", { class: `cloud ${toneOf(dots[0])}`, d: [...new Set(caps)].join("") });
}

/** Crowds lie at the back, and the dots that stand out in front, so that none is hidden. */
function scatter(dots, plot) {
  const seen = dots.filter((dot) => isInView(dot, plot));
  const tones = [...new Set(seen.map(toneOf))];
  const crowds = tones
    .map((tone) => seen.filter((dot) => toneOf(dot) === tone))
    .filter((some) => some.length > MOST_CIRCLES)
    .sort((a, b) => standsOut(a[0]) - standsOut(b[0]));
  const single = seen.filter((dot) => !crowds.some(([first]) => toneOf(first) === toneOf(dot)));
  single.sort((a, b) => standsOut(a) - standsOut(b));
  return [crowds.map((some) => cloud(some, plot)), single.map((dot) => circle(dot, plot))];
}

/** A rectangle over a range of x and one of y, or else over the whole height. */
export function shade({ x: [from, to], y }, { toX, toY, ranges }, look) {
  const [bottom, top] = (y ?? ranges.y).map(toY);
  const width = Math.max(2, Math.abs(toX(to) - toX(from)));
  const x = toX((from + to) / 2) - width / 2;
  return svg("rect", { class: look, x, y: top, width, height: bottom - top });
}

function limit(one, { toX, toY, left, right, top, bottom }) {
  const { x, y, text } = one;
  const upright = x !== undefined;
  const d = upright ? `M${toX(x)} ${top}V${bottom}` : `M${left} ${toY(y)}H${right}`;
  const place = upright ? [toX(x) - 5, top + 12, "end"] : [left + 4, toY(y) - 5, "start"];
  return [
    svg("path", { class: `curve guide ${toneOf(one)}`, d }),
    text && label(text, ...place, { class: "on-limit" }),
  ];
}

/** An inner drawing cuts off what reaches beyond the axes. */
export function clipped({ left, right, top, bottom }, ...elements) {
  const box = {
    x: left,
    y: top,
    width: Math.max(0, right - left),
    height: Math.max(0, bottom - top),
  };
  return svg("svg", { ...box, viewBox: Object.values(box).join(" ") }, elements);
}

export function marks({ bands, curves, limits, dots, veils }, plot) {
  const lines = [
    bands.map((x) => shade({ x }, plot, "band tone-mark")),
    curves.map((curve) => line(curve, plot)),
    limits.map((one) => limit(one, plot)),
    veils.map((x) => shade({ x }, plot, "veil")),
  ];
  return [clipped(plot, lines), scatter(dots, plot)];
}
