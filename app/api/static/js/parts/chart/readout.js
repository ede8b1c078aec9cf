// The values at a point of a chart. A point is { x, y } with its `dot`, or its `curve` and `index`.

import { h, svg } from "../dom.js";
import { number, position } from "../format.js";
import { isWithin } from "./axes.js";
import { clipped, isInView, line, toneOf } from "./marks.js";

const REACH_PIXELS = 18;
const MOST_CURVES = 8;
const MOST_FAINT = 3;

function least(items, measure) {
  let [found, smallest] = [null, Infinity];
  for (const item of items) {
    const value = measure(item);
    if (value < smallest) [found, smallest] = [item, value];
  }
  return found;
}

const onDot = (dot) => dot && { x: dot.x, y: dot.y, dot };
const onCurve = (curve, index) => ({ x: curve.x[index], y: curve.y[index], curve, index });

/** Each curve's own point nearest to `x`, since curves may lie on different axes. */
function pointsAt({ curves }, x) {
  const reaches = (curve) =>
    isWithin(
      x,
      [curve.x[0], curve.x.at(-1)].sort((a, b) => a - b),
    );
  const nearest = (curve) => least(curve.x.keys(), (i) => Math.abs(curve.x[i] - x));
  return curves
    .filter((curve) => curve.weight !== "guide" && reaches(curve))
    .map((curve) => onCurve(curve, nearest(curve)))
    .filter(({ y }) => y != null);
}

/** The point that a pixel stands for, if any. A finger need not hit a dot. */
export function pointNear(content, plot, { x, y }) {
  const away = (one) => Math.hypot(plot.toX(one.x) - x, plot.toY(one.y) - y);
  if (!content.dots.length) return least(pointsAt(content, plot.fromX(x)), away);
  const dot = least(content.dots, (one) => (isInView(one, plot) ? away(one) : Infinity));
  return dot && away(dot) < REACH_PIXELS ? onDot(dot) : null;
}

/** The point nearest to the middle of the view, from which the keys start. */
export function middlePoint(content, plot) {
  const middle = { x: (plot.left + plot.right) / 2, y: (plot.top + plot.bottom) / 2 };
  if (!content.dots.length) return pointNear(content, plot, middle);
  const away = ({ x, y }) => Math.hypot(plot.toX(x) - middle.x, plot.toY(y) - middle.y);
  return onDot(least(content.dots, away));
}

/** The point some `steps` further along "x" or "y". On curves, a step in y is to the next curve. */
export function pointFrom(content, point, side, steps) {
  const { dot, curve, index } = point;
  const held = (place, { length }) => Math.max(0, Math.min(length - 1, place));
  if (curve && side === "x") {
    const sign = Math.sign(curve.x.at(-1) - curve.x[0]);
    return onCurve(curve, held(index + sign * steps, curve.x));
  }
  const points = dot ? content.dots.map(onDot) : pointsAt(content, point.x);
  points.sort((a, b) => a[side] - b[side]);
  const place = points.findIndex((one) => one.dot === dot && one.curve === curve);
  return points[held(place + steps, points)];
}

function dotReadout({ x, y, dot }, { toX, toY }) {
  const [first, ...rest] = [dot.title?.() ?? `${number(x)}; ${number(y)}`].flat().filter(Boolean);
  return {
    drawn: svg("circle", { class: "ring", cx: toX(x), cy: toY(y), r: dot.text ? 11 : 7 }),
    words: [h("strong", {}, first), rest.map((text) => h("p", {}, text))],
  };
}

/** Every curve that stands out is read, and the nearest few of a faint crowd. */
function curvesReadout(point, plot, content) {
  const { toX, toY, top, bottom } = plot;
  const away = (one) => (one.curve === point.curve ? -1 : Math.abs(toY(one.y) - toY(point.y)));
  const all = pointsAt(content, point.x).sort((a, b) => away(a) - away(b));
  const isNear = (one, place) => place < MOST_FAINT && away(one) < REACH_PIXELS;
  const read = all
    .filter((one, place) => one.curve.weight !== "faint" || isNear(one, place))
    .slice(0, MOST_CURVES)
    .sort((a, b) => b.y - a.y);
  const row = ({ curve, y }) =>
    h(
      "p",
      { class: `value ${toneOf(curve)} ${curve === point.curve ? "nearest" : ""}` },
      h("span", {}, curve.title ?? content.yTitle),
      h("span", { class: "numeric" }, number(y)),
    );
  const spot = ({ curve, x, y }) =>
    svg("circle", { class: `spot ${toneOf(curve)}`, cx: toX(x), cy: toY(y), r: 3.5 });
  const place = content.xName?.(point.x) ?? position(point.x);
  return {
    drawn: clipped(
      plot,
      svg("path", { class: "axis", d: `M${toX(point.x)} ${top}V${bottom}` }),
      point.curve.weight === "faint" && line(point.curve, plot, "pointed"),
      read.map(spot),
    ),
    words: [h("strong", {}, [content.xTitle, place].filter(Boolean).join(": ")), read.map(row)],
  };
}

/** What is `drawn` on the chart to mark a point, and the `words` that are shown beside it. */
export const readout = (point, plot, content) =>
  (point.dot ? dotReadout : curvesReadout)(point, plot, content);
